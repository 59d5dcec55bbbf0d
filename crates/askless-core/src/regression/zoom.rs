//! A precise local search, for when an exact simulator's best results have closed in on one place.
//!
//! One surrogate cannot span the whole range of an output and also resolve its last digits. So a small box
//! around the best result becomes a space of its own, with a surrogate of the answers near it alone. The
//! box follows the best results, so it shrinks as they do (after Eriksson et al. 2019).

use super::domain::Domain;
use super::strategy::Output;
use super::{Answer, Goal, Input, Place, Progress, Source, Space};
use crate::numeric::moments;

/// A simulator is exact if its noise is below this share of its output's standard deviation.
const EXACT: f64 = 3e-3;
/// The box is used once it reaches no farther than this along some input. It always reaches the second.
const REACH: (f64, f64) = (0.1, 1e-7);
/// Answers up to this many reaches away are kept.
const KEPT: f64 = 1.5;

/// The problem near the best result.
pub(super) struct Zoom {
    pub source: Source,
    pub goal: Goal,
    pub progress: Progress,
    /// The objective's standard deviation here, as a share of that over all answers.
    pub scale: f64,
}

impl Zoom {
    /// `None` unless there is one objective, which is exact, and its best results lie close together.
    pub fn new(domain: &Domain, progress: &Progress, outputs: &[Output<'_>]) -> Option<Self> {
        let (space, goal) = (domain.space()?, &domain.goal);
        let objectives: Vec<_> = outputs.iter().filter(|output| output.aim.is_objective()).collect();
        let [objective] = objectives[..] else { return None };
        let value = |answer: &Answer| Some(objective.aim.sign() * answer.readings[objective.index]?.value);
        let is_true = |place: &Place| goal.level_of(place) == goal.top();
        let tame = progress.answers.iter().enumerate().filter(|(at, _)| !objective.wild.contains(at));
        let mut ranked: Vec<(f64, &Answer)> = tame
            .filter(|(_, answer)| is_true(&answer.place))
            .filter_map(|(_, answer)| Some((value(answer)?, answer)))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = ranked
            .iter()
            .position(|(_, answer)| answer.is_feasible(&goal.aims) && domain.allows(&answer.place))?;
        let (sites, neighbours) =
            (domain.sites(ranked.iter().map(|(_, answer)| &answer.place)), 3 * space.inputs().len() + 2);
        if ranked.len() < neighbours + 4 || objective.noise(&sites.select(&[best])) > EXACT * objective.spread
        {
            return None;
        }

        let distances = sites.distances(&domain.axes, &sites, best);
        let mut nearest: Vec<usize> = (0..(best + 2 * neighbours).min(ranked.len())).collect();
        nearest.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let centre = sites.row(best);
        let reach = |axis: usize| {
            let offsets =
                nearest[..neighbours].iter().map(|&at| (sites.column(axis)[at] - centre[axis]).abs());
            offsets.fold(REACH.1, f64::max)
        };
        let is_real = |&axis: &usize| space.inputs()[axis].levels().is_none();
        let reaches: Vec<(usize, f64)> =
            (0..centre.len()).filter(is_real).map(|axis| (axis, reach(axis))).collect();
        let widest = reaches.iter().map(|reach| reach.1).fold(0.0, f64::max);
        // An input that has stayed at one end of its range says nothing of how close the results lie.
        if !reaches.iter().any(|&(_, reach)| reach > REACH.1 && reach < REACH.0) {
            return None;
        }
        let reaches: Vec<_> =
            reaches.into_iter().map(|(axis, reach)| (axis, reach.max(0.01 * widest))).collect();

        let mut inputs = space.inputs().to_vec();
        for &(axis, reach) in &reaches {
            let [low, high] =
                [-reach, reach].map(|offset| inputs[axis].value((centre[axis] + offset).clamp(0.0, 1.0)));
            inputs[axis] = match inputs[axis] {
                Input::Log { .. } => Input::Log { low, high },
                _ => Input::Real { low, high },
            };
        }
        let is_near = |place: &Place| {
            let site = domain.sites([place]).row(0);
            is_true(place)
                && reaches.iter().all(|&(axis, reach)| (site[axis] - centre[axis]).abs() <= KEPT * reach)
        };
        let near = |places: &[Place]| places.iter().filter(|place| is_near(place)).cloned().collect();
        let answers: Vec<Answer> =
            ranked.iter().map(|ranked| ranked.1).filter(|answer| is_near(&answer.place)).cloned().collect();
        let spread = moments(&answers.iter().filter_map(value).collect::<Vec<_>>()).1;
        Some(Self {
            source: Source::Space(Space::new(inputs).ok()?),
            goal: Goal { constraints: goal.constraints.clone(), ..Goal::new(goal.aims.clone()) },
            progress: Progress {
                rounds: vec![answers.len()],
                answers,
                pending: near(&progress.pending),
                failed: near(&progress.failed),
                skipped: near(&progress.skipped),
                asked: progress.asked,
            },
            scale: spread / objective.spread,
        })
    }
}
