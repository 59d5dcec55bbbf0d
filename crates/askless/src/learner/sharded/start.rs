//! Getting to know the shards: their rows, how to read their columns, and their statistics.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askless_core::{Summary, Tally};
use askless_data::{Fitting, Survey, Table};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::admit::Arrivals;
use super::dispatch::{Dispatch, pass_on};
use super::unique::Register;
use super::{Learner, SAMPLE, excerpt};
use crate::encoding::{left_out, options};
use crate::learner::engine::column_settings;
use crate::learner::{inputs, without_answers};
use crate::names::{POSITION, ROW_ID};
use crate::project::{Cache, Folder};
use crate::shards::listing::Listing;
use crate::shards::message::{self, Errand, Inspection, Prepared, Recipe, Work};
use crate::shards::{Cluster, Shard, Shards};
use crate::wording::{grouped, listed};
use crate::{Error, Result, Settings, in_threads};

/// The most answers that may come with the shards. The project holds each with its row.
const MOST_ANSWERS: usize = 1_000_000;
/// In the cache: the [`Basis`], and the folder of the workers' features.
const BASIS: &str = "basis";
const FEATURES: &str = "shards";

/// What is learned from every row, and the same for every shard.
#[derive(Serialize, Deserialize)]
pub(super) struct Basis {
    pub recipe: Recipe,
    pub summary: Summary,
}

impl Learner {
    /// A learner of a pool that lies in Parquet files, which stay where they are: see [`shards`](crate::shards).
    ///
    /// Each of the `sources` is a file, a folder or a pattern such as `library/*.parquet`. Rows are numbered
    /// across the files, in the order of the sources and then of the names. With a `path` it is a project in that
    /// folder, to which [`open`](Self::open) and [`use_cluster`](Self::use_cluster) return.
    pub fn over_shards(
        path: Option<&Path>,
        sources: &[impl AsRef<Path>],
        mut settings: Settings,
        cluster: Arc<dyn Cluster>,
    ) -> Result<Self> {
        path.map_or(Ok(()), Folder::check_vacant)?;
        let listing = Listing::of(sources)?;
        in_threads(|| {
            let mut notes = Vec::new();
            let (shards, head) = inspect(listing, &mut settings, &cluster, &mut notes)?;
            let dispatch = Dispatch::new(Arc::clone(&cluster), shards.clone(), &settings);
            // The features wait beside the project until it exists.
            let staging = path.map(staging).transpose()?;
            let cache = staging.as_ref().map(|staging| staging.path().join(FEATURES));
            let (basis, sample) = survey(&dispatch, &head, &settings, cache, &mut notes)?;
            let (rows, features, positions) = sample.joined(shards.numbering())?;
            let encoding = excerpt(&basis, features, &shards, &positions)?;
            settings.shards = Some(shards);

            let mut learner = Self::start_with(path, Some(&rows), settings, |_, _, _| Ok(encoding))?;
            if let (Some(staged), Some(kept)) = (&basis.recipe.cache, learner.features_folder()) {
                // If this fails, the workers make the features again.
                let _ = kept.parent().map(std::fs::create_dir_all);
                let _ = std::fs::rename(staged, kept);
            }
            learner.adopt(basis)?;
            learner.notes.splice(0..0, notes);
            learner.use_cluster(cluster).map(|()| learner)
        })
    }

    /// Takes it from the cache, or has the shards surveyed again.
    pub(super) fn basis(&mut self) -> Result<Arc<Basis>> {
        if let Some(basis) = &self.sharded()?.basis {
            return Ok(Arc::clone(basis));
        } else if let Some(basis) =
            self.basis_cache().read(BASIS).and_then(|bytes| message::decode(&bytes).ok())
        {
            return self.hold_basis(basis);
        }
        let dispatch = self
            .dispatch("reading the columns again, after a change of the settings or a loss of the cache,")?;
        let (cache, head) =
            (self.features_folder(), self.project.pool().without(&[dispatch.shards.numbering()])?);
        let _ = cache.as_ref().map(std::fs::remove_dir_all);
        let (basis, _) = survey(&dispatch, &head, &self.settings, cache, &mut self.notes)?;
        self.adopt(basis)
    }

    fn adopt(&mut self, basis: Basis) -> Result<Arc<Basis>> {
        self.basis_cache().write(BASIS, || message::encode(&basis).ok());
        self.hold_basis(basis)
    }

    /// The project may have moved since the basis was made.
    fn hold_basis(&mut self, mut basis: Basis) -> Result<Arc<Basis>> {
        basis.recipe.cache = self.features_folder();
        let _ = basis.recipe.cache.as_ref().map(std::fs::create_dir);
        Ok(Arc::clone(self.sharded()?.basis.insert(Arc::new(basis))))
    }

    /// Unlike the rest of the cache, this outlasts rows joining the project.
    fn basis_cache(&self) -> Cache {
        let cache = Cache::new(self.project.folder().map(Folder::cache));
        cache.keyed(&(self.project.ledger().started(), column_settings(&self.settings)))
    }

    fn features_folder(&self) -> Option<PathBuf> {
        self.project.folder().map(|folder| folder.cache().join(FEATURES))
    }
}

