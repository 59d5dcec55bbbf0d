//! Making a table from arrays in memory, or from other tables.

use std::sync::Arc;

use arrow_array::{ArrayRef, ArrowPrimitiveType, NullArray, PrimitiveArray, RecordBatch, types};
use arrow_buffer::ArrowNativeType;
use arrow_schema::Schema;
use askless_core::Storage;
use bytemuck::Pod;
use foldhash::HashMap;

use super::matrix::{self, SparseRows};
use super::{Chunk, Column, Origin, Positions, Shape, Table, names};
use crate::{Error, Result, limits, memory};

/// A type of number that a matrix can hold.
pub trait Element: Pod + ArrowNativeType {
    /// The same type in Arrow.
    type Arrow: ArrowPrimitiveType<Native = Self>;
}

macro_rules! elements {
    ($($native:ty => $arrow:ident),*) => { $(impl Element for $native { type Arrow = types::$arrow; })* };
}
elements!(f32 => Float32Type, f64 => Float64Type);
elements!(i8 => Int8Type, i16 => Int16Type, i32 => Int32Type, i64 => Int64Type);
elements!(u8 => UInt8Type, u16 => UInt16Type, u32 => UInt32Type, u64 => UInt64Type);

impl Table {
    /// A table over Arrow batches, which keep their types. `source` names it in messages.
    pub fn from_arrow(source: &str, schema: &Schema, batches: &[RecordBatch]) -> Result<Self> {
        if batches.iter().any(|batch| batch.num_columns() != schema.fields().len()) {
            return Err(Error::shape(source, "a batch has other columns than the schema"));
        }
        let columns = schema.fields().iter().enumerate().map(|(index, field)| {
            let mut arrays: Vec<_> = batches.iter().map(|batch| batch.column(index).clone()).collect();
            if arrays.is_empty() {
                arrays.push(arrow_array::new_empty_array(field.data_type()));
            }
            (field.name().clone(), arrays)
        });
        Self::from_chunks(source, columns.collect())
    }

    /// A table of named arrays of one length.
    pub fn from_columns(source: &str, columns: Vec<(String, ArrayRef)>) -> Result<Self> {
        Self::from_chunks(source, columns.into_iter().map(|(name, array)| (name, vec![array])).collect())
    }

    /// A table over a matrix whose values come row after row. They are not copied. NaN is a blank.
    pub fn from_matrix<T: Element>(
        source: &str,
        values: Storage<T>,
        rows: usize,
        columns: usize,
    ) -> Result<Self> {
        let values = PrimitiveArray::<T::Arrow>::new(memory::borrowed(values).into(), None);
        Self::from_values(source, Arc::new(values), rows, columns)
    }

    /// A table over a matrix in compressed sparse rows, whose indices ascend in each row. Nothing is copied.
    pub fn from_sparse(
        source: &str,
        starts: Storage<u64>,
        indices: Storage<u32>,
        values: Storage<f32>,
        columns: usize,
    ) -> Result<Self> {
        Error::check_limit(source, columns, limits::SPARSE_COLUMNS, "columns")?;
        askless_core::Sparse::new(starts.clone(), indices.clone(), values.clone(), columns)
            .map_err(|cause| Error::shape(source, cause.to_string()))?;
        let matrix = SparseRows {
            starts: memory::borrowed(starts).into(),
            indices: memory::borrowed(indices).into(),
            values: memory::borrowed(values).into(),
        };
        Self::of_matrix(source, matrix.into_array()?, Shape::Sparse(columns))
    }

    /// The rows of several tables, one after another. Nothing is copied.
    ///
    /// Columns are joined by their exact names, and are blank in the rows of a table that lacks them.
    /// [`conformed`](Self::conformed) prepares a table to follow another.
    pub fn concat(tables: &[Self]) -> Result<Self> {
        let (first, rest) =
            tables.split_first().ok_or_else(|| Error::NoRows { file: "the pool".to_owned() })?;
        if rest.is_empty() {
            return Ok(first.clone());
        }
        let shape = |table: &Self| table.matrix().map(|(matrix, _)| matrix.shape);
        if let Some(other) = rest.iter().find(|other| shape(other) != shape(first)) {
            return Err(Error::shape(
                other.source(),
                format!("its columns are not those of {}", first.source),
            ));
        }
        let mut joined: Vec<(&Column, Vec<Option<&Column>>)> = Vec::new();
        let mut positions = HashMap::default();
        for (index, table) in tables.iter().enumerate() {
            for column in &table.columns {
                let position = *positions.entry(&column.name).or_insert_with(|| {
                    joined.push((column, vec![None; tables.len()]));
                    joined.len() - 1
                });
                joined[position].1[index] = Some(column);
            }
        }
        let columns = joined.into_iter().map(|(model, pieces)| {
            let chunks = pieces.into_iter().zip(tables).flat_map(|(piece, table)| match piece {
                Some(column) => column.chunks.clone(),
                None => vec![Chunk::Ready(Arc::new(NullArray::new(table.rows)))],
            });
            Arc::new(Column::new(model.name.clone(), model.shape, chunks.collect()))
        });
        let rows = tables.iter().map(Self::rows).sum();
        Error::check_limit(&first.source, rows, limits::ROWS, "rows")?;
        Ok(Self::new(&first.source, rows, columns.collect(), Origin::default()))
    }

    pub(crate) fn from_chunks(source: &str, columns: Vec<(String, Vec<ArrayRef>)>) -> Result<Self> {
        Error::check_limit(source, columns.len(), limits::COLUMNS, "columns")?;
        let rows = columns.first().map_or(0, |(_, arrays)| arrays.iter().map(|array| array.len()).sum());
        Error::check_limit(source, rows, limits::ROWS, "rows")?;
        let (names, repeated) = names::distinct(columns.iter().map(|(name, _)| name.as_str()));
        let columns = names
            .into_iter()
            .zip(columns)
            .map(|(name, (_, arrays))| Column::of_length(source, name, arrays, rows).map(Arc::new));
        let notes = repeated.first().map(|name| {
            format!("{source}: more than one column is named {name:?}; the later ones are numbered, as in \"{name}.1\"")
        });
        let origin = Origin { notes: notes.into_iter().collect(), repeated, ..Origin::default() };
        Ok(Self::new(source, rows, columns.collect::<Result<_>>()?, origin))
    }

    /// A table whose rows start at these lines of a text file.
    pub(crate) fn from_lines(
        source: &str,
        columns: Vec<(String, ArrayRef)>,
        lines: Vec<usize>,
    ) -> Result<Self> {
        let mut table = Self::from_columns(source, columns)?;
        table.origin.positions = Positions::lines(lines);
        Ok(table)
    }

    pub(crate) fn from_values(source: &str, values: ArrayRef, rows: usize, columns: usize) -> Result<Self> {
        Error::check_limit(source, columns, limits::COLUMNS, "columns")?;
        if columns == 0 || rows.checked_mul(columns) != Some(values.len()) {
            let problem =
                format!("{} values do not make a table of {rows} rows and {columns} columns", values.len());
            return Err(Error::shape(source, problem));
        }
        Self::of_matrix(source, matrix::dense(values, columns)?, Shape::Dense(columns))
    }

    fn of_matrix(source: &str, matrix: ArrayRef, shape: Shape) -> Result<Self> {
        let rows = matrix.len();
        Error::check_limit(source, rows, limits::ROWS, "rows")?;
        let columns = vec![Arc::new(Column::of(String::new(), shape, vec![matrix]))];
        Ok(Self::new(source, rows, columns, Origin { unnamed: true, ..Origin::default() }))
    }
}
