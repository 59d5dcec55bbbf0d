//! Answers: recording them, all or none, and taking them back.

use std::collections::HashSet;

use askless_core::RowId;
use askless_data::{Table, text_column};
use serde::Serialize;

use super::Learner;
use super::fidelity::Level;
use super::locate::{Line, Site, Sites};
use crate::names::STATUS;
use crate::project::{Act, Asked, Entry, Event, Ledger, Measurement, Standing};
use crate::replies::{Replies, Reply, is_same};
use crate::settings::exact;
use crate::{Error, Result, points};

/// What [`Learner::tell`] did with each row it was given.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Told {
    /// Rows that got their first answer, or their first for some output.
    pub answered: usize,
    /// Rows whose answer changed.
    pub corrections: Vec<Correction>,
    /// Rows newly marked as skipped. They are not asked again.
    pub skipped: usize,
    /// Rows newly marked as failed. They are not asked again.
    pub failed: usize,
    /// Rows that already stood as told, or were marked skipped or failed but keep an earlier answer.
    pub unchanged: usize,
    /// Rows with no answer. If they were pending, they still are.
    pub empty: usize,
    /// Classes that no earlier answer had.
    pub new_classes: Vec<String>,
    /// In a space, the ids given to rows that came with inputs in place of one.
    pub new_points: Vec<usize>,
    /// How many of those lie where another row does.
    pub replicates: usize,
}

/// An answer that replaced another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Correction {
    /// The row's id.
    pub id: String,
    /// The output, if the answer is a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The answer before.
    pub old: String,
    /// The answer now.
    pub new: String,
}

/// What [`Learner::undo`] took back.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undone {
    /// Where the answers had come from.
    pub source: String,
    /// How many rows the tell had changed.
    pub rows: usize,
    /// How many of them are pending again.
    pub pending: usize,
}

impl Learner {
    /// Records answers, given as pairs of an id and a class or a number: all of them, or none.
    ///
    /// Rows need not have been asked. An empty answer leaves its row as it was. Several outputs take a table.
    pub fn tell(
        &mut self,
        answers: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    ) -> Result<Told> {
        let [name] = self.settings.outputs()[..] else {
            return Err(Error::mismatch("regress", "there are several outputs, so tell a table of them"));
        };
        let (ids, answers): (Vec<_>, Vec<_>) =
            answers.into_iter().map(|(id, answer)| (Some(id.to_string()), Some(answer.to_string()))).unzip();
        let columns =
            vec![(self.settings.id_column().into(), text_column(ids)), (name.into(), text_column(answers))];
        self.tell_table(&Table::from_columns("the answers", columns)?)
    }

    /// Marks rows that cannot be answered. They are not asked again.
    pub fn skip(&mut self, ids: &[&str]) -> Result<Told> {
        self.mark(ids, "skipped")
    }

    /// Marks rows whose run failed. They are not asked again, and a surrogate avoids their region.
    pub fn fail(&mut self, ids: &[&str]) -> Result<Told> {
        self.mark(ids, "failed")
    }

    fn mark(&mut self, ids: &[&str], status: &str) -> Result<Told> {
        let all = |cell: Option<&str>| text_column(ids.iter().map(|_| cell));
        let mut columns = vec![(self.settings.id_column().into(), text_column(ids.iter().map(Some)))];
        columns.extend(self.settings.outputs().into_iter().map(|name| (name.into(), all(None))));
        columns.push((STATUS.into(), all(Some(status))));
        self.tell_table(&Table::from_columns("the answers", columns)?)
    }

    /// Records the answers in a table, such as a filled [`sheet`](Self::sheet): all of them, or none.
    ///
    /// It needs the id and the answer's column. `askless_status` may say `skipped` or `failed`, labels
    /// whose `askless_source` is `machine` are passed over, and inputs that it repeats must be the row's.
    /// In a space, a line may have inputs in place of an id: an earlier result, or a replicate.
    pub fn tell_table(&mut self, table: &Table) -> Result<Told> {
        self.call(|learner| {
            let outputs = learner.settings.outputs();
            if outputs.iter().all(|name| table.find(name).is_none()) {
                outputs.iter().try_for_each(|name| table.require(name).map(drop))?;
            }
            learner.take_in(table, false)
        })
    }

