//! Seeded randomness. Every draw descends from the user's one seed.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::RowId;

/// A well-mixed function of two numbers: derives seeds, and orders tied rows. One to one in `value`.
pub(crate) fn mix(seed: u64, value: u64) -> u64 {
    let scramble = |mut bits: u64| {
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    };
    scramble(scramble(seed.wrapping_add(0x9e37_79b9_7f4a_7c15)).wrapping_add(value))
}

/// A stream of random numbers.
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Uniform on `0..end`.
    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    /// Uniform on [0, 1).
    pub fn unit(&mut self) -> f32 {
        self.0.random()
    }

    /// Standard normal, by Box and Muller's method.
    pub fn normal(&mut self) -> f64 {
        let (radius, turn): (f64, f64) = self.0.random();
        (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
    }

    /// The numbers below `end` in random order, at a cost that grows only with how many are taken.
    pub fn shuffled(&mut self, end: usize) -> impl Iterator<Item = usize> {
        let mut moved = HashMap::new();
        (0..end).map(move |at| {
            let other = at + self.below(end - at);
            let here = moved.get(&at).copied().unwrap_or(at);
            moved.insert(other, here).unwrap_or(other)
        })
    }

    /// Up to `count` distinct numbers below `end`, ascending.
    pub fn sample(&mut self, end: usize, count: usize) -> Vec<usize> {
        if count >= end {
            return (0..end).collect();
        }
        let mut sample: Vec<usize> = self.shuffled(end).take(count).collect();
        sample.sort_unstable();
        sample
    }

    /// The same as rows of a table that has so many.
    pub fn rows(&mut self, rows: usize, count: usize) -> Vec<RowId> {
        self.sample(rows, count).into_iter().map(|row| RowId(row as u32)).collect()
    }
}
