//! The open places that a batch is chosen among: a sample of a space, or a shortlist of a pool.

use std::collections::HashSet;

use super::round::Round;
use super::rows::{Promise, ROWS, Rows};
use crate::numeric::{Random, sobol};
use crate::regression::domain::{LISTED, Sites};
use crate::regression::{Place, Source, Space};
use crate::{Pool, Result, RowId};

/// The least drawn from a space. A finite one no larger than a pool's shortlist is listed whole.
const POINTS: usize = 512;

pub(super) struct Candidates {
    /// Distinct and open. Empty only if nothing is left to ask.
    pub places: Vec<Place>,
    pub sites: Sites,
    /// What each score is to be multiplied by, for the risk that the run fails.
    pub safety: Vec<f64>,
    /// Whether they are all the open places.
    pub complete: bool,
}

impl Candidates {
    /// Enough to choose `count` among, where there are so many.
    pub fn new(round: &Round<'_>, count: usize) -> Result<Self> {
        let variances = |sites: &Sites| {
            let mut sums = vec![0.0; sites.len()];
            for output in round.outputs {
                let outlook = output.surrogate.members[0].posterior.at(sites);
                sums.iter_mut().zip(outlook.variance).for_each(|(sum, variance)| *sum += variance);
            }
            sums
        };
        Self::of(round, count, |pool| Rows::new(round, pool, count).doubtful(&variances))
    }

    /// The same, with those of all a pool's rows that have the most promise.
    pub fn promising(round: &Round<'_>, count: usize, promise: Promise<'_>) -> Result<Self> {
        Self::of(round, count, |pool| Rows::new(round, pool, count).promising(promise))
    }

    /// The same, with a pool's rows all drawn at random.
    pub fn drawn(round: &Round<'_>, count: usize) -> Result<Self> {
        Self::of(round, count, |pool| Rows::new(round, pool, count).drawn())
    }

    fn of(round: &Round<'_>, count: usize, rows: impl FnOnce(&Pool) -> Result<Vec<RowId>>) -> Result<Self> {
        let (places, complete) = match &round.domain.source {
            Source::Space(space) => points(round, space, POINTS.max(count.saturating_mul(4))),
            Source::Pool(pool) => (rows(pool)?.into_iter().map(Place::Row).collect(), false),
        };
        let sites = round.domain.sites(&places);
        Ok(Self { safety: round.hazard.safety(&sites), places, sites, complete })
    }
}

/// Sobol points, by turns of the region of interest and of the whole space.
fn points(round: &Round<'_>, space: &Space, wanted: usize) -> (Vec<Place>, bool) {
    let (seed, mut seen) = (!round.fresh_seed(), HashSet::new());
    let mut is_new = |place: &Place| round.is_open(place) && seen.insert(round.domain.fingerprint(place));
    let complete = space.size().is_some_and(|size| size <= ROWS.max(wanted) as u64);
    let point =
        |index: u64| round.domain.draw(space, index < wanted as u64 / 2, |input| sobol(seed, index, input));
    let drawn = (0..if complete { 0 } else { wanted as u64 }).filter_map(point).map(Place::Point);
    let places: Vec<Place> = drawn.filter(&mut is_new).collect();
    match round.domain.size().filter(|_| places.is_empty()) {
        Some(size) => {
            let mut random = Random::new(seed);
            let listed = random.shuffled(size).take(LISTED).map(|index| round.domain.numbered(index));
            (listed.filter(is_new).take(ROWS.max(wanted)).collect(), complete)
        }
        None => (places, complete),
    }
}
