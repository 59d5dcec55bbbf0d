//! A sparse pool, which stays sparse and unscaled. Its blanks, too, become the median and an indicator.

use std::collections::BTreeMap;

use askless_core::{Block, Features, Kind};
use serde::{Deserialize, Serialize};

use super::Encoded;
use crate::table::matrix::{self, SparseBuilder, SparseRows};
use crate::table::{Column, Shape, names, runs};
use crate::{Error, Result, Table, conform};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SparseEncoder {
    width: usize,
    /// The columns whose median may not be 0.
    medians: BTreeMap<u32, f32>,
    /// The columns that have blanks in the pool, in order.
    with_blanks: Vec<u32>,
}

impl SparseEncoder {
    pub fn fit(column: &Column, rows: usize) -> Result<Self> {
        let parts = parts(column)?;
        let (mut stored, mut with_blanks) = (vec![0_u32; column.width()], Vec::new());
        for (index, value) in entries(&parts) {
            let beyond = || Error::shape("the pool", "its sparse matrix has a value beyond its last column");
            *stored.get_mut(index as usize).ok_or_else(beyond)? += 1;
            if !value.is_finite() {
                with_blanks.push(index);
            }
        }
        with_blanks.sort_unstable();
        with_blanks.dedup();

        // Only a column that is at least half full can have another median than 0.
        let mut full = BTreeMap::<u32, Vec<f32>>::new();
        for (index, value) in
            entries(&parts).filter(|&(index, _)| 2 * stored[index as usize] as usize >= rows)
        {
            full.entry(index).or_default().push(value);
        }
        let medians = full.into_iter().filter_map(|(index, mut values)| {
            values.resize(rows, 0.0);
            values.retain(|value| value.is_finite());
            values.sort_unstable_by(f32::total_cmp);
            let upper = *values.get(values.len() / 2)?;
            Some((index, upper.midpoint(values[(values.len() - 1) / 2])))
        });
        Ok(Self { width: column.width(), medians: medians.collect(), with_blanks })
    }

    /// The features of any table that has the pool's columns.
    pub fn encode_table(&self, table: &Table) -> Result<Encoded> {
        let table = &table.spanning(0..self.width)?;
        if let Some(matrix) = matrix_of(table).filter(|matrix| matrix.width() == self.width) {
            return self.encode(matrix);
        }
        let names: Vec<_> = (0..self.width).map(names::generated).collect();
        let columns: Vec<_> = table.holding(&names, &[&names])?.into_iter().map(Some).collect();
        self.encode(&conform::gathered(table, &columns, Shape::Sparse(self.width))?)
    }

    /// The features of a sparse matrix of this width.
    pub fn encode(&self, column: &Column) -> Result<Encoded> {
        let parts = parts(column)?;
        let tasks: Vec<_> = parts
            .iter()
            .flat_map(|part| runs(part.rows(), 4096).into_iter().map(move |rows| (part, rows)))
            .collect();
        let rebuilt = |entry: &(dyn Fn(u32, f32) -> Option<(usize, f32)> + Sync)| {
            SparseBuilder::join(tasks.clone(), |(part, rows), builder| {
                for (indices, values) in rows.map(|row| part.row(row)) {
                    builder.push_row(
                        indices.iter().zip(values).filter_map(|(&index, &value)| entry(index, value)),
                    );
                }
            })
        };
        let filled = |index, value: f32| {
            let value = if value.is_finite() { Some(&value) } else { self.medians.get(&index) };
            value.map(|&value| (index as usize, value))
        };
        let values = match matrix::shared(column)? {
            Some(shared) if matrix::is_finite(matrix::values(&shared)) => shared,
            _ => rebuilt(&filled).into_matrix(self.width)?,
        };
        let mut blocks = vec![Block { name: "numbers".to_owned(), kind: Kind::Numbers, matrix: values }];
        if !self.with_blanks.is_empty() {
            let blank = |index, value: f32| {
                let indicator = (!value.is_finite()).then(|| self.with_blanks.binary_search(&index).ok());
                indicator.flatten().map(|indicator| (indicator, 1.0))
            };
            let matrix = rebuilt(&blank).into_matrix(self.with_blanks.len())?;
            blocks.push(Block { name: "indicators".to_owned(), kind: Kind::Indicators, matrix });
        }
        Ok(Encoded { features: Features::new(blocks)?, notes: Vec::new() })
    }
}

/// The table's sparse matrix, if it has one.
pub(super) fn matrix_of(table: &Table) -> Option<&Column> {
    table.matrix().map(|(column, _)| &**column).filter(|column| matches!(column.shape, Shape::Sparse(_)))
}

fn parts(column: &Column) -> Result<Vec<SparseRows>> {
    Ok(column.arrays()?.iter().map(SparseRows::of).collect())
}

fn entries(parts: &[SparseRows]) -> impl Iterator<Item = (u32, f32)> {
    parts.iter().flat_map(|part| part.indices.iter().copied().zip(part.values.iter().copied()))
}
