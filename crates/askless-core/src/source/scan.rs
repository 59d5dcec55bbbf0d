//! One threaded pass over a pool that scores each tile and keeps only the best rows.
//!
//! Rows are ranked by score, then by a seeded hash, so the result does not depend on how the
//! tiles were shared out. Memory: O(rows wanted) a thread.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::numeric::mix;
use crate::strategy::{Round, Scorer};
use crate::{Features, Interrupt, Result, RowId, Tile};

/// Tiles that a thread takes at once on a large pool, so that it reads memory in long runs.
const RUN: usize = 16;

/// A row and its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Candidate {
    /// The row.
    pub row: RowId,
    /// Higher is better; never NaN.
    pub score: f32,
}

/// The rows that may not be asked, a bit each.
#[derive(Clone)]
pub(crate) struct Closed {
    words: Vec<u64>,
    count: usize,
}

impl Closed {
    pub fn none(rows: usize) -> Self {
        Self { words: vec![0; rows.div_ceil(64)], count: 0 }
    }

    pub fn contains(&self, row: RowId) -> bool {
        self.words[row.index() / 64] >> (row.0 % 64) & 1 == 1
    }

    pub fn insert(&mut self, row: RowId) {
        self.count += usize::from(!self.contains(row));
        self.words[row.index() / 64] |= 1 << (row.0 % 64);
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

struct Entry {
    candidate: Candidate,
    tie: u64,
    fingerprint: u64,
}

/// The best rows so far. A copy of a better row, or of one already asked, ranks after all others.
struct Best<'a> {
    wanted: usize,
    known: &'a HashSet<u64>,
    entries: Vec<Entry>,
    /// The score and tie-break of the worst row kept, once enough distinct rows are known.
    bar: (f32, u64),
}

impl Best<'_> {
    fn offer(&mut self, tile: Tile<'_>, scores: &[f32], seed: u64) {
        for (&row, &score) in tile.rows.iter().zip(scores) {
            if score < self.bar.0 {
                continue;
            }
            let score = if score.is_nan() { f32::NEG_INFINITY } else { score + 0.0 };
            let tie = mix(seed, row.0.into());
            if (score, tie) >= self.bar {
                let fingerprint = tile.features.fingerprint(row);
                self.entries.push(Entry { candidate: Candidate { row, score }, tie, fingerprint });
                if self.entries.len() >= 2 * self.wanted + 32 {
                    self.prune();
                }
            }
        }
    }

    fn prune(&mut self) {
        let order =
            |a: &Entry, b: &Entry| b.candidate.score.total_cmp(&a.candidate.score).then(b.tie.cmp(&a.tie));
        self.entries.sort_unstable_by(order);
        let mut seen = HashSet::with_capacity(self.entries.len());
        let is_new =
            |entry: &Entry| !self.known.contains(&entry.fingerprint) && seen.insert(entry.fingerprint);
        let (distinct, copies): (Vec<_>, Vec<_>) = self.entries.drain(..).partition(is_new);
        if let Some(last) = distinct.get(self.wanted - 1) {
            self.bar = (last.candidate.score, last.tie);
        }
        self.entries.extend(distinct.into_iter().chain(copies).take(self.wanted));
    }
}

/// The `wanted` best open rows, best first: of the whole pool, or of `among`. A tile has `size` rows.
pub(crate) fn best_rows(
    round: &Round<'_>,
    scorer: &dyn Scorer,
    size: usize,
    among: Option<&[RowId]>,
    wanted: usize,
) -> Result<Vec<Candidate>> {
    let (features, total) = (round.pool.features(), among.map_or(round.pool.rows(), <[_]>::len));
    let wanted = wanted.min(total);
    if wanted == 0 {
        return Ok(Vec::new());
    }
    // A copy of a hit teaches nothing either, but it is another hit.
    let spent = round.taken().iter().enumerate().filter(|&(at, _)| !round.is_hit(at));
    let known = spent.map(|(_, &row)| features.fingerprint(row)).collect();
    let empty = || Best { wanted, known: &known, entries: Vec::new(), bar: (f32::NEG_INFINITY, 0) };
    let run = size * (total / size / 64).clamp(1, RUN);
    let next = AtomicUsize::new(0);
    let work = |_| {
        let (mut best, mut rows) = (empty(), Vec::with_capacity(size.min(total)));
        loop {
            let first = next.fetch_add(run, Ordering::Relaxed);
            if first >= total {
                return Ok(best);
            }
            for start in (first..total.min(first + run)).step_by(size) {
                round.interrupt.check()?;
                let all = (start..total.min(start + size))
                    .map(|at| among.map_or(RowId(at as u32), |rows| rows[at]));
                rows.clear();
                rows.extend(all.filter(|&row| round.is_open(row)));
                if !rows.is_empty() {
                    let tile = Tile { features, rows: &rows };
                    let scores = scorer.score(tile).inspect_err(|_| next.store(total, Ordering::Relaxed))?;
                    best.offer(tile, &scores, round.seed);
                }
            }
        }
    };
    let threads = rayon::current_num_threads().min(total.div_ceil(run));
    let parts: Vec<Best<'_>> = (0..threads).into_par_iter().map(work).collect::<Result<_>>()?;
    let mut best = empty();
    best.entries = parts.into_iter().flat_map(|part| part.entries).collect();
    best.prune();
    Ok(best.entries.into_iter().map(|entry| entry.candidate).collect())
}

/// Applies `work` to every tile of `size` rows, in parallel, and returns the results in order.
pub(crate) fn map_tiles<T: Send>(
    features: &Features,
    rows: &[RowId],
    size: usize,
    interrupt: &Interrupt,
    work: impl Fn(Tile<'_>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    rows.par_chunks(size).map(|rows| interrupt.check().and_then(|()| work(Tile { features, rows }))).collect()
}
