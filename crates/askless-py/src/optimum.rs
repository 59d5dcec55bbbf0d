//! The keywords of a search for the best, with the user's own cost and value.

use std::sync::Arc;

use askless::{Argument, Calculation, Fidelity, Function, Objective, Settings};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::custom::in_python;

/// The dictionary that `askless._optimum` makes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Optimum {
    minimize: Vec<String>,
    maximize: Vec<String>,
    output: Vec<String>,
    constraint: Vec<String>,
    fidelity: Option<String>,
    cost: Option<Given>,
    value: Option<Given>,
}

impl Optimum {
    pub fn apply(self, settings: &mut Settings) -> askless::Result<()> {
        settings.minimize =
            self.minimize.iter().map(|text| Objective::least(text)).collect::<Result<_, _>>()?;
        settings.maximize =
            self.maximize.iter().map(|text| Objective::greatest(text)).collect::<Result<_, _>>()?;
        settings.fidelity = self.fidelity.as_deref().map(Fidelity::levels).transpose()?.unwrap_or_default();
        (settings.output, settings.constraint) = (self.output, self.constraint);
        (settings.cost, settings.value) = (self.cost.map(Into::into), self.value.map(Into::into));
        Ok(())
    }
}

/// A formula, or the names that a function takes and the function.
#[derive(FromPyObject)]
pub enum Given {
    Formula(String),
    Own(Vec<String>, Py<PyAny>),
}

impl From<Given> for Function {
    fn from(given: Given) -> Self {
        match given {
            Given::Formula(text) => text.as_str().into(),
            Given::Own(names, function) => {
                let name = format!("a function of {}", names.join(", "));
                Self::custom(&name, Arc::new(OwnFunction { names, function }))
            }
        }
    }
}

#[derive(Debug)]
struct OwnFunction {
    names: Vec<String>,
    function: Py<PyAny>,
}

impl Calculation for OwnFunction {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn calculate(&self, arguments: &[Argument<'_>]) -> askless::core::Result<f64> {
        in_python(|py| {
            let value = |argument: &Argument<'_>| match *argument {
                Argument::Number(value) => pyo3::types::PyFloat::new(py, value).into_any(),
                Argument::Text(text) => pyo3::types::PyString::new(py, text).into_any(),
            };
            self.function.call1(py, PyTuple::new(py, arguments.iter().map(value))?)?.extract(py)
        })
    }
}
