//! What the log's audits prove of the rows as they stand now. Nothing here fits a model or is kept.

use askless_core::RowId;
use askless_core::stop::{Audit, Check, Claim, Finding};
use serde::Serialize;

use crate::learner::Learner;
use crate::project::{Departure, Event, Standing, Trace};
use crate::settings::exact;
use crate::wording::{counted, grouped};

/// A bound, with a proof, on the machine's wrong labels or on the hits that have not been found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Certificate {
    /// The probability that a project ever gives a false one is at most 1 minus this.
    pub confidence: f64,
    /// The rows that it is about: those with the machine's label or, for recall, those with no answer.
    pub rows: usize,
    /// At most this many of them are wrongly labelled, or are hits.
    pub at_most: usize,
    /// The most that the error can then be, or the least that the recall can.
    pub share: f64,
    /// All that in one sentence.
    pub sentence: String,
}

/// One audit, read against the present answers and settings.
pub(in crate::learner) struct Reading<'a> {
    pub trace: &'a Trace,
    pub audit: Audit,
    pub claim: Claim,
}

impl Reading<'_> {
    fn bound(&self) -> Option<usize> {
        self.audit.bound(self.claim.allowed(self.audit.covered(), 0)?)
    }
}

impl Learner {
    /// The certificate as of the last call, if the goal asks for one and the audit has earned it.
    /// After [`export`](Self::export), it is that of the rows exported.
    pub fn certificate(&self) -> Option<Certificate> {
        let (Reading { audit, claim, .. }, bound) = self.proven()?;
        let (confidence, covered) = (self.confidence(), audit.covered());
        let (rows, at_most, share, says) = match claim {
            Claim::Labels { .. } => {
                let share = bound as f64 / covered as f64;
                let labels = counted(covered, "machine label");
                let most = format!("{} of the {labels} ({})", grouped(bound), percentage(share, f64::ceil));
                (covered, bound, share, format!("at most {most} differ from the answer that you would give"))
            }
            Claim::Recall { found, uncovered, .. } => {
                let (rows, most) = (covered + uncovered, bound + uncovered);
                let share = if most == 0 { 1.0 } else { found as f64 / (found + most) as f64 };
                let (hits, left) = (counted(found, "hit"), counted(rows, "row"));
                let says = format!(
                    "you would call at most {} of the {left} with no answer a hit, so the recall, with {hits} found, is at least {}",
                    grouped(most),
                    percentage(share, f64::floor)
                );
                (rows, most, share, says)
            }
        };
        let sentence = format!("With {}% confidence, {says}.", exact((1e12 * confidence).round() / 1e10));
        Some(Certificate { confidence, rows, at_most, share, sentence })
    }

    /// Whether an audit is under way, as of the last call. If so, whoever answers must not see the model's guesses.
    pub fn is_auditing(&self) -> bool {
        let ledger = self.project.ledger();
        let is_pending = |row| matches!(ledger.standing(row), Some(Standing::Pending { .. }));
        let mut departures = ledger.trail().traces().iter().flat_map(|trace| &trace.departures);
        departures.any(|departure| departure.drawn && is_pending(departure.row))
            || self.readings().next().is_some() && !self.is_certified()
    }

    /// Whether there is a certificate, and every row that it leaves out has been asked.
    pub(in crate::learner) fn is_certified(&self) -> bool {
        self.proven().is_some_and(|(reading, _)| {
            matches!(reading.claim, Claim::Recall { .. })
                || self.unasked_outside(reading.trace).next().is_none()
        })
    }

    /// The latest audit that proves its claim, and its bound.
    pub(in crate::learner) fn proven(&self) -> Option<(Reading<'_>, usize)> {
        let mut readings = self.readings().filter(|reading| reading.audit.covered() > 0);
        readings.find_map(|reading| reading.bound().map(|bound| (reading, bound)))
    }

    /// The first audit fixed it. An edit can then raise it, which only asks for more evidence, but not lower it.
    pub(in crate::learner) fn confidence(&self) -> f64 {
        let first = self.project.ledger().trail().traces().first();
        self.settings.stop.confidence().max(first.map_or(0.0, |trace| trace.freeze.confidence))
    }

    /// The goal's claim, if so many rows with no answer are not `covered`.
    pub(in crate::learner) fn claim(&self, uncovered: usize) -> Option<Claim> {
        let stop = &self.settings.stop;
        let recall = stop.recall.map(|recall| Claim::Recall { recall, found: self.hits_found(), uncovered });
        recall.or(stop.max_error.map(|max_error| Claim::Labels { max_error }))
    }

