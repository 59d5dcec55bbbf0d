//! Answers set beside what a surrogate expects of them without having seen them.
//!
//! Its settings are those tuned on all the answers, which flatters it a little and saves tuning again.

use rayon::prelude::*;

use super::fit::Answers;
use super::learner::Context;
use super::model::{Data, Estimator, Tuning};
use super::surrogate::Surrogate;
use super::wild::median;
use super::{Learner, Prediction, Progress};
use crate::geometry::Points;
use crate::learner::round_ends;
use crate::model::Embedding;
use crate::review::{Answered, Doubt, ErrorGroup, Review};
use crate::{Features, Result, RowId, Tile};

/// With fewer answers, each is needed to predict the others.
const ENOUGH: usize = 8;
/// The folds for up to so many answers, and beyond.
const FOLDS: (usize, usize, usize) = (10, 400, 4);
/// An error of this many standard deviations is probably a mistake.
const FAR: f64 = 4.0;
/// An error is large if it is this many times the median one, which 8% of normal errors are.
const LARGE: f64 = 2.6;
/// The most rounds that are predicted again. Smaller ones are put together until they are a tenth of the answers.
const REPLAYED: usize = 4;

/// An answer and its prediction from the rounds before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replayed {
    /// The number of answers at the end of its round.
    pub round_end: usize,
    /// What was measured.
    pub value: f64,
    /// What was expected, noise included.
    pub prediction: Prediction,
}

/// One output's answers with the tuned model.
struct Subject<'a> {
    estimator: &'a dyn Estimator,
    tuning: &'a Tuning,
    data: &'a Data<'a>,
    threshold: Option<f64>,
}

impl Subject<'_> {
    /// Predictions for the answers at `held`, from those at `kept`.
    fn predict(&self, kept: &[usize], held: &[usize]) -> Result<Vec<Prediction>> {
        let surrogate = Surrogate::new(self.estimator, &self.data.select(kept), self.tuning)?;
        Ok(surrogate
            .spread(&self.data.sites.select(held), self.threshold, |variance, noise| variance + noise))
    }

    /// Each answer's prediction from the other folds' answers that are `trusted`, and its error in standard deviations.
    fn cross_validate(&self, trusted: impl Fn(usize) -> bool + Sync) -> Result<Vec<(f64, f64)>> {
        let count = self.data.len();
        let folds = if count <= FOLDS.1 { FOLDS.0.min(count) } else { FOLDS.2 };
        let fold = |fold: usize| {
            let (held, mut kept): (Vec<usize>, Vec<usize>) = (0..count).partition(|at| at % folds == fold);
            kept.retain(|&at| trusted(at));
            self.predict(&kept, &held)
        };
        let parts: Vec<Vec<Prediction>> = (0..folds).into_par_iter().map(fold).collect::<Result<_>>()?;
        let standardised = |at: usize| {
            let prediction = parts[at % folds][at / folds];
            (prediction.value, prediction.miss(self.data.values[at], self.data.noises[at]).min(1e6))
        };
        Ok((0..count).map(standardised).collect())
    }

    /// The same, once the worst are set aside: a mistake makes its neighbours look wrong too.
    fn left_out(&self) -> Result<Vec<(f64, f64)>> {
        let first = self.cross_validate(|_| true)?;
        let mut worst: Vec<usize> = (0..first.len()).filter(|&at| first[at].1 > FAR / 2.0).collect();
        worst.sort_by(|&a, &b| first[b].1.total_cmp(&first[a].1));
        worst.truncate(first.len().div_ceil(16));
        worst.sort_unstable();
        if worst.is_empty() { Ok(first) } else { self.cross_validate(|at| worst.binary_search(&at).is_err()) }
    }

    fn review(&self, count: Option<usize>) -> Result<Review<f64>> {
        let (left_out, Data { sites, axes, values, interrupt, .. }) = (self.left_out()?, self.data);
        let errors: Vec<f64> =
            left_out.iter().zip(values).map(|(left_out, value)| (left_out.0 - value).abs()).collect();
        // A model that is too sure of everything must not doubt everything.
        let scale = (median(left_out.iter().map(|left_out| left_out.1)) / 0.6745).max(1.0);
        let doubt = |(answer, &(suggested, score)): (usize, &(f64, f64))| Doubt {
            answer,
            suggested,
            score: score / scale,
            probable: score / scale > FAR,
            witnesses: Vec::new(),
        };
        let lines = sites.expanded(axes);
        let features = Features::from_values(
            (0..lines.width()).flat_map(|at| lines.across(at)).collect(),
            lines.height(),
        )?;
        let (space, rows) = (Embedding::new(Points::unscaled), RowId::range(0..values.len()));
        let answered = Answered { space: &space, tile: Tile { features: &features, rows: &rows }, interrupt };
        let mut review = Review::new(
            left_out.iter().enumerate().map(doubt).collect(),
            count,
            &answered,
            |doubt, other| {
                (values[other] - doubt.suggested).abs() < (values[other] - values[doubt.answer]).abs()
            },
        )?;
        // Errors also gather where a function is steep and the answers few, but those the model expects.
        let large = LARGE * median(errors.iter().copied());
        let missed: Vec<bool> =
            errors.iter().zip(&left_out).map(|(&error, out)| error > large && out.1 > scale).collect();
        review.groups = ErrorGroup::find(&answered, &missed, |_, _| Ok(true))?;
        Ok(review)
    }
}

