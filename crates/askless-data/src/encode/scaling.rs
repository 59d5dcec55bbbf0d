//! Centring and scaling numbers in `f64`, so that `f32` keeps their differences whatever their units.
//!
//! A wild value, such as 1e50 among values near 1, would squash all the others into one `f32`. It is taken as
//! the column's largest or smallest tame value instead.

use serde::{Deserialize, Serialize};

use super::role::{CONSTANT, EMPTY};
use crate::values::{Numbers, TILE};

/// Rows from which the median and the spread are taken.
const SAMPLE: usize = 2048;
/// A value is wild when it lies this many times farther from the median than 98% of the column does.
const WILD: f64 = 1e4;
/// Values are held within this, so that sums of squares cannot overflow.
const LARGEST: f64 = 1e140;

/// How one column's values become features.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Scaling {
    median: f64,
    /// How far from the median a tame value may be.
    reach: f64,
    low: f64,
    high: f64,
    mean: f64,
    factor: f64,
    /// How far from 0 a feature may be.
    farthest: f64,
}

/// What a pass over all of a column finds. It is the same however the rows are divided.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Extent {
    /// Of the tame values.
    low: f64,
    high: f64,
    pub blank: usize,
    wild: usize,
}

impl Extent {
    const NONE: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, blank: 0, wild: 0 };

    pub fn of(numbers: &Numbers, scaling: &Scaling) -> Self {
        let (mut extent, mut tile) = (Self::NONE, [0.0; TILE]);
        for start in (0..numbers.rows()).step_by(TILE) {
            let values = &mut tile[..TILE.min(numbers.rows() - start)];
            numbers.read(start, values);
            extent = values.iter().fold(extent, |extent, &value| extent.with(value, scaling));
        }
        extent
    }

    #[inline]
    fn with(mut self, value: f64, scaling: &Scaling) -> Self {
        let value = value.clamp(-LARGEST, LARGEST);
        if (value - scaling.median).abs() <= scaling.reach {
            self.low = if value < self.low { value } else { self.low };
            self.high = if value > self.high { value } else { self.high };
        } else if value.is_nan() {
            self.blank += 1;
        } else {
            self.wild += 1;
        }
        self
    }

    pub fn add(&mut self, other: Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        (self.blank, self.wild) = (self.blank + other.blank, self.wild + other.wild);
    }

    pub fn why_useless(&self, rows: usize) -> Option<&'static str> {
        if self.blank == rows {
            Some(EMPTY)
        } else {
            (self.low >= self.high && self.blank == 0).then_some(CONSTANT)
        }
    }

    pub fn detail(&self) -> String {
        let counts = [(self.blank, "blank"), (self.wild, "far out of range and capped")];
        let said =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        said.collect::<Vec<_>>().join(", ")
    }
}

impl Scaling {
    /// The feature for a value, or for a blank. It is always finite.
    #[inline]
    pub fn apply(&self, value: f64) -> f32 {
        ((self.tame(value) - self.mean) * self.factor).max(-self.farthest).min(self.farthest) as f32
    }

    #[inline]
    fn tame(&self, value: f64) -> f64 {
        let value = value.clamp(-LARGEST, LARGEST);
        match value - self.median {
            gap if gap.abs() <= self.reach => value,
            gap if gap > 0.0 => self.high,
            gap if gap < 0.0 => self.low,
            _ => self.median,
        }
    }

    /// For a column of `f32` with no blanks, whose values are used as they are.
    pub fn unscaled(self) -> Self {
        Self { reach: f64::MAX, farthest: f32::MAX.into(), ..self }
    }

    /// With the whole column's range, and a sample's mean and deviation. Models take the exact ones from the features.
    pub fn settled(mut self, sample: &Numbers, extent: &Extent) -> Self {
        (self.low, self.high) = (extent.low.min(self.median), extent.high.max(self.median));
        // Gaps from the median keep a large offset from cancelling the variance.
        let gaps = sample.every(1).into_iter().filter(|value| !value.is_nan());
        let (count, sum, squares) = gaps
            .map(|value| self.tame(value) - self.median)
            .fold((0.0, 0.0, 0.0), |(count, sum, squares): (f64, f64, f64), gap| {
                (count + 1.0, sum + gap, squares + gap * gap)
            });
        let shift = sum / count.max(1.0);
        let (variance, range) = (squares / count.max(1.0) - shift * shift, self.high - self.low);
        // The sample may have missed the few values that differ, and those must not be cut off.
        let deviation =
            if variance > 0.0 { variance.sqrt().max(10.0 * range / self.farthest) } else { range };
        let factor = if deviation > f64::MIN_POSITIVE { deviation.recip() } else { 1.0 };
        Self { mean: self.median + shift, factor, ..self }
    }

    /// The median and the reach, which is all that an [`Extent`] needs.
    pub fn located(numbers: &Numbers) -> Self {
        let filled =
            |step| numbers.every(step).into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>();
        // An odd step does not keep time with a design of two levels.
        let step = numbers.rows().div_ceil(SAMPLE) | 1;
        let mut values = filled(step);
        if values.len() < SAMPLE / 8 && step > 1 {
            values = filled(1);
        }
        let count = values.len();
        let mut ranked =
            |rank| values.select_nth_unstable_by(rank, f64::total_cmp).1.clamp(-LARGEST, LARGEST);
        let median = if count == 0 { 0.0 } else { ranked((count - 1) / 2).midpoint(ranked(count / 2)) };
        let tail = count.div_ceil(100);
        let spread =
            if count < 5 { 0.0 } else { (ranked(count - 1 - tail) - median).max(median - ranked(tail)) };
        let spread = if spread > 0.0 { spread } else { spread_of_the_rest(&values, median) };
        let reach = if spread > 0.0 { WILD * spread } else { f64::MAX };
        Self { median, reach, low: median, high: median, mean: 0.0, factor: 1.0, farthest: 1e6 }
    }
}

/// For a column that is nearly all one value: the second largest gap among the few others, or 0.
fn spread_of_the_rest(values: &[f64], median: f64) -> f64 {
    let mut gaps: Vec<_> =
        values.iter().map(|value| (value - median).abs().min(LARGEST)).filter(|&gap| gap > 0.0).collect();
    if gaps.len() < 3 { 0.0 } else { *gaps.select_nth_unstable_by(1, |a, b| b.total_cmp(a)).1 }
}
