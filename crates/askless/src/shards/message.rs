//! What a learner and its workers say to each other.
//!
//! An [`Order`] is the same for every shard, and an [`Errand`] names one. The two hold all that a worker needs, so
//! it has no state to lose.

use std::collections::HashSet;
use std::path::PathBuf;

use askless_core::{ClassId, Progress, Shortlist, Summary, Tally, regression};
use askless_data::{Encoder, Request, composed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::packed::raw;
use super::{PackedFeatures, PackedTable, Shard};
use crate::{Error, Result, VERSION};

#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    /// As `askless.toml` would have them.
    pub settings: String,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Work {
    /// Gives an [`Inspection`] of a file that is new.
    Inspect,
    /// Gives the survey that the encoder wants next.
    Survey(Box<Request>),
    /// Makes the features, and gives what is [`Prepared`] with them. It has the hashes of the ids if `ids` is set.
    Prepare { recipe: Recipe, ids: bool },
    /// Gives the errand's [`Rows`].
    Fetch(Recipe),
    /// Gives the position and the id of each row whose id has one of these hashes.
    Find(HashSet<u64>),
    /// Gives what is [`Seen`] of the shard in a round.
    Look { recipe: Recipe, scan: Option<Scan> },
    /// Writes the rows with their predictions, and gives the notes on them.
    Predict { recipe: Recipe, model: Snapshot },
    /// Writes the rows with the columns that an export adds. `held` has those for the rows at `positions`.
    Export { filling: Option<(Recipe, Snapshot)>, held: PackedTable, positions: Vec<u32>, is_numbered: bool },
}

/// How rows become features, and where those are kept.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub encoder: Encoder,
    /// Tells these features from those of any other encoder.
    pub key: u64,
    /// The project's cache, for workers that can see it.
    pub cache: Option<PathBuf>,
}

/// A model with all that it takes to make the same call elsewhere.
#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// The rows that the project holds.
    pub features: PackedFeatures,
    pub summary: Summary,
    pub log: Log,
    #[serde(with = "raw")]
    pub fitted: Vec<u8>,
    /// Every class in the order of the predictions, and the name of each in the log.
    pub classes: (Vec<String>, Vec<(ClassId, String)>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Log {
    Classes(Progress),
    Numbers(regression::Progress),
}

/// A call of `ask` that wanted to scan the whole pool.
#[derive(Serialize, Deserialize)]
pub(crate) struct Scan {
    pub model: Snapshot,
    /// The rows that it had besides the model's own.
    pub visitors: PackedFeatures,
    /// Of both.
    pub positions: Vec<u32>,
    pub whole: usize,
    pub count: usize,
    pub scans: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Errand {
    pub path: PathBuf,
    /// Unless the file is none of the pool's.
    pub shard: Option<Shard>,
    /// The positions of some of its rows, ascending.
    pub rows: Vec<u32>,
    /// The file to write, if there is one.
    pub output: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Inspection {
    pub shard: Shard,
    /// Its first row, unless it has none.
    pub head: Option<PackedTable>,
    /// How many rows have an answer.
    pub answered: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Prepared {
    pub tally: Tally,
    /// The errand's rows and those that have an answer, with their answers.
    pub rows: Option<Rows>,
    #[serde(with = "raw")]
    pub ids: Vec<u64>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Rows {
    pub positions: Vec<u32>,
    pub table: PackedTable,
    pub features: PackedFeatures,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seen {
    /// One for each scan.
    pub shortlists: Vec<Shortlist>,
    /// Of the errand's rows, if it had any.
    pub features: Option<PackedFeatures>,
}

/// Ids that are the same but for spaces around them, or their Unicode form, have the same hash.
pub(crate) fn id_hash(id: &str) -> u64 {
    xxh3_64(composed(id.trim()).as_bytes())
}

/// A message starts with the version, since two versions may lay it out differently.
pub(crate) fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(VERSION, message)).map_err(garbled)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match postcard::take_from_bytes::<&str>(bytes).map_err(garbled)? {
        (VERSION, message) => postcard::from_bytes(message).map_err(garbled),
        (other, _) => Err(Error::Worker {
            problem: format!(
                "askless {VERSION} cannot work with askless {other}; install one version everywhere"
            ),
        }),
    }
}

fn garbled(cause: postcard::Error) -> Error {
    Error::Worker { problem: format!("a message between the learner and a worker is garbled: {cause}") }
}
