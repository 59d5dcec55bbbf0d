//! Sobol indices: how much each input of a space, or each column of a pool, matters to each output.

use askless_core::regression::{Places, Sensitivity};
use askless_data::{Role, Table};

use crate::Result;
use crate::learner::{Learner, Sobol, numbers};

/// A pool with more plain columns has no indices.
const MOST_COLUMNS: usize = 40;
const PAIRS: usize = 1024;

impl Learner {
    /// For each output, each input's indices if it has any.
    pub(super) fn sobol(&mut self) -> Result<Vec<Vec<Sobol>>> {
        let progress = self.measured(&[]);
        let (names, indices): (Vec<String>, _) = if self.project.is_space() {
            let names = self.settings.inputs.iter().map(|input| input.name.clone()).collect();
            (names, self.with_regressor(|core| core.sensitivity(&progress))?)
        } else {
            let names: Vec<String> = self.plain_columns()?.into_iter().map(|column| column.0).collect();
            if names.is_empty() {
                return Ok(Vec::new());
            }
            let samples = self.mixtures(&names)?;
            (names, self.with_regressor(|core| core.sensitivity_of(&progress, &samples))?)
        };
        let named = |(input, Sensitivity { first_order, total }): (&String, Sensitivity)| Sobol {
            input: input.clone(),
            first_order,
            total,
        };
        Ok(indices
            .into_iter()
            .map(|found| names.iter().zip(found.unwrap_or_default()).map(named).collect())
            .collect())
    }

    /// The columns that a pool's model sees, if they are few, and all numbers, dates or categories.
    pub(in crate::learner) fn plain_columns(&mut self) -> Result<Vec<(String, Role)>> {
        let encoder = self.encoding()?.encoder;
        let used = encoder.readings().iter().filter(|reading| reading.role != Role::Ignored);
        let columns: Vec<_> = used.map(|reading| (reading.name.clone(), reading.role)).collect();
        let is_plain = |(name, role): &(String, Role)| {
            matches!(role, Role::Number | Role::Category | Role::Date)
                && self.project.pool().find(name).is_some()
        };
        Ok(if columns.len() <= MOST_COLUMNS && columns.iter().all(is_plain) { columns } else { Vec::new() })
    }

    /// Two samples of the pool's rows, then the first with each column in turn from the second.
    fn mixtures(&mut self, columns: &[String]) -> Result<Vec<Places>> {
        let (encoding, pool) = (self.encoding()?, self.project.pool());
        // Multiples of these irrational numbers cover the pairs of rows evenly.
        let sample = |step: f64| {
            let row = |index: usize| ((index as f64 * step).fract() * pool.rows() as f64) as usize;
            pool.take(&(1..=PAIRS).map(row).collect::<Vec<_>>())
        };
        let (first, second) = (sample(0.754_877_666_246_693)?, sample(0.569_840_290_998_053)?);
        let mixed = |name: &String| first.with_column(name, second.array(second.require(name)?)?);
        let mixed = columns.iter().map(mixed).collect::<askless_data::Result<Vec<Table>>>()?;
        let places = |rows: &Table| numbers::places(&self.settings, Some(&encoding), rows, &mut Vec::new());
        [&first, &second].into_iter().chain(&mixed).map(places).collect()
    }
}
