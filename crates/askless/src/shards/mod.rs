//! A pool of Parquet files that is too large for one machine, and stays where it is.
//!
//! [`Learner::over_shards`](crate::Learner::over_shards) makes an ordinary learner that holds only a sample of the
//! rows and those that it has asked. [`Worker`]s make and keep each shard's features, score them with the fitted
//! model and return shortlists. The two talk in bytes, which a [`Cluster`] of the caller's choosing carries.
//!
//! ```
//! use std::sync::Arc;
//!
//! use askless::shards::Worker;
//! use askless::{Learner, Settings, Table};
//!
//! let folder = tempfile::tempdir()?;
//! let value = |row: usize| (row * 379 % 1000) as f32;
//! for shard in 0..4 {
//!     let values: Vec<f32> = (250 * shard..250 * (shard + 1)).map(value).collect();
//!     let rows = Table::from_matrix("the points", Arc::new(values), 250, 1)?;
//!     askless::write(&rows, folder.path().join(format!("part-{shard}.parquet")))?;
//! }
//!
//! // A worker is also a cluster of one, in this process.
//! let cluster = Arc::new(Worker::new(folder.path().join("scratch")));
//! let mut learner = Learner::over_shards(None, &[folder.path()], Settings::classify("level"), cluster)?;
//! let questions = learner.ask(8)?;
//! learner.tell(questions.iter().map(|question| (&question.id, value(question.position) > 610.0)))?;
//! assert_eq!(learner.export_shards(folder.path().join("labelled"), true)?.len(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod listing;
mod manifest;
pub(crate) mod message;
mod packed;
mod replica;
mod worker;
mod writing;

pub(crate) use manifest::{Shard, Shards};
pub(crate) use packed::{PackedFeatures, PackedTable};
pub use worker::Worker;

use crate::{Interrupt, Result};

/// Carries messages to [`Worker`]s, which must see the shards at the same paths, and their replies back.
pub trait Cluster: Send + Sync {
    /// Has [`Worker::work`] called with the `order` and each task's message, and gives `receive` the replies in
    /// the order of the tasks.
    ///
    /// Any worker can do any task, any number of times, so a lost task is simply run again. This should end
    /// early if `receive` fails or `interrupt` is raised.
    fn run(&self, order: &[u8], tasks: &[Task], interrupt: &Interrupt, receive: Receive<'_>) -> Result<()>;
}

/// Takes one reply.
pub type Receive<'a> = &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send);

/// The work on one shard.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Task {
    /// The shard. Unless workers share the project's folder, the one that had it last is the quickest.
    pub shard: std::path::PathBuf,
    /// For [`Worker::work`].
    pub message: Vec<u8>,
}
