//! A posterior with finitely many directions: f(x) = m(x) + φ(x) · w, for standard normal weights w.

use faer::{ColRef, Mat};

use super::{Outlook, Posterior, Pull};
use crate::numeric::inner;
use crate::regression::domain::{Axis, Sites};

/// The step of the central differences. The functions are in `f32`, and some are not smooth.
const STEP: f64 = 1e-3;

pub(super) struct LowRank<F> {
    pub axes: Vec<Axis>,
    /// Gives m, and a column φ, for each site.
    pub functions: F,
    pub noise: f64,
}

impl<F: Fn(&Sites) -> (Vec<f64>, Mat<f64>) + Send + Sync> Posterior for LowRank<F> {
    fn mean(&self, sites: &Sites) -> Vec<f64> {
        (self.functions)(sites).0
    }

    fn at(&self, sites: &Sites) -> Outlook {
        let (mean, features) = (self.functions)(sites);
        let variance = features.col_iter().map(|column| column.squared_norm_l2()).collect();
        let placed = Sites::new(Mat::zeros(sites.len(), 0));
        Outlook { mean, variance, noise: vec![self.noise; sites.len()], placed, points: Vec::new(), features }
    }

    fn covariance(&self, rows: &Outlook, columns: &Outlook) -> Mat<f64> {
        rows.features.transpose() * &columns.features
    }

    fn gradient(&self, site: &Sites, outlook: &Outlook, pull: &Pull<'_>) -> Vec<f64> {
        let weights: Vec<f64> = pulled_features(outlook, pull).col(0).iter().copied().collect();
        let moved = |row: usize, axis: usize| match row / 2 == axis && self.axes[axis].is_number() {
            true => site.0[(0, axis)] + [STEP, -STEP][row % 2],
            false => site.0[(0, axis)],
        };
        let (mean, features) =
            (self.functions)(&Sites::new(Mat::from_fn(2 * site.width(), site.width(), moved)));
        let sum = |row: usize| pull.mean * mean[row] + inner(&weights, features.col_as_slice(row));
        (0..site.width()).map(|axis| (sum(2 * axis) - sum(2 * axis + 1)) / (2.0 * STEP)).collect()
    }
}

/// The derivative, by one site's features, of the pull on their inner products.
pub(super) fn pulled_features(outlook: &Outlook, pull: &Pull<'_>) -> Mat<f64> {
    let mut sum = &outlook.features * (2.0 * pull.variance);
    for (other, weights) in pull.others {
        sum += &other.features * ColRef::from_slice(weights).as_mat();
    }
    sum
}
