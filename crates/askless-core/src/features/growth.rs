//! More rows for a pool whose scaling is settled.

use std::sync::Arc;

use super::{Block, Dense, Features, Matrix, Sparse, Summary};
use crate::{Error, Pool, Result};

impl Pool {
    /// Other rows with this pool's columns and scaling, so that a model of the one suits the other.
    pub fn scaling(&self, rows: Features) -> Result<Self> {
        Self::scaled_by(rows, self.summary())
    }

    /// Some rows of the pool that `summary` describes, with its scaling.
    pub fn scaled_by(rows: Features, summary: &Summary) -> Result<Self> {
        let summary = Summary { rows: rows.rows(), ..summary.clone() };
        Self::with_summary(rows, summary)
    }

    /// Fails unless this could be `shorter` with more rows.
    pub(crate) fn check_extends(&self, shorter: &Self) -> Result<()> {
        if self.rows() < shorter.rows() {
            return Err(Error::UnknownRow { row: self.rows(), rows: self.rows() });
        }
        crate::learner::check_widths(self.features(), shorter.features().widths())
    }
}

impl Features {
    /// A copy of these rows and then of `more`, without the origin.
    pub(crate) fn followed_by(&self, more: &Self) -> Result<Self> {
        Self::concat(&[self.clone(), more.clone()])
    }

    /// A copy of the rows of all `pieces`, which must have the same blocks, without their origin.
    pub fn concat(pieces: &[Self]) -> Result<Self> {
        let (first, rows) =
            (pieces.first().ok_or(Error::NoUsableColumns)?, pieces.iter().map(Self::rows).sum());
        let join = |(at, block): (usize, &Block)| {
            let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
            for piece in pieces {
                let matrix = piece.blocks().get(at).map(|block| &block.matrix);
                match (&block.matrix, matrix.filter(|matrix| matrix.columns() == block.matrix.columns())) {
                    (Matrix::Dense(_), Some(Matrix::Dense(dense))) => {
                        values.extend_from_slice(dense.values())
                    }
                    (Matrix::Sparse(_), Some(Matrix::Sparse(sparse))) => {
                        starts.extend(sparse.starts()[1..].iter().map(|start| start + values.len() as u64));
                        indices.extend_from_slice(sparse.indices());
                        values.extend_from_slice(sparse.values());
                    }
                    _ => return Err(Error::Shape(format!("block {} differs between rows", block.name))),
                }
            }
            let (values, columns) = (Arc::new(values), block.matrix.columns());
            let matrix = match block.matrix {
                Matrix::Dense(_) => Matrix::Dense(Dense::new(values, rows, columns)?),
                Matrix::Sparse(_) => {
                    Matrix::Sparse(Sparse::new(Arc::new(starts), Arc::new(indices), values, columns)?)
                }
            };
            Ok(Block { matrix, ..block.clone() })
        };
        Self::new(first.blocks().iter().enumerate().map(join).collect::<Result<_>>()?)
    }
}
