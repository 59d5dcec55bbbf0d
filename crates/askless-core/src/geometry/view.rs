//! Scalings of the columns, learned from the whole pool. They are applied a tile at a time, or folded
//! into a linear model's weights, so the pool itself is never rewritten.

use serde::{Deserialize, Serialize};

use super::Points;
use crate::numeric::{Grid, vectorised};
use crate::{Kind, Summary, Tile};

/// Scaled values are held within this, so that a wild value in a new row cannot overflow a distance.
const LIMIT: f32 = 1e6;
/// A text, an image or a molecule weighs as much as this many columns of numbers.
const CONTENT: f64 = 32.0;

/// A way to turn rows into [`Points`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct View {
    maps: Vec<Map>,
    /// Each sparse block's width and scale.
    sparse: Vec<(usize, f32)>,
    /// The sum of the scaled columns' variances over the pool: half the mean squared distance.
    variance: f32,
}

/// x ↦ (x − centre) × scale held within the ends, then a broken line through the knots if there are any.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Map {
    centre: f32,
    scale: f32,
    ends: (f32, f32),
    knots: Vec<(f32, f32)>,
}

impl Map {
    #[inline(always)]
    fn standardise(&self, value: f32) -> f32 {
        ((value - self.centre).clamp(f32::MIN, f32::MAX) * self.scale).max(self.ends.0).min(self.ends.1)
    }
}

impl View {
    /// Numbers to mean 0 and variance 1; indicators and plain sparse columns keep their size.
    pub fn standard(summary: &Summary) -> Self {
        Self::with_content(summary, CONTENT)
    }

    /// The same, with each block of content scaled as a whole to this variance.
    pub fn with_content(summary: &Summary, content: f64) -> Self {
        let (mut maps, mut sparse, mut variance) = (Vec::new(), Vec::new(), 0.0);
        for (part, columns) in summary.blocks() {
            let common = if part.kind.is_content() && part.variance > 1e-30 {
                (content / part.variance).sqrt()
            } else {
                1.0
            };
            if part.sparse {
                sparse.push((part.columns, common as f32));
                variance += part.variance * common * common;
            }
            for column in columns {
                let scale = match part.kind {
                    _ if column.deviation < 1e-30 => 0.0,
                    Kind::Numbers => 1.0 / column.deviation,
                    _ => common,
                };
                let mut map = Map {
                    centre: column.mean as f32,
                    scale: scale as f32,
                    ends: (-LIMIT, LIMIT),
                    knots: Vec::new(),
                };
                if column.tamed {
                    map.ends = (map.standardise(column.low), map.standardise(column.high));
                }
                maps.push(map);
                variance += (column.deviation * scale).powi(2);
            }
        }
        Self { maps, sparse, variance: (variance as f32).clamp(1e-12, 1e30) }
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

    /// The dense columns' centres; and their scales, followed by the sparse blocks'.
    pub fn affine(&self) -> (Vec<f32>, Vec<f32>) {
        let scales = self.maps.iter().map(|map| map.scale).chain(self.sparse.iter().map(|&(_, scale)| scale));
        (self.maps.iter().map(|map| map.centre).collect(), scales.collect())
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
        let (mut entries, mut end) = (points.sparse.as_mut_slice(), 0);
        for &(width, scale) in &self.sparse {
            end += width;
            let (own, rest) =
                entries.split_at_mut(entries.partition_point(|entry| (entry.column as usize) < end));
            own.iter_mut().for_each(|entry| entry.value = (entry.value * scale).clamp(-LIMIT, LIMIT));
            entries = rest;
        }
        points
    }

    /// Rewrites weights on points as weights on raw rows. There are `bias.len()` for each dense column, and then
    /// for each of the `sparse` ones, which ascend. Returns those of the dense columns, a line for each output, and
    /// those of the sparse columns as they came.
    pub fn fold(&self, weights: &[f32], sparse: &[u32], bias: &mut [f32]) -> (Grid, Vec<f32>) {
        let outputs = bias.len();
        let weight =
            |output: usize, column: usize| weights[column * outputs + output] * self.maps[column].scale;
        let dense = Grid::from_fn(outputs, self.maps.len(), weight);
        for (bias, line) in bias.iter_mut().zip(dense.lines()) {
            let shifts =
                line.iter().zip(&self.maps).map(|(&weight, map)| f64::from(weight) * f64::from(map.centre));
            *bias -= shifts.sum::<f64>() as f32;
        }
        let (mut folded, mut start, mut end) = (weights[self.maps.len() * outputs..].to_vec(), 0, 0);
        for &(width, scale) in &self.sparse {
            end += width;
            let stop = sparse.partition_point(|&column| (column as usize) < end);
            folded[start * outputs..stop * outputs].iter_mut().for_each(|weight| *weight *= scale);
            start = stop;
        }
        (dense, folded)
    }
}
