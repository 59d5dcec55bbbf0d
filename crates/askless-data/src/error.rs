//! What can go wrong with a table, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use arrow_schema::ArrowError;
use serde::{Deserialize, Serialize};

use crate::encode::{Reading, UNSHARED};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Where a row stands in its source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// A line of a text file, from 1.
    Line(String, usize),
    /// A row of a source that has no lines, from 0.
    Row(String, usize),
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(file, line) => write!(out, "{file}, line {line}"),
            Self::Row(file, row) => write!(out, "{file}, row {row}"),
        }
    }
}

/// Why a table could not be read, written or turned into features.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: askless cannot tell the format from this name; it {known}", path.display())]
    UnknownExtension { path: PathBuf, known: &'static str },
    #[error("{file} is empty")]
    Empty { file: String },
    #[error("{file} cannot be read as {format}: {cause}")]
    Unreadable { file: String, format: &'static str, cause: String },
    #[error("{place}: this is not UTF-8 text, or is damaged; save the file as \"CSV UTF-8\"")]
    NotText { place: Place },
    #[error(
        "{place}: the header has {expected} cells, but this row has {found}; \
         look for a missing {separator:?}, or one inside a cell that has no quotation marks around it"
    )]
    Ragged { place: Place, found: usize, expected: usize, separator: char },
    #[error(
        "{place}: a stray quotation mark would swallow the rows after it; \
         close it, or double it inside a quoted cell"
    )]
    StrayQuote { place: Place },
    #[error("{place}: this cell is longer than the limit of {} MiB", crate::limits::CELL_BYTES >> 20)]
    LongCell { place: Place },
    #[error("{file} has more than the limit of {limit} {unit}")]
    TooLarge { file: String, limit: usize, unit: &'static str },
    #[error("{file}: {problem}")]
    Shape { file: String, problem: String },
    #[error("{file} has no column {}; its columns are {}", listed(missing), listed(present))]
    MissingColumns { file: String, missing: Vec<String>, present: Vec<String> },
    #[error("{file} has more than one column named {name:?}; rename or remove all but one")]
    RepeatedColumn { file: String, name: String },
    #[error("{file} has {found} columns with no names, where the pool has {expected}")]
    Width { file: String, found: usize, expected: usize },
    #[error("{place}: {value:?} in column {column:?} is not {expected}")]
    BadCell { place: Place, column: String, value: String, expected: &'static str },
    #[error(
        "{place}: {value:?} in column {column:?} may have its day or its month first; \
         write dates like 2024-01-31"
    )]
    AmbiguousDate { place: Place, column: String, value: String },
    #[error("{file} has no rows")]
    NoRows { file: String },
    #[error("{file} has no column to learn from{}", reasons(readings))]
    NoUsableColumns { file: String, readings: Vec<Reading> },
    #[error("no cell of column {column:?} can be read; {first}")]
    NothingReadable { column: String, first: String },
    #[error("the model {model} embeds {medium}, and no column of the pool is read as such")]
    IdleModel { model: String, medium: &'static str },
    #[error(transparent)]
    Network(askless_content::Error),
    #[error(transparent)]
    Arrow(#[from] ArrowError),
    #[error(transparent)]
    Core(#[from] askless_core::Error),
}

impl From<askless_content::Error> for Error {
    fn from(error: askless_content::Error) -> Self {
        if let askless_content::Error::Core(cause) = error { Self::Core(cause) } else { Self::Network(error) }
    }
}

impl Error {
    /// Whether the reader of the output went away, as `head` does. That is no failure.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// A failure to read or write this file.
    pub fn io(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.as_ref().to_owned(), cause }
    }

    pub(crate) fn unreadable(file: &str, format: &'static str, cause: impl fmt::Display) -> Self {
        Self::Unreadable { file: file.to_owned(), format, cause: cause.to_string() }
    }

    pub(crate) fn shape(file: &str, problem: impl Into<String>) -> Self {
        Self::Shape { file: file.to_owned(), problem: problem.into() }
    }

    pub(crate) fn check_limit(file: &str, count: usize, limit: usize, unit: &'static str) -> Result<()> {
        if count > limit { Err(Self::TooLarge { file: file.to_owned(), limit, unit }) } else { Ok(()) }
    }
}

/// The start of a cell, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

fn listed(names: &[String]) -> String {
    first_few(names.iter().map(|name| format!("{:?}", excerpt(name))))
}

fn reasons(readings: &[Reading]) -> String {
    if readings.is_empty() {
        return " besides the id and the answer".to_owned();
    }
    let reason = |reading: &Reading| match reading.detail.as_str() {
        "" => format!("{:?} is ignored", reading.name),
        detail => format!("{:?} is ignored ({detail})", reading.name),
    };
    let advice = match readings.iter().find(|reading| reading.detail == UNSHARED) {
        Some(reading) => format!("; `--column {}=text` reads it as text", reading.name),
        None => String::new(),
    };
    format!(": {}{advice}", first_few(readings.iter().map(reason)))
}
