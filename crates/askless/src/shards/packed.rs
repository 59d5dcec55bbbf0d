//! Tables and features as parts of a message.

use std::sync::Arc;

use askless_core::{Block, Dense, Features, Kind, Matrix, Sparse};
use askless_data::{ReadOptions, Table, WriteOptions};
use serde::{Deserialize, Serialize};

use crate::Result;

/// A table as Parquet, which keeps the types of its columns.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedTable(#[serde(with = "raw")] Vec<u8>);

impl PackedTable {
    pub fn new(table: &Table) -> Result<Self> {
        Ok(Self(askless_data::write_bytes(table, "parquet", &WriteOptions::default())?))
    }

    pub fn unpack(&self) -> Result<Table> {
        Ok(askless_data::read_bytes("the shards", self.0.clone(), &ReadOptions::default())?)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PackedFeatures {
    rows: usize,
    blocks: Vec<PackedBlock>,
}

#[derive(Serialize, Deserialize)]
struct PackedBlock {
    name: String,
    kind: Kind,
    columns: usize,
    /// A dense block has none.
    #[serde(with = "raw")]
    starts: Vec<u64>,
    #[serde(with = "raw")]
    indices: Vec<u32>,
    #[serde(with = "raw")]
    values: Vec<f32>,
}

impl PackedFeatures {
    pub fn new(features: &Features) -> Self {
        let pack = |Block { name, kind, matrix }: &Block| {
            let (starts, indices, values) = match matrix {
                Matrix::Dense(dense) => (Vec::new(), Vec::new(), dense.values().into()),
                Matrix::Sparse(it) => (it.starts().into(), it.indices().into(), it.values().into()),
            };
            PackedBlock {
                name: name.clone(),
                kind: *kind,
                columns: matrix.columns(),
                starts,
                indices,
                values,
            }
        };
        Self { rows: features.rows(), blocks: features.blocks().iter().map(pack).collect() }
    }

    pub fn unpack(&self) -> Result<Features> {
        let unpack = |PackedBlock { name, kind, columns, starts, indices, values }: &PackedBlock| {
            let values = Arc::new(values.clone());
            let matrix = match starts.is_empty() {
                true => Matrix::Dense(Dense::new(values, self.rows, *columns)?),
                false => Matrix::Sparse(Sparse::new(
                    Arc::new(starts.clone()),
                    Arc::new(indices.clone()),
                    values,
                    *columns,
                )?),
            };
            Ok(Block { name: name.clone(), kind: *kind, matrix })
        };
        Ok(Features::new(self.blocks.iter().map(unpack).collect::<Result<_>>()?)?)
    }
}

/// Copies an array's memory in one go, where serde would visit each number.
pub(super) mod raw {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        let mut values = vec![T::zeroed(); bytes.len() / size_of::<T>()];
        let room: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        room.copy_from_slice(&bytes[..room.len()]);
        Ok(values)
    }
}
