//! How often a model's label is wrong, given the probability that the model puts on it.
//!
//! The best evidence is what it said of each row before the answer came, with recent rows counting most. Leaving an
//! answer out stands in where there is no such record, but misleads for chosen rows: it opens a hole that the
//! strategy would have filled.

use super::calibration::{Calibration, Observation, Prior};
use crate::Grid;

/// The mean and standard deviation of the curve's slope, and the standard deviation of its shift.
const SLOPE: (f64, f64) = (1.1, 0.25);
const SHIFT: f64 = 0.35;
/// A model is too sure at first, in log odds by about this much over the answers for each class.
const RASH: f64 = 2.0;
/// The weight of leaving an answer out, where it was also foreseen.
const HINDSIGHT: f64 = 0.1;

/// What the model said of a row before its answer came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foreseen {
    /// The probability of its label.
    pub confidence: f32,
    /// Whether the answer agreed.
    pub right: bool,
}

/// Turns a model's probabilities into chances of being wrong.
pub struct ErrorRate {
    pub(super) calibration: Calibration,
    /// The share of the rows that are of classes with no answer yet.
    unmet: f64,
}

impl ErrorRate {
    /// From each answer's probabilities when it is `left_out`, its class, and what was `foreseen` of it.
    pub(crate) fn new(left_out: &Grid, classes: &[u32], foreseen: &[Option<Foreseen>]) -> Self {
        let (count, mut observations) = (classes.len() as f64, Vec::new());
        for (at, &class) in classes.iter().enumerate() {
            let ((guess, confidence), before) = (left_out.largest(at), foreseen.get(at).copied().flatten());
            let weight = if before.is_some() { HINDSIGHT } else { 1.0 };
            observations.push(Observation {
                given: 1.0 - confidence,
                happened: guess != class as usize,
                weight,
            });
            observations.extend(before.map(|Foreseen { confidence, right }| Observation {
                given: 1.0 - confidence,
                happened: !right,
                weight: ((at + 1) as f64 / count).powi(2),
            }));
        }
        let mut counts = vec![0; left_out.height()];
        classes.iter().for_each(|&class| counts[class as usize] += 1);
        let prior = Prior { shift: (RASH * counts.len() as f64 / count, SHIFT), slope: SLOPE };
        // Good and Turing's estimate, halved because a strategy seeks out new kinds of row.
        let unmet = counts.iter().filter(|&&answers| answers == 1).count() as f64 / count / 2.0;
        Self { calibration: Calibration::new(&observations, prior), unmet }
    }

    /// The chance that a label is wrong, if the model gives it this probability.
    pub fn chance(&self, confidence: f32) -> f32 {
        self.with_unmet(self.calibration.chance(1.0 - confidence).into()) as f32
    }

    pub(super) fn with_unmet(&self, chance: f64) -> f64 {
        self.unmet + (1.0 - self.unmet) * chance
    }
}