impl Learner {
    /// For each output that has a reading, the `count` most doubtful answers, or else the probable mistakes.
    /// Values so wild that the model leaves them out come first.
    pub fn review(&mut self, progress: &Progress, count: Option<usize>) -> Result<Vec<Option<Review<f64>>>> {
        self.each_output(progress, |fit, answers, Context { domain, estimator, aim }| {
            let (data, mut review) = (&answers.data, Review::default());
            if data.len() >= ENOUGH && data.varies() {
                review =
                    Subject { estimator, tuning: fit.tuning(estimator, answers)?, data, threshold: None }
                        .review(count)?;
            }
            let errors = review.groups.iter_mut().flat_map(|group| &mut group.errors);
            let doubts = review
                .doubts
                .iter_mut()
                .flat_map(|doubt| [&mut doubt.answer].into_iter().chain(&mut doubt.witnesses));
            errors.chain(doubts).for_each(|at| *at = answers.positions[*at]);
            if !answers.wild.is_empty() {
                let sites = domain.sites(answers.wild.iter().map(|&at| &progress.answers[at].place));
                let wild = answers.wild.iter().zip(fit.surrogate(estimator, answers)?.values(&sites));
                let doubt = |(&answer, suggested)| Doubt {
                    answer,
                    suggested,
                    score: f64::INFINITY,
                    probable: true,
                    witnesses: Vec::new(),
                };
                review.doubts.splice(..0, wild.map(doubt));
            }
            review.doubts.truncate(count.unwrap_or(usize::MAX));
            review.doubts.iter_mut().for_each(|doubt| doubt.suggested *= aim.sign());
            Ok(review)
        })
    }

    /// For each output that has a reading, the answers of the latest rounds with their predictions from those before.
    pub fn replay(&mut self, progress: &Progress) -> Result<Vec<Option<Vec<Replayed>>>> {
        let (all, mut ends) = (progress.answers.len(), round_ends(&progress.rounds, progress.answers.len()));
        ends.reverse();
        ends.dedup_by(|earlier, later| *later - *earlier < (all / 10).max(4));
        ends.truncate(REPLAYED + 1);
        ends.reverse();
        self.each_output(progress, |fit, answers: &Answers<'_>, Context { estimator, aim, .. }| {
            let (data, before) =
                (&answers.data, |end: usize| answers.positions.partition_point(|&at| at < end));
            let subject = Subject {
                estimator,
                tuning: fit.tuning(estimator, answers)?,
                data,
                threshold: aim.threshold(),
            };
            let round = |ends: &[usize]| {
                let (start, end) = (before(ends[0]), before(ends[1]));
                if start < ENOUGH || start == end || !data.first(start).varies() {
                    return Ok(Vec::new());
                }
                let predictions = subject.predict(&Vec::from_iter(0..start), &Vec::from_iter(start..end))?;
                let replayed = |(prediction, value): (Prediction, &f64)| Replayed {
                    round_end: ends[1],
                    value: aim.sign() * value,
                    prediction: prediction.times(aim.sign()),
                };
                Ok(predictions.into_iter().zip(&data.values[start..]).map(replayed).collect())
            };
            Ok(ends.par_windows(2).map(round).collect::<Result<Vec<Vec<_>>>>()?.concat())
        })
    }
}
