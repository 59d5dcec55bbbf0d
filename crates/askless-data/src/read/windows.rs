//! Reading a text of any length a few megabytes at a time.

use std::io::Read;

use super::ReadOptions;
use super::delimited::line_ends;
use super::input::{self, Input};
use super::text::Decoder;
use crate::{Error, Place, Result, Spool, Table, limits};

/// The size of a window, unless lines are long.
const BYTES: usize = 4 << 20;
/// The first window has so many lines, which is what the search for a header needs.
const FIRST_LINES: usize = 64;

/// A text of which only the start has been read.
pub(super) struct Windows {
    /// What has been read and not used.
    pub text: String,
    rest: Rest,
}

struct Rest {
    input: Input,
    reader: Box<dyn Read + Send>,
    bytes: Vec<u8>,
    decoder: Decoder,
    has_ended: bool,
}

/// Whole lines of a text.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    pub text: &'a str,
    /// The number of the first line.
    pub line: usize,
    pub is_last: bool,
}

/// The rows of a window. What it did not use starts the next window, at `next_line`.
pub(super) struct Taken {
    pub rows: Table,
    pub used: usize,
    pub next_line: usize,
}

impl<'a> Window<'a> {
    /// All of a text.
    pub fn whole(text: &'a str) -> Self {
        Self { text, line: 1, is_last: true }
    }

    /// The rows of so many of its bytes.
    pub fn giving(self, rows: Table, used: usize) -> Taken {
        Taken { rows, used, next_line: self.line_after(used) }
    }

    fn line_after(self, bytes: usize) -> usize {
        self.line + line_ends(&self.text.as_bytes()[..bytes]).count()
    }
}

impl Windows {
    pub fn open(input: &Input) -> Result<Self> {
        let (reader, decoder) = (input.contents(), Decoder::new(&input.source));
        let mut rest = Rest { input: input.clone(), reader, bytes: Vec::new(), decoder, has_ended: false };
        let mut text = String::new();
        while !rest.has_ended && text.len() <= limits::ROW_BYTES && first_lines(&text).is_none() {
            rest.append(BYTES, &mut text)?;
        }
        Ok(Self { text, rest })
    }

    /// The whole lines that have been read, from the first on.
    pub fn first(&self) -> Result<Window<'_>> {
        let window = Window {
            text: whole_lines(&self.text, self.rest.has_ended),
            line: 1,
            is_last: self.rest.has_ended,
        };
        self.rest.check_row(self.text.len() - window.text.len(), || window.line_after(window.text.len()))?;
        Ok(window)
    }

    /// The table that `read` makes of all the text at once.
    pub fn at_once(mut self, read: impl FnOnce(&str) -> Result<Table>) -> Result<Table> {
        let source = self.rest.input.source.clone();
        let check =
            |size| Error::check_limit(&source, size, limits::WHOLE_BYTES, "bytes; split it, or use Parquet");
        check(self.rest.input.size)?;
        while !self.rest.has_ended {
            self.rest.append(BYTES, &mut self.text)?;
            check(self.text.len())?;
        }
        read(&self.text).map(|table| self.rest.noted(table))
    }

    /// The rows that `read` takes from one window after another, starting at this position and line. Meanwhile the
    /// rows before are spooled, and the text after is read.
    pub fn in_turn(
        self,
        (mut start, mut line): (usize, usize),
        options: &ReadOptions,
        mut read: impl FnMut(Window<'_>) -> Result<Taken> + Send,
    ) -> Result<Table> {
        let Self { mut text, mut rest } = self;
        let size = (8 * first_lines(&text).unwrap_or(0)).clamp(BYTES, limits::ROW_BYTES / 2);
        let (mut spool, mut next, mut earlier) = (options.spool(), String::new(), None);
        loop {
            let (unused, is_last) = (&text[start..], rest.has_ended);
            let window = Window { text: whole_lines(unused, is_last), line, is_last };
            let around = || {
                earlier.take().map_or(Ok(()), |rows| Spool::push(&mut spool, &rows))?;
                next.replace_range(.., &unused[window.text.len()..]);
                if is_last { Ok(()) } else { rest.append(size, &mut next) }
            };
            let (around, taken) = rayon::join(around, || read(window));
            let Taken { rows, used, next_line } = taken?;
            around?;
            if is_last {
                spool.push(&rows)?;
                return spool.finish().map(|table| rest.noted(table));
            }
            rest.check_row(unused.len() - used, || next_line)?;
            next.insert_str(0, &window.text[used..]);
            (earlier, start, line) = (Some(rows), 0, next_line);
            std::mem::swap(&mut text, &mut next);
        }
    }
}

impl Rest {
    fn append(&mut self, size: usize, text: &mut String) -> Result<()> {
        let source = &self.input.source;
        self.bytes.reserve(size.min(self.input.most_bytes()).saturating_sub(self.bytes.len()) + 256);
        self.has_ended = input::next(source, &mut self.reader, size, &mut self.bytes)? < size;
        // The encoding cannot be told from the first byte of a letter.
        if !self.has_ended && self.bytes.last().is_some_and(|last| !last.is_ascii()) {
            (&mut self.reader).take(256).read_to_end(&mut self.bytes).map_err(Error::io(&**source))?;
        }
        self.decoder.append(&self.bytes, self.has_ended, text)
    }

    fn check_row(&self, length: usize, line: impl FnOnce() -> usize) -> Result<()> {
        match length > limits::ROW_BYTES {
            true => Err(Error::LongRow { place: Place::Line(self.input.source.to_string(), line()) }),
            false => Ok(()),
        }
    }

    fn noted(&mut self, mut table: Table) -> Table {
        table.origin.notes.splice(0..0, self.decoder.note.take());
        table
    }
}

/// The length of the first lines, if the text has them all.
fn first_lines(text: &str) -> Option<usize> {
    line_ends(text.as_bytes()).nth(FIRST_LINES)
}

/// The text without a line that more may be added to.
pub(super) fn whole_lines(text: &str, has_ended: bool) -> &str {
    // A carriage return at the very end may be the first half of a line's end.
    let settled = text.strip_suffix('\r').unwrap_or(text).as_bytes();
    if has_ended { text } else { &text[..memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |end| end + 1)] }
}
