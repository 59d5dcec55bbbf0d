//! Lists of rows for a person to look through.

use askless_core::RowId;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Desk;
use super::card::Card;
use super::refusal::at_most;
use super::teamwork::disputed;
use crate::project::Standing;
use crate::{Learner, Result};

/// The most rows in one part of a list.
const MOST_ROWS: usize = 500;

/// Which part of a list is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Part {
    /// How many rows to pass over.
    pub offset: usize,
    /// The most rows to give: 50 unless it is set, and at most 500.
    pub limit: usize,
}

impl Default for Part {
    fn default() -> Self {
        Self { offset: 0, limit: 50 }
    }
}

impl Part {
    pub(super) fn of<T>(self, all: &[T]) -> Result<&[T]> {
        at_most("list", self.limit, MOST_ROWS)?;
        let rest = all.get(self.offset..).unwrap_or_default();
        Ok(&rest[..self.limit.min(rest.len())])
    }
}

/// Part of a list of rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Listing {
    /// How many rows the whole list has.
    pub total: usize,
    /// The part that was asked for.
    pub cards: Vec<Card>,
    /// Remarks on the list as a whole.
    pub remarks: Vec<String>,
}

/// Which rows of the history are wanted. The default is all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Only those that this labeller answered, skipped or wrote a note on.
    pub labeller: Option<String>,
    /// Only those whose answer is this class.
    pub class: Option<String>,
    /// Only those with a note.
    pub noted: bool,
    /// Only those that were skipped or failed.
    pub skipped: bool,
    /// Only disagreements that nobody has settled.
    pub disputed: bool,
}

impl Desk {
    /// The rows that have been answered, skipped or noted, the latest first.
    pub fn history(&self, filter: Filter, part: Part) -> Result<Listing> {
        self.reader.call(move |learner| learner.listing(&learner.past(&filter), part))
    }

    /// The rows that have not been asked and hold any of these words, as [`Learner::search`] ranks them.
    pub fn search(&self, words: String, part: Part) -> Result<Listing> {
        self.reader.call(move |learner| {
            let rows: Vec<RowId> =
                learner.matching(&words, usize::MAX)?.into_iter().map(|(row, _)| row).collect();
            learner.listing(&rows, part)
        })
    }
}

impl Learner {
    pub(super) fn listing(&mut self, rows: &[RowId], part: Part) -> Result<Listing> {
        Ok(Listing { total: rows.len(), cards: self.cards(part.of(rows)?)?, remarks: Vec::new() })
    }

    fn past(&self, filter: &Filter) -> Vec<RowId> {
        let ledger = self.project.ledger();
        let voices = &ledger.team().voices;
        let is_unanswerable =
            |standing: &Standing| matches!(standing, Standing::Skipped | Standing::Failed { .. });
        let mut rows = ledger.rows_where(is_unanswerable);
        if filter.disputed {
            rows = disputed(ledger).collect();
        } else if !filter.skipped {
            let is_open = |row| ledger.standing(row).is_none_or(|it| matches!(it, Standing::Pending { .. }));
            let noted = voices.iter().filter(|(row, voices)| is_open(**row) && !voices.notes.is_empty());
            rows.extend(
                ledger.answers().iter().map(|answered| answered.row).chain(noted.map(|(row, _)| *row)),
            );
        }
        rows.retain(|row| {
            let voices = voices.get(row);
            filter
                .labeller
                .as_ref()
                .is_none_or(|name| voices.is_some_and(|voices| voices.involves(name.trim())))
                && filter.class.as_deref().is_none_or(|class| ledger.class_of(*row) == Some(class))
                && (!filter.noted || voices.is_some_and(|voices| !voices.notes.is_empty()))
        });
        rows.sort_by_cached_key(|row| voices.get(row).map(|voices| voices.act));
        rows.reverse();
        rows
    }
}
