//! Small data for the unit tests.

use std::sync::Arc;

use crate::model::Training;
use crate::numeric::Random;
use crate::{Block, Features, Interrupt, Kind, Matrix, Pool, RowId, Sparse};

/// Roughly normal values.
pub fn values(rows: usize, columns: usize, seed: u64) -> Vec<f32> {
    let mut random = Random::new(seed);
    (0..rows * columns).map(|_| (0..12).map(|_| random.unit()).sum::<f32>() - 6.0).collect()
}

/// The same numbers in both kinds of storage.
pub fn dense_and_sparse(values: &[f32], columns: usize) -> [Features; 2] {
    let (mut starts, mut indices, mut stored) = (vec![0], Vec::new(), Vec::new());
    for row in values.chunks(columns) {
        for (index, &value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            indices.push(index as u32);
            stored.push(value);
        }
        starts.push(stored.len() as u64);
    }
    let sparse = Sparse::new(Arc::new(starts), Arc::new(indices), Arc::new(stored), columns).unwrap();
    let block = Block { name: "sparse".into(), kind: Kind::Numbers, matrix: Matrix::Sparse(sparse) };
    [Features::from_values(values.to_vec(), columns).unwrap(), Features::new(vec![block]).unwrap()]
}

/// Overlapping clouds: row `n` is of class `n % classes`, and shifted along that column.
pub struct Clouds {
    pub pool: Pool,
    pub rows: Vec<RowId>,
    pub classes: Vec<u32>,
    pub class_count: usize,
    pub interrupt: Interrupt,
}

impl Clouds {
    pub fn new(rows: usize, columns: usize, class_count: usize) -> Self {
        let mut values = values(rows, columns, 7);
        (0..rows).for_each(|row| values[row * columns + row % class_count] += 2.0);
        let pool = Pool::new(Features::from_values(values, columns).unwrap()).unwrap();
        let classes = (0..rows).map(|row| (row % class_count) as u32).collect();
        Self { pool, rows: RowId::range(0..rows), classes, class_count, interrupt: Interrupt::default() }
    }

    /// The first `count` rows, answered.
    pub fn training(&self, count: usize) -> Training<'_> {
        let (pool, class_count, interrupt) = (&self.pool, self.class_count, &self.interrupt);
        Training {
            targets: None,
            pool,
            rows: &self.rows[..count],
            classes: &self.classes[..count],
            class_count,
            wanted: None,
            seed: 0,
            interrupt,
        }
    }
}
