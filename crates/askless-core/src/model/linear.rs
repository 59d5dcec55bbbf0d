//! Linear functions of raw rows, with the scaling folded in: a scan reads the pool once and copies nothing.

use serde::{Deserialize, Serialize};

use super::trees::Columns;
use crate::geometry::{Points, View};
use crate::numeric::{Combine, add_dots, add_product, dot, vectorised};
use crate::{Grid, Tile};

/// With several outputs, a sparse column's weights are padded to a multiple of this many.
const LANES: usize = 16;

/// Summing along rows where they lie ends in a reduction for each output. That is quicker than turning the tile
/// round only if there are this many columns for each.
const ALONG: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Linear {
    /// A line for each output.
    dense: Grid,
    /// The same with a line for each column, where the outputs are many.
    turned: Option<Grid>,
    columns: Columns,
    /// For each of those sparse columns, and last for all the others, a padded weight for each output.
    sparse: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// From weights on the view's points, narrowed to these `columns`: `bias.len()` for each column.
    ///
    /// Among several outputs only differences matter, so the first is taken from them all and
    /// need never be computed.
    pub fn new(view: &View, columns: Columns, weights: &[f32], bias: &[f32]) -> Self {
        let outputs = bias.len();
        let relative = |values: &[f32]| -> Vec<f32> {
            let first = |run: &[f32]| if outputs > 1 { run[0] } else { 0.0 };
            values.chunks(outputs).flat_map(|run| run.iter().map(move |value| value - first(run))).collect()
        };
        let mut bias = relative(bias);
        let (dense, folded) = view.fold(&relative(weights), columns.sparse(), &mut bias);
        let padded = if outputs > 1 { outputs.next_multiple_of(LANES) } else { 1 };
        let mut sparse = vec![0.0; (columns.sparse().len() + 1) * padded];
        for (run, weights) in sparse.chunks_mut(padded).zip(folded.chunks(outputs)) {
            run[..outputs].copy_from_slice(weights);
        }
        let turned = (dense.width() < ALONG * outputs)
            .then(|| Grid::from_fn(dense.width(), outputs, |column, output| dense.line(output)[column]));
        Self { dense, turned, columns, sparse, bias }
    }

    /// The sparse columns that have weights.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// A line for each output.
    pub fn outputs(&self, tile: Tile<'_>) -> Grid {
        let mut out = Grid::repeating(&self.bias, tile.len());
        match &self.turned {
            Some(turned) => {
                let values = Points::dense_lines(tile, turned.height());
                add_product(Combine::Multiply, turned.as_lines(), &values, &mut out);
            }
            None => self.add_along_rows(tile, &mut out),
        }
        match self.bias.len() {
            1 => self.add_sparse::<1>(tile, &mut out),
            _ => self.add_sparse::<LANES>(tile, &mut out),
        }
        out
    }

    fn add_along_rows(&self, tile: Tile<'_>, out: &mut Grid) {
        let mut first = 0;
        for (_, block) in tile.features.dense() {
            let (values, width) = (block.values(), block.columns());
            let rows: Vec<&[f32]> =
                tile.rows.iter().map(|row| &values[row.index() * width..][..width]).collect();
            let lines = self.dense.lines().skip(usize::from(self.bias.len() > 1));
            let weights: Vec<&[f32]> = lines.map(|line| &line[first..][..width]).collect();
            add_dots(&weights, &rows, out);
            first += width;
        }
    }

    /// Takes `WIDTH` outputs at a time.
    fn add_sparse<const WIDTH: usize>(&self, tile: Tile<'_>, out: &mut Grid) {
        let (weights, runs) = (self.sparse.as_chunks::<WIDTH>().0, self.bias.len().div_ceil(WIDTH));
        let (other, mut starts) = (self.columns.sparse().len(), Vec::new());
        vectorised(
            #[inline(always)]
            || {
                tile.for_each_sparse_row(
                    #[inline(always)]
                    |position, first, indices, values| {
                        starts.resize(indices.len(), 0);
                        for (start, &index) in starts.iter_mut().zip(indices) {
                            *start = runs * self.columns.position(first + index as usize).unwrap_or(other);
                        }
                        let mut lines = out.lines_mut();
                        for run in 0..runs {
                            let mut sums = [0.0; WIDTH];
                            for (&start, &value) in starts.iter().zip(values) {
                                let weights = &weights[start + run];
                                (0..WIDTH).for_each(|lane| sums[lane] += weights[lane] * value);
                            }
                            sums.into_iter().zip(&mut lines).for_each(|(sum, line)| line[position] += sum);
                        }
                    },
                )
            },
        );
    }
}

/// Linear functions of points, as an optimiser holds them.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    /// For each column, a weight for each output.
    pub slopes: &'a [f32],
    pub bias: &'a [f32],
}

impl<'a> Layer<'a> {
    /// From the slopes followed by the bias of each of `outputs`.
    pub fn new(weights: &'a [f32], outputs: usize) -> Self {
        let (slopes, bias) = weights.split_at(weights.len() - outputs);
        Self { slopes, bias }
    }

    /// A line for each output.
    pub fn outputs(&self, points: &Points) -> Grid {
        let mut outputs = Grid::repeating(self.bias, points.len());
        points.add_projection(self.slopes, &mut outputs);
        outputs
    }

    /// Given a loss's derivatives by the outputs, fills in its `gradient` by the weights, with that of
    /// the penalty `decay` × ‖slopes‖² / 2 added. Returns the penalty.
    pub fn gradient(&self, points: &Points, derivatives: &Grid, decay: f32, gradient: &mut [f32]) -> f64 {
        let (slopes, bias) = gradient.split_at_mut(self.slopes.len());
        bias.iter_mut().zip(derivatives.lines()).for_each(|(gradient, line)| *gradient = line.iter().sum());
        slopes.iter_mut().zip(self.slopes).for_each(|(gradient, slope)| *gradient = decay * slope);
        points.add_weighted_sums(derivatives, slopes);
        f64::from(dot(self.slopes, self.slopes)) * f64::from(decay) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{dense_and_sparse, values};
    use crate::{Features, Pool, RowId};

    #[test]
    fn folded_weights_on_raw_rows_match_weights_on_points() {
        for (width, outputs) in [(3, 1), (43, 1), (43, 3), (9, 20)] {
            let thin: Vec<f32> = values(50, width, 1).into_iter().map(|x| (x - 1.0).max(0.0)).collect();
            let [dense, sparse] = dense_and_sparse(&thin, width);
            let blocks = [dense.blocks(), sparse.blocks(), sparse.blocks()].concat();
            let (pool, rows) = (Pool::new(Features::new(blocks).unwrap()).unwrap(), RowId::range(0..50));
            let (view, columns) = (View::standard(pool.summary()), Columns::all(pool.tile(&rows[..6])));
            let points = columns.narrow(view.points(pool.tile(&rows)));
            let weights = values(points.columns() + 1, outputs, 2);
            let layer = Layer::new(&weights, outputs);
            let fast = Linear::new(&view, columns, layer.slopes, layer.bias).outputs(pool.tile(&rows));
            let slow = layer.outputs(&points);
            for (output, at) in (0..outputs).flat_map(|output| (0..50).map(move |at| (output, at))) {
                let first = if outputs > 1 { slow.line(0)[at] } else { 0.0 };
                assert!((fast.line(output)[at] - slow.line(output)[at] + first).abs() < 1e-3);
            }
        }
    }
}
