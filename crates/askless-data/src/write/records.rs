//! The formats in which each record names its own fields: JSON Lines and RIS.

use std::io::{self, BufWriter, Write};

use arrow_schema::DataType;
use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::Cells;
use crate::read::{NOTE, TAGS, is_tag};
use crate::{Result, Table, Text};

/// Calls `write` with each row's cells.
fn each_row(table: &Table, mut write: impl FnMut(&[&str]) -> io::Result<()>) -> io::Result<()> {
    for rows in table.bands(1 << 18) {
        let texts = |band: Table| (0..band.width()).into_par_iter().map(|column| band.text(column)).collect();
        let texts: Vec<Text> = table.slice(rows.clone()).and_then(texts).map_err(io::Error::other)?;
        (0..rows.len())
            .try_for_each(|row| write(&texts.iter().map(|text| text.get(row)).collect::<Vec<_>>()))?;
    }
    Ok(())
}

/// An object on each line. An empty cell is `null`.
pub(super) fn json(table: &Table, out: impl Write) -> io::Result<()> {
    let column = |index| {
        let cells = Cells::of(table, index)?;
        let is_typed = cells.are_numbers || cells.data_type == DataType::Boolean || cells.are_lists();
        let opening = if index == 0 { '{' } else { ',' };
        Ok((format!("{opening}{}:", serde_json::Value::from(table.name(index))), is_typed))
    };
    let columns = (0..table.width()).map(column).collect::<Result<Vec<_>>>().map_err(io::Error::other)?;
    let mut out = BufWriter::with_capacity(1 << 20, out);
    each_row(table, |cells| {
        for ((key, is_typed), &cell) in columns.iter().zip(cells) {
            out.write_all(key.as_bytes())?;
            match cell {
                "" => out.write_all(b"null")?,
                _ if *is_typed && serde_json::from_str::<IgnoredAny>(cell).is_ok() => {
                    out.write_all(cell.as_bytes())?
                }
                _ => serde_json::to_writer(&mut out, cell)?,
            }
        }
        out.write_all(b"}\n")
    })?;
    out.flush()
}

/// A reference for each row. A column that has no tag becomes a note, which reading turns back.
pub(super) fn ris(table: &Table, out: impl Write) -> io::Result<()> {
    let (names, mut out) = (table.names(), BufWriter::new(out));
    let tag = |name| {
        let known = TAGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, tags)| tags[0]);
        known.or(Some(name).filter(|name| is_tag(name) && !["TY", "ER"].contains(name)))
    };
    let tags: Vec<_> = names.iter().map(|name| tag(name.as_str())).collect();
    let types = tags.iter().position(|tag| *tag == Some("TY"));
    // Each value keeps to one line, so none can pass for a tag.
    let mut line = |tag: &str, value: &str| write!(out, "{tag}  - {}\r\n", value.replace(['\n', '\r'], " "));
    each_row(table, |cells| {
        line("TY", types.map(|column| cells[column]).filter(|kind| !kind.is_empty()).unwrap_or("JOUR"))?;
        for ((name, &cell), tag) in names.iter().zip(cells).zip(&tags) {
            let values: Vec<_> = match *tag {
                None => {
                    line("N1", &format!("{NOTE}{name} = {cell}"))?;
                    continue;
                }
                Some("TY") => continue,
                Some("AU" | "KW") => cell.split("; ").collect(),
                Some("TI" | "AB") => vec![cell],
                Some(_) => cell.lines().collect(),
            };
            values
                .iter()
                .filter(|value| !value.is_empty())
                .try_for_each(|value| line(tag.unwrap_or_default(), value))?;
        }
        line("ER", "")
    })?;
    out.flush()
}
