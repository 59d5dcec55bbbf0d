//! Asking, calling an oracle and telling, until a budget or a stop rule ends it.

mod campaign;
mod job;

use std::fmt;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::Serialize;

pub use campaign::Campaign;
pub(super) use campaign::PATIENCE;
pub use job::{Job, Outcome};

use super::Learner;
use crate::command::Prepared;
use crate::wording::{amount, counted, grouped};
use crate::{Command, Error, Result, Stop};

/// How to run: the flags of `askless run`. It needs a budget, a time or a stop rule.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Run {
    /// The most runs, failed ones included; or the most cost, if answers have costs. It counts every run of the
    /// project, so that the same call after an interruption does only what is left.
    pub budget: Option<f64>,
    /// No run starts after this long. Those that have started finish.
    pub max_time: Option<Duration>,
    /// Stop rules for this call, in place of the project's.
    pub stop: Stop,
    /// How many runs at once. Each that ends is replaced at once.
    pub jobs: NonZeroUsize,
    /// How often a run that fails is tried again.
    pub retries: usize,
    /// Whether to start with the rows that failed before.
    pub retry_failed: bool,
}

impl Default for Run {
    fn default() -> Self {
        Self {
            budget: None,
            max_time: None,
            stop: Stop::default(),
            jobs: NonZeroUsize::MIN,
            retries: 0,
            retry_failed: false,
        }
    }
}

impl Run {
    /// One run at a time, until the project has had so many.
    pub fn with_budget(runs: usize) -> Self {
        Self { budget: Some(runs as f64), ..Self::default() }
    }
}

/// Why nothing more is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// No candidate is left.
    Exhausted,
    /// The target error is met.
    TargetError,
    /// The certificate has been earned.
    Certified,
    /// The target accuracy is met.
    TargetAccuracy,
    /// The predictions have stopped changing.
    Stable,
    /// The best score is below the least that is worth asking.
    MinScore,
    /// The budget is spent.
    Budget,
    /// The time is up.
    MaxTime,
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Exhausted => "nothing is left to ask",
            Self::TargetError => "the target error is met",
            Self::Certified => "the rest is certified",
            Self::TargetAccuracy => "the target accuracy is met",
            Self::Stable => "the predictions are stable",
            Self::MinScore => "the best score is below the minimum",
            Self::Budget => "the budget is spent",
            Self::MaxTime => "the time is up",
        })
    }
}

/// How far a [`Run`] has come.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunProgress {
    /// Runs that this call has finished.
    pub runs: usize,
    /// How many of them failed.
    pub failed: usize,
    /// Runs under way.
    pub running: usize,
    /// How much of the budget the project has spent, in this call and earlier ones.
    pub spent: f64,
    /// The budget.
    pub budget: Option<f64>,
    /// Which row failed last, and why.
    pub last_failure: Option<String>,
    /// Why no more runs start, if none do.
    pub ending: Option<Ending>,
}

impl fmt::Display for RunProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", counted(self.runs, "run"))?;
        for (count, state) in [(self.failed, "failed"), (self.running, "under way")] {
            if count > 0 {
                write!(formatter, ", {} {state}", grouped(count))?;
            }
        }
        self.budget.map_or(Ok(()), |budget| {
            write!(formatter, "; {} of {} spent", amount(self.spent), amount(budget))
        })
    }
}

impl Learner {
    /// Asks, has `oracle` answer and tells, until a budget or a stop rule ends it.
    ///
    /// Pending questions go first, so a run that was interrupted carries on. A failed run is recorded, and a
    /// surrogate learns to avoid its region. If every run fails, this stops with the oracle's last error.
    ///
    /// ```
    /// use askless::{Learner, Run, Settings};
    ///
    /// let mut settings = Settings::regress("y");
    /// settings.inputs = vec!["x=0..3".parse()?];
    /// let mut learner = Learner::new(None, settings)?;
    /// learner.run(&Run::with_budget(12), |job| job.number("x").map(f64::sin))?;
    /// assert_eq!(learner.counts()?.answered, 12);
    /// # Ok::<(), askless::Error>(())
    /// ```
    pub fn run<T: Into<Outcome>>(
        &mut self,
        run: &Run,
        oracle: impl Fn(&Job) -> T + Sync,
    ) -> Result<RunProgress> {
        self.run_watched(run, oracle, |_| ())
    }

    /// The same, calling `on_progress` whenever runs start or one ends.
    pub fn run_watched<T: Into<Outcome>>(
        &mut self,
        run: &Run,
        oracle: impl Fn(&Job) -> T + Sync,
        mut on_progress: impl FnMut(&RunProgress),
    ) -> Result<RunProgress> {
        let mut campaign = Campaign::begin(self, run)?;
        std::thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            loop {
                for job in campaign.next_jobs(self) {
                    let (sender, oracle, unstarted) = (sender.clone(), &oracle, job.clone());
                    let work = move || {
                        let start = Instant::now();
                        let outcome = catch_unwind(AssertUnwindSafe(|| oracle(&job).into()));
                        let _ = sender.send((job, outcome, start.elapsed()));
                    };
                    if let Err(cause) = std::thread::Builder::new().spawn_scoped(scope, work) {
                        let outcome = Outcome::Abort(Error::Threads { cause: cause.to_string() });
                        campaign.finish(self, &unstarted, outcome, Duration::ZERO);
                    }
                }
                on_progress(campaign.progress());
                if campaign.progress().running == 0 {
                    break;
                }
                for (job, outcome, took) in finished.recv().into_iter().chain(finished.try_iter()) {
                    campaign.finish(self, &job, outcome.unwrap_or_else(|panic| resume_unwind(panic)), took);
                    on_progress(campaign.progress());
                }
            }
        });
        campaign.end(self)
    }

    /// The same with a command as the oracle. Each run has a folder in the project's `runs`, or for a learner
    /// in memory in a temporary one.
    pub fn run_command(
        &mut self,
        run: &Run,
        command: &Command,
        on_progress: impl FnMut(&RunProgress),
    ) -> Result<RunProgress> {
        let (command, _temporary) = self.prepare(command, self.pool().names())?;
        self.run_watched(run, |job| command.answer(job), on_progress)
    }

    /// Readies a command for questions with these columns. Keep the temporary folder for as long as it runs.
    pub(super) fn prepare<'a>(
        &self,
        command: &'a Command,
        mut columns: Vec<String>,
    ) -> Result<(Prepared<'a>, Option<tempfile::TempDir>)> {
        if self.settings.classify.is_some() && self.settings.classes.is_empty() {
            let problem = "they must be listed, to tell a command's answer from its other output: \
                           add classes = [\"a\", \"b\"] to askless.toml";
            return Err(Error::mismatch("classes", problem));
        }
        let mut temporary = None;
        let folder = match self.project.folder() {
            Some(folder) => folder.runs(),
            None => temporary
                .insert(tempfile::tempdir().map_err(Error::file(std::env::temp_dir()))?)
                .path()
                .into(),
        };
        std::fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        columns.push(self.settings.id_column().into());
        columns.extend(self.settings.fidelity.first().map(|_| crate::names::FIDELITY.into()));
        Ok((command.prepare(folder, &columns)?, temporary))
    }
}
