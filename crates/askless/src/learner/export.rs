//! The pool with its labels, which are worked out a band of rows at a time.

use std::sync::Arc;

use askless_core::RowId;
use askless_core::regression::{Places, Prediction};
use askless_data::arrow_array::{ArrayRef, Float64Array, Int64Array};
use askless_data::{Spool, Table, text_column};

use super::Learner;
use super::desk::credits;
use crate::Result;
use crate::ids::take;
use crate::names::{self, GIVEN, MACHINE, ROW_ID, SOURCE, STATUS};
use crate::project::Standing;
use crate::wording::counted;

type Columns = Vec<(String, ArrayRef)>;

const BAND: usize = 1 << 15;

impl Learner {
    /// Every row and column as it came, or every point of a space, with its answer if it has one, and
    /// `askless_source`. Rows that the [`certificate`](Self::certificate) covers have their frozen label. Once a
    /// rule says that the model is good enough, this is [`export_filled`](Self::export_filled).
    ///
    /// Of a pool in shards it is the rows that have been asked or told; see [`export_shards`](Self::export_shards).
    pub fn export(&mut self) -> Result<Table> {
        self.call(|learner| {
            if learner.is_sharded() {
                return learner.export_asked(false);
            }
            let stop = learner.settings.stop.clone();
            let is_met = if stop.max_error.is_none() { learner.goal_met(&stop) } else { Ok(None) };
            learner.interrupt.check()?;
            // The answers must come out whatever has become of the model.
            let unjudged =
                |error| learner.notes.push(format!("no machine labels, since the model failed: {error}"));
            let fill = is_met.map_err(unjudged).is_ok_and(|ending| ending.is_some());
            learner.exported(fill)
        })
    }

    /// As [`export`](Self::export), with the model's label, marked `machine`, wherever there is no answer.
    pub fn export_filled(&mut self) -> Result<Table> {
        self.call(
            |learner| if learner.is_sharded() { learner.export_asked(true) } else { learner.exported(true) },
        )
    }

