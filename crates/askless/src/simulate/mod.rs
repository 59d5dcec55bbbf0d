//! Replaying strategies against known answers.

mod report;
mod search;
mod statistics;
mod stream;
mod trial;

use std::sync::atomic::{AtomicUsize, Ordering};

use askless_core::Interrupt;
use askless_data::Table;
use rayon::prelude::*;

pub use report::{Curve, Curves, Point};
use search::Hits;
use trial::Trial;

use crate::encoding::Encoding;
use crate::learner::inputs;
use crate::replies::{Replies, Reply};
use crate::settings::RANDOM;
use crate::wording::counted;
use crate::{Error, Result, Settings, Strategy, in_threads};

/// More seeds than this would only be a slip of the finger.
const MOST_SEEDS: usize = 10_000;

/// How to run a simulation: the flags of `askless simulate`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Simulation {
    /// The goal, the columns, the model and the first seed. Its strategy is used if `strategies` is empty.
    pub settings: Settings,
    /// The strategies to compare.
    pub strategies: Vec<Strategy>,
    /// Whether to run `random` too, if it is not among them, so as to count the answers saved.
    pub baseline: bool,
    /// The share of the rows held out for testing. A search, or one optimum, holds none out.
    pub test: f64,
    /// Random rows answered before the first round. By default, one batch and at least 10.
    pub initial: Option<usize>,
    /// Answers in each round. By default, a round number that gives 40 to 100 rounds.
    pub batch: Option<usize>,
    /// Answers in all, the initial ones included. By default, the whole pool.
    pub budget: Option<usize>,
    /// How many splits to average over.
    pub seeds: usize,
    /// A flag by which another thread can end the simulation.
    pub interrupt: Interrupt,
}

/// The sizes of a simulation, with every default filled in.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// Rows that can be asked.
    pub pool_rows: usize,
    /// Rows held out for testing.
    pub test_rows: usize,
    /// Random rows answered before the first round.
    pub initial: usize,
    /// Answers in each round; the last may have fewer.
    pub batch: usize,
    /// Answers in all.
    pub budget: usize,
    /// How many splits are averaged.
    pub seeds: usize,
    /// In a stream, the share of the rows that may be asked. Every row is then tested before it is offered, and
    /// answers are counted as the share allows them.
    pub share: Option<f64>,
}

impl Plan {
    /// The number of answers after each round.
    fn rounds(self) -> Vec<usize> {
        (self.initial..self.budget)
            .step_by(self.batch)
            .map(|before| (before + self.batch).min(self.budget))
            .collect()
    }
}

impl Simulation {
    /// A simulation with every default: a fifth of the rows for testing, five seeds, against `random`.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            strategies: Vec::new(),
            baseline: true,
            test: 0.2,
            initial: None,
            batch: None,
            budget: None,
            seeds: 5,
            interrupt: Interrupt::default(),
        }
    }

    fn plan(&self, rows: usize, searching: bool) -> Result<Plan> {
        if !(self.test > 0.0 && self.test < 1.0) {
            return Err(Error::setting("test", format!("{} is not a share between 0 and 1", self.test)));
        }
        // Without the nudge, 1 − 0.3 of 90 rows would be 62.
        let pool_rows = if searching { rows } else { ((1.0 - self.test) * rows as f64 + 1e-9) as usize };
        if pool_rows < 2 || (pool_rows >= rows && !searching) {
            let problem = format!(
                "{} of {} leaves too few to ask or to test",
                self.test,
                counted(rows, "labelled row")
            );
            return Err(Error::mismatch("test", problem));
        }
        for (key, count) in [("batch", self.batch), ("budget", self.budget)] {
            if count == Some(0) {
                return Err(Error::setting(key, "it must be at least 1"));
            }
        }
        let seeds = self.checked_seeds()?;
        let budget = self.budget.unwrap_or(pool_rows).min(pool_rows);
        let batch = self.batch.unwrap_or_else(|| round_batch(budget)).min(budget);
        let initial = self.initial.unwrap_or(batch.max(10).min(budget / 2));
        if initial >= budget {
            return Err(Error::setting(
                "initial",
                format!("{initial} leaves nothing to ask in a budget of {budget}"),
            ));
        }
        Ok(Plan { pool_rows, test_rows: rows - pool_rows, initial, batch, budget, seeds, share: None })
    }

    fn checked_seeds(&self) -> Result<usize> {
        match self.seeds {
            0 => Err(Error::setting("seeds", "it must be at least 1")),
            seeds @ 1..=MOST_SEEDS => Ok(seeds),
            seeds => Err(Error::setting("seeds", format!("{seeds} is more than the limit of {MOST_SEEDS}"))),
        }
    }

    /// The strategies to run, each once, and how many of them were asked for.
    fn contenders(&self) -> (Vec<Strategy>, usize) {
        let listed = if self.strategies.is_empty() {
            std::slice::from_ref(&self.settings.strategy)
        } else {
            &self.strategies
        };
        let mut strategies = Vec::<Strategy>::new();
        for strategy in listed {
            if !strategies.contains(strategy) {
                strategies.push(strategy.clone());
            }
        }
        let asked_for = strategies.len();
        if self.baseline && !strategies.contains(&RANDOM.into()) {
            strategies.push(RANDOM.into());
        }
        (strategies, asked_for)
    }
}

