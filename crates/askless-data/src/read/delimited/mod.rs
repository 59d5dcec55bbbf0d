//! CSV and TSV as people save them. Cells stay text, and whatever is left out is noted.

mod body;
mod feed;
mod header;
mod records;
mod sample;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};

use self::body::{Body, Failure, Layout};
pub(super) use self::feed::Head;
pub(super) use self::records::line_ends;
use self::records::{Dialect, Fault, Records, is_empty};
use self::sample::Line;
use super::ReadOptions;
use crate::cell::formula;
use crate::cell::number::{self, Mark};
use crate::table::{Positions, names};
use crate::{Error, Place, Result, Table, limits};

pub(super) fn read(source: &str, text: &str, options: &ReadOptions) -> Result<Table> {
    let usual = if source.to_ascii_lowercase().contains(".tsv") { b'\t' } else { b',' };
    let dialect = sample::dialect(text, usual);
    let read = |dialect| Reader { source, options, dialect, notes: Vec::new() }.read(text);
    match read(dialect) {
        // Many programs write tab-separated text with no quoting at all, as its standard asks.
        Err(stray @ Error::StrayQuote { .. }) if dialect.separator == b'\t' => {
            let mut table = read(Dialect { quoting: false, ..dialect }).map_err(|_| stray)?;
            table.origin.notes.push(format!("{source}: quotation marks are read as part of the text"));
            Ok(table)
        }
        table => table,
    }
}

/// Reads a workbook's sheet from CSV in which every cell is quoted. Nothing in it was defused.
pub(super) fn read_sheet(source: &str, text: &str, options: &ReadOptions) -> Result<Table> {
    let dialect = Dialect { separator: b',', quoting: true, spaced: false, is_sheet: true };
    Reader { source, options: &ReadOptions { verbatim: true, ..options.clone() }, dialect, notes: Vec::new() }
        .read(text)
}

