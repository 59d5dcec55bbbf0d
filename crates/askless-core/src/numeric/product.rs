//! The two matrix products that all scoring and fitting come down to.
//!
//! Each result is summed in one fixed order wherever it stands in its tile, so equal rows get
//! equal results to the last bit. A library product gives no such promise, and packs its operands
//! first, which costs as much as multiplying when there are few classes.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Grid, Lines};

/// The number of each lane of the widest vector.
const RAMP: [f32; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// What is summed over the shared index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Combine {
    /// a · b: inner products.
    Multiply,
    /// min(a, b), from which |a − b| = a + b − 2 min(a, b) at the speed of an inner product.
    Minimum,
}

/// `out[i][j] += Σₖ combine(left[k][i], right[k][j])`.
pub(crate) fn add_product(combine: Combine, left: Lines<'_>, right: &Grid, out: &mut Grid) {
    assert!(out.height() == left.width && out.width() == right.width());
    assert_eq!(left.values.len(), left.stride * right.height());
    match combine {
        Combine::Multiply => dispatch!(Level::new(), simd => product::<_, false>(simd, left, right, out)),
        Combine::Minimum => dispatch!(Level::new(), simd => product::<_, true>(simd, left, right, out)),
    }
}

#[inline(always)]
fn product<S: Simd, const MINIMUM: bool>(simd: S, left: Lines<'_>, right: &Grid, out: &mut Grid) {
    // A strip of `right` two vectors wide and this deep stays in the first-level cache.
    const DEPTH: usize = 192;
    if left.width == 0 {
        return;
    }
    for (values, strip) in
        left.values.chunks(DEPTH * left.stride).zip(right.memory().chunks(DEPTH * right.stride()))
    {
        let (left, strip) = (Lines { values, ..left }, Lines { values: strip, ..right.as_lines() });
        for j in (0..right.width()).step_by(2 * S::f32s::LEN) {
            let mut i = 0;
            while i < left.width {
                i += match left.width - i {
                    1 => product_block::<S, 1, MINIMUM>(simd, left, i, strip, j, out),
                    2 | 3 => product_block::<S, 2, MINIMUM>(simd, left, i, strip, j, out),
                    4 | 5 | 8 => product_block::<S, 4, MINIMUM>(simd, left, i, strip, j, out),
                    _ => product_block::<S, 6, MINIMUM>(simd, left, i, strip, j, out),
                };
            }
        }
    }
}

/// `HEIGHT` lines by two vectors of the result, held in registers.
#[inline(always)]
fn product_block<S: Simd, const HEIGHT: usize, const MINIMUM: bool>(
    simd: S,
    left: Lines<'_>,
    i: usize,
    right: Lines<'_>,
    j: usize,
    out: &mut Grid,
) -> usize {
    let (lanes, stride) = (S::f32s::LEN, out.stride());
    let out = &mut out.memory_mut()[i * stride + j..];
    let mut sums = [[S::f32s::splat(simd, 0.0); 2]; HEIGHT];
    for (line, sums) in sums.iter_mut().enumerate() {
        let start = &out[line * stride..][..2 * lanes];
        *sums = [S::f32s::from_slice(simd, &start[..lanes]), S::f32s::from_slice(simd, &start[lanes..])];
    }
    for (a, b) in left.values.chunks_exact(left.stride).zip(right.values.chunks_exact(right.stride)) {
        let (a, b) = (&a[i..][..HEIGHT], &b[j..][..2 * lanes]);
        // The lines are too far apart for the processor to see the next strip coming.
        prefetch(simd, b.as_ptr().wrapping_add(2 * lanes));
        let b = [S::f32s::from_slice(simd, &b[..lanes]), S::f32s::from_slice(simd, &b[lanes..])];
        for line in 0..HEIGHT {
            let a = S::f32s::splat(simd, a[line]);
            for half in 0..2 {
                let sum = sums[line][half];
                sums[line][half] = if MINIMUM { sum + a.min(b[half]) } else { a.mul_add(b[half], sum) };
            }
        }
    }
    for (line, sums) in sums.iter().enumerate() {
        let end = &mut out[line * stride..][..2 * lanes];
        sums[0].store_slice(&mut end[..lanes]);
        sums[1].store_slice(&mut end[lanes..]);
    }
    HEIGHT
}

/// `out[i][j] += left[i] · right[j]`, for slices of one length. `right` is read once, where it lies.
/// If `out` has more lines than `left`, the results go to its last ones.
pub(crate) fn add_dots(left: &[&[f32]], right: &[&[f32]], out: &mut Grid) {
    assert!(out.height() >= left.len() && out.width() == right.len());
    dispatch!(Level::new(), simd => dots(simd, left, right, out));
}

/// The inner product of two slices of one length.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => dots_block(simd, [a], [b], None)[0][0])
}

#[inline(always)]
fn dots<S: Simd>(simd: S, left: &[&[f32]], right: &[&[f32]], out: &mut Grid) {
    // Three rows far apart are three long runs of memory, which the processor fetches ahead.
    let third = right.len().div_ceil(3);
    for first in 0..third {
        let at = [first, first + third, first + 2 * third];
        let last = right.len() - 1;
        let rows = [right[at[0]], right[at[1].min(last)], right[at[2].min(last)]];
        let (mut i, mut turn) = (0, 0);
        while i < left.len() {
            // Only the first block reads new memory. To keep it coming, each asks for one of the next rows.
            let ahead = right[(first + 1 + turn % 3 * third).min(last)];
            turn += 1;
            i += match left.len() - i {
                1 => add_block::<S, 1>(simd, left, i, (rows, ahead), at, out),
                2 | 5 => add_block::<S, 2>(simd, left, i, (rows, ahead), at, out),
                3 | 6 | 9 => add_block::<S, 3>(simd, left, i, (rows, ahead), at, out),
                _ => add_block::<S, 4>(simd, left, i, (rows, ahead), at, out),
            };
        }
    }
}

