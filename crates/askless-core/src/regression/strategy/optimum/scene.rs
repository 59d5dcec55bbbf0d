//! What is believed of every output while a batch is chosen: one normal for each, at the top fidelity.
//!
//! An output's heaviest member speaks for it, in that member's warped units. With several fidelities
//! each level adds a part, and the sum is taken in the output's own units.

use std::ops::Range;

use faer::Mat;

use crate::Result;
use crate::numeric::log_normal_below;
use crate::regression::Aim;
use crate::regression::domain::Sites;
use crate::regression::model::{Supposing, Tracked, Warp};
use crate::regression::strategy::{Output, Round};

/// No deviation is taken to be less.
const SUREST: f64 = 1e-10;
/// A warped part's deviation is read this many deviations towards the better side.
const REACH: f64 = 2.0;
/// An answer's noise counts as at least this share of the output's variance, in a ratio of signal to noise.
const QUIETEST: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Normal {
    pub mean: f64,
    pub deviation: f64,
}

/// What one part says of one site, in its own units.
#[derive(Clone, Copy)]
pub(crate) struct Latent {
    pub normal: Normal,
    noise: f64,
}

/// One level's own share of one output.
struct Part<'a> {
    belief: Supposing<'a>,
    warp: Warp,
    level: usize,
    /// What the level below is multiplied by in this one, and this one in the top level.
    ratio: f64,
    factor: f64,
}

impl Part<'_> {
    /// The output's units in one of its own, over the better side of what it expects.
    fn slope(&self, Normal { mean, deviation }: Normal) -> f64 {
        self.warp.unit(mean - 0.5 * REACH * deviation * self.factor.signum())
    }
}

pub(crate) struct Forecast<'a> {
    pub output: &'a Output<'a>,
    /// From the output's units to those of its normal.
    pub warp: Warp,
    /// The cheapest level first.
    parts: Range<usize>,
    /// Whether the top level's own part is all of it.
    is_plain: bool,
}

/// Some sites, as each part sees them.
pub(crate) struct View(Vec<Tracked>);

impl View {
    pub fn select(&self, positions: &[usize]) -> Self {
        Self(self.0.iter().map(|tracked| tracked.select(positions)).collect())
    }

    pub fn latents(&self, at: usize) -> Vec<Latent> {
        let latent = |Tracked { outlook, variances, .. }: &Tracked| Latent {
            normal: Normal { mean: outlook.mean[at], deviation: variances[at].sqrt().max(SUREST) },
            noise: outlook.noise[at],
        };
        self.0.iter().map(latent).collect()
    }
}

/// What an answer at one level would tell.
#[derive(Clone, Copy)]
pub(crate) struct Insight {
    /// The share of the doubt about the top level that it would remove.
    pub share: f64,
    /// The doubt about its own level over its noise, summed over the outputs.
    pub signal: f64,
}

pub(crate) struct Scene<'a> {
    /// The objectives first.
    pub forecasts: Vec<Forecast<'a>>,
    pub objectives: usize,
    parts: Vec<Part<'a>>,
}

impl<'a> Scene<'a> {
    /// With nothing supposed.
    pub fn new(round: &Round<'a>) -> Result<Self> {
        let mut outputs: Vec<&Output<'_>> =
            round.outputs.iter().filter(|output| output.aim != Aim::Cost).collect();
        outputs.sort_by_key(|output| !output.aim.is_objective());
        let (mut forecasts, mut parts, site) =
            (Vec::new(), Vec::new(), round.domain.sites(round.taken().take(1)));
        for output in outputs {
            let first = parts.len();
            for (factor, layer) in output.surrogate.layers() {
                let (posterior, warp) = (&*layer.members[0].posterior, layer.members[0].warp);
                let belief = Supposing::new(posterior, &posterior.at(&site))?;
                parts.insert(first, Part { belief, warp, level: layer.level, ratio: layer.ratio(), factor });
            }
            let is_plain = output.surrogate.ratio() == 0.0;
            let warp = if is_plain { output.surrogate.members[0].warp } else { output.scale };
            forecasts.push(Forecast { output, warp, parts: first..parts.len(), is_plain });
        }
        let objectives = forecasts.iter().filter(|forecast| forecast.output.aim.is_objective()).count();
        Ok(Self { forecasts, objectives, parts })
    }

    pub fn view(&self, sites: &Sites) -> View {
        View(self.parts.iter().map(|part| part.belief.at(sites)).collect())
    }

    /// Takes a site to be answered at these levels, and keeps `view` up to date.
    pub fn suppose(&mut self, site: &Sites, levels: Range<usize>, view: &mut View) {
        for (part, tracked) in
            self.parts.iter_mut().zip(&mut view.0).filter(|(part, _)| levels.contains(&part.level))
        {
            part.belief.suppose(site, [tracked]);
        }
    }

    /// For each site, the best guess of each output in its own units. This costs less than a view.
    pub fn means(&self, sites: &Sites) -> Vec<Vec<f64>> {
        let mut means = vec![vec![0.0; self.forecasts.len()]; sites.len()];
        for (at, forecast) in self.forecasts.iter().enumerate() {
            for part in self.parts[forecast.parts.clone()].iter().filter(|part| part.factor != 0.0) {
                let sums = means.iter_mut().zip(part.belief.posterior.mean(sites));
                sums.for_each(|(sums, mean)| sums[at] += part.factor * part.warp.invert(mean));
            }
        }
        means
    }

