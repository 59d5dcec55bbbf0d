//! One column as `f64`, read a tile at a time from wherever its cells lie.
//!
//! A matrix's column is a stride through it. Every caller visits all columns for a few rows before moving
//! on, so a matrix is read once, in order, and is never transposed.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{self, ArrowPrimitiveType};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use bytemuck::Pod;
use rayon::prelude::*;

use crate::table::matrix::{self, SparseBuilder, SparseRows};
use crate::table::{Shape, overlaps, running_totals, runs};
use crate::{Result, memory};

/// Rows in a tile.
pub(crate) const TILE: usize = 256;

#[derive(Clone, Debug)]
enum Piece {
    Strided { values: ArrayRef, stride: usize, offset: usize },
    Sparse { matrix: SparseRows, column: usize },
}

/// A column of numbers, in which NaN is a blank. So is an infinity, which no model can use.
#[derive(Clone, Debug)]
pub(crate) struct Numbers {
    pieces: Vec<Piece>,
    starts: Vec<usize>,
}

impl Numbers {
    /// The column at `offset` in arrays of the given shape and of any numeric type.
    pub fn new(arrays: &[ArrayRef], shape: Shape, offset: usize) -> Result<Self> {
        let pieces = arrays.iter().map(|array| {
            Ok(match shape {
                Shape::Single => Piece::Strided { values: readable(array)?, stride: 1, offset: 0 },
                Shape::Dense(stride) => {
                    Piece::Strided { values: matrix::dense_values(array).clone(), stride, offset }
                }
                Shape::Sparse(_) => Piece::Sparse { matrix: SparseRows::of(array), column: offset },
            })
        });
        let starts = running_totals(arrays.iter().map(|array| array.len()));
        Ok(Self { pieces: pieces.collect::<Result<_>>()?, starts })
    }

    pub fn rows(&self) -> usize {
        self.starts[self.pieces.len()]
    }

    /// Fills `out` with the rows from `start` on.
    pub fn read(&self, start: usize, mut out: &mut [f64]) {
        for (piece, rows) in overlaps(&self.starts, start..start + out.len()) {
            let (here, rest) = out.split_at_mut(rows.len());
            self.pieces[piece].read(rows, 1, here);
            out = rest;
        }
    }

    /// The values of every `step`th row.
    pub fn every(&self, step: usize) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.rows().div_ceil(step));
        for (piece, span) in self.pieces.iter().zip(self.starts.windows(2)) {
            let rows = span[0].next_multiple_of(step) - span[0]..span[1] - span[0];
            let filled = values.len();
            values.resize(filled + rows.len().div_ceil(step), 0.0);
            piece.read(rows, step, &mut values[filled..]);
        }
        values
    }

    /// The values in order, read only as far as they are wanted.
    pub fn iter(&self) -> impl Iterator<Item = f64> {
        (0..self.rows()).step_by(TILE).flat_map(|start| {
            let mut tile = vec![0.0; TILE.min(self.rows() - start)];
            self.read(start, &mut tile);
            tile
        })
    }
}

impl Piece {
    /// Fills `out` from every `step`th of the rows.
    fn read(&self, rows: Range<usize>, step: usize, out: &mut [f64]) {
        match self {
            _ if out.is_empty() => {}
            Self::Strided { values, stride, offset } => {
                let (first, stride) = (rows.start * stride + offset, step * stride);
                macro_rules! read_as {
                    ($($name:ident: $arrow:ident),*) => {
                        match values.data_type() {
                            $(DataType::$name => strided::<types::$arrow>(values, first, stride, out, |x| x as f64),)*
                            _ => strided::<types::Float64Type>(values, first, stride, out, |x| x),
                        }
                    };
                }
                read_as!(
                    Float32: Float32Type, Int8: Int8Type, Int16: Int16Type, Int32: Int32Type, Int64: Int64Type,
                    UInt8: UInt8Type, UInt16: UInt16Type, UInt32: UInt32Type, UInt64: UInt64Type
                );
            }
            Self::Sparse { matrix, column } => {
                for (slot, row) in out.iter_mut().zip(rows.step_by(step)) {
                    *slot = finite(matrix.get(row, *column).into());
                }
            }
        }
    }
}

/// The array itself if [`Piece::read`] knows its type, and otherwise a copy in `f64`.
fn readable(array: &ArrayRef) -> Result<ArrayRef> {
    let known =
        array.data_type().is_integer() || matches!(array.data_type(), DataType::Float32 | DataType::Float64);
    Ok(if known { array.clone() } else { arrow_cast::cast(array, &DataType::Float64)? })
}

fn strided<T: ArrowPrimitiveType>(
    array: &ArrayRef,
    first: usize,
    stride: usize,
    out: &mut [f64],
    widen: impl Fn(T::Native) -> f64,
) {
    let values = &array.as_primitive::<T>().values()[first..];
    for (index, slot) in out.iter_mut().enumerate() {
        *slot = finite(widen(values[index * stride]));
    }
    if let Some(nulls) = array.nulls() {
        let blanks = out.iter_mut().enumerate().filter(|(index, _)| nulls.is_null(first + index * stride));
        blanks.for_each(|(_, slot)| *slot = f64::NAN);
    }
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

/// The columns side by side, row after row, with `convert(column)` applied to each column's values.
pub(crate) fn dense<T: Pod + Send, Convert: Fn(f64) -> T>(
    columns: &[&Numbers],
    convert: impl Fn(usize) -> Convert + Sync,
) -> Result<Buffer> {
    let width = columns.len();
    memory::filled(columns.first().map_or(0, |column| column.rows()) * width, |all: &mut [T]| {
        all.par_chunks_mut(TILE * width.max(1)).enumerate().for_each(|(tile, out)| {
            let values = &mut [0.0; TILE][..out.len() / width];
            for (column, numbers) in columns.iter().enumerate() {
                numbers.read(tile * TILE, values);
                let (convert, rows) = (convert(column), out.chunks_exact_mut(width));
                rows.zip(&*values).for_each(|(row, &value)| row[column] = convert(value));
            }
        });
    })
}

/// The columns side by side, without their zeros.
pub(crate) fn sparse(columns: &[&Numbers]) -> SparseRows {
    SparseBuilder::join(runs(columns.first().map_or(0, |column| column.rows()), TILE), |rows, builder| {
        let mut entries = vec![Vec::new(); rows.len()];
        let values = &mut [0.0; TILE][..rows.len()];
        for (column, numbers) in columns.iter().enumerate() {
            numbers.read(rows.start, values);
            let stored = entries.iter_mut().zip(&*values).filter(|(_, value)| **value != 0.0);
            stored.for_each(|(row, &value)| row.push((column, value as f32)));
        }
        entries.into_iter().for_each(|row| builder.push_row(row));
    })
}
