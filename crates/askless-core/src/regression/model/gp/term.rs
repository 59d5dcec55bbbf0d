//! One term of a kernel, evaluated on many pairs at once from their squared differences by axis.
//!
//! With κ a [`Shape`], sᵢ the squared difference on axis i and ℓᵢ its length, a term is its variance times
//! κ(Σ sᵢ/ℓᵢ²) if radial, Π (1 − wᵢ + wᵢ κ(sᵢ/ℓᵢ²)) if ANOVA, and Σ wᵢ κ(sᵢ/ℓᵢ²) if additive.

use serde::{Deserialize, Serialize};

use super::falls::Falls;
use super::pairs::{Batch, Pairs};
use crate::numeric::{decay, vectorised};
use crate::regression::domain::Axis;

/// The most pairs at once: few enough to stay in the nearest cache.
pub(super) const PAIRS: usize = 256;

/// A number for each pair.
pub(super) type Lane = [f64; PAIRS];

/// How correlation falls with distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Rbf,
    Matern52,
    Matern32,
}

impl Shape {
    /// Replaces each squared distance by κ, and writes κ's derivative by it.
    #[inline(always)]
    fn apply(self, values: &mut [f64], slopes: &mut [f64]) {
        let pairs = values.iter_mut().zip(slopes);
        match self {
            Self::Rbf => {
                for (value, slope) in pairs {
                    *value = decay(-0.5 * *value);
                    *slope = -0.5 * *value;
                }
            }
            Self::Matern52 => {
                for (value, slope) in pairs {
                    let r = (5.0 * *value).sqrt();
                    (*value, *slope) = matern52(r, decay(-r));
                }
            }
            Self::Matern32 => {
                for (value, slope) in pairs {
                    let r = (3.0 * *value).sqrt();
                    (*value, *slope) = matern32(r, decay(-r));
                }
            }
        }
    }

    /// 2ν, if it is a Matérn kernel, which is a function of r = √(2ν × the squared distance).
    fn order(self) -> Option<f64> {
        match self {
            Self::Rbf => None,
            Self::Matern52 => Some(5.0),
            Self::Matern32 => Some(3.0),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rbf => "RBF",
            Self::Matern52 => "Matérn 5/2",
            Self::Matern32 => "Matérn 3/2",
        }
    }
}

/// κ and its derivative by the squared distance, from r and e⁻ʳ.
#[inline(always)]
fn matern52(r: f64, fall: f64) -> (f64, f64) {
    ((1.0 + r + r * r * (1.0 / 3.0)) * fall, -5.0 / 6.0 * (1.0 + r) * fall)
}

#[inline(always)]
fn matern32(r: f64, fall: f64) -> (f64, f64) {
    ((1.0 + r) * fall, -1.5 * fall)
}

/// How the axes combine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Form {
    Radial,
    Anova,
    Additive,
}

/// A term's settings. All are logarithms, but for ANOVA shares, which are logits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Term {
    pub form: Form,
    pub shape: Shape,
    pub variance: f64,
    pub lengths: Vec<f64>,
    /// The wᵢ; none if radial.
    pub shares: Vec<f64>,
}

impl Term {
    /// With every setting 0.
    pub fn new(form: Form, shape: Shape, axes: usize) -> Self {
        let shares = vec![0.0; if form == Form::Radial { 0 } else { axes }];
        Self { form, shape, variance: 0.0, lengths: vec![0.0; axes], shares }
    }

    pub fn name(&self) -> String {
        match self.form {
            Form::Radial => self.shape.name().into(),
            Form::Anova => format!("ANOVA {}", self.shape.name()),
            Form::Additive => format!("additive {}", self.shape.name()),
        }
    }

    /// Its value at no distance.
    pub fn peak(&self) -> f64 {
        self.variance.exp() * if self.form == Form::Additive { self.weights().iter().sum() } else { 1.0 }
    }

    fn weights(&self) -> Vec<f64> {
        let weight = |share: &f64| match self.form {
            Form::Anova => 1.0 / (1.0 + (-share).exp()),
            _ => share.exp() / self.shares.len() as f64,
        };
        self.shares.iter().map(weight).collect()
    }
}

/// A term ready to evaluate, with what its last evaluation leaves for the gradient.
pub(super) struct Evaluator {
    form: Form,
    shape: Shape,
    variance: f64,
    rates: Vec<f64>,
    weights: Vec<f64>,
    pub values: Lane,
    /// κ and its derivative: one lane of each if radial, or else one for each axis.
    shapes: Vec<(Lane, Lane)>,
    /// For each axis with a kernel of its own, a quicker way to that, if there is one.
    falls: Vec<Option<Falls>>,
}

