//! Streams: each row is predicted as it passes, and asked about or let go.
//!
//! The rows that are asked become the project's pool, so every other verb works on them as on any pool.
//! The others are not stored.

mod flow;
mod model;
mod offered;
mod pass;
mod status;

use std::collections::HashSet;
use std::ops::Range;

use askless_core::RowId;
use askless_data::{Reading, Table};

pub(super) use flow::Flow;
pub use offered::Offered;
use pass::Pass;
pub use status::StreamStatus;

use super::{Job, Learner, Outcome};
use crate::project::{Act, Entry, Offering};
use crate::{Command, Error, Predictions, Result, Settings};

type Oracle<'a> = &'a (dyn Fn(&Job) -> Outcome + Sync);
type Deliver<'a> = &'a mut (dyn FnMut(Offered) -> Result<()> + Send);

impl Learner {
    /// Lets one or more rows of a stream pass: predicts each, and asks about no more than the share.
    /// The questions stay pending until they are told, however late that is.
    ///
    /// ```
    /// use askless::{Learner, Settings, Table};
    ///
    /// let mut settings = Settings::classify("side");
    /// settings.stream = true;
    /// let mut learner = Learner::new(None, settings)?;
    /// let mut right = 0;
    /// for turn in 0..500 {
    ///     let x = f64::from(turn * 379 % 1000) / 1000.0;
    ///     let side = if x > 0.6 { "high" } else { "low" };
    ///     let offered = learner.offer(&Table::from_matrix("a row", std::sync::Arc::new([x]), 1, 1)?)?;
    ///     right += usize::from(offered.predicted().eq([Some(side)]));
    ///     learner.tell(offered.questions.iter().map(|question| (&question.id, side)))?;
    /// }
    /// assert!(right > 450 && learner.counts()?.answered <= 50);
    /// # Ok::<(), askless::Error>(())
    /// ```
    pub fn offer(&mut self, rows: &Table) -> Result<Offered> {
        let mut all = Offered::starting_at(0, &self.settings);
        self.pass(rows, None, &mut |offered| {
            all.append(offered);
            Ok(())
        })?;
        Ok(all)
    }

    /// The same with an oracle that answers each question at once, so that the next row profits by it.
    /// `deliver` is given the rows in order, as soon as they are decided and logged.
    pub fn offer_to<T: Into<Outcome>>(
        &mut self,
        rows: &Table,
        oracle: impl Fn(&Job) -> T + Sync,
        mut deliver: impl FnMut(Offered) -> Result<()> + Send,
    ) -> Result<()> {
        self.pass(rows, Some(&|job| oracle(job).into()), &mut deliver)
    }

    /// The same with a command as the oracle, as in [`run_command`](Self::run_command).
    pub fn offer_to_command(
        &mut self,
        rows: &Table,
        command: &Command,
        deliver: impl FnMut(Offered) -> Result<()> + Send,
    ) -> Result<()> {
        let (command, _temporary) = self.prepare(command, rows.names())?;
        self.offer_to(rows, |job| command.answer(job), deliver)
    }

    /// Asks about this share of the rows from now on, in this learner alone.
    pub fn use_share(&mut self, share: f64) -> Result<()> {
        self.check_is_stream()?;
        let mut settings = Settings { share: Some(share), ..self.settings.clone() };
        settings.check()?;
        self.settings = settings;
        Ok(())
    }

    /// Logs exactly where the stream stands, so that another learner carries on as this one would have.
    /// Dropping the learner does so too. Without it, up to a thousand rows that were not asked go uncounted.
    pub fn pause(&mut self) -> Result<()> {
        let Some(mut flow) = self.flow.take_if(|flow| flow.logged.1 < flow.gate.seen) else { return Ok(()) };
        let offering = Offering { columns: Vec::new(), gate: flow.gate.clone() };
        self.log_offering(&mut flow, Entry::new(Act::Offer(offering.into()), Vec::new()), 0)?;
        flow.logged = (flow.gate.seen, flow.gate.seen);
        self.flow = Some(flow);
        Ok(())
    }

