//! The learner's verbs. Each returns its result with the notes that it made.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use askless::{Interrupt, Question};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::call::{json, watched};
use crate::classifier::{Classifier, Predictions};
use crate::errors::bad_model;
use crate::optimum::Given;
use crate::settings::Settings;
use crate::table::Table;

pub type Noted<T> = PyResult<(T, Vec<String>)>;

#[pyclass(frozen, module = "askless._native")]
pub struct Questions(pub Vec<Question>);

#[pymethods]
impl Questions {
    fn positions<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.0.iter().map(|question| question.position as i64))
    }

    fn reasons(&self) -> Vec<&str> {
        self.0.iter().map(|question| question.reason.as_str()).collect()
    }

    fn fidelities(&self) -> Vec<Option<&str>> {
        self.0.iter().map(|question| question.fidelity.as_deref()).collect()
    }

    fn scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_iter(py, self.0.iter().map(|question| question.score.unwrap_or(f32::NAN)))
    }
}

#[pyclass(frozen, module = "askless._native")]
pub struct Learner {
    learner: Mutex<askless::Learner>,
    interrupt: Interrupt,
}

impl Learner {
    fn start(
        py: Python<'_>,
        start: impl FnOnce(Interrupt) -> askless::Result<askless::Learner> + Send,
    ) -> Noted<Self> {
        let making = Interrupt::default();
        let learner = watched(py, &making, || start(making.clone()))?;
        let (interrupt, notes) = (learner.interrupt(), learner.notes().to_vec());
        Ok((Self { learner: Mutex::new(learner), interrupt }, notes))
    }

    /// Threads that share a learner take turns.
    pub fn call<T: Send>(
        &self,
        py: Python<'_>,
        verb: impl FnOnce(&mut askless::Learner) -> askless::Result<T> + Send,
    ) -> Noted<T> {
        self.refuse_reentry()?;
        watched(py, &self.interrupt, || {
            let mut learner = self.learner.lock().unwrap_or_else(PoisonError::into_inner);
            Ok((verb(&mut learner)?, learner.notes().to_vec()))
        })
    }

    /// Looks at the learner without running a verb.
    fn look<T: Send>(&self, py: Python<'_>, look: impl FnOnce(&askless::Learner) -> T + Send) -> PyResult<T> {
        self.refuse_reentry()?;
        Ok(py.detach(|| look(&self.learner.lock().unwrap_or_else(PoisonError::into_inner))))
    }

    fn refuse_reentry(&self) -> PyResult<()> {
        let busy = || matches!(self.learner.try_lock(), Err(std::sync::TryLockError::WouldBlock));
        if rayon::current_thread_index().is_some() && busy() {
            return Err(bad_model("a model or score cannot call the learner that is running it".into()));
        }
        Ok(())
    }
}

