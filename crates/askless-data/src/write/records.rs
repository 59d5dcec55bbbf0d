//! The formats in which each record names its own fields: JSON Lines and RIS.

use std::io::{self, BufWriter, Write};

use arrow_schema::DataType;
use serde::de::IgnoredAny;

use super::Cells;
use crate::read::{NOTE, TAGS, is_tag};
use crate::{Result, Table};

fn columns(table: &Table) -> io::Result<Vec<(String, Cells)>> {
    let column = |index| Ok((table.name(index), Cells::of(table, index)?));
    (0..table.width()).map(column).collect::<Result<_>>().map_err(io::Error::other)
}

/// An object on each line. An empty cell is `null`.
pub(super) fn json(table: &Table, out: impl Write) -> io::Result<()> {
    let (columns, mut out) = (columns(table)?, BufWriter::new(out));
    for row in 0..table.rows() {
        for (index, (name, cells)) in columns.iter().enumerate() {
            out.write_all(if index == 0 { b"{" } else { b"," })?;
            serde_json::to_writer(&mut out, name)?;
            let cell = cells.text.get(row);
            let is_typed = cells.are_numbers || cells.data_type == DataType::Boolean || cells.are_lists();
            match cell {
                "" => write!(out, ":null")?,
                _ if is_typed && serde_json::from_str::<IgnoredAny>(cell).is_ok() => write!(out, ":{cell}")?,
                _ => write!(out, ":{}", serde_json::to_string(cell)?)?,
            }
        }
        out.write_all(b"}\n")?;
    }
    out.flush()
}

/// A reference for each row. A column that has no tag becomes a note, which reading turns back.
pub(super) fn ris(table: &Table, out: impl Write) -> io::Result<()> {
    let (columns, mut out) = (columns(table)?, BufWriter::new(out));
    let tag = |name| {
        let known = TAGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, tags)| tags[0]);
        known.or(Some(name).filter(|name| is_tag(name) && !["TY", "ER"].contains(name)))
    };
    let tags: Vec<_> = columns.iter().map(|(name, _)| tag(name.as_str())).collect();
    let types = tags.iter().position(|tag| *tag == Some("TY")).map(|column| &columns[column].1.text);
    // Each value keeps to one line, so none can pass for a tag.
    let mut line = |tag: &str, value: &str| write!(out, "{tag}  - {}\r\n", value.replace(['\n', '\r'], " "));
    for row in 0..table.rows() {
        line("TY", types.map(|types| types.get(row)).filter(|kind| !kind.is_empty()).unwrap_or("JOUR"))?;
        for ((name, cells), tag) in columns.iter().zip(&tags) {
            let cell = cells.text.get(row);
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
        line("ER", "")?;
    }
    out.flush()
}
