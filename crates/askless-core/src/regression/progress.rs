//! What has been asked and answered, where the answers are numbers.

use serde::{Deserialize, Serialize};

use super::Aim;
use crate::{Features, RowId};

/// Where a question is asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// A row of a pool.
    Row(RowId),
    /// A point of a space, in the user's units. A category is its position in the list.
    Point(Vec<f64>),
    /// A row or a point at a cheaper fidelity than the truth, counted from the cheapest.
    Rough(usize, Box<Place>),
}

impl Place {
    /// The row or the point, whatever its fidelity.
    pub fn bare(&self) -> &Self {
        if let Self::Rough(_, place) = self { place.bare() } else { self }
    }

    pub(super) fn row(&self) -> Option<RowId> {
        if let Self::Row(row) = self.bare() { Some(*row) } else { None }
    }
}

/// Many places, which need not be candidates.
#[derive(Clone, Debug)]
pub enum Places {
    /// Rows with the pool's columns.
    Rows(Features),
    /// Points with the space's inputs.
    Points(Vec<Vec<f64>>),
}

impl Places {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Rows(rows) => rows.rows(),
            Self::Points(points) => points.len(),
        }
    }
}

/// One output's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// What was measured.
    pub value: f64,
    /// The standard deviation of its noise, if that is known.
    pub noise: Option<f64>,
}

impl From<f64> for Reading {
    fn from(value: f64) -> Self {
        Self { value, noise: None }
    }
}

/// A place and what was measured there. A place may be answered more than once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Where.
    pub place: Place,
    /// For each output, its reading if it was measured.
    pub readings: Vec<Option<Reading>>,
}

impl Answer {
    /// Whether every constraint on the outputs was measured to hold.
    pub(super) fn is_feasible(&self, aims: &[Aim]) -> bool {
        let mut limits = aims.iter().zip(&self.readings).filter(|(aim, _)| **aim == Aim::Limit);
        limits.all(|(_, reading)| reading.is_some_and(|reading| reading.value <= 0.0))
    }
}

/// The state of the log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The answers in force, in the order first told. A correction changes its entry in place.
    pub answers: Vec<Answer>,
    /// The number of answers after each `tell`.
    pub rounds: Vec<usize>,
    /// Asked and not yet answered. Later questions suppose that these will be.
    pub pending: Vec<Place>,
    /// Runs that gave no answer. Their region is learned and avoided.
    pub failed: Vec<Place>,
    /// Places that will not be answered, for no reason to learn from.
    pub skipped: Vec<Place>,
    /// How many questions were ever issued. It makes each round's random draws fresh.
    pub asked: u64,
}

impl Progress {
    /// Records one round of answers.
    pub fn tell(&mut self, answers: impl IntoIterator<Item = Answer>) {
        self.answers.extend(answers);
        self.rounds.push(self.answers.len());
    }

    pub(super) fn answered(&self) -> impl Iterator<Item = &Place> {
        self.answers.iter().map(|answer| &answer.place)
    }

    /// Every place that is not to be asked again.
    pub(super) fn closed(&self) -> impl Iterator<Item = &Place> {
        self.answered().chain(&self.pending).chain(&self.failed).chain(&self.skipped)
    }
}

/// A place to answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// Where.
    pub place: Place,
    /// Why it is asked, in a few plain words.
    pub reason: String,
    /// What the strategy's score made of it, free of units; higher is more worth asking.
    pub score: Option<f64>,
}
