//! A bound on the errors among rows that were never asked, from uniform draws. It may be read after every answer.
//!
//! When the labels are frozen, each row is right or wrong for good. Rows then leave an urn one by one: some
//! chosen in any way at all, and some drawn uniformly. If the urn holds R rows at a draw, W of them wrong, and
//! x is 1 for a wrong draw, then x has mean W/R. So for 0 ≤ λ ≤ 1 the wealth Π (1 + λ(W/R − x)) is a
//! martingale that is never negative, as is its mean over several λ. By Ville's inequality, the probability
//! that it ever reaches 1/δ is at most δ.
//!
//! W is unknown. But if more than A of the rows that the claim covers are wrong, then at every draw
//!
//! W ≥ max(0, A + 1 − covered rows that had left the urn) + rows known to be wrong that were still in it.
//!
//! With that in place of W, and x = 1 wherever a draw is not known to be right, no factor is larger than the true
//! one. So if this wealth ever reaches 1/δ, either the claim holds or the true wealth got there too. That last
//! event is the same for every A and every set of covered rows, so both may be chosen afterwards.
//!
//! Cost: O(rows asked) for each A.

use crate::RowId;
use crate::numeric::mix;

/// The values of λ. The best is 1 − (true error)/(claimed error).
pub(super) const BETS: [f64; 4] = [0.25, 0.5, 0.75, 1.0];
/// Holding the wealth below this keeps it finite, and only ever lowers it.
const RICH: f64 = 1e100;
/// The share of the risk still unspent that each audit takes.
const SPENT: f64 = 0.8;

/// What is known of a row that has left the urn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Every answer agreed with its frozen label.
    Right,
    /// Every answer differed from it.
    Wrong,
    /// It may be either, and the claim does not cover it.
    Unknown,
    /// It may be either, and the claim covers it.
    Open,
}

/// A row that has left the urn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    /// Whether it was the next row of the audit's [`Order`].
    pub drawn: bool,
    /// What is known of it.
    pub finding: Finding,
}

/// All that has happened since some labels were frozen.
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    /// The rows whose labels were frozen.
    pub rows: usize,
    /// Those that have left the urn, each once and in that order.
    pub checks: Vec<Check>,
    /// δ: the most that the probability of a false claim may be.
    pub risk: f64,
}

impl Audit {
    /// An audit that has not begun, after so many `earlier` ones. All together keep to the `confidence`.
    pub fn new(rows: usize, confidence: f64, earlier: usize) -> Self {
        let risk = (1.0 - confidence) * SPENT * (1.0 - SPENT).powi(earlier.min(400) as i32);
        Self { rows, checks: Vec::new(), risk }
    }

    /// The rows still in the urn.
    pub fn unasked(&self) -> usize {
        self.rows.saturating_sub(self.checks.len())
    }

    /// The rows that a claim is about: those in the urn, and the open ones.
    pub fn covered(&self) -> usize {
        self.unasked() + self.count(Finding::Open)
    }

    /// The checks with this finding.
    pub fn count(&self, finding: Finding) -> usize {
        self.checks.iter().filter(|check| check.finding == finding).count()
    }

    /// The least number that the wrong ones among the covered rows are shown not to exceed, if that is
    /// no more than `allowed`.
    pub fn bound(&self, allowed: usize) -> Option<usize> {
        let holds = |most: usize| most >= self.covered() || self.wealth(most).0 * self.risk >= 1.0;
        let (mut low, mut high) = (0, holds(allowed).then_some(allowed)?);
        while low < high {
            let middle = low.midpoint(high);
            if holds(middle) { high = middle } else { low = middle + 1 }
        }
        Some(high)
    }

    /// The highest mean wealth ever reached against "more than `allowed` are wrong", and each bet's wealth now.
    pub(super) fn wealth(&self, allowed: usize) -> (f64, [f64; 4]) {
        let (mut supposed, mut known) = (allowed + 1, self.count(Finding::Wrong));
        let (mut highest, mut wealths) = (1f64, [1.0; 4]);
        for (check, urn) in self.checks.iter().zip((1..=self.rows).rev()) {
            if check.drawn {
                let share = ((supposed + known) as f64 / urn as f64).min(1.0);
                let gain = share - f64::from(check.finding != Finding::Right);
                for (wealth, bet) in wealths.iter_mut().zip(BETS) {
                    *wealth = (*wealth * (1.0 + bet * gain)).min(RICH);
                }
                highest = highest.max(wealths.iter().sum::<f64>() / BETS.len() as f64);
            }
            known -= usize::from(check.finding == Finding::Wrong);
            supposed = supposed.saturating_sub(usize::from(check.finding == Finding::Open));
        }
        (highest, wealths)
    }
}

/// A shuffle of all rows, fixed when the labels are frozen. A draw is the first row in it that is still in the
/// urn, so a draw that is dropped, raced for or asked again is never drawn afresh.
#[derive(Clone, Copy, Debug)]
pub struct Order(u64);

impl Order {
    /// The order of the audit that has so many `earlier` ones.
    pub fn new(seed: u64, earlier: usize) -> Self {
        Self(mix(mix(seed, u64::from_le_bytes(*b"audit us")), earlier as u64))
    }

    /// The first `count` of these rows.
    pub fn first(self, rows: &[RowId], count: usize) -> Vec<RowId> {
        let mut placed: Vec<_> = rows.iter().map(|&row| (mix(self.0, row.0.into()), row)).collect();
        if count < placed.len() {
            placed.select_nth_unstable(count);
            placed.truncate(count);
        }
        placed.sort_unstable();
        placed.into_iter().map(|(_, row)| row).collect()
    }

    /// A batch of `count` rows of the `urn`, each with whether it is a draw. The `chosen` rows, which are in the
    /// urn, take random places among the draws. The draws keep their order, so half a batch is still evidence.
    pub fn batch(self, urn: &[RowId], chosen: &[RowId], count: usize) -> Vec<(RowId, bool)> {
        let count = count.min(urn.len());
        // The places must say nothing of the order, so they have a stream of their own.
        let mut random = crate::numeric::Random::new(mix(!self.0, urn.len() as u64));
        let places: Vec<usize> = random.shuffled(count).collect();
        let (mut draws, mut taken) = (self.first(urn, count).into_iter(), std::collections::HashSet::new());
        let next = |place: usize| match chosen.get(place) {
            Some(&row) if taken.insert(row) => Some((row, false)),
            _ => draws.find(|&row| taken.insert(row)).map(|row| (row, true)),
        };
        places.into_iter().filter_map(next).collect()
    }
}
