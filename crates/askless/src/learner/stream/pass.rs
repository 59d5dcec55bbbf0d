//! One block of rows on its way past the gate.
//!
//! Rows are predicted many at a time, but decided one by one: when an answer changes the model, the rest are
//! predicted again. So how a stream is cut into blocks changes nothing. A row is handed on only once all that
//! happened to it is in the log. Quick answers share one write, and no row waits for a slow one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askless_core::RowId;
use askless_core::stream::{Offer, Pick, Rule};
use askless_data::arrow_array::Int64Array;
use askless_data::arrow_schema::DataType;
use askless_data::{Table, Text};

use super::flow::{Flow, Told};
use super::model::Outlook;
use super::{Deliver, Offered, Oracle, part};
use crate::learner::run::PATIENCE;
use crate::learner::{Job, Learner, Outcome, Question};
use crate::names::{ASKED, ROW_ID};
use crate::project::{Act, Asked, Cells, Entry, Event, Kept, Moment, Offering, Ran};
use crate::replies::Replies;
use crate::{ClassType, Error, Result, Settings};

/// No answer stays out of the log, and no row waits to be handed on, for much longer than this.
const DELAY: Duration = Duration::from_millis(200);
/// The fewest and the most rows that are predicted at a time while answers may come.
const AHEAD: (usize, usize) = (64, 8192);
/// The gate is logged at least once in so many rows, with its recent scores.
const CHECKPOINT: u64 = 1024;
/// Each kept row is logged with all its cells.
const MOST_COLUMNS: usize = 16_384;
/// An endless stream would find ever more to say.
const MOST_NOTES: usize = 12;

pub(super) struct Pass<'a> {
    learner: &'a mut Learner,
    flow: &'a mut Flow,
    oracle: Option<(Oracle<'a>, Arc<Settings>)>,
    deliver: Deliver<'a>,
    rule: Rule,
    /// Why a row with a high score is asked.
    reason: String,
    /// The block, without its answers.
    rows: Table,
    /// Its own ids. Without them, a row's id is `first` plus its position.
    ids: Option<Text>,
    first: u64,
    /// The answers that came with it.
    given: Replies,
    /// What has happened and is not logged yet, with the positions of the rows to keep and their events.
    events: Vec<(RowId, Event)>,
    kept: Vec<(usize, usize)>,
    answers: usize,
    class_type: Option<ClassType>,
    /// The rows that are not handed on yet.
    offered: Offered,
    handed_on: Instant,
    /// How long the oracle took last time.
    took: Duration,
}

impl<'a> Pass<'a> {
    pub fn new(
        (learner, flow): (&'a mut Learner, &'a mut Flow),
        table: &Table,
        oracle: Option<Oracle<'a>>,
        deliver: Deliver<'a>,
    ) -> Result<Self> {
        let (settings, ledger) = (&learner.settings, learner.project.ledger());
        if table.width() > MOST_COLUMNS {
            let problem =
                format!("its rows may have {MOST_COLUMNS} columns, and these have {}", table.width());
            return Err(Error::mismatch("stream", problem));
        }
        let rows = settings.without_answers(table)?.without(&[ASKED])?;
        // A misspelt name would leave the column among the features.
        let named = settings.ignore.iter().map(|name| ("ignore", name));
        for (key, name) in named.chain(settings.columns.keys().map(|name| ("column", name))) {
            if flow.gate.seen == 0 {
                table.require(name).map_err(|error| Error::mismatch(key, error))?;
            }
        }
        let id = match settings.id_column() {
            ROW_ID => rows.find(ROW_ID),
            name => Some(rows.require(name).map_err(|error| Error::mismatch("id", error))?),
        };
        let given = Replies::read(table, settings, ledger.classes().map(|(class, _)| class))?;
        let reason = match settings.classify {
            Some(_) => settings.stream_method()?.reason().into(),
            None => "the model is unsure of it".into(),
        };
        Ok(Self {
            oracle: oracle.map(|oracle| (oracle, Arc::new(settings.clone()))),
            rule: settings.gate()?.0,
            ids: id.map(|column| rows.text(column)).transpose()?,
            first: flow.gate.seen,
            class_type: given.class_type,
            offered: Offered::starting_at(0, settings),
            events: Vec::new(),
            kept: Vec::new(),
            answers: 0,
            handed_on: Instant::now(),
            took: Duration::ZERO,
            given,
            rows,
            reason,
            learner,
            flow,
            deliver,
        })
    }

    /// Decides about every row. After an error, all that was decided before it is still logged and handed on.
    pub fn run(mut self) -> Result<()> {
        let outcome = self.decide_all();
        outcome.and(self.hand_on())
    }

