//! What is missing or wrong, and whether more answers are worth their cost.

use super::text::share;
use super::{OutputStatus, Status};
use crate::learner::stopping::SETTLED;
use crate::wording::{counted, grouped, listed, rounded};
use crate::{Ending, Learner};

/// Answers that change less than this share of the predictions have hardly mattered.
const STEADY: f64 = 0.01;
/// Errors that fall more slowly than this power of the answers are mostly not the model's to remove.
const STALLED: f64 = 0.1;
/// An error below this share of the output's standard deviation is small for most purposes.
const FINE: f64 = 0.01;
/// An error below so many times the noise has little left to lose: in a space, and in a pool.
const NOISY: (f64, f64) = (0.6, 1.25);

impl Learner {
    pub(super) fn advise(&self, status: &Status) -> Vec<String> {
        let mut advice = self.advise_on_search(status).map_or_else(|| status.advise(), |advice| vec![advice]);
        if status.stream.is_some() {
            return advice;
        } else if status.version_space.is_none() {
            advice.extend(self.advise_on_stopping(status));
        }
        advice.extend(self.advise_on_best(status.best.as_ref()));
        let left_out = status.answered.saturating_sub(self.placed_answers().count());
        if left_out > 0 {
            let answers = counted(left_out, "answer");
            advice.push(format!(
                "The model leaves out {answers} with a value that its input can no longer take."
            ));
        }
        advice
    }

    fn advise_on_stopping(&self, status: &Status) -> Vec<String> {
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
    fn advise(&self) -> Vec<String> {
        let mut advice = match self.classify {
            Some(_) if self.version_space.is_some() => {
                self.version_space.iter().filter_map(|it| it.advice()).collect()
            }
            Some(_) => self.advise_on_classes(),
            None => self.outputs.iter().filter_map(OutputStatus::advice).collect(),
        };
        advice.extend(self.ending.map(|ending| match (ending, self.pending) {
            (Ending::Exhausted, 0) => "No rows are left to ask.".into(),
            (Ending::Exhausted, pending) => {
                format!("No rows are left to ask, apart from {}.", counted(pending, "pending question"))
            }
            _ => format!("Nothing more will be asked, because {ending}."),
        }));
        advice
    }

    fn advise_on_classes(&self) -> Vec<String> {
        let with = |answers: fn(usize) -> bool| -> Vec<&str> {
            self.classes
                .iter()
                .filter(|class| answers(class.answered))
                .map(|class| class.name.as_str())
                .collect()
        };
        let (seen, unseen, single) =
            (with(|count| count > 0), with(|count| count == 0), with(|count| count == 1));
        let mut advice = Vec::new();
        match seen.as_slice() {
            [] => advice.push(
                "There are no answers yet, so there is no model. It needs answers of two classes.".into(),
            ),
            [only] => advice.push(format!(
                "Only one class, {only}, has been seen. The model needs an answer of a second class."
            )),
            _ if !single.is_empty() => {
                advice.push(format!(
                    "Only one answer so far for: {}. If that is a typing mistake, tell the row again.",
                    listed(single)
                ));
            }
            _ => {}
        }
        if !unseen.is_empty() {
            advice.push(format!(
                "No answer yet for: {}. A class is not predicted until it has one; if you know an example, tell it.",
                listed(unseen)
            ));
        }
        if self.better_than_guessing == Some(false) {
            advice.push(
                "So far the model is no better than guessing. It may need more answers, or the columns may not \
                 tell the classes apart."
                    .into(),
            );
        } else if self.is_early {
            advice.push(
                "It is too early to judge the model. On its own questions it does no better than guessing might, \
                 but those are the hardest rows, and even a good model may take 100 answers to show it."
                    .into(),
            );
        }
        advice
    }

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
        let trend = self.trend.filter(|_| self.better_than_guessing != Some(false) && !self.is_early)?;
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
