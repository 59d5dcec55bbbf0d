//! CSV that arrives a few rows at a time: the header is found once, and then each block is read under it.

use std::borrow::Cow;

use super::body::{self, Layout};
use super::records::{Dialect, Records};
use super::{ReadOptions, Reader, header, sample};
use crate::table::Positions;
use crate::{Result, Table};

/// What the first lines say of all the rest.
pub(in crate::read) struct Head {
    dialect: Dialect,
    /// The header's cells as they came, if there is one.
    cells: Option<Vec<Cow<'static, str>>>,
    names: Vec<String>,
    /// The length of the text up to the first row, and that row's line.
    pub length: usize,
    pub line: usize,
    pub notes: Vec<String>,
}

impl Head {
    /// Unless the text `is_whole`, this waits for two lines of one width, since the first may be a title.
    pub fn find(source: &str, text: &str, is_whole: bool, options: &ReadOptions) -> Result<Option<Self>> {
        let dialect = sample::dialect(text, b',');
        let (lines, faults) = sample::lines(text, dialect);
        let is_table = lines.windows(2).any(|pair| pair[0].cells.len() == pair[1].cells.len());
        if !(is_whole || is_table || lines.len() + faults > 8) {
            return Ok(None);
        }
        let mut reader = Reader { source, options, dialect, notes: Vec::new() };
        let header = header::find(&lines, &options.expected).map(|index| &lines[index]);
        let top = reader.top(text, &lines, header)?;
        let (start, required) =
            header.map_or((top.start, top.cells.len()), |header| (header.end, header.reach()));
        Ok(Some(Self {
            dialect,
            cells: header.map(|header| header.cells.iter().map(|cell| cell.to_string().into()).collect()),
            names: (0..required).map(|column| reader.name(header, column)).collect(),
            length: start.position,
            line: start.line,
            notes: reader.notes,
        }))
    }

    /// How much of some whole lines is whole records. A quoted cell may go on in lines that have not come yet.
    pub fn complete(&self, text: &str) -> usize {
        let mut records = Records { text, dialect: self.dialect, position: 0, line: 1 };
        let mut cells = Vec::new();
        while memchr::memchr(b'"', &text.as_bytes()[records.position..]).is_some() {
            let start = records.position;
            if records.read(&mut cells).is_err() {
                let is_open = text[start..].matches('"').count() % 2 == 1;
                return if is_open { start } else { text.len() };
            }
        }
        text.len()
    }

    /// Reads whole records, of which the first is at this line. Rows with nothing in them are left out.
    pub fn read(&self, source: &str, text: &str, line: usize, options: &ReadOptions) -> Result<Table> {
        let (dialect, width) = (self.dialect, self.names.len());
        let header = self.cells.as_deref().filter(|_| width > 1);
        let layout = Layout { width, required: width, header, verbatim: options.verbatim };
        let body = body::read(Records { text, dialect, position: 0, line }, layout).map_err(|failure| {
            Reader { source, options, dialect, notes: Vec::new() }.error(failure, width)
        })?;
        let is_filled = |row: &usize| body.blank_lines.binary_search(&body.lines[*row]).is_err();
        let filled: Vec<usize> = (0..body.lines.len()).filter(is_filled).collect();
        let mut table = Table::from_chunks(source, self.names.iter().cloned().zip(body.columns).collect())?;
        table.origin.positions = Positions::lines(body.lines);
        if filled.len() < table.rows() { table.take(&filled) } else { Ok(table) }
    }
}
