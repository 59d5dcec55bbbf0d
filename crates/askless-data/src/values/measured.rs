//! A column whose every cell must be a number or a blank, such as measured answers.

use super::{marks, numbers};
use crate::cell::number::{self, Mark};
use crate::error::excerpt;
use crate::{Error, Result, Table};

impl Table {
    /// One column as numbers, however they are spelled, with NaN for a blank.
    ///
    /// Any other cell is refused, and so is one such as `1,234` if nothing in the table shows its decimal mark.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        let mut mark = marks(self, &[column])?[0];
        // Only a cell with a comma or a point can be read two ways, and only then are the other columns asked.
        if mark.is_none() && self.text(column)?.iter().any(|cell| cell.contains([',', '.'])) {
            mark = marks(self, &(0..self.width()).collect::<Vec<_>>())?[column];
        }
        let values = numbers(self, column, mark.unwrap_or_default())?.strictly(self, column)?;
        if mark.is_none() {
            self.refuse_open_commas(column)?;
        }
        Ok(values.iter().collect())
    }

    fn refuse_open_commas(&self, column: usize) -> Result<()> {
        let open = |cell: &str| {
            cell.contains(',') && number::parse(cell, Mark::Point) != number::parse(cell, Mark::Comma)
        };
        let text = self.text(column)?;
        text.iter().position(open).map_or(Ok(()), |row| {
            Err(Error::BadCell {
                place: self.place(row),
                column: self.name(column),
                value: excerpt(text.get(row)),
                expected: "clearly one number: its comma may mark decimals or thousands, so write it without",
            })
        })
    }
}
