//! Rows far from all others: the mean distance to the nearest few, in the standardised columns.
//!
//! In a large pool, the distance to a small sample makes a shortlist, and only that is measured against a
//! large one. Cost: O(rows × [`COARSE`] + shortlist × [`FINE`]) distances.

use crate::model::Embedding;
use crate::numeric::Random;
use crate::source::map_tiles;
use crate::source::{Near, References};
use crate::{Interrupt, Pool, Result, RowId, Tile};

/// With more than one neighbour, a pair of twin freaks is still found.
const NEIGHBOURS: usize = 5;
const COARSE: usize = 256;
const FINE: usize = 32_768;
const SHORTLIST: usize = 4096;
/// Rows measured at a time, which bounds the memory.
const BAND: usize = 1 << 18;

/// A row and how isolated it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlier {
    /// The row.
    pub row: RowId,
    /// Its distance from its neighbours, as a multiple of the mean row's.
    pub score: f32,
    /// The nearest row found.
    pub nearest: RowId,
}

/// The `count` most isolated rows, the most isolated first.
pub fn outliers(pool: &Pool, count: usize, seed: u64, interrupt: &Interrupt) -> Result<Vec<Outlier>> {
    let (space, mut random) = (Embedding::standard(pool), Random::new(seed));
    let mut sample = |count| random.rows(pool.rows(), count);
    let measure = |rows: &[RowId], others: &[RowId]| -> Result<Vec<Outlier>> {
        let references = References::of(&space, pool.tile(others), interrupt)?;
        let work = |tile: Tile<'_>| {
            let nearest = references.nearest(&space.points(tile), NEIGHBOURS + 1);
            Ok(tile
                .rows
                .iter()
                .zip(nearest)
                .map(|(&row, near)| isolation(row, &near, others))
                .collect::<Vec<_>>())
        };
        Ok(map_tiles(pool.features(), rows, Tile::ROWS, interrupt, work)?.concat())
    };
    let farthest = |mut rows: Vec<Outlier>, count: usize| {
        rows.sort_by(|a, b| b.score.total_cmp(&a.score));
        rows.truncate(count);
        rows
    };

    let wanted = SHORTLIST.max(count.saturating_mul(2));
    let mut rows = if wanted < pool.rows() {
        let (coarse, mut far) = (sample(COARSE), Vec::new());
        for start in (0..pool.rows()).step_by(BAND) {
            far.extend(measure(&RowId::range(start..pool.rows().min(start + BAND)), &coarse)?);
            far = farthest(far, wanted);
        }
        far.iter().map(|far| far.row).collect()
    } else {
        RowId::range(0..pool.rows())
    };
    let shortlisted = rows.len();
    rows.extend(sample(COARSE));
    let mut found = measure(&rows, &sample(FINE))?;
    let usual = found.split_off(shortlisted);
    let usual = usual.iter().map(|row| row.score).sum::<f32>() / usual.len() as f32;
    found.iter_mut().for_each(|row| row.score /= usual.max(1e-6));
    Ok(farthest(found, count))
}

fn isolation(row: RowId, near: &[Near], references: &[RowId]) -> Outlier {
    let others = || near.iter().filter(|near| references[near.at] != row).take(NEIGHBOURS);
    let score = others().map(|near| near.distance.sqrt()).sum::<f32>() / others().count().max(1) as f32;
    Outlier { row, score, nearest: others().next().map_or(row, |near| references[near.at]) }
}
