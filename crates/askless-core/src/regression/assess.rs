//! What `status` says of a surrogate: its error, its level set and what it is sensitive to.

use rayon::prelude::*;

use super::Space;
use super::calibration::Calibration;
use super::domain::{Domain, Sites};
use super::surrogate::Surrogate;
use crate::numeric::{moments, sobol};
use crate::{Interrupt, Result};

/// Sites that stand for the region of interest.
pub(super) const SAMPLE: usize = 2048;
/// With fewer errors made before their answers, there is no estimate.
const LEAST_CHECKS: usize = 2;

/// One output's surrogate in plain words and figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// What it relies on.
    pub relies_on: String,
    /// Its error over the region of interest; `None` while the answers are too few to say.
    pub error: Option<ErrorEstimate>,
    /// The standard deviation of an answer's noise, over the region.
    pub noise: f64,
    /// The positions of answers so far from the rest that they were left out.
    pub wild: Vec<usize>,
    /// How the region lies about the threshold, if there is one.
    pub level: Option<Level>,
}

/// A root mean squared error, in the output's units. It is an estimate, not a bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorEstimate {
    /// The best guess.
    pub estimate: f64,
    /// The lower end of a rough interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The guess as a share of the output's standard deviation over the region.
    pub relative: f64,
}

impl ErrorEstimate {
    /// The error over pairs of a true value and its prediction, of which two or more must be finite.
    pub fn measured(pairs: &[(f64, f64)]) -> Option<Self> {
        let finite = pairs.iter().filter(|(truth, _)| truth.is_finite());
        let (truths, errors): (Vec<f64>, Vec<f64>) =
            finite.map(|(truth, value)| (*truth, value - truth)).unzip();
        let (estimate, count) = (root_mean_square(errors.iter().copied()), errors.len() as f64);
        let squares: Vec<f64> =
            errors.iter().map(|error| (error / estimate.max(f64::MIN_POSITIVE)).powi(2)).collect();
        // The delta method on the logarithm, with at least the spread that normal errors would have.
        let doubt =
            (crate::stop::Estimate::REACH * moments(&squares).1.max(2f64.sqrt()) / 2.0 / count.sqrt()).exp();
        let relative = estimate / moments(&truths).1.max(1e-12 * estimate).max(f64::MIN_POSITIVE);
        (errors.len() >= LEAST_CHECKS).then_some(Self {
            estimate,
            low: estimate / doubt,
            high: estimate * doubt,
            relative,
        })
    }
}

/// Shares of the region of interest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// Expected to be above the threshold.
    pub above: f64,
    /// Expected to be predicted on the wrong side of it.
    pub misjudged: f64,
}

/// One input's Sobol indices: shares of the output's variance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensitivity {
    /// Due to this input alone.
    pub first_order: f64,
    /// Due to it alone or together with others.
    pub total: f64,
}

impl Assessment {
    pub(super) fn new(
        surrogate: &Surrogate,
        calibration: Calibration,
        region: &Sites,
        threshold: Option<f64>,
        wild: Vec<usize>,
    ) -> Self {
        let predictions = surrogate.predict(region, threshold, calibration);
        let estimate = root_mean_square(predictions.iter().map(|prediction| prediction.deviation));
        let spread = moments(&predictions.iter().map(|prediction| prediction.value).collect::<Vec<_>>()).1;
        // The sampling error of the calibration, and an allowance for its being of older models.
        let doubt = (0.25 + 1.5 / (calibration.checks as f64).sqrt()).exp();
        let error = (calibration.checks >= LEAST_CHECKS).then(|| ErrorEstimate {
            estimate,
            low: estimate / doubt,
            high: estimate * doubt,
            relative: estimate / spread.hypot(estimate).max(f64::MIN_POSITIVE),
        });
        let (best, count) = (&surrogate.members[0], predictions.len() as f64);
        let outlook = best.posterior.at(region);
        let noises =
            outlook.noise.iter().zip(&outlook.mean).map(|(noise, &mean)| noise.sqrt() * best.warp.unit(mean));
        let chances = || predictions.iter().filter_map(|prediction| prediction.exceeds);
        let level = threshold.map(|_| Level {
            above: chances().sum::<f64>() / count,
            misjudged: chances().map(|chance| chance.min(1.0 - chance)).sum::<f64>() / count,
        });
        Self { relies_on: surrogate.describe(), error, noise: root_mean_square(noises), wild, level }
    }
}

fn root_mean_square(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let root = (values.len() as f64).sqrt();
    values.fold(0.0, |sum, value| sum.hypot(value / root))
}

/// The indices of the surrogate's best guess over a space, from Sobol points.
pub(super) fn sensitivities(
    surrogate: &Surrogate,
    domain: &Domain,
    space: &Space,
    seed: u64,
    interrupt: &Interrupt,
) -> Result<Vec<Sensitivity>> {
    let sample = |first: usize| {
        let point = |index: u64| domain.typical_point(space, |input| sobol(seed, index, first + 2 * input));
        domain.point_sites(&(0..SAMPLE as u64).map(point).collect::<Vec<_>>())
    };
    let (a, b) = (sample(0), sample(1));
    let mixed = |input: usize| {
        let mut mixed = a.clone();
        mixed.0.col_as_slice_mut(input).copy_from_slice(b.column(input));
        mixed
    };
    indices(surrogate, [&a, &b], (0..space.inputs().len()).into_par_iter().map(mixed), interrupt)
}

/// From two samples A and B and each mixture ABᵢ, which takes input i from B: the first order by
/// Saltelli et al. (2010), and the total by Jansen (1999).
pub(super) fn indices(
    surrogate: &Surrogate,
    [a, b]: [&Sites; 2],
    mixtures: impl ParallelIterator<Item = Sites>,
    interrupt: &Interrupt,
) -> Result<Vec<Sensitivity>> {
    let (at_a, at_b) = rayon::join(|| surrogate.values(a), || surrogate.values(b));
    let (mean, spread) = moments(&[&at_a[..], &at_b].concat());
    let index = |mixed: Sites| {
        interrupt.check()?;
        let (mut first_order, mut total) = (0.0, 0.0);
        for (at, value) in
            surrogate.values(&mixed).into_iter().enumerate().filter(|_| spread > 1e-12 * mean.abs())
        {
            let change = (value - at_a[at]) / spread.max(f64::MIN_POSITIVE);
            first_order += (at_b[at] - mean) / spread.max(f64::MIN_POSITIVE) * change / a.len() as f64;
            total += 0.5 * change * change / a.len() as f64;
        }
        let total = f64::min(total, 1.0);
        Ok(Sensitivity { first_order: first_order.clamp(0.0, total), total })
    };
    mixtures.map(index).collect()
}
