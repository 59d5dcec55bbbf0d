//! Builds a batch one question at a time: the best place for a score, given those before it.
//!
//! Every member of every output adds its share of the score. In a space the best few candidates are
//! climbed by L-BFGS-B, with steps relaxed and categories held, then rounded and scored again.
//! An answer at one fidelity informs that level's members and those below, and scores count for each unit of cost.

use rayon::prelude::*;

use super::belief::{Belief, Witness};
use super::candidates::Candidates;
use super::optimum::scene::Scene;
use super::round::{MOST_SUPPOSED, Round};
use super::score::Score;
use super::{Batcher, Need, lcmd};
use crate::Result;
use crate::numeric::Search;
use crate::regression::domain::Sites;
use crate::regression::{Aim, Place, Space};

const STARTS: usize = 4;
const EVALUATIONS: usize = 25;

#[derive(Debug)]
pub(crate) struct Greedy<S>(pub S);

impl<S: Score> Batcher for Greedy<S> {
    fn need(&self) -> Need {
        self.0.need()
    }

    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let (score, waiting, goal) = (&self.0, round.waiting().count(), &round.domain.goal);
        // The rest of a larger batch is chosen by LCMD.
        let count = match MOST_SUPPOSED.saturating_sub(waiting).min(count) {
            0 => return lcmd::Lcmd.choose(round, count),
            count => count,
        };
        let candidates = Candidates::new(round, count)?;
        let costs = round.costs(&candidates.places, &candidates.sites)?;
        let (mut beliefs, mut supposed) = (beliefs(round, score, &candidates.sites)?, round.supposed());
        for _ in 0..count {
            for (site, levels) in supposed.drain(..) {
                round.interrupt.check()?;
                beliefs
                    .par_iter_mut()
                    .filter(|belief| levels.contains(&belief.level))
                    .for_each(|belief| belief.suppose(&site));
            }
            let mut found = Vec::new();
            for level in round.affordable_levels() {
                let informed: Vec<&Belief<'_>> =
                    beliefs.iter().filter(|belief| belief.level <= level).collect();
                found.extend(best_at(round, &informed, &candidates, (level, costs[level].as_deref()))?);
            }
            let Some((worth, place)) =
                found.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best })
            else {
                break;
            };
            round.pick(place, score.reason(), Some(worth / round.outputs.len() as f64));
            supposed.extend(
                round
                    .waiting()
                    .next_back()
                    .map(|place| (round.domain.sites([place]), 0..goal.level_of(place) + 1)),
            );
        }
        Ok(())
    }
}

/// Good open places of one level, with their scores. `costs` are the candidates' there.
fn best_at(
    round: &Round<'_>,
    beliefs: &[&Belief<'_>],
    candidates: &Candidates,
    (level, costs): (usize, Option<&[f64]>),
) -> Result<Vec<(f64, Place)>> {
    let mut scores = vec![0.0; candidates.places.len()];
    beliefs.iter().for_each(|belief| belief.add_scores(&mut scores));
    for (at, score) in scores.iter_mut().enumerate() {
        *score = score.max(1e-200) * candidates.safety[at] / costs.map_or(1.0, |costs| costs[at]);
    }
    let place = |at: usize| round.domain.goal.at_level(&candidates.places[at], level);
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let starts: Vec<usize> = order.into_iter().filter(|&at| round.is_open(&place(at))).take(STARTS).collect();
    let mut found: Vec<(f64, Place)> = starts.iter().take(1).map(|&at| (scores[at], place(at))).collect();
    if let Some(space) = round.domain.space().filter(|_| !candidates.complete) {
        let from = |&at: &usize| climb(round, space, beliefs, &candidates.sites.row(at), level);
        found.extend(starts.par_iter().map(from).collect::<Result<Vec<_>>>()?.into_iter().flatten());
    }
    Ok(found)
}

fn beliefs<'a>(round: &Round<'a>, score: &'a dyn Score, candidates: &Sites) -> Result<Vec<Belief<'a>>> {
    let region = round.domain.reference(score.references(), round.fresh_seed());
    // No accuracy can be had where runs fail, and none is wanted where their results are infeasible.
    let mut weights: Vec<f64> =
        round.hazard.risks(&region).iter().map(|risk| (1.0 - risk) / region.len() as f64).collect();
    if round.outputs.iter().any(|output| output.aim == Aim::Limit) {
        let scene = Scene::new(round)?;
        let view = scene.view(&region);
        for (at, weight) in weights.iter_mut().enumerate() {
            *weight *= scene.feasibility(&scene.normals(&view.latents(at))).exp().max(1e-3);
        }
    }
    let mut witnesses = Vec::new();
    for output in round.outputs.iter().filter(|output| output.aim != Aim::Cost) {
        for (factor, layer) in output.surrogate.layers().filter(|(factor, _)| *factor != 0.0) {
            witnesses.extend(layer.members.iter().map(|member| Witness {
                output,
                member,
                level: layer.level,
                factor,
            }));
        }
    }
    witnesses
        .into_par_iter()
        .map(|witness| Belief::new(witness, score, (&region, &weights), candidates))
        .collect()
}

/// Open places uphill from `start`, with their scores. Where runs have failed or costs vary, those part of
/// the way are offered too, since the top may lie in the failing region, or be dear.
fn climb(
    round: &Round<'_>,
    space: &Space,
    beliefs: &[&Belief<'_>],
    start: &[f64],
    level: usize,
) -> Result<Vec<(f64, Place)>> {
    let total = |site: &Sites| {
        beliefs.iter().fold((1e-200, vec![0.0; start.len()]), |(sum, mut gradient), belief| {
            let (value, slopes) = belief.score_and_gradient(site);
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
            (sum + value, gradient)
        })
    };
    let (domain, (low, high)) = (round.domain, round.domain.bounds_from(start));
    let search = Search { low, high, evaluations: EVALUATIONS, tolerance: 5e-3 };
    let top = domain.constraints.minimise(space, &search, start, |point| {
        round.interrupt.check()?;
        let (value, gradient) = total(&Sites::single(point));
        Ok((-value.ln(), gradient.into_iter().map(|slope| -slope / value).collect()))
    })?;
    let shares: &[f64] = if round.is_even() { &[1.0] } else { &[1.0, 0.75, 0.5, 0.25] };
    let place = |share: &f64| {
        let between: Vec<f64> = start.iter().zip(&top).map(|(from, to)| from + share * (to - from)).collect();
        Some(domain.goal.at_level(&Place::Point(domain.constraints.nearest(space, &between)?), level))
    };
    let scored = |place: Place| {
        let site = domain.sites([&place]);
        let cost =
            round.costs(std::slice::from_ref(&place), &site)?[level].as_ref().map_or(1.0, |costs| costs[0]);
        Ok((total(&site).0 * round.hazard.safety(&site)[0] / cost, place))
    };
    shares.iter().filter_map(place).filter(|place| round.is_open(place)).map(scored).collect()
}
