//! How far a project has come, and what it lacks.

mod advice;
mod estimates;
mod outputs;
mod recall;
mod sensitivity;
mod text;
mod versions;

use std::collections::HashMap;

use serde::Serialize;

pub(super) use estimates::check_tables;
pub use estimates::{Accuracy, ClassAccuracy, RoundMatch};
pub use outputs::{EstimatedError, OutputStatus, Sobol};
pub use recall::Recall;
pub use versions::{Between, VersionSpace};

use super::desk::Teamwork;
use super::{BestSoFar, Certificate, Forecast, Learner, Spend, StreamStatus};
use crate::project::Standing;
use crate::{Ending, Error, Result, Trend};

/// A model chooses the rows on which even a good one guesses. With fewer answers than this, most of them so chosen,
/// a lack of evidence is no sign that it has no skill.
const TELLING: usize = 100;

/// A project's progress. Its `Display` is what `askless status` prints, and it serialises to the same JSON.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The name of the answer's column, if the answers are classes.
    pub classify: Option<String>,
    /// In a search: what counts as a hit.
    pub find: Option<String>,
    /// In a search: the answers that are hits.
    pub hits: Option<usize>,
    /// The inputs of a space.
    pub inputs: Vec<String>,
    /// Rows in the pool; in a space, the points that have been asked or told.
    pub rows: usize,
    /// Rows with an answer.
    pub answered: usize,
    /// Questions that are still open.
    pub pending: usize,
    /// Rows marked as skipped.
    pub skipped: usize,
    /// Rows marked as failed.
    pub failed: usize,
    /// Rows that can still be asked, unless there is no end to them.
    pub candidates: Option<usize>,
    /// Whether the candidates have run out, or a stop rule is met.
    pub done: bool,
    /// Which of those it is.
    pub ending: Option<Ending>,
    /// How often `run` has called the oracle.
    pub runs: usize,
    /// How far a stream has come.
    pub stream: Option<StreamStatus>,
    /// What is left of the hypotheses, if the model is a version space.
    pub version_space: Option<VersionSpace>,
    /// What is known of each output, if the answers are numbers.
    pub outputs: Vec<OutputStatus>,
    /// The best results so far, if there is an objective and a feasible result.
    pub best: Option<BestSoFar>,
    /// What the answers have cost at each fidelity, if they have costs.
    pub spend: Vec<Spend>,
    /// Every class, with its number of answers.
    pub classes: Vec<ClassCount>,
    /// Who has labelled on the page or at the terminal, and how well they agree.
    pub team: Option<Teamwork>,
    /// The model, as the settings name it.
    pub model: String,
    /// The strategy, as the settings name it.
    pub strategy: String,
    /// What the model relies on, in plain words, once there is one.
    pub relies_on: Option<String>,
    /// Whether the model does better on held-out answers than guessing would, once that can be told.
    pub better_than_guessing: Option<bool>,
    /// Whether it has shown no skill yet, on answers too few and too hard to tell.
    #[serde(skip)]
    pub(crate) is_early: bool,
    /// Why the model could not be fitted, if it could not.
    pub model_error: Option<String>,
    /// What is missing or wrong, and what to do about it.
    pub advice: Vec<String>,
    /// The share of new rows that a classifier gets right, once that can be told.
    pub accuracy: Option<Accuracy>,
    /// How much of what a search wants it has found.
    pub recall: Option<Recall>,
    /// How each round's answers compared with their predictions.
    pub rounds: Vec<RoundMatch>,
    /// What a classifier's latest answers have changed.
    pub trend: Option<Trend>,
    /// How many answers the certificate should take, if one is wanted.
    pub forecast: Option<Forecast>,
    /// Whether an audit is under way, so that whoever answers must not see the model's guesses.
    pub auditing: bool,
    /// What has been proven of the rows with no answer.
    pub certificate: Option<Certificate>,
}

/// A class and how many answers it has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ClassCount {
    /// The class.
    pub name: String,
    /// Its answers.
    pub answered: usize,
}

impl Learner {
    /// Counts the answers and says what the model relies on. A model that cannot be fitted is reported,
    /// and is no error.
    pub fn status(&mut self) -> Result<Status> {
        self.call(|learner| {
            let mut status = learner.tally();
            match learner.explain(&mut status) {
                Ok(()) => {}
                Err(error @ Error::Method(askless_core::Error::Interrupted)) => return Err(error),
                Err(error) => status.model_error = Some(error.to_string()),
            }
            status.advice = learner.advise(&status);
            Ok(status)
        })
    }

