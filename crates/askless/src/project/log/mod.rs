//! The append-only log of everything asked and told: one SQLite database, on disk or in memory.
//!
//! A rollback journal keeps the database one file that can be copied, read from a read-only disk and
//! kept on a network share, none of which holds for a write-ahead log.

mod acts;
mod events;
mod seal;

use std::collections::{BTreeSet, HashMap};
use std::ops::{Deref, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use askless_core::RowId;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Savepoint, TransactionBehavior};

use super::Folder;
use super::entry::{ActId, Entry, Logged};
use super::parts::Imprint;
use crate::{Error, Result};

/// The version of the project folder's format that this build reads and writes.
pub const FORMAT_VERSION: u32 = 1;

/// "askl", which tells our databases from others.
const APPLICATION_ID: u32 = 0x6173_6b6c;

/// How often to try, a millisecond apart, while another writes. SQLite's own pauses grow to a tenth of a second,
/// and would miss the short gaps that a busy desk leaves.
const TRIES: i32 = 60_000;

/// How many logs this process has made in memory.
static IN_MEMORY: AtomicU64 = AtomicU64::new(0);

/// What is logged with an entry so that the log can vouch for the project's other files, or stand in for them.
#[derive(Default)]
pub(crate) struct Annex<'a> {
    /// Of the part that the entry adds.
    pub part: Option<Imprint>,
    /// The ids of the rows that it answers.
    pub names: HashMap<RowId, String>,
    /// The text of `askless.toml`.
    pub settings: Option<&'a str>,
}

pub(crate) struct Log {
    connection: Connection,
    /// Its file, or its address in memory.
    path: PathBuf,
    /// The process that opened the file: SQLite forbids using one across a fork.
    process: Option<u32>,
    is_held: bool,
}

impl Log {
    /// Starts an empty log in a new file, or in memory.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let log = match path {
            Some(path) => Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?,
            None => {
                let address =
                    format!("file:/askless-{}?vfs=memdb", IN_MEMORY.fetch_add(1, Ordering::Relaxed));
                Self::connect(address.as_ref(), OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_URI)?
            }
        };
        let log = log.durable()?;
        log.connection.execute_batch(&format!(
            "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
             {} COMMIT;",
            include_str!("schema.sql")
        ))?;
        Ok(log)
    }

    /// Opens an existing log, and writes nothing to one that it does not understand.
    pub fn open(path: &Path) -> Result<Self> {
        Self::connect(path, OpenFlags::empty())?.understood()?.durable()
    }

    /// Opens a log only to read it, even one that has been cut short.
    pub fn open_remains(path: &Path) -> Result<Self> {
        let log = Self::connect(path, OpenFlags::empty())?;
        // Without the second, SQLite refuses a file that is shorter than its header says.
        log.connection.execute_batch("PRAGMA query_only = ON; PRAGMA writable_schema = ON;")?;
        log.understood()
    }

    /// Another connection to the same log, for another thread.
    pub fn twin(&self) -> Result<Self> {
        let flags = self.process.map_or(OpenFlags::SQLITE_OPEN_URI, |_| OpenFlags::empty());
        Self::connect(&self.path, flags)?.durable()
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(path, flags)?;
        connection.busy_handler(Some(|tries| {
            std::thread::sleep(Duration::from_millis(1));
            tries < TRIES
        }))?;
        let process = (!flags.contains(OpenFlags::SQLITE_OPEN_URI)).then(std::process::id);
        Ok(Self { connection, path: path.into(), process, is_held: false })
    }

    /// Looks at the header alone, since a later format's schema might not parse.
    fn understood(self) -> Result<Self> {
        let pragma = |name| self.connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        match (pragma("application_id")? as u32, pragma("user_version")? as u32) {
            (APPLICATION_ID, FORMAT_VERSION) => Ok(self),
            (APPLICATION_ID, found) if found > FORMAT_VERSION => {
                Err(Error::NewerFormat { path: self.path, found })
            }
            _ => Err(Error::Damaged { path: self.path, cause: "it is not an askless log".into() }),
        }
    }

    fn durable(self) -> Result<Self> {
        // EXTRA also syncs the folder once the journal is gone; without that, a power cut could bring
        // the journal back and roll back an acknowledged answer.
        self.connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")?;
        Ok(self)
    }

    /// Writes the log as it stands at one moment to a new file, and syncs it.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let name = ToSqlOutput::Borrowed(ValueRef::Text(path.as_os_str().as_encoded_bytes()));
        self.connection.execute("VACUUM INTO ?", [name])?;
        let file = std::fs::File::options().write(true).open(path);
        file.and_then(|file| file.sync_all()).map_err(Error::file(path))
    }

    /// Makes all that is written until [`release`](Self::release) one transaction.
    pub fn hold(&mut self) -> Result<()> {
        self.is_held = true;
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE")?)
    }

    /// Commits what was written since [`hold`](Self::hold), or none of it.
    pub fn release(&mut self) -> Result<()> {
        self.is_held = false;
        if self.connection.is_autocommit() {
            return Err(given_up());
        }
        Ok(self.connection.execute_batch("COMMIT").inspect_err(|_| {
            let _ = self.connection.execute_batch("ROLLBACK");
        })?)
    }

    /// A consistent view of the log.
    pub fn read(&mut self) -> Result<Transaction<'_>> {
        self.begin(TransactionBehavior::Deferred)
    }

    /// The log, with every other writer kept out until the transaction is committed or dropped.
    pub fn write(&mut self) -> Result<Transaction<'_>> {
        self.begin(TransactionBehavior::Immediate)
    }

    fn begin(&mut self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        if self.process.is_some_and(|process| process != std::process::id()) {
            *self = Self::open(&self.path)?;
        }
        Ok(Transaction(match self.is_held {
            false => Scope::Whole(self.connection.transaction_with_behavior(behavior)?),
            true if self.connection.is_autocommit() => return Err(given_up()),
            true => Scope::Part(self.connection.savepoint()?),
        }))
    }
}

