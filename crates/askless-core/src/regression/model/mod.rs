//! Models of a number. Each gives a Gaussian [`Posterior`] over a warped output.
//!
//! An [`Estimator`] works in two steps. Tuning is slow, is done at set points of the log, and is what
//! the cache keeps. Fitting conditions the tuned settings on all the answers.

pub(crate) mod auto;
mod content;
pub(crate) mod ensemble;
pub(crate) mod gp;
pub(crate) mod linear;
mod low_rank;
mod supposing;
mod warp;

use std::fmt::Debug;
use std::sync::Arc;

use faer::Mat;

pub(crate) use supposing::{Supposing, Tracked};
pub(crate) use warp::Warp;

use super::domain::{Axis, Sites};
use crate::geometry::Points;
use crate::{Interrupt, Pool, Result};

/// One output's answers, oldest first. There is at least one.
#[derive(Clone)]
pub(crate) struct Data<'a> {
    pub axes: &'a [Axis],
    pub sites: Sites,
    pub values: Vec<f64>,
    /// The standard deviations given with them.
    pub noises: Vec<Option<f64>>,
    /// Whether they come from a space, where answers are often exact, and not from a table.
    pub simulated: bool,
    /// Whether they are of an objective or a constraint, and so crowd around the best places.
    pub optimised: bool,
    pub seed: u64,
    pub interrupt: &'a Interrupt,
}

impl Data<'_> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn select(&self, positions: &[usize]) -> Self {
        Self {
            sites: self.sites.select(positions),
            values: positions.iter().map(|&at| self.values[at]).collect(),
            noises: positions.iter().map(|&at| self.noises[at]).collect(),
            ..*self
        }
    }

    pub fn first(&self, count: usize) -> Self {
        self.select(&(0..count).collect::<Vec<_>>())
    }

    /// Whether any two answers differ.
    pub fn varies(&self) -> bool {
        self.values.iter().any(|&value| value != self.values[0])
    }
}

/// Tuned Gaussian processes with their weights. Other models are cheap enough to keep nothing.
pub(crate) type Tuning = Vec<(f64, gp::Tuned)>;

/// A method with its settings. Its `Debug` form must show every setting: it keys saved fits.
pub(crate) trait Estimator: Debug + Send + Sync {
    /// Learns its settings from nothing. Given `like`, it only tries the forms that were chosen there.
    fn tune(&self, _data: &Data<'_>, _like: Option<&Tuning>) -> Result<Tuning> {
        Ok(Vec::new())
    }

    /// Members whose weights sum to 1, the heaviest first.
    fn fit(&self, data: &Data<'_>, tuning: &Tuning) -> Result<Vec<Member>>;

    /// What stands in for it on a pool of molecules, texts or images, and reads their features itself.
    fn for_content(&self, _pool: &Pool) -> Option<Arc<dyn Estimator>> {
        None
    }

    /// Whether the user fixed its settings, so that its intervals are to be left as they are.
    fn is_fixed(&self) -> bool {
        false
    }

    /// Whether its covariance is only that of a few samples, too rough to condition on.
    fn is_sampled(&self) -> bool {
        false
    }
}

/// One of the models that a surrogate averages.
pub(crate) struct Member {
    pub weight: f64,
    pub warp: Warp,
    pub posterior: Box<dyn Posterior>,
    pub description: Description,
}

/// What a member is, in plain words.
pub(crate) struct Description {
    pub kind: String,
    /// What sets it apart from others of its kind.
    pub form: Option<String>,
    /// The number of answers that stand for all, if it does not take each exactly.
    pub inducing: Option<usize>,
}

impl From<String> for Description {
    fn from(kind: String) -> Self {
        Self { kind, form: None, inducing: None }
    }
}

/// What a posterior says of some sites, in the warped units.
#[derive(Clone)]
pub(crate) struct Outlook {
    pub mean: Vec<f64>,
    /// Of the function, without the noise.
    pub variance: Vec<f64>,
    /// The variance that noise would add to an answer; above 0.
    pub noise: Vec<f64>,
    /// The sites as the model's kernel reads them.
    placed: Sites,
    /// The same for a model that reads the rows itself: the points of each of its terms.
    points: Vec<Points>,
    /// A column for each site, whose inner products make up the covariance.
    features: Mat<f64>,
}

impl Outlook {
    pub fn len(&self) -> usize {
        self.mean.len()
    }

    pub fn select(&self, positions: &[usize]) -> Self {
        let some = |values: &[f64]| positions.iter().map(|&at| values[at]).collect();
        let feature = |row: usize, at: usize| self.features[(row, positions[at])];
        Self {
            mean: some(&self.mean),
            variance: some(&self.variance),
            noise: some(&self.noise),
            placed: self.placed.select(positions),
            points: self.points.iter().map(|points| points.select(positions)).collect(),
            features: Mat::from_fn(self.features.nrows(), positions.len(), feature),
        }
    }

    pub fn extend(&mut self, more: &Self) {
        let (old, new) = (self.len(), self.len() + more.len());
        self.mean.extend(&more.mean);
        self.variance.extend(&more.variance);
        self.noise.extend(&more.noise);
        self.placed.0.resize_with(new, more.placed.width(), |at, column| more.placed.0[(at - old, column)]);
        self.points.iter_mut().zip(&more.points).for_each(|(points, more)| points.append(more));
        self.features.resize_with(more.features.nrows(), new, |row, at| more.features[(row, at - old)]);
    }
}

/// Weights on what a posterior says of one site, whose sum is to be differentiated.
pub(crate) struct Pull<'a> {
    pub mean: f64,
    pub variance: f64,
    pub noise: f64,
    /// Other sites, each with a weight on its covariance with this one.
    pub others: [(&'a Outlook, &'a [f64]); 2],
}

/// A Gaussian belief about a function.
pub(crate) trait Posterior: Send + Sync {
    /// The means alone, which cost less.
    fn mean(&self, sites: &Sites) -> Vec<f64>;

    fn at(&self, sites: &Sites) -> Outlook;

    /// A row for each site of `rows`, and a column for each of `columns`.
    fn covariance(&self, rows: &Outlook, columns: &Outlook) -> Mat<f64>;

    /// The gradient of the weighted sum by the axes of one `site`, of which `outlook` was taken.
    fn gradient(&self, site: &Sites, outlook: &Outlook, pull: &Pull<'_>) -> Vec<f64>;
}
