//! Herding, with or without uncertainty (Bae et al. 2024 and 2025).
//!
//! Greedily takes the row x with the largest Σₙ uₙ · max(0, k(n, x) − cₙ), where cₙ is row n's
//! largest kernel value to any answered, pending or picked row. With no score, u is 1 over the
//! open rows or a sample of them; with one, u falls with rank over its shortlist.
//!
//! Cost: O(shortlist × (taken + [`GROUP`]) × columns). A larger shortlist is dealt into groups.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{Seen, Shortlist, nearest};
use crate::catalogue::Settings;
use crate::geometry::{Kernel, View};
use crate::numeric::vectorised;
use crate::strategy::Batcher;
use crate::{Grid, Result, Round, RowId, Score};

/// The most rows compared all with all.
const GROUP: usize = 2048;
/// Lines of the kernel matrix that a thread computes at a time.
const RUN: usize = 96;

/// What it looks for among a score's best rows.
pub(super) const AMONG_BEST: &str = "stands for many such rows";

#[derive(Debug)]
pub(crate) struct Herding {
    /// Of the kernel exp(−γ‖a − b‖²). By default it follows the gaps between the rows taken.
    pub gamma: Option<f32>,
    pub sample: usize,
}

impl Herding {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self {
            gamma: settings.positive("gamma")?,
            sample: settings.count("sample", 1 << 20)?.unwrap_or(GROUP),
        })
    }

    /// Picks `count` rows of a shortlist.
    pub(super) fn pick(&self, round: &mut Round<'_>, shortlist: &Shortlist, count: usize) -> Result<()> {
        let (view, size) = (View::standard(round.pool.summary()), shortlist.rows.len() as f32);
        shortlist.pick_in_groups(round, count, GROUP, |round, positions, count| {
            let rows: Vec<RowId> = positions.iter().map(|&at| shortlist.rows[at]).collect();
            let weight = |&at: &usize| if shortlist.is_ranked() { 1.0 - at as f32 / size } else { 1.0 };
            self.cover(&view, round, &rows, &positions.iter().map(weight).collect::<Vec<f32>>(), count)
        })
    }

    /// The positions of `count` of `rows`.
    fn cover(
        &self,
        view: &View,
        round: &Round<'_>,
        rows: &[RowId],
        weights: &[f32],
        count: usize,
    ) -> Result<Vec<usize>> {
        let gaps = nearest(round, view, rows, round.taken())?;
        let kernel = Kernel::rbf(self.gamma.unwrap_or_else(|| 1.0 / typical(&gaps, view.variance())));
        let mut covered: Vec<f32> = gaps.iter().map(|gap| (-kernel.gamma * gap).exp()).collect();
        let points = round.points(view, rows);
        let sizes = kernel.norm.sizes(&points);
        let lines = |run: &_| kernel.between_sized((run, &kernel.norm.sizes(run)), (&points, &sizes));
        let runs: Vec<Grid> = points.split(RUN).par_iter().map(lines).collect();
        let line = |at: usize| runs[at / RUN].line(at % RUN);

        // Gains only fall, so a stale one is an upper bound and most are never worked out again.
        // They are not negative, so their bits sort as they do.
        let entry =
            |at: usize, covered: &[f32]| (gain(line(at), covered, weights).to_bits(), std::cmp::Reverse(at));
        let mut heap: BinaryHeap<_> = (0..rows.len()).map(|at| entry(at, &covered)).collect();
        let mut seen = Seen::new(round);
        let (mut chosen, mut copies) = (Vec::new(), Vec::new());
        while let Some((_, std::cmp::Reverse(at))) = heap.pop().filter(|_| chosen.len() < count) {
            let fresh = entry(at, &covered);
            if heap.peek().is_some_and(|&next| next > fresh) {
                heap.push(fresh);
            } else if seen.insert(rows[at]) {
                covered.iter_mut().zip(line(at)).for_each(|(covered, &value)| *covered = covered.max(value));
                chosen.push(at);
            } else {
                copies.push(at);
            }
        }
        Ok(chosen.into_iter().chain(copies).take(count).collect())
    }
}

impl Batcher for Herding {
    fn choose(&self, round: &mut Round<'_>, score: Option<&dyn Score>, count: usize) -> Result<()> {
        let manner = if score.is_some() { AMONG_BEST } else { "stands for many rows not yet covered" };
        let shortlist = Shortlist::new(round, score, count, self.sample, manner)?;
        self.pick(round, &shortlist, count)
    }
}

/// The median squared gap, held away from zero (near-duplicates) and infinity (nothing taken).
fn typical(gaps: &[f32], variance: f32) -> f32 {
    let mut gaps = gaps.to_vec();
    let middle = gaps.len() / 2;
    gaps.select_nth_unstable_by(middle, f32::total_cmp).1.clamp(1e-3 * variance, variance)
}

fn gain(values: &[f32], covered: &[f32], weights: &[f32]) -> f32 {
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0f32; 16];
            let term = |value: f32, covered: f32, weight: f32| {
                if value > covered { (value - covered) * weight } else { 0.0 }
            };
            let (values, covered, weights) =
                (values.as_chunks::<16>(), covered.as_chunks::<16>(), weights.as_chunks::<16>());
            for ((values, covered), weights) in values.0.iter().zip(covered.0).zip(weights.0) {
                for lane in 0..16 {
                    sums[lane] += term(values[lane], covered[lane], weights[lane]);
                }
            }
            let rest = (0..values.1.len()).map(|at| term(values.1[at], covered.1[at], weights.1[at]));
            sums.into_iter().chain(rest).sum()
        },
    )
}
