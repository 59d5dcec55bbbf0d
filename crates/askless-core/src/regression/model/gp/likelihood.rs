//! The marginal likelihood of a Gaussian process, and its gradient (Rasmussen and Williams, 5.4.1).
//!
//! For warped answers z with covariance G and α = G⁻¹z, the cost is ½ zᵀα + ½ ln|2πG| less the
//! logarithm of the warp's Jacobian, and its derivative by G is ½ (G⁻¹ − ααᵀ). With Gᵢ the derivative
//! of G by a setting, the average information is ½ (Gᵢα)ᵀ G⁻¹ (Gⱼα). Cost: O(answers³).

use std::f64::consts::{SQRT_2, TAU};

use faer::{ColRef, Mat};

use super::kernel::By;
use super::noise::Noise;
use super::pairs::{Batch, Pairs};
use super::term::{Lane, PAIRS};
use super::tuned::Tuned;
use crate::Result;
use crate::numeric::{InverseFactor, Random, inner};
use crate::regression::domain::Sites;
use crate::regression::model::Data;
use crate::regression::model::warp::Bend;

/// Every answer has this share of its prior variance as further noise, which keeps G positive definite.
pub(super) const JITTER: f64 = 1e-12;

/// The answers that a search looks at.
pub(crate) struct Sample<'a> {
    /// These set the output's scale.
    pub all: &'a Data<'a>,
    pub data: Data<'a>,
}

impl<'a> Sample<'a> {
    pub fn new(all: &'a Data<'a>, most: usize) -> Self {
        Self { all, data: all.select(&Random::new(all.seed).sample(all.len(), most)) }
    }
}

/// The cost at some settings, and what its derivatives start from.
pub(super) struct Evaluation {
    /// With the answers measured in their range.
    pub cost: f64,
    placed: Sites,
    by_bend: Sites,
    factor: InverseFactor,
    targets: Vec<f64>,
    alpha: Vec<f64>,
}

/// For each setting, the cost's derivative and Gᵢα.
struct Slopes<'a> {
    alpha: &'a [f64],
    gradient: Vec<f64>,
    moves: Mat<f64>,
}

impl Slopes<'_> {
    /// Adds one batch of a setting's Gᵢ. `weights` is the cost's derivative by each pair.
    #[inline(always)]
    fn add(&mut self, setting: usize, batch: &Batch, lane: &[f64], weights: &Lane) {
        self.gradient[setting] += inner(lane, weights);
        let moves = self.moves.col_as_slice_mut(setting);
        for run in &batch.runs {
            let (part, own) = (&lane[run.lanes.clone()], self.alpha[run.column]);
            let twice = if run.rows.start == run.column { part[0] * own } else { 0.0 };
            moves[run.rows.clone()].iter_mut().zip(part).for_each(|(sum, entry)| *sum += entry * own);
            moves[run.column] += inner(part, &self.alpha[run.rows.clone()]) - twice;
        }
    }
}

impl Tuned {
    /// The variance of a known noise, in the warped units.
    fn known_noise(&self, given: Option<f64>) -> Option<f64> {
        let fixed = if let Noise::Fixed(deviation) = self.recipe.noise { Some(deviation) } else { None };
        given.or(fixed).map(|deviation| (deviation / self.warp.unit(0.0)).powi(2).min(1e12))
    }

    /// The variance of the noise at each site. `given` may be shorter than the sites.
    pub(super) fn noises(&self, sites: &Sites, given: &[Option<f64>]) -> Vec<f64> {
        let noise = |at: usize| {
            let known = self.known_noise(given.get(at).copied().flatten());
            known.unwrap_or_else(|| self.surface.logarithm(&self.kernel.axes, sites, at).exp())
        };
        (0..sites.len()).map(noise).collect()
    }

    /// The factor of G for placed sites.
    pub(super) fn factor(&self, placed: &Sites, noises: &[f64]) -> Result<InverseFactor> {
        let mut covariance = self.kernel.matrix(Pairs::within(placed));
        for (at, noise) in noises.iter().enumerate() {
            covariance[(at, at)] += JITTER * covariance[(at, at)] + noise;
        }
        InverseFactor::new(covariance.as_ref())
    }

    /// By how much the noise's surface misses the logarithm of a noise that was given. That is charged
    /// for, so that the surface foretells the noise elsewhere.
    fn miss(&self, data: &Data<'_>, at: usize) -> Option<f64> {
        let known =
            self.known_noise(data.noises[at]).filter(|_| !matches!(self.recipe.noise, Noise::Fixed(_)))?;
        Some(self.surface.logarithm(&self.kernel.axes, &data.sites, at) - known.max(JITTER).ln())
    }

