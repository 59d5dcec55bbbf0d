//! Thompson sampling (Thompson 1933): the best place under one draw from the posterior.
//!
//! The draw is joint over the candidates with the best confidence bounds. Cost: O(their number³) a question.

use super::record::log_gain;
use super::{Judge, Rule, Situation};
use crate::Result;
use crate::numeric::{Random, normal_draws};
use crate::regression::strategy::Round;

const CONTENDERS: usize = 256;

#[derive(Debug)]
pub(crate) struct Thompson;

impl Rule for Thompson {
    fn reason(&self, _: usize) -> &'static str {
        "the best under one plausible version of the function"
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let (Situation { round, scene, .. }, target) = (situation, situation.target());
        let (contenders, mut random) =
            (situation.contenders(&target, CONTENDERS), Random::new(!round.fresh_seed()));
        let view = situation.candidates.select(&contenders);
        let draw = |objective: usize| normal_draws(scene.joint(objective, &view).0, 1, &mut random);
        let errors: Vec<_> = (0..scene.objectives).map(draw).collect::<Result<_>>()?;
        Ok(Box::new(move |prospect| {
            // The others have no draw, and come after by their means.
            let drawn = prospect.candidate.and_then(|candidate| contenders.binary_search(&candidate).ok());
            let lead =
                target.lead(|at| prospect.normals[at].mean + drawn.map_or(3.0, |row| errors[at][(row, 0)]));
            Ok(prospect.per_cost(log_gain(lead)))
        }))
    }

    fn climbs(&self, _: &Round<'_>) -> bool {
        false
    }
}
