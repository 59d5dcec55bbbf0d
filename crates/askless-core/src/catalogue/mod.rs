//! The built-in models and strategies by name. Parsing, help, stubs and tests all read this one table.
//!
//! A method is `NAME` or `NAME:KEY=VALUE,…`. A strategy is a score (`margin`), a batcher
//! (`core-set`), both (`margin/core-set`), or a mix by share (`margin@0.8+random@0.2`).

mod gates;
mod settings;
mod table;

use std::sync::Arc;

pub use gates::{gate, gates};
pub(crate) use settings::Settings;
use table::{BATCHERS, MODELS, Method, REGRESSION_MODELS, REGRESSION_STRATEGIES, SCORES, VERSION_SPACES};

use crate::strategy::Part;
use crate::strategy::batch::top::Top;
use crate::{Error, Estimator, Result, Strategy, regression};

/// A method, as help describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// What to type.
    pub name: &'static str,
    /// What it is, in a few words.
    pub summary: &'static str,
    /// Its settings with their defaults; empty if it has none.
    pub settings: &'static str,
}

/// The models.
pub fn models() -> impl Iterator<Item = Entry> {
    entries(MODELS)
}

/// The models that are version spaces.
pub fn version_spaces() -> impl Iterator<Item = Entry> {
    entries(VERSION_SPACES)
}

/// The scores. Each is a strategy on its own.
pub fn scores() -> impl Iterator<Item = Entry> {
    entries(SCORES)
}

/// The batchers. Each is a strategy on its own.
pub fn batchers() -> impl Iterator<Item = Entry> {
    entries(BATCHERS)
}

/// The model that `text` names.
pub fn model(text: &str) -> Result<Arc<dyn Estimator>> {
    either(build("model", MODELS, text), build("model", VERSION_SPACES, text))
}

/// The strategy that `text` names. Parts without a share divide the rest equally.
pub fn strategy(text: &str) -> Result<Strategy> {
    let parts = shares(text)?.into_iter().map(|(methods, share)| part(methods, share));
    Ok(Strategy::new(parts.collect::<Result<_>>()?))
}

/// The models of a number.
pub fn regression_models() -> impl Iterator<Item = Entry> {
    entries(REGRESSION_MODELS)
}

/// The strategies for a number.
pub fn regression_strategies() -> impl Iterator<Item = Entry> {
    entries(REGRESSION_STRATEGIES)
}

/// The model and the strategy for numbers that these texts name.
pub fn regression(model_text: &str, strategy_text: &str) -> Result<regression::Method> {
    let part = |(text, share)| Ok((build("strategy for numbers", REGRESSION_STRATEGIES, text)?, share));
    let estimator = build("model of numbers", REGRESSION_MODELS, model_text)?;
    let parts = shares(strategy_text)?.into_iter().map(part).collect::<Result<_>>()?;
    Ok(regression::Method {
        estimator,
        strategy: regression::strategy::Strategy { text: strategy_text.trim().into(), parts },
    })
}

/// A model and a strategy that work together. Where the `auto` model cannot serve the strategy, it
/// stands for `svm` (planes and margins), `forest` (a committee) or `rlsc` (looking ahead).
pub fn pair(model_text: &str, strategy_text: &str) -> Result<(Arc<dyn Estimator>, Strategy)> {
    let (named, strategy) = (model(model_text)?, strategy(strategy_text)?);
    let Some(need) = strategy.lacks(&named.abilities()) else { return Ok((named, strategy)) };
    if Settings::parse(model_text).name().eq_ignore_ascii_case("auto") {
        for name in ["svm", "forest", "rlsc"] {
            let stand_in = model(name)?;
            if strategy.lacks(&stand_in.abilities()).is_none() {
                return Ok((stand_in, strategy));
            }
        }
        let problem = "mixes scores that no one model can serve".into();
        return Err(Error::BadSetting {
            method: "strategy".into(),
            setting: strategy_text.trim().into(),
            problem,
        });
    }
    Err(Error::Unable(need))
}

fn entries<T: ?Sized>(table: &'static [Method<T>]) -> impl Iterator<Item = Entry> {
    table.iter().map(|method| method.entry)
}

fn build<T: ?Sized>(kind: &'static str, table: &'static [Method<T>], text: &str) -> Result<Arc<T>> {
    let mut settings = Settings::parse(text);
    let name = settings.name().to_lowercase().replace('_', "-");
    let Some(method) = table.iter().find(|method| method.entry.name == name) else {
        let known = entries(table).map(|entry| entry.name).collect();
        return Err(Error::UnknownMethod { kind, name: settings.name().to_owned(), known });
    };
    let built = (method.build)(&mut settings)?;
    settings.finish().map(|()| built)
}

/// What one of two tables made of a name. If neither knows it, the error lists both.
fn either<T>(first: Result<T>, second: Result<T>) -> Result<T> {
    match (first, second) {
        (
            Err(Error::UnknownMethod { kind, name, known }),
            Err(Error::UnknownMethod { known: others, .. }),
        ) => Err(Error::UnknownMethod { kind, name, known: [known, others].concat() }),
        (Err(Error::UnknownMethod { .. }), found) | (found, _) => found,
    }
}

/// Splits at each `+` that is not the sign of an exponent.
fn mixed(text: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in text
        .match_indices('+')
        .filter(|(at, _)| !text[at + 1..].starts_with(|next: char| next.is_ascii_digit()))
    {
        parts.push(&text[start..at]);
        start = at + 1;
    }
    parts.push(&text[start..]);
    parts
}

/// The parts of a mix, each with its share.
fn shares(text: &str) -> Result<Vec<(&str, f64)>> {
    let parts: Vec<(&str, Option<f64>)> = mixed(text).into_iter().map(given_share).collect::<Result<_>>()?;
    let given: f64 = parts.iter().filter_map(|part| part.1).sum();
    let open = parts.iter().filter(|part| part.1.is_none()).count();
    if if open == 0 { (given - 1.0).abs() > 0.011 } else { given >= 1.0 } {
        return Err(bad_share(text, "has shares that do not add up to 1"));
    }
    Ok(parts
        .into_iter()
        .map(|(methods, share)| (methods, share.unwrap_or((1.0 - given) / open as f64)))
        .collect())
}

fn given_share(text: &str) -> Result<(&str, Option<f64>)> {
    let Some((methods, share)) = text.split_once('@') else { return Ok((text, None)) };
    match share.trim().parse() {
        Ok(share) if share > 0.0 && share <= 1.0 => Ok((methods, Some(share))),
        _ => Err(bad_share(text, "needs a share above 0 and at most 1 after the @")),
    }
}

/// One part of a mix.
fn part(methods: &str, share: f64) -> Result<Part> {
    let (score, batcher) = match methods.split_once('/') {
        Some((score, batcher)) => {
            (Some(build("score", SCORES, score)?), build("batcher", BATCHERS, batcher)?)
        }
        None => either(
            build("strategy", BATCHERS, methods).map(|batcher| (None, batcher)),
            build("strategy", SCORES, methods).map(|score| (Some(score), Arc::new(Top) as _)),
        )?,
    };
    Ok(Part { share, score, batcher })
}

fn bad_share(text: &str, problem: &str) -> Error {
    Error::BadSetting { method: "strategy".into(), setting: text.trim().into(), problem: problem.into() }
}
