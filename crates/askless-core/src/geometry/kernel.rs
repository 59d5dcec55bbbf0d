//! Distances and kernels between two sets of points, by way of one matrix product.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Points, sparse};
use crate::numeric::{Combine, Grid, add_product, exp, vectorised};

/// Points in a block of a symmetric matrix: a multiple of the product's block height, and of a line's padding.
const BLOCK: usize = 96;

/// A distance that is a sum over the columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Norm {
    /// Σ (a − b)² = Σ a² + Σ b² − 2 Σ ab.
    SquaredEuclidean,
    /// Σ |a − b| = Σ a + Σ b − 2 Σ min(a, b).
    Manhattan,
}

impl Norm {
    /// Each point's own term of the distance, padded like a grid's line.
    pub fn sizes(self, points: &Points) -> Vec<f32> {
        let mut sizes = vec![0.0; points.dense.padded_width()];
        let squared = self == Self::SquaredEuclidean;
        vectorised(
            #[inline(always)]
            || {
                for line in points.dense.lines() {
                    sizes
                        .iter_mut()
                        .zip(line)
                        .for_each(|(size, &x)| *size += if squared { x * x } else { x });
                }
            },
        );
        for entry in &points.sparse {
            sizes[entry.point as usize] += if squared { entry.value.powi(2) } else { entry.value.abs() };
        }
        sizes
    }

    /// The term that two points share: a line for each of `left`, with `right` across it.
    fn overlaps(self, left: &Points, right: &Points) -> Grid {
        let squared = self == Self::SquaredEuclidean;
        let mut out = Grid::zeros(left.len(), right.len());
        let combine = if squared { Combine::Multiply } else { Combine::Minimum };
        add_product(combine, left.dense.as_lines(), &right.dense, &mut out);
        sparse::add_overlaps(combine, &left.sparse, &right.sparse, &mut out);
        out
    }
}

/// How a kernel falls with distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    /// The inner product itself.
    Linear,
    /// exp(−γ d).
    Exponential,
    /// exp(−√(γ d)): with squared distances, the Laplace kernel.
    RootExponential,
    /// What two points share over what either has. For counts and the Manhattan norm, Σ min(a, b) / Σ max(a, b).
    Tanimoto,
}

/// A similarity between points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub norm: Norm,
    pub shape: Shape,
    pub gamma: f32,
}

impl Kernel {
    pub const LINEAR: Self = Self { norm: Norm::SquaredEuclidean, shape: Shape::Linear, gamma: 1.0 };

    /// exp(−γ ‖a − b‖²).
    pub fn rbf(gamma: f32) -> Self {
        Self { norm: Norm::SquaredEuclidean, shape: Shape::Exponential, gamma }
    }

    /// A line for each of `left`, with `right` across it.
    pub fn between(&self, left: &Points, right: &Points) -> Grid {
        self.between_sized((left, &self.norm.sizes(left)), (right, &self.norm.sizes(right)))
    }

    /// Between every two of the same points. Many are dealt out to the threads, and each pair is worked out once.
    pub fn among(&self, points: &Points) -> Grid {
        // Turning a block round costs as much as a few columns.
        if points.len() < 2 * BLOCK || points.dense.height() < 16 || !points.sparse.is_empty() {
            return self.between(points, points);
        }
        let (runs, sizes) = (points.split(BLOCK), self.norm.sizes(points));
        let sized = |at: usize| (&runs[at], &sizes[at * BLOCK..]);
        let pairs: Vec<_> = (0..runs.len()).flat_map(|a| (0..=a).map(move |b| (a, b))).collect();
        let blocks: Vec<Grid> =
            pairs.par_iter().map(|&(a, b)| self.between_sized(sized(a), sized(b))).collect();
        let mut grid = Grid::zeros(points.len(), points.len());
        let (stride, bands) = (grid.stride(), grid.memory_mut());
        bands.par_chunks_mut(BLOCK * stride).enumerate().for_each(|(a, band)| {
            for b in 0..runs.len() {
                let block = &blocks[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)];
                for (at, line) in band.chunks_exact_mut(stride).enumerate() {
                    let line = &mut line[b * BLOCK..][..runs[b].len()];
                    match b <= a {
                        true => line.copy_from_slice(block.line(at)),
                        false => line.iter_mut().zip(block.across(at)).for_each(|(to, value)| *to = value),
                    }
                }
            }
        });
        grid
    }

    /// As [`between`](Self::between), for points whose [`Norm::sizes`] are known.
    pub fn between_sized(&self, left: (&Points, &[f32]), right: (&Points, &[f32])) -> Grid {
        let mut grid = self.norm.overlaps(left.0, right.0);
        let (sizes, gamma) = ((left.1, right.1), self.gamma);
        match self.shape {
            Shape::Linear => {}
            Shape::Exponential => {
                dispatch!(Level::new(), simd => finish::<_, FALLING>(simd, &mut grid, sizes, gamma))
            }
            Shape::Tanimoto => {
                dispatch!(Level::new(), simd => finish::<_, SHARE>(simd, &mut grid, sizes, gamma))
            }
            Shape::RootExponential => {
                dispatch!(Level::new(), simd => finish::<_, ROOT>(simd, &mut grid, sizes, gamma))
            }
        }
        grid
    }
}

