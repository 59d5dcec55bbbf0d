//! The rows from which the roles and scales of a large pool's columns are learned.

use std::path::Path;

use arrow_array::Array;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use xxhash_rust::xxh3::xxh3_64;

use crate::cell::is_blank;
use crate::store::{Part, stream_part};
use crate::table::{Column, Positions, Shape, to_text};
use crate::{Result, Table};

/// Rows from which a vocabulary or a list of fragments is learned.
pub(super) const CONTENT_ROWS: usize = 1 << 17;

/// So many of each column's first filled cells are in the sample, which thus has some of the emptiest.
pub(super) const FIRST_FILLED: usize = 16;

/// Neighbours are cheaper to read than scattered rows.
const RUN: usize = 8;

/// The size of the sample of a pool that has so many columns.
pub(super) fn size(width: usize) -> usize {
    let holding = |cells: usize| cells / width.max(1);
    holding(1 << 19).clamp(1 << 13, 1 << 16).min(holding(1 << 24).max(1 << 10))
}

/// At most `size` of so many rows, in order: a short run from each stretch, at a place that follows no pattern.
pub(super) fn spread(rows: usize, size: usize) -> Vec<usize> {
    if rows <= size {
        return (0..rows).collect();
    }
    let stretches = (size / RUN) as u64;
    let run = |stretch: u64| {
        let [start, end] = [stretch, stretch + 1].map(|edge| edge * rows as u64 / stretches);
        let first = (start + xxh3_64(&stretch.to_le_bytes()) % (end - start - RUN as u64 + 1)) as usize;
        first..first + RUN
    };
    (0..stretches).flat_map(run).collect()
}

/// The first rows in which each column is filled, counting from `first_row`. A matrix has none.
pub(super) fn first_filled(piece: &Table, first_row: usize) -> Result<Vec<Vec<usize>>> {
    let of = |column: &Column| {
        let (mut filled, mut start) = (Vec::new(), 0);
        while column.shape == Shape::Single && filled.len() < FIRST_FILLED && start < piece.rows() {
            let cells = column.slice(start..piece.rows().min(start + start.clamp(FIRST_FILLED, 4096)))?;
            if cells.logical_null_count() < cells.len() {
                let text = to_text(&cells)?;
                let rows = (first_row + start..).zip(&text);
                filled.extend(rows.filter(|(_, cell)| !cell.is_none_or(is_blank)).map(|(row, _)| row));
            }
            start += cells.len();
        }
        filled.truncate(FIRST_FILLED);
        Ok(filled)
    };
    piece.held().par_iter().map(|column| of(column)).collect()
}

/// Some rows of each of the pieces of a pool.
#[derive(Clone, Debug)]
pub(super) struct Sample(Vec<Table>);

impl Sample {
    /// Those of the pool's `rows` that are in a piece.
    pub fn of(piece: &Table, first_row: usize, rows: &[usize]) -> Result<Self> {
        let own = rows.iter().filter_map(|row| row.checked_sub(first_row)).filter(|&row| row < piece.rows());
        let own: Vec<_> = own.collect();
        Ok(Self(vec![if own.len() == piece.rows() { piece.clone() } else { piece.take(&own)? }]))
    }

    pub fn add(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// The rows as one table. Unless they are still those of a single piece, messages name them as `source`'s `rows`.
    pub fn joined(self, source: &str, rows: Vec<usize>) -> Result<Table> {
        let table = Table::concat(&self.0)?;
        if self.0.len() == 1 && table.source() == source {
            return Ok(table);
        }
        let mut table = Table::new(source, table.rows(), table.held().into(), table.origin.clone());
        table.origin.positions = Positions::rows(rows);
        Ok(table)
    }
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let part = |table| {
            let mut bytes = Vec::new();
            stream_part(table, &mut bytes).map(|()| bytes).map_err(ser::Error::custom)
        };
        self.0.iter().map(part).collect::<std::result::Result<Vec<_>, _>>()?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Sample {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let table = |bytes: Vec<u8>| Ok(Part::new(Path::new("a survey"), bytes.into())?.table(""));
        let tables = Vec::deserialize(deserializer)?.into_iter().map(table);
        tables.collect::<Result<_>>().map(Self).map_err(de::Error::custom)
    }
}
