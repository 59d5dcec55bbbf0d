//! Drawing places that the constraints allow, from the whole source or from the region of interest.

use super::{Domain, Region, SAMPLE, Sites, Source, Space};
use crate::numeric::{Random, sobol};
use crate::regression::{Input, Place};

/// A point is drawn again this many times at most, before one that breaks a constraint is moved.
const REDRAWS: usize = 16;

impl Domain {
    /// A place that the constraints allow, if one can be found.
    pub fn any_place(&self) -> Option<Place> {
        let draw = |index: u64| self.draw(self.space()?, false, |input| sobol(0, index, input));
        (0..(SAMPLE * SAMPLE) as u64).find_map(draw).map(Place::Point).or_else(|| self.listed()?.next())
    }

    /// The point of a space with each input at a quantile of its spread over the region.
    pub fn typical_point(&self, space: &Space, mut share: impl FnMut(usize) -> f64) -> Vec<f64> {
        let Region::Inputs(spreads) = &self.goal.region else { return space.quantiles(share) };
        let value = |(at, &input): (usize, &Input)| spreads[at].quantile(input, share(at));
        space.inputs().iter().enumerate().map(value).collect()
    }

    /// A point that the constraints allow, of the region of interest if `typical` and else of the whole space.
    /// `share` is asked about dimensions beyond the inputs for each redraw.
    pub fn draw(
        &self,
        space: &Space,
        typical: bool,
        mut share: impl FnMut(usize) -> f64,
    ) -> Option<Vec<f64>> {
        let mut coordinates = Vec::new();
        for attempt in 0..REDRAWS {
            let share = |input: usize| share(attempt * self.axes.len() + input);
            let point = if typical { self.typical_point(space, share) } else { space.quantiles(share) };
            if self.constraints.is_empty() || self.allows(&Place::Point(point.clone())) {
                return Some(point);
            }
            coordinates = space.coordinates(&point);
            if self.constraints.settle(space, &mut coordinates) {
                break;
            }
        }
        self.constraints.nearest(space, &coordinates)
    }

    /// Up to `count` sites that stand for the region of interest. Unless it is a table, they meet the constraints.
    pub fn reference(&self, count: usize, seed: u64) -> Sites {
        let mut random = Random::new(seed);
        let mut places: Vec<Place> = match (&self.goal.region, &self.source) {
            (Region::Table(places), _) => {
                return self.some_sites(places, random.sample(places.len(), count).into_iter());
            }
            (_, Source::Pool(pool)) => {
                let allows = |row| self.allows(&Place::Row(row));
                let mut rows = pool.first_open(random.shuffled(pool.whole_rows()), count, allows);
                rows.sort_unstable_by_key(|&row| pool.position(row));
                rows.into_iter().map(Place::Row).collect()
            }
            (_, Source::Space(space)) => {
                let point = |index: u64| self.draw(space, true, |input| sobol(seed, index, input));
                (0..count as u64).filter_map(point).map(Place::Point).collect()
            }
        };
        if places.is_empty() && count > 0 {
            places.extend(self.any_place());
        }
        self.sites(&places)
    }
}
