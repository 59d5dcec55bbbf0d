//! An act's events as rows of the table `events`, and back.

use std::collections::HashMap;

use askless_core::RowId;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, Error, Result, Row, params};

use super::seal::Seal;
use crate::project::entry::{ActId, Asked, Event, Measurement, Ran};

const COLUMNS: usize = 19;

/// The columns that depend on the kind.
#[derive(Default)]
struct Particulars<'a> {
    class: Option<&'a str>,
    measured: Option<&'a Measurement>,
    fidelity: Option<&'a str>,
    asked: Option<&'a Asked>,
    ran: Option<&'a Ran>,
    details: Option<String>,
}

/// Appends the events of the act numbered `act`. Answers are stored with their row's name, if it has one.
pub(super) fn insert(
    log: &Connection,
    act: ActId,
    events: &[(RowId, Event)],
    names: &HashMap<RowId, String>,
    seal: &mut Seal,
) -> Result<()> {
    let mut insert =
        log.prepare_cached(&format!("INSERT INTO events VALUES (?{})", ", ?".repeat(COLUMNS - 1)))?;
    for (position, (row, event)) in (0_i64..).zip(events) {
        let (kind, Particulars { class, measured, fidelity, asked, ran, details }) = particulars(event)?;
        let guess = asked.and_then(|asked| asked.guess.as_ref());
        let values = params![
            act,
            position,
            row.0,
            kind,
            names.get(row).filter(|_| event.is_answer()),
            class,
            measured.map(|measured| &measured.output),
            measured.map(|measured| measured.value),
            measured.and_then(|measured| measured.noise),
            fidelity,
            asked.map(|asked| &asked.reason),
            asked.and_then(|asked| asked.score),
            asked.and_then(|asked| asked.chance),
            guess.map(|(class, _)| class),
            guess.map(|(_, confidence)| confidence),
            ran.map(|ran| ran.seconds),
            ran.and_then(|ran| ran.cost),
            ran.and_then(|ran| ran.error.as_ref()),
            details,
        ];
        seal.add_new(values)?;
        insert.execute(values)?;
    }
    Ok(())
}

fn particulars(event: &Event) -> Result<(&'static str, Particulars<'_>)> {
    let none = Particulars::default();
    Ok(match event {
        Event::Placed(point) => ("placed", Particulars { details: Some(to_json(point)?), ..none }),
        Event::Kept(kept) => ("kept", Particulars { details: Some(to_json(kept)?), ..none }),
        Event::Desk(deed) => ("desk", Particulars { details: Some(to_json(deed)?), ..none }),
        Event::Asked(asked) => ("asked", Particulars { asked: Some(asked), ..none }),
        Event::Answered { class } => ("answered", Particulars { class: Some(class), ..none }),
        Event::Measured(measured) => ("measured", Particulars { measured: Some(measured), ..none }),
        Event::Ran(ran) => ("ran", Particulars { ran: Some(ran), ..none }),
        Event::Level { name, is_top } => {
            (if *is_top { "top" } else { "cheap" }, Particulars { fidelity: Some(name), ..none })
        }
        Event::Drawn => ("drawn", none),
        Event::Skipped => ("skipped", none),
        Event::Failed => ("failed", none),
        Event::Cancelled => ("cancelled", none),
        Event::Excused => ("excused", none),
    })
}

/// The events of the act numbered `act`, in order.
pub(super) fn read(log: &Connection, act: ActId, seal: &mut Seal) -> Result<Vec<(RowId, Event)>> {
    let mut events = log.prepare_cached("SELECT * FROM events WHERE act = ? ORDER BY position")?;
    let sealed = |row: &Row<'_>| {
        seal.add_stored(row, COLUMNS)?;
        Ok((RowId(row.get(2)?), event(row)?))
    };
    events.query_map([act], sealed)?.collect()
}

fn event(row: &Row<'_>) -> Result<Event> {
    Ok(match row.get_ref(3)?.as_str()? {
        "placed" => Event::Placed(from_json(row, 18)?),
        "kept" => Event::Kept(from_json(row, 18)?),
        "desk" => Event::Desk(from_json(row, 18)?),
        "asked" => Event::Asked(Asked {
            reason: row.get(10)?,
            score: row.get(11)?,
            chance: row.get(12)?,
            guess: Option::zip(row.get(13)?, row.get(14)?),
        }),
        "answered" => Event::Answered { class: row.get(5)? },
        "measured" => {
            Event::Measured(Measurement { output: row.get(6)?, value: row.get(7)?, noise: row.get(8)? })
        }
        "ran" => Event::Ran(Ran { seconds: row.get(15)?, cost: row.get(16)?, error: row.get(17)? }),
        kind @ ("top" | "cheap") => Event::Level { name: row.get(9)?, is_top: kind == "top" },
        "drawn" => Event::Drawn,
        "skipped" => Event::Skipped,
        "failed" => Event::Failed,
        "cancelled" => Event::Cancelled,
        "excused" => Event::Excused,
        other => return Err(unknown(other)),
    })
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

pub(super) fn from_json<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| FromSqlError::Other(error.into()).into())
}

pub(super) fn unknown(word: &str) -> Error {
    FromSqlError::Other(format!("unknown entry {word:?}").into()).into()
}
