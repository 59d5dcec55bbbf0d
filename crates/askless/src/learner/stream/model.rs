//! A stream's model, taught what its memory lists.
//!
//! At each tuning the columns are read afresh from the remembered rows, which is how scaling and categories are
//! learned on the way.

use std::collections::HashMap;
use std::sync::Arc;

use askless_core::regression::{self, Place, Places, Prediction};
use askless_core::stream::{Example, Fit, Judgement, Syllabus};
use askless_core::{ClassId, Features, RowId};
use askless_data::arrow_array::NullArray;
use askless_data::{Encoder, Role, Table};

use super::super::{Learner, regressor};
use crate::classes::ClassTable;
use crate::encoding::{Encoding, encode};
use crate::ids::take;
use crate::settings::finder;
use crate::wording::listed;
use crate::{Error, Result, Strategy, custom};

/// A model, and how much of which syllabus it has learned.
#[derive(Default)]
pub(super) struct Taught {
    edition: u64,
    steps: usize,
    model: Model,
}

enum Model {
    /// The remembered rows are too few or too alike to learn from, so every row gets the same.
    Plain(Outlook),
    Classes {
        encoder: Encoder,
        fit: Fit,
    },
    Numbers {
        encoder: Encoder,
        core: Box<regression::Learner>,
        progress: regression::Progress,
    },
}

impl Default for Model {
    fn default() -> Self {
        Self::Plain(Outlook::default())
    }
}

/// What the model makes of one row.
#[derive(Debug, Clone, Default)]
pub(super) struct Outlook {
    pub class: Option<(ClassId, f32)>,
    /// For each output, once any has a prediction.
    pub outputs: Vec<Option<Prediction>>,
    pub score: Option<f32>,
}

impl Taught {
    pub fn lags(&self, syllabus: &Syllabus) -> bool {
        (self.edition, self.steps) != (syllabus.edition, syllabus.steps.len())
    }

    /// What every row gets, while the rows cannot be told apart.
    pub fn plain(&self) -> Option<&Outlook> {
        if let Model::Plain(outlook) = &self.model { Some(outlook) } else { None }
    }

    pub fn encoder(&self) -> Option<&Encoder> {
        match &self.model {
            Model::Plain(_) => None,
            Model::Classes { encoder, .. } | Model::Numbers { encoder, .. } => Some(encoder),
        }
    }
}

impl Learner {
    /// Brings a model up to date with a syllabus whose answers are all in the ledger.
    pub(super) fn teach(
        &self,
        taught: Taught,
        syllabus: &Syllabus,
        classes: &mut ClassTable,
    ) -> Result<Taught> {
        let Syllabus { edition, rows, steps } = syllabus;
        let done = if taught.edition == *edition { taught.steps } else { 0 };
        let mut model = taught.model;
        for (step, &count) in steps.iter().enumerate().skip(done) {
            let (rows, table) = (&rows[..count], take(self.project.pool(), &rows[..count])?);
            model = match model {
                Model::Classes { encoder, fit } if step > 0 => {
                    let features = self.features(&encoder, &table, &mut Vec::new())?;
                    let examples = self.examples(rows, Some(&features), classes);
                    Model::Classes { fit: fit.update(features, &examples)?, encoder }
                }
                _ => self.tuned(rows, &table, classes)?,
            };
        }
        Ok(Taught { edition: *edition, steps: steps.len(), model })
    }

    fn tuned(&self, rows: &[RowId], table: &Table, classes: &mut ClassTable) -> Result<Model> {
        let (settings, ledger) = (&self.settings, self.project.ledger());
        let encoding = match Encoding::fit(table, settings, &mut Vec::new()) {
            Err(error) if is_featureless(&error) => return Ok(Model::Plain(self.plain(rows, classes))),
            encoding => encoding?,
        };
        if settings.classify.is_some() {
            let examples = self.examples(rows, Some(encoding.pool.features()), classes);
            let declared: Vec<ClassId> =
                settings.declared().iter().map(|name| classes.number(name)).collect();
            let (method, interrupt) = (settings.stream_method()?, self.interrupt.clone());
            let fit = Fit::new(method, encoding.pool, &examples, &declared, settings.seed, interrupt)?;
            return Ok(Model::Classes { encoder: encoding.encoder, fit });
        }
        let mut core =
            regressor(settings, &self.terms, &Strategy::default(), Some(&encoding), settings.seed)?;
        core.set_interrupt(self.interrupt.clone());
        let answer = |(&row, place): (&RowId, Place)| regression::Answer {
            readings: self.terms.readings(settings, &place, |name| ledger.answer(row)?.measurement(name)),
            place,
        };
        let mut progress = regression::Progress::default();
        progress.tell(rows.iter().zip((0..).map(|row| Place::Row(RowId(row)))).map(answer));
        Ok(Model::Numbers { encoder: encoding.encoder, core: core.into(), progress })
    }

