//! What a project remembers of its shards, so that a row's position always means the same row.

use std::fs::Metadata;
use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use askless_data::{ReadOptions, Table};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// Where a project keeps the [`Manifest`].
const FILE: &str = "pool/shards.json";
const CHANGED: &str = "has changed";
const GONE: &str = "has gone";
const PARQUET: &[u8] = b"PAR1";

/// A project's shards.
#[derive(Debug, Clone)]
pub(crate) struct Shards {
    /// Where their names start. It is a setting, so that they can move.
    pub folder: PathBuf,
    manifest: Arc<Manifest>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Manifest {
    numbering: String,
    files: Vec<Shard>,
}

/// One file as it was when the project was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub name: PathBuf,
    /// The position of its first row in the pool.
    pub first: u32,
    pub rows: u32,
    pub xxh3: u64,
    pub bytes: u64,
    pub modified: Option<Duration>,
}

impl Shards {
    /// Numbers the files' rows in their order. `numbering` names the column for those numbers.
    pub fn new(folder: PathBuf, mut files: Vec<Shard>, numbering: &str) -> Result<Self> {
        let too_many =
            || Error::setting("shards", format!("they hold more than the limit of {} rows", u32::MAX));
        files.iter_mut().try_fold(0, |first: u32, shard| {
            shard.first = first;
            first.checked_add(shard.rows).ok_or_else(too_many)
        })?;
        Ok(Self { folder, manifest: Arc::new(Manifest { numbering: numbering.into(), files }) })
    }

    /// The shards of the project at `project`, whose settings say that they are in `folder`, if it has any.
    pub fn load(project: &Path, folder: Option<&str>) -> Result<Option<Self>> {
        let path = project.join(FILE);
        let Some(folder) = folder else {
            let lost =
                || Error::setting("shards", "it must name the folder that holds this project's shards");
            return if path.exists() { Err(lost()) } else { Ok(None) };
        };
        let bytes = std::fs::read(&path).map_err(Error::file(&path))?;
        let Manifest { numbering, files } = serde_json::from_slice(&bytes)
            .map_err(|cause| Error::Damaged { path, cause: cause.to_string() })?;
        let folder = std::path::absolute(project.join(folder)).map_err(Error::file(folder))?;
        Self::new(folder, files, &numbering).map(Some)
    }

    pub fn store(&self, project: &Path) -> Result<()> {
        Ok(askless_data::write_atomically(&project.join(FILE), true, |file| {
            file.write_all(&serde_json::to_vec_pretty(&*self.manifest)?)
        })?)
    }

    /// The column in which the rows that a project holds have their positions.
    pub fn numbering(&self) -> &str {
        &self.manifest.numbering
    }

    pub fn files(&self) -> &[Shard] {
        &self.manifest.files
    }

    /// The files that have gone or have another size, and which it is. None is read.
    pub fn plainly_changed(&self) -> impl Iterator<Item = (PathBuf, &'static str)> {
        self.files().iter().filter_map(|shard| {
            let path = self.folder.join(&shard.name);
            let how = path.metadata().map_or(Some(GONE), |now| (now.len() != shard.bytes).then_some(CHANGED));
            Some((path, how?))
        })
    }

    pub fn rows(&self) -> usize {
        self.files().last().map_or(0, |last| last.positions().end as usize)
    }
}

impl Shard {
    /// Reads a file for the first time. It has no name or place in a pool yet.
    pub fn inspect(path: &Path) -> Result<(Self, Table)> {
        // In this order, a change while it is read leaves a time that no longer matches.
        let modified = modified(&path.metadata().map_err(Error::file(path))?);
        let contents = std::fs::read(path).map_err(Error::file(path))?;
        let (xxh3, bytes) = (xxh3_64(&contents), contents.len() as u64);
        let table = decode(path, contents)?;
        Ok((Self { name: PathBuf::new(), first: 0, rows: table.rows() as u32, xxh3, bytes, modified }, table))
    }

    pub fn positions(&self) -> Range<u32> {
        self.first..self.first + self.rows
    }

    /// Fails if the file has changed. This reads it only if it has been touched or copied.
    pub fn check(&self, path: &Path) -> Result<()> {
        let now = path.metadata().map_err(|cause| unreadable(path, cause))?;
        let is_untouched =
            now.len() == self.bytes && self.modified.is_some() && modified(&now) == self.modified;
        if is_untouched { Ok(()) } else { self.contents(path).map(drop) }
    }

    /// Its rows, unless a single byte has changed.
    pub fn read(&self, path: &Path) -> Result<Table> {
        decode(path, self.contents(path)?)
    }

    fn contents(&self, path: &Path) -> Result<Vec<u8>> {
        let contents = std::fs::read(path).map_err(|cause| unreadable(path, cause))?;
        match xxh3_64(&contents) == self.xxh3 {
            true => Ok(contents),
            false => Err(Error::ShardChanged { path: path.into(), how: CHANGED }),
        }
    }
}

fn modified(metadata: &Metadata) -> Option<Duration> {
    metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => Error::ShardChanged { path: path.into(), how: GONE },
        _ => Error::file(path)(cause),
    }
}

fn decode(path: &Path, contents: Vec<u8>) -> Result<Table> {
    if !contents.starts_with(PARQUET) {
        return Err(Error::mismatch("shards", format!("{} is not a Parquet file", path.display())));
    }
    Ok(askless_data::read_bytes(&path.to_string_lossy(), contents, &ReadOptions::default())?)
}
