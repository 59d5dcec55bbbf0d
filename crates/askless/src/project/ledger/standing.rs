//! What the ledger holds of each row, and of each call that can be taken back.

use askless_core::{ClassId, RowId};

use crate::project::entry::{ActId, Asked, Measurement, Ran};

/// Where a row stands. With no standing, a pool's row is a candidate, and a point has been dropped.
#[derive(Debug, Clone)]
pub(crate) enum Standing {
    /// Asked, as the project's question number `turn`.
    Pending {
        turn: u64,
        asked: Box<Asked>,
    },
    /// Answered; `place` is its index among the answers.
    Answered {
        place: usize,
    },
    Skipped,
    /// If it is `excused`, the failure says nothing about the row.
    Failed {
        excused: bool,
    },
}

impl Standing {
    /// Its word in the column `askless_status`, if it has one.
    pub fn status(&self) -> Option<&'static str> {
        match self {
            Self::Skipped => Some("skipped"),
            Self::Failed { .. } => Some("failed"),
            Self::Pending { .. } | Self::Answered { .. } => None,
        }
    }
}

/// What a row has been answered with: a class, or a number for some outputs.
#[derive(Debug, Clone)]
pub(crate) struct Answered {
    pub row: RowId,
    pub(super) class: Option<ClassId>,
    pub measurements: Vec<Measurement>,
}

impl Answered {
    pub(in crate::project) fn new(row: RowId) -> Self {
        Self { row, class: None, measurements: Vec::new() }
    }

    pub(in crate::project) fn measure(&mut self, new: Measurement) {
        self.measurements.retain(|old| old.output != new.output);
        self.measurements.push(new);
    }

    pub fn measurement(&self, output: &str) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.output == output)
    }
}

/// What `run` has spent.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Spent {
    pub runs: usize,
    pub failures: usize,
    /// How many of the runs had a known cost, and its sum.
    costed: usize,
    cost: f64,
}

impl Spent {
    pub(super) fn add(&mut self, ran: &Ran) {
        self.runs += 1;
        self.failures += usize::from(ran.error.is_some());
        self.costed += usize::from(ran.cost.is_some());
        self.cost += ran.cost.unwrap_or(0.0);
    }

    /// The mean of the known costs.
    pub fn usual_cost(self) -> Option<f64> {
        (self.costed > 0).then(|| self.cost / self.costed as f64)
    }

    /// The cost of all runs, with the usual cost for those that had none.
    pub fn cost(self) -> f64 {
        self.cost + (self.runs - self.costed) as f64 * self.usual_cost().unwrap_or(0.0)
    }
}

/// A tell, or a renaming, that can still be taken back.
#[derive(Debug, Clone)]
pub(crate) struct Undoable {
    pub id: ActId,
    pub source: Option<String>,
    pub labeller: Option<String>,
    pub rows: Vec<RowId>,
}
