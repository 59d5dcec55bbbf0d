//! What `status` says of a stream.

use std::collections::HashMap;

use serde::Serialize;

use crate::learner::{Accuracy, Learner};
use crate::wording::{counted, grouped, percent};

/// The accuracy is measured on at most and at least this many of the latest random questions.
const TESTED: (usize, usize) = (200, 10);

/// How far a stream has come.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StreamStatus {
    /// The rows that have passed.
    pub seen: u64,
    /// Those that were asked, or came with their answer.
    pub kept: usize,
    /// The share that may be asked.
    pub share: f64,
    /// The answers that the model learns from: the latest since the last drift.
    pub remembered: usize,
    /// How many drifts have been noticed.
    pub drifts: u32,
    /// The id of the first row that is taken to have come after the last one.
    pub drifted_at: Option<String>,
}

impl Learner {
    pub(in crate::learner) fn stream_status(&self) -> Option<StreamStatus> {
        let flow = self.flow.as_ref()?;
        let id = |row: usize| Some(self.project.pool().take(&[row]).ok()?.text(0).ok()?.get(0).to_owned());
        Some(StreamStatus {
            seen: flow.gate.seen,
            kept: self.project.ledger().rows(),
            share: self.settings.share(),
            remembered: flow.memory.rows().len(),
            drifts: flow.memory.drifts(),
            drifted_at: flow.memory.since().and_then(|row| id(row.index())),
        })
    }

    /// How often the latest rows that were asked at random had been predicted rightly. The other questions are the
    /// hard rows, and say nothing of the rest.
    pub(in crate::learner) fn stream_accuracy(&self) -> Option<Accuracy> {
        let (ledger, era) = (self.project.ledger(), self.flow.as_ref()?.memory.drifts());
        let test = |row: askless_core::RowId| {
            Some(&ledger.passage().moments[row.index()])
                .filter(|moment| moment.at_random && moment.era == era)?;
            Some((ledger.class_of(row)?, ledger.trail().guess(row)?.0))
        };
        let tests: Vec<_> =
            ledger.answers().iter().rev().filter_map(|answer| test(answer.row)).take(TESTED.0).collect();
        let mut tallies = HashMap::<&str, (usize, usize)>::new();
        for (class, guess) in &tests {
            let (right, all) = tallies.entry(class).or_default();
            (*right, *all) = (*right + usize::from(class == guess), *all + 1);
        }
        (tests.len() >= TESTED.1).then(|| self.tallied(tallies))
    }
}

impl StreamStatus {
    pub(in crate::learner) fn lines(&self) -> Vec<(&'static str, String)> {
        let (seen, kept) = (counted(self.seen as usize, "row"), grouped(self.kept));
        let memory = match &self.drifted_at {
            Some(id) => format!(", since a drift at row {id} ({} in all)", grouped(self.drifts as usize)),
            None => String::new(),
        };
        vec![
            ("stream", format!("{seen} seen, {kept} kept; asks up to {}", percent(self.share))),
            ("memory", format!("{}{memory}", counted(self.remembered, "answer"))),
        ]
    }
}
