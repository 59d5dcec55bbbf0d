//! Features of zeros and ones: which level a row has, and which of its numbers are blank.

use askless_core::{Block, Dense, Kind, Matrix};
use rayon::prelude::*;

use crate::table::matrix::SparseBuilder;
use crate::table::{running_totals, runs};
use crate::values::{NO_LEVEL, Numbers, TILE};
use crate::{Result, memory};

/// Beyond this many indicators, the block is sparse.
pub(super) const DENSE: usize = 256;

/// Features of which each row has at most one.
pub(super) enum Indicator<'a> {
    Blank(&'a Numbers),
    Level { codes: &'a [u32], levels: usize },
}

impl Indicator<'_> {
    fn width(&self) -> usize {
        match self {
            Self::Blank(_) => 1,
            Self::Level { levels, .. } => *levels,
        }
    }

    /// Calls `mark(row in the tile, feature)` for each one in a tile.
    fn visit(&self, start: usize, rows: usize, mut mark: impl FnMut(usize, usize)) {
        match self {
            Self::Blank(numbers) => {
                let values = &mut [0.0; TILE][..rows];
                numbers.read(start, values);
                values
                    .iter()
                    .enumerate()
                    .filter(|(_, value)| value.is_nan())
                    .for_each(|(row, _)| mark(row, 0));
            }
            Self::Level { codes, .. } => {
                let known = codes[start..][..rows].iter().enumerate().filter(|(_, code)| **code != NO_LEVEL);
                known.for_each(|(row, &code)| mark(row, code as usize));
            }
        }
    }
}

pub(super) fn block(indicators: &[Indicator<'_>], rows: usize) -> Result<Block> {
    let starts = running_totals(indicators.iter().map(Indicator::width));
    let width = starts[indicators.len()];
    let placed = || indicators.iter().zip(&starts);
    let matrix = if width <= DENSE {
        let ones = memory::filled(rows * width, |all: &mut [f32]| {
            all.par_chunks_mut(TILE * width.max(1)).enumerate().for_each(|(tile, out)| {
                for (indicator, first) in placed() {
                    indicator.visit(tile * TILE, out.len() / width, |row, feature| {
                        out[row * width + first + feature] = 1.0
                    });
                }
            });
        })?;
        Matrix::Dense(Dense::new(memory::storage(ones), rows, width)?)
    } else {
        let ones = SparseBuilder::join(runs(rows, TILE), |rows, builder| {
            let mut ones = vec![Vec::new(); rows.len()];
            for (indicator, first) in placed() {
                indicator
                    .visit(rows.start, rows.len(), |row, feature| ones[row].push((first + feature, 1.0)));
            }
            ones.into_iter().for_each(|row| builder.push_row(row));
        });
        ones.into_matrix(width)?
    };
    Ok(Block { name: "indicators".to_owned(), kind: Kind::Indicators, matrix })
}
