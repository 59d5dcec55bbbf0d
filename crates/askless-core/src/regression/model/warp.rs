//! Smooth rising maps with one setting, for inputs and for outputs.
//!
//! A bend of a takes x in [0, 1] to ln(1 + (eᵃ − 1) x) / a: a shifted logarithm for a > 0, its mirror
//! image for a < 0, and x itself at 0. Halfway to the logarithm's pole it carries on straight.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use crate::numeric::moments;

/// Outputs are rounded to this many steps of their range, so that other units give the same bits.
const STEPS: f64 = (1u64 << 36) as f64;

/// A bend, ready to apply.
#[derive(Clone, Copy)]
pub(crate) struct Bend {
    mirrored: bool,
    /// |a|, kept from 0.
    size: f64,
    /// e^|a| − 1.
    rate: f64,
}

/// A bent value, with its derivatives.
pub(crate) struct Bent {
    pub value: f64,
    pub by_value: f64,
    pub by_bend: f64,
}

impl Bend {
    pub fn new(bend: f64) -> Self {
        let size = bend.abs().max(1e-8);
        Self { mirrored: bend < 0.0, size, rate: if bend == 0.0 { 0.0 } else { size.exp_m1() } }
    }

    pub fn apply(self, x: f64) -> Bent {
        if self.rate == 0.0 {
            return Bent { value: x, by_value: 1.0, by_bend: 0.5 * x * (1.0 - x) };
        }
        let x = self.mirror(x);
        let (lift, held) = (self.rate * x, (self.rate * x).max(-0.5));
        let value = (held.ln_1p() + 2.0 * (lift - held)) / self.size;
        Bent {
            value: self.mirror(value),
            by_value: self.rate / (self.size * (1.0 + held)),
            by_bend: (x * (1.0 + self.rate) / (1.0 + held) - value) / self.size,
        }
    }

    /// The derivative by the bend of the logarithm of the slope at `x`, which is in [0, 1].
    pub fn log_slope_by_bend(self, x: f64) -> f64 {
        if self.size < 1e-5 {
            return 0.5 - x;
        }
        let (x, grown) = (self.mirror(x), 1.0 + self.rate);
        let slope = grown / self.rate - 1.0 / self.size - x * grown / (1.0 + self.rate * x);
        if self.mirrored { -slope } else { slope }
    }

    fn invert(self, value: f64) -> f64 {
        if self.rate == 0.0 {
            return value;
        }
        let log = self.size * self.mirror(value);
        // Far beyond the answers the exponential carries on straight too, so that it cannot overflow.
        let held = log.clamp(-LN_2, self.size + 3.0);
        self.mirror((held.exp_m1() + held.exp() * (log - held)) / self.rate)
    }

    fn mirror(self, x: f64) -> f64 {
        if self.mirrored { 1.0 - x } else { x }
    }
}

/// From an output's units to a model's: scaled to the answers' range, bent, then standardised.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Warp {
    low: f64,
    /// Half the range, which cannot overflow.
    half: f64,
    pub bend: f64,
    centre: f64,
    pub spread: f64,
}

impl Warp {
    /// Gives `values`, of which there is at least one, mean 0 and variance 1.
    pub fn new(values: &[f64], bend: f64) -> Self {
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let half = values.iter().map(|value| 0.5 * value - 0.5 * low).fold(0.0, f64::max);
        let half = [half, 0.5 * low.abs()].into_iter().find(|half| half.is_normal()).unwrap_or(0.5);
        let plain = Self { low, half, bend, centre: 0.0, spread: 1.0 };
        let (centre, spread) = moments(&plain.apply_all(values));
        Self { centre, spread: if spread > 1e-100 { spread } else { 1.0 }, ..plain }
    }

    /// Where a value lies in the answers' range.
    pub fn share(&self, value: f64) -> f64 {
        (((0.5 * value - 0.5 * self.low) / self.half).clamp(-1e30, 1e30) * STEPS).round() / STEPS
    }

    pub fn apply(&self, value: f64) -> f64 {
        self.bent(Bend::new(self.bend), value)
    }

    fn bent(&self, bend: Bend, value: f64) -> f64 {
        (bend.apply(self.share(value)).value - self.centre) / self.spread
    }

    pub fn apply_all(&self, values: &[f64]) -> Vec<f64> {
        let bend = Bend::new(self.bend);
        values.iter().map(|&value| self.bent(bend, value)).collect()
    }

    pub fn invert(&self, latent: f64) -> f64 {
        2.0 * (0.5 * self.low + self.half * self.latent_share(latent))
    }

    /// The output's units in one of the model's, at this latent value.
    pub fn unit(&self, latent: f64) -> f64 {
        self.half * self.stretch(latent) * 2.0
    }

    /// The same, as a share of the answers' range.
    pub fn stretch(&self, latent: f64) -> f64 {
        self.spread / Bend::new(self.bend).apply(self.latent_share(latent)).by_value
    }

    fn latent_share(&self, latent: f64) -> f64 {
        Bend::new(self.bend).invert(self.centre + self.spread * latent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_inverts_within_and_beyond_the_answers() {
        for bend in [-4.0, 0.0, 1e-9, 2.5] {
            let warp = Warp::new(&[2.0, 3.0, 10.0], bend);
            for value in [-5.0, 2.0, 4.5, 10.0, 30.0] {
                assert!((warp.invert(warp.apply(value)) - value).abs() < 1e-8, "{bend} {value}");
            }
        }
    }
}
