//! Expected improvement (Jones et al. 1998) and expected hypervolume improvement (Emmerich et al. 2006).
//!
//! Both are the integral, over the region that the front does not dominate, of the chance that the answer
//! dominates each point of it. Over a box that is a product of one integral for each objective, so the sum is
//! exact for up to three. One objective has one box. With more than three, the one box below a random
//! target on the front stands for all (Gaudrie et al. 2020). The rating is a logarithm (Ament et al. 2023).
//!
//! Cost: O(the front's size) a candidate.

use super::scene::{Normal, Scene};
use super::{Judge, Rule, Situation};
use crate::catalogue::Settings;
use crate::numeric::{improvement, log_improvement};
use crate::regression::model::Warp;
use crate::regression::pareto::{Boxes, EXACT_OBJECTIVES};
use crate::{Pool, Result};

/// A smaller sum may have lost terms to underflow.
const TINY: f64 = 1e-200;
/// The best few are one in so many of the results, and at most one in so many of the pool's rows.
const FEW: (usize, usize) = (4, 20);

#[derive(Debug)]
pub(crate) struct Improvement {
    /// What must be gained before a gain counts, in standard deviations of the objective.
    pub margin: f64,
    /// The share of each deviation that is counted.
    pub doubt: f64,
    /// Whether a gain counts only as far as the answer would rise above its noise (after Huang et al. 2006).
    pub heeds_noise: bool,
    /// Whether one objective need only beat the best few results of a pool, and not the very best.
    pub seeks_many: bool,
}

impl Improvement {
    pub const PLAIN: Self = Self { margin: 0.0, doubt: 1.0, heeds_noise: false, seeks_many: false };

    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { margin: settings.precise("margin")?.unwrap_or(0.0), ..Self::PLAIN })
    }
}

impl Rule for Improvement {
    fn reason(&self, objectives: usize) -> &'static str {
        match objectives {
            ..=1 => "expected to improve most on the best so far",
            2..=EXACT_OBJECTIVES => "expected to extend the Pareto front most",
            _ => "expected to improve most under a random scalarisation of the objectives",
        }
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let slack = if self.seeks_many { slack(situation) } else { 0.0 };
        let gain = Gain::of(situation, self.margin - slack);
        Ok(Box::new(move |prospect| {
            let counted = |normal: &Normal| Normal { deviation: self.doubt * normal.deviation, ..*normal };
            let heard = if self.heeds_noise { 0.5 * prospect.heard.ln() } else { 0.0 };
            Ok(prospect
                .per_cost(gain.logarithm(&prospect.normals.iter().map(counted).collect::<Vec<_>>()) + heard))
        }))
    }
}

/// How far the last of the best few results lies behind the best, in the objective's standard deviations.
fn slack(Situation { round, scene, record, .. }: &Situation<'_>) -> f64 {
    let mut values: Vec<f64> =
        record.results.iter().filter(|_| scene.objectives == 1).map(|result| result[0]).collect();
    values.sort_unstable_by(f64::total_cmp);
    let few = (values.len() / FEW.0).min(round.domain.pool().map_or(0, Pool::whole_rows) / FEW.1);
    values.get(few).map_or(0.0, |last| scene.forecasts[0].output.relative(last - values[0]))
}

/// An end of the boxes, for one objective.
struct Knot {
    warped: f64,
    /// The objective's standard deviations in one warped unit, between this knot and the one before.
    slope: f64,
}

/// The expected gain in hypervolume, with each objective counted in its standard deviations.
pub(crate) struct Gain {
    knots: Vec<Vec<Knot>>,
    /// `None` for the one box below the knots.
    boxes: Option<Boxes>,
}

impl Gain {
    pub fn of(Situation { round, scene, record, .. }: &Situation<'_>, margin: f64) -> Self {
        let Scene { forecasts, objectives, .. } = scene;
        let scales: Vec<_> =
            forecasts[..*objectives].iter().map(|each| (each.warp, each.output.spread)).collect();
        let harder = |point: &Vec<f64>| {
            point.iter().zip(&scales).map(|(value, scale)| value - margin * scale.1).collect()
        };
        match objectives {
            2..=EXACT_OBJECTIVES => Self::beyond(
                &record.front().iter().map(harder).collect::<Vec<_>>(),
                &record.reference,
                &scales,
            ),
            _ => Self::below(&harder(&record.target(scene, round.fresh_seed()).point), &scales),
        }
    }

