//! A table in which each row is a square image, with a column for each pixel.

use std::fmt;

use askless_content::Pixels;
use askless_core::{Block, Dense, Kind, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cell::number::Mark;
use crate::{Error, Result, Table, memory, values};

/// Rows from which the layout and the range are learned.
const SAMPLE: usize = 64;
/// In a smaller image each pixel is a measurement of its own, and a network would see nothing.
const SMALL: usize = 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::encode) struct Layout {
    side: usize,
    /// The columns from one pixel to the next, and from one colour to the next, which is 0 for grey.
    steps: (usize, usize),
    black: f64,
    white: f64,
    /// Vertical neighbours are alike, as in a picture and not in a spectrum or a list of measurements.
    pub is_smooth: bool,
}

impl Layout {
    pub fn of(table: &Table, columns: &[usize]) -> Result<Self> {
        let (count, grey, coloured) = (columns.len(), columns.len().isqrt(), (columns.len() / 3).isqrt());
        let (side, steps) = match count {
            _ if grey * grey == count => (grey, vec![(1, 0)]),
            _ if 3 * coloured * coloured == count => (coloured, vec![(3, 1), (1, count / 3)]),
            _ => {
                let problem =
                    format!("{count} columns of pixels make no square image, in grey or in three colours");
                return Err(Error::shape(table.source(), problem));
            }
        };
        let rows: Vec<_> = (0..table.rows()).step_by(table.rows().div_ceil(SAMPLE).max(1)).collect();
        let sample = grid(&table.take(&rows)?, columns, |value| value as f32)?;
        let values = || sample.values().iter().copied().filter(|value| value.is_finite());
        let roughness = |lag: usize| -> f32 {
            let gaps =
                sample.values().iter().zip(sample.values().iter().skip(lag)).map(|(a, b)| (a - b).abs());
            gaps.filter(|gap| gap.is_finite()).sum()
        };
        let rise = |steps: &(usize, usize)| roughness(side * steps.0) / roughness(side / 2 * steps.0);
        let steps = steps.into_iter().min_by(|a, b| rise(a).total_cmp(&rise(b))).unwrap_or_default();
        let (black, white) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
        let (black, white) = if black < white { (black.into(), white.into()) } else { (0.0, 255.0) };
        Ok(Self { side, steps, black, white, is_smooth: rise(&steps) < 0.9 })
    }

    pub fn suits_a_network(&self) -> bool {
        self.side >= SMALL
    }

    /// A table's pixels on one scale, on which a row's length is about 1, as a block and as a matrix.
    pub fn read(&self, table: &Table, columns: &[usize]) -> Result<(Block, Dense)> {
        let (black, factor) = (self.black, self.whitest() / (self.white - self.black));
        let scaled = move |value: f64| {
            if value.is_nan() { 0.0 } else { ((value - black) * factor).clamp(-1e3, 1e3) as f32 }
        };
        let values = grid(table, columns, scaled)?;
        let kind = if self.suits_a_network() { Kind::Embedding } else { Kind::Numbers };
        Ok((Block { name: "pixels".into(), kind, matrix: Matrix::Dense(values.clone()) }, values))
    }

    /// The image in one row of what [`read`](Self::read) gave.
    pub fn picture(&self, row: &[f32]) -> Pixels {
        let factor = 255.0 / self.whitest() as f32;
        let pixel = |at: usize| {
            [0, 1, 2]
                .map(|colour: usize| (row[at * self.steps.0 + colour * self.steps.1] * factor).round() as u8)
        };
        Pixels { side: self.side as u32, values: (0..self.side * self.side).map(pixel).collect() }
    }

    fn whitest(&self) -> f64 {
        (if self.steps.1 == 0 { 2.0 } else { 1.0 }) / self.side as f64
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{0} x {0} in {1}", self.side, if self.steps.1 == 0 { "grey" } else { "colour" })
    }
}

fn grid(table: &Table, columns: &[usize], convert: impl Fn(f64) -> f32 + Copy + Sync) -> Result<Dense> {
    let read = |&column: &usize| values::numbers(table, column, Mark::Point)?.strictly(table, column);
    let numbers = columns.par_iter().map(read);
    let numbers = numbers.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let values = values::dense(&numbers.iter().collect::<Vec<_>>(), |_| convert)?;
    Ok(Dense::new(memory::storage(values), table.rows(), columns.len())?)
}
