//! The files that hold a pool's rows, and what the log remembers of each.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::path::Path;

use askless_data::Table;
use xxhash_rust::xxh3::Xxh3Default;

use super::Folder;
use crate::wording::grouped;
use crate::{Error, Result};

/// What messages call the pool's rows once they are in the project.
const POOL: &str = "the pool";

/// What tells a file from any other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Imprint {
    pub bytes: i64,
    pub checksum: String,
}

impl Imprint {
    pub fn of(path: &Path) -> Result<Self> {
        let read = || {
            let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
            let (mut hash, mut bytes) = (Xxh3Default::new(), 0);
            while let block @ [_, ..] = file.fill_buf()? {
                let length = block.len();
                hash.update(block);
                file.consume(length);
                bytes += length as i64;
            }
            Ok(Self { bytes, checksum: format!("{:016x}", hash.digest()) })
        };
        read().map_err(Error::file(path))
    }
}

/// The rows that came with `init`, or with one `add`.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    /// Its place among the parts, from 0.
    pub number: usize,
    /// Its rows' positions in the pool.
    pub rows: Range<usize>,
    /// A project in memory has no files.
    pub imprint: Option<Imprint>,
}

impl Part {
    /// Maps the file. This reads no cell, so it notices only a file that is missing, cut short or another.
    pub fn open(&self, folder: &Folder) -> Result<Table> {
        let path = folder.part(self.number);
        let damaged = |cause| Err(Error::Damaged { path: path.clone(), cause });
        let found = match path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return damaged("it is missing".into()),
            about => about.map_err(Error::file(&path))?.len() as usize,
        };
        let logged = self.imprint.as_ref().map_or(found, |imprint| imprint.bytes as usize);
        if found != logged {
            return damaged(format!(
                "it has {} bytes, and the log expects {}",
                grouped(found),
                grouped(logged)
            ));
        }
        match askless_data::open_parts(POOL, std::slice::from_ref(&path)) {
            Ok(table) if table.rows() == self.rows.len() => Ok(table),
            Err(error @ askless_data::Error::Io { .. }) => Err(error.into()),
            _ => damaged("it does not hold the rows that the log expects".into()),
        }
    }

    /// Reads the whole file, to see that no byte has changed.
    pub fn verify(&self, folder: &Folder) -> Result<()> {
        let path = folder.part(self.number);
        self.open(folder)?;
        match Some(Imprint::of(&path)?) == self.imprint {
            true => Ok(()),
            false => {
                Err(Error::Damaged { path, cause: "its contents have changed since it was written".into() })
            }
        }
    }
}

/// The parts as one table.
pub(super) fn open(folder: &Folder, parts: &[Part]) -> Result<Table> {
    Ok(Table::concat(&parts.iter().map(|part| part.open(folder)).collect::<Result<Vec<_>>>()?)?)
}
