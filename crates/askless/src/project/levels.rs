//! The fidelities of a pool's rows.
//!
//! A row has one standing, which is that of the top level. An answer at a cheaper one is kept here, and
//! leaves the row a candidate. A point of a space needs none of this, since its level is part of it.

use std::collections::HashMap;

use askless_core::RowId;

use super::Measurement;
use super::ledger::Answered;

/// A row's answer at a cheap level.
#[derive(Debug)]
pub(crate) struct Rough {
    /// How many answers of the top level came before it.
    pub turn: usize,
    pub level: String,
    pub answered: Answered,
}

#[derive(Debug, Default)]
pub(crate) struct Levels {
    /// The level that has been the truth.
    pub top: Option<String>,
    pub answers: Vec<Rough>,
    places: HashMap<(RowId, String), usize>,
    /// The level of each row's latest question, if that was cheap.
    asked: HashMap<RowId, String>,
    /// The row whose events are being read, if they are at a cheap level.
    current: Option<(RowId, String)>,
}

impl Levels {
    pub(super) fn begin_act(&mut self) {
        self.current = None;
    }

    pub(super) fn enter(&mut self, row: RowId, level: String, is_top: bool) {
        if is_top {
            (self.top, self.current) = (Some(level), None)
        } else {
            self.current = Some((row, level))
        }
    }

    fn level(&self, row: RowId) -> Option<&String> {
        self.current.as_ref().filter(|(current, _)| *current == row).map(|(_, level)| level)
    }

    pub(super) fn is_cheap(&self, row: RowId) -> bool {
        self.level(row).is_some()
    }

    pub(super) fn ask(&mut self, row: RowId) {
        match self.level(row).cloned() {
            Some(level) => self.asked.insert(row, level),
            None => self.asked.remove(&row),
        };
    }

    /// Records a cheap measurement, and says whether it is of the level at which the row was last asked.
    pub(super) fn measure(&mut self, row: RowId, new: Measurement, turn: usize) -> bool {
        let Some(level) = self.level(row).cloned() else { return false };
        let place = *self.places.entry((row, level.clone())).or_insert(self.answers.len());
        if place == self.answers.len() {
            self.answers.push(Rough { turn, level: level.clone(), answered: Answered::new(row) });
        }
        self.answers[place].answered.measure(new);
        self.asked_at(row) == Some(&level)
    }

    /// The cheap level at which a row was last asked, if it was.
    pub fn asked_at(&self, row: RowId) -> Option<&str> {
        self.asked.get(&row).map(String::as_str)
    }

    pub fn answer(&self, row: RowId, level: &str) -> Option<&Answered> {
        self.places.get(&(row, level.into())).map(|&place| &self.answers[place].answered)
    }
}
