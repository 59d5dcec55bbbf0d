//! How many of a column's cells were values, and which were not.

use serde::{Deserialize, Serialize};

use crate::{Error, Place};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    /// How many cells were read. Typed cells all count.
    pub read: usize,
    /// How many cells were neither read nor blank.
    pub odd: usize,
    /// The first few distinct odd cells, each with the place where it first stands.
    pub examples: Vec<(Place, String)>,
}

impl Account {
    /// The most examples kept.
    pub const EXAMPLES: usize = 4;

    /// Takes in the account of later rows.
    pub fn add(&mut self, later: Self) {
        (self.read, self.odd) = (self.read + later.read, self.odd + later.odd);
        for (place, cell) in later.examples {
            Self::add_example(&mut self.examples, place, || cell);
        }
    }

    pub(super) fn add_example<Where>(
        examples: &mut Vec<(Where, String)>,
        place: Where,
        cell: impl FnOnce() -> String,
    ) {
        let cell = (examples.len() < Self::EXAMPLES).then(cell);
        if let Some(cell) = cell.filter(|cell| examples.iter().all(|(_, known)| known != cell)) {
            examples.push((place, cell));
        }
    }

    /// An error that names the first odd cell, if there is one.
    pub fn complaint(&self, column: &str, expected: &'static str) -> Option<Error> {
        let (place, value) = self.examples.first()?.clone();
        Some(Error::BadCell { place, column: column.to_owned(), value, expected })
    }
}
