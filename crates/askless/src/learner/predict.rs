//! Predictions for new rows.

use askless_core::regression::{Places, Prediction};
use askless_core::{Features, RowId};
use askless_data::{Encoded, Spool, Table};

use super::{Learner, numbers};
use crate::classifier::Wrapping;
use crate::encoding::encode_rows;
use crate::{Classifier, Predictions, Result, Strategy, classes};

/// Features and probabilities that are on the heap at a time.
const BAND_CELLS: usize = 1 << 21;

impl Learner {
    /// Predicts each row's class or outputs. Columns are matched by name. This works from the first answer on.
    pub fn predict(&mut self, rows: &Table) -> Result<Predictions> {
        self.call(|learner| {
            learner.note_audit();
            learner.predictions(rows)
        })
    }

    /// The rows with their predictions [beside](Predictions::beside) them, and their notes among the learner's.
    /// In a project's folder, this holds only a band of the rows on the heap at a time.
    pub fn predict_table(&mut self, rows: &Table) -> Result<Table> {
        self.call(|learner| {
            learner.note_audit();
            // The caller's own model reads the rows themselves, and copies of their features have none.
            if learner.project.ledger().parts() == 0 || learner.settings.model.is_custom() {
                let predictions = learner.predictions(rows)?;
                learner.notes.extend_from_slice(predictions.notes());
                return predictions.beside(rows);
            }
            let Encoded { features, mut notes } = learner.features_of(rows)?;
            let band = (BAND_CELLS / learner.prediction_width()?).max(1 << 12);
            let mut spool = Spool::new(learner.settings.scratch.as_deref());
            for start in (0..rows.rows().max(1)).step_by(band) {
                let some = features.gather(&RowId::range(start..rows.rows().min(start + band)));
                let predictions = learner.predictions_from(some, std::mem::take(&mut notes))?;
                learner.notes.extend(predictions.notes().iter().filter(|_| start == 0).cloned());
                spool.push(&Table::from_columns(rows.source(), predictions.columns())?)?;
            }
            Ok(rows.beside(&spool.finish()?)?)
        })
    }

    pub(super) fn predictions(&mut self, rows: &Table) -> Result<Predictions> {
        if self.is_featureless_stream() {
            return self.plain_predictions(rows.rows());
        } else if self.settings.classify.is_none() {
            let mut notes = Vec::new();
            let outputs = self.predict_numbers(rows, &mut notes)?;
            return Ok(Predictions::of_numbers(&self.settings, rows.rows(), outputs, notes));
        }
        let Encoded { features, notes } = self.features_of(rows)?;
        self.predictions_from(features, notes)
    }

    fn features_of(&mut self, rows: &Table) -> Result<Encoded> {
        self.engine()?;
        match self.project.is_space() {
            true => self.point_features(rows),
            false => encode_rows(&self.encoding()?.encoder, rows, &self.settings),
        }
    }

    fn predictions_from(&mut self, features: Features, notes: Vec<String>) -> Result<Predictions> {
        let Some(name) = self.settings.classify.clone() else {
            let (rows, outputs) = (features.rows(), self.numbers_at(&Places::Rows(features))?);
            return Ok(Predictions::of_numbers(&self.settings, rows, outputs, notes));
        };
        let progress = self.project.ledger().progress();
        let predictions =
            self.with_classifier(&progress, |core, progress| core.predict(progress, &features))?;
        let named = |class| self.project.ledger().class(class);
        Ok(Predictions::new(&name, &self.classes(), named, &predictions, notes))
    }

    pub(super) fn predict_numbers(
        &mut self,
        rows: &Table,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<Vec<Prediction>>>> {
        let encoding = self.engine()?.encoding.clone();
        self.numbers_at(&numbers::places(&self.settings, encoding.as_ref(), rows, notes)?)
    }

    pub(super) fn numbers_at(&mut self, places: &Places) -> Result<Vec<Option<Vec<Prediction>>>> {
        let progress = self.measured(&[]);
        self.with_regressor(|core| core.predict(&progress, places))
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
}
