//! The learner: asks, predicts and explains, given the progress so far.

mod classifier;
mod explain;
mod history;
mod invent;
mod outlook;
mod review;
mod survivors;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use classifier::{Classifier, Predictions};
pub(crate) use classifier::{check_widths, seal, unseal};
pub use explain::Explanation;
use history::History;
pub(crate) use history::{round_ends, stage};

use crate::model::Constant;
use crate::numeric::mix;
use crate::source::Focus;
use crate::{
    ClassId, Error, Estimator, Features, Grid, Guess, Interrupt, Model, Pool, Progress, Question, Result,
    Round, Strategy, Training,
};

/// Chooses rows of one pool for a classifier to learn from.
///
/// It holds no log. The model is a function of the [`Progress`] passed in: a cold fit at the last
/// retuning, then an update for each round since. The learner only remembers its latest fit, to
/// carry on from it, so no call, restart or lost cache changes a later result.
pub struct Learner {
    pool: Pool,
    estimator: Arc<dyn Estimator>,
    strategy: Strategy,
    seed: u64,
    interrupt: Interrupt,
    /// A hash of all that decides a fit, apart from the answers.
    identity: u64,
    fit: Option<Fit>,
    targets: Option<Features>,
    /// Made when the first question is aimed at the targets.
    focus: Option<Focus>,
}

struct Fit {
    model: Box<dyn Model>,
    /// The number of answers that it has seen.
    seen: usize,
    /// The [`History::digest`] of those answers.
    digest: u64,
    /// Worked out when first needed, since each may take several more fits.
    left_out: Option<Grid>,
    explanation: Option<Explanation>,
}

impl Fit {
    fn new(model: Box<dyn Model>, seen: usize, digest: u64) -> Self {
        Self { model, seen, digest, left_out: None, explanation: None }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    identity: u64,
    seen: usize,
    digest: u64,
    constant: bool,
    model: &'a [u8],
}

impl Learner {
    /// Fails if the strategy needs something that the model cannot give.
    pub fn new(pool: Pool, estimator: Arc<dyn Estimator>, strategy: Strategy, seed: u64) -> Result<Self> {
        let abilities = estimator.abilities();
        if let Some(missing) = strategy.needs().into_iter().find(|need| !abilities.contains(need)) {
            return Err(Error::Unable(missing));
        }
        let identity = identity(pool.summary(), &estimator, seed);
        Ok(Self {
            pool,
            estimator,
            strategy,
            seed,
            interrupt: Interrupt::default(),
            identity,
            fit: None,
            targets: None,
            focus: None,
        })
    }

    /// The rows that it chooses from.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Aims the questions, the model and the estimates at these rows, which have the pool's columns.
    pub fn aim_at(&mut self, targets: Features) -> Result<()> {
        check_widths(&targets, self.pool.features().widths())?;
        let fingerprints =
            crate::RowId::range(0..targets.rows()).into_iter().map(|row| targets.fingerprint(row));
        self.identity = fingerprints.fold(self.identity, mix);
        (self.targets, self.focus, self.fit) = (Some(targets).filter(|rows| rows.rows() > 0), None, None);
        Ok(())
    }

    /// Makes long calls watch this flag.
    pub fn set_interrupt(&mut self, interrupt: Interrupt) {
        self.interrupt = interrupt;
    }

    /// `count` rows that are not answered, pending or skipped; fewer only when those run out.
    pub fn ask(&mut self, progress: &Progress, count: usize) -> Result<Vec<Question>> {
        self.ask_among(&self.pool.clone(), progress, count)
    }

    /// The same from a pool that starts with this one's rows, such as a longer [`Excerpt`](crate::Excerpt), with
    /// the model of this one. If it is an excerpt, it must hold `count` open rows unless the whole has fewer.
    pub fn ask_among(&mut self, pool: &Pool, progress: &Progress, count: usize) -> Result<Vec<Question>> {
        pool.check_extends(&self.pool)?;
        let history = History::new(progress, self.pool.rows())?;
        // Until a search has a hit, a model of the other classes cannot guide it.
        let known = history.names.len() > 1 && history.wanted.is_some() == progress.wanted.is_some();
        let informed = count > 0 && known && !self.strategy.needs().is_empty();
        if informed {
            self.refresh(&history)?;
        }
        if let (Some(targets), None) = (&self.targets, &self.focus) {
            self.focus = Some(Focus::new(&self.pool, targets, self.seed, &self.interrupt)?);
        }
        let narrowed = self.focus.as_ref().map(|focus| focus.narrow(progress, pool.rows(), count));
        let progress = narrowed.as_ref().unwrap_or(progress);
        let model = self.fit.as_ref().filter(|_| informed).map(|fit| &*fit.model);
        let mut round =
            Round::new(Training { pool, ..self.training(&history, history.rows.len()) }, model, progress);
        self.strategy.choose(&mut round, count)?;
        let picked = &round.taken()[history.rows.len() + progress.pending.len()..];
        let expected = model.map(|_| round.probabilities(picked)).transpose()?;
        let mut questions = round.into_questions();
        for (position, question) in questions.iter_mut().enumerate() {
            let largest = expected.as_ref().map(|expected| expected.largest(position));
            question.guess =
                largest.map(|(class, confidence)| Guess { class: history.names[class], confidence });
        }
        Ok(questions)
    }

    /// The probability of each class answered so far, for rows with the pool's columns.
    pub fn predict(&mut self, progress: &Progress, rows: &Features) -> Result<Predictions> {
        let history = self.ready_for(progress, rows)?;
        Predictions::new(self.model()?, history.names, rows, &self.interrupt)
    }

