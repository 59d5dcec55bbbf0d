//! The close calls of a large pool, for a model that is too costly to score every row.
//!
//! A batch needs a few hundred close calls, and gains little if they are closer still. So a sample is scored, and
//! larger ones follow only while it has too few: where a class is rare, or the boundary has become thin.

use crate::source::Candidate;
use crate::strategy::score::margin::Margin;
use crate::{Result, Round, Score};

/// The fewest and the most rows in the first sample. Between them, it is a quarter of what a round can afford.
const FIRST: (usize, usize) = (8192, 32_768);

/// A sample has at least this many rows for each one wanted.
const CHOICE: usize = 4;

/// The most that a sample grows at a step.
const GROWTH: usize = 8;

/// A close call's two likeliest classes are this close.
const CLOSE: f32 = 0.5;

/// Some rows, the best first.
pub(super) struct CloseCalls {
    pub near: Vec<Candidate>,
    /// How many rows they are the best of.
    pub scanned: usize,
}

impl CloseCalls {
    /// The `wanted` best by the score, which by default is the margin. Only that says when a call is close.
    /// `first` may set the size of the first sample.
    pub fn find(
        round: &mut Round<'_>,
        score: Option<&dyn Score>,
        wanted: usize,
        first: Option<usize>,
    ) -> Result<Self> {
        let mut size = first.unwrap_or((round.affordable() / 4).clamp(FIRST.0, FIRST.1)).max(CHOICE * wanted);
        let most = round.affordable().min(round.open_count());
        let mut calls = Self { near: Vec::new(), scanned: 0 };
        loop {
            let mut rows = round.sample(size);
            let drawn = rows.len();
            if !calls.near.is_empty() {
                rows.extend(calls.near.iter().map(|near| near.row));
                rows.sort_unstable();
                rows.dedup();
            }
            calls.near = round.best_among(score.unwrap_or(&Margin), &rows, wanted)?;
            calls.scanned = round.open_count().min(calls.scanned + drawn);
            let close = calls.near.iter().filter(|near| near.score >= 1.0 - CLOSE).count();
            // A sample that came short is all that the pool will give.
            if score.is_some() || close >= wanted / 2 || size >= most || drawn < size {
                return Ok(calls);
            }
            size = most.min(size.saturating_mul((wanted / close.max(1)).min(GROWTH)));
        }
    }
}
