//! Settings from keywords.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use askless::{Files, Input, Model, PerOutput, Region, Role, Stop, Strategy};
use pyo3::prelude::*;

use crate::call::brief;
use crate::custom::{OwnEstimator, OwnScore};
use crate::errors::{bad_setting, exception};
use crate::table::Table;

#[pyclass(frozen, module = "askless._native")]
pub struct Settings(pub askless::Settings);

/// The dictionary that `askless._keywords` makes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Keywords {
    classify: Option<String>,
    find: Option<String>,
    regress: Vec<String>,
    optimum: crate::optimum::Optimum,
    threshold: Vec<(String, f64)>,
    inputs: Vec<(String, Values)>,
    region: Vec<(String, String)>,
    noise: Vec<String>,
    target_error: Vec<String>,
    min_score: Option<f64>,
    rules: BTreeMap<String, String>,
    classes: Vec<String>,
    id: Option<String>,
    ignore: Vec<String>,
    columns: BTreeMap<String, String>,
    embed: Vec<String>,
    images: Option<PathBuf>,
    stream: bool,
    share: Option<f64>,
    seed: u64,
}

/// An input's values as `--input` writes them, or its categories.
#[derive(FromPyObject)]
enum Values {
    Written(String),
    Among(Vec<String>),
}

#[pymethods]
impl Settings {
    #[new]
    fn new(keywords: Keywords) -> PyResult<Self> {
        let mut settings = askless::Settings::default();
        (settings.classify, settings.regress) = (keywords.classify, keywords.regress);
        (settings.threshold, settings.stop.min_score) = (keywords.threshold, keywords.min_score);
        let input = |(name, values): &(String, Values)| match values {
            Values::Written(text) => Input::new(name, text).map_err(exception),
            Values::Among(categories) => Ok(Input::among(name, categories)),
        };
        settings.inputs = keywords.inputs.iter().map(input).collect::<PyResult<_>>()?;
        if !keywords.region.is_empty() {
            settings.region = Region::Inputs(keywords.region);
        }
        settings.noise = PerOutput::noises(&keywords.noise).map_err(exception)?;
        settings.stop.target_error = PerOutput::target_errors(&keywords.target_error).map_err(exception)?;
        settings.find = keywords.find.as_deref().map(str::parse).transpose().map_err(exception)?;
        keywords.optimum.apply(&mut settings).map_err(exception)?;
        set_rules(&mut settings.stop, &keywords.rules)?;
        settings.classes = keywords.classes;
        settings.id = keywords.id;
        settings.ignore = keywords.ignore;
        (settings.embed, settings.images) = (keywords.embed, keywords.images);
        (settings.stream, settings.share) = (keywords.stream, keywords.share);
        settings.seed = keywords.seed;
        for (name, role) in keywords.columns {
            let role: Role = serde_json::from_value(role.into())
                .map_err(|error| bad_setting(format!("columns: {error}")))?;
            settings.columns.insert(name, role);
        }
        settings.check().map_err(exception)?;
        Ok(Self(settings))
    }

    #[getter]
    fn classify(&self) -> Option<&str> {
        self.0.classify.as_deref()
    }

    #[getter]
    fn outputs(&self) -> Vec<&str> {
        self.0.outputs()
    }

    #[getter]
    fn inputs(&self) -> Vec<&String> {
        self.0.inputs.iter().map(|input| &input.name).collect()
    }

    #[getter]
    fn has_levels(&self) -> bool {
        !self.0.fidelity.is_empty()
    }

    #[getter]
    fn id(&self) -> Option<&str> {
        self.0.id.as_deref()
    }

    #[getter]
    fn id_column(&self) -> &str {
        self.0.id_column()
    }

    #[getter]
    fn model(&self) -> String {
        self.0.model.to_string()
    }

    #[getter]
    fn stream(&self) -> bool {
        self.0.stream
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed
    }

    /// The columns that have a role.
    #[getter]
    fn columns(&self) -> Vec<&String> {
        self.0.columns.keys().collect()
    }

    /// The columns that are read as numbers.
    #[getter]
    fn numbers(&self) -> Vec<&String> {
        self.0
            .columns
            .iter()
            .filter(|(_, role)| matches!(role, Role::Number | Role::Pixel))
            .map(|(name, _)| name)
            .collect()
    }

    fn using(&self, model: Option<&Bound<'_, PyAny>>, strategy: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let mut settings = self.0.clone();
        settings.model = model.map_or(Ok(settings.model), self::model)?;
        settings.strategy = strategy.map_or(Ok(settings.strategy), self::strategy)?;
        Ok(Self(settings))
    }

    /// The settings with these rows as the region of interest.
    fn within(&self, rows: &Table) -> Self {
        let mut settings = self.0.clone();
        settings.region = Region::Table(rows.0.clone());
        Self(settings)
    }

    /// The settings with this test table.
    fn tested_on(&self, rows: &Table) -> Self {
        let mut settings = self.0.clone();
        settings.test = Some(rows.0.clone());
        Self(settings)
    }

    fn read(&self, py: Python<'_>, path: PathBuf) -> PyResult<Table> {
        brief(py, || Files::default().read(&path, Some(&self.0))).map(Table)
    }
}

/// Sets the stop rules that are given, by keyword.
pub fn set_rules(stop: &mut Stop, rules: &BTreeMap<String, String>) -> PyResult<()> {
    let mut given = Stop::KEYS.into_iter().filter_map(|key| Some((key, rules.get(&key.replace('-', "_"))?)));
    given.try_for_each(|(key, text)| stop.set(key, text)).map_err(exception)
}

/// A name, or the adapter of the user's own model.
fn model(given: &Bound<'_, PyAny>) -> PyResult<Model> {
    if let Ok(name) = given.extract::<String>() {
        return Ok(name.as_str().into());
    } else if given.hasattr("names")? {
        return crate::custom::hypotheses(given).map(Model::from);
    }
    Ok(Model::custom(&given.getattr("name")?.extract::<String>()?, Arc::new(own_estimator(given)?)))
}

pub fn own_estimator(adapter: &Bound<'_, PyAny>) -> PyResult<OwnEstimator> {
    Ok(OwnEstimator { adapter: adapter.clone().unbind(), encode: adapter.getattr("encode")?.extract()? })
}

/// A name, or the adapter of the user's own score.
pub fn strategy(given: &Bound<'_, PyAny>) -> PyResult<Strategy> {
    if let Ok(name) = given.extract::<String>() {
        return Ok(name.as_str().into());
    }
    let (name, wants_rows): (String, _) =
        (given.getattr("name")?.extract()?, given.getattr("wants_rows")?.extract()?);
    let score =
        OwnScore { adapter: given.clone().unbind(), reason: format!("scored high by {name}"), wants_rows };
    Ok(Strategy::custom(&name, Arc::new(score)))
}
