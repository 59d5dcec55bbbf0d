//! One threaded pass over a pool that scores each tile and keeps only the best rows.
//!
//! Rows are ranked by score, then by a seeded hash, so the result does not depend on how the
//! tiles were shared out. Memory: O(rows wanted) a thread.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Pool;
use crate::numeric::mix;
use crate::strategy::Scorer;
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub row: RowId,
    score: f32,
    tie: u64,
    pub fingerprint: u64,
}

/// The best rows so far. A copy of a better row, or of one already asked, ranks after all others.
pub(super) struct Best<'a> {
    wanted: usize,
    known: &'a HashSet<u64>,
    entries: Vec<Entry>,
    /// The score and tie-break of the worst row kept, once enough distinct rows are known.
    bar: (f32, u64),
}

impl<'a> Best<'a> {
    fn new(wanted: usize, known: &'a HashSet<u64>) -> Self {
        Self { wanted, known, entries: Vec::new(), bar: (f32::NEG_INFINITY, 0) }
    }

    /// The `wanted` best of some entries, best first.
    pub fn among(entries: Vec<Entry>, wanted: usize, known: &'a HashSet<u64>) -> Vec<Entry> {
        let mut best = Self { entries, ..Self::new(wanted, known) };
        best.prune();
        best.entries
    }

    fn offer(&mut self, tile: Tile<'_>, scores: &[f32], tie_of: impl Fn(RowId) -> u64) {
        for (&row, &score) in tile.rows.iter().zip(scores) {
            if score < self.bar.0 {
                continue;
            }
            let score = if score.is_nan() { f32::NEG_INFINITY } else { score + 0.0 };
            let tie = tie_of(row);
            if (score, tie) >= self.bar {
                let fingerprint = tile.features.fingerprint(row);
                self.entries.push(Entry { row, score, tie, fingerprint });
                if self.entries.len() >= 2 * self.wanted + 32 {
                    self.prune();
                }
            }
        }
    }

    fn prune(&mut self) {
        let order = |a: &Entry, b: &Entry| b.score.total_cmp(&a.score).then(b.tie.cmp(&a.tie));
        self.entries.sort_unstable_by(order);
        let mut seen = HashSet::with_capacity(self.entries.len());
        let is_new =
            |entry: &Entry| !self.known.contains(&entry.fingerprint) && seen.insert(entry.fingerprint);
        let (distinct, copies): (Vec<_>, Vec<_>) = self.entries.drain(..).partition(is_new);
        if let Some(last) = distinct.get(self.wanted - 1) {
            self.bar = (last.score, last.tie);
        }
        self.entries.extend(distinct.into_iter().chain(copies).take(self.wanted));
    }
}

/// What a pass needs besides the rows.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub scorer: &'a dyn Scorer,
    /// The rows in a tile.
    pub size: usize,
    pub closed: &'a Closed,
    /// The fingerprints of the rows whose copies rank last.
    pub known: &'a HashSet<u64>,
    /// Orders tied rows.
    pub seed: u64,
    pub interrupt: &'a Interrupt,
}

impl Scan<'_> {
    /// The `wanted` best open rows, best first: of the whole pool, or of `among`.
    pub fn best(&self, pool: &Pool, among: Option<&[RowId]>, wanted: usize) -> Result<Vec<Candidate>> {
        if let Some(excerpt) = pool.excerpt.as_ref().filter(|_| among.is_none() && wanted > 0) {
            excerpt.scan(self, wanted)?;
        }
        let entries = self.over(pool.features(), among, wanted, |row| pool.position(row))?;
        Ok(entries.into_iter().map(|Entry { row, score, .. }| Candidate { row, score }).collect())
    }

    pub(super) fn over(
        &self,
        features: &Features,
        among: Option<&[RowId]>,
        wanted: usize,
        position: impl Fn(RowId) -> u32 + Sync,
    ) -> Result<Vec<Entry>> {
        let (Self { scorer, size, closed, known, seed, interrupt }, total) =
            (*self, among.map_or(features.rows(), <[_]>::len));
        let wanted = wanted.min(total);
        if wanted == 0 {
            return Ok(Vec::new());
        }
        let run = size * (total / size / 64).clamp(1, RUN);
        let next = AtomicUsize::new(0);
        let work = |_| {
            let (mut best, mut rows) = (Best::new(wanted, known), Vec::with_capacity(size.min(total)));
            loop {
                let first = next.fetch_add(run, Ordering::Relaxed);
                if first >= total {
                    return Ok(best);
                }
                for start in (first..total.min(first + run)).step_by(size) {
                    interrupt.check()?;
                    let all = (start..total.min(start + size))
                        .map(|at| among.map_or(RowId(at as u32), |rows| rows[at]));
                    rows.clear();
                    rows.extend(all.filter(|&row| !closed.contains(row)));
                    if !rows.is_empty() {
                        let tile = Tile { features, rows: &rows };
                        let scores =
                            scorer.score(tile).inspect_err(|_| next.store(total, Ordering::Relaxed))?;
                        best.offer(tile, &scores, |row| mix(seed, position(row).into()));
                    }
                }
            }
        };
        let threads = rayon::current_num_threads().min(total.div_ceil(run));
        let parts: Vec<Best<'_>> = (0..threads).into_par_iter().map(work).collect::<Result<_>>()?;
        Ok(Best::among(parts.into_iter().flat_map(|part| part.entries).collect(), wanted, known))
    }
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
