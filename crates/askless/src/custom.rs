//! For a model or a score of your own.
//!
//! Implement [`Estimator`](crate::core::Estimator) or [`Score`](crate::core::Score), and pass it to
//! [`Model::custom`](crate::Method::custom) or [`Strategy::custom`](crate::Method::custom). Those traits
//! speak of features and class numbers; the functions here give the rows and names behind them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use askless_core::{Features, RowId, Tile, Training};
use askless_data::{Encoder, Reading, Role, Table};

use crate::ids::take;
use crate::settings::finder;
use crate::{Result, Settings};

/// What features were made from.
struct Origin {
    rows: Table,
    answers: RwLock<HashMap<RowId, String>>,
    /// The classes that a version space knows before any answer.
    declared: OnceLock<Vec<String>>,
}

/// A tile's rows as they came: without the id, and without columns that are ignored although they vary.
pub fn rows(tile: Tile<'_>) -> Result<Table> {
    take(&origin(tile.features)?.rows, tile.rows)
}

/// The name of each class, in the order of its number in `training`.
pub fn classes(training: &Training<'_>) -> Result<Vec<String>> {
    let answers = origin(training.pool.features())?.answers.read().unwrap_or_else(PoisonError::into_inner);
    let mut names = declared(training);
    names.resize(training.class_count, String::new());
    for (row, &class) in training.rows.iter().zip(training.classes) {
        names[class as usize].clone_from(answers.get(row).ok_or(askless_core::Error::NoAnswers)?);
    }
    Ok(names)
}

pub(crate) fn declared(training: &Training<'_>) -> Vec<String> {
    origin(training.pool.features())
        .ok()
        .and_then(|origin| origin.declared.get().cloned())
        .unwrap_or_default()
}

/// Tells [`classes`] the names of those that may have no answer.
pub(crate) fn declare(features: &Features, classes: &[String]) {
    if let Ok(origin) = origin(features) {
        origin.declared.get_or_init(|| classes.into());
    }
}

fn origin(features: &Features) -> askless_core::Result<&Origin> {
    let origin = features.origin().and_then(|origin| origin.downcast_ref());
    origin
        .ok_or_else(|| askless_core::Error::Shape("these features were not made for a custom method".into()))
}

/// Whether any of the settings' methods is the caller's own.
pub(crate) fn wanted(settings: &Settings) -> bool {
    settings.model.is_custom() || settings.strategy.is_custom()
}

/// Ties features to the table that `encoder` made them from.
pub(crate) fn attach(features: Features, encoder: &Encoder, table: &Table) -> Result<Features> {
    Ok(with_rows(features, shown(encoder.readings(), table)?))
}

/// Ties features to the rows that a method of the caller's own is to see.
pub(crate) fn with_rows(features: Features, rows: Table) -> Features {
    features.with_origin(Arc::new(Origin { rows, answers: RwLock::default(), declared: OnceLock::new() }))
}

/// The table's columns that a model may see, with the pool's names and order.
fn shown(readings: &[Reading], table: &Table) -> Result<Table> {
    let find = finder(table);
    let by_name = readings.iter().any(|reading| find(&reading.name).is_some());
    let columns: Vec<(&String, usize)> = (readings.iter().enumerate())
        .filter(|(_, reading)| reading.role != Role::Ignored || reading.provisional)
        .filter_map(|(at, reading)| Some((&reading.name, if by_name { find(&reading.name)? } else { at })))
        .collect();
    let whole_matrix = by_name && columns.len() == table.width() && table.take(&[])?.to_matrix()?.is_some();
    // A sparse matrix has one reading for all its columns, so neither names nor positions match.
    if whole_matrix || !by_name && readings.len() != table.width() {
        return Ok(table.clone());
    }
    let arrays = columns.into_iter().map(|(name, column)| Ok((name.clone(), table.array(column)?)));
    Ok(Table::from_columns(table.source(), arrays.collect::<Result<_>>()?)?)
}

/// Tells [`classes`] the answers of these features' rows, if they have been attached.
pub(crate) fn label<'a>(features: &Features, answers: impl Iterator<Item = (RowId, &'a str)>) {
    if let Ok(origin) = origin(features) {
        let answers = answers.map(|(row, class)| (row, class.into())).collect();
        *origin.answers.write().unwrap_or_else(PoisonError::into_inner) = answers;
    }
}
