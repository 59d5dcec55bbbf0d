//! Labelling by people: what the page and the terminal share.
//!
//! Three learners work on the one project, each in a thread of its own. The *clerk* records answers and
//! leases, the *reader* makes lists, and only the *trainer* fits, so no answer ever waits for a model.
//! All that matters is in the log, and desks in other processes see it.

mod answers;
mod board;
mod card;
pub(crate) mod credits;
mod findings;
mod hints;
mod leases;
mod lists;
mod naming;
mod overview;
mod refusal;
mod teamwork;
mod trainer;
mod words;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use utoipa::ToSchema;

use answers::Standpoint;
pub use answers::{Answer, Effect};
use board::Board;
pub use card::{Card, Field, FieldKind, Piece};
pub use hints::Guess;
use leases::{Hands, now};
pub use lists::{Filter, Listing, Part};
pub use overview::Overview;
pub use refusal::Refusal;
use refusal::at_most;
pub(super) use refusal::name;
use trainer::Trainer;
use worker::Worker;

use crate::project::ActId;
pub use crate::project::{Note, Opinion, Verdict, login_name};
use crate::{Error, Interrupt, Learner, Result, Table};
pub use naming::Choice;
pub use teamwork::{Labeller, Teamwork};

/// The most questions that one labeller may hold.
const LARGEST_HAND: usize = 100;
/// How long a labeller with nothing to answer is left to a busy model before rows are drawn at random.
const GRACE: Duration = Duration::from_secs(1);

/// How labellers share the work.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sharing {
    /// The share of answers that a second labeller is asked to give too. The default is 0.
    pub overlap: f64,
    /// How long a question stays with a labeller who does nothing. The default is five minutes.
    pub lease: Duration,
}

impl Default for Sharing {
    fn default() -> Self {
        Self { overlap: 0.0, lease: Duration::from_secs(300) }
    }
}

/// The questions that a labeller holds.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Hand {
    /// The questions, in the order in which to answer them.
    pub cards: Vec<Card>,
    /// Whether more are being chosen. If not, a hand that is short stays so until something changes.
    pub choosing: bool,
    /// How many questions other labellers hold.
    pub with_others: usize,
    /// The seconds until the first of their leases expires.
    pub first_expiry: Option<f64>,
}

/// Hands out a project's questions to named labellers and records their answers, while the model trains behind.
///
/// Any number of threads may use it at once. Dropping it ends its threads. The questions that labellers hold stay
/// pending, and those that it only kept ready are cancelled.
pub struct Desk {
    clerk: Worker,
    reader: Worker,
    trainer: Worker,
    board: Arc<Board>,
    sharing: Sharing,
    path: Option<PathBuf>,
    /// How many questions a labeller holds unless they say.
    hand: usize,
    /// Whether a random row is worth an answer. It is not if each answer is an experiment.
    may_draw: bool,
    interrupt: Interrupt,
}

impl Learner {
    /// Opens a desk on this project. The learner stays usable, and sees what the desk records.
    pub fn desk(&mut self, sharing: Sharing) -> Result<Desk> {
        if !(0.0..=1.0).contains(&sharing.overlap) {
            return Err(Error::setting("overlap", format!("{} is not a share from 0 to 1", sharing.overlap)));
        }
        if sharing.lease.is_zero() {
            return Err(Error::setting("lease", "it must be longer than no time"));
        }
        let (clerk, reader, fitter) = self.call(|own| Ok((own.twin()?, own.twin()?, own.fitting_twin()?)))?;
        let (board, interrupt) = (Arc::new(Board::default()), fitter.interrupt());
        let trainer = Trainer::new(fitter, Arc::clone(&board));
        Ok(Desk {
            clerk: Worker::clerk(clerk)?,
            reader: Worker::reader(reader)?,
            trainer: Worker::start("trainer", move |queue| trainer.serve(&queue))?,
            board,
            sharing,
            path: self.path().map(Into::into),
            hand: if self.project.is_space() { 1 } else { 2 },
            may_draw: self.settings.classify.is_some(),
            interrupt,
        })
    }

    fn twin(&self) -> Result<Self> {
        Self::assemble(self.settings.clone(), self.project.twin()?)
    }

    /// A twin that shares any features that have been made, since a project in memory has no cache of them.
    fn fitting_twin(&self) -> Result<Self> {
        let mut twin = self.twin()?;
        if let Some(engine) = &self.engine {
            twin.engine = Some(twin.engine_over(engine.encoding.clone())?);
        }
        Ok(twin)
    }
}

impl Desk {
    /// The project's folder, unless it lives in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Leases questions to a labeller until they hold `size`, and gives all that they hold.
    ///
    /// The default is the question to show and, in a pool, the next. This waits up to `patience` for the model to
    /// choose them; but whoever has nothing to answer gets random rows if the model is slow or fails.
    pub fn take(&self, labeller: &str, size: Option<usize>, patience: Duration) -> Result<Hand> {
        let (labeller, size) = (name("labeller", labeller)?, size.unwrap_or(self.hand));
        at_most("hand", size, LARGEST_HAND)?;
        self.board.lock().arrive(labeller, size);
        let (started, mut draw) = (Instant::now(), false);
        loop {
            let supply = self.board.lock().supply;
            let (mut hand, changed) = self.deal(labeller, size, draw)?;
            self.trainer.nudge();
            let state = self.board.lock();
            let (failed, busy) = (state.failure.is_some(), state.busy_since.map(|since| since.elapsed()));
            let is_short = hand.cards.len() < size && !state.closed;
            let is_stuck = failed || hand.cards.is_empty() && busy.is_some_and(|time| time >= GRACE);
            let is_dry = state.dry_at == Some(changed);
            hand.choosing = is_short && !failed && (!is_dry || state.supply != supply);
            let is_over = is_dry || state.status.as_ref().is_some_and(|status| status.done);
            draw = is_short && is_stuck && self.may_draw && !is_over && !draw;
            drop(state);
            let left = patience.saturating_sub(started.elapsed());
            if !draw && (!hand.choosing || left.is_zero()) {
                return Ok(hand);
            }
            self.board.wait(left.min(GRACE / 4), |state| draw || state.supply != supply);
        }
    }

