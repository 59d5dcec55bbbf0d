//! What can go wrong.

use std::path::PathBuf;

use askless_data::Place;

use crate::FORMAT_VERSION;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. A call that fails has recorded nothing, apart from the runs that `run` had finished.
///
/// A message may have a second line, indented, that says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields hold")]
pub enum Error {
    /// A table could not be read, written or turned into features.
    #[error(transparent)]
    Data(#[from] askless_data::Error),
    /// A model or strategy failed, or does not exist.
    #[error(transparent)]
    Method(#[from] askless_core::Error),
    /// A setting has a value that cannot be used.
    #[error("{key}: {problem}")]
    Setting { key: &'static str, problem: String },
    /// A setting does not suit the table, such as by naming a column that it lacks.
    #[error("{key}: {problem}")]
    Mismatch { key: &'static str, problem: String },
    /// The project's model or score is the caller's own, and has not been given.
    #[error(
        "the {key} is custom: it exists only in the code that made this project\n  \
         pass it again when opening the project from that code, or name a built-in {key} in askless.toml"
    )]
    CustomMethod { key: &'static str },
    /// `askless.toml` holds an unknown key or a bad value.
    #[error("{}, line {line}: {problem}", path.display())]
    SettingsFile { path: PathBuf, line: usize, problem: String },

    /// The folder holds no project.
    #[error("{} is not an askless project: it has no askless.db", path.display())]
    NoProject { path: PathBuf },
    /// Making the project would overwrite something.
    #[error("{} already exists\n  nothing was changed; choose another folder for a new project", path.display())]
    Exists { path: PathBuf },
    /// The project comes from a later version of askless.
    #[error(
        "{} has format version {found}, and this askless reads up to {FORMAT_VERSION}\n  \
         nothing was changed; upgrade askless to open it",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u32 },
    /// A project's file does not hold what it should.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    /// The log could not be read or written.
    #[error("the project's log, askless.db: {cause}")]
    Log { cause: String },
    /// A project's file or folder could not be read or written.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    /// The system would not start threads.
    #[error("cannot start threads: {cause}")]
    Threads { cause: String },

    /// A table has a header and nothing else.
    #[error("{table} has no rows")]
    NoRows { table: String },
    /// Rows to be added have columns that the pool lacks.
    #[error("{table} has columns that the pool lacks: {}", crate::wording::listed(columns))]
    NewColumns { table: String, columns: Vec<String> },
    /// A row that needs an id has none.
    #[error("{place}: the id in column {column} is empty")]
    EmptyId { place: Place, column: String },
    /// Two rows of the pool would have the same id.
    #[error("{place}: the id \"{id}\" is already that of {first}")]
    RepeatedId { place: Place, id: String, first: Box<Place> },
    /// No row of the pool has this id.
    #[error("{}no row of the pool has the {column} \"{id}\"", place.as_ref().map_or(String::new(), |place| format!("{place}: ")))]
    UnknownId { place: Option<Place>, column: String, id: String },
    /// No point of the space has this number.
    #[error(
        "{}this project has no question {id}\n  a result that it did not ask for takes its inputs and no row_id",
        place.as_ref().map_or(String::new(), |place| format!("{place}: "))
    )]
    UnknownPoint { place: Option<Place>, id: String },
    /// A row that was to be asked, or cancelled, does not stand so that it can be.
    #[error("row {id} is {standing}")]
    WrongStanding { id: String, standing: &'static str },
    /// An answer is not one of the declared classes.
    #[error("{place}: \"{answer}\" is not one of the classes ({})", classes.join(", "))]
    UnknownClass { place: Place, answer: String, classes: Vec<String> },
    /// The answers have so many different values that they cannot be classes.
    #[error(
        "{table}: column {column} has {classes} different values in {answers} answers, too many for classes\n  \
         if they are measurements, the goal is regress"
    )]
    TooManyClasses { table: String, column: String, classes: usize, answers: usize },
    /// `askless_status` holds an unknown word.
    #[error("{place}: askless_status is \"{status}\"; it may be skipped, failed or empty")]
    UnknownStatus { place: Place, status: String },
    /// A row has an answer and is marked as having none.
    #[error("{place}: the row is marked {status} but has the answer \"{answer}\"; clear one of them")]
    AnsweredAndSkipped { place: Place, status: String, answer: String },
    /// One table gives two answers for one row.
    #[error("{place}: row {id} is \"{answer}\" here but \"{earlier}\" at {first}")]
    Contradiction { place: Place, id: String, answer: String, earlier: String, first: Box<Place> },
    /// An input that came back with the answers is not the pool's.
    #[error(
        "{place}: {column} is \"{found}\", but row {id} of this project has \"{expected}\"\n  {}",
        if *in_space {
            "if the run was made at these inputs, or for another project, clear its row_id: \
             it is then recorded as a new point"
                .into()
        } else {
            format!(
                "this may be another project's sheet; to record the answers anyway, remove the column {column}, \
                 or add the changed row to the pool as a new one"
            )
        }
    )]
    ChangedInput {
        place: Box<Place>,
        id: String,
        column: String,
        found: String,
        expected: String,
        in_space: bool,
    },
    /// A cell is not a value that its input can have.
    #[error("{place}: {input} is \"{found}\", which does not suit its values ({values})")]
    BadInput { place: Box<Place>, input: String, found: String, values: String },
    /// The noise given with an answer is no standard deviation.
    #[error("{place}: {column} is {found}, which is no standard deviation")]
    BadNoise { place: Place, column: String, found: f64 },
    /// Writing questions to this file would destroy answers.
    #[error(
        "{place} holds an answer that has not been recorded\n  \
         nothing was written; tell that file first, delete it, or write to another"
    )]
    UntoldAnswer { place: Place },
    /// A sheet that would be replaced cannot be read, so it may hold answers that were never told.
    #[error(
        "{cause}\n  nothing was written, since that sheet may hold answers; mend and tell it, delete it, or write to another"
    )]
    UnreadableSheet { cause: String },
    /// The goal has no best result.
    #[error(
        "this project's goal has no best result\n  best is for minimize, maximize and find; add one to askless.toml"
    )]
    NoBest,
    /// There is no tell to take back.
    #[error("there is nothing to undo: no answers have been told")]
    NothingToUndo,

    /// A labeller's request was turned down.
    #[error(transparent)]
    Refused(#[from] crate::desk::Refusal),

    /// Another `run` is at work on the project.
    #[error("another run is at work on {}\n  wait for it to end; for more runs at once, raise its jobs", path.display())]
    AlreadyRunning { path: PathBuf },
    /// The oracle's command could not be started. Its question is still pending.
    #[error("cannot start {program}: {cause}")]
    NotStarted { program: String, cause: std::io::Error },
    /// The oracle gives no answers. Its failures are recorded, but the model does not hold them against their rows.
    #[error("stopped, because {} failed and none succeeded. The last was {last}", crate::wording::counted(*runs, "run"))]
    RunsFail { runs: usize, last: String },
}

impl Error {
    pub(crate) fn setting(key: &'static str, problem: impl ToString) -> Self {
        Self::Setting { key, problem: problem.to_string() }
    }

    pub(crate) fn mismatch(key: &'static str, problem: impl ToString) -> Self {
        Self::Mismatch { key, problem: problem.to_string() }
    }

    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause }
    }
}
