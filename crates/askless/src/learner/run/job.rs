//! One question on its way to the oracle, and what comes back.

use std::fmt::Display;
use std::sync::Arc;

use askless_core::Interrupt;
use askless_data::{Role, Table};
use serde_json::{Map, Value};

use crate::classes::Speller;
use crate::project::{Event, Measurement};
use crate::settings::{MOST_OUTPUTS, number};
use crate::{ClassType, Error, Result, Settings, in_threads, names};

/// A question for the oracle.
#[derive(Debug, Clone)]
pub struct Job {
    /// The row's id.
    pub id: String,
    /// The row's position in the pool, or the point's number.
    pub position: usize,
    /// The level at which it is to be answered, if there are levels.
    pub fidelity: Option<String>,
    /// The one row, with its id.
    pub(in crate::learner) row: Table,
    pub(in crate::learner) settings: Arc<Settings>,
    pub(in crate::learner) interrupt: Interrupt,
}

impl Job {
    /// An input or a column, as a number.
    pub fn number(&self, name: &str) -> Result<f64> {
        in_threads(|| Ok(self.row.numbers(self.row.require(name)?)?[0]))
    }

    /// An input or a column, as it is written.
    pub fn text(&self, name: &str) -> Result<String> {
        in_threads(|| Ok(self.row.text(self.row.require(name)?)?.get(0).into()))
    }

    /// The whole question as a JSON object, in the order of its columns. Ids and categories are strings.
    pub fn json(&self) -> Result<String> {
        let entry = |column: usize| {
            let (name, cells) = (self.row.name(column), self.row.text(column)?);
            let (cell, kind) = (cells.get(0), self.row.array(column)?.data_type().clone());
            // A stream settles no roles, so there a cell is a number if JSON would write it so.
            let is_open = self.settings.stream && name != self.settings.id_column();
            let by_its_look = is_open && cell.parse::<serde_json::Number>().is_ok();
            let role = self.settings.columns.get(&name);
            let is_number = kind.is_numeric() || role.map_or(by_its_look, |role| *role == Role::Number);
            let value = match cell.parse::<i64>() {
                _ if !is_number => cell.into(),
                Ok(whole) if !kind.is_floating() => whole.into(),
                _ => number(cell).or_else(|| self.number(&name).ok()).map_or(Value::Null, Value::from),
            };
            Ok(format!("{}:{value}", Value::from(name)))
        };
        let entries = in_threads(|| (0..self.row.width()).map(entry).collect::<Result<Vec<_>>>())?;
        Ok(format!("{{{}}}", entries.join(",")))
    }

    /// Why an answer would make this a failed run, if it would.
    pub(crate) fn check(&self, answer: &Value) -> std::result::Result<(), String> {
        self.read(answer, std::iter::empty()).map(drop)
    }

    /// The events that an answer makes, or why it is no answer. `answered` are the project's classes so far.
    pub(in crate::learner) fn read<'a>(
        &'a self,
        answer: &Value,
        answered: impl Iterator<Item = &'a str>,
    ) -> std::result::Result<(Vec<Event>, Option<ClassType>), String> {
        match self.settings.classify {
            Some(_) => class_in(answer, &self.settings, answered).map(|(event, kind)| (vec![event], kind)),
            None => measurements_in(answer, &self.settings).map(|events| (events, None)),
        }
    }

    /// Whether the learner has been interrupted. A long oracle should then return; its question stays pending.
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.check().is_err()
    }
}

/// What an oracle made of a [`Job`].
///
/// A number, a class, an array of outputs such as `[("lift", 1.2), ("drag", 0.1)]`, and a `Result` of any of
/// these all convert to it. An `Err` is a failed run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// A number, a class, or an object of outputs. Anything else counts as a failed run.
    Answer(Value),
    /// The run failed, for this reason.
    Failed(String),
    /// The run could not be made. Its question stays pending, no other starts, and the call returns this error.
    Abort(Error),
}

impl From<f64> for Outcome {
    fn from(value: f64) -> Self {
        Self::Answer(json_number(value))
    }
}

impl From<&str> for Outcome {
    fn from(class: &str) -> Self {
        Self::Answer(class.into())
    }
}

