//! Version spaces (Mitchell 1982): models that are the set of all hypotheses that agree with the answers.
//!
//! A class's probability is the share of the survivors that give it, and the committee is a sample of them.
//! Such a model needs no answer to start, if its classes are [declared](crate::Progress::declared).

pub(crate) mod halfspace;
pub(crate) mod threshold;

use crate::{Grid, RowId};

/// How many survivors are drawn for the committee.
const MEMBERS: usize = 256;

/// What is left of a version space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survivors {
    /// How many hypotheses, if they can be counted.
    pub count: Option<usize>,
    /// The names of the likeliest few, if they have names.
    pub names: Vec<String>,
    /// How many answers the best of them contradict, if answers were taken to be exact. Above 0, none is left,
    /// and the model goes on with the least wrong.
    pub contradicted: usize,
    /// Where a threshold lies, once one column is left.
    pub bracket: Option<Bracket>,
}

/// The answered rows on either side of a threshold: for certain, or with noisy answers at 95%.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bracket {
    /// The column, counted among the dense ones.
    pub column: usize,
    /// The highest row that is below it.
    pub below: Option<RowId>,
    /// The lowest row that is above it.
    pub above: Option<RowId>,
}

/// How hypotheses that disagree with some answers are weighed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    fewest: usize,
    /// What each further mistake multiplies a hypothesis's weight by.
    odds: f64,
}

impl Tolerance {
    /// `noise` is the probability that an answer is wrong, and the best hypothesis disagrees with `fewest` of the
    /// `answers`. Exact answers that contradict every hypothesis are taken to be as noisy as they must be.
    pub fn new(noise: Option<f64>, fewest: usize, answers: usize) -> Self {
        let least = if fewest == 0 { 0.0 } else { (fewest as f64 / answers as f64).min(0.45) };
        let noise = noise.unwrap_or(least);
        Self { fewest, odds: noise / (1.0 - noise) }
    }

    /// The likelihood of a hypothesis with so many mistakes, beside that of the best.
    pub fn weight(self, mistakes: usize) -> f64 {
        self.odds.powi((mistakes - self.fewest).min(i32::MAX as usize) as i32)
    }

    fn is_exact(self) -> bool {
        self.odds == 0.0
    }
}

/// A line for each of `classes`, given each row's probability of the second. Any others have none.
fn of_two(classes: usize, second: impl ExactSizeIterator<Item = f64>) -> Grid {
    let mut grid = Grid::zeros(classes, second.len());
    for (at, chance) in second.map(|chance| chance.clamp(0.0, 1.0)).enumerate() {
        (grid.line_mut(0)[at], grid.line_mut(1)[at]) = ((1.0 - chance) as f32, chance as f32);
    }
    grid
}
