//! Rows coming from their shards to join the project, so that the log can name them.

use std::collections::BTreeSet;
use std::sync::Arc;

use askless_core::Features;
use askless_data::Table;
use askless_data::arrow_array::Int64Array;

use super::Learner;
use crate::Result;
use crate::names::ROW_ID;
use crate::project::{Act, Entry};
use crate::shards::message::{Rows, Work, id_hash};

/// Rows of several shards, in order.
#[derive(Default)]
pub(super) struct Arrivals {
    positions: Vec<u32>,
    tables: Vec<Table>,
    features: Vec<Features>,
}

impl Arrivals {
    pub fn push(&mut self, Rows { positions, table, features }: Rows) -> Result<()> {
        self.positions.extend(positions);
        self.tables.push(table.unpack()?);
        self.features.push(features.unpack()?);
        Ok(())
    }

    pub fn features(&self) -> Result<(Features, &[u32])> {
        Ok((Features::concat(&self.features)?, &self.positions))
    }

    /// The rows with their positions in the column `numbering`, their features, and those positions.
    pub fn joined(self, numbering: &str) -> Result<(Table, Features, Vec<u32>)> {
        let numbers = Arc::new(Int64Array::from_iter_values(self.positions.iter().map(|&at| at.into())));
        let rows = Table::concat(&self.tables)?;
        let rows = match numbering {
            ROW_ID => rows.with_first_column(numbering, numbers),
            _ => rows.with_column(numbering, numbers),
        };
        Ok((rows?, self.features()?.0, self.positions))
    }
}

impl Learner {
    /// Makes sure that the project holds the rows with these ids, as far as its shards have them.
    pub(in crate::learner) fn admit_named(&mut self, ids: &[&str]) -> Result<()> {
        if self.rows_elsewhere() == 0 {
            return Ok(());
        }
        let found = self.ids()?.find(ids)?.into_iter().zip(ids);
        let lacking: Vec<&str> = found.filter(|(row, _)| row.is_none()).map(|(_, id)| id.trim()).collect();
        let Some(first) = lacking.iter().find(|id| !id.is_empty()) else { return Ok(()) };
        let dispatch =
            self.dispatch(&format!("the id \"{first}\" has not been asked, so finding its row"))?;
        let mut positions = BTreeSet::new();
        if self.settings.id_column() == dispatch.shards.numbering() {
            let numbers = lacking.iter().filter_map(|id| id.parse::<u32>().ok());
            positions.extend(numbers.filter(|&at| (at as usize) < dispatch.shards.rows()));
        } else {
            let work = Work::Find(lacking.iter().map(|id| id_hash(id)).collect());
            dispatch.send(work, &dispatch.everywhere(&BTreeSet::new()), |_, found: Vec<(u32, String)>| {
                positions.extend(found.into_iter().map(|(position, _)| position));
                Ok(())
            })?;
        }
        self.admit(positions)
    }

    /// Makes sure that it holds the rows at these positions.
    pub(super) fn admit(&mut self, mut positions: BTreeSet<u32>) -> Result<()> {
        // Another process may bring rows meanwhile, and then these are fetched again.
        loop {
            let held = &self.sharded()?.rows;
            positions.retain(|position| !held.contains_key(position));
            if positions.is_empty() {
                return Ok(());
            }
            let (dispatch, mut arrivals) = (self.dispatch("fetching rows")?, Arrivals::default());
            let work = Work::Fetch(self.basis()?.recipe.clone());
            dispatch.send(work, &dispatch.to_holders(&positions), |_, rows| arrivals.push(rows))?;
            let (rows, features, _) = arrivals.joined(dispatch.shards.numbering())?;
            let features = Features::concat(&[self.encoding()?.pool.features().clone(), features])?;
            let entry = Entry::new(Act::Add { rows: rows.rows() as u32 }, Vec::new());
            let joined = self.project.extend(&rows, |_| Ok((entry, ())))?;
            self.refresh()?;
            if joined.is_some() && self.rows == features.rows() {
                let encoding = self.keep(features)?;
                self.engine = Some(self.engine_over(Some(encoding))?);
            }
        }
    }
}
