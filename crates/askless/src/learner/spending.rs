//! What answers have cost, and what `status` says of that and of the best so far.

use askless_core::regression::{EXACT_OBJECTIVES, Place};
use serde::Serialize;

use super::Learner;
use crate::project::{Answered, Standing};
use crate::wording::{amount, counted, listed, rounded, shortened};
use crate::{Result, Stop};

/// What the answers of one fidelity have cost.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spend {
    /// The level, if there are levels.
    pub fidelity: Option<String>,
    /// Its answers.
    pub answered: usize,
    /// What they cost, with its questions that failed.
    pub cost: f64,
}

/// The best feasible results of the top fidelity so far, as they were measured.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BestSoFar {
    /// The id of the best result, or of each on the Pareto front.
    pub ids: Vec<String>,
    /// With one objective, its best value.
    pub value: Option<f64>,
    /// With several, the front's hypervolume.
    pub hypervolume: Option<f64>,
}

impl Learner {
    /// What a question cost or will cost, if that is known.
    pub(super) fn cost_of(&self, place: &Place, answered: Option<&Answered>) -> Option<f64> {
        match &self.terms.reported_cost {
            Some(name) => Some(answered?.measurement(name)?.value),
            None => self.terms.stated_cost(place).ok(),
        }
    }

    /// An entry for each fidelity, or one for all if answers have costs but no levels.
    pub(super) fn spend(&self) -> Vec<Spend> {
        let mut levels: Vec<Option<String>> =
            self.settings.fidelity.iter().map(|level| Some(level.name.clone())).collect();
        if !self.settings.is_priced() {
            return Vec::new();
        }
        levels.resize(levels.len().max(1), None);
        let mut spend: Vec<Spend> =
            levels.into_iter().map(|fidelity| Spend { fidelity, answered: 0, cost: 0.0 }).collect();
        let failed = self.project.ledger().rows_where(|standing| matches!(standing, Standing::Failed { .. }));
        let failed = failed.into_iter().filter_map(|row| Some((self.place(row)?, None)));
        for (place, answered) in
            self.placed_answers().map(|(_, answered, place)| (place, Some(answered))).chain(failed)
        {
            let level = &mut spend[self.terms.level_of(&place)];
            level.answered += usize::from(answered.is_some());
            level.cost += self.cost_of(&place, answered).unwrap_or(0.0);
        }
        spend
    }

    /// What is left of the project's budget, if that is one of cost. Pending questions have spent it too.
    pub(super) fn cost_left(&self, stop: &Stop) -> Option<f64> {
        let budget = stop.budget.filter(|_| self.settings.is_priced())?;
        let pending = self
            .project
            .ledger()
            .pending()
            .into_iter()
            .filter_map(|(row, _)| self.cost_of(&self.place(row)?, None));
        Some(budget as f64 - self.spend().iter().map(|level| level.cost).chain(pending).sum::<f64>())
    }

    /// How many of these places, from the first, such a budget can pay for.
    pub(super) fn affordable<'a>(&self, places: impl Iterator<Item = &'a Place>, stop: &Stop) -> usize {
        // The margin lets ten answers at 0.1 fit a budget of 1.
        let mut left = self.cost_left(stop).map_or(f64::INFINITY, |left| left + 1e-9);
        let fits = |place: &&Place| {
            left -= self.cost_of(place, None).unwrap_or(0.0);
            left >= 0.0
        };
        places.take_while(fits).count()
    }

    /// `None` without an objective, or a feasible result.
    pub(super) fn best_so_far(&mut self) -> Result<Option<BestSoFar>> {
        let (progress, objectives) = (self.measured(&[]), self.settings.objectives().len());
        if objectives == 0 || progress.answers.is_empty() {
            return Ok(None);
        }
        let observed = self.with_regressor(|core| core.observed(&progress, 1))?;
        let rows: Vec<_> = self.placed_answers().map(|(_, answered, _)| answered.row).collect();
        let ids = self.ids()?.of(&observed.best.iter().map(|&at| rows[at]).collect::<Vec<_>>())?;
        let best = |&(_, value): &(usize, f64)| BestSoFar {
            ids,
            value: (objectives == 1).then_some(value),
            hypervolume: (objectives > 1).then_some(value),
        };
        Ok(observed.records.last().map(best))
    }

    /// What a search for the best lacks, or does in place of what is exact.
    pub(super) fn advise_on_best(&self, best: Option<&BestSoFar>) -> Option<String> {
        let (objectives, has_truth) = (
            self.settings.objectives().len(),
            self.placed_answers().any(|(.., place)| place.bare() == &place),
        );
        if objectives > 0 && best.is_none() && has_truth {
            Some(
                "No result so far has every output and meets every constraint; the questions look for one."
                    .into(),
            )
        } else if objectives > EXACT_OBJECTIVES {
            Some(format!(
                "With more than {EXACT_OBJECTIVES} objectives, each question improves on a random scalarisation of them, \
                 and the hypervolume is an estimate."
            ))
        } else {
            None
        }
    }
}

impl Spend {
    /// The line that `status` prints.
    pub(super) fn line(&self) -> String {
        let level = self.fidelity.as_ref().map_or(String::new(), |name| format!("{name}: "));
        format!("{level}{} on {}", amount(self.cost), counted(self.answered, "answer"))
    }
}

impl std::fmt::Display for BestSoFar {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.value {
            Some(value) => write!(formatter, "{}, in row {}", shortened(value, 7), listed(&self.ids)),
            None => {
                let volume = rounded(self.hypervolume.unwrap_or_default());
                write!(
                    formatter,
                    "a front of {}, with a hypervolume of {volume}",
                    counted(self.ids.len(), "result")
                )
            }
        }
    }
}
