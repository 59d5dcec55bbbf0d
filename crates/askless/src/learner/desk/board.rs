//! What the trainer and the labellers know of one another.

use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use askless_core::RowId;

use super::hints::Hint;
use crate::Status;
use crate::project::ActId;

/// A labeller who has asked for nothing for this long needs no questions kept ready.
const IDLE: Duration = Duration::from_secs(120);
/// The pace of answers is the highest over these spans: the short one sees a burst at once.
const SPANS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(20)];
/// How many of the trainer's last rounds are remembered. The slowest, usually a retuning, counts.
const ROUNDS: usize = 8;
/// The most questions kept ready, so that a very slow model cannot ask the whole pool at once.
const MOST_READY: usize = 2000;

#[derive(Default)]
pub(super) struct Board {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    /// Rises with every change that a labeller could see.
    pub version: u64,
    /// Rises whenever there may be questions that there were not before.
    pub supply: u64,
    pub status: Option<Status>,
    /// Why the last round gave no questions, if it failed.
    pub failure: Option<String>,
    /// The state of the log at which a round gave too few questions. There are no more until that changes.
    pub dry_at: Option<ActId>,
    /// When the trainer began what it is doing.
    pub busy_since: Option<Instant>,
    pub hints: HashMap<RowId, Hint>,
    /// While the trainer asks, how many questions there were before. Later ones have no hints yet.
    pub hinted: Option<u64>,
    pub closed: bool,
    /// How many questions each labeller holds at once, and when they last asked.
    hands: HashMap<String, (usize, Instant)>,
    answers: VecDeque<Instant>,
    rounds: VecDeque<Duration>,
}

impl Board {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change, and wakes those who wait for one.
    pub fn post(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        state.version += 1;
        self.changed.notify_all();
    }

    /// Waits until `ready` holds or the desk closes, for at most `patience`.
    pub fn wait(&self, patience: Duration, ready: impl Fn(&State) -> bool) {
        drop(self.changed.wait_timeout_while(self.lock(), patience, |state| !state.closed && !ready(state)));
    }
}

impl State {
    pub fn arrive(&mut self, labeller: &str, hand: usize) {
        self.hands.retain(|_, (_, seen)| seen.elapsed() < IDLE);
        self.hands.insert(labeller.into(), (hand, Instant::now()));
    }

    /// The labellers at work, each with how many questions they hold at once.
    pub fn hands(&self) -> impl Iterator<Item = (&str, usize)> {
        let present = self.hands.iter().filter(|(_, (_, seen))| seen.elapsed() < IDLE);
        present.map(|(labeller, (hand, _))| (labeller.as_str(), *hand))
    }

    pub fn note_answers(&mut self, count: usize) {
        while self.answers.pop_front_if(|time| time.elapsed() > SPANS[1]).is_some() {}
        self.answers.extend(std::iter::repeat_n(Instant::now(), count));
    }

    pub fn note_round(&mut self, time: Duration) {
        self.rounds.truncate(ROUNDS - 1);
        self.rounds.push_front(time);
    }

    /// How many questions to keep beyond those in hand: enough to last through the next two rounds.
    /// Each one more is chosen on older answers, so with a quick model and one labeller it is none.
    pub fn reserve(&self) -> usize {
        let pace = |span: Duration| {
            self.answers.iter().rev().take_while(|time| time.elapsed() < span).count() as f64
                / span.as_secs_f64()
        };
        let round = self.rounds.iter().max().map_or(0.0, Duration::as_secs_f64);
        ((2.0 * round * pace(SPANS[0]).max(pace(SPANS[1]))) as usize).min(MOST_READY)
    }
}
