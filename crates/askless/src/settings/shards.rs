//! What a pool in shards cannot be asked for.

use askless_data::Table;
use toml_writer::ToTomlValue;

use super::{Function, Region, Settings};
use crate::terms::Terms;
use crate::{Error, Result};

impl Settings {
    /// Refuses all that needs every row in one place, or code that only this process has. Formulas are checked
    /// only against `rows` with the pool's columns.
    pub(crate) fn check_shards(&self, rows: Option<&Table>) -> Result<()> {
        const PROOF: &str = "a certificate keeps a label for every row";
        const CODE: &str = "code of your own does not travel to the workers";
        const COLUMNS: &str = "it names a column, which is only known where the row lies";
        let is_code = |function: &Option<Function>| {
            function.as_ref().is_some_and(|it| it.is_custom() || it.is_absent())
        };
        let region = if self.classify.is_some() { "for" } else { "region" };
        let refusals = [
            ("max-error", self.stop.max_error.is_some(), PROOF),
            ("recall", self.stop.recall.is_some(), PROOF),
            (region, !matches!(self.region, Region::Everywhere), "it compares the pool with other rows"),
            ("model", self.model.is_custom(), CODE),
            ("strategy", self.strategy.is_custom(), CODE),
            ("cost", is_code(&self.cost), CODE),
            ("value", is_code(&self.value), CODE),
        ];
        let refuse =
            |key, reason| Err(Error::setting(key, format!("a pool in shards cannot have this: {reason}")));
        if let Some((key, _, reason)) = refusals.into_iter().find(|(_, is_given, _)| *is_given) {
            return refuse(key, reason);
        }
        if rows.is_none() {
            return Ok(());
        }
        // What binds with the columns, and not without them, names one.
        let bound = Terms::new(self, rows)?;
        match Terms::new(self, None) {
            Err(Error::Setting { key, .. }) => refuse(key, COLUMNS),
            Ok(terms) if terms.reported_cost != bound.reported_cost => refuse("cost", COLUMNS),
            other => other.map(drop),
        }
    }

    /// What a worker needs of them, for [`from_toml`](Self::from_toml).
    pub(crate) fn for_workers(&self) -> String {
        Self { test: None, shards: None, ..self.clone() }.to_toml(&[])
    }

    pub(super) fn shards_to_toml(&self) -> String {
        let line = |folder: &std::path::Path| {
            let folder = folder.display().to_string().to_toml_value();
            format!("# The folder of the pool's shards. Change it if they move.\nshards = {folder}\n\n")
        };
        self.shards.as_ref().map(|shards| line(&shards.folder)).unwrap_or_default()
    }
}
