//! Largest cluster, maximum distance (Holzmüller et al. 2023).
//!
//! Each candidate belongs to the nearest place already asked. The next question is the farthest member
//! of the cluster whose squared distances have the largest sum. The distance is the posterior deviation
//! of f(x) − f(x′) or, before there is a model, the plain one. Cost: O(candidates × answers) a question.
//!
//! A very large batch is shared between two halves of the candidates, again and again, so that its cost
//! grows only as fast as its size.

use super::Batcher;
use super::candidates::Candidates;
use super::round::Round;
use crate::Result;
use crate::regression::domain::Sites;
use crate::regression::model::Outlook;

/// Centres are measured this many at a time.
const CHUNK: usize = 256;
/// The most questions that are chosen among one set of candidates, and the most centres: the latest.
const MOST: (usize, usize) = (512, 1024);

#[derive(Debug)]
pub(crate) struct Lcmd;

impl Batcher for Lcmd {
    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let Candidates { places, sites, safety, .. } = Candidates::new(round, count)?;
        let reason = if round.outputs.is_empty() {
            "far from the rows asked so far"
        } else {
            "stands for many uncertain places"
        };
        let taken = round.domain.sites(round.taken());
        let problem = Problem { round, sites: &sites, safety: &safety, taken: &taken };
        let chosen =
            problem.share(&Vec::from_iter(0..sites.len()), &Vec::from_iter(0..taken.len()), count)?;
        chosen.into_iter().for_each(|at| round.pick(places[at].clone(), reason, None));
        Ok(())
    }
}

/// The candidates, and the places already asked.
struct Problem<'a> {
    round: &'a Round<'a>,
    sites: &'a Sites,
    safety: &'a [f64],
    taken: &'a Sites,
}

impl Problem<'_> {
    /// Up to `count` of these candidates. Each half is of those nearer to one of two that lie far apart.
    fn share(&self, candidates: &[usize], centres: &[usize], count: usize) -> Result<Vec<usize>> {
        let count = count.min(candidates.len());
        if count <= MOST.0 {
            return self.select(candidates, &centres[centres.len().saturating_sub(MOST.1)..], count);
        }
        let (sites, axes) = (self.sites.select(candidates), &self.round.domain.axes);
        let farthest = |from: usize| {
            let distances = sites.distances(axes, &sites, from);
            (0..distances.len()).max_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
        };
        let ends = [farthest(0), farthest(farthest(0))];
        let leanings = |some: &Sites, positions: &[usize]| -> Vec<(f64, usize)> {
            let [first, second] = ends.map(|end| some.distances(axes, &sites, end));
            first.iter().zip(second).map(|(first, second)| first - second).zip(positions.to_vec()).collect()
        };
        let mut ranked = leanings(&sites, candidates);
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (half, centres) = (ranked.len() / 2, leanings(&self.taken.select(centres), centres));
        let side = |part: &[(f64, usize)], is_first: bool, count: usize| {
            let own = centres.iter().filter(|centre| (centre.0 < ranked[half].0) == is_first);
            let candidates: Vec<usize> = part.iter().map(|candidate| candidate.1).collect();
            self.share(&candidates, &own.map(|centre| centre.1).collect::<Vec<_>>(), count)
        };
        let (first, second) = rayon::join(
            || side(&ranked[..half], true, count / 2),
            || side(&ranked[half..], false, count.div_ceil(2)),
        );
        Ok([first?, second?].concat())
    }

    /// `count` of these candidates, of which there are as many at least.
    fn select(&self, candidates: &[usize], centres: &[usize], count: usize) -> Result<Vec<usize>> {
        let (Round { outputs, domain, interrupt, .. }, sites) = (self.round, self.sites.select(candidates));
        let posteriors = || outputs.iter().map(|output| &output.surrogate.members[0].posterior);
        let look = |sites: &Sites| posteriors().map(|posterior| posterior.at(sites)).collect::<Vec<_>>();
        let outlooks = look(&sites);
        // For each centre, its squared distance to each candidate. A little of the plain one breaks ties.
        let distances = |centres: &Sites, theirs: Vec<Outlook>| {
            let mut all: Vec<Vec<f64>> =
                (0..centres.len()).map(|at| sites.distances(&domain.axes, centres, at)).collect();
            all.iter_mut().flatten().for_each(|distance| *distance *= 1e-12);
            for ((posterior, here), there) in posteriors().zip(&outlooks).zip(theirs) {
                let cross = posterior.covariance(here, &there);
                for (centre, distances) in all.iter_mut().enumerate() {
                    for ((sum, own), both) in
                        distances.iter_mut().zip(&here.variance).zip(cross.col_as_slice(centre))
                    {
                        *sum += (own + there.variance[centre] - 2.0 * both).max(0.0);
                    }
                }
            }
            all
        };
        let mut clusters = Clusters { nearest: vec![(f64::MAX, 0); sites.len()], count: 0 };
        for centres in centres.chunks(CHUNK).map(|centres| self.taken.select(centres)) {
            interrupt.check()?;
            distances(&centres, look(&centres)).iter().for_each(|to| clusters.add(to));
        }
        let safety: Vec<f64> = candidates.iter().map(|&at| self.safety[at]).collect();
        let mut open: Vec<usize> = (0..sites.len()).collect();
        let pick = |_| {
            interrupt.check()?;
            let at = open.remove(clusters.next(&open, &safety));
            let theirs = outlooks.iter().map(|outlook| outlook.select(&[at])).collect();
            clusters.add(&distances(&sites.select(&[at]), theirs)[0]);
            Ok(candidates[at])
        };
        (0..count).map(pick).collect()
    }
}

struct Clusters {
    /// For each candidate, the squared distance to its centre, and that centre's number.
    nearest: Vec<(f64, usize)>,
    count: usize,
}

impl Clusters {
    fn add(&mut self, distances: &[f64]) {
        for (nearest, &distance) in
            self.nearest.iter_mut().zip(distances).filter(|(nearest, new)| **new < nearest.0)
        {
            *nearest = (distance, self.count);
        }
        self.count += 1;
    }

    /// The position in `open`, which is not empty, of the next question. The first of all is arbitrary.
    fn next(&self, open: &[usize], safety: &[f64]) -> usize {
        let (mut sizes, worth) =
            (vec![0.0; self.count.max(1)], |at: usize| self.nearest[at].0.min(1e30) * safety[at]);
        open.iter().for_each(|&at| sizes[self.nearest[at].1] += worth(at));
        let rank = |position: &usize| (sizes[self.nearest[open[*position]].1], worth(open[*position]));
        let order = |a: (f64, f64), b: (f64, f64)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1));
        (0..open.len()).max_by(|a, b| order(rank(a), rank(b))).unwrap_or(0)
    }
}
