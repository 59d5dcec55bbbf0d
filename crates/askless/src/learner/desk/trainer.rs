//! The thread that fits the model and keeps questions ready, so that no labeller waits for it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use askless_core::RowId;

use super::board::Board;
use super::leases::{Hands, now};
use super::worker::Job;
use crate::project::{Act, ActId, Entry, Event, Standing};
use crate::{Learner, Result};

/// How often it looks for what other processes have recorded, and for leases that have expired.
const GLANCE: Duration = Duration::from_secs(1);
/// While questions are in demand, the status takes no more than one part in this many of its time.
const STATUS_SHARE: u32 = 5;
/// Hints outlast their questions, which an undo may bring back, until there are this many.
const MOST_HINTS: usize = 4000;

pub(super) struct Trainer {
    learner: Learner,
    board: Arc<Board>,
    /// The rows that it has asked about.
    asked: BTreeSet<RowId>,
    /// The state of the log at which asking last gave too little. It is not tried again until that changes.
    gave_up: Option<ActId>,
    /// The state of the log that the status is of.
    reported: Option<ActId>,
    /// How long the last status took, and when the next may hold up a question.
    status_time: Duration,
    status_due: Instant,
}

impl Trainer {
    pub fn new(learner: Learner, board: Arc<Board>) -> Self {
        let (status_time, status_due) = (Duration::ZERO, Instant::now() + GLANCE);
        Self {
            learner,
            board,
            asked: BTreeSet::new(),
            gave_up: None,
            reported: None,
            status_time,
            status_due,
        }
    }

    pub fn serve(mut self, queue: &Receiver<Job>) {
        let mut patience = Duration::ZERO;
        loop {
            let first = match queue.recv_timeout(patience) {
                Err(RecvTimeoutError::Disconnected) => return self.withdraw(),
                first => first.ok(),
            };
            self.board.lock().busy_since = Some(Instant::now());
            let jobs: Vec<Job> = first.into_iter().chain(queue.try_iter()).collect();
            jobs.into_iter().for_each(|job| job(&mut self.learner)(None));
            let worked = self.step().unwrap_or_else(|error| {
                self.board.post(|state| {
                    (state.failure, state.supply) = (Some(error.to_string()), state.supply + 1)
                });
                false
            });
            self.board.lock().busy_since = None;
            patience = if worked { Duration::ZERO } else { GLANCE };
        }
    }

    /// Cancels the questions that it kept ready and nobody holds. They would spend budget, and be stale by the
    /// next session. An audit's stay, since they would only be asked again.
    fn withdraw(mut self) {
        // If this fails they stay pending, as after a kill, which loses nothing.
        let _ = self.learner.project.record(|ledger| {
            let is_spare = |row: &RowId| {
                matches!(ledger.standing(*row), Some(Standing::Pending { .. }))
                    && !ledger.team().leases.contains_key(row)
                    && !ledger.is_frozen()
            };
            let events: Vec<_> =
                self.asked.into_iter().filter(is_spare).map(|row| (row, Event::Cancelled)).collect();
            Ok(((!events.is_empty()).then(|| Entry::new(Act::Cancel, events)), ()))
        });
    }

    /// Does what is most needed, and says whether anything was.
    fn step(&mut self) -> Result<bool> {
        self.learner.call(|_| Ok(()))?;
        let changed = Some(self.changed());
        let lacking = if self.gave_up == changed { 0 } else { self.lacking() };
        if self.reported != changed && (lacking == 0 || Instant::now() >= self.status_due) {
            self.report()?;
        } else if lacking > 0 {
            self.restock(lacking)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn changed(&self) -> ActId {
        self.learner.project.ledger().team().changed
    }

    /// How many questions it takes to fill every hand and the reserve.
    fn lacking(&self) -> usize {
        let (hands, state) = (Hands::new(self.learner.project.ledger(), now()), self.board.lock());
        let unfilled = |(labeller, size): (&str, usize)| {
            size.saturating_sub(hands.live(labeller) + hands.seconds_for(labeller).take(size).count())
        };
        (state.hands().map(unfilled).sum::<usize>() + state.reserve()).saturating_sub(hands.free().len())
    }

    fn restock(&mut self, count: usize) -> Result<()> {
        let started = Instant::now();
        self.gave_up = Some(self.changed());
        self.board.lock().hinted = Some(self.learner.project.ledger().asked());
        let outcome = self.learner.call(|learner| {
            // The model is of the answers as they are now, and more may be told before the questions are logged.
            let progress = learner.classified();
            let (questions, _) = learner.ask_until(count, (&[], ""), &learner.settings.stop.clone())?;
            let rows: Vec<RowId> = questions.iter().map(|question| RowId(question.position as u32)).collect();
            self.asked.extend(&rows);
            Ok((rows.len(), learner.hints(&progress, &rows)?))
        });
        let (asked, hints) = outcome.inspect_err(|_| self.board.lock().hinted = None)?;
        if asked == count {
            self.gave_up = None;
        }
        let ledger = self.learner.project.ledger();
        self.board.post(|state| {
            if state.hints.len() > MOST_HINTS {
                state.hints.retain(|&row, _| matches!(ledger.standing(row), Some(Standing::Pending { .. })));
            }
            state.hints.extend(hints);
            state.hinted = None;
            state.note_round(started.elapsed() + self.status_time);
            (state.failure, state.dry_at, state.supply) = (None, self.gave_up, state.supply + 1);
        });
        Ok(())
    }

    fn report(&mut self) -> Result<()> {
        let started = Instant::now();
        self.reported = Some(self.changed());
        let status = super::overview::brief(self.learner.status()?);
        self.board.post(|state| (state.status, state.supply) = (Some(status), state.supply + 1));
        self.learner.close_round()?;
        self.status_time = started.elapsed();
        self.status_due = Instant::now() + GLANCE.max(self.status_time * (STATUS_SHARE - 1));
        Ok(())
    }
}

impl Learner {
    /// Logs that a model may have been fitted on the answers known now, so that later fits carry on from it.
    /// Labellers' answers come singly, and a round ends only where a model was wanted.
    pub(super) fn close_round(&mut self) -> Result<()> {
        let ledger = self.project.ledger();
        if ledger.rounds().last().copied().unwrap_or(0) == ledger.answers().len() {
            return Ok(());
        }
        let entry = Entry::new(Act::Ask { seen: ledger.last() }, Vec::new());
        self.project.record(|_| Ok((Some(entry), ())))
    }
}