    fn explain(&mut self, status: &mut Status) -> Result<()> {
        if self.is_featureless_stream() {
            return Ok(());
        } else if self.settings.model.is_version_space() {
            status.version_space = self.version_space()?;
        }
        if status.classify.is_none() {
            status.best = self.best_so_far()?;
            if self.terms.limits_inputs() && status.candidates.is_some() {
                let progress = self.measured(&[]);
                status.candidates = self.with_regressor(|core| core.candidates(&progress))?;
                status.ending = (status.candidates == Some(0)).then_some(Ending::Exhausted);
                status.done = status.ending.is_some();
            }
            status.outputs = self.explained_outputs()?;
            let errors = status.outputs.iter().filter_map(|output| output.error);
            status.better_than_guessing = errors.map(|error| error.relative < 1.0).reduce(|a, b| a && b);
        } else if let Some(model) = self.explanation()? {
            let chosen = status.rounds.iter().map(|round| round.predicted).sum::<usize>();
            status.is_early = model.better_than_guessing == Some(false)
                && status.answered < TELLING
                && 2 * chosen >= status.answered;
            status.better_than_guessing = model.better_than_guessing.filter(|_| !status.is_early);
            status.relies_on = Some(model.relies_on);
        }
        if self.settings.stream {
            status.accuracy = self.stream_accuracy();
            return Ok(());
        } else if !status.done {
            status.ending = self.ending(&self.settings.stop.clone())?;
            status.done = status.ending.is_some();
        }
        self.appraise(status)
    }

    /// Fills in the estimates and the forecast.
    fn appraise(&mut self, status: &mut Status) -> Result<()> {
        (status.accuracy, status.recall, status.trend) = (self.accuracy()?, self.recall()?, self.trend()?);
        if self.settings.classify.is_none() {
            status.rounds = self.number_rounds()?;
        }
        status.forecast = self.forecast(status.trend.map(|trend| trend.decay))?;
        Ok(())
    }

    /// The counts of [`status`](Self::status) alone, with no fit and no advice.
    pub fn counts(&mut self) -> Result<Status> {
        self.call(|learner| Ok(learner.tally()))
    }

    fn tally(&self) -> Status {
        let ledger = self.project.ledger();
        let counts: HashMap<&str, usize> = ledger.classes().collect();
        let count =
            |name: &str| ClassCount { name: name.into(), answered: counts.get(name).copied().unwrap_or(0) };
        let candidates = self.candidates().filter(|_| !self.settings.stream);
        let exhausted = (candidates == Some(0)).then_some(Ending::Exhausted);
        let ending = exhausted.or_else(|| self.is_certified().then_some(Ending::Certified));
        Status {
            classify: self.settings.classify.clone(),
            find: self.settings.find.as_ref().map(ToString::to_string),
            hits: self.settings.find.as_ref().map(|_| self.hits_found()),
            inputs: self.settings.inputs.iter().map(|input| input.name.clone()).collect(),
            rows: if self.project.is_space() { ledger.count(|_| true) } else { ledger.rows() },
            answered: ledger.answers().len(),
            pending: ledger.count(|standing| matches!(standing, Standing::Pending { .. })),
            skipped: ledger.count(|standing| matches!(standing, Standing::Skipped)),
            failed: ledger.count(|standing| matches!(standing, Standing::Failed { .. })),
            candidates,
            done: ending.is_some(),
            ending,
            runs: ledger.spent().runs,
            stream: self.stream_status(),
            version_space: None,
            outputs: self.counted_outputs(),
            best: None,
            spend: self.spend(),
            classes: self.classes().into_iter().map(count).collect(),
            team: self.teamwork(),
            model: self.settings.model.to_string(),
            strategy: self.settings.strategy.to_string(),
            relies_on: None,
            better_than_guessing: None,
            is_early: false,
            model_error: None,
            advice: Vec::new(),
            accuracy: None,
            recall: None,
            rounds: self.class_rounds(),
            trend: None,
            forecast: None,
            auditing: self.is_auditing(),
            certificate: self.certificate(),
        }
    }
}
