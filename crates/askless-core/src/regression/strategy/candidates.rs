//! The open places that a batch is chosen among: a sample of a space, or a shortlist of a pool.

use std::collections::HashSet;

use super::round::Round;
use crate::numeric::{Random, sobol};
use crate::regression::domain::{LISTED, Sites};
use crate::regression::{Place, Source, Space};
use crate::source::map_tiles;
use crate::{Pool, Result, RowId, Tile};

/// The least drawn from a space, and from a pool. A finite space no larger than the second is listed whole.
const POINTS: usize = 512;
const ROWS: usize = 2048;
/// The most rows of a pool whose variance is looked at for the shortlist.
const SCANNED: usize = 1 << 16;

/// Rates sites cheaply, for the shortlist.
type Promise<'a> = &'a (dyn Fn(&Sites) -> Vec<f64> + Sync);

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
        Self::shortlisted(round, count, (&variances, if round.outputs.is_empty() { 0 } else { SCANNED }))
    }

    /// The same, with those of all a pool's rows that have the most promise.
    pub fn promising(round: &Round<'_>, count: usize, promise: Promise<'_>) -> Result<Self> {
        Self::shortlisted(round, count, (promise, usize::MAX))
    }

    fn shortlisted(round: &Round<'_>, count: usize, scan: (Promise<'_>, usize)) -> Result<Self> {
        let (places, complete) = match &round.domain.source {
            Source::Space(space) => points(round, space, POINTS.max(count.saturating_mul(4))),
            Source::Pool(pool) => (rows(round, pool, ROWS.max(count.saturating_mul(2)), scan)?, false),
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

/// Open rows in random order, and from a large pool the most promising of the `most` that are scanned as well.
/// Copies of a row are offered only when no distinct row is left.
fn rows(
    round: &Round<'_>,
    pool: &Pool,
    wanted: usize,
    (promise, most): (Promise<'_>, usize),
) -> Result<Vec<Place>> {
    let spent = round.taken().filter(|place| !round.is_open(place.bare()));
    let mut seen: HashSet<u64> = spent.map(|place| round.domain.fingerprint(place)).collect();
    let mut random = Random::new(!round.fresh_seed());
    let open = random
        .shuffled(pool.rows())
        .map(|row| RowId(row as u32))
        .filter(|&row| round.is_open(&Place::Row(row)));
    let (mut rows, mut copies) = (Vec::new(), Vec::new());
    for row in open {
        if seen.insert(pool.features().fingerprint(row)) {
            rows.push(row);
        } else if copies.len() < wanted {
            copies.push(row);
        }
        if rows.len() >= most.max(wanted) {
            break;
        }
    }
    if rows.len() > wanted {
        let rest = rows.split_off(wanted / 2);
        let rate = |tile: Tile<'_>| Ok(promise(&round.domain.row_sites(tile)));
        let ratings = map_tiles(pool.features(), &rest, Tile::ROWS, round.interrupt, rate)?;
        let mut ranked: Vec<(f64, RowId)> = ratings.concat().into_iter().zip(rest).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        rows.extend(ranked.iter().take(wanted / 2).map(|ranked| ranked.1));
    }
    Ok(if rows.is_empty() { copies } else { rows }.into_iter().map(Place::Row).collect())
}
