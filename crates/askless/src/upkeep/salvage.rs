//! The answers of a project that does not open.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use askless_core::RowId;
use askless_data::arrow_array::{ArrayRef, Float64Array, Int64Array};
use askless_data::{Table, text_column};

use super::check::read_whole;
use super::setting;
use crate::desk::credits;
use crate::names::{self, GIVEN, ROW_ID, SOURCE, STATUS};
use crate::project::{Answered, Folder, Ledger, Part, Standing, Survey};
use crate::wording::counted;
use crate::{Error, Find, Result, in_threads};

/// What messages call the table.
const ROWS: &str = "the salvaged rows";

type Columns = Vec<(String, ArrayRef)>;

/// What [`salvage`] could read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Salvage {
    /// The rows with their answers, as [`export`](crate::Learner::export) lays them out, but with no machine labels.
    pub table: Table,
    /// What is missing from it, or may be wrong. If nothing is said, every row and answer is there.
    pub losses: Vec<String>,
}

/// All that can be read of the project in the folder `path`. It needs no model and no `askless.toml`.
///
/// Where a part of the pool is lost, its answers still come, each with its id. Acts of the log that cannot be
/// read are passed over.
pub fn salvage(path: impl AsRef<Path>) -> Result<Salvage> {
    let path = path.as_ref();
    in_threads(|| {
        let folder = Folder::open(path)?;
        let survey = Survey::of(&folder)?;
        let (ledger, toml) = (&survey.ledger, survey.settings.as_deref().unwrap_or_default());
        let doubt = |problem| format!("answers may be missing or wrong, since in {} {problem}", Folder::LOG);
        let mut losses: Vec<String> = survey.problems.iter().map(doubt).collect();
        let (rows, table) = match ledger.parts() {
            0 if ledger.is_stream() => (RowId::range(0..ledger.rows()), ledger.passage().rows()?),
            0 => points(ledger)?,
            _ => pool(&folder, &survey, setting(toml, "id").as_deref(), &mut losses)?,
        };
        let sought = || Some(setting(toml, "find")?.parse::<Find>().ok()?.name);
        let columns = answers(ledger, &rows, setting(toml, "classify").or_else(sought));
        Ok(Salvage { table: table.with_columns(columns)?, losses })
    })
}

fn positions(rows: &[RowId]) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.0.into())))
}

fn points(ledger: &Ledger) -> Result<(Vec<RowId>, Table)> {
    let rows = ledger.rows_where(|_| true);
    let inputs: BTreeSet<&String> = ledger.points().iter().flat_map(|point| point.keys()).collect();
    let cells =
        |input: &String| text_column(rows.iter().map(|row| ledger.points().get(row.index())?.get(input)));
    let columns = inputs.into_iter().map(|input| (input.clone(), cells(input)));
    let columns = [(ROW_ID.into(), positions(&rows))].into_iter().chain(columns).collect();
    Ok((rows, Table::from_columns(ROWS, columns)?))
}

/// The rows of each part that can be read, and of the others the answered ones, by their id alone.
fn pool(
    folder: &Folder,
    survey: &Survey,
    id: Option<&str>,
    losses: &mut Vec<String>,
) -> Result<(Vec<RowId>, Table)> {
    let answered: BTreeSet<RowId> = every_answer(&survey.ledger).map(|(_, answer)| answer.row).collect();
    let bare = |rows: &[RowId]| {
        let ids = text_column(rows.iter().map(|row| survey.names.get(row)));
        Table::from_columns(ROWS, vec![(id.unwrap_or(ROW_ID).into(), ids)])
    };
    let (mut rows, mut tables, mut is_named) = (Vec::new(), Vec::new(), id.is_some());
    for part in survey.ledger.each_part() {
        if let Some(table) = cells(folder, part, losses)? {
            rows.extend(RowId::range(part.rows.clone()));
            tables.push(table);
        } else {
            let own = Vec::from_iter(answered.iter().copied().filter(|row| part.rows.contains(&row.index())));
            is_named &= own.iter().all(|row| survey.names.contains_key(row));
            tables.push(bare(&own)?);
            rows.extend(own);
        }
    }
    let Ok(table) = Table::concat(&tables) else {
        // A matrix can have no empty rows.
        losses.push("the other parts' cells are left out too".into());
        let rows = Vec::from_iter(answered);
        let table = bare(&rows)?.with_first_column(ROW_ID, positions(&rows))?;
        return Ok((rows, table));
    };
    let table = if is_named { table } else { table.with_first_column(ROW_ID, positions(&rows))? };
    Ok((rows, table))
}

/// A part's rows, unless they cannot be read.
fn cells(folder: &Folder, part: &Part, losses: &mut Vec<String>) -> Result<Option<Table>> {
    let cause = match part.verify(folder) {
        Ok(()) => return part.open(folder).map(Some),
        Err(Error::Damaged { cause, .. }) => cause,
        Err(other) => other.to_string(),
    };
    let table = part.open(folder).ok().and_then(|table| read_whole(&table).ok());
    let (name, rows) = (Folder::part_name(part.number), counted(part.rows.len(), "row"));
    losses.push(match table {
        Some(_) => format!("{name}: {cause}, so some cells of its {rows} may be wrong"),
        None => {
            format!("{name}: {cause}, so of its {rows} only the answered ones are here, without their cells")
        }
    });
    Ok(table)
}

/// The answers in force, each with its level if that is a cheap one.
fn every_answer(ledger: &Ledger) -> impl Iterator<Item = (Option<&str>, &Answered)> {
    let cheap = ledger.levels().answers.iter().map(|rough| (Some(rough.level.as_str()), &rough.answered));
    ledger.answers().iter().map(|answer| (None, answer)).chain(cheap)
}

/// A column for the classes, or for each output and level that the log has; then those about the answers.
fn answers(ledger: &Ledger, rows: &[RowId], classify: Option<String>) -> Columns {
    let (mut columns, mut seen) = (Columns::new(), HashSet::new());
    if let Some(name) = classify.or_else(|| ledger.classes().next().map(|_| "class".into())) {
        columns.push((name, text_column(rows.iter().map(|&row| ledger.class_of(row)))));
    }
    let outputs = every_answer(ledger)
        .flat_map(|(level, answer)| answer.measurements.iter().map(move |it| (level, it.output.as_str())));
    for (level, output) in outputs.filter(|column| seen.insert(*column)) {
        let answer =
            |row| level.map_or_else(|| ledger.answer(row), |level| ledger.levels().answer(row, level));
        let measured = || rows.iter().map(|&row| answer(row)?.measurement(output));
        let name = level.map_or_else(|| output.into(), |level| format!("{output}_{level}"));
        let noises: Float64Array = measured().map(|it| it?.noise).collect();
        columns
            .push((name.clone(), Arc::new(measured().map(|it| Some(it?.value)).collect::<Float64Array>())));
        if noises.iter().any(|noise| noise.is_some()) {
            columns.push((names::noise(&name), Arc::new(noises)));
        }
    }
    columns.push((SOURCE.into(), text_column(rows.iter().map(|&row| ledger.answer(row).map(|_| GIVEN)))));
    let statuses = || rows.iter().map(|&row| ledger.standing(row).and_then(Standing::status));
    if statuses().any(|status| status.is_some()) {
        columns.push((STATUS.into(), text_column(statuses())));
    }
    columns.extend(credits::columns(ledger, rows));
    columns
}
