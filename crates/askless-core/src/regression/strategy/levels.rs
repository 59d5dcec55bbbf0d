//! What every strategy owes the fidelities, whatever its score says.
//!
//! The start is nested: a design at the cheapest level, and its first few places again at each dearer one.
//! So the top level starts just as it would alone. A cheap level that is in use goes on being asked wherever the
//! top one is. Spending is kept within bounds, since a model built on few true answers may misjudge a cheap level.

use std::ops::Range;

use super::design::Design;
use super::lcmd::Lcmd;
use super::output::START;
use super::{Batcher, Round};
use crate::Result;
use crate::regression::Place;

/// A cheap level's start costs this many true answers, and has at most so many for each input.
const CHEAP_START: (f64, usize) = (1.0, 10);
/// The least that the cheap levels get for each unit spent at the top.
const LEAST_SPENT: f64 = 0.04;
/// The most, before and after the answers have shown that they help.
const MOST_SPENT: (f64, f64) = (0.25, 2.0);
/// The second of those for an optimum, which only a true answer can deliver.
const MOST_SPENT_SEEKING: f64 = 0.75;

/// A level that costs at most this share of the top one is also asked at so many of that one's latest places.
const NESTED: f64 = 0.25;
const RECENT: usize = 32;
const COMPARES: &str = "compares the fidelities";

impl Round<'_> {
    /// For each level, the questions asked so far, and about what they cost.
    fn spending(&self) -> (Vec<usize>, Vec<f64>) {
        let mut counts = vec![0; self.domain.goal.fidelities];
        self.taken().for_each(|place| counts[self.domain.goal.level_of(place)] += 1);
        let spent = counts.iter().zip(&self.usual_costs).map(|(&count, cost)| count as f64 * cost).collect();
        (counts, spent)
    }

    /// The levels at which the next question may be asked.
    pub(super) fn affordable_levels(&self) -> Range<usize> {
        let (top, spent) = (self.domain.goal.top(), self.spending().1);
        let is_helped = self.outputs.iter().any(|output| output.surrogate.is_helped());
        let most = match (is_helped, self.outputs.iter().any(|output| output.aim.is_objective())) {
            (false, _) => MOST_SPENT.0,
            (true, false) => MOST_SPENT.1,
            (true, true) => MOST_SPENT_SEEKING,
        };
        let is_overspent = spent[..top].iter().sum::<f64>() > most * spent[top] * top as f64;
        (if is_overspent { top } else { 0 })..top + 1
    }

    /// The level that is owed the next question, if any is. With no model, the start is repeated.
    fn owed_level(&self) -> Option<usize> {
        let (top, (counts, spent)) = (self.domain.goal.top(), self.spending());
        let quota = |level: usize| match level < top {
            true => ((CHEAP_START.0 * self.usual_costs[top] / self.usual_costs[level] / top as f64) as usize)
                .clamp(START + 1, CHEAP_START.1 * self.domain.axes.len()),
            false => START,
        };
        let (laps, level) = (0..=top).map(|level| (counts[level] / quota(level), level)).min()?;
        let is_starved =
            |&level: &usize| level < top && spent[level] + self.usual_costs[level] < LEAST_SPENT * spent[top];
        if laps == 0 || self.outputs.is_empty() { Some(level) } else { (0..top).find(is_starved) }
    }

    /// The levels that the top one's surrogates rest on, and that cost little beside it.
    fn helpful_levels(&self) -> impl Iterator<Item = usize> {
        let top = self.domain.goal.top();
        let helps = move |level: usize| {
            let mut layers = self.outputs.iter().flat_map(|output| output.surrogate.layers());
            layers.any(|(factor, layer)| layer.level == level && factor != 0.0)
        };
        (0..top)
            .filter(move |&level| self.usual_costs[level] <= NESTED * self.usual_costs[top] && helps(level))
    }

    /// A recent point of the top level, at a helpful level that lacks it. Without that answer, the
    /// cheap level's error there would be mistaken for a difference between the levels.
    fn unnested(&self) -> Option<Place> {
        let goal = &self.domain.goal;
        let true_places =
            self.progress.answered().chain(self.waiting()).filter(|place| goal.level_of(place) == goal.top());
        let recent: Vec<&Place> = true_places.collect();
        let lacking = |level: usize| {
            recent
                .iter()
                .rev()
                .take(RECENT)
                .map(|place| goal.at_level(place, level))
                .find(|twin| self.is_open(twin))
        };
        self.helpful_levels().find_map(lacking)
    }

    /// For the same reason, a pool's row is asked at a helpful level before the top one, which closes it.
    pub(super) fn screening_level(&self, place: &Place) -> Option<usize> {
        let lacks = |&level: &usize| {
            self.is_open(&self.domain.goal.at_level(place, level))
                && self.affordable_levels().contains(&level)
        };
        self.helpful_levels().filter(|_| matches!(place, Place::Row(_))).find(lacks)
    }

    /// The earliest place of another level that is open at this one.
    fn twin(&self, level: usize) -> Option<Place> {
        let asked = self.progress.answered().chain(self.waiting());
        asked.map(|place| self.domain.goal.at_level(place, level)).find(|twin| self.is_open(twin))
    }
}

/// Picks what the levels are owed, up to `count` questions.
pub(super) fn pay(round: &mut Round<'_>, count: usize) -> Result<()> {
    for _ in 0..if round.domain.goal.fidelities > 1 { count } else { 0 } {
        round.interrupt.check()?;
        if let Some(twin) = round.unnested() {
            round.pick(twin, COMPARES, None);
            continue;
        }
        let (Some(level), before) = (round.owed_level(), round.picked()) else { break };
        match round.twin(level) {
            Some(twin) => round.pick(twin, COMPARES, None),
            None => {
                let design: &dyn Batcher = match round.domain.space() {
                    Some(_) => &Design::Sobol,
                    None if before < RECENT => &Lcmd,
                    None => &Design::Random,
                };
                round.at_level(level, |round| design.choose(round, 1))?;
            }
        }
        if round.picked() == before {
            break;
        }
    }
    Ok(())
}