    /// The audits that serve the goal, the latest first.
    pub(in crate::learner) fn readings(&self) -> impl Iterator<Item = Reading<'_>> {
        let ledger = self.project.ledger();
        ledger.trail().traces().iter().enumerate().rev().filter_map(|(earlier, trace)| {
            let freeze = &trace.freeze;
            let mut audit =
                Audit::new(freeze.rows.saturating_sub(freeze.closed.len()), self.confidence(), earlier);
            let is_error = self.judge(trace);
            let check =
                |left: &Departure| Check { drawn: left.drawn, finding: self.finding(trace, left, &is_error) };
            audit.checks = trace.departures.iter().map(check).collect();
            let unanswered = ledger.rows() - ledger.answers().len();
            let claim = self.claim(unanswered.saturating_sub(audit.covered()))?;
            let serves = matches!(claim, Claim::Labels { .. }) == freeze.labels.is_some();
            serves.then_some(Reading { trace, audit, claim })
        })
    }

    /// Says whether an answer shows that what was frozen for its row is wrong, if it shows anything.
    fn judge<'a>(&'a self, trace: &'a Trace) -> impl Fn(RowId, &Event) -> Option<bool> + 'a {
        let find = self.settings.find.as_ref();
        move |row, answer| match (answer, &trace.freeze.labels) {
            (Event::Answered { class }, Some(_)) => Some(trace.freeze.label(row)? != class),
            (Event::Answered { class }, None) => Some(find?.class_among([class.as_str()]).is_some()),
            (Event::Measured(answer), None) if answer.output == find?.name => {
                Some(find?.wants_value(answer.value))
            }
            _ => None,
        }
    }

    /// A second thought may have been prompted by the model's label, so answers that conflict settle nothing.
    fn finding(
        &self,
        trace: &Trace,
        left: &Departure,
        is_error: impl Fn(RowId, &Event) -> Option<bool>,
    ) -> Finding {
        let always = |verdict| left.answers.iter().all(|answer| is_error(left.row, answer) == Some(verdict));
        match self.project.ledger().standing(left.row) {
            Some(Standing::Answered { .. }) if always(true) != always(false) => {
                if always(true) {
                    Finding::Wrong
                } else {
                    Finding::Right
                }
            }
            Some(Standing::Answered { .. }) => Finding::Unknown,
            // Such a row is exported with no label, but it may still be a hit.
            Some(Standing::Skipped | Standing::Failed { .. }) if trace.freeze.labels.is_some() => {
                Finding::Unknown
            }
            _ => Finding::Open,
        }
    }

    /// The rows that can be asked and that an audit does not cover: added since, or closed then and open now.
    pub(in crate::learner) fn unasked_outside<'a>(
        &'a self,
        trace: &'a Trace,
    ) -> impl Iterator<Item = RowId> + 'a {
        let ledger = self.project.ledger();
        let added = (trace.freeze.rows..ledger.rows()).map(|row| RowId(row as u32));
        trace.freeze.closed.iter().copied().chain(added).filter(|&row| ledger.standing(row).is_none())
    }

    /// Gives a row's label, if a certificate covers it. Under one of recall that is the other class, if there is just one.
    pub(in crate::learner) fn certified_label<'a>(&'a self) -> Option<impl Fn(RowId) -> Option<&'a str>> {
        let (ledger, freeze) = (self.project.ledger(), &self.proven()?.0.trace.freeze);
        let mut miss = None;
        if let Some(find) = &self.settings.find {
            let classes = || ledger.classes().map(|(class, _)| class);
            let hit = find.class_among(classes());
            let [only] = classes().filter(|&class| Some(class) != hit).collect::<Vec<_>>()[..] else {
                return None;
            };
            miss = Some(only);
        }
        let is_open = |row| matches!(ledger.standing(row), None | Some(Standing::Pending { .. }));
        Some(move |row| {
            miss.or_else(|| freeze.label(row).filter(|_| freeze.holds(row))).filter(|_| is_open(row))
        })
    }

    /// The same for every row.
    pub(in crate::learner) fn certified_labels(&self) -> Option<Vec<Option<&str>>> {
        let label = self.certified_label()?;
        Some(RowId::range(0..self.project.ledger().rows()).into_iter().map(label).collect())
    }
}

/// A share as a percentage to two decimals, rounded away from the claim.
fn percentage(share: f64, round: fn(f64) -> f64) -> String {
    format!("{}%", round((1e10 * share).round() / 1e6) / 100.0)
}
