//! Ids, the only way in which rows are named outside the library.

use askless_core::RowId;
use askless_data::{Place, Table, composed};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::project::Cache;
use crate::{Error, Result};

const CACHED: &str = "ids";

/// Finds a pool's rows by id without reading its whole id column. Spaces around an id do not count, nor
/// does its Unicode form.
pub(crate) struct Ids {
    pool: Table,
    /// The id column, and for each row 32 bits of its id's hash above its position, sorted.
    index: Option<(usize, Vec<u64>)>,
}

impl Ids {
    /// Indexes `column`. Empty and repeated ids are refused, and `place` says where their rows stand.
    pub fn new(pool: &Table, column: Option<&str>, place: impl Fn(usize) -> Place) -> Result<Self> {
        let column = column.map(|name| pool.require(name)).transpose()?;
        let index = column.map(|column| index(pool, column, place).map(|keys| (column, keys))).transpose()?;
        Ok(Self { pool: pool.clone(), index })
    }

    /// Takes the index from the cache, or makes and stores it.
    pub fn cached(pool: &Table, column: Option<&str>, cache: &Cache) -> Result<Self> {
        if let Some(column) = column.and_then(|name| pool.find(name))
            && let Some(bytes) = cache.keyed(&column).read(CACHED)
        {
            let keys = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
            return Ok(Self { pool: pool.clone(), index: Some((column, keys)) });
        }
        Self::new(pool, column, |row| pool.place(row)).inspect(|ids| ids.store(cache))
    }

    /// The index of a pool that has more rows now, whose ids are known to be new.
    pub fn grown(mut self, pool: &Table) -> Result<Self> {
        if let Some((column, keys)) = &mut self.index {
            let added = Vec::from_iter(self.pool.rows()..pool.rows());
            keys.extend(pool.take(&added)?.text(*column)?.iter().zip(added).map(|(id, row)| key(id, row)));
            // This sort merges what is in order already.
            keys.sort();
        }
        Ok(Self { pool: pool.clone(), ..self })
    }

    pub fn store(&self, cache: &Cache) {
        if let Some((column, keys)) = &self.index {
            cache
                .keyed(column)
                .write(CACHED, || Some(keys.iter().flat_map(|key| key.to_le_bytes()).collect()));
        }
    }

    /// The ids of these rows.
    pub fn of(&self, rows: &[RowId]) -> Result<Vec<String>> {
        let Some((column, _)) = self.index else {
            return Ok(rows.iter().map(|row| row.0.to_string()).collect());
        };
        Ok(take(&self.pool, rows)?.text(column)?.iter().map(Into::into).collect())
    }

    /// The row of each id, where there is one.
    pub fn find(&self, ids: &[&str]) -> Result<Vec<Option<RowId>>> {
        let Some((_, keys)) = &self.index else {
            let position = |id: &str| id.parse().ok().filter(|row: &u32| row.to_string() == id).map(RowId);
            return Ok(ids
                .iter()
                .map(|id| position(whole(id.trim())).filter(|row| row.index() < self.pool.rows()))
                .collect());
        };
        let same_hash = |(at, id): (usize, &&str)| {
            let first = key(id, 0);
            let from = keys[keys.partition_point(|&key| key < first)..].iter();
            from.take_while(move |&&key| key >> 32 == first >> 32).map(move |&key| (at, RowId(key as u32)))
        };
        let (places, rows): (Vec<_>, Vec<_>) = ids.iter().enumerate().flat_map(same_hash).unzip();
        let mut found = vec![None; ids.len()];
        for ((at, id), row) in places.into_iter().zip(self.of(&rows)?).zip(rows) {
            if composed(id.trim()) == composed(ids[at].trim()) {
                found[at] = Some(row);
            }
        }
        Ok(found)
    }
}

/// A position without the `.0` that a data frame gives whole numbers beside a blank.
fn whole(position: &str) -> &str {
    position.strip_suffix(".0").unwrap_or(position)
}

/// These rows of a table.
pub(crate) fn take(table: &Table, rows: &[RowId]) -> Result<Table> {
    Ok(table.take(&rows.iter().map(|row| row.index()).collect::<Vec<_>>())?)
}

fn key(id: &str, row: usize) -> u64 {
    xxh3_64(composed(id.trim()).as_bytes()) << 32 | row as u64
}

fn index(pool: &Table, column: usize, place: impl Fn(usize) -> Place) -> Result<Vec<u64>> {
    let text = pool.text(column)?;
    let id = |key: u64| composed(text.get(key as u32 as usize).trim());
    if let Some(row) = text.iter().position(|id| id.trim().is_empty()) {
        return Err(Error::EmptyId { place: place(row), column: pool.name(column) });
    }
    let mut keys: Vec<u64> = text.iter().enumerate().map(|(row, id)| key(id, row)).collect();
    keys.par_sort_unstable();
    let first_repeat = |run: &[u64]| {
        (1..run.len()).find_map(|at| {
            Some((run[at] as u32, *run[..at].iter().find(|&&key| id(key) == id(run[at]))? as u32))
        })
    };
    match keys.chunk_by(|a, b| a >> 32 == b >> 32).filter_map(first_repeat).min() {
        None => Ok(keys),
        Some((row, first)) => Err(Error::RepeatedId {
            place: place(row as usize),
            id: id(row.into()).into(),
            first: Box::new(place(first as usize)),
        }),
    }
}
