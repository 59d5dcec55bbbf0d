//! Column statistics of the whole pool, from which every model takes its scaling.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tally::{Sums, Tally, Total};
use super::{Block, Dense, Features, Kind, Matrix, Sparse};
use crate::geometry::{Entry, by_column};
use crate::numeric::{Random, moments};
use crate::{Error, Result};

/// Rows sorted for the quantiles.
const SAMPLE: usize = 2048;
/// Intervals between the quantiles.
const STEPS: usize = 16;
/// A value is wild when it lies this many times farther from the median than 98% of its column does.
const WILD: f32 = 20.0;
/// Wild values are set aside when they multiply their column's deviation by more than this.
const SWAMPED: f64 = 5.0;

/// What one pass over a pool learns. It can be stored, and given to [`Pool::with_summary`](crate::Pool).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub(crate) rows: usize,
    /// The dense columns, in order.
    pub(crate) columns: Vec<Column>,
    /// One for each block.
    pub(crate) parts: Vec<Part>,
}

/// A block as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub kind: Kind,
    pub sparse: bool,
    pub columns: usize,
    /// The sum of its columns' variances.
    pub variance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub kind: Kind,
    pub mean: f64,
    pub deviation: f64,
    pub low: f32,
    pub high: f32,
    /// Whether wild values were set aside, to be read as `low` or `high`.
    pub tamed: bool,
    /// Distinct values in ascending order, each with its rank, scaled to mean 0 and variance 1.
    pub ranks: Vec<(f32, f32)>,
}

impl Summary {
    /// Summarises features that have at least one row. A value that is not finite makes
    /// [`is_finite`](Self::is_finite) false.
    pub(crate) fn of(features: &Features) -> Self {
        Self::from_sample(&Tally::of(features), features, &Self::sampled(features.rows(), SAMPLE))
    }

    /// The positions, ascending, of a uniform sample of `count` among so many `rows`. It holds every smaller one.
    pub fn sampled(rows: usize, count: usize) -> Vec<usize> {
        Random::new(0).sample(rows, count)
    }

    /// Summarises a pool that lies in pieces, from their merged `tally` and some of its rows: `known`, which
    /// stand at these ascending `positions` and hold the [`sampled`](Self::sampled) 2,048.
    pub fn of_pieces(tally: &Tally, known: &Features, positions: &[u32]) -> Result<Self> {
        let find = |position: usize| {
            positions.binary_search(&(position as u32)).ok().filter(|&at| at < known.rows())
        };
        let sample: Option<Vec<usize>> = Self::sampled(tally.rows, SAMPLE).into_iter().map(find).collect();
        let sample = sample.filter(|sample| !sample.is_empty());
        let sample = sample.ok_or_else(|| Error::Shape("a pool's summary needs its sampled rows".into()))?;
        // Merging checks that the two have the same blocks.
        Tally::of(&known.gather(&[])).merge(tally)?;
        Ok(Self::from_sample(tally, known, &sample))
    }

    fn from_sample(&Tally { rows, ref blocks }: &Tally, features: &Features, sample: &[usize]) -> Self {
        let mut summary = Self { rows, columns: Vec::new(), parts: Vec::new() };
        for (&Block { kind, ref matrix, .. }, total) in features.blocks().iter().zip(blocks) {
            let (sparse, variance) = match (matrix, total) {
                (Matrix::Sparse(sparse), Total::Sparse(squares)) => {
                    (true, sparse_variance(squares / rows as f64, sparse, sample))
                }
                (Matrix::Sparse(_), _) | (_, Total::Sparse(_)) => continue,
                (Matrix::Dense(dense), Total::Dense(sums)) => {
                    let columns = columns(kind, sums, rows, (dense, sample));
                    let variance = columns.iter().map(|column| column.deviation.powi(2)).sum();
                    summary.columns.extend(columns);
                    (false, variance)
                }
            };
            summary.parts.push(Part { kind, sparse, columns: matrix.columns(), variance });
        }
        summary
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.parts.iter().all(|part| part.variance.is_finite())
            && self.columns.iter().all(|column| column.mean.is_finite())
    }

    /// Each block, with its columns if it is dense.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (&Part, &[Column])> {
        self.parts.iter().scan(self.columns.as_slice(), |rest, part| {
            Some((part, rest.split_off(..if part.sparse { 0 } else { part.columns })?))
        })
    }

    /// The summary of the blocks at these positions, which ascend.
    pub(crate) fn only(&self, blocks: &[usize]) -> Self {
        let kept = || self.blocks().enumerate().filter(|(at, _)| blocks.contains(at)).map(|(_, block)| block);
        Self {
            rows: self.rows,
            columns: kept().flat_map(|(_, columns)| columns).cloned().collect(),
            parts: kept().map(|(part, _)| part.clone()).collect(),
        }
    }
}

