//! What the log keeps of a stream: the rows that were asked or came with an answer, and where its gate stands.

use std::sync::Arc;

use askless_core::RowId;
use askless_core::stream::Gate;
use askless_data::arrow_array::{ArrayRef, Float64Array, Int64Array};
use askless_data::{Table, text_column};
use serde::{Deserialize, Serialize};

use super::entry::{Act, ActId, Entry, Event};
use crate::Result;

const ROWS: &str = "the stream";

/// Some rows have passed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Offering {
    /// Those of the rows that it keeps, the id first.
    pub columns: Vec<(String, Cells)>,
    /// The gate after them. Its recent scores are many, so most offerings leave them out.
    pub gate: Gate,
}

/// The type that a column came in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cells {
    Whole,
    Real,
    Text,
}

/// A row that is kept. It is stored as JSON, so these names and its moment's are part of the format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub cells: Vec<String>,
    pub moment: Moment,
}

/// How things stood when a row passed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moment {
    /// How many drifts had been noticed.
    pub era: u32,
    /// How many times its answer counts.
    pub weight: u32,
    /// Whether it was asked with no regard to what it holds.
    pub at_random: bool,
    /// Each output's prediction, with its standard deviation.
    pub expected: Vec<Option<(f64, f64)>>,
}

/// A stream's part of the log, folded.
#[derive(Debug, Default)]
pub(crate) struct Passage {
    /// How many offerings there have been. A stream starts with an empty one.
    pub offerings: usize,
    pub gate: Gate,
    /// For each kept row.
    pub moments: Vec<Moment>,
    /// The last act that changed an earlier answer.
    pub revised: ActId,
    /// The kept rows, each part more than twice as long as the next, so that they are few and seldom copied.
    parts: Vec<Table>,
}

impl Passage {
    /// Takes in an entry, and the cells of its kept rows out of it. `is_answered` is as before the entry.
    pub fn follow(
        &mut self,
        id: ActId,
        entry: &mut Entry,
        is_answered: impl Fn(RowId) -> bool,
    ) -> Result<()> {
        let corrects = |(row, event): &(RowId, Event)| event.is_answer() && is_answered(*row);
        let offering = match &entry.act {
            Act::Offer(offering) => offering,
            act => {
                let revises = matches!(act, Act::Undo { .. } | Act::Name { old: Some(_), .. });
                if self.offerings > 0 && (revises || entry.events.iter().any(corrects)) {
                    self.revised = id;
                }
                return Ok(());
            }
        };
        let earlier = std::mem::replace(&mut self.gate, offering.gate.clone());
        if self.gate.recent.is_empty() {
            self.gate.recent = earlier.recent;
        }
        self.offerings += 1;
        let mut rows = Vec::new();
        for (_, event) in &mut entry.events {
            if let Event::Kept(kept) = event {
                rows.push(std::mem::take(&mut kept.cells));
                self.moments.push(std::mem::take(&mut kept.moment));
            }
        }
        if rows.is_empty() && !self.parts.is_empty() {
            return Ok(());
        }
        let column = |(at, (name, cells)): (usize, &(String, Cells))| {
            let texts = rows.iter().map(|row| row.get(at).filter(|cell| !cell.is_empty()));
            let array: ArrayRef = match cells {
                Cells::Whole => Arc::new(texts.map(|cell| cell?.parse().ok()).collect::<Int64Array>()),
                Cells::Real => Arc::new(texts.map(|cell| cell?.parse().ok()).collect::<Float64Array>()),
                Cells::Text => text_column(texts),
            };
            (name.clone(), array)
        };
        let mut part = Table::from_columns(ROWS, offering.columns.iter().enumerate().map(column).collect())?;
        while let Some(last) = self.parts.pop_if(|last| last.rows() <= 2 * part.rows()) {
            let both = Table::concat(&[last, part])?;
            part = both.take(&Vec::from_iter(0..both.rows()))?;
        }
        self.parts.push(part);
        Ok(())
    }

    /// The kept rows, with their id first.
    pub fn rows(&self) -> Result<Table> {
        Ok(Table::concat(&self.parts)?)
    }
}

impl Entry {
    /// The first entry of a stream whose rows are named by this column.
    pub fn starting_stream(id: &str) -> Self {
        let offering = Offering { columns: vec![(id.into(), Cells::Text)], gate: Gate::default() };
        Self::new(Act::Offer(offering.into()), Vec::new())
    }
}
