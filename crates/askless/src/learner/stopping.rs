//! Whether to stop: the rules that the user has set, and what `status` says and advises.

use askless_core::stop::Trend;

use super::{Learner, OutputStatus, Status};
use crate::project::Standing;
use crate::wording::{counted, grouped, listed, percent, rounded};
use crate::{Ending, Result, Stop};

/// With fewer answers, a model may be steady or sure only because it has not yet met the hard rows.
const SETTLED: usize = 50;
/// Answers that change less than this share of the predictions have hardly mattered.
const STEADY: f64 = 0.01;
/// Errors that fall more slowly than this power of the answers are mostly not the model's to remove.
const STALLED: f64 = 0.1;
/// An error below this share of the output's standard deviation is small for most purposes.
const FINE: f64 = 0.01;
/// An error below so many times the noise has little left to lose: in a space, and in a pool.
const NOISY: (f64, f64) = (0.6, 1.25);
/// `status` prints this many of the latest rounds, each with at least this many answers.
const SHOWN: (usize, usize) = (6, 10);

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

    fn trend(&mut self) -> Result<Option<Trend>> {
        if self.settings.classify.is_none() || self.settings.find.is_some() {
            return Ok(None);
        }
        self.with_classifier(&self.project.ledger().progress(), askless_core::Learner::trend)
    }

    /// Fills in the estimates and the forecast.
    pub(super) fn appraise(&mut self, status: &mut Status) -> Result<()> {
        (status.accuracy, status.recall, status.trend) = (self.accuracy()?, self.recall()?, self.trend()?);
        if self.settings.classify.is_none() {
            status.rounds = self.number_rounds()?;
        }
        status.forecast = self.forecast(status.trend.map(|trend| trend.decay))?;
        Ok(())
    }

    /// Warns that what a call gives out must not reach whoever answers the audit.
    pub(super) fn note_audit(&mut self) {
        if self.is_auditing() {
            let note = "an audit is under way: its certificate holds only if whoever answers has not seen these labels";
            self.notes.push(note.into());
        }
    }

    pub(super) fn advise_on_stopping(&self, status: &Status) -> Vec<String> {
        let stop = &self.settings.stop;
        let mut advice = Vec::from_iter(match stop.max_error.or(stop.recall) {
            _ if status.done => None,
            Some(_) => status.advise_on_certificate(),
            None => status.advise_on_worth(),
        });
        if !status.done && self.settings.find.is_none() && status.best.is_none() {
            advice.extend(
                status
                    .outputs
                    .iter()
                    .filter_map(|output| advise_on_output(output, !status.inputs.is_empty())),
            );
        }
        if let (Some(most), Some(accuracy)) = (stop.max_error, &status.accuracy) {
            let rare = listed(
                accuracy.classes.iter().filter(|class| class.share < 2.0 * most).map(|class| &class.name),
            );
            advice.extend((!rare.is_empty()).then(|| {
                format!(
                    "Rare beside the error allowed: {rare}. The certificate could hold with most such rows labelled \
                     wrongly; to be sure of a class, use --find with --recall."
                )
            }));
        }
        if stop.recall.is_some() && status.skipped + status.failed > 0 {
            let rows = counted(status.skipped + status.failed, "row");
            advice.push(format!("The certificate must allow for a hit in the {rows} skipped or failed; an answer settles each."));
        }
        if stop.max_error.or(stop.recall).is_some() && self.confidence() > stop.confidence() {
            advice.push(format!(
                "The confidence stays at {}, as it was when the audit began.",
                self.confidence()
            ));
        }
        advice
    }
}

impl Status {
    fn advise_on_certificate(&self) -> Option<String> {
        let forecast = self.forecast?;
        let more = counted(forecast.more, "more answer");
        Some(match forecast.saves {
            _ if self.certificate.is_some() => format!("Some rows are outside the certificate; they should take {more}."),
            true if self.auditing => format!(
                "The audit is under way, and should take about {more}. Answer without looking at the model's labels; \
                 a question that is skipped, or whose answer is changed, counts as an error."
            ),
            true => format!("The certificate should take about {more}."),
            false => "As things stand, the bound cannot be met much more cheaply than by answering every row. \
                      askless carries on, and will certify the rest if that changes; a looser bound may be in reach."
                .into(),
        })
    }