    fn check_is_stream(&self) -> Result<()> {
        let problem = "this project's questions come from a pool or from inputs; a stream is chosen at init";
        if self.settings.stream { Ok(()) } else { Err(Error::mismatch("stream", problem)) }
    }

    fn pass(&mut self, rows: &Table, oracle: Option<Oracle<'_>>, deliver: Deliver<'_>) -> Result<()> {
        self.check_is_stream()?;
        self.call(|learner| {
            learner.with_flow(|learner, flow| Pass::new((learner, flow), rows, oracle, deliver)?.run())
        })
    }

    fn with_flow<T>(&mut self, work: impl FnOnce(&mut Self, &mut Flow) -> Result<T>) -> Result<T> {
        let mut flow = Flow::following(self.flow.take(), self.project.ledger(), &self.settings);
        let outcome = work(self, &mut flow);
        self.flow = Some(flow);
        outcome
    }

    /// Logs an offering that holds so many answers, which the flow has already learned.
    fn log_offering(&mut self, flow: &mut Flow, entry: Entry, answers: usize) -> Result<()> {
        let is_in_step = self.project.record(|ledger| {
            if ledger.passage().offerings != flow.offerings {
                let problem =
                    "another process has offered rows to this project meanwhile; only one may at a time";
                return Err(Error::mismatch("stream", problem));
            }
            let is_in_step = |(folded, _)| answers == 0 || folded == ledger.answers().len() + answers;
            Ok((Some(entry), flow.folded.is_some_and(is_in_step)))
        })?;
        flow.offerings += 1;
        self.project.refresh()?;
        // Others' answers have come first in the log, and the memory must have them in its order.
        if !is_in_step {
            flow.unlearn();
        }
        flow.fold(self.project.ledger(), &self.settings);
        Ok(())
    }

    /// In a stream, the rows whose answers the model still learns from.
    pub(super) fn remembered(&self) -> Option<HashSet<RowId>> {
        self.flow.as_ref().map(|flow| flow.memory.rows().collect())
    }

    /// Whether this is a stream whose kept rows are still too few or too alike for a model.
    pub(super) fn is_featureless_stream(&mut self) -> bool {
        self.settings.stream
            && (self.rows == 0 || self.engine().is_err_and(|error| model::is_featureless(&error)))
    }

    /// The stream's own model, as the next row would meet it.
    fn with_taught<T>(&mut self, work: impl FnOnce(&Self, &Flow) -> Result<T>) -> Result<T> {
        self.with_flow(|learner, flow| {
            flow.taught =
                learner.teach(std::mem::take(&mut flow.taught), flow.memory.syllabus(), &mut flow.classes)?;
            work(learner, flow)
        })
    }

    /// How a stream's columns are read at present.
    pub(super) fn stream_columns(&mut self) -> Result<Vec<Reading>> {
        self.with_taught(|_, flow| Ok(flow.taught.encoder().map_or(Vec::new(), |it| it.readings().into())))
    }

    /// What a stream predicts for every row while it is [featureless](Self::is_featureless_stream).
    pub(super) fn plain_predictions(&mut self, rows: usize) -> Result<Predictions> {
        self.with_taught(|learner, flow| {
            let plain = flow.taught.plain().filter(|_| flow.memory.rows().len() > 0);
            let outlook = plain.ok_or(askless_core::Error::NoAnswers)?;
            Ok(match learner.settings.classify.as_ref().zip(outlook.class) {
                Some((name, (class, _))) => {
                    Predictions::certain(name, &learner.classes(), flow.classes.name(class), rows)
                }
                None => {
                    let outputs =
                        outlook.outputs.iter().map(|output| output.map(|output| vec![output; rows]));
                    Predictions::of_numbers(&learner.settings, rows, outputs.collect(), Vec::new())
                }
            })
        })
    }
}

impl Drop for Learner {
    fn drop(&mut self) {
        if self.flow.is_some() && self.path().is_some() {
            let _ = self.pause();
        }
    }
}

/// Some consecutive rows of a table.
fn part(table: &Table, rows: Range<usize>) -> Result<Table> {
    Ok(if rows.len() == table.rows() { table.clone() } else { table.take(&Vec::from_iter(rows))? })
}
