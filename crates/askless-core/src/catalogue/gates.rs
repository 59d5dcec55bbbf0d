//! The gates of a stream, a line each. A stream's strategy is a gate (`split`), a score (`entropy`), or both.

use std::sync::Arc;

use super::table::{Method, SCORES, method};
use super::{Entry, Settings, build, either, entries};
use crate::Result;
use crate::stream::Rule;

#[rustfmt::skip]
const GATES: &[Method<Rule>] = &[
    method("auto", "the highest recent scores and a few at random; notices drift and forgets", "", |_| Ok(Arc::new(Rule::Auto))),
    method("random", "a coin", "", |_| Ok(Arc::new(Rule::Random))),
    method("fixed", "every score above a threshold", "threshold=0.6", |s| Ok(Arc::new(Rule::Fixed { threshold: threshold(s)? }))),
    method("variable", "a threshold that rises after a question and falls after a pass", "step=0.01", |s| Ok(Arc::new(Rule::Variable { step: fraction(s, "step", 0.01)?, coin: 0.0 }))),
    method("split", "the same, with some rows left to a coin", "step=0.01, coin=0.1", |s| Ok(Arc::new(Rule::Variable { step: fraction(s, "step", 0.01)?, coin: fraction(s, "coin", 0.1)? }))),
    method("selective", "a coin that favours rows near the boundary", "b=0.05", |s| Ok(Arc::new(Rule::Selective { b: s.precise("b")?.unwrap_or(0.05) }))),
    method("iwal", "a coin that favours disputed rows, and weights that undo the bias", "least=0.1", |s| Ok(Arc::new(Rule::Weighted { least: fraction(s, "least", 0.1)? }))),
    method("cal", "every row on which a committee or a version space disagrees", "", |_| Ok(Arc::new(Rule::Disagreement))),
    method("halving", "every row that leaves a quarter of a version space on each side", "", |_| Ok(Arc::new(Rule::Fixed { threshold: 0.5 }))),
];

fn threshold(settings: &mut Settings<'_>) -> Result<f64> {
    let parse = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
    Ok(settings.take("threshold", "a number", parse)?.unwrap_or(0.6))
}

fn fraction(settings: &mut Settings<'_>, key: &'static str, usual: f64) -> Result<f64> {
    let parse = |text: &str| text.parse().ok().filter(|value| (0.001..=0.9).contains(value));
    Ok(settings.take(key, "a number from 0.001 to 0.9", parse)?.unwrap_or(usual))
}

/// The gates of a stream.
pub fn gates() -> impl Iterator<Item = Entry> {
    entries(GATES)
}

/// The gate that a stream's strategy names, and its score if it names one.
pub fn gate(text: &str) -> Result<(Rule, Option<&str>)> {
    if let Some((score, gate)) = text.split_once('/') {
        return Ok((*build("gate", GATES, gate)?, build("score", SCORES, score).map(|_| Some(score))?));
    }
    either(
        build("strategy for a stream", GATES, text).map(|gate| (*gate, None)),
        build("score", SCORES, text).map(|_| (Rule::Auto, Some(text))),
    )
}
