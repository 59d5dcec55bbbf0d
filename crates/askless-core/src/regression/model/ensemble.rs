//! Forests, boosting and networks for a number: committees whose members are the posterior's samples.
//!
//! Each member leaves some answers out. The members' mean and covariance are the posterior's, and
//! the error on the answers left out, less the members' own spread, is the noise.

use faer::Mat;
use rayon::prelude::*;

use super::low_rank::LowRank;
use super::{Data, Estimator, Member, Tuning, Warp};
use crate::catalogue::Settings;
use crate::geometry::Points;
use crate::model::network::{Layers, Network};
use crate::model::trees::boosting::{Boosting, Targets};
use crate::numeric::{Random, mix};
use crate::regression::domain::Sites;
use crate::regression::wild::median;
use crate::{Grid, Result};

/// A boosted or network member leaves out one answer in this many.
const FOLDS: usize = 5;
/// In standard deviations of the output.
const OWN_ERROR: f64 = 0.1;
const BOOSTED_MEMBERS: usize = 10;
const EVALUATIONS: usize = 400;

/// A member's line of values, for a grid with a line for each column.
type Sample = Box<dyn Fn(&Grid) -> Grid + Send + Sync>;

#[derive(Debug)]
pub(crate) enum Ensemble {
    Forest { trees: usize },
    Boosting(Boosting),
    Network(Network),
}

impl Ensemble {
    pub fn forest(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self::Forest { trees: settings.count("trees", 10_000)?.unwrap_or(100) })
    }

    pub fn network(settings: &mut Settings<'_>) -> Result<Self> {
        Network::with_defaults(settings, Network { units: 48, members: 2 * FOLDS, decay: 0.02 })
            .map(Self::Network)
    }

    fn size(&self) -> (usize, &'static str) {
        match self {
            Self::Forest { trees } => (*trees, "regression trees"),
            Self::Boosting(_) => (BOOSTED_MEMBERS, "gradient-boosted models"),
            Self::Network(network) => (network.members, "neural networks"),
        }
    }

    /// The answers that a member learns from: a bootstrap sample, or all but one fold.
    fn kept(&self, data: &Data<'_>, member: usize, random: &mut Random) -> Vec<usize> {
        if matches!(self, Self::Forest { .. }) || data.len() < 2 {
            return (0..data.len()).map(|_| random.below(data.len())).collect();
        }
        let mut dealer = Random::new(mix(!data.seed, (member / FOLDS) as u64));
        let dealt = dealer.shuffled(data.len()).enumerate();
        dealt.filter(|(turn, _)| turn % FOLDS != member % FOLDS).map(|(_, at)| at).collect()
    }

    fn train(&self, data: &Data<'_>, targets: &Targets, kept: &[usize], random: Random) -> Result<Sample> {
        let trees = match self {
            Self::Forest { .. } => targets.tree(kept),
            Self::Boosting(boosting) => targets.boost(boosting, kept, random, data.interrupt)?,
            Self::Network(network) => return train_network(network, data, targets, kept, random),
        };
        Ok(Box::new(move |values| trees.predict(values)))
    }
}

/// Each answer's precision, as a multiple of the median's. The model's own error counts as noise in all of them.
fn trust(data: &Data<'_>, warp: &Warp) -> Vec<f64> {
    let variance = |noise: &Option<f64>| OWN_ERROR.powi(2) + (noise.unwrap_or(0.0) / warp.unit(0.0)).powi(2);
    let usual = median(data.noises.iter().map(variance));
    data.noises.iter().map(|noise| usual / variance(noise)).collect()
}

/// Keeps each answer with the chance of its trust, which weighs it over the members.
fn thinned(kept: Vec<usize>, trust: &[f64], random: &mut Random) -> Vec<usize> {
    let is_kept =
        |&at: &usize| trust[at] >= 1.0 || (random.below(1 << 20) as f64) < trust[at] * f64::from(1 << 20);
    Some(kept.iter().copied().filter(is_kept).collect::<Vec<_>>())
        .filter(|left| !left.is_empty())
        .unwrap_or(kept)
}

