//! Reading a whole column as numbers or as dates, and keeping account of the cells that are neither.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float64Array, StringArray};
use arrow_schema::DataType;
use rayon::prelude::*;

use super::{Account, Numbers};
use crate::cell::date::{Date, Order};
use crate::cell::number::{self, Mark};
use crate::cell::{decimal, is_blank_quantity};
use crate::error::excerpt;
use crate::table::{Shape, to_text};
use crate::{Error, Result, Table, Text};

/// A column's values, in which a cell that could not be read is blank.
pub(crate) struct Parsed {
    pub numbers: Numbers,
    pub account: Account,
}

impl Parsed {
    /// The values of a table's column, every cell of which must be a number or a blank.
    pub fn strictly(self, table: &Table, column: usize) -> Result<Numbers> {
        self.account.complaint(&table.name(column), "a number").map_or(Ok(self.numbers), Err)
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
        return Ok(Parsed { numbers, account: Account { read: table.rows(), ..Account::default() } });
    }
    let chunks = arrays.par_iter().with_min_len(8).map(|array| match array.data_type() {
        data_type if is_typed(data_type) => Ok(Tally::typed(array)),
        _ => Ok(Tally::of(&to_text(array)?, mark == Mark::Point, |cell| number::parse(cell, mark))),
    });
    Tally::join(table, chunks.collect::<Result<_>>()?)
}

/// The order of day and month that a column's cells show, or else `usual`. With neither, no cell may need one.
pub(crate) fn date_order(table: &Table, column: usize, usual: Option<Order>) -> Result<Option<Order>> {
    let text = table.text(column)?;
    // A date that starts with its year has no order to show, and is not worth parsing twice.
    let year_first = |cell: &str| cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let telling = || text.iter().enumerate().filter(|(_, cell)| !year_first(cell));
    let order = telling().find_map(|(_, cell)| Date::parse(cell.trim())?.evidence()).or(usual);
    let is_open = |cell: &str| Date::parse(cell.trim()).is_some_and(|date| date.value(None).is_none());
    if order.is_none()
        && let Some((row, cell)) = telling().find(|(_, cell)| is_open(cell))
    {
        let (place, column, value) = (table.place(row), table.name(column), excerpt(cell));
        return Err(Error::AmbiguousDate { place, column, value });
    }
    Ok(order)
}

/// A column as days.
pub(crate) fn dates(table: &Table, column: usize, order: Option<Order>) -> Result<Parsed> {
    let parse = |cells| Tally::of(cells, false, |cell| Date::parse(cell.trim())?.value(order));
    Tally::join(table, table.text(column)?.chunks().par_iter().map(parse).collect())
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
                Account::add_example(&mut examples, row, || excerpt(cell.trim()));
            }
            f64::NAN
        });
        let values = Arc::new(Float64Array::from(values.collect::<Vec<_>>()));
        Self { values, read, odd, examples }
    }

    fn join(table: &Table, chunks: Vec<Self>) -> Result<Parsed> {
        let (mut account, mut start, mut arrays) = (Account::default(), 0, Vec::new());
        for Self { values, read, odd, examples } in chunks {
            let examples = examples.into_iter().map(|(row, cell)| (table.place(start + row), cell)).collect();
            account.add(Account { read, odd, examples });
            start += values.len();
            arrays.push(values);
        }
        Ok(Parsed { numbers: Numbers::new(&arrays, Shape::Single, 0)?, account })
    }
}
