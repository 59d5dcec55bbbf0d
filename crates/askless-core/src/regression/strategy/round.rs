//! One call of `ask`: what a strategy may look at, and the questions that it has picked so far.

use std::collections::HashSet;
use std::ops::Range;

use super::candidates::Candidates;
use super::hazard::{self, Hazard};
use super::output::Output;
use crate::numeric::{mix, moments};
use crate::regression::domain::{Domain, Sites};
use crate::regression::{Aim, Place, Progress, Question};
use crate::{Interrupt, Result};

/// The most answers of each kind that are supposed: the latest.
pub(super) const MOST_SUPPOSED: usize = 256;
/// The usual costs are those at so many of the first answers.
const PRICED: usize = 16;
/// No answer is taken to cost less than this share of the usual, so that free ones cannot crowd out all others.
const LEAST_COST: f64 = 0.01;

/// The state in which a batch is chosen.
pub(crate) struct Round<'a> {
    pub domain: &'a Domain,
    pub(super) progress: &'a Progress,
    /// None during the start.
    pub(super) outputs: &'a [Output<'a>],
    pub(super) seed: u64,
    pub(super) interrupt: &'a Interrupt,
    pub(super) hazard: Hazard,
    /// For each level, what an answer typically costs.
    pub(super) usual_costs: Vec<f64>,
    /// What a precise local search would ask.
    pub refinement: Option<Question>,
    /// The fidelity of a place that names none.
    level: usize,
    /// Places, each with a level.
    closed: HashSet<(u64, usize)>,
    questions: Vec<Question>,
}

