//! The learner: one set of verbs over a project in memory or in a folder.

mod ask;
mod audit;
mod best;
pub mod desk;
mod engine;
mod fidelity;
mod hits;
mod inventing;
mod locate;
mod memo;
mod numbers;
mod pictures;
mod pool;
mod predict;
mod ranking;
mod report;
mod review;
mod run;
mod search;
mod sheet;
mod spending;
mod status;
mod stopping;
mod stream;
mod tell;

use std::path::Path;
use std::sync::Arc;

use askless_core::{Interrupt, RowId};
use askless_data::{Place, Reading, Table};

pub use ask::Question;
pub use audit::{Certificate, Forecast};
pub use best::{Best, BestResult, FrontEstimate, Milestone, Ranking};
use engine::Engine;
pub(crate) use numbers::regressor;
pub use pool::Added;
pub(crate) use pool::inputs;
pub use review::{Doubt, ErrorGroup, Outlier, Review};
pub use run::{Campaign, Ending, Job, Outcome, Run, RunProgress};
pub use search::Match;
pub use spending::{BestSoFar, Spend};
pub use status::{
    Accuracy, Between, ClassAccuracy, ClassCount, EstimatedError, OutputStatus, Recall, RoundMatch, Sobol,
    Status, VersionSpace,
};
pub use stream::{Offered, StreamStatus};
pub use tell::{Correction, Told, Undone};

use crate::ids::Ids;
use crate::project::{Folder, Project};
use crate::terms::Terms;
use crate::{ClassType, Error, Result, Settings, in_threads};

/// Chooses which rows of a pool or points of a space to ask about, records the answers, and learns from them.
///
/// Any number of learners, in any number of processes, may have the same folder open. Each call sees
/// what the others have recorded; `askless.toml` is read when the learner is opened.
pub struct Learner {
    settings: Settings,
    project: Project,
    terms: Arc<Terms>,
    /// Made when first needed, so that answers can be told and exported whatever becomes of the model.
    engine: Option<Engine>,
    ids: Option<Ids>,
    /// A stream has one from its first call on.
    flow: Option<Box<stream::Flow>>,
    /// How many rows `engine` and `ids` were made for.
    rows: usize,
    memo: memo::Memo,
    interrupt: Interrupt,
    notes: Vec<String>,
}

