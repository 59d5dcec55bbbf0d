//! A map of some rows on which neighbours stay neighbours: t-SNE (van der Maaten and Hinton 2008).
//!
//! Cost: O(rows²) a step, so it is for a sample of a thousand or two.

use rayon::prelude::*;

use crate::geometry::{Norm, distances};
use crate::numeric::{Random, sobol, vectorised};
use crate::{Embedding, Interrupt, Pool, Result, RowId};

/// How many neighbours each row has in effect.
const PERPLEXITY: f32 = 30.0;
const STEPS: usize = 350;
/// For so many steps, neighbours pull this many times harder, which lets clusters form and pass each other.
const EARLY: (usize, f32) = (100, 12.0);
const LANES: usize = 8;

/// Up to `count` rows to map: the `wanted` ones first, then others at random.
pub fn sample(pool: &Pool, wanted: &[RowId], count: usize, seed: u64) -> Vec<RowId> {
    let (mut random, mut seen) = (Random::new(seed), std::collections::HashSet::new());
    let others = random.shuffled(pool.rows()).map(|row| RowId(row as u32));
    wanted.iter().copied().chain(others).filter(|&row| seen.insert(row)).take(count).collect()
}

/// A place for each row. Rows with just two features keep those, standardised.
pub fn layout(pool: &Pool, rows: &[RowId], seed: u64, interrupt: &Interrupt) -> Result<Vec<[f32; 2]>> {
    let points = Embedding::standard(pool).points(pool.tile(rows));
    if points.columns() == 2 && points.sparse_columns == 0 {
        return Ok(points.dense.line(0).iter().zip(points.dense.line(1)).map(|(&x, &y)| [x, y]).collect());
    }
    let squares = distances(Norm::SquaredEuclidean, &points, &points);
    let links: Vec<_> =
        (0..rows.len()).into_par_iter().map(|row| neighbours(squares.line(row), row)).collect();
    let start = |row: usize| [0, 1].map(|axis| 1e-3 * (sobol(seed, row as u64, axis) as f32 - 0.5));
    let mut places: Vec<[f32; 2]> = (0..rows.len()).map(start).collect();
    let mut velocities = vec![[0.0; 2]; rows.len()];
    for step in 0..STEPS {
        interrupt.check()?;
        let (strength, momentum) = if step < EARLY.0 { (EARLY.1, 0.5) } else { (1.0, 0.85) };
        // The largest step that stays stable (Linderman and Steinerberger 2019).
        let rate = rows.len() as f32 / strength;
        let forces = forces(&places, &links, strength);
        for ((place, velocity), force) in places.iter_mut().zip(&mut velocities).zip(forces) {
            for axis in 0..2 {
                velocity[axis] = momentum * velocity[axis] + rate * force[axis];
                place[axis] += velocity[axis];
            }
        }
    }
    Ok(places)
}

/// A row's nearest others, with Gaussian weights that sum to 1 and have the right perplexity.
fn neighbours(squares: &[f32], own: usize) -> Vec<(usize, f32)> {
    let mut near: Vec<(usize, f32)> =
        squares.iter().copied().enumerate().filter(|&(row, _)| row != own).collect();
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    near.truncate(3 * PERPLEXITY as usize);
    let (Some(&(_, least)), Some(&(_, most))) = (near.first(), near.last()) else { return near };
    let weights = |sharpness: f32| {
        let weigh = |&(row, square): &(usize, f32)| {
            (row, (sharpness.exp() * (least - square) / (most - least).max(1e-20)).exp())
        };
        let weights: Vec<(usize, f32)> = near.iter().map(weigh).collect();
        let total: f32 = weights.iter().map(|link| link.1).sum();
        weights.into_iter().map(move |(row, weight)| (row, weight / total))
    };
    let (mut low, mut high, wanted) = (-2f32, 14.0, (near.len() as f32 / 3.0).max(1.0).ln());
    for _ in 0..12 {
        let entropy: f32 = weights(low.midpoint(high)).map(|(_, share)| -share * share.max(1e-30).ln()).sum();
        *(if entropy > wanted { &mut low } else { &mut high }) = low.midpoint(high);
    }
    weights(high).collect()
}

/// Neighbours attract, and all rows repel.
fn forces(places: &[[f32; 2]], links: &[Vec<(usize, f32)>], strength: f32) -> Vec<[f32; 2]> {
    // Padding lies too far off to push.
    let [xs, ys] = [0, 1].map(|axis| {
        let mut line: Vec<f32> = places.iter().map(|place| place[axis]).collect();
        line.resize(places.len().next_multiple_of(LANES), 1e8);
        line
    });
    let pushes: Vec<[f32; 3]> = places.par_iter().map(|&place| push(place, &xs, &ys)).collect();
    let total = pushes.iter().map(|push| push[2] - 1.0).sum::<f32>().max(1e-12);
    let mut forces: Vec<[f32; 2]> = pushes.iter().map(|push| [push[0] / total, push[1] / total]).collect();
    for (row, links) in links.iter().enumerate() {
        for &(other, weight) in links {
            let gap = [0, 1].map(|axis| places[other][axis] - places[row][axis]);
            let pull =
                strength * weight / (2 * places.len()) as f32 / (1.0 + gap[0] * gap[0] + gap[1] * gap[1]);
            for axis in 0..2 {
                forces[row][axis] += pull * gap[axis];
                forces[other][axis] -= pull * gap[axis];
            }
        }
    }
    forces
}

/// With q = 1 / (1 + distance²): Σ q² × the gap along each axis, and Σ q.
fn push([x, y]: [f32; 2], xs: &[f32], ys: &[f32]) -> [f32; 3] {
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [[0.0; LANES]; 3];
            for (xs, ys) in xs.as_chunks::<LANES>().0.iter().zip(ys.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    let (across, up) = (x - xs[lane], y - ys[lane]);
                    let near = 1.0 / (1.0 + across * across + up * up);
                    sums[0][lane] += near * near * across;
                    sums[1][lane] += near * near * up;
                    sums[2][lane] += near;
                }
            }
            sums.map(|lanes| lanes.iter().sum())
        },
    )
}
