//! Where the best guesses alone are best: the predicted optimum, or places spread over the predicted front.

use super::improvement::Gain;
use super::scene::Normal;
use super::{Judge, Rule, Situation};
use crate::Result;
use crate::regression::strategy::Round;

/// The deviation that every objective is given, which leaves a slope to climb where nothing is gained.
const BLUR: f64 = 1e-3;
/// The chance of being feasible counts to this power, since the place is to be relied on.
const CAUTION: f64 = 4.0;

#[derive(Debug)]
struct Expected;

impl Rule for Expected {
    fn reason(&self, _: usize) -> &'static str {
        "predicted to be among the best"
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let gain = Gain::of(situation, 0.0);
        Ok(Box::new(move |prospect| {
            let sure: Vec<Normal> =
                prospect.normals.iter().map(|normal| Normal { deviation: BLUR, ..*normal }).collect();
            Ok(gain.logarithm(&sure) + CAUTION * prospect.chance)
        }))
    }
}

/// Picks up to `count` such places that have not been asked.
pub(crate) fn choose(round: &mut Round<'_>, count: usize) -> Result<()> {
    super::choose(&Expected, round, count)
}
