//! Finds the place and the fidelity that a rule rates highest.
//!
//! Candidates are rated at every level. In a space the best few are climbed along the gradient, and the
//! best of all is then shaken in ever smaller steps, which deals with what has no gradient: steps,
//! categories, costs and the risk of failure.

use rayon::prelude::*;

use super::record::Record;
use super::scene::{Latent, Scene, View};
use super::{Judge, Prospect, Situation};
use crate::Result;
use crate::numeric::{Random, Search};
use crate::regression::domain::Sites;
use crate::regression::strategy::Round;
use crate::regression::strategy::candidates::Candidates;
use crate::regression::{Aim, Input, Place, Space, pareto};

/// Candidates drawn around the best results, and from how many of those.
const NEARBY: (usize, usize) = (128, 5);
/// The most places of the front that are kept among the candidates.
const LEADERS: usize = 64;
/// Climbs from candidates anywhere, and from those around the best results.
const STARTS: (usize, usize) = (4, 2);
const EVALUATIONS: usize = 40;
/// The sizes of the steps in which the best place is shaken, and the tries at each.
const SHAKES: ([f64; 6], usize) = ([0.2, 0.1, 0.04, 0.015, 0.005, 0.001], 24);

/// A rating, and the place with its fidelity.
type Rated = (f64, Place);

/// Places with all that their ratings need.
pub(super) struct Field {
    places: Vec<Place>,
    sites: Sites,
    pub view: View,
    /// The logarithm of what each gain is multiplied by, for the risk that the run fails.
    safety: Vec<f64>,
    /// For each level.
    costs: Vec<Option<Vec<f64>>>,
    /// How many of the places were drawn from the whole source, if it has others.
    drawn: Option<usize>,
}

impl Field {
    /// Enough candidates for `count` questions.
    pub fn new(round: &Round<'_>, scene: &Scene<'_>, record: &Record, count: usize) -> Result<Self> {
        let front = record.front();
        let promise =
            |sites: &Sites| scene.means(sites).iter().map(|means| promise(scene, &front, means)).collect();
        let Candidates { mut places, complete, .. } = match scene.objectives {
            0 => Candidates::new(round, count)?,
            _ => Candidates::promising(round, count, &promise)?,
        };
        let drawn = (!complete).then_some(places.len());
        if let Some(space) = round.domain.space().filter(|_| !complete && scene.objectives > 0) {
            let order = pareto::leaders(&record.results, NEARBY.1);
            let (mut random, centres) = (
                Random::new(round.fresh_seed()),
                round.domain.sites(order.iter().map(|&at| &record.places[at])),
            );
            for index in 0..if order.is_empty() { 0 } else { NEARBY.0 } {
                let step = 0.3 * 0.01f64.powf(random.unit().into());
                places.extend(shaken(round, space, &centres.row(index % order.len()), step, &mut random));
            }
        }
        places.extend(record.front.iter().take(LEADERS).map(|&at| record.places[at].clone()));
        Ok(Self { drawn, ..Self::of(round, scene, places)? })
    }

