//! Krippendorff's alpha: how far those who answer agree, beyond what chance would give.
//!
//! α = 1 − Dₒ/Dₑ. With S(U) the sum of the distances over all ordered pairs of the values U,
//! Dₒ = Σᵤ S(u)/(|u| − 1) over the units u that have two values or more, and Dₑ = S(all)/(n − 1) over their
//! n values together. It is 1 for full agreement and 0 for chance.
//!
//! Cost: linear in the values.

use std::collections::HashMap;
use std::hash::Hash;

/// Alpha for classes. Each unit holds the answers that different people gave for one row.
/// It is `None` until the rows answered twice show two classes.
pub fn of_classes<T: Copy + Eq + Hash>(units: &[Vec<T>]) -> Option<f64> {
    alpha(units, |values| {
        let mut counts = HashMap::<T, usize>::new();
        values.iter().for_each(|&value| *counts.entry(value).or_default() += 1);
        (values.len().pow(2) - counts.values().map(|count| count * count).sum::<usize>()) as f64
    })
}

/// Alpha for numbers, whose distance is their squared difference.
pub fn of_numbers(units: &[Vec<f64>]) -> Option<f64> {
    alpha(units, |values| {
        let count = values.len() as f64;
        // Measured from the first, equal values have no spread at all, however they round.
        let offsets = || values.iter().map(|value| value - values[0]);
        let mean = offsets().sum::<f64>() / count;
        2.0 * count * offsets().map(|offset| (offset - mean).powi(2)).sum::<f64>()
    })
}

fn alpha<T: Copy>(units: &[Vec<T>], distances: impl Fn(&[T]) -> f64) -> Option<f64> {
    let paired = || units.iter().filter(|unit| unit.len() > 1);
    let spread = |values: &[T]| distances(values) / (values.len() as f64 - 1.0);
    let all: Vec<T> = paired().flatten().copied().collect();
    let observed: f64 = paired().map(|unit| spread(unit)).sum();
    Some(1.0 - observed / spread(&all)).filter(|alpha| alpha.is_finite())
}
