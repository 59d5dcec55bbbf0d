//! Expectations under normal distributions, in logarithms where they underflow, and draws from them.

use std::f64::consts::TAU;

use faer::{Mat, Side};

use super::precise::normal_density;
use super::{Random, normal_below, normal_quantile, sobol};
use crate::{Error, Result};

/// Below this, an asymptotic series is exact to about 1e-9.
const TAIL: f64 = -25.0;
/// The nodes in one dimension, over so many deviations each way; and the nodes in several.
const LINE: (usize, f64) = (121, 6.0);
const CLOUD: u64 = 256;

/// E max(0, z − Z) for a standard normal Z.
pub(crate) fn improvement(z: f64) -> f64 {
    match z {
        ..-37.0 => 0.0,
        8.5.. => z,
        _ => normal_density(z) + z * normal_below(z),
    }
}

/// The logarithm of [`improvement`].
pub(crate) fn log_improvement(z: f64) -> f64 {
    let r = (z * z).recip();
    if z > TAIL {
        improvement(z).ln()
    } else {
        log_density(z) + (r * (1.0 - r * (3.0 - r * (15.0 - 105.0 * r)))).ln()
    }
}

/// The logarithm of [`normal_below`].
pub(crate) fn log_normal_below(z: f64) -> f64 {
    let r = (z * z).recip();
    if z > TAIL {
        normal_below(z).ln()
    } else {
        log_density(z) + ((1.0 - r * (1.0 - r * (3.0 - 15.0 * r))) / -z).ln()
    }
}

fn log_density(z: f64) -> f64 {
    -0.5 * (z * z + TAU.ln())
}

/// Columns drawn with this covariance and mean 0. The diagonal is raised as far as rounding requires.
pub(crate) fn normal_draws(mut covariance: Mat<f64>, count: usize, random: &mut Random) -> Result<Mat<f64>> {
    let size = covariance.nrows();
    let largest = (0..size).map(|at| covariance[(at, at)]).fold(1e-300, f64::max);
    for power in (-12..=6).step_by(2) {
        (0..size).for_each(|at| covariance[(at, at)] += largest * 10f64.powi(power));
        if let Ok(factor) = covariance.llt(Side::Lower) {
            return Ok(factor.L() * Mat::from_fn(size, count, |_, _| random.normal()));
        }
    }
    Err(Error::Numerical("a covariance is not positive"))
}

/// Nodes and weights for the expectation of a function, which may have kinks, of independent standard
/// normals: an even grid for one, and mirrored Sobol points for several.
pub(crate) struct Quadrature(Vec<(Vec<f64>, f64)>);

impl Quadrature {
    pub fn new(dimensions: usize) -> Self {
        let on_line = |at: usize| {
            let step = 2.0 * LINE.1 / (LINE.0 - 1) as f64;
            let z = step * at as f64 - LINE.1;
            (vec![z], step * normal_density(z))
        };
        let in_cloud = |at: u64| {
            let z = |dimension| normal_quantile(sobol(0, at / 2, dimension)) * [1.0, -1.0][at as usize % 2];
            ((0..dimensions).map(z).collect(), 1.0 / CLOUD as f64)
        };
        Self(if dimensions == 1 {
            (0..LINE.0).map(on_line).collect()
        } else {
            (0..CLOUD).map(in_cloud).collect()
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.0.iter().map(|(node, weight)| (&node[..], *weight))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tails_agree_with_the_direct_forms() {
        for z in [-25.001, -30.0, -36.0] {
            assert!((log_improvement(z) - improvement(z).ln()).abs() < 1e-7, "{z}");
            assert!((log_normal_below(z) - normal_below(z).ln()).abs() < 1e-7, "{z}");
        }
    }
}
