//! `askless._native`: the library's calls, with arrays for arguments and exceptions for errors.
//!
//! The public Python interface, and all that knows of pandas or Polars, is in `python/askless`.

mod arrays;
mod call;
mod classifier;
mod column;
mod custom;
mod errors;
mod functions;
mod learner;
mod optimum;
mod page;
mod run;
mod settings;
mod stream;
mod table;
mod upkeep;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        classifier::{Classifier, Predictions},
        column::Column,
        functions::{Curves, main, select, set_threads, simulate, write_report},
        learner::{Learner, Questions},
        page::Server,
        run::{Campaign, Job, run_command},
        settings::Settings,
        stream::{Offered, offer},
        table::Table,
        upkeep::{backup, check, salvage},
    };

    #[pymodule_export]
    const VERSION: &str = askless::VERSION;

    #[pymodule_init]
    fn show_progress(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        askless::set_progress(askless::in_lines(crate::call::say));
        Ok(())
    }
}
