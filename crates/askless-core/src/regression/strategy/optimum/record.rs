//! What there is to beat: the best feasible results so far, and the worst values of interest.
//!
//! Results are the posterior means at the places tried, so that a lucky reading sets no record
//! (Pandita et al. 2018). A pending answer is taken to come out as expected.

use super::scene::{Normal, Scene};
use crate::numeric::Random;
use crate::regression::strategy::Round;
use crate::regression::{Place, pareto};

/// Places are predicted this many at a time.
const CHUNK: usize = 4096;

pub(crate) struct Record {
    /// The objectives of each feasible place tried at the top fidelity, in their own units.
    pub results: Vec<Vec<f64>>,
    pub places: Vec<Place>,
    /// The positions of those on the front.
    pub front: Vec<usize>,
    pub reference: Vec<f64>,
}

impl Record {
    pub fn new(round: &Round<'_>, scene: &Scene<'_>) -> Self {
        let (goal, answers) = (&round.domain.goal, &round.progress.answers);
        let met = answers.iter().filter(|answer| answer.is_feasible(&goal.aims)).map(|answer| &answer.place);
        let counts = |place: &&Place| goal.level_of(place) == goal.top() && round.domain.allows(place);
        let mut record =
            Self { results: Vec::new(), places: Vec::new(), front: Vec::new(), reference: Vec::new() };
        record.add(round, scene, met.chain(round.waiting()).filter(counts).collect());
        record
    }

    /// Takes in more places of the top fidelity.
    pub fn add(&mut self, round: &Round<'_>, scene: &Scene<'_>, places: Vec<&Place>) {
        for places in places.chunks(CHUNK) {
            let means = scene.means(&round.domain.sites(places.iter().copied()));
            for (means, &place) in means.iter().zip(places).filter(|(means, _)| scene.is_feasible(means)) {
                self.results.push(means[..scene.objectives].to_vec());
                self.places.push(place.clone());
            }
        }
        self.front = if scene.objectives > 0 { pareto::front(&self.results) } else { Vec::new() };
        let worst = |at: usize| {
            let output = scene.forecasts[at].output;
            let values = self.front.iter().map(|&point| self.results[point][at]);
            let or_any = self.front.is_empty().then(|| output.scale.invert(2.0));
            output.aim.worst().unwrap_or_else(|| pareto::inferred_worst(values.chain(or_any), output.spread))
        };
        self.reference = (0..scene.objectives).map(worst).collect();
    }

    pub fn front(&self) -> Vec<Vec<f64>> {
        self.front.iter().map(|&at| self.results[at].clone()).collect()
    }

    /// The point at which a random ray from the reference leaves the region that the front dominates. It is
    /// the best so far by a Chebyshev scalarisation with random weights (Golovin and Zhang 2020).
    pub fn target(&self, scene: &Scene<'_>, seed: u64) -> Target {
        let (mut random, front) = (Random::new(seed), self.front());
        let mut weights: Vec<f64> =
            self.reference.iter().map(|_| 0.02 - (1.0 - f64::from(random.unit())).ln()).collect();
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        let way = |at: usize| {
            let extent = front.iter().map(|point| self.reference[at] - point[at]).fold(0.0, f64::max);
            weights[at] * extent.max(1e-3 * scene.forecasts[at].output.spread)
        };
        let ray: Vec<f64> = (0..weights.len()).map(way).collect();
        let reach = front.iter().map(|point| pareto::reach(point, &self.reference, &ray)).fold(0.0, f64::max);
        let point: Vec<f64> =
            self.reference.iter().zip(ray).map(|(worst, way)| worst - reach * way).collect();
        let warped =
            point.iter().zip(&scene.forecasts).map(|(&value, forecast)| forecast.warp.apply(value)).collect();
        Target { point, warped, weights }
    }
}

/// Values of the objectives, all of which are to be beaten. With one objective, it is the best so far.
pub(crate) struct Target {
    pub point: Vec<f64>,
    /// In the units of the normals.
    pub warped: Vec<f64>,
    weights: Vec<f64>,
}

impl Target {
    /// By how much the objectives, as `value` gives each in the units of its normal, all beat it.
    pub fn lead(&self, value: impl Fn(usize) -> f64) -> f64 {
        (0..self.warped.len())
            .map(|at| (self.warped[at] - value(at)) / self.weights[at])
            .fold(f64::MAX, f64::min)
    }

    /// The lead if each objective comes out so many deviations better than expected.
    pub fn hoped_lead(&self, normals: &[Normal], deviations: f64) -> f64 {
        self.lead(|at| normals[at].mean - deviations * normals[at].deviation)
    }
}

/// A lead as the logarithm of a gain, which can be weighed by a chance and a cost. It rises with the lead.
pub(crate) fn log_gain(lead: f64) -> f64 {
    const SOFTNESS: f64 = 0.02;
    SOFTNESS.ln() + crate::numeric::log_improvement(lead / SOFTNESS)
}
