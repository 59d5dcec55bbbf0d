//! CSV and TSV as people save them. Cells stay text, and whatever is left out is noted.

mod body;
mod cells;
mod head;
mod header;
mod records;
mod sample;

pub(super) use self::head::Head;
pub(super) use self::records::line_ends;
use self::records::{Dialect, is_empty};
use super::ReadOptions;
use super::input::Input;
use super::windows::{Taken, Window, Windows};
use crate::cell::number::{self, Mark};
use crate::table::names;
use crate::{Error, Place, Result, Table, limits};

/// `windows` are those of the input, which is opened again if it must be read another way.
pub(super) fn read(input: &Input, windows: Windows, options: &ReadOptions) -> Result<Table> {
    let source = &*input.source;
    let usual = if source.to_ascii_lowercase().contains(".tsv") { b'\t' } else { b',' };
    let dialect = sample::dialect(windows.first()?.text, usual);
    let read = |windows: Windows, dialect| {
        let mut reader = Reader::new(source, windows.first()?, dialect, options)?;
        let table = windows.in_turn(reader.head.start, options, |window| reader.take(window))?;
        reader.finish(table)
    };
    match read(windows, dialect) {
        // Many programs write tab-separated text with no quoting at all, as its standard asks.
        Err(stray @ (Error::StrayQuote { .. } | Error::LongRow { .. })) if dialect.separator == b'\t' => {
            let again = read(Windows::open(input)?, Dialect { quoting: false, ..dialect });
            let mut table = again.map_err(|_| stray)?;
            table.origin.notes.push(format!("{source}: quotation marks are read as part of the text"));
            Ok(table)
        }
        table => table,
    }
}

/// Reads a workbook's sheet from CSV in which every cell is quoted. Nothing in it was defused.
pub(super) fn read_sheet(source: &str, text: &str, options: &ReadOptions) -> Result<Table> {
    let dialect = Dialect { separator: b',', quoting: true, spaced: false, is_sheet: true };
    let options = ReadOptions { verbatim: true, ..options.clone() };
    let mut reader = Reader::new(source, Window::whole(text), dialect, &options)?;
    let (start, line) = reader.head.start;
    let rows = reader.take(Window { text: &text[start..], line, is_last: true })?.rows;
    reader.finish(rows)
}

struct Reader {
    head: Head,
    blank_rows: Remark,
    repeated_headers: Remark,
    blank_rows_at_end: usize,
}

/// Lines of one kind: the first, and how many there are.
#[derive(Clone, Copy, Default)]
struct Remark(Option<usize>, usize);

impl Remark {
    fn and(self, lines: &[usize]) -> Self {
        Self(self.0.or(lines.first().copied()), self.1 + lines.len())
    }
}

impl Reader {
    fn new(source: &str, first: Window<'_>, dialect: Dialect, options: &ReadOptions) -> Result<Self> {
        let head = Head::new(source, first.text, dialect, options)?;
        let (blank_rows, repeated_headers) = Default::default();
        let mut reader = Self { head, blank_rows, repeated_headers, blank_rows_at_end: 0 };
        if let Some(below) = reader.head.below_units {
            reader.note(Remark(Some(reader.head.start.1), 1), "this row holds units, and is left out");
            reader.head.start = below;
        }
        Ok(reader)
    }

    /// Spreadsheets leave empty lines and bare separators below the data, so such lines wait for a row to follow.
    fn take(&mut self, window: Window<'_>) -> Result<Taken> {
        let (text, separator) = (window.text, char::from(self.head.dialect.separator));
        let content = text.trim_end_matches(|next: char| next == separator || next.is_whitespace()).len();
        let end = match line_ends(&text.as_bytes()[content..]).next() {
            _ if content == 0 => 0,
            end => end.map_or(text.len(), |end| content + end),
        };
        let end = if window.is_last || text.len() - end < limits::ROW_BYTES / 4 { end } else { text.len() };
        self.blank_rows_at_end =
            text[end..].split(['\n', '\r']).filter(|line| line.contains(separator)).count();

        let (rows, body) = self.head.rows(Window { text: &text[..end], ..window })?;
        self.blank_rows = self.blank_rows.and(&body.blank_lines);
        self.repeated_headers = self.repeated_headers.and(&body.header_lines);
        Ok(Taken { rows, used: body.end.0, next_line: body.end.1 })
    }

    fn finish(mut self, mut table: Table) -> Result<Table> {
        let mut notes = std::mem::take(&mut table.origin.notes);
        // A separator at the end of every line makes no column.
        while table.width() > self.head.reach && table.text(table.width() - 1)?.iter().all(is_empty) {
            table = table.rebuilt(table.held()[..table.width() - 1].into());
        }
        if ends_in_totals(&table)? {
            let last = table.rows() - 1;
            self.note(
                Remark(Some(table.origin.positions.get(last)), 1),
                "this row holds totals, and is left out",
            );
            table = table.slice(0..last)?;
        }
        self.note(self.blank_rows, "this row is blank, and keeps its place among the rows");
        self.note(self.repeated_headers, "this repeats the header, and is left out");
        match self.blank_rows_at_end {
            0 => {}
            1 => notes.push(format!("{}: a blank row at the end is left out", table.source())),
            rows => notes.push(format!("{}: {rows} blank rows at the end are left out", table.source())),
        }
        table.origin.unnamed = self.head.cells.is_none();
        table.origin.notes = [notes, self.head.notes].concat();
        Ok(table)
    }

    fn note(&mut self, Remark(first, count): Remark, text: &str) {
        let Some(first) = first else { return };
        let more = if count > 1 { format!(" ({} more like it)", count - 1) } else { String::new() };
        self.head.notes.push(format!("{}: {text}{more}", Place::Line(self.head.source.clone(), first)));
    }
}

/// Whether the last row is called a total and has the sum of some column.
fn ends_in_totals(table: &Table) -> Result<bool> {
    if table.rows() < 3 {
        return Ok(false);
    }
    let last = table.slice(table.rows() - 1..table.rows())?;
    let last = (0..table.width()).map(|column| Ok(names::folded(last.text(column)?.get(0))));
    let last = last.collect::<Result<Vec<_>>>()?;
    if !last.iter().any(|cell| matches!(cell.trim_end_matches([':', 's']), "total" | "grand total" | "sum")) {
        return Ok(false);
    }
    let value = |cell: &str| number::parse(cell, Mark::Point).filter(|value| value.is_finite());
    for (column, cell) in last.iter().enumerate() {
        let Some(total) = value(cell).filter(|total| *total != 0.0) else { continue };
        let sum: f64 = table.text(column)?.iter().take(table.rows() - 1).filter_map(value).sum();
        if (sum - total).abs() <= 1e-4 * total.abs() {
            return Ok(true);
        }
    }
    Ok(false)
}
