//! What the first lines of a delimited text say of all the rest, which is then read a piece at a time under them.

use std::borrow::Cow;

use super::body::{self, Body, Failure, Layout};
use super::records::{Dialect, Fault, Records};
use super::{ReadOptions, header, sample};
use crate::cell::formula;
use crate::read::windows::Window;
use crate::table::{Positions, names};
use crate::{Error, Place, Result, Table, limits};

pub(in crate::read) struct Head {
    pub(super) source: String,
    pub(super) dialect: Dialect,
    verbatim: bool,
    /// The header's cells as they came, if there is one.
    pub(super) cells: Option<Vec<Cow<'static, str>>>,
    names: Vec<String>,
    /// The cells of the first line, up to the last that is filled.
    pub(super) reach: usize,
    /// The position and the line at which the rows start.
    pub start: (usize, usize),
    /// The same for the rows after the first, if that holds units.
    pub(super) below_units: Option<(usize, usize)>,
    pub notes: Vec<String>,
}

impl Head {
    pub(super) fn new(source: &str, text: &str, dialect: Dialect, options: &ReadOptions) -> Result<Self> {
        let (lines, _) = sample::lines(text, dialect);
        let found = header::find(&lines, &options.expected);
        let header = found.map(|index| &lines[index]);
        let top = header.or(lines.first());
        // The sample passes over what it cannot read, but no such line may hide above the table.
        let mut above = Records { text, dialect, position: 0, line: 1 };
        while above.position < top.map_or(text.len(), |line| line.start.position) {
            let line = above.line;
            above.read(&mut Vec::new()).map_err(|fault| error(source, dialect, (fault, line), 0))?;
        }
        let top = top.ok_or_else(|| Error::Empty { file: source.to_owned() })?;
        let note = match header {
            _ if top.start.line > lines[0].start.line => {
                Some("this is the header; the lines above it are left out")
            }
            None => Some("this is data, not a header, so the columns are named x0, x1 and so on"),
            Some(_) => None,
        };
        let start = header.map_or(top.start, |header| header.end);
        let units = found.and_then(|index| lines[index + 1..].split_first());
        let units =
            units.filter(|(units, below)| units.start.line == start.line && header::are_units(units, below));
        let name = |column| match header {
            Some(header) if options.verbatim => header.cell(column).to_owned(),
            Some(header) => formula::restored(header.cell(column)).to_owned(),
            None => names::generated(column),
        };
        Ok(Self {
            source: source.to_owned(),
            dialect,
            verbatim: options.verbatim,
            cells: header.map(|header| header.cells.iter().map(|cell| cell.to_string().into()).collect()),
            names: (0..top.cells.len()).map(name).collect(),
            reach: top.reach(),
            start: (start.position, start.line),
            below_units: units.map(|(units, _)| (units.end.position, units.end.line)),
            notes: Vec::from_iter(
                note.map(|note| format!("{}: {note}", Place::Line(source.into(), top.start.line))),
            ),
        })
    }

    /// For rows that arrive a few at a time. Unless the text `is_whole`, this waits for two lines of one width,
    /// since the first may be a title.
    pub fn of_feed(source: &str, text: &str, is_whole: bool, options: &ReadOptions) -> Result<Option<Self>> {
        let dialect = sample::dialect(text, b',');
        let (lines, faults) = sample::lines(text, dialect);
        let is_table = lines.windows(2).any(|pair| pair[0].cells.len() == pair[1].cells.len());
        if !(is_whole || is_table || lines.len() + faults > 8) {
            return Ok(None);
        }
        let mut head = Self::new(source, text, dialect, options)?;
        head.names.truncate(head.required());
        Ok(Some(head))
    }

    /// The cells that a row must have: all but those under blank names at the header's end.
    fn required(&self) -> usize {
        if self.cells.is_some() { self.reach } else { self.names.len() }
    }

    /// A window's whole records, and what else there is to know of them.
    pub(super) fn rows(&self, window: Window<'_>) -> Result<(Table, Body)> {
        let (width, required) = (self.names.len(), self.required());
        let header = self.cells.as_deref().filter(|_| width > 1);
        let layout = Layout { width, required, header, verbatim: self.verbatim, is_last: window.is_last };
        let start = Records { text: window.text, dialect: self.dialect, position: 0, line: window.line };
        let mut body = body::read(start, layout)
            .map_err(|failure| error(&self.source, self.dialect, failure, required))?;
        let columns = self.names.iter().cloned().zip(std::mem::take(&mut body.columns));
        let mut table = Table::from_chunks(&self.source, columns.collect())?;
        table.origin.positions = Positions::lines(body.lines.iter().copied());
        Ok((table, body))
    }

    /// A window's whole records but for those with nothing in them, and the length of their text.
    pub fn filled_rows(&self, window: Window<'_>) -> Result<(Table, usize)> {
        let (table, body) = self.rows(window)?;
        let is_filled = |row: &usize| body.blank_lines.binary_search(&body.lines[*row]).is_err();
        let filled: Vec<usize> = (0..body.lines.len()).filter(is_filled).collect();
        Ok((if filled.len() < table.rows() { table.take(&filled)? } else { table }, body.end.0))
    }
}

fn error(source: &str, dialect: Dialect, (fault, line): Failure, expected: usize) -> Error {
    let place = Place::Line(source.to_owned(), line);
    match fault {
        Fault::StrayQuote | Fault::Unclosed => Error::StrayQuote { place },
        Fault::LongCell => Error::LongCell { place },
        Fault::ManyCells => {
            Error::TooLarge { file: place.to_string(), limit: limits::COLUMNS, unit: "columns" }
        }
        Fault::Ragged(found) => Error::Ragged { place, found, expected, separator: dialect.separator.into() },
    }
}
