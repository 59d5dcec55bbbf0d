//! Every plane that parts two classes, as a sample (Gilad-Bachrach et al. 2005).
//!
//! With aᵢ the standardised row and a 1, signed by its class, the survivors are the w in the unit ball that have
//! every aᵢ · w > 0. Hit-and-run draws them uniformly. It moves along the axes of the Dikin ellipsoid at the
//! cone's analytic centre, so it mixes as fast in a thin cone as in a wide one.
//!
//! Cost: O(answers × columns²) for the centre, and O(answers × columns) for each member.

use faer::Mat;

use super::{MEMBERS, Survivors, of_two};
use crate::geometry::View;
use crate::model::linear::Layer;
use crate::numeric::{InverseFactor, Random};
use crate::{Ability, Committee, Error, Estimator, Grid, Model, Probabilities, Result, Tile, Training};

const MOST_COLUMNS: usize = 1024;
/// Moves along every axis: before the first member, and between members.
const SWEEPS: (usize, usize) = (16, 2);
const NEWTON_STEPS: usize = 40;

#[derive(Debug)]
pub(crate) struct Halfspace;

impl Estimator for Halfspace {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Committee, Ability::Survivors]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let columns = training.pool.features().columns();
        if columns > MOST_COLUMNS {
            return Err(Error::Shape(format!(
                "halfspace takes at most {MOST_COLUMNS} features, not {columns}"
            )));
        }
        let view = View::standard(training.pool.summary());
        let all = signed_rows(&view, training);
        let inside = separating(&all, training)?;
        // The answers that the best plane gets wrong are set aside.
        let slacks = &all * &inside;
        let kept: Vec<usize> = (0..all.nrows()).filter(|&row| slacks[(row, 0)] > 0.0).collect();
        let rows = Mat::from_fn(kept.len(), all.ncols(), |row, column| all[(kept[row], column)]);
        let planes = sample(&rows, centre(&rows, inside)?, training)?;
        let survivors = Survivors { contradicted: training.rows.len() - kept.len(), ..Survivors::default() };
        Ok(Box::new(Fitted { view, planes, classes: training.class_count, survivors }))
    }
}

/// The aᵢ, each of length 1. That of a third class is 0, which no plane satisfies.
fn signed_rows(view: &View, training: &Training<'_>) -> Mat<f64> {
    let points = view.points(training.tile());
    let (dense, columns) = (points.dense.height(), points.columns());
    let mut rows = Mat::from_fn(points.len(), columns + 1, |row, column| match column {
        _ if column < dense => points.dense.line(column)[row].into(),
        _ => f64::from(column == columns),
    });
    for entry in &points.sparse {
        rows[(entry.point as usize, dense + entry.column as usize)] = entry.value.into();
    }
    for (row, &class) in rows.row_iter_mut().zip(training.classes) {
        let factor = [-1.0, 1.0].get(class as usize).unwrap_or(&0.0) / row.norm_l2();
        row.iter_mut().for_each(|value| *value *= factor);
    }
    rows
}

/// The factor of Σ (scaleᵢ aᵢ)(scaleᵢ aᵢ)ᵀ + ridge × I.
fn curvature(rows: &Mat<f64>, scale: impl Fn(usize) -> f64, ridge: f64) -> Result<InverseFactor> {
    let scaled = Mat::from_fn(rows.nrows(), rows.ncols(), |row, column| scale(row) * rows[(row, column)]);
    InverseFactor::new(
        (scaled.transpose() * &scaled + ridge * Mat::<f64>::identity(rows.ncols(), rows.ncols())).as_ref(),
    )
}

/// A w with every aᵢ · w > 0 if there is one. It minimises Σ max(0, 1 − aᵢ · w)² + ridge ‖w‖² by Newton's method,
/// for ever smaller ridges.
fn separating(rows: &Mat<f64>, training: &Training<'_>) -> Result<Mat<f64>> {
    let shortfalls = |plane: &Mat<f64>| {
        let slacks = rows * plane;
        Mat::from_fn(rows.nrows(), 1, |row, _| (1.0 - slacks[(row, 0)]).max(0.0))
    };
    let mut plane = Mat::zeros(rows.ncols(), 1);
    for ridge in [1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12] {
        let loss = |plane: &Mat<f64>| shortfalls(plane).squared_norm_l2() + ridge * plane.squared_norm_l2();
        for _ in 0..NEWTON_STEPS {
            training.interrupt.check()?;
            let (short, before) = (shortfalls(&plane), loss(&plane));
            if short.col(0).iter().all(|&short| short < 0.9) {
                return Ok(plane);
            }
            let Ok(factor) = curvature(rows, |row| f64::from(short[(row, 0)] > 0.0), ridge) else { break };
            let step = factor.solve((rows.transpose() * &short - ridge * &plane).as_ref());
            let mut tries = (0..30).map(|halvings| &plane + 0.5f64.powi(halvings) * &step);
            let Some(better) = tries.find(|next| loss(next) < before * (1.0 - 1e-12)) else { break };
            plane = better;
        }
    }
    Ok(plane)
}