    fn advise_on_worth(&self) -> Option<String> {
        if let Some(recall) = self.recall {
            let (unfound, most) =
                (recall.unfound.estimate.round() as usize, grouped(recall.unfound.high as usize));
            return Some(match unfound {
                0 => format!(
                    "Probably no hits are left, but there may be up to {most}. For a proof, set recall."
                ),
                _ => format!("More answers are worth it: about {} may be left.", counted(unfound, "hit")),
            });
        }
        let trend = self.trend.filter(|_| self.better_than_guessing != Some(false))?;
        let latest = format!(
            "the last {} changed {} of the predictions",
            grouped(trend.answers),
            share(trend.changed)
        );
        Some(match self.answered >= SETTLED {
            true if trend.changed <= STEADY => format!("More answers are unlikely to help much: {latest}."),
            true if trend.decay <= STALLED
                && trend.changed < 0.5 * (1.0 - self.accuracy.as_ref()?.estimate) =>
            {
                format!(
                    "More answers will help only slowly: {latest}, and the errors left look like overlap between the classes."
                )
            }
            _ => format!("More answers are worth it: {latest}."),
        })
    }

    /// The lines that `status` prints, each with its label.
    pub(super) fn stopping_lines(&self) -> Vec<(&'static str, String)> {
        let about = |[estimate, low, high]: [f64; 3]| {
            format!("about {} ({} to {})", share(estimate), share(low), share(high))
        };
        let mut lines = Vec::new();
        if let Some(accuracy) = &self.accuracy {
            let basis = accuracy
                .tested_on
                .map_or("estimated".into(), |rows| format!("on {}", counted(rows, "test row")));
            lines.push((
                "accuracy",
                format!("{}, {basis}", about([accuracy.estimate, accuracy.low, accuracy.high])),
            ));
            let mut classes: Vec<_> = accuracy.classes.iter().collect();
            classes.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
            lines.push((
                "by class",
                listed(classes.iter().map(|class| format!("{} {:.0}%", class.name, 100.0 * class.estimate))),
            ));
        }
        if let Some(recall) = self.recall {
            let [unfound, low, high] = [recall.unfound.estimate, recall.unfound.low, recall.unfound.high]
                .map(|hits| grouped(hits.round() as usize));
            lines.push((
                "hits",
                format!("{} found, about {unfound} left ({low} to {high})", grouped(recall.found)),
            ));
            lines.push(("recall", about([recall.estimate, recall.low, recall.high])));
        }
        lines.extend(self.latest_rounds().map(|rounds| ("matched", rounds)));
        lines.extend(self.forecast.map(|forecast| {
            (
                "forecast",
                format!(
                    "about {} in all, {} more",
                    counted(forecast.total, "answer"),
                    grouped(forecast.more)
                ),
            )
        }));
        lines.extend(self.certificate.iter().map(|certificate| ("certified", certificate.sentence.clone())));
        lines
    }

    /// Small rounds are put together.
    fn latest_rounds(&self) -> Option<String> {
        let mut shown: Vec<(usize, usize)> = Vec::new();
        for round in self.rounds.iter().rev() {
            match shown.last_mut().filter(|(_, predicted)| *predicted < SHOWN.1) {
                Some(last) => *last = (last.0 + round.matched, last.1 + round.predicted),
                None => shown.push((round.matched, round.predicted)),
            }
        }
        let rounds = listed(
            shown.iter().take(SHOWN.0).rev().map(|(matched, predicted)| format!("{matched}/{predicted}")),
        );
        let what =
            if self.classify.is_some() { "were as predicted" } else { "lay in the predicted interval" };
        (!rounds.is_empty()).then(|| format!("{rounds} of the latest answers {what}"))
    }
}

/// Sets an output's error beside its noise. In a pool the error includes the noise; in a space it does not.
fn advise_on_output(output: &OutputStatus, in_space: bool) -> Option<String> {
    let (name, error, noise) =
        (&output.name, output.error.filter(|error| error.relative < 1.0)?, output.noise?);
    Some(if error.relative < FINE {
        format!(
            "More answers are worth it only if {name} must be known more finely than to {}.",
            rounded(error.estimate)
        )
    } else if error.estimate < if in_space { NOISY.0 } else { NOISY.1 } * noise {
        format!("More answers will help only slowly: most of what is unknown of {name} is noise.")
    } else {
        format!("More answers are worth it: the error of {name} is not just noise, so they should lower it.")
    })
}

/// A share to a tenth of a per cent, which is never shown as all or nothing unless it is.
fn share(value: f64) -> String {
    let tenths = (1000.0 * value).round();
    percent(if value > 0.0 && value < 1.0 { tenths.clamp(1.0, 999.0) } else { tenths } / 1000.0)
}
