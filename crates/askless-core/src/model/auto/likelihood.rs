//! How answers bear on a Gaussian process. Either way, each becomes a target with Gaussian noise.
//!
//! Two classes have the probit likelihood, by parallel expectation propagation (Rasmussen and
//! Williams 2006, section 3.6): an answer far on its own side then pulls on nothing, and one in an
//! overlap is not forced. More classes are fitted by least squares, so that all share one
//! factorisation; a probit for each class against the rest was no more accurate.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::numeric::{InverseFactor, to_matrix};
use crate::{Grid, Interrupt, Result, Tile, Training};

/// The share of the way that a sweep moves each site. Whole steps oscillate.
const DAMPING: f64 = 0.7;
/// The share of the diagonal added to it, to cover the rounding of `f32` kernels.
const JITTER: f64 = 1e-4;
/// The noise of an answer on the boundary, under the probit.
const BOUNDARY_NOISE: f64 = 2.0;

/// Answers as a process reads them.
pub(crate) struct Observed<'a> {
    pub tile: Tile<'a>,
    /// A line for each output, with about mean 0 and variance 1.
    pub targets: Grid,
    pub interrupt: &'a Interrupt,
}

impl<'a> Observed<'a> {
    /// Two classes are −1 and 1. More have an output each.
    pub fn classes(training: &Training<'a>) -> Self {
        let classes = training.class_count as f32;
        let targets = match training.class_count {
            2 => training.signs(),
            count => Grid::from_fn(count, training.rows.len(), |class, at| {
                (classes * f32::from(training.classes[at] == class as u32) - 1.0) / (classes - 1.0).sqrt()
            }),
        };
        Self { tile: training.tile(), targets, interrupt: training.interrupt }
    }
}

/// The Gaussian that stands in for one answer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Site {
    noise: f64,
    target: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Likelihood {
    Probit(Vec<Site>),
    Squares { log_noise: f32 },
}

/// The posterior, for G = covariance + noise.
pub(crate) struct Solution {
    pub factor: InverseFactor,
    /// G⁻¹ × targets, a column for each output.
    pub alpha: Mat<f64>,
    /// A line for each output.
    pub left_out: Grid,
}

impl Likelihood {
    /// The noise of the answer at a position; beyond the last, of one still awaited.
    pub fn noise(&self, position: usize) -> f64 {
        match self {
            Self::Probit(sites) => sites.get(position).map_or(BOUNDARY_NOISE, |site| site.noise),
            Self::Squares { log_noise } => f64::from(log_noise.exp()),
        }
    }

    /// The usual factor from outputs to log odds.
    pub fn sharpness(&self, classes: usize) -> f32 {
        match self {
            Self::Probit(_) => 1.2,
            Self::Squares { .. } if classes == 2 => 3.0,
            Self::Squares { .. } => 6.0 / (classes as f32).sqrt(),
        }
    }

    /// Factorises `covariance` plus the noise of the answers at `positions`.
    pub fn factor(&self, covariance: &Grid, positions: impl Iterator<Item = usize>) -> Result<InverseFactor> {
        InverseFactor::new(with_noise(covariance, positions.map(|position| self.noise(position))).as_ref())
    }

    /// How many sweeps settle the sites once there are `count` answers: fewer, the fewer are new.
    pub fn sweeps_for(&self, count: usize, lasting: bool) -> usize {
        match self {
            Self::Probit(sites) if sites.is_empty() => 6,
            Self::Probit(sites) if count == sites.len() + 1 || !lasting => 2,
            _ => 3,
        }
    }

    /// Solves `sweeps` times, moving the sites after each. Least squares needs only one.
    pub fn solve(&mut self, covariance: &Grid, observed: &Observed<'_>, sweeps: usize) -> Result<Solution> {
        observed.interrupt.check()?;
        let (count, sign) = (observed.tile.len(), |at: usize| f64::from(observed.targets.line(0)[at]));
        if let Self::Probit(sites) = self {
            sites.extend(
                (sites.len()..count).map(|at| Site { noise: BOUNDARY_NOISE, target: 1.5 * sign(at) }),
            );
        }
        let factor = self.factor(covariance, 0..count)?;
        let Self::Probit(sites) = self else {
            let (alpha, left_out) = factor.solve_leaving_out(&observed.targets);
            return Ok(Solution { factor, alpha, left_out });
        };
        let (targets, precisions) =
            (Grid::from_fn(1, count, |_, at| sites[at].target as f32), factor.inverse_diagonal());
        let (alpha, left_out) = factor.solve_with_diagonal(&targets, &precisions);
        for (at, site) in sites.iter_mut().enumerate() {
            site.approach(
                sign(at),
                left_out.line(0)[at].into(),
                (1.0 / precisions[at] - site.noise).max(1e-6),
            );
        }
        if sweeps > 1 {
            self.solve(covariance, observed, sweeps - 1)
        } else {
            Ok(Solution { factor, alpha, left_out })
        }
    }
}

/// A column for each line of `covariance`, with the noises added down the diagonal that ends at its last corner.
pub(crate) fn with_noise(covariance: &Grid, noises: impl Iterator<Item = f64>) -> Mat<f64> {
    let (mut matrix, above) = (to_matrix(covariance), covariance.width() - covariance.height());
    for (at, noise) in noises.enumerate() {
        matrix[(above + at, at)] += JITTER * matrix[(above + at, at)] + noise;
    }
    matrix
}

impl Site {
    /// Moves towards the site that matches the probit's moments, given the mean and variance that
    /// the other answers imply here.
    fn approach(&mut self, sign: f64, mean: f64, variance: f64) {
        let spread = (1.0 + variance).sqrt();
        let z = sign * mean / spread;
        // φ(z)/Φ(z), which tends to −z where both underflow.
        let ratio = match z < -20.0 {
            true => -z - 1.0 / z,
            false => {
                (2.0 / std::f64::consts::PI).sqrt() * (-z * z / 2.0).exp()
                    / libm::erfc(-z / std::f64::consts::SQRT_2)
            }
        };
        let curvature = (ratio * (z + ratio)).clamp(1e-5, 1.0) / (1.0 + variance);
        let (noise, target) = (1.0 / curvature - variance, mean + sign * ratio / spread / curvature);
        let (new, old) = (DAMPING / noise, (1.0 - DAMPING) / self.noise);
        *self = Self { noise: 1.0 / (new + old), target: (new * target + old * self.target) / (new + old) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_settled_site_gives_the_moments_found_by_quadrature() {
        for (sign, mean, variance) in [(1.0, 0.3, 2.0), (-1.0, 1.5, 0.5), (1.0, 2.0, 4.0)] {
            let mut site = Site { noise: 2.0, target: 0.0 };
            (0..40).for_each(|_| site.approach(sign, mean, variance));
            let density =
                |f: f64| (-(f - mean).powi(2) / variance / 2.0).exp() * libm::erfc(-sign * f / 2f64.sqrt());
            let moment = |power| {
                (-2000..2000)
                    .map(|step| f64::from(step) / 100.0)
                    .map(|f| f.powi(power) * density(f))
                    .sum::<f64>()
            };
            let (first, second) = (moment(1) / moment(0), moment(2) / moment(0));
            let precision = 1.0 / variance + 1.0 / site.noise;
            assert!(((mean / variance + site.target / site.noise) / precision - first).abs() < 1e-6);
            assert!((1.0 / precision - (second - first * first)).abs() < 1e-6);
        }
    }
}