    /// Records what a table says. With `ask`, its points that have neither id nor answer become questions.
    pub(super) fn take_in(&mut self, table: &Table, ask: bool) -> Result<Told> {
        let known = self.project.ledger().classes().map(|(class, _)| class);
        let replies = Replies::read(table, &self.settings, known)?;
        let (mut lines, unnamed) = self.locate(table, &replies, ask)?;

        self.interrupt.check()?;
        let inputs = &self.settings.dimensions();
        let mut told = self.project.record(|ledger| {
            let known: HashSet<&str> = ledger.classes().map(|(class, _)| class).collect();
            let new_classes =
                replies.classes.names().filter(|class| !known.contains(class)).map(Into::into).collect();
            let mut told = Told { new_classes, ..Told::default() };
            let (mut sites, mut placed) = (None, Vec::new());
            for line in &unnamed {
                let row = match sites
                    .get_or_insert_with(|| Sites::new(ledger, inputs, &lines))
                    .claim(line, &replies)
                {
                    Site::Known(row) => row,
                    Site::New { row, is_replicate } => {
                        placed.push((row, Event::Placed(points::named(inputs, &line.coordinates))));
                        told.new_points.push(row.index());
                        told.replicates += usize::from(is_replicate);
                        row
                    }
                };
                lines.push(Line {
                    line: line.line,
                    id: row.0.to_string(),
                    row,
                    level: None,
                    reply: line.reply,
                });
            }
            let mut events = placed;
            for line in &lines {
                let changes = told.count(ledger, &replies, line);
                let level = line.level.as_ref().filter(|_| !changes.is_empty()).map(Level::event);
                events.extend(level.into_iter().chain(changes).map(|event| (line.row, event)));
            }
            let source = Some(table.source().into());
            let entry =
                Entry { act: Act::Tell, source, labeller: None, class_type: replies.class_type, events };
            Ok((Some(entry).filter(|entry| !entry.events.is_empty()), told))
        })?;
        // The answers are safe, so a failure to read them back must not look like a failure to tell.
        let _ = self.refresh();
        let listed = match table.find(self.settings.id_column()) {
            Some(ids) if !self.project.is_space() => {
                table.text(ids)?.iter().filter(|id| !id.trim().is_empty()).count()
            }
            _ => table.rows(),
        };
        told.empty = listed.saturating_sub(replies.rows.len() + replies.machine);
        self.notes.extend(replies.notes.iter().cloned());
        Ok(told)
    }

    /// Takes back the last tell that still counts. Its rows stand as they did before it: those that had
    /// been asked are pending again, and corrected ones have their earlier answer.
    pub fn undo(&mut self) -> Result<Undone> {
        self.call(|learner| {
            let tell = learner.project.record(|ledger| {
                let tell = ledger.last_tell().ok_or(Error::NothingToUndo)?;
                Ok((Some(Entry::new(Act::Undo { tell: tell.id }, Vec::new())), tell.clone()))
            })?;
            learner.refresh()?;
            let pending = |row: &&RowId| {
                matches!(learner.project.ledger().standing(**row), Some(Standing::Pending { .. }))
            };
            let pending = tell.rows.iter().filter(pending).count();
            Ok(Undone { source: tell.source.unwrap_or_default(), rows: tell.rows.len(), pending })
        })
    }
}

impl Told {
    /// Counts a line, and gives the events by which it changes its row.
    fn count(&mut self, ledger: &Ledger, replies: &Replies, line: &Line<'_>) -> Vec<Event> {
        let standing = ledger.standing(line.row);
        let Some(reply) = line.reply else {
            return standing
                .map_or_else(|| vec![Event::Asked(Asked::because(Asked::BY_USER))], |_| Vec::new());
        };
        let counter = match (reply, standing) {
            (Reply::Numbers(measurements), _) => return self.count_numbers(ledger, measurements, line),
            (Reply::Class(_), Some(Standing::Answered { .. })) => {
                let (old, new) = (ledger.class_of(line.row).unwrap_or_default().into(), replies.word(reply));
                if old != new {
                    self.corrections.push(Correction { id: line.id.clone(), output: None, old, new });
                    return replies.events(reply);
                }
                None
            }
            (_, Some(Standing::Answered { .. }))
            | (Reply::Skipped, Some(Standing::Skipped))
            | (Reply::Failed, Some(Standing::Failed { .. })) => None,
            (Reply::Class(_), _) => Some(&mut self.answered),
            (Reply::Skipped, _) => Some(&mut self.skipped),
            (Reply::Failed, _) => Some(&mut self.failed),
        };
        let Some(counter) = counter else {
            self.unchanged += 1;
            return Vec::new();
        };
        *counter += 1;
        replies.events(reply)
    }

    fn count_numbers(
        &mut self,
        ledger: &Ledger,
        measurements: &[Measurement],
        line: &Line<'_>,
    ) -> Vec<Event> {
        let written = |measurement: &Measurement| match measurement.noise {
            Some(noise) => format!("{} ± {}", exact(measurement.value), exact(noise)),
            None => exact(measurement.value),
        };
        let (mut events, mut is_first) = (Vec::new(), false);
        for new in measurements {
            let mut new = new.clone();
            match Level::answer(line.level.as_ref(), ledger, line.row)
                .and_then(|old| old.measurement(&new.output))
            {
                None => is_first = true,
                Some(old) => {
                    new.noise = new.noise.or(old.noise);
                    let same_noise = is_same(old.noise.unwrap_or(-1.0), new.noise.unwrap_or(-1.0));
                    if same_noise && is_same(old.value, new.value) {
                        continue;
                    }
                    let (id, output) = (line.id.clone(), Some(new.output.clone()));
                    self.corrections.push(Correction { id, output, old: written(old), new: written(&new) });
                }
            }
            events.push(Event::Measured(new));
        }
        self.answered += usize::from(is_first);
        self.unchanged += usize::from(events.is_empty());
        events
    }
}