struct Reader<'a> {
    source: &'a str,
    options: &'a ReadOptions,
    dialect: Dialect,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn read(mut self, text: &str) -> Result<Table> {
        let text = self.without_blank_end(text);
        let (lines, _) = sample::lines(text, self.dialect);
        let found = header::find(&lines, &self.options.expected);
        let header = found.map(|index| &lines[index]);
        let top = self.top(text, &lines, header)?;

        let width = top.cells.len();
        let (mut start, required) = header.map_or((top.start, width), |header| (header.end, header.reach()));
        if let Some([units, below @ ..]) = found.map(|index| &lines[index + 1..])
            && units.start.line == start.line
            && header::are_units(units, below)
        {
            self.note(units.start.line, "this row holds units, and is left out");
            start = units.end;
        }
        let layout = Layout {
            width,
            required,
            header: header.filter(|_| width > 1).map(|header| &header.cells[..]),
            verbatim: self.options.verbatim,
        };
        let mut body = body::read(start, layout).map_err(|failure| self.error(failure, required))?;
        // A separator at the end of every line makes no column.
        while body.columns.len() > top.reach()
            && body.columns.last().is_some_and(|last| cells(last).all(is_empty))
        {
            body.columns.pop();
        }
        self.drop_totals(&mut body);
        self.note_all(&body.blank_lines, "this row is blank, and keeps its place among the rows");
        self.note_all(&body.header_lines, "this repeats the header, and is left out");

        let columns =
            body.columns.into_iter().enumerate().map(|(column, cells)| (self.name(header, column), cells));
        let mut table = Table::from_chunks(self.source, columns.collect())?;
        table.origin.positions = Positions::lines(body.lines);
        table.origin.unnamed = header.is_none();
        table.origin.notes.splice(0..0, self.notes);
        Ok(table)
    }

    /// The table's first line: its header, or else its first row.
    fn top<'l, 't>(
        &mut self,
        text: &str,
        lines: &'l [Line<'t>],
        header: Option<&'l Line<'t>>,
    ) -> Result<&'l Line<'t>> {
        let top = header.or(lines.first());
        self.check_above(text, top.map_or(text.len(), |line| line.start.position))?;
        let top = top.ok_or_else(|| Error::Empty { file: self.source.to_owned() })?;
        if top.start.line > lines[0].start.line {
            self.note(top.start.line, "this is the header; the lines above it are left out");
        } else if header.is_none() {
            self.note(
                top.start.line,
                "this is data, not a header, so the columns are named x0, x1 and so on",
            );
        }
        Ok(top)
    }

    fn name(&self, header: Option<&Line<'_>>, column: usize) -> String {
        match header {
            Some(header) if self.options.verbatim => header.cell(column).to_owned(),
            Some(header) => formula::restored(header.cell(column)).to_owned(),
            None => names::generated(column),
        }
    }

    /// The sample passes over what it cannot read, but no such line may hide above the table.
    fn check_above(&self, text: &str, end: usize) -> Result<()> {
        let mut records = Records { text, dialect: self.dialect, position: 0, line: 1 };
        while records.position < end {
            let line = records.line;
            records.read(&mut Vec::new()).map_err(|fault| self.error((fault, line), 0))?;
        }
        Ok(())
    }

    /// The text without the empty lines and bare separators that spreadsheets leave below the data.
    fn without_blank_end<'t>(&mut self, text: &'t str) -> &'t str {
        let separator = char::from(self.dialect.separator);
        let content =
            text.trim_end_matches(|character: char| character == separator || character.is_whitespace());
        let end = text[content.len()..].find(['\n', '\r']).map_or(text.len(), |end| content.len() + end);
        match text[end..].split(['\n', '\r']).filter(|line| line.contains(separator)).count() {
            0 => {}
            1 => self.notes.push(format!("{}: a blank row at the end is left out", self.source)),
            rows => self.notes.push(format!("{}: {rows} blank rows at the end are left out", self.source)),
        }
        &text[..end]
    }

    /// Leaves out a last row that is called a total and has the sum of some column.
    fn drop_totals(&mut self, body: &mut Body) {
        let last = |column: &[ArrayRef]| cells(column).next_back().map(names::folded).unwrap_or_default();
        let is_called_total = |column: &Vec<ArrayRef>| {
            matches!(last(column).trim_end_matches([':', 's']), "total" | "grand total" | "sum")
        };
        let has_sum = |column: &Vec<ArrayRef>| {
            let value = |cell: &str| number::parse(cell, Mark::Point).filter(|value| value.is_finite());
            let sum: f64 = cells(column).rev().skip(1).filter_map(value).sum();
            value(&last(column))
                .is_some_and(|total| total != 0.0 && (sum - total).abs() <= 1e-4 * total.abs())
        };
        if body.lines.len() > 2
            && body.columns.iter().any(is_called_total)
            && body.columns.iter().any(has_sum)
            && let Some(line) = body.lines.pop()
        {
            self.note(line, "this row holds totals, and is left out");
            for chunk in body
                .columns
                .iter_mut()
                .filter_map(|column| column.iter_mut().rfind(|chunk| !chunk.is_empty()))
            {
                *chunk = chunk.slice(0, chunk.len() - 1);
            }
        }
    }

    fn note(&mut self, line: usize, text: &str) {
        self.notes.push(format!("{}: {text}", Place::Line(self.source.to_owned(), line)));
    }

    fn note_all(&mut self, lines: &[usize], text: &str) {
        match lines {
            [] => {}
            [line] => self.note(*line, text),
            [line, others @ ..] => self.note(*line, &format!("{text} ({} more like it)", others.len())),
        }
    }

    fn error(&self, (fault, line): Failure, expected: usize) -> Error {
        let place = Place::Line(self.source.to_owned(), line);
        match fault {
            Fault::StrayQuote => Error::StrayQuote { place },
            Fault::LongCell => Error::LongCell { place },
            Fault::ManyCells => {
                Error::TooLarge { file: place.to_string(), limit: limits::COLUMNS, unit: "columns" }
            }
            Fault::Ragged(found) => {
                Error::Ragged { place, found, expected, separator: self.dialect.separator.into() }
            }
        }
    }
}

fn cells(column: &[ArrayRef]) -> impl DoubleEndedIterator<Item = &str> {
    column.iter().flat_map(|chunk| chunk.as_string::<i32>().iter().flatten())
}
