//! The learner of numbers: asks, predicts and assesses, given the progress so far.

use std::sync::Arc;

use rayon::prelude::*;

use super::assess::{SAMPLE, indices, sensitivities};
use super::domain::Domain;
use super::fit::{Answers, Fit};
use super::model::Estimator;
use super::strategy::{Output, Round, Strategy};
use super::zoom::Zoom;
use super::{
    Aim, Assessment, Goal, Observed, Places, Predicted, Prediction, Progress, Question, Sensitivity, Source,
};
use crate::learner::{identity, seal, unseal};
use crate::numeric::mix;
use crate::{Error, Interrupt, Kind, Pool, Result, Tile};

/// A model and a strategy for numbers. [`catalogue::regression`](crate::catalogue::regression) makes one.
#[derive(Clone, Debug)]
pub struct Method {
    pub(crate) estimator: Arc<dyn Estimator>,
    pub(crate) strategy: Strategy,
}

/// Chooses points of a space, or rows of a pool, for surrogates of one or more outputs to learn from.
///
/// It holds no log. Each surrogate is a function of the [`Progress`] passed in, so no call, restart
/// or lost cache changes a later result.
pub struct Learner {
    domain: Domain,
    method: Method,
    seed: u64,
    interrupt: Interrupt,
    /// A hash of all that decides a fit, apart from the answers.
    identity: u64,
    fits: Vec<Fit>,
}

impl Learner {
    /// Fails if the region does not suit the source, or the strategy suits neither it nor the goal.
    pub fn new(source: Source, mut method: Method, goal: Goal, seed: u64) -> Result<Self> {
        goal.check()?;
        let stand_in = match &source {
            Source::Pool(pool) if pool.has(Kind::is_content) => method.estimator.for_content(pool),
            _ => None,
        };
        let domain = Domain::new(source, goal, stand_in.is_some())?;
        method.estimator = stand_in.unwrap_or(method.estimator);
        method.strategy.check(&domain)?;
        let optimised: Vec<bool> = domain.goal.aims.iter().map(|aim| aim.is_optimised()).collect();
        let identity =
            identity(&(&domain.axes, domain.space().is_some(), optimised), &method.estimator, seed);
        let fits = domain.goal.aims.iter().map(|_| Fit::default()).collect();
        Ok(Self { domain, method, seed, interrupt: Interrupt::default(), identity, fits })
    }

    /// What it chooses from.
    pub fn source(&self) -> &Source {
        &self.domain.source
    }

    /// Makes long calls watch this flag.
    pub fn set_interrupt(&mut self, interrupt: Interrupt) {
        self.interrupt = interrupt;
    }

    /// `count` places not asked before; fewer only when a pool or a finite space runs out.
    pub fn ask(&mut self, progress: &Progress, count: usize) -> Result<Vec<Question>> {
        self.check(progress)?;
        let Self { domain, method: Method { estimator, strategy }, seed, interrupt, fits, .. } = self;
        let mut outputs = Vec::new();
        if count > 0 && strategy.needs_model() {
            outputs = ready_outputs(domain, &**estimator, fits, progress, *seed, interrupt)?;
        }
        let mut round = Round::new(domain, progress, &outputs, *seed, interrupt)?;
        if let Some(zoom) = strategy.refines().then(|| Zoom::new(domain, progress, &outputs)).flatten() {
            let method = Method { estimator: Arc::clone(estimator), strategy: Strategy::local() };
            if let Ok(mut local) = Self::new(zoom.source, method, zoom.goal, *seed) {
                local.set_interrupt(interrupt.clone());
                let scaled = |question: Question| {
                    Some(Question { score: Some(question.score? * zoom.scale), ..question })
                };
                round.refinement = local.ask(&zoom.progress, 1)?.pop().and_then(scaled);
            }
        }
        strategy.choose(&mut round, count)?;
        Ok(round.into_questions())
    }

    /// The same from a pool that starts with this one's rows, such as a longer [`Excerpt`](crate::Excerpt).
    pub fn ask_among(&mut self, pool: &Pool, progress: &Progress, count: usize) -> Result<Vec<Question>> {
        let Source::Pool(own) = &self.domain.source else {
            return Err(Error::Shape("a space has no rows to ask among".into()));
        };
        pool.check_extends(own)?;
        let own = std::mem::replace(&mut self.domain.source, Source::Pool(pool.clone()));
        let questions = self.ask(progress, count);
        self.domain.source = own;
        questions
    }

