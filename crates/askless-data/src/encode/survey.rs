//! What a [`Fitting`](super::Fitting) asks of each piece of a pool, and what the pieces answer.

use serde::{Deserialize, Serialize};

use super::census::{Census, Subject};
use super::columns::as_it_is;
use super::sample::{self, CONTENT_ROWS, FIRST_FILLED, Sample};
use crate::{Error, Result, Table};

/// What is to be found out about each piece of a pool in one round. It can be sent to another machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The rows of the whole pool.
    pub(super) rows: usize,
    pub(super) wanted: Wanted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Wanted {
    FirstFilled,
    Sample(Vec<usize>),
    Census {
        subjects: Vec<Option<Subject>>,
        /// The quantities, if the sample of them is a matrix that can serve as their features.
        matrix: Option<Vec<usize>>,
        /// The columns of which a larger sample is wanted.
        contents: Vec<usize>,
    },
}

/// What was found in some consecutive rows of a pool. It can be sent to another machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    source: String,
    names: Vec<String>,
    pub(super) width: usize,
    pub(super) rows: std::ops::Range<usize>,
    pub(super) found: Found,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Found {
    FirstFilled(Vec<Vec<usize>>),
    Sample(Sample),
    Census { census: Census, as_it_is: bool, contents: Option<Sample> },
}

impl Request {
    /// Surveys the piece that starts at this row of the pool.
    pub fn survey(&self, piece: &Table, first_row: usize) -> Result<Survey> {
        let found = match &self.wanted {
            Wanted::FirstFilled if self.rows <= sample::size(piece.width()) => Found::FirstFilled(Vec::new()),
            Wanted::FirstFilled => Found::FirstFilled(sample::first_filled(piece, first_row)?),
            Wanted::Sample(rows) => Found::Sample(Sample::of(piece, first_row, rows)?),
            Wanted::Census { subjects, .. } if subjects.len() != piece.width() => {
                return Err(Error::shape(piece.source(), "its columns are not those of the pool"));
            }
            Wanted::Census { subjects, matrix, contents } => {
                let mut subjects = subjects.clone();
                let whole = matrix.as_deref().filter(|_| piece.rows() == self.rows);
                let as_it_is = whole.map(|columns| as_it_is(piece, columns)).transpose()?.flatten().is_some();
                if as_it_is {
                    whole.into_iter().flatten().for_each(|&column| subjects[column] = None);
                }
                let sample = || {
                    let columns =
                        contents.iter().map(|&column| piece.single(column)).collect::<Result<_>>()?;
                    Sample::of(&piece.rebuilt(columns), first_row, &sample::spread(self.rows, CONTENT_ROWS))
                };
                let contents = (!contents.is_empty()).then(sample).transpose()?;
                Found::Census { census: Census::of(piece, &subjects)?, as_it_is, contents }
            }
        };
        let names = piece.held().iter().map(|column| column.name.clone()).collect();
        let (source, rows) = (piece.source().into(), first_row..first_row + piece.rows());
        Ok(Survey { source, names, width: piece.width(), rows, found })
    }
}

impl Survey {
    /// The survey of these rows and of those that follow them, from the same request.
    pub fn merge(mut self, later: Self) -> Result<Self> {
        let refuse = |problem: &str| Err(Error::shape(&later.source, format!("{problem} {}", self.source)));
        if (&later.names, later.width) != (&self.names, self.width) {
            return refuse("its columns are not those of");
        } else if later.rows.start != self.rows.end {
            return refuse("its rows do not follow those of");
        }
        match (&mut self.found, later.found) {
            (Found::FirstFilled(columns), Found::FirstFilled(more)) => {
                for (rows, more) in columns.iter_mut().zip(more) {
                    rows.extend(more);
                    rows.truncate(FIRST_FILLED);
                }
            }
            (Found::Sample(sample), Found::Sample(more)) => sample.add(more),
            (
                Found::Census { census, contents, .. },
                Found::Census { census: more, contents: others, .. },
            ) => {
                *census = std::mem::take(census).and(more);
                contents.iter_mut().zip(others).for_each(|(sample, more)| sample.add(more));
            }
            _ => return refuse("its survey is of another round than that of"),
        }
        Ok(Self { rows: self.rows.start..later.rows.end, ..self })
    }
}
