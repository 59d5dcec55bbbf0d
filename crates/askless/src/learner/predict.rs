//! What the user leaves with: predictions for new rows, and the pool with its labels.

use std::sync::Arc;

use askless_core::RowId;
use askless_core::regression::Prediction;
use askless_data::arrow_array::{ArrayRef, Float64Array};
use askless_data::{Table, text_column};

use super::sheet::numbered;
use super::{Learner, numbers};
use crate::classifier::Wrapping;
use crate::encoding::encode;
use crate::ids::take;
use crate::names::{self, GIVEN, MACHINE, SOURCE, STATUS};
use crate::project::Standing;
use crate::wording::counted;
use crate::{Classifier, Predictions, Result, Strategy, classes};

type Columns = Vec<(String, ArrayRef)>;

impl Learner {
    /// Predicts each row's class or outputs. Columns are matched by name. This works from the first answer on.
    pub fn predict(&mut self, rows: &Table) -> Result<Predictions> {
        self.call(|learner| {
            learner.note_audit();
            learner.predictions(rows)
        })
    }

    pub(super) fn predictions(&mut self, rows: &Table) -> Result<Predictions> {
        if self.is_featureless_stream() {
            return self.plain_predictions(rows.rows());
        }
        let Some(name) = self.settings.classify.clone() else {
            let mut notes = Vec::new();
            let outputs = self.predict_numbers(rows, &mut notes)?;
            return Ok(Predictions::of_numbers(&self.settings, rows.rows(), outputs, notes));
        };
        self.engine()?;
        let encoded = match self.project.is_space() {
            true => self.point_features(rows)?,
            false => {
                encode(&self.encoding()?.encoder, rows, self.settings.model.is_custom(), &self.interrupt)?
            }
        };
        let progress = self.project.ledger().progress();
        let predictions =
            self.with_classifier(&progress, |core, progress| core.predict(progress, &encoded.features))?;
        let named = |class| self.project.ledger().class(class);
        Ok(Predictions::new(&name, &self.classes(), named, &predictions, encoded.notes))
    }