impl From<String> for Outcome {
    fn from(class: String) -> Self {
        Self::Answer(class.into())
    }
}

impl<const N: usize> From<[(&str, f64); N]> for Outcome {
    fn from(outputs: [(&str, f64); N]) -> Self {
        Self::Answer(outputs.into_iter().map(|(name, value)| (name, json_number(value))).collect())
    }
}

impl<T: Into<Self>, E: Display> From<std::result::Result<T, E>> for Outcome {
    fn from(result: std::result::Result<T, E>) -> Self {
        result.map_or_else(|error| Self::Failed(error.to_string()), Into::into)
    }
}

/// JSON has no NaN, and its `null` would not say what was wrong.
fn json_number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}

/// A number, also as Fortran prints it.
pub(super) fn number_in(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| number(&value.as_str()?.replace(['D', 'd'], "e")))
}

fn shown(value: &Value) -> String {
    let text = value.to_string();
    text.char_indices().nth(200).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

/// An answer as a class, with its type if it is not text; or why it is none.
fn class_in<'a>(
    answer: &Value,
    settings: &'a Settings,
    answered: impl Iterator<Item = &'a str>,
) -> std::result::Result<(Event, Option<ClassType>), String> {
    let value = settings.classify.as_ref().and_then(|name| answer.get(name)).unwrap_or(answer);
    let (text, class_type) = match value {
        Value::String(text) => (text.trim().into(), None),
        Value::Bool(truth) => (truth.to_string(), Some(ClassType::Boolean)),
        Value::Number(real) if real.is_f64() => {
            (crate::settings::exact(real.as_f64().unwrap_or_default()), Some(ClassType::Real))
        }
        Value::Number(whole) => (whole.to_string(), Some(ClassType::Integer)),
        _ => (String::new(), None),
    };
    let class = match settings.classes.as_slice() {
        _ if text.is_empty() => return Err(format!("its answer {} is no class", shown(answer))),
        [] => Speller::new(answered).class(&text).unwrap_or(&text).into(),
        classes => (Speller::new(classes.iter().map(String::as_str)).class(&text).map(Into::into))
            .ok_or_else(|| {
                format!("its answer {} is not one of the classes ({})", shown(answer), classes.join(", "))
            })?,
    };
    Ok((Event::Answered { class }, class_type))
}

/// An answer as a measurement of every output, or why it is not.
///
/// An object's other numbers are kept too, so that an output which is added to the goal later has its answers.
fn measurements_in(answer: &Value, settings: &Settings) -> std::result::Result<Vec<Event>, String> {
    let outputs = settings.outputs();
    let object = match (answer, outputs.as_slice()) {
        (Value::Object(object), _) => object.clone(),
        (_, [only]) => Map::from_iter([(only.to_string(), answer.clone())]),
        _ => {
            return Err(format!(
                "its answer {} is not a JSON object of {}",
                shown(answer),
                outputs.join(", ")
            ));
        }
    };
    for name in outputs {
        let value = object.get(name).ok_or_else(|| format!("its answer {} has no {name}", shown(answer)))?;
        number_in(value).ok_or_else(|| format!("its {name}, {}, is not a number", shown(value)))?;
        let noise = names::noise(name);
        let is_bad = |value: &&Value| !value.is_null() && number_in(value).is_none_or(|noise| noise < 0.0);
        if let Some(value) = object.get(&noise).filter(is_bad) {
            return Err(format!("its {noise}, {}, is no standard deviation", shown(value)));
        }
    }
    let measured = |(output, value): (&String, &Value)| {
        let noise = object.get(&names::noise(output)).and_then(number_in).filter(|noise| *noise >= 0.0);
        Some(Event::Measured(Measurement { output: output.clone(), value: number_in(value)?, noise }))
    };
    // Each may come with its noise.
    if object.len() > 2 * MOST_OUTPUTS {
        return Err(format!(
            "its answer has {} keys, more than the limit of {}",
            object.len(),
            2 * MOST_OUTPUTS
        ));
    }
    Ok(object.iter().filter_map(measured).collect())
}
