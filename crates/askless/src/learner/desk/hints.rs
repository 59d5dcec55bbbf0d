//! What the model makes of a question, to show beside it.

use std::collections::HashMap;

use askless_core::{Features, Predictions, Progress, RowId};
use serde::Serialize;
use utoipa::ToSchema;

use super::card::Piece;
use super::words;
use crate::encoding::Encoding;
use crate::ids::take;
use crate::{Learner, Result, Role};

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
    /// Each text, by its column, with the words that sway the model.
    pub pieces: HashMap<String, Vec<Piece>>,
}

impl Learner {
    /// Hints for these rows, from the model of `progress`. There are none until it knows two classes.
    pub(super) fn hints(&mut self, progress: &Progress, rows: &[RowId]) -> Result<Vec<(RowId, Hint)>> {
        let is_informed = progress.answers.iter().any(|answer| answer.class != progress.answers[0].class);
        // The caller's own model reads the rows themselves, and copies of their features have none.
        if rows.is_empty()
            || !is_informed
            || self.settings.model.is_custom()
            || self.project.is_space()
            || self.project.ledger().is_frozen()
        {
            return Ok(Vec::new());
        }
        let Encoding { encoder, pool } = self.encoding()?;
        let table = take(self.project.pool(), rows)?;
        let is_text = |column: &usize| self.settings.columns.get(&table.name(*column)) == Some(&Role::Text);
        let columns: Vec<usize> = (0..table.width()).filter(is_text).collect();
        let cells =
            columns.iter().map(|&column| table.text(column)).collect::<askless_data::Result<Vec<_>>>()?;
        let mut hints = Vec::new();
        let predictions = self.predict_rows(progress, rows)?;
        for (at, &row) in rows.iter().enumerate() {
            let texts: Vec<&str> = cells.iter().map(|cells| cells.get(at)).collect();
            let predict = |copies: &Features| self.predict_features(progress, copies);
            let pieces = words::marked((&encoder, pool.features(), row), &texts, progress.wanted, predict)?;
            let pieces = columns.iter().map(|&column| table.name(column)).zip(pieces).collect();
            hints.push((row, Hint { guesses: self.guesses(&predictions, at), pieces }));
        }
        Ok(hints)
    }

    fn guesses(&self, predictions: &Predictions, at: usize) -> Vec<Guess> {
        let mut ranked: Vec<_> = predictions.classes().iter().zip(predictions.probabilities(at)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(a.1));
        let guess =
            |(&class, &probability)| Guess { class: self.project.ledger().class(class).into(), probability };
        ranked.into_iter().take(GUESSES).map(guess).collect()
    }
}
