//! Several fidelities as one surrogate: recursive co-kriging (Le Gratiet and Garnier 2014).
//!
//! Each level is ρ times the level below, plus a difference that is modelled like any other output, with
//! its own kernel and noise. Where a level's answers are better explained alone, ρ is 0, and it has the very
//! model that it would have with no level below. So a useless cheap level spoils nothing.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::fit::{Answers, Fit};
use super::model::{Data, Estimator};
use super::surrogate::Surrogate;
use crate::Result;
use crate::numeric::{InverseFactor, inner, moments};

/// The most answers that ρ is estimated from, and with which a level may be found better alone.
const MOST: usize = 128;
/// With fewer answers, tuned models fit too well to be compared.
const TESTABLE: usize = 4;
/// By how many nats a level's tuned model alone must win.
const TRUST: f64 = 0.5;
/// The evidence, in nats, below which the level below is dropped, and above which it is proven.
const EVIDENCE: (f64, f64) = (-1.0, 2.0);
/// ρ is expected to be 1, give or take this.
const DOUBT: f64 = 1.0;

/// The level under a surrogate's own members.
pub(crate) struct Below {
    /// ρ.
    pub ratio: f64,
    pub surrogate: Arc<Surrogate>,
    /// Whether the answers show that it helps, so that it is worth spending more on.
    pub is_proven: bool,
}

impl Below {
    /// What it leaves unexplained of the answers. That is as smooth as any output, even where they seek an optimum.
    pub(super) fn differences<'a>(&self, answers: &Answers<'a>) -> Answers<'a> {
        let explained = self.surrogate.values(&answers.data.sites);
        let left = answers.data.values.iter().zip(explained).map(|(y, lower)| y - self.ratio * lower);
        let mut differences = answers.with_values(left.collect());
        differences.data.optimised = false;
        differences
    }
}

/// What is remembered of the levels below one, and of its difference from them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stack {
    pub lower: Fit,
    pub difference: Fit,
}

impl Stack {
    /// The surrogate of `answers`, given those of the `lower` level. `alone` is their fit without it.
    pub fn surrogate(
        &mut self,
        alone: &mut Fit,
        estimator: &dyn Estimator,
        answers: &Answers<'_>,
        lower: &Answers<'_>,
    ) -> Result<Surrogate> {
        let surrogate = Arc::clone(self.lower.surrogate(estimator, lower)?);
        let (ratio, evidence) = link(&answers.data, &surrogate.values(&answers.data.sites));
        let below = Below { ratio, surrogate, is_proven: evidence > EVIDENCE.1 };
        let differences = below.differences(answers);
        let mut is_useless = evidence < EVIDENCE.0;
        if !is_useless
            && (TESTABLE..=MOST).contains(&answers.data.len())
            && let Some(with) = self.difference.surprise(estimator, &differences)?
            && let Some(without) = alone.surprise(estimator, answers)?
        {
            is_useless = without + TRUST < with;
        }
        if is_useless {
            let dropped = Below { ratio: 0.0, is_proven: false, ..below };
            return Ok(alone.layer(estimator, answers)?.upon(dropped));
        }
        Ok(self.difference.layer(estimator, &differences)?.upon(below))
    }
}

/// The posterior mean of ρ, by generalised least squares over a grid of kernels for the difference; and the
/// logarithm of the Bayes factor against ρ = 0, which charges ρ for its freedom to fit by chance.
/// Plain least squares would mistake a trend in the difference for a change of scale.
fn link(data: &Data<'_>, lower: &[f64]) -> (f64, f64) {
    let first = data.len().saturating_sub(MOST);
    let (data, lower) = (data.select(&(first..data.len()).collect::<Vec<_>>()), &lower[first..]);
    let ((centre, spread), (lower_centre, lower_spread)) = (moments(&data.values), moments(lower));
    let (count, unit) = (data.len(), spread.max(lower_spread));
    if !lower_spread.is_normal() {
        return (1.0, 0.0);
    }
    let doubt = (DOUBT * (spread / lower_spread).clamp(1.0, 1e12)).powi(2);
    let columns = Mat::from_fn(count, 3, |at, column| {
        let below = (lower[at] - lower_centre) / unit;
        [1.0, below, (data.values[at] - centre) / unit - below][column]
    });
    let distances: Vec<Vec<f64>> =
        (0..count).map(|at| data.sites.distances(data.axes, &data.sites, at)).collect();
    let (mut guesses, mut alone) = (Vec::new(), Vec::new());
    for (length, nugget) in [0.1, 0.25, 0.6, 1.5, 4.0]
        .into_iter()
        .flat_map(|length| [1e-9, 1e-5, 1e-2].map(|nugget| (length, nugget)))
    {
        let rate = 0.5 / (length * length * data.axes.len() as f64);
        let kernel =
            Mat::from_fn(count, count, |a, b| (-rate * distances[a][b]).exp() + nugget * f64::from(a == b));
        let Ok(factor) = InverseFactor::new(kernel.as_ref()) else { continue };
        let white = factor.whiten(columns.as_ref());
        let dot = |a: usize, b: usize| inner(white.col_as_slice(a), white.col_as_slice(b));
        let [lower, both, rest] =
            [(1, 1), (1, 2), (2, 2)].map(|(a, b)| dot(a, b) - dot(a, 0) * dot(b, 0) / dot(0, 0));
        for variance in (-16..=4).map(|power| 3f64.powi(power)) {
            let shift = doubt * both / (variance + doubt * lower);
            let volume = (count - 1) as f64 * variance.ln() + factor.log_determinant() + dot(0, 0).ln();
            let cost = volume + (doubt * lower / variance).ln_1p() + (rest - shift * both) / variance;
            guesses.extend(cost.is_finite().then_some((0.5 * cost, 1.0 + shift)));
            let cost = volume + (rest + 2.0 * both + lower) / variance;
            alone.extend(cost.is_finite().then_some((0.5 * cost, 0.0)));
        }
    }
    let [(with, ratio), (without, _)] = [guesses, alone].map(|guesses| pooled(&guesses));
    (ratio, without - with)
}

/// Of guesses with their costs in nats: the cost of all together, and their mean.
fn pooled(guesses: &[(f64, f64)]) -> (f64, f64) {
    let least = guesses.iter().map(|guess| guess.0).fold(1e300, f64::min);
    let (weight, sum) = guesses.iter().fold((1e-300, 1e-300), |(weight, sum), (cost, ratio)| {
        (weight + (least - cost).exp(), sum + (least - cost).exp() * ratio)
    });
    (least - weight.ln(), sum / weight)
}
