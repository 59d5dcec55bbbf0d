//! Predictions with their classes or outputs named.

use std::collections::HashMap;
use std::sync::Arc;

use askless_core::ClassId;
use askless_core::regression::Prediction;
use askless_data::arrow_array::{ArrayRef, Float32Array, Float64Array};
use askless_data::{Table, text_column};

use crate::{Result, Settings, names};

/// For each of some rows: the predicted class and each class's probability, or each output with its interval.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictions {
    name: String,
    classes: Vec<String>,
    predicted: Vec<u32>,
    probabilities: Vec<f32>,
    rows: usize,
    outputs: Vec<Output>,
    notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
struct Output {
    name: String,
    has_threshold: bool,
    /// Empty until the output has an answer.
    predictions: Vec<Prediction>,
}

impl Predictions {
    pub(crate) fn of_numbers(
        settings: &Settings,
        rows: usize,
        model: Vec<Option<Vec<Prediction>>>,
        mut notes: Vec<String>,
    ) -> Self {
        let output = |(name, predictions): (&str, Option<_>)| {
            if predictions.is_none() {
                notes.push(format!("{name} has no answers yet, so it is not predicted"));
            }
            let has_threshold = settings.threshold_of(name).is_some();
            Output { name: name.into(), has_threshold, predictions: predictions.unwrap_or_default() }
        };
        let outputs = settings.outputs().into_iter().zip(model).map(output).collect();
        Self { rows, outputs, notes, ..Self::default() }
    }

    /// Spreads the model's probabilities over `classes`, among which `named` finds each of its own.
    pub(crate) fn new<'a>(
        name: &str,
        classes: &[&str],
        named: impl Fn(ClassId) -> &'a str,
        model: &askless_core::Predictions,
        notes: Vec<String>,
    ) -> Self {
        let rows = model.rows();
        let places: HashMap<&str, usize> = classes.iter().copied().zip(0..).collect();
        let place: HashMap<ClassId, usize> =
            model.classes().iter().map(|&class| (class, places[named(class)])).collect();
        let order: Vec<usize> = model.classes().iter().map(|class| place[class]).collect();
        let mut probabilities = vec![0.0; rows * classes.len()];
        for (row, spread) in probabilities.chunks_exact_mut(classes.len()).enumerate() {
            order
                .iter()
                .zip(model.probabilities(row))
                .for_each(|(&at, &probability)| spread[at] = probability);
        }
        Self {
            name: name.into(),
            classes: classes.iter().map(ToString::to_string).collect(),
            predicted: (0..rows).map(|row| place[&model.class(row)] as u32).collect(),
            probabilities,
            rows,
            outputs: Vec::new(),
            notes,
        }
    }

    /// One of the `classes` for every row.
    pub(crate) fn certain(name: &str, classes: &[&str], class: &str, rows: usize) -> Self {
        let probabilities: Vec<f32> = classes.iter().map(|other| f32::from(*other == class)).collect();
        Self {
            name: name.into(),
            classes: classes.iter().map(ToString::to_string).collect(),
            predicted: vec![classes.iter().position(|other| *other == class).unwrap_or(0) as u32; rows],
            probabilities: probabilities.repeat(rows),
            rows,
            ..Self::default()
        }
    }

    /// Every class: the declared ones in their order, then those answered, sorted.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The predicted class of each row.
    pub fn predicted(&self) -> impl ExactSizeIterator<Item = &str> {
        self.predicted.iter().map(|&class| self.classes[class as usize].as_str())
    }

    /// The predicted class of each row, as an index into [`classes`](Self::classes).
    pub fn indices(&self) -> &[u32] {
        &self.predicted
    }

    /// One probability for each of the [`classes`](Self::classes), row after row.
    pub fn probabilities(&self) -> &[f32] {
        &self.probabilities
    }

    /// One output's prediction for each row; empty if there is no such output, or it has no answer yet.
    pub fn output(&self, name: &str) -> &[Prediction] {
        self.outputs.iter().find(|output| output.name == name).map_or(&[], |output| &output.predictions)
    }

    /// Cells of the rows that could not be used as they stood. Show these to the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The `rows` that were predicted, with the [`columns`](Self::columns).
    pub fn beside(&self, rows: &Table) -> Result<Table> {
        Ok(rows.with_columns(self.columns())?)
    }

    /// `NAME_predicted`, then a `NAME_p_CLASS` for each class. For each output: `NAME_predicted`, `NAME_sd`,
    /// `NAME_low`, `NAME_high` and, if it has a threshold, `NAME_p_above`.
    pub fn columns(&self) -> Vec<(String, ArrayRef)> {
        if !self.outputs.is_empty() {
            return self.outputs.iter().flat_map(|output| output.columns(self.rows)).collect();
        }
        let mut columns = vec![(names::predicted(&self.name), text_column(self.predicted().map(Some)))];
        columns.extend(self.classes.iter().enumerate().map(|(at, class)| {
            let values = self.probabilities.iter().skip(at).step_by(self.classes.len()).copied();
            (
                names::probability(&self.name, class),
                Arc::new(Float32Array::from_iter_values(values)) as ArrayRef,
            )
        }));
        columns
    }
}

impl Output {
    fn columns(&self, rows: usize) -> Vec<(String, ArrayRef)> {
        let column = |cell: fn(&Prediction) -> Option<f64>| -> ArrayRef {
            Arc::new((0..rows).map(|row| cell(self.predictions.get(row)?)).collect::<Float64Array>())
        };
        let [deviation, low, high] = names::interval(&self.name);
        let mut columns = vec![
            (names::predicted(&self.name), column(|prediction| Some(prediction.value))),
            (deviation, column(|prediction| Some(prediction.deviation))),
            (low, column(|prediction| Some(prediction.low))),
            (high, column(|prediction| Some(prediction.high))),
        ];
        if self.has_threshold {
            columns.push((names::probability(&self.name, "above"), column(|prediction| prediction.exceeds)));
        }
        columns
    }
}