    /// How many places can still be asked at the top fidelity, unless they are too many to go through.
    pub fn candidates(&self, progress: &Progress) -> Result<Option<usize>> {
        self.check(progress)?;
        let round = Round::new(&self.domain, progress, &[], self.seed, &self.interrupt)?;
        Ok(self.domain.listed().map(|places| places.filter(|place| round.is_open(place)).count()))
    }

    /// The `count` best results, or with several objectives the front, as they were measured. It needs no fit.
    pub fn observed(&self, progress: &Progress, count: usize) -> Result<Observed> {
        self.check(progress)?;
        let objectives = (0..self.fits.len()).filter(|&output| self.domain.goal.aims[output].is_objective());
        let answers = objectives
            .filter_map(|output| Answers::new(&self.domain, progress, output, self.seed, &self.interrupt));
        Ok(Observed::new(
            &self.domain,
            progress,
            &answers.flat_map(|answers| answers.wild).collect::<Vec<_>>(),
            count,
        ))
    }

    /// The same as the surrogates see them, once every objective has one.
    pub fn predicted(&mut self, progress: &Progress, count: usize) -> Result<Option<Predicted>> {
        let observed = self.observed(progress, count)?;
        let Self { domain, method, seed, interrupt, fits, .. } = self;
        let outputs = ready_outputs(domain, &*method.estimator, fits, progress, *seed, interrupt)?;
        let (wanted, ready) =
            (domain.goal.aims.iter(), outputs.iter().filter(|output| output.aim.is_objective()).count());
        let is_ready = ready > 0 && ready == wanted.filter(|aim| aim.is_objective()).count();
        is_ready
            .then(|| Predicted::new(domain, progress, &outputs, (&observed, count), *seed, interrupt))
            .transpose()
    }

    /// For each output that has a reading, a prediction at each place.
    pub fn predict(&mut self, progress: &Progress, places: &Places) -> Result<Vec<Option<Vec<Prediction>>>> {
        self.domain.check_all(places)?;
        let outputs = self.each_output(progress, |fit, answers, context| {
            let calibration = fit.calibration(context.estimator, answers)?;
            let surrogate = fit.surrogate(context.estimator, answers)?;
            let tile = |first: usize| {
                answers.data.interrupt.check()?;
                let sites = context.domain.some_sites(places, first..places.len().min(first + Tile::ROWS));
                let predictions = surrogate.predict(&sites, context.aim.threshold(), calibration);
                Ok(predictions
                    .into_iter()
                    .map(|prediction| prediction.times(context.aim.sign()))
                    .collect::<Vec<_>>())
            };
            let tiles = (0..places.len()).into_par_iter().step_by(Tile::ROWS).map(tile);
            Ok(tiles.collect::<Result<Vec<_>>>()?.concat())
        })?;
        if outputs.iter().all(Option::is_none) { Err(Error::NoAnswers) } else { Ok(outputs) }
    }

    /// For each output that has a reading, how good its surrogate is.
    pub fn assess(&mut self, progress: &Progress) -> Result<Vec<Option<Assessment>>> {
        let region = self.domain.reference(SAMPLE, self.seed);
        self.each_output(progress, |fit, answers, context| {
            let calibration = fit.calibration(context.estimator, answers)?;
            let surrogate = fit.surrogate(context.estimator, answers)?;
            Ok(Assessment::new(
                surrogate,
                calibration,
                &region,
                context.aim.threshold(),
                answers.wild.clone(),
            ))
        })
    }

    /// For each output that has a reading, each input's Sobol indices. A pool or a constrained space has
    /// none, since its inputs do not vary independently; nor does a table of points set the inputs' spread.
    pub fn sensitivity(&mut self, progress: &Progress) -> Result<Vec<Option<Vec<Sensitivity>>>> {
        let outputs = self.each_output(progress, |fit, answers, Context { domain, estimator, .. }| {
            let Some(space) = domain.space().filter(|_| domain.constraints.is_empty()) else {
                return Ok(None);
            };
            let surrogate = fit.surrogate(estimator, answers)?;
            sensitivities(surrogate, domain, space, answers.data.seed, answers.data.interrupt).map(Some)
        })?;
        Ok(outputs.into_iter().map(Option::flatten).collect())
    }

