//! Excel and OpenDocument workbooks. A sheet is read as the CSV that it would be saved as, so titles, units and
//! totals are found by the same rules, and a "line" is the sheet's row.

use std::io::{self, Cursor, Read};

use calamine::{Cell, Data, DataRef, Range, Reader, SheetType, SheetVisible, Sheets};

use super::input::{self, Input};
use super::{ReadOptions, delimited};
use crate::table::names::folded;
use crate::table::typed;
use crate::{Error, Place, Result, Table, limits};

pub(super) fn read(input: &Input, options: &ReadOptions) -> Result<Table> {
    let source = &*input.source;
    let (sheet, note) = choose(source, &contents(input)?, options)?;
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

/// The workbook's bytes, once it is known not to unpack to more than the limit.
fn contents(input: &Input) -> Result<Vec<u8>> {
    let (source, mut bytes) = (&*input.source, Vec::new());
    let check = |size| {
        Error::check_limit(source, size, limits::WORKBOOK_BYTES, "bytes when unpacked; save it as CSV")
    };
    check(input.size)?;
    check(input::next(source, input.contents(), limits::WORKBOOK_BYTES + 1, &mut bytes)?)?;
    if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(&bytes)) {
        // The sizes that it states may be false. Damage is left for the reading to report.
        let mut total = 0;
        for index in 0..archive.len() {
            let Ok(entry) = archive.by_index(index) else { continue };
            check(usize::try_from(entry.size()).map_or(usize::MAX, |size| size.saturating_add(total)))?;
            let mut entry = entry.take((limits::WORKBOOK_BYTES - total) as u64 + 1);
            total += io::copy(&mut entry, &mut io::sink()).unwrap_or(0) as usize;
            check(total)?;
        }
    }
    Ok(bytes)
}

/// A sheet's cells. The library makes room for the whole rectangle around them, so that of an `.xlsx` file, in which
/// one stray cell can be anywhere, is measured first.
fn cells_of(source: &str, book: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Range<Data>> {
    let unreadable = |cause: &dyn std::fmt::Display| Error::unreadable(source, "a workbook", cause);
    let Sheets::Xlsx(book) = book else {
        return book.worksheet_range(name).map_err(|cause| unreadable(&cause));
    };
    let mut reader = book.worksheet_cells_reader(name).map_err(|cause| unreadable(&cause))?;
    let (mut cells, mut first, mut last) = (Vec::new(), (u32::MAX, u32::MAX), (0, 0));
    while let Some(cell) = reader.next_cell().map_err(|cause| unreadable(&cause))? {
        if *cell.get_value() != DataRef::Empty {
            let (row, column) = cell.get_position();
            (first, last) = ((first.0.min(row), first.1.min(column)), (last.0.max(row), last.1.max(column)));
            cells.push(Cell::new((row, column), Data::from(cell.get_value().clone())));
        }
    }
    let side = |first: u32, last: u32| last.saturating_sub(first) as usize + 1;
    let area = side(first.0, last.0).saturating_mul(side(first.1, last.1));
    let unit = "cells from the first that is filled to the last; look for a stray one far from the table";
    Error::check_limit(source, area, limits::sheet_cells(cells.len()), unit)?;
    Range::from_sparse(cells).map_err(|cause| unreadable(&cause))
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
        let cells = cells_of(source, &mut book, &name)?;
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
