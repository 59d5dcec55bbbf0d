//! Designs that need no model: Sobol points, Latin hypercubes and uniform draws.
//!
//! They cover the region of interest, and pass over places where runs are likely to fail.

use super::candidates::Candidates;
use super::round::Round;
use super::{Batcher, Need};
use crate::Result;
use crate::numeric::{Random, sobol};
use crate::regression::{Place, Source, Space};

/// A design gives up after this many unusable points for each one wanted, and as many again.
const TRIES: usize = 64;
/// A point with a higher risk of failing is passed over.
const RISKY: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Design {
    /// One sequence, carried on from round to round.
    Sobol,
    /// Each batch has one point in each of as many equal slices of every input.
    LatinHypercube,
    Random,
}

impl Design {
    fn reason(self) -> &'static str {
        if self == Self::Random { "drawn at random" } else { "fills the space evenly" }
    }

    fn fill(self, round: &mut Round<'_>, space: &Space, count: usize) -> Result<()> {
        let (mut random, goal) = (Random::new(round.fresh_seed()), round.picked() + count);
        let first = round.progress.asked + round.picked() as u64;
        let seeks = round.domain.goal.aims.iter().any(|aim| aim.is_objective());
        let slices = if self == Self::LatinHypercube { count } else { 0 };
        let orders: Vec<Vec<usize>> =
            space.inputs().iter().map(|_| random.shuffled(slices).collect()).collect();
        for index in 0..TRIES * (count + 1) {
            round.interrupt.check()?;
            let share = |input: usize| match (self, orders.get(input).and_then(|order| order.get(index))) {
                // No single place is nearer to wherever an optimum may be than the centre.
                (Self::Sobol, _) if seeks && first + index as u64 == 0 && input < orders.len() => 0.5,
                (Self::Sobol, _) => sobol(round.seed, first + index as u64, input),
                (_, Some(&slice)) => (slice as f64 + f64::from(random.unit())) / count as f64,
                _ => random.unit().into(),
            };
            let Some(place) = round.domain.draw(space, true, share).map(Place::Point) else { continue };
            if round.is_open(&place) && round.hazard.risks(&round.domain.sites([&place]))[0] <= RISKY {
                round.pick(place, self.reason(), None);
            }
            if round.picked() == goal {
                return Ok(());
            }
        }
        // The region is used up, or all of it looks risky: take the safest of what is left.
        let Candidates { places, safety, .. } = Candidates::new(round, goal - round.picked())?;
        let mut ranked: Vec<(f64, Place)> = safety.into_iter().zip(places).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(goal - round.picked());
        ranked.into_iter().for_each(|(_, place)| round.pick(place, self.reason(), None));
        Ok(())
    }
}

impl Batcher for Design {
    fn need(&self) -> Need {
        if *self == Self::Random { Need::Nothing } else { Need::Space }
    }

    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let pool = match &round.domain.source {
            Source::Space(space) => return self.fill(round, space, count),
            Source::Pool(pool) => pool,
        };
        let (mut random, is_open) = (Random::new(round.fresh_seed()), |row| round.is_open(&Place::Row(row)));
        let drawn = pool.first_open(random.shuffled(pool.whole_rows()), count, is_open);
        drawn.into_iter().for_each(|row| round.pick(Place::Row(row), self.reason(), None));
        Ok(())
    }
}