    /// The likeliest class of each row, without keeping the probabilities.
    pub fn classify(&mut self, progress: &Progress, rows: &Features) -> Result<Vec<ClassId>> {
        let history = self.ready_for(progress, rows)?;
        classifier::classify(self.model()?, &history.names, rows, &self.interrupt)
    }

    /// What the model relies on, or `None` before the first answer.
    pub fn explain(&mut self, progress: &Progress) -> Result<Option<Explanation>> {
        let history = History::new(progress, self.pool.rows())?;
        if history.rows.is_empty() {
            return Ok(None);
        }
        let explain = |learner: &Self| {
            Explanation::new(learner.model()?, &learner.training(&history, history.rows.len()))
        };
        self.kept(&history, |fit| &mut fit.explanation, explain).map(Some)
    }

    /// The fitted model on its own. Later answers do not change it.
    pub fn classifier(&mut self, progress: &Progress) -> Result<Classifier> {
        let history = History::new(progress, self.pool.rows())?;
        self.refresh(&history)?;
        let model = match self.model()?.save() {
            Some(bytes) => load(&*self.estimator, history.names.len() == 1, &bytes)?,
            // A model that cannot be copied is handed over, and fitted again when next needed.
            None => self.fit.take().ok_or(Error::NoAnswers)?.model,
        };
        Ok(Classifier::new(model, history.names, self.pool.features().widths()))
    }

    /// Identifies the latest fit; it changes when there is something new to [`save`](Self::save).
    pub fn fit_key(&self) -> Option<u64> {
        self.fit.as_ref().map(|fit| mix(self.identity, fit.digest))
    }

    /// The latest fit, if there is one and its model can be stored.
    pub fn save(&self) -> Option<Vec<u8>> {
        let Fit { model, seen, digest, .. } = self.fit.as_ref()?;
        let model = &model.save()?;
        classifier::seal(&Saved {
            identity: self.identity,
            seen: *seen,
            digest: *digest,
            constant: model.is_empty(),
            model,
        })
    }

    /// Carries on from a saved fit. One that is damaged, or of other data or settings, is ignored.
    pub fn restore(&mut self, bytes: &[u8]) {
        if let Ok(Saved { identity, seen, digest, constant, model }) = classifier::unseal(bytes)
            && identity == self.identity
            && let Ok(model) = load(&*self.estimator, constant, model)
        {
            self.fit = Some(Fit::new(model, seen, digest));
        }
    }

    fn model(&self) -> Result<&dyn Model> {
        self.fit.as_ref().map(|fit| &*fit.model).ok_or(Error::NoAnswers)
    }

    /// Brings the fit up to date, and gives what its `slot` holds, which `work` fills the first time.
    fn kept<T: Clone>(
        &mut self,
        history: &History,
        slot: fn(&mut Fit) -> &mut Option<T>,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        self.refresh(history)?;
        let value = self.fit.as_mut().and_then(|fit| slot(fit).take()).map_or_else(|| work(self), Ok)?;
        self.fit.iter_mut().for_each(|fit| *slot(fit) = Some(value.clone()));
        Ok(value)
    }

    fn ready_for(&mut self, progress: &Progress, rows: &Features) -> Result<History> {
        classifier::check_widths(rows, self.pool.features().widths())?;
        let history = History::new(progress, self.pool.rows())?;
        self.refresh(&history)?;
        Ok(history)
    }

    fn training<'a>(&'a self, history: &'a History, count: usize) -> Training<'a> {
        Training {
            pool: &self.pool,
            targets: self.targets.as_ref(),
            rows: &history.rows[..count],
            classes: &history.classes[..count],
            class_count: history.class_count(count),
            wanted: history.wanted,
            seed: self.seed,
            interrupt: &self.interrupt,
        }
    }

    /// Brings the fit up to date. After a failure there is no fit, so none is left half updated.
    fn refresh(&mut self, history: &History) -> Result<()> {
        let steps = history.steps(self.estimator.updates());
        let &tuned = steps.first().ok_or(Error::NoAnswers)?;
        let usable = |fit: &Fit| steps.contains(&fit.seen) && fit.digest == history.digest(fit.seen);
        let (mut model, start) = match self.fit.take().filter(usable) {
            Some(fit) if fit.seen == history.rows.len() => {
                self.fit = Some(fit);
                return Ok(());
            }
            Some(fit) => (fit.model, fit.seen),
            None if history.names.len() == 1 => (Box::new(Constant) as Box<dyn Model>, tuned),
            None => (self.estimator.fit(&self.training(history, tuned))?, tuned),
        };
        for &count in steps.iter().filter(|&&count| count > start) {
            if count < history.rows.len() && !model.needs_update_at(count) {
                continue;
            }
            let training = self.training(history, count);
            match model.update(&training) {
                Err(Error::Numerical(_)) => model = self.estimator.fit(&training)?,
                outcome => outcome?,
            }
        }
        let seen = history.rows.len();
        self.fit = Some(Fit::new(model, seen, history.digest(seen)));
        Ok(())
    }
}

fn load(estimator: &dyn Estimator, constant: bool, bytes: &[u8]) -> Result<Box<dyn Model>> {
    if constant { Ok(Box::new(Constant)) } else { estimator.load(bytes) }
}

/// A hash of all that decides a fit, apart from the answers.
pub(crate) fn identity(source: &impl Serialize, estimator: &dyn std::fmt::Debug, seed: u64) -> u64 {
    let mut described = crate::model::save(source).unwrap_or_default();
    described.extend(format!("{} {estimator:?}", env!("CARGO_PKG_VERSION")).bytes());
    xxhash_rust::xxh3::xxh3_64_with_seed(&described, seed)
}
