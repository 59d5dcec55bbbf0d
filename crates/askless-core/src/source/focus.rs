//! Aims any strategy at the rows that are to be predicted, by letting it ask only the pool's rows nearest to them.
//!
//! Every target's nearest row is let in, then every target's second nearest, and so on until there is choice
//! enough. So the rows let in are spread as the targets are, and reach farther as the answers grow.
//!
//! Cost: O([`TARGETS`] × [`CANDIDATES`] × columns), once for a learner.

use super::{Closed, Pool, References};
use crate::model::Embedding;
use crate::numeric::Random;
use crate::{Features, Interrupt, Progress, Result, RowId};

const TARGETS: usize = 1024;
const CANDIDATES: usize = 32_768;
/// The most neighbours of a target. Once all those are used up, the whole pool is open.
const DEEPEST: usize = 128;
/// A strategy chooses among at least this many rows, and this many for each one wanted.
const CHOICE: (usize, usize) = (128, 8);

/// Each target's nearest rows of the pool, nearest first.
pub(crate) struct Focus(Vec<Vec<RowId>>);

impl Focus {
    pub fn new(pool: &Pool, targets: &Features, seed: u64, interrupt: &Interrupt) -> Result<Self> {
        let (space, mut random) = (Embedding::standard(pool), Random::new(seed));
        let [some, candidates]: [Vec<RowId>; 2] = [(targets.rows(), TARGETS), (pool.rows(), CANDIDATES)]
            .map(|(rows, most)| random.rows(rows, most));
        let references = References::of(&space, pool.tile(&candidates), interrupt)?;
        let nearest = references.nearest_to(&space, (targets, &some), DEEPEST, interrupt)?;
        Ok(Self(nearest.iter().map(|near| near.iter().map(|near| candidates[near.at]).collect()).collect()))
    }

    /// The progress with every row out of focus skipped, for a batch of `count` from a pool of so many `rows`.
    pub fn narrow(&self, progress: &Progress, rows: usize, count: usize) -> Progress {
        let mut seen = Closed::none(rows);
        let answered = progress.answers.iter().map(|answer| &answer.row);
        answered.chain(&progress.pending).chain(&progress.skipped).for_each(|&row| seen.insert(row));
        let enough = seen.count() + CHOICE.0.max(CHOICE.1.saturating_mul(count)).max(progress.answers.len());
        let mut narrowed = progress.clone();
        for depth in 0..DEEPEST {
            self.0.iter().filter_map(|near| near.get(depth)).for_each(|&row| seen.insert(row));
            if seen.count() >= enough {
                narrowed.skipped.extend(RowId::range(0..rows).into_iter().filter(|&row| !seen.contains(row)));
                break;
            }
        }
        narrowed
    }
}
