//! NumPy's `.npy` files of numbers, in either byte order and either memory order.

use std::io::Read;
use std::sync::Arc;

use arrow_array::{ArrayRef, PrimitiveArray, types};
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use memmap2::MmapMut;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;

use crate::{Error, Result, Table, memory};

/// Reads a file of `size` bytes. It is not mapped, because its owner may overwrite it at any time.
pub(super) fn read(source: &str, mut reader: impl Read, size: usize) -> Result<Table> {
    let unreadable = |cause: String| Error::unreadable(source, "a NumPy array", cause);
    let header = NpyHeader::from_reader(&mut reader).map_err(|cause| unreadable(cause.to_string()))?;
    let (rows, columns) = match *header.shape() {
        [rows] => (rows as usize, 1),
        [rows, columns] => (rows as usize, columns as usize),
        ref shape => {
            return Err(unreadable(format!("its shape is {shape:?}; reshape it to rows and columns")));
        }
    };
    let not_numbers = || unreadable(format!("it holds {}, not real numbers", header.dtype().descr()));
    let DType::Plain(element) = header.dtype() else { return Err(not_numbers()) };
    let width = element.size_field() as usize;
    let typed = constructor(element.type_char(), width).ok_or_else(not_numbers)?;

    let cut_short = || unreadable(format!("it is too short for {rows} rows of {columns} values"));
    let bytes = rows.saturating_mul(columns).saturating_mul(width);
    if bytes > size {
        return Err(cut_short());
    }
    let mut values = memory::zeroed(bytes)?;
    reader.read_exact(&mut values).map_err(|_| cut_short())?;
    if width > 1 && element.endianness() != Endianness::of_machine() {
        values.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran && bytes > 0 {
        values = by_rows(&values, rows, columns, width)?;
    }
    let mut values = typed(memory::buffer(values));
    if values.data_type() == &DataType::Float16 {
        values = arrow_cast::cast(&values, &DataType::Float32)?;
    }
    Table::from_values(source, values, rows, columns)
}

fn constructor(kind: TypeChar, width: usize) -> Option<fn(Buffer) -> ArrayRef> {
    fn array<T: types::ArrowPrimitiveType>(values: Buffer) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(values.into(), None))
    }
    Some(match (kind, width) {
        (TypeChar::Float, 2) => array::<types::Float16Type>,
        (TypeChar::Float, 4) => array::<types::Float32Type>,
        (TypeChar::Float, 8) => array::<types::Float64Type>,
        (TypeChar::Int, 1) => array::<types::Int8Type>,
        (TypeChar::Int, 2) => array::<types::Int16Type>,
        (TypeChar::Int, 4) => array::<types::Int32Type>,
        (TypeChar::Int, 8) => array::<types::Int64Type>,
        (TypeChar::Uint | TypeChar::Bool, 1) => array::<types::UInt8Type>,
        (TypeChar::Uint, 2) => array::<types::UInt16Type>,
        (TypeChar::Uint, 4) => array::<types::UInt32Type>,
        (TypeChar::Uint, 8) => array::<types::UInt64Type>,
        _ => return None,
    })
}

/// Values of `width` bytes that came column after column, put row after row.
fn by_rows(by_columns: &[u8], rows: usize, columns: usize, width: usize) -> Result<MmapMut> {
    const TILE: usize = 64;
    let mut values = memory::zeroed(by_columns.len())?;
    values.par_chunks_mut(TILE * columns * width).enumerate().for_each(|(tile, out)| {
        for column in 0..columns {
            let cells = by_columns[(column * rows + tile * TILE) * width..].chunks_exact(width);
            for (row, cell) in out.chunks_exact_mut(columns * width).zip(cells) {
                row[column * width..][..width].copy_from_slice(cell);
            }
        }
    });
    Ok(values)
}