#[inline(always)]
fn add_block<S: Simd, const HEIGHT: usize>(
    simd: S,
    left: &[&[f32]],
    i: usize,
    (rows, ahead): ([&[f32]; 3], &[f32]),
    at: [usize; 3],
    out: &mut Grid,
) -> usize {
    let lines: [&[f32]; HEIGHT] = std::array::from_fn(|line| left[i + line]);
    let first = out.height() - left.len() + i;
    for (line, sums) in dots_block(simd, lines, rows, Some(ahead)).into_iter().enumerate() {
        let line = out.line_mut(first + line);
        for (position, sum) in at.into_iter().zip(sums) {
            if let Some(entry) = line.get_mut(position) {
                *entry += sum;
            }
        }
    }
    HEIGHT
}

#[inline(always)]
fn dots_block<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    mut left: [&[f32]; HEIGHT],
    mut right: [&[f32]; WIDTH],
    ahead: Option<&[f32]>,
) -> [[f32; WIDTH]; HEIGHT] {
    let (lanes, length) = (S::f32s::LEN, right[0].len());
    // Slices cut to one known length let the compiler drop the bounds checks below.
    left.iter_mut().for_each(|slice| *slice = &slice[..length]);
    right.iter_mut().for_each(|slice| *slice = &slice[..length]);
    let zero = S::f32s::splat(simd, 0.0);
    let mut sums = [[zero; WIDTH]; HEIGHT];
    for step in 0..length / lanes {
        let k = step * lanes;
        if let Some(ahead) = ahead {
            prefetch(simd, ahead.as_ptr().wrapping_add(k));
        }
        let mut b = [zero; WIDTH];
        for j in 0..WIDTH {
            b[j] = S::f32s::from_slice(simd, &right[j][k..k + lanes]);
        }
        for i in 0..HEIGHT {
            let a = S::f32s::from_slice(simd, &left[i][k..k + lanes]);
            for j in 0..WIDTH {
                sums[i][j] = a.mul_add(b[j], sums[i][j]);
            }
        }
    }
    let mut totals = [[0.0; WIDTH]; HEIGHT];
    let rest = length % lanes;
    if rest > 0 && length > lanes {
        // The last vector overlaps the one before, and the lanes that they share are masked off.
        let new = S::f32s::from_slice(simd, &RAMP[..lanes]).simd_ge((lanes - rest) as f32);
        for j in 0..WIDTH {
            let b = S::f32s::from_slice(simd, &right[j][length - lanes..]);
            for i in 0..HEIGHT {
                let a = S::f32s::from_slice(simd, &left[i][length - lanes..]);
                sums[i][j] = new.select(a.mul_add(b, sums[i][j]), sums[i][j]);
            }
        }
    } else {
        for k in 0..rest {
            for i in 0..HEIGHT {
                for j in 0..WIDTH {
                    totals[i][j] += left[i][k] * right[j][k];
                }
            }
        }
    }
    for i in 0..HEIGHT {
        for j in 0..WIDTH {
            totals[i][j] += sums[i][j].reduce_sum();
        }
    }
    totals
}

/// Asks for the memory at `address` to be brought into the cache, on processors that take such a hint.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch<S: Simd>(simd: S, address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: *const f32) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        hint(sse2, address);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Random;

    fn random(height: usize, width: usize, seed: u64) -> Grid {
        let mut random = Random::new(seed);
        Grid::from_fn(height, width, |_, _| random.unit() - 0.5)
    }

    #[test]
    fn products_match_loops_at_awkward_sizes() {
        for (depth, height, width) in
            [(1, 1, 1), (3, 2, 17), (8, 7, 33), (50, 10, 64), (401, 13, 5), (0, 3, 3)]
        {
            let (left, right) = (random(depth, height, 1), random(depth, width, 2));
            for combine in [Combine::Multiply, Combine::Minimum] {
                let mut out = Grid::repeating(&vec![1.0; height], width);
                add_product(combine, left.as_lines(), &right, &mut out);
                let pair = |(a, b): (f32, f32)| if combine == Combine::Minimum { a.min(b) } else { a * b };
                for (i, j) in (0..height).flat_map(|i| (0..width).map(move |j| (i, j))) {
                    let slow: f32 = left.across(i).zip(right.across(j)).map(pair).sum();
                    assert!((out.line(i)[j] - 1.0 - slow).abs() < 1e-3, "{combine:?} {depth} {i} {j}");
                }
            }
        }
    }

    #[test]
    fn dots_match_loops_and_do_not_depend_on_position() {
        for (length, height, width) in [(1, 1, 1), (7, 2, 2), (16, 5, 4), (50, 10, 31), (385, 11, 6)] {
            let (left, right) = (random(height, length, 3), random(width, length, 4));
            let mut out = Grid::zeros(height, width);
            add_dots(&left.lines().collect::<Vec<_>>(), &right.lines().collect::<Vec<_>>(), &mut out);
            for (i, j) in (0..height).flat_map(|i| (0..width).map(move |j| (i, j))) {
                let slow: f32 = left.line(i).iter().zip(right.line(j)).map(|(a, b)| a * b).sum();
                assert!((out.line(i)[j] - slow).abs() < 1e-4);
                assert_eq!(out.line(i)[j], dot(left.line(i), right.line(j)));
            }
        }
    }
}
