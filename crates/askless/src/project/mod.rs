//! What a project keeps: its rows and its log, in a folder or in memory.

mod cache;
mod draft;
mod entry;
mod folder;
mod ledger;
mod levels;
mod log;
mod passage;
mod team;
mod trail;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use askless_data::Table;

pub(crate) use cache::Cache;
pub(crate) use draft::Draft;
pub(crate) use entry::{Act, ActId, Asked, Entry, Event, Measurement, Point, Ran};
pub(crate) use folder::Folder;
pub(crate) use ledger::{Answered, Ledger, Standing};
use log::Log;
pub use log::{FORMAT_VERSION, login_name};
pub(crate) use passage::{Cells, Kept, Moment, Offering};
pub(crate) use team::{Deed, Lease, Voices};
pub use team::{Note, Opinion, Verdict};
pub(crate) use trail::{Departure, Freeze, Labels, Trace};

use crate::{Error, Input, Region, Result, Settings, points};

/// What messages call the pool's rows once they are in the project.
const POOL: &str = "the pool";

pub(crate) struct Project {
    folder: Option<Folder>,
    log: Log,
    ledger: Ledger,
    /// The pool, the points that a space has numbered, or the rows that a stream has kept.
    pool: Table,
    /// A space's inputs, once the settings have been read.
    inputs: Vec<Input>,
    /// In memory, the pool as this project or a twin last extended it.
    extended: Arc<Mutex<Option<Table>>>,
}

impl Project {
    /// A project in memory, of a pool or else of a space. `entry` holds the answers that came with the rows.
    pub fn in_memory(pool: Option<&Table>, entry: &Entry) -> Result<Self> {
        let mut log = Log::create(None)?;
        log.write()?.commit(entry)?;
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
            let first = folder.part(&part_name(0));
            if let Some((pool, draft)) = pool
                && !draft.is_some_and(|draft| draft.place(&first))
            {
                askless_data::write_part(pool, &first)?;
            }
            if let Some(rows) = &settings.test {
                crate::write(rows, folder.root().join(Folder::TEST))?;
            }
            if let Region::Table(rows) = &settings.region {
                crate::write(rows, folder.root().join(Folder::REGION))?;
            }
            Log::create(Some(&folder.log()))?.write()?.commit(entry)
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
            _ => open_pool(&folder, &ledger),
        }?;
        Ok(Self::of(Some(folder), log, ledger, pool))
    }

    fn of(folder: Option<Folder>, log: Log, ledger: Ledger, pool: Table) -> Self {
        Self { folder, log, ledger, pool, inputs: Vec::new(), extended: Arc::default() }
    }

    /// The same project, for another thread to work on as another process would.
    pub fn twin(&self) -> Result<Self> {
        let mut twin = Self::of(self.folder.clone(), self.log.twin()?, Ledger::default(), self.pool.clone());
        twin.extended = Arc::clone(&self.extended);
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

    /// Gives a space the inputs that are the columns of its points.
    pub fn lay_out(&mut self, inputs: &[Input]) -> Result<()> {
        if self.is_space() {
            self.inputs = inputs.into();
            self.pool = points::table(inputs, self.ledger.points())?;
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
                Some(folder) => self.pool = open_pool(folder, &self.ledger)?,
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
        let transaction = self.log.write()?;
        self.ledger.catch_up(&transaction)?;
        let (entry, outcome) = decide(&self.ledger)?;
        entry.map_or(Ok(()), |entry| transaction.commit(&entry))?;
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
        let outcome = self.record(|ledger| {
            if ledger.rows() != known {
                return Ok((None, None));
            }
            let (entry, outcome) = decide(ledger)?;
            // A part counts only once it is logged; one left by a kill is replaced by the next.
            if let Some(folder) = &folder {
                askless_data::write_part(rows, &folder.part(&part_name(ledger.parts())))?;
            }
            Ok((Some(entry), Some(outcome)))
        })?;
        if folder.is_none() {
            *self.extended.lock().unwrap_or_else(PoisonError::into_inner) = Some(longer.clone());
            self.pool = longer;
        }
        Ok(outcome)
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
            self.ledger.parts(),
            self.ledger.passage().moments.len(),
        ))
    }
}

fn part_name(part: usize) -> String {
    format!("part-{part:04}.arrow")
}

fn open_pool(folder: &Folder, ledger: &Ledger) -> Result<Table> {
    let paths: Vec<_> = (0..ledger.parts()).map(|part| folder.part(&part_name(part))).collect();
    let pool = askless_data::open_parts(POOL, &paths)?;
    if pool.rows() != ledger.rows() {
        let cause = format!("it holds {} rows, and the log expects {}", pool.rows(), ledger.rows());
        return Err(Error::Damaged { path: folder.part(""), cause });
    }
    Ok(pool)
}
