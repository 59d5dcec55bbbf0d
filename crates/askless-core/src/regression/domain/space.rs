//! Input ranges, and the map between their values and the unit interval.

use crate::{Error, Result};

const MOST_INPUTS: usize = 256;
/// Real inputs are asked at this many even steps of their range, so that they print short.
const ASKED_STEPS: f64 = 1e6;
/// Coordinates are rounded to this many steps, so that the same design in other units has the same bits.
const READ_STEPS: f64 = 1e9;
/// A value this many ranges outside its range is as far as any.
const FARTHEST: f64 = 1e6;

/// One dimension of a [`Space`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// Any number in a range.
    Real {
        /// The least value.
        low: f64,
        /// The greatest.
        high: f64,
    },
    /// A positive number whose ratios matter, not its differences.
    Log {
        /// The least value.
        low: f64,
        /// The greatest.
        high: f64,
    },
    /// Evenly spaced numbers, such as integers.
    Steps {
        /// The first value.
        low: f64,
        /// No value is greater.
        high: f64,
        /// The gap between values.
        step: f64,
    },
    /// One of this many choices, which have no order.
    Categories(usize),
}

impl Input {
    fn problem(self) -> Option<String> {
        let Some((low, high)) = self.range() else {
            return (self == Self::Categories(0)).then(|| "has no categories".into());
        };
        match self {
            _ if !(high - low).is_finite() => Some(format!("needs a finite range, not {low} to {high}")),
            _ if low >= high => Some(format!("must run from low to high, not from {low} to {high}")),
            Self::Log { .. } if low <= 0.0 => Some(format!("is on a log scale, so {low} must be above 0")),
            Self::Steps { step, .. } if !(1.0 - 1e-9..1e15).contains(&((high - low) / step)) => {
                Some(format!("needs a step that fits from 1 to 1e15 times in its range, not {step}"))
            }
            _ => None,
        }
    }

    pub(crate) fn range(self) -> Option<(f64, f64)> {
        match self {
            Self::Real { low, high } | Self::Log { low, high } | Self::Steps { low, high, .. } => {
                Some((low, high))
            }
            Self::Categories(_) => None,
        }
    }

    /// The number of its values, unless it is real.
    pub(crate) fn levels(self) -> Option<u64> {
        match self {
            Self::Steps { low, high, step } => Some(((high - low) / step + 1e-9) as u64 + 1),
            Self::Categories(count) => Some(count as u64),
            _ => None,
        }
    }

    /// Where a value lies, from 0 to 1 within the range. A category stays its position.
    pub(super) fn coordinate(self, value: f64) -> f64 {
        let share = match self {
            Self::Real { low, high } | Self::Steps { low, high, .. } => (value - low) / (high - low),
            Self::Log { low, high } => (value.ln() - low.ln()) / (high.ln() - low.ln()),
            Self::Categories(_) => return value,
        };
        (share.clamp(-FARTHEST, FARTHEST) * READ_STEPS).round() / READ_STEPS + 0.0
    }

    /// The value at a coordinate, unrounded.
    pub(crate) fn value(self, coordinate: f64) -> f64 {
        match self {
            Self::Real { low, high } | Self::Log { low, high } if coordinate <= 0.0 || coordinate >= 1.0 => {
                if coordinate <= 0.0 {
                    low
                } else {
                    high
                }
            }
            Self::Real { low, high } | Self::Steps { low, high, .. } => low + coordinate * (high - low),
            Self::Log { low, high } => (low.ln() + coordinate * (high.ln() - low.ln())).exp(),
            Self::Categories(_) => coordinate,
        }
    }

    /// Values that may be asked, just on either side of `value` moved by so much of the range; or every category.
    pub(super) fn around(self, value: f64, shift: f64) -> Vec<f64> {
        let (here, (low, high)) = (self.coordinate(value), self.range().unwrap_or_default());
        let moved = match self {
            Self::Categories(count) => return (0..count).map(|level| level as f64).collect(),
            Self::Steps { step, .. } => {
                let [from, to] = [here, here + shift].map(|at| at * (high - low) / step);
                return [to.floor(), to.ceil(), from.round() - 1.0, from.round() + 1.0]
                    .map(|at| self.level(at as u64))
                    .into();
            }
            _ if !shift.is_finite() => return Vec::new(),
            Self::Real { .. } => value + shift * (high - low),
            Self::Log { .. } => value * (high / low).powf(shift),
        };
        let beyond = self.nearest(here + shift + shift.signum() / ASKED_STEPS);
        vec![tidy(moved, (high - low).min(moved.abs())).clamp(low, high), beyond]
    }

