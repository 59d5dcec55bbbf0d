//! A metric that shrinks the directions in which each class spreads, and stretches those that part
//! the classes: regularised linear discriminant analysis.
//!
//! A few answers cannot estimate those covariances, and chosen answers would bias them. So they are
//! taken over a sample of the pool, with a first model's probabilities standing in for its classes.
//!
//! Cost: O([`SAMPLE`] × columns² + columns³).

use faer::Mat;

use crate::geometry::View;
use crate::numeric::{Random, eigen, to_matrix};
use crate::source::map_tiles;
use crate::{Features, Grid, Result, RowId, Tile, Training};

const SAMPLE: usize = 1500;
/// The rows to be predicted stand in for the pool, if they are at least this many.
const FEWEST: usize = 200;
/// The share of the mean variance added in every direction.
const RIDGE: f64 = 0.1;
/// Keeps directions that part no class means, since they may still shape the boundary.
const FLOOR: f64 = 0.05;

/// A square matrix for [`Points::add_projection`](crate::geometry::Points) on the dense columns
/// that the view makes of these blocks.
pub(super) fn projection(
    view: &View,
    blocks: &[usize],
    training: &Training<'_>,
    guess: impl Fn(Tile<'_>) -> Grid + Sync,
) -> Result<Vec<f32>> {
    let (pool, mut random) = (training.pool, Random::new(training.seed));
    let answered = random.sample(training.rows.len(), SAMPLE);
    let unlabelled = training.targets.filter(|targets| targets.rows() >= FEWEST).unwrap_or(pool.features());
    let others: Vec<RowId> = random.rows(unlabelled.rows(), SAMPLE);
    let known = |class: usize, at: usize| f32::from(training.classes[answered[at]] == class as u32);
    let mut parts = vec![Grid::from_fn(training.class_count, answered.len(), known)];
    parts.extend(map_tiles(unlabelled, &others, Tile::ROWS, training.interrupt, |tile| Ok(guess(tile)))?);
    let shares = to_matrix(&Grid::beside(&parts));
    let rows: Vec<RowId> = answered.iter().map(|&at| training.rows[at]).collect();
    let points =
        |features: &Features, rows| view.points(Tile { features: &features.only(blocks), rows }).dense;
    let mut values = to_matrix(&Grid::beside(&[points(pool.features(), &rows), points(unlabelled, &others)]));
    let (count, size) = (values.nrows() as f64, values.ncols());
    for column in values.col_iter_mut() {
        let mean = column.sum() / count;
        column.iter_mut().for_each(|value| *value = (*value - mean) / count.sqrt());
    }

    // With these weights, means × meansᵀ is the covariance between the classes.
    let means =
        scale_columns(values.transpose() * &shares, |class| shares.col(class).sum().max(1e-9).sqrt().recip());
    let within = values.transpose() * &values - &means * means.transpose();
    let (variances, axes) = eigen(within.as_ref())?;
    let ridge = RIDGE * variances.iter().sum::<f64>().max(1e-6) / size as f64;
    let whitening = scale_columns(axes, |axis| (variances[axis].max(0.0) + ridge).sqrt().recip());
    let means = whitening.transpose() * means;
    let (ratios, axes) = eigen((&means * means.transpose()).as_ref())?;
    let explained = |axis: usize| ratios[axis].max(0.0) / (1.0 + ratios[axis].max(0.0));
    let projection = scale_columns(whitening * axes, |axis| (explained(axis) + FLOOR).powf(0.35));
    Ok(projection.row_iter().flat_map(|row| row.iter().map(|&value| value as f32)).collect())
}

fn scale_columns(mut matrix: Mat<f64>, scale: impl Fn(usize) -> f64) -> Mat<f64> {
    for (index, column) in matrix.col_iter_mut().enumerate() {
        let scale = scale(index);
        column.iter_mut().for_each(|value| *value *= scale);
    }
    matrix
}
