//! An entry as a row of the table `acts`, and back.

use askless_core::RowId;
use askless_core::stream::Gate;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, Result, Row, params};
use serde::{Deserialize, Serialize};

use super::events::{self, from_json, to_json, unknown};
use super::seal::Seal;
use super::{Annex, login_name};
use crate::ClassType;
use crate::project::entry::{Act, ActId, Entry, Logged};
use crate::project::parts::Imprint;
use crate::project::{Cells, Freeze, Labels, Offering};

/// The checksum comes after these.
const COLUMNS: usize = 17;

/// The `details` of a freeze.
#[derive(Serialize, Deserialize)]
struct Frozen {
    confidence: f64,
    rows: usize,
    closed: Vec<u32>,
    classes: Option<Vec<String>>,
}

/// The `details` of an offering.
#[derive(Serialize, Deserialize)]
struct Offered {
    columns: Vec<(String, Cells)>,
    seen: u64,
    /// Only a hint, since it changes with the method. A gate that cannot be read starts afresh.
    gate: serde_json::Value,
}

/// The columns that depend on the verb.
#[derive(Default)]
struct Particulars<'a> {
    added: Option<u32>,
    seen: Option<ActId>,
    undoes: Option<ActId>,
    old_class: Option<&'a str>,
    new_class: Option<&'a str>,
    details: Option<String>,
    packed: Option<Vec<u8>>,
}

/// Appends an entry with its events.
pub(super) fn insert(log: &Connection, entry: &Entry, annex: &Annex<'_>) -> Result<()> {
    let mut next = log
        .prepare_cached("SELECT coalesce(max(id), 0) + 1, strftime('%Y-%m-%dT%H:%M:%fZ', 'now') FROM acts")?;
    let (id, time): (ActId, String) = next.query_row([], |row| row.try_into())?;
    let mut seal = Seal::default();
    events::insert(log, id, &entry.events, &annex.names, &mut seal)?;

    let (verb, own) = particulars(&entry.act)?;
    let values = params![
        id,
        verb,
        time,
        login_name(),
        entry.labeller,
        entry.source,
        entry.class_type.map(ClassType::name),
        own.added,
        annex.part.as_ref().map(|part| part.bytes),
        annex.part.as_ref().map(|part| &part.checksum),
        own.seen,
        own.undoes,
        own.old_class,
        own.new_class,
        own.details,
        own.packed,
        annex.settings,
    ];
    seal.add_new(values)?;
    let mut insert = log.prepare_cached(&format!("INSERT INTO acts VALUES ({}?)", "?, ".repeat(COLUMNS)))?;
    insert.execute(&*[values, params![seal.checksum()]].concat()).map(drop)
}

fn particulars(act: &Act) -> Result<(&'static str, Particulars<'_>)> {
    let none = Particulars::default();
    Ok(match act {
        Act::Add { rows } => ("add", Particulars { added: Some(*rows), ..none }),
        Act::Ask { seen } => ("ask", Particulars { seen: Some(*seen), ..none }),
        Act::Freeze(freeze) => {
            let Freeze { confidence, rows, closed, labels } = &**freeze;
            let closed = closed.iter().map(|row| row.0).collect();
            let classes = labels.as_ref().map(|labels| labels.classes.clone());
            let details = Some(to_json(&Frozen { confidence: *confidence, rows: *rows, closed, classes })?);
            ("freeze", Particulars { details, packed: labels.as_ref().map(pack), ..none })
        }
        Act::Offer(offering) => {
            let (columns, mut gate) = (offering.columns.clone(), offering.gate.clone());
            let scores = std::mem::take(&mut gate.recent).into_iter().flat_map(f32::to_le_bytes).collect();
            let (seen, gate) = (gate.seen, serde_json::to_value(&gate).unwrap_or_default());
            let details = Some(to_json(&Offered { columns, seen, gate })?);
            ("offer", Particulars { details, packed: Some(scores), ..none })
        }
        Act::Tell => ("tell", none),
        Act::Undo { tell } => ("undo", Particulars { undoes: Some(*tell), ..none }),
        Act::Cancel => ("cancel", none),
        Act::Excuse => ("excuse", none),
        Act::Desk => ("desk", none),
        Act::Name { old, new } => {
            ("name", Particulars { old_class: old.as_deref(), new_class: Some(new), ..none })
        }
    })
}

