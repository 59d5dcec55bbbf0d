//! Where every row stands: the log, folded.

use std::collections::HashMap;

use askless_core::{Answer, ClassId, Progress, RowId};

use super::entry::{Act, ActId, Asked, Event, Logged, Measurement, Point, Ran};
use super::levels::Levels;
use super::log::Transaction;
use super::passage::Passage;
use super::team::{self, Team};
use super::trail::Trail;
use crate::classes::ClassTable;
use crate::{ClassType, Error, Result};

/// Where a row stands. With no standing, a pool's row is a candidate, and a point has been dropped.
#[derive(Debug, Clone)]
pub(crate) enum Standing {
    /// Asked, as the project's question number `turn`.
    Pending {
        turn: u64,
        asked: Box<Asked>,
    },
    /// Answered; `place` is its index among the answers.
    Answered {
        place: usize,
    },
    Skipped,
    /// If it is `excused`, the failure says nothing about the row.
    Failed {
        excused: bool,
    },
}

/// What a row has been answered with: a class, or a number for some outputs.
#[derive(Debug, Clone)]
pub(crate) struct Answered {
    pub row: RowId,
    class: Option<ClassId>,
    pub measurements: Vec<Measurement>,
}

impl Answered {
    pub(super) fn new(row: RowId) -> Self {
        Self { row, class: None, measurements: Vec::new() }
    }

    pub(super) fn measure(&mut self, new: Measurement) {
        self.measurements.retain(|old| old.output != new.output);
        self.measurements.push(new);
    }

    pub fn measurement(&self, output: &str) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.output == output)
    }
}

/// What `run` has spent.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Spent {
    pub runs: usize,
    pub failures: usize,
    /// How many of the runs had a known cost, and its sum.
    costed: usize,
    cost: f64,
}

impl Spent {
    fn add(&mut self, ran: &Ran) {
        self.runs += 1;
        self.failures += usize::from(ran.error.is_some());
        self.costed += usize::from(ran.cost.is_some());
        self.cost += ran.cost.unwrap_or(0.0);
    }

    /// The mean of the known costs.
    pub fn usual_cost(self) -> Option<f64> {
        (self.costed > 0).then(|| self.cost / self.costed as f64)
    }

    /// The cost of all runs, with the usual cost for those that had none.
    pub fn cost(self) -> f64 {
        self.cost + (self.runs - self.costed) as f64 * self.usual_cost().unwrap_or(0.0)
    }
}

/// A tell, or a renaming, that can still be taken back.
#[derive(Debug, Clone)]
pub(crate) struct Undoable {
    pub id: ActId,
    pub source: Option<String>,
    pub labeller: Option<String>,
    pub rows: Vec<RowId>,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    last: ActId,
    started: Option<String>,
    parts: usize,
    rows: usize,
    standings: HashMap<RowId, Standing>,
    points: Vec<Point>,
    answers: Vec<Answered>,
    rounds: Vec<usize>,
    /// How many answers there were after each of the labellers' tells that no round holds yet.
    unrounded: Vec<(ActId, usize)>,
    asked: u64,
    classes: ClassTable,
    /// How many answers in force each class has.
    counts: Vec<usize>,
    class_type: Option<ClassType>,
    tells: Vec<Undoable>,
    spent: Spent,
    levels: Levels,
    team: Team,
    trail: Trail,
    passage: Passage,
}

impl Ledger {
    /// Takes in what has been logged since the last look, by this process or another.
    pub fn catch_up(&mut self, log: &Transaction<'_>) -> Result<()> {
        let mut entries = log.entries_after(self.last)?;
        let revises_applied = |logged: &Logged| match logged.entry.act {
            Act::Undo { tell } => tell <= self.last,
            Act::Name { old: Some(_), .. } => self.last > 0,
            _ => false,
        };
        if entries.iter().any(revises_applied) {
            entries = log.entries_after(0)?;
            *self = Self::default();
        }
        team::rename(&mut entries);
        let applied = entries.into_iter().try_for_each(|logged| self.apply(logged));
        applied.inspect_err(|_| *self = Self::default())
    }

