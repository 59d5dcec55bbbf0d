//! The default strategy.
//!
//! Until two classes are known it explores. After that most of each batch settles the boundary, and
//! the rest guards against a model that is sure and wrong: rows far from every answer, where unseen
//! regions and rare classes lie, and uniform draws, which also give an unbiased sample of
//! the rows that are not copies of one already asked.

use super::close_calls::CloseCalls;
use super::herding::{self, Herding};
use super::shortlist::OVERSAMPLE;
use super::{Seen, Shortlist, boundary, nearest, uniform};
use crate::catalogue::Settings;
use crate::geometry::View;
use crate::model::Posterior;
use crate::source::Candidate;
use crate::strategy::Batcher;
use crate::strategy::score::margin::Margin;
use crate::{Ability, Result, Round, RowId, Score};

const HERDING: Herding = Herding { gamma: None, sample: 1024 };
/// The most rows compared with the hits, while there is no model.
const SCANNED: usize = 32_768;

/// The fewest close calls compared, and the most compared all with all.
const NEAR: (usize, usize) = (384, 640);
/// Other rows compared with them, which stand for the rest of the pool.
const ELSEWHERE: usize = 64;
/// The most picks made by variance. A larger batch covers the close calls just as well by herding.
const SETTLED: usize = 512;
/// A far row is the farthest of this many, which makes it unusual but seldom a freak.
const TOURNAMENT: usize = 32;

#[derive(Debug)]
pub(crate) struct Auto {
    /// The rows that a costly model scores first.
    sample: Option<usize>,
}

impl Auto {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { sample: settings.count("sample", u32::MAX as usize)? })
    }
}

impl Batcher for Auto {
    fn needs(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn choose(&self, round: &mut Round<'_>, score: Option<&dyn Score>, count: usize) -> Result<()> {
        let counts = round.apportion(&[0.05, 0.03, 0.92], count);
        let end = round.taken().len() + count;
        draw(round, counts[0]);
        far(round, counts[1])?;
        let (close, ranking) = (end - round.taken().len(), score.unwrap_or(&Margin));
        if let Ok(posterior) = round.model()?.as_posterior()
            && close > 0
        {
            if close <= SETTLED {
                let calls = CloseCalls::find(round, score, NEAR.0.max(6 * close), self.sample)?;
                settle(round, posterior, ranking, calls, close)?;
            } else {
                let calls = CloseCalls::find(round, score, OVERSAMPLE * close, self.sample)?;
                spread(round, ranking, calls.near, close)?;
            }
        }
        herd(round, Some(ranking), end - round.taken().len())
    }
}

/// Chooses with no model. Typical rows are the best start, but if they have all been of one class,
/// the others lie elsewhere.
pub(crate) fn explore(round: &mut Round<'_>, count: usize) -> Result<()> {
    if round.training().wanted.is_some() {
        return near_hits(round, count);
    }
    let shares = if round.training().rows.len() < 4 { [0.7, 0.3, 0.0] } else { [0.2, 0.3, 0.5] };
    let (counts, end) = (round.apportion(&shares, count), round.taken().len() + count);
    herd(round, None, counts[0])?;
    draw(round, counts[1]);
    far(round, counts[2])?;
    herd(round, None, end - round.taken().len())
}

/// While every answer is a hit, picks the rows nearest to one.
fn near_hits(round: &mut Round<'_>, count: usize) -> Result<()> {
    let (view, rows) = (View::standard(round.pool.summary()), round.sample(SCANNED.max(count)));
    let gaps = nearest(round, &view, &rows, round.training().rows)?;
    let mut ranked: Vec<(f32, RowId)> = gaps.into_iter().zip(rows).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    for &(_, row) in ranked.iter().take(count) {
        round.pick(row, "like a known hit", None);
    }
    Ok(())
}

/// Draws at random, passing over copies of rows already taken.
fn draw(round: &mut Round<'_>, count: usize) {
    let mut seen = Seen::new(round);
    uniform::draw(round, count, |row| seen.insert(row));
}

fn herd(round: &mut Round<'_>, score: Option<&dyn Score>, count: usize) -> Result<()> {
    if count == 0 { Ok(()) } else { HERDING.choose(round, score, count) }
}

/// Picks rows far from those taken, each the farthest of a fresh few.
fn far(round: &mut Round<'_>, count: usize) -> Result<()> {
    let view = View::standard(round.pool.summary());
    let mut left = count;
    while left > 0 {
        // In a large batch, several are picked before the distances take the new rows in.
        let step = left.min(count.div_ceil(16));
        let rows = round.draw(TOURNAMENT * step);
        let gaps = nearest(round, &view, &rows, round.taken())?;
        let (mut seen, before) = (Seen::new(round), left);
        for group in 0..step {
            let farthest = (group..rows.len()).step_by(step).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
            if let Some(at) = farthest.filter(|&at| seen.insert(rows[at])) {
                round.pick(rows[at], "far from every row asked", None);
                left -= 1;
            }
        }
        if left == before {
            return herd(round, None, left);
        }
    }
    Ok(())
}

/// Picks up to `count` distinct rows that cover the close calls.
fn spread(round: &mut Round<'_>, score: &dyn Score, mut near: Vec<Candidate>, count: usize) -> Result<()> {
    let mut seen = Seen::new(round);
    near.retain(|near| seen.insert(near.row));
    let shortlist = Shortlist::of(&near, score, herding::AMONG_BEST);
    HERDING.pick(round, &shortlist, count.min(near.len()))
}

/// Picks up to `count` distinct rows by the variance that they remove at the boundary.
fn settle(
    round: &mut Round<'_>,
    posterior: &dyn Posterior,
    score: &dyn Score,
    CloseCalls { near, scanned }: CloseCalls,
    count: usize,
) -> Result<()> {
    let reason = format!("{}; its answer settles others like it", score.reason());
    let mut seen = Seen::new(round);
    let groups = near.len().div_ceil(NEAR.1);
    for group in 0..groups {
        let close: Vec<&Candidate> =
            near.iter().skip(group).step_by(groups).filter(|near| round.is_open(near.row)).collect();
        let mut rows: Vec<RowId> = close.iter().map(|near| near.row).collect();
        rows.extend(round.draw(ELSEWHERE).into_iter().filter(|&row| near.iter().all(|near| near.row != row)));
        let others =
            scanned.saturating_sub(near.len()) as f32 / (groups * (rows.len() - close.len()).max(1)) as f32;
        let stands_for: Vec<f32> =
            (0..rows.len()).map(|at| if at < close.len() { 1.0 } else { others.max(1.0) }).collect();
        let awaited = &round.taken()[round.training().rows.len()..];
        let joint = posterior.joint(round.training(), awaited, round.pool.tile(&rows))?;
        for at in boundary::choose(joint, &stands_for, (group..count).step_by(groups).len(), |at| {
            seen.insert(rows[at])
        }) {
            match close.get(at) {
                Some(near) => round.pick(near.row, &reason, Some(near.score)),
                None => round.pick(rows[at], "the model knows little of rows like it", None),
            };
        }
    }
    Ok(())
}
