//! The λ-weighted rule for fidelities: λ σ²ₜ,ₛ(x)/σₛ² − (1 − λ) cₛ(x), for level s.
//!
//! It rewards knowing level s itself, whatever that says of the top level. For an optimum, the first term
//! is multiplied by the chance that the top level improves on the best so far.

use super::probability::log_chance;
use super::{Judge, Rule, Situation};
use crate::Result;
use crate::catalogue::Settings;
use crate::regression::strategy::Need;

#[derive(Debug)]
pub(crate) struct Weighted {
    lambda: f64,
}

impl Weighted {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        let share = |text: &str| text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
        Ok(Self { lambda: settings.take("lambda", "a number from 0 to 1", share)?.unwrap_or(0.5) })
    }
}

impl Rule for Weighted {
    fn reason(&self, _: usize) -> &'static str {
        "the best balance of information and cost"
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let target = situation.target().warped;
        Ok(Box::new(move |prospect| {
            let chance = (prospect.chance + log_chance(&target, 0.0, prospect.normals)).exp();
            Ok(self.lambda * chance * prospect.signal - (1.0 - self.lambda) * prospect.cost.unwrap_or(0.0))
        }))
    }

    fn score(&self, rating: f64) -> f64 {
        rating
    }

    fn need(&self) -> Need {
        Need::Model
    }
}
