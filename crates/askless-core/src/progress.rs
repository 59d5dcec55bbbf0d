//! What has been asked and answered: all that a learner knows besides its pool.

use serde::{Deserialize, Serialize};

/// A row's position in the pool, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowId(pub u32);

impl RowId {
    /// The position as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The rows at these positions.
    pub fn range(positions: std::ops::Range<usize>) -> Vec<RowId> {
        positions.map(|row| RowId(row as u32)).collect()
    }
}

/// A class's position in the caller's table of classes. No result depends on the numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClassId(pub u32);

/// A row and its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// The row answered.
    pub row: RowId,
    /// Its class.
    pub class: ClassId,
}

/// The state of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The answers in force, in the order first told. A correction changes its entry in place.
    pub answers: Vec<Answer>,
    /// The number of answers after each `tell`.
    pub rounds: Vec<usize>,
    /// Rows asked and not yet answered. They are not asked again, and they steer diverse batches.
    pub pending: Vec<RowId>,
    /// Rows that will not be answered.
    pub skipped: Vec<RowId>,
    /// How many questions were ever issued. It makes each round's random draws fresh.
    pub asked: u64,
    /// In a search, the class of the hits. It need not have an answer yet.
    pub wanted: Option<ClassId>,
    /// For a version space alone: the classes that it knows before any answer, in their order.
    pub declared: Vec<ClassId>,
}

impl Progress {
    /// Records one round of answers to rows not answered before.
    pub fn tell(&mut self, answers: impl IntoIterator<Item = Answer>) {
        self.answers.extend(answers);
        self.rounds.push(self.answers.len());
    }
}