    fn decide_all(&mut self) -> Result<()> {
        let notes = std::mem::take(&mut self.given.notes);
        self.say(notes);
        let is_learning = self.oracle.is_some() || !self.given.rows.is_empty();
        let (mut outlooks, mut taught_at, mut given) = (VecDeque::new(), 0, 0);
        for row in 0..self.rows.rows() {
            if self.flow.taught.lags(self.flow.memory.syllabus()) {
                self.teach()?;
                (outlooks, taught_at) = (VecDeque::new(), row);
            }
            if outlooks.is_empty() {
                self.learner.interrupt.check()?;
                let ahead =
                    if is_learning { ((row - taught_at) / 2).clamp(AHEAD.0, AHEAD.1) } else { AHEAD.1 };
                let (rows, mut notes) =
                    (part(&self.rows, row..self.rows.rows().min(row + ahead))?, Vec::new());
                outlooks = self.learner.foresee(&mut self.flow.taught, &rows, &mut notes)?.into();
                self.say(notes);
            }
            let outlook = outlooks.pop_front().unwrap_or_default();
            match self.given.rows.get(given).filter(|(line, _)| *line == row) {
                Some((_, reply)) => {
                    let events = reply.is_answer().then(|| self.given.events(reply));
                    given += 1;
                    self.accept(row, &outlook, events)?;
                }
                None => self.decide(row, &outlook)?,
            }
        }
        Ok(())
    }

    fn teach(&mut self) -> Result<()> {
        if !self.events.is_empty() {
            self.hand_on()?;
        }
        let Flow { taught, memory, classes, .. } = self.flow;
        *taught = self.learner.teach(std::mem::take(taught), memory.syllabus(), classes)?;
        Ok(())
    }

    /// A row that came with its answer is learned from, and has no part in the share.
    fn accept(&mut self, row: usize, outlook: &Outlook, answer: Option<Vec<Event>>) -> Result<()> {
        self.flow.gate.pass();
        self.offered.push(outlook, None);
        let Some(answer) = answer else { return Ok(()) };
        self.say(vec![
            "rows that come with their answer are all kept and learned from, and not asked".into(),
        ]);
        if let Some((number, moment)) = self.keep(row, outlook, None)? {
            let asked = Asked { guess: self.guess(outlook), ..Asked::because("it came with its answer") };
            self.events.push((number, Event::Asked(asked)));
            self.record(number, answer, outlook, &moment);
        }
        Ok(())
    }

    fn decide(&mut self, row: usize, outlook: &Outlook) -> Result<()> {
        let settings = &self.learner.settings;
        let offer =
            Offer { share: settings.share(), score: outlook.score, in_doubt: self.flow.memory.is_in_doubt() };
        let pick = self.flow.gate.decide(self.rule, settings.seed, offer);
        let kept = if pick.is_some() { self.keep(row, outlook, pick)? } else { None };
        let Some((number, moment)) = kept else {
            self.offered.push(outlook, None);
            return Ok(());
        };
        let reason = pick.and_then(|pick| pick.reason).unwrap_or(&self.reason).to_owned();
        let asked = Asked { score: outlook.score, guess: self.guess(outlook), ..Asked::because(&reason) };
        self.events.push((number, Event::Asked(asked)));
        let question = Question {
            fidelity: None,
            id: self.id(row),
            position: number.index(),
            reason,
            score: outlook.score,
        };
        self.offered.push(outlook, Some(question));
        self.consult(row, number, outlook, &moment)
    }

    fn guess(&self, outlook: &Outlook) -> Option<(String, f64)> {
        outlook.class.map(|(class, confidence)| (self.flow.classes.name(class).into(), confidence.into()))
    }

    fn id(&self, row: usize) -> String {
        self.ids.as_ref().map_or_else(|| (self.first + row as u64).to_string(), |ids| ids.get(row).into())
    }

    /// Gives a row its number among those kept, unless its id could not name it.
    fn keep(&mut self, row: usize, outlook: &Outlook, pick: Option<Pick>) -> Result<Option<(RowId, Moment)>> {
        if !self.flow.reserve(&self.id(row), self.learner.project.pool())? {
            self.say(vec![
                "a row is not asked or kept if its id is empty, or that of one asked before".into(),
            ]);
            return Ok(None);
        }
        let expected = |prediction: &Option<askless_core::regression::Prediction>| {
            prediction.filter(|it| (it.value + it.deviation).is_finite()).map(|it| (it.value, it.deviation))
        };
        let moment = Moment {
            era: self.flow.memory.drifts(),
            weight: pick.map_or(1, |pick| pick.weight),
            at_random: pick.is_some_and(|pick| pick.at_random),
            expected: outlook.outputs.iter().map(expected).collect(),
        };
        let number = RowId((self.learner.project.ledger().rows() + self.kept.len()) as u32);
        self.kept.push((row, self.events.len()));
        self.events.push((number, Event::Kept(Kept { cells: Vec::new(), moment: moment.clone() }.into())));
        Ok(Some((number, moment)))
    }

    /// These rows of the block, with their id first.
    fn identified(&self, rows: &[usize]) -> Result<Table> {
        let (table, name) = (self.rows.take(rows)?, self.learner.settings.id_column());
        let ids = match table.find(name) {
            Some(column) => table.array(column)?,
            None => {
                Arc::new(Int64Array::from_iter_values(rows.iter().map(|&row| self.first as i64 + row as i64)))
            }
        };
        Ok(table.with_first_column(name, ids)?)
    }

