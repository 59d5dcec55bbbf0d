//! A pool's shortlist: some open rows at random, and some by a rating.
//!
//! A round rates about a second's worth of rows. Where that is not all, a cheap imitation of the rating
//! chooses which. Copies of a row are offered only when no distinct row is left.

use std::collections::HashSet;

use super::round::Round;
use crate::numeric::Random;
use crate::regression::Place;
use crate::regression::domain::Sites;
use crate::source::{Closed, Scan, map_tiles};
use crate::strategy::Scorer;
use crate::{Pool, Result, RowId, Tile};

/// The least on a shortlist.
pub(super) const ROWS: usize = 2048;
/// The most rows whose doubt is rated.
const DOUBTED: usize = 1 << 16;
/// The rows × answers × columns that a round's ratings may come to.
const WORK: usize = 1 << 28;
/// The least and the most rows that are rated, however costly or cheap each is.
const RATED: (usize, usize) = (6144, 1 << 18);
/// Of a vast pool, one row in this many is rated.
const VAST: usize = 1024;

/// Rates sites; higher is better.
pub(super) type Promise<'a> = &'a (dyn Fn(&Sites) -> Vec<f64> + Sync);

pub(super) struct Rows<'a> {
    round: &'a Round<'a>,
    pool: &'a Pool,
    wanted: usize,
    /// The fingerprints of the rows that are spent or drawn.
    seen: HashSet<u64>,
}

impl<'a> Rows<'a> {
    /// For `count` questions.
    pub fn new(round: &'a Round<'a>, pool: &'a Pool, count: usize) -> Self {
        let spent = round.taken().filter(|place| !round.is_open(place.bare()));
        let seen = spent.map(|place| round.domain.fingerprint(place)).collect();
        Self { round, pool, wanted: ROWS.max(count.saturating_mul(2)), seen }
    }

    /// All at random.
    pub fn drawn(mut self) -> Result<Vec<RowId>> {
        self.draw(self.wanted)
    }

    /// Half are the best of a sample, since the very most doubtful rows are only outliers.
    pub fn doubtful(self, doubt: Promise<'_>) -> Result<Vec<RowId>> {
        let rated = if self.round.outputs.is_empty() { 0 } else { self.affordable().min(DOUBTED) };
        self.best_of(rated, doubt)
    }

    /// Half or more are the best of all.
    pub fn promising(mut self, promise: Promise<'_>) -> Result<Vec<RowId>> {
        let (round, pool) = (self.round, self.pool);
        let rated = self.affordable().max(pool.whole_rows() / VAST).max(self.wanted.saturating_mul(3));
        if pool.whole_rows() <= (rated + round.progress.answers.len()).min(pool.most_drawn()) {
            return self.best_of(pool.whole_rows(), promise);
        }
        let answered: Vec<RowId> = round.progress.answered().filter_map(Place::row).collect();
        let rate = |tile: Tile<'_>| {
            Ok(promise(&round.domain.row_sites(tile)).into_iter().map(|rating| rating as f32).collect())
        };
        let mut rows = self.draw(ROWS / 2)?;
        let best = self.scan(&rate, |scan| scan.guided(pool, &answered, rated))?;
        rows.extend(best.iter().take(self.wanted / 2).map(|best| best.row));
        Ok(rows)
    }

    /// How many rows a round has time to rate.
    fn affordable(&self) -> usize {
        let each = self.round.progress.answers.len() * self.round.domain.sites([]).width();
        (WORK / each.max(1)).clamp(RATED.0, RATED.1)
    }

    /// Half at random, and half the best of the rest of so many that are drawn.
    fn best_of(mut self, drawn: usize, promise: Promise<'_>) -> Result<Vec<RowId>> {
        let (mut rows, round) = (self.draw(drawn.max(self.wanted))?, self.round);
        if rows.len() > self.wanted {
            let rest = rows.split_off(self.wanted / 2);
            let rate = |tile: Tile<'_>| Ok(promise(&round.domain.row_sites(tile)));
            let ratings = map_tiles(self.pool.features(), &rest, Tile::ROWS, round.interrupt, rate)?;
            let mut ranked: Vec<(f64, RowId)> = ratings.concat().into_iter().zip(rest).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            rows.extend(ranked.iter().take(self.wanted / 2).map(|ranked| ranked.1));
        }
        Ok(rows)
    }

    /// The distinct rows among `count` that are drawn. If most are copies, a scan finds more.
    fn draw(&mut self, count: usize) -> Result<Vec<RowId>> {
        let (round, pool, mut random) = (self.round, self.pool, Random::new(!self.round.fresh_seed()));
        let is_open = |row: RowId| round.is_open(&Place::Row(row));
        let mut drawn = pool.first_open(random.shuffled(pool.whole_rows()), count, is_open);
        let (mut rows, enough) = (self.distinct(&drawn), self.wanted.min(count) / 2);
        if rows.len() < enough && drawn.len() == count.min(pool.most_drawn()) {
            let alike = |tile: Tile<'_>| Ok(vec![0.0; tile.len()]);
            let found = self.scan(&alike, |scan| scan.best(pool, None, enough))?;
            rows.extend(self.distinct(&found.iter().map(|found| found.row).collect::<Vec<_>>()));
        }
        drawn.truncate(self.wanted);
        Ok(if rows.is_empty() { drawn } else { rows })
    }

    fn distinct(&mut self, rows: &[RowId]) -> Vec<RowId> {
        rows.iter().copied().filter(|&row| self.seen.insert(self.pool.features().fingerprint(row))).collect()
    }

    /// Does some work with a scan of the open rows.
    fn scan<T>(&self, scorer: &dyn Scorer, work: impl FnOnce(Scan<'_>) -> T) -> T {
        let (round, mut closed) = (self.round, Closed::none(self.pool.rows()));
        let suspects: Box<dyn Iterator<Item = RowId>> = match round.domain.constraints.is_empty() {
            true => Box::new(round.progress.closed().chain(round.waiting()).filter_map(Place::row)),
            false => Box::new((0..self.pool.rows() as u32).map(RowId)),
        };
        suspects.filter(|&row| !round.is_open(&Place::Row(row))).for_each(|row| closed.insert(row));
        let (seed, interrupt) = (round.fresh_seed(), round.interrupt);
        work(Scan { scorer, size: Tile::ROWS, closed: &closed, known: &self.seen, seed, interrupt })
    }
}