/// The entry in a row of `SELECT * FROM acts`.
pub(super) fn read(log: &Connection, row: &Row<'_>) -> Result<Logged> {
    let (id, mut seal) = (row.get(0)?, Seal::default());
    let entry = Entry {
        act: act(row)?,
        labeller: row.get(4)?,
        source: row.get(5)?,
        class_type: row.get_ref(6)?.as_str_or_null()?.and_then(ClassType::named),
        events: events::read(log, id, &mut seal)?,
    };
    seal.add_stored(row, COLUMNS)?;
    let part = Option::zip(row.get(8)?, row.get(9)?).map(|(bytes, checksum)| Imprint { bytes, checksum });
    let is_intact = row.get_ref(COLUMNS)?.as_str()? == seal.checksum();
    Ok(Logged { id, time: row.get(2)?, part, is_intact, undone: false, entry })
}

fn act(row: &Row<'_>) -> Result<Act> {
    let packed = || Ok::<_, rusqlite::Error>(row.get_ref(15)?.as_blob_or_null()?.unwrap_or_default());
    Ok(match row.get_ref(1)?.as_str()? {
        "add" => Act::Add { rows: row.get(7)? },
        "ask" => Act::Ask { seen: row.get(10)? },
        "freeze" => {
            let Frozen { confidence, rows, closed, classes } = from_json(row, 14)?;
            let labels = classes.map(|classes| unpack(classes, packed()?, rows)).transpose()?;
            Act::Freeze(
                Freeze { confidence, rows, closed: closed.into_iter().map(RowId).collect(), labels }.into(),
            )
        }
        "offer" => {
            let Offered { columns, seen, gate } = from_json(row, 14)?;
            let mut gate: Gate = serde_json::from_value(gate).unwrap_or_default();
            gate.seen = seen;
            gate.recent = packed()?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            Act::Offer(Offering { columns, gate }.into())
        }
        "tell" => Act::Tell,
        "undo" => Act::Undo { tell: row.get(11)? },
        "cancel" => Act::Cancel,
        "excuse" => Act::Excuse,
        "desk" => Act::Desk,
        "name" => Act::Name { old: row.get(12)?, new: row.get(13)? },
        other => return Err(unknown(other)),
    })
}

/// Each label in one byte, or in four if there are more classes than one can number.
fn pack(labels: &Labels) -> Vec<u8> {
    match labels.classes.len() {
        ..=256 => labels.of_row.iter().map(|&label| label as u8).collect(),
        _ => labels.of_row.iter().flat_map(|label| label.to_le_bytes()).collect(),
    }
}

fn unpack(classes: Vec<String>, bytes: &[u8], rows: usize) -> Result<Labels> {
    let of_row: Vec<u32> = match classes.len() {
        ..=256 => bytes.iter().map(|&label| label.into()).collect(),
        _ => bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(),
    };
    if of_row.len() != rows {
        return Err(FromSqlError::InvalidBlobSize { expected_size: rows, blob_size: of_row.len() }.into());
    }
    Ok(Labels { classes, of_row })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_come_back_on_either_side_of_one_bytes_classes() {
        for count in [1, 256, 257] {
            let classes = (0..count).map(|class| class.to_string()).collect();
            let labels = Labels { classes, of_row: (0..count).rev().collect() };
            assert_eq!(unpack(labels.classes.clone(), &pack(&labels), count as usize).unwrap(), labels);
        }
    }
}