    pub(super) fn predict_numbers(
        &mut self,
        rows: &Table,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<Vec<Prediction>>>> {
        let encoding = self.engine()?.encoding.clone();
        let places = numbers::places(&self.settings, encoding.as_ref(), rows, notes)?;
        let progress = self.measured(&[]);
        self.with_regressor(|core| core.predict(&progress, &places))
    }

    /// A model of classes as it is now, to use or store without the project.
    pub fn classifier(&mut self) -> Result<Classifier> {
        self.call(|learner| {
            let progress = learner.project.ledger().progress();
            let model = learner.with_classifier(&progress, askless_core::Learner::classifier)?;
            let crate::encoding::Encoding { encoder, pool } = learner.encoding()?;
            let (settings, ledger) = (&learner.settings, learner.project.ledger());
            let strategy =
                if settings.strategy.is_custom() { Strategy::default() } else { settings.strategy.clone() };
            let wrapping = Wrapping {
                encoder,
                classify: settings.outputs().concat(),
                classes: learner.classes().into_iter().map(Into::into).collect(),
                names: model.classes().iter().map(|&class| (class, ledger.class(class).into())).collect(),
                methods: (!settings.model.is_custom()).then(|| {
                    (settings.model_for(&settings.strategy, &pool).to_string(), strategy.to_string())
                }),
            };
            Ok(Classifier { model, wrapping })
        })
    }

    /// The declared classes in their order, then the others that have an answer, sorted.
    pub(super) fn classes(&self) -> Vec<&str> {
        classes::in_order(&self.settings.classes, self.project.ledger().classes().map(|(class, _)| class))
    }

    /// Every row and column as it came, or every point of a space, with its answer if it has one, and
    /// `askless_source`. Rows that the [`certificate`](Self::certificate) covers have their frozen label. Once a
    /// rule says that the model is good enough, this is [`export_filled`](Self::export_filled).
    pub fn export(&mut self) -> Result<Table> {
        self.call(|learner| {
            let stop = learner.settings.stop.clone();
            let is_met = if stop.max_error.is_none() { learner.goal_met(&stop) } else { Ok(None) };
            learner.interrupt.check()?;
            // The answers must come out whatever has become of the model.
            let unjudged =
                |error| learner.notes.push(format!("no machine labels, since the model failed: {error}"));
            let fill = is_met.map_err(unjudged).is_ok_and(|ending| ending.is_some());
            learner.exported(fill)
        })
    }

    /// As [`export`](Self::export), with the model's label, marked `machine`, wherever there is no answer.
    pub fn export_filled(&mut self) -> Result<Table> {
        self.call(|learner| learner.exported(true))
    }

    fn exported(&mut self, fill: bool) -> Result<Table> {
        self.project.verify_pool()?;
        let (rows, table) = if self.project.is_space() {
            let rows = self.project.ledger().rows_where(|_| true);
            let table = take(self.project.pool(), &rows)?;
            (rows, table)
        } else {
            (RowId::range(0..self.rows), self.project.pool().clone())
        };
        let fill = fill && self.project.ledger().answers().len() < rows.len();
        let (mut columns, filled) = match self.settings.classify.clone() {
            Some(name) => self.class_column(name, &rows, fill)?,
            None => self.number_columns(&rows, fill)?,
        };
        let ledger = self.project.ledger();
        let source =
            |(&row, filled): (&RowId, bool)| ledger.answer(row).map(|_| GIVEN).or(filled.then_some(MACHINE));
        columns.push((SOURCE.into(), text_column(rows.iter().zip(filled).map(source))));
        if ledger.count(|standing| matches!(standing, Standing::Failed { .. })) > 0 {
            let status = |&row: &RowId| ledger.standing(row)?.status();
            columns.push((STATUS.into(), text_column(rows.iter().map(status))));
        }
        columns.extend(super::desk::credits::columns(ledger, &rows));
        let table = if self.settings.id.is_some() {
            table
        } else {
            numbered(&table, rows.iter().map(|row| row.index()))?
        };
        Ok(table.with_columns(columns)?)
    }

    /// The answer's column of a whole pool, and for each row whether the model has a label for it.
    fn class_column(&mut self, name: String, rows: &[RowId], fill: bool) -> Result<(Columns, Vec<bool>)> {
        let mut machine = Vec::new();
        if fill {
            machine = self.with_classifier(&self.project.ledger().progress(), |core, progress| {
                core.classify(progress, &core.pool().features().clone())
            })?;
        }
        let (ledger, certified) = (self.project.ledger(), self.certified_labels().unwrap_or_default());
        let is_hidden = self.is_auditing();
        let guess = |row: RowId| match ledger.standing(row) {
            Some(Standing::Pending { .. }) if is_hidden => None,
            _ => machine.get(row.index()).map(|&class| ledger.class(class)),
        };
        let frozen = |row: RowId| certified.get(row.index()).copied().flatten();
        let labels: Vec<_> =
            rows.iter().map(|&row| ledger.class_of(row).or(frozen(row)).or_else(|| guess(row))).collect();
        let filled: Vec<bool> = labels.iter().map(Option::is_some).collect();
        let unproven = filled.iter().filter(|filled| **filled).count()
            - ledger.answers().len()
            - certified.iter().flatten().count();
        let column = text_column(labels);
        if unproven > 0 && self.settings.stop.max_error.is_some() {
            self.notes.push(format!("no certificate covers {}", counted(unproven, "machine label")));
        }
        if fill {
            self.note_audit();
        }
        Ok((vec![(name, column)], filled))
    }

    /// The same for outputs. A row is the user's or the model's, never part each, and a failed one stays empty.
    fn number_columns(&mut self, rows: &[RowId], fill: bool) -> Result<(Columns, Vec<bool>)> {
        let is_open = |row: RowId| {
            let standing = self.project.ledger().standing(row);
            !matches!(standing, Some(Standing::Answered { .. } | Standing::Failed { .. }))
                && self.place(row).is_some()
        };
        let filled: Vec<bool> = rows.iter().map(|&row| fill && is_open(row)).collect();
        let open: Vec<RowId> =
            rows.iter().zip(&filled).filter(|(_, filled)| **filled).map(|(row, _)| *row).collect();
        let mut machine = Vec::new();
        if !open.is_empty() {
            machine = self.predict_numbers(&take(self.project.pool(), &open)?, &mut Vec::new())?;
        }
        let (ledger, mut columns) = (self.project.ledger(), Columns::new());
        for (at, name) in self.settings.outputs().into_iter().enumerate() {
            let given = |&row: &RowId| ledger.answer(row)?.measurement(name);
            let mut predicted =
                machine.get(at).into_iter().flatten().flatten().map(|prediction| prediction.value);
            let value =
                |(row, &filled)| if filled { predicted.next() } else { given(row).map(|given| given.value) };
            columns
                .push((name.into(), Arc::new(rows.iter().zip(&filled).map(value).collect::<Float64Array>())));
            let noises = || rows.iter().map(|row| given(row)?.noise);
            if noises().any(|noise| noise.is_some()) {
                columns.push((names::noise(name), Arc::new(noises().collect::<Float64Array>())));
            }
        }
        for level in self.settings.fidelity.iter().rev().skip(1).rev().filter(|_| !self.project.is_space()) {
            for name in self.settings.outputs() {
                let value =
                    |&row: &RowId| Some(ledger.levels().answer(row, &level.name)?.measurement(name)?.value);
                columns.push((
                    format!("{name}_{}", level.name),
                    Arc::new(rows.iter().map(value).collect::<Float64Array>()),
                ));
            }
        }
        Ok((columns, filled))
    }
}
