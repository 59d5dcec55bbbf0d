//! How sure a Pareto front is, from draws of the posterior at a few hundred places (Binois et al. 2015).

use rayon::prelude::*;

use super::pareto::{self, Rays, hypervolume, signed};
use crate::numeric::moments;

pub(super) const DRAWS: usize = 200;
/// The volume in a front's gaps may be this many times what it is reckoned to be.
const GAP_DOUBT: f64 = 1.5;

/// The true front, as far as the draws show it.
#[derive(Clone, Debug, PartialEq)]
pub struct UncertainFront {
    /// Its expected hypervolume, and the ends of a 95% interval. The upper one allows for places that the
    /// draws leave out.
    pub hypervolume: [f64; 3],
    /// Points on the Vorob'ev expectation: the edge of the region that is likeliest to be dominated and
    /// has the expected hypervolume.
    pub expectation: Vec<Vec<f64>>,
    /// The Vorob'ev deviation: the expected volume that lies between that edge and the true one.
    pub deviation: f64,
}

impl UncertainFront {
    /// Each of the draws has the objectives at each place that is feasible in it. The front `has_gaps` if
    /// there are other places between those.
    pub(super) fn new(
        draws: &[Vec<Option<Vec<f64>>>],
        reference: &[f64],
        signs: &[f64],
        has_gaps: bool,
    ) -> Self {
        let points = |draw: &Vec<Option<Vec<f64>>>| draw.iter().flatten().cloned().collect::<Vec<_>>();
        let front =
            |points: Vec<Vec<f64>>| pareto::front(&points).into_iter().map(|at| points[at].clone()).collect();
        let fronts: Vec<Vec<Vec<f64>>> = draws.par_iter().map(points).map(front).collect();
        let rays = Rays::new(&fronts.concat(), reference);
        let reaches: Vec<Vec<f64>> = fronts.par_iter().map(|front| rays.reaches(front)).collect();
        let expected = reaches.iter().map(|reaches| rays.volume(reaches)).sum::<f64>() / DRAWS as f64;
        let sorted = |mut values: Vec<f64>| {
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let along: Vec<Vec<f64>> =
            (0..rays.rays.len()).map(|ray| sorted(reaches.iter().map(|each| each[ray]).collect())).collect();
        let quantile = |rank: usize| along.iter().map(|reaches| reaches[rank]).collect::<Vec<f64>>();
        let edge =
            quantile((0..DRAWS).find(|&rank| rays.volume(&quantile(rank)) >= expected).unwrap_or(DRAWS - 1));
        let between = |reaches: &Vec<f64>| {
            let [outer, inner] = [f64::max, f64::min]
                .map(|pick| reaches.iter().zip(&edge).map(|(&a, &b)| pick(a, b)).collect::<Vec<_>>());
            rays.volume(&outer) - rays.volume(&inner)
        };
        let volume = |front: &[Vec<f64>]| {
            hypervolume(front, reference).unwrap_or_else(|| rays.volume(&rays.reaches(front)))
        };
        let utmost = |front: &Vec<Vec<f64>>| {
            volume(front) + if has_gaps { GAP_DOUBT * gaps(front, volume) } else { 0.0 }
        };
        let volumes = sorted(fronts.par_iter().map(|front| volume(front)).collect());
        let utmost = sorted(fronts.par_iter().map(utmost).collect());
        let point = |(ray, reach): (&Vec<f64>, &f64)| {
            signed(
                &reference.iter().zip(ray).map(|(worst, way)| worst - reach * way).collect::<Vec<_>>(),
                signs,
            )
        };
        Self {
            hypervolume: [moments(&volumes).0, volumes[DRAWS / 40], utmost[DRAWS - 1 - DRAWS / 40]],
            expectation: rays.rays.iter().zip(&edge).filter(|(_, reach)| **reach > 0.0).map(point).collect(),
            deviation: reaches.iter().map(between).sum::<f64>() / DRAWS as f64,
        }
    }
}

/// About how much a continuous front dominates beyond these of its points, which are in order. With n points
/// and m objectives that falls as n to the power −1/(m − 1), so the loss from dropping half of them shows it.
fn gaps(front: &[Vec<f64>], volume: impl Fn(&[Vec<f64>]) -> f64) -> f64 {
    let half: Vec<Vec<f64>> = front.iter().step_by(2).cloned().collect();
    let Some(objectives) = front.first().map(Vec::len) else { return 0.0 };
    (volume(front) - volume(&half)).max(0.0) / (2f64.powf(1.0 / (objectives - 1) as f64) - 1.0)
}
