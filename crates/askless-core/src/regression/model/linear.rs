//! Bayesian linear regression on polynomial basis functions.
//!
//! The weights have a normal prior that narrows with the degree. Its width and the noise maximise the
//! evidence (MacKay 1992), from one eigendecomposition. Cost: O(answers × functions² + functions³).

use faer::{ColRef, Mat};

use super::gp::Noise;
use super::low_rank::LowRank;
use super::{Data, Estimator, Member, Tuning, Warp};
use crate::catalogue::Settings;
use crate::numeric::{eigen, inner};
use crate::regression::domain::Sites;
use crate::{Grid, Result};

/// A degree is left out if it would bring the basis above this many functions.
const MOST_FUNCTIONS: usize = 600;
/// The prior deviation of a weight falls by this for each degree.
const NARROWING: f64 = 0.6;

#[derive(Debug)]
pub(crate) struct Linear {
    degree: usize,
    noise: Option<f64>,
}

impl Linear {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { degree: settings.count("degree", 12)?.unwrap_or(2), noise: Noise::fixed(settings)? })
    }

    /// The monomials, each as the lines that it multiplies.
    fn monomials(&self, lines: usize) -> Vec<Vec<usize>> {
        let (mut all, mut newest) = (vec![Vec::new()], 0);
        for degree in 1..=self.degree {
            let raise = |lower: &Vec<usize>| {
                let lower = lower.clone();
                (lower.last().copied().unwrap_or(0)..lines).map(move |line| [&lower[..], &[line]].concat())
            };
            let raised: Vec<_> =
                all[newest..].iter().flat_map(raise).take(MOST_FUNCTIONS.max(lines)).collect();
            if degree > 1 && all.len() + raised.len() > MOST_FUNCTIONS {
                break;
            }
            newest = all.len();
            all.extend(raised);
        }
        all
    }
}

/// A column of basis functions for each site.
fn basis(monomials: &[Vec<usize>], values: &Grid) -> Mat<f64> {
    Mat::from_fn(monomials.len(), values.width(), |function, site| {
        monomials[function].iter().map(|&line| NARROWING * f64::from(values.line(line)[site])).product()
    })
}

impl Estimator for Linear {
    fn fit(&self, data: &Data<'_>, _: &Tuning) -> Result<Vec<Member>> {
        let (warp, values) = (Warp::new(&data.values, 0.0), data.sites.expanded(data.axes));
        let monomials = self.monomials(values.height());
        let variance = |deviation: f64| (deviation / warp.unit(0.0)).powi(2).clamp(1e-12, 1e12);
        let given: Vec<Option<f64>> =
            data.noises.iter().map(|noise| noise.or(self.noise).map(variance)).collect();
        // Answers are weighed against the typical given noise, which also stands in where none is given.
        let logs: Vec<f64> = given.iter().flatten().map(|variance| variance.ln()).collect();
        let typical = (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        let weight = |at: usize| typical.zip(given[at]).map_or(1.0, |(typical, own)| (typical / own).sqrt());
        let mut design = basis(&monomials, &values);
        design.col_iter_mut().enumerate().for_each(|(at, mut column)| column *= weight(at));
        let targets: Vec<f64> = (0..data.len()).map(|at| weight(at) * warp.apply(data.values[at])).collect();

        let (powers, directions) = eigen((&design * design.transpose()).as_ref())?;
        let along = directions.transpose() * (&design * ColRef::from_slice(&targets));
        let (count, total) = (data.len() as f64, inner(&targets, &targets));
        // For a ratio of noise to prior variance: minus twice the log evidence, the ratio and the noise.
        let judge = |step: i32| {
            let ratio = 10f64.powf(f64::from(step) / 8.0);
            let explained: f64 =
                powers.iter().zip(along.iter()).map(|(p, a)| a * a / (p.max(0.0) + ratio)).sum();
            let left = (total - explained).max(1e-12 * count) + ratio.min(1.0) / count;
            let noise = typical.unwrap_or(left / count);
            let volume: f64 = powers.iter().map(|power| (power.max(0.0) / ratio).ln_1p()).sum();
            (left / noise + count * noise.ln() + volume, ratio, noise)
        };
        let (_, ratio, noise) = (-80..=32).map(judge).fold(judge(0), |a, b| if b.0 < a.0 { b } else { a });
        let shrunk = |at: usize| (powers[at].max(0.0) + ratio).recip();
        let weights = &directions * faer::Col::from_fn(powers.len(), |at| along[at] * shrunk(at));
        let root = |row: usize, at: usize| directions[(at, row)] * (noise * shrunk(row)).sqrt();
        let factor = Mat::from_fn(powers.len(), powers.len(), root);

        let description = format!("Bayesian linear regression on {} basis functions", monomials.len()).into();
        let axes = data.axes.to_vec();
        let functions = move |sites: &Sites| {
            let basis = basis(&monomials, &sites.expanded(&axes));
            ((basis.transpose() * &weights).iter().copied().collect(), &factor * &basis)
        };
        let posterior = Box::new(LowRank { axes: data.axes.to_vec(), functions, noise });
        Ok(vec![Member { weight: 1.0, warp, posterior, description }])
    }
}
