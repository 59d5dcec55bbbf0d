//! A learner whose pool lies in shards.
//!
//! It is an ordinary project. Its own pool holds a uniform sample of the shards' rows and every row that has been
//! asked or told, each with its position, and has the encoder and the statistics of the whole. So the log, the
//! models and the estimates are the ordinary ones, and need no cluster.

mod admit;
mod dispatch;
mod output;
mod round;
mod start;
mod unique;

use std::collections::HashMap;
use std::sync::Arc;

use askless_core::{Excerpt, Features, Pool, RowId, Summary};
use askless_data::Table;

use super::Learner;
use super::engine::feature_cache;
use crate::encoding::{Encoding, options};
use crate::ids::take;
use crate::names::POSITION;
use crate::shards::{Cluster, Shards};
use crate::{Error, Result, Settings, in_threads};
use dispatch::Dispatch;
use start::Basis;

/// The rows that stand for the pool in the models and the estimates.
const SAMPLE: usize = 8192;

pub(super) struct Sharded {
    shards: Shards,
    /// The position of each row held, and the row at each such position.
    positions: Vec<u32>,
    rows: HashMap<u32, RowId>,
    cluster: Option<Arc<dyn Cluster>>,
    basis: Option<Arc<Basis>>,
}

impl Sharded {
    /// For a project with these settings and these rows of its own, if it has shards.
    pub fn of(settings: &Settings, held: &Table) -> Result<Option<Self>> {
        let Some(shards) = settings.shards.clone() else { return Ok(None) };
        let mut sharded =
            Self { shards, positions: Vec::new(), rows: HashMap::new(), cluster: None, basis: None };
        sharded.follow(held).map(|()| Some(sharded))
    }

    /// Takes in the rows that have joined.
    pub fn follow(&mut self, held: &Table) -> Result<()> {
        self.positions =
            held.numbers(held.require(self.shards.numbering())?)?.iter().map(|&at| at as u32).collect();
        self.rows = self.positions.iter().copied().zip((0..).map(RowId)).collect();
        if self.positions.iter().any(|&position| position as usize >= self.shards.rows()) {
            return Err(Error::mismatch("shards", "they have fewer rows than this project has asked"));
        }
        Ok(())
    }
}

/// The rows at these positions, with the encoder and the scaling of the whole.
fn excerpt(basis: &Basis, features: Features, shards: &Shards, positions: &[u32]) -> Result<Encoding> {
    let excerpt = Arc::new(Excerpt::new(shards.rows(), positions.into(), 0));
    let pool = Pool::scaled_by(features, &basis.summary)?.as_excerpt(excerpt)?;
    Ok(Encoding { encoder: basis.recipe.encoder.clone(), pool })
}

impl Learner {
    /// Gives a project over shards the cluster that it needs to ask, or to write shards.
    pub fn use_cluster(&mut self, cluster: Arc<dyn Cluster>) -> Result<()> {
        self.sharded()?.cluster = Some(cluster);
        Ok(())
    }

    /// Whether the pool lies in shards, so that [`pool`](Self::pool) has only some of its rows.
    pub fn is_sharded(&self) -> bool {
        self.sharded.is_some()
    }

    /// The rows at these positions, such as those of questions. Of shards, they must be rows that it holds.
    pub fn rows_at(&self, positions: &[usize]) -> Result<Table> {
        let rows: Vec<RowId> = positions.iter().map(|&position| self.row_of(position)).collect();
        let (pool, hidden) = (self.project.pool(), self.sharded.as_ref().map(|_| POSITION));
        in_threads(|| Ok(take(pool, &rows)?.without(hidden.as_slice())?))
    }

    fn sharded(&mut self) -> Result<&mut Sharded> {
        self.sharded.as_mut().ok_or_else(|| Error::mismatch("shards", "this project's pool is not in shards"))
    }

    /// Fails if the pool is in shards, since `what` would see only some of its rows.
    pub(super) fn refuse_shards(&self, what: &'static str) -> Result<()> {
        match self.sharded {
            Some(_) => {
                Err(Error::mismatch(what, "it needs the whole pool in one place, and this one is in shards"))
            }
            None => Ok(()),
        }
    }

    /// The rows that the project does not hold.
    pub(super) fn rows_elsewhere(&self) -> usize {
        self.sharded.as_ref().map_or(0, |sharded| sharded.shards.rows() - sharded.rows.len())
    }

    /// Where a row of the log stands in the user's pool.
    pub(super) fn position_of(&self, row: RowId) -> usize {
        self.sharded.as_ref().map_or(row.index(), |sharded| sharded.positions[row.index()] as usize)
    }

    /// The reverse. A position that the project does not hold gives a row past its end.
    pub(super) fn row_of(&self, position: usize) -> RowId {
        let Some(sharded) = &self.sharded else { return RowId(position as u32) };
        sharded.rows.get(&(position as u32)).copied().unwrap_or(RowId(u32::MAX))
    }

    /// Those of some rows that stand for the whole pool: all, or else those in the sample of its shards.
    pub(super) fn typical(&self, mut rows: Vec<RowId>) -> Vec<RowId> {
        if let Some(sharded) = &self.sharded {
            let sample = Summary::sampled(sharded.shards.rows(), SAMPLE);
            rows.retain(|&row| sample.binary_search(&self.position_of(row)).is_ok());
        }
        rows
    }

    /// The features of the rows held.
    pub(super) fn held_encoding(&mut self) -> Result<Encoding> {
        let (basis, held) = (self.basis()?, self.project.pool().clone());
        match feature_cache(&self.project, &self.settings).read_features(&held) {
            Some((features, _)) => self.holding(&basis, features),
            None => {
                let rows = held.without(&[self.sharded()?.shards.numbering()])?;
                self.keep(basis.recipe.encoder.encode_piece(&rows, &options(&self.settings))?.features)
            }
        }
    }

    /// Caches the features of the rows held.
    fn keep(&mut self, features: Features) -> Result<Encoding> {
        let encoding = self.basis().and_then(|basis| self.holding(&basis, features))?;
        feature_cache(&self.project, &self.settings).write_features(self.project.pool(), &encoding);
        Ok(encoding)
    }

    fn holding(&mut self, basis: &Basis, features: Features) -> Result<Encoding> {
        let Sharded { shards, positions, .. } = self.sharded()?;
        excerpt(basis, features, shards, positions)
    }

    /// The way to the workers. Without one, the error says that `what` needs it.
    fn dispatch(&mut self, what: &str) -> Result<Dispatch> {
        let Sharded { shards, cluster, .. } = self.sharded()?;
        let shards = shards.clone();
        let cluster = cluster.clone().ok_or_else(|| Error::NeedsCluster { what: what.into() })?;
        self.settings.check_shards(Some(self.project.pool()))?;
        Ok(Dispatch::new(cluster, shards, &self.settings))
    }
}
