//! NumPy's `.npy` files of numbers, in either byte order and either memory order.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, PrimitiveArray, types};
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;

use super::input::{self, Input};
use crate::store::Spill;
use crate::table::runs;
use crate::{Error, Result, Table, limits};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// So much is read or rearranged at a time.
const BAND_BYTES: usize = 1 << 20;

/// An array of numbers has a header of a hundred bytes, with one pair of brackets in it.
const HEADER_BYTES: usize = 4096;
const HEADER_DEPTH: i32 = 4;

pub(super) fn read(input: &Input, scratch: Option<&Path>) -> Result<Table> {
    let (source, mut reader) = (&*input.source, input.contents());
    let unreadable = |cause: String| Error::unreadable(source, "a NumPy array", cause);
    if !has_modest_header(&input.start(2 * HEADER_BYTES)?) {
        return Err(unreadable("its header is not that of an array of numbers".into()));
    }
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
    if bytes > input.most_bytes() {
        return Err(cut_short());
    }
    Error::check_limit(source, columns, limits::COLUMNS, "columns")?;
    let (mut spill, mut band) = (Spill::new(scratch, bytes), Vec::new());
    for run in runs(bytes, BAND_BYTES) {
        if input::next(source, &mut reader, run.len(), &mut band)? < run.len() {
            return Err(cut_short());
        }
        if width > 1 && element.endianness() != Endianness::of_machine() {
            band.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        spill.push(&band)?;
    }
    let mut values = spill.finish()?.bytes;
    if header.order() == Order::Fortran && bytes > 0 {
        values = by_rows(&values, (rows, columns, width), scratch)?;
    }
    let mut values = typed(values);
    if values.data_type() == &DataType::Float16 {
        values = widened(&values, scratch)?;
    }
    Table::from_values(source, values, rows, columns)
}

/// The library takes a header's length on trust, and its parser's time doubles with each nested bracket.
fn has_modest_header(start: &[u8]) -> bool {
    let (length, text) = match start.strip_prefix(MAGIC) {
        Some([1, _, low, high, text @ ..]) => (u16::from_le_bytes([*low, *high]).into(), text),
        Some([_, _, a, b, c, d, text @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]) as usize, text),
        _ => return true,
    };
    let step = |byte: &u8| i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
    let mut depth = 0;
    length <= HEADER_BYTES
        && text.iter().take(length).all(|byte| {
            depth = (depth + step(byte)).max(0);
            depth <= HEADER_DEPTH
        })
}

fn widened(halves: &ArrayRef, scratch: Option<&Path>) -> Result<ArrayRef> {
    let mut spill = Spill::new(scratch, 4 * halves.len());
    for run in runs(halves.len(), BAND_BYTES / 4) {
        let band = arrow_cast::cast(&halves.slice(run.start, run.len()), &DataType::Float32)?;
        spill.push(&band.to_data().buffers()[0])?;
    }
    Ok(Arc::new(Float32Array::new(spill.finish()?.bytes.into(), None)))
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
fn by_rows(
    by_columns: &[u8],
    (rows, columns, width): (usize, usize, usize),
    scratch: Option<&Path>,
) -> Result<Buffer> {
    const TILE: usize = 64;
    let (mut spill, mut band) = (Spill::new(scratch, by_columns.len()), Vec::new());
    for run in runs(rows, (BAND_BYTES / (columns * width)).max(TILE)) {
        band.resize(run.len() * columns * width, 0);
        band.par_chunks_mut(TILE * columns * width).enumerate().for_each(|(tile, out)| {
            for column in 0..columns {
                let cells =
                    by_columns[(column * rows + run.start + tile * TILE) * width..].chunks_exact(width);
                for (row, cell) in out.chunks_exact_mut(columns * width).zip(cells) {
                    row[column * width..][..width].copy_from_slice(cell);
                }
            }
        });
        spill.push(&band)?;
    }
    Ok(spill.finish()?.bytes)
}
