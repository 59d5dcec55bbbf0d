//! Rows of CSV or JSON Lines from a source that may never end.

use std::io::{ErrorKind, Read};

use super::delimited::{Head, line_ends};
use super::{ReadOptions, json, text};
use crate::{Error, Place, Result, Table, limits};

/// The most that one read takes.
const READ_BYTES: usize = 1 << 20;
/// A row may be this long, so that a quotation mark that is never closed does not fill the memory.
const ROW_BYTES: usize = 2 * limits::CELL_BYTES;

/// An iterator over blocks of rows. Each holds the rows that have arrived, and none waits for more to come.
///
/// All the rows before a faulty one are given before its error, which is the last item.
pub struct Feed<R> {
    source: String,
    reader: R,
    options: ReadOptions,
    /// The start of a line.
    bytes: Vec<u8>,
    /// Whole lines that have not been given yet, and the number of the first.
    text: String,
    line: usize,
    format: Option<Format>,
    has_ended: bool,
    notes: Vec<String>,
}

enum Format {
    Json,
    Delimited(Head),
}

impl<R: Read> Feed<R> {
    /// `source` names it in messages.
    pub fn new(source: &str, reader: R, options: ReadOptions) -> Self {
        let (bytes, text, notes) = Default::default();
        Self {
            source: source.into(),
            reader,
            options,
            bytes,
            text,
            line: 1,
            format: None,
            has_ended: false,
            notes,
        }
    }

    /// Waits for more to arrive.
    fn fill(&mut self) -> Result<()> {
        let held = self.bytes.len();
        if held + self.text.len() > ROW_BYTES {
            return Err(Error::LongCell { place: Place::Line(self.source.clone(), self.line) });
        }
        self.bytes.resize(held + READ_BYTES, 0);
        let outcome = self.reader.read(&mut self.bytes[held..]);
        self.bytes.truncate(held + outcome.as_ref().map_or(0, |count| *count));
        match outcome {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            outcome => self.has_ended = outcome.map_err(Error::io(&self.source))? == 0,
        }
        // A carriage return at the very end may be the first half of a line's end.
        let settled = self.bytes.strip_suffix(b"\r").unwrap_or(&self.bytes);
        let whole = memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |end| end + 1);
        let whole = if self.has_ended { self.bytes.len() } else { whole };
        let (lines, note) =
            text::decode(&self.source, &self.bytes[..whole]).map_err(|error| match error {
                Error::NotText { place: Place::Line(source, line) } => {
                    let before = self.line - 1 + line_ends(self.text.as_bytes()).count();
                    Error::NotText { place: Place::Line(source, before + line) }
                }
                other => other,
            })?;
        self.text += &lines;
        self.notes.extend(note);
        self.bytes.drain(..whole);
        Ok(())
    }

    fn recognise(&mut self) -> Result<()> {
        if self.format.is_some() || self.text.trim_start().is_empty() {
            return Ok(());
        } else if self.text.trim_start().starts_with('{') {
            self.format = Some(Format::Json);
        } else if json::is_likely(&self.text) {
            return Err(Error::unreadable(
                &self.source,
                "a stream",
                "it is a JSON array; give one object a line",
            ));
        } else if let Some(mut head) = Head::find(&self.source, &self.text, self.has_ended, &self.options)? {
            self.text.drain(..head.length);
            self.line = head.line;
            self.notes.append(&mut head.notes);
            self.format = Some(Format::Delimited(head));
        }
        Ok(())
    }

    /// The rows that have arrived, or those of them that come before a fault.
    fn take(&mut self) -> Result<Option<Table>> {
        let Some(format) = &self.format else { return Ok(None) };
        let complete = |text: &str| match format {
            Format::Delimited(head) => head.complete(text),
            Format::Json => text.len(),
        };
        let read = |text: &str| match format {
            Format::Delimited(head) => head.read(&self.source, text, self.line, &self.options),
            Format::Json => json::read_from_line(&self.source, text, self.line),
        };
        let mut length = match complete(&self.text) {
            _ if self.text.is_empty() => return Ok(None),
            0 if !self.has_ended => return Ok(None),
            0 => self.text.len(),
            length => length,
        };
        let mut table = loop {
            let error = match read(&self.text[..length]) {
                Ok(table) => break table,
                Err(error) => error,
            };
            let ends: Vec<usize> =
                line_ends(&self.text.as_bytes()[..length]).filter(|&end| end < length).collect();
            let shorter = ends[ends.len() / 2..].iter().map(|&end| complete(&self.text[..end]));
            length = shorter.into_iter().find(|&length| length > 0).ok_or(error)?;
        };
        self.line += line_ends(&self.text.as_bytes()[..length]).count();
        self.text.drain(..length);
        table.origin.notes.append(&mut self.notes);
        Ok(Some(table))
    }

    fn block(&mut self) -> Result<Option<Table>> {
        loop {
            self.recognise()?;
            match self.take()? {
                Some(table) if table.rows() > 0 => return Ok(Some(table)),
                Some(table) => self.notes = table.origin.notes,
                None if self.has_ended => return Ok(None),
                None => self.fill()?,
            }
        }
    }

    /// The columns of CSV, once its header has come, as a table with no rows.
    pub fn header(&self) -> Option<Table> {
        let Some(Format::Delimited(head)) = &self.format else { return None };
        head.read(&self.source, "", self.line, &self.options).ok()
    }
}

impl<R: Read> Iterator for Feed<R> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        self.block().inspect_err(|_| (self.has_ended, self.text) = (true, String::new())).transpose()
    }
}