    /// The answers to these rows. The caller's own model can look their names up in `features`.
    fn examples(
        &self,
        rows: &[RowId],
        features: Option<&Features>,
        classes: &mut ClassTable,
    ) -> Vec<Example> {
        let ledger = self.project.ledger();
        let name = |row: RowId| ledger.class_of(row).unwrap_or_default();
        if let Some(features) = features {
            custom::label(features, (0..).map(RowId).zip(rows.iter().map(|&row| name(row))));
            custom::declare(features, self.settings.declared());
        }
        let example = |&row: &RowId| Example {
            class: classes.number(name(row)),
            weight: ledger.passage().moments[row.index()].weight,
        };
        rows.iter().map(example).collect()
    }

    /// The commonest class, or each output's mean with no word on its error.
    fn plain(&self, rows: &[RowId], classes: &mut ClassTable) -> Outlook {
        if self.settings.classify.is_some() {
            let (examples, mut counts) = (self.examples(rows, None, classes), HashMap::<_, usize>::new());
            examples.iter().for_each(|example| *counts.entry(example.class).or_default() += 1);
            let commonest = examples.iter().map(|example| example.class).max_by_key(|class| counts[class]);
            let class = commonest.map(|class| (class, counts[&class] as f32 / rows.len() as f32));
            return Outlook { class, ..Outlook::default() };
        }
        let mean = |name: &str| {
            let value = |&row: &RowId| Some(self.project.ledger().answer(row)?.measurement(name)?.value);
            let values: Vec<f64> = rows.iter().filter_map(value).collect();
            let value =
                values.iter().map(|value| value / values.len() as f64).reduce(|sum, part| sum + part)?;
            let (deviation, low, high) = (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY);
            Some(Prediction { value, deviation, low, high, exceeds: None })
        };
        Outlook { outputs: self.settings.outputs().into_iter().map(mean).collect(), ..Outlook::default() }
    }

    /// Predicts and scores rows.
    pub(super) fn foresee(
        &self,
        taught: &mut Taught,
        rows: &Table,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Outlook>> {
        match &mut taught.model {
            Model::Plain(outlook) => Ok(vec![outlook.clone(); rows.rows()]),
            Model::Classes { encoder, fit } => {
                let outlook = |Judgement { class, confidence, score }| Outlook {
                    class: Some((class, confidence)),
                    score,
                    ..Outlook::default()
                };
                Ok(fit.judge(&self.features(encoder, rows, notes)?)?.into_iter().map(outlook).collect())
            }
            Model::Numbers { encoder, core, progress } => {
                let predicted =
                    core.predict(progress, &Places::Rows(self.features(encoder, rows, notes)?))?;
                let spreads: Vec<f64> = (0..predicted.len()).map(|output| spread(progress, output)).collect();
                let outlook = |row: usize| {
                    let outputs: Vec<_> =
                        predicted.iter().map(|all| all.as_ref().map(|all| all[row])).collect();
                    let doubts =
                        outputs.iter().zip(&spreads).filter_map(|(it, spread)| Some(doubt(&(*it)?, *spread)));
                    Outlook { class: None, score: doubts.reduce(f64::max).map(|score| score as f32), outputs }
                };
                Ok((0..rows.rows()).map(outlook).collect())
            }
        }
    }

    /// No odd cell stops a stream. Nor does a column that some rows lack, as records of JSON may.
    fn features(&self, encoder: &Encoder, rows: &Table, notes: &mut Vec<String>) -> Result<Features> {
        let used = encoder.readings().iter().filter(|reading| reading.role != Role::Ignored);
        let find = finder(rows);
        let (lacking, present): (Vec<_>, Vec<_>) =
            used.map(|reading| &reading.name).partition(|name| find(name).is_none());
        let mut rows = rows.clone();
        if !lacking.is_empty() && !present.is_empty() && rows.take(&[])?.to_matrix()?.is_none() {
            notes.push(format!("some rows have no {}, which counts as blank", listed(&lacking)));
            let blank = |name: &String| (name.clone(), Arc::new(NullArray::new(rows.rows())) as _);
            rows = rows.with_columns(lacking.into_iter().map(blank).collect())?;
        }
        let encoded = encode(encoder, &rows, custom::wanted(&self.settings), &self.interrupt)?;
        notes.extend(encoded.notes.into_iter().filter(|note| note.contains("as blank")));
        Ok(encoded.features)
    }
}

/// Whether rows could not be encoded because no column tells them apart.
pub(super) fn is_featureless(error: &Error) -> bool {
    matches!(
        error,
        Error::Data(askless_data::Error::NoUsableColumns { .. })
            | Error::Method(askless_core::Error::NoUsableColumns)
    )
}

/// How unsure a prediction is, from 0 to about 1: of its side of the threshold, or beside the answers' `spread`.
fn doubt(prediction: &Prediction, spread: f64) -> f64 {
    prediction.exceeds.map_or(prediction.deviation / spread, |above| 1.0 - (2.0 * above - 1.0).abs())
}

/// The standard deviation of an output's answers.
fn spread(progress: &regression::Progress, output: usize) -> f64 {
    let values = || progress.answers.iter().filter_map(|answer| Some(answer.readings[output]?.value));
    let count = values().count() as f64;
    let mean = values().sum::<f64>() / count;
    (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}
