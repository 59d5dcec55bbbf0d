//! What `auto` is on a pool of molecules, texts or images: a Gaussian process on the rows' own features,
//! with the covariance that the default classifier has.
//!
//! The output's warp and each term's amplitude maximise the evidence. That is quick enough to do at every
//! fit. Cost: O(centres × a row's stored values) for a mean, and O(centres²) more for a variance.

use std::fmt;

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, MatRef, Side};
use rayon::prelude::*;

use super::{Data, Description, Estimator, Member, Outlook, Posterior, Pull, Tuning, Warp};
use crate::geometry::Points;
use crate::model::auto::{Likelihood, Mean, Observed, Prior, listed, tune, with_noise};
use crate::model::inducing::Inducing;
use crate::numeric::{InverseFactor, Random, to_matrix};
use crate::regression::domain::Sites;
use crate::{Error, Grid, Pool, Result, RowId, Tile};

/// The mean is exact up to the first number of answers. Beyond, the second number of them span it.
const CENTRES: (usize, usize) = (5120, 2048);
/// The variance knows at most this many answers, so with more it is a little high.
const CONDITIONED: usize = 1280;
/// Tuning reads this many of the latest answers, and a sample of this many others. The latest have close
/// relatives among them, from which alone the noise can be told.
const TUNING: (usize, usize) = (400, 240);
const STEPS: usize = 10;
/// The bends tried each way. The last suits an output that spans five powers of ten.
const BENDS: [f64; 6] = [0.75, 1.5, 3.0, 5.0, 8.0, 12.0];
/// What a bend is charged, in nats for each unit.
const PER_BEND: f64 = 1.0;

pub(crate) struct Content {
    pub pool: Pool,
    /// The standard deviation of an answer's error, if the user gave it.
    pub noise: Option<f64>,
}

impl fmt::Debug for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Content").field(&self.pool.summary().parts).field(&self.noise).finish()
    }
}

impl Estimator for Content {
    fn fit(&self, data: &Data<'_>, _: &Tuning) -> Result<Vec<Member>> {
        let (prior, noise, warp) = self.tuned(data)?;
        let all = self.observed(data, &warp);
        // What no feature explains is noise too, so a given noise can only add to the learned one.
        let noise_of = |at: usize| {
            let unit = warp.unit(all.targets.line(0)[at].into());
            data.noises[at].or(self.noise).map_or(noise, |given| (given / unit).powi(2).min(1e12).max(noise))
        };
        let mut positions: Vec<usize> = (0..data.len()).collect();
        let exact = data.len() <= CENTRES.0;
        if data.len() > CONDITIONED {
            positions = Random::new(data.seed)
                .shuffled(data.len())
                .take(if exact { CENTRES.0 } else { CENTRES.1 })
                .collect();
        }
        let rows = |positions: &[usize]| positions.iter().map(|&at| all.tile.rows[at]).collect::<Vec<_>>();
        let points = |positions: &[usize]| prior.points(all.tile.with(&rows(positions)));
        let centres = points(&positions);
        let own = against(&prior, &centres, all.tile.with(&rows(&positions)));
        let noisy = with_noise(&own, positions.iter().map(|&at| noise_of(at)));
        let count = positions.len().min(CONDITIONED);
        let solve = || match exact {
            true => solve(noisy.as_ref(), to_matrix(&all.targets.select(&positions))),
            false => Inducing::new(to_matrix(&own), noise, 1).extend(&all.targets, data.interrupt, |step| {
                to_matrix(&prior.between(&points(step), &centres))
            }),
        };
        let (factor, alpha) = rayon::join(|| InverseFactor::new(noisy.submatrix(0, 0, count, count)), solve);
        let (mean, known) = (Mean::new(&prior, &centres, &alpha?), points(&positions[..count]));
        let kind = format!("a Gaussian process on {}", listed(prior.shares()));
        let description = Description { inducing: (!exact).then_some(positions.len()), ..kind.into() };
        let process = Process { pool: self.pool.clone(), prior, mean, known, factor: factor?, noise };
        Ok(vec![Member { weight: 1.0, warp, posterior: Box::new(process), description }])
    }
}

impl Content {
    /// The covariance, the noise's variance and the warp.
    fn tuned(&self, data: &Data<'_>) -> Result<(Prior, f64, Warp)> {
        let (mut prior, mut warp) = (Prior::new(&self.pool, &[], data.seed), Warp::new(&data.values, 0.0));
        let mut likelihood = Likelihood::Squares { log_noise: 0.0 };
        let older = data.len().saturating_sub(TUNING.0);
        let read = Random::new(data.seed).sample(older, TUNING.1).into_iter().chain(older..data.len());
        let some = data.select(&read.collect::<Vec<_>>());
        tune(&mut prior, &mut likelihood, &self.observed(&some, &warp), 0)?;
        if some.varies() {
            let points = prior.points(tile(&self.pool, &some.sites));
            warp = likeliest_warp(
                &likelihood.factor(&prior.between(&points, &points), 0..some.len())?,
                &some,
                data,
            );
            tune(&mut prior, &mut likelihood, &self.observed(&some, &warp), STEPS)?;
        }
        Ok((prior, likelihood.noise(0), warp))
    }

