//! Constraints on the inputs: checking them, moving a point until it meets them, and climbing within them.
//!
//! A point is judged as it will be printed. So it is first moved smoothly, then rounded, and then
//! single inputs are changed until what rounding broke is mended.

use std::sync::Arc;

use super::{Input, Space};
use crate::Result;
use crate::numeric::{Search, inner};
use crate::regression::Place;

/// Shares of a formula's typical size: what the rounding of decimals may add, and what an equality may miss by.
const ROUNDING: f64 = 1e-13;
const EQUAL: f64 = 1e-10;
/// The step of the differences, in coordinates.
const STEP: f64 = 1e-6;
const SWEEPS: usize = 40;
/// The rounds of the augmented Lagrangian, and its first stiffness in slopes of the objective.
const ROUNDS: usize = 4;
const STIFFNESS: f64 = 30.0;

/// How a formula must stand to 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Less.
    Below,
    /// Less or equal.
    AtMost,
    /// Equal, as when a mixture sums to a total.
    Equal,
}

/// What a row or a point must satisfy to be asked.
#[derive(Clone)]
pub struct Constraint {
    /// One side less the other. A place where this is not a number is not allowed.
    pub formula: Arc<dyn Fn(&Place) -> f64 + Send + Sync>,
    /// How that must stand to 0.
    pub relation: Relation,
}

/// A constraint with the values of its formula that pass.
struct Band {
    constraint: Constraint,
    size: f64,
    low: f64,
    high: f64,
}

impl Band {
    fn at(&self, point: &[f64]) -> f64 {
        (self.constraint.formula)(&Place::Point(point.to_vec()))
    }

