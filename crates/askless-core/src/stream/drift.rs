//! Noticing that a stream has changed: Page's (1954) cumulative sum over answers that were predicted beforehand.
//!
//! Each answer adds the log likelihood ratio of "the model has gone stale" to "it errs as often as it says".
//! A wrong guess on a close call therefore adds nothing, and a confident one much, so it does not matter how
//! the rows were chosen. If the model is calibrated, a sum reaches h by chance less than once in eʰ answers.

use crate::RowId;

/// A sum above this hints at a drift.
const DOUBT: f64 = 1.0;
/// A sum above this is taken as one.
const ALARM: f64 = 9.0;
/// Taken off at each answer, so that close calls do not keep an old hint alive.
const FADING: f64 = 0.03;
/// No guess is taken to be wrong less often than this.
const FALLIBLE: f64 = 0.02;

/// For a sharp drift and for a mild one: the share of the rows on which the model has become a blind guess.
const BLIND: [f64; 2] = [0.9, 0.3];
/// The same for numbers: how many times larger its errors have become.
const WIDER: [f64; 2] = [8.0, 2.5];
/// The degrees of freedom of the errors' t distribution, whose heavy tails keep one wild answer from being a drift.
const FREEDOM: f64 = 2.0;

/// How an answer compares with what was predicted for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surprise {
    /// A class was predicted.
    Class {
        /// The probability that the model gave it.
        confidence: f64,
        /// Whether it was the answer.
        right: bool,
    },
    /// A number was missed by this many of the prediction's standard deviations.
    Number(f64),
}

impl Surprise {
    /// The log likelihood ratio for one size of drift.
    fn evidence(self, size: usize, classes: usize) -> f64 {
        match self {
            Self::Class { confidence, right } => {
                let (usual, blind) = ((1.0 - confidence).max(FALLIBLE), 1.0 - 1.0 / classes.max(2) as f64);
                let stale = usual + BLIND[size] * (blind - usual).max(0.0);
                if right { (1.0 - stale) / (1.0 - usual) } else { stale / usual }.ln()
            }
            Self::Number(error) => {
                let density = |scale: f64| {
                    -scale.ln() - (FREEDOM + 1.0) / 2.0 * ((error.min(1e9) / scale).powi(2) / FREEDOM).ln_1p()
                };
                density(WIDER[size]) - density(1.0)
            }
        }
    }
}

/// For each size of drift, its sum and the earliest row that has added to it since it was last 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch([(f64, Option<RowId>); 2]);

impl Watch {
    /// Takes in an answer. If that shows a drift, gives the first row that is likely to have come after it.
    pub fn observe(&mut self, row: RowId, surprise: Surprise, classes: usize) -> Option<RowId> {
        for (size, (sum, since)) in self.0.iter_mut().enumerate() {
            *sum = (*sum + surprise.evidence(size, classes) - FADING).max(0.0);
            *since = (*sum > 0.0).then(|| since.map_or(row, |since| since.min(row)));
        }
        self.0.iter().find(|(sum, _)| *sum > ALARM)?.1
    }

    pub fn is_in_doubt(&self) -> bool {
        self.0[0].0 > DOUBT
    }
}
