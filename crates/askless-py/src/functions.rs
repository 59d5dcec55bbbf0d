//! The calls that need no learner.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use askless::core::{Block, Features, Kind, Matrix, Outputs};
use askless::{Selection, Simulation};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::arrays::dense;
use crate::call::{brief, json, watched};
use crate::errors::exception;
use crate::learner::Questions;
use crate::settings::{Settings, strategy};
use crate::table::Table;

#[pyclass(frozen, module = "askless._native")]
pub struct Curves(askless::Curves);

#[pymethods]
impl Curves {
    fn json(&self) -> PyResult<String> {
        json(&self.0)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn summary(&self) -> Vec<Vec<String>> {
        self.0.summary()
    }

    fn report(&self) -> (String, String) {
        let report = self.0.report();
        (report.html, report.method)
    }

    fn notes(&self) -> &[String] {
        &self.0.notes
    }

    fn table(&self, py: Python<'_>) -> PyResult<Table> {
        brief(py, || self.0.table()).map(Table)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Sizes {
    test: f64,
    initial: Option<usize>,
    batch: Option<usize>,
    budget: Option<usize>,
    seeds: usize,
    baseline: bool,
}

#[pyfunction]
pub fn simulate(
    py: Python<'_>,
    table: &Table,
    settings: &Settings,
    strategies: Vec<Bound<'_, PyAny>>,
    sizes: Sizes,
) -> PyResult<Curves> {
    let mut simulation = Simulation::new(settings.0.clone());
    simulation.strategies = strategies.iter().map(strategy).collect::<PyResult<_>>()?;
    (simulation.test, simulation.seeds, simulation.baseline) = (sizes.test, sizes.seeds, sizes.baseline);
    (simulation.initial, simulation.batch, simulation.budget) = (sizes.initial, sizes.batch, sizes.budget);
    watched(py, &simulation.interrupt, || askless::simulate(&table.0, &simulation, |_, _| ())).map(Curves)
}

#[pyfunction]
pub fn write_report(html: String, path: std::path::PathBuf) -> PyResult<()> {
    askless::Report { html, method: String::new() }.write(path).map_err(exception)
}

#[pyfunction]
pub fn select(
    py: Python<'_>,
    probabilities: Vec<Bound<'_, PyArray2<f32>>>,
    embeddings: Option<Bound<'_, PyArray2<f32>>>,
    count: usize,
    strategy: String,
    taken: Vec<usize>,
    seed: u64,
) -> PyResult<Questions> {
    let features = |array| {
        let block =
            Block { name: "embeddings".into(), kind: Kind::Numbers, matrix: Matrix::Dense(dense(array)?) };
        Features::new(vec![block]).map_err(exception)
    };
    let outputs = Outputs {
        probabilities: probabilities.iter().map(dense).collect::<PyResult<_>>()?,
        embeddings: embeddings.as_ref().map(features).transpose()?,
    };
    let mut selection = Selection::default();
    (selection.strategy, selection.taken, selection.seed) = (strategy, taken, seed);
    watched(py, &selection.interrupt, || askless::select(&outputs, count, &selection)).map(Questions)
}

#[pyfunction]
pub fn set_threads(count: Option<NonZeroUsize>) {
    askless::set_threads(count);
}

/// The `askless` command.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| askless_cli::run(arguments))
}