    fn apply(&mut self, logged: Logged) -> Result<()> {
        self.trail.follow(&logged.entry);
        if !logged.undone {
            self.team.apply(&logged);
        }
        let Logged { id, time, undone, mut entry } = logged;
        let is_answered = |row| matches!(self.standings.get(&row), Some(Standing::Answered { .. }));
        self.passage.follow(id, &mut entry, is_answered)?;
        let is_labellers = entry.labeller.is_some();
        self.started.get_or_insert(time);
        self.last = id;
        match entry.act {
            // Its points keep their numbers, so that no number ever means two of them.
            _ if undone => {
                entry.events.retain(|(_, event)| matches!(event, Event::Placed(_)));
                entry.class_type = None;
            }
            Act::Add { rows } => {
                self.rows += rows as usize;
                self.parts += usize::from(rows > 0);
            }
            Act::Tell | Act::Name { old: Some(_), .. } => {
                let mut rows: Vec<RowId> = entry.events.iter().map(|(row, _)| *row).collect();
                rows.sort_unstable();
                rows.dedup();
                let source = entry.source.or_else(|| entry.labeller.clone());
                self.tells.push(Undoable { id, source, labeller: entry.labeller, rows });
            }
            Act::Ask { seen } => {
                let known = self.unrounded.partition_point(|&(tell, _)| tell <= seen);
                self.rounds.extend(self.unrounded.drain(..known).next_back().map(|(_, answers)| answers));
            }
            // The frozen labels have the classes' present names, so no renaming can be taken back.
            Act::Freeze(_) => self.tells.retain(|tell| !tell.rows.is_empty()),
            Act::Offer(_) | Act::Undo { .. } | Act::Cancel | Act::Excuse | Act::Desk | Act::Name { .. } => {}
        }
        self.class_type = entry.class_type.or(self.class_type);
        let before = self.answers.len();
        self.levels.begin_act();
        for (row, event) in entry.events {
            let known = if matches!(event, Event::Placed(_) | Event::Kept(_)) {
                row.index() == self.rows
            } else {
                row.index() < self.rows
            };
            if !known {
                return Err(Error::Log {
                    cause: format!("act {id} names row {}, past the pool's end", row.0),
                });
            }
            self.record(row, event);
        }
        if self.answers.len() > before && is_labellers {
            self.unrounded.push((id, self.answers.len()));
        } else if self.answers.len() > before {
            self.unrounded.clear();
            self.rounds.push(self.answers.len());
        }
        Ok(())
    }

    fn record(&mut self, row: RowId, event: Event) {
        let standing = match event {
            Event::Placed(point) => {
                self.rows += 1;
                return self.points.push(point);
            }
            Event::Kept(_) => return self.rows += 1,
            Event::Ran(ran) => return self.spent.add(&ran),
            Event::Desk(_) | Event::Drawn => return,
            Event::Answered { class } => {
                let class = self.classes.number(&class);
                self.counts.resize(self.classes.len(), 0);
                self.counts[class.0 as usize] += 1;
                if let Some(old) = self.answer_for(row).class.replace(class) {
                    self.counts[old.0 as usize] -= 1;
                }
                return;
            }
            Event::Level { name, is_top } => return self.levels.enter(row, name, is_top),
            Event::Measured(new) if self.levels.is_cheap(row) => {
                if self.levels.measure(row, new, self.answers.len()) && self.place(row).is_none() {
                    self.standings.remove(&row);
                }
                return;
            }
            Event::Measured(new) => return self.answer_for(row).measure(new),
            // Only another answer, or an undo, changes an answer.
            _ if self.place(row).is_some() => return,
            Event::Asked(asked) => {
                self.asked += 1;
                self.levels.ask(row);
                Standing::Pending { turn: self.asked, asked: Box::new(asked) }
            }
            Event::Skipped => Standing::Skipped,
            Event::Failed => Standing::Failed { excused: false },
            Event::Excused => {
                if let Some(Standing::Failed { excused }) = self.standings.get_mut(&row) {
                    *excused = true;
                }
                return;
            }
            Event::Cancelled => {
                self.standings.remove(&row);
                return;
            }
        };
        self.standings.insert(row, standing);
    }

    /// The row's entry among the answers, which is made if it has none.
    fn answer_for(&mut self, row: RowId) -> &mut Answered {
        let place = self.place(row).unwrap_or_else(|| {
            self.standings.insert(row, Standing::Answered { place: self.answers.len() });
            self.answers.push(Answered::new(row));
            self.answers.len() - 1
        });
        &mut self.answers[place]
    }

    fn place(&self, row: RowId) -> Option<usize> {
        match self.standings.get(&row) {
            Some(&Standing::Answered { place }) => Some(place),
            _ => None,
        }
    }

