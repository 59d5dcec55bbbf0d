//! JSON Lines, or one JSON array of objects. Numbers, booleans and lists of numbers keep their type.

use std::fmt;
use std::sync::Arc;

use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, BooleanArray, ListArray, NullArray};
use arrow_schema::DataType;
use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::ReadOptions;
use super::delimited::line_ends;
use super::records::Records;
use super::windows::{Window, Windows};
use crate::error::excerpt;
use crate::table::{Column, typed};
use crate::{Error, Place, Result, Table, Text};

pub(super) fn is_likely(text: &str) -> bool {
    let inside = text.trim_start().trim_start_matches('[').trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
}

pub(super) fn read(source: &str, windows: Windows, options: &ReadOptions) -> Result<Table> {
    if windows.text.trim_start().starts_with('[') {
        return windows.at_once(|text| Ok(rows(source, Window::whole(text))?.0));
    }
    // For each column, whether it has had only numbers.
    let mut are_numbers = HashMap::default();
    let table = windows.in_turn((0, 1), options, |window| {
        let (table, used) = rows(source, window)?;
        for column in table.held().iter().filter(|column| !column.data_type.is_null()) {
            *are_numbers.entry(column.name.clone()).or_insert(true) &= column.data_type.is_numeric();
        }
        Ok(window.giving(table, used))
    })?;
    // Whole numbers in one window and fractions in another are numbers still.
    let retyped = |column: &Arc<Column>| {
        let mut column = Column::clone(column);
        if column.data_type.is_string() && are_numbers.get(&column.name) == Some(&true) {
            column.data_type = DataType::Float64;
        }
        Arc::new(column)
    };
    Ok(table.rebuilt(table.held().iter().map(retyped).collect()))
}

/// A window's whole objects, and the length of their text.
pub(super) fn rows(
    source: &str,
    Window { text, line: first, is_last }: Window<'_>,
) -> Result<(Table, usize)> {
    let fault = |line, problem: String| {
        Error::unreadable(&Place::Line(source.into(), line).to_string(), "JSON", problem)
    };
    // The library's message ends in a place of its own.
    let cause =
        |error: &serde_json::Error| -> String { error.to_string().split(" at line ").take(1).collect() };
    let (mut stream, mut used) = (serde_json::Deserializer::from_str(text).into_iter(), text.len());
    let objects: Vec<&RawValue> = match first == 1 && text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => std::iter::from_fn(|| match stream.next()? {
            Err(error) if error.is_eof() && !is_last => {
                used = stream.byte_offset();
                None
            }
            object => Some(object),
        })
        .collect(),
    }
    .map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
        let advice =
            if rest.starts_with(['N', 'I']) { "; JSON has no NaN or Infinity, so write null" } else { "" };
        fault(first - 1 + error.line(), format!("{} at {:?}{advice}", cause(&error), excerpt(rest)))
    })?;

    let (mut records, mut has_strings) = (Records::new(source, text), Vec::new());
    let (mut line, mut counted) = (first, 0);
    for object in objects {
        let offset = object.get().as_ptr().addr() - text.as_ptr().addr();
        (line, counted) = (line + line_ends(&text.as_bytes()[counted..offset]).count(), offset);
        records.start(line);
        let Fields(fields) =
            serde_json::from_str(object.get()).map_err(|error| fault(line, cause(&error)))?;
        for (name, value) in fields {
            let column = records.column(&name)?;
            has_strings.resize(has_strings.len().max(column + 1), false);
            let is_new = match value.get() {
                "null" => true,
                string if string.starts_with('"') => {
                    has_strings[column] = true;
                    let string: String =
                        serde_json::from_str(string).map_err(|error| fault(line, cause(&error)))?;
                    records.set(column, &string)?
                }
                other => records.set(column, other)?,
            };
            if !is_new {
                return Err(fault(line, format!("it has the key {name:?} twice")));
            }
        }
    }
    let (mut columns, lines) = records.finish();
    for ((_, cells), _) in columns.iter_mut().zip(has_strings).filter(|(_, has_strings)| !has_strings) {
        let text = Text::new(std::slice::from_ref(cells))?;
        if let Some(values) = typed::numbers(&text).or_else(|| booleans(&text)).or_else(|| lists(&text)) {
            *cells = values;
        } else if cells.null_count() == cells.len() {
            *cells = Arc::new(NullArray::new(cells.len()));
        }
    }
    Ok((Table::from_lines(source, columns, lines)?, used))
}

fn parsed<T: serde::de::DeserializeOwned, All: FromIterator<Option<T>>>(cells: &Text) -> Option<All> {
    cells.iter().find(|cell| !cell.is_empty())?;
    cells
        .iter()
        .map(|cell| if cell.is_empty() { Some(None) } else { serde_json::from_str(cell).ok() })
        .collect()
}

fn booleans(cells: &Text) -> Option<ArrayRef> {
    Some(Arc::new(parsed::<bool, BooleanArray>(cells)?))
}

fn lists(cells: &Text) -> Option<ArrayRef> {
    let lists: Vec<Option<Vec<Option<f64>>>> = parsed(cells)?;
    Some(Arc::new(ListArray::from_iter_primitive::<Float64Type, _, _>(lists)))
}

/// An object's fields in their order, with their values unread.
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object for each row")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
