//! Records that are nearly the same text, as when two databases' exports are merged.
//!
//! Such copies differ in case and punctuation, or one has a copyright line or lacks its abstract. So a
//! record is taken as a copy of another when nearly all the weight of its words and word pairs is in that one.

use rayon::prelude::*;

use crate::{Features, Kind, Matrix, RowId, Sparse};

/// The share of a record's squared weights that must be in the other.
const CONTAINED: f32 = 0.9;
/// A record with fewer words and pairs, such as "Editorial", says too little to be anything's copy.
const FEWEST: usize = 10;

impl Features {
    /// For each of `rows`, the other rows that are nearly the same text, in order. There are none without words.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn near_duplicates(&self, rows: &[RowId]) -> Vec<Vec<RowId>> {
        let mut copies = vec![Vec::new(); rows.len()];
        let words = self.blocks().iter().find(|block| block.kind == Kind::Words).map(|block| &block.matrix);
        if let Some(Matrix::Sparse(words)) = words {
            pairs(words, rows).into_iter().for_each(|(at, other)| copies[at].push(other));
        }
        copies
    }
}

/// Each position in `rows` with each of its copies.
fn pairs(words: &Sparse, rows: &[RowId]) -> Vec<(usize, RowId)> {
    let mut holders: Vec<Vec<(usize, f32)>> = vec![Vec::new()];
    let mut slots = vec![0; words.columns()];
    for (at, row) in rows.iter().enumerate() {
        let (columns, values) = words.row(row.index());
        for (&column, value) in columns.iter().zip(values).filter(|_| columns.len() >= FEWEST) {
            let slot = &mut slots[column as usize];
            if *slot == 0 {
                *slot = holders.len() as u32;
                holders.push(Vec::new());
            }
            holders[*slot as usize].push((at, value * value));
        }
    }
    let copied = |other: usize| {
        let (columns, values) = words.row(other);
        let mut shared = vec![(0.0, 0.0); rows.len()];
        for (&column, value) in columns.iter().zip(values) {
            for &(at, weight) in &holders[slots[column as usize] as usize] {
                shared[at] = (shared[at].0 + weight, shared[at].1 + value * value);
            }
        }
        let is_copy =
            move |&at: &usize| shared[at].0.max(shared[at].1) >= CONTAINED && rows[at].index() != other;
        (0..rows.len()).filter(is_copy).map(move |at| (at, RowId(other as u32)))
    };
    let others = (0..words.rows()).into_par_iter().filter(|&other| words.row(other).0.len() >= FEWEST);
    others.flat_map_iter(copied).collect()
}
