//! What sparse points share.
//!
//! Nearly all the pairs that meet in a column meet in a common one: "the", or two carbons three bonds
//! apart. Those columns are laid out dense and summed with vectors, and only the rest pair by pair.

use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

use crate::Grid;
use crate::numeric::Combine;

/// A column is common when one point in this many has it.
const COMMON: usize = 24;

/// A stored value of a sparse column.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Counted from the first sparse column.
    pub column: u32,
    pub point: u32,
    pub value: f32,
}

/// A stable radix sort.
pub(crate) fn by_column(mut entries: Vec<Entry>) -> Vec<Entry> {
    const BITS: u32 = 11;
    let used = entries.iter().fold(0, |used, entry| used | entry.column);
    let mut sorted = vec![Entry::default(); entries.len()];
    for shift in (0..u32::BITS - used.leading_zeros()).step_by(BITS as usize) {
        let digit = |entry: &Entry| (entry.column >> shift) as usize % (1 << BITS);
        let mut starts = [0; 1 << BITS];
        entries.iter().for_each(|entry| starts[digit(entry)] += 1);
        starts.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
        for entry in &entries {
            sorted[starts[digit(entry)]] = *entry;
            starts[digit(entry)] += 1;
        }
        std::mem::swap(&mut entries, &mut sorted);
    }
    entries
}

/// `out[a][b] += Σ combine(a's value, b's value)` over the columns, for entries ordered by column.
/// The minimum is of the sizes, and 0 where the signs differ.
///
/// Which columns are common is decided by `left` alone, so that the order of a sum does not depend on
/// which other points are in `right`.
pub(super) fn add_overlaps(combine: Combine, left: &[Entry], right: &[Entry], out: &mut Grid) {
    let (mut rest, mut common) = (right, Vec::new());
    let least = out.height().div_ceil(COMMON).max(4);
    for column in left.chunk_by(|a, b| a.column == b.column) {
        rest = &rest[rest.iter().take_while(|entry| entry.column < column[0].column).count()..];
        let shared = &rest[..rest.iter().take_while(|entry| entry.column == column[0].column).count()];
        if shared.is_empty() {
            continue;
        }
        if column.len() >= least && (combine == Combine::Multiply || column.iter().all(|a| a.value >= 0.0)) {
            common.push((column, shared));
            continue;
        }
        for a in column {
            let line = out.line_mut(a.point as usize);
            for b in shared {
                line[b.point as usize] += match a.value * b.value {
                    product if combine == Combine::Multiply => product,
                    product if product > 0.0 => a.value.abs().min(b.value.abs()),
                    _ => 0.0,
                };
            }
        }
    }
    if common.is_empty() {
        return;
    }
    let mut counts = vec![0; out.height()];
    common.iter().flat_map(|(column, _)| *column).for_each(|a| counts[a.point as usize] += 1);
    let mut uses: Vec<Vec<(u32, f32)>> = counts.into_iter().map(Vec::with_capacity).collect();
    let mut dense = Grid::zeros(common.len(), out.width());
    let floor = if combine == Combine::Minimum { 0.0 } else { f32::MIN };
    for (at, (line, (column, shared))) in dense.lines_mut().zip(common).enumerate() {
        shared.iter().for_each(|b| line[b.point as usize] = b.value.max(floor));
        column.iter().for_each(|a| uses[a.point as usize].push((at as u32, a.value)));
    }
    match combine {
        Combine::Multiply => {
            dispatch!(Level::new(), simd => add_common::<_, false>(simd, &uses, &dense, out))
        }
        Combine::Minimum => dispatch!(Level::new(), simd => add_common::<_, true>(simd, &uses, &dense, out)),
    }
}

/// `uses` has, for each line of `out`, some lines of `dense`, and the value to combine with each.
#[inline(always)]
fn add_common<S: Simd, const MINIMUM: bool>(simd: S, uses: &[Vec<(u32, f32)>], dense: &Grid, out: &mut Grid) {
    let (lanes, stride, mut start) = (S::f32s::LEN, out.stride(), 0);
    while start < out.width() {
        let wide = start + 8 * lanes <= out.padded_width();
        let dense = (&dense.memory()[start..], dense.stride());
        for (line, uses) in out.memory_mut().chunks_exact_mut(stride).zip(uses) {
            match wide {
                true => add_strip::<S, MINIMUM, 8>(simd, uses, dense, &mut line[start..]),
                false => add_strip::<S, MINIMUM, 2>(simd, uses, dense, &mut line[start..]),
            }
        }
        start += lanes * if wide { 8 } else { 2 };
    }
}

/// `VECTORS` vectors of one line of the result, held in registers.
#[inline(always)]
fn add_strip<S: Simd, const MINIMUM: bool, const VECTORS: usize>(
    simd: S,
    uses: &[(u32, f32)],
    (dense, stride): (&[f32], usize),
    out: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let mut sums = [S::f32s::splat(simd, 0.0); VECTORS];
    for &(line, a) in uses {
        let (a, strip) = (S::f32s::splat(simd, a), &dense[line as usize * stride..][..VECTORS * lanes]);
        for (at, sum) in sums.iter_mut().enumerate() {
            let b = S::f32s::from_slice(simd, &strip[at * lanes..][..lanes]);
            *sum = if MINIMUM { *sum + a.min(b) } else { a.mul_add(b, *sum) };
        }
    }
    for (sum, out) in sums.into_iter().zip(out.chunks_exact_mut(lanes)) {
        (sum + S::f32s::from_slice(simd, out)).store_slice(out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    #[test]
    fn common_and_rare_columns_match_a_loop() {
        let (mut random, points) = (Random::new(0), 150);
        // Column c is in one point of c + 1; the first has negative values too.
        let mut value = |column: usize| match random.below(column + 1) {
            0 => random.below(5) as f32 - f32::from(column == 0),
            _ => 0.0,
        };
        let rows: Vec<Vec<f32>> = (0..points).map(|_| (0..60).map(&mut value).collect()).collect();
        let entry = |point: u32, at: u32| Entry {
            column: at * 70_001,
            point,
            value: rows[point as usize][at as usize],
        };
        let entries = (0..points as u32).flat_map(|point| (0..60).map(move |at| entry(point, at)));
        let entries = by_column(entries.filter(|entry| entry.value != 0.0).collect());
        assert!(entries.is_sorted_by_key(|entry| (entry.column, entry.point)));
        for combine in [Combine::Multiply, Combine::Minimum] {
            let mut out = Grid::zeros(points, points);
            add_overlaps(combine, &entries, &entries, &mut out);
            let term = |(a, b): (&f32, &f32)| match combine {
                Combine::Multiply => a * b,
                Combine::Minimum => (a.abs() + b.abs() - (a - b).abs()) / 2.0,
            };
            let slow = Grid::from_fn(points, points, |a, b| rows[a].iter().zip(&rows[b]).map(term).sum());
            assert!(out.lines().eq(slow.lines()));
        }
    }
}
