//! What the log holds. An *act* is one call that changed the project, and its *events* are what happened
//! to each row. In a space, a row is a point, numbered when it is first asked or told.

use std::collections::BTreeMap;
use std::sync::Arc;

use askless_core::RowId;

use super::parts::Imprint;
use super::passage::{Kept, Offering};
use super::team::Deed;
use super::trail::Freeze;
use crate::ClassType;

/// The number of an act. Later acts have larger numbers, from 1.
pub(crate) type ActId = i64;

/// One call that changed the project.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Act {
    /// Rows joined the pool, at `init` or `add`. Its events are the answers that came with them.
    Add {
        rows: u32,
    },
    /// Questions were chosen, knowing every act up to `seen`.
    Ask {
        seen: ActId,
    },
    /// An audit began. Its events are its first questions.
    Freeze(Arc<Freeze>),
    /// Rows of a stream passed. Its events are the rows that were kept, and the answers that came at once.
    Offer(Arc<Offering>),
    Tell,
    Undo {
        tell: ActId,
    },
    Cancel,
    /// A series of runs all failed, which says more about the oracle than about their rows.
    Excuse,
    /// A labeller took or gave back questions, or wrote a note.
    Desk,
    /// A class was added, or the class `old` was renamed in all that came before.
    Name {
        old: Option<String>,
        new: String,
    },
}

/// What an act did to one row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Event {
    Placed(Point),
    /// A row of a stream took the next number.
    Kept(Box<Kept>),
    /// The question that follows is the next draw of the latest audit.
    Drawn,
    /// The events of a pool's row that follow in this act are at this fidelity.
    Level {
        name: String,
        is_top: bool,
    },
    Asked(Asked),
    Answered {
        class: String,
    },
    Measured(Measurement),
    Skipped,
    Failed,
    Cancelled,
    Ran(Ran),
    Excused,
    Desk(Deed),
}

impl Event {
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Answered { .. } | Self::Measured(_))
    }
}

/// Each input's value by its name. They are text, so that they outlast any change of the settings.
pub(crate) type Point = BTreeMap<String, String>;

/// One output's answer.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Measurement {
    pub output: String,
    pub value: f64,
    /// The standard deviation that came with it.
    pub noise: Option<f64>,
}

/// One call of the oracle by `run`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ran {
    pub seconds: f64,
    pub cost: Option<f64>,
    pub error: Option<String>,
}

/// What was known about a question when it was asked, and cannot be had later.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Asked {
    pub reason: String,
    pub score: Option<f32>,
    /// The probability of the uniform draw that chose the row, if one did.
    pub chance: Option<f64>,
    /// The model's class for the row, and its probability.
    pub guess: Option<(String, f64)>,
}

impl Asked {
    pub const BY_USER: &str = "chosen by you";

    /// A question that no strategy chose.
    pub fn because(reason: &str) -> Self {
        Self { reason: reason.into(), score: None, chance: None, guess: None }
    }
}

/// An act with its events.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub act: Act,
    /// The file that the rows or answers came from.
    pub source: Option<String>,
    /// The person at a desk who did it.
    pub labeller: Option<String>,
    pub class_type: Option<ClassType>,
    pub events: Vec<(RowId, Event)>,
}

/// An entry as it comes back from the log.
pub(crate) struct Logged {
    pub id: ActId,
    pub time: String,
    /// Of the part that it added to the pool.
    pub part: Option<Imprint>,
    /// Whether it matches its checksum.
    pub is_intact: bool,
    /// Whether a later act took it back.
    pub undone: bool,
    pub entry: Entry,
}

impl Entry {
    pub fn new(act: Act, events: Vec<(RowId, Event)>) -> Self {
        Self { act, source: None, labeller: None, class_type: None, events }
    }

    pub fn by(labeller: &str, act: Act, events: Vec<(RowId, Event)>) -> Self {
        Self { labeller: Some(labeller.into()), ..Self::new(act, events) }
    }
}
