//! How many hits a search has yet to find: the sum of the calibrated chances of the rows with no answer.
//!
//! A search asks about the likeliest rows, so the chances of the rest are an extrapolation, and hits unlike any
//! found so far show only in the random questions. The interval is wide to match.

use super::Estimate;
use super::calibration::{Calibration, Observation, Prior};

/// Wide, since a model that is built to rank the rows need not give true probabilities.
const HITS: Prior = Prior { shift: (0.0, 1.5), slope: (1.0, 0.5) };
/// The standard deviation, in the logarithm of the count, that is put down to extrapolating.
const MISFIT: f64 = 0.4;

/// Turns a search's probabilities into chances of being a hit.
pub struct HitRate(Calibration);

impl HitRate {
    /// From each answer's probability of being a hit, by a model that had not seen it, and whether it is one.
    pub fn new(left_out: &[(f32, bool)]) -> Self {
        let observation = |&(given, happened): &(f32, bool)| Observation { given, happened, weight: 1.0 };
        Self(Calibration::new(&left_out.iter().map(observation).collect::<Vec<_>>(), HITS))
    }

    /// The chance that a row is a hit, if the model gives it this probability.
    pub fn chance(&self, probability: f32) -> f32 {
        self.0.chance(probability)
    }

    /// The hits among so many `rows`, given the model's probabilities for a uniform sample of them.
    pub fn count(&self, probabilities: &[f32], rows: usize) -> Estimate {
        let stands_for = rows as f64 / probabilities.len().max(1) as f64;
        let (mean, doubt) = self.0.moments(|curve| {
            (stands_for * probabilities.iter().map(|&given| curve.chance(given)).sum::<f64>() + 1e-3).ln()
        });
        let (expected, factor) = (mean.exp(), (Estimate::REACH * (doubt + MISFIT.powi(2)).sqrt()).exp());
        // The square root of a count has a standard deviation of a half, which adds to that of its mean.
        let end = |mean: f64, side: f64| {
            let reach = (mean.sqrt() - expected.sqrt()).hypot(Estimate::REACH / 2.0);
            (expected.sqrt() + side * reach).max(0.0).powi(2).min(rows as f64)
        };
        let (low, high) = (end(expected / factor, -1.0).floor(), end(expected * factor, 1.0).ceil());
        Estimate { estimate: expected.clamp(low, high), low, high }
    }
}
