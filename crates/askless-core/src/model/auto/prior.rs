//! The covariance of the blend's Gaussian processes: 1 + Σ amplitude × kernel.
//!
//! A table's plain columns have two terms, which share one weight for each column. A squared distance
//! gives smooth surfaces. An absolute distance between ranks gives steps and sums of single columns'
//! effects, as an infinite forest of random trees does.
//!
//! Each block of content has its own terms, so that tuning the amplitudes weighs the blocks. Words have
//! their cosine, and an embedding a Gaussian kernel. Counts have the Tanimoto kernel, which cannot carry
//! on a trend beyond the molecules seen, and so also a line in the molecule's size.

use serde::{Deserialize, Serialize};

use super::term::{Lens, Term};
use crate::geometry::{Norm, Points, Shape, View};
use crate::numeric::Random;
use crate::{Grid, Kind, Pool, RowId, Tile};

/// The share of rank in the smooth term's columns: enough to tame skew, and little enough to keep shapes.
pub(super) const SOFTENING: f32 = 0.25;
const SMOOTH: (Norm, Shape) = (Norm::SquaredEuclidean, Shape::Exponential);
const STEPPED: (Norm, Shape) = (Norm::Manhattan, Shape::Exponential);
const LINEAR: (Norm, Shape) = (Norm::SquaredEuclidean, Shape::Linear);
const TANIMOTO: (Norm, Shape) = (Norm::Manhattan, Shape::Tanimoto);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Prior {
    pub terms: Vec<Term>,
    /// One for each plain dense column, then one for all the plain sparse ones; or none, if no term has them.
    pub log_weights: Vec<f32>,
}

/// Rows from which a term takes its scales.
fn sample(pool: &Pool, answered: &[RowId], seed: u64) -> Vec<RowId> {
    [&Random::new(seed).rows(pool.rows(), 96), &answered[..answered.len().min(16)]].concat()
}

impl Prior {
    /// Every term that the pool's blocks call for, not yet tuned.
    pub fn new(pool: &Pool, answered: &[RowId], seed: u64) -> Self {
        let (features, rows) = (pool.features(), sample(pool, answered, seed));
        let (mut terms, mut log_weights) = (Vec::new(), Vec::new());
        let mut add = |name: &str, blocks: &[usize], lens, kernel| {
            terms.push(Term::new(name, blocks, lens, kernel, pool.tile(&rows)))
        };
        let (plain, content) =
            (features.blocks_where(|kind| !kind.is_content()), features.blocks_where(Kind::is_content));
        if !plain.is_empty() {
            let summary = pool.summary().only(&plain);
            let ranks = |share| Lens::Weighted(View::ranks(&summary, share));
            add("smooth trends across the columns", &plain, ranks(SOFTENING), SMOOTH);
            add("steps in single columns", &plain, ranks(1.0), STEPPED);
            log_weights = vec![0.0; summary.columns.len() + 1];
            if !content.is_empty() {
                // A column's effect may depend on the molecule, which no sum of their own terms can show.
                let each = f64::from(View::standard(&summary).variance()) / content.len() as f64;
                let lens = Lens::Scaled(View::with_content(pool.summary(), each));
                add("all the columns together", &features.blocks_where(|_| true), lens, SMOOTH);
            }
        }
        for at in content {
            let (block, own) = (&features.blocks()[at], pool.only(&[at]));
            let lens = || Lens::Scaled(View::with_content(own.summary(), 1.0));
            match block.kind {
                Kind::Words => add(&block.name, &[at], lens(), LINEAR),
                Kind::Counts => {
                    add(&block.name, &[at], lens(), TANIMOTO);
                    add("the molecule's size", &[at], Lens::size(own.tile(&rows)), LINEAR);
                }
                _ => add(&block.name, &[at], lens(), SMOOTH),
            }
        }
        Self { terms, log_weights }
    }

    /// One smooth term, on a projection of the dense columns that `view` makes of these blocks.
    pub(super) fn projected(
        pool: &Pool,
        answered: &[RowId],
        seed: u64,
        (blocks, view, projection): (&[usize], View, Vec<f32>),
    ) -> Self {
        let (name, lens) = ("the directions that best part the classes", Lens::Projected(view, projection));
        let term = Term::new(name, blocks, lens, SMOOTH, pool.tile(&sample(pool, answered, seed)));
        Self { terms: vec![term], log_weights: Vec::new() }
    }

    /// Each term's name, with its share of how the function varies.
    pub fn shares(&self) -> impl Iterator<Item = (f32, &str)> {
        let total: f32 = self.terms.iter().map(Term::variation).sum();
        self.terms.iter().map(move |term| (term.variation() / total, term.name.as_str()))
    }

    /// Each point's covariance with itself.
    pub fn diagonal(&self, points: &[Points]) -> Vec<f32> {
        let mut sums = vec![1.0; points[0].len()];
        for (term, points) in self.terms.iter().zip(points) {
            sums.iter_mut().zip(term.diagonal(points)).for_each(|(sum, own)| *sum += term.amplitude() * own);
        }
        sums
    }

    /// The rows as each term sees them.
    pub fn points(&self, tile: Tile<'_>) -> Vec<Points> {
        self.terms.iter().map(|term| term.weigh(term.unweighted(tile), &self.log_weights)).collect()
    }

    /// The covariance, from the terms' kernels.
    pub fn sum(
        &self,
        kernels: impl Iterator<Item = impl std::borrow::Borrow<Grid>>,
        size: (usize, usize),
    ) -> Grid {
        let mut sum = Grid::repeating(&vec![1.0; size.0], size.1);
        self.terms
            .iter()
            .zip(kernels)
            .for_each(|(term, kernel)| sum.add_scaled(term.amplitude(), kernel.borrow()));
        sum
    }

    /// Between every two of the same rows.
    pub fn among(&self, points: &[Points]) -> Grid {
        let kernels = self.terms.iter().zip(points).map(|(term, points)| term.kernel().among(points));
        self.sum(kernels, (points[0].len(), points[0].len()))
    }

    /// A line for each of `left`, with `right` across it.
    pub fn between(&self, left: &[Points], right: &[Points]) -> Grid {
        let pairs = self.terms.iter().zip(left.iter().zip(right));
        self.sum(
            pairs.map(|(term, (left, right))| term.kernel().between(left, right)),
            (left[0].len(), right[0].len()),
        )
    }
}

/// Shares that have one name added up, the largest first: `words (60%), embedding (40%)`.
pub(crate) fn listed<'a>(shares: impl Iterator<Item = (f32, &'a str)>) -> String {
    let mut parts: Vec<(f32, &str)> = Vec::new();
    for (share, name) in shares {
        match parts.iter_mut().find(|part| part.1 == name) {
            Some(part) => part.0 += share,
            None => parts.push((share, name)),
        }
    }
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f32 = parts.iter().map(|part| part.0).sum();
    let parts: Vec<String> =
        parts.iter().map(|(share, name)| format!("{name} ({:.0}%)", 100.0 * share / total)).collect();
    parts.join(", ")
}
