//! Cells of any type as text.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, StringArray};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};

use super::{locate, running_totals};
use crate::Result;

/// One column's cells as text, exactly as they came. A null or a NaN is the empty string.
#[derive(Clone, Debug)]
pub struct Text {
    chunks: Vec<StringArray>,
    starts: Vec<usize>,
}

impl Text {
    pub(crate) fn new(arrays: &[ArrayRef]) -> Result<Self> {
        let chunks = arrays.iter().map(to_text).collect::<Result<Vec<_>>>()?;
        Ok(Self { starts: running_totals(chunks.iter().map(Array::len)), chunks })
    }

    pub(crate) fn chunks(&self) -> &[StringArray] {
        &self.chunks
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts[self.chunks.len()]
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cell of a row below [`len`](Self::len).
    pub fn get(&self, row: usize) -> &str {
        let (chunk, row) = locate(&self.starts, row);
        let chunk = &self.chunks[chunk];
        if chunk.is_null(row) { "" } else { chunk.value(row) }
    }

    /// The cells in order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().flat_map(|chunk| chunk.iter().map(Option::unwrap_or_default))
    }
}

/// A column of text, for [`Table::with_column`](super::Table::with_column). `None` is a blank.
pub fn text_column(cells: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> ArrayRef {
    Arc::new(cells.into_iter().collect::<StringArray>())
}

/// Each cell in the shortest spelling that reads back as the same value.
pub(crate) fn to_text(array: &ArrayRef) -> Result<StringArray> {
    let recast = |to: &DataType| to_text(&arrow_cast::cast(array, to)?);
    match array.data_type() {
        DataType::Utf8 => Ok(array.as_string().clone()),
        DataType::Null => Ok(StringArray::new_null(array.len())),
        DataType::LargeUtf8 | DataType::Utf8View => recast(&DataType::Utf8),
        DataType::Float16 => recast(&DataType::Float32),
        DataType::Float32 => floats::<Float32Type>(array),
        DataType::Float64 => floats::<Float64Type>(array),
        DataType::Dictionary(_, values) => recast(values),
        // The same instant in UTC, which needs no table of the world's time zones.
        DataType::Timestamp(unit, Some(zone)) if !zone.starts_with(['+', '-']) => {
            recast(&DataType::Timestamp(*unit, Some("+00:00".into())))
        }
        _ => formatted(array),
    }
}

fn floats<T: ArrowPrimitiveType<Native: zmij::Float>>(array: &ArrayRef) -> Result<StringArray> {
    let (mut cells, mut buffer) =
        (StringBuilder::with_capacity(array.len(), 12 * array.len()), zmij::Buffer::new());
    for value in array.as_primitive::<T>() {
        match value.map(|value| buffer.format(value)) {
            None | Some("NaN") => cells.append_null(),
            // pandas turns whole numbers into floats as soon as one is missing; class 1 stays "1".
            Some(number) => append(&mut cells, number.strip_suffix(".0").unwrap_or(number))?,
        }
    }
    Ok(cells.finish())
}

fn formatted(array: &ArrayRef) -> Result<StringArray> {
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
    let (mut cells, mut cell) = (StringBuilder::with_capacity(array.len(), 8 * array.len()), String::new());
    for row in 0..array.len() {
        cell.clear();
        formatter.value(row).write(&mut cell)?;
        if array.is_null(row) { cells.append_null() } else { append(&mut cells, &cell)? }
    }
    Ok(cells.finish())
}

#[inline]
fn append(cells: &mut StringBuilder, cell: &str) -> std::result::Result<(), ArrowError> {
    let total = cells.values_slice().len() + cell.len();
    if total > i32::MAX as usize {
        return Err(ArrowError::OffsetOverflowError(total));
    }
    cells.append_value(cell);
    Ok(())
}