impl<'a> Round<'a> {
    /// The places of `progress` must have been checked.
    pub fn new(
        domain: &'a Domain,
        progress: &'a Progress,
        outputs: &'a [Output<'a>],
        seed: u64,
        interrupt: &'a Interrupt,
    ) -> Result<Self> {
        let mut hazard = Hazard::default();
        if !progress.failed.is_empty() {
            let failures = domain.sites(progress.failed.iter().rev().take(hazard::MOST.0));
            let successes =
                domain.sites(progress.answers.iter().rev().take(hazard::MOST.1).map(|answer| &answer.place));
            hazard = Hazard::new(&domain.axes, &failures, &successes, &domain.reference(128, seed), seed);
        }
        let (level, closed, questions) = (domain.goal.top(), HashSet::new(), Vec::new());
        let usual_costs = vec![1e-30; domain.goal.fidelities];
        let mut round = Self {
            domain,
            progress,
            outputs,
            seed,
            interrupt,
            hazard,
            usual_costs,
            refinement: None,
            level,
            closed,
            questions,
        };
        progress.answered().for_each(|place| round.close(place, true));
        progress.closed().skip(progress.answers.len()).for_each(|place| round.close(place, false));
        if round.has_one_cost() {
            round.usual_costs.fill(1.0);
        } else {
            let places: Vec<Place> =
                progress.answered().take(PRICED).cloned().chain(domain.any_place()).collect();
            let costs = round.costs(&places, &domain.sites(&places))?;
            round.usual_costs =
                costs.into_iter().map(|costs| costs.map_or(1.0, |costs| moments(&costs).0)).collect();
        }
        Ok(round)
    }

    /// A pool's row has one question at a time, and after a cheap answer it may be asked at other levels.
    fn close(&mut self, place: &Place, answered: bool) {
        let (level, key) = (self.domain.goal.level_of(place), key(self.domain, place));
        let is_whole = self.domain.space().is_none() && (!answered || level == self.domain.goal.top());
        let levels = if is_whole { 0..self.domain.goal.fidelities } else { level..level + 1 };
        self.closed.extend(levels.map(|level| (key, level)));
    }

    /// Does some work in which places are asked at this level.
    pub(super) fn at_level<T>(&mut self, level: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.level, level);
        let outcome = work(self);
        self.level = before;
        outcome
    }

    fn level_of(&self, place: &Place) -> usize {
        self.domain.goal.level_of(place).min(self.level)
    }

    /// For each level, what an answer costs at each place, unless all cost the same.
    pub(super) fn costs(&self, places: &[Place], sites: &Sites) -> Result<Vec<Option<Vec<f64>>>> {
        let (goal, learned) = (&self.domain.goal, self.outputs.iter().find(|output| output.aim == Aim::Cost));
        let of_level = |level: usize| {
            let layer = learned
                .and_then(|output| output.surrogate.layers().filter(|layer| layer.1.level >= level).last());
            let logarithms = layer.map_or_else(|| vec![0.0; places.len()], |layer| layer.1.values(sites));
            let cost = |(place, logarithm): (&Place, f64)| {
                let stated = goal.cost.as_ref().map_or(Ok(1.0), |cost| cost(place.bare(), level))?;
                Ok((stated * logarithm.exp()).max(LEAST_COST * self.usual_costs[level]))
            };
            (goal.cost.is_some() || learned.is_some())
                .then(|| places.iter().zip(logarithms).map(cost).collect())
                .transpose()
        };
        (0..goal.fidelities).map(of_level).collect()
    }

    /// Whether no place is known to be riskier or dearer than another.
    pub(super) fn is_even(&self) -> bool {
        self.progress.failed.is_empty() && self.has_one_cost()
    }

    fn has_one_cost(&self) -> bool {
        self.domain.goal.cost.is_none() && !self.domain.goal.aims.contains(&Aim::Cost)
    }

    /// Each output's latest reading, which stands in while the output has no surrogate.
    pub(super) fn latest_values(&self) -> Vec<f64> {
        let latest =
            |output: usize| self.progress.answers.iter().rev().find_map(|answer| answer.readings[output]);
        (0..self.domain.goal.aims.len())
            .map(|output| latest(output).map_or(f64::NAN, |reading| reading.value))
            .collect()
    }

    /// Up to `count` open places from all over the source.
    pub fn sample(&self, count: usize) -> Result<Vec<Place>> {
        Ok(Candidates::drawn(self, count / 4)?.places.into_iter().take(count).collect())
    }

    /// Differs after each pick and in each round, and is the same whenever they are replayed.
    pub(super) fn fresh_seed(&self) -> u64 {
        mix(mix(self.seed, self.progress.asked), self.closed.len() as u64)
    }

    /// Whether a place has not been asked, and meets the constraints on the inputs.
    pub fn is_open(&self, place: &Place) -> bool {
        !self.closed.contains(&(key(self.domain, place), self.level_of(place))) && self.domain.allows(place)
    }

    /// The places whose answers are to come: pending, or picked in this round.
    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = &Place> {
        self.progress.pending.iter().chain(self.questions.iter().map(|question| &question.place))
    }

    /// The places that gave no usable answer, so that asking beside them would teach nothing new.
    fn unanswerable(&self) -> impl Iterator<Item = &Place> {
        let wild =
            self.outputs.iter().flat_map(|output| &output.wild).map(|&at| &self.progress.answers[at].place);
        wild.chain(self.progress.skipped.iter().rev().filter(|_| self.domain.space().is_some()))
            .chain(self.progress.failed.iter().rev())
    }

    /// The sites that a batch takes to be answered, each with the levels that are then known there.
    /// A dearer answer stands for the cheaper ones too, since what they add is in it.
    pub(super) fn supposed(&self) -> Vec<(Sites, Range<usize>)> {
        let (mut waiting, goal): (Vec<&Place>, _) =
            (self.waiting().rev().take(MOST_SUPPOSED).collect(), &self.domain.goal);
        waiting.reverse();
        let unanswered = waiting.into_iter().chain(self.unanswerable().take(MOST_SUPPOSED));
        let dearer = self
            .progress
            .answers
            .iter()
            .rev()
            .map(|answer| &answer.place)
            .filter(|place| goal.level_of(place) > 0);
        let known =
            unanswered.map(|place| (place, 1)).chain(dearer.take(MOST_SUPPOSED).map(|place| (place, 0)));
        known.map(|(place, own)| (self.domain.sites([place]), 0..goal.level_of(place) + own)).collect()
    }

    /// Every place asked so far.
    pub(super) fn taken(&self) -> impl Iterator<Item = &Place> {
        self.progress.answered().chain(&self.progress.failed).chain(self.waiting())
    }

    pub(super) fn picked(&self) -> usize {
        self.questions.len()
    }

    /// Asks an open place.
    pub(super) fn pick(&mut self, place: Place, reason: &str, score: Option<f64>) {
        let level = self.screening_level(&place).filter(|_| score.is_some()).unwrap_or(self.level_of(&place));
        let place = self.domain.goal.at_level(&place, level);
        self.close(&place, false);
        self.questions.push(Question {
            place,
            reason: reason.to_owned(),
            score: score.filter(|s| s.is_finite()),
        });
    }

    /// The first question that some work would pick. Nothing stays picked.
    pub(super) fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Option<Question>> {
        let (closed, first) = (self.closed.clone(), self.picked());
        work(self)?;
        self.closed = closed;
        Ok(self.questions.drain(first..).next())
    }

    pub fn into_questions(self) -> Vec<Question> {
        self.questions
    }
}

/// A pool's rows differ even if their features are the same.
fn key(domain: &Domain, place: &Place) -> u64 {
    match place.bare() {
        Place::Row(row) => row.0.into(),
        _ => domain.fingerprint(place),
    }
}
