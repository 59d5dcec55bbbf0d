//! Pareto fronts of objectives that are all minimised: dominance, a reference point, and hypervolume.

use crate::numeric::sobol;

/// The most objectives whose hypervolume is worked out exactly.
pub const EXACT_OBJECTIVES: usize = 3;
/// An inferred reference lies this share of the front's extent beyond it.
const MARGIN: f64 = 0.2;
const RAYS: u64 = 256;

pub(crate) fn dominates(first: &[f64], second: &[f64]) -> bool {
    first.iter().zip(second).all(|(a, b)| a <= b) && first != second
}

/// The positions of the points that no other dominates, in the order of their objectives.
pub fn front(points: &[Vec<f64>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| {
        let orders = points[a].iter().zip(&points[b]).map(|(a, b)| (a + 0.0).total_cmp(&(b + 0.0)));
        orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    let mut kept: Vec<usize> = Vec::new();
    for at in order {
        if !kept.iter().rev().any(|&earlier| dominates(&points[earlier], &points[at])) {
            kept.push(at);
        }
    }
    kept
}

/// With one objective the `count` least points, and with several the front.
pub(crate) fn leaders(points: &[Vec<f64>], count: usize) -> Vec<usize> {
    if points.first().is_none_or(|point| point.len() > 1) {
        return front(points);
    }
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[a][0].total_cmp(&points[b][0]));
    order.truncate(count);
    order
}

/// Objectives as they are minimised, or back again.
pub(crate) fn signed(values: &[f64], signs: &[f64]) -> Vec<f64> {
    values.iter().zip(signs).map(|(value, sign)| value * sign).collect()
}

/// The worst value of interest for one objective, given its values on the front and the spread of all.
pub(crate) fn inferred_worst(values: impl Iterator<Item = f64>, spread: f64) -> f64 {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    high + MARGIN * (high - low).max(spread)
}

pub(crate) fn is_inside(point: &[f64], reference: &[f64]) -> bool {
    point.iter().zip(reference).all(|(value, worst)| value < worst)
}

/// The region below a reference that a front does not dominate, as at most 2n + 1 disjoint boxes
/// (Yang et al. 2017). A sweep along the third objective keeps the staircase of the first two.
pub(crate) struct Boxes {
    /// For each objective, the front's values in rising order, and then the reference's.
    pub knots: Vec<Vec<f64>>,
    /// For each objective, the two ends: a knot counted from 1, or 0 for no lower end.
    pub boxes: Vec<[(usize, usize); EXACT_OBJECTIVES]>,
}

impl Boxes {
    /// For one to three objectives. Dominated points, and those beyond the reference, change nothing.
    pub fn new(points: &[Vec<f64>], reference: &[f64]) -> Self {
        let inside: Vec<&Vec<f64>> = points.iter().filter(|point| is_inside(point, reference)).collect();
        let knots_of = |objective: usize| {
            let mut knots: Vec<f64> = inside.iter().map(|point| point[objective]).collect();
            knots.sort_unstable_by(f64::total_cmp);
            knots.push(reference[objective]);
            knots.dedup();
            knots
        };
        let knots: Vec<Vec<f64>> = (0..reference.len()).map(knots_of).collect();
        // An objective that is absent has the points at no lower end, and the reference at 1.
        let rank = |point: &[f64], absent: usize| -> [usize; EXACT_OBJECTIVES] {
            std::array::from_fn(|at| {
                knots.get(at).map_or(absent, |knots| knots.partition_point(|&knot| knot <= point[at]))
            })
        };
        let mut ranked: Vec<_> = inside.iter().map(|point| rank(point, 0)).collect();
        ranked.sort_unstable_by_key(|&[x, y, z]| (z, x, y));
        let [right, top, back] = rank(reference, 1);
        let (mut strips, mut boxes) = (vec![(0, right, top)], Vec::new());
        for [x, y, z] in ranked {
            let covered = |&(_, to, height): &(usize, usize, usize)| to > x && height > y;
            let Some((first, last)) = strips.iter().position(covered).zip(strips.iter().rposition(covered))
            else {
                continue;
            };
            boxes.extend(
                strips[first..=last]
                    .iter()
                    .map(|&(from, to, height)| [(from.max(x), to), (y, height), (0, z)]),
            );
            let (before, after) = ((strips[first].0, x, strips[first].2), (x, strips[last].1, y));
            strips.splice(first..=last, [before, after].into_iter().filter(|strip| strip.0 < strip.1));
        }
        boxes.extend(strips.into_iter().map(|(from, to, height)| [(from, to), (0, height), (0, back)]));
        boxes.retain(|sides| sides.iter().all(|(low, high)| low < high));
        Self { knots, boxes }
    }

    /// The boxes' total measure, where `below[objective][end]` is the measure below each end.
    pub fn measure(&self, below: &[Vec<f64>]) -> f64 {
        let of_box = |sides: &[(usize, usize); EXACT_OBJECTIVES]| -> f64 {
            below.iter().zip(sides).map(|(below, &(low, high))| below[high] - below[low]).product()
        };
        self.boxes.iter().map(of_box).sum()
    }
}

/// The volume below `reference` that the points dominate, if there are one to three objectives to minimise.
pub fn hypervolume(points: &[Vec<f64>], reference: &[f64]) -> Option<f64> {
    let objectives = reference.len();
    if !(1..=EXACT_OBJECTIVES).contains(&objectives) || points.iter().any(|point| point.len() != objectives) {
        return None;
    }
    let boxes = Boxes::new(points, reference);
    let lengths =
        |knots: &Vec<f64>| [0.0].into_iter().chain(knots.iter().map(|knot| knot - knots[0])).collect();
    let below: Vec<Vec<f64>> = boxes.knots.iter().map(lengths).collect();
    Some(below.iter().filter_map(|below| below.last()).product::<f64>() - boxes.measure(&below))
}

/// How many lengths of a ray down from the reference a point dominates.
pub(crate) fn reach(point: &[f64], reference: &[f64], ray: &[f64]) -> f64 {
    point
        .iter()
        .zip(reference)
        .zip(ray)
        .map(|((value, worst), way)| (worst - value) / way)
        .fold(f64::MAX, f64::min)
}

/// Rays down from the reference, even over a simplex. A dominated region is known by how far it reaches
/// along each, in any number of objectives: its volume is the simplex's times the mean of reachᵐ.
pub(crate) struct Rays {
    reference: Vec<f64>,
    /// With two objectives, in order along the front.
    pub rays: Vec<Vec<f64>>,
    simplex: f64,
}

impl Rays {
    /// Scaled to the extent of these points.
    pub fn new(points: &[Vec<f64>], reference: &[f64]) -> Self {
        let extent = |at: usize| {
            points.iter().map(|point| reference[at] - point[at]).fold(f64::MIN_POSITIVE, f64::max)
        };
        let extents: Vec<f64> = (0..reference.len()).map(extent).collect();
        let ray = |index: u64| {
            let mut cuts: Vec<f64> =
                (1..extents.len()).map(|at| sobol(0, index, at - 1)).chain([0.0, 1.0]).collect();
            cuts.sort_unstable_by(f64::total_cmp);
            cuts.windows(2)
                .zip(&extents)
                .map(|(ends, extent)| (ends[1] - ends[0]).max(1e-9) * extent)
                .collect()
        };
        let mut rays: Vec<Vec<f64>> = (0..RAYS).map(ray).collect();
        rays.sort_by(|a, b| b[0].total_cmp(&a[0]));
        let simplex = extents.iter().zip(1..).map(|(extent, count)| extent / f64::from(count)).product();
        Self { reference: reference.to_vec(), rays, simplex }
    }

    pub fn reaches<'a>(&self, points: impl IntoIterator<Item = &'a Vec<f64>> + Copy) -> Vec<f64> {
        let farthest = |ray: &Vec<f64>| {
            points.into_iter().map(|point| reach(point, &self.reference, ray)).fold(0.0, f64::max)
        };
        self.rays.iter().map(farthest).collect()
    }

    pub fn volume(&self, reaches: &[f64]) -> f64 {
        self.simplex * reaches.iter().map(|reach| reach.powi(self.reference.len() as i32)).sum::<f64>()
            / RAYS as f64
    }
}
