//! How much of what a search wants it has found.

use askless_core::RowId;
use askless_core::regression::Places;
use askless_core::stop::{Estimate, HitRate};
use serde::Serialize;

use crate::learner::Learner;
use crate::learner::audit::sample;
use crate::{Prediction, Result};

/// The share of the pool's hits that have been found. It is an estimate; the certificate is the bound.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recall {
    /// The answers that are hits.
    pub found: usize,
    /// The hits among the rows with no answer.
    pub unfound: Estimate,
    /// The best guess of the share.
    pub estimate: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Learner {
    /// A search's recall, once it has a hit and a miss.
    pub(super) fn recall(&mut self) -> Result<Option<Recall>> {
        let (found, ledger) = (self.hits_found(), self.project.ledger());
        if found == 0 || found == ledger.answers().len() {
            return Ok(None);
        }
        let rows = self.unanswered_rows();
        let (probabilities, rate) = self.hit_probabilities(&sample(&rows))?;
        let unfound = rate.count(&probabilities, rows.len());
        let [estimate, low, high] = [unfound.estimate, unfound.high, unfound.low]
            .map(|unfound| found as f64 / (found as f64 + unfound));
        Ok(Some(Recall { found, unfound, estimate, low, high }))
    }

    /// Each row's chance of being a hit. One must have been found.
    pub(in crate::learner) fn hit_risks(&mut self, rows: &[RowId]) -> Result<Vec<f32>> {
        let (probabilities, rate) = self.hit_probabilities(rows)?;
        Ok(probabilities.into_iter().map(|probability| rate.chance(probability)).collect())
    }

    fn hit_probabilities(&mut self, rows: &[RowId]) -> Result<(Vec<f32>, HitRate)> {
        if self.settings.classify.is_some() {
            let progress = self.classified();
            return self.with_classifier(&progress, |core, progress| core.hits(progress, rows));
        }
        let find = self.settings.find.clone();
        let is_hit = |value: f64| find.as_ref().is_some_and(|find| find.wants_value(value));
        let chance = |prediction: &Prediction| {
            prediction.exceeds.map_or(0.0, |above| if is_hit(f64::INFINITY) { above } else { 1.0 - above })
                as f32
        };
        let past: Vec<_> =
            self.replayed()?.iter().map(|it| (chance(&it.prediction), is_hit(it.value))).collect();
        let (progress, places) =
            (self.measured(&[]), Places::Rows(self.encoding()?.pool.features().gather(rows)));
        let predictions = self.with_regressor(|core| core.predict(&progress, &places))?;
        Ok((predictions.iter().flatten().flatten().map(chance).collect(), HitRate::new(&past)))
    }
}
