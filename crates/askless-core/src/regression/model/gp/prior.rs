//! What is expected of a Gaussian process's settings before any answer, and the order in which they are listed.

use super::kernel::{Kernel, Window};
use super::term::Form;
use super::tuned::Tuned;
use crate::regression::domain::Axis;

/// A normal prior within bounds.
#[derive(Clone, Copy)]
pub(super) struct Prior {
    pub mean: f64,
    pub deviation: f64,
    pub low: f64,
    pub high: f64,
}

impl Prior {
    fn new(mean: f64, deviation: f64, low: f64, high: f64) -> Self {
        Self { mean, deviation, low, high }
    }

    fn unless_fixed(self, value: Option<f64>) -> Self {
        value.map_or(self, |value| Self::new(value, 1.0, value, value))
    }

    /// The nearest value within the bounds.
    pub fn hold(&self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }

    /// How many deviations a value lies from the mean.
    pub fn score(&self, value: f64) -> f64 {
        (value - self.mean) / self.deviation
    }
}

impl Tuned {
    /// Visits the settings in the order of [`derivatives`](Self::derivatives).
    pub(super) fn for_each_setting(&mut self, simulated: bool, mut visit: impl FnMut(Prior, &mut f64)) {
        let Self { recipe, kernel: Kernel { axes, bends, terms, window, .. }, surface, warp, .. } = self;
        let (count, root) = (terms.len(), (axes.len() as f64).sqrt());
        for (index, term) in terms.iter_mut().enumerate() {
            let windowed = recipe.local && index + 1 == count;
            let variance = match (windowed, recipe.local) {
                (true, _) => Prior::new(1.5, 2.0, -12.0, 9.0),
                (_, true) => Prior::new(-1.0, 3.0, -14.0, 9.0),
                _ => Prior::new(1.5 + 1.5 * recipe.reach.ln() - (count as f64).ln(), 2.5, -12.0, 9.0),
            };
            visit(variance.unless_fixed(recipe.variance.map(f64::ln)), &mut term.variance);
            let (typical, doubt) = match term.form {
                _ if windowed => (0.15 * root, 1.3),
                Form::Radial => (0.4 * root, 1.3),
                Form::Anova => (0.5, 0.8),
                Form::Additive => (0.4, 1.1),
            };
            for (at, axis) in axes.iter().enumerate() {
                let typical =
                    recipe.reach * typical * if matches!(axis, Axis::Category(_)) { 2.0 } else { 1.0 };
                let prior = Prior::new(typical.ln(), doubt, -5.0, 7.0);
                visit(prior.unless_fixed(recipe.length.map(f64::ln)), &mut term.lengths[at]);
                if let Some(share) = term.shares.get_mut(at) {
                    visit(Prior::new(-0.5, 1.6, -14.0, 6.0), share);
                }
            }
        }
        for (bend, axis) in bends.iter_mut().zip(&*axes) {
            match axis {
                // Physical laws tend to be plainer in the logarithms of their inputs.
                Axis::Number { skew } => visit(
                    Prior::new(
                        0.7 * skew + if simulated { 0.3 } else { 0.0 },
                        1.0 + 0.2 * skew.abs(),
                        -9.0,
                        9.0,
                    ),
                    bend,
                ),
                Axis::Category(_) => visit(Prior::new(0.5, 1.0, -9.0, 5.0), bend),
                Axis::Bulk => {}
            }
        }
        if let Some(Window { centre, widths }) = window {
            for axis in (0..axes.len()).filter(|&axis| axes[axis].is_number()) {
                visit(Prior::new(0.5, 0.5, -0.2, 1.2), &mut centre[axis]);
                visit(Prior::new((0.12 * root).ln(), 0.7, -4.0, 3.0), &mut widths[axis]);
            }
        }
        let level =
            if simulated { Prior::new(-12.0, 5.0, -26.0, 2.0) } else { Prior::new(-3.5, 2.0, -16.0, 2.0) };
        visit(level, &mut surface.level);
        surface.slopes.iter_mut().for_each(|slope| visit(Prior::new(0.0, 1.2, -12.0, 12.0), slope));
        // A bent output predicts the median, which in a noisy table is a poorer guess than the mean.
        if recipe.bends_output {
            visit(Prior::new(0.0, if simulated { 1.2 } else { 0.6 }, -9.0, 9.0), &mut warp.bend);
        }
    }
}