/// The minimum of ‖w‖² / 2 − Σ ln(aᵢ · w), by damped Newton steps from inside the cone, and the curvature there.
fn centre(rows: &Mat<f64>, inside: Mat<f64>) -> Result<(Mat<f64>, InverseFactor)> {
    let mut plane = (rows.nrows() as f64).sqrt() / inside.norm_l2().max(1e-300) * inside;
    let mut steps = 0;
    loop {
        let slacks = rows * &plane;
        let pulls = Mat::from_fn(rows.nrows(), 1, |row, _| 1.0 / slacks[(row, 0)]);
        // The second term keeps the factor sound in a cone that is all but flat.
        let factor = curvature(rows, |row| pulls[(row, 0)], 1.0 + 1e-13 * pulls.squared_norm_l2())?;
        let whitened = factor.whiten((rows.transpose() * &pulls - &plane).as_ref());
        let decrement = whitened.norm_l2();
        if decrement < 0.25 || steps == NEWTON_STEPS {
            return Ok((plane, factor));
        }
        plane += factor.multiply(whitened.as_ref(), true) / (1.0 + decrement);
        steps += 1;
    }
}

/// For each column and then the bias, a weight for each member.
fn sample(
    rows: &Mat<f64>,
    (centre, factor): (Mat<f64>, InverseFactor),
    training: &Training<'_>,
) -> Result<Vec<f32>> {
    let size = rows.ncols();
    let axes = factor.multiply(Mat::<f64>::identity(size, size).as_ref(), true);
    let mut plane = 0.9 / centre.norm_l2().max(1e-300) * centre;
    let (mut slacks, slopes) = (rows * &plane, rows * &axes);
    let (plane, slacks) = (plane.col_as_slice_mut(0), slacks.col_as_slice_mut(0));
    let inner = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();

    let (mut random, mut planes) = (Random::new(training.seed), vec![0.0; size * MEMBERS]);
    for member in 0..MEMBERS {
        training.interrupt.check()?;
        for turn in 0..size * if member == 0 { SWEEPS.0 } else { SWEEPS.1 } {
            let (axis, slopes) = (axes.col_as_slice(turn % size), slopes.col_as_slice(turn % size));
            let (length, along) = (inner(axis, axis), inner(axis, plane));
            let reach = (along * along + length * (1.0 - inner(plane, plane))).max(0.0).sqrt();
            let (mut low, mut high) = ((-along - reach) / length, (-along + reach) / length);
            for (slack, &slope) in slacks.iter().zip(slopes) {
                let limit = -slack / slope;
                low = if slope > 0.0 && limit > low { limit } else { low };
                high = if slope < 0.0 && limit < high { limit } else { high };
            }
            let step = low + (high - low) * f64::from(random.unit()).clamp(1e-3, 1.0 - 1e-3);
            plane.iter_mut().zip(axis).for_each(|(weight, axis)| *weight += step * axis);
            slacks.iter_mut().zip(slopes).for_each(|(slack, slope)| *slack += step * slope);
        }
        plane
            .iter()
            .enumerate()
            .for_each(|(column, &weight)| planes[column * MEMBERS + member] = weight as f32);
    }
    Ok(planes)
}

struct Fitted {
    view: View,
    planes: Vec<f32>,
    classes: usize,
    survivors: Survivors,
}

impl Fitted {
    /// A line for each member, positive for the second class.
    fn sides(&self, tile: Tile<'_>) -> Grid {
        Layer::new(&self.planes, MEMBERS).outputs(&self.view.points(tile))
    }
}

impl Model for Fitted {
    fn describe(&self) -> String {
        format!("a sample of {MEMBERS} planes between the two classes")
    }

    fn survivors(&self) -> Option<Survivors> {
        Some(self.survivors.clone())
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_committee(&self) -> Result<&dyn Committee> {
        Ok(self)
    }
}

impl Probabilities for Fitted {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let mut votes = vec![0; tile.len()];
        for line in self.sides(tile).lines() {
            votes.iter_mut().zip(line).for_each(|(votes, &side)| *votes += u32::from(side > 0.0));
        }
        Ok(of_two(self.classes, votes.into_iter().map(|votes| f64::from(votes) / MEMBERS as f64)))
    }
}

impl Committee for Fitted {
    fn for_each_member(&self, tile: Tile<'_>, visit: &mut dyn FnMut(&Grid)) -> Result<()> {
        for line in self.sides(tile).lines() {
            visit(&of_two(self.classes, line.iter().map(|&side| f64::from(side > 0.0))));
        }
        Ok(())
    }
}
