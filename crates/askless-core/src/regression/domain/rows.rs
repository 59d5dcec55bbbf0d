//! How a pool's features become sites.
//!
//! Numbers are scaled to their range in the pool. Neighbouring indicators of which no row has two
//! are one category. Sparse columns, and dense ones too where they are many, share one bulk axis.

use std::ops::Range;

use faer::Mat;

use super::{Axis, Sites};
use crate::model::trees::Columns;
use crate::numeric::{Random, moments};
use crate::{Grid, Kind, Pool, RowId, Tile};

/// The most axes that get a length scale each.
const MOST_AXES: usize = 64;
/// The most sparse columns used: the commonest in the sample.
const SPARSE: usize = 1024;
const SAMPLE: usize = 4096;

enum Reader {
    Scaled { line: usize, low: f64, scale: f64 },
    OneOf(Range<usize>),
}

pub(super) struct RowEncoding {
    columns: Columns,
    readers: Vec<Reader>,
}

impl RowEncoding {
    pub fn new(pool: &Pool) -> (Self, Vec<Axis>) {
        let sample: Vec<RowId> =
            Random::new(0).sample(pool.rows(), SAMPLE).into_iter().map(|row| RowId(row as u32)).collect();
        let columns = Columns::commonest(pool.tile(&sample), SPARSE);
        let values = columns.values(pool.tile(&sample));
        let dense = &pool.summary().columns;
        let (mut readers, mut axes, mut line) = (Vec::new(), Vec::new(), 0);
        while let Some(column) = dense.get(line) {
            let (low, range) = (f64::from(column.low), f64::from(column.high) - f64::from(column.low));
            let indicators =
                dense[line..].iter().take_while(|column| column.kind == Kind::Indicators).count();
            let width = exclusive(&values, line..line + indicators).max(1);
            if width > 1 {
                readers.push(Reader::OneOf(line..line + width));
                axes.push(Axis::Category(width + 1));
            } else if range > 0.0 {
                let centre = ((column.mean - low) / range).clamp(0.01, 0.99);
                readers.push(Reader::Scaled { line, low, scale: range.recip() });
                axes.push(Axis::Number { skew: 2.0 * ((1.0 - centre) / centre).ln() });
            }
            line += width;
        }
        let mut bulk: Vec<(usize, f64)> = (dense.len()..values.height()).map(|line| (line, 1.0)).collect();
        if axes.len() > MOST_AXES {
            (readers, axes) = (Vec::new(), Vec::new());
            for (line, column) in dense.iter().enumerate().filter(|(_, column)| column.deviation > 0.0) {
                bulk.push((line, if column.kind == Kind::Numbers { column.deviation.recip() } else { 1.0 }));
            }
        }
        if !bulk.is_empty() || axes.is_empty() {
            readers.extend(bulk_readers(&values, &bulk));
            axes.push(Axis::Bulk);
        }
        (Self { columns, readers }, axes)
    }

    pub fn sites(&self, tile: Tile<'_>) -> Sites {
        let values = self.columns.values(tile);
        Sites::new(Mat::from_fn(tile.len(), self.readers.len(), |row, column| match &self.readers[column] {
            &Reader::Scaled { line, low, scale } => {
                ((f64::from(values.line(line)[row]) - low) * scale).clamp(-1e6, 1e6)
            }
            Reader::OneOf(lines) => {
                lines.clone().take_while(|&line| values.line(line)[row] == 0.0).count() as f64
            }
        }))
    }
}

/// How many of `lines`, from the first, are never set together.
fn exclusive(values: &Grid, lines: Range<usize>) -> usize {
    let mut set = vec![false; values.width()];
    let apart = |&line: &usize| {
        let mut rows = set.iter_mut().zip(values.line(line));
        rows.all(|(set, &value)| value == 0.0 || !std::mem::replace(set, true))
    };
    lines.take_while(apart).count()
}

/// Centres the weighted lines, and scales them together so that two rows lie about half a unit apart.
fn bulk_readers(values: &Grid, lines: &[(usize, f64)]) -> Vec<Reader> {
    let of_line = |line: usize| moments(&values.line(line).iter().map(|&x| f64::from(x)).collect::<Vec<_>>());
    let spreads: Vec<(f64, f64)> = lines.iter().map(|&(line, _)| of_line(line)).collect();
    let variance: f64 = lines.iter().zip(&spreads).map(|(line, spread)| (line.1 * spread.1).powi(2)).sum();
    let common = if variance > 0.0 { (8.0 * variance).sqrt().recip() } else { 1.0 };
    let reader = |(&(line, weight), &(low, _))| Reader::Scaled { line, low, scale: weight * common };
    lines.iter().zip(&spreads).map(reader).collect()
}
