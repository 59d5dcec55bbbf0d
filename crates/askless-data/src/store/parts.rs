//! A pool as immutable Arrow IPC files, mapped into memory.
//!
//! A part is cut into small batches, and Arrow checks one only when its cells are first needed. So ten rows of
//! a million cost ten batches, and a damaged file is an error rather than a crash.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::writer::FileWriter;
use arrow_ipc::{Block, MetadataVersion};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use crate::table::{Chunk, Column, Origin, Shape, runs};
use crate::{Error, Result, Table, memory, write_atomically};

const BATCH_ROWS: usize = 2048;

/// Decoding any column walks a batch's list of all, so the columns are decoded in at most this many groups.
const GROUPS: usize = 32;

/// Keys of the schema's metadata.
const ROWS: &str = "askless.rows";
const ROWS_IN_BATCH: &str = "askless.rows_in_batch";
/// Keys of a matrix's metadata, whose value is its width.
const DENSE: &str = "askless.dense";
const SPARSE: &str = "askless.sparse";

/// Writes a table as one part of a pool. It has reached the disk when this returns.
pub fn write_part(table: &Table, path: &Path) -> Result<()> {
    write_atomically(path, true, |file| stream_part(table, file))
}

/// Writes the same bytes to any destination.
pub fn stream_part(table: &Table, out: impl io::Write) -> io::Result<()> {
    // A matrix stays in one piece, so that models can scan it where it lies.
    let rows_in_batch = if table.matrix().is_some() { table.rows().max(1) } else { BATCH_ROWS };
    let columns = table.held().iter().map(|column| match column.data_type {
        // The format allows a column one dictionary for the whole file.
        DataType::Dictionary(..) => {
            let whole = column.typed_slice(0..table.rows())?;
            Ok(Arc::new(Column::of(column.name.clone(), column.shape, vec![whole])))
        }
        _ => Ok(column.clone()),
    });
    let columns = columns.collect::<Result<Vec<_>>>().map_err(io::Error::other)?;
    let sizes = [(ROWS, table.rows()), (ROWS_IN_BATCH, rows_in_batch)];
    let fields: Vec<_> = columns.iter().map(|column| field(column)).collect();
    let schema = Arc::new(Schema::new(fields).with_metadata(metadata(&sizes)));
    let batch = |rows: std::ops::Range<usize>| {
        let arrays = columns.iter().map(|column| column.typed_slice(rows.clone())).collect::<Result<_>>()?;
        Result::Ok(RecordBatch::try_new(schema.clone(), arrays)?)
    };
    let failed = |error| match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    };
    let mut writer = FileWriter::try_new(BufWriter::with_capacity(1 << 20, out), &schema).map_err(failed)?;
    for rows in runs(table.rows(), rows_in_batch) {
        writer.write(&batch(rows).map_err(io::Error::other)?).map_err(failed)?;
    }
    writer.finish().map_err(failed)
}

/// The parts at these paths as one table, named `source`. No cell is read.
pub fn open_parts(source: &str, paths: &[PathBuf]) -> Result<Table> {
    let tables = paths.iter().map(|path| {
        let bytes = File::open(path).and_then(|file| memory::mapped(&file)).map_err(Error::io(path))?;
        let part = Part::new(path, bytes).ok_or_else(|| damaged(path, "it is cut short or damaged"))?;
        Ok(Arc::new(part).table(source))
    });
    Table::concat(&tables.collect::<Result<Vec<_>>>()?)
}

