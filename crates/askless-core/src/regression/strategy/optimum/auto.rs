//! The default for an optimum or a front: expected improvement, and at the end a precise local search.
//!
//! A library that is tested by the plate is asked for its best predictions: the many good rows are wanted, and
//! not only the one best.

use super::bound::Bound;
use super::improvement::Improvement;
use crate::Result;
use crate::regression::strategy::Round;

/// Below these gains, in standard deviations of the objective, the local search gets fewer turns, and none.
const FINE: f64 = 1e-6;
const FINISHED: f64 = 1e-13;
/// While the local search refines the best result, the rest look for one that is better by this much.
const ELSEWHERE: f64 = 0.01;
/// The fewest questions that make a plate.
const PLATE: usize = 16;

pub(crate) fn choose(round: &mut Round<'_>, count: usize) -> Result<()> {
    if count >= PLATE && round.domain.is_library() {
        return super::choose(&Bound::HOPEFUL, round, count);
    }
    let Some(local) = round.refinement.take() else {
        return super::choose(&Improvement::default(), round, count);
    };
    let (gain, turn, first) = (local.score.unwrap_or(0.0), round.progress.asked % 3, round.picked());
    let is_local = gain > FINISHED && (count > 1 || if gain > FINE { turn > 0 } else { turn == 0 });
    if is_local && round.is_open(&local.place) {
        round.pick(local.place, "refines the best result, in a small box around it", local.score);
    }
    super::choose(&Improvement { margin: ELSEWHERE }, round, (count - (round.picked() - first)).max(1))?;
    round.keep(first, count, gain);
    Ok(())
}