    /// `scales` has each objective's warp and standard deviation.
    fn beyond(front: &[Vec<f64>], reference: &[f64], scales: &[(Warp, f64)]) -> Self {
        let boxes = Boxes::new(front, reference);
        Self {
            knots: boxes.knots.iter().zip(scales).map(|(values, scale)| knots(values, scale)).collect(),
            boxes: Some(boxes),
        }
    }

    pub fn below(target: &[f64], scales: &[(Warp, f64)]) -> Self {
        Self {
            knots: target.iter().zip(scales).map(|(&value, scale)| knots(&[value], scale)).collect(),
            boxes: None,
        }
    }

    pub fn logarithm(&self, normals: &[Normal]) -> f64 {
        let log_below = |objective: usize, end: usize| {
            let (Knot { warped, slope }, Normal { mean, deviation }) =
                (&self.knots[objective][end - 1], normals[objective]);
            (slope * deviation).ln() + log_improvement((warped - mean) / deviation)
        };
        let objectives = || 0..self.knots.len();
        let Some(boxes) = &self.boxes else {
            return objectives().map(|objective| log_below(objective, 1)).sum();
        };
        let integrals = |(knots, &Normal { mean, deviation }): (&Vec<Knot>, &Normal)| {
            let (mut sums, mut before) = (vec![0.0; knots.len() + 1], 0.0);
            for (at, knot) in knots.iter().enumerate() {
                let now = deviation * improvement((knot.warped - mean) / deviation);
                (sums[at + 1], before) = (sums[at] + knot.slope * (now - before), now);
            }
            sums
        };
        match boxes.measure(&self.knots.iter().zip(normals).map(integrals).collect::<Vec<_>>()) {
            sum if sum > TINY => sum.ln(),
            // So far from the front, the nearest corner is all that counts.
            _ => {
                let corners =
                    boxes.boxes.iter().map(|sides| objectives().map(|at| log_below(at, sides[at].1)).sum());
                corners.fold(f64::MIN, f64::max)
            }
        }
    }
}

/// The warp is taken to be straight from each knot to the next, and below the first.
fn knots(values: &[f64], (warp, spread): &(Warp, f64)) -> Vec<Knot> {
    let knot = |at: usize| {
        let (warped, before) = (warp.apply(values[at]), values[at.saturating_sub(1)]);
        let rise = warped - warp.apply(before);
        Knot {
            warped,
            slope: if rise > 1e-6 { (values[at] - before) / rise } else { warp.unit(warped) } / spread,
        }
    };
    (0..values.len()).map(knot).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::{normal_quantile, sobol};
    use crate::regression::hypervolume;

    #[test]
    fn the_expected_gain_matches_monte_carlo() {
        let (warp, draws) = (Warp::new(&[-1.0, 1.0], 0.0), 8192);
        for objectives in 1..=3 {
            let point = |index: u64| (0..objectives).map(|at| sobol(5, index, at)).collect();
            let (front, reference): (Vec<Vec<f64>>, _) =
                ((0..12).map(point).collect(), vec![0.9; objectives]);
            let normals: Vec<Normal> = (0..objectives)
                .map(|at| Normal { mean: 0.2 + 0.1 * at as f64, deviation: 0.3 - 0.1 * at as f64 })
                .collect();
            let gain = |draw: u64| {
                let value = |(at, normal): (usize, &Normal)| {
                    normal.mean + normal.deviation * normal_quantile(sobol(6, draw, at))
                };
                let with = [front.clone(), vec![normals.iter().enumerate().map(value).collect()]].concat();
                hypervolume(&with, &reference).unwrap() - hypervolume(&front, &reference).unwrap()
            };
            let sampled = (0..draws).map(gain).sum::<f64>() / draws as f64;
            let exact =
                Gain::beyond(&front, &reference, &vec![(warp, 1.0); objectives]).logarithm(&normals).exp();
            assert!((exact / sampled - 1.0).abs() < 0.005, "{objectives}: {exact} {sampled}");
        }
    }

    #[test]
    fn the_logarithm_keeps_falling_smoothly_where_the_gain_underflows() {
        let scales = [(Warp::new(&[-1.0, 1.0], 0.0), 1.0); 2];
        let gain = Gain::beyond(&[vec![0.0, 0.5], vec![0.5, 0.0]], &[1.0, 1.0], &scales);
        let at =
            |step: i32| gain.logarithm(&[Normal { mean: 0.5 + 0.01 * f64::from(step), deviation: 0.01 }; 2]);
        for step in 10..200 {
            let fall = at(step) - at(step + 1);
            assert!((fall / f64::from(2 * step + 1) - 1.0).abs() < 0.05, "{step}: {fall}");
        }
    }
}
