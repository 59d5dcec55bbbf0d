//! The work on one shard.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askless_core::{Features, RowId, Tally};
use askless_data::arrow_array::NullArray;
use askless_data::{Encoded, Table};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::message::{
    self, Errand, Inspection, Order, Prepared, Recipe, Rows, Scan, Seen, Snapshot, Work, id_hash,
};
use super::replica::Replica;
use super::{Cluster, PackedFeatures, PackedTable, Receive, Shard, Task};
use crate::encoding::options;
use crate::ids::Ids;
use crate::learner::without_answers;
use crate::replies::Replies;
use crate::{Error, Interrupt, Result, Settings, threads};

/// Does what a learner over shards orders. One serves a whole process, from any number of threads.
///
/// It keeps each shard's features in the project's cache or, if it cannot see that, in its own folder. Anything
/// that it keeps may be lost at any time.
pub struct Worker {
    scratch: PathBuf,
    /// The latest order, with its hash.
    latest: Mutex<Option<(u64, Arc<Briefing>)>>,
}

/// An order that has been read, and the models that have been rebuilt for it and are not in use.
struct Briefing {
    settings: Settings,
    work: Work,
    replicas: Mutex<Vec<Replica>>,
}

impl Worker {
    /// A worker that may keep files in the folder `scratch`.
    pub fn new(scratch: impl Into<PathBuf>) -> Self {
        Self { scratch: scratch.into(), latest: Mutex::default() }
    }

    /// Does a [`Task`] of an order on one thread, and gives the reply. A failure is part of the reply.
    pub fn work(&self, order: &[u8], message: &[u8]) -> Vec<u8> {
        let outcome = threads::apart().and_then(|thread| thread.install(|| self.attempt(order, message)));
        outcome.or_else(|error| message::encode(&Err::<(), _>(error.to_string()))).unwrap_or_default()
    }

    fn attempt(&self, order: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        fn reply(value: Result<impl Serialize>) -> Result<Vec<u8>> {
            message::encode(&Ok::<_, String>(value?))
        }
        let (briefing, errand) = (self.briefing(order)?, message::decode(message)?);
        let visit = Visit {
            settings: &briefing.settings,
            errand,
            scratch: &self.scratch,
            replicas: &briefing.replicas,
        };
        match &briefing.work {
            Work::Inspect => reply(visit.inspect()),
            Work::Survey(request) => {
                reply(Ok(request.survey(&visit.inputs()?, visit.shard()?.first as usize)?))
            }
            Work::Prepare { recipe, ids } => reply(visit.prepare(recipe, *ids)),
            Work::Fetch(recipe) => {
                reply(visit.rows(&visit.inputs()?, &visit.features(recipe)?, visit.errand.rows.clone()))
            }
            Work::Find(hashes) => reply(visit.find(|id| hashes.contains(&id_hash(id)))),
            Work::Look { recipe, scan } => reply(visit.look(recipe, scan.as_ref())),
            Work::Predict { recipe, model } => reply(visit.predict(recipe, model)),
            Work::Export { filling, held, positions, is_numbered } => {
                reply(visit.export(filling.as_ref(), (&held.unpack()?, positions), *is_numbered))
            }
        }
    }

    fn briefing(&self, order: &[u8]) -> Result<Arc<Briefing>> {
        let (hash, mut latest) = (xxh3_64(order), lock(&self.latest));
        if let Some((_, briefing)) = latest.as_ref().filter(|(known, _)| *known == hash) {
            return Ok(Arc::clone(briefing));
        }
        let Order { settings, work } = message::decode(order)?;
        let briefing = Arc::new(Briefing {
            settings: Settings::from_toml(&settings)?,
            work,
            replicas: Mutex::default(),
        });
        *latest = Some((hash, Arc::clone(&briefing)));
        Ok(briefing)
    }
}

/// Does the tasks one after another, in the library's threads.
impl Cluster for Worker {
    fn run(&self, order: &[u8], tasks: &[Task], interrupt: &Interrupt, receive: Receive<'_>) -> Result<()> {
        tasks.iter().try_for_each(|task| {
            interrupt.check()?;
            receive(&self.attempt(order, &task.message)?)
        })
    }
}

impl std::fmt::Debug for Worker {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Worker").field("scratch", &self.scratch).finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One errand under way.
pub(super) struct Visit<'a> {
    pub settings: &'a Settings,
    pub errand: Errand,
    scratch: &'a Path,
    replicas: &'a Mutex<Vec<Replica>>,
}