    /// The same over places of the caller's choosing: two `samples` of one size, and then for each input the
    /// first with that input taken from the second.
    pub fn sensitivity_of(
        &mut self,
        progress: &Progress,
        samples: &[Places],
    ) -> Result<Vec<Option<Vec<Sensitivity>>>> {
        samples.iter().try_for_each(|places| self.domain.check_all(places))?;
        let ([a, b, mixtures @ ..], true) = (samples, samples.iter().all(|it| it.len() == samples[0].len()))
        else {
            return Err(Error::Shape("Sobol indices need two samples or more, of one size".into()));
        };
        self.each_output(progress, |fit, answers, Context { domain, estimator, .. }| {
            let sites = |places: &Places| domain.some_sites(places, 0..places.len());
            let (surrogate, mixtures) = (fit.surrogate(estimator, answers)?, mixtures.par_iter().map(sites));
            indices(surrogate, [&sites(a), &sites(b)], mixtures, answers.data.interrupt)
        })
    }

    /// Identifies the latest fit; it changes when there is something new to [`save`](Self::save).
    pub fn fit_key(&self) -> Option<u64> {
        self.fits.iter().filter_map(Fit::key).reduce(mix).map(|key| mix(self.identity, key))
    }

    /// The tuned settings, if there are any.
    pub fn save(&self) -> Option<Vec<u8>> {
        self.fit_key().and_then(|_| seal(&(self.identity, &self.fits)))
    }

    /// Carries on from a saved fit. One that is damaged, or of other data or settings, is ignored.
    pub fn restore(&mut self, bytes: &[u8]) {
        if let Ok((identity, fits)) = unseal::<(u64, Vec<Fit>)>(bytes)
            && identity == self.identity
        {
            self.fits.iter_mut().zip(fits).for_each(|(own, saved)| *own = saved);
        }
    }

    pub(super) fn each_output<T>(
        &mut self,
        progress: &Progress,
        work: impl Fn(&mut Fit, &Answers<'_>, Context<'_>) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        self.check(progress)?;
        let (domain, estimator) = (&self.domain, &*self.method.estimator);
        let of_output = |(output, fit): (usize, &mut Fit)| {
            let context = Context { domain, estimator, aim: domain.goal.aims[output] };
            let answers = Answers::new(domain, progress, output, self.seed, &self.interrupt);
            answers
                .filter(|_| !matches!(context.aim, Aim::Limit | Aim::Cost))
                .map(|answers| work(fit, &answers, context))
                .transpose()
        };
        self.fits.iter_mut().enumerate().map(of_output).collect()
    }

    fn check(&self, progress: &Progress) -> Result<()> {
        progress.closed().try_for_each(|place| self.domain.check(place))?;
        for (answer, readings) in progress.answers.iter().map(|answer| &answer.readings).enumerate() {
            if readings.len() != self.fits.len() {
                let (found, wanted) = (readings.len(), self.fits.len());
                return Err(Error::Shape(format!("answer {answer} has {found} outputs, not {wanted}")));
            }
            for reading in readings.iter().flatten() {
                let bad_noise = reading.noise.filter(|noise| !(0.0..f64::INFINITY).contains(noise));
                if let Some(value) = bad_noise.or(Some(reading.value).filter(|value| !value.is_finite())) {
                    return Err(Error::BadReading { answer, value });
                }
            }
        }
        Ok(())
    }
}

/// What the work on one output may look at.
pub(super) struct Context<'a> {
    pub domain: &'a Domain,
    pub estimator: &'a dyn Estimator,
    pub aim: Aim,
}

/// The outputs that guide the questions, and have answers enough to.
fn ready_outputs<'a>(
    domain: &Domain,
    estimator: &dyn Estimator,
    fits: &'a mut [Fit],
    progress: &Progress,
    seed: u64,
    interrupt: &Interrupt,
) -> Result<Vec<Output<'a>>> {
    let goal = &domain.goal;
    let output = |(index, fit): (usize, &'a mut Fit)| {
        let guides = goal.aims[index] != Aim::Record || goal.value.is_some();
        let answers = Answers::new(domain, progress, index, seed, interrupt);
        let answers = answers.filter(|answers| guides && Output::is_ready(answers, goal))?;
        Some(
            fit.surrogate(estimator, &answers)
                .map(|surrogate| Output::new(surrogate, index, goal.aims[index], &answers)),
        )
    };
    fits.par_iter_mut().enumerate().filter_map(output).collect()
}
