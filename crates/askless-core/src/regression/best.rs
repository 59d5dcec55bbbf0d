//! The best results: those observed, and those predicted.

use super::domain::Domain;
use super::front::{DRAWS, UncertainFront};
use super::pareto::{self, Rays, hypervolume, leaders, signed};
use super::strategy::optimum::{self, scene::Scene};
use super::strategy::{Output, Round};
use super::{Aim, Place, Progress};
use crate::numeric::{Random, moments, normal_draws};
use crate::{Interrupt, Result};

/// The most new places that are looked for on a predicted front: of a space, and of a pool.
const SOUGHT: (usize, usize) = (24, 128);
/// The most places that the draws are joint over, and how many of them are drawn from anywhere.
const PLACES: usize = 640;
const ANYWHERE: usize = 128;

/// The best feasible results of the top fidelity, as they were measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observed {
    /// Positions among the answers: with one objective the best first, and with several the Pareto front.
    pub best: Vec<usize>,
    /// The worst value of interest of each objective, as given or inferred.
    pub reference: Vec<f64>,
    /// The position of each answer that was better than all before it, with the best value or the
    /// hypervolume that it brought. Above three objectives the hypervolume is an estimate.
    pub records: Vec<(usize, f64)>,
}

/// What the surrogates make of the best results.
#[derive(Clone, Debug, PartialEq)]
pub struct Predicted {
    /// The best places by their predictions, or the predicted front. They need not have been tried.
    pub best: Vec<Finding>,
    /// The observed best, in their order.
    pub observed: Vec<Finding>,
    /// With several objectives.
    pub front: Option<UncertainFront>,
}

/// A place among the best.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Where.
    pub place: Place,
    /// The chance that its outputs meet the constraints.
    pub feasible: f64,
    /// The chance that it is feasible and that no other of its list is better in every objective.
    pub unbeaten: Option<f64>,
}

fn signs(aims: &[Aim]) -> Vec<f64> {
    aims.iter().filter(|aim| aim.is_objective()).map(|aim| aim.sign()).collect()
}

/// The [`leaders`] among the points that are better than every worst value given, if any point is.
fn leaders_of_interest(points: &[Vec<f64>], aims: &[Aim], count: usize) -> Vec<usize> {
    let objectives = aims.iter().filter(|aim| aim.is_objective());
    let worst: Vec<f64> = objectives.map(|aim| aim.worst().unwrap_or(f64::INFINITY)).collect();
    let all = leaders(points, count);
    let inside: Vec<usize> =
        all.iter().copied().filter(|&at| pareto::is_inside(&points[at], &worst)).collect();
    if inside.is_empty() { all } else { inside }
}

impl Observed {
    /// `wild` are the positions of the answers to leave out.
    pub(super) fn new(domain: &Domain, progress: &Progress, wild: &[usize], count: usize) -> Self {
        let (goal, signs) = (&domain.goal, signs(&domain.goal.aims));
        let objectives: Vec<usize> =
            (0..goal.aims.len()).filter(|&at| goal.aims[at].is_objective()).collect();
        let result = |(at, answer): (usize, &super::Answer)| {
            let counts = goal.level_of(&answer.place) == goal.top() && !wild.contains(&at);
            let values: Vec<f64> =
                objectives.iter().map(|&at| Some(answer.readings[at]?.value)).collect::<Option<_>>()?;
            (counts && answer.is_feasible(&goal.aims) && domain.allows(&answer.place))
                .then(|| (at, signed(&values, &signs)))
        };
        let (positions, points): (Vec<usize>, Vec<Vec<f64>>) =
            progress.answers.iter().enumerate().filter_map(result).unzip();
        let best = leaders_of_interest(&points, &goal.aims, count);
        if best.is_empty() || objectives.is_empty() {
            return Self::default();
        }
        let worst = |(at, &output): (usize, &usize)| {
            let spread = moments(&points.iter().map(|point| point[at]).collect::<Vec<_>>()).1;
            goal.aims[output]
                .worst()
                .unwrap_or_else(|| pareto::inferred_worst(best.iter().map(|&b| points[b][at]), spread))
        };
        let reference: Vec<f64> = objectives.iter().enumerate().map(worst).collect();
        let (mut front, mut records, rays) =
            (Vec::<Vec<f64>>::new(), Vec::new(), Rays::new(&points, &reference));
        let mut reaches = rays.reaches(&front);
        for (&position, point) in positions.iter().zip(&points) {
            if !front.iter().any(|earlier| earlier == point || pareto::dominates(earlier, point)) {
                front.retain(|earlier| !pareto::dominates(point, earlier));
                front.push(point.clone());
                reaches
                    .iter_mut()
                    .zip(rays.reaches([point]))
                    .for_each(|(reach, new)| *reach = reach.max(new));
                let volume = || hypervolume(&front, &reference).unwrap_or_else(|| rays.volume(&reaches));
                records.push((position, if let [sign] = signs[..] { sign * point[0] } else { volume() }));
            }
        }
        Self {
            best: best.iter().map(|&at| positions[at]).collect(),
            reference: signed(&reference, &signs),
            records,
        }
    }
}

