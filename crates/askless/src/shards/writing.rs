//! A shard with its predictions or its labels, written by the worker that has it.

use askless_data::{Encoded, Table, text_column};

use super::Shard;
use super::message::{Recipe, Snapshot};
use super::worker::Visit;
use crate::learner::numbered;
use crate::names::{self, MACHINE, SOURCE};
use crate::{Error, Predictions, Result};

impl Visit<'_> {
    pub fn predict(&self, recipe: &Recipe, model: &Snapshot) -> Result<Vec<String>> {
        let (rows, Encoded { features, notes }) = match &self.errand.shard {
            Some(shard) => (
                shard.read(&self.errand.path)?,
                Encoded { features: self.features(recipe)?, notes: Vec::new() },
            ),
            None => {
                let rows = Shard::inspect(&self.errand.path)?.1;
                recipe.encoder.encode(&rows).map(|encoded| (rows, encoded))?
            }
        };
        let predictions = self.with_model(recipe, model, |it| it.predict(self.settings, model, features))?;
        self.write(&predictions.beside(&rows)?).map(|()| notes)
    }

    /// The rows that the project holds have their cells in `held`. The others are blank, or the model's.
    pub fn export(
        &self,
        filling: Option<&(Recipe, Snapshot)>,
        (held, positions): (&Table, &[u32]),
        is_numbered: bool,
    ) -> Result<Vec<String>> {
        let (own, mut rows) = (self.shard()?.positions(), self.inputs()?);
        let others = match filling {
            Some((recipe, model)) => {
                let features = self.features(recipe)?;
                self.labels(
                    &self.with_model(recipe, model, |it| it.predict(self.settings, model, features))?,
                )?
            }
            None => self.blank()?,
        };
        let mut lines = Vec::from_iter(held.rows()..held.rows() + rows.rows());
        for (line, position) in positions.iter().enumerate().filter(|(_, at)| own.contains(at)) {
            lines[(position - own.start) as usize] = line;
        }
        let added = Table::concat(&[held.clone(), others])?.take(&lines)?;
        let columns = (0..added.width()).map(|column| Ok((added.name(column), added.array(column)?)));
        if is_numbered {
            rows = numbered(&rows, own.map(|position| position as usize))?;
        }
        self.write(&rows.with_columns(columns.collect::<Result<_>>()?)?).map(|()| Vec::new())
    }

    /// Predictions as answers that are marked as the machine's.
    fn labels(&self, predictions: &Predictions) -> Result<Table> {
        let (blank, outputs) = (self.blank()?, self.settings.outputs());
        let as_answer = |(name, cells): (String, _)| {
            outputs
                .iter()
                .find(|output| names::predicted(output) == name)
                .map(|output| (output.to_string(), cells))
        };
        let source = (SOURCE.into(), text_column(std::iter::repeat_n(Some(MACHINE), blank.rows())));
        Ok(blank.with_columns(
            predictions.columns().into_iter().filter_map(as_answer).chain([source]).collect(),
        )?)
    }

    fn write(&self, table: &Table) -> Result<()> {
        let path = &self.errand.output;
        path.parent()
            .map_or(Ok(()), |folder| std::fs::create_dir_all(folder).map_err(Error::file(folder)))?;
        crate::write(table, path)
    }
}
