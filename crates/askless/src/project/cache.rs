//! What is kept only to save time.
//!
//! Each file holds a key for all that its contents depend on, so a stale, damaged or missing one is
//! simply made again. For the same reason a failure to write is no error. A project in memory has no cache.

use std::io::Write;
use std::path::PathBuf;

use askless_core::{Features, Summary};
use askless_data::{Encoder, SortedKeys, Table};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::encoding::Encoding;

const FEATURES: &str = "features";
const IDS: &str = "ids";

#[derive(Debug, Clone)]
pub(crate) struct Cache {
    folder: Option<PathBuf>,
    key: u64,
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, key: xxh3_64(crate::VERSION.as_bytes()) }
    }

    /// The cache for things that also depend on `inputs`.
    pub fn keyed(&self, inputs: &impl std::fmt::Debug) -> Self {
        Self {
            folder: self.folder.clone(),
            key: xxh3_64_with_seed(format!("{inputs:?}").as_bytes(), self.key),
        }
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = std::fs::read(self.folder.as_ref()?.join(name)).ok()?;
        let (contents, seal) = bytes.split_last_chunk()?;
        let length = (*seal == self.seal(contents)).then_some(contents.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    /// Stores what `contents` gives, and does not call it if there is nowhere to store it.
    pub fn write(&self, name: &str, contents: impl FnOnce() -> Option<Vec<u8>>) {
        let Some(path) = self.prepare(name) else { return };
        let Some(contents) = contents() else { return };
        let _ = askless_data::write_atomically(&path, false, |file| {
            file.write_all(&contents)?;
            file.write_all(&self.seal(&contents))
        });
    }

    pub fn read_features(&self, pool: &Table) -> Option<(Features, (Encoder, Summary))> {
        askless_data::load_features(&self.folder.as_ref()?.join(FEATURES), &self.key.to_string(), pool)
    }

    pub fn write_features(&self, pool: &Table, encoding: &Encoding) {
        if let Some(path) = self.prepare(FEATURES) {
            let (features, extra) = (encoding.pool.features(), (&encoding.encoder, encoding.pool.summary()));
            let _ = askless_data::save_features(&path, &self.key.to_string(), features, pool, &extra);
        }
    }

    pub fn read_ids(&self) -> Option<SortedKeys> {
        SortedKeys::load(&self.folder.as_ref()?.join(IDS), &self.key.to_string())
    }

    pub fn write_ids(&self, keys: &SortedKeys) {
        if let Some(path) = self.prepare(IDS) {
            let _ = keys.save(&path, &self.key.to_string());
        }
    }

    fn prepare(&self, name: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let _ = std::fs::create_dir(folder);
        Some(folder.join(name))
    }

    fn seal(&self, contents: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(contents, self.key).to_le_bytes()
    }
}
