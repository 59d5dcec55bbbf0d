//! RIS, the format in which libraries and reference managers export a search.
//!
//! Every tag becomes a column, so that an export gives each record back whole.

use super::records::Records;
use super::text::filled_lines;
use crate::error::excerpt;
use crate::{Error, Place, Result, Table};

/// The columns that have names, with the tags that may fill each. The first tag is the one written.
pub(crate) const TAGS: [(&str, &[&str]); 10] = [
    ("title", &["TI", "T1"]),
    ("abstract", &["AB", "N2"]),
    ("authors", &["AU", "A1"]),
    ("year", &["PY", "Y1"]),
    ("journal", &["T2", "JF", "JO"]),
    ("keywords", &["KW"]),
    ("doi", &["DO"]),
    ("url", &["UR"]),
    ("notes", &["N1"]),
    ("type", &["TY"]),
];

/// Starts a note that holds a column for which there is no tag, as in `askless: include = yes`.
pub(crate) const NOTE: &str = "askless: ";

pub(crate) fn is_tag(name: &str) -> bool {
    matches!(name.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9'])
}

/// The tag and the value of a line such as `TI  - Birds`.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.split_at_checked(2).filter(|(tag, _)| is_tag(tag))?;
    // With one space, as some programs write it, it could be a line of an abstract that starts "UK - ".
    let is_known = || tag == "ER" || TAGS.iter().any(|(_, tags)| tags.contains(&tag));
    let value = rest.trim_start().strip_prefix(['-', '\u{2013}'])?;
    let spaces = rest.chars().take_while(|character| character.is_whitespace()).count();
    (spaces == 2 || spaces == 1 && is_known()).then(|| (tag, value.trim()))
}

pub(super) fn is_likely(text: &str) -> bool {
    filled_lines(text).take(20).any(|(_, line)| line.starts_with("TY  - "))
}

pub(super) fn read(source: &str, text: &str) -> Result<Table> {
    let mut records = Records::new(source, text);
    records.column("title").and(records.column("abstract"))?;
    let (mut fields, mut strays) = (Vec::<(&str, String)>::new(), Vec::new());
    for (number, line) in filled_lines(text) {
        match (tagged(line), fields.last_mut()) {
            (Some(("ER", _)), _) => close(&mut records, &mut fields)?,
            (Some((tag, value)), _) => {
                if tag == "TY" && fields.iter().any(|(known, _)| *known == "TY") {
                    close(&mut records, &mut fields)?;
                }
                if fields.is_empty() {
                    records.start(number);
                }
                fields.push((tag, value.into()));
            }
            // EndNote gives each further keyword or address a line with no tag.
            (None, Some((tag @ ("KW" | "UR" | "L1"), _))) => {
                let tag = *tag;
                fields.push((tag, line.into()));
            }
            (None, Some((_, value))) => value.extend([" ", line]),
            (None, None) if line.trim_end_matches('.').parse::<usize>().is_ok() => {}
            (None, None) => strays.push((number, line)),
        }
    }
    let is_cut_short = !fields.is_empty();
    close(&mut records, &mut fields)?;
    let (columns, lines) = records.finish();
    let Some(&last) = lines.last() else {
        return Err(Error::unreadable(source, "RIS", "no line starts with a tag, such as \"TY  - \""));
    };
    let mut table = Table::from_lines(source, columns, lines)?;
    let place = |line| Place::Line(source.to_owned(), line);
    table.origin.notes.extend(strays.first().map(|&(number, line)| {
        let more =
            if strays.len() > 1 { format!(" ({} more like it)", strays.len() - 1) } else { String::new() };
        format!("{}: {:?} is in no record, and is left out{more}", place(number), excerpt(line))
    }));
    let cut_short = || format!("{}: the last record has no ER, so the file may be cut short", place(last));
    table.origin.notes.extend(is_cut_short.then(cut_short));
    Ok(table)
}

/// Moves one record's fields into the table. Repeated authors and keywords share a line, and others get one each.
fn close(records: &mut Records<'_>, fields: &mut Vec<(&str, String)>) -> Result<()> {
    let has = |tag: &&&str| fields.iter().any(|(known, _)| known == *tag);
    let chosen = TAGS.map(|(name, tags)| (name, tags.iter().find(has)));
    let mut cells = Vec::new();
    for (tag, value) in fields.iter() {
        // Zotero gives a note back as a paragraph of HTML.
        let note = value
            .trim_start_matches("<p>")
            .trim_end_matches("</p>")
            .strip_prefix(NOTE)
            .filter(|_| *tag == "N1");
        let named = chosen.iter().find(|(_, chosen)| *chosen == Some(tag)).map_or(*tag, |(name, _)| name);
        let (name, value) = note.and_then(|note| note.split_once(" =")).unwrap_or((named, value));
        cells.push((records.column(name)?, matches!(name, "authors" | "keywords"), value.trim()));
    }
    cells.sort_by_key(|&(column, ..)| column);
    for values in cells.chunk_by(|a, b| a.0 == b.0) {
        let (column, is_list, _) = values[0];
        let values: Vec<_> = values.iter().map(|(.., value)| *value).collect();
        records.set(column, &values.join(if is_list { "; " } else { "\n" }))?;
    }
    fields.clear();
    Ok(())
}
