//! A search for hits: which class is wanted, how likely each row is, and copies of one record side by side.

use std::collections::HashSet;

use askless_core::{ClassId, Progress, RowId};

use super::Learner;
use crate::Result;
use crate::project::Asked;

/// Copies are looked for of this many of the latest answers, as a small batch had no room for them.
const RECENT: usize = 8;

impl Learner {
    /// The log for a classifier, with the class that a search wants.
    pub(super) fn sought(&self) -> Progress {
        let (ledger, mut progress) = (self.project.ledger(), self.project.ledger().progress());
        progress.wanted = self.settings.find.as_ref().map(|find| {
            let wanted = find.class_among(ledger.classes().map(|(name, _)| name));
            let mut answered = progress.answers.iter().map(|answer| answer.class);
            answered.find(|&class| Some(ledger.class(class)) == wanted).unwrap_or(ClassId(u32::MAX))
        });
        progress
    }

    /// The questions of a search, as many as before, with each record followed by its open near-duplicates.
    /// Those of the `included` rows and of the latest questions come first.
    pub(super) fn with_duplicates(
        &mut self,
        chosen: Vec<(RowId, Asked)>,
        included: &[RowId],
    ) -> Result<Vec<(RowId, Asked)>> {
        if self.settings.find.is_none() {
            return Ok(chosen);
        }
        let ledger = self.project.ledger();
        let answered = ledger.answers().iter().rev().take(RECENT).map(|answered| answered.row);
        let pending = ledger.pending().into_iter().rev().take(RECENT).map(|(row, _)| row);
        let mut rows: Vec<RowId> = included.iter().copied().chain(pending).chain(answered).collect();
        let (earlier, count) = (rows.len(), chosen.len());
        rows.extend(chosen.iter().map(|(row, _)| row));
        let copies = self.encoding()?.pool.features().near_duplicates(&rows);
        let ids = self.ids()?.of(&rows)?;

        let own = std::iter::repeat_n(None, earlier).chain(chosen.into_iter().map(Some));
        let mut questions = Vec::new();
        for ((own, copies), id) in own.zip(copies).zip(ids) {
            let open = copies.into_iter().filter(|&row| self.project.ledger().standing(row).is_none());
            questions.extend(own);
            questions.extend(open.map(|row| (row, Asked::because(&format!("nearly the same as {id}")))));
        }
        let mut seen: HashSet<RowId> = included.iter().copied().collect();
        Ok(questions.into_iter().filter(|(row, _)| seen.insert(*row)).take(count).collect())
    }
}
