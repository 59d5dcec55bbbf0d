//! What can go wrong, and how HTTP says it.

use std::net::SocketAddr;

use askless::desk::Refusal;
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields hold")]
pub enum Error {
    /// The project failed.
    #[error(transparent)]
    Project(#[from] askless::Error),
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: std::io::Error },
    /// The system would not give threads or randomness.
    #[error("cannot start the server: {0}")]
    Start(#[from] std::io::Error),
}

/// Why a request failed. Nothing of it was recorded.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// The cause, in plain words.
    error: String,
}

impl Problem {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self { status, error: error.to_string() }
    }
}

impl From<askless::Error> for Problem {
    fn from(error: askless::Error) -> Self {
        use askless::Error::*;
        use askless::core::Error::{Interrupted, NoAnswers};
        let status = match &error {
            UnknownId { .. } | UnknownPoint { .. } => StatusCode::NOT_FOUND,
            Refused(Refusal::Closed) | Method(Interrupted) => StatusCode::SERVICE_UNAVAILABLE,
            Refused(Refusal::Audit | Refusal::Frozen)
            | NothingToUndo
            | WrongStanding { .. }
            | Method(NoAnswers) => StatusCode::CONFLICT,
            Log { .. } | File { .. } | Damaged { .. } | Threads { .. } | Method(_) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self::new(status, error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
