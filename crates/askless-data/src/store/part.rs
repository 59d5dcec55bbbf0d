//! A pool as immutable Arrow IPC files, mapped into memory.
//!
//! A part is cut into small batches, and Arrow checks one only when its cells are first needed. So ten rows of
//! a million cost ten batches, and a damaged file is an error rather than a crash.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{Block, MetadataVersion};
use arrow_schema::{ArrowError, DataType, Field, SchemaRef};

use super::scratch::Scratch;
use crate::table::{Chunk, Column, Origin, Shape};
use crate::{Error, Result, Table, memory};

/// Decoding any column walks a batch's list of all, so the columns are decoded in at most this many groups.
const GROUPS: usize = 32;

/// The key in the footer's metadata whose value is the number of rows in each batch, with spaces between.
pub(super) const BATCHES: &str = "askless.batches";
/// Keys of a matrix's metadata, whose value is its width.
pub(super) const DENSE: &str = "askless.dense";
pub(super) const SPARSE: &str = "askless.sparse";

/// The parts at these paths as one table, named `source`. No cell is read.
pub fn open_parts(source: &str, paths: &[PathBuf]) -> Result<Table> {
    let tables = paths.iter().map(|path| {
        let bytes = File::open(path).and_then(|file| memory::mapped(&file)).map_err(Error::io(path))?;
        Ok(Part::new(path, bytes)?.table(source))
    });
    Table::concat(&tables.collect::<Result<Vec<_>>>()?)
}

impl Table {
    /// The part of which this table is all the rows and columns, and nothing else.
    pub(super) fn whole_part(&self) -> Option<&Part> {
        let Chunk::Stored { part, .. } = self.held().first()?.chunks.first()? else { return None };
        let is_whole = |(position, held): (usize, &Arc<Column>)| {
            let is_next = |(next, chunk): (usize, &Chunk)| {
                matches!(chunk, Chunk::Stored { part: own, batch, column }
                    if Arc::ptr_eq(own, part) && (*batch, *column) == (next, position))
            };
            held.chunks.len() == part.batches.len()
                && held.chunks.iter().enumerate().all(is_next)
                && held.name == *part.schema.field(position).name()
        };
        let is_as_wide = self.held().len() == part.schema.fields().len();
        (is_as_wide && self.held().iter().enumerate().all(is_whole)).then_some(part)
    }
}

fn shape(field: &Field) -> Shape {
    let width = |key| field.metadata().get(key)?.parse().ok();
    width(DENSE).map(Shape::Dense).or_else(|| width(SPARSE).map(Shape::Sparse)).unwrap_or(Shape::Single)
}

/// Whether a field's type is one that its shape can have. All that reads a matrix relies on that.
fn is_sound(field: &Field) -> bool {
    match (shape(field), field.data_type()) {
        // Arrow loses count of the rows of a type that takes no room.
        (Shape::Single, DataType::FixedSizeList(_, width) | DataType::FixedSizeBinary(width)) => *width > 0,
        (Shape::Single, _) => true,
        (Shape::Dense(width), DataType::FixedSizeList(cell, own)) => {
            width > 0 && usize::try_from(*own) == Ok(width) && cell.data_type().is_numeric()
        }
        (Shape::Sparse(_), DataType::LargeList(entry)) => {
            matches!(entry.data_type(), DataType::Struct(fields)
                if fields.iter().map(|field| field.data_type()).eq(&[DataType::UInt32, DataType::Float32]))
        }
        _ => false,
    }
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
    /// The file, if it has no name.
    pub(super) scratch: Option<Scratch>,
    /// The rows in each batch.
    lengths: Vec<usize>,
    dictionaries: Vec<Block>,
    batches: Vec<Block>,
    columns_in_group: usize,
    /// For each group of columns, its decoder and its cells in each batch.
    groups: Vec<(Lazy<FileDecoder>, Vec<Lazy<RecordBatch>>)>,
}

type Lazy<T> = OnceLock<std::result::Result<Box<T>, String>>;

impl Part {
    pub fn new(path: &Path, bytes: Buffer) -> Result<Self> {
        Self::of_footer(path, bytes).ok_or_else(|| damaged(path, "it is cut short or damaged"))
    }

    fn of_footer(path: &Path, bytes: Buffer) -> Option<Self> {
        let (rest, trailer) = bytes.split_last_chunk()?;
        let footer_start = rest.len().checked_sub(read_footer_length(*trailer).ok()?)?;
        let footer = arrow_ipc::root_as_footer(&rest[footer_start..]).ok()?;
        let schema = Arc::new(arrow_ipc::convert::try_fb_to_schema(footer.schema()?).ok()?);
        let lengths = footer.custom_metadata()?.iter().find(|entry| entry.key() == Some(BATCHES))?.value()?;
        let length = |word: &str| Some(word.parse::<u32>().ok()? as usize);
        let lengths: Vec<_> = lengths.split_whitespace().map(length).collect::<Option<_>>()?;
        let batches: Vec<Block> = footer.recordBatches()?.iter().copied().collect();
        let dictionaries = footer.dictionaries().iter().flatten().copied().collect();
        let columns_in_group = schema.fields().len().div_ceil(GROUPS).max(1);
        let group = |_| (OnceLock::new(), batches.iter().map(|_| OnceLock::new()).collect());
        let groups = schema.fields().chunks(columns_in_group).map(group).collect();
        let (path, version) = (path.to_owned(), footer.version());
        (batches.len() == lengths.len() && schema.fields().iter().all(|field| is_sound(field))).then_some(
            Self {
                path,
                bytes,
                schema,
                version,
                scratch: None,
                lengths,
                dictionaries,
                batches,
                columns_in_group,
                groups,
            },
        )
    }

    pub fn table(self, source: &str) -> Table {
        let part = Arc::new(self);
        let columns = part.schema.fields().iter().enumerate().map(|(column, field)| {
            let stored = |batch| Chunk::Stored { part: part.clone(), batch, column };
            let chunks = match part.batches.len() {
                0 => vec![Chunk::Ready(arrow_array::new_empty_array(field.data_type()))],
                batches => (0..batches).map(stored).collect(),
            };
            Arc::new(Column::new(field.name().clone(), shape(field), chunks))
        });
        Table::new(source, part.lengths.iter().sum(), columns.collect(), Origin::default())
    }

    pub fn rows_in(&self, batch: usize) -> usize {
        self.lengths[batch]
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
