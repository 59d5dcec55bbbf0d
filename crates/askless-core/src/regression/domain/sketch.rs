//! Sites for a model that reads a pool's rows itself.
//!
//! They carry the rows, and a few coordinates that keep the distances between them roughly: each column is
//! added to one coordinate with a random sign. That is enough to spread out a start, and to avoid failures.

use faer::Mat;

use super::Sites;
use crate::geometry::View;
use crate::numeric::mix;
use crate::{Pool, Tile};

const COORDINATES: usize = 32;

pub(super) struct Sketch {
    view: View,
    /// Puts two rows about half a unit apart.
    scale: f64,
}

impl Sketch {
    pub fn new(pool: &Pool) -> Self {
        let view = View::standard(pool.summary());
        Self { scale: (8.0 * f64::from(view.variance())).sqrt().recip(), view }
    }

    pub fn sites(&self, tile: Tile<'_>) -> Sites {
        let (points, mut sums) = (self.view.points(tile), Mat::zeros(tile.len(), COORDINATES));
        let place = |column: usize| {
            let hash = mix(0, column as u64);
            (hash as usize % COORDINATES, if hash >> 63 == 0 { self.scale } else { -self.scale })
        };
        for (column, line) in points.dense.lines().enumerate() {
            let (coordinate, factor) = place(column);
            let sums = sums.col_as_slice_mut(coordinate).iter_mut();
            sums.zip(line).for_each(|(sum, &value)| *sum += factor * f64::from(value));
        }
        for column in points.sparse.chunk_by(|a, b| a.column == b.column) {
            let (coordinate, factor) = place(points.dense.height() + column[0].column as usize);
            let sums = sums.col_as_slice_mut(coordinate);
            column.iter().for_each(|entry| sums[entry.point as usize] += factor * f64::from(entry.value));
        }
        Sites::of_tile(sums, tile)
    }
}
