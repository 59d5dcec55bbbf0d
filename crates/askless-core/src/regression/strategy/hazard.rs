//! Learns where runs fail, from very few failures.
//!
//! Failing regions tend to be simple: past a limit on one input or on a sum of a few, in a corner, or
//! around a point. Many such shapes are drawn, and each is grown until it meets a success. Those that
//! hold a failure are hypotheses for it, weighed by how many failures they explain and by how freely
//! their edge can lie. The risk at a site is the largest, over failures, of their weighted vote.

use rayon::prelude::*;

use crate::numeric::{Random, mix};
use crate::regression::domain::{Axis, Sites};

const SHAPES: usize = 4096;
/// The hypotheses kept for each failure.
const KEPT: usize = 48;
/// The evidence, in nats, of each failure that a shape explains.
const PER_FAILURE: f64 = 3.0;
/// The least caution, and how it rises with the share of runs that failed.
const CAUTION: (f64, f64) = (2.0, 100.0);
/// The most failures, and successes, that are looked at: the latest.
pub(super) const MOST: (usize, usize) = (128, 2048);

#[derive(Clone, Copy)]
enum Kind {
    /// Beyond a plane.
    Slope,
    /// Beyond a limit on each of some axes.
    Corner,
    Ball,
}

/// A family of nested regions: the sites whose height is below some level.
struct Shape {
    kind: Kind,
    /// Columns, each with its weight and its value at one failure.
    parts: Vec<(usize, f64, f64)>,
}

impl Shape {
    fn draw(axes: &[Axis], failures: &Sites, random: &mut Random) -> Self {
        let anchor = random.below(failures.len());
        let kind = [Kind::Slope, Kind::Slope, Kind::Corner, Kind::Ball][random.below(4)];
        let size = [1, 2, 2, 3, 4, failures.width().min(32)][random.below(6)];
        let columns: Vec<usize> = random.shuffled(failures.width()).take(size).collect();
        let part = |column: usize| {
            let (at, weight) = (failures.column(column)[anchor], 0.3 + f64::from(random.unit()));
            // A limit more often lies towards the nearer end.
            let upward =
                axes.get(column).is_some_and(|axis| axis.is_number()) && f64::from(random.unit()) < at;
            (column, if upward { -weight } else { weight }, at)
        };
        Self { kind, parts: columns.into_iter().map(part).collect() }
    }

    fn heights(&self, axes: &[Axis], sites: &Sites) -> Vec<f64> {
        let mut heights = vec![if matches!(self.kind, Kind::Corner) { f64::MIN } else { 0.0 }; sites.len()];
        for &(column, weight, at) in &self.parts {
            let is_category = matches!(axes.get(column), Some(Axis::Category(_)));
            for (height, &x) in heights.iter_mut().zip(sites.column(column)) {
                let step = weight * if is_category { f64::from(x != at) } else { x - at };
                *height = match self.kind {
                    Kind::Slope => *height + step,
                    Kind::Corner => height.max(step),
                    Kind::Ball => *height + step * step,
                };
            }
        }
        heights
    }
}

/// A shape whose edge lies somewhere between its highest failure and the lowest success.
struct Hypothesis {
    shape: Shape,
    inner: f64,
    outer: f64,
}

#[derive(Default)]
pub(super) struct Hazard {
    axes: Vec<Axis>,
    hypotheses: Vec<Hypothesis>,
    /// For each failure, its hypotheses and their weights.
    votes: Vec<Vec<(usize, f64)>>,
    /// Scores are multiplied by the chance of success to this power, which rises with the share that failed.
    caution: f64,
}

