//! Sending one order to the workers, and taking their replies as they come.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::shards::message::{self, Errand, Order, Work};
use crate::shards::{Cluster, Shard, Shards, Task};
use crate::wording::counted;
use crate::{Error, Interrupt, Result, Settings};

/// The most notes that are passed on from one order. Shards tend to say the same.
const NOTES: usize = 20;

pub(super) struct Dispatch {
    cluster: Arc<dyn Cluster>,
    pub shards: Shards,
    settings: String,
    interrupt: Interrupt,
}

impl Dispatch {
    pub fn new(cluster: Arc<dyn Cluster>, shards: Shards, settings: &Settings) -> Self {
        Self { cluster, shards, settings: settings.for_workers(), interrupt: settings.interrupt.clone() }
    }

    /// An errand to every shard, with those of the `rows` that it has.
    pub fn everywhere(&self, rows: &BTreeSet<u32>) -> Vec<Errand> {
        let errand = |shard: &Shard| Errand {
            path: self.shards.folder.join(&shard.name),
            rows: rows.range(shard.positions()).copied().collect(),
            shard: Some(shard.clone()),
            output: PathBuf::new(),
        };
        self.shards.files().iter().map(errand).collect()
    }

    /// The same, but only to the shards that have some.
    pub fn to_holders(&self, rows: &BTreeSet<u32>) -> Vec<Errand> {
        self.everywhere(rows).into_iter().filter(|errand| !errand.rows.is_empty()).collect()
    }

    /// Gives `receive` each errand with its reply, in order. No reply is kept, so memory does not grow with them.
    pub fn send<T: DeserializeOwned>(
        &self,
        work: Work,
        errands: &[Errand],
        mut receive: impl FnMut(&Errand, T) -> Result<()> + Send,
    ) -> Result<()> {
        let order = message::encode(&Order { settings: self.settings.clone(), work })?;
        let task =
            |errand: &Errand| Ok(Task { shard: errand.path.clone(), message: message::encode(errand)? });
        let (tasks, mut waiting) = (errands.iter().map(task).collect::<Result<Vec<_>>>()?, errands.iter());
        let miscounted = || {
            let problem =
                format!("the cluster did not give one reply to each of {}", counted(errands.len(), "task"));
            Error::Worker { problem }
        };
        self.cluster.run(&order, &tasks, &self.interrupt, &mut |reply| {
            let reply: std::result::Result<T, String> = message::decode(reply)?;
            receive(
                waiting.next().ok_or_else(miscounted)?,
                reply.map_err(|problem| Error::Worker { problem })?,
            )
        })?;
        waiting.next().map_or(Ok(()), |_| Err(miscounted()))
    }
}

/// Adds a shard's notes, up to a limit.
pub(super) fn pass_on(notes: &mut Vec<String>, more: Vec<String>) {
    let (room, is_cut) =
        (NOTES.saturating_sub(notes.len()), notes.len() <= NOTES && notes.len() + more.len() > NOTES);
    notes.extend(more.into_iter().take(room));
    notes.extend(is_cut.then(|| "the shards have more such cells, which are not listed".into()));
}