fn train_network(
    network: &Network,
    data: &Data<'_>,
    targets: &Targets,
    kept: &[usize],
    random: Random,
) -> Result<Sample> {
    let mut layers =
        Layers::new(targets.columns.height(), data.axes.len() as f32 / 3.0, network.units, 1, random);
    let squared_error = |outputs: Grid| {
        let errors = Grid::from_fn(1, kept.len(), |_, at| outputs.line(0)[at] - targets.values[kept[at]]);
        (errors.line(0).iter().map(|&error| 0.5 * f64::from(error).powi(2)).sum(), errors)
    };
    let inputs = Points::from_dense(targets.columns.select(kept));
    layers.descend(&inputs, &squared_error, network.decay, EVALUATIONS, data.interrupt)?;
    Ok(Box::new(move |values| layers.outputs(&Points::from_dense(values.clone()))))
}

/// The members' mean at each position, and their deviations from it, scaled to give the covariance.
fn summarise(samples: &[Sample], values: &Grid) -> (Vec<f64>, Mat<f64>) {
    let outputs: Vec<Grid> = samples.iter().map(|sample| sample(values)).collect();
    let count = samples.len() as f64;
    let mean_at = |at: usize| outputs.iter().map(|output| f64::from(output.line(0)[at])).sum::<f64>() / count;
    let mean: Vec<f64> = (0..values.width()).map(mean_at).collect();
    let deviation =
        |member: usize, at: usize| (f64::from(outputs[member].line(0)[at]) - mean[at]) / count.sqrt();
    let features = Mat::from_fn(samples.len(), values.width(), deviation);
    (mean, features)
}

/// The mean squared error of the members that left each answer out, less their variance.
fn noise(targets: &Targets, members: &[(Sample, Vec<usize>)]) -> f64 {
    let mut sums = vec![[0.0; 3]; targets.values.len()];
    for (sample, kept) in members {
        let mut outputs: Vec<Option<f32>> =
            sample(&targets.columns).line(0).iter().copied().map(Some).collect();
        kept.iter().for_each(|&at| outputs[at] = None);
        for ((sum, output), target) in sums.iter_mut().zip(outputs).zip(&targets.values) {
            if let Some(error) = output.map(|output| f64::from(output - target)) {
                *sum = [sum[0] + 1.0, sum[1] + error, sum[2] + error * error];
            }
        }
    }
    // One answer's worth of the output's whole variance keeps the first intervals wide.
    let (mut count, mut squares, mut spread) = (1.0, 1.0, 0.0);
    for [members, first, second] in sums.into_iter().filter(|sum| sum[0] > 0.0) {
        count += 1.0;
        squares += (first / members).powi(2);
        spread += second / members - (first / members).powi(2);
    }
    (squares - spread).max(0.1 * squares) / count
}

impl Estimator for Ensemble {
    fn fit(&self, data: &Data<'_>, _: &Tuning) -> Result<Vec<Member>> {
        let (warp, values) = (Warp::new(&data.values, 0.0), data.sites.expanded(data.axes));
        let targets = data.values.iter().map(|&value| warp.apply(value) as f32).collect();
        let targets = Targets::new(values, targets);
        let trust = trust(data, &warp);
        let train = |member: usize| {
            data.interrupt.check()?;
            let mut random = Random::new(mix(data.seed, member as u64));
            let kept = thinned(self.kept(data, member, &mut random), &trust, &mut random);
            Ok((self.train(data, &targets, &kept, random)?, kept))
        };
        let (size, kind) = self.size();
        let members: Vec<_> = (0..size).into_par_iter().map(train).collect::<Result<_>>()?;
        let noise = noise(&targets, &members);
        let (samples, axes): (Vec<Sample>, _) =
            (members.into_iter().map(|m| m.0).collect(), data.axes.to_vec());
        let functions = move |sites: &Sites| summarise(&samples, &sites.expanded(&axes));
        let posterior = Box::new(LowRank { axes: data.axes.to_vec(), functions, noise });
        Ok(vec![Member { weight: 1.0, warp, posterior, description: format!("{size} {kind}").into() }])
    }

    fn is_sampled(&self) -> bool {
        true
    }
}
