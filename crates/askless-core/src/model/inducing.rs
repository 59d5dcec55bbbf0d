//! Kernel least squares over m centres (the subset of regressors), for more answers than an exact
//! solution can take.
//!
//! With C the kernel between centres and answers, it solves (CCᵀ + λKₘₘ) α = Cy. New answers add to
//! those sums. Cost: O(m²) an answer and O(m³) a solution.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numeric::{InverseFactor, to_matrix};
use crate::{Grid, Interrupt, Result};

/// Answers taken in at a time.
const STEP: usize = 512;
/// Sums kept apart, so that threads can share the work. Fixed, so that they do not change the result.
const SHARES: usize = 4;
/// The share of its diagonal added to the centres' own kernel, which near-duplicates would make singular.
const JITTER: f64 = 5e-4;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Inducing {
    size: usize,
    /// The lower triangle of CCᵀ + λKₘₘ, column after column.
    normal: Vec<f64>,
    /// Cy, column after column.
    right: Vec<f64>,
    /// For each answer taken in, its weight in its own prediction.
    leverages: Vec<f32>,
}

impl Inducing {
    /// Starts with no answers, from the kernel between the centres.
    pub fn new(mut own: Mat<f64>, ridge: f64, outputs: usize) -> Self {
        let size = own.nrows();
        (0..size).for_each(|at| own[(at, at)] *= 1.0 + JITTER);
        let normal = own.col_iter().flat_map(|column| column.iter().map(|value| ridge * value)).collect();
        Self { size, normal, right: vec![0.0; size * outputs], leverages: Vec::new() }
    }

    /// Takes in the answers not yet seen, and returns α. `cross(positions)` has a column of C for each.
    /// The leverages of older answers are left a little high.
    pub fn extend(
        &mut self,
        targets: &Grid,
        interrupt: &Interrupt,
        cross: impl Fn(&[usize]) -> Mat<f64> + Sync,
    ) -> Result<Mat<f64>> {
        let (size, outputs) = (self.size, targets.height());
        let new: Vec<usize> = (self.leverages.len()..targets.width()).collect();
        let sums = |share: &[usize]| {
            let (mut normal, mut right) = (Mat::zeros(size, size), Mat::zeros(size, outputs));
            for step in share.chunks(STEP) {
                interrupt.check()?;
                let (cross, whole, lower) =
                    (cross(step), BlockStructure::Rectangular, BlockStructure::TriangularLower);
                matmul(
                    &mut normal,
                    lower,
                    Accum::Add,
                    &cross,
                    whole,
                    cross.transpose(),
                    whole,
                    1.0,
                    Par::Seq,
                );
                right += &cross * to_matrix(&targets.select(step));
            }
            Ok((normal, right))
        };
        let shares = new.par_chunks(new.len().div_ceil(SHARES).max(STEP));
        for (normal, right) in shares.map(sums).collect::<Result<Vec<_>>>()? {
            let mut total = MatMut::from_column_major_slice_mut(&mut self.normal, size, size);
            total += normal;
            let mut total = MatMut::from_column_major_slice_mut(&mut self.right, size, outputs);
            total += right;
        }
        let factor = self.factor()?;
        let leverages = |step: &[usize]| {
            interrupt.check()?;
            let whitened = factor.whiten(cross(step).as_ref());
            Ok(whitened.col_iter().map(|column| column.squared_norm_l2() as f32).collect())
        };
        let leverages: Vec<Vec<f32>> = new.par_chunks(STEP).map(leverages).collect::<Result<_>>()?;
        self.leverages.extend(leverages.concat());
        Ok(factor.solve(MatRef::from_column_major_slice(&self.right, size, outputs)))
    }

    pub fn factor(&self) -> Result<InverseFactor> {
        InverseFactor::new(MatRef::from_column_major_slice(&self.normal, self.size, self.size))
    }

    /// Each answer's leave-one-out outputs, (f − hy)/(1 − h) for its fitted outputs f and leverage h.
    pub fn left_out(&self, fitted: &Grid, targets: &Grid) -> Grid {
        Grid::from_fn(targets.height(), targets.width(), |output, at| {
            let leverage = self.leverages[at].min(0.99);
            (fitted.line(output)[at] - leverage * targets.line(output)[at]) / (1.0 - leverage)
        })
    }
}