    pub(super) fn exported(&mut self, fill: bool) -> Result<Table> {
        self.project.verify_pool()?;
        let points = self.project.is_space().then(|| self.project.ledger().rows_where(|_| true));
        let pool = self.project.pool();
        let table = points.as_ref().map_or_else(|| Ok(pool.clone()), |points| take(pool, points))?;
        let (total, ledger) = (table.rows(), self.project.ledger());
        let fill = fill && ledger.answers().len() < total;
        let has_failures = ledger.count(|standing| matches!(standing, Standing::Failed { .. })) > 0;
        let mut machine = Vec::new();
        if fill && self.settings.classify.is_some() {
            machine = self.with_classifier(&self.project.ledger().progress(), |core, progress| {
                core.classify(progress, &core.pool().features().clone())
            })?;
            self.note_audit();
        }

        let [mut ids, mut labels] = [(); 2].map(|()| Spool::new(self.settings.scratch.as_deref()));
        let mut unproven = 0;
        for start in (0..total.max(1)).step_by(BAND) {
            self.interrupt.check()?;
            let band = start..total.min(start + BAND);
            let rows = &points
                .as_ref()
                .map_or_else(|| RowId::range(band.clone()), |points| points[band.clone()].into());
            let (mut columns, filled) = match self.settings.classify.clone() {
                Some(name) => self.class_column(name, rows, &machine, &mut unproven),
                None => self.number_columns(rows, fill)?,
            };
            let ledger = self.project.ledger();
            let source = |(&row, filled): (&RowId, bool)| {
                ledger.answer(row).map(|_| GIVEN).or(filled.then_some(MACHINE))
            };
            columns.push((SOURCE.into(), text_column(rows.iter().zip(filled).map(source))));
            if has_failures {
                columns.push((
                    STATUS.into(),
                    text_column(rows.iter().map(|&row| ledger.standing(row)?.status())),
                ));
            }
            columns.extend(credits::columns(ledger, rows));
            labels.push(&Table::from_columns(table.source(), columns)?)?;
            if self.settings.id.is_none() {
                let positions = Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.0.into())));
                ids.push(&Table::from_columns(table.source(), vec![(ROW_ID.into(), positions)])?)?;
            }
        }
        if unproven > 0 && self.settings.stop.max_error.is_some() {
            self.notes.push(format!("no certificate covers {}", counted(unproven, "machine label")));
        }
        let table = if self.settings.id.is_none() { ids.finish()?.beside(&table)? } else { table };
        Ok(table.beside(&labels.finish()?)?)
    }

    /// The answer's column of some rows, and for each whether it has a label. Those that are neither answers nor
    /// certified are the `machine`'s, if it has any, and are counted as `unproven`.
    fn class_column(
        &self,
        name: String,
        rows: &[RowId],
        machine: &[askless_core::ClassId],
        unproven: &mut usize,
    ) -> (Columns, Vec<bool>) {
        let (ledger, certified, is_hidden) =
            (self.project.ledger(), self.certified_label(), self.is_auditing());
        let mut guess = |row: RowId| match ledger.standing(row) {
            Some(Standing::Pending { .. }) if is_hidden => None,
            _ => machine.get(row.index()).map(|&class| ledger.class(class)).inspect(|_| *unproven += 1),
        };
        let label =
            |&row: &RowId| ledger.class_of(row).or_else(|| certified.as_ref()?(row)).or_else(|| guess(row));
        let labels: Vec<_> = rows.iter().map(label).collect();
        let filled = labels.iter().map(Option::is_some).collect();
        (vec![(name, text_column(labels))], filled)
    }

    /// The model's outputs for some rows. A pool's have their features already.
    fn machine_numbers(&mut self, rows: &[RowId]) -> Result<Vec<Option<Vec<Prediction>>>> {
        if self.project.ledger().parts() == 0 {
            return self.predict_numbers(&take(self.project.pool(), rows)?, &mut Vec::new());
        }
        let encoding = self.engine()?.encoding.clone().map_or_else(|| self.encoding(), Ok)?;
        self.numbers_at(&Places::Rows(encoding.pool.features().gather(rows)))
    }

    /// The outputs' columns of some rows. A row is the user's or the model's, never part each, and a failed one stays empty.
    fn number_columns(&mut self, rows: &[RowId], fill: bool) -> Result<(Columns, Vec<bool>)> {
        let is_open = |row: RowId| {
            let standing = self.project.ledger().standing(row);
            !matches!(standing, Some(Standing::Answered { .. } | Standing::Failed { .. }))
                && self.place(row).is_some()
        };
        let filled: Vec<bool> = rows.iter().map(|&row| fill && is_open(row)).collect();
        let open: Vec<RowId> =
            rows.iter().zip(&filled).filter(|(_, filled)| **filled).map(|(row, _)| *row).collect();
        let mut machine = Vec::new();
        if !open.is_empty() {
            machine = self.machine_numbers(&open)?;
        }
        let (ledger, mut columns) = (self.project.ledger(), Columns::new());
        for (at, name) in self.settings.outputs().into_iter().enumerate() {
            let given = |&row: &RowId| ledger.answer(row)?.measurement(name);
            let mut predicted =
                machine.get(at).into_iter().flatten().flatten().map(|prediction| prediction.value);
            let value =
                |(row, &filled)| if filled { predicted.next() } else { given(row).map(|given| given.value) };
            columns
                .push((name.into(), Arc::new(rows.iter().zip(&filled).map(value).collect::<Float64Array>())));
            let noise = |row: &RowId| given(row)?.noise;
            if ledger.answers().iter().any(|answered| noise(&answered.row).is_some()) {
                columns
                    .push((names::noise(name), Arc::new(rows.iter().map(noise).collect::<Float64Array>())));
            }
        }
        for level in self.settings.fidelity.iter().rev().skip(1).rev().filter(|_| !self.project.is_space()) {
            for name in self.settings.outputs() {
                let value =
                    |&row: &RowId| Some(ledger.levels().answer(row, &level.name)?.measurement(name)?.value);
                columns.push((
                    format!("{name}_{}", level.name),
                    Arc::new(rows.iter().map(value).collect::<Float64Array>()),
                ));
            }
        }
        Ok((columns, filled))
    }
}
