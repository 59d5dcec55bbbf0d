//! More rows for a pool whose scaling is settled.

use std::sync::Arc;

use super::{Block, Dense, Features, Matrix, Sparse, Summary};
use crate::{Error, Pool, Result};

impl Pool {
    /// Other rows with this pool's columns and scaling, so that a model of the one suits the other.
    pub(crate) fn scaling(&self, rows: Features) -> Result<Self> {
        let summary = Summary { rows: rows.rows(), ..self.summary().clone() };
        Self::with_summary(rows, summary)
    }
}

impl Features {
    /// A copy of these rows and then of `more`, without the origin.
    pub(crate) fn followed_by(&self, more: &Self) -> Result<Self> {
        let join = |(block, more): (&Block, &Block)| {
            let matrix = match (&block.matrix, &more.matrix) {
                (Matrix::Dense(first), Matrix::Dense(second)) => {
                    let values = Arc::new([first.values(), second.values()].concat());
                    Matrix::Dense(Dense::new(values, first.rows() + second.rows(), first.columns())?)
                }
                (Matrix::Sparse(first), Matrix::Sparse(second)) => {
                    let later = second.starts()[1..].iter().map(|start| start + first.values().len() as u64);
                    Matrix::Sparse(Sparse::new(
                        Arc::new(first.starts().iter().copied().chain(later).collect::<Vec<_>>()),
                        Arc::new([first.indices(), second.indices()].concat()),
                        Arc::new([first.values(), second.values()].concat()),
                        first.columns(),
                    )?)
                }
                _ => return Err(Error::Shape(format!("block {} is both dense and sparse", block.name))),
            };
            Ok(Block { matrix, ..block.clone() })
        };
        Self::new(self.blocks().iter().zip(more.blocks()).map(join).collect::<Result<_>>()?)
    }
}