/// A line for each of `left`, with the distances to `right` across it.
pub(crate) fn distances(norm: Norm, left: &Points, right: &Points) -> Grid {
    let (mut grid, sizes) = (norm.overlaps(left, right), (norm.sizes(left), norm.sizes(right)));
    dispatch!(Level::new(), simd => finish::<_, DISTANCE>(simd, &mut grid, (&sizes.0, &sizes.1), 1.0));
    grid
}

const DISTANCE: u8 = 0;
const FALLING: u8 = 1;
const ROOT: u8 = 2;
const SHARE: u8 = 3;

/// Turns overlaps into distances times `gamma`, and those into the kernel, in one pass.
#[inline(always)]
fn finish<S: Simd, const FORM: u8>(simd: S, grid: &mut Grid, sizes: (&[f32], &[f32]), gamma: f32) {
    let (lanes, stride) = (S::f32s::LEN, grid.stride());
    for (line, &left) in grid.memory_mut().chunks_exact_mut(stride).zip(sizes.0) {
        for (values, right) in line.chunks_exact_mut(lanes).zip(sizes.1.chunks_exact(lanes)) {
            let both = S::f32s::from_slice(simd, right) + left;
            let overlap = S::f32s::from_slice(simd, values);
            let distance = overlap.mul_add(-2.0, both).max(0.0);
            let value = match FORM {
                DISTANCE => distance,
                SHARE => overlap / (both - overlap).max(1e-20),
                FALLING => exp(simd, distance * -gamma),
                _ => exp(simd, -(distance * gamma).sqrt()),
            };
            value.store_slice(values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RowId;
    use crate::testing::{dense_and_sparse, values};

    #[test]
    fn a_symmetric_kernel_equals_the_plain_one() {
        let (features, rows) =
            (crate::Features::from_values(values(301, 17, 1), 17).unwrap(), RowId::range(0..301));
        let points = Points::unscaled(crate::Tile { features: &features, rows: &rows });
        for norm in [Norm::SquaredEuclidean, Norm::Manhattan] {
            let kernel = Kernel { norm, shape: Shape::Exponential, gamma: 0.05 };
            assert!(kernel.among(&points).lines().eq(kernel.between(&points, &points).lines()));
        }
    }

    #[test]
    fn dense_and_sparse_distances_match_a_loop() {
        let (values, rows) = (values(37, 9, 1), RowId::range(0..37));
        let values: Vec<f32> =
            values.into_iter().map(|value| if value.abs() < 0.6 { 0.0 } else { value }).collect();
        let row = |index: usize| &values[index * 9..][..9];
        for features in dense_and_sparse(&values, 9) {
            let points = Points::unscaled(crate::Tile { features: &features, rows: &rows });
            let some = points.select(&[5, 0, 36]);
            let (squared, manhattan) = (
                distances(Norm::SquaredEuclidean, &some, &points),
                distances(Norm::Manhattan, &some, &points),
            );
            let rbf = Kernel::rbf(0.1).between(&some, &points);
            let tanimoto = Kernel { norm: Norm::Manhattan, shape: Shape::Tanimoto, gamma: 1.0 };
            let shared = tanimoto.between(&some, &points);
            for ((line, i), j) in
                [5, 0, 36].into_iter().enumerate().flat_map(|i| (0..37).map(move |j| (i, j)))
            {
                let gaps = || row(i).iter().zip(row(j)).map(|(a, b)| (a - b).abs());
                let slow: f32 = gaps().map(|gap| gap * gap).sum();
                assert!((squared.line(line)[j] - slow).abs() < 1e-4);
                assert!((manhattan.line(line)[j] - gaps().sum::<f32>()).abs() < 1e-4);
                assert!((rbf.line(line)[j] - (-0.1 * slow).exp()).abs() < 1e-5);
                if !points.sparse.is_empty() {
                    let both: f32 = row(i).iter().chain(row(j)).map(|value| value.abs()).sum();
                    let apart: f32 = gaps().sum();
                    assert!((shared.line(line)[j] - (both - apart) / (both + apart)).abs() < 1e-5);
                }
            }
        }
    }
}
