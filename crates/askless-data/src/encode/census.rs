//! What a sample cannot tell, counted over every row: a quantity's range, blanks and odd cells, and a category's levels.
//!
//! These are counts, extremes and first examples, so they are the same however the rows are divided.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Spelling;
use super::infer::{Candidate, Values};
use super::scaling::{Extent, Scaling};
use super::stack;
use crate::values::{Account, Counts};
use crate::{Result, Table};

/// The most distinct values of a category that are counted. Of one that has more, the sample's counts serve.
const COUNTED: usize = 1 << 16;

/// What to count in one column.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Subject {
    Quantity(Spelling, Scaling),
    Category,
}

impl Subject {
    pub fn of(candidate: &Candidate) -> Option<Self> {
        match &candidate.values {
            Values::Quantity(sampled) | Values::RowNumber(sampled) => {
                Some(Self::Quantity(sampled.spelling, sampled.located))
            }
            Values::Category(_) => Some(Self::Category),
            Values::None => None,
        }
    }

    fn count(self, table: &Table, column: usize) -> Result<Count> {
        Ok(match self {
            Self::Quantity(spelling, located) => {
                let parsed = spelling.read(table, column)?;
                Count::Quantity(Extent::of(&parsed.numbers, &located), parsed.account)
            }
            Self::Category => Count::levels(Counts::new(&table.text(column)?)),
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Count {
    Quantity(Extent, Account),
    Levels(Counts),
    /// Of a column that is not counted, or that has too many values.
    Unknown,
}

impl Count {
    fn levels(counts: Counts) -> Self {
        if counts.distinct() > COUNTED { Self::Unknown } else { Self::Levels(counts) }
    }

    fn and(self, later: Self) -> Self {
        match (self, later) {
            (Self::Quantity(mut extent, mut account), Self::Quantity(further, more)) => {
                extent.add(further);
                account.add(more);
                Self::Quantity(extent, account)
            }
            (Self::Levels(mut counts), Self::Levels(more)) => {
                counts.add(more);
                Self::levels(counts)
            }
            _ => Self::Unknown,
        }
    }
}

/// A count for each of the pool's columns, or nothing at all of no rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Census(pub Vec<Count>);

impl Census {
    /// Counts the columns that have a subject.
    pub fn of(piece: &Table, subjects: &[Option<Subject>]) -> Result<Self> {
        let band = |rows| {
            let band = piece.slice(rows)?;
            let count = |(column, subject): (usize, &Option<Subject>)| {
                subject.map_or(Ok(Count::Unknown), |subject| subject.count(&band, column))
            };
            subjects.par_iter().enumerate().with_min_len(16).map(count).collect::<Result<_>>().map(Self)
        };
        if subjects.iter().all(Option::is_none) {
            return Ok(Self(vec![Count::Unknown; subjects.len()]));
        }
        let bands = stack::bands(piece.rows(), piece.width()).into_par_iter().map(band);
        bands.try_reduce(Self::default, |census, later| Ok(census.and(later)))
    }

    pub fn and(self, later: Self) -> Self {
        if self.0.is_empty() || later.0.is_empty() {
            return if self.0.is_empty() { later } else { self };
        }
        Self(self.0.into_iter().zip(later.0).map(|(count, more)| count.and(more)).collect())
    }
}
