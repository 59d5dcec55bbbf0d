//! Ids, the only way in which rows are named outside the library.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use askless_core::RowId;
use askless_data::{Place, SortedKeys, Table, composed};
use xxhash_rust::xxh3::xxh3_64;

use crate::project::Cache;
use crate::{Error, Result, Settings};

/// Rows whose ids are read at a time.
const BAND: usize = 1 << 16;

/// Of the rows that share a hash, so many are compared. Different ids do not come near it.
const COMPARED: usize = 1 << 10;

/// Finds a pool's rows by id without reading its whole id column. Spaces around an id do not count, nor
/// does its Unicode form.
pub(crate) struct Ids {
    pool: Table,
    index: Option<Index>,
}

/// For each row a key: 32 bits of its id's hash above its position.
struct Index {
    column: usize,
    keys: SortedKeys,
    /// Those of the rows that a stream has kept since, sorted too.
    later: Vec<u64>,
}

impl Ids {
    /// Indexes the settings' id column. Empty and repeated ids are refused, and `place` says where their rows stand.
    pub fn new(pool: &Table, settings: &Settings, place: impl Fn(usize) -> Place) -> Result<Self> {
        let index = |name: &str| {
            let column = pool.require(name)?;
            let keys = distinct_keys(&pool.select(&[column])?, settings.scratch.as_deref(), &place)?;
            Result::Ok(Index { column, keys, later: Vec::new() })
        };
        Ok(Self { pool: pool.clone(), index: settings.id.as_deref().map(index).transpose()? })
    }

    /// Takes the index from the cache, or makes and stores it.
    pub fn cached(pool: &Table, settings: &Settings, cache: &Cache) -> Result<Self> {
        if let Some(column) = settings.id.as_deref().and_then(|name| pool.find(name))
            && let Some(keys) = cache.keyed(&column).read_ids()
        {
            return Ok(Self { pool: pool.clone(), index: Some(Index { column, keys, later: Vec::new() }) });
        }
        Self::new(pool, settings, |row| pool.place(row)).inspect(|ids| ids.store(cache))
    }

    /// The index of a pool that has more rows now, whose ids are known to be new.
    pub fn grown(mut self, pool: &Table) -> Result<Self> {
        if let Some(Index { column, later, .. }) = &mut self.index {
            let added = self.pool.rows()..pool.rows();
            later.extend(
                pool.slice(added.clone())?.text(*column)?.iter().zip(added).map(|(id, row)| key(id, row)),
            );
            // This sort merges what is in order already.
            later.sort();
        }
        Ok(Self { pool: pool.clone(), ..self })
    }

    /// Stores an index that has not grown.
    pub fn store(&self, cache: &Cache) {
        if let Some(Index { column, keys, .. }) = &self.index {
            cache.keyed(column).write_ids(keys);
        }
    }

    /// The ids of these rows.
    pub fn of(&self, rows: &[RowId]) -> Result<Vec<String>> {
        let Some(Index { column, .. }) = self.index else {
            return Ok(rows.iter().map(|row| row.0.to_string()).collect());
        };
        Ok(take(&self.pool.select(&[column])?, rows)?.text(0)?.iter().map(Into::into).collect())
    }

    /// The row of each id, where there is one.
    pub fn find(&self, ids: &[&str]) -> Result<Vec<Option<RowId>>> {
        let Some(Index { keys, later, .. }) = &self.index else {
            let position = |id: &str| id.parse().ok().filter(|row: &u32| row.to_string() == id).map(RowId);
            return Ok(ids
                .iter()
                .map(|id| position(whole(id.trim())).filter(|row| row.index() < self.pool.rows()))
                .collect());
        };
        let same_hash = |(at, id): (usize, &&str)| {
            let first = key(id, 0);
            [&**keys, later].into_iter().flat_map(move |keys| {
                let from = keys[keys.partition_point(|&key| key < first)..].iter();
                from.take_while(move |&&key| key >> 32 == first >> 32)
                    .map(move |&key| (at, RowId(key as u32)))
            })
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

/// The keys of a table's one column, in which no cell may be empty or come twice.
fn distinct_keys(ids: &Table, scratch: Option<&Path>, place: impl Fn(usize) -> Place) -> Result<SortedKeys> {
    let keys = SortedKeys::new(ids.rows(), scratch, |rows: Range<usize>| {
        let mut keys = Vec::with_capacity(rows.len());
        for start in rows.clone().step_by(BAND) {
            for (id, row) in ids.slice(start..rows.end.min(start + BAND))?.text(0)?.iter().zip(start..) {
                if id.trim().is_empty() {
                    return Err(Error::EmptyId { place: place(row), column: ids.name(0) });
                }
                keys.push(key(id, row));
            }
        }
        Ok(keys)
    })?;

    let (mut earliest, mut suspects) = (None, Vec::new());
    let mut runs = keys.chunk_by(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1).peekable();
    while let Some(run) = runs.next() {
        suspects.extend(run.iter().take(COMPARED));
        if suspects.len() >= BAND || runs.peek().is_none() {
            earliest = earliest.into_iter().chain(first_repeat(ids, &std::mem::take(&mut suspects))?).min();
        }
    }
    match earliest {
        None => Ok(keys),
        Some((row, first, id)) => {
            Err(Error::RepeatedId { place: place(row), id, first: Box::new(place(first)) })
        }
    }
}

/// Among the rows of some sorted keys: the first whose id has come before, the row where it did, and the id.
fn first_repeat(ids: &Table, keys: &[u64]) -> Result<Option<(usize, usize, String)>> {
    let rows: Vec<_> = keys.iter().map(|&key| key as u32 as usize).collect();
    let (text, mut firsts) = (ids.take(&rows)?.text(0)?, HashMap::new());
    let repeats = text.iter().zip(rows).filter_map(|(id, row)| {
        let first = *firsts.entry(composed(id.trim())).or_insert(row);
        (first != row).then(|| (row, first, composed(id.trim()).into_owned()))
    });
    Ok(repeats.min())
}
