//! Looks back over the answers and the pool for what deserves a second look. Nothing here changes either.

mod groups;
mod outliers;

pub use groups::ErrorGroup;
pub use outliers::{Outlier, outliers};

use crate::model::Embedding;
use crate::source::References;
use crate::{Interrupt, Result, Tile};

/// The most rows shown beside a doubt.
const WITNESSES: usize = 3;
/// They are looked for among this many of the nearest answers.
const NEARBY: usize = 24;

/// The answers that a model would not have given. Answers are named by their positions in the progress.
#[derive(Clone, Debug, PartialEq)]
pub struct Review<T> {
    /// The most doubtful first.
    pub doubts: Vec<Doubt<T>>,
    /// Where errors gather, the clearest first.
    pub groups: Vec<ErrorGroup>,
}

/// An answer, and what the other answers make of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt<T> {
    /// Which answer.
    pub answer: usize,
    /// What a model that has not seen it predicts.
    pub suggested: T,
    /// For a class, the probability of any other; for a number, its error in standard deviations.
    pub score: f64,
    /// Whether it is doubtful enough to be shown unasked.
    pub probable: bool,
    /// The nearest answers that side with the suggestion.
    pub witnesses: Vec<usize>,
}

impl<T> Default for Review<T> {
    fn default() -> Self {
        Self { doubts: Vec::new(), groups: Vec::new() }
    }
}

/// The answered rows, in the space where they are compared.
pub(crate) struct Answered<'a> {
    pub space: &'a Embedding<'a>,
    pub tile: Tile<'a>,
    pub interrupt: &'a Interrupt,
}

impl<T> Review<T> {
    /// Keeps the `count` most doubtful of all `doubts`, or else the probable ones, and finds their witnesses.
    /// `sides_with(doubt, answer)` says whether another answer supports a doubt's suggestion.
    pub(crate) fn new(
        mut doubts: Vec<Doubt<T>>,
        count: Option<usize>,
        answered: &Answered<'_>,
        sides_with: impl Fn(&Doubt<T>, usize) -> bool,
    ) -> Result<Self> {
        let Answered { space, tile, interrupt } = answered;
        doubts.retain(|doubt| doubt.probable || count.is_some());
        doubts.sort_by(|a, b| b.score.total_cmp(&a.score));
        doubts.truncate(count.unwrap_or(usize::MAX));
        let rows: Vec<_> = doubts.iter().map(|doubt| tile.rows[doubt.answer]).collect();
        let references = References::of(space, *tile, interrupt)?;
        let nearest = references.nearest_to(space, (tile.features, &rows), NEARBY, interrupt)?;
        for (doubt, near) in doubts.iter_mut().zip(nearest) {
            let others = near.iter().map(|near| near.at).filter(|&at| at != doubt.answer);
            doubt.witnesses = others.filter(|&at| sides_with(doubt, at)).take(WITNESSES).collect();
        }
        Ok(Self { doubts, groups: Vec::new() })
    }
}
