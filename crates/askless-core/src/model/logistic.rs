//! Logistic regression, multinomial beyond two classes.
//!
//! Minimises Σₙ −ln p(yₙ | xₙ) + ‖W‖² / (2C) on standardised columns by L-BFGS; the intercept is
//! not penalised. An update starts from the last weights.
//!
//! Cost: O(answers × columns × classes) an iteration.

use serde::{Deserialize, Serialize};

use super::calibrate::probabilities;
use super::linear::{Layer, Linear};
use super::trees::Columns;
use super::{
    Ability, Estimator, Model, Planes, Probabilities, Training, class_of_output, outputs_for, per_class,
};
use crate::catalogue::Settings;
use crate::geometry::{Points, View};
use crate::numeric::{Stop, minimise};
use crate::{Grid, Result, Tile};

/// The largest gradient entry allowed for each answer, as in scikit-learn.
const TOLERANCE: f32 = 1e-4;

#[derive(Debug)]
pub(crate) struct Logistic {
    c: f32,
}

impl Logistic {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { c: settings.positive("c")?.unwrap_or(1.0) })
    }
}

impl Estimator for Logistic {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Planes]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        Ok(Box::new(Fitted::new(self.c, training)?))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        super::load::<Fitted>(bytes)
    }

    fn updates(&self) -> bool {
        true
    }
}

#[derive(Serialize, Deserialize)]
struct Fitted {
    c: f32,
    /// For each standardised column that the answers have, a weight for each output; then the intercepts.
    weights: Vec<f32>,
    linear: Linear,
}

impl Fitted {
    fn new(c: f32, training: &Training<'_>) -> Result<Self> {
        let size = (training.pool.features().widths().0 + 1) * outputs_for(training.class_count);
        Self::starting_at(&vec![0.0; size], &Columns::default(), c, training)
    }

    /// Carries on from weights on the `earlier` columns.
    fn starting_at(start: &[f32], earlier: &Columns, c: f32, training: &Training<'_>) -> Result<Self> {
        let (view, columns) = (View::standard(training.pool.summary()), Columns::all(training.tile()));
        let (points, outputs) =
            (columns.narrow(view.points(training.tile())), outputs_for(training.class_count));
        let Layer { slopes, bias } = Layer::new(start, outputs);
        let (dense, sparse) = slopes.split_at(points.dense.height() * outputs);
        let mut weights = dense.to_vec();
        for &column in columns.sparse() {
            match earlier.position(column as usize) {
                Some(at) => weights.extend(&sparse[at * outputs..][..outputs]),
                None => weights.resize(weights.len() + outputs, 0.0),
            }
        }
        weights.extend(bias);
        let stop = Stop { gradient: TOLERANCE * points.len() as f32, evaluations: 500 };
        minimise(&mut weights, stop, |weights, gradient| {
            training.interrupt.check()?;
            Ok(objective(&points, training, c, weights, gradient))
        })?;
        let Layer { slopes, bias } = Layer::new(&weights, outputs);
        Ok(Self { c, linear: Linear::new(&view, columns, slopes, bias), weights })
    }
}

fn objective(points: &Points, training: &Training<'_>, c: f32, weights: &[f32], gradient: &mut [f32]) -> f64 {
    let layer = Layer::new(weights, outputs_for(training.class_count));
    let chances = probabilities(per_class(layer.outputs(points)), 1.0);
    negative_log_likelihood(&chances, training.classes)
        + layer.gradient(points, &residuals(&chances, training), 1.0 / c, gradient)
}

/// The derivatives of [`negative_log_likelihood`] by the logits: a line for each output.
pub(crate) fn residuals(chances: &Grid, training: &Training<'_>) -> Grid {
    let mut residuals = Grid::zeros(outputs_for(training.class_count), chances.width());
    for (output, line) in residuals.lines_mut().enumerate() {
        let class = class_of_output(output, training.class_count);
        for ((residual, chance), &given) in
            line.iter_mut().zip(chances.line(class as usize)).zip(training.classes)
        {
            *residual = chance - f32::from(given == class);
        }
    }
    residuals
}

/// −Σ ln p(given class). Eight probabilities multiply without underflow, and share one logarithm.
pub(crate) fn negative_log_likelihood(chances: &Grid, classes: &[u32]) -> f64 {
    let run = |(run, classes): (usize, &[u32])| {
        let chance =
            |(at, &class): (usize, &u32)| f64::from(chances.line(class as usize)[8 * run + at].max(1e-30));
        -classes.iter().enumerate().map(chance).product::<f64>().ln()
    };
    classes.chunks(8).enumerate().map(run).sum()
}

impl Model for Fitted {
    fn describe(&self) -> String {
        format!("logistic regression on the standardised columns (c={})", self.c)
    }

    fn update(&mut self, training: &Training<'_>) -> Result<()> {
        *self = Self::starting_at(&self.weights, self.linear.columns(), self.c, training)?;
        Ok(())
    }

    fn save(&self) -> Option<Vec<u8>> {
        super::save(self)
    }

    fn held_out(&self, training: &Training<'_>) -> Result<Option<Grid>> {
        let predict = |kept: &[usize], held: &[usize]| {
            let model = training.with_subset(kept, |kept| Self::new(self.c, kept))?;
            training.with_subset(held, |held| model.probabilities(held.tile()))
        };
        training.cross_validate(6, predict).map(Some)
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_planes(&self) -> Result<&dyn Planes> {
        Ok(self)
    }
}

impl Planes for Fitted {
    fn decisions(&self, tile: Tile<'_>) -> Grid {
        per_class(self.linear.outputs(tile))
    }
}

impl Probabilities for Fitted {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        Ok(probabilities(self.decisions(tile), 1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Clouds, values};

    #[test]
    fn the_gradient_matches_differences() {
        for classes in [2, 3] {
            let clouds = Clouds::new(40, 5, classes);
            let training = clouds.training(40);
            let points = View::standard(clouds.pool.summary()).points(training.tile());
            let weights = values(6, outputs_for(classes), 3);
            let mut gradient = weights.clone();
            objective(&points, &training, 0.5, &weights, &mut gradient);
            for (index, slope) in gradient.iter().enumerate() {
                let at = |step: f32| {
                    let mut moved = weights.clone();
                    moved[index] += step;
                    objective(&points, &training, 0.5, &moved, &mut weights.clone())
                };
                assert!(((at(0.01) - at(-0.01)) / 0.02 - f64::from(*slope)).abs() < 0.01);
            }
        }
    }

    #[test]
    fn an_update_ends_where_a_fresh_fit_does() {
        let clouds = Clouds::new(200, 6, 3);
        let mut updated = Fitted::new(1.0, &clouds.training(150)).unwrap();
        updated.update(&clouds.training(200)).unwrap();
        let fresh = Fitted::new(1.0, &clouds.training(200)).unwrap();
        let [a, b] = [updated, fresh].map(|model| model.probabilities(clouds.training(200).tile()).unwrap());
        assert!(a.lines().flatten().zip(b.lines().flatten()).all(|(a, b)| (a - b).abs() < 5e-3));
    }
}