    fn passes(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// How far a value is from those that the relation itself allows.
    fn excess(&self, value: f64) -> f64 {
        if self.constraint.relation == Relation::Equal || value.is_nan() { value } else { value.max(0.0) }
    }

    /// The formula at unrounded coordinates, and its slopes by them.
    fn sloped(&self, space: &Space, coordinates: &[f64]) -> (f64, Vec<f64>) {
        let mut point: Vec<f64> =
            space.inputs().iter().zip(coordinates).map(|(input, &at)| input.value(at)).collect();
        let value = self.at(&point);
        let slope = |(axis, input): (usize, &Input)| {
            if input.range().is_none() {
                return 0.0;
            }
            let step = if coordinates[axis] > 0.5 { -STEP } else { STEP };
            let held = std::mem::replace(&mut point[axis], input.value(coordinates[axis] + step));
            let slope = (self.at(&point) - value) / step;
            point[axis] = held;
            if slope.is_finite() { slope } else { 0.0 }
        };
        (value, space.inputs().iter().enumerate().map(slope).collect())
    }
}

#[derive(Default)]
pub(crate) struct Constraints(Vec<Band>);

impl Constraints {
    /// `sample` gives each formula's typical size. Only where values are `discrete` is 0.1 + 0.2 at most 0.3.
    pub fn new(constraints: &[Constraint], sample: &[Place], discrete: bool) -> Self {
        let band = |constraint: &Constraint| {
            let sizes = sample.iter().map(|place| (constraint.formula)(place).abs());
            let mut sizes: Vec<f64> = sizes.filter(|size| size.is_normal()).collect();
            sizes.sort_unstable_by(f64::total_cmp);
            let size = sizes.get(sizes.len() / 2).copied().unwrap_or(1.0);
            let (low, high) = match constraint.relation {
                Relation::Below => (f64::NEG_INFINITY, -ROUNDING * size),
                Relation::AtMost => (f64::NEG_INFINITY, if discrete { ROUNDING * size } else { 0.0 }),
                Relation::Equal => (-EQUAL * size, EQUAL * size),
            };
            Band { constraint: constraint.clone(), size, low, high }
        };
        Self(constraints.iter().map(band).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Moves a draw onto the equalities, which none meets by chance. True if there are any, and all else
    /// then holds. Moving it to meet an inequality too would pile the draws up on that one's edge.
    pub fn settle(&self, space: &Space, coordinates: &mut Vec<f64>) -> bool {
        let (equalities, others): (Vec<&Band>, Vec<&Band>) =
            self.0.iter().partition(|band| band.constraint.relation == Relation::Equal);
        if equalities.is_empty() {
            return false;
        }
        *coordinates = project(&equalities, space, coordinates);
        let point = space.nearest(coordinates);
        others.iter().all(|band| band.passes(band.at(&point)))
    }

    pub fn allow(&self, place: &Place) -> bool {
        self.0.iter().all(|band| band.passes((band.constraint.formula)(place.bare())))
    }

    /// A point near these coordinates that may be asked, if one is found.
    pub fn nearest(&self, space: &Space, coordinates: &[f64]) -> Option<Vec<f64>> {
        let point = space.nearest(coordinates);
        if self.breach(&point) == 0.0 {
            return Some(point);
        }
        let moved = project(&Vec::from_iter(&self.0), space, coordinates);
        let mut point = space.nearest(&moved);
        for _ in 0..2 * point.len() + 8 {
            if self.breach(&point) == 0.0 {
                return Some(point);
            }
            point = self.mended(space, &point, &moved)?;
        }
        None
    }

    /// How badly a point fails; 0 if it passes.
    fn breach(&self, point: &[f64]) -> f64 {
        let of_band = |band: &Band| match band.at(point) {
            value if band.passes(value) => 0.0,
            value => (value.abs() / band.size).min(1e30) + ROUNDING,
        };
        self.0.iter().map(of_band).sum()
    }

    /// The point with the one change that most lessens its breach, and then stays nearest to `wanted`.
    fn mended(&self, space: &Space, point: &[f64], wanted: &[f64]) -> Option<Vec<f64>> {
        let (coordinates, before) = (space.coordinates(point), self.breach(point));
        let mut changes = Vec::new();
        for band in self.0.iter().filter(|band| !band.passes(band.at(point))) {
            let (value, slopes) = (band.at(point), band.sloped(space, &coordinates).1);
            for (axis, input) in space.inputs().iter().enumerate() {
                for choice in input.around(point[axis], -value / slopes[axis]) {
                    let mut changed = point.to_vec();
                    changed[axis] = choice;
                    let leaves_end = f64::from([0.0, 1.0].contains(&wanted[axis]));
                    let distance = leaves_end + (input.coordinate(choice) - wanted[axis]).abs();
                    changes.push((self.breach(&changed), distance, changed));
                }
            }
        }
        changes.retain(|change| change.0 < before);
        changes
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|change| change.2)
    }

    /// Where a search from `start` ends, by the augmented Lagrangian (Rockafellar 1973). The point
    /// meets the constraints only roughly.
    pub fn minimise(
        &self,
        space: &Space,
        search: &Search,
        start: &[f64],
        mut objective: impl FnMut(&[f64]) -> Result<(f64, Vec<f64>)>,
    ) -> Result<Vec<f64>> {
        if self.is_empty() {
            return Ok(search.minimise(start, objective)?.1);
        }
        let length = |slopes: Vec<f64>| inner(&slopes, &slopes).sqrt();
        let units: Vec<f64> =
            self.0.iter().map(|band| length(band.sloped(space, start).1).max(1e-3 * band.size)).collect();
        let mut stiffness = STIFFNESS * length(objective(start)?.1).max(1.0);
        let (mut point, mut shifts) = (start.to_vec(), vec![0.0; units.len()]);
        for _ in 0..ROUNDS {
            let penalised = |at: &[f64]| {
                let (mut value, mut gradient) = objective(at)?;
                for ((band, unit), shift) in self.0.iter().zip(&units).zip(&shifts) {
                    let (own, slopes) = band.sloped(space, at);
                    let excess = band.excess(own / unit + shift);
                    value += 0.5 * stiffness * excess * excess;
                    gradient
                        .iter_mut()
                        .zip(slopes)
                        .for_each(|(sum, slope)| *sum += stiffness * excess * slope / unit);
                }
                Ok((value, gradient))
            };
            point = search.minimise(&point, penalised)?.1;
            for ((band, unit), shift) in self.0.iter().zip(&units).zip(&mut shifts) {
                *shift = band.excess(band.sloped(space, &point).0 / unit + *shift) / 2.0;
            }
            stiffness *= 2.0;
            if shifts.iter().all(|&shift| shift == 0.0) {
                break;
            }
        }
        Ok(point)
    }
}

/// Newton steps in which each input moves in proportion to the room that it has. A mixture is thereby
/// scaled to its total, and an input at the end of its range stays there if others can move.
fn project(bands: &[&Band], space: &Space, coordinates: &[f64]) -> Vec<f64> {
    let mut coordinates = coordinates.to_vec();
    for _ in 0..SWEEPS {
        let mut settled = true;
        for band in bands {
            let (value, slopes) = band.sloped(space, &coordinates);
            let excess = band.excess(value);
            let way = |(&at, slope): (&f64, &f64)| {
                let room = if slope * excess > 0.0 { at } else { 1.0 - at };
                slope * room.max(0.0) * if room < 1.0 { 1.0 } else { 1e-9 }
            };
            let ways: Vec<f64> = coordinates.iter().zip(&slopes).map(way).collect();
            let length = excess / inner(&ways, &slopes);
            if length.is_finite() && excess.abs() > 1e-8 * band.size {
                settled = false;
                let moving = coordinates.iter_mut().zip(ways).filter(|(_, way)| *way != 0.0);
                moving.for_each(|(at, way)| *at = (*at - length * way).clamp(0.0, 1.0));
            }
        }
        if settled {
            break;
        }
    }
    coordinates
}
