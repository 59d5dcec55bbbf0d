//! What a project keeps: its rows and its log, in a folder or in memory.

mod cache;
mod draft;
mod entry;
mod folder;
mod ledger;
mod levels;
mod log;
mod parts;
mod passage;
mod survey;
mod team;
mod trail;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use askless_core::RowId;
use askless_data::Table;

pub(crate) use cache::Cache;
pub(crate) use draft::Draft;
pub(crate) use entry::{Act, ActId, Asked, Entry, Event, Measurement, Point, Ran};
pub(crate) use folder::{Folder, sync_folder};
pub(crate) use ledger::{Answered, Ledger, Standing};
use log::Annex;
pub(crate) use log::Log;
pub use log::{FORMAT_VERSION, login_name};
use parts::Imprint;
pub(crate) use parts::Part;
pub(crate) use passage::{Cells, Kept, Moment, Offering};
pub(crate) use survey::Survey;
pub(crate) use team::{Deed, Lease, Voices};
pub use team::{Note, Opinion, Verdict};
pub(crate) use trail::{Departure, Freeze, Labels, Trace};

use crate::{Input, Region, Result, Settings, points};

pub(crate) struct Project {
    folder: Option<Folder>,
    log: Log,
    ledger: Ledger,
    /// The pool, the points that a space has numbered, or the rows that a stream has kept.
    pool: Table,
    /// A space's inputs, once the settings have been read.
    inputs: Vec<Input>,
    /// A pool's column of ids, once the settings have been read.
    id: Option<String>,
    /// `askless.toml` as it was read, until the log is known to have it.
    settings: Option<String>,
    /// In memory, the pool as this project or a twin last extended it.
    extended: Arc<Mutex<Option<Table>>>,
}

impl Project {
    /// A project in memory, of a pool or else of a space. `entry` holds the answers that came with the rows.
    pub fn in_memory(pool: Option<&Table>, entry: &Entry) -> Result<Self> {
        let mut log = Log::create(None)?;
        log.write()?.commit(entry, &Annex::default())?;
        let pool = pool.cloned().map_or_else(|| points::table(&[], &[]), Ok)?;
        let mut project = Self::of(None, log, Ledger::default(), pool);
        project.refresh()?;
        Ok(project)
    }

    /// Makes a project's folder, all or nothing, and opens it.
    pub fn create(
        path: &Path,
        toml: &str,
        pool: Option<(&Table, Option<Draft>)>,
        settings: &Settings,
        entry: &Entry,
    ) -> Result<Self> {
        Folder::create(path, toml, |folder| {
            let mut annex = Annex { settings: Some(toml), ..Annex::default() };
            if let Some((pool, draft)) = pool {
                if !draft.is_some_and(|draft| draft.place(&folder.part(0))) {
                    askless_data::write_part(pool, &folder.part(0))?;
                }
                annex.part = Some(Imprint::of(&folder.part(0))?);
                annex.names = names(pool, settings.id.as_deref(), entry).unwrap_or_default();
            }
            if let Some(rows) = &settings.test {
                askless_data::write_part(rows, &folder.root().join(Folder::TEST))?;
            }
            if let Region::Table(rows) = &settings.region {
                askless_data::write_part(rows, &folder.root().join(Folder::REGION))?;
            }
            Log::create(Some(&folder.log()))?.write()?.commit(entry, &annex)
        })?;
        Self::open(path)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let folder = Folder::open(path)?;
        let mut log = Log::open(&folder.log())?;
        let mut ledger = Ledger::default();
        ledger.catch_up(&log.read()?)?;
        let pool = match ledger.parts() {
            0 if ledger.is_stream() => ledger.passage().rows(),
            0 => points::table(&[], &[]),
            _ => parts::open(&folder, ledger.each_part()),
        }?;
        let settings = std::fs::read_to_string(Folder::settings_in(folder.root())).ok();
        Ok(Self { settings, ..Self::of(Some(folder), log, ledger, pool) })
    }

    fn of(folder: Option<Folder>, log: Log, ledger: Ledger, pool: Table) -> Self {
        Self {
            folder,
            log,
            ledger,
            pool,
            inputs: Vec::new(),
            id: None,
            settings: None,
            extended: Arc::default(),
        }
    }

    /// The same project, for another thread to work on as another process would.
    pub fn twin(&self) -> Result<Self> {
        let mut twin = Self::of(self.folder.clone(), self.log.twin()?, Ledger::default(), self.pool.clone());
        (twin.extended, twin.settings) = (Arc::clone(&self.extended), self.settings.clone());
        twin.refresh().map(|()| twin)
    }

    /// Makes all that is recorded until [`release`](Self::release) one transaction.
    pub fn hold(&mut self) -> Result<()> {
        self.log.hold()
    }

    /// Commits what was recorded since [`hold`](Self::hold), or forgets it.
    pub fn release(&mut self) -> Result<()> {
        self.log.release().inspect_err(|_| self.ledger = Ledger::default())
    }

    /// Gives a space the inputs that are the columns of its points, and a pool its column of ids.
    pub fn lay_out(&mut self, settings: &Settings) -> Result<()> {
        if self.is_space() {
            self.inputs = settings.dimensions();
            self.pool = points::table(&self.inputs, self.ledger.points())?;
        } else if self.folder.is_some() && !self.ledger.is_stream() {
            self.id.clone_from(&settings.id);
        }
        Ok(())
    }

