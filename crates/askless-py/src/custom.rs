//! The user's own model, score and hypotheses as the core's traits.
//! The Python objects are the adapters of `askless._custom`.

use askless::core::{
    Ability, Error, Estimator, Grid, Matrix, Model, Probabilities, Result, Round, Score, Scorer, Tile,
    Training,
};
use askless::{Hypotheses, Verdicts};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays;
use crate::errors::{bad_model, exception};
use crate::table::Table;

/// Each call into Python has a cost of its own, so tiles are large.
const TILE_ROWS: usize = 1 << 17;

#[derive(Debug)]
pub struct OwnEstimator {
    pub adapter: Py<PyAny>,
    /// Whether the model sees askless's features in place of the rows as they came.
    pub encode: bool,
}

struct OwnModel {
    fitted: Py<PyAny>,
    encode: bool,
}

#[derive(Debug)]
pub struct OwnScore {
    pub adapter: Py<PyAny>,
    pub reason: String,
    pub wants_rows: bool,
}

fn external(error: PyErr) -> Error {
    Error::External(Box::new(error))
}

pub fn in_python<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
    Python::attach(call).map_err(external)
}

fn rows(tile: Tile<'_>) -> Result<Table> {
    askless::custom::rows(tile).map(Table).map_err(|error| external(exception(error)))
}

fn classes(training: &Training<'_>) -> Result<Vec<String>> {
    askless::custom::classes(training).map_err(|error| external(exception(error)))
}

/// What the user's model is shown of a tile: its table, or the blocks of its features.
fn inputs(tile: Tile<'_>, encode: bool) -> Result<Py<PyAny>> {
    if !encode {
        let table = rows(tile)?;
        return in_python(|py| Ok(Py::new(py, table)?.into_any()));
    }
    let features = tile.features.gather(tile.rows);
    in_python(|py| {
        let blocks = features.blocks().iter().map(|block| match &block.matrix {
            Matrix::Dense(dense) => arrays::Matrix::dense(
                PyArray1::from_slice(py, dense.values()).as_any(),
                dense.rows(),
                dense.columns(),
            ),
            Matrix::Sparse(sparse) => Ok(arrays::Matrix::sparse(py, sparse)),
        });
        Ok(blocks.collect::<PyResult<Vec<_>>>()?.into_pyobject(py)?.unbind())
    })
}

impl OwnEstimator {
    fn model(&self, fitted: Py<PyAny>) -> Box<dyn Model> {
        Box::new(OwnModel { fitted, encode: self.encode })
    }
}

impl Estimator for OwnEstimator {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let (inputs, classes) = (inputs(training.tile(), self.encode)?, classes(training)?);
        let fit = |py: Python<'_>| {
            self.adapter.call_method1(
                py,
                "fit",
                (inputs, classes, PyArray1::from_slice(py, training.classes)),
            )
        };
        Ok(self.model(in_python(fit)?))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        Ok(self.model(in_python(|py| self.adapter.call_method1(py, "load", (bytes,)))?))
    }
}

impl Model for OwnModel {
    fn describe(&self) -> String {
        "your own model".into()
    }

    fn save(&self) -> Option<Vec<u8>> {
        in_python(|py| self.fitted.call_method0(py, "save")?.extract(py)).ok()
    }

    fn tile_rows(&self) -> usize {
        TILE_ROWS
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }
}

impl Probabilities for OwnModel {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let inputs = inputs(tile, self.encode)?;
        in_python(|py| {
            let given: PyReadonlyArray2<'_, f32> =
                self.fitted.bind(py).call_method1("probabilities", (inputs,))?.extract()?;
            let given = given.as_array();
            check_length("predict_proba", given.nrows(), tile)?;
            Ok(Grid::from_fn(given.ncols(), given.nrows(), |class, row| given[(row, class)]))
        })
    }
}

impl Score for OwnScore {
    fn needs(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn reason(&self) -> &str {
        &self.reason
    }

    fn prepare<'a>(&'a self, round: &Round<'a>) -> Result<Box<dyn Scorer + 'a>> {
        let (model, classes) = (round.model()?.as_probabilities()?, classes(round.training())?);
        Ok(Box::new(move |tile: Tile<'_>| {
            let grid = model.probabilities(tile)?;
            let by_row: Vec<f32> = (0..grid.width()).flat_map(|row| grid.across(row)).collect();
            let rows = self.wants_rows.then(|| rows(tile)).transpose()?;
            in_python(|py| {
                let arguments = (PyArray1::from_vec(py, by_row), &classes, rows);
                let scores: PyReadonlyArray1<'_, f32> =
                    self.adapter.bind(py).call_method1("score", arguments)?.extract()?;
                check_length("the score", scores.as_array().len(), tile)?;
                Ok(scores.as_array().to_vec())
            })
        }))
    }

    fn tile_rows(&self) -> usize {
        TILE_ROWS
    }
}

fn check_length(what: &str, found: usize, tile: Tile<'_>) -> PyResult<()> {
    match tile.len() {
        rows if rows == found => Ok(()),
        rows => Err(bad_model(format!("{what} was given {rows} rows and returned {found}"))),
    }
}

/// From the adapter in `askless._hypotheses`.
pub fn hypotheses(adapter: &Bound<'_, PyAny>) -> PyResult<Hypotheses> {
    let (names, noise): (Vec<String>, f64) =
        (adapter.getattr("names")?.extract()?, adapter.getattr("noise")?.extract()?);
    let adapter = adapter.clone().unbind();
    let classify = move |which: &[usize], rows: &askless::Table| {
        let call = |py: Python<'_>| -> PyResult<Vec<Verdicts>> {
            let given = adapter.bind(py).call_method1("classify", (which, Table(rows.clone())))?;
            let given: Vec<(Vec<String>, PyReadonlyArray1<'_, usize>)> = given.extract()?;
            Ok(given.into_iter().map(|(names, places)| (names, places.as_array().to_vec())).collect())
        };
        Ok(in_python(call)?)
    };
    Hypotheses::in_bulk(names, classify).with_noise(noise).map_err(exception)
}