    fn observed<'a>(&'a self, data: &'a Data<'_>, warp: &Warp) -> Observed<'a> {
        let targets = Grid::from_fn(1, data.len(), |_, at| warp.apply(data.values[at]) as f32);
        Observed { tile: tile(&self.pool, &data.sites), targets, interrupt: data.interrupt }
    }
}

/// Every site that this model is given comes with its row.
fn tile<'a>(pool: &'a Pool, sites: &'a Sites) -> Tile<'a> {
    sites.tile().unwrap_or(pool.tile(&[]))
}

fn solve(matrix: MatRef<'_, f64>, right: Mat<f64>) -> Result<Mat<f64>> {
    Ok(matrix.llt(Side::Lower).map_err(|_| Error::Numerical("a kernel matrix is singular"))?.solve(right))
}

/// The warp of `all` under which `some` answers are likeliest, for the covariance that `factor` is of, at any
/// scale. Slopes are taken between neighbouring values, or a bend could gain without end from ties at one end.
fn likeliest_warp(factor: &InverseFactor, some: &Data<'_>, all: &Data<'_>) -> Warp {
    let mut sorted = some.values.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let ties: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    let judged = |bend: f64| {
        let warp = Warp::new(&all.values, bend);
        let misfit =
            factor.whiten(ColRef::from_slice(&warp.apply_all(&some.values)).as_mat()).squared_norm_l2();
        let log_slope = |at: usize| {
            let (low, high) = (ties[at.saturating_sub(1)][0], ties[(at + 1).min(ties.len() - 1)][0]);
            ties[at].len() as f64 * (warp.apply(high) - warp.apply(low)).max(1e-300).ln()
        };
        let slopes: f64 = (0..ties.len()).map(log_slope).sum();
        (some.len() as f64 / 2.0 * misfit.ln() - slopes + PER_BEND * bend.abs(), warp)
    };
    let bent = BENDS.into_iter().flat_map(|bend| [bend, -bend]).map(judged);
    bent.fold(judged(0.0), |best, next| if next.0 < best.0 { next } else { best }).1
}

/// A line for each of `centres`, with the tile's rows across it.
fn against(prior: &Prior, centres: &[Points], tile: Tile<'_>) -> Grid {
    let part = |rows: &[RowId]| prior.between(centres, &prior.points(tile.with(rows)));
    if tile.is_empty() {
        part(&[])
    } else {
        Grid::beside(&tile.rows.par_chunks(Tile::ROWS).map(part).collect::<Vec<_>>())
    }
}

struct Process {
    pool: Pool,
    prior: Prior,
    mean: Mean,
    /// The answers that the variance is conditioned on, and their factor.
    known: Vec<Points>,
    factor: InverseFactor,
    noise: f64,
}

impl Posterior for Process {
    fn mean(&self, sites: &Sites) -> Vec<f64> {
        let tile = tile(&self.pool, sites);
        let part = |rows: &[RowId]| self.mean.outputs(&self.prior.points(tile.with(rows))).line(0).to_vec();
        tile.rows.par_chunks(Tile::ROWS).flat_map_iter(part).map(f64::from).collect()
    }

    fn at(&self, sites: &Sites) -> Outlook {
        let tile = tile(&self.pool, sites);
        let features = self.factor.whiten(to_matrix(&against(&self.prior, &self.known, tile)).transpose());
        let left = |(prior, known): (f32, ColRef<'_, f64>)| {
            (f64::from(prior) - known.squared_norm_l2()).max(1e-6 * f64::from(prior))
        };
        let points = self.prior.points(tile);
        Outlook {
            mean: self.mean(sites),
            variance: self.prior.diagonal(&points).into_iter().zip(features.col_iter()).map(left).collect(),
            noise: vec![self.noise; sites.len()],
            placed: Sites::new(Mat::zeros(sites.len(), 0)),
            points,
            features,
        }
    }

    fn covariance(&self, rows: &Outlook, columns: &Outlook) -> Mat<f64> {
        to_matrix(&self.prior.between(&columns.points, &rows.points))
            - rows.features.transpose() * &columns.features
    }

    /// A pool's rows cannot be moved.
    fn gradient(&self, site: &Sites, _: &Outlook, _: &Pull<'_>) -> Vec<f64> {
        vec![0.0; site.width()]
    }
}
