//! Lays a category's levels out on a line by their effects, so that levels that act alike share what is
//! learned of how they interact.

use crate::regression::domain::Axis;
use crate::regression::model::{Data, Warp};

/// An effect is shrunk as if this many more answers showed none.
const SHRINKAGE: f64 = 2.0;
const SWEEPS: usize = 8;
/// Keeps levels with equal effects apart.
const APART: f64 = 1e-9;

/// For each axis, its levels' additive effects in deviations of the output, by backfitting.
pub(super) fn effects(data: &Data<'_>) -> Vec<Vec<f64>> {
    let count = |axis: &Axis| if let Axis::Category(count) = *axis { count } else { 0 };
    let mut effects: Vec<Vec<f64>> = data.axes.iter().map(|axis| vec![0.0; count(axis)]).collect();
    let mut residuals = Warp::new(&data.values, 0.0).apply_all(&data.values);
    for _ in 0..SWEEPS {
        for (axis, effects) in effects.iter_mut().enumerate().filter(|(_, effects)| !effects.is_empty()) {
            let levels = || data.sites.column(axis).iter().map(|&level| level as usize);
            let mut sums = vec![(0.0, SHRINKAGE); effects.len()];
            for (level, residual) in levels().zip(&mut residuals) {
                *residual += effects[level];
                sums[level] = (sums[level].0 + *residual, sums[level].1 + 1.0);
            }
            for (level, (sum, count)) in sums.into_iter().enumerate() {
                effects[level] = sum / count + APART * level as f64;
            }
            levels().zip(&mut residuals).for_each(|(level, residual)| *residual -= effects[level]);
        }
    }
    effects
}
