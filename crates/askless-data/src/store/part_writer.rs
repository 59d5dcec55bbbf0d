//! Writing a table as a part, all at once or piece by piece.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use super::part::{BATCHES, DENSE, SPARSE};
use super::scratch::Scratch;
use crate::table::{Column, Shape, runs};
use crate::{Result, Table, write_atomically};

/// The most rows in a batch, which is the least that is checked to read one of them.
const BATCH_ROWS: usize = 4096;

/// Writes a table as one part of a pool. It has reached the disk when this returns.
pub fn write_part(table: &Table, path: &Path) -> Result<()> {
    match table.whole_part().and_then(|part| part.scratch.as_ref()) {
        Some(spooled) => spooled.keep(path, true),
        None => write_atomically(path, true, |file| stream_part(table, file)),
    }
}

/// A part that has reached the disk and has no name yet, so that nothing is left if it is never placed.
pub struct Draft(Scratch);

impl Draft {
    /// Writes a table for a place in this folder, which need not exist yet. After any failure there is none.
    pub fn new(table: &Table, folder: &Path) -> Option<Self> {
        let write = || Scratch::near(folder).filter(|scratch| stream_part(table, &*scratch.file).is_ok());
        let scratch = table.whole_part().and_then(|part| part.scratch.clone()).or_else(write)?;
        scratch.file.sync_all().ok().map(|()| Self(scratch))
    }

    /// Gives the part its name, and says whether that has reached the disk.
    pub fn place(&self, path: &Path) -> bool {
        self.0.keep(path, true).is_ok()
    }
}

/// Writes the bytes of a part to any destination.
pub(crate) fn stream_part(table: &Table, out: impl Write) -> io::Result<()> {
    let columns = table.held().iter().map(|column| match column.data_type {
        // The format allows a column one dictionary for the whole file.
        DataType::Dictionary(..) => {
            let whole = column.typed_slice(0..table.rows())?;
            Ok(Arc::new(Column::of(column.name.clone(), column.shape, vec![whole])))
        }
        _ => Ok(column.clone()),
    });
    let table = table.rebuilt(columns.collect::<Result<_>>().map_err(io::Error::other)?);
    let mut writer = PartWriter::new(schema(&table), out)?;
    writer.write(&table)?;
    writer.finish()
}

pub(super) struct PartWriter<W: Write> {
    writer: FileWriter<BufWriter<W>>,
    /// The rows in each batch.
    batches: Vec<String>,
}

impl<W: Write> PartWriter<W> {
    pub fn new(schema: SchemaRef, out: W) -> io::Result<Self> {
        let writer = FileWriter::try_new(BufWriter::with_capacity(1 << 20, out), &schema).map_err(failed)?;
        Ok(Self { writer, batches: Vec::new() })
    }

    pub fn schema(&self) -> &SchemaRef {
        self.writer.schema()
    }

    /// Adds the rows of a table that has the [`schema`].
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        // A matrix stays in one piece, so that models can scan it where it lies.
        let (pieces, length) = match table.held().first() {
            Some(first) if table.matrix().is_none() => (first.spans().collect(), BATCH_ROWS),
            _ => (runs(table.rows(), usize::MAX), usize::MAX),
        };
        for piece in pieces {
            for rows in runs(piece.len(), length) {
                let rows = piece.start + rows.start..piece.start + rows.end;
                let arrays = table.held().iter().map(|column| column.typed_slice(rows.clone()));
                let arrays = arrays.collect::<Result<_>>().map_err(io::Error::other)?;
                let batch = RecordBatch::try_new(self.schema().clone(), arrays).map_err(failed)?;
                self.writer.write(&batch).map_err(failed)?;
                self.batches.push(rows.len().to_string());
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.write_metadata(BATCHES, self.batches.join(" "));
        self.writer.finish().map_err(failed)
    }
}

/// A field for each column, or for a whole matrix.
pub(super) fn schema(table: &Table) -> SchemaRef {
    let field = |column: &Arc<Column>| {
        let field = Field::new(&column.name, column.data_type.clone(), true);
        let key = match column.shape {
            Shape::Single => return field,
            Shape::Dense(_) => DENSE,
            Shape::Sparse(_) => SPARSE,
        };
        field.with_metadata(std::collections::HashMap::from([(key.to_owned(), column.width().to_string())]))
    };
    Arc::new(Schema::new(table.held().iter().map(field).collect::<Vec<_>>()))
}

fn failed(error: ArrowError) -> io::Error {
    if let ArrowError::IoError(_, cause) = error { cause } else { io::Error::other(error) }
}
