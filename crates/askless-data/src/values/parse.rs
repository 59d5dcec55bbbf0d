//! Reading a whole column as numbers or as dates, and keeping account of the cells that are neither.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float64Array, StringArray};
use arrow_schema::DataType;
use rayon::prelude::*;

use super::Numbers;
use crate::cell::date::{Date, Order};
use crate::cell::number::{self, Mark};
use crate::cell::{decimal, is_blank_quantity};
use crate::error::excerpt;
use crate::table::{Shape, to_text};
use crate::{Error, Result, Table, Text};

/// A column's values, in which a cell that could not be read is blank.
pub(crate) struct Parsed {
    pub numbers: Numbers,
    /// How many cells were read. Typed cells all count.
    pub read: usize,
    /// How many cells were neither read nor blank.
    pub odd: usize,
    /// The first few distinct odd cells, each with the row where it first stands.
    pub examples: Vec<(usize, String)>,
}

impl Parsed {
    /// The most examples kept.
    pub const EXAMPLES: usize = 4;

    /// An error that names the first odd cell, if there is one.
    pub fn complaint(&self, table: &Table, column: usize, expected: &'static str) -> Option<Error> {
        let (row, value) = self.examples.first()?;
        Some(Error::BadCell {
            place: table.place(*row),
            column: table.name(column),
            value: value.clone(),
            expected,
        })
    }
}

/// The decimal mark of each of these columns: what its own first cells show, or else what the others' do.
pub(crate) fn marks(table: &Table, columns: &[usize]) -> Result<Vec<Option<Mark>>> {
    let lead = |&column: &usize| {
        let held = table.locate(column).0;
        if held.shape != Shape::Single || is_typed(&held.data_type) || held.data_type.is_nested() {
            return Ok(0);
        }
        let cells = to_text(&held.slice(0..table.rows().min(512))?)?;
        let evidence = cells.iter().flatten().filter_map(number::evidence).take(9);
        Ok(evidence.map(|mark| if mark == Mark::Comma { 1 } else { -1 }).sum())
    };
    let leads = columns.par_iter().map(lead).collect::<Result<Vec<i32>>>()?;
    let mark = |lead: i32| (lead != 0).then_some(if lead > 0 { Mark::Comma } else { Mark::Point });
    let common = mark(leads.iter().sum());
    Ok(leads.into_iter().map(|lead| mark(lead).or(common)).collect())
}

/// A column as numbers. Typed cells are not copied.
pub(crate) fn numbers(table: &Table, column: usize, mark: Mark) -> Result<Parsed> {
    let (held, offset) = table.locate(column);
    let arrays = held.arrays()?;
    if held.shape != Shape::Single {
        let numbers = Numbers::new(&arrays, held.shape, offset)?;
        return Ok(Parsed { numbers, read: table.rows(), odd: 0, examples: Vec::new() });
    }
    let chunks = arrays.par_iter().map(|array| match array.data_type() {
        data_type if is_typed(data_type) => Ok(Tally::typed(array)),
        _ => Ok(Tally::of(&to_text(array)?, mark == Mark::Point, |cell| number::parse(cell, mark))),
    });
    Tally::join(chunks.collect::<Result<_>>()?)
}

/// A column as days, and the order of day and month that its cells show, or else `usual`.
pub(crate) fn dates(table: &Table, column: usize, usual: Option<Order>) -> Result<(Parsed, Option<Order>)> {
    let text = table.text(column)?;
    let parse = |cell: &str| Date::parse(cell.trim());
    // A date that starts with its year has no order to show, and is not worth parsing twice.
    let year_first = |cell: &str| cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let telling = || text.iter().enumerate().filter(|(_, cell)| !year_first(cell));
    let order = telling().find_map(|(_, cell)| parse(cell)?.evidence()).or(usual);
    if order.is_none()
        && let Some((row, cell)) =
            telling().find(|(_, cell)| parse(cell).is_some_and(|date| date.value(None).is_none()))
    {
        return Err(Error::AmbiguousDate {
            place: table.place(row),
            column: table.name(column),
            value: excerpt(cell),
        });
    }
    let chunks =
        text.chunks().par_iter().map(|cells| Tally::of(cells, false, |cell| parse(cell)?.value(order)));
    Ok((Tally::join(chunks.collect())?, order))
}

/// Some filled cells from all over a column, trimmed.
pub(crate) fn sample(text: &Text) -> Vec<&str> {
    const CELLS: usize = 64;
    fn filled<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        cells.map(str::trim).filter(|cell| !is_blank_quantity(cell)).take(CELLS).collect()
    }
    let spread = filled((0..text.len()).step_by(text.len().div_ceil(CELLS).max(1)).map(|row| text.get(row)));
    if spread.len() >= CELLS / 4 { spread } else { filled(text.iter()) }
}

/// Whether cells of this type are numbers already.
pub(crate) fn is_typed(data_type: &DataType) -> bool {
    data_type.is_numeric() || matches!(data_type, DataType::Duration(_))
}

/// What became of one chunk.
struct Tally {
    values: ArrayRef,
    read: usize,
    odd: usize,
    examples: Vec<(usize, String)>,
}

impl Tally {
    fn typed(array: &ArrayRef) -> Self {
        Self { values: array.clone(), read: array.len() - array.null_count(), odd: 0, examples: Vec::new() }
    }

    /// With `are_decimals`, `parse` sees only the cells that are not plain decimals.
    fn of(cells: &StringArray, are_decimals: bool, parse: impl Fn(&str) -> Option<f64>) -> Self {
        let (mut read, mut odd, mut examples) = (0, 0, Vec::new());
        let (bytes, is_quick) = (cells.value_data(), are_decimals && cells.null_count() == 0);
        let values = cells.value_offsets().windows(2).enumerate().map(|(row, span)| {
            if is_quick
                && let Some(value) = decimal::ending(&bytes[..span[1] as usize], (span[1] - span[0]) as usize)
            {
                read += 1;
                return value;
            }
            let cell = if cells.is_null(row) { "" } else { cells.value(row) };
            if let Some(value) = parse(cell) {
                read += usize::from(!value.is_nan());
                return value;
            }
            if !is_blank_quantity(cell.trim()) {
                odd += 1;
                if examples.len() < Parsed::EXAMPLES {
                    add_example(&mut examples, row, excerpt(cell.trim()));
                }
            }
            f64::NAN
        });
        let values = Arc::new(Float64Array::from(values.collect::<Vec<_>>()));
        Self { values, read, odd, examples }
    }

    fn join(chunks: Vec<Self>) -> Result<Parsed> {
        let (mut read, mut odd, mut examples, mut start, mut arrays) = (0, 0, Vec::new(), 0, Vec::new());
        for chunk in chunks {
            (read, odd) = (read + chunk.read, odd + chunk.odd);
            chunk.examples.into_iter().for_each(|(row, cell)| add_example(&mut examples, start + row, cell));
            start += chunk.values.len();
            arrays.push(chunk.values);
        }
        examples.truncate(Parsed::EXAMPLES);
        Ok(Parsed { numbers: Numbers::new(&arrays, Shape::Single, 0)?, read, odd, examples })
    }
}

fn add_example(examples: &mut Vec<(usize, String)>, row: usize, cell: String) {
    if examples.iter().all(|(_, known)| *known != cell) {
        examples.push((row, cell));
    }
}