impl Predicted {
    /// `outputs` must have every objective.
    pub(super) fn new(
        domain: &Domain,
        progress: &Progress,
        outputs: &[Output<'_>],
        (observed, count): (&Observed, usize),
        seed: u64,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (goal, signs) = (&domain.goal, signs(&domain.goal.aims));
        let settled = Progress { pending: Vec::new(), ..progress.clone() };
        let mut round = Round::new(domain, &settled, outputs, seed, interrupt)?;
        let (scene, anywhere) = (Scene::new(&round)?, round.sample(ANYWHERE)?);
        let sought = match (signs.len(), domain.space()) {
            (1, Some(_)) => 1,
            (1, None) => count,
            (_, Some(_)) => SOUGHT.0,
            (_, None) => SOUGHT.1,
        };
        optimum::expected::choose(&mut round, sought)?;
        let tried =
            progress.answered().filter(|place| goal.level_of(place) == goal.top() && domain.allows(place));
        let mut places: Vec<Place> = tried.chain(round.waiting().map(Place::bare)).cloned().collect();
        let mut seen = std::collections::HashSet::new();
        places.retain(|place| seen.insert(domain.fingerprint(place)));

        let means = scene.means(&domain.sites(&places));
        let feasible = places.into_iter().zip(means).filter(|(_, means)| scene.is_feasible(means));
        let (places, points): (Vec<Place>, Vec<_>) =
            feasible.map(|(place, means)| (place, means[..signs.len()].to_vec())).unzip();
        let best: Vec<Place> = leaders_of_interest(&points, &goal.aims, count)
            .into_iter()
            .map(|at| places[at].clone())
            .collect();
        let measured: Vec<Place> =
            observed.best.iter().map(|&at| progress.answers[at].place.clone()).collect();

        let (lists, all) =
            ([0..best.len(), best.len()..best.len() + measured.len()], [best, measured, anywhere].concat());
        let (view, joint) = (scene.view(&domain.sites(&all)), all.len().min(PLACES));
        let normals: Vec<_> = (0..all.len()).map(|at| scene.normals(&view.latents(at))).collect();
        let (mut random, view) = (Random::new(seed), view.select(&(0..joint).collect::<Vec<_>>()));
        let draw = |output: usize| normal_draws(scene.joint(output, &view).0, DRAWS, &mut random);
        let errors: Vec<_> = (0..scene.forecasts.len()).map(draw).collect::<Result<_>>()?;
        let outcome = |draw: usize, at: usize| {
            let value =
                |j: usize| scene.forecasts[j].warp.invert(normals[at][j].mean + errors[j][(at, draw)]);
            let values: Vec<f64> = (0..errors.len()).map(value).collect();
            scene.is_feasible(&values).then(|| values[..signs.len()].to_vec())
        };
        let draws: Vec<Vec<_>> =
            (0..DRAWS).map(|draw| (0..joint).map(|at| outcome(draw, at)).collect()).collect();
        let [best, measured] = lists.map(|list| {
            let unbeaten = |at: usize, draw: &[Option<Vec<f64>>]| {
                let beaten = |own: &Vec<f64>| {
                    draw[list.clone()].iter().flatten().any(|other| pareto::dominates(other, own))
                };
                draw[at].as_ref().is_some_and(|own| !beaten(own))
            };
            let finding = |at: usize| Finding {
                place: all[at].clone(),
                feasible: scene.feasibility(&normals[at]).exp(),
                unbeaten: (list.end <= joint)
                    .then(|| draws.iter().filter(|draw| unbeaten(at, draw)).count() as f64 / DRAWS as f64),
            };
            list.clone().map(finding).collect()
        });
        let has_gaps = domain.space().is_some() && domain.size().is_none_or(|size| size > joint);
        let front = (observed.reference.len() > 1)
            .then(|| UncertainFront::new(&draws, &signed(&observed.reference, &signs), &signs, has_gaps));
        Ok(Self { best, observed: measured, front })
    }
}
