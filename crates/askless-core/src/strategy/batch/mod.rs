//! Batchers, one a file.

pub(crate) mod auto;
pub(crate) mod badge;
mod boundary;
mod centres;
mod close_calls;
pub(crate) mod core_set;
pub(crate) mod farthest_first;
pub(crate) mod halving;
pub(crate) mod herding;
mod shortlist;
mod sketch;
pub(crate) mod top;
pub(crate) mod typiclust;
pub(crate) mod uniform;

use centres::lower;
use shortlist::{Seen, Shortlist};

use super::Round;
use crate::geometry::{Norm, Points, View, distances};
use crate::source::map_tiles;
use crate::{Result, RowId, Tile};

/// Each row's squared distance to the nearest of `others`, which is infinite if there are none.
fn nearest(round: &Round<'_>, view: &View, rows: &[RowId], others: &[RowId]) -> Result<Vec<f32>> {
    let runs: Vec<Points> = others.chunks(96).map(|run| round.points(view, run)).collect();
    let work = |tile: Tile<'_>| {
        let (points, mut nearest) = (view.points(tile), vec![f32::INFINITY; tile.len()]);
        runs.iter().for_each(|run| lower(&mut nearest, &distances(Norm::SquaredEuclidean, run, &points)));
        Ok(nearest)
    };
    Ok(map_tiles(round.pool.features(), rows, Tile::ROWS, round.interrupt, work)?.concat())
}
