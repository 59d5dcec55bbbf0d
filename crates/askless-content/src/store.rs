//! The user's cache of embeddings, which all projects share.
//!
//! It maps a hash of the model and the content to the vector, and holds no text, name or path. It only saves
//! time, so whatever fails here is passed over.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

/// Beyond this size, the oldest tenth of the vectors makes room.
const BYTES: i64 = 2 << 30;

pub(crate) type Key = [u8; 16];

pub(crate) struct Store {
    database: Connection,
    bytes: i64,
}

impl Store {
    /// The cache in `ASKLESS_CACHE`, or else in the system's place for caches. `none` turns it off.
    pub fn open() -> Option<Self> {
        let folder = match std::env::var_os("ASKLESS_CACHE").filter(|value| !value.is_empty()) {
            Some(value) if value == "none" => return None,
            Some(value) => PathBuf::from(value),
            None => dirs::cache_dir()?.join("askless"),
        };
        Self::at(&folder.join("embeddings"), BYTES)
    }

    fn at(folder: &Path, bytes: i64) -> Option<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).ok()?;
        let path = folder.join("vectors.db");
        let connect = || {
            let database = Connection::open(&path)?;
            database.busy_timeout(Duration::from_secs(5))?;
            database.execute_batch(
                "PRAGMA page_size = 16384;
                 CREATE TABLE IF NOT EXISTS vectors (key BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);",
            )?;
            rusqlite::Result::Ok(database)
        };
        let database = connect().or_else(|error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
                if std::fs::remove_file(&path).is_ok() =>
            {
                connect()
            }
            _ => Err(error),
        });
        Some(Self { database: database.ok()?, bytes })
    }

    /// Calls `found` with the position and the vector of each key that is here.
    pub fn get(&mut self, keys: impl Iterator<Item = (usize, Key)>, mut found: impl FnMut(usize, &[f32])) {
        let Ok(transaction) = self.database.transaction() else { return };
        let Ok(mut select) = transaction.prepare("SELECT vector FROM vectors WHERE key = ?1") else { return };
        for (position, key) in keys {
            let _ = select.query_row([key], |row| {
                let (values, _) = row.get_ref(0)?.as_blob()?.as_chunks();
                found(position, &values.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect::<Vec<_>>());
                Ok(())
            });
        }
    }

    pub fn put<'a>(&mut self, vectors: impl Iterator<Item = (Key, &'a [f32])>) {
        let _ = self.insert(vectors);
    }

    fn insert<'a>(&mut self, vectors: impl Iterator<Item = (Key, &'a [f32])>) -> rusqlite::Result<()> {
        let transaction = self.database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let size = "SELECT (page_count - freelist_count) * page_size
                    FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        if transaction.query_row(size, [], |row| row.get::<_, i64>(0))? > self.bytes {
            let oldest = "SELECT min(rowid) + (max(rowid) - min(rowid)) / 10 FROM vectors";
            transaction.execute(&format!("DELETE FROM vectors WHERE rowid <= ({oldest})"), [])?;
        }
        for (key, vector) in vectors {
            let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
            transaction.execute("INSERT OR REPLACE INTO vectors VALUES (?1, ?2)", (key, bytes))?;
        }
        transaction.commit()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_is_made_anew_and_a_full_one_drops_its_oldest() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("vectors.db"), [7; 5000]).unwrap();
        let mut store = Store::at(folder.path(), 200_000).unwrap();
        for number in 0..=100 {
            store.put([([number; 16], &[f32::from(number); 1000][..])].into_iter());
        }
        let mut kept = Vec::new();
        store.get([0, 100].map(|number| (number.into(), [number; 16])).into_iter(), |position, vector| {
            kept.push((position, vector[999]));
        });
        assert_eq!(kept, [(100, 100.0)]);
        assert!(folder.path().join("vectors.db").metadata().unwrap().len() < 250_000);
    }
}
