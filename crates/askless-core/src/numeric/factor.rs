//! Factorisations of positive definite matrices, in `f64` and on one thread each.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, MatRef, Par, Side};
use serde::{Deserialize, Serialize};

use super::Grid;
use crate::{Error, Result};

/// A grid's lines as the columns of a matrix.
pub(crate) fn to_matrix(grid: &Grid) -> Mat<f64> {
    let mut matrix = Mat::zeros(grid.width(), grid.height());
    for (column, line) in grid.lines().enumerate() {
        matrix
            .col_as_slice_mut(column)
            .iter_mut()
            .zip(line)
            .for_each(|(entry, &value)| *entry = value.into());
    }
    matrix
}

/// The eigenvalues, ascending, and eigenvectors of a symmetric matrix.
pub(crate) fn eigen(matrix: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let parts =
        matrix.self_adjoint_eigen(Side::Lower).map_err(|_| Error::Numerical("no eigenvalues were found"))?;
    Ok((parts.S().column_vector().iter().copied().collect(), parts.U().to_owned()))
}

/// M = L⁻¹ for the Cholesky factor L of a matrix G, so that G⁻¹ = MᵀM.
///
/// Kept in place of L because it grows by products alone, and gives the diagonal of G⁻¹, which
/// leave-one-out needs, in O(n²).
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Triangle", from = "Triangle")]
pub(crate) struct InverseFactor(Mat<f64>);

impl InverseFactor {
    /// Factorises G, of which only the lower triangle is read.
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        let factor = matrix.llt(Side::Lower).map_err(|_| Error::Numerical("a kernel matrix is singular"))?;
        let mut inverse = Mat::zeros(matrix.nrows(), matrix.nrows());
        invert_lower_triangular(inverse.as_mut(), factor.L(), Par::Seq);
        Ok(Self(inverse))
    }

    pub fn size(&self) -> usize {
        self.0.nrows()
    }

    /// Grows G by `columns`, which hold the new columns from top to bottom. Cost: O(n²) a column.
    pub fn append(&mut self, columns: MatRef<'_, f64>) -> Result<()> {
        let (old, new) = (self.size(), columns.ncols());
        let (cross, corner) = columns.split_at_row(old);
        let reach = self.whiten(cross);
        let corner = Self::new((corner - reach.transpose() * &reach).as_ref())?;
        let below = corner.whiten(self.multiply(reach.as_ref(), true).transpose());
        self.0.resize_with(old + new, old + new, |row, column| match (row < old, column < old) {
            (true, _) => 0.0,
            (false, true) => -below[(row - old, column)],
            (false, false) => corner.0[(row - old, column - old)],
        });
        Ok(())
    }

    /// M times `right`.
    pub fn whiten(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(right, false)
    }

    /// G⁻¹ times `right`.
    pub fn solve(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(self.whiten(right).as_ref(), true)
    }

    /// α = G⁻¹y for each line y of `targets`, and the leave-one-out predictions yᵢ − αᵢ/(G⁻¹)ᵢᵢ.
    pub fn solve_leaving_out(&self, targets: &Grid) -> (Mat<f64>, Grid) {
        self.solve_with_diagonal(targets, &self.inverse_diagonal())
    }

    /// The same, where the diagonal of G⁻¹ is known.
    pub fn solve_with_diagonal(&self, targets: &Grid, diagonal: &[f64]) -> (Mat<f64>, Grid) {
        let alpha = self.solve(to_matrix(targets).as_ref());
        let left_out = |line, at| targets.line(line)[at] - (alpha[(at, line)] / diagonal[at]) as f32;
        let left_out = Grid::from_fn(targets.height(), targets.width(), left_out);
        (alpha, left_out)
    }

    /// The diagonal of G⁻¹.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        (0..self.size())
            .map(|column| self.0.col(column).subrows(column, self.size() - column).squared_norm_l2())
            .collect()
    }

    /// ln |G|.
    pub fn log_determinant(&self) -> f64 {
        (0..self.size()).map(|at| -2.0 * self.0[(at, at)].ln()).sum()
    }

    /// The lower triangle of G⁻¹.
    pub fn lower_inverse(&self) -> Mat<f64> {
        let mut inverse = Mat::zeros(self.size(), self.size());
        let (lower, upper) = (BlockStructure::TriangularLower, BlockStructure::TriangularUpper);
        matmul(
            inverse.as_mut(),
            lower,
            Accum::Replace,
            self.0.transpose(),
            upper,
            &self.0,
            lower,
            1.0,
            Par::Seq,
        );
        inverse
    }

    /// Mᵀ in `f32`, a line for each column of M.
    pub fn transposed(&self) -> Grid {
        Grid::from_fn(self.size(), self.size(), |column, row| self.0[(row, column)] as f32)
    }

    /// M, or its transpose, times `right`.
    pub fn multiply(&self, right: MatRef<'_, f64>, transposed: bool) -> Mat<f64> {
        let (left, structure) = match transposed {
            true => (self.0.transpose(), BlockStructure::TriangularUpper),
            false => (self.0.as_ref(), BlockStructure::TriangularLower),
        };
        let (mut product, whole) = (Mat::zeros(self.size(), right.ncols()), BlockStructure::Rectangular);
        matmul(product.as_mut(), whole, Accum::Replace, left, structure, right, whole, 1.0, Par::Seq);
        product
    }
}

/// Each column from the diagonal down.
#[derive(Serialize, Deserialize)]
struct Triangle(Vec<Vec<f64>>);

impl From<InverseFactor> for Triangle {
    fn from(factor: InverseFactor) -> Self {
        Self((0..factor.size()).map(|column| factor.0.col_as_slice(column)[column..].to_vec()).collect())
    }
}

impl From<Triangle> for InverseFactor {
    fn from(Triangle(columns): Triangle) -> Self {
        let entry = |row: usize, column: usize| columns[column].get(row.checked_sub(column)?).copied();
        Self(Mat::from_fn(columns.len(), columns.len(), |row, column| entry(row, column).unwrap_or(0.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_equals_factorising_afresh() {
        let near = |row: usize, column: usize| (-(row as f64 - column as f64).abs() / 5.0).exp();
        let matrix = Mat::from_fn(30, 30, near);
        let mut grown = InverseFactor::new(matrix.submatrix(0, 0, 20, 20)).unwrap();
        grown.append(matrix.submatrix(0, 20, 21, 1)).unwrap();
        grown.append(matrix.submatrix(0, 21, 30, 9)).unwrap();
        let identity = Mat::<f64>::identity(30, 30);
        let inverse = grown.solve(identity.as_ref());
        assert!((&inverse * &matrix - identity).norm_max() < 1e-10);
        let diagonal = grown.inverse_diagonal();
        assert!((0..30).all(|index| (diagonal[index] - inverse[(index, index)]).abs() < 1e-10));
    }
}