pub(crate) struct Transaction<'a>(Scope<'a>);

enum Scope<'a> {
    Whole(rusqlite::Transaction<'a>),
    /// Part of a transaction that is being held.
    Part(Savepoint<'a>),
}

impl Deref for Scope<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        match self {
            Self::Whole(whole) => whole,
            Self::Part(part) => part,
        }
    }
}

impl Transaction<'_> {
    /// The number of the last act.
    pub fn last(&self) -> Result<ActId> {
        Ok(self.0.prepare_cached("SELECT coalesce(max(id), 0) FROM acts")?.query_row([], |row| row.get(0))?)
    }

    /// The acts with these numbers, in order.
    pub fn entries(&self, ids: RangeInclusive<ActId>) -> Result<Vec<Logged>> {
        let mut acts = self.0.prepare_cached("SELECT * FROM acts WHERE id BETWEEN ? AND ? ORDER BY id")?;
        let entries = acts.query_map(ids.into_inner(), |row| acts::read(&self.0, row))?;
        Ok(entries.collect::<rusqlite::Result<_>>()?)
    }

    /// The settings that were last recorded.
    pub fn settings(&self) -> Result<Option<String>> {
        let query = "SELECT settings FROM acts WHERE settings IS NOT NULL ORDER BY id DESC LIMIT 1";
        Ok(self.0.query_row(query, [], |row| row.get(0)).optional()?)
    }

    /// Appends an entry and commits. When this returns, the entry is on the disk, unless the log is held.
    pub fn commit(self, entry: &Entry, annex: &Annex<'_>) -> Result<()> {
        acts::insert(&self.0, entry, annex)?;
        Ok(match self.0 {
            Scope::Whole(whole) => whole.commit(),
            Scope::Part(part) => part.commit(),
        }?)
    }

    /// The first thing that SQLite finds wrong with the file, or with an event's link to its act.
    pub fn structural_fault(&self) -> Result<Option<String>> {
        let query = "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'
                     UNION ALL SELECT 'an event belongs to no act' FROM pragma_foreign_key_check";
        let fault = match self.0.query_row(query, [], |row| row.get::<_, String>(0)).optional() {
            Err(error) if is_damage(&error) || error.sqlite_error_code() == Some(ErrorCode::Unknown) => {
                Some(error.to_string())
            }
            fault => fault?,
        };
        Ok(fault.and_then(|fault| Some(format!("SQLite reports: {}", fault.lines().last()?))))
    }

    /// The acts' numbers, as far as they can be read.
    pub fn reachable_acts(&self) -> BTreeSet<ActId> {
        self.reachable("SELECT id FROM acts ORDER BY id", |row| row.get(0)).into_iter().collect()
    }

    /// The id that each answered row last had, as far as they can be read.
    pub fn names(&self) -> HashMap<RowId, String> {
        let query = "SELECT pool_row, row_name FROM events WHERE row_name IS NOT NULL ORDER BY act";
        self.reachable(query, |row| Ok((RowId(row.get(0)?), row.get(1)?))).into_iter().collect()
    }

    /// The rows of an ordered query up to any damage and then, from the other end, those after it.
    fn reachable<T>(&self, query: &str, read: fn(&rusqlite::Row<'_>) -> rusqlite::Result<T>) -> Vec<T> {
        let until_damage = |query: &str, found: &mut Vec<T>| {
            self.0.prepare(query)?.query_map([], read)?.try_for_each(|row| row.map(|row| found.push(row)))
        };
        let (mut first, mut last) = (Vec::new(), Vec::new());
        if until_damage(query, &mut first).is_err() {
            let _ = until_damage(&format!("{query} DESC"), &mut last);
        }
        first.into_iter().chain(last.into_iter().rev()).collect()
    }
}

/// The name under which this process's user is logged in, if the environment says.
pub fn login_name() -> Option<String> {
    std::env::var("USER").or_else(|_| std::env::var("USERNAME")).ok().filter(|name| !name.is_empty())
}

/// The error for a log that does not hold what it should.
pub(super) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged { path: Folder::LOG.into(), cause: cause.to_string() }
}

/// Whether the file, or a value in it, is not what was written.
fn is_damage(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
    matches!(
        error,
        FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..)
    ) || matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// The error for a held transaction that SQLite has taken back.
fn given_up() -> Error {
    Error::Log { cause: "it could not be written, and nothing was recorded; the disk may be full".into() }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let meaning = match error.sqlite_error_code() {
            _ if is_damage(&error) => return damaged(error),
            Some(ErrorCode::DiskFull) => "the disk is full",
            Some(ErrorCode::SystemIoFailure) => "the disk failed, or a quota is used up",
            Some(ErrorCode::ReadOnly) => "the project is read-only, or was moved while it was open",
            Some(ErrorCode::CannotOpen) => "it or its folder cannot be read or written",
            Some(ErrorCode::DatabaseBusy) => "another process has held it for over a minute",
            _ => return Self::Log { cause: error.to_string() },
        };
        Self::Log { cause: format!("{meaning} ({error})") }
    }
}