    /// The last act taken in.
    pub fn last(&self) -> ActId {
        self.last
    }

    /// When the project was made, which tells it from any other.
    pub fn started(&self) -> Option<&str> {
        self.started.as_deref()
    }

    /// How many times rows have been added, `init` included. A space has none.
    pub fn parts(&self) -> usize {
        self.parts
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Every point that a space has ever numbered.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn spent(&self) -> Spent {
        self.spent
    }

    /// How many of a pool's rows can still be asked.
    pub fn candidates(&self) -> usize {
        self.rows - self.standings.len()
    }

    pub fn standing(&self, row: RowId) -> Option<&Standing> {
        self.standings.get(&row)
    }

    /// How many rows stand as `wanted` says.
    pub fn count(&self, wanted: impl Fn(&Standing) -> bool) -> usize {
        self.standings.values().filter(|standing| wanted(standing)).count()
    }

    /// The rows that stand as `wanted` says, in order.
    pub fn rows_where(&self, wanted: impl Fn(&Standing) -> bool) -> Vec<RowId> {
        let mut rows: Vec<RowId> =
            self.standings.iter().filter(|(_, standing)| wanted(standing)).map(|(row, _)| *row).collect();
        rows.sort_unstable();
        rows
    }

    /// The answers in force, in the order in which they were first told.
    pub fn answers(&self) -> &[Answered] {
        &self.answers
    }

    /// How many answers there were after each tell. Labellers' answers come singly, and updating the model
    /// for each could never keep up, so all that came between two asks are one round.
    pub fn rounds(&self) -> &[usize] {
        &self.rounds
    }

    /// How many questions have ever been asked.
    pub fn asked(&self) -> u64 {
        self.asked
    }

    pub fn answer(&self, row: RowId) -> Option<&Answered> {
        self.place(row).map(|place| &self.answers[place])
    }

    pub fn class_of(&self, row: RowId) -> Option<&str> {
        self.answer(row)?.class.map(|class| self.class(class))
    }

    pub fn class(&self, class: ClassId) -> &str {
        self.classes.name(class)
    }

    /// The classes that have an answer in force, each with how many.
    pub fn classes(&self) -> impl Iterator<Item = (&str, usize)> {
        self.classes.names().zip(self.counts.iter().copied()).filter(|(_, count)| *count > 0)
    }

    pub fn class_type(&self) -> Option<ClassType> {
        self.class_type
    }

    pub fn last_tell(&self) -> Option<&Undoable> {
        self.tells.last()
    }

    pub fn last_tell_by(&self, labeller: &str) -> Option<&Undoable> {
        self.tells.iter().rfind(|tell| tell.labeller.as_deref() == Some(labeller))
    }

    pub fn trail(&self) -> &Trail {
        &self.trail
    }

    /// Whether an audit has ever begun.
    pub fn is_frozen(&self) -> bool {
        !self.trail.traces().is_empty()
    }

    /// Gives a class its number, whether or not it has an answer.
    pub fn number(&mut self, class: &str) -> ClassId {
        self.classes.number(class)
    }

    pub fn passage(&self) -> &Passage {
        &self.passage
    }

    pub fn is_stream(&self) -> bool {
        self.passage.offerings > 0
    }

    pub fn levels(&self) -> &Levels {
        &self.levels
    }

    pub fn team(&self) -> &Team {
        &self.team
    }

    /// The open questions, in the order in which they were asked.
    pub fn pending(&self) -> Vec<(RowId, &Asked)> {
        let mut pending: Vec<_> = (self.standings.iter())
            .filter_map(|(row, standing)| match standing {
                Standing::Pending { turn, asked } => Some((*turn, *row, &**asked)),
                _ => None,
            })
            .collect();
        pending.sort_unstable_by_key(|(turn, ..)| *turn);
        pending.into_iter().map(|(_, row, asked)| (row, asked)).collect()
    }

    /// All that a classifier needs to know of the log.
    pub fn progress(&self) -> Progress {
        let skipped =
            self.rows_where(|standing| matches!(standing, Standing::Skipped | Standing::Failed { .. }));
        let answer = |answered: &Answered| Some(Answer { row: answered.row, class: answered.class? });
        Progress {
            answers: self.answers.iter().filter_map(answer).collect(),
            rounds: self.rounds.clone(),
            pending: self.pending().into_iter().map(|(row, _)| row).collect(),
            skipped,
            asked: self.asked,
            ..Progress::default()
        }
    }
}
