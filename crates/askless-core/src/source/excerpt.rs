//! Some rows of a pool that lies in shards, standing in for the whole.
//!
//! A strategy looks at a pool in two ways: it draws rows at random, and it scans for the best. An excerpt makes
//! the draws that the whole pool would, and notes the rows that it lacks and the scans that it cannot finish. The
//! caller gets those rows, has each shard scanned, and asks again with the longer excerpt until nothing is
//! [`wanted`](Excerpt::wanted). The questions are then those of the whole pool.
//!
//! A shard is scanned by making the same call where the shard lies, so no score has to travel.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::scan::{Best, Entry, Scan};
use super::{Closed, Pool};
use crate::{Error, Features, Result, RowId};

/// The most rows in one draw, and for each question of a larger batch. It bounds the memory of a strategy that would
/// look at every row.
const MOST_DRAWN: (usize, usize) = (32_768, 8);

/// Where a pool's rows stand in a larger one.
#[derive(Debug)]
pub struct Excerpt {
    whole: usize,
    positions: Vec<u32>,
    rows: HashMap<u32, RowId>,
    batch: usize,
    shard: Option<Shard>,
    notes: Mutex<Notes>,
}

#[derive(Debug)]
struct Shard {
    features: Features,
    first: u32,
    scans: usize,
}

#[derive(Debug, Default)]
struct Notes {
    wanted: Wanted,
    shortlists: Vec<Shortlist>,
}

/// What an excerpt needed of the whole pool and did not have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    /// The positions of rows that were drawn.
    pub rows: BTreeSet<u32>,
    /// How many times the whole pool was to be scanned.
    pub scans: usize,
}

/// The best rows of one scan, over one shard or several.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shortlist {
    wanted: usize,
    /// Each has its position in the whole pool for its row.
    entries: Vec<Entry>,
    /// The fingerprints among them of rows that have been asked.
    known: HashSet<u64>,
}

impl Excerpt {
    /// For a pool whose rows are at these `positions` among `whole` rows, and a batch of so many questions.
    pub fn new(whole: usize, positions: Vec<u32>, batch: usize) -> Self {
        let rows = positions.iter().copied().zip((0..).map(RowId)).collect();
        Self { whole, positions, rows, batch, shard: None, notes: Mutex::default() }
    }

    /// Makes the first `scans` scans look at a shard, whose rows start at the position `first`. The call then ends
    /// with [`Error::Interrupted`], and leaves the [`shortlists`](Self::shortlists).
    pub fn scanning(self, features: Features, first: u32, scans: usize) -> Self {
        Self { shard: Some(Shard { features, first, scans }), ..self }
    }

    /// What the calls so far have lacked. Their results are the whole pool's only if that was nothing new.
    pub fn wanted(&self) -> Wanted {
        self.notes().wanted.clone()
    }

    /// The best of the shard's rows that are not in the excerpt, for each scan.
    pub fn shortlists(&self) -> Vec<Shortlist> {
        self.notes().shortlists.clone()
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a scan of the whole pool, and makes it on the shard if there is one.
    pub(super) fn scan(&self, scan: &Scan<'_>, wanted: usize) -> Result<()> {
        self.notes().wanted.scans += usize::from(self.positions.len() < self.whole);
        let Some(Shard { features, first, scans }) = &self.shard else { return Ok(()) };
        let mut closed = Closed::none(features.rows());
        let held = self.positions.iter().filter_map(|position| position.checked_sub(*first).map(RowId));
        held.filter(|row| row.index() < features.rows()).for_each(|row| closed.insert(row));
        // Earlier picks of the batch may yet turn out to be among the best.
        let wanted = wanted.saturating_add(self.batch).min(self.whole);
        let mut entries =
            Scan { closed: &closed, ..*scan }.over(features, None, wanted, |row| first + row.0)?;
        entries.iter_mut().for_each(|entry| entry.row.0 += first);
        let known =
            entries.iter().map(|entry| entry.fingerprint).filter(|it| scan.known.contains(it)).collect();
        let mut notes = self.notes();
        notes.shortlists.push(Shortlist { wanted, entries, known });
        if notes.shortlists.len() < *scans { Ok(()) } else { Err(Error::Interrupted) }
    }

    /// Other open rows stand in for those that it lacks, so that the call can go on and show what else it needs.
    fn take(
        &self,
        order: impl Iterator<Item = usize>,
        count: usize,
        is_open: impl Fn(RowId) -> bool,
    ) -> Vec<RowId> {
        let found = order.map(|at| self.rows.get(&(at as u32)).copied().ok_or(at as u32));
        let drawn: Vec<_> = found.filter(|row| row.map_or(true, &is_open)).take(count).collect();
        self.notes().wanted.rows.extend(drawn.iter().filter_map(|row| row.err()));
        let held: HashSet<RowId> = drawn.iter().flatten().copied().collect();
        let mut others =
            (0..self.positions.len() as u32).map(RowId).filter(|row| is_open(*row) && !held.contains(row));
        drawn.into_iter().filter_map(|row| row.ok().or_else(|| others.next())).collect()
    }
}

impl Shortlist {
    /// Takes in the same scan's shortlist of other shards.
    pub fn merge(&mut self, other: Self) {
        self.known.extend(other.known);
        self.entries.extend(other.entries);
        self.entries = Best::among(std::mem::take(&mut self.entries), self.wanted, &self.known);
    }

    /// The rows' positions in the whole pool, best first.
    pub fn positions(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.row.0)
    }
}

impl Pool {
    /// These rows as an excerpt of a larger pool, whose [`summary`](Self::summary) they should have.
    pub fn as_excerpt(&self, excerpt: Arc<Excerpt>) -> Result<Self> {
        if excerpt.rows.len() != self.rows() || excerpt.positions.len() != self.rows() {
            return Err(Error::Shape("an excerpt needs a position of its own for each row".into()));
        }
        Ok(Self { excerpt: Some(excerpt), ..self.clone() })
    }

    /// The number of rows, with those that an excerpt lacks.
    pub(crate) fn whole_rows(&self) -> usize {
        self.excerpt.as_ref().map_or(self.rows(), |excerpt| excerpt.whole)
    }

    /// The most rows that one draw may have.
    pub(crate) fn most_drawn(&self) -> usize {
        let most = |excerpt: &Arc<Excerpt>| MOST_DRAWN.0.max(MOST_DRAWN.1.saturating_mul(excerpt.batch));
        self.excerpt.as_ref().map_or(usize::MAX, most)
    }

    /// Where a row stands in the whole pool. Ties and orders go by this.
    pub(crate) fn position(&self, row: RowId) -> u32 {
        self.excerpt.as_ref().map_or(row.0, |excerpt| excerpt.positions[row.index()])
    }

    /// The first `count` open rows in an `order` of positions below [`whole_rows`](Self::whole_rows).
    pub(crate) fn first_open(
        &self,
        order: impl Iterator<Item = usize>,
        count: usize,
        is_open: impl Fn(RowId) -> bool,
    ) -> Vec<RowId> {
        match &self.excerpt {
            Some(excerpt) => excerpt.take(order, count.min(self.most_drawn()), is_open),
            None => order.map(|row| RowId(row as u32)).filter(|&row| is_open(row)).take(count).collect(),
        }
    }
}
