//! Column statistics of the whole pool, from which every model takes its scaling.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Dense, Features, Kind};
use crate::numeric::{Random, vectorised};

/// Rows summed at a time. Fixed, so that the sums do not depend on the number of threads.
const CHUNK: usize = 8192;
/// Rows sorted for the quantiles.
const SAMPLE: usize = 2048;
/// Intervals between the quantiles.
const STEPS: usize = 16;

/// What one pass over a pool learns. It can be stored, and given to [`Pool::with_summary`](crate::Pool).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub(crate) rows: usize,
    /// The dense columns, in order.
    pub(crate) columns: Vec<Column>,
    pub(crate) sparse_columns: usize,
    /// The sum of the sparse columns' variances.
    pub(crate) sparse_variance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub kind: Kind,
    pub mean: f64,
    pub deviation: f64,
    pub low: f32,
    pub high: f32,
    /// Distinct values in ascending order, each with its rank, scaled to mean 0 and variance 1.
    pub ranks: Vec<(f32, f32)>,
}

impl Summary {
    /// Summarises features that have at least one row. A value that is not finite makes
    /// [`is_finite`](Self::is_finite) false.
    pub(crate) fn of(features: &Features) -> Self {
        let rows = features.rows();
        let sample = Random::new(0).sample(rows, SAMPLE);
        let columns = features.dense().flat_map(|(kind, dense)| columns(kind, dense, &sample)).collect();
        let sparse_variance = features.sparse().map(|sparse| {
            let mut entries: Vec<(u32, f32)> = Vec::new();
            for &row in &sample {
                let (indices, values) = sparse.row(row);
                entries.extend(indices.iter().copied().zip(values.iter().copied()));
            }
            entries.sort_by_key(|entry| entry.0);
            let mean = |column: &[(u32, f32)]| {
                column.iter().map(|entry| f64::from(entry.1)).sum::<f64>() / sample.len() as f64
            };
            let means: f64 = entries.chunk_by(|a, b| a.0 == b.0).map(|column| mean(column).powi(2)).sum();
            let squares =
                sparse.values().iter().map(|&value| f64::from(value).powi(2)).sum::<f64>() / rows as f64;
            // The means come from a sample, so keep their error from cancelling the whole.
            (squares - means).max(0.01 * squares)
        });
        Self { rows, columns, sparse_columns: features.widths().1, sparse_variance: sparse_variance.sum() }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.sparse_variance.is_finite() && self.columns.iter().all(|column| column.mean.is_finite())
    }
}

/// Sums of differences from the first row, which keeps a large offset from cancelling the variance.
struct Sums {
    first: Vec<f64>,
    second: Vec<f64>,
    low: Vec<f32>,
    high: Vec<f32>,
}

fn sums(values: &[f32], origin: &[f32]) -> Sums {
    let width = origin.len();
    let (mut first, mut second) = (vec![0.0; width], vec![0.0; width]);
    let (mut low, mut high) = (origin.to_vec(), origin.to_vec());
    vectorised(
        #[inline(always)]
        || {
            for row in values.chunks_exact(width) {
                for (((&value, &origin), first), second) in
                    row.iter().zip(origin).zip(&mut first).zip(&mut second)
                {
                    let difference = f64::from(value) - f64::from(origin);
                    *first += difference;
                    *second += difference * difference;
                }
                for ((&value, low), high) in row.iter().zip(&mut low).zip(&mut high) {
                    *low = if value < *low { value } else { *low };
                    *high = if value > *high { value } else { *high };
                }
            }
        },
    );
    Sums { first, second, low, high }
}

fn columns(kind: Kind, dense: &Dense, sample: &[usize]) -> Vec<Column> {
    let (origin, rows) = (dense.row(0), dense.rows() as f64);
    let chunks = dense.values().par_chunks(CHUNK * dense.columns());
    let chunks: Vec<Sums> = chunks.map(|values| sums(values, origin)).collect();
    let sample: Vec<&[f32]> = sample.iter().map(|&row| dense.row(row)).collect();
    let column = |index: usize| {
        let shift = chunks.iter().map(|sums| sums.first[index]).sum::<f64>() / rows;
        let square = chunks.iter().map(|sums| sums.second[index]).sum::<f64>() / rows;
        Column {
            kind,
            mean: f64::from(origin[index]) + shift,
            deviation: (square - shift * shift).max(0.0).sqrt(),
            low: chunks.iter().map(|sums| sums.low[index]).fold(f32::MAX, f32::min),
            high: chunks.iter().map(|sums| sums.high[index]).fold(f32::MIN, f32::max),
            ranks: match kind {
                Kind::Numbers => ranks(sample.iter().map(|row| row[index]).collect()),
                _ => Vec::new(),
            },
        }
    };
    (0..dense.columns()).into_par_iter().with_min_len(16).map(column).collect()
}

/// Tied values take up the square root of their number, so that a column that is mostly zero keeps
/// room for the order among the rest.
fn ranks(mut values: Vec<f32>) -> Vec<(f32, f32)> {
    values.sort_unstable_by(f32::total_cmp);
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
