//! `run`: its decisions are the library's, and Python calls the user's function.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use askless::{Command, Outcome, PerOutput, Run, RunProgress};
use pyo3::prelude::*;

use crate::call::json;
use crate::errors::{bad_setting, exception};
use crate::learner::{Learner, Noted};

/// The dictionary that `askless._run` makes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Limits {
    budget: Option<f64>,
    max_time: Option<f64>,
    target_error: Vec<String>,
    min_score: Option<f64>,
    rules: BTreeMap<String, String>,
    jobs: NonZeroUsize,
    retries: usize,
    retry_failed: bool,
}

impl Limits {
    fn into_run(self) -> PyResult<Run> {
        let mut run = Run::default();
        (run.budget, run.max_time) = (self.budget, seconds("max_time", self.max_time)?);
        (run.jobs, run.retries, run.retry_failed) = (self.jobs, self.retries, self.retry_failed);
        run.stop.target_error = PerOutput::target_errors(&self.target_error).map_err(exception)?;
        run.stop.min_score = self.min_score;
        crate::settings::set_rules(&mut run.stop, &self.rules)?;
        Ok(run)
    }
}

fn seconds(key: &str, seconds: Option<f64>) -> PyResult<Option<Duration>> {
    let time = |seconds| Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
    seconds
        .map(|seconds| time(seconds).ok_or_else(|| bad_setting(format!("{key} must be seconds above 0"))))
        .transpose()
}

#[pyclass(frozen, module = "askless._native")]
pub struct Job(askless::Job);

#[pymethods]
impl Job {
    #[getter]
    fn position(&self) -> usize {
        self.0.position
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.0.json()).map_err(exception)
    }
}

/// Empty once it has ended.
#[pyclass(frozen, module = "askless._native")]
pub struct Campaign(Mutex<Option<askless::Campaign>>);

impl Campaign {
    fn lock(&self) -> MutexGuard<'_, Option<askless::Campaign>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Campaign {
    #[new]
    fn new(py: Python<'_>, learner: &Learner, limits: Limits) -> PyResult<Self> {
        let run = limits.into_run()?;
        let (campaign, _) = learner.call(py, |learner| askless::Campaign::begin(learner, &run))?;
        Ok(Self(Mutex::new(Some(campaign))))
    }

    fn next_jobs(&self, py: Python<'_>, learner: &Learner) -> PyResult<Vec<Job>> {
        let (jobs, _) =
            learner.call(py, |learner| Ok(self.lock().as_mut().map(|it| it.next_jobs(learner))))?;
        Ok(jobs.into_iter().flatten().map(Job).collect())
    }

    /// `text` is the answer as JSON or, if the run `failed`, the reason.
    fn finish(
        &self,
        py: Python<'_>,
        learner: &Learner,
        job: &Job,
        failed: bool,
        text: String,
        took: f64,
    ) -> PyResult<()> {
        let outcome = match serde_json::from_str(&text) {
            Ok(answer) if !failed => Outcome::Answer(answer),
            _ => Outcome::Failed(text),
        };
        let took = Duration::try_from_secs_f64(took).unwrap_or_default();
        learner
            .call(py, |learner| Ok(self.lock().as_mut().map(|it| it.finish(learner, &job.0, outcome, took))))
            .map(drop)
    }

    fn progress(&self) -> String {
        self.lock().as_ref().map(|campaign| campaign.progress().to_string()).unwrap_or_default()
    }

    fn end(&self, py: Python<'_>, learner: &Learner) -> Noted<String> {
        let (progress, notes) =
            learner.call(py, |learner| self.lock().take().map(|it| it.end(learner)).transpose())?;
        Ok((json(&progress.unwrap_or_default())?, notes))
    }

    /// Lets go of the project, if `end` has not.
    fn close(&self) {
        self.lock().take();
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Words {
    words: Vec<OsString>,
    templates: Vec<PathBuf>,
    in_folder: bool,
    timeout: Option<f64>,
}

/// `show` is called with the progress as text.
#[pyfunction]
pub fn run_command(
    py: Python<'_>,
    learner: &Learner,
    limits: Limits,
    words: Words,
    show: Py<PyAny>,
) -> Noted<String> {
    let (run, mut command) = (limits.into_run()?, Command::new(words.words));
    (command.templates, command.in_folder) = (words.templates, words.in_folder);
    command.timeout = seconds("timeout", words.timeout)?;
    // Progress that cannot be shown is no reason to stop.
    let show = |progress: &RunProgress| Python::attach(|py| drop(show.call1(py, (progress.to_string(),))));
    let (progress, notes) = learner.call(py, |learner| learner.run_command(&run, &command, show))?;
    Ok((json(&progress)?, notes))
}
