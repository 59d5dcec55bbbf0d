//! Scalings of the columns, learned from the whole pool. They are applied a tile at a time, or folded
//! into a linear model's weights, so the pool itself is never rewritten.

use serde::{Deserialize, Serialize};

use super::Points;
use crate::features::Column;
use crate::numeric::{Grid, vectorised};
use crate::{Kind, Summary, Tile};

/// Scaled values are held within this, so that a wild value in a new row cannot overflow a distance.
const LIMIT: f32 = 1e6;

/// A way to turn rows into [`Points`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct View {
    maps: Vec<Map>,
    sparse_scale: f32,
    /// The sum of the scaled columns' variances over the pool: half the mean squared distance.
    variance: f32,
}

/// x ↦ (x − centre) × scale, then a broken line through the knots if there are any.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Map {
    centre: f32,
    scale: f32,
    knots: Vec<(f32, f32)>,
}

impl Map {
    #[inline(always)]
    fn standardise(&self, value: f32) -> f32 {
        ((value - self.centre).clamp(f32::MIN, f32::MAX) * self.scale).clamp(-LIMIT, LIMIT)
    }
}

impl View {
    /// Numbers to mean 0 and variance 1; indicators and sparse columns keep their size.
    pub fn standard(summary: &Summary) -> Self {
        let scale = |column: &Column| match column.kind {
            _ if column.deviation < 1e-30 => 0.0,
            Kind::Numbers => 1.0 / column.deviation,
            _ => 1.0,
        };
        let map = |column: &Column| Map {
            centre: column.mean as f32,
            scale: scale(column) as f32,
            knots: Vec::new(),
        };
        let variance: f64 =
            summary.columns.iter().map(|column| (column.deviation * scale(column)).powi(2)).sum();
        let variance = ((variance + summary.sparse_variance) as f32).clamp(1e-12, 1e30);
        Self { maps: summary.columns.iter().map(map).collect(), sparse_scale: 1.0, variance }
    }

    /// Numbers to a mix of their rank in the pool, by `share`, and their standardised value.
    /// Values beyond the usual range are held at its ends. Such a view cannot be folded.
    pub fn ranks(summary: &Summary, share: f32) -> Self {
        let mut view = Self::standard(summary);
        for (map, column) in
            view.maps.iter_mut().zip(&summary.columns).filter(|(_, column)| column.ranks.len() > 1)
        {
            let knot = |&(value, rank): &(f32, f32)| {
                let standard = map.standardise(value);
                (standard, share * rank + (1.0 - share) * standard)
            };
            map.knots = column.ranks.iter().map(knot).collect();
            map.knots.dedup_by(|next, last| next.0 - last.0 < 1e-20);
        }
        view
    }

    /// Half the mean squared distance between the pool's points.
    pub fn variance(&self) -> f32 {
        self.variance
    }

    /// The tile's rows as points.
    pub fn points(&self, tile: Tile<'_>) -> Points {
        let mut points = Points::unscaled(tile);
        let mut scaled = vec![0.0; tile.len()];
        vectorised(
            #[inline(always)]
            || {
                for (line, map) in points.dense.lines_mut().zip(&self.maps) {
                    for value in line.iter_mut() {
                        *value = map.standardise(*value);
                    }
                    if let Some(first) = map.knots.first() {
                        scaled.copy_from_slice(line);
                        line.fill(first.1);
                    }
                    for pair in map.knots.windows(2) {
                        let (start, run) = (pair[0].0, pair[1].0 - pair[0].0);
                        let slope = (pair[1].1 - pair[0].1) / run;
                        line.iter_mut().zip(&scaled).for_each(|(value, x)| {
                            *value += slope * (if *x - start < run { *x - start } else { run }).max(0.0)
                        });
                    }
                }
            },
        );
        points
            .sparse
            .iter_mut()
            .for_each(|entry| entry.value = (entry.value * self.sparse_scale).clamp(-LIMIT, LIMIT));
        points
    }

    /// Rewrites weights on points (a line of `bias.len()` for each column) as weights on raw rows.
    /// Returns those of the dense columns, a line for each output, and those of the sparse columns as they came.
    pub fn fold(&self, weights: &[f32], bias: &mut [f32]) -> (Grid, Vec<f32>) {
        let outputs = bias.len();
        let weight =
            |output: usize, column: usize| weights[column * outputs + output] * self.maps[column].scale;
        let dense = Grid::from_fn(outputs, self.maps.len(), weight);
        for (bias, line) in bias.iter_mut().zip(dense.lines()) {
            let shifts =
                line.iter().zip(&self.maps).map(|(&weight, map)| f64::from(weight) * f64::from(map.centre));
            *bias -= shifts.sum::<f64>() as f32;
        }
        (
            dense,
            weights[self.maps.len() * outputs..].iter().map(|weight| weight * self.sparse_scale).collect(),
        )
    }
}
