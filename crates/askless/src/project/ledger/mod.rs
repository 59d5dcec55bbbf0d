//! Where every row stands: the log, folded.

mod fold;
mod standing;

use std::collections::HashMap;

use askless_core::{Answer, ClassId, Progress, RowId};

pub(crate) use standing::{Answered, Standing};
use standing::{Spent, Undoable};

use super::entry::{ActId, Asked, Point};
use super::levels::Levels;
use super::parts::Part;
use super::passage::Passage;
use super::team::Team;
use super::trail::Trail;
use crate::ClassType;
use crate::classes::ClassTable;

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    last: ActId,
    started: Option<String>,
    parts: Vec<Part>,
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
        self.parts.len()
    }

    /// What each of those times added.
    pub fn each_part(&self) -> &[Part] {
        &self.parts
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
