//! Rows as numbers: named blocks, dense or sparse, over storage that is never copied or rescaled.

mod growth;
mod matrix;
mod summary;
mod tally;
mod tile;

use std::any::Any;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use matrix::{Dense, Matrix, Sparse, Storage};
pub use summary::Summary;
pub use tally::Tally;
pub use tile::Tile;

use crate::{Error, Result, RowId};

/// How a block's columns are to be understood, which decides their scaling and their kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Measurements in any units. If dense, models learn a scaling from the pool.
    Numbers,
    /// Zeros and ones, used as they are, so that a rare category is not blown up.
    Indicators,
    /// Sparse weights of words and word pairs, each row of length 1 or empty. Compared by their cosine.
    Words,
    /// Dense coordinates from a pretrained network. They share one scale, so angles are kept.
    Embedding,
    /// Sparse counts of a molecule's fragments. Compared by the min-max (Tanimoto) kernel.
    Counts,
}

impl Kind {
    /// Whether the block stands for a text, an image or a molecule, so that it has a kernel of its own.
    /// Other blocks are a table's plain columns.
    pub fn is_content(self) -> bool {
        !matches!(self, Self::Numbers | Self::Indicators)
    }
}

/// Columns of one kind.
#[derive(Clone, Debug)]
pub struct Block {
    /// What the columns came from.
    pub name: String,
    /// How to scale them.
    pub kind: Kind,
    /// The values.
    pub matrix: Matrix,
}

/// Blocks with the same rows, side by side. Cloning shares the storage.
#[derive(Clone, Debug)]
pub struct Features {
    blocks: Vec<Block>,
    rows: usize,
    origin: Option<Arc<dyn Any + Send + Sync>>,
}

impl Features {
    /// Joins blocks, which must have the same number of rows.
    pub fn new(mut blocks: Vec<Block>) -> Result<Self> {
        blocks.retain(|block| block.matrix.columns() > 0);
        let rows = blocks.first().ok_or(Error::NoUsableColumns)?.matrix.rows();
        if let Some(block) = blocks.iter().find(|block| block.matrix.rows() != rows) {
            let (name, found) = (&block.name, block.matrix.rows());
            return Err(Error::Shape(format!("block {name} has {found} rows, not {rows}")));
        }
        let features = Self { blocks, rows, origin: None };
        if u32::try_from(rows.max(features.columns())).is_err() {
            return Err(Error::Shape(format!("at most {} rows and features are supported", u32::MAX)));
        }
        Ok(features)
    }

    /// One dense block of numbers, given row after row.
    pub fn from_values(values: Vec<f32>, columns: usize) -> Result<Self> {
        let rows = values.len().checked_div(columns).unwrap_or(0);
        let matrix = Matrix::Dense(Dense::new(Arc::new(values), rows, columns)?);
        Self::new(vec![Block { name: "columns".into(), kind: Kind::Numbers, matrix }])
    }

    /// Attaches the caller's own form of these rows, for a model or score that the caller supplies.
    pub fn with_origin(self, origin: Arc<dyn Any + Send + Sync>) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// What [`with_origin`](Self::with_origin) attached.
    pub fn origin(&self) -> Option<&Arc<dyn Any + Send + Sync>> {
        self.origin.as_ref()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of features in all blocks.
    pub fn columns(&self) -> usize {
        self.blocks.iter().map(|block| block.matrix.columns()).sum()
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// A copy of some rows, without the origin.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn gather(&self, rows: &[RowId]) -> Self {
        let gather = |block: &Block| Block { matrix: block.matrix.gather(rows), ..block.clone() };
        Self { blocks: self.blocks.iter().map(gather).collect(), rows: rows.len(), origin: None }
    }

    /// The blocks at these positions.
    pub(crate) fn only(&self, blocks: &[usize]) -> Self {
        Self {
            blocks: blocks.iter().map(|&at| self.blocks[at].clone()).collect(),
            rows: self.rows,
            origin: None,
        }
    }

    /// The positions of the blocks of these kinds.
    pub(crate) fn blocks_where(&self, wanted: impl Fn(Kind) -> bool) -> Vec<usize> {
        (0..self.blocks.len()).filter(|&at| wanted(self.blocks[at].kind)).collect()
    }

    /// Fails on the first NaN or infinity.
    pub fn check_finite(&self) -> Result<()> {
        let mut first = 0;
        for block in &self.blocks {
            let rows = (0..self.rows).into_par_iter().with_min_len(4096);
            if let Some((row, column)) = rows.find_map_first(|row| Some((row, block.matrix.not_finite(row)?)))
            {
                return Err(Error::NotFinite { row, column: first + column });
            }
            first += block.matrix.columns();
        }
        Ok(())
    }

    pub(crate) fn dense(&self) -> impl Iterator<Item = (Kind, &Dense)> {
        self.blocks.iter().filter_map(|block| match &block.matrix {
            Matrix::Dense(dense) => Some((block.kind, dense)),
            Matrix::Sparse(_) => None,
        })
    }

    pub(crate) fn sparse(&self) -> impl Iterator<Item = &Sparse> {
        self.blocks.iter().filter_map(|block| match &block.matrix {
            Matrix::Dense(_) => None,
            Matrix::Sparse(sparse) => Some(sparse),
        })
    }

    /// The numbers of dense and of sparse columns, which a model's new rows must share with its pool.
    pub(crate) fn widths(&self) -> (usize, usize) {
        let sparse = self.sparse().map(Sparse::columns).sum();
        (self.columns() - sparse, sparse)
    }

    /// A hash that rows share when their features are the same.
    pub(crate) fn fingerprint(&self, row: RowId) -> u64 {
        self.blocks.iter().fold(0, |seed, block| block.matrix.fingerprint(row.index(), seed))
    }
}
