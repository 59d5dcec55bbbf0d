//! What a desk will not do, and the limits on what people type.

use crate::wording::{grouped, listed};

/// The most characters in the name of a labeller or a class.
const LONGEST_NAME: usize = 200;
/// The most characters in a note.
const LONGEST_NOTE: usize = 10_000;

/// Why a labeller's request was turned down. Nothing of it is recorded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields hold")]
pub enum Refusal {
    /// A name is empty, or is not one line.
    #[error("{name:?} cannot name a {what}: it must be one line, and not empty")]
    BadName { what: &'static str, name: String },
    /// A name, a note or a list is past its limit.
    #[error("the {what} is too long: {}, where the limit is {}", grouped(*found), grouped(*limit))]
    TooLong { what: &'static str, found: usize, limit: usize },
    /// The class does not exist, or is not in the fixed list.
    #[error("\"{class}\" is not one of the classes ({classes})")]
    UnknownClass { class: String, classes: String },
    /// A class was given for numbers, or numbers for a class.
    #[error("this project's answers are {expected}")]
    WrongKind { expected: &'static str },
    /// The numbers are none, not finite, or for an output that does not exist.
    #[error("an answer needs a finite number for one or more of {outputs}, and for nothing else")]
    BadNumbers { outputs: String },
    /// One call answers a row twice.
    #[error("row {id} is answered twice")]
    Repeated { id: String },
    /// The settings name a class that was to be renamed.
    #[error(
        "askless.toml names the class \"{class}\"\n  change it there first; then rename it, and its answers follow"
    )]
    NamedInSettings { class: String },
    /// The classes cannot change under a certificate.
    #[error("the classes cannot change once the labels are frozen for the certificate")]
    Frozen,
    /// It would show what the model thinks while that is being audited.
    #[error("the model's guesses are hidden until the audit is over")]
    Audit,
    /// The desk's threads have ended.
    #[error("the desk is closed")]
    Closed,
}

impl Refusal {
    pub(crate) fn unknown_class(class: &str, classes: &[&str]) -> Self {
        Self::UnknownClass { class: class.into(), classes: listed(classes) }
    }
}

pub(super) fn at_most(what: &'static str, found: usize, limit: usize) -> Result<(), Refusal> {
    if found > limit { Err(Refusal::TooLong { what, found, limit }) } else { Ok(()) }
}

/// The name of a labeller or a class, without stray spaces.
pub(crate) fn name<'a>(what: &'static str, text: &'a str) -> Result<&'a str, Refusal> {
    let name = text.trim();
    at_most("name", name.chars().count(), LONGEST_NAME)?;
    if name.is_empty() || name.contains(char::is_control) {
        return Err(Refusal::BadName { what, name: name.into() });
    }
    Ok(name)
}

pub(super) fn note(text: &str) -> Result<&str, Refusal> {
    at_most("note", text.chars().count(), LONGEST_NOTE).map(|()| text.trim())
}
