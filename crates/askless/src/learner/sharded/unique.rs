//! Checks that no two rows of the shards have the same id, with their hashes on disk and a few at a time in memory.

use std::collections::{HashMap, HashSet};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use askless_data::{Place, composed};
use tempfile::TempDir;

use super::dispatch::Dispatch;
use crate::shards::message::Work;
use crate::{Error, Result};

/// About so many hashes share a file.
const BUCKET: usize = 1 << 20;
/// The most repeated hashes that are looked into. Chance alone gives less than one among the most rows allowed.
const SUSPECTS: usize = 16;

pub(super) struct Register {
    folder: TempDir,
    buckets: u64,
}

impl Register {
    pub fn new(rows: usize) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::file(std::env::temp_dir()))?;
        Ok(Self { folder, buckets: rows.div_ceil(BUCKET) as u64 })
    }

    /// Takes a shard's hashes, which ascend.
    pub fn enter(&mut self, hashes: &[u64]) -> Result<()> {
        let bucket = |hash: &u64| ((hash >> 32) * self.buckets) >> 32;
        hashes.chunk_by(|a, b| bucket(a) == bucket(b)).try_for_each(|run| {
            let path = self.path(bucket(&run[0]));
            let file = OpenOptions::new().create(true).append(true).open(&path);
            file.and_then(|mut file| file.write_all(bytemuck::cast_slice(run))).map_err(Error::file(path))
        })
    }

    fn path(&self, bucket: u64) -> PathBuf {
        self.folder.path().join(bucket.to_string())
    }

    pub fn refuse_repeats(self, dispatch: &Dispatch) -> Result<()> {
        let mut suspects = HashSet::new();
        for path in (0..self.buckets).map(|bucket| self.path(bucket)).filter(|path| path.exists()) {
            let bytes = fs::read(&path).map_err(Error::file(path))?;
            let mut hashes: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
            hashes.sort_unstable();
            let repeated = hashes.chunk_by(|a, b| a == b).filter(|run| run.len() > 1).map(|run| run[0]);
            suspects.extend(repeated.take(SUSPECTS - suspects.len()));
        }
        if suspects.is_empty() {
            return Ok(());
        }
        let mut places: HashMap<String, Place> = HashMap::new();
        let errands = dispatch.everywhere(&Default::default());
        dispatch.send(Work::Find(suspects), &errands, |errand, found: Vec<(u32, String)>| {
            for (position, id) in found {
                let row = position - errand.shard.as_ref().map_or(0, |shard| shard.first);
                let place = Place::Row(errand.path.display().to_string(), row as usize);
                if let Some(first) = places.insert(composed(id.trim()).into(), place.clone()) {
                    return Err(Error::RepeatedId { place, id, first: first.into() });
                }
            }
            Ok(())
        })
    }
}
