//! Sums over a pool's columns, which add up over its pieces.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Dense, Features, Matrix};
use crate::numeric::vectorised;
use crate::{Error, Result};

/// Rows summed at a time. Fixed, so that the sums do not depend on the number of threads.
const CHUNK: usize = 8192;

/// Rows added in one pass along the columns.
const GROUP: usize = 4;

/// All that a [`Summary`](super::Summary) needs of some rows, besides a sample of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub(super) rows: usize,
    pub(super) blocks: Vec<Total>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Total {
    Dense(Sums),
    /// The sum of the squares of all values.
    Sparse(f64),
}

/// Sums of differences from the first row, which keeps a large offset from cancelling the variance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sums {
    rows: usize,
    pub origin: Vec<f32>,
    pub first: Vec<f64>,
    pub second: Vec<f64>,
    pub low: Vec<f32>,
    pub high: Vec<f32>,
}

impl Tally {
    /// Reads every row once.
    pub fn of(features: &Features) -> Self {
        let total = |matrix: &Matrix| match matrix {
            Matrix::Dense(dense) => Total::Dense(Sums::of(dense)),
            Matrix::Sparse(sparse) => {
                Total::Sparse(sparse.values().iter().map(|&value| f64::from(value).powi(2)).sum())
            }
        };
        Self {
            rows: features.rows(),
            blocks: features.blocks().iter().map(|block| total(&block.matrix)).collect(),
        }
    }

    /// Takes in later rows with the same blocks.
    pub fn merge(&mut self, later: &Self) -> Result<()> {
        self.rows += later.rows;
        for pair in self.blocks.iter_mut().zip(&later.blocks) {
            match pair {
                (Total::Dense(own), Total::Dense(later)) if own.origin.len() == later.origin.len() => {
                    own.merge(later)
                }
                (Total::Sparse(own), Total::Sparse(later)) => *own += later,
                _ => return Err(Error::Shape("the pieces of a pool have different features".into())),
            }
        }
        Ok(())
    }
}

impl Sums {
    fn of(dense: &Dense) -> Self {
        let origin = if dense.rows() == 0 { vec![0.0; dense.columns()] } else { dense.row(0).to_vec() };
        let chunks = dense.values().par_chunks(CHUNK * dense.columns());
        let chunks: Vec<Self> = chunks.map(|values| Self::about(values, &origin)).collect();
        let mut total = Self::about(&[], &origin);
        chunks.iter().for_each(|chunk| total.merge(chunk));
        total
    }

    fn about(values: &[f32], origin: &[f32]) -> Self {
        let width = origin.len();
        let (first, second, ends) = (vec![0.0; width], vec![0.0; width], || origin.to_vec());
        let mut sums =
            Self { rows: values.len() / width, origin: ends(), first, second, low: ends(), high: ends() };
        vectorised(
            #[inline(always)]
            || {
                let mut groups = values.chunks_exact(GROUP * width);
                groups.by_ref().for_each(
                    #[inline(always)]
                    |rows| sums.add::<GROUP>(rows),
                );
                groups.remainder().chunks_exact(width).for_each(
                    #[inline(always)]
                    |row| sums.add::<1>(row),
                );
            },
        );
        sums
    }

    /// Takes in `ROWS` rows at once, so that each sum is loaded and stored once for them all.
    #[inline(always)]
    fn add<const ROWS: usize>(&mut self, values: &[f32]) {
        let width = self.origin.len();
        let rows: [&[f32]; ROWS] = std::array::from_fn(|row| &values[row * width..][..width]);
        let (first, second) = (&mut self.first[..width], &mut self.second[..width]);
        for at in 0..width {
            let (origin, mut sums) = (f64::from(self.origin[at]), (first[at], second[at]));
            for row in rows {
                let difference = f64::from(row[at]) - origin;
                sums = (sums.0 + difference, sums.1 + difference * difference);
            }
            (first[at], second[at]) = sums;
        }
        let (low, high) = (&mut self.low[..width], &mut self.high[..width]);
        for at in 0..width {
            low[at] = rows.iter().fold(low[at], |low, row| if row[at] < low { row[at] } else { low });
            high[at] = rows.iter().fold(high[at], |high, row| if row[at] > high { row[at] } else { high });
        }
    }

    fn merge(&mut self, later: &Self) {
        if self.rows == 0 {
            return self.clone_from(later);
        } else if later.rows == 0 {
            return;
        }
        self.rows += later.rows;
        for at in 0..self.origin.len() {
            let (shift, rows) = (f64::from(later.origin[at]) - f64::from(self.origin[at]), later.rows as f64);
            self.first[at] += later.first[at] + rows * shift;
            self.second[at] += later.second[at] + shift * (2.0 * later.first[at] + rows * shift);
            self.low[at] = self.low[at].min(later.low[at]);
            self.high[at] = self.high[at].max(later.high[at]);
        }
    }
}
