//! Rows of CSV or JSON Lines from a source that may never end.

use std::io::{ErrorKind, Read};

use super::delimited::{Head, line_ends};
use super::text::Decoder;
use super::windows::{Window, whole_lines};
use super::{ReadOptions, json};
use crate::{Error, Place, Result, Table, limits};

/// The most that one read takes.
const READ_BYTES: usize = 1 << 20;

/// An iterator over blocks of rows. Each holds the rows that have arrived, and none waits for more to come.
///
/// All the rows before a faulty one are given before its error, which is the last item.
pub struct Feed<R> {
    source: String,
    reader: R,
    options: ReadOptions,
    /// The start of a letter.
    bytes: Vec<u8>,
    decoder: Decoder,
    /// What has not been given yet, and the number of its first line.
    text: String,
    line: usize,
    format: Option<Format>,
    has_ended: bool,
    notes: Vec<String>,
}

enum Format {
    Json,
    Delimited(Box<Head>),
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
            decoder: Decoder::new(source),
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
        if held + self.text.len() > limits::ROW_BYTES {
            return Err(Error::LongRow { place: Place::Line(self.source.clone(), self.line) });
        }
        self.bytes.resize(held + READ_BYTES, 0);
        let outcome = self.reader.read(&mut self.bytes[held..]);
        self.bytes.truncate(held + outcome.as_ref().map_or(0, |count| *count));
        match outcome {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            outcome => self.has_ended = outcome.map_err(Error::io(&self.source))? == 0,
        }
        // The encoding cannot be told from the first byte of a letter.
        let whole = self.bytes.iter().rposition(u8::is_ascii).map_or(0, |last| last + 1);
        let whole = if self.has_ended { self.bytes.len() } else { whole };
        let was_noted = self.decoder.note.is_some();
        self.decoder.append(&self.bytes[..whole], self.has_ended, &mut self.text)?;
        self.notes.extend(self.decoder.note.clone().filter(|_| !was_noted));
        self.bytes.drain(..whole);
        Ok(())
    }

    fn recognise(&mut self) -> Result<()> {
        let text = whole_lines(&self.text, self.has_ended);
        if self.format.is_some() || text.trim_start().is_empty() {
            return Ok(());
        } else if text.trim_start().starts_with('{') {
            self.format = Some(Format::Json);
        } else if json::is_likely(text) {
            let advice = "it is a JSON array; give one object a line";
            return Err(Error::unreadable(&self.source, "a stream", advice));
        } else if let Some(mut head) = Head::of_feed(&self.source, text, self.has_ended, &self.options)? {
            self.text.drain(..head.start.0);
            self.line = head.start.1;
            self.notes.append(&mut head.notes);
            self.format = Some(Format::Delimited(head.into()));
        }
        Ok(())
    }

    /// The rows that have arrived, or those of them that come before a fault.
    fn take(&mut self) -> Result<Option<Table>> {
        let Some(format) = &self.format else { return Ok(None) };
        let text = whole_lines(&self.text, self.has_ended);
        let read = |length: usize| {
            let window = Window {
                text: &text[..length],
                line: self.line,
                is_last: self.has_ended && length == text.len(),
            };
            match format {
                Format::Delimited(head) => head.filled_rows(window),
                Format::Json => json::rows(&self.source, window),
            }
        };
        // Halve the lines until they come before the fault. A record that is cut in two gives nothing.
        let (mut table, length) = match read(text.len()) {
            Ok((_, 0)) => return Ok(None),
            Ok(taken) => taken,
            Err(error) => {
                let ends: Vec<usize> = line_ends(text.as_bytes()).collect();
                let sound = ends.partition_point(|&end| read(end).is_ok());
                let taken = sound.checked_sub(1).and_then(|last| read(ends[last]).ok());
                taken.filter(|(_, length)| *length > 0).ok_or(error)?
            }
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
        head.filled_rows(Window::whole("")).ok().map(|(table, _)| table)
    }
}

impl<R: Read> Iterator for Feed<R> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        self.block().inspect_err(|_| (self.has_ended, self.text) = (true, String::new())).transpose()
    }
}
