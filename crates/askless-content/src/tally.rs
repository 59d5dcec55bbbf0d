//! Counting hashed things in each row, and giving those that the pool has a column each.

use std::sync::Arc;

use askless_core::Sparse;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::Result;

/// Rows in one band, the work of one thread at a time.
pub(crate) const BAND: usize = 128;

/// Consecutive rows, each a list of distinct keys in order, with a value for each.
#[derive(Default)]
pub(crate) struct Band {
    ends: Vec<usize>,
    keys: Vec<u32>,
    values: Vec<f32>,
}

impl Band {
    /// Adds a row that counts these keys, and empties them.
    pub fn push(&mut self, keys: &mut Vec<u32>) {
        keys.sort_unstable();
        for run in keys.chunk_by(|a, b| a == b) {
            self.keys.push(run[0]);
            self.values.push(run.len() as f32);
        }
        self.ends.push(self.keys.len());
        keys.clear();
    }

    /// Replaces keys by columns, with the sum of the values that have none in column `other`.
    fn number(&mut self, columns: &HashMap<u32, u32>, other: u32, weigh: &impl Fn(&[u32], &mut [f32])) {
        let (mut read, mut written) = (0, 0);
        for end in &mut self.ends {
            let (start, mut unknown) = (written, 0.0);
            for at in read..*end {
                match columns.get(&self.keys[at]) {
                    Some(&column) => {
                        (self.keys[written], self.values[written]) = (column, self.values[at]);
                        written += 1;
                    }
                    None => unknown += self.values[at],
                }
            }
            if unknown > 0.0 {
                (self.keys[written], self.values[written]) = (other, unknown);
                written += 1;
            }
            weigh(&self.keys[start..written], &mut self.values[start..written]);
            (read, *end) = (*end, written);
        }
        self.keys.truncate(written);
        self.values.truncate(written);
    }
}

/// Every key in order, with the number of rows that have it.
pub(crate) fn frequencies(bands: &[Band]) -> Vec<(u32, u32)> {
    let share = bands.len().div_ceil(rayon::current_num_threads()).max(1);
    let shares = bands.par_chunks(share).flat_map_iter(|bands| {
        let mut rows = HashMap::<u32, u32>::default();
        bands.iter().flat_map(|band| &band.keys).for_each(|&key| *rows.entry(key).or_default() += 1);
        rows
    });
    let mut counts: Vec<_> = shares.collect();
    counts.sort_unstable_by_key(|&(key, _)| key);
    counts.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|(_, rows)| rows).sum())).collect()
}

/// A column for each of the `known` keys, which ascend, and a last one for all others. `weigh` may change the
/// counts of each row, given its columns.
pub(crate) fn matrix(
    mut bands: Vec<Band>,
    known: &[u32],
    weigh: impl Fn(&[u32], &mut [f32]) + Sync,
) -> Result<Sparse> {
    let columns: HashMap<u32, u32> = known.iter().copied().zip(0..).collect();
    bands.par_iter_mut().for_each(|band| band.number(&columns, known.len() as u32, &weigh));
    let stored = bands.iter().map(|band| band.keys.len()).sum();
    let (mut starts, mut indices, mut values) =
        (vec![0], Vec::with_capacity(stored), Vec::with_capacity(stored));
    for band in bands {
        starts.extend(band.ends.iter().map(|end| (indices.len() + end) as u64));
        indices.extend(band.keys);
        values.extend(band.values);
    }
    Ok(Sparse::new(Arc::new(starts), Arc::new(indices), Arc::new(values), known.len() + 1)?)
}

/// A hash of two numbers, in their order.
#[inline]
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    // The finaliser of SplitMix64.
    let mut hash = (first.rotate_left(23) ^ second).wrapping_add(0x9e37_79b9_7f4a_7c15);
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}
