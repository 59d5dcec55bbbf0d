//! The rows below the header, read by several threads.
//!
//! Each thread starts at a line end, guessing that it is not inside a quoted cell. A guess is confirmed when
//! the segment before ends just there; otherwise the segment is read again from the right place.

use std::borrow::Cow;

use arrow_array::ArrayRef;
use rayon::prelude::*;

use super::cells::Columns;
use super::records::{Dialect, Fault, Records, is_empty, line_ends};
use crate::cell::{formula, number};
use crate::limits;

/// What each row must be like.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub width: usize,
    /// The cells that a row must have: all but those under blank names at the header's end.
    pub required: usize,
    /// The header, which comes again where files were joined end to end.
    pub header: Option<&'a [Cow<'a, str>]>,
    pub verbatim: bool,
    /// No more text follows, in which a quoted cell could go on.
    pub is_last: bool,
}

#[derive(Default)]
pub(super) struct Body {
    pub columns: Vec<Vec<ArrayRef>>,
    /// The line on which each row starts.
    pub lines: Vec<usize>,
    /// The lines of the rows that have nothing in them.
    pub blank_lines: Vec<usize>,
    pub header_lines: Vec<usize>,
    /// The position and the line after the last whole record.
    pub end: (usize, usize),
}

/// A fault, and the line of its record.
pub(super) type Failure = (Fault, usize);

/// Reads from `start` to the end of its text.
pub(super) fn read(start: Records<'_>, layout: Layout<'_>) -> Result<Body, Failure> {
    let bytes = start.text.as_bytes();
    let length = bytes.len().div_ceil(6).max(layout.width << 10).clamp(1 << 16, 1 << 24);
    let mut spans = Vec::new();
    let mut from = start.position;
    while from < bytes.len() || spans.is_empty() {
        let nominal = bytes.len().min(from + length);
        let to = line_ends(&bytes[nominal..]).next().map_or(bytes.len(), |end| nominal + end);
        spans.push((from, to));
        from = to;
    }
    let segment = |position, to| Segment::read(Records { position, line: 0, ..start }, to, layout);
    let guesses: Vec<_> = spans.par_iter().map(|&(from, to)| segment(from, to)).collect();

    let mut body = Body { columns: vec![Vec::new(); layout.width], ..Body::default() };
    let (mut position, mut line) = (start.position, start.line);
    for ((from, to), guess) in spans.into_iter().zip(guesses) {
        let read = if from == position { guess } else { segment(position, to) };
        let read = read.map_err(|(fault, at)| (fault, line + at))?;
        body.columns.iter_mut().zip(read.columns).for_each(|(column, cells)| column.push(cells));
        body.lines.extend(read.lines.iter().map(|at| line + at));
        body.blank_lines.extend(read.blank_lines.iter().map(|at| line + at));
        body.header_lines.extend(read.header_lines.iter().map(|at| line + at));
        (position, line) = (read.end.position, line + read.end.line);
        if position < to {
            break;
        }
    }
    Ok(Body { end: (position, line), ..body })
}

/// The records that start in one span of the text. Its lines count from 0.
struct Segment<'a> {
    columns: Vec<ArrayRef>,
    lines: Vec<usize>,
    blank_lines: Vec<usize>,
    header_lines: Vec<usize>,
    end: Records<'a>,
}

impl<'a> Segment<'a> {
    fn read(mut records: Records<'a>, to: usize, layout: Layout<'_>) -> Result<Self, Failure> {
        let span = records.text.as_bytes().get(records.position..to).unwrap_or_default();
        // A row takes a byte for each cell, so empty lines reserve nothing.
        let rows = line_ends(span).count().min(span.len() / layout.width) + 1;
        let mut columns = Columns::new(layout.width, rows, span.len());
        let (mut lines, mut cells) = (Vec::with_capacity(rows), Vec::new());
        let (mut blank_lines, mut header_lines) = (Vec::new(), Vec::new());
        while records.position < to {
            let (start, line, rest) = (records, records.line, &records.text.as_bytes()[records.position..]);
            if let Some(length) = plain_line(rest, records.dialect, layout)
                && columns.push_plain(rest, length, records.dialect.separator)
            {
                records.position += length + 1 + usize::from(rest[length..].starts_with(b"\r\n"));
                records.line += 1;
                lines.push(line);
                continue;
            }
            let text = match records.read(&mut cells) {
                Err(Fault::Unclosed) if !layout.is_last => {
                    records = start;
                    break;
                }
                text => text.map_err(|fault| (fault, line))?,
            };
            if cells.iter().all(|cell| is_empty(cell)) {
                // An empty line is no row, except in a file of one column, where it is a blank cell.
                if cells.len() < layout.required {
                    continue;
                }
                blank_lines.push(line);
            } else if layout.header == Some(&cells) {
                header_lines.push(line);
                continue;
            } else {
                let several_lines = (records.line > line + 1).then_some(text);
                check(&cells, several_lines, records.dialect.separator, layout)
                    .map_err(|fault| (fault, line))?;
            }
            columns
                .push(cells.iter().map(|cell| if layout.verbatim { cell } else { formula::restored(cell) }));
            lines.push(line);
        }
        Ok(Self { columns: columns.finish(), lines, blank_lines, header_lines, end: records })
    }
}

/// The length of the first line, if it has no quotation mark and is surely neither blank nor the header.
#[inline]
fn plain_line(text: &[u8], dialect: Dialect, layout: Layout<'_>) -> Option<usize> {
    let length = memchr::memchr3(b'\n', b'\r', b'"', text).filter(|&end| text[end] != b'"')?;
    let line = &text[..length];
    let is_filled = line.iter().any(|&byte| byte.is_ascii_graphic() && byte != dialect.separator);
    let may_be_header = layout.header.and_then(|header| header.first().zip(header.last()));
    let may_be_header = may_be_header
        .is_some_and(|(first, last)| line.starts_with(first.as_bytes()) && line.ends_with(last.as_bytes()));
    (is_filled && !may_be_header && !dialect.spaced && length <= limits::CELL_BYTES).then_some(length)
}

fn check(
    cells: &[Cow<'_, str>],
    several_lines: Option<&str>,
    separator: u8,
    layout: Layout<'_>,
) -> Result<(), Fault> {
    let fits = cells.len() >= layout.required && cells.iter().skip(layout.width).all(|cell| is_empty(cell));
    match several_lines {
        Some(text) if !fits || are_rows(text, separator.into(), layout.width) => Err(Fault::StrayQuote),
        None if !fits => Err(Fault::Ragged(cells.len())),
        _ => Ok(()),
    }
}

/// Whether the lines of one record look like rows of their own, joined by two stray quotation marks.
fn are_rows(record: &str, separator: char, width: usize) -> bool {
    let lines = || record.split(['\n', '\r']).filter(|line| !line.is_empty());
    if width < 2 || !lines().all(|line| line.split(separator).count() == width) {
        return false;
    }
    let numbers = |line: &str| -> Vec<_> {
        line.split(separator).map(|cell| number::is_number(cell.trim_matches('"'))).collect()
    };
    let first = lines().next().map(numbers).unwrap_or_default();
    // Prose may have one comma a line by chance, so rows without numbers must be wider or more.
    let telling = first.contains(&true) || separator == '\t' || (width - 1) * lines().count() >= 6;
    telling && lines().all(|line| numbers(line) == first)
}
