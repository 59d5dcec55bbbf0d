//! The default for an optimum or a front: expected improvement, with a precise local search at the end.
//!
//! A model is least sure at the edges, so plain improvement spends much there. Unless the answers are noisy,
//! most questions therefore count only part of the doubt. As what they can gain dwindles, more turns go to
//! looking for a better region, and the rest to a small box around the best result.
//!
//! Of a pool, the many good rows are wanted, and not only the one best. A library that is tested by the plate
//! is simply asked for its best predictions.

use super::bound::Bound;
use super::improvement::Improvement;
use crate::Result;
use crate::regression::Question;
use crate::regression::strategy::{Output, Round};

/// The fewest questions that make a plate.
const PLATE: usize = 16;
/// Noise above this share of an objective's standard deviation is better met by spreading the questions.
const NOISY: f64 = 0.01;
/// Below each of these gains, in standard deviations of the objective, one more turn in three looks elsewhere.
const DWINDLING: [f64; 3] = [3e-4, 1e-6, 1e-14];
/// Below this gain, the local search takes over.
const FINE: f64 = 1e-4;

const WIDE: Improvement = Improvement { heeds_noise: true, ..Improvement::PLAIN };
const NEAR: Improvement = Improvement { doubt: 0.6, ..WIDE };
const ELSEWHERE: Improvement = Improvement { margin: 0.01, ..WIDE };
const MANY: Improvement = Improvement { seeks_many: true, ..NEAR };
/// Within the small box.
pub(crate) const LOCAL: Improvement = Improvement { doubt: 0.3, ..WIDE };

pub(crate) fn choose(round: &mut Round<'_>, count: usize) -> Result<()> {
    let objectives: Vec<_> = round.outputs.iter().filter(|output| output.aim.is_objective()).collect();
    let latest = round.domain.sites(round.progress.answers.last().map(|answer| &answer.place));
    let is_noisy = |output: &&Output<'_>| output.noise(&latest) > NOISY * output.spread;
    match (round.domain.space(), objectives.len()) {
        (None, 1) if count >= PLATE && round.domain.is_library() => {
            super::choose(&Bound::GREEDY, round, count)
        }
        (None, _) => super::choose(&MANY, round, count),
        _ if objectives.iter().any(is_noisy) => super::choose(&WIDE, round, count),
        (_, 1) => close_in(round, count),
        _ => super::choose(&NEAR, round, count),
    }
}

/// For one exact objective over a space. A batch has one question that closes in, and the rest look elsewhere.
fn close_in(round: &mut Round<'_>, count: usize) -> Result<()> {
    let Some(mut near) = round.attempt(|round| super::choose(&NEAR, round, 1))? else { return Ok(()) };
    let cost = round.usual_costs[round.domain.goal.top()];
    let mut gain = near.score.unwrap_or(0.0) * cost;
    if let Some(local) = round.refinement.take().filter(|local| gain < FINE && round.is_open(&local.place)) {
        gain = local.score.unwrap_or(0.0);
        let reason = "refines the best result, in a small box around it".into();
        near = Question { reason, score: Some(gain / cost), ..local };
    }
    if count > 1 {
        round.pick(near.place, &near.reason, near.score);
        return super::choose(&ELSEWHERE, round, count - 1);
    }
    let turns = DWINDLING.iter().filter(|&&least| gain < least).count() as u64;
    let far = if turns > 0 { round.attempt(|round| super::choose(&ELSEWHERE, round, 1))? } else { None };
    // The question gets the best score on offer, so that a stop rule sees it.
    let score = far.iter().chain([&near]).filter_map(|question| question.score).reduce(f64::max);
    let chosen = far.filter(|_| round.progress.asked % 3 < turns).unwrap_or(near);
    round.pick(chosen.place, &chosen.reason, score);
    Ok(())
}
