//! The rows that a costly score likes best, from a pool too large to score whole.
//!
//! A [`Guide`] learns the score from the answered rows and a sample, and narrows the pool in one pass. The
//! best survivors are then scored in a few steps, after each of which the guide learns from its mistakes.
//! Only true scores decide the result.

use super::guide::Guide;
use super::{Candidate, Scan, map_tiles};
use crate::numeric::Random;
use crate::{Pool, Result, RowId, Tile};

/// The true scores are shared equally among the sample and this many steps.
const STEPS: usize = 3;
/// The most rows that the guide learns from: of the answers, of the sample, and of each step.
const LESSON: usize = 2048;
/// The survivors for each true score.
const SURVIVORS: usize = 8;

impl Scan<'_> {
    /// Up to about `count` open rows, best first. Only they and the latest `answered` rows are scored, so the
    /// first few are nearly the pool's best. None is a copy of another, or of a known row.
    pub fn guided(&self, pool: &Pool, answered: &[RowId], count: usize) -> Result<Vec<Candidate>> {
        let (share, mut random) = (count.div_ceil(STEPS + 1), Random::new(self.seed));
        let (mut closed, mut known) = (self.closed.clone(), self.known.clone());
        let mut rows =
            pool.first_open(random.shuffled(pool.whole_rows()), share, |row| !closed.contains(row));
        let mut lessons = self.scored(pool, &answered[answered.len().saturating_sub(LESSON)..])?;
        let (mut guide, mut found, mut survivors) = (Guide::new(pool), Vec::new(), None::<Vec<RowId>>);
        for step in 0..=STEPS {
            rows.iter().for_each(|&row| closed.insert(row));
            rows.retain(|&row| known.insert(pool.features().fingerprint(row)));
            let scored = self.scored(pool, &rows)?;
            lessons.extend(random.sample(scored.len(), LESSON).into_iter().map(|at| scored[at]));
            found.extend(scored);
            if step == STEPS {
                break;
            }
            let (taught, scores): (Vec<_>, Vec<_>) = lessons.iter().map(|it| (it.row, it.score)).unzip();
            guide.learn(pool.tile(&taught), &scores)?;
            let scorer = &|tile: Tile<'_>| Ok(guide.score(tile));
            let cheap = Scan { scorer, size: Tile::ROWS, closed: &closed, known: &known, ..*self };
            let wanted = if step == 0 { SURVIVORS * count } else { share };
            rows = cheap.best(pool, survivors.as_deref(), wanted)?.iter().map(|best| best.row).collect();
            survivors.get_or_insert_with(|| rows.split_off(share.min(rows.len())));
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(found)
    }

    fn scored(&self, pool: &Pool, rows: &[RowId]) -> Result<Vec<Candidate>> {
        let scores =
            map_tiles(pool.features(), rows, self.size, self.interrupt, |tile| self.scorer.score(tile))?;
        let candidate = |(&row, score): (&RowId, f32)| Candidate { row, score: score.max(f32::NEG_INFINITY) };
        Ok(rows.iter().zip(scores.concat()).map(candidate).collect())
    }
}
