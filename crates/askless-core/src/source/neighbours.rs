//! Each row's nearest rows among some others, by comparing it with them all, a run at a time.
//!
//! Cost: O(rows × references × columns). Memory: the references, and no rows × references matrix.

use serde::{Deserialize, Serialize};

use super::map_tiles;
use crate::geometry::{Norm, Points, distances};
use crate::model::Embedding;
use crate::{Features, Interrupt, Result, RowId, Tile};

/// A reference near some row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Near {
    /// Its position among the references.
    pub at: usize,
    /// Squared.
    pub distance: f32,
}

/// Points among which neighbours are looked for.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct References {
    runs: Vec<Points>,
}

impl References {
    /// Adds some rows, whose positions follow those already there.
    pub fn extend(&mut self, space: &Embedding<'_>, tile: Tile<'_>, interrupt: &Interrupt) -> Result<()> {
        let runs = map_tiles(tile.features, tile.rows, Tile::ROWS, interrupt, |run| Ok(space.points(run)))?;
        self.runs.extend(runs);
        Ok(())
    }

    pub fn of(space: &Embedding<'_>, tile: Tile<'_>, interrupt: &Interrupt) -> Result<Self> {
        let mut references = Self::default();
        references.extend(space, tile, interrupt).map(|()| references)
    }

    pub fn runs(&self) -> &[Points] {
        &self.runs
    }

    /// The `count` nearest to each of `points`, nearest first; of tied ones, the earlier.
    pub fn nearest(&self, points: &Points, count: usize) -> Vec<Vec<Near>> {
        let (mut lists, mut first) = (vec![Vec::with_capacity(count + 1); points.len()], 0);
        for run in &self.runs {
            for (list, line) in lists.iter_mut().zip(distances(Norm::SquaredEuclidean, points, run).lines()) {
                offer(list, count, first, line);
            }
            first += run.len();
        }
        lists
    }

    /// The same for any number of rows, in parallel.
    pub fn nearest_to(
        &self,
        space: &Embedding<'_>,
        (features, rows): (&Features, &[RowId]),
        count: usize,
        interrupt: &Interrupt,
    ) -> Result<Vec<Vec<Near>>> {
        let work = |tile: Tile<'_>| Ok(self.nearest(&space.points(tile), count));
        Ok(map_tiles(features, rows, Tile::ROWS / 2, interrupt, work)?.into_iter().flatten().collect())
    }
}

/// Takes a line of distances, to the references from `first` on, into a sorted list of at most `count`.
fn offer(list: &mut Vec<Near>, count: usize, first: usize, line: &[f32]) {
    const LANES: usize = 16;
    let bar_of = |list: &[Near]| list.get(count - 1).map_or(f32::INFINITY, |last| last.distance);
    let mut bar = bar_of(list);
    for (chunk, distances) in line.chunks(LANES).enumerate() {
        // Most chunks hold nothing, and a fold with no branch finds that out in a few vector steps.
        if !distances.iter().fold(false, |any, &distance| any | (distance < bar)) {
            continue;
        }
        for (lane, &distance) in distances.iter().enumerate() {
            if distance < bar {
                let place = list.partition_point(|near| near.distance <= distance);
                list.insert(place, Near { at: first + chunk * LANES + lane, distance });
                list.truncate(count);
                bar = bar_of(list);
            }
        }
    }
}