#[pymethods]
impl Learner {
    #[staticmethod]
    fn create(
        py: Python<'_>,
        path: Option<PathBuf>,
        pool: Option<&Table>,
        settings: &Settings,
    ) -> Noted<Self> {
        let pool = pool.map(|pool| &pool.0);
        Self::start(py, |interrupt| {
            let mut settings = settings.0.clone();
            settings.interrupt = interrupt;
            match path {
                Some(path) => askless::Learner::init(path, pool, settings),
                None => askless::Learner::new(pool, settings),
            }
        })
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Noted<Self> {
        Self::start(py, |_| askless::Learner::open(path))
    }

    fn use_methods(&self, py: Python<'_>, settings: &Settings) -> Noted<()> {
        self.call(py, |learner| learner.use_methods(settings.0.model.clone(), settings.0.strategy.clone()))
    }

    fn use_functions(&self, py: Python<'_>, cost: Option<Given>, value: Option<Given>) -> Noted<()> {
        self.call(py, |learner| learner.use_functions(cost.map(Into::into), value.map(Into::into)))
    }

    fn settings(&self, py: Python<'_>) -> PyResult<Settings> {
        self.look(py, |learner| Settings(learner.settings().clone()))
    }

    fn path(&self, py: Python<'_>) -> PyResult<Option<PathBuf>> {
        self.look(py, |learner| learner.path().map(Into::into))
    }

    fn class_type(&self, py: Python<'_>) -> PyResult<Option<&'static str>> {
        self.look(py, |learner| learner.class_type().map(askless::ClassType::name))
    }

    fn pool(&self, py: Python<'_>) -> PyResult<Table> {
        self.look(py, |learner| Table(learner.pool().clone()))
    }

    fn sheet(&self, py: Python<'_>, questions: &Questions) -> PyResult<Table> {
        self.look(py, |learner| learner.sheet(&questions.0))?.map(Table).map_err(crate::errors::exception)
    }

    fn check_sheet_path(&self, py: Python<'_>, path: PathBuf) -> Noted<()> {
        self.call(py, |learner| learner.check_sheet_path(path))
    }

    fn columns(&self, py: Python<'_>) -> Noted<String> {
        as_json(self.call(py, askless::Learner::columns))
    }

    fn ask(&self, py: Python<'_>, count: usize, include: Vec<String>) -> Noted<Questions> {
        self.call(py, |learner| learner.ask_including(count, &borrowed(&include)).map(Questions))
    }

    fn ask_matching(&self, py: Python<'_>, count: usize, words: &str) -> Noted<Questions> {
        self.call(py, |learner| learner.ask_matching(count, words).map(Questions))
    }

    fn pending(&self, py: Python<'_>) -> Noted<Questions> {
        self.call(py, |learner| learner.pending().map(Questions))
    }

    fn cancel(&self, py: Python<'_>, ids: Option<Vec<String>>) -> Noted<usize> {
        self.call(py, |learner| match ids {
            Some(ids) => learner.cancel_only(&borrowed(&ids)),
            None => learner.cancel(),
        })
    }

    fn tell(&self, py: Python<'_>, answers: &Table) -> Noted<String> {
        as_json(self.call(py, |learner| learner.tell_table(&answers.0)))
    }

    fn rename(&self, py: Python<'_>, old: &str, new: &str) -> Noted<usize> {
        self.call(py, |learner| learner.rename_class(old, new))
    }

    fn report(&self, py: Python<'_>) -> Noted<(String, String)> {
        self.call(py, |learner| learner.report().map(|report| (report.html, report.method)))
    }

    fn undo(&self, py: Python<'_>) -> Noted<usize> {
        self.call(py, |learner| Ok(learner.undo()?.rows))
    }

    fn add(&self, py: Python<'_>, rows: &Table) -> Noted<(usize, usize)> {
        self.call(py, |learner| {
            learner.add(&rows.0).map(|added| (added.positions.start, added.positions.end))
        })
    }

    /// The status as JSON and as text.
    fn status(&self, py: Python<'_>, fit: bool) -> Noted<(String, String)> {
        let (status, notes) =
            self.call(py, if fit { askless::Learner::status } else { askless::Learner::counts })?;
        Ok(((json(&status)?, status.to_string()), notes))
    }

    /// The best as JSON and as text, and the table of the observed or the predicted.
    fn best(
        &self,
        py: Python<'_>,
        count: Option<usize>,
        predicted: Option<bool>,
    ) -> Noted<(String, String, Table)> {
        let (best, notes) = self.call(py, |learner| learner.best(count))?;
        Ok(((json(&best)?, best.to_string(), Table(best.ranking(predicted).table.clone())), notes))
    }

    fn predict(&self, py: Python<'_>, rows: &Table) -> Noted<Predictions> {
        self.call(py, |learner| learner.predict(&rows.0).map(Predictions))
    }

    fn export(&self, py: Python<'_>, fill: bool) -> Noted<Table> {
        self.call(py, |learner| if fill { learner.export_filled() } else { learner.export() }.map(Table))
    }

    /// The certificate as of the last call, as JSON.
    fn certificate(&self, py: Python<'_>) -> PyResult<String> {
        json(&self.look(py, askless::Learner::certificate)?)
    }

    fn use_test(&self, py: Python<'_>, test: &Table) -> Noted<()> {
        self.call(py, |learner| learner.use_test(&test.0))
    }

    /// The sheet, its rows' positions, and the groups of errors as JSON.
    fn review(&self, py: Python<'_>, count: Option<usize>) -> Noted<(Table, Vec<usize>, String)> {
        let ((sheet, review), notes) = self.call(py, |learner| {
            let review = learner.review(count)?;
            Ok((learner.review_sheet(&review)?, review))
        })?;
        let mut seen = std::collections::HashSet::new();
        let positions = review.doubts.iter().map(|doubt| doubt.position).filter(|&row| seen.insert(row));
        Ok(((Table(sheet), positions.collect(), json(&review.groups)?), notes))
    }

    fn outliers(&self, py: Python<'_>, count: Option<usize>) -> Noted<(Table, Vec<usize>)> {
        self.call(py, |learner| {
            let found = learner.outliers(count)?;
            Ok((Table(learner.outlier_sheet(&found)?), found.iter().map(|far| far.position).collect()))
        })
    }

    fn classifier(&self, py: Python<'_>) -> Noted<Classifier> {
        self.call(py, |learner| learner.classifier().map(Classifier))
    }
}

fn as_json(outcome: Noted<impl serde::Serialize>) -> Noted<String> {
    outcome.and_then(|(value, notes)| Ok((json(&value)?, notes)))
}

fn borrowed(ids: &[String]) -> Vec<&str> {
    ids.iter().map(String::as_str).collect()
}
