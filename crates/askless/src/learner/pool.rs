//! Rows joining the pool, at the start or later, with the answers that come with them.

use std::collections::HashSet;
use std::path::Path;

use askless_core::RowId;
use askless_data::{PATH_COLUMN, Table};

use super::engine::feature_cache;
use super::{Learner, regressor};
use crate::encoding::Encoding;
use crate::ids::Ids;
use crate::names::{BOOKKEEPING, ROW_ID};
use crate::project::{Act, Draft, Entry, Ledger, Project};
use crate::replies::{Replies, Reply};
use crate::terms::Terms;
use crate::{Error, Result, Settings, folders};

/// What [`Learner::add`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Added {
    /// The positions that the new rows took in the pool.
    pub positions: std::ops::Range<usize>,
    /// How many of them came with an answer.
    pub answered: usize,
}

impl Learner {
    pub(super) fn start(path: Option<&Path>, table: Option<&Table>, mut settings: Settings) -> Result<Self> {
        settings.check()?;
        settings.check_source(table.is_some())?;
        let create =
            |settings: &Settings, encoding: Option<&Encoding>, rows: Option<&Table>, draft, entry: &Entry| {
                // A region, or a method that does not suit the source, must fail before anything is made.
                let terms = Terms::new(settings, rows)?;
                if settings.classify.is_none() && !settings.stream {
                    regressor(settings, &terms, &settings.strategy, encoding, settings.seed)?;
                }
                super::status::check_tables(settings, encoding, &mut Vec::new())?;
                let readings = encoding.map_or(&[][..], |encoding| encoding.encoder.readings());
                match path {
                    Some(path) => Project::create(
                        path,
                        &settings.to_toml(readings),
                        rows.map(|rows| (rows, draft)),
                        settings,
                        entry,
                    ),
                    None => Project::in_memory(rows, entry),
                }
            };
        let Some(table) = table else {
            let entry = match settings.stream {
                true => Entry::starting_stream(settings.id_column()),
                false => Entry::new(Act::Add { rows: 0 }, Vec::new()),
            };
            let project = create(&settings, None, None, None, &entry)?;
            return Self::assemble(settings, project);
        };
        let mut notes = Vec::new();
        let table = &folders::labelled(table, &settings, std::iter::empty(), &mut notes)?;
        let rows = inputs(table, &mut settings, &mut notes)?;
        if let Some((name, twin)) =
            settings.outputs().into_iter().find_map(|name| Some((name, rows.find(name)?)))
        {
            let twin = rows.name(twin);
            let problem =
                format!("\"{name}\" and the input \"{twin}\" differ only in letter case; rename one of them");
            return Err(Error::mismatch(settings.goal_key(name), problem));
        }
        let (entry, replies) = arrival(table, &settings, &Ledger::default())?;
        let ids = Ids::new(&rows, settings.id.as_deref(), |row| table.place(row))?;
        let (draft, encoding) = Draft::during(path, &rows, || Encoding::fit(&rows, &settings, &mut notes));
        let encoding = encoding?;
        settings.settle(&encoding.encoder, &rows);

        let project = create(&settings, Some(&encoding), Some(&rows), draft, &entry)?;
        ids.store(&project.cache());
        feature_cache(&project, &settings).write_features(&rows, &encoding);
        let mut learner = Self::assemble(settings, project)?;
        // A project in a folder must follow its own copy of the rows, not the caller's.
        if path.is_none() {
            (learner.engine, learner.ids) = (Some(learner.engine_over(Some(encoding))?), Some(ids));
        }
        learner.notes = [notes, replies.notes].concat();
        Ok(learner)
    }

    /// Appends rows to the pool. Filled cells in the answer's column are recorded as answers.
    ///
    /// In a space, the rows are points of your own choosing: those with no answer become pending questions.
    pub fn add(&mut self, table: &Table) -> Result<Added> {
        self.call(|learner| {
            if learner.settings.stream {
                return Err(Error::mismatch("stream", "its rows are not added, but offered as they pass"));
            } else if learner.project.is_space() {
                let told = learner.take_in(&table.without(&[ROW_ID])?, true)?;
                let first = told.new_points.first().copied().unwrap_or(learner.rows);
                return Ok(Added {
                    positions: first..first + told.new_points.len(),
                    answered: told.answered,
                });
            }
            loop {
                if let Some(added) = learner.try_add(table)? {
                    return Ok(added);
                }
                learner.refresh()?;
            }
        })
    }