    pub fn is_space(&self) -> bool {
        self.ledger.parts() == 0 && !self.ledger.is_stream()
    }

    /// Takes in what this process and others have recorded.
    pub fn refresh(&mut self) -> Result<()> {
        self.ledger.catch_up(&self.log.read()?)?;
        if self.ledger.is_stream() && (self.pool.rows() != self.ledger.rows() || self.pool.width() == 0) {
            self.pool = self.ledger.passage().rows()?;
        } else if self.pool.rows() != self.ledger.rows() {
            match &self.folder {
                _ if self.is_space() => self.pool = points::table(&self.inputs, self.ledger.points())?,
                Some(folder) => self.pool = parts::open(folder, self.ledger.each_part())?,
                None => {
                    let extended = self.extended.lock().unwrap_or_else(PoisonError::into_inner);
                    self.pool = extended.as_ref().unwrap_or(&self.pool).clone();
                }
            }
        }
        Ok(())
    }

    /// Lets `decide` see the latest ledger, with other writers kept out, and logs the entry that it gives.
    pub fn record<T>(&mut self, decide: impl FnOnce(&Ledger) -> Result<(Option<Entry>, T)>) -> Result<T> {
        self.record_over(None, |ledger| decide(ledger).map(|(entry, outcome)| (entry, None, outcome)))
    }

    /// The same for an entry that may come with a new part, and name rows of a pool `longer` than the present one.
    fn record_over<T>(
        &mut self,
        longer: Option<&Table>,
        decide: impl FnOnce(&Ledger) -> Result<(Option<Entry>, Option<Imprint>, T)>,
    ) -> Result<T> {
        let transaction = self.log.write()?;
        self.ledger.catch_up(&transaction)?;
        let (entry, part, outcome) = decide(&self.ledger)?;
        let Some(entry) = entry else { return Ok(outcome) };
        if self.settings.is_some() && self.settings == transaction.settings()? {
            self.settings = None;
        }
        // An answer is never refused for want of its id.
        let names = names(longer.unwrap_or(&self.pool), self.id.as_deref(), &entry).unwrap_or_default();
        transaction.commit(&entry, &Annex { part, names, settings: self.settings.as_deref() })?;
        self.settings = None;
        Ok(outcome)
    }

    /// Appends `rows` to the pool, with the entry that `decide` gives. If another process has added rows
    /// since the last refresh, this does nothing and returns `None`, as the caller's checks are out of date.
    pub fn extend<T>(
        &mut self,
        rows: &Table,
        decide: impl FnOnce(&Ledger) -> Result<(Entry, T)>,
    ) -> Result<Option<T>> {
        let (folder, known) = (self.folder.clone(), self.pool.rows());
        let longer = Table::concat(&[self.pool.clone(), rows.clone()])?;
        let outcome = self.record_over(Some(&longer), |ledger| {
            if ledger.rows() != known {
                return Ok((None, None, None));
            }
            let (entry, outcome) = decide(ledger)?;
            // A part counts only once it is logged; one left by a kill is replaced by the next.
            let write = |folder: &Folder| {
                let path = folder.part(ledger.parts());
                askless_data::write_part(rows, &path)?;
                Imprint::of(&path)
            };
            Ok((Some(entry), folder.as_ref().map(write).transpose()?, Some(outcome)))
        })?;
        if folder.is_none() && outcome.is_some() {
            *self.extended.lock().unwrap_or_else(PoisonError::into_inner) = Some(longer.clone());
            self.pool = longer;
        }
        Ok(outcome)
    }

    /// Reads the pool's files whole, to see that they hold the rows as they came.
    pub fn verify_pool(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        self.ledger.each_part().iter().try_for_each(|part| part.verify(folder))
    }

    pub fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }

    /// The log as of the last refresh.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The ledger's numbers for these classes, which need have no answer.
    pub fn number(&mut self, classes: &[String]) -> Vec<askless_core::ClassId> {
        classes.iter().map(|class| self.ledger.number(class)).collect()
    }

    /// The rows as of the last refresh.
    pub fn pool(&self) -> &Table {
        &self.pool
    }

    /// The cache for things that depend on a pool's rows, which only ever grow in number.
    pub fn cache(&self) -> Cache {
        Cache::new(self.folder.as_ref().map(Folder::cache)).keyed(&(
            self.ledger.started(),
            self.ledger.each_part(),
            self.ledger.passage().moments.len(),
        ))
    }
}

/// The ids, in the column `id`, of the rows that an entry answers.
fn names(pool: &Table, id: Option<&str>, entry: &Entry) -> Option<HashMap<RowId, String>> {
    let column = pool.find(id?)?;
    let rows: Vec<RowId> =
        entry.events.iter().filter(|(_, event)| event.is_answer()).map(|(row, _)| *row).collect();
    // Taking rows copies all their columns, which pays only for a few.
    if 16 * rows.len() > pool.rows() {
        let ids = pool.text(column).ok()?;
        return Some(rows.into_iter().map(|row| (row, ids.get(row.index()).into())).collect());
    }
    let ids = crate::ids::take(pool, &rows).ok()?.text(column).ok()?;
    Some(rows.into_iter().zip(ids.iter().map(Into::into)).collect())
}
