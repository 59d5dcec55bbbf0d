//! A covariance function: a constant plus a sum of terms, on inputs that may be bent.
//!
//! The last term may be confined to a window, g(x) g(x′) k(x, x′) with g a Gaussian bell, which lets
//! one region be rough or tall while the rest is calm (after Martinez-Cantin 2019).

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::pairs::{Batch, Pairs};
use super::term::{Evaluator, PAIRS, Term};
use crate::numeric::vectorised;
use crate::regression::domain::{Axis, Sites};
use crate::regression::model::warp::{Bend, Bent};

/// A bell over the axes that are numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Window {
    pub centre: Vec<f64>,
    /// Logarithms.
    pub widths: Vec<f64>,
}

impl Window {
    /// How many widths from the centre a coordinate lies.
    pub fn offset(&self, axis: usize, x: f64) -> f64 {
        (x - self.centre[axis]) * (-self.widths[axis]).exp()
    }

    /// How fast the bell's logarithm falls along an axis.
    pub fn fall(&self, axis: usize, x: f64) -> f64 {
        self.offset(axis, x) * (-self.widths[axis]).exp()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Kernel {
    pub axes: Vec<Axis>,
    pub constant: f64,
    /// For each axis, or for none.
    pub bends: Vec<f64>,
    /// For each axis, where its levels lie. A category's bend is the logarithm of their scale.
    pub effects: Vec<Vec<f64>>,
    pub terms: Vec<Term>,
    pub window: Option<Window>,
}

/// What [`Kernel::differentiate`] shows of a batch: the derivative of each pair's value by one thing.
pub(super) enum By {
    /// The next of the terms' settings.
    Setting,
    /// An axis's part of the pairs' direction.
    Direction(usize),
    /// The logarithm of the product of the two windows.
    Windows,
}

impl Kernel {
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.axes.len()).filter(|&axis| self.axes[axis].is_number())
    }

    /// The sites bent, with a last column for the window; and `derivative` of each bent coordinate.
    pub fn place(&self, sites: &Sites, derivative: fn(&Bent) -> f64) -> (Sites, Sites) {
        let (mut placed, mut slopes) = (sites.0.clone(), Mat::zeros(sites.len(), self.axes.len()));
        let mut exponents = vec![0.0; sites.len()];
        for axis in self.numbers() {
            let bend = Bend::new(self.bends.get(axis).copied().unwrap_or(0.0));
            for (x, slope) in placed.col_as_slice_mut(axis).iter_mut().zip(slopes.col_as_slice_mut(axis)) {
                let bent = bend.apply(*x);
                (*x, *slope) = (bent.value, derivative(&bent));
            }
            if let Some(window) = &self.window {
                let exponents = exponents.iter_mut().zip(sites.column(axis));
                exponents.for_each(|(sum, &x)| *sum -= 0.5 * window.offset(axis, x).powi(2));
            }
        }
        for (axis, effects) in self.effects.iter().enumerate().filter(|(_, effects)| !effects.is_empty()) {
            let scale = self.bends.get(axis).map_or(1e-3, |bend| bend.exp());
            for (x, slope) in placed.col_as_slice_mut(axis).iter_mut().zip(slopes.col_as_slice_mut(axis)) {
                *x = scale * effects[*x as usize];
                *slope = derivative(&Bent { value: *x, by_value: 0.0, by_bend: *x });
            }
        }
        placed.resize_with(sites.len(), sites.width() + 1, |site, _| exponents[site].max(-60.0).exp());
        (Sites::new(placed), Sites::new(slopes))
    }

    pub fn placed(&self, sites: &Sites) -> Sites {
        self.place(sites, |_| 0.0).0
    }

    /// The prior variance at each placed site.
    pub fn diagonal(&self, placed: &Sites) -> Vec<f64> {
        let peaks: Vec<f64> = self.terms.iter().map(Term::peak).collect();
        let (last, rest) = (peaks[peaks.len() - 1], peaks[..peaks.len() - 1].iter().sum::<f64>());
        placed.column(placed.width() - 1).iter().map(|g| self.constant + rest + last * g * g).collect()
    }

    fn evaluators(&self, pairs: Pairs<'_>) -> Vec<Evaluator> {
        self.terms.iter().map(|term| Evaluator::new(term, &self.axes, pairs)).collect()
    }

    pub fn matrix(&self, pairs: Pairs<'_>) -> Mat<f64> {
        let mut matrix = Mat::zeros(pairs.rows.len(), pairs.columns.len());
        if pairs.rows.len() == 0 {
            return matrix;
        }
        let mut terms = self.evaluators(pairs);
        pairs.for_each_batch(&self.axes, |batch| {
            let mut sums = [self.constant; PAIRS];
            for (index, term) in terms.iter_mut().enumerate() {
                term.evaluate(batch);
                let windows = if index + 1 == self.terms.len() { &batch.windows } else { &[1.0; PAIRS] };
                sums.iter_mut()
                    .zip(&term.values)
                    .zip(windows)
                    .for_each(|((sum, value), g)| *sum += g * value);
            }
            for run in &batch.runs {
                matrix.col_as_slice_mut(run.column)[run.rows.clone()]
                    .copy_from_slice(&sums[run.lanes.clone()]);
            }
        });
        matrix
    }

    /// Shows `visit` the derivatives of each batch of pairs: by the terms' settings in order, by the
    /// direction if the pairs have one, and by the windows if the kernel has one.
    #[inline(always)]
    pub fn differentiate(&self, pairs: Pairs<'_>, mut visit: impl FnMut(&Batch, By, &[f64])) {
        let mut terms = self.evaluators(pairs);
        let mut along = vec![[0.0; PAIRS]; pairs.direction.map_or(0, |_| self.axes.len())];
        pairs.for_each_batch(&self.axes, |batch| {
            terms.iter_mut().for_each(|term| term.evaluate(batch));
            vectorised(
                #[inline(always)]
                || {
                    let (mut by_square, mut by_share, count) = ([0.0; PAIRS], [0.0; PAIRS], batch.count);
                    let (by_square, by_share) = (&mut by_square[..count], &mut by_share[..count]);
                    along.iter_mut().for_each(|lane| lane[..count].fill(0.0));
                    if let (Some(last), Some(_)) = (terms.last_mut(), &self.window) {
                        last.confine(&batch.windows);
                    }
                    for (term, settings) in terms.iter().zip(&self.terms) {
                        visit(batch, By::Setting, &term.values[..count]);
                        for (axis, squares) in batch.squares.iter().enumerate() {
                            term.differentiate(axis, by_square, by_share);
                            if let Some(along) = along.get_mut(axis) {
                                let parts = by_square.iter().zip(&batch.changes[axis]);
                                along
                                    .iter_mut()
                                    .zip(parts)
                                    .for_each(|(sum, (by, change))| *sum += by * change);
                            }
                            by_square.iter_mut().zip(squares).for_each(|(by, square)| *by *= -2.0 * square);
                            visit(batch, By::Setting, by_square);
                            if !settings.shares.is_empty() {
                                visit(batch, By::Setting, by_share);
                            }
                        }
                    }
                    for (axis, lane) in
                        along.iter().enumerate().filter(|(axis, _)| self.axes[*axis] != Axis::Bulk)
                    {
                        visit(batch, By::Direction(axis), &lane[..count]);
                    }
                    if let (Some(last), Some(_)) = (terms.last(), &self.window) {
                        visit(batch, By::Windows, &last.values[..count]);
                    }
                },
            );
        });
    }
}
