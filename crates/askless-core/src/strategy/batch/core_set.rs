//! Core-set (Sener and Savarese 2018): the greedy answer to the k-centre problem.
//!
//! Takes the row farthest from every answered, pending or picked row, again and again. It is exact
//! on the whole pool, but lazy: the distance to the nearest of some centres bounds that to the
//! nearest of all, so a row meets further centres only while its bound is among the largest.
//!
//! Cost: one pass against a [`Sketch`] and the first run of centres, and at worst O(rows × centres × columns).

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::centres::{Centres, RUN, lower};
use super::sketch::{self, Sketch};
use super::{Seen, Shortlist};
use crate::geometry::{Norm, Points, distances};
use crate::model::Embedding;
use crate::numeric::mix;
use crate::strategy::Batcher;
use crate::{Result, Round, RowId, Score, Tile};

/// Bounds tightened at once after a pick. It doubles until the next pick is certain.
const BLOCK: usize = 32;

#[derive(Debug)]
pub(crate) struct CoreSet;

impl Batcher for CoreSet {
    fn choose(&self, round: &mut Round<'_>, score: Option<&dyn Score>, count: usize) -> Result<()> {
        traverse(&Embedding::standard(round.pool), round, score, count)
    }
}

/// What is known of a row's distance to the nearest centre. The fields are in order of rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bound {
    /// The bits of the least squared distance so far, which sort as it does.
    distance: u32,
    tie: u32,
    /// In the shortlist.
    position: u32,
    /// How many centres it has met.
    met: u32,
}

/// Picks the farthest row `count` times.
pub(super) fn traverse(
    embedding: &Embedding<'_>,
    round: &mut Round<'_>,
    score: Option<&dyn Score>,
    count: usize,
) -> Result<()> {
    let shortlist = Shortlist::new(round, score, count, usize::MAX, "far from every row asked")?;
    let (pool, rows) = (round.pool, &shortlist.rows);
    let (mut centres, mut seen) = (Centres::new(round.taken()), Seen::new(round));
    let unknown = |(row, position): (&RowId, u32)| {
        let tie = mix(round.seed, pool.position(*row).into()) as u32;
        Bound { distance: f32::INFINITY.to_bits(), tie, position, met: 0 }
    };
    let mut stale: Vec<Bound> = rows.iter().zip(0..).map(unknown).collect();
    let mut chosen = Vec::new();
    if centres.len() == 0 {
        let first = stale.swap_remove(round.random.below(stale.len())).position as usize;
        seen.insert(rows[first]);
        centres.push(rows[first]);
        chosen.push(first);
    }

    let sketched = &round.taken()[..round.taken().len().min(sketch::CENTRES)];
    let mut sketch = Sketch::new(embedding.points(pool.tile(sketched)));
    let (mut heap, mut copies, mut block) = (BinaryHeap::new(), Vec::new(), BLOCK);
    while chosen.len() < count {
        let known = centres.len();
        let runs = centres.runs(|run| Ok(embedding.points(pool.tile(run))))?;
        stale.sort_unstable_by_key(|bound| (bound.met as usize / RUN, bound.position));
        let alike = stale.chunk_by_mut(|a, b| a.met as usize / RUN == b.met as usize / RUN);
        let tiles: Vec<&mut [Bound]> = alike.flat_map(|alike| alike.chunks_mut(Tile::ROWS)).collect();
        tiles.into_par_iter().try_for_each(|bounds| {
            let tile: Vec<RowId> = bounds.iter().map(|bound| rows[bound.position as usize]).collect();
            let points = embedding.points(pool.tile(&tile));
            for (bound, guess) in
                bounds.iter_mut().zip(sketch.iter().flat_map(|sketch| sketch.distances(&points)))
            {
                bound.distance = guess.to_bits();
            }
            tighten(bounds, &points, runs, known);
            round.interrupt.check()
        })?;
        // The first pass saw every row, and a second guess would be no better.
        sketch = None;
        heap.extend(stale.drain(..));

        while chosen.len() < count && stale.len() < block {
            let Some(bound) = heap.pop() else { break };
            let position = bound.position as usize;
            if !stale.is_empty() || (bound.met as usize) < centres.len() {
                stale.push(bound);
            } else if seen.insert(rows[position]) {
                centres.push(rows[position]);
                chosen.push(position);
                block = BLOCK;
            } else {
                copies.push(position);
            }
        }
        if stale.is_empty() {
            break;
        }
        block *= 2;
    }
    chosen.into_iter().chain(copies).take(count).for_each(|position| shortlist.pick(round, position));
    Ok(())
}

/// Shows rows that have reached the same run of `known` centres to about four times as many.
fn tighten(bounds: &mut [Bound], points: &Points, runs: &[Points], known: usize) {
    if bounds.iter().all(|bound| bound.met as usize == known) {
        return;
    }
    let first = bounds[0].met as usize / RUN;
    let end = runs.len().min(4 * first + 1);
    let mut nearest: Vec<f32> = bounds.iter().map(|bound| f32::from_bits(bound.distance)).collect();
    for run in &runs[first..end] {
        lower(&mut nearest, &distances(Norm::SquaredEuclidean, run, points));
    }
    for (bound, nearest) in bounds.iter_mut().zip(nearest) {
        (bound.distance, bound.met) = (nearest.abs().to_bits(), known.min(end * RUN) as u32);
    }
}
