//! Tunes a [`Prior`] and the noise by marginal likelihood, under priors on their logarithms. The
//! columns' prior is narrow with heavy tails: they stay alike unless the answers insist.
//!
//! The gradient in any setting is ½ tr((ααᵀ − G⁻¹) ∂G). Under the probit that holds only once the
//! sites have settled, and here they move with the settings, so the objective shifts under a line
//! search. Rprop (Riedmiller and Braun 1993) reads only the gradient's signs, and does not mind.
//!
//! Cost: O(n³ + n² × columns) a step.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::likelihood::{Likelihood, Observed, Solution};
use super::prior::Prior;
use super::term::Term;
use crate::geometry::{Norm, Points, distances};
use crate::numeric::dot;
use crate::{Grid, Result, Tile};

/// A setting's logarithm, with its prior and its next step.
struct Setting {
    value: f32,
    mean: f32,
    deviation: f32,
    /// The degrees of freedom of Student's t; infinite for a Gaussian.
    freedom: f32,
    step: f32,
    last_slope: f32,
}

impl Setting {
    fn new(mean: f32, deviation: f32) -> Self {
        Self { value: mean, mean, deviation, freedom: f32::INFINITY, step: 0.25, last_slope: 0.0 }
    }

    fn column() -> Self {
        Self { freedom: 2.5, ..Self::new(0.0, 0.7) }
    }

    /// Takes a step up the posterior, given the slope of the likelihood.
    fn climb(&mut self, slope: f32) -> f32 {
        let z = (self.value - self.mean) / self.deviation;
        let slope = slope - z / self.deviation / (1.0 + z * z / self.freedom);
        let agreement = slope * self.last_slope;
        self.step = (self.step
            * if agreement < 0.0 {
                0.5
            } else if agreement > 0.0 {
                1.2
            } else {
                1.0
            })
        .min(0.7);
        self.last_slope = if agreement < 0.0 { 0.0 } else { slope };
        // A slope this small is rounding, whose sign would make the result depend on the units.
        if slope.abs() > 1e-3 {
            self.value += self.step.copysign(slope);
        }
        self.value
    }
}

/// Tunes from the usual values, whatever `prior` and `likelihood` held.
pub(crate) fn tune(
    prior: &mut Prior,
    likelihood: &mut Likelihood,
    observed: &Observed<'_>,
    steps: usize,
) -> Result<()> {
    let amplitude =
        if matches!(likelihood, Likelihood::Probit(_)) { 8.0 } else { 1.0 } / prior.terms.len() as f32;
    let mut noise = Setting::new(-2.0, 1.5);
    let mut weights: Vec<Setting> = prior.log_weights.iter().map(|_| Setting::column()).collect();
    let mut shapes: Vec<_> =
        prior.terms.iter().map(|_| (Setting::new(amplitude.ln(), 1.0), Setting::new(-0.5, 0.7))).collect();
    let seen: Vec<Seen> = prior.terms.par_iter().map(|term| Seen::new(term, observed.tile)).collect();
    for step in 0..=steps {
        prior.log_weights.iter_mut().zip(&weights).for_each(|(weight, setting)| *weight = setting.value);
        for (term, (amplitude, rate)) in prior.terms.iter_mut().zip(&shapes) {
            (term.log_amplitude, term.log_rate) = (amplitude.value, rate.value);
        }
        if let Likelihood::Squares { log_noise } = likelihood {
            *log_noise = noise.value.max(-6.0);
        }
        if step == steps {
            break;
        }
        let slopes = slopes(prior, likelihood, &seen, observed, if step == 0 { 3 } else { 1 })?;
        noise.climb(slopes.noise);
        for (column, weight) in weights.iter_mut().enumerate() {
            let weighted = prior.terms.iter().zip(&slopes.terms).filter(|(term, _)| term.is_weighted());
            weight.climb(weighted.map(|(_, slopes)| slopes.columns[column]).sum());
        }
        for ((amplitude, rate), term) in shapes.iter_mut().zip(&slopes.terms) {
            amplitude.climb(term.amplitude);
            rate.climb(term.columns.iter().sum());
        }
    }
    Ok(())
}

/// The answered rows as a term sees them, as far as that does not change with its settings.
enum Seen {
    Points(Points),
    Kernel(Grid),
}

