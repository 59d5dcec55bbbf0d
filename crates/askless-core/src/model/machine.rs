//! A kernel machine: f(x) = Σᵢ αᵢ k(xᵢ, x) + b. It serves every kernel model.
//!
//! A tile meets the centres a run at a time, so the kernel values never leave the cache.
//! Cost: O(centres × (columns + outputs)) a row.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::geometry::{Kernel, Points};
use crate::numeric::{Combine, Lines, add_product};
use crate::{Grid, Tile};

/// Centres in a run: a multiple of the product's block height.
pub(crate) const RUN: usize = 48;
/// The same for sparse centres, where each run has to go through all of a tile's entries.
const SPARSE_RUN: usize = 16 * RUN;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Machine {
    kernel: Kernel,
    runs: Vec<Run>,
    bias: Vec<f32>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Run {
    centres: Points,
    sizes: Vec<f32>,
    /// For each centre, a coefficient for each output.
    coefficients: Vec<f32>,
}

impl Machine {
    /// `coefficients` has a line for each output with the points across it. Unused points are dropped.
    pub fn new(kernel: Kernel, points: &Points, coefficients: &Grid, bias: Vec<f32>) -> Self {
        let used: Vec<usize> =
            (0..points.len()).filter(|&at| coefficients.across(at).any(|value| value != 0.0)).collect();
        let run = |(centres, positions): (Points, &[usize])| Run {
            sizes: kernel.norm.sizes(&centres),
            coefficients: positions.iter().flat_map(|&at| coefficients.across(at)).collect(),
            centres,
        };
        let size = if points.sparse.is_empty() { RUN } else { SPARSE_RUN };
        Self {
            kernel,
            runs: points.select(&used).split(size).into_iter().zip(used.chunks(size)).map(run).collect(),
            bias,
        }
    }

    pub fn centres(&self) -> usize {
        self.runs.iter().map(|run| run.centres.len()).sum()
    }

    /// A line for each output.
    pub fn outputs(&self, points: &Points) -> Grid {
        let (mut out, sizes) = (Grid::repeating(&self.bias, points.len()), self.kernel.norm.sizes(points));
        for run in &self.runs {
            let values = self.kernel.between_sized((&run.centres, &run.sizes), (points, &sizes));
            add_product(
                Combine::Multiply,
                Lines::packed(&run.coefficients, self.bias.len()),
                &values,
                &mut out,
            );
        }
        out
    }

    /// The same for many points, in parallel.
    pub fn outputs_in_tiles(&self, points: &Points) -> Grid {
        Grid::beside(&points.split(Tile::ROWS).par_iter().map(|tile| self.outputs(tile)).collect::<Vec<_>>())
    }
}
