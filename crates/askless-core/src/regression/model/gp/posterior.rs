//! A Gaussian process given its answers.
//!
//! With k(x) the kernel between x and the centres, the mean is k(x) · α and the covariance is
//! k(x, x′) − φ(x) · φ(x′), for φ = M k. The centres are the answers, and M is the inverse of their
//! Cholesky factor; or, beyond a few thousand answers, they are inducing points (Seeger et al. 2003).

use faer::{Col, ColRef, Mat, MatRef};

use super::kernel::By;
use super::likelihood::JITTER;
use super::noise::Noise;
use super::pairs::Pairs;
use super::tuned::Tuned;
use crate::numeric::{InverseFactor, eigen, inner};
use crate::regression::domain::Sites;
use crate::regression::model::low_rank::pulled_features;
use crate::regression::model::{Data, Description, Member, Outlook, Posterior, Pull};
use crate::{Error, Result};

/// With more answers than this, it uses inducing points.
const EXACT: usize = 3000;
const INDUCING: usize = 1000;
/// Answers taken at a time when they are many.
const CHUNK: usize = 2048;

/// M.
enum Whitener {
    Exact(InverseFactor),
    Inducing(Mat<f64>),
}

pub(super) struct Process {
    tuned: Tuned,
    centres: Sites,
    alpha: Col<f64>,
    whitener: Whitener,
}

impl Tuned {
    /// The process given all of `data`. `inducing` is the number of inducing points, if the user set it.
    pub fn member(&self, weight: f64, data: &Data<'_>, inducing: Option<usize>) -> Result<Member> {
        let inducing =
            inducing.or((data.len() > EXACT).then_some(INDUCING)).filter(|&most| most < data.len());
        let process = Process::new(self, data, inducing)?;
        let description = Description {
            kind: "a Gaussian process".into(),
            form: Some(self.form()),
            inducing: inducing.map(|_| process.centres.len()),
        };
        Ok(Member { weight, warp: self.warp, posterior: Box::new(process), description })
    }
}

impl Process {
    pub fn new(tuned: &Tuned, data: &Data<'_>, inducing: Option<usize>) -> Result<Self> {
        let (placed, targets) = (tuned.kernel.placed(&data.sites), tuned.warp.apply_all(&data.values));
        let mut noises = tuned.noises(&data.sites, &data.noises);
        if let Some(count) = inducing {
            return Self::on_inducing_points(tuned, data, count, &placed, &targets, &noises);
        }
        // Rounding can defeat a tiny noise where answers crowd together.
        for step in 0..12 {
            data.interrupt.check()?;
            if let Ok(factor) = tuned.factor(&placed, &noises) {
                let alpha = factor.solve(ColRef::from_slice(&targets).as_mat()).col(0).to_owned();
                return Ok(Self {
                    tuned: tuned.clone(),
                    centres: placed,
                    alpha,
                    whitener: Whitener::Exact(factor),
                });
            }
            noises.iter_mut().for_each(|noise| *noise += 1e-10 * 10f64.powi(step));
        }
        Err(Error::Numerical("a kernel matrix is singular"))
    }

    /// For L the centres' factor and A = L⁻¹ K(centres, answers) scaled by each answer's noise, the
    /// weights on L⁻¹k have precision B = I + AAᵀ, so that MᵀM = L⁻ᵀ (I − B⁻¹) L⁻¹. What the centres
    /// cannot explain of an answer counts as its noise (Snelson and Ghahramani 2006).
    fn on_inducing_points(
        tuned: &Tuned,
        data: &Data<'_>,
        count: usize,
        placed: &Sites,
        targets: &[f64],
        noises: &[f64],
    ) -> Result<Self> {
        let (kernel, centres) = (&tuned.kernel, placed.select(&spread_out(data, count)));
        let floors: Vec<f64> = kernel.diagonal(&centres).iter().map(|variance| 1e-10 * variance).collect();
        let (factor, count) = (tuned.factor(&centres, &floors)?, centres.len());
        let (mut gram, mut pulled) = (Mat::<f64>::zeros(count, count), Col::<f64>::zeros(count));
        for rows in (0..data.len()).collect::<Vec<_>>().chunks(CHUNK) {
            data.interrupt.check()?;
            let some = placed.select(rows);
            let mut part = factor.whiten(kernel.matrix(Pairs::between(&centres, &some)).as_ref());
            for ((mut column, &at), prior) in part.col_iter_mut().zip(rows).zip(kernel.diagonal(&some)) {
                let deviation = (noises[at] + (prior - column.squared_norm_l2()).max(1e-10 * prior)).sqrt();
                column /= deviation;
                pulled += column.as_ref() * (targets[at] / deviation);
            }
            gram += &part * part.transpose();
        }
        let (powers, directions) = eigen(gram.as_ref())?;
        let (along, turned) = (directions.transpose() * &pulled, factor.multiply(directions.as_ref(), true));
        let alpha = &turned * Col::from_fn(count, |at| along[at] / (1.0 + powers[at].max(0.0)));
        let kept: Vec<f64> = powers.iter().map(|power| (1.0 - 1.0 / (1.0 + power.max(0.0))).sqrt()).collect();
        let whitener =
            Whitener::Inducing(Mat::from_fn(count, count, |row, at| kept[row] * turned[(at, row)]));
        Ok(Self { tuned: tuned.clone(), centres, alpha, whitener })
    }

