//! What the log says beyond where each row stands: what the model expected, and what audits have seen.

use std::collections::HashMap;
use std::sync::Arc;

use askless_core::RowId;

use super::entry::{Act, Entry, Event};

/// The start of an audit.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Freeze {
    /// As the settings had it.
    pub confidence: f64,
    /// The size of the pool.
    pub rows: usize,
    /// The rows that had been asked or told, in order. The others are in the urn.
    pub closed: Vec<RowId>,
    /// An audit of recall has none: it supposes that no row is a hit.
    pub labels: Option<Labels>,
}

/// The model's class for every row of the pool.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Labels {
    pub classes: Vec<String>,
    /// Positions among those.
    pub of_row: Vec<u32>,
}

impl Freeze {
    /// Whether the row was in the urn at the start.
    pub fn holds(&self, row: RowId) -> bool {
        row.index() < self.rows && self.closed.binary_search(&row).is_err()
    }

    pub fn label(&self, row: RowId) -> Option<&str> {
        let labels = self.labels.as_ref()?;
        labels.classes.get(*labels.of_row.get(row.index())? as usize).map(String::as_str)
    }
}

/// A row that has left an audit's urn. It never goes back, whatever is cancelled or undone.
#[derive(Debug)]
pub(crate) struct Departure {
    pub row: RowId,
    pub drawn: bool,
    /// Every answer that it has had, including those corrected or taken back.
    pub answers: Vec<Event>,
}

/// One audit's part of the log.
#[derive(Debug)]
pub(crate) struct Trace {
    pub freeze: Arc<Freeze>,
    /// In the order logged.
    pub departures: Vec<Departure>,
    places: HashMap<RowId, usize>,
}

impl Trace {
    pub fn is_in_urn(&self, row: RowId) -> bool {
        self.freeze.holds(row) && !self.places.contains_key(&row)
    }

    fn depart(&mut self, row: RowId, drawn: bool) -> Option<&mut Departure> {
        if self.is_in_urn(row) {
            self.places.insert(row, self.departures.len());
            self.departures.push(Departure { row, drawn, answers: Vec::new() });
        }
        self.departures.get_mut(*self.places.get(&row)?)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Trail {
    guesses: HashMap<RowId, (String, f64)>,
    traces: Vec<Trace>,
}

impl Trail {
    /// Takes in an entry whole, even one that has been undone.
    pub fn follow(&mut self, entry: &Entry) {
        if let Act::Freeze(freeze) = &entry.act {
            self.traces.push(Trace {
                freeze: freeze.clone(),
                departures: Vec::new(),
                places: HashMap::new(),
            });
        }
        for (row, event) in &entry.events {
            match event {
                Event::Drawn => drop(self.traces.last_mut().map(|trace| trace.depart(*row, true))),
                Event::Answered { .. } | Event::Measured(_) => {
                    self.departures(*row).for_each(|departure| departure.answers.push(event.clone()));
                }
                Event::Asked(_) | Event::Skipped | Event::Failed => self.departures(*row).for_each(drop),
                _ => {}
            }
            if let Event::Asked(asked) = event {
                self.guesses.extend(asked.guess.clone().map(|guess| (*row, guess)));
            }
        }
    }

    fn departures(&mut self, row: RowId) -> impl Iterator<Item = &mut Departure> {
        self.traces.iter_mut().filter_map(move |trace| trace.depart(row, false))
    }

    /// The model's class for a row when it was asked, and its probability.
    pub fn guess(&self, row: RowId) -> Option<(&str, f64)> {
        self.guesses.get(&row).map(|(class, confidence)| (class.as_str(), *confidence))
    }

    /// Every audit, oldest first.
    pub fn traces(&self) -> &[Trace] {
        &self.traces
    }
}
