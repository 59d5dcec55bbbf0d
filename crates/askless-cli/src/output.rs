//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, Write};

use askless::Error;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub const DONE: u8 = 0;
pub const FAILED: u8 = 1;
pub const WRONG_USAGE: u8 = 2;

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a verb stopped early.
pub struct Failure {
    /// `None` when the reader of the output has gone, as after `| head`: that is no error.
    message: Option<String>,
    status: u8,
}

impl Failure {
    const CLOSED_PIPE: Self = Self { message: None, status: DONE };

    pub fn new(status: u8, message: impl Display) -> Self {
        Self { message: Some(message.to_string()), status }
    }

    /// Adds a line that says where things stand and what to do.
    pub fn advise(self, advice: impl Display) -> Self {
        Self { message: self.message.map(|message| format!("{message}\n  {advice}")), ..self }
    }

    /// Prints the message and gives the exit status.
    pub fn report(self) -> u8 {
        if let Some(message) = self.message {
            say(format_args!("{} {message}", console::style("error:").for_stderr().red().bold()));
        }
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Data(error) if error.is_broken_pipe() => Self::CLOSED_PIPE,
            Error::Setting { key, problem } => Self::new(WRONG_USAGE, format!("--{key}: {problem}")),
            Error::Mismatch { key, problem } => Self::new(FAILED, format!("--{key}: {problem}")),
            Error::Damaged { .. } => Self::new(FAILED, error).advise("`askless check` says what to do"),
            Error::NoProject { .. } => Self::new(FAILED, error).advise("make one with `askless init`"),
            Error::Method(askless::core::Error::NoAnswers) => Self::new(FAILED, error)
                .advise("run `askless ask`, fill in the answers, and run `askless tell`"),
            _ => Self::new(FAILED, error),
        }
    }
}

/// Prints to standard output.
pub fn print(text: impl Display) -> Outcome {
    let mut output = io::stdout().lock();
    write!(output, "{text}").and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::CLOSED_PIPE,
        _ => Failure::new(FAILED, format!("standard output: {error}")),
    })
}

pub fn print_json(value: &impl serde::Serialize) -> Outcome {
    let json = serde_json::to_string_pretty(value).map_err(|error| Failure::new(FAILED, error))?;
    print(format_args!("{json}\n"))
}

/// Prints a line to standard error. Failing to do so must not fail work that is already done.
pub fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

pub fn say_notes(notes: &[String]) {
    notes.iter().for_each(|note| say(format_args!("note: {note}")));
}

/// A bar on standard error, if that is a terminal. It is cleared when it is dropped.
pub fn progress_bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
