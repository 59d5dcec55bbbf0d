//! Scores of a numeric question: functions of a few moments of the posterior, with their derivatives.
//!
//! A score never sees a place, so the same code ranks a pool's rows and is climbed within a space.

pub(crate) mod information;
pub(crate) mod integrated_variance;
pub(crate) mod level_set;
pub(crate) mod variance;

use std::fmt::Debug;

use super::Need;

/// What one member believes of one site, in its warped units; or a score's derivatives by those.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub mean: f64,
    pub variance: f64,
    pub noise: f64,
    /// Σₙ wₙ C(n, x)² over the reference sites n, where C is the covariance and w the importance.
    pub reach: f64,
}

/// What one member believes of a reference site.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub mean: f64,
    pub variance: f64,
    /// The output's standard deviations in one warped unit there.
    pub stretch: f64,
    /// In the warped units.
    pub threshold: Option<f64>,
}

/// What an answer is worth.
pub(crate) trait Score: Debug + Send + Sync {
    /// Why a place with a high score is asked, in a few plain words.
    fn reason(&self) -> &'static str;

    /// The score, which is not negative, and its derivatives.
    fn value(&self, at: Moments) -> (f64, Moments);

    /// How many reference sites it wants drawn. Only the most important are kept.
    fn references(&self) -> usize {
        0
    }

    /// How much the variance at a reference site matters.
    fn importance(&self, at: Reference) -> f64 {
        at.stretch * at.stretch
    }

    fn need(&self) -> Need {
        Need::Model
    }
}
