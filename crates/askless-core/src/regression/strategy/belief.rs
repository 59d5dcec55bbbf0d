//! One member's share of a score while a batch is chosen, given the answers that are supposed.

use faer::Mat;

use super::Output;
use super::score::{Moments, Reference, Score};
use crate::Result;
use crate::numeric::{inner, vectorised};
use crate::regression::calibration::Calibration;
use crate::regression::domain::Sites;
use crate::regression::model::{Member, Supposing, Tracked};

/// The most reference sites kept.
const REFERENCES: usize = 512;

/// A member of one output, at one fidelity.
#[derive(Clone, Copy)]
pub(super) struct Witness<'a> {
    pub output: &'a Output<'a>,
    pub member: &'a Member,
    pub level: usize,
    /// What its level is multiplied by in the top one.
    pub factor: f64,
}

pub(super) struct Belief<'a> {
    pub level: usize,
    belief: Supposing<'a>,
    score: &'a dyn Score,
    weight: f64,
    references: Tracked,
    importance: Vec<f64>,
    candidates: Tracked,
    /// The candidates' covariances (a column each) with the references.
    cross: Mat<f64>,
}

impl<'a> Belief<'a> {
    /// `region` holds the reference sites, each with its weight.
    pub fn new(
        Witness { output, member, level, factor }: Witness<'a>,
        score: &'a dyn Score,
        region: (&Sites, &[f64]),
        candidates: &Sites,
    ) -> Result<Self> {
        let (posterior, warp, threshold) = (&*member.posterior, &member.warp, output.aim.threshold());
        let all = posterior.at(region.0);
        // With several fidelities, what matters is judged of their sum, and shared out by each one's part in it.
        let is_layered = output.surrogate.ratio() != 0.0;
        let sums = is_layered.then(|| output.surrogate.predict(region.0, None, Calibration::NONE));
        let weigh = |at: usize| {
            let (mean, variance) = (all.mean[at], all.variance[at]);
            let stretch = output.relative(warp.unit(mean));
            let Some(sum) = sums.as_ref().map(|sums| sums[at]) else {
                let threshold = threshold.map(|level| warp.apply(level));
                return region.1[at] * score.importance(Reference { mean, variance, stretch, threshold });
            };
            let (mean, variance) = (sum.value / output.spread, (sum.deviation / output.spread).powi(2));
            let whole = Reference {
                mean,
                variance,
                stretch: 1.0,
                threshold: threshold.map(|level| level / output.spread),
            };
            region.1[at] * score.importance(whole) * (factor * stretch).powi(2)
        };
        let mut importance: Vec<f64> = (0..all.len()).map(weigh).collect();
        let (kept, belief) = (thin(&mut importance, &all.variance), Supposing::new(posterior, &all)?);
        let (references, candidates) = (belief.track(all.select(&kept)), belief.at(candidates));
        let part = if is_layered && kept.is_empty() { factor * warp.unit(0.0) / output.spread } else { 1.0 };
        Ok(Self {
            level,
            score,
            weight: member.weight * part * part,
            importance: kept.iter().map(|&at| importance[at]).collect(),
            cross: belief.covariance(&references, &candidates),
            belief,
            references,
            candidates,
        })
    }

    /// Adds its share of each candidate's score.
    pub fn add_scores(&self, sums: &mut [f64]) {
        let mut weighted = self.importance.clone();
        for (at, sum) in sums.iter_mut().enumerate() {
            let reach = self.reach(self.cross.col_as_slice(at), &mut weighted);
            *sum += self.weight * self.score.value(moments(&self.candidates, at, reach)).0;
        }
    }

    /// Σ importance × covariance², leaving importance × covariance in `weighted`.
    fn reach(&self, covariances: &[f64], weighted: &mut [f64]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                weighted
                    .iter_mut()
                    .zip(covariances)
                    .zip(&self.importance)
                    .for_each(|((out, c), w)| *out = c * w);
                inner(weighted, covariances)
            },
        )
    }

    /// Its share of one site's score, and the gradient of that.
    pub fn score_and_gradient(&self, site: &Sites) -> (f64, Vec<f64>) {
        let (here, mut weights) = (self.belief.at(site), self.importance.clone());
        let reach = self.reach(self.belief.covariance(&self.references, &here).col_as_slice(0), &mut weights);
        let (value, by) = self.score.value(moments(&here, 0, reach));
        weights.iter_mut().for_each(|weight| *weight *= 2.0 * by.reach);
        let others = Some((&self.references, &weights[..]));
        let gradient = self.belief.gradient(site, &here, [by.mean, by.variance, by.noise], others);
        (self.weight * value, gradient.into_iter().map(|slope| self.weight * slope).collect())
    }

    /// Takes one site to be answered.
    pub fn suppose(&mut self, site: &Sites) {
        if let Some([references, candidates]) =
            self.belief.suppose(site, [&mut self.references, &mut self.candidates])
        {
            let (add, serial) = (faer::Accum::Add, faer::Par::Seq);
            faer::linalg::matmul::matmul(
                &mut self.cross,
                add,
                &references,
                candidates.transpose(),
                -1.0,
                serial,
            );
        }
    }
}

