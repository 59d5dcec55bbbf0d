//! A posterior conditioned on answers that are only supposed: pending ones, and those of a batch so far.
//!
//! A Gaussian's covariance does not depend on the values seen, so no value is invented. With S the
//! supposed sites and ψ(x) = M C(S, x), for M the inverse factor of their covariance and noise, the
//! covariance becomes C(x, x′) − ψ(x) · ψ(x′). Each new site adds one entry to ψ.

use faer::{ColRef, Mat};

use super::{Outlook, Posterior, Pull};
use crate::Result;
use crate::numeric::InverseFactor;
use crate::regression::domain::Sites;

/// A supposed answer's noise is at least this share of the variance there, to keep rounding harmless.
const SOFTNESS: f64 = 1e-6;

/// Sites with their ψ.
pub(crate) struct Tracked {
    pub outlook: Outlook,
    /// Given the supposed answers.
    pub variances: Vec<f64>,
    /// A row for each site.
    taken: Mat<f64>,
}

impl Tracked {
    pub fn select(&self, positions: &[usize]) -> Self {
        Self {
            outlook: self.outlook.select(positions),
            variances: positions.iter().map(|&at| self.variances[at]).collect(),
            taken: Mat::from_fn(positions.len(), self.taken.ncols(), |at, column| {
                self.taken[(positions[at], column)]
            }),
        }
    }
}

pub(crate) struct Supposing<'a> {
    pub posterior: &'a dyn Posterior,
    supposed: Outlook,
    factor: InverseFactor,
}

impl<'a> Supposing<'a> {
    /// With nothing supposed yet. `like` is any outlook of the posterior.
    pub fn new(posterior: &'a dyn Posterior, like: &Outlook) -> Result<Self> {
        Ok(Self {
            posterior,
            supposed: like.select(&[]),
            factor: InverseFactor::new(Mat::zeros(0, 0).as_ref())?,
        })
    }

    pub fn at(&self, sites: &Sites) -> Tracked {
        self.track(self.posterior.at(sites))
    }

    pub fn track(&self, outlook: Outlook) -> Tracked {
        if self.supposed.len() == 0 {
            return Tracked {
                variances: outlook.variance.clone(),
                taken: Mat::zeros(outlook.len(), 0),
                outlook,
            };
        }
        let taken = self.factor.whiten(self.posterior.covariance(&self.supposed, &outlook).as_ref());
        let left = |(variance, taken): (&f64, ColRef<'_, f64>)| (variance - taken.squared_norm_l2()).max(0.0);
        let variances = outlook.variance.iter().zip(taken.col_iter()).map(left).collect();
        Tracked { outlook, variances, taken: taken.transpose().to_owned() }
    }

    pub fn covariance(&self, rows: &Tracked, columns: &Tracked) -> Mat<f64> {
        let mut covariance = self.posterior.covariance(&rows.outlook, &columns.outlook);
        let (left, right) = (&rows.taken, columns.taken.transpose());
        faer::linalg::matmul::matmul(&mut covariance, faer::Accum::Add, left, right, -1.0, faer::Par::Seq);
        covariance
    }

    /// The gradient, at one `site` tracked as `here`, of a weighted sum of its mean, variance and noise,
    /// and of its covariances with other sites.
    pub fn gradient(
        &self,
        site: &Sites,
        here: &Tracked,
        [mean, variance, noise]: [f64; 3],
        others: Option<(&Tracked, &[f64])>,
    ) -> Vec<f64> {
        let (others, weights) = others.unwrap_or((here, &[0.0]));
        let by_taken = others.taken.transpose() * ColRef::from_slice(weights).as_mat()
            + here.taken.transpose() * (2.0 * variance);
        let on_supposed = -self.factor.multiply(by_taken.as_ref(), true);
        let others = [(&others.outlook, weights), (&self.supposed, on_supposed.col_as_slice(0))];
        self.posterior.gradient(site, &here.outlook, &Pull { mean, variance, noise, others })
    }

    /// Takes one site to be answered, keeps `tracked` up to date, and returns the new column of each one's ψ.
    /// A site that rounding cannot tell from those supposed before has nothing to add.
    pub fn suppose<const N: usize>(
        &mut self,
        site: &Sites,
        tracked: [&mut Tracked; N],
    ) -> Option<[Mat<f64>; N]> {
        let here = self.at(site);
        let known = here.taken.squared_norm_l2();
        let pivot =
            here.variances[0] + here.outlook.noise[0].max(SOFTNESS * known.max(here.outlook.variance[0]));
        let mut column = self.posterior.covariance(&self.supposed, &here.outlook);
        column.resize_with(self.supposed.len() + 1, 1, |_, _| known + pivot);
        self.factor.append(column.as_ref()).ok()?;
        self.supposed.extend(&here.outlook);
        Some(tracked.map(|tracked| {
            let new = self.covariance(tracked, &here) / pivot.sqrt();
            tracked.taken.resize_with(new.nrows(), self.supposed.len(), |at, _| new[(at, 0)]);
            let changes = tracked.variances.iter_mut().zip(new.col_as_slice(0));
            changes.for_each(|(variance, new)| *variance = (*variance - new * new).max(0.0));
            new
        }))
    }
}
