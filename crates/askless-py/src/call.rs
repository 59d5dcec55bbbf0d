//! Calling the library with the interpreter lock released.
//!
//! Parallel work must never start while the lock is held: one of its threads may need the lock to call
//! the user's model.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use askless::Interrupt;
use pyo3::prelude::*;

use crate::errors::exception;

/// How often a long call looks for Ctrl-C.
const GLANCE: Duration = Duration::from_millis(25);

/// Runs a short piece of work.
pub fn brief<T: Send, E: Into<askless::Error>>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    py.detach(|| askless::in_threads(|| work().map_err(Into::into))).map_err(exception)
}

/// Runs work that may be long. Only the main thread can run signal handlers, so the work goes to another
/// and this one watches, raising `interrupt` if a handler raises.
pub fn watched<T: Send>(
    py: Python<'_>,
    interrupt: &Interrupt,
    work: impl FnOnce() -> askless::Result<T> + Send,
) -> PyResult<T> {
    // The user's model may itself call askless. Its thread must then help, not wait for a pool that it blocks.
    if rayon::current_thread_index().is_some() {
        return brief(py, work);
    }
    py.detach(|| {
        std::thread::scope(|scope| {
            let (finished, wait) = mpsc::channel::<()>();
            let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _dropped_on_return = finished;
                work()
            })?;
            let mut signal = Ok(());
            while signal.is_ok() && wait.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
                signal = Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt.raise());
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signal.inspect_err(|_| interrupt.clear())?;
            outcome.map_err(exception)
        })
    })
}

/// Prints a line to Python's standard error, which a notebook shows. Failing to do so must not fail the work.
pub fn say(line: String) {
    Python::try_attach(|py| {
        py.import("sys")?.getattr("stderr")?.call_method1("write", (line + "\n",)).map(drop)
    });
}

/// A value as JSON, which Python reads into its own dictionaries.
pub fn json(value: &impl serde::Serialize) -> PyResult<String> {
    Ok(serde_json::to_string(value).map_err(std::io::Error::from)?)
}
