//! Excel and OpenDocument workbooks. A sheet is read as the CSV that it would be saved as, so titles, units and
//! totals are found by the same rules, and a "line" is the sheet's row.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible};

use super::{ReadOptions, delimited};
use crate::table::names::folded;
use crate::table::typed;
use crate::{Error, Place, Result, Table};

pub(super) fn read(source: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table> {
    let (sheet, note) = choose(source, bytes, options)?;
    let above = sheet.start().map_or(0, |(row, _)| row as usize);
    let mut text = "\n".repeat(above);
    for row in sheet.rows() {
        if row.iter().any(|cell| *cell != Data::Empty) {
            let cells: Vec<_> =
                row.iter().map(|cell| format!("\"{}\"", spelled(cell).replace('"', "\"\""))).collect();
            text += &cells.join(",");
        }
        text.push('\n');
    }
    let table = delimited::read_sheet(source, &text, options)?;

    // Cells that were numbers stay numbers, whatever decimal mark the text beside them has.
    let row = |row| match table.place(row) {
        Place::Line(_, line) | Place::Row(_, line) => line - 1 - above,
    };
    let rows: Vec<_> = (0..table.rows()).map(row).collect();
    let mut numbers = Vec::new();
    for column in 0..table.width() {
        let is_number = |&row: &usize| {
            matches!(sheet.get((row, column)), Some(Data::Int(_) | Data::Float(_) | Data::Empty))
        };
        if rows.iter().all(is_number) {
            numbers.extend(typed::numbers(&table.text(column)?).map(|cells| (table.name(column), cells)));
        }
    }
    let mut table = table.with_columns(numbers)?;
    table.origin.notes.splice(0..0, note);
    Ok(table)
}

/// The sheet that was named; or else the first with an expected column; or else the first that is no mere cover.
fn choose(source: &str, bytes: &[u8], options: &ReadOptions) -> Result<(Range<Data>, Option<String>)> {
    let unreadable = |cause: String| Error::unreadable(source, "a workbook", cause);
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| unreadable("it is damaged, has a password, or is another kind of file".into()))?;
    let is_wanted = |sheet: &&calamine::Sheet| match &options.sheet {
        Some(name) => folded(name) == folded(&sheet.name),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    };
    let names: Vec<_> =
        book.sheets_metadata().iter().filter(is_wanted).map(|sheet| sheet.name.clone()).collect();
    if let (Some(name), []) = (&options.sheet, &names[..]) {
        return Err(unreadable(format!("it has no sheet {name:?}, only {:?}", book.sheet_names())));
    }
    let mut sheets = Vec::new();
    for name in names {
        let cells = book.worksheet_range(&name).map_err(|cause| unreadable(cause.to_string()))?;
        sheets.extend((!cells.is_empty()).then_some((name, cells)));
    }
    let expected: Vec<_> = options.expected.iter().map(|name| folded(name)).collect();
    let size = |cells: &Range<Data>| cells.width() * cells.height();
    let largest =
        sheets.iter().map(|(_, cells)| size(cells)).max().ok_or(Error::Empty { file: source.to_owned() })?;
    let merit = |cells: &Range<Data>| {
        let known =
            |row: &[Data]| row.iter().filter(|cell| expected.contains(&folded(&spelled(cell)))).count();
        (cells.rows().take(20).map(known).max(), 10 * size(cells) > largest)
    };
    let best = (0..sheets.len()).rev().max_by_key(|&at| merit(&sheets[at].1)).unwrap_or(0);
    let (name, cells) = sheets.remove(best);
    let others: Vec<_> = sheets.iter().map(|(name, _)| name).collect();
    let note = others.first().map(|other| {
        format!(
            "{source}: read the sheet {name:?} and not {others:?}; name another as in \"{source}#{other}\""
        )
    });
    Ok((cells, note))
}

fn spelled(cell: &Data) -> String {
    match cell {
        // A time of day or a duration, in days, like the dates.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => time.as_f64().to_string(),
        Data::DateTime(time) => match time.as_datetime().map(|time| time.to_string()) {
            Some(text) => text.trim_end_matches(" 00:00:00").to_owned(),
            None => time.as_f64().to_string(),
        },
        other => other.to_string(),
    }
}
