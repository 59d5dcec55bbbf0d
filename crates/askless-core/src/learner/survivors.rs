//! What is left of a version space.

use super::{History, Learner};
use crate::{Ability, Progress, Result, Survivors};

/// Rows of a larger pool on which the survivors are compared.
const SAMPLE: usize = 1 << 16;
/// A row is in dispute while more than this share of the survivors dissent.
const DISSENT: f32 = 2e-3;

impl Learner {
    /// If the model is a version space: what is left of it, and the share of the pool on which that disagrees.
    pub fn survivors(&mut self, progress: &Progress) -> Result<Option<(Survivors, f64)>> {
        let history = History::new(progress, self.pool.rows())?;
        if history.names.len() < 2 || !self.estimator.abilities().contains(&Ability::Survivors) {
            return Ok(None);
        }
        self.refresh(&history)?;
        let rows = self.sample(self.pool.rows(), SAMPLE);
        let chances = self.chances(self.pool.tile(&rows))?;
        let disputed = (0..rows.len()).filter(|&at| chances.largest(at).1 < 1.0 - DISSENT).count();
        Ok(self.model()?.survivors().map(|survivors| (survivors, disputed as f64 / rows.len() as f64)))
    }
}
