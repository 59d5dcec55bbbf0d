//! Rules that say when enough has been asked, and settings that have a value for each output.

use std::fmt;

use super::Settings;
use super::inputs::{exact, number};
use crate::{Error, Result};

/// When to stop asking. The first rule that is met counts.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Stop {
    /// Stop once the error is no more than this, for every output that has a target.
    pub target_error: PerOutput<Tolerance>,
    /// Stop once the best question's score is below this.
    pub min_score: Option<f64>,
    /// Stop at this many answers.
    pub budget: Option<usize>,
    /// Stop once even the low end of the accuracy's interval is this high.
    pub target_accuracy: Option<f64>,
    /// Stop once the latest answers, about two fifths of all, have changed at most this share of the predictions.
    pub stable: Option<f64>,
    /// Label every row, with a proof that at most this share of the machine's labels are wrong.
    pub max_error: Option<f64>,
    /// Stop a search with a proof that it has found this share of the hits.
    pub recall: Option<f64>,
    /// How sure those proofs are; by default 0.95.
    pub confidence: Option<f64>,
}

impl Stop {
    /// Whether any rule is set.
    pub(crate) fn is_set(&self) -> bool {
        *self != Self::default()
    }

    /// These rules, and `others` for those that are not set. A certificate is always theirs.
    pub(crate) fn or(&self, others: &Self) -> Self {
        let targets = if self.target_error.0.is_empty() { others } else { self };
        Self {
            target_error: targets.target_error.clone(),
            min_score: self.min_score.or(others.min_score),
            budget: self.budget.or(others.budget),
            target_accuracy: self.target_accuracy.or(others.target_accuracy),
            stable: self.stable.or(others.stable),
            ..*others
        }
    }

    pub(crate) fn check(&self, settings: &Settings) -> Result<()> {
        if self.min_score.is_some_and(|score| !score.is_finite()) {
            return Err(Error::setting("min-score", "it must be a number"));
        }
        self.check_rules(settings)?;
        self.target_error.check("target-error", settings)
    }
}

/// An error that is small enough.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// `0.5`: a root-mean-square error in the output's units.
    Absolute(f64),
    /// `5%`: that error as a percentage of the output's standard deviation or, if the output has a threshold,
    /// the percentage of the region that is put on the wrong side.
    Percent(f64),
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Absolute(error) => formatter.write_str(&exact(error)),
            Self::Percent(percent) => write!(formatter, "{}%", exact(percent)),
        }
    }
}

/// A setting written `VALUE` for every output, or `NAME=VALUE` for one, which then wins.
#[derive(Debug, Clone, PartialEq)]
pub struct PerOutput<T>(Vec<(Option<String>, T)>);

impl<T> Default for PerOutput<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl PerOutput<Tolerance> {
    /// Reads values of `--target-error`, such as `0.5`, `5%` and `stress=2%`.
    pub fn target_errors(texts: &[impl AsRef<str>]) -> Result<Self> {
        let positive = |text: &str| number(text).filter(|value| *value > 0.0);
        Self::read("target-error", texts, "an error above 0, such as 0.5 or 5%", |text| {
            match text.strip_suffix('%') {
                Some(percent) => positive(percent).map(Tolerance::Percent),
                None => positive(text).map(Tolerance::Absolute),
            }
        })
    }
}

impl PerOutput<f64> {
    /// Reads values of `--noise`, such as `0` and `yield=1.5`.
    pub fn noises(texts: &[impl AsRef<str>]) -> Result<Self> {
        let expected = "a standard deviation; without one the noise is learned, and the model \
                        gp:noise=varying lets it depend on the inputs";
        Self::read("noise", texts, expected, |text| number(text).filter(|noise| *noise >= 0.0))
    }
}

impl<T: Copy + fmt::Display> PerOutput<T> {
    fn read(
        key: &'static str,
        texts: &[impl AsRef<str>],
        expected: &str,
        value: impl Fn(&str) -> Option<T>,
    ) -> Result<Self> {
        let entry = |text: &str| {
            let (name, text) = text.rsplit_once('=').map_or((None, text), |(name, text)| (Some(name), text));
            let refusal = || Error::setting(key, format!("\"{text}\" is not {expected}"));
            Ok((name.map(|name| name.trim().into()), value(text.trim()).ok_or_else(refusal)?))
        };
        texts.iter().map(|text| entry(text.as_ref())).collect::<Result<_>>().map(Self)
    }

    /// The value for this output.
    pub fn of(&self, output: &str) -> Option<T> {
        let named = |wanted| self.0.iter().rfind(|(name, _)| name.as_deref() == wanted);
        named(Some(output)).or_else(|| named(None)).map(|(_, value)| *value)
    }

    /// The value for this output at this fidelity. One that names the level, alone or as `NAME@LEVEL`, wins.
    pub(crate) fn at(&self, output: &str, level: Option<&str>) -> Option<T> {
        let named = |wanted: &str| self.0.iter().rfind(|(name, _)| name.as_deref() == Some(wanted));
        let own = level.and_then(|level| named(&format!("{output}@{level}")).or_else(|| named(level)));
        own.map(|(_, value)| *value).or_else(|| self.of(output))
    }

    pub(super) fn texts(&self) -> Vec<String> {
        let text = |(name, value): &(Option<String>, T)| match name {
            Some(name) => format!("{name}={value}"),
            None => value.to_string(),
        };
        self.0.iter().map(text).collect()
    }

    pub(super) fn check(&self, key: &'static str, settings: &Settings) -> Result<()> {
        if settings.classify.is_some() && !self.0.is_empty() {
            return Err(Error::setting(key, "it is for numbers, and this project's answers are classes"));
        }
        let outputs = settings.outputs();
        let is_level =
            |name: &str| key == "noise" && settings.fidelity.iter().any(|level| level.name == name);
        let is_known = |name: &str| {
            let is_both = |(output, level)| outputs.contains(&output) && is_level(level);
            outputs.contains(&name) || is_level(name) || name.rsplit_once('@').is_some_and(is_both)
        };
        match self.0.iter().filter_map(|(name, _)| name.as_deref()).find(|name| !is_known(name)) {
            Some(name) => {
                Err(Error::setting(key, format!("{name} is not an output ({})", outputs.join(", "))))
            }
            None => Ok(()),
        }
    }
}
