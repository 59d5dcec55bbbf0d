//! Predictions and exports as shards, one file for each that is read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use askless_core::RowId;
use askless_core::regression::Places;
use askless_data::Table;

use super::Learner;
use super::dispatch::{Dispatch, pass_on};
use crate::ids::take;
use crate::names::{POSITION, ROW_ID};
use crate::shards::PackedTable;
use crate::shards::listing::{Listing, in_folder, resolved};
use crate::shards::message::{Errand, Log, Recipe, Snapshot, Work};
use crate::{Error, Result};

impl Learner {
    /// Has the workers [`predict`](Self::predict) the rows of some Parquet files, which may be the pool's own, and
    /// write each with its predictions into `folder`. Gives the files written.
    pub fn predict_shards(
        &mut self,
        sources: &[impl AsRef<Path>],
        folder: impl AsRef<Path>,
    ) -> Result<Vec<PathBuf>> {
        let (listing, folder) = (Listing::of(sources)?, folder.as_ref());
        self.call(|learner| {
            let dispatch = learner.dispatch("predicting shards")?;
            let own = dispatch.everywhere(&BTreeSet::new()).into_iter();
            let own: HashMap<_, _> = own.map(|errand| (resolved(&errand.path), errand.shard)).collect();
            let errand = |name: &PathBuf| {
                let path = listing.folder.join(name);
                let shard = own.get(&resolved(&path)).cloned().flatten();
                Errand { path, shard, rows: Vec::new(), output: PathBuf::new() }
            };
            let errands =
                addressed(listing.names.iter().map(errand).collect(), (&listing.folder, folder), &dispatch)?;
            let (recipe, model) = learner.predictor()?;
            learner.write_shards(&dispatch, Work::Predict { recipe, model }, errands)
        })
    }

    /// Has the workers write what [`export`](Self::export) or, with `fill`, [`export_filled`](Self::export_filled)
    /// would give for the whole pool, as one file in `folder` for each shard. Gives those files.
    pub fn export_shards(&mut self, folder: impl AsRef<Path>, fill: bool) -> Result<Vec<PathBuf>> {
        let folder = folder.as_ref();
        self.call(|learner| {
            let dispatch = learner.dispatch("exporting every row")?;
            let errands = addressed(
                dispatch.everywhere(&BTreeSet::new()),
                (&dispatch.shards.folder, folder),
                &dispatch,
            )?;
            let fill = fill || learner.goal_met(&learner.settings.stop.clone())?.is_some();
            let inputs = learner.project.pool().names();
            let held = learner.exported(fill)?.without(&Vec::from_iter(inputs.iter().map(String::as_str)))?;
            let work = Work::Export {
                filling: fill.then(|| learner.predictor()).transpose()?,
                held: PackedTable::new(&held)?,
                positions: learner.sharded()?.positions.clone(),
                is_numbered: dispatch.shards.numbering() == ROW_ID,
            };
            learner.write_shards(&dispatch, work, errands)
        })
    }

    /// What an export is without the workers: the rows that have been asked or told, in the pool's order.
    pub(in crate::learner) fn export_asked(&mut self, fill: bool) -> Result<Table> {
        if fill {
            self.dispatch("filling in every row")?;
            return Err(Error::mismatch(
                "fill",
                "every row of a pool in shards is exported as shards; name a folder",
            ));
        }
        let mut rows = self.project.ledger().rows_where(|_| true);
        rows.sort_unstable_by_key(|&row| self.position_of(row));
        Ok(take(&self.exported(false)?, &rows)?.without(&[POSITION])?)
    }

    /// The model, fitted and ready to predict, so that no worker has to fit it.
    fn predictor(&mut self) -> Result<(Recipe, Snapshot)> {
        let log = match self.settings.classify {
            Some(_) => Log::Classes(self.project.ledger().progress()),
            None => Log::Numbers(self.measured(&[])),
        };
        let row = self.encoding()?.pool.features().gather(&[RowId(0)]);
        match &log {
            Log::Classes(progress) => {
                self.with_classifier(progress, |core, it| core.predict(it, &row).map(drop))?
            }
            Log::Numbers(progress) => {
                self.with_regressor(|core| core.predict(progress, &Places::Rows(row)).map(drop))?
            }
        }
        Ok((self.basis()?.recipe.clone(), self.snapshot(&log)?))
    }

    fn write_shards(
        &mut self,
        dispatch: &Dispatch,
        work: Work,
        errands: Vec<Errand>,
    ) -> Result<Vec<PathBuf>> {
        dispatch.send(work, &errands, |_, notes| {
            pass_on(&mut self.notes, notes);
            Ok(())
        })?;
        Ok(errands.into_iter().map(|errand| errand.output).collect())
    }
}

/// Gives each errand the file in `to` that has the name which its own has in `from`.
///
/// No input or shard is ever replaced. Nor may other Parquet files be there, since they would be read as part of
/// the result.
fn addressed(
    mut errands: Vec<Errand>,
    (from, to): (&Path, &Path),
    dispatch: &Dispatch,
) -> Result<Vec<Errand>> {
    let refuse =
        |problem: String| Err(Error::mismatch("output", format!("{problem}\n  nothing was written")));
    let folder = std::path::absolute(to).map_err(Error::file(to))?;
    if folder.is_file() {
        return refuse(format!("shards are written into a folder, and {} names a file", to.display()));
    }
    let mut outputs = HashSet::new();
    for errand in &mut errands {
        let mut output = folder.join(errand.path.strip_prefix(from).unwrap_or(&errand.path));
        if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet")) {
            output.as_mut_os_string().push(".parquet");
        }
        if !outputs.insert(resolved(&output)) {
            return refuse(format!("two files would both be written to {}", output.display()));
        }
        errand.output = output;
    }
    let shards = dispatch.everywhere(&BTreeSet::new());
    if let Some(input) =
        errands.iter().chain(&shards).find(|errand| outputs.contains(&resolved(&errand.path)))
    {
        return refuse(format!("it would replace {}; choose another folder", input.path.display()));
    }
    match in_folder(&folder)?.into_iter().find(|file| !outputs.contains(&resolved(file))) {
        Some(other) => {
            refuse(format!("{} would be mixed with the new files; choose another folder", other.display()))
        }
        None => Ok(errands),
    }
}