impl Seen {
    fn new(term: &Term, tile: Tile<'_>) -> Self {
        let points = term.unweighted(tile);
        if term.falls() { Self::Points(points) } else { Self::Kernel(term.kernel().among(&points)) }
    }

    /// The term's kernel as it is set now, and the weighted points if it has a rate.
    fn now(&self, term: &Term, log_weights: &[f32]) -> (Grid, Option<Points>) {
        match self {
            Self::Kernel(kernel) => (kernel.clone(), None),
            Self::Points(points) => {
                let points = term.weigh(points.clone(), log_weights);
                (term.kernel().among(&points), Some(points))
            }
        }
    }
}

/// The log likelihood's slope in the logarithm of each setting.
struct Slopes {
    noise: f32,
    terms: Vec<TermSlopes>,
}

struct TermSlopes {
    amplitude: f32,
    /// For each dense column's weight, then the sparse ones'. Their sum is the rate's.
    columns: Vec<f32>,
}

fn slopes(
    prior: &Prior,
    likelihood: &mut Likelihood,
    seen: &[Seen],
    observed: &Observed<'_>,
    sweeps: usize,
) -> Result<Slopes> {
    let kernels: Vec<_> =
        prior.terms.par_iter().zip(seen).map(|(term, seen)| seen.now(term, &prior.log_weights)).collect();
    let count = observed.tile.len();
    let covariance = prior.sum(kernels.iter().map(|(kernel, _)| kernel), (count, count));
    let Solution { factor, alpha, .. } = likelihood.solve(&covariance, observed, sweeps)?;
    // ααᵀ − G⁻¹ is symmetric: `pulls` has its upper triangle, and `halves` half its diagonal.
    let outputs = alpha.ncols() as f64;
    let (outer, inverse) = (&alpha * alpha.transpose(), factor.lower_inverse());
    let (mut pulls, mut halves) = (Grid::zeros(count, count), Vec::new());
    for (at, line) in pulls.lines_mut().enumerate() {
        let (outer, inverse) = (&outer.col_as_slice(at)[at..], &inverse.col_as_slice(at)[at..]);
        line[at..]
            .iter_mut()
            .zip(outer.iter().zip(inverse))
            .for_each(|(pull, (a, b))| *pull = (a - outputs * b) as f32);
        halves.push(std::mem::take(&mut line[at]) / 2.0);
    }
    let of_term = |(term, (mut pairs, points)): (&Term, (Grid, Option<Points>))| {
        let trace: f32 = halves.iter().enumerate().map(|(at, half)| half * pairs.line(at)[at]).sum();
        pairs.memory_mut().iter_mut().zip(pulls.memory()).for_each(|(kernel, pull)| *kernel *= pull);
        let ones = vec![1.0; count];
        let total: f32 = pairs.lines().map(|line| dot(line, &ones)).sum();
        let scale = -term.kernel().gamma * term.amplitude();
        let columns =
            points.iter().flat_map(|points| gaps(term.norm, points, &pairs)).map(|gap| scale * gap).collect();
        TermSlopes { amplitude: term.amplitude() * (total + trace), columns }
    };
    let terms = prior.terms.par_iter().zip(kernels).map(of_term).collect();
    Ok(Slopes { noise: halves.iter().sum::<f32>() * likelihood.noise(0) as f32, terms })
}

/// Σ over pairs of `pairs[a][b]` times one column's part of the distance from a to b: for each dense
/// column, then for the sparse ones together. `pairs` is zero up to its diagonal and in its padding.
fn gaps(norm: Norm, points: &Points, pairs: &Grid) -> Vec<f32> {
    let mut sums = match norm {
        Norm::SquaredEuclidean => {
            dispatch!(Level::new(), simd => dense_gaps::<_, true>(simd, &points.dense, pairs))
        }
        Norm::Manhattan => {
            dispatch!(Level::new(), simd => dense_gaps::<_, false>(simd, &points.dense, pairs))
        }
    };
    sums.push(if points.sparse.is_empty() {
        0.0
    } else {
        let sparse = Points { dense: Grid::zeros(0, points.len()), ..points.clone() };
        distances(norm, &sparse, &sparse)
            .lines()
            .zip(pairs.lines())
            .map(|(gaps, pairs)| dot(gaps, pairs))
            .sum()
    });
    sums
}

