//! The library's errors as the exceptions of `askless.errors`.

use askless::Error;
use askless::core::Error as Method;
use askless::data::Error as Data;
use pyo3::exceptions::{PyConnectionError, PyKeyboardInterrupt};
use pyo3::prelude::*;

mod python {
    pyo3::import_exception!(askless.errors, AnswerError);
    pyo3::import_exception!(askless.errors, DataError);
    pyo3::import_exception!(askless.errors, ModelError);
    pyo3::import_exception!(askless.errors, NoAnswersError);
    pyo3::import_exception!(askless.errors, ProjectError);
    pyo3::import_exception!(askless.errors, ProjectExistsError);
    pyo3::import_exception!(askless.errors, ProjectNotFoundError);
    pyo3::import_exception!(askless.errors, RunError);
    pyo3::import_exception!(askless.errors, SettingsError);
    pyo3::import_exception!(askless.errors, UnknownIdError);
}

pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        Error::Method(error) | Error::Data(Data::Core(error)) => of_method(error, message),
        Error::File { cause, .. } | Error::NotStarted { cause, .. } | Error::Data(Data::Io { cause, .. }) => {
            std::io::Error::new(cause.kind(), message).into()
        }
        Error::Setting { .. }
        | Error::Mismatch { .. }
        | Error::NoBest
        | Error::SettingsFile { .. }
        | Error::CustomMethod { .. } => python::SettingsError::new_err(message),
        Error::NoProject { .. } => python::ProjectNotFoundError::new_err(message),
        Error::Exists { .. } => python::ProjectExistsError::new_err(message),
        Error::NewerFormat { .. }
        | Error::AlreadyRunning { .. }
        | Error::Damaged { .. }
        | Error::Log { .. }
        | Error::Threads { .. } => python::ProjectError::new_err(message),
        Error::Data(Data::Network(askless::data::content::Error::Download { .. })) => {
            PyConnectionError::new_err(message)
        }
        Error::Data(Data::Network(_) | Data::IdleModel { .. }) => python::ModelError::new_err(message),
        Error::RunsFail { .. } => python::RunError::new_err(message),
        Error::UnknownId { .. } | Error::UnknownPoint { .. } => python::UnknownIdError::new_err(message),
        Error::NothingToUndo => python::NoAnswersError::new_err(message),
        Error::UnknownClass { .. }
        | Error::Refused(_)
        | Error::UnknownStatus { .. }
        | Error::AnsweredAndSkipped { .. }
        | Error::Contradiction { .. }
        | Error::BadNoise { .. }
        | Error::ChangedInput { .. }
        | Error::WrongStanding { .. }
        | Error::UnreadableSheet { .. }
        | Error::UntoldAnswer { .. } => python::AnswerError::new_err(message),
        _ => python::DataError::new_err(message),
    }
}

fn of_method(error: Method, message: String) -> PyErr {
    match error {
        // What the user's own model raised comes back as itself, traceback and all.
        Method::External(cause) => {
            cause.downcast().map_or_else(|_| python::ModelError::new_err(message), |raised| *raised)
        }
        Method::Interrupted => PyKeyboardInterrupt::new_err(()),
        Method::NoAnswers => python::NoAnswersError::new_err(message),
        Method::UnknownRow { .. } => python::UnknownIdError::new_err(message),
        Method::UnknownMethod { .. } | Method::BadSetting { .. } | Method::Unable(_) => {
            python::SettingsError::new_err(message)
        }
        Method::Numerical(_) | Method::Unreadable => python::ModelError::new_err(message),
        _ => python::DataError::new_err(message),
    }
}

pub fn bad_setting(message: String) -> PyErr {
    python::SettingsError::new_err(message)
}

pub fn bad_model(message: String) -> PyErr {
    python::ModelError::new_err(message)
}
