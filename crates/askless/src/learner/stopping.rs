//! The stop rules that the user has set, and whether one is met.

use askless_core::stop::Trend;

use super::Learner;
use crate::project::Standing;
use crate::{Ending, Result, Stop};

/// With fewer answers, a model may be steady or sure only because it has not yet met the hard rows.
pub(super) const SETTLED: usize = 50;

impl Learner {
    /// The first of the rules that is met, apart from the least score, which only choosing a question can show.
    pub(super) fn rule_met(&mut self, stop: &Stop) -> Result<Option<Ending>> {
        if self.is_certified() {
            return Ok(Some(Ending::Certified));
        }
        let is_spent = self.budget_left(stop) == Some(0);
        Ok(self.goal_met(stop)?.or(is_spent.then_some(Ending::Budget)))
    }

    /// The first rule that says that the model is good enough.
    pub(super) fn goal_met(&mut self, stop: &Stop) -> Result<Option<Ending>> {
        let is_settled = self.project.ledger().answers().len() >= SETTLED;
        if let Some(target) = stop.target_accuracy.filter(|_| is_settled || self.settings.test.is_some())
            && self.accuracy()?.is_some_and(|accuracy| accuracy.low >= target)
        {
            return Ok(Some(Ending::TargetAccuracy));
        }
        if let Some(most) = stop.stable.filter(|_| is_settled)
            && self.trend()?.is_some_and(|trend| trend.changed <= most)
        {
            return Ok(Some(Ending::Stable));
        }
        self.target_met(stop)
    }

    /// How many more questions the budget allows. Those that are pending or have failed have spent it too.
    /// A budget of cost only says when that is none.
    pub(super) fn budget_left(&self, stop: &Stop) -> Option<usize> {
        if self.settings.is_priced() {
            return self.cost_left(stop).filter(|&left| left <= 0.0).map(|_| 0);
        }
        let spent = || self.project.ledger().count(|standing| !matches!(standing, Standing::Skipped));
        stop.budget.map(|budget| budget.saturating_sub(spent()))
    }

    pub(super) fn trend(&mut self) -> Result<Option<Trend>> {
        if self.settings.classify.is_none() || self.settings.find.is_some() {
            return Ok(None);
        }
        self.once(
            |memo| &mut memo.trend,
            |learner| {
                learner.with_classifier(&learner.project.ledger().progress(), askless_core::Learner::trend)
            },
        )
    }

    /// Warns that what a call gives out must not reach whoever answers the audit.
    pub(super) fn note_audit(&mut self) {
        if self.is_auditing() {
            let note = "an audit is under way: its certificate holds only if whoever answers has not seen these labels";
            self.notes.push(note.into());
        }
    }
}
