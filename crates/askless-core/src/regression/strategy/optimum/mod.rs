//! Strategies that weigh what an answer may gain against what it costs: optima, fronts and value.
//!
//! A [`Rule`] rates a [`Prospect`], which is all that is believed of one place at one fidelity. The batch is
//! built a question at a time, each supposing that those before it come out as expected. Constraints,
//! failures, fidelities and the search of a space or a pool are the same for every rule.

pub(crate) mod auto;
pub(crate) mod bound;
pub(crate) mod expected;
pub(crate) mod improvement;
pub(crate) mod knowledge;
pub(crate) mod probability;
pub(crate) mod record;
pub(crate) mod scene;
mod search;
pub(crate) mod thompson;
pub(crate) mod value;
pub(crate) mod weighted;

use std::fmt::Debug;

use super::{Batcher, Need, Round};
use crate::Result;
use crate::regression::Place;
use record::{Record, Target};
use scene::{Normal, Scene, View};
use search::Field;

/// A larger batch is simply the best places by their first rating.
const MOST_IN_TURN: usize = 128;
/// Below this logarithm, a gain is too far in the model's tail to be believed, so it falls only slowly.
const FAINT: f64 = -25.0;

/// What is believed of an answer at one place and one fidelity.
pub(crate) struct Prospect<'a> {
    pub place: &'a Place,
    /// Its position among the candidates, if it is one.
    pub candidate: Option<usize>,
    /// Each output at the top fidelity.
    pub normals: &'a [Normal],
    /// The logarithm of the chance that the run succeeds and its result is feasible.
    pub chance: f64,
    /// The doubt about this level over the noise of its answer.
    pub signal: f64,
    /// The share of the doubt that an answer at the top level would remove.
    pub heard: f64,
    /// The share of a gain at the top level that this level is credited with.
    pub credit: f64,
    pub cost: Option<f64>,
}

impl Prospect<'_> {
    /// The logarithm of a gain's expectation for each unit of cost (after Huang et al. 2006).
    pub fn per_cost(&self, log_gain: f64) -> f64 {
        let believed = if log_gain < FAINT { FAINT - (FAINT - log_gain).ln_1p() } else { log_gain };
        believed + self.chance + (self.credit / self.cost.unwrap_or(1.0)).max(1e-300).ln()
    }
}

/// All that a rule may look at before one question.
pub(crate) struct Situation<'a> {
    pub round: &'a Round<'a>,
    pub scene: &'a Scene<'a>,
    pub record: &'a Record,
    /// The open ones, and then the places on the front.
    pub candidates: &'a View,
    pub count: usize,
}

impl Situation<'_> {
    /// What this question is to beat.
    pub fn target(&self) -> Target {
        self.record.target(self.scene, self.round.fresh_seed())
    }

    /// The positions, ascending, of the `count` candidates with the most hope of beating the target.
    pub fn contenders(&self, target: &Target, count: usize) -> Vec<usize> {
        let hope = |at: usize| {
            let normals = self.scene.normals(&self.candidates.latents(at));
            (record::log_gain(target.hoped_lead(&normals, 3.0)) + self.scene.feasibility(&normals), at)
        };
        let mut ranked: Vec<(f64, usize)> = (0..self.count).map(hope).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut positions: Vec<usize> = ranked.into_iter().take(count).map(|(_, at)| at).collect();
        positions.sort_unstable();
        positions
    }
}

/// Rates a prospect; higher is better.
pub(crate) type Judge<'a> = Box<dyn Fn(&Prospect<'_>) -> Result<f64> + Sync + 'a>;

/// What an answer is worth.
pub(crate) trait Rule: Debug + Send + Sync {
    /// Why a place that it rates highest is asked, in a few plain words.
    fn reason(&self, objectives: usize) -> &'static str;

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>>;

    /// A rating as the question's score. Most ratings are logarithms.
    fn score(&self, rating: f64) -> f64 {
        rating.exp()
    }

    /// Whether its ratings depend on how unsure the model is, which each question of a batch changes.
    fn heeds_doubt(&self) -> bool {
        true
    }

    /// Whether it is to rate places beyond the candidates.
    fn climbs(&self, _round: &Round<'_>) -> bool {
        true
    }

    fn need(&self) -> Need {
        Need::Objective
    }
}

#[derive(Debug)]
pub(crate) struct Optimise<R>(pub R);

impl<R: Rule> Batcher for Optimise<R> {
    fn need(&self) -> Need {
        self.0.need()
    }

    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        choose(&self.0, round, count)
    }
}

fn choose(rule: &dyn Rule, round: &mut Round<'_>, count: usize) -> Result<()> {
    let mut scene = Scene::new(round)?;
    let mut record = Record::new(round, &scene);
    let mut field = Field::new(round, &scene, &record, count)?;
    let is_steady = !rule.heeds_doubt() && round.domain.space().is_none() && scene.forecasts.len() == 1;
    let in_turn = count <= MOST_IN_TURN && !is_steady;
    let is_unmoved = is_steady && round.domain.goal.fidelities == 1;
    let mut supposed = if is_unmoved { Vec::new() } else { round.supposed() };
    let (goal, reason) = (round.picked() + count, rule.reason(scene.objectives));
    while round.picked() < goal {
        for (site, levels) in supposed.drain(..) {
            round.interrupt.check()?;
            scene.suppose(&site, levels, &mut field.view);
        }
        let situation =
            Situation { round, scene: &scene, record: &record, candidates: &field.view, count: field.len() };
        let found = field.best(&situation, &rule.judge(&situation)?, in_turn && rule.climbs(round))?;
        let wanted = if in_turn { round.picked() + 1 } else { goal };
        for (rating, place) in found {
            if round.picked() < wanted && round.is_open(&place) {
                round.pick(place, reason, Some(rule.score(rating)));
            }
        }
        let Some(place) = round.waiting().next_back().filter(|_| round.picked() == wanted && wanted < goal)
        else {
            break;
        };
        let level = round.domain.goal.level_of(place);
        supposed.push((round.domain.sites([place]), 0..level + 1));
        if level == round.domain.goal.top() {
            record.add(round, &scene, vec![place]);
        }
    }
    Ok(())
}
