//! Rows offered to a stream.

use numpy::PyArray1;
use pyo3::prelude::*;

use crate::learner::{Learner, Noted, Questions};
use crate::table::Table;

#[pyclass(frozen, module = "askless._native")]
pub struct Offered(askless::Offered);

#[pymethods]
impl Offered {
    fn asked<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_slice(py, &self.0.asked)
    }

    fn questions(&self) -> Questions {
        Questions(self.0.questions.clone())
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes.clone()
    }

    /// Each row's class, or −1.
    fn indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.0.indices.iter().map(|index| index.map_or(-1, i64::from)))
    }

    fn outputs<'py>(&self, py: Python<'py>) -> Vec<(&str, Bound<'py, PyArray1<f64>>)> {
        let array =
            |values: &[Option<f64>]| PyArray1::from_iter(py, values.iter().map(|it| it.unwrap_or(f64::NAN)));
        self.0.outputs.iter().map(|(name, values)| (name.as_str(), array(values))).collect()
    }
}

#[pyfunction]
pub fn offer(py: Python<'_>, learner: &Learner, rows: &Table, share: Option<f64>) -> Noted<Offered> {
    learner.call(py, |learner| {
        share.into_iter().try_for_each(|share| learner.use_share(share))?;
        learner.offer(&rows.0).map(Offered)
    })
}