    /// The value that may be asked nearest a coordinate.
    pub(super) fn nearest(self, coordinate: f64) -> f64 {
        let value = self.value((coordinate * ASKED_STEPS).round() / ASKED_STEPS);
        match self {
            Self::Real { low, high } | Self::Log { low, high } if value == low || value == high => value,
            Self::Real { low, high } => tidy(value, high - low).clamp(low, high),
            Self::Log { low, high } => tidy(value, value * (high.ln() - low.ln())).clamp(low, high),
            Self::Steps { low, high, step } => self.level((coordinate * (high - low) / step).round() as u64),
            Self::Categories(_) => self.level(coordinate as u64),
        }
    }

    /// The value below which lies this share of its values.
    pub(super) fn quantile(self, share: f64) -> f64 {
        self.levels().map_or_else(|| self.nearest(share), |levels| self.level((share * levels as f64) as u64))
    }

    fn level(self, index: u64) -> f64 {
        let index = index.min(self.levels().map_or(0, |levels| levels - 1)) as f64;
        match self {
            Self::Steps { low, high, step } => tidy(low + index * step, step).clamp(low, high),
            _ => index,
        }
    }
}

/// Drops the decimal digits that lie more than ten places below `scale`, and any beyond the fifteenth.
fn tidy(value: f64, scale: f64) -> f64 {
    let places = (11.0 - scale.log10().floor()).min(14.0 - value.abs().log10().floor());
    let power = 10f64.powi(places.abs() as i32);
    match places {
        // Such powers of ten are exact, so the result is the number nearest the decimal.
        0.0..=22.0 if scale > 1e-12 * value.abs() => (value * power).round() / power + 0.0,
        _ => value,
    }
}

/// Input ranges in which any point may be asked.
#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    inputs: Vec<Input>,
}

impl Space {
    /// Fails on an empty or backward range, or on more than 256 inputs.
    pub fn new(inputs: Vec<Input>) -> Result<Self> {
        if !(1..=MOST_INPUTS).contains(&inputs.len()) {
            return Err(Error::Shape(format!("a space has 1 to {MOST_INPUTS} inputs, not {}", inputs.len())));
        }
        match inputs.iter().enumerate().find_map(|(input, kind)| Some((input, kind.problem()?))) {
            Some((input, problem)) => Err(Error::BadInput { input, problem }),
            None => Ok(Self { inputs }),
        }
    }

    /// Its dimensions.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The number of its points, unless an input is real or they are too many to count.
    pub fn size(&self) -> Option<u64> {
        self.inputs.iter().try_fold(1u64, |size, input| size.checked_mul(input.levels()?))
    }

    /// Fails unless a model can use the point. It may lie outside the ranges or between the steps.
    pub fn check(&self, point: &[f64]) -> Result<()> {
        if point.len() != self.inputs.len() {
            let (found, wanted) = (point.len(), self.inputs.len());
            return Err(Error::Shape(format!(
                "a point has {found} values, but the space has {wanted} inputs"
            )));
        }
        for (input, (kind, &value)) in self.inputs.iter().zip(point).enumerate() {
            let problem = match *kind {
                _ if !value.is_finite() => format!("must be a finite number, not {value}"),
                Input::Log { .. } if value <= 0.0 => format!("is on a log scale, so {value} must be above 0"),
                Input::Categories(_) if kind.nearest(value) != value => format!("has no category {value}"),
                _ => continue,
            };
            return Err(Error::BadInput { input, problem });
        }
        Ok(())
    }

    /// The point that may be asked nearest these coordinates.
    pub(crate) fn nearest(&self, coordinates: &[f64]) -> Vec<f64> {
        self.inputs.iter().zip(coordinates).map(|(input, &at)| input.nearest(at)).collect()
    }

    pub(crate) fn coordinates(&self, point: &[f64]) -> Vec<f64> {
        self.inputs.iter().zip(point).map(|(input, &value)| input.coordinate(value)).collect()
    }

    /// The point with each input at the quantile that `share` gives for it.
    pub(crate) fn quantiles(&self, mut share: impl FnMut(usize) -> f64) -> Vec<f64> {
        self.inputs.iter().enumerate().map(|(at, input)| input.quantile(share(at))).collect()
    }

    /// One of the [`size`](Self::size) points of a finite space.
    pub(crate) fn numbered(&self, mut index: u64) -> Vec<f64> {
        let value = |input: &Input| {
            let levels = input.levels().unwrap_or(1);
            let level = index % levels;
            index /= levels;
            input.level(level)
        };
        self.inputs.iter().map(value).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_print_short_and_stay_within_bounds() {
        let steps = Input::Steps { low: 0.1, high: 0.75, step: 0.1 };
        assert_eq!([0.0, 0.3, 1.0, 7.0].map(|at| steps.nearest(at)), [0.1, 0.3, 0.7, 0.7]);
        let log = Input::Log { low: 1e-5, high: 0.1 };
        assert_eq!([-1.0, 0.5, 1.0].map(|at| log.nearest(at)), [1e-5, 1e-3, 0.1]);
        assert_eq!(Input::Real { low: 8.0, high: 14.0 }.nearest(0.123_456_789), 8.740_742);
    }
}