#[inline(always)]
fn dense_gaps<S: Simd, const SQUARED: bool>(simd: S, values: &Grid, pairs: &Grid) -> Vec<f32> {
    let (lanes, end) = (S::f32s::LEN, pairs.padded_width());
    let zero = S::f32s::splat(simd, 0.0);
    let mut sums = vec![zero; values.height()];
    for (a, weights) in pairs.memory().chunks_exact(pairs.stride()).enumerate() {
        let start = a - a % (2 * lanes);
        for (sum, line) in sums.iter_mut().zip(values.memory().chunks_exact(values.stride())) {
            let mut halves = [zero; 2];
            for (weights, others) in
                weights[start..end].chunks_exact(2 * lanes).zip(line[start..end].chunks_exact(2 * lanes))
            {
                for (half, sum) in halves.iter_mut().enumerate() {
                    let gap = S::f32s::from_slice(simd, &others[half * lanes..][..lanes]) - line[a];
                    let weight = S::f32s::from_slice(simd, &weights[half * lanes..][..lanes]);
                    *sum = weight.mul_add(if SQUARED { gap * gap } else { gap.abs() }, *sum);
                }
            }
            *sum += halves[0] + halves[1];
        }
    }
    sums.into_iter().map(|sum| sum.reduce_sum()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::to_matrix;
    use crate::testing::{Clouds, dense_and_sparse, values};
    use crate::{Block, Features, Kind, Pool};

    #[test]
    fn the_slopes_match_differences_of_the_likelihood() {
        let mut clouds = Clouds::new(45, 3, 3);
        let sparse: Vec<f32> = values(45, 4, 2).into_iter().map(|value| value.max(0.0)).collect();
        let mut blocks = [clouds.pool.features().blocks(), dense_and_sparse(&sparse, 4)[1].blocks()].concat();
        blocks.extend(
            [(0, Kind::Embedding), (1, Kind::Words), (1, Kind::Counts)]
                .map(|(at, kind)| Block { kind, ..blocks[at].clone() }),
        );
        clouds.pool = Pool::new(Features::new(blocks).unwrap()).unwrap();
        let observed = Observed::classes(&clouds.training(45));
        let start = Prior { log_weights: vec![0.3, -0.4, 0.0, 0.2], ..Prior::new(&clouds.pool, &[], 0) };
        let evidence = |prior: &Prior, log_noise: f32| {
            let (points, mut likelihood) = (prior.points(observed.tile), Likelihood::Squares { log_noise });
            let solution = likelihood.solve(&prior.between(&points, &points), &observed, 1).unwrap();
            let fit =
                (to_matrix(&observed.targets).transpose() * &solution.alpha).diagonal().column_vector().sum();
            let factor = solution.factor.whiten(faer::Mat::identity(45, 45).as_ref());
            -fit / 2.0 + 3.0 * (0..45).map(|at| factor[(at, at)].ln()).sum::<f64>()
        };
        let check = |found: f32, change: &dyn Fn(&mut Prior, &mut f32, f32)| {
            let [up, down] = [0.02, -0.02].map(|step| {
                let (mut prior, mut noise) = (start.clone(), -1.0);
                change(&mut prior, &mut noise, step);
                evidence(&prior, noise)
            });
            assert!(
                found.abs() > 0.01 && ((up - down) / 0.04 - f64::from(found)).abs() < 0.03,
                "{found} {}",
                (up - down) / 0.04
            );
        };
        let seen: Vec<Seen> = start.terms.iter().map(|term| Seen::new(term, observed.tile)).collect();
        let found =
            slopes(&start, &mut Likelihood::Squares { log_noise: -1.0 }, &seen, &observed, 1).unwrap();
        check(found.noise, &|_, noise, step| *noise += step);
        for (index, term) in found.terms.iter().enumerate() {
            check(term.amplitude, &|prior, _, step| prior.terms[index].log_amplitude += step);
            if start.terms[index].falls() {
                check(term.columns.iter().sum(), &|prior, _, step| prior.terms[index].log_rate += step);
            }
        }
        for column in 0..4 {
            check(found.terms[..2].iter().map(|term| term.columns[column]).sum(), &|prior, _, step| {
                prior.log_weights[column] += step
            });
        }
    }
}
