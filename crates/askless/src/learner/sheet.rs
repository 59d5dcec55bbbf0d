//! Questions as a table to fill in, and the care that a filled one is not written over.

use std::path::Path;
use std::sync::Arc;

use askless_core::RowId;
use askless_data::arrow_array::{Float32Array, Int64Array};
use askless_data::{Table, text_column};

use super::{Learner, Question};
use crate::names::{self, FIDELITY, MACHINE, REASON, ROW_ID, SCORE, SOURCE};
use crate::project::Standing;
use crate::{Error, Files, Result, Settings, in_threads};

/// Nobody fills in a file of more bytes, and reading it could take more memory than the verb itself.
const LARGEST_SHEET: u64 = 256 << 20;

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
        let Some(sheet) = self.sheet_at(path)? else { return Ok(()) };
        match self.call(|learner| learner.first_untold(&sheet))? {
            Some(line) => Err(Error::UntoldAnswer { place: sheet.place(line) }),
            None => Ok(()),
        }
    }

    /// The table in a file, if that could hold someone's answers.
    fn sheet_at(&self, path: &Path) -> Result<Option<Table>> {
        if path == "-" || !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SHEET) {
            return Ok(None);
        }
        let was_sheet =
            || std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(REASON));
        let table = match Files::default().read(path, Some(&self.settings)) {
            Ok(table) => table,
            Err(cause) if was_sheet() => return Err(Error::UnreadableSheet { cause: cause.to_string() }),
            Err(_) => return Ok(None),
        };
        // Earlier predictions repeat whatever answers their rows came with.
        let is_predicted = |name| table.find(&names::predicted(name)).is_some();
        let is_sheet = table.find(REASON).is_some() || !self.settings.outputs().into_iter().any(is_predicted);
        Ok(is_sheet.then_some(table))
    }

    /// The first line with an answer for a row that has none, or with a review's suggestion in place of its own.
    fn first_untold(&mut self, sheet: &Table) -> Result<Option<usize>> {
        let text = |name: &str| sheet.find(name).map(|column| sheet.text(column)).transpose();
        let (Some(ids), sources) = (text(self.settings.id_column())?, text(SOURCE)?) else { return Ok(None) };
        let mut answers = Vec::new();
        for name in self.settings.outputs() {
            answers.extend(text(name)?);
        }
        let suggested = self.settings.classify.as_ref().map(|name| text(&names::suggested(name)));
        let suggested = suggested.transpose()?.flatten();
        let is_filled = |&line: &usize| {
            answers.iter().any(|cells| !cells.get(line).trim().is_empty())
                && sources.as_ref().is_none_or(|cells| cells.get(line) != MACHINE)
        };
        let lines: Vec<usize> = (0..sheet.rows()).filter(is_filled).collect();
        if lines.is_empty() {
            return Ok(None);
        }
        let rows = self.ids()?.find(&lines.iter().map(|&line| ids.get(line)).collect::<Vec<_>>())?;
        let (ledger, levels) = (self.project.ledger(), self.project.ledger().levels());
        let is_untold = |line: usize, row: RowId| match ledger.standing(row) {
            Some(Standing::Answered { .. }) => suggested.as_ref().is_some_and(|cells| {
                answers[0].get(line).trim() == cells.get(line)
                    && ledger.class_of(row) != Some(cells.get(line))
            }),
            Some(Standing::Failed { .. }) => false,
            _ => levels.asked_at(row).is_none_or(|level| levels.answer(row, level).is_none()),
        };
        let mut found = lines.into_iter().zip(rows);
        Ok(found.find(|&(line, row)| row.is_some_and(|row| is_untold(line, row))).map(|(line, _)| line))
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
