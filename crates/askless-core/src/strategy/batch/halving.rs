//! Halving, or generalised binary search (Dasgupta 2004): the row that splits the hypotheses most evenly.
//!
//! A lone question reads the exact split from the model's probabilities. In a batch, or beside pending questions,
//! each pick parts the most pairs of the committee's members that the others have left together.

use std::collections::HashSet;

use crate::strategy::Batcher;
use crate::strategy::score::least_confident::LeastConfident;
use crate::{Ability, Result, Round, RowId, Score};

/// The most even splits, and as many random rows, are the candidates for a batch.
const CANDIDATES: usize = 512;
/// So many questions tell any committee's members apart.
const MOST_PARTING: usize = 256;

const SPLITS: &str = "splits the remaining hypotheses most evenly";
const CHECKS: &str = "the remaining hypotheses agree on it; this checks them";

#[derive(Debug)]
pub(crate) struct Halving;

impl Batcher for Halving {
    fn needs(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Committee]
    }

    fn measures_distance(&self) -> bool {
        false
    }

    fn choose(&self, round: &mut Round<'_>, score: Option<&dyn Score>, count: usize) -> Result<()> {
        let (score, end) = (score.unwrap_or(&LeastConfident), round.taken().len() + count);
        let awaited = round.taken()[round.training().rows.len()..].to_vec();
        if count + awaited.len() > 1 && awaited.len() < MOST_PARTING {
            let even = round.best(score, CANDIDATES)?.into_iter().map(|best| best.row);
            let rows: Vec<RowId> = even.chain(round.sample(CANDIDATES)).collect();
            part(round, &awaited, &rows, count.min(MOST_PARTING))?;
        }
        if round.taken().len() < end {
            for best in round.best(score, end - round.taken().len())? {
                round.pick(best.row, if best.score > 0.0 { SPLITS } else { CHECKS }, Some(best.score));
            }
        }
        Ok(())
    }
}

/// Picks up to `count` of `rows`, for as long as any parts some members.
fn part(round: &mut Round<'_>, awaited: &[RowId], rows: &[RowId], count: usize) -> Result<()> {
    let features = round.pool.features();
    let mut asked: HashSet<u64> = round.taken().iter().map(|&row| features.fingerprint(row)).collect();
    let rows: Vec<RowId> =
        rows.iter().copied().filter(|&row| asked.insert(features.fingerprint(row))).collect();
    let all = [awaited, &rows].concat();
    let mut votes = vec![Vec::new(); all.len()];
    round.model()?.as_committee()?.for_each_member(round.pool.tile(&all), &mut |chances| {
        votes.iter_mut().enumerate().for_each(|(at, votes)| votes.push(chances.largest(at).0));
    })?;
    let (awaited, votes) = votes.split_at(awaited.len());
    let Some(members) = votes.first().map(Vec::len) else { return Ok(()) };

    let mut cells = Cells::new(members, round.training().class_count);
    awaited.iter().for_each(|votes| cells.split(votes));
    for _ in 0..count {
        round.interrupt.check()?;
        let before = cells.pairs_after(&vec![0; members]);
        let best = votes.iter().map(|votes| cells.pairs_after(votes)).zip(0..).min();
        let Some((_, at)) = best.filter(|(after, _)| *after < before) else { break };
        cells.split(&votes[at]);
        let most = votes[at].iter().map(|vote| votes[at].iter().filter(|other| *other == vote).count()).max();
        round.pick(rows[at], SPLITS, most.map(|most| 1.0 - most as f32 / members as f32));
    }
    Ok(())
}

/// The members, in groups that no question so far tells apart.
struct Cells {
    /// For each member, the first member of its group.
    of: Vec<usize>,
    classes: usize,
    /// For each group and vote. All 0 between calls.
    counts: Vec<usize>,
}

impl Cells {
    fn new(members: usize, classes: usize) -> Self {
        Self { of: vec![0; members], classes, counts: vec![0; members * classes] }
    }

    /// The pairs of members that a row with these votes would leave together.
    fn pairs_after(&mut self, votes: &[usize]) -> usize {
        let slots = || self.of.iter().zip(votes).map(|(cell, vote)| cell * self.classes + vote);
        let mut pairs = 0;
        for slot in slots() {
            pairs += self.counts[slot];
            self.counts[slot] += 1;
        }
        slots().for_each(|slot| self.counts[slot] = 0);
        pairs
    }

    fn split(&mut self, votes: &[usize]) {
        let mut firsts = std::collections::HashMap::new();
        for (member, (cell, vote)) in self.of.iter_mut().zip(votes).enumerate() {
            *cell = *firsts.entry((*cell, vote)).or_insert(member);
        }
    }
}
