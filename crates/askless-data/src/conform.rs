//! Giving new rows the form of the pool that they are to join.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, NullArray};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::table::names::folded;
use crate::table::{Column, Shape, matrix};
use crate::values::{self, Numbers};
use crate::{Result, Table};

impl Table {
    /// This table with the pool's column names, order and kind of matrix, ready for [`concat`](Self::concat).
    ///
    /// It must have every column of the pool but the `optional` ones. Its further columns are kept.
    pub fn conformed(&self, pool: &Self, optional: &[&str]) -> Result<Self> {
        match self.origin.omits_zeros {
            true => self.spanning(crate::read::features_among(&pool.names()))?.rearranged(pool, optional),
            false => self.rearranged(pool, optional),
        }
    }

    fn rearranged(&self, pool: &Self, optional: &[&str]) -> Result<Self> {
        let shapes = |table: &Self| table.held().iter().map(|column| column.shape).collect::<Vec<_>>();
        if pool.held().len() == 1 && pool.matrix().is_some() && shapes(self) == shapes(pool) {
            return Ok(self.clone());
        }
        let names = pool.names();
        let optional: HashSet<_> = optional.iter().map(|name| folded(name)).collect();
        let needed: Vec<_> = names.iter().filter(|name| !optional.contains(&folded(name))).cloned().collect();
        self.holding(&needed, &[&names, &needed])?;
        let found = self.matching(&names, &[&names, &needed])?;

        let mut columns = Vec::new();
        let mut rest = &found[..];
        for held in pool.held() {
            let (here, later) = rest.split_at(held.width());
            rest = later;
            match (held.shape, here) {
                (Shape::Single, [Some(column)]) => {
                    columns.push(Column::new(
                        held.name.clone(),
                        Shape::Single,
                        self.single(*column)?.chunks.clone(),
                    ));
                }
                (Shape::Single, _) => {}
                (shape, _) => columns.push(gathered(self, here, shape)?),
            }
        }
        let mut columns: Vec<_> = columns.into_iter().map(Arc::new).collect();
        let used: HashSet<_> = found.iter().flatten().collect();
        for column in (0..self.width()).filter(|column| !used.contains(column)) {
            columns.push(self.single(column)?);
        }
        let mut table = self.rebuilt(columns);
        table.origin.unnamed = false;
        Ok(table)
    }
}

/// Some columns of a table as one matrix. A column that is `None` is blank.
pub(crate) fn gathered(table: &Table, columns: &[Option<usize>], shape: Shape) -> Result<Column> {
    let marks = values::marks(table, &(0..table.width()).collect::<Vec<_>>())?;
    let numbers = columns.par_iter().map(|&column| {
        let Some(column) = column else {
            return Numbers::new(&[Arc::new(NullArray::new(table.rows()))], Shape::Single, 0);
        };
        values::numbers(table, column, marks[column].unwrap_or_default())?.strictly(table, column)
    });
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    let numbers: Vec<_> = numbers.iter().collect();
    let cells: ArrayRef = match shape {
        Shape::Sparse(_) => values::sparse(&numbers).into_array()?,
        _ => {
            let values = values::dense(&numbers, |_| std::convert::identity)?;
            matrix::dense(Arc::new(Float64Array::new(values.into(), None)), numbers.len())?
        }
    };
    Ok(Column::of(String::new(), shape, vec![cells]))
}
