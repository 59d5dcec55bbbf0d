//! A cheap imitation of a costly rating, for narrowing a large pool.
//!
//! It is a sum over the columns, fitted by ridge regression: a polynomial in each dense column, and a line in
//! each sparse one.
//!
//! Cost: O(stored values) a row, read where they lie.

use crate::geometry::View;
use crate::numeric::{Stop, minimise, moments, vectorised};
use crate::{Matrix, Pool, Result, RowId, Tile};

/// Values summed side by side.
const LANES: usize = 8;
/// The terms of a dense column's polynomial.
const DEGREE: usize = 4;
/// A dense value counts up to the first number of standard deviations, and in higher powers up to the second.
const REACH: (f32, f32) = (8.0, 3.0);
/// A sparse block with more columns shares this many weights among them, so that they stay in cache.
const SLOTS: usize = 1 << 18;
/// The share of the ratings, at the poor end, that need not be told apart.
const HOPELESS: f64 = 0.1;
const RIDGE: f32 = 0.3;
const EVALUATIONS: usize = 15;

type Lane = [f32; LANES];

/// How one block's values become terms.
enum Reading {
    /// Each column's centre and scale. The weights are a lane for each power, for each lane of columns.
    Dense(Vec<(Lane, Lane)>),
    /// `slots` is a power of two.
    Sparse { scale: f32, slots: usize },
}

pub(super) struct Guide {
    readings: Vec<Reading>,
    /// Block after block.
    weights: Vec<f32>,
}

impl Guide {
    /// One that rates all rows alike.
    pub fn new(pool: &Pool) -> Self {
        let (centres, scales) = View::standard(pool.summary()).affine();
        let (mut dense, mut sparse) = (0, centres.len());
        let mut readings = Vec::new();
        for block in pool.features().blocks() {
            let columns = block.matrix.columns();
            if let Matrix::Dense(_) = block.matrix {
                let lanes =
                    |all: &[f32]| all[dense..][..columns].chunks(LANES).map(padded).collect::<Vec<_>>();
                readings.push(Reading::Dense(lanes(&centres).into_iter().zip(lanes(&scales)).collect()));
                dense += columns;
            } else {
                let slots = columns.next_power_of_two().min(SLOTS);
                readings.push(Reading::Sparse { scale: scales[sparse], slots });
                sparse += 1;
            }
        }
        Self { weights: vec![0.0; readings.iter().map(Reading::size).sum()], readings }
    }

    /// Moves the weights towards these ratings of the tile's rows.
    pub fn learn(&mut self, tile: Tile<'_>, ratings: &[f32]) -> Result<()> {
        let (targets, readings) = (standardised(ratings), &self.readings);
        minimise(&mut self.weights, Stop { gradient: 1e-3, evaluations: EVALUATIONS }, |weights, gradient| {
            let mut errors = scores(readings, weights, tile);
            errors.iter_mut().zip(&targets).for_each(|(error, target)| *error -= target);
            // Only the order matters, so any constant error is forgiven.
            let mean = errors.iter().sum::<f32>() / errors.len() as f32;
            errors.iter_mut().for_each(|error| *error -= mean);
            gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope = RIDGE * weight);
            let mut rest = gradient;
            for (reading, block) in readings.iter().zip(tile.features.blocks()) {
                let sums;
                (sums, rest) = rest.split_at_mut(reading.size());
                vectorised(
                    #[inline(always)]
                    || reading.add_terms(&block.matrix, tile.rows, &errors, sums),
                );
            }
            let squares = |values: &[f32]| values.iter().map(|&value| f64::from(value * value)).sum::<f64>();
            Ok(0.5 * (squares(&errors) + f64::from(RIDGE) * squares(weights)))
        })
    }

    /// Higher where the rating should be.
    pub fn score(&self, tile: Tile<'_>) -> Vec<f32> {
        scores(&self.readings, &self.weights, tile)
    }
}

fn scores(readings: &[Reading], mut weights: &[f32], tile: Tile<'_>) -> Vec<f32> {
    let mut sums = vec![0.0; tile.len()];
    for (reading, block) in readings.iter().zip(tile.features.blocks()) {
        let own;
        (own, weights) = weights.split_at(reading.size());
        vectorised(
            #[inline(always)]
            || reading.add_scores(&block.matrix, tile.rows, own, &mut sums),
        );
    }
    sums
}

/// With variance 1, once the poorest and any that are not finite have been brought within the rest.
fn standardised(ratings: &[f32]) -> Vec<f32> {
    let mut sorted: Vec<f32> = ratings.iter().copied().filter(|rating| rating.is_finite()).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let [low, high] = [sorted.get((HOPELESS * sorted.len() as f64) as usize), sorted.last()]
        .map(|end| end.copied().unwrap_or(0.0));
    let held: Vec<f64> = ratings.iter().map(|rating| rating.max(low).min(high).into()).collect();
    let (mean, deviation) = moments(&held);
    held.into_iter().map(|value| ((value - mean) / deviation.max(f64::MIN_POSITIVE)) as f32).collect()
}