fn metadata(entries: &[(&str, usize)]) -> std::collections::HashMap<String, String> {
    entries.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

fn field(column: &Column) -> Field {
    let field = Field::new(&column.name, column.data_type.clone(), true);
    match column.shape {
        Shape::Single => field,
        Shape::Dense(width) => field.with_metadata(metadata(&[(DENSE, width)])),
        Shape::Sparse(width) => field.with_metadata(metadata(&[(SPARSE, width)])),
    }
}

fn shape(field: &Field) -> Shape {
    let width = |key| field.metadata().get(key)?.parse().ok();
    width(DENSE).map(Shape::Dense).or_else(|| width(SPARSE).map(Shape::Sparse)).unwrap_or(Shape::Single)
}

fn damaged(path: &Path, cause: impl fmt::Display) -> Error {
    Error::unreadable(&path.display().to_string(), "a part of the pool", cause)
}

/// One mapped file.
#[derive(Debug)]
pub(crate) struct Part {
    path: PathBuf,
    bytes: Buffer,
    schema: SchemaRef,
    version: MetadataVersion,
    rows: usize,
    rows_in_batch: usize,
    dictionaries: Vec<Block>,
    batches: Vec<Block>,
    columns_in_group: usize,
    /// For each group of columns, its decoder and its cells in each batch.
    groups: Vec<(Lazy<FileDecoder>, Vec<Lazy<RecordBatch>>)>,
}

type Lazy<T> = OnceLock<std::result::Result<Box<T>, String>>;

impl Part {
    fn new(path: &Path, bytes: Buffer) -> Option<Self> {
        let (rest, trailer) = bytes.split_last_chunk()?;
        let footer_start = rest.len().checked_sub(read_footer_length(*trailer).ok()?)?;
        let footer = arrow_ipc::root_as_footer(&rest[footer_start..]).ok()?;
        let schema = Arc::new(arrow_ipc::convert::try_fb_to_schema(footer.schema()?).ok()?);
        let size = |key| schema.metadata().get(key)?.parse::<usize>().ok();
        let (rows, rows_in_batch) = (size(ROWS)?, size(ROWS_IN_BATCH).filter(|&rows| rows > 0)?);
        let batches: Vec<Block> = footer.recordBatches()?.iter().copied().collect();
        let dictionaries = footer.dictionaries().iter().flatten().copied().collect();
        let columns_in_group = schema.fields().len().div_ceil(GROUPS).max(1);
        let group = |_| (OnceLock::new(), batches.iter().map(|_| OnceLock::new()).collect());
        let groups = schema.fields().chunks(columns_in_group).map(group).collect();
        let (path, version) = (path.to_owned(), footer.version());
        (batches.len() == rows.div_ceil(rows_in_batch)).then_some(Self {
            path,
            bytes,
            schema,
            version,
            rows,
            rows_in_batch,
            dictionaries,
            batches,
            columns_in_group,
            groups,
        })
    }

    fn table(self: Arc<Self>, source: &str) -> Table {
        let columns = self.schema.fields().iter().enumerate().map(|(column, field)| {
            let stored =
                (0..self.batches.len()).map(|batch| Chunk::Stored { part: self.clone(), batch, column });
            let chunks = match self.rows {
                0 => vec![Chunk::Ready(arrow_array::new_empty_array(field.data_type()))],
                _ => stored.collect(),
            };
            Arc::new(Column::new(field.name().clone(), shape(field), chunks))
        });
        Table::new(source, self.rows, columns.collect(), Origin::default())
    }

    pub fn rows_in(&self, batch: usize) -> usize {
        self.rows_in_batch.min(self.rows - batch * self.rows_in_batch)
    }

    pub fn data_type(&self, column: usize) -> &DataType {
        self.schema.field(column).data_type()
    }

    pub fn array(&self, batch: usize, column: usize) -> Result<ArrayRef> {
        let group = column / self.columns_in_group;
        let (decoder, batches) = &self.groups[group];
        let decoder = self.once(decoder, || self.decoder(group))?;
        let cells = self.once(&batches[batch], || {
            let block = &self.batches[batch];
            let cells = decoder.read_record_batch(block, &self.block(block)?)?;
            cells.filter(|cells| cells.num_rows() == self.rows_in(batch)).ok_or_else(misplaced)
        })?;
        Ok(cells.column(column % self.columns_in_group).clone())
    }

    fn once<'a, T>(&self, lazy: &'a Lazy<T>, make: impl FnOnce() -> ArrowResult<T>) -> Result<&'a T> {
        let made = lazy.get_or_init(|| make().map(Box::new).map_err(|cause| cause.to_string()));
        made.as_deref().map_err(|cause| damaged(&self.path, cause))
    }

    fn decoder(&self, group: usize) -> ArrowResult<FileDecoder> {
        let columns = (group * self.columns_in_group..self.schema.fields().len()).take(self.columns_in_group);
        let mut decoder =
            FileDecoder::new(self.schema.clone(), self.version).with_projection(columns.collect());
        for block in &self.dictionaries {
            decoder.read_dictionary(block, &self.block(block)?)?;
        }
        Ok(decoder)
    }

    fn block(&self, block: &Block) -> ArrowResult<Buffer> {
        let range = || {
            let start = usize::try_from(block.offset()).ok()?;
            let head = usize::try_from(block.metaDataLength()).ok().filter(|&head| head >= 8)?;
            let length = head.checked_add(block.bodyLength().try_into().ok()?)?;
            (start.checked_add(length)? <= self.bytes.len())
                .then(|| self.bytes.slice_with_length(start, length))
        };
        range().ok_or_else(misplaced)
    }
}

type ArrowResult<T> = std::result::Result<T, ArrowError>;

fn misplaced() -> ArrowError {
    ArrowError::IpcError("a batch is not what the file's index says".to_owned())
}
