//! The rows that a batcher chooses among, and the rule that distinct rows come before copies.

use std::collections::HashSet;

use crate::source::Candidate;
use crate::{Ability, Features, Result, Round, RowId, Score, Scorer, Tile};

/// A batcher that is given a score chooses among this many of the best rows for each one wanted.
pub(super) const OVERSAMPLE: usize = 8;

pub(super) struct Shortlist {
    pub rows: Vec<RowId>,
    /// Their scores, best first, if there is a score.
    scores: Option<Vec<f32>>,
    reason: String,
}

impl Shortlist {
    /// The score's best rows; with no score, the open rows or a sample of about `sample` of them.
    /// Either holds `count` distinct rows if the pool does. `manner` says what the batcher looks for.
    pub fn new(
        round: &mut Round<'_>,
        score: Option<&dyn Score>,
        count: usize,
        sample: usize,
        manner: &str,
    ) -> Result<Self> {
        let Some(score) = score else {
            let (mut rows, mut seen) = (round.sample(sample.max(OVERSAMPLE * count)), Seen::new(round));
            let distinct = rows.iter().filter(|&&row| seen.insert(row)).take(count);
            if rows.len() < round.open_count() && distinct.count() < count {
                rows.extend(round.best(&Indifferent, count)?.iter().map(|best| best.row));
                rows.sort_unstable();
                rows.dedup();
            }
            return Ok(Self { rows, scores: None, reason: manner.into() });
        };
        Ok(Self::of(&round.best(score, OVERSAMPLE * count)?, score, manner))
    }

    /// Some rows that a score has ranked.
    pub fn of(best: &[Candidate], score: &dyn Score, manner: &str) -> Self {
        let (rows, scores) = best.iter().map(|best| (best.row, best.score)).unzip();
        Self { rows, scores: Some(scores), reason: format!("{}; {manner}", score.reason()) }
    }

    /// Whether the rows are in order of a score.
    pub fn is_ranked(&self) -> bool {
        self.scores.is_some()
    }

    pub fn pick(&self, round: &mut Round<'_>, position: usize) {
        self.pick_because(round, position, &self.reason);
    }

    fn pick_because(&self, round: &mut Round<'_>, position: usize, reason: &str) {
        round.pick(self.rows[position], reason, self.scores.as_ref().map(|scores| scores[position]));
    }

    /// Picks `count` rows, for a batcher that can compare only `size` all with all. The rows are
    /// dealt into groups, and `choose(round, positions, count)` returns indices into `positions`.
    pub fn pick_in_groups(
        &self,
        round: &mut Round<'_>,
        count: usize,
        size: usize,
        choose: impl Fn(&mut Round<'_>, &[usize], usize) -> Result<Vec<usize>>,
    ) -> Result<()> {
        let groups = self.rows.len().div_ceil(size).min(count);
        let reason = match groups {
            1 => self.reason.clone(),
            _ => format!("{} (approximate: the batch was chosen in {groups} groups)", self.reason),
        };
        for group in 0..groups {
            let positions: Vec<usize> = (group..self.rows.len()).step_by(groups).collect();
            for chosen in choose(round, &positions, (group..count).step_by(groups).len())? {
                self.pick_because(round, positions[chosen], &reason);
            }
        }
        Ok(())
    }
}

/// The features of the rows taken so far.
pub(super) struct Seen<'a> {
    features: &'a Features,
    fingerprints: HashSet<u64>,
}

impl<'a> Seen<'a> {
    pub fn new(round: &Round<'a>) -> Self {
        let features = round.pool.features();
        Self { features, fingerprints: round.taken().iter().map(|&row| features.fingerprint(row)).collect() }
    }

    /// Notes a row, and says whether it was new.
    pub fn insert(&mut self, row: RowId) -> bool {
        self.fingerprints.insert(self.features.fingerprint(row))
    }

    pub fn contains(&self, row: RowId) -> bool {
        self.fingerprints.contains(&self.features.fingerprint(row))
    }
}

/// Ties every row, so that its best are distinct rows drawn at random.
#[derive(Debug)]
struct Indifferent;

impl Score for Indifferent {
    fn needs(&self) -> Vec<Ability> {
        Vec::new()
    }

    fn reason(&self) -> &str {
        "unlike every row asked"
    }

    fn prepare<'a>(&'a self, _round: &Round<'a>) -> Result<Box<dyn Scorer + 'a>> {
        Ok(Box::new(|tile: Tile<'_>| Ok(vec![0.0; tile.len()])))
    }
}