impl Evaluator {
    /// For the batches of these pairs.
    pub fn new(term: &Term, axes: &[Axis], pairs: Pairs<'_>) -> Self {
        let falls = |axis: usize| {
            let order = term.shape.order().filter(|_| axes[axis].is_number())?;
            Falls::new(pairs, axis, order.sqrt() * (-term.lengths[axis]).exp())
        };
        Self {
            falls: (0..term.shares.len()).map(falls).collect(),
            form: term.form,
            shape: term.shape,
            variance: term.variance.exp(),
            rates: term.lengths.iter().map(|length| (-2.0 * length).exp()).collect(),
            weights: term.weights(),
            values: [0.0; PAIRS],
            shapes: vec![([0.0; PAIRS], [0.0; PAIRS]); term.shares.len().max(1)],
        }
    }

    /// Fills in the batch's [`values`](Self::values).
    pub fn evaluate(&mut self, batch: &Batch) {
        vectorised(
            #[inline(always)]
            || self.forward(batch),
        );
    }

    #[inline(always)]
    fn forward(&mut self, batch: &Batch) {
        let (squares, count) = (&batch.squares, batch.count.next_multiple_of(32).min(PAIRS));
        let (values, variance) = (&mut self.values[..count], self.variance);
        if self.form == Form::Radial {
            values.fill(0.0);
            for (squares, &rate) in squares.iter().zip(&self.rates) {
                values.iter_mut().zip(squares).for_each(|(sum, square)| *sum += rate * square);
            }
            self.shape.apply(values, &mut self.shapes[0].1);
            return values.iter_mut().for_each(|value| *value *= variance);
        }
        values.fill(if self.form == Form::Anova { variance } else { 0.0 });
        for (axis, lanes) in self.shapes.iter_mut().enumerate() {
            match (&self.falls[axis], self.shape) {
                (Some(falls), Shape::Matern52) => falls.apply(batch, lanes, matern52),
                (Some(falls), _) => falls.apply(batch, lanes, matern32),
                (None, shape) => {
                    let (scaled, rate) = (&mut lanes.0[..count], self.rates[axis]);
                    scaled
                        .iter_mut()
                        .zip(&squares[axis])
                        .for_each(|(scaled, square)| *scaled = rate * square);
                    shape.apply(scaled, &mut lanes.1);
                }
            }
            let (pairs, w) = (values.iter_mut().zip(&lanes.0), self.weights[axis]);
            match self.form {
                Form::Anova => pairs.for_each(|(value, shape)| *value *= 1.0 - w + w * shape),
                _ => pairs.for_each(|(value, shape)| *value += variance * w * shape),
            }
        }
    }

    /// After [`evaluate`](Self::evaluate), writes the values' derivatives by an axis's squares and, if
    /// it has one, by its share.
    #[inline(always)]
    pub fn differentiate(&self, axis: usize, by_square: &mut [f64], by_share: &mut [f64]) {
        let (shape, slope) = &self.shapes[axis.min(self.shapes.len() - 1)];
        let (w, rate) = (self.weights.get(axis).copied().unwrap_or(1.0), self.rates[axis]);
        let lanes = by_square.iter_mut().zip(by_share).zip(shape.iter().zip(slope));
        if self.form == Form::Anova {
            for (((by_square, by_share), (shape, slope)), value) in lanes.zip(&self.values) {
                let others = w * value / (1.0 - w + w * shape);
                (*by_square, *by_share) = (others * rate * slope, others * (1.0 - w) * (shape - 1.0));
            }
        } else {
            let scale = self.variance * w;
            for ((by_square, by_share), (shape, slope)) in lanes {
                (*by_square, *by_share) = (scale * rate * slope, scale * shape);
            }
        }
    }

    /// Multiplies each value by its pair's window.
    #[inline(always)]
    pub fn confine(&mut self, windows: &Lane) {
        self.values.iter_mut().zip(windows).for_each(|(value, window)| *value *= window);
        if self.form != Form::Anova {
            for (shape, slope) in &mut self.shapes {
                for lane in [shape, slope] {
                    lane.iter_mut().zip(windows).for_each(|(value, window)| *value *= window);
                }
            }
        }
    }
}
