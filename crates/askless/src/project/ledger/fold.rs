//! How each entry of the log changes the ledger.

use std::collections::HashSet;

use askless_core::RowId;

use super::{Answered, Ledger, Standing, Undoable};
use crate::Result;
use crate::project::entry::{Act, ActId, Event, Logged};
use crate::project::log::{Transaction, damaged};
use crate::project::parts::Part;
use crate::project::team;

impl Ledger {
    /// Takes in what has been logged since the last look, by this process or another.
    pub fn catch_up(&mut self, log: &Transaction<'_>) -> Result<()> {
        let mut entries = log.entries(self.last + 1..=ActId::MAX)?;
        let revises_applied = |logged: &Logged| match logged.entry.act {
            Act::Undo { tell } => tell <= self.last,
            Act::Name { old: Some(_), .. } => self.last > 0,
            _ => false,
        };
        // A log is shorter than it was only if someone has copied an earlier one over it.
        if entries.iter().any(revises_applied) || entries.is_empty() && log.last()? < self.last {
            entries = log.entries(1..=ActId::MAX)?;
            *self = Self::default();
        }
        revise(&mut entries);
        let applied = entries.into_iter().try_for_each(|logged| match logged.id {
            id if id != self.last + 1 => Err(damaged(format!("act {} is missing", self.last + 1))),
            id if !logged.is_intact => Err(damaged(format!("act {id} has changed since it was written"))),
            _ => self.apply(logged),
        });
        applied.inspect_err(|_| *self = Self::default())?;
        if self.last == 0 { Err(damaged("it is empty")) } else { Ok(()) }
    }

    /// The ledger of whatever could be read from a log, and the acts that made no sense among the others.
    pub(in crate::project) fn of_remains(mut entries: Vec<Logged>) -> (Self, Vec<ActId>) {
        revise(&mut entries);
        let mut ledger = Self::default();
        let unfit = |logged: Logged| Some(logged.id).filter(|_| ledger.apply(logged).is_err());
        let unfit = entries.into_iter().filter_map(unfit).collect();
        (ledger, unfit)
    }

    fn apply(&mut self, logged: Logged) -> Result<()> {
        self.trail.follow(&logged.entry);
        if !logged.undone {
            self.team.apply(&logged);
        }
        let Logged { id, time, part, undone, mut entry, .. } = logged;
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
                let rows = self.rows..self.rows + rows as usize;
                self.rows = rows.end;
                if !rows.is_empty() {
                    self.parts.push(Part { number: self.parts.len(), rows, imprint: part });
                }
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
                return Err(damaged(format!("act {id} names row {}, past the pool's end", row.0)));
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
}

/// Lets later entries act on earlier ones: an undo takes one back, and a renaming changes their classes.
fn revise(entries: &mut [Logged]) {
    let taken_back =
        |logged: &Logged| if let Act::Undo { tell } = logged.entry.act { Some(tell) } else { None };
    let undone: HashSet<ActId> = entries.iter().filter_map(taken_back).collect();
    entries.iter_mut().for_each(|logged| logged.undone = undone.contains(&logged.id));
    team::rename(entries);
}
