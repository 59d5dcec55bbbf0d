//! A linear support vector machine on one block, by dual coordinate descent (Hsieh et al. 2008).
//!
//! It minimises ‖w‖²/2 + b²/2 + Σ cᵢ max(0, 1 − yᵢ(w·xᵢ + b))². Each step solves for one answer's multiplier
//! exactly, so new answers, and new costs, carry on from the last solution. The weights are kept on the raw
//! columns, and the pool is read where it lies. Cost: O(a row's stored values) a step.

use serde::{Deserialize, Serialize};

use crate::geometry::View;
use crate::numeric::{dot, vectorised};
use crate::{Matrix, Pool, RowId};

/// Decisions are held within this many margins, so that a wild value in one row cannot outweigh the rest.
const LIMIT: f32 = 8.0;
/// An answer whose size is this many times the usual is passed over, or the plane would bend to it alone.
const OUTLANDISH: f32 = 1e3;

/// How a block is centred, and scaled to a total variance of 1.
#[derive(Serialize, Deserialize)]
pub(super) struct Scaling {
    /// Of the dense columns; a sparse block is not centred.
    centres: Vec<f32>,
    /// The square of each dense column's scale, or of a sparse block's one scale.
    squares: Vec<f32>,
}

impl Scaling {
    pub fn new(pool: &Pool, block: usize) -> Self {
        let view = View::standard(&pool.summary().only(&[block]));
        let (centres, scales) = view.affine();
        Self { centres, squares: scales.into_iter().map(|scale| scale * scale / view.variance()).collect() }
    }

    /// The squared length of a scaled row, with the 1 that the bias multiplies.
    pub fn size(&self, matrix: &Matrix, row: RowId) -> f32 {
        1.0 + match matrix {
            Matrix::Sparse(sparse) => {
                self.squares[0] * dot(sparse.row(row.index()).1, sparse.row(row.index()).1)
            }
            Matrix::Dense(dense) => {
                let columns = dense.row(row.index()).iter().zip(&self.centres).zip(&self.squares);
                columns.map(|((x, centre), square)| square * (x - centre) * (x - centre)).sum()
            }
        }
    }
}

/// One answer, as a machine sees it.
pub(super) struct Example {
    pub row: RowId,
    /// 1 or −1.
    pub sign: f32,
    /// 1/(2c), for the cost c of its error.
    pub slack: f32,
    /// Its [`Scaling::size`].
    pub size: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Plane {
    weights: Vec<f32>,
    /// The decision at the centre.
    bias: f32,
    /// The weights times the centres.
    shift: f32,
    /// For each answer.
    multipliers: Vec<f32>,
}

impl Plane {
    pub fn new(columns: usize) -> Self {
        Self { weights: vec![0.0; columns], bias: 0.0, shift: 0.0, multipliers: Vec::new() }
    }

    pub fn decision(&self, matrix: &Matrix, row: RowId) -> f32 {
        let product = match matrix {
            Matrix::Dense(dense) => dot(&self.weights, dense.row(row.index())),
            Matrix::Sparse(sparse) => {
                let (columns, values) = sparse.row(row.index());
                let ((columns, last_columns), (values, last_values)) =
                    (columns.as_chunks(), values.as_chunks());
                let term = |(&column, value): (&u32, &f32)| self.weights[column as usize] * value;
                // Four sums, so that no addition waits for the one before.
                let add = |sums: [f32; 4], (columns, values): (&[u32; 4], &[f32; 4])| {
                    std::array::from_fn(|lane| sums[lane] + term((&columns[lane], &values[lane])))
                };
                let sums = columns.iter().zip(values).fold([0.0; 4], add);
                sums.into_iter().chain(last_columns.iter().zip(last_values).map(term)).sum()
            }
        };
        let decision = product - self.shift + self.bias;
        if decision.is_nan() { 0.0 } else { decision.clamp(-LIMIT, LIMIT) }
    }

    /// Solves for the answer at this position, with the others held.
    pub fn step(&mut self, matrix: &Matrix, scaling: &Scaling, position: usize, example: &Example) {
        let &Example { row, sign, slack, size } = example;
        if size.is_nan() || size > OUTLANDISH {
            return;
        }
        if position >= self.multipliers.len() {
            self.multipliers.resize(position + 1, 0.0);
        }
        let old = self.multipliers[position];
        let slope = sign * self.decision(matrix, row) - 1.0 + slack * old;
        let new = (old - slope / (size + slack)).max(0.0);
        if new == old {
            return;
        }
        let change = sign * (new - old);
        (self.multipliers[position], self.bias) = (new, self.bias + change);
        match matrix {
            Matrix::Sparse(sparse) => {
                let ((columns, values), change) = (sparse.row(row.index()), change * scaling.squares[0]);
                columns
                    .iter()
                    .zip(values)
                    .for_each(|(&column, value)| self.weights[column as usize] += change * value);
            }
            Matrix::Dense(dense) => {
                let columns = dense.row(row.index()).iter().zip(&scaling.centres).zip(&scaling.squares);
                vectorised(
                    #[inline(always)]
                    || {
                        for (weight, ((x, centre), square)) in self.weights.iter_mut().zip(columns) {
                            *weight += change * (square * (x - centre));
                        }
                    },
                );
                self.shift = dot(&self.weights, &scaling.centres);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{dense_and_sparse, values};

    #[test]
    fn steps_reach_the_optimum_of_the_primal_problem() {
        let values: Vec<f32> = values(40, 7, 3).into_iter().map(|value| value.max(0.0)).collect();
        for features in dense_and_sparse(&values, 7) {
            let pool = Pool::new(features).unwrap();
            let (matrix, scaling) = (&pool.features().blocks()[0].matrix, Scaling::new(&pool, 0));
            let example = |row: RowId| {
                let sign = if values[7 * row.index()] > 0.4 || row.0 == 9 { 1.0 } else { -1.0 };
                Example { row, sign, slack: 1.5 - sign, size: scaling.size(matrix, row) }
            };
            let (examples, mut plane): (Vec<_>, _) =
                (RowId::range(0..40).into_iter().map(example).collect(), Plane::new(7));
            let mut random = crate::numeric::Random::new(0);
            for _ in 0..100 {
                random.shuffled(40).for_each(|at| plane.step(matrix, &scaling, at, &examples[at]));
            }
            // At the optimum each weight equals the pull of the errors on it.
            let pull = |at: usize| {
                let Example { row, sign, slack, .. } = examples[at];
                sign * (1.0 - sign * plane.decision(matrix, row)).max(0.0) / slack
            };
            assert!(((0..40).map(pull).sum::<f32>() - plane.bias).abs() < 1e-3);
            for (column, weight) in plane.weights.iter().enumerate() {
                let centre = scaling.centres.get(column).unwrap_or(&0.0);
                let square = scaling.squares.get(column).unwrap_or(&scaling.squares[0]);
                let total: f32 =
                    (0..40).map(|at| pull(at) * square * (values[7 * at + column] - centre)).sum();
                assert!((total - weight).abs() < 1e-3, "{total} {weight}");
            }
        }
    }
}