    pub(super) fn evaluate(&self, Sample { data, .. }: &Sample<'_>) -> Result<Evaluation> {
        let (placed, by_bend) = self.kernel.place(&data.sites, |bent| bent.by_bend);
        let factor = self.factor(&placed, &self.noises(&data.sites, &data.noises))?;
        let targets = self.warp.apply_all(&data.values);
        let alpha = factor.solve(ColRef::from_slice(&targets).as_mat()).col_as_slice(0).to_vec();
        let bend = Bend::new(self.warp.bend);
        let of_answer = |at: usize| {
            let stretch = bend.apply(self.warp.share(data.values[at])).by_value / self.warp.spread;
            0.5 * (TAU.ln() + self.miss(data, at).unwrap_or(0.0).powi(2)) - stretch.ln()
        };
        let cost = 0.5 * (inner(&targets, &alpha) + factor.log_determinant())
            + (0..data.len()).map(of_answer).sum::<f64>();
        Ok(Evaluation { cost, placed, by_bend, factor, targets, alpha })
    }

    /// The cost's gradient by the settings, and their average information.
    pub(super) fn derivatives(&self, sample: &Sample<'_>, evaluation: &Evaluation) -> (Vec<f64>, Mat<f64>) {
        let (Evaluation { factor, alpha, .. }, size) = (evaluation, self.size());
        // Each pair below the diagonal stands for two.
        let mut weights: Mat<f64> = factor.lower_inverse();
        for (column, own) in alpha.iter().enumerate() {
            let entries = &mut weights.col_as_slice_mut(column)[column..];
            entries.iter_mut().zip(&alpha[column..]).for_each(|(entry, other)| *entry -= own * other);
            entries[0] *= 0.5 * (1.0 + JITTER);
        }
        let mut slopes = Slopes { alpha, gradient: vec![0.0; size], moves: Mat::zeros(alpha.len(), size) };
        self.pull_kernel(&sample.data, evaluation, &weights, &mut slopes);
        let level = size - usize::from(self.recipe.bends_output) - self.surface.slopes.len() - 1;
        let known = self.pull_noise(&sample.data, &weights, level, &mut slopes);
        if self.recipe.bends_output {
            self.pull_warp(sample, evaluation, size - 1, &mut slopes);
        }
        let whitened = factor.whiten(slopes.moves.as_ref());
        (slopes.gradient, whitened.transpose() * &whitened * 0.5 + known.transpose() * &known)
    }

    fn pull_kernel(
        &self,
        data: &Data<'_>,
        evaluation: &Evaluation,
        weights: &Mat<f64>,
        slopes: &mut Slopes<'_>,
    ) {
        let (kernel, Evaluation { placed, by_bend, .. }) = (&self.kernel, evaluation);
        // The derivatives of the logarithm of each site's window, by its centre and width on each axis.
        let by_window = kernel.window.iter().flat_map(|window| {
            kernel.numbers().flat_map(move |axis| {
                let sites = data.sites.column(axis).iter();
                let falls: Vec<f64> = sites.clone().map(|&x| window.fall(axis, x)).collect();
                [falls, sites.map(|&x| window.offset(axis, x).powi(2)).collect()]
            })
        });
        let by_window: Vec<Vec<f64>> = by_window.collect();
        let pairs =
            Pairs { direction: (!kernel.bends.is_empty()).then_some(by_bend), ..Pairs::within(placed) };
        let (mut pair_weights, mut both) = ([0.0; PAIRS], [0.0; PAIRS]);
        let (mut start, mut setting) = (None, 0);
        kernel.differentiate(
            pairs,
            #[inline(always)]
            |batch, by, lane| {
                let first = Some((batch.runs[0].column, batch.runs[0].rows.start));
                if start != first {
                    (start, setting) = (first, 0);
                    for run in &batch.runs {
                        pair_weights[run.lanes.clone()]
                            .copy_from_slice(&weights.col_as_slice(run.column)[run.rows.clone()]);
                    }
                }
                if !matches!(by, By::Windows) {
                    slopes.add(setting, batch, lane, &pair_weights);
                    setting += 1;
                    return;
                }
                for (offset, by_site) in by_window.iter().enumerate() {
                    for run in &batch.runs {
                        let parts = lane[run.lanes.clone()].iter().zip(&by_site[run.rows.clone()]);
                        for (both, (value, other)) in both[run.lanes.clone()].iter_mut().zip(parts) {
                            *both = value * (by_site[run.column] + other);
                        }
                    }
                    slopes.add(setting + offset, batch, &both[..lane.len()], &pair_weights);
                }
            },
        );
    }

