//! One column, or one whole matrix, as a run of Arrow arrays that need not share a type.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, new_empty_array, new_null_array};
use arrow_schema::DataType;
use rayon::prelude::*;

use super::{locate, matrix, names, overlaps, running_totals, to_text};
use crate::store::Part;
use crate::{Error, Result};

/// How many of the table's columns a [`Column`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Single,
    Dense(usize),
    Sparse(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Chunk {
    Ready(ArrayRef),
    /// Cells of a mapped part, which are checked when they are first needed.
    Stored {
        part: Arc<Part>,
        batch: usize,
        column: usize,
    },
}

impl Chunk {
    fn rows(&self) -> usize {
        match self {
            Self::Ready(array) => array.len(),
            Self::Stored { part, batch, .. } => part.rows_in(*batch),
        }
    }

    fn data_type(&self) -> &DataType {
        match self {
            Self::Ready(array) => array.data_type(),
            Self::Stored { part, column, .. } => part.data_type(*column),
        }
    }

    fn array(&self) -> Result<ArrayRef> {
        match self {
            Self::Ready(array) => Ok(array.clone()),
            Self::Stored { part, batch, column } => part.array(*batch, *column),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    pub shape: Shape,
    pub chunks: Vec<Chunk>,
    /// A type that can hold every chunk.
    pub data_type: DataType,
    starts: Vec<usize>,
}

impl Column {
    pub fn new(name: String, shape: Shape, chunks: Vec<Chunk>) -> Self {
        let starts = running_totals(chunks.iter().map(Chunk::rows));
        let data_type = common_type(shape, chunks.iter().map(Chunk::data_type));
        Self { name, shape, chunks, data_type, starts }
    }

    pub fn of(name: String, shape: Shape, arrays: Vec<ArrayRef>) -> Self {
        Self::new(name, shape, arrays.into_iter().map(Chunk::Ready).collect())
    }

    /// A caller's column, which must have the table's number of rows.
    pub fn of_length(source: &str, name: String, arrays: Vec<ArrayRef>, rows: usize) -> Result<Self> {
        let column = Self::of(name, Shape::Single, arrays);
        match column.starts[column.chunks.len()] {
            found if found == rows => Ok(column),
            found => {
                Err(Error::shape(source, format!("column {:?} has {found} rows, not {rows}", column.name)))
            }
        }
    }

    pub fn width(&self) -> usize {
        match self.shape {
            Shape::Single => 1,
            Shape::Dense(width) | Shape::Sparse(width) => width,
        }
    }

    pub fn name_at(&self, offset: usize) -> String {
        if self.shape == Shape::Single { self.name.clone() } else { names::generated(offset) }
    }

    /// The type of one cell.
    pub fn cell_type(&self) -> DataType {
        match (self.shape, &self.data_type) {
            (Shape::Dense(_), DataType::FixedSizeList(item, _)) => item.data_type().clone(),
            (Shape::Sparse(_), _) => DataType::Float32,
            (_, single) => single.clone(),
        }
    }

    pub fn arrays(&self) -> Result<Vec<ArrayRef>> {
        self.chunks.iter().map(Chunk::array).collect()
    }

    /// The rows of each chunk.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|ends| ends[0]..ends[1])
    }

    /// The size of the chunks that are not a part's.
    pub fn heap_bytes(&self) -> usize {
        let size =
            |chunk: &Chunk| if let Chunk::Ready(array) = chunk { array.get_array_memory_size() } else { 0 };
        self.chunks.iter().map(size).sum()
    }

    /// Some rows, in the chunks that hold them.
    pub fn narrowed(&self, rows: Range<usize>) -> Result<Self> {
        // A sparse matrix's entries must start where its arrays do.
        if rows.is_empty() || matches!(self.shape, Shape::Sparse(_)) {
            return self.take(&Vec::from_iter(rows));
        }
        let chunks = overlaps(&self.starts, rows).map(|(index, rows)| match &self.chunks[index] {
            whole if rows.len() == whole.rows() => Ok(whole.clone()),
            chunk => Ok(Chunk::Ready(chunk.array()?.slice(rows.start, rows.len()))),
        });
        let narrowed = Self::new(self.name.clone(), self.shape, chunks.collect::<Result<_>>()?);
        Ok(Self { data_type: self.data_type.clone(), ..narrowed })
    }

    /// One of the columns that this stands for, on its own.
    pub fn single(self: &Arc<Self>, offset: usize) -> Result<Arc<Self>> {
        if self.shape == Shape::Single {
            return Ok(self.clone());
        }
        let arrays = self.chunks.iter().map(|chunk| matrix::column_of(&chunk.array()?, self.shape, offset));
        Ok(Arc::new(Self::of(self.name_at(offset), Shape::Single, arrays.collect::<Result<_>>()?)))
    }

    /// Some rows in one array, whose type is the chunks' own if they agree.
    pub fn slice(&self, rows: Range<usize>) -> Result<ArrayRef> {
        let pieces = overlaps(&self.starts, rows)
            .map(|(index, rows)| Ok(self.chunks[index].array()?.slice(rows.start, rows.len())));
        match &self.alike(pieces.collect::<Result<_>>()?)?[..] {
            [] => Ok(new_empty_array(&self.data_type)),
            [only] => Ok(only.clone()),
            several => Ok(arrow_select::concat::concat(&borrow(several))?),
        }
    }

    /// Some rows in one array of the column's common type.
    pub fn typed_slice(&self, rows: Range<usize>) -> Result<ArrayRef> {
        convert(&self.slice(rows)?, &self.data_type)
    }

    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        let mut picks: Vec<_> = rows.iter().map(|&row| locate(&self.starts, row)).collect();
        let mut touched: Vec<_> = picks.iter().map(|&(chunk, _)| chunk).collect();
        touched.sort_unstable();
        touched.dedup();
        for (chunk, _) in &mut picks {
            *chunk = touched.partition_point(|other| other < chunk);
        }
        let arrays = touched.par_iter().map(|&chunk| self.chunks[chunk].array()).collect::<Result<_>>()?;
        let taken = match &self.alike(arrays)?[..] {
            [] => new_empty_array(&self.data_type),
            arrays => arrow_select::interleave::interleave(&borrow(arrays), &picks)?,
        };
        Ok(Self::of(self.name.clone(), self.shape, vec![taken]))
    }

    fn alike(&self, arrays: Vec<ArrayRef>) -> Result<Vec<ArrayRef>> {
        let common = common_type(self.shape, arrays.iter().map(|array| array.data_type()));
        arrays.iter().map(|array| convert(array, &common)).collect()
    }
}

/// The type that the chunks share. Where they differ, text loses nothing of a column, nor `f64` of a matrix.
fn common_type<'a>(shape: Shape, types: impl Iterator<Item = &'a DataType>) -> DataType {
    let mut types = types.filter(|data_type| !data_type.is_null());
    let Some(first) = types.next() else { return DataType::Null };
    match shape {
        _ if types.all(|other| other == first) => first.clone(),
        Shape::Dense(width) => matrix::dense_type(DataType::Float64, width),
        _ => DataType::Utf8,
    }
}

fn convert(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    match (array.data_type(), to) {
        (from, _) if from == to => Ok(array.clone()),
        (DataType::Null, _) => Ok(new_null_array(to, array.len())),
        (_, DataType::Utf8) => Ok(Arc::new(to_text(array)?)),
        _ => Ok(arrow_cast::cast(array, to)?),
    }
}

fn borrow(arrays: &[ArrayRef]) -> Vec<&dyn Array> {
    arrays.iter().map(AsRef::as_ref).collect()
}
