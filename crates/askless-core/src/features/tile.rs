//! The unit of work: a few rows that stay in cache from the multiplication to the score.

use crate::{Features, RowId};

/// Some rows of some features. They may be pool rows or new ones.
#[derive(Clone, Copy, Debug)]
pub struct Tile<'a> {
    /// Where the rows are.
    pub features: &'a Features,
    /// Which rows, in the order of the results.
    pub rows: &'a [RowId],
}

impl<'a> Tile<'a> {
    /// The number of rows that the built-in models work on at a time.
    pub const ROWS: usize = 256;

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Other rows of the same features.
    pub fn with<'b>(&self, rows: &'b [RowId]) -> Tile<'b>
    where
        'a: 'b,
    {
        Tile { features: self.features, rows }
    }

    /// The mean number of values stored for a row.
    pub(crate) fn stored_a_row(&self) -> usize {
        let mut sparse = 0;
        self.for_each_sparse_row(|_, _, indices, _| sparse += indices.len());
        self.features.widths().0 + sparse / self.len().max(1)
    }

    /// Calls `visit(position in the tile, column, value)` for each stored value of the sparse blocks,
    /// whose columns are numbered on from one block to the next.
    pub(crate) fn for_each_sparse(&self, mut visit: impl FnMut(usize, usize, f32)) {
        self.for_each_sparse_row(|position, first, indices, values| {
            indices.iter().zip(values).for_each(|(&at, &value)| visit(position, first + at as usize, value));
        });
    }

    /// The same a row of a block at a time: `visit(position, the block's first column, indices, values)`.
    #[inline(always)]
    pub(crate) fn for_each_sparse_row(&self, mut visit: impl FnMut(usize, usize, &[u32], &[f32])) {
        let mut first = 0;
        for sparse in self.features.sparse() {
            let (starts, indices, values) = (sparse.starts(), sparse.indices(), sparse.values());
            for (position, row) in self.rows.iter().enumerate() {
                let stored = starts[row.index()] as usize..starts[row.index() + 1] as usize;
                visit(position, first, &indices[stored.clone()], &values[stored]);
            }
            first += sparse.columns();
        }
    }
}