    /// The noise's settings start at `level`. Returns the derivatives of each [`miss`](Self::miss).
    fn pull_noise(
        &self,
        data: &Data<'_>,
        weights: &Mat<f64>,
        level: usize,
        slopes: &mut Slopes<'_>,
    ) -> Mat<f64> {
        let given = if data.noises.iter().any(Option::is_some) { data.len() } else { 0 };
        let (axes, mut known) = (&self.kernel.axes, Mat::zeros(given, slopes.gradient.len()));
        for at in (0..data.len()).filter(|_| !matches!(self.recipe.noise, Noise::Fixed(_))) {
            let (miss, noise) = (self.miss(data, at), self.surface.logarithm(axes, &data.sites, at).exp());
            let mut add = |setting: usize, feature: f64| match miss {
                Some(miss) => {
                    slopes.gradient[setting] += miss * feature;
                    known[(at, setting)] = feature;
                }
                None => {
                    slopes.gradient[setting] += weights[(at, at)] * noise * feature;
                    slopes.moves[(at, setting)] = slopes.alpha[at] * noise * feature;
                }
            };
            add(level, 1.0);
            self.surface
                .for_each_feature(axes, &data.sites, at, |_, to, feature, _| add(level + 1 + to, feature));
        }
        known
    }

    /// The output's bend moves z where the other settings move G, and so stands in the information
    /// as Gauss and Newton would have it.
    fn pull_warp(
        &self,
        sample: &Sample<'_>,
        evaluation: &Evaluation,
        setting: usize,
        slopes: &mut Slopes<'_>,
    ) {
        let (bend, warp, count) = (Bend::new(self.warp.bend), &self.warp, sample.all.len() as f64);
        let by_bend = |value: f64| bend.apply(warp.share(value)).by_bend / warp.spread;
        // The bend moves the centre and the spread too.
        let (mut shift, mut growth) = (0.0, 0.0);
        for (&value, target) in sample.all.values.iter().zip(warp.apply_all(&sample.all.values)) {
            let part = by_bend(value) / count;
            (shift, growth) = (shift + part, growth + part * target);
        }
        for (at, &value) in sample.data.values.iter().enumerate() {
            let moved = by_bend(value) - shift - evaluation.targets[at] * growth;
            slopes.gradient[setting] +=
                slopes.alpha[at] * moved + growth - bend.log_slope_by_bend(warp.share(value));
            slopes.moves[(at, setting)] = -SQRT_2 * moved;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::regression::domain::Axis;
    use crate::{Interrupt, catalogue};

    /// From scikit-learn 1.9's `GaussianProcessRegressor(ConstantKernel(1.5) * kernel, alpha=0.01 / y.var(),
    /// normalize_y=True, optimizer=None)`: the log likelihood, two means, their variances and their covariance.
    #[rustfmt::skip]
    const SCIKIT_LEARN: [(&str, [f64; 6]); 3] = [
        ("rbf", [-3.710848144511, 0.7670115114499, -0.8872813239554, 0.0096358086061, 0.0458745759893, -0.002475940931]),
        ("matern", [-9.1346683349466, 0.7570577784476, -0.7425599612597, 0.0327036074289, 0.1240509280544, 0.0009295655164]),
        ("matern32", [-13.6065343375873, 0.7409825009168, -0.6670119908497, 0.0645856907683, 0.1898560874461, 0.0004996267404]),
    ];

    #[test]
    fn fixed_settings_give_what_scikit_learn_does() {
        let sites = Sites::new(Mat::from_fn(27, 2, |row, column| {
            ((row + 1) * [37, 61][column] % 100) as f64 / 100.0
        }));
        let values = (0..27).map(|row| (5.0 * sites.0[(row, 0)]).sin() + sites.0[(row, 1)].powi(2)).collect();
        let (axes, interrupt) = (&[Axis::Number { skew: 0.0 }; 2], &Interrupt::default());
        let all = Data {
            axes,
            sites,
            values,
            noises: vec![None; 27],
            simulated: true,
            optimised: false,
            seed: 0,
            interrupt,
        };
        let data = all.first(25);
        for (kernel, expected) in SCIKIT_LEARN {
            let text = format!("gp:kernel={kernel},length=0.4,variance=1.5,noise=0.1");
            let estimator = catalogue::regression(&text, "auto").unwrap().estimator;
            let tuning = estimator.tune(&data, None).unwrap();
            let cost = tuning[0].1.evaluate(&Sample::new(&data, 25)).unwrap().cost;
            let member = estimator.fit(&data, &tuning).unwrap().remove(0);
            let (warp, at) = (member.warp, member.posterior.at(&all.sites.select(&[25, 26])));
            let (scale, both) = (warp.unit(0.0).powi(2), member.posterior.covariance(&at, &at)[(0, 1)]);
            let (means, likelihood) =
                ([0, 1].map(|site| warp.invert(at.mean[site])), 25.0 * warp.spread.ln() - cost);
            let found = [
                likelihood,
                means[0],
                means[1],
                scale * at.variance[0],
                scale * at.variance[1],
                scale * both,
            ];
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8), "{kernel}: {found:?}");
        }
    }
}
