//! What the model makes of a question, to show beside it.

use askless_core::{Progress, RowId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Learner, Result};

/// How many classes are suggested for a row.
const GUESSES: usize = 5;

/// A class that the model thinks likely.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Guess {
    /// The class.
    pub class: String,
    /// Its probability.
    pub probability: f32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Hint {
    /// The likeliest first.
    pub guesses: Vec<Guess>,
}

impl Learner {
    /// Hints for these rows, from the model of `progress`. There are none until it knows two classes.
    pub(super) fn hints(&mut self, progress: &Progress, rows: &[RowId]) -> Result<Vec<(RowId, Hint)>> {
        let is_informed = progress.answers.iter().any(|answer| answer.class != progress.answers[0].class);
        if rows.is_empty() || !is_informed || super::is_blind(self.project.ledger()) {
            return Ok(Vec::new());
        }
        let features = self.encoding()?.pool.features().gather(rows);
        let predictions =
            self.with_classifier(progress, |core, progress| core.predict(progress, &features))?;
        let hint = |(at, &row): (usize, &RowId)| (row, Hint { guesses: self.guesses(&predictions, at) });
        Ok(rows.iter().enumerate().map(hint).collect())
    }

    pub(super) fn guesses(&self, predictions: &askless_core::Predictions, at: usize) -> Vec<Guess> {
        let mut ranked: Vec<_> = predictions.classes().iter().zip(predictions.probabilities(at)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(a.1));
        let guess =
            |(&class, &probability)| Guess { class: self.project.ledger().class(class).into(), probability };
        ranked.into_iter().take(GUESSES).map(guess).collect()
    }
}