    fn of(round: &Round<'_>, scene: &Scene<'_>, places: Vec<Place>) -> Result<Self> {
        let sites = round.domain.sites(&places);
        Ok(Self {
            view: scene.view(&sites),
            safety: round.hazard.safety(&sites).into_iter().map(f64::ln).collect(),
            costs: round.costs(&places, &sites)?,
            places,
            sites,
            drawn: None,
        })
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Open places with their ratings, the best first.
    pub fn best(&self, situation: &Situation<'_>, judge: &Judge<'_>, climbs: bool) -> Result<Vec<Rated>> {
        let Situation { round, scene, .. } = *situation;
        let rated = self.rated(situation, judge, true)?;
        let mut found: Vec<Rated> = rated.iter().map(|(_, rated)| rated.clone()).collect();
        let (Some(space), Some(drawn), true) = (round.domain.space(), self.drawn, climbs) else {
            return Ok(found);
        };
        let order = || rated.iter().map(|(at, _)| *at);
        let starts = order()
            .filter(|&at| at < drawn)
            .take(STARTS.0)
            .chain(order().filter(|&at| at >= drawn).take(STARTS.1));
        let tops =
            starts.collect::<Vec<_>>().into_par_iter().map(|at| self.climb(situation, judge, space, at));
        let mut tries: Vec<Place> = tops.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let is_rough = space.inputs().iter().any(|input| input.levels().is_some())
            || !round.is_even()
            || round.domain.goal.value.is_some();
        let (mut steps, mut random) =
            (SHAKES.0.iter().filter(|_| is_rough), Random::new(!round.fresh_seed()));
        loop {
            let best = Self::of(round, scene, tries)?.rated(situation, judge, false)?.into_iter().next();
            if let Some((_, best)) =
                best.filter(|(_, best)| found.first().is_none_or(|first| best.0 > first.0))
            {
                found.insert(0, best);
            }
            let Some((&step, (_, best))) = steps.next().zip(found.first()) else { return Ok(found) };
            let centre = round.domain.sites([best]).row(0);
            tries = (0..SHAKES.1).filter_map(|_| shaken(round, space, &centre, step, &mut random)).collect();
        }
    }

    /// The position of each place that is open at some level, with its best rating; the best first.
    fn rated(
        &self,
        situation: &Situation<'_>,
        judge: &Judge<'_>,
        listed: bool,
    ) -> Result<Vec<(usize, Rated)>> {
        let (round, levels) = (situation.round, situation.round.affordable_levels());
        let mut rated = Vec::with_capacity(self.len());
        round.interrupt.check()?;
        for (at, place) in self.places.iter().enumerate() {
            let (latents, mut best) = (self.view.latents(at), None::<Rated>);
            for level in levels.clone().rev() {
                let place = round.domain.goal.at_level(place, level);
                if round.is_open(&place) {
                    let rating = self.rate(situation, judge, (at, listed), level, &latents)?.max(f64::MIN);
                    best = best.filter(|best| best.0 >= rating).or(Some((rating, place)));
                }
            }
            rated.extend(best.map(|best| (at, best)));
        }
        rated.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        Ok(rated)
    }

    fn rate(
        &self,
        Situation { round, scene, .. }: &Situation<'_>,
        judge: &Judge<'_>,
        (at, listed): (usize, bool),
        level: usize,
        latents: &[Latent],
    ) -> Result<f64> {
        let (normals, top) = (scene.normals(latents), round.domain.goal.top());
        let truth = scene.insight(latents, &normals, top);
        let own = if level == top { truth } else { scene.insight(latents, &normals, level) };
        judge(&Prospect {
            place: &self.places[at],
            candidate: listed.then_some(at),
            chance: self.safety[at] + scene.feasibility(&normals),
            normals: &normals,
            signal: own.signal,
            heard: truth.share,
            credit: (own.share / truth.share).min(1.0),
            cost: self.costs[level].as_ref().map(|costs| costs[at]),
        })
    }

    /// The top of the slope above one place, at the top fidelity and with its cost and risk held.
    fn climb(
        &self,
        situation: &Situation<'_>,
        judge: &Judge<'_>,
        space: &Space,
        at: usize,
    ) -> Result<Option<Place>> {
        let (Situation { round, scene, .. }, start) = (situation, self.sites.row(at));
        let (low, high) = round.domain.bounds_from(&start);
        let search = Search { low, high, evaluations: EVALUATIONS, tolerance: 1e-3 };
        let fall = |latents: &[Latent]| {
            Ok(-self.rate(situation, judge, (at, false), round.domain.goal.top(), latents)?)
        };
        let top = round.domain.constraints.minimise(space, &search, &start, |point| {
            round.interrupt.check()?;
            scene.sloped(&Sites::single(point), fall)
        })?;
        Ok(round.domain.constraints.nearest(space, &top).map(Place::Point))
    }
}

/// How near the best guesses at a row come to the front, less how far they are from feasible.
fn promise(scene: &Scene<'_>, front: &[Vec<f64>], means: &[f64]) -> f64 {
    let scaled = |at: usize, value: f64| value / scene.forecasts[at].output.spread;
    let lead = |point: &Vec<f64>| {
        (0..point.len()).map(|at| scaled(at, point[at] - means[at])).fold(f64::MIN, f64::max)
    };
    let is_limit = |at: &usize| scene.forecasts[*at].output.aim == Aim::Limit;
    let breach: f64 = (0..means.len()).filter(is_limit).map(|at| scaled(at, means[at]).max(0.0)).sum();
    front.iter().map(lead).reduce(f64::min).unwrap_or(0.0) - 3.0 * breach
}

/// A point about `step` from some coordinates. Now and then a category changes, or an input moves one step.
fn shaken(round: &Round<'_>, space: &Space, centre: &[f64], step: f64, random: &mut Random) -> Option<Place> {
    let shake = |(input, &at): (&Input, &f64)| {
        let (jumps, noise) = (random.below(centre.len() + 1) == 0, random.normal());
        match input.levels().filter(|_| jumps) {
            Some(levels) if input.range().is_none() => random.below(levels as usize) as f64,
            None if input.range().is_none() => at,
            Some(levels) => (at + noise.signum() * step.max(1.0 / (levels - 1) as f64)).clamp(0.0, 1.0),
            None => (at + step * noise).clamp(0.0, 1.0),
        }
    };
    let moved: Vec<f64> = space.inputs().iter().zip(centre).map(shake).collect();
    round.domain.constraints.nearest(space, &moved).map(Place::Point)
}
