//! The way to a certificate: when to freeze, and what to ask afterwards.
//!
//! Until the freeze, every answer also improves the labels, so it comes as late as it can: once the plan calls
//! for no more clean-up. Afterwards the model goes on learning, to find the rows whose frozen labels are wrong.

mod certificate;

use std::collections::HashMap;
use std::sync::Arc;

use askless_core::stop::{Audit, Claim, ErrorRate, Finding, Learning, Order, Plan};
use askless_core::{ClassId, Guess, RowId};
use rayon::prelude::*;
use serde::Serialize;

pub use certificate::Certificate;

use super::ask::taken;
use super::ranking::{highest, rows_but};
use super::{Learner, Question};
use crate::Result;
use crate::names::CHECK;
use crate::project::{Act, ActId, Asked, Entry, Event, Freeze, Labels, Standing};

const LEAST_SURE: &str = "the least sure of the rows that are left";

/// With fewer answers, the model cannot say how good it is.
const ENOUGH: usize = 20;
/// The rows whose risks stand for the whole urn's.
const SAMPLE: usize = 8192;
/// How errors usually fall with the answers. See [`Learning`].
const DECAY: f64 = 0.5;
/// An audit under way is given up only for one that looks this much cheaper.
const SWITCH: f64 = 0.7;
/// A forecast of more than this share of the rows left is no saving worth the name.
const SAVING: f64 = 0.9;

/// How many answers the certificate is expected to take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The answers in all, those given so far included.
    pub total: usize,
    /// Those still to be given, pending ones included.
    pub more: usize,
    /// Whether that is clearly fewer than answering every row.
    pub saves: bool,
}

/// One way to finish.
struct Course {
    /// The audit to go on with, or else a new one is needed.
    freeze: Option<Arc<Freeze>>,
    /// Rows that must be asked before those of the urn: ones whose question was dropped, or that it lacks.
    owed: Vec<RowId>,
    urn: Vec<RowId>,
    plan: Plan,
}

impl Course {
    fn cost(&self) -> f64 {
        (self.owed.len() + self.plan.total()) as f64
    }
}

/// Questions that have not been logged yet, each with whether it is a draw.
pub(super) struct Checks {
    questions: Vec<(RowId, Asked, bool)>,
    /// The audit that they begin.
    freeze: Option<Freeze>,
    /// How many audits there were when they were chosen.
    earlier: usize,
}

impl Learner {
    /// `count` questions toward the certificate, after the rows `included`; or `None` to leave them to the strategy.
    pub(super) fn choose_checks(&mut self, count: usize, included: &[RowId]) -> Result<Option<Checks>> {
        let course = if count > 0 { self.course(included, DECAY)? } else { None };
        let Some(course) = course else { return Ok(None) };
        let Course { freeze, mut owed, urn, plan } = course;
        let ledger = self.project.ledger();
        let (answers, earlier) = (ledger.answers().len(), ledger.trail().traces().len());
        let begins = freeze.is_none() && plan.draws > 0 && 2 * plan.clean_up <= count;
        let is_blind = begins || self.readings().next().is_some();
        // A strategy asks what teaches most. Near the end it pays better to ask what is likeliest to be wrong.
        let is_near = self.settings.stop.max_error.is_some() && plan.draws > 0 && plan.clean_up < answers;
        if !(is_blind || is_near) {
            return Ok(None);
        }
        let draws = freeze.is_some() || begins;
        owed.truncate(count);
        let rest = count - owed.len();
        let chosen =
            self.riskiest(&urn, if draws { plan.clean_up.min(rest) } else { rest }, freeze.as_deref())?;
        let batch = Order::new(self.settings.seed, earlier - usize::from(freeze.is_some()))
            .batch(&urn, &chosen, rest);
        let rows: Vec<_> = owed.into_iter().map(|row| (row, false)).chain(batch).collect();

        let new = if begins { Some(self.freeze()?) } else { None };
        let frozen = new.as_ref().or(freeze.as_deref());
        let mut guesses = Vec::new();
        if self.settings.stop.max_error.is_some() {
            guesses = self.labels_for(&rows.iter().map(|(row, _)| *row).collect::<Vec<_>>(), frozen)?.0;
        }
        let question = |(at, (row, drawn)): (usize, (RowId, bool))| {
            let guess = guesses.get(at).map(|guess| {
                let class = frozen.and_then(|freeze| freeze.label(row));
                (
                    class.unwrap_or_else(|| self.project.ledger().class(guess.class)).into(),
                    guess.confidence.into(),
                )
            });
            (
                row,
                Asked { guess, ..Asked::because(if is_blind { CHECK } else { LEAST_SURE }) },
                drawn && draws,
            )
        };
        Ok(Some(Checks {
            questions: rows.into_iter().enumerate().map(question).collect(),
            freeze: new,
            earlier,
        }))
    }

