//! Collecting a table from records that each name their own fields.

use arrow_array::ArrayRef;
use arrow_array::builder::{ArrayBuilder, StringBuilder};
use foldhash::HashMap;

use crate::{Error, Result, limits};

/// Records whose fields never repeat would make a table as large as the square of the file.
const CELLS_PER_BYTE: usize = 16;

pub(super) struct Records<'a> {
    source: &'a str,
    most_cells: usize,
    positions: HashMap<String, usize>,
    columns: Vec<(String, StringBuilder)>,
    lines: Vec<usize>,
}

impl<'a> Records<'a> {
    pub fn new(source: &'a str, text: &str) -> Self {
        let most_cells = (CELLS_PER_BYTE * text.len()).max(1 << 24);
        Self { source, most_cells, positions: HashMap::default(), columns: Vec::new(), lines: Vec::new() }
    }

    /// Starts the record that stands at this line.
    pub fn start(&mut self, line: usize) {
        self.lines.push(line);
    }

    /// The position of a column, which is made if it is new.
    pub fn column(&mut self, name: &str) -> Result<usize> {
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        Error::check_limit(self.source, self.columns.len() + 1, limits::COLUMNS, "columns")?;
        self.positions.insert(name.to_owned(), self.columns.len());
        self.columns.push((name.to_owned(), StringBuilder::with_capacity(0, 0)));
        Ok(self.columns.len() - 1)
    }

    /// Gives the record a field. Returns false if it has that one already.
    pub fn set(&mut self, column: usize, value: &str) -> Result<bool> {
        let rows = self.lines.len();
        Error::check_limit(self.source, rows * self.columns.len(), self.most_cells, "cells for its size")?;
        let cells = &mut self.columns[column].1;
        let is_new = cells.len() < rows;
        if is_new {
            cells.append_nulls(rows - 1 - cells.len());
            cells.append_value(value);
        }
        Ok(is_new)
    }

    /// The columns in the order in which they first came, and each record's line.
    pub fn finish(self) -> (Vec<(String, ArrayRef)>, Vec<usize>) {
        let column = |(name, mut cells): (String, StringBuilder)| {
            cells.append_nulls(self.lines.len() - cells.len());
            (name, ArrayBuilder::finish(&mut cells))
        };
        (self.columns.into_iter().map(column).collect(), self.lines)
    }
}