impl Hazard {
    /// `sample` stands for the whole source.
    pub fn new(axes: &[Axis], failures: &Sites, successes: &Sites, sample: &Sites, seed: u64) -> Self {
        let draw = |index: usize| {
            let shape = Shape::draw(axes, failures, &mut Random::new(mix(seed, index as u64)));
            let (failed, mut anywhere) = (shape.heights(axes, failures), shape.heights(axes, sample));
            anywhere.sort_unstable_by(f64::total_cmp);
            // Without a success to stop it, a region is taken to cover half at most.
            let succeeded = shape.heights(axes, successes).into_iter().reduce(f64::min);
            let outer = succeeded.unwrap_or(anywhere[anywhere.len() / 2]);
            let held: Vec<usize> = (0..failed.len()).filter(|&at| failed[at] < outer).collect();
            let inner = held.iter().map(|&at| failed[at]).reduce(f64::max)?;
            let between = anywhere.iter().filter(|height| (inner..outer).contains(height)).count();
            let evidence = (between as f64 + 0.5).ln() + PER_FAILURE * held.len() as f64;
            Some((evidence, held, Hypothesis { shape, inner, outer }))
        };
        let drawn: Vec<_> = (0..SHAPES).into_par_iter().filter_map(draw).collect();
        let mut votes: Vec<Vec<(usize, f64)>> = vec![Vec::new(); failures.len()];
        for (index, (evidence, held, _)) in drawn.iter().enumerate() {
            held.iter().for_each(|&failure| votes[failure].push((index, *evidence)));
        }
        votes.iter_mut().for_each(|votes| *votes = resample(votes));
        let mut used: Vec<usize> = votes.iter().flatten().map(|vote| vote.0).collect();
        used.sort_unstable();
        used.dedup();
        votes.iter_mut().flatten().for_each(|vote| vote.0 = used.partition_point(|&index| index < vote.0));
        let hypotheses = drawn.into_iter().enumerate().filter(|(index, _)| used.binary_search(index).is_ok());
        let failed = failures.len() as f64 / (failures.len() + successes.len()) as f64;
        let caution = CAUTION.0 + CAUTION.1 * failed.min(0.2);
        Self {
            axes: axes.to_vec(),
            hypotheses: hypotheses.map(|(_, drawn)| drawn.2).collect(),
            votes,
            caution,
        }
    }

    /// The chance that a run at each site fails.
    pub fn risks(&self, sites: &Sites) -> Vec<f64> {
        if self.votes.is_empty() { vec![0.0; sites.len()] } else { sites.map_tiles(|some| self.vote(some)) }
    }

    fn vote(&self, sites: &Sites) -> Vec<f64> {
        let inside = |Hypothesis { shape, inner, outer }: &Hypothesis| -> Vec<f64> {
            let heights = shape.heights(&self.axes, sites).into_iter();
            heights.map(|height| ((outer - height) / (outer - inner)).clamp(0.0, 1.0)).collect()
        };
        let inside: Vec<Vec<f64>> = self.hypotheses.iter().map(inside).collect();
        let vote = |votes: &[(usize, f64)], at: usize| {
            votes.iter().map(|&(index, w)| w * inside[index][at]).sum::<f64>()
        };
        (0..sites.len())
            .map(|at| self.votes.iter().fold(0.0, |risk, votes| vote(votes, at).max(risk)).min(1.0))
            .collect()
    }

    /// What each site's score is multiplied by; above 0.
    pub fn safety(&self, sites: &Sites) -> Vec<f64> {
        self.risks(sites).into_iter().map(|risk| (1.0 - 0.999 * risk).powf(self.caution)).collect()
    }
}

/// At most [`KEPT`] hypotheses, drawn evenly along their running evidence, with weights that sum to 1.
fn resample(evidence: &[(usize, f64)]) -> Vec<(usize, f64)> {
    let most = evidence.iter().map(|entry| entry.1).fold(f64::MIN, f64::max);
    let total: f64 = evidence.iter().map(|entry| (entry.1 - most).exp()).sum();
    let mut running = 0.5;
    let draws = |&(index, evidence): &(usize, f64)| {
        running += KEPT as f64 * (evidence - most).exp() / total;
        let whole = f64::floor(running);
        running -= whole;
        (whole > 0.0).then_some((index, whole / KEPT as f64))
    };
    evidence.iter().filter_map(draws).collect()
}
