//! The user's rows as they came.

mod build;
mod column;
pub(crate) mod matrix;
pub(crate) mod names;
mod positions;
mod text;
pub(crate) mod typed;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema, SchemaRef};
use foldhash::HashMap;
use rayon::prelude::*;

pub use build::Element;
pub(crate) use column::{Chunk, Column, Shape};
pub use matrix::MatrixCells;
pub(crate) use positions::Positions;
pub(crate) use text::to_text;
pub use text::{Text, text_column};

use crate::{Error, Place, Result};

/// Rows and named columns, held as Arrow arrays. Cloning copies no cells.
///
/// Cells from a CSV file stay text, and typed cells keep their type. A matrix stays in one piece, but its
/// columns are named and numbered singly: `x0`, `x1` and so on. A column's number must be below
/// [`width`](Self::width).
#[derive(Clone, Debug)]
pub struct Table {
    source: Arc<str>,
    rows: usize,
    columns: Vec<Arc<Column>>,
    /// The number of each entry of `columns`, counting a matrix's columns singly, and then the width.
    starts: Vec<usize>,
    pub(crate) origin: Origin,
}

/// What is known of how a table stood in its source.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub positions: Positions,
    pub notes: Vec<String>,
    /// The source gave no names, so columns can only be matched by position.
    pub unnamed: bool,
    /// Names that the header had more than once.
    pub repeated: Vec<String>,
    /// The folder that holds the source, or that is the source.
    pub folder: Option<PathBuf>,
    pub is_folder: bool,
    /// A feature that the source never mentions is 0.
    pub omits_zeros: bool,
}

impl Table {
    pub(crate) fn new(source: &str, rows: usize, columns: Vec<Arc<Column>>, origin: Origin) -> Self {
        let starts = running_totals(columns.iter().map(|column| column.width()));
        Self { source: source.into(), rows, columns, starts, origin }
    }

