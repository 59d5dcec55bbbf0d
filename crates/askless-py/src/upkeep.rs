//! The calls that look after a project's folder.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::call::{brief, json};
use crate::table::Table;

/// The findings as JSON, and as text.
#[pyfunction]
pub fn check(py: Python<'_>, path: PathBuf) -> PyResult<(String, String)> {
    let checkup = brief(py, || askless::check(path))?;
    Ok((json(&checkup)?, checkup.to_string()))
}

#[pyfunction]
pub fn backup(py: Python<'_>, path: PathBuf, destination: PathBuf) -> PyResult<()> {
    brief(py, || askless::backup(path, destination)).map(drop)
}

#[pyfunction]
pub fn salvage(py: Python<'_>, path: PathBuf) -> PyResult<(Table, Vec<String>)> {
    brief(py, || askless::salvage(path)).map(|salvage| (Table(salvage.table), salvage.losses))
}
