//! Places as a model sees them: a row of scaled coordinates each.

use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Features, Grid, RowId, Tile};

/// What a column of [`Sites`] means. Each axis has a length scale of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Axis {
    /// A number, from 0 to 1 within the space or pool.
    Number {
        /// The bend that would even out its values.
        skew: f64,
    },
    /// The position of one of this many categories, which are all one unit apart.
    Category(usize),
    /// This column and all after it, too many to scale one by one.
    Bulk,
}

impl Axis {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number { .. })
    }
}

/// A row for each place, stored column by column; and which rows they are, for a model that reads those itself.
#[derive(Clone, Debug)]
pub(crate) struct Sites(pub Mat<f64>, Option<(Features, Vec<RowId>)>);

impl Sites {
    pub fn new(coordinates: Mat<f64>) -> Self {
        Self(coordinates, None)
    }

    pub(super) fn of_tile(coordinates: Mat<f64>, tile: Tile<'_>) -> Self {
        Self(coordinates, Some((tile.features.clone(), tile.rows.to_vec())))
    }

    /// The rows that they stand for, if the domain keeps those.
    pub fn tile(&self) -> Option<Tile<'_>> {
        self.1.as_ref().map(|(features, rows)| Tile { features, rows })
    }

    pub fn single(coordinates: &[f64]) -> Self {
        Self::new(Mat::from_fn(1, coordinates.len(), |_, column| coordinates[column]))
    }

    pub fn len(&self) -> usize {
        self.0.nrows()
    }

    pub fn width(&self) -> usize {
        self.0.ncols()
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[f64] {
        self.0.col_as_slice(column)
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        self.0.row(row).iter().copied().collect()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let source = self
            .1
            .as_ref()
            .map(|(features, all)| (features.clone(), rows.iter().map(|&at| all[at]).collect()));
        Self(Mat::from_fn(rows.len(), self.width(), |row, column| self.0[(rows[row], column)]), source)
    }

    /// A number for each site, worked out a tile at a time, so that memory does not grow with the sites.
    pub fn map_tiles(&self, work: impl Fn(&Self) -> Vec<f64> + Sync) -> Vec<f64> {
        if self.len() <= Tile::ROWS {
            return work(self);
        }
        let all: Vec<usize> = (0..self.len()).collect();
        all.par_chunks(Tile::ROWS).flat_map_iter(|some| work(&self.select(some))).collect()
    }

    /// The squared distance from each site to one of `others`, with every axis weighed alike.
    pub fn distances(&self, axes: &[Axis], others: &Self, other: usize) -> Vec<f64> {
        let mut sums = vec![0.0; self.len()];
        for column in 0..self.width() {
            // A quarter is about how far apart two numbers lie.
            let most = if matches!(axes.get(column), Some(Axis::Category(_))) { 0.25 } else { f64::MAX };
            let centre = others.0[(other, column)];
            sums.iter_mut()
                .zip(self.column(column))
                .for_each(|(sum, x)| *sum += (x - centre).powi(2).min(most));
        }
        sums
    }

    /// A line for each number, centred, and for each category of a column that has them.
    pub fn expanded(&self, axes: &[Axis]) -> Grid {
        let lines = |column: usize| match axes.get(column) {
            Some(&Axis::Category(count)) => (0..count).map(|level| (column, Some(level as f64))).collect(),
            _ => vec![(column, None)],
        };
        let lines: Vec<(usize, Option<f64>)> = (0..self.width()).flat_map(lines).collect();
        Grid::from_fn(lines.len(), self.len(), |line, row| {
            let (column, level) = lines[line];
            let value = self.0[(row, column)];
            match level {
                Some(level) => f32::from(value == level),
                None if axes.get(column).is_some_and(|axis| axis.is_number()) => 2.0 * value as f32 - 1.0,
                None => 2.0 * value as f32,
            }
        })
    }
}
