//! How much a surrogate's intervals must be widened, judged by errors made before their answers were seen.

use serde::{Deserialize, Serialize};

use super::Prediction;
use super::model::{Data, Estimator, Tuning};
use super::surrogate::{REACH, Surrogate};
use crate::Result;
use crate::numeric::moments;

/// With fewer answers, none can be spared to check the intervals.
const CHECKABLE: usize = 6;
const MOST_CHECKS: usize = 1000;
/// The widening to expect, and how many checks that expectation is worth.
const USUAL: (f64, f64) = (1.3, 4.0);
/// A simulator's errors gather where no run has looked, so the checks understate them by about this.
const UNSEEN: f64 = 1.25;

/// What errors made before their answers were seen say of the intervals.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Calibration {
    /// Multiplies every standard deviation.
    pub widening: f64,
    /// The number of those errors.
    pub checks: usize,
}

impl Calibration {
    pub const NONE: Self = Self { widening: 1.0, checks: 0 };

    /// Tunes and fits afresh on the older answers, and standardises its errors on the newest quarter.
    pub fn new(estimator: &dyn Estimator, data: &Data<'_>, tuning: &Tuning) -> Result<Self> {
        if estimator.is_fixed() {
            return Ok(Self::NONE);
        }
        if data.len() < CHECKABLE {
            return Ok(Self { widening: 2.0, checks: 0 });
        }
        let checks = (data.len() / 4).clamp(2, MOST_CHECKS);
        let older = data.first(data.len() - checks);
        let newer = data.select(&(older.len()..data.len()).collect::<Vec<_>>());
        let earlier = Surrogate::new(estimator, &older, &estimator.tune(&older, Some(tuning))?)?;
        let predictions = earlier.spread(&newer.sites, None, |variance, noise| variance + noise);
        let standardised = |(at, prediction): (usize, Prediction)| {
            prediction.miss(newer.values[at], newer.noises[at]).min(1e3)
        };
        let mut errors: Vec<f64> = predictions.into_iter().enumerate().map(standardised).collect();
        errors.sort_unstable_by(f64::total_cmp);
        // Few errors fix a scale better than a tail; many give the 95th percentile itself.
        let scale = moments(&errors.iter().flat_map(|&error| [error, -error]).collect::<Vec<_>>()).1;
        let (count, tail) = (checks as f64, errors[(checks * 19).div_ceil(20) - 1] / REACH);
        let found = (30.0 * scale + count * tail) / (30.0 + count);
        // A table's questions go where the model most overstates its doubt, so few of them cannot narrow it.
        let (margin, least) =
            if data.simulated { (UNSEEN, 0.1) } else { (1.0, 1.0 - 0.5 * count / (count + 100.0)) };
        let (usual, doubt) = USUAL;
        let widening =
            margin * ((count * found.max(least).ln() + doubt * usual.ln()) / (count + doubt)).exp();
        Ok(Self { widening, checks })
    }
}
