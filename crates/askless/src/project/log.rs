//! The append-only log of everything asked and told: one SQLite database, on disk or in memory.
//!
//! A rollback journal keeps the database one file that can be copied, read from a read-only disk and
//! kept on a network share, none of which holds for a write-ahead log.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use askless_core::RowId;
use rusqlite::{Connection, OpenFlags, Row, Savepoint, TransactionBehavior, params};

use super::entry::{Act, ActId, Asked, Entry, Event, Logged, Measurement, Ran};
use crate::{ClassType, Error, Result};

/// The version of the project folder's format that this build reads and writes.
pub const FORMAT_VERSION: u32 = 1;

/// "askl", which tells our databases from others.
const APPLICATION_ID: u32 = 0x6173_6b6c;

/// How often to try, a millisecond apart, while another writes. SQLite's own pauses grow to a tenth of a second,
/// and would miss the short gaps that a busy desk leaves.
const TRIES: i32 = 60_000;

/// How many logs this process has made in memory.
static IN_MEMORY: AtomicU64 = AtomicU64::new(0);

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
        log.connection.execute_batch(&format!(
            "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
             {} COMMIT;",
            include_str!("schema.sql")
        ))?;
        Ok(log)
    }

    /// Opens an existing log, and writes nothing to one that it does not understand.
    pub fn open(path: &Path) -> Result<Self> {
        let log = Self::connect(path, OpenFlags::empty())?;
        let pragma = |name| log.connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        if pragma("application_id")? != APPLICATION_ID {
            return Err(Error::Damaged { path: path.into(), cause: "it is not an askless log".into() });
        }
        match pragma("user_version")? {
            found if found > FORMAT_VERSION => Err(Error::NewerFormat { path: path.into(), found }),
            _ => Ok(log),
        }
    }

    /// Another connection to the same log, for another thread.
    pub fn twin(&self) -> Result<Self> {
        Self::connect(&self.path, self.process.map_or(OpenFlags::SQLITE_OPEN_URI, |_| OpenFlags::empty()))
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(path, flags)?;
        connection.busy_handler(Some(|tries| {
            std::thread::sleep(Duration::from_millis(1));
            tries < TRIES
        }))?;
        // EXTRA also syncs the folder once the journal is gone; without that, a power cut could bring
        // the journal back and roll back an acknowledged answer.
        connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")?;
        let process = (!flags.contains(OpenFlags::SQLITE_OPEN_URI)).then(std::process::id);
        Ok(Self { connection, path: path.into(), process, is_held: false })
    }

    /// Makes all that is written until [`release`](Self::release) one transaction.
    pub fn hold(&mut self) -> Result<()> {
        self.is_held = true;
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE")?)
    }

    /// Commits what was written since [`hold`](Self::hold), or none of it.
    pub fn release(&mut self) -> Result<()> {
        self.is_held = false;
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
            true if self.connection.is_autocommit() => {
                return Err(Error::Log { cause: "the transaction failed, and nothing was recorded".into() });
            }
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
    /// The acts after `last`, in order.
    pub fn entries_after(&self, last: ActId) -> Result<Vec<Logged>> {
        let mut acts = self.0.prepare_cached(
            "SELECT id, verb, source, class_type, added, seen, undoes, time,
                    id IN (SELECT undoes FROM acts WHERE id > ?1 AND undoes IS NOT NULL),
                    labeller, old_class, new_class, frozen
             FROM acts WHERE id > ?1 ORDER BY id",
        )?;
        let mut events = self.0.prepare_cached(
            "SELECT pool_row, kind, class, reason, score, chance, guess, confidence,
                    point, output, value, noise, seconds, cost, error, deed
             FROM events WHERE act = ?1 ORDER BY position",
        )?;
        let entries = acts.query_map([last], |row| {
            let id = row.get(0)?;
            let entry = Entry {
                act: act_from(row)?,
                source: row.get(2)?,
                labeller: row.get(9)?,
                class_type: row.get::<_, Option<String>>(3)?.as_deref().and_then(ClassType::named),
                events: events.query_map([id], event_from)?.collect::<rusqlite::Result<_>>()?,
            };
            Ok(Logged { id, time: row.get(7)?, undone: row.get(8)?, entry })
        })?;
        Ok(entries.collect::<rusqlite::Result<_>>()?)
    }

    /// Appends an entry and commits. When this returns, the entry is on the disk, unless the log is held.
    pub fn commit(self, entry: &Entry) -> Result<()> {
        let (verb, added, seen, undoes) = match &entry.act {
            Act::Add { rows } => ("add", Some(rows), None, None),
            Act::Ask { seen } => ("ask", None, Some(seen), None),
            Act::Freeze(_) => ("freeze", None, None, None),
            Act::Offer(_) => ("offer", None, None, None),
            Act::Tell => ("tell", None, None, None),
            Act::Undo { tell } => ("undo", None, None, Some(tell)),
            Act::Cancel => ("cancel", None, None, None),
            Act::Excuse => ("excuse", None, None, None),
            Act::Desk => ("desk", None, None, None),
            Act::Name { .. } => ("name", None, None, None),
        };
        let (old, new) = match &entry.act {
            Act::Name { old, new } => (old.as_ref(), Some(new)),
            _ => (None, None),
        };
        let frozen = match &entry.act {
            Act::Freeze(freeze) => Some(postcard::to_stdvec(freeze)),
            Act::Offer(offering) => Some(postcard::to_stdvec(offering)),
            _ => None,
        };
        let frozen = frozen.transpose().map_err(|error| unknown(&error.to_string()))?;
        let class_type = entry.class_type.map(ClassType::name);
        let act = self
            .0
            .prepare_cached(
                "INSERT INTO acts (verb, who, source, class_type, added, seen, undoes, labeller, old_class, new_class, frozen)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .insert(params![verb, login_name(), entry.source, class_type, added, seen, undoes, entry.labeller, old, new, frozen])?;
        let mut insert = self.0.prepare_cached(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        for (position, (row, event)) in (0_i64..).zip(&entry.events) {
            let (mut point, mut asked, mut class, mut measured, mut ran) = (None, None, None, None, None);
            let (mut deed, mut level) = (None, None);
            let kind = match event {
                Event::Placed(inputs) => {
                    point = Some(serde_json::json!(inputs).to_string());
                    "placed"
                }
                Event::Kept(kept) => {
                    point = serde_json::to_string(kept).ok();
                    "kept"
                }
                Event::Asked(question) => {
                    asked = Some(question);
                    "asked"
                }
                Event::Answered { class: answer } => {
                    class = Some(answer);
                    "answered"
                }
                Event::Measured(measurement) => {
                    measured = Some(measurement);
                    "measured"
                }
                Event::Ran(run) => {
                    ran = Some(run);
                    "ran"
                }
                Event::Desk(done) => {
                    deed = Some(serde_json::json!(done).to_string());
                    "desk"
                }
                Event::Level { name, is_top } => {
                    level = Some(name);
                    if *is_top { "top" } else { "cheap" }
                }
                Event::Drawn => "drawn",
                Event::Skipped => "skipped",
                Event::Failed => "failed",
                Event::Cancelled => "cancelled",
                Event::Excused => "excused",
            };
            let guess = asked.and_then(|asked| asked.guess.as_ref());
            insert.execute(params![
                act,
                position,
                row.0,
                kind,
                class.or(level),
                asked.map(|asked| &asked.reason),
                asked.and_then(|asked| asked.score),
                asked.and_then(|asked| asked.chance),
                guess.map(|(class, _)| class),
                guess.map(|(_, confidence)| confidence),
                point,
                measured.map(|measured| &measured.output),
                measured.map(|measured| measured.value),
                measured.and_then(|measured| measured.noise),
                ran.map(|ran| ran.seconds),
                ran.and_then(|ran| ran.cost),
                ran.and_then(|ran| ran.error.as_ref()),
                deed,
            ])?;
        }
        drop(insert);
        Ok(match self.0 {
            Scope::Whole(whole) => whole.commit(),
            Scope::Part(part) => part.commit(),
        }?)
    }
}

/// The name under which this process's user is logged in, if the environment says.
pub fn login_name() -> Option<String> {
    std::env::var("USER").or_else(|_| std::env::var("USERNAME")).ok().filter(|name| !name.is_empty())
}

fn act_from(row: &Row<'_>) -> rusqlite::Result<Act> {
    Ok(match row.get_ref(1)?.as_str()? {
        "add" => Act::Add { rows: row.get(4)? },
        "ask" => Act::Ask { seen: row.get(5)? },
        "freeze" => {
            Act::Freeze(postcard::from_bytes(row.get_ref(12)?.as_blob()?).map_err(|_| unknown("freeze"))?)
        }
        "offer" => {
            Act::Offer(postcard::from_bytes(row.get_ref(12)?.as_blob()?).map_err(|_| unknown("offer"))?)
        }
        "tell" => Act::Tell,
        "undo" => Act::Undo { tell: row.get(6)? },
        "cancel" => Act::Cancel,
        "excuse" => Act::Excuse,
        "desk" => Act::Desk,
        "name" => Act::Name { old: row.get(10)?, new: row.get(11)? },
        other => return Err(unknown(other)),
    })
}

fn event_from(row: &Row<'_>) -> rusqlite::Result<(RowId, Event)> {
    let event = match row.get_ref(1)?.as_str()? {
        "asked" => Event::Asked(Asked {
            reason: row.get(3)?,
            score: row.get(4)?,
            chance: row.get(5)?,
            guess: Option::zip(row.get(6)?, row.get(7)?),
        }),
        "answered" => Event::Answered { class: row.get(2)? },
        "placed" => Event::Placed(json_from(row, 8)?),
        "kept" => Event::Kept(json_from(row, 8)?),
        "desk" => Event::Desk(json_from(row, 15)?),
        "measured" => {
            Event::Measured(Measurement { output: row.get(9)?, value: row.get(10)?, noise: row.get(11)? })
        }
        "ran" => Event::Ran(Ran { seconds: row.get(12)?, cost: row.get(13)?, error: row.get(14)? }),
        "drawn" => Event::Drawn,
        kind @ ("top" | "cheap") => Event::Level { name: row.get(2)?, is_top: kind == "top" },
        "excused" => Event::Excused,
        "skipped" => Event::Skipped,
        "failed" => Event::Failed,
        "cancelled" => Event::Cancelled,
        other => return Err(unknown(other)),
    };
    Ok((RowId(row.get(0)?), event))
}

fn json_from<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let json = row.get_ref(column)?.as_str()?;
    serde_json::from_str(json).map_err(|_| unknown(json))
}

fn unknown(word: &str) -> rusqlite::Error {
    rusqlite::types::FromSqlError::Other(format!("unknown entry {word:?}").into()).into()
}
