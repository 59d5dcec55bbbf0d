//! One term of a covariance: some blocks, a way to see them, and a kernel.

use serde::{Deserialize, Serialize};

use crate::geometry::{Kernel, Norm, Points, Shape, View, distances};
use crate::numeric::moments;
use crate::{Grid, Tile};

/// The most standard deviations that a molecule's size counts for.
const OUTSIZE: f32 = 4.0;

/// How a term turns its blocks into points.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Lens {
    /// Scaled, and then weighed by the prior's weights for the plain columns.
    Weighted(View),
    Scaled(View),
    /// The results of a square matrix applied to the view's dense columns.
    Projected(View, Vec<f32>),
    /// The logarithm of a row's total count, standardised. A row with no counts is taken as typical.
    Size {
        centre: f32,
        scale: f32,
    },
}

impl Lens {
    /// Standardises sizes as they are in a sample of one block.
    pub fn size(sample: Tile<'_>) -> Self {
        let logs: Vec<f64> =
            totals(sample).into_iter().filter(|&total| total > 0.0).map(|x| x.ln().into()).collect();
        let (centre, deviation) = if logs.is_empty() { (0.0, 0.0) } else { moments(&logs) };
        Self::Size { centre: centre as f32, scale: deviation.max(0.05).recip() as f32 }
    }
}

fn totals(tile: Tile<'_>) -> Vec<f32> {
    let mut totals = vec![0.0; tile.len()];
    tile.for_each_sparse(|position, _, count| totals[position] += count);
    totals
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Term {
    /// What it stands for, in plain words.
    pub name: String,
    blocks: Vec<usize>,
    lens: Lens,
    pub norm: Norm,
    shape: Shape,
    /// The mean distance between the pool's points.
    spread: f32,
    pub log_amplitude: f32,
    /// ln(γ × spread), if the kernel [falls](Self::falls).
    pub log_rate: f32,
}

impl Term {
    /// `sample` has rows of the whole pool, from which the typical distance is taken.
    pub(super) fn new(
        name: &str,
        blocks: &[usize],
        lens: Lens,
        (norm, shape): (Norm, Shape),
        sample: Tile<'_>,
    ) -> Self {
        let (name, blocks) = (name.into(), blocks.into());
        let mut term =
            Self { name, blocks, lens, norm, shape, spread: 1.0, log_amplitude: 0.0, log_rate: 0.0 };
        if term.falls() {
            let points = term.unweighted(sample);
            let total: f32 = distances(norm, &points, &points).lines().flatten().sum();
            term.spread = (total / sample.len().pow(2) as f32).max(1e-12);
        }
        term
    }

    /// Whether its kernel falls with distance, at a rate that can be tuned.
    pub fn falls(&self) -> bool {
        self.shape == Shape::Exponential
    }

    pub fn is_weighted(&self) -> bool {
        matches!(self.lens, Lens::Weighted(_))
    }

    pub fn unweighted(&self, tile: Tile<'_>) -> Points {
        let tile = Tile { features: &tile.features.only(&self.blocks), rows: tile.rows };
        match &self.lens {
            Lens::Weighted(view) | Lens::Scaled(view) => view.points(tile),
            Lens::Projected(view, projection) => {
                let points = Points::from_dense(view.points(tile).dense);
                let mut projected = Grid::zeros(points.dense.height(), points.len());
                points.add_projection(projection, &mut projected);
                Points::from_dense(projected)
            }
            &Lens::Size { centre, scale } => {
                let size = |total: f32| if total > 0.0 { (total.ln() - centre) * scale } else { 0.0 };
                let totals = totals(tile);
                Points::from_dense(Grid::from_fn(1, tile.len(), |_, at| {
                    size(totals[at]).clamp(-OUTSIZE, OUTSIZE)
                }))
            }
        }
    }

    /// Multiplies each column's part of the distance by the exponential of its entry in `log_weights`.
    pub fn weigh(&self, mut points: Points, log_weights: &[f32]) -> Points {
        if !self.is_weighted() {
            return points;
        }
        let power = if self.norm == Norm::Manhattan { 1.0 } else { 0.5 };
        let mut scales = log_weights.iter().map(|weight| (power * weight).exp());
        for (line, scale) in points.dense.lines_mut().zip(&mut scales) {
            line.iter_mut().for_each(|value| *value *= scale);
        }
        let scale = scales.next().unwrap_or(1.0);
        points.sparse.iter_mut().for_each(|entry| entry.value *= scale);
        points
    }

    pub fn kernel(&self) -> Kernel {
        Kernel { norm: self.norm, shape: self.shape, gamma: self.log_rate.exp() / self.spread }
    }

    /// Each point's kernel with itself.
    pub fn diagonal(&self, points: &Points) -> Vec<f32> {
        if self.shape == Shape::Linear { self.norm.sizes(points) } else { vec![1.0; points.len()] }
    }

    pub fn amplitude(&self) -> f32 {
        self.log_amplitude.exp()
    }

    /// About how much it varies between rows a typical distance apart: its amplitude times 1 − k.
    pub fn variation(&self) -> f32 {
        self.amplitude() * if self.falls() { 1.0 - (-self.log_rate.exp()).exp() } else { 1.0 }
    }
}
