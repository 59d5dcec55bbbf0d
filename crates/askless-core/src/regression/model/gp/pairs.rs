//! Walks the pairs of two sets of placed sites, a cache-sized batch at a time.

use std::ops::Range;

use faer::Mat;

use super::term::{Lane, PAIRS};
use crate::numeric::vectorised;
use crate::regression::domain::{Axis, Sites};

/// Which pairs: those of a matrix with a row for each of `rows` and a column for each of `columns`.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    pub rows: &'a Sites,
    pub columns: &'a Sites,
    /// Only from the diagonal down.
    pub lower: bool,
    /// A direction in which the columns' sites move; with `lower`, the rows' too.
    pub direction: Option<&'a Sites>,
}

/// Part of a column of the matrix, and where its pairs lie in a batch.
pub(super) struct Run {
    pub column: usize,
    pub rows: Range<usize>,
    pub lanes: Range<usize>,
}

pub(super) struct Batch {
    pub runs: Vec<Run>,
    pub count: usize,
    /// For each axis, the squared differences, and how they change along the direction if there is one.
    pub squares: Vec<Lane>,
    pub changes: Vec<Lane>,
    /// The product of the two sites' windows.
    pub windows: Lane,
}

impl<'a> Pairs<'a> {
    pub fn between(rows: &'a Sites, columns: &'a Sites) -> Self {
        Self { rows, columns, lower: false, direction: None }
    }

    pub fn within(sites: &'a Sites) -> Self {
        Self { lower: true, ..Self::between(sites, sites) }
    }

    pub fn for_each_batch(self, axes: &[Axis], mut visit: impl FnMut(&Batch)) {
        let bulk = (axes.last() == Some(&Axis::Bulk)).then(|| self.bulk_squares(axes.len() - 1));
        let lanes = |count: usize| vec![[0.0; PAIRS]; count];
        let (squares, changes) = (lanes(axes.len()), lanes(self.direction.map_or(0, |_| axes.len())));
        let mut batch = Batch { runs: Vec::new(), count: 0, squares, changes, windows: [0.0; PAIRS] };
        for column in 0..self.columns.len() {
            let mut row = if self.lower { column } else { 0 };
            while row < self.rows.len() {
                let length = (self.rows.len() - row).min(PAIRS - batch.count);
                let (rows, lanes) = (row..row + length, batch.count..batch.count + length);
                (row, batch.count) = (rows.end, lanes.end);
                batch.runs.push(Run { column, rows, lanes });
                if batch.count == PAIRS || (row, column + 1) == (self.rows.len(), self.columns.len()) {
                    vectorised(
                        #[inline(always)]
                        || self.fill(axes, bulk.as_ref(), &mut batch),
                    );
                    visit(&batch);
                    batch.runs.clear();
                    batch.count = 0;
                }
            }
        }
    }

    #[inline(always)]
    fn fill(&self, axes: &[Axis], bulk: Option<&Mat<f64>>, batch: &mut Batch) {
        for (at, axis) in axes.iter().enumerate() {
            for Run { column, rows, lanes } in &batch.runs {
                let squares = &mut batch.squares[at][lanes.clone()];
                if let (Axis::Bulk, Some(bulk)) = (axis, bulk) {
                    squares.copy_from_slice(&bulk.col_as_slice(*column)[rows.clone()]);
                    continue;
                }
                let (here, there) = (self.columns.column(at)[*column], &self.rows.column(at)[rows.clone()]);
                // Two levels of a category are a unit apart, besides the distance between their effects.
                let apart = f64::from(!axis.is_number());
                for (square, &x) in squares.iter_mut().zip(there) {
                    *square = (here - x) * (here - x) + if x == here { 0.0 } else { apart };
                }
                let Some(direction) = self.direction else { continue };
                let (step, changes) =
                    (direction.column(at)[*column], batch.changes[at][lanes.clone()].iter_mut());
                if self.lower {
                    for ((change, x), other) in changes.zip(there).zip(&direction.column(at)[rows.clone()]) {
                        *change = 2.0 * (here - x) * (step - other);
                    }
                } else {
                    changes.zip(there).for_each(|(change, x)| *change = 2.0 * (here - x) * step);
                }
            }
        }
        let last = self.rows.width() - 1;
        for Run { column, rows, lanes } in &batch.runs {
            let (here, there) = (self.columns.column(last)[*column], &self.rows.column(last)[rows.clone()]);
            batch.windows[lanes.clone()]
                .iter_mut()
                .zip(there)
                .for_each(|(both, window)| *both = here * window);
        }
    }

    /// Squared distances over the columns from `first` up to the window's.
    fn bulk_squares(&self, first: usize) -> Mat<f64> {
        let [rows, columns] =
            [self.rows, self.columns].map(|sites| sites.0.subcols(first, sites.width() - 1 - first));
        let [row_norms, column_norms] = [rows, columns].map(|part| {
            let mut norms = vec![0.0; part.nrows()];
            part.col_iter()
                .for_each(|column| norms.iter_mut().zip(column.iter()).for_each(|(sum, x)| *sum += x * x));
            norms
        });
        let mut squares = rows * columns.transpose();
        for (column, norm) in column_norms.iter().enumerate() {
            for (entry, other) in squares.col_as_slice_mut(column).iter_mut().zip(&row_norms) {
                *entry = (norm + other - 2.0 * *entry).max(0.0);
            }
        }
        squares
    }
}