    /// The answers that the certificate should take, if errors fall by this `decay` as they come.
    pub(super) fn forecast(&mut self, decay: Option<f64>) -> Result<Option<Forecast>> {
        let ledger = self.project.ledger();
        let (answered, pending, left) = (ledger.answers().len(), ledger.pending().len(), ledger.candidates());
        let forecast = |more: usize| Forecast {
            total: answered + pending + more,
            more: pending + more,
            saves: (more as f64) < SAVING * left as f64,
        };
        let Some(claim) = self.claim(0).filter(|_| left > 0 && !self.is_certified()) else { return Ok(None) };
        if let Some(course) = self.course(&[], decay.unwrap_or(DECAY))? {
            return Ok(Some(forecast(course.cost() as usize)));
        }
        // With no model, all that can be told is whether even faultless labels would save anything.
        let faultless = Plan::new(&Audit::new(left, self.confidence(), 0), claim, &[], None);
        Ok(Some(forecast(faultless.total()))
            .filter(|least| !least.saves && matches!(claim, Claim::Labels { .. })))
    }

    /// The cheapest course, once the goal has a claim and the model can judge the rows.
    fn course(&mut self, included: &[RowId], decay: f64) -> Result<Option<Course>> {
        let ledger = self.project.ledger();
        let (answers, earlier) = (ledger.answers().len(), ledger.trail().traces().len());
        let never = ledger.count(|standing| matches!(standing, Standing::Skipped | Standing::Failed { .. }));
        let least = if earlier == 0 { ENOUGH } else { 1 };
        let is_ready = |claim: &Claim| answers >= least && !matches!(claim, Claim::Recall { found: 0, .. });
        let Some(claim) = self.claim(never).filter(is_ready) else { return Ok(None) };

        let urn =
            rows_but(ledger.rows(), ledger.rows_where(|_| true).into_iter().chain(included.iter().copied()));
        let present = self.present_course(&urn, claim)?;
        if present.as_ref().is_some_and(|present| present.owed.is_empty() && present.plan.clean_up == 0) {
            return Ok(present);
        }
        let learning = matches!(claim, Claim::Labels { .. }).then_some(Learning { answers, decay });
        let audit = Audit::new(urn.len(), self.confidence(), earlier);
        let plan = Plan::new(&audit, claim, &self.risks(&sample(&urn), None)?, learning);
        let fresh = Course { freeze: None, owed: Vec::new(), urn, plan };
        Ok(Some(present.filter(|present| fresh.cost() >= SWITCH * present.cost()).unwrap_or(fresh)))
    }

    /// Going on with the latest audit, supposing that its open questions will be answered as it expects.
    fn present_course(&mut self, candidates: &[RowId], mut claim: Claim) -> Result<Option<Course>> {
        let ledger = self.project.ledger();
        let is_latest = |trace| ledger.trail().traces().last().is_some_and(|last| std::ptr::eq(last, trace));
        let Some(reading) = self.readings().next().filter(|reading| is_latest(reading.trace)) else {
            return Ok(None);
        };
        let (trace, mut audit) = (reading.trace, reading.audit);
        let mut owed = Vec::new();
        for (check, left) in audit.checks.iter_mut().zip(&trace.departures) {
            if matches!(ledger.standing(left.row), None | Some(Standing::Pending { .. })) {
                check.finding = Finding::Right;
                owed.extend(candidates.binary_search(&left.row).map(|_| left.row));
            }
        }
        if let Claim::Recall { uncovered, .. } = &mut claim {
            *uncovered -= audit.count(Finding::Open);
        }
        owed.extend(candidates.iter().filter(|&&row| !trace.freeze.holds(row)));
        let urn: Vec<RowId> = candidates.iter().copied().filter(|&row| trace.is_in_urn(row)).collect();
        let freeze = trace.freeze.clone();
        let plan = Plan::new(&audit, claim, &self.risks(&sample(&urn), Some(&freeze))?, None);
        Ok(Some(Course { freeze: Some(freeze), owed, urn, plan }))
    }

