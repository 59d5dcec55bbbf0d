//! What can go wrong in the mathematics.

use crate::model::Ability;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Arrays whose sizes or indices do not agree.
    #[error("{0}")]
    Shape(String),
    /// A feature is NaN or infinite.
    #[error("row {row}, feature {column} is not a finite number")]
    NotFinite {
        /// The row, from 0.
        row: usize,
        /// The feature, from 0, counted across blocks.
        column: usize,
    },
    /// Every row has the same features.
    #[error("no column tells the rows apart: every one is empty, constant or ignored")]
    NoUsableColumns,
    /// A row that the pool does not have.
    #[error("row {row} is not in the pool, which has {rows} rows")]
    UnknownRow {
        /// The row given.
        row: usize,
        /// The size of the pool.
        rows: usize,
    },
    /// An input of a space has an impossible range, or is given a value that it cannot take.
    #[error("input {input} {problem}")]
    BadInput {
        /// Its position, from 0.
        input: usize,
        /// What is wrong.
        problem: String,
    },
    /// The constraints leave nothing to ask.
    #[error("no row or point was found that meets every constraint on the inputs")]
    Unsatisfiable,
    /// An answer's value is not finite, or its noise is no standard deviation.
    #[error("answer {answer} has {value} where a finite value, or a noise of 0 or more, is needed")]
    BadReading {
        /// The answer's position, from 0.
        answer: usize,
        /// The number given.
        value: f64,
    },
    /// A name that the catalogue does not have.
    #[error("there is no {kind} called \"{name}\"; choose from {}", known.join(", "))]
    UnknownMethod {
        /// `model`, `strategy`, `score` or `batcher`.
        kind: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// A method's setting is unknown or out of range.
    #[error("{method}: \"{setting}\" {problem}")]
    BadSetting {
        /// The method's name.
        method: String,
        /// The setting as it was written.
        setting: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The strategy needs something that the model cannot give.
    #[error("the strategy needs {0}")]
    Unable(Ability),
    /// A prediction was wanted before the first answer.
    #[error("there is no model yet, because nothing has been answered")]
    NoAnswers,
    /// A solver broke down.
    #[error("the model could not be fitted: {0}")]
    Numerical(&'static str),
    /// Saved bytes are not a model of this version and kind.
    #[error("the saved model is damaged, or comes from another version of askless")]
    Unreadable,
    /// The [`Interrupt`](crate::Interrupt) was raised.
    #[error("interrupted")]
    Interrupted,
    /// A model or score supplied by the user failed.
    #[error(transparent)]
    External(Box<dyn std::error::Error + Send + Sync>),
}
