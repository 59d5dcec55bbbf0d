//! Questions as a table to fill in, and the care that a filled one is not written over.

use std::path::Path;
use std::sync::Arc;

use askless_core::RowId;
use askless_data::arrow_array::{Float32Array, Int64Array};
use askless_data::{Table, text_column};

use super::{Learner, Question};
use crate::names::{FIDELITY, REASON, ROW_ID, SCORE};
use crate::project::Standing;
use crate::{Error, Files, Result, Settings, in_threads};

impl Learner {
    /// The questions as a table to fill in: the id, the row, an empty answer, the reason and the score.
    pub fn sheet(&self, questions: &[Question]) -> Result<Table> {
        let (pool, settings) = (self.project.pool(), &self.settings);
        in_threads(|| {
            let sheet = rows_of(pool, settings, questions)?;
            let empty = || text_column(questions.iter().map(|_| None::<&str>));
            let mut columns: Vec<_> =
                settings.outputs().into_iter().map(|name| (name.into(), empty())).collect();
            let scores: Float32Array = questions.iter().map(|question| question.score).collect();
            columns
                .push((REASON.into(), text_column(questions.iter().map(|question| Some(&question.reason)))));
            columns.push((SCORE.into(), Arc::new(scores)));
            Ok(sheet.with_columns(columns)?)
        })
    }

    /// Checks, before the work is done, that a table can be written to `path` and would not replace a sheet that has
    /// been filled in but not told.
    pub fn check_sheet_path(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        askless_data::check_output(path)?;
        let is_sheet =
            || std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(REASON));
        let sheet = match (path != "-" && path.is_file())
            .then(|| Files::default().read(path, Some(&self.settings)))
        {
            Some(Ok(sheet)) => sheet,
            Some(Err(cause)) if is_sheet() => {
                return Err(Error::UnreadableSheet { cause: cause.to_string() });
            }
            _ => return Ok(()),
        };
        let Some(ids) = sheet.find(self.settings.id_column()) else { return Ok(()) };
        // Earlier predictions repeat whatever answers their rows came with.
        let is_predicted = |name| sheet.find(&crate::names::predicted(name)).is_some();
        if sheet.find(REASON).is_none() && self.settings.outputs().into_iter().any(is_predicted) {
            return Ok(());
        }
        let sources = sheet.find(crate::names::SOURCE).map(|column| sheet.text(column)).transpose()?;
        let by_machine =
            |line| sources.as_ref().is_some_and(|cells| cells.get(line) == crate::names::MACHINE);
        self.call(|learner| {
            let columns = learner.settings.outputs().into_iter().filter_map(|name| sheet.find(name));
            let answers =
                columns.map(|column| sheet.text(column)).collect::<askless_data::Result<Vec<_>>>()?;
            let rows = learner.ids()?.find(&sheet.text(ids)?.iter().collect::<Vec<_>>())?;
            let is_open = |row| {
                let standing = learner.project.ledger().standing(row);
                let levels = learner.project.ledger().levels();
                let is_told_cheaply =
                    || levels.asked_at(row).is_some_and(|level| levels.answer(row, level).is_some());
                !matches!(standing, Some(Standing::Answered { .. } | Standing::Failed { .. }))
                    && !is_told_cheaply()
            };
            let untold = |(line, row): (usize, Option<RowId>)| {
                row.is_some_and(is_open)
                    && !by_machine(line)
                    && answers.iter().any(|cells| !cells.get(line).trim().is_empty())
            };
            let first = rows.into_iter().enumerate().position(untold);
            first.map_or(Ok(()), |row| Err(Error::UntoldAnswer { place: sheet.place(row) }))
        })
    }
}

/// The questions' rows, with their id first.
pub(super) fn rows_of(pool: &Table, settings: &Settings, questions: &[Question]) -> Result<Table> {
    let rows =
        with_ids(pool, settings, &questions.iter().map(|question| question.position).collect::<Vec<_>>())?;
    if settings.fidelity.is_empty() || !settings.inputs.is_empty() {
        return Ok(rows);
    }
    let levels = text_column(questions.iter().map(|question| question.fidelity.as_ref()));
    Ok(rows.with_columns(vec![(FIDELITY.into(), levels)])?)
}

/// The rows at these positions, with their id first.
pub(super) fn with_ids(pool: &Table, settings: &Settings, positions: &[usize]) -> Result<Table> {
    let rows = pool.take(positions)?;
    match &settings.id {
        Some(id) => Ok(rows.with_first_column(id, rows.array(rows.require(id)?)?)?),
        None => numbered(&rows, positions.iter().copied()),
    }
}

/// The table with a first column of its rows' positions in the pool.
pub(super) fn numbered(rows: &Table, positions: impl Iterator<Item = usize>) -> Result<Table> {
    Ok(rows
        .with_first_column(ROW_ID, Arc::new(Int64Array::from_iter_values(positions.map(|row| row as i64))))?)
}