    /// The name by which messages refer to the table, usually its file.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.starts[self.columns.len()]
    }

    /// What the reader decided on the user's behalf, such as skipping a title. Show these.
    pub fn notes(&self) -> &[String] {
        &self.origin.notes
    }

    /// Whether the table lists a folder of images.
    pub fn is_folder(&self) -> bool {
        self.origin.is_folder
    }

    /// Where a row stood in the source.
    pub fn place(&self, row: usize) -> Place {
        let positions = &self.origin.positions;
        let place = if positions.are_lines { Place::Line } else { Place::Row };
        place(self.source.to_string(), positions.get(row))
    }

    /// One column's cells as text.
    pub fn text(&self, column: usize) -> Result<Text> {
        Text::new(&self.single(column)?.arrays()?)
    }

    /// One column's cells with their type.
    pub fn array(&self, column: usize) -> Result<ArrayRef> {
        self.single(column)?.typed_slice(0..self.rows)
    }

    /// The given rows, in the given order. Of a mapped table, only what holds them is read.
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        if let Some(row) = rows.iter().find(|&&row| row >= self.rows) {
            return Err(Error::shape(&self.source, format!("there is no row {row} among {}", self.rows)));
        }
        let columns = self.columns.par_iter().map(|column| column.take(rows).map(Arc::new));
        Ok(self.picked(rows.len(), columns.collect::<Result<_>>()?, self.origin.positions.take(rows)))
    }

    /// Consecutive rows, as far as the table has them. No cell is copied, unless of a sparse matrix.
    pub fn slice(&self, rows: Range<usize>) -> Result<Self> {
        let rows = rows.start.min(rows.end).min(self.rows)..rows.end.min(self.rows);
        if rows.len() == self.rows {
            return Ok(self.clone());
        }
        let columns = self.columns.iter().map(|column| column.narrowed(rows.clone()).map(Arc::new));
        Ok(self.picked(rows.len(), columns.collect::<Result<_>>()?, self.origin.positions.slice(rows)))
    }

    fn picked(&self, rows: usize, columns: Vec<Arc<Column>>, positions: Positions) -> Self {
        Self::new(&self.source, rows, columns, Origin { positions, notes: Vec::new(), ..self.origin.clone() })
    }

    /// The table with this column at the end, or in place of the one that has its name.
    pub fn with_column(&self, name: &str, cells: ArrayRef) -> Result<Self> {
        let (mut columns, position) = self.removing(name)?;
        columns.insert(position.unwrap_or(columns.len()), self.fitting(name, cells)?);
        Ok(self.rebuilt(columns))
    }

    /// The table with these columns at the end, or in place of those that have exactly their names.
    pub fn with_columns(&self, added: Vec<(String, ArrayRef)>) -> Result<Self> {
        let added = added.into_iter().map(|(name, cells)| self.fitting(&name, cells));
        self.beside(&self.rebuilt(added.collect::<Result<_>>()?))
    }

    /// The same with the columns of a table that has as many rows.
    pub fn beside(&self, other: &Self) -> Result<Self> {
        if other.rows != self.rows {
            return Err(Error::shape(
                &other.source,
                format!("it has {} rows, not {}", other.rows, self.rows),
            ));
        }
        let mut columns = self.columns.clone();
        let mut positions: HashMap<_, _> = self.columns.iter().map(|column| &column.name).zip(0..).collect();
        for column in &other.columns {
            match *positions.entry(&column.name).or_insert(columns.len()) {
                position if position < columns.len() => columns[position] = column.clone(),
                _ => columns.push(column.clone()),
            }
        }
        Ok(self.rebuilt(columns))
    }

    /// The table with this column first, and no other of its name.
    pub fn with_first_column(&self, name: &str, cells: ArrayRef) -> Result<Self> {
        let (mut columns, _) = self.removing(name)?;
        columns.insert(0, self.fitting(name, cells)?);
        Ok(self.rebuilt(columns))
    }

    /// The table with only these columns, in this order.
    pub fn select(&self, columns: &[usize]) -> Result<Self> {
        Ok(self.rebuilt(columns.iter().map(|&column| self.single(column)).collect::<Result<_>>()?))
    }

    /// The table without the named columns. It need not have them.
    pub fn without(&self, names: &[&str]) -> Result<Self> {
        names.iter().try_fold(self.clone(), |table, name| Ok(table.rebuilt(table.removing(name)?.0)))
    }

    /// The table as Arrow batches. A matrix is copied into separate columns.
    pub fn to_arrow(&self) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let schema = self.schema();
        let batches = self.bands(1 << 22).into_par_iter().map(|rows| self.batch(&schema, rows));
        Ok((schema.clone(), batches.collect::<Result<_>>()?))
    }

    pub(crate) fn schema(&self) -> SchemaRef {
        let fields = self.columns.iter().flat_map(|column| {
            (0..column.width()).map(|offset| Field::new(column.name_at(offset), column.cell_type(), true))
        });
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    /// Consecutive runs of rows, each of about so many cells. Long cells, as the first rows show them, count for several.
    pub(crate) fn bands(&self, cells: usize) -> Vec<Range<usize>> {
        let first = self.rows.min(64);
        let size = |column: &Arc<Column>| column.slice(0..first).ok()?.to_data().get_slice_memory_size().ok();
        let singles = self.columns.iter().filter(|column| column.shape == Shape::Single);
        let bytes = singles.filter_map(size).sum::<usize>() / first.max(1);
        runs(self.rows, (cells / self.width().max(bytes / 16).max(1)).clamp(64, 1 << 16))
    }

    /// Some rows, in the types of [`Self::schema`].
    pub(crate) fn batch(&self, schema: &SchemaRef, rows: Range<usize>) -> Result<RecordBatch> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let mut arrays = Vec::with_capacity(self.width());
        for column in &self.columns {
            let cells = column.typed_slice(rows.clone())?;
            for offset in 0..column.width() {
                arrays.push(matrix::column_of(&cells, column.shape, offset)?);
            }
        }
        Ok(RecordBatch::try_new_with_options(schema.clone(), arrays, &options)?)
    }

    /// The columns as they are held: a matrix is one entry.
    pub(crate) fn held(&self) -> &[Arc<Column>] {
        &self.columns
    }

    /// The table's matrix, and the number of its first column.
    pub(crate) fn matrix(&self) -> Option<(&Arc<Column>, usize)> {
        let index = self.columns.iter().position(|column| column.shape != Shape::Single)?;
        Some((&self.columns[index], self.starts[index]))
    }

    /// What holds a column, and the column's offset in it.
    pub(crate) fn locate(&self, column: usize) -> (&Arc<Column>, usize) {
        let (index, offset) = locate(&self.starts, column);
        (&self.columns[index], offset)
    }

    pub(crate) fn single(&self, column: usize) -> Result<Arc<Column>> {
        let (held, offset) = self.locate(column);
        held.single(offset)
    }

    pub(crate) fn rebuilt(&self, columns: Vec<Arc<Column>>) -> Self {
        Self::new(&self.source, self.rows, columns, self.origin.clone())
    }

    fn fitting(&self, name: &str, cells: ArrayRef) -> Result<Arc<Column>> {
        Column::of_length(&self.source, name.to_owned(), vec![cells], self.rows).map(Arc::new)
    }

    /// The columns without the named one, and where it was. Taking one out of a matrix splits the matrix.
    fn removing(&self, name: &str) -> Result<(Vec<Arc<Column>>, Option<usize>)> {
        let mut columns = self.columns.clone();
        let Some(column) = self.find(name) else { return Ok((columns, None)) };
        let (index, removed) = locate(&self.starts, column);
        let held = &self.columns[index];
        let others = (0..held.width()).into_par_iter().filter(|&offset| offset != removed);
        columns.splice(index..=index, others.map(|offset| held.single(offset)).collect::<Result<Vec<_>>>()?);
        Ok((columns, Some(index + removed)))
    }
}

/// `0..total` cut into runs of `length`.
pub(crate) fn runs(total: usize, length: usize) -> Vec<Range<usize>> {
    (0..total).step_by(length).map(|start| start..total.min(start.saturating_add(length))).collect()
}

/// Where each of some consecutive pieces starts, and then where the last ends.
pub(crate) fn running_totals(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |total, length| {
        *total += length;
        Some(*total)
    });
    std::iter::once(0).chain(ends).collect()
}

/// The piece that holds a position, and the offset in it, given the pieces' [`running_totals`].
pub(crate) fn locate(starts: &[usize], position: usize) -> (usize, usize) {
    let index = starts.partition_point(|&start| start <= position) - 1;
    (index, position - starts[index])
}

/// The pieces that a range touches, each with the part of it that is touched.
pub(crate) fn overlaps(starts: &[usize], range: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let Range { start, end } = range;
    (locate(starts, start).0..starts.len() - 1).take_while(move |&index| starts[index] < end).map(
        move |index| {
            let base = starts[index];
            (index, start.max(base) - base..end.min(starts[index + 1]) - base)
        },
    )
}
