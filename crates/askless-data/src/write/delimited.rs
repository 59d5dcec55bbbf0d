//! CSV and TSV, formatted and packed by several threads, a band of rows each.

use std::io::{self, Write};
use std::ops::Range;

use arrow_array::{Array, StringArray};
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use crate::cell::formula;
use crate::table::{Column, Shape, matrix, to_text};
use crate::{Result, Table};

pub(super) struct Delimited {
    pub separator: u8,
    pub gzip: bool,
    pub verbatim: bool,
}

/// A band's cells of one column, or of a dense matrix row after row.
struct Cells {
    text: StringArray,
    width: usize,
    /// Some of them may need quotation marks, or defusing.
    may_be_quoted: bool,
    may_be_formulas: bool,
}

impl Delimited {
    pub fn write(&self, table: &Table, mut out: impl Write) -> io::Result<()> {
        let names = self.cells(StringArray::from(table.names()), table.width(), false);
        out.write_all(&self.format(&[names], 1)?)?;
        let bands = table.bands(1 << 16);
        let mut made = Vec::new();
        for wave in bands.chunks(8 * rayon::current_num_threads()).chain([&[][..]]) {
            let mut next = Vec::new();
            // Standard output is locked to this thread.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = wave.par_iter().map(|rows| self.band(table, rows.clone())).collect());
                made.into_iter().try_for_each(|band: io::Result<Vec<u8>>| out.write_all(&band?))
            })?;
            made = next;
        }
        out.flush()
    }

    fn band(&self, table: &Table, rows: Range<usize>) -> io::Result<Vec<u8>> {
        let mut columns = Vec::with_capacity(table.held().len());
        for column in table.held() {
            self.add_cells(column, rows.clone(), &mut columns).map_err(io::Error::other)?;
        }
        self.format(&columns, rows.len())
    }

    fn add_cells(&self, column: &Column, rows: Range<usize>, columns: &mut Vec<Cells>) -> Result<()> {
        let cells = column.slice(rows)?;
        match column.shape {
            Shape::Single => columns.push(self.cells(to_text(&cells)?, 1, cells.data_type().is_numeric())),
            Shape::Dense(width) => {
                columns.push(self.cells(to_text(matrix::dense_values(&cells))?, width, true))
            }
            Shape::Sparse(width) => {
                for offset in 0..width {
                    columns.push(self.cells(
                        to_text(&matrix::column_of(&cells, column.shape, offset)?)?,
                        1,
                        true,
                    ));
                }
            }
        }
        Ok(())
    }

    fn cells(&self, text: StringArray, width: usize, are_numbers: bool) -> Cells {
        let offsets = text.value_offsets();
        let bytes = &text.value_data()[offsets[0] as usize..offsets[text.len()] as usize];
        let may_be_quoted = !are_numbers && self.needs_quoting(bytes);
        Cells { text, width, may_be_quoted, may_be_formulas: !are_numbers && !self.verbatim }
    }

    fn needs_quoting(&self, bytes: &[u8]) -> bool {
        memchr::memchr3(b'"', b'\n', b'\r', bytes).or_else(|| memchr::memchr(self.separator, bytes)).is_some()
    }

    /// As RFC 4180 has it, but for the line ends.
    fn format(&self, columns: &[Cells], rows: usize) -> io::Result<Vec<u8>> {
        let size = |Cells { text, .. }: &Cells| {
            (text.value_offsets()[text.len()] - text.value_offsets()[0]) as usize + text.len()
        };
        let mut text = Vec::with_capacity(columns.iter().map(size).sum::<usize>() + 64);
        for row in 0..rows {
            let start = text.len();
            for cells in columns {
                for index in row * cells.width..(row + 1) * cells.width {
                    if cells.text.is_valid(index) {
                        self.push(cells.text.value(index), cells, &mut text);
                    }
                    text.push(self.separator);
                }
            }
            text.truncate(start.max(text.len().saturating_sub(1)));
            // An empty line would be no row.
            text.extend_from_slice(if text.len() == start { b"\"\"\n" } else { b"\n" });
        }
        if !self.gzip {
            return Ok(text);
        }
        // A gzip file may be a series of members (RFC 1952, section 2.2).
        let mut member = GzEncoder::new(Vec::new(), Compression::new(4));
        member.write_all(&text)?;
        member.finish()
    }

    #[inline]
    fn push(&self, cell: &str, among: &Cells, text: &mut Vec<u8>) {
        let guard = if among.may_be_formulas && formula::needs_defusing(cell) { "'" } else { "" };
        if among.may_be_quoted && self.needs_quoting(cell.as_bytes()) {
            text.extend(["\"", guard, &cell.replace('"', "\"\""), "\""].into_iter().flat_map(str::bytes));
        } else {
            text.extend(guard.bytes());
            text.extend_from_slice(cell.as_bytes());
        }
    }
}