/// `squares` is the mean over the rows of the sum of their squared values.
fn sparse_variance(squares: f64, sparse: &Sparse, sample: &[usize]) -> f64 {
    let mut entries: Vec<Entry> = Vec::new();
    for &row in sample {
        let (indices, values) = sparse.row(row);
        entries.extend(indices.iter().zip(values).map(|(&column, &value)| Entry { column, point: 0, value }));
    }
    let mean = |column: &[Entry]| {
        column.iter().map(|entry| f64::from(entry.value)).sum::<f64>() / sample.len() as f64
    };
    let means: f64 =
        by_column(entries).chunk_by(|a, b| a.column == b.column).map(|column| mean(column).powi(2)).sum();
    // The means come from a sample, so keep their error from cancelling the whole.
    (squares - means).max(0.01 * squares)
}

fn columns(kind: Kind, sums: &Sums, rows: usize, (dense, sample): (&Dense, &[usize])) -> Vec<Column> {
    let sample: Vec<&[f32]> = sample.iter().map(|&row| dense.row(row)).collect();
    let column = |index: usize| {
        let (shift, square) = (sums.first[index] / rows as f64, sums.second[index] / rows as f64);
        let column = Column {
            kind,
            mean: f64::from(sums.origin[index]) + shift,
            deviation: (square - shift * shift).max(0.0).sqrt(),
            low: sums.low[index],
            high: sums.high[index],
            tamed: false,
            ranks: Vec::new(),
        };
        if kind != Kind::Numbers {
            return column;
        }
        let mut values: Vec<f32> = sample.iter().map(|row| row[index]).collect();
        values.sort_unstable_by(f32::total_cmp);
        Column { ranks: ranks(&values), ..tamed(column, &values) }
    };
    (0..dense.columns()).into_par_iter().with_min_len(16).map(column).collect()
}

/// A few wild values, such as 9999 for "unknown", would scale all the others to nearly one point.
/// Such a column is described by the rest of its sorted sample.
fn tamed(column: Column, sorted: &[f32]) -> Column {
    let (median, tail) = (sorted[sorted.len() / 2], sorted.len().div_ceil(100).min(sorted.len() / 2));
    let reach = WILD * (sorted[sorted.len() - 1 - tail] - median).max(median - sorted[tail]);
    if !(reach > 0.0 && (column.high - median > reach || median - column.low > reach))
        || !column.mean.is_finite()
    {
        return column;
    }
    let tame: Vec<f64> = sorted.iter().filter(|&x| (x - median).abs() <= reach).map(|&x| x.into()).collect();
    match moments(&tame) {
        (mean, deviation) if column.deviation > SWAMPED * deviation => Column {
            mean,
            deviation,
            low: tame[0] as f32,
            high: tame[tame.len() - 1] as f32,
            tamed: true,
            ..column
        },
        _ => column,
    }
}

/// Of sorted values. Tied values take up the square root of their number, so that a column that is mostly zero keeps
/// room for the order among the rest.
fn ranks(values: &[f32]) -> Vec<(f32, f32)> {
    let (mut below, mut ranks, mut sums) = (0.0, Vec::new(), (0.0, 0.0));
    for tied in values.chunk_by(|a, b| a == b) {
        let (count, room) = (tied.len() as f64, (tied.len() as f64).sqrt());
        let rank = below + room / 2.0;
        ranks.push((tied[0], rank));
        sums = (sums.0 + count * rank, sums.1 + count * rank * rank);
        below += room;
    }
    let (Some(&(_, first)), Some(&(_, last))) = (ranks.first(), ranks.last()) else { return Vec::new() };
    let mean = sums.0 / values.len() as f64;
    let deviation = (sums.1 / values.len() as f64 - mean * mean).max(1e-12).sqrt();
    let knot = |step: usize| {
        let reached =
            ranks.partition_point(|rank| rank.1 < first + (last - first) * step as f64 / STEPS as f64);
        let (value, rank) = ranks[reached.min(ranks.len() - 1)];
        (value, ((rank - mean) / deviation) as f32)
    };
    let mut knots: Vec<(f32, f32)> = (0..=STEPS).map(knot).collect();
    knots.dedup();
    knots
}