    fn riskiest(&mut self, rows: &[RowId], count: usize, freeze: Option<&Freeze>) -> Result<Vec<RowId>> {
        let width = match self.settings.classify {
            Some(_) => 2 * self.project.ledger().classes().count(),
            None => self.prediction_width()?,
        };
        let ranked =
            highest(if count == 0 { &[] } else { rows }, count, width, |rows| self.risks(rows, freeze))?;
        Ok(ranked.into_iter().map(|(row, _)| row).collect())
    }

    /// Each row's chance of being a hit, or of a wrong label: its frozen one, or else the model's.
    fn risks(&mut self, rows: &[RowId], freeze: Option<&Freeze>) -> Result<Vec<f32>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        } else if self.settings.stop.recall.is_some() {
            return self.hit_risks(rows);
        }
        let (guesses, rate) = self.labels_for(rows, freeze)?;
        Ok(guesses.par_iter().with_min_len(SAMPLE).map(|guess| rate.chance(guess.confidence)).collect())
    }

    /// Each row's frozen label, or else the model's, with the model's probability of it.
    fn labels_for(&mut self, rows: &[RowId], freeze: Option<&Freeze>) -> Result<(Vec<Guess>, ErrorRate)> {
        let progress = self.classified();
        let (ledger, foreseen) = (self.project.ledger(), self.foreseen(&progress));
        let numbers: HashMap<&str, ClassId> =
            progress.answers.iter().map(|it| (ledger.class(it.class), it.class)).collect();
        // A frozen class may have lost all its answers since, and a row added since has no frozen label.
        let label = |&row| Some(numbers.get(freeze?.label(row)?).copied().unwrap_or(ClassId(u32::MAX)));
        let labels: Vec<Option<ClassId>> = rows.iter().map(label).collect();
        self.with_classifier(&progress, |core, progress| core.guesses(progress, &foreseen, rows, &labels))
    }

    fn freeze(&mut self) -> Result<Freeze> {
        let mut labels = None;
        if self.settings.stop.max_error.is_some() {
            let classes = self.with_classifier(&self.project.ledger().progress(), |core, progress| {
                core.classify(progress, &core.pool().features().clone())
            })?;
            let of_row: Vec<u32> = classes.into_iter().map(|class| class.0).collect();
            let numbers = 0..=of_row.iter().copied().max().unwrap_or(0);
            let classes = numbers.map(|class| self.project.ledger().class(ClassId(class)).into()).collect();
            labels = Some(Labels { classes, of_row });
        }
        let closed = self.project.ledger().rows_where(|_| true);
        Ok(Freeze { confidence: self.confidence(), rows: self.rows, closed, labels })
    }

    /// Logs the checks after the rows `included`, unless another call has taken one of them or begun an audit.
    /// Other rows that have gone meanwhile do no harm: each draw is still the first of those left.
    pub(super) fn reserve_checks(
        &mut self,
        Checks { questions, freeze, earlier }: Checks,
        (included, reason): (&[RowId], &str),
        seen: ActId,
    ) -> Result<Option<Vec<Question>>> {
        let all: Vec<_> =
            included.iter().map(|&row| (row, Asked::because(reason), false)).chain(questions).collect();
        let shown = self.questions(all.iter().map(|(row, asked, _)| (*row, asked)))?;
        self.interrupt.check()?;
        self.project.record(|ledger| {
            if ledger.trail().traces().len() != earlier
                || included.iter().any(|&row| taken(ledger, row).is_some())
                || all[included.len()..].iter().any(|(row, ..)| ledger.standing(*row).is_some())
            {
                return Ok((None, None));
            }
            let act = freeze.map_or(Act::Ask { seen }, |mut freeze| {
                // A row that has been reopened meanwhile could not have been drawn, so it stays out too.
                freeze
                    .closed
                    .extend(ledger.rows_where(|_| true).into_iter().filter(|row| row.index() < freeze.rows));
                freeze.closed.sort_unstable();
                freeze.closed.dedup();
                Act::Freeze(Arc::new(freeze))
            });
            let events = all.into_iter().flat_map(|(row, asked, drawn)| {
                drawn
                    .then_some(Event::Drawn)
                    .into_iter()
                    .chain([Event::Asked(asked)])
                    .map(move |event| (row, event))
            });
            Ok((Some(Entry::new(act, events.collect())), Some(shown)))
        })
    }
}

/// At most [`SAMPLE`] of the rows, evenly spaced.
pub(super) fn sample(rows: &[RowId]) -> Vec<RowId> {
    rows.iter().copied().step_by(rows.len().div_ceil(SAMPLE).max(1)).collect()
}
