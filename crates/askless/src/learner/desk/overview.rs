//! All that a labeller's screen shows apart from the rows.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Choice, Desk};
use crate::{Result, Status};

/// A project at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Overview {
    /// Rises with each change. Give it to [`Desk::overview`] to wait for the next.
    pub version: u64,
    /// The name of the project's folder, unless it lives in memory.
    pub project: Option<String>,
    /// The answer's column, or each output.
    pub outputs: Vec<String>,
    /// The classes to choose among, or `None` if the answers are numbers.
    pub classes: Option<Vec<Choice>>,
    /// Whether the settings fix the list of classes.
    pub fixed: bool,
    /// Whether the goal is to find hits.
    pub finds: bool,
    /// The class that is a hit, if one is.
    pub hit: Option<String>,
    /// Whether the goal is an optimum or a Pareto front.
    pub optimises: bool,
    /// The counts as they are now, with the keys of `askless status --json`. Its `rounds` are left empty.
    #[schema(value_type = Object)]
    pub counts: Status,
    /// The whole status, as of the model's last look. It is `None` until the first.
    #[schema(value_type = Option<Object>)]
    pub status: Option<Status>,
    /// Why the model cannot be fitted or cannot choose, if it cannot.
    pub failure: Option<String>,
}

impl Desk {
    /// The project as it is now. If its version is still `seen`, this waits up to `patience` for a change.
    pub fn overview(&self, seen: Option<u64>, patience: Duration) -> Result<Overview> {
        self.board.wait(patience, |state| Some(state.version) != seen);
        let (version, status, failure) = {
            let state = self.board.lock();
            (state.version, state.status.clone(), state.failure.clone())
        };
        let project = self.path().and_then(|path| path.canonicalize().ok());
        self.reader.call(move |learner| {
            let classes = learner.settings.classify.as_ref().map(|_| learner.choices());
            let names = classes.iter().flatten().map(|class| class.name.as_str());
            Ok(Overview {
                hit: learner.settings.find.as_ref().and_then(|find| find.class_among(names)).map(Into::into),
                version,
                project: project.and_then(|path| Some(path.file_name()?.to_string_lossy().into())),
                outputs: learner.settings.outputs().into_iter().map(Into::into).collect(),
                classes,
                fixed: !learner.settings.classes.is_empty(),
                finds: learner.settings.find.is_some(),
                optimises: !learner.settings.objectives().is_empty(),
                counts: brief(learner.counts()?),
                failure: failure.or_else(|| status.as_ref()?.model_error.clone()),
                status,
            })
        })
    }
}

/// A status without its list of rounds, which grows with the answers and would be sent after each.
pub(super) fn brief(status: Status) -> Status {
    Status { rounds: Vec::new(), ..status }
}
