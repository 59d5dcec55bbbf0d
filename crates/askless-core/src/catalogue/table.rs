//! Every built-in method, a line each.

use std::sync::Arc;

use super::{Entry, Settings};
use crate::model::trees::{boosting, forest};
use crate::model::versions::{halfspace, threshold};
use crate::model::{bagging, graph, logistic, network, rlsc, svm};
use crate::regression::model::{self as of_numbers, ensemble::Ensemble, gp, linear};
use crate::regression::strategy::optimum::{
    Optimise, bound::Bound, improvement::Improvement, knowledge, probability::Probability, thompson, value,
    weighted,
};
use crate::regression::strategy::score::{information, integrated_variance, level_set, variance};
use crate::regression::strategy::{self as for_numbers, design::Design, greedy::Greedy, lcmd};
use crate::strategy::Batcher;
use crate::strategy::batch::{auto, badge, core_set, farthest_first, halving, herding, typiclust, uniform};
use crate::strategy::score::{
    bald, entropy, epig, expected_error, hits, kl_disagreement, least_confident, margin, max_min, ratio,
    simple, vote_entropy,
};
use crate::{Estimator, Result, Score};

pub(super) struct Method<T: ?Sized> {
    pub entry: Entry,
    pub build: fn(&mut Settings<'_>) -> Result<Arc<T>>,
}

pub(super) const fn method<T: ?Sized>(
    name: &'static str,
    summary: &'static str,
    settings: &'static str,
    build: fn(&mut Settings<'_>) -> Result<Arc<T>>,
) -> Method<T> {
    Method { entry: Entry { name, summary, settings }, build }
}

#[rustfmt::skip]
pub(super) const MODELS: &[Method<dyn Estimator>] = &[
    method("auto", "a blend that tunes itself", "", |_| Ok(Arc::new(graph::Aided(crate::model::auto::Auto)))),
    method("logistic", "logistic regression", "c=1", |s| Ok(Arc::new(logistic::Logistic::new(s)?))),
    method("svm", "support vector machine", "kernel=rbf|linear, c=1, gamma", |s| Ok(Arc::new(svm::Svm::new(s)?))),
    method("rlsc", "kernel least squares, tuned by itself", "kernel=rbf|laplace, gamma, ridge", |s| Ok(Arc::new(rlsc::Rlsc::new(s)?))),
    method("forest", "random forest or extra trees", "kind=random|extra, trees=100, columns", |s| Ok(Arc::new(forest::Forest::new(s)?))),
    method("boosting", "gradient-boosted trees", "rounds=100, rate=0.1, depth", |s| Ok(Arc::new(boosting::Boosting::new(s)?))),
    method("network", "a committee of small neural networks", "units=48, members=5, decay=0.3", |s| Ok(Arc::new(network::Network::new(s)?))),
    method("graph", "answers spread along a graph of the unlabelled rows", "neighbours=10, nodes=8192", |s| Ok(Arc::new(graph::Graph::new(s)?))),
    method("bagging", "a committee of any model, which takes the other settings", "of=svm, members=10", |s| Ok(Arc::new(bagging::Bagging::new(s)?))),
    method("ranker", "linear machines on words and embeddings, for finding hits", "", |_| Ok(Arc::new(crate::model::ranker::Ranker))),
];

#[rustfmt::skip]
pub(super) const VERSION_SPACES: &[Method<dyn Estimator>] = &[
    method("threshold", "every cut of one column into two classes", "noise=0", |s| Ok(Arc::new(threshold::Threshold::new(s)?))),
    method("halfspace", "a sample of the planes that part two classes", "", |_| Ok(Arc::new(halfspace::Halfspace))),
];

#[rustfmt::skip]
pub(super) const SCORES: &[Method<dyn Score>] = &[
    method("margin", "the two likeliest classes are closest", "", |_| Ok(Arc::new(margin::Margin))),
    method("least-confident", "the likeliest class is least likely", "", |_| Ok(Arc::new(least_confident::LeastConfident))),
    method("entropy", "the probabilities are most spread out", "", |_| Ok(Arc::new(entropy::Entropy))),
    method("simple", "nearest the separating plane", "", |_| Ok(Arc::new(simple::Simple))),
    method("max-min", "either answer leaves a wide margin", "", |_| Ok(Arc::new(max_min::MaxMin))),
    method("ratio", "either answer leaves the same margin", "", |_| Ok(Arc::new(ratio::Ratio))),
    method("vote-entropy", "a committee's votes are most split", "", |_| Ok(Arc::new(vote_entropy::VoteEntropy))),
    method("kl-disagreement", "members stray farthest from their consensus", "take=mean|max", |s| Ok(Arc::new(kl_disagreement::KlDisagreement::new(s)?))),
    method("bald", "the answer tells most about which member is right", "", |_| Ok(Arc::new(bald::Bald))),
    method("expected-error", "the answer should remove the most errors", "sample=512", |s| Ok(Arc::new(expected_error::ExpectedError::new(s)?))),
    method("epig", "the answer tells most about other rows", "sample=256", |s| Ok(Arc::new(epig::Epig::new(s)?))),
    method("hits", "likeliest to be of the class to find, or else of the rarest", "", |_| Ok(Arc::new(hits::Hits))),
];

#[rustfmt::skip]
pub(super) const BATCHERS: &[Method<dyn Batcher>] = &[
    method("auto", "covers the pool, then asks near the margin with a share far from it", "sample", |s| Ok(Arc::new(auto::Auto::new(s)?))),
    method("random", "uniform draws", "", |_| Ok(Arc::new(uniform::Uniform))),
    method("herding", "rows that stand for many not yet covered", "gamma, sample=2048", |s| Ok(Arc::new(herding::Herding::new(s)?))),
    method("core-set", "the row farthest from all asked, again and again", "", |_| Ok(Arc::new(core_set::CoreSet))),
    method("farthest-first", "the same, in the model's own distance", "", |_| Ok(Arc::new(farthest_first::FarthestFirst))),
    method("badge", "rows that would move the model in different directions", "", |_| Ok(Arc::new(badge::Badge))),
    method("halving", "splits the hypotheses that are left most evenly", "", |_| Ok(Arc::new(halving::Halving))),
    method("typiclust", "a typical row of each cluster with no answer", "neighbours=20", |s| Ok(Arc::new(typiclust::TypiClust::new(s)?))),
];

#[rustfmt::skip]
pub(super) const REGRESSION_MODELS: &[Method<dyn of_numbers::Estimator>] = &[
    method("auto", "Gaussian processes that choose their kernels, warps and noise", "noise=learned|varying|SD", |s| Ok(Arc::new(of_numbers::auto::Auto::new(s)?))),
    method("gp", "one Gaussian process", "kernel=matern|matern32|rbf|anova, warp=none|inputs|output|both, noise=learned|varying|SD, length, variance, inducing", |s| Ok(Arc::new(gp::GaussianProcess::new(s)?))),
    method("linear", "Bayesian regression on polynomials", "degree=2, noise", |s| Ok(Arc::new(linear::Linear::new(s)?))),
    method("network", "an ensemble of small neural networks", "units=48, members=10, decay=0.02", |s| Ok(Arc::new(Ensemble::network(s)?))),
    method("forest", "a forest of regression trees", "trees=100", |s| Ok(Arc::new(Ensemble::forest(s)?))),
    method("boosting", "an ensemble of gradient-boosted trees", "rounds=100, rate=0.1, depth", |s| Ok(Arc::new(Ensemble::Boosting(boosting::Boosting::new(s)?)))),
];

#[rustfmt::skip]
pub(super) const REGRESSION_STRATEGIES: &[Method<dyn for_numbers::Batcher>] = &[
    method("auto", "fills the space, then integrated-variance, level-set, improvement or value, as the goal needs", "", |_| Ok(Arc::new(for_numbers::Auto))),
    method("integrated-variance", "the answer cuts the error most over the region of interest", "", |_| Ok(Arc::new(Greedy(integrated_variance::IntegratedVariance)))),
    method("variance", "the model is least sure", "", |_| Ok(Arc::new(Greedy(variance::Variance)))),
    method("information", "the answer carries the most information", "form=exact|mackay", |s| Ok(Arc::new(Greedy(information::Information::new(s)?)))),
    method("level-set", "the answer best shows where the threshold is crossed", "", |_| Ok(Arc::new(Greedy(level_set::LevelSet)))),
    method("improvement", "the expected improvement on the best result, or on the front's hypervolume", "margin", |s| Ok(Arc::new(Optimise(Improvement::new(s)?)))),
    method("value", "the expected --value of the answer, less its --cost", "", |_| Ok(Arc::new(Optimise(value::NetValue)))),
    method("probability", "the chance of improving on the best result", "margin=0.01", |s| Ok(Arc::new(Optimise(Probability::new(s)?)))),
    method("confidence-bound", "the best that is plausible", "deviations=2", |s| Ok(Arc::new(Optimise(Bound::new(s)?)))),
    method("greedy", "the best prediction", "", |_| Ok(Arc::new(Optimise(Bound::GREEDY)))),
    method("thompson", "the best under one draw from the model", "", |_| Ok(Arc::new(Optimise(thompson::Thompson)))),
    method("knowledge-gradient", "the answer most improves the final choice", "", |_| Ok(Arc::new(Optimise(knowledge::KnowledgeGradient)))),
    method("weighted", "information about a fidelity, weighed against its cost", "lambda=0.5", |s| Ok(Arc::new(Optimise(weighted::Weighted::new(s)?)))),
    method("hits", "likeliest to lie past the threshold", "side=above|below", |s| Ok(Arc::new(for_numbers::hits::Hits::new(s)?))),
    method("lcmd", "the farthest place of the largest cluster, for large batches", "", |_| Ok(Arc::new(lcmd::Lcmd))),
    method("sobol", "a Sobol sequence over a space", "", |_| Ok(Arc::new(Design::Sobol))),
    method("latin-hypercube", "each batch a Latin hypercube over a space", "", |_| Ok(Arc::new(Design::LatinHypercube))),
    method("random", "uniform draws", "", |_| Ok(Arc::new(Design::Random))),
];
