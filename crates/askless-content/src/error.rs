//! What can go wrong with a pretrained model.

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why vectors could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(
        "the model {model} could not be downloaded: {cause}\n  \
         `--embed none` needs no network, and `--embed FOLDER` takes a copy of the model \
         (`embed` in Python and in askless.toml)"
    )]
    Download { model: String, cause: String },
    #[error("the model {model} cannot be used: {problem}")]
    Model { model: String, problem: String },
    #[error(transparent)]
    Core(#[from] askless_core::Error),
}

impl Error {
    pub(crate) fn model(model: &str, problem: impl ToString) -> Self {
        Self::Model { model: model.to_owned(), problem: problem.to_string() }
    }
}