/// The largest of 1, 2, 5, 10, 20, 50… that divides the budget into at least 40 rounds.
fn round_batch(budget: usize) -> usize {
    let round_numbers = (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    round_numbers.take_while(|batch| *batch <= budget as u64 / 40).last().unwrap_or(1) as usize
}

/// Replays strategies against the answers in `table`, and gives their learning curves.
///
/// Each seed splits the rows into a pool and a test set and draws the initial answers, the same for every
/// strategy. Columns are scaled from the pool alone, and the test set is scored after every round. A search,
/// or one optimum, has every row in its pool, and is scored by the share of the hits that it has asked.
/// With [`Settings::stream`], the rows pass in their own order, and each is scored before it may be asked.
/// `on_round` is called, from any thread, with the number of rounds done and the number in all.
pub fn simulate(
    table: &Table,
    simulation: &Simulation,
    on_round: impl Fn(usize, usize) + Sync,
) -> Result<Curves> {
    in_threads(|| {
        if simulation.settings.stream {
            return stream::simulate(table, simulation, &on_round);
        }
        let (strategies, asked_for) = simulation.contenders();
        let strategy =
            strategies.iter().find(|strategy| strategy.is_custom()).unwrap_or(&strategies[0]).clone();
        let mut settings =
            Settings { strategy, interrupt: simulation.interrupt.clone(), ..simulation.settings.clone() };
        let mut notes = Vec::new();
        let table = &crate::folders::labelled(table, &settings, std::iter::empty(), &mut notes)?;
        let rows = inputs(table, &mut settings, &mut notes)?;
        settings.check_source(true)?;
        let unknown =
            [("fidelity", !settings.fidelity.is_empty()), ("constraint", !settings.constraint.is_empty())];
        if let Some((key, _)) = unknown.into_iter().find(|(_, given)| *given) {
            return Err(Error::setting(
                key,
                "a simulation replays every row of its table, with the one answer that it has",
            ));
        }
        for strategy in &strategies {
            Settings { strategy: strategy.clone(), ..settings.clone() }.check()?;
        }
        let labelled = labelled_rows(table, &settings, &mut notes)?;
        let hits = Hits::new(&labelled, &settings)?;
        let plan = simulation.plan(labelled.rows.len(), hits.is_some())?;

        // Roles come from the whole file, as at `init`: once shuffled, a row number no longer looks like one.
        let whole = Encoding::fit(&rows, &settings, &mut notes)?;
        settings.settle(&whole.encoder, &rows);
        let search = hits.map(|hits| (hits, whole));

        let rounds = plan.rounds();
        let (done, total) = (AtomicUsize::new(0), rounds.len() * strategies.len() * plan.seeds);
        let tick = || on_round(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        let one_seed = |offset: usize| {
            simulation.interrupt.check()?;
            let seed = settings.seed.wrapping_add(offset as u64);
            let trial = Trial::new(&rows, &labelled, search.as_ref(), &settings, plan, seed)?;
            let run = |strategy| trial.run(strategy, &rounds, &simulation.interrupt, tick);
            strategies.par_iter().with_max_len(1).map(run).collect::<Result<Vec<_>>>()
        };
        let scores =
            (0..plan.seeds).into_par_iter().with_max_len(1).map(one_seed).collect::<Result<Vec<_>>>()?;
        Ok(Curves::new(&settings, plan, &strategies, asked_for, &scores, notes))
    })
}

/// The rows that have their class, or every output.
fn labelled_rows(table: &Table, settings: &Settings, notes: &mut Vec<String>) -> Result<Replies> {
    let outputs = settings.outputs();
    outputs.iter().try_for_each(|name| table.require(name).map(drop))?;
    let mut replies = Replies::read(table, settings, std::iter::empty())?;
    replies.rows.retain(|(_, reply)| match reply {
        Reply::Numbers(measurements) => measurements.len() == outputs.len(),
        other => other.is_answer(),
    });
    let labelled = replies.rows.len();
    if let Some(name) = settings.classify.as_ref().filter(|_| replies.classes.len() < 2) {
        let (source, found) = (table.source(), counted(replies.classes.len(), "class"));
        let problem =
            format!("column {name} of {source} has {found}; a simulation needs known answers of two or more");
        return Err(Error::mismatch("classify", problem));
    }
    if replies.classes.len() > (labelled / 2).max(20) {
        return Err(replies.too_many_classes(table, &outputs.concat(), labelled));
    }
    if labelled < table.rows() {
        notes.push(format!(
            "{}: left out {} with no answer",
            table.source(),
            counted(table.rows() - labelled, "row")
        ));
    }
    notes.append(&mut replies.notes);
    Ok(replies)
}
