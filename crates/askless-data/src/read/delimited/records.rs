//! Cutting delimited text into records and cells.
//!
//! The `csv` crate reads past a misplaced quotation mark without a word, and so loses rows. This follows
//! RFC 4180 too, but stops there. It can also start at any line, which lets threads share a file.

use std::borrow::Cow;

use memchr::{memchr, memchr2_iter};

use crate::limits;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    /// Whether a quotation mark opens a quoted cell, rather than being part of the text.
    pub quoting: bool,
    /// Whether a space follows every separator, and so belongs to no cell.
    pub spaced: bool,
    /// Whether lines are numbered as a spreadsheet's rows are, with no count of the breaks inside a cell.
    pub is_sheet: bool,
}

/// Why a record could not be read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    StrayQuote,
    /// The text ends inside a quoted cell.
    Unclosed,
    LongCell,
    ManyCells,
    Ragged(usize),
}

/// A position in a text, from which records are read.
#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    pub position: usize,
    /// The number of the line at `position`.
    pub line: usize,
}

impl<'a> Records<'a> {
    pub fn is_finished(&self) -> bool {
        self.position >= self.text.len()
    }

    /// Reads one record into `cells`, and returns its text.
    pub fn read(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<&'a str, Fault> {
        let bytes = self.text.as_bytes();
        let start = self.position;
        cells.clear();
        loop {
            let quoted = self.dialect.quoting && bytes.get(self.position) == Some(&b'"');
            let cell = if quoted { self.quoted()? } else { Cow::Borrowed(self.bare()) };
            if cell.len() > limits::CELL_BYTES {
                return Err(Fault::LongCell);
            }
            cells.push(cell);
            if bytes.get(self.position) != Some(&self.dialect.separator) {
                let record = &self.text[start..self.position];
                self.skip_line();
                return Ok(record);
            }
            if cells.len() >= limits::COLUMNS {
                return Err(Fault::ManyCells);
            }
            self.position += 1;
            self.position += usize::from(self.dialect.spaced && bytes.get(self.position) == Some(&b' '));
        }
    }

    /// Moves to the start of the next line.
    pub fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.position..];
        self.position += line_ends(rest).next().unwrap_or(rest.len());
        self.line += 1;
    }

    #[inline]
    fn bare(&mut self) -> &'a str {
        let rest = &self.text[self.position..];
        let length = self.bare_length(rest.as_bytes());
        self.position += length;
        &rest[..length]
    }

    /// Cells are too short to repay a call to `memchr`, so this looks at eight bytes in one word.
    #[inline]
    fn bare_length(&self, bytes: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let (words, tail) = bytes.as_chunks();
        for (index, word) in words.iter().enumerate() {
            // The lowest bit set lies in the first byte that equals `byte`.
            let matches = |byte: u8| {
                let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
                differences.wrapping_sub(ONES) & !differences & (ONES << 7)
            };
            let ends = matches(self.dialect.separator) | matches(b'\n') | matches(b'\r');
            if ends != 0 {
                return 8 * index + ends.trailing_zeros() as usize / 8;
            }
        }
        8 * words.len() + tail.iter().position(|&byte| self.ends_cell(byte)).unwrap_or(tail.len())
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>, Fault> {
        let rest = &self.text[self.position + 1..];
        let bytes = rest.as_bytes();
        let (mut length, mut doubled) = (0, false);
        loop {
            length += memchr(b'"', &bytes[length..]).ok_or(Fault::Unclosed)?;
            if bytes.get(length + 1) != Some(&b'"') {
                break;
            }
            (length, doubled) = (length + 2, true);
        }
        let spaces = bytes[length + 1..].iter().take_while(|&&byte| byte == b' ').count();
        if bytes.get(length + 1 + spaces).is_some_and(|&byte| !self.ends_cell(byte)) {
            return Err(Fault::StrayQuote);
        }
        self.position += length + 2 + spaces;
        self.line += if self.dialect.is_sheet { 0 } else { line_ends(&bytes[..length]).count() };
        let cell = &rest[..length];
        Ok(if doubled { Cow::Owned(cell.replace("\"\"", "\"")) } else { Cow::Borrowed(cell) })
    }

    #[inline]
    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.dialect.separator || byte == b'\n' || byte == b'\r'
    }
}

/// The position after each line end: LF, CRLF or CR.
pub(in crate::read) fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n')).map(|at| at + 1)
}

pub(super) fn is_empty(cell: &str) -> bool {
    cell.trim_start().is_empty()
}