fn staging(project: &Path) -> Result<tempfile::TempDir> {
    let project = std::path::absolute(project).map_err(Error::file(project))?;
    let folder = project.ancestors().find(|folder| folder.is_dir()).unwrap_or(&project);
    tempfile::Builder::new().prefix(".askless-shards-").tempdir_in(folder).map_err(Error::file(folder))
}

/// Reads every file once, and checks the settings against them. Also gives a row without its answers.
fn inspect(
    Listing { folder, names }: Listing,
    settings: &mut Settings,
    cluster: &Arc<dyn Cluster>,
    notes: &mut Vec<String>,
) -> Result<(Shards, Table)> {
    settings.check()?;
    settings.check_source(true)?;
    settings.check_shards(None)?;
    let errand =
        |name| Errand { path: folder.join(name), shard: None, rows: Vec::new(), output: PathBuf::new() };
    let errands: Vec<Errand> = names.iter().map(errand).collect();
    let dispatch =
        Dispatch::new(Arc::clone(cluster), Shards::new(folder.clone(), Vec::new(), ROW_ID)?, settings);
    let (mut files, mut names, mut answers) = (Vec::new(), names.into_iter(), 0);
    let mut first: Option<(PathBuf, Table)> = None;
    dispatch.send(Work::Inspect, &errands, |errand, Inspection { shard, head, answered }| {
        let name = names.next().unwrap_or_default();
        let Some(head) = head else { return Ok(()) };
        let head = without_answers(&head.unpack()?, settings)?;
        let (model, columns) = first.get_or_insert_with(|| (errand.path.clone(), head.clone()));
        if head.names() != columns.names() {
            let [own, model] = [(&errand.path, &head), (&*model, &*columns)]
                .map(|(path, table)| format!("{} has the columns {}", path.display(), listed(table.names())));
            return Err(Error::mismatch("shards", format!("{own}, but {model}")));
        }
        files.push(Shard { name, ..shard });
        answers += answered;
        Ok(())
    })?;
    let (_, head) = first.ok_or_else(|| Error::NoRows { table: folder.display().to_string() })?;
    if answers > MOST_ANSWERS {
        let [answers, most] = [answers, MOST_ANSWERS].map(grouped);
        let problem =
            format!("they come with {answers} answers, more than the limit of {most}; name another column");
        return Err(Error::mismatch("shards", problem));
    } else if head.find(POSITION).is_some() {
        return Err(Error::mismatch(
            "shards",
            format!("{POSITION} is one of askless's own columns; rename it"),
        ));
    }
    if let (None, Some(column)) = (&settings.id, head.find(ROW_ID)) {
        settings.id = Some(head.name(column));
        notes.push(format!("the shards' column {ROW_ID} is the id, and is left out of the features"));
    }
    let head = inputs(&head, settings, notes)?;
    settings.check_shards(Some(&head))?;
    let numbering = if settings.id.is_some() { POSITION } else { ROW_ID };
    settings.id.get_or_insert_with(|| ROW_ID.into());
    Ok((Shards::new(folder, files, numbering)?, head))
}

/// Fits the encoder, has the features made and kept in `cache`, and gives the sample with the rows that have answers.
fn survey(
    dispatch: &Dispatch,
    head: &Table,
    settings: &Settings,
    cache: Option<PathBuf>,
    notes: &mut Vec<String>,
) -> Result<(Basis, Arrivals)> {
    let Shards { folder, .. } = &dispatch.shards;
    let (rows, source) = (dispatch.shards.rows(), folder.display().to_string());
    let errands =
        dispatch.everywhere(&Summary::sampled(rows, SAMPLE).into_iter().map(|at| at as u32).collect());
    let mut fitting =
        Fitting::new(&source, rows, &settings.roles(head), &[settings.id_column()], &options(settings));
    let (encoder, remarks) = loop {
        let mut merged: Option<Survey> = None;
        dispatch.send(Work::Survey(fitting.request().clone().into()), &errands, |_, survey: Survey| {
            merged = Some(match merged.take() {
                Some(earlier) => earlier.merge(survey)?,
                None => survey,
            });
            Ok(())
        })?;
        if let Some(done) = fitting.advance(merged.ok_or(Error::NoRows { table: source.clone() })?)? {
            break done;
        }
    };
    notes.extend(remarks.into_iter().chain(left_out(encoder.readings())));

    cache.iter().try_for_each(|folder| std::fs::create_dir_all(folder).map_err(Error::file(folder)))?;
    let recipe = Recipe { key: xxh3_64(&message::encode(&encoder)?), encoder, cache };
    let (mut register, mut sample, mut total) = (Register::new(rows)?, Arrivals::default(), None::<Tally>);
    let work =
        Work::Prepare { recipe: recipe.clone(), ids: settings.id_column() != dispatch.shards.numbering() };
    let mut odd = Vec::new();
    dispatch.send(work, &errands, |_, Prepared { tally, rows, ids, notes }| {
        match &mut total {
            Some(total) => total.merge(&tally)?,
            None => total = Some(tally),
        }
        pass_on(&mut odd, notes);
        register.enter(&ids)?;
        rows.map_or(Ok(()), |rows| sample.push(rows))
    })?;
    notes.extend(odd.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
    register.refuse_repeats(dispatch)?;
    let (total, (features, positions)) = (total.ok_or(Error::NoRows { table: source })?, sample.features()?);
    Ok((Basis { summary: Summary::of_pieces(&total, &features, positions)?, recipe }, sample))
}
