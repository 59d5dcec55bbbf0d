//! Vector kernels and special functions in `f64`. The kernels are plain loops, for use inside
//! [`vectorised`](super::vectorised), and sum in a fixed order.

use std::f64::consts::{LOG2_E, SQRT_2, TAU};

const LANES: usize = 8;

/// eˣ for x ≤ 0, to a relative error of about 1e-15. It stops falling at e⁻¹⁰⁰, far above the
/// subnormal numbers, which are slow.
#[inline(always)]
pub(crate) fn decay(x: f64) -> f64 {
    // Adding 1.5 × 2⁵² rounds to a whole number and leaves it in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    // ln 2 in two parts, the first short enough to multiply exactly.
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    let x = if x > -100.0 { x } else { -100.0 };
    let rounded = x * LOG2_E + ROUND;
    let r = x - (rounded - ROUND) * LN_2[0] - (rounded - ROUND) * LN_2[1];
    // The [6/6] Padé approximant.
    let square = r * r;
    let even = 665_280.0 + square * (75_600.0 + square * (840.0 + square));
    let odd = r * (332_640.0 + square * (10_080.0 + square * 42.0));
    let value = 1.0 + 2.0 * odd / (even - odd);
    f64::from_bits(value.to_bits().wrapping_add(rounded.to_bits() << 52))
}

/// Σ aᵢ bᵢ over the length of `a`.
#[inline(always)]
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The mean and the standard deviation.
pub(crate) fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().map(|value| value / count).sum::<f64>();
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max((value - mean).abs()));
    let squares: f64 = values.iter().map(|value| ((value - mean) / largest).powi(2)).sum();
    (mean, largest * (squares / count).sqrt())
}

/// The standard normal density.
pub(super) fn normal_density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// The standard normal probability below `z`.
pub(crate) fn normal_below(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// The inverse of [`normal_below`], by Newton's method on its logarithm, which is concave.
pub(crate) fn normal_quantile(share: f64) -> f64 {
    let tail = share.min(1.0 - share).max(1e-300);
    let mut z = -(-2.0 * tail.ln()).sqrt();
    for _ in 0..6 {
        let below = normal_below(z);
        z -= (below / tail).ln() * below / normal_density(z);
    }
    if share > 0.5 { -z } else { z }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_matches_the_standard_library() {
        for step in 0..9000 {
            let x = -0.011 * f64::from(step);
            assert!((decay(x) / x.exp() - 1.0).abs() < 1e-15, "{x}");
        }
    }

    #[test]
    fn the_quantile_inverts_the_probability() {
        for z in [-20.0, -3.0, -0.2, 0.0, 1.0, 4.0] {
            assert!((normal_quantile(normal_below(z)) - z).abs() < 1e-9, "{z}");
        }
    }
}