fn moments(Tracked { outlook, variances, .. }: &Tracked, at: usize, reach: f64) -> Moments {
    Moments { mean: outlook.mean[at], variance: variances[at], noise: outlook.noise[at], reach }
}

/// The positions of at most [`REFERENCES`] sites, drawn evenly along their running importance × variance.
/// Their importance is raised to stand for those dropped.
fn thin(importance: &mut [f64], variances: &[f64]) -> Vec<usize> {
    let step = inner(importance, variances) / REFERENCES as f64;
    if importance.len() <= REFERENCES || !step.is_normal() {
        return (0..importance.len().min(REFERENCES)).collect();
    }
    let (mut kept, mut running) = (Vec::new(), 0.5);
    for (at, (importance, variance)) in importance.iter_mut().zip(variances).enumerate() {
        let chance = (*importance * variance / step).min(1.0);
        running += chance;
        if running >= 1.0 {
            running -= 1.0;
            *importance /= chance;
            kept.push(at);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Interrupt;
    use crate::catalogue;
    use crate::regression::Aim;
    use crate::regression::model::gp::Tuned;
    use crate::regression::strategy::score::integrated_variance::IntegratedVariance;
    use crate::regression::surrogate::Surrogate;
    use crate::regression::testing::{mixed_data, recipes};

    /// Calls `check` with a belief that supposes answers 20 to 22, the member that has seen them, and the
    /// reference sites, which are also the candidates.
    fn for_each_belief(check: impl Fn(&Belief<'_>, &Member, &Sites)) {
        let interrupt = Interrupt::default();
        let all = mixed_data(60, &interrupt);
        let (sites, weights) = (all.sites.select(&(30..60).collect::<Vec<_>>()), [1.0; 30]);
        for recipe in recipes() {
            let tuned = Tuned::start(&recipe, &all.first(20));
            let estimator = catalogue::regression("gp", "auto").unwrap().estimator;
            let surrogate = Surrogate::new(&*estimator, &all.first(20), &vec![(1.0, tuned.clone())]).unwrap();
            let (scale, member) = (surrogate.members[0].warp, &surrogate.members[0]);
            let output = &Output {
                surrogate: &surrogate,
                index: 0,
                aim: Aim::Accuracy,
                spread: 1.0,
                scale,
                wild: Vec::new(),
            };
            let witness = Witness { output, member, level: 0, factor: 1.0 };
            let mut belief = Belief::new(witness, &IntegratedVariance, (&sites, &weights), &sites).unwrap();
            (20..23).for_each(|at| belief.suppose(&all.sites.select(&[at])));
            check(&belief, &tuned.member(1.0, &all.first(23), None).unwrap(), &sites);
        }
    }

    #[test]
    fn supposing_answers_equals_fitting_on_them() {
        for_each_belief(|belief, told, sites| {
            let outlook = told.posterior.at(sites);
            assert!((told.posterior.covariance(&outlook, &outlook) - &belief.cross).norm_max() < 1e-9);
            assert!(
                belief.candidates.variances.iter().zip(&outlook.variance).all(|(a, b)| (a - b).abs() < 1e-9)
            );
            let mut scores = vec![0.0; sites.len()];
            belief.add_scores(&mut scores);
            assert!((belief.score_and_gradient(&sites.select(&[4])).0 / scores[4] - 1.0).abs() < 1e-8);
        });
    }

    #[test]
    fn the_gradient_matches_differences() {
        for_each_belief(|belief, _, sites| {
            let (value, gradient) = belief.score_and_gradient(&sites.select(&[0]));
            for (axis, slope) in gradient.into_iter().enumerate().take(2) {
                let at = |step: f64| {
                    let mut moved = sites.select(&[0]);
                    moved.0[(0, axis)] += step;
                    belief.score_and_gradient(&moved).0
                };
                assert!(((at(1e-6) - at(-1e-6)) / 2e-6 - slope).abs() < 1e-5 * value, "{axis}");
            }
        });
    }
}
