//! Scores, one a file.

pub(crate) mod bald;
pub(crate) mod entropy;
pub(crate) mod epig;
pub(crate) mod expected_error;
pub(crate) mod hits;
pub(crate) mod kl_disagreement;
pub(crate) mod least_confident;
pub(crate) mod margin;
pub(crate) mod max_min;
pub(crate) mod ratio;
pub(crate) mod simple;
pub(crate) mod vote_entropy;

use super::{Round, Scorer};
use crate::numeric::{Random, top_two};
use crate::{Grid, Result, RowId, Tile};

/// The shortlist of a score that solves the machine again for each row.
const REFITS: usize = 128;

/// A scorer that is a function of the class probabilities.
fn of_probabilities<'a>(round: &Round<'a>, score: fn(&Grid) -> Vec<f32>) -> Result<Box<dyn Scorer + 'a>> {
    let model = round.model()?.as_probabilities()?;
    Ok(Box::new(move |tile: Tile<'_>| Ok(score(&model.probabilities(tile)?))))
}

/// A scorer that is `score(narrower, wider)` of the margins after a row's two likeliest answers.
fn of_margins<'a>(round: &Round<'a>, score: fn(f32, f32) -> f32) -> Result<Box<dyn Scorer + 'a>> {
    let (model, training) = (round.model()?.as_margins()?, *round.training());
    Ok(Box::new(move |tile: Tile<'_>| {
        Ok(top_two(&model.margins_after(&training, tile.rows)?, |wider, narrower| score(narrower, wider)))
    }))
}

/// The rows on which a score measures what an answer teaches: the pool, or a uniform sample of `count`.
fn references(round: &Round<'_>, count: usize) -> Vec<RowId> {
    Random::new(!round.seed).rows(round.pool.rows(), count)
}