impl Reading {
    /// The number of its weights.
    fn size(&self) -> usize {
        match self {
            Self::Dense(lanes) => lanes.len() * DEGREE * LANES,
            Self::Sparse { slots, .. } => *slots,
        }
    }

    /// Adds each row's weighted terms to its sum.
    #[inline(always)]
    fn add_scores(&self, matrix: &Matrix, rows: &[RowId], weights: &[f32], sums: &mut [f32]) {
        for (row, sum) in rows.iter().zip(sums) {
            let mut lanes = [[0.0; LANES]; DEGREE];
            self.for_each_term(
                (matrix, *row),
                &mut lanes,
                #[inline(always)]
                |lanes, first, terms| {
                    let weights = &weights[first..][..DEGREE * LANES];
                    for power in 0..DEGREE {
                        for at in 0..LANES {
                            lanes[power][at] += terms[power][at] * weights[power * LANES + at];
                        }
                    }
                },
                #[inline(always)]
                |lanes, at, slot, term| lanes[0][at] += term * weights[slot],
            );
            let whole: Lane = std::array::from_fn(|at| lanes.iter().map(|lane| lane[at]).sum());
            *sum += whole.iter().sum::<f32>();
        }
    }

    /// The transpose: adds each row's terms, times its amount, to the weights' sums.
    #[inline(always)]
    fn add_terms(&self, matrix: &Matrix, rows: &[RowId], amounts: &[f32], sums: &mut [f32]) {
        for (row, &amount) in rows.iter().zip(amounts) {
            self.for_each_term(
                (matrix, *row),
                sums,
                #[inline(always)]
                |sums, first, terms| {
                    let sums = sums[first..][..DEGREE * LANES].iter_mut();
                    sums.zip(terms.as_flattened()).for_each(|(sum, term)| *sum += amount * term);
                },
                #[inline(always)]
                |sums, _, slot, term| sums[slot] += amount * term,
            );
        }
    }

    /// Shows a dense row's terms a lane of columns at a time, with the position of their first weight; or a
    /// sparse row's one by one, with a position in a lane and that of their weight.
    #[inline(always)]
    fn for_each_term<S: ?Sized>(
        &self,
        (matrix, row): (&Matrix, RowId),
        state: &mut S,
        on_dense: impl Fn(&mut S, usize, [Lane; DEGREE]),
        on_sparse: impl Fn(&mut S, usize, usize, f32),
    ) {
        match (self, matrix) {
            (Self::Dense(scalings), Matrix::Dense(dense)) => {
                let (whole, rest) = dense.row(row.index()).as_chunks::<LANES>();
                for (at, (values, scaling)) in whole.iter().zip(scalings).enumerate() {
                    on_dense(state, at * DEGREE * LANES, powers(values, scaling));
                }
                if let Some(scaling) = scalings.get(whole.len()) {
                    on_dense(state, whole.len() * DEGREE * LANES, powers(&padded(rest), scaling));
                }
            }
            (&Self::Sparse { scale, slots }, Matrix::Sparse(sparse)) => {
                let (columns, values) = sparse.row(row.index());
                let (columns, values) = (columns.as_chunks::<LANES>(), values.as_chunks::<LANES>());
                for (columns, values) in columns.0.iter().zip(values.0) {
                    for at in 0..LANES {
                        on_sparse(state, at, columns[at] as usize & (slots - 1), scale * values[at]);
                    }
                }
                for (&column, &value) in columns.1.iter().zip(values.1) {
                    on_sparse(state, 0, column as usize & (slots - 1), scale * value);
                }
            }
            _ => {}
        }
    }
}

/// Hermite's polynomials, which are uncorrelated on a normal column, and smaller with each degree.
#[inline(always)]
fn powers(values: &Lane, (centres, scales): &(Lane, Lane)) -> [Lane; DEGREE] {
    let mut terms = [[0.0; LANES]; DEGREE];
    for at in 0..LANES {
        let value = (values[at] - centres[at]) * scales[at];
        let held = value.clamp(-REACH.1, REACH.1);
        let square = held * held;
        terms[0][at] = value.clamp(-REACH.0, REACH.0);
        terms[1][at] = 0.5 * square;
        terms[2][at] = 0.2 * held * (square - 3.0);
        terms[3][at] = 0.07 * square * (square - 6.0);
    }
    terms
}

#[inline(always)]
fn padded(values: &[f32]) -> Lane {
    std::array::from_fn(|at| values.get(at).copied().unwrap_or(0.0))
}