impl Learner {
    /// A learner that lives in memory. The pool's storage is shared, not copied. With `None` for the pool,
    /// questions come from the settings' inputs, or from a stream.
    pub fn new<'a>(pool: impl Into<Option<&'a Table>>, settings: Settings) -> Result<Self> {
        let pool = pool.into();
        in_threads(|| Self::start(None, pool, settings))
    }

    /// The same as a project in the folder `path`, made all or nothing. No file is ever overwritten.
    pub fn init<'a>(
        path: impl AsRef<Path>,
        pool: impl Into<Option<&'a Table>>,
        settings: Settings,
    ) -> Result<Self> {
        let (path, pool) = (path.as_ref(), pool.into());
        Folder::check_vacant(path)?;
        in_threads(|| Self::start(Some(path), pool, settings))
    }

    /// Opens the project in the folder `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        in_threads(|| {
            let project = Project::open(path)?;
            let pool = (project.ledger().parts() > 0).then(|| project.pool());
            let settings =
                Settings::load(path, pool, |settings| numbers::check_against(settings, project.ledger()))?;
            Self::assemble(settings, project)
        })
    }

    fn assemble(mut settings: Settings, mut project: Project) -> Result<Self> {
        project.lay_out(&settings)?;
        let terms = Terms::new(&settings, (!project.is_space()).then(|| project.pool()))?;
        let (rows, interrupt) = (project.pool().rows(), Interrupt::default());
        settings.interrupt = interrupt.clone();
        Ok(Self {
            settings,
            project,
            terms,
            engine: None,
            ids: None,
            flow: None,
            rows,
            memo: memo::Memo::default(),
            interrupt,
            notes: Vec::new(),
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The project's folder, unless the learner lives in memory.
    pub fn path(&self) -> Option<&Path> {
        self.project.folder().map(Folder::root)
    }

    /// The pool's rows, or the points that a space has numbered, without their answers, as of the last call.
    pub fn pool(&self) -> &Table {
        self.project.pool()
    }

    /// How each of the pool's columns is read.
    pub fn columns(&mut self) -> Result<Vec<Reading>> {
        self.call(|learner| match learner.project.is_space() {
            true => Ok(learner.settings.dimensions().iter().map(crate::Input::reading).collect()),
            false if learner.settings.stream => learner.stream_columns(),
            false => Ok(learner.encoding()?.encoder.readings().into()),
        })
    }

    /// The type of the last answers that were not text.
    pub fn class_type(&self) -> Option<ClassType> {
        self.project.ledger().class_type()
    }

    /// What the last call decided on its own, such as to read `Cat` as `cat`. Show these to the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A flag by which another thread can end a long call. The learner stays usable once it is cleared.
    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    /// Makes long calls watch this flag in place of its own.
    pub(crate) fn use_interrupt(&mut self, interrupt: Interrupt) {
        (self.settings.interrupt, self.interrupt) = (interrupt.clone(), interrupt);
    }

    /// Runs one verb: in the library's threads, and on the latest state of the project.
    fn call<T: Send>(&mut self, verb: impl FnOnce(&mut Self) -> Result<T> + Send) -> Result<T> {
        self.notes.clear();
        self.memo = memo::Memo::default();
        in_threads(|| self.refresh().and_then(|()| verb(self)))
    }

    fn refresh(&mut self) -> Result<()> {
        self.project.refresh()?;
        if self.rows != self.project.pool().rows() {
            let growing = self.ids.take().filter(|_| self.settings.stream);
            self.ids = growing.map(|ids| ids.grown(self.project.pool())).transpose()?;
            self.rows = self.project.pool().rows();
            // A classifier's pool starts with the points that its space has numbered.
            self.engine.take_if(|_| self.settings.classify.is_some());
            if !self.project.is_space() {
                (self.engine, self.terms) = (None, Terms::new(&self.settings, Some(self.project.pool()))?);
            }
        }
        if self.settings.stream {
            self.flow =
                Some(stream::Flow::following(self.flow.take(), self.project.ledger(), &self.settings));
        }
        Ok(())
    }

    fn ids(&mut self) -> Result<&Ids> {
        let make = || Ids::cached(self.project.pool(), self.settings.id.as_deref(), &self.project.cache());
        let ids = self.ids.take().map_or_else(make, Ok)?;
        Ok(self.ids.insert(ids))
    }

    /// The rows with these ids, each once.
    fn rows_named(&mut self, ids: &[&str]) -> Result<Vec<RowId>> {
        let mut seen = std::collections::HashSet::new();
        let found = self.ids()?.find(ids)?.into_iter().zip(ids);
        let known = |(row, id): (Option<RowId>, &&str)| row.ok_or_else(|| self.unknown_id(None, id));
        found.filter(|(row, _)| seen.insert(*row)).map(known).collect()
    }

    fn unknown_id(&self, place: Option<Place>, id: &str) -> Error {
        match self.project.is_space() {
            true => Error::UnknownPoint { place, id: id.into() },
            false => Error::UnknownId { place, column: self.settings.id_column().into(), id: id.into() },
        }
    }

    fn wrong_standing(&mut self, row: RowId, standing: &'static str) -> Error {
        match self.ids().and_then(|ids| ids.of(&[row])) {
            Ok(id) => Error::WrongStanding { id: id.concat(), standing },
            Err(error) => error,
        }
    }
}

impl std::fmt::Debug for Learner {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut learner = formatter.debug_struct("Learner");
        learner.field("path", &self.path()).field("settings", &self.settings).finish_non_exhaustive()
    }
}