    /// Has the oracle answer, if there is one.
    fn consult(&mut self, row: usize, number: RowId, outlook: &Outlook, moment: &Moment) -> Result<()> {
        let Some((oracle, settings)) = self.oracle.clone() else { return Ok(()) };
        if self.took.is_zero() || self.handed_on.elapsed() + self.took > DELAY {
            self.hand_on()?;
        }
        let (id, interrupt) = (self.id(row), self.learner.interrupt());
        let job = Job {
            id,
            position: number.index(),
            fidelity: None,
            row: self.identified(&[row])?,
            settings,
            interrupt,
        };
        let start = Instant::now();
        let outcome = oracle(&job);
        self.took = start.elapsed();
        let told = match outcome {
            Outcome::Abort(error) => return Err(error),
            Outcome::Failed(reason) => Err(reason),
            Outcome::Answer(answer) => job.read(&answer, self.flow.classes.names()),
        };
        let error = told.as_ref().err().cloned();
        // The interruption may be what made it fail.
        error.iter().try_for_each(|_| self.learner.interrupt.check())?;
        self.events.push((number, Event::Ran(Ran { seconds: self.took.as_secs_f64(), cost: None, error })));
        match told {
            Ok((events, class_type)) => {
                (self.flow.failures, self.class_type) = (0, class_type.or(self.class_type));
                self.record(number, events, outlook, moment);
            }
            Err(reason) => self.fail(number, format!("row {}: {reason}", job.id))?,
        }
        if self.handed_on.elapsed() > DELAY { self.hand_on() } else { Ok(()) }
    }

    fn fail(&mut self, number: RowId, last: String) -> Result<()> {
        self.events.push((number, Event::Failed));
        self.flow.failures += 1;
        if self.flow.failures >= PATIENCE[usize::from(self.flow.memory.rows().len() > 0)] {
            return Err(Error::RunsFail { runs: std::mem::take(&mut self.flow.failures), last });
        }
        self.say(vec![format!("the oracle failed on {}", last.lines().next().unwrap_or_default())]);
        Ok(())
    }

    fn record(&mut self, row: RowId, answer: Vec<Event>, outlook: &Outlook, moment: &Moment) {
        let (guess, mut class, mut measurements) = (self.guess(outlook), None, Vec::new());
        for event in &answer {
            match event {
                Event::Answered { class: name } => class = Some(name.as_str()),
                Event::Measured(measurement) => measurements.push(measurement.clone()),
                _ => {}
            }
        }
        let guess = guess.as_ref().map(|(class, confidence)| (class.as_str(), *confidence));
        self.flow.learn(
            &Told { row, class, measurements: &measurements, guess },
            moment,
            &self.learner.settings,
        );
        self.answers += 1;
        self.events.extend(answer.into_iter().map(|event| (row, event)));
    }

    fn say(&mut self, notes: Vec<String>) {
        for note in notes {
            if self.flow.said.len() < MOST_NOTES && self.flow.said.insert(note.clone()) {
                self.learner.notes.push(note);
            }
        }
    }

    /// Logs what has happened, and then hands on the rows that are decided.
    fn hand_on(&mut self) -> Result<()> {
        let next = Offered::starting_at(self.offered.rows.end, &self.learner.settings);
        let offered = std::mem::replace(&mut self.offered, next).naming(&self.flow.classes);
        let is_due = self.flow.gate.seen >= self.flow.logged.1 + CHECKPOINT;
        if is_due || !self.events.is_empty() {
            // What the flow has learned beyond the log must not outlive a failure to log it.
            self.log(is_due).inspect_err(|_| self.flow.offerings = 0)?;
        }
        self.handed_on = Instant::now();
        if offered.rows.is_empty() { Ok(()) } else { (self.deliver)(offered) }
    }

    fn log(&mut self, with_scores: bool) -> Result<()> {
        let (mut events, kept) = (std::mem::take(&mut self.events), std::mem::take(&mut self.kept));
        let table = self.identified(&kept.iter().map(|(row, _)| *row).collect::<Vec<_>>())?;
        let mut columns = Vec::new();
        for column in 0..if kept.is_empty() { 0 } else { table.width() } {
            let cells = match table.array(column)?.data_type() {
                kind if kind.is_integer() && *kind != DataType::UInt64 => Cells::Whole,
                kind if kind.is_floating() => Cells::Real,
                _ => Cells::Text,
            };
            columns.push((table.name(column), cells));
            for (cell, (_, event)) in table.text(column)?.iter().zip(&kept) {
                if let Event::Kept(kept) = &mut events[*event].1 {
                    kept.cells.push(cell.into());
                }
            }
        }
        let mut gate = self.flow.gate.clone();
        gate.recent.retain(|_| with_scores);
        let entry = Entry {
            class_type: self.class_type,
            ..Entry::new(Act::Offer(Offering { columns, gate }.into()), events)
        };
        self.learner.log_offering(self.flow, entry, std::mem::take(&mut self.answers))?;
        self.flow.logged =
            (self.flow.gate.seen, if with_scores { self.flow.gate.seen } else { self.flow.logged.1 });
        Ok(())
    }
}