impl Visit<'_> {
    pub fn shard(&self) -> Result<&Shard> {
        let stranger =
            || Error::mismatch("shards", format!("{} is none of them", self.errand.path.display()));
        self.errand.shard.as_ref().ok_or_else(stranger)
    }

    /// The shard's rows without their answers.
    pub fn inputs(&self) -> Result<Table> {
        without_answers(&self.shard()?.read(&self.errand.path)?, self.settings)
    }

    fn replies(&self, table: &Table) -> Result<Replies> {
        Replies::read(table, self.settings, std::iter::empty())
    }

    fn inspect(&self) -> Result<Inspection> {
        let (shard, table) = Shard::inspect(&self.errand.path)?;
        let head = (table.rows() > 0).then(|| PackedTable::new(&table.take(&[0])?)).transpose()?;
        Ok(Inspection { shard, head, answered: self.replies(&table)?.rows.len() })
    }

    fn prepare(&self, recipe: &Recipe, with_ids: bool) -> Result<Prepared> {
        let (shard, mut ids) = (self.shard()?, Vec::new());
        let table = shard.read(&self.errand.path)?;
        if let Some(id) = self.settings.id.as_deref().filter(|_| with_ids) {
            Ids::new(&table, self.settings, |row| table.place(row))?;
            ids.extend(table.text(table.require(id)?)?.iter().map(id_hash));
            ids.sort_unstable();
        }
        let Encoded { features, notes } = self.encode(recipe, &without_answers(&table, self.settings)?)?;
        let answered = self.replies(&table)?.rows.into_iter().map(|(row, _)| shard.first + row as u32);
        let mut positions: Vec<u32> = answered.chain(self.errand.rows.iter().copied()).collect();
        positions.sort_unstable();
        positions.dedup();
        let rows = (!positions.is_empty()).then(|| self.rows(&table, &features, positions)).transpose()?;
        Ok(Prepared { tally: Tally::of(&features), rows, ids, notes })
    }

    fn rows(&self, table: &Table, features: &Features, positions: Vec<u32>) -> Result<Rows> {
        let rows = self.within(&positions)?;
        let table = PackedTable::new(&crate::ids::take(table, &rows)?)?;
        Ok(Rows { positions, table, features: PackedFeatures::new(&features.gather(&rows)) })
    }

    /// Positions in the pool as rows of the shard.
    fn within(&self, positions: &[u32]) -> Result<Vec<RowId>> {
        let own = self.shard()?.positions();
        Ok(positions.iter().filter(|&at| own.contains(at)).map(|at| RowId(at - own.start)).collect())
    }

    fn find(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(u32, String)>> {
        let table = self.inputs()?;
        let ids = table.text(table.require(self.settings.id_column())?)?;
        let found = self.shard()?.positions().zip(ids.iter()).filter(|(_, id)| is_wanted(id));
        Ok(found.map(|(position, id)| (position, id.into())).collect())
    }

    fn look(&self, recipe: &Recipe, scan: Option<&Scan>) -> Result<Seen> {
        let (shard, rows) = (self.shard()?, self.within(&self.errand.rows)?);
        shard.check(&self.errand.path)?;
        if scan.is_none() && rows.is_empty() {
            return Ok(Seen::default());
        }
        let features = self.features(recipe)?;
        let drawn = (!rows.is_empty()).then(|| PackedFeatures::new(&features.gather(&rows)));
        let scanned = |scan: &Scan| {
            self.with_model(recipe, &scan.model, |it| it.shortlists(scan, features, shard.first))
        };
        Ok(Seen { shortlists: scan.map(scanned).transpose()?.unwrap_or_default(), features: drawn })
    }

    /// Rebuilding a model may cost as much as a fit, so the shards of one order share those that there are.
    pub fn with_model<T>(
        &self,
        recipe: &Recipe,
        model: &Snapshot,
        work: impl FnOnce(&mut Replica) -> Result<T>,
    ) -> Result<T> {
        let idle = lock(self.replicas).pop();
        let mut replica = idle.map_or_else(|| Replica::new(self.settings, recipe, model), Ok)?;
        work(&mut replica).inspect(|_| lock(self.replicas).push(replica))
    }

    /// The shard's features, which are made again if they are not where they were kept.
    ///
    /// They are mapped for one errand only, since a scheduler counts mapped pages against the worker's memory.
    pub fn features(&self, recipe: &Recipe) -> Result<Features> {
        match askless_data::load_features(&self.kept(recipe)?, &recipe.key.to_string(), &self.blank()?) {
            Some((features, ())) => Ok(features),
            None => Ok(self.encode(recipe, &self.inputs()?)?.features),
        }
    }

    fn encode(&self, recipe: &Recipe, inputs: &Table) -> Result<Encoded> {
        let (encoded, path) =
            (recipe.encoder.encode_piece(inputs, &options(self.settings))?, self.kept(recipe)?);
        path.parent()
            .map_or(Ok(()), |folder| std::fs::create_dir_all(folder).map_err(Error::file(folder)))?;
        askless_data::save_features(&path, &recipe.key.to_string(), &encoded.features, &self.blank()?, &())?;
        Ok(encoded)
    }

    fn kept(&self, recipe: &Recipe) -> Result<PathBuf> {
        let folder = recipe.cache.as_deref().filter(|folder| folder.is_dir()).unwrap_or(self.scratch);
        Ok(folder.join(format!("{:016x}/{:016x}", recipe.key, self.shard()?.xxh3)))
    }

    /// As many rows as the shard has, with nothing in them.
    pub fn blank(&self) -> Result<Table> {
        let nothing = Arc::new(NullArray::new(self.shard()?.rows as usize));
        Ok(Table::from_columns("the shard", vec![(crate::names::SOURCE.into(), nothing)])?)
    }
}