    /// Rows can never be taken out again, so they must be known to work before they go in.
    fn try_add(&mut self, table: &Table) -> Result<Option<Added>> {
        let mut notes = Vec::new();
        let answered = self.project.ledger().classes().map(|(class, _)| class);
        let table = folders::labelled(table, &self.settings, answered, &mut notes)?;
        let table = &folders::joining(table, self.project.pool(), &self.settings, &mut notes)?;
        if table.is_folder() && table.rows() == 0 {
            self.notes = notes;
            return Ok(Some(Added { positions: self.rows..self.rows, answered: 0 }));
        }
        let rows = self.conformed(table, &mut notes)?;
        // The present rule names odd cells by their line. A pool that has none may be mended by these rows.
        if let Ok(present) = self.encoding() {
            notes.extend(crate::encoding::encode(&present.encoder, &rows, false, &self.interrupt)?.notes);
        }
        let (pool, settings) = (self.project.pool(), &self.settings);
        let longer = Table::concat(&[pool.clone(), rows.clone()])?;
        let place =
            |row: usize| row.checked_sub(pool.rows()).map_or_else(|| pool.place(row), |row| table.place(row));
        let ids = Ids::new(&longer, settings.id.as_deref(), place)?;
        let encoding = Encoding::fit(&longer, settings, &mut Vec::new())?;
        Terms::new(settings, Some(&longer))?;

        let positions = pool.rows()..longer.rows();
        let Some(replies) = self.project.extend(&rows, |ledger| arrival(table, settings, ledger))? else {
            return Ok(None);
        };
        if self.refresh().is_ok() && self.rows == longer.rows() {
            ids.store(&self.project.cache());
            feature_cache(&self.project, &self.settings).write_features(&longer, &encoding);
        }
        let answered = replies.rows.iter().filter(|(_, reply)| reply.is_answer()).count();
        self.notes = [notes, replies.notes].concat();
        Ok(Some(Added { positions, answered }))
    }

    /// New rows with exactly the pool's columns.
    fn conformed(&self, table: &Table, notes: &mut Vec<String>) -> Result<Table> {
        let (pool, mut rows) = (self.project.pool(), without_answers(table, &self.settings)?);
        if pool.find(ROW_ID).is_none() && rows.find(ROW_ID).is_some() {
            rows = rows.without(&[ROW_ID])?;
            notes.push(format!("{}: its column {ROW_ID} is not kept", table.source()));
        }
        let rows = rows.conformed(pool, &self.settings.ignored().collect::<Vec<_>>())?;
        // A further column may be the answer under another name, and would leak it.
        let known: HashSet<String> = pool.names().into_iter().collect();
        let columns: Vec<String> = rows.names().into_iter().filter(|name| !known.contains(name)).collect();
        if columns.is_empty() {
            Ok(rows)
        } else {
            Err(Error::NewColumns { table: table.source().into(), columns })
        }
    }
}

/// A first table as the pool keeps it, with the settings checked against it.
pub(crate) fn inputs(table: &Table, settings: &mut Settings, notes: &mut Vec<String>) -> Result<Table> {
    if table.is_folder() {
        settings.id.get_or_insert_with(|| PATH_COLUMN.into());
    }
    settings.check()?;
    let mut rows = without_answers(table, settings)?;
    if let (None, Some(column)) = (&settings.id, rows.find(ROW_ID)) {
        // Tables go out with one column of this name, so the pool's own must either be it or be the id.
        let positions = rows.text(column)?.iter().enumerate().all(|(row, id)| id.trim() == row.to_string());
        if positions {
            rows = rows.without(&[ROW_ID])?;
            settings.ignore.retain(|name| name != ROW_ID);
        } else {
            settings.id = Some(rows.name(column));
        }
        notes.push(format!("{}: column {ROW_ID} is the id, and is left out of the features", table.source()));
    }
    settings.match_columns(&rows)?;
    Ok(rows)
}

fn without_answers(table: &Table, settings: &Settings) -> Result<Table> {
    if table.rows() == 0 {
        return Err(Error::NoRows { table: table.source().into() });
    }
    let answers = settings.answer_columns();
    Ok(table.without(&BOOKKEEPING)?.without(&answers.iter().map(String::as_str).collect::<Vec<_>>())?)
}

/// The log's entry for a table's rows joining the pool.
fn arrival(table: &Table, settings: &Settings, ledger: &Ledger) -> Result<(Entry, Replies)> {
    let replies = Replies::read(table, settings, ledger.classes().map(|(class, _)| class))?;
    let events = |(line, reply): &(usize, Reply)| {
        let row = RowId((ledger.rows() + line) as u32);
        replies.events(reply).into_iter().map(move |event| (row, event))
    };
    let entry = Entry {
        act: Act::Add { rows: table.rows() as u32 },
        source: Some(table.source().into()),
        labeller: None,
        class_type: replies.class_type,
        events: replies.rows.iter().flat_map(events).collect(),
    };
    Ok((entry, replies))
}
