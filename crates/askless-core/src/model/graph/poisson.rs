//! Poisson's equation on a graph of nearest neighbours, by conjugate gradients.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numeric::vectorised;
use crate::source::{Near, References};
use crate::{Interrupt, Result};

/// Right-hand sides that are solved together, one in each vector lane.
pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f32; LANES];

/// τ: the share of what reaches a node that leaks away. It keeps the equation solvable on a graph in several pieces.
const LEAK: f32 = 0.01;
/// The condition number is at most 2/τ, so this many steps leave about a hundredth of the error.
const STEPS: usize = 36;

/// Weighted edges, each stored at both of its ends.
#[derive(Serialize, Deserialize)]
pub(super) struct Edges(Vec<Vec<(u32, f32)>>);

impl Edges {
    /// Joins each node to its nearest `neighbours`.
    pub fn new(nodes: &References, neighbours: usize, interrupt: &Interrupt) -> Result<Self> {
        let search = |run| interrupt.check().map(|()| nodes.nearest(run, neighbours + 1));
        let runs: Vec<_> = nodes.runs().par_iter().map(search).collect::<Result<_>>()?;
        let nearest: Vec<Vec<Near>> = runs.into_iter().flatten().collect();
        let mut edges = vec![Vec::with_capacity(2 * neighbours); nearest.len()];
        for (node, near) in nearest.iter().enumerate() {
            for (other, weight) in weights(near, 4.0).filter(|(other, _)| *other != node) {
                edges[node].push((other as u32, weight));
                edges[other].push((node as u32, weight));
            }
        }
        for ends in &mut edges {
            ends.sort_by_key(|end| end.0);
            ends.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        }
        Ok(Self(edges))
    }

    pub fn nodes(&self) -> usize {
        self.0.len()
    }

    /// The share of the edges' weight that joins nodes of different `sides`.
    pub fn cut(&self, sides: &[usize]) -> f32 {
        let (mut across, mut all) = (0.0, f64::MIN_POSITIVE);
        for (ends, side) in self.0.iter().zip(sides) {
            for &(other, weight) in ends {
                all += f64::from(weight);
                across += f64::from(if sides[other as usize] == *side { 0.0 } else { weight });
            }
        }
        (across / all) as f32
    }

    /// u such that ((1 + τ)D − W) u = `sources`, with W the weights and D their sums at each node.
    pub fn solve(&self, sources: Vec<Lanes>) -> Vec<Lanes> {
        let degree = |ends: &Vec<(u32, f32)>| (1.0 + LEAK) * ends.iter().map(|end| end.1).sum::<f32>() + 1e-6;
        let degrees: Vec<f32> = self.0.iter().map(degree).collect();
        vectorised(
            #[inline(always)]
            || {
                let zeros = || vec![[0.0; LANES]; degrees.len()];
                let (mut solution, mut direction, mut image, mut residual) =
                    (zeros(), zeros(), zeros(), sources);
                let mut size = [0.0; LANES];
                for _ in 0..STEPS {
                    let before = std::mem::take(&mut size);
                    for (residual, degree) in residual.iter().zip(&degrees) {
                        size = each(|lane| size[lane] + residual[lane] * residual[lane] / degree);
                    }
                    let kept = ratios(size, before);
                    for ((direction, residual), degree) in direction.iter_mut().zip(&residual).zip(&degrees) {
                        *direction = each(|lane| residual[lane] / degree + kept[lane] * direction[lane]);
                    }
                    let mut curvature = [0.0; LANES];
                    for (node, ends) in self.0.iter().enumerate() {
                        let mut sum = each(|lane| degrees[node] * direction[node][lane]);
                        for &(other, weight) in ends {
                            let other = &direction[other as usize];
                            sum = each(|lane| sum[lane] - weight * other[lane]);
                        }
                        image[node] = sum;
                        curvature = each(|lane| curvature[lane] + sum[lane] * direction[node][lane]);
                    }
                    let step = ratios(size, curvature);
                    for node in 0..degrees.len() {
                        solution[node] =
                            each(|lane| solution[node][lane] + step[lane] * direction[node][lane]);
                        residual[node] = each(|lane| residual[node][lane] - step[lane] * image[node][lane]);
                    }
                }
                solution
            },
        )
    }
}

/// Each neighbour's position, with a weight that has fallen by e^`fall` at the farthest.
pub(super) fn weights(near: &[Near], fall: f32) -> impl Iterator<Item = (usize, f32)> {
    let reach = near.last().map_or(1.0, |last| last.distance.max(1e-6));
    near.iter().map(move |near| (near.at, (-fall * near.distance / reach).exp()))
}

#[inline(always)]
fn each(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, entry) in lanes.iter_mut().enumerate() {
        *entry = value(lane);
    }
    lanes
}

/// A lane that has converged, or is unused, stays as it is.
fn ratios(above: Lanes, below: Lanes) -> Lanes {
    each(|lane| if below[lane] > 1e-20 { above[lane] / below[lane] } else { 0.0 })
}