    fn parts_of<'s>(
        &'s self,
        forecast: &Forecast<'_>,
        latents: &'s [Latent],
    ) -> impl Iterator<Item = (&'s Part<'a>, &'s Latent)> {
        self.parts[forecast.parts.clone()].iter().zip(&latents[forecast.parts.clone()])
    }

    /// Each output at one site.
    pub fn normals(&self, latents: &[Latent]) -> Vec<Normal> {
        let normal = |forecast: &Forecast<'_>| {
            if forecast.is_plain {
                return latents[forecast.parts.end - 1].normal;
            }
            let (mut mean, mut deviation, unit) = (0.0, SUREST, forecast.warp.unit(0.0));
            for (part, &Latent { normal, .. }) in self.parts_of(forecast, latents) {
                mean += part.factor * part.warp.invert(normal.mean);
                deviation = deviation.hypot(part.factor * normal.deviation * part.slope(normal) / unit);
            }
            Normal { mean: (mean - forecast.warp.invert(0.0)) / unit, deviation }
        };
        self.forecasts.iter().map(normal).collect()
    }

    /// For each constraint on the outputs, by how many deviations it is expected to hold.
    fn margins(&self, normals: &[Normal]) -> impl Iterator<Item = (usize, f64)> {
        let limits =
            self.forecasts.iter().enumerate().filter(|(_, forecast)| forecast.output.aim == Aim::Limit);
        limits
            .map(|(at, forecast)| (at, (forecast.warp.apply(0.0) - normals[at].mean) / normals[at].deviation))
    }

    /// The logarithm of the chance that every constraint on the outputs holds.
    pub fn feasibility(&self, normals: &[Normal]) -> f64 {
        self.margins(normals).map(|(_, margin)| log_normal_below(margin)).sum()
    }

    /// Whether these values of the outputs, in their own units, meet the constraints.
    pub fn is_feasible(&self, values: &[f64]) -> bool {
        self.forecasts
            .iter()
            .zip(values)
            .all(|(forecast, &value)| forecast.output.aim != Aim::Limit || value <= 0.0)
    }

    /// Objectives count in full, and a constraint as far as it is in doubt.
    pub fn insight(&self, latents: &[Latent], normals: &[Normal], level: usize) -> Insight {
        let counts = |at: usize| f64::from(at < self.objectives || self.objectives == 0);
        let mut weights: Vec<f64> = (0..normals.len()).map(counts).collect();
        self.margins(normals).for_each(|(at, margin)| weights[at] = (-0.5 * margin * margin).exp());
        let mut insight = Insight { share: 0.0, signal: 0.0 };
        for (forecast, weight) in self.forecasts.iter().zip(&weights) {
            let (mut variance, mut seen) = (0.0, (0.0, 1.0, 0.0));
            for (part, latent) in self.parts_of(forecast, latents) {
                let slope = part.slope(latent.normal) / forecast.output.spread;
                variance = part.ratio.powi(2) * variance + (slope * latent.normal.deviation).powi(2);
                if part.level <= level {
                    seen = (variance, slope * slope * latent.noise, part.factor);
                }
            }
            let (own, noise, factor) = seen;
            insight.share += weight * factor * factor * own / variance * own / (own + noise);
            insight.signal += weight * own / noise.max(QUIETEST);
        }
        Insight { share: insight.share / weights.iter().sum::<f64>(), ..insight }
    }

    /// One output's covariance over the sites of a view, and the variance of an answer's noise at each.
    pub fn joint(&self, output: usize, view: &View) -> (Mat<f64>, Vec<f64>) {
        let (forecast, count) = (&self.forecasts[output], view.0[0].variances.len());
        let (mut sum, mut noises) = (Mat::zeros(count, count), Vec::new());
        for index in forecast.parts.clone().filter(|&index| self.parts[index].factor != 0.0) {
            let (part, tracked) = (&self.parts[index], &view.0[index]);
            let slope = |at: usize| match forecast.is_plain {
                true => 1.0,
                false => part.factor * part.slope(view.latents(at)[index].normal) / forecast.warp.unit(0.0),
            };
            let (slopes, own): (Vec<f64>, _) =
                ((0..count).map(slope).collect(), part.belief.covariance(tracked, tracked));
            sum += Mat::from_fn(count, count, |a, b| slopes[a] * slopes[b] * own[(a, b)]);
            noises = slopes
                .iter()
                .zip(&tracked.outlook.noise)
                .map(|(slope, noise)| slope * slope * noise)
                .collect();
        }
        (sum, noises)
    }

    /// A function of what the parts say of one site, and its gradient by the site's axes. The posteriors'
    /// gradients are analytic, and the function's own are central differences.
    pub fn sloped(
        &self,
        site: &Sites,
        function: impl Fn(&[Latent]) -> Result<f64>,
    ) -> Result<(f64, Vec<f64>)> {
        let (view, mut gradient) = (self.view(site), vec![0.0; site.width()]);
        let mut latents = view.latents(0);
        for (index, part) in self.parts.iter().enumerate().filter(|(_, part)| part.factor != 0.0) {
            let held = latents[index].normal;
            let step = 1e-3 * held.deviation;
            let mut slope = |along: (f64, f64)| {
                let mut at = |step: f64| {
                    latents[index].normal = Normal {
                        mean: held.mean + along.0 * step,
                        deviation: held.deviation + along.1 * step,
                    };
                    function(&latents)
                };
                Ok::<_, crate::Error>((at(step)? - at(-step)?) / (2.0 * step))
            };
            let by = [slope((1.0, 0.0))?, slope((0.0, 1.0))? / (2.0 * held.deviation), 0.0];
            latents[index].normal = held;
            let slopes = part.belief.gradient(site, &view.0[index], by, None);
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        Ok((function(&latents)?, gradient))
    }
}
