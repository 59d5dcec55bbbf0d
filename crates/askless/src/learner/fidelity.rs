//! Which fidelity a pool's question or answer is of.

use askless_core::RowId;
use askless_core::regression::Place;
use askless_data::Table;

use super::Learner;
use crate::names::FIDELITY;
use crate::project::{Answered, Event, Ledger, Standing};
use crate::wording::listed;
use crate::{Error, Result, Settings};

/// A level of a pool, as the log names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Level {
    name: String,
    is_top: bool,
}

impl Level {
    /// The event that puts the row's next ones at this level.
    pub fn event(&self) -> Event {
        Event::Level { name: self.name.clone(), is_top: self.is_top }
    }

    /// The answer that a row has at a level, or at its only one.
    pub fn answer<'a>(level: Option<&Self>, ledger: &'a Ledger, row: RowId) -> Option<&'a Answered> {
        match level.filter(|level| !level.is_top) {
            Some(cheap) => ledger.levels().answer(row, &cheap.name),
            None => ledger.answer(row),
        }
    }
}

/// Refuses levels under which a pool's answers would mean something else.
pub(super) fn check_against(settings: &Settings, ledger: &Ledger) -> Result<()> {
    let (levels, last) = (ledger.levels(), settings.fidelity.last().map(|level| &level.name));
    let is_cheap = |name: &str| settings.fidelity.iter().rev().skip(1).any(|level| level.name == name);
    let mut pending = ledger.pending().into_iter().filter_map(|(row, _)| levels.asked_at(row));
    let problem = match (&levels.top, pending.find(|level| !is_cheap(level))) {
        (Some(top), _) if last.is_some_and(|last| last != top) => {
            format!("{top} has been the truth, so it must stay last")
        }
        (_, Some(level)) => {
            format!("questions are pending at {level}; tell or cancel them before it is dropped")
        }
        _ => return Ok(()),
    };
    Err(Error::mismatch("fidelity", problem))
}

impl Learner {
    /// A row or a point at the level with this position.
    pub(super) fn at_level(&self, place: Place, level: usize) -> Place {
        if level + 1 < self.settings.fidelity.len() { Place::Rough(level, place.into()) } else { place }
    }

    /// A row at the level with this name, if the settings have one.
    pub(super) fn row_at(&self, row: RowId, level: &str) -> Option<Place> {
        let position = self.settings.fidelity.iter().position(|known| known.name == level)?;
        Some(self.at_level(Place::Row(row), position))
    }

    /// A pool's row at the level of the question that is pending or has failed, or else at the top.
    pub(super) fn row_as_asked(&self, row: RowId) -> Place {
        let ledger = self.project.ledger();
        let is_asked =
            matches!(ledger.standing(row), Some(Standing::Pending { .. } | Standing::Failed { .. }));
        let level = ledger.levels().asked_at(row).filter(|_| is_asked);
        level.and_then(|level| self.row_at(row, level)).unwrap_or(Place::Row(row))
    }

    /// The name of a place's fidelity, if there are levels.
    fn fidelity_of(&self, place: &Place) -> Option<String> {
        self.settings.fidelity.get(self.terms.level_of(place)).map(|level| level.name.clone())
    }

    /// The name of the fidelity at which a row or a point is asked, if there are levels.
    pub(super) fn fidelity_asked(&self, row: RowId) -> Option<String> {
        self.settings.fidelity.first().and_then(|_| self.fidelity_of(&self.place(row)?))
    }

    /// A place's level for the log, which needs it only for a pool.
    pub(super) fn level_of(&self, place: &Place) -> Option<Level> {
        let name = self.fidelity_of(place).filter(|_| !self.project.is_space())?;
        Some(Level { name, is_top: place.bare() == place })
    }

    /// The level of each line of a pool's answers, given its row: the one that the line names, or else that
    /// at which the row was last asked, or else the top.
    pub(super) fn levels_told(
        &self,
        table: &Table,
    ) -> Result<impl Fn(usize, RowId) -> Result<Option<Level>>> {
        let is_levelled = !self.project.is_space() && !self.settings.fidelity.is_empty();
        let cells =
            table.find(FIDELITY).filter(|_| is_levelled).map(|column| table.text(column)).transpose()?;
        let names = || self.settings.fidelity.iter().map(|level| level.name.as_str());
        Ok(move |line: usize, row: RowId| {
            let place =
                match cells.as_ref().map(|cells| cells.get(line).trim()).filter(|cell| !cell.is_empty()) {
                    None => {
                        self.project.ledger().levels().asked_at(row).and_then(|level| self.row_at(row, level))
                    }
                    Some(cell) => {
                        let is_it = |name: &&str| {
                            name.eq_ignore_ascii_case(cell) || askless_data::same_quantity(name, cell)
                        };
                        let unknown = || Error::BadInput {
                            place: table.place(line).into(),
                            input: FIDELITY.into(),
                            found: cell.into(),
                            values: listed(names()),
                        };
                        self.row_at(row, names().find(is_it).ok_or_else(unknown)?)
                    }
                };
            Ok(self.level_of(&place.unwrap_or(Place::Row(row))))
        })
    }
}
