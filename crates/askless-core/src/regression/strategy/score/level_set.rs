//! Targeted integrated variance (Picheny et al. 2010), for learning where an output crosses a threshold.
//!
//! The share of each reference site's variance that an answer removes is weighed by the chance that the
//! site is now misjudged. An output without a threshold is scored by plain integrated variance.

use super::integrated_variance::IntegratedVariance;
use super::{Moments, Reference, Score};
use crate::numeric::normal_below;
use crate::regression::strategy::Need;

/// A model is surest where it has looked least, so its doubt is taken to be this many times larger.
const CAUTION: f64 = 2.0;

#[derive(Debug)]
pub(crate) struct LevelSet;

impl Score for LevelSet {
    fn reason(&self) -> &'static str {
        "the answer should best show where the threshold is crossed"
    }

    fn value(&self, at: Moments) -> (f64, Moments) {
        IntegratedVariance.value(at)
    }

    fn references(&self) -> usize {
        4096
    }

    fn importance(&self, at: Reference) -> f64 {
        let Some(threshold) = at.threshold else { return IntegratedVariance.importance(at) };
        let variance = at.variance.max(1e-14);
        // With a heavy tail, so that some site always matters, however far off the threshold is.
        let distance = (at.mean - threshold).abs() / (CAUTION * variance.sqrt());
        (normal_below(-distance) + 1e-4 / (1.0 + distance * distance)) / variance
    }

    fn need(&self) -> Need {
        Need::Threshold
    }
}