    /// The hand as it can be made now, and the state of the log.
    fn deal(&self, labeller: &str, size: usize, draw: bool) -> Result<(Hand, ActId)> {
        let (labeller, term, board) = (labeller.to_owned(), self.sharing.lease, Arc::clone(&self.board));
        self.clerk.call(move |learner| {
            let ready = board.lock().hinted.filter(|_| !draw).unwrap_or(u64::MAX);
            let mut rows = learner.deal(&labeller, size, term, ready)?;
            if draw && rows.len() < size {
                learner.ask_at_random(size - rows.len())?;
                rows = learner.deal(&labeller, size, term, ready)?;
            }
            let hint = |&row| Some((row, board.lock().hints.get(&row)?.clone()));
            let cards = learner.questions_for(&labeller, &rows, rows.iter().filter_map(hint).collect())?;
            let (with_others, expiry) = Hands::new(learner.project.ledger(), now()).with_others(&labeller);
            let first_expiry = expiry.map(|time| time.as_secs_f64());
            Ok((
                Hand { cards, choosing: false, with_others, first_expiry },
                learner.project.ledger().team().changed,
            ))
        })
    }

    /// Gives a labeller's questions back, for others to take at once.
    pub fn leave(&self, labeller: &str) -> Result<()> {
        self.take(labeller, Some(0), Duration::ZERO)?;
        self.board.post(|state| state.supply += 1);
        Ok(())
    }

    /// Records a labeller's answers, all or none. They are on the disk when this returns.
    ///
    /// A row need not have been asked. If someone else has answered it, this is a second opinion.
    pub fn answer(&self, labeller: &str, answers: Vec<Answer>) -> Result<Vec<Effect>> {
        let how = Standpoint::Own { overlap: self.sharing.overlap };
        self.board.lock().note_answers(answers.len());
        self.change_as(labeller, move |learner, labeller| learner.hear(labeller, &answers, how))
    }

    /// Puts these answers in force whoever answered before, which settles any disagreement on their rows.
    pub fn settle(&self, labeller: &str, answers: Vec<Answer>) -> Result<Vec<Effect>> {
        self.change_as(labeller, move |learner, labeller| learner.hear(labeller, &answers, Standpoint::Final))
    }

    /// Takes back this labeller's last answers, and gives their ids. Those that were questions are theirs again.
    pub fn undo(&self, labeller: &str) -> Result<Vec<String>> {
        self.change_as(labeller, |learner, labeller| {
            let rows = learner.retract(labeller)?;
            learner.ids()?.of(&rows)
        })
    }

    /// Sets a labeller's note on a row. An empty text removes it.
    pub fn note(&self, labeller: &str, id: &str, text: &str) -> Result<()> {
        let (id, text) = (id.to_owned(), text.to_owned());
        self.change_as(labeller, move |learner, labeller| learner.jot(labeller, &id, &text))
    }

    /// See [`Learner::add_class`].
    pub fn add_class(&self, class: &str) -> Result<String> {
        let class = class.to_owned();
        self.change(move |learner| learner.add_class(&class))
    }

    /// See [`Learner::rename_class`].
    pub fn rename_class(&self, old: &str, new: &str) -> Result<usize> {
        let (old, new) = (old.to_owned(), new.to_owned());
        let answers = self.change(move |learner| learner.rename_class(&old, &new))?;
        self.board.post(|state| state.hints.clear());
        Ok(answers)
    }

    /// See [`Learner::export`] and, with `fill`, [`Learner::export_filled`], which is refused during an audit.
    pub fn export(&self, fill: bool) -> Result<Table> {
        if fill { self.consult_openly(Learner::export_filled) } else { self.consult(Learner::export) }
    }

    /// Runs `work` on the learner that has the model, between two of its rounds.
    pub fn consult<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Learner) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.trainer.call(|learner| {
            let outcome = work(learner);
            // Failing to log this only costs the next fit time.
            let _ = learner.close_round();
            outcome
        })
    }

    /// Ends all waiting and fitting. Answers can still be recorded until the desk is dropped.
    pub fn close(&self) {
        self.interrupt.raise();
        self.board.post(|state| state.closed = true);
    }

    fn change_as<T: Send + 'static>(
        &self,
        labeller: &str,
        work: impl FnOnce(&mut Learner, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let labeller = name("labeller", labeller)?.to_owned();
        self.change(move |learner| work(learner, &labeller))
    }

    fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Learner) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let outcome = self.clerk.call(work)?;
        self.board.post(|_| {});
        self.trainer.nudge();
        Ok(outcome)
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.close();
    }
}

impl std::fmt::Debug for Desk {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Desk")
            .field("path", &self.path)
            .field("sharing", &self.sharing)
            .finish_non_exhaustive()
    }
}
