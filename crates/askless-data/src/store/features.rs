//! A pool's features in a cache file.

use std::path::Path;

use askless_core::{Block, Dense, Features, Kind, Matrix, Sparse};
use bytemuck::cast_slice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sealed;
use crate::memory::storage;
use crate::table::matrix::{self, values};
use crate::{Result, Table};

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    kind: Kind,
    columns: usize,
    arrays: Arrays,
}

/// Which of the file's arrays a block takes.
#[derive(Serialize, Deserialize)]
enum Arrays {
    /// None: it is the pool's own matrix, which is on disk already.
    Pool,
    Dense,
    Sparse,
}

/// Saves the features of `pool`, and anything else that goes with them, for [`load_features`].
///
/// `key` should change whenever the features would. A block that is the pool's own matrix is not stored again.
pub fn save_features(
    path: &Path,
    key: &str,
    features: &Features,
    pool: &Table,
    extra: &impl Serialize,
) -> Result<()> {
    let (own, mut stored) = (pools_matrix(pool), Vec::<&[u8]>::new());
    let entries = features.blocks().iter().map(|Block { name, kind, matrix }| {
        let arrays = match matrix {
            _ if own.as_ref().is_some_and(|own| std::ptr::eq(values(own), values(matrix))) => Arrays::Pool,
            Matrix::Dense(dense) => {
                stored.push(cast_slice(dense.values()));
                Arrays::Dense
            }
            Matrix::Sparse(sparse) => {
                let (starts, indices) = (cast_slice(sparse.starts()), cast_slice(sparse.indices()));
                stored.extend([starts, indices, cast_slice(sparse.values())]);
                Arrays::Sparse
            }
        };
        Entry { name: name.clone(), kind: *kind, columns: matrix.columns(), arrays }
    });
    let entries: Vec<_> = entries.collect();
    let spilled = features.origin().and_then(|origin| origin.downcast_ref());
    sealed::save(path, key, &stored, spilled, &(features.rows(), entries, extra))
}

/// What [`save_features`] saved under this key, unless the file is absent, cut short or damaged.
pub fn load_features<T: DeserializeOwned>(path: &Path, key: &str, pool: &Table) -> Option<(Features, T)> {
    let (stored, (rows, entries, extra)) = sealed::load::<(usize, Vec<Entry>, T)>(path, key)?;
    if rows != pool.rows() {
        return None;
    }
    let mut stored = stored.into_iter();
    let blocks = entries.into_iter().map(|Entry { name, kind, columns, arrays }| {
        let matrix = match arrays {
            Arrays::Pool => pools_matrix(pool).filter(|matrix| matrix.columns() == columns)?,
            Arrays::Dense => Matrix::Dense(Dense::new(storage(stored.next()?), rows, columns).ok()?),
            Arrays::Sparse => {
                let (starts, indices) = (storage(stored.next()?), storage(stored.next()?));
                Matrix::Sparse(Sparse::new(starts, indices, storage(stored.next()?), columns).ok()?)
            }
        };
        Some(Block { name, kind, matrix })
    });
    Some((Features::new(blocks.collect::<Option<_>>()?).ok()?, extra))
}

fn pools_matrix(pool: &Table) -> Option<Matrix> {
    matrix::shared(pool.matrix()?.0).ok()?
}
