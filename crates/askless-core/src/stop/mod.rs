//! When to stop: estimates, which are best guesses with an interval, and certificates, which are bounds with a proof.

mod accuracy;
mod audit;
mod calibration;
mod errors;
mod hits;
mod plan;

use serde::Serialize;

pub use accuracy::{Accuracy, ClassAccuracy};
pub use audit::{Audit, Check, Finding, Order};
pub use errors::{ErrorRate, Foreseen};
pub use hits::HitRate;
pub use plan::{Claim, Learning, Plan};

/// A best guess, with an interval that should hold the truth about 19 times in 20.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The best guess.
    pub estimate: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// An interval reaches this many standard deviations each way.
    pub const REACH: f64 = 1.96;

    /// The share of successes in so many independent `trials`, with Wilson's interval.
    pub fn of_share(successes: usize, trials: usize) -> Self {
        let (trials, square) = (trials.max(1) as f64, Self::REACH.powi(2));
        let estimate = successes as f64 / trials;
        let centre = (successes as f64 + square / 2.0) / (trials + square);
        let reach =
            Self::REACH * (trials * estimate * (1.0 - estimate) + square / 4.0).sqrt() / (trials + square);
        Self {
            estimate,
            low: (centre - reach).clamp(0.0, estimate),
            high: (centre + reach).clamp(estimate, 1.0),
        }
    }
}

/// How the model has changed with its latest answers: the last two fifths or so.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trend {
    /// How many those are.
    pub answers: usize,
    /// The share of the predictions that they changed. The accuracy cannot have risen by more.
    pub changed: f64,
    /// The errors that the model expects have fallen as the answers to the power of minus this.
    pub decay: f64,
}