    fn whiten(&self, right: MatRef<'_, f64>, transposed: bool) -> Mat<f64> {
        match &self.whitener {
            Whitener::Exact(factor) => factor.multiply(right, transposed),
            Whitener::Inducing(matrix) if transposed => matrix.transpose() * right,
            Whitener::Inducing(matrix) => matrix * right,
        }
    }
}

/// Up to `count` answers, each the farthest from those before.
fn spread_out(data: &Data<'_>, count: usize) -> Vec<usize> {
    let (mut chosen, mut nearest) = (vec![0], vec![f64::INFINITY; data.len()]);
    while chosen.len() < count {
        let distances = data.sites.distances(data.axes, &data.sites, chosen[chosen.len() - 1]);
        nearest.iter_mut().zip(distances).for_each(|(nearest, distance)| *nearest = nearest.min(distance));
        match (0..data.len()).max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])) {
            Some(farthest) if nearest[farthest] > 0.0 => chosen.push(farthest),
            _ => break,
        }
    }
    chosen
}

impl Posterior for Process {
    fn mean(&self, sites: &Sites) -> Vec<f64> {
        let kernel = &self.tuned.kernel;
        let part = |sites: &Sites| {
            let cross = kernel.matrix(Pairs::between(&self.centres, &kernel.placed(sites)));
            (cross.transpose() * &self.alpha).iter().copied().collect()
        };
        sites.map_tiles(part)
    }

    fn at(&self, sites: &Sites) -> Outlook {
        let (kernel, placed) = (&self.tuned.kernel, self.tuned.kernel.placed(sites));
        let cross = kernel.matrix(Pairs::between(&self.centres, &placed));
        let features = self.whiten(cross.as_ref(), false);
        let left =
            |(prior, known): (f64, ColRef<'_, f64>)| (prior - known.squared_norm_l2()).max(1e-15 * prior);
        let priors = kernel.diagonal(&placed);
        let noises = self.tuned.noises(sites, &[]).into_iter().zip(&priors);
        Outlook {
            noise: noises.map(|(noise, prior)| noise + JITTER * prior).collect(),
            mean: (cross.transpose() * &self.alpha).iter().copied().collect(),
            variance: priors.into_iter().zip(features.col_iter()).map(left).collect(),
            placed,
            points: Vec::new(),
            features,
        }
    }

    fn covariance(&self, rows: &Outlook, columns: &Outlook) -> Mat<f64> {
        let mut prior = self.tuned.kernel.matrix(Pairs::between(&rows.placed, &columns.placed));
        let (left, right) = (rows.features.transpose(), &columns.features);
        faer::linalg::matmul::matmul(&mut prior, faer::Accum::Add, left, right, -1.0, faer::Par::Seq);
        prior
    }

    fn gradient(&self, site: &Sites, outlook: &Outlook, pull: &Pull<'_>) -> Vec<f64> {
        let Tuned { kernel, surface, recipe, .. } = &self.tuned;
        let explained = self.whiten(pulled_features(outlook, pull).as_ref(), true);
        let weights: Vec<f64> =
            self.alpha.iter().zip(explained.col(0).iter()).map(|(a, e)| pull.mean * a - e).collect();
        // Only a window makes the prior variance depend on the site.
        let own = [if kernel.window.is_some() { 2.0 * pull.variance } else { 0.0 }];
        let (placed, direction) = kernel.place(site, |bent| bent.by_value);
        let others = pull.others.map(|(other, weights)| (&other.placed, weights));
        let mut gradient = vec![0.0; kernel.axes.len()];
        for (rows, weights) in [(&self.centres, &weights[..]), (&placed, &own)].into_iter().chain(others) {
            if weights.iter().all(|&weight| weight == 0.0) {
                continue;
            }
            let pairs = Pairs { direction: Some(&direction), ..Pairs::between(rows, &placed) };
            kernel.differentiate(
                pairs,
                #[inline(always)]
                |batch, by, lane| {
                    let sum = || inner(lane, &weights[batch.runs[0].rows.clone()]);
                    match (by, &kernel.window) {
                        (By::Direction(axis), _) => gradient[axis] += sum(),
                        (By::Windows, Some(window)) => {
                            let sum = sum();
                            for axis in kernel.numbers() {
                                gradient[axis] -= sum * window.fall(axis, site.column(axis)[0]);
                            }
                        }
                        _ => {}
                    }
                },
            );
        }
        if !matches!(recipe.noise, Noise::Fixed(_)) {
            let weight = pull.noise * surface.logarithm(&kernel.axes, site, 0).exp();
            surface.for_each_feature(&kernel.axes, site, 0, |axis, at, _, slope| {
                gradient[axis] += weight * surface.slopes[at] * slope;
            });
        }
        gradient
    }
}
