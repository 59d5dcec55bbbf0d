//! A column with a list of numbers in each cell, such as embeddings made elsewhere.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float32Type;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use askless_core::{Block, Dense, Kind, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cell::is_blank;
use crate::error::excerpt;
use crate::table::to_text;
use crate::{Error, Result, Table};

/// A shorter list is a few measurements, each in units of its own.
const SHORT: usize = 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::encode) struct Vectors {
    pub width: usize,
    /// One for all coordinates, so that angles are kept. It makes the pool's typical length 1.
    factor: f32,
}

impl Vectors {
    /// Learns from the first rows that are filled, which must agree.
    pub fn fit(pool: &Table, column: usize) -> Result<Self> {
        let (mut width, mut lengths) = (None, Vec::new());
        for start in (0..pool.rows()).step_by(256) {
            let cells = pool.single(column)?.slice(start..pool.rows().min(start + 256))?;
            let bad = each_list(&cells, |_, list| {
                lengths.push(list.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt());
                *width.get_or_insert(list.len()) == list.len()
            })?;
            bad.map_or(Ok(()), |row| Err(misfit(pool, column, start + row)))?;
            if lengths.len() >= 256 {
                break;
            }
        }
        lengths.sort_by(f64::total_cmp);
        let typical = lengths.get(lengths.len() / 2).copied().filter(|length| *length > 1e-30).unwrap_or(1.0);
        Ok(Self { width: width.ok_or_else(|| misfit(pool, column, 0))?, factor: typical.recip() as f32 })
    }

    /// A blank cell is all zeros.
    pub fn block(&self, table: &Table, column: usize, name: &str) -> Result<Block> {
        let (held, band) = (table.single(column)?, (1_usize << 18).div_ceil(self.width));
        let mut values = vec![0.0; table.rows() * self.width];
        let fill = |(index, out): (usize, &mut [f32])| {
            let cells = held.slice(index * band..index * band + out.len() / self.width)?;
            let bad = each_list(&cells, |row, list| {
                let slots = out[row * self.width..][..self.width].iter_mut();
                slots.zip(list).for_each(|(slot, value)| *slot = (value * self.factor).clamp(-1e6, 1e6));
                list.len() == self.width
            })?;
            bad.map_or(Ok(()), |row| Err(misfit(table, column, index * band + row)))
        };
        let bands: Vec<_> = values.par_chunks_mut(band * self.width).enumerate().map(fill).collect();
        bands.into_iter().collect::<Result<()>>()?;
        let kind = if self.width < SHORT { Kind::Numbers } else { Kind::Embedding };
        let matrix = Matrix::Dense(Dense::new(Arc::new(values), table.rows(), self.width)?);
        Ok(Block { name: name.to_owned(), kind, matrix })
    }
}

/// Whether cells of this type are lists of numbers.
pub(crate) fn is_list(data_type: &DataType) -> bool {
    use DataType::{FixedSizeList, LargeList, List};
    matches!(data_type, List(item) | LargeList(item) | FixedSizeList(item, _) if item.data_type().is_numeric())
}

/// The numbers of a cell as JSON, Python or NumPy prints a list.
pub(super) fn parse(cell: &str) -> Option<Vec<f32>> {
    let inside = cell.trim().strip_prefix('[')?.strip_suffix(']')?;
    let items = inside.split([',', ' ', '\n', '\r']).filter(|item| !item.is_empty());
    items.map(|item| item.parse().ok()).collect()
}

/// Gives `accept` each filled cell with its row. Returns the first that it refuses, or that is no list of numbers.
fn each_list(cells: &ArrayRef, mut accept: impl FnMut(usize, &[f32]) -> bool) -> Result<Option<usize>> {
    let mut is_good = |row, list: &[f32]| {
        list.is_empty() || list.iter().all(|value| value.is_finite()) && accept(row, list)
    };
    if !is_list(cells.data_type()) {
        let cells = to_text(cells)?;
        let mut filled = cells
            .iter()
            .enumerate()
            .filter_map(|(row, cell)| Some((row, cell.filter(|cell| !is_blank(cell))?)));
        return Ok(filled
            .find(|&(row, cell)| !parse(cell).is_some_and(|list| is_good(row, &list)))
            .map(|(row, _)| row));
    }
    let lists = arrow_cast::cast(cells, &DataType::new_large_list(DataType::Float32, true))?;
    let is_bad = |(row, list): (usize, Option<ArrayRef>)| {
        list.is_some_and(|list| {
            list.null_count() > 0 || !is_good(row, list.as_primitive::<Float32Type>().values())
        })
    };
    Ok(lists.as_list::<i64>().iter().enumerate().position(is_bad))
}

fn misfit(table: &Table, column: usize, row: usize) -> Error {
    let cell = table.take(&[row]).and_then(|row| row.text(column)).map(|cell| excerpt(cell.get(0)));
    Error::BadCell {
        place: table.place(row),
        column: table.name(column),
        value: cell.unwrap_or_default(),
        expected: "a list of finite numbers, as long as those of the pool's other rows",
    }
}
