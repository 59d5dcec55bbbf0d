//! The answers as a model sees them, and the points in them at which it is retuned.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::{ClassId, Error, Progress, Result, RowId};

/// The model is tuned afresh each time that the answers pass a power of this.
const GROWTH: f64 = 1.25;

/// Rises by one at each retuning.
pub(crate) fn stage(count: usize) -> i32 {
    (count as f64).log(GROWTH) as i32
}

/// The number of answers after each round: strictly rising, and ending with all of them.
pub(crate) fn round_ends(rounds: &[usize], answers: usize) -> Vec<usize> {
    let mut ends = Vec::with_capacity(rounds.len() + 1);
    for end in rounds.iter().map(|&end| end.min(answers)).chain([answers]) {
        ends.extend((end > ends.last().copied().unwrap_or(0)).then_some(end));
    }
    ends
}

pub(super) struct History {
    pub rows: Vec<RowId>,
    /// Numbered in order of first appearance, so that no result depends on the caller's numbering.
    pub classes: Vec<u32>,
    /// The caller's id for each of those numbers.
    pub names: Vec<ClassId>,
    /// The number of the class that a search wants, once it has an answer.
    pub wanted: Option<u32>,
    /// How many answers there were when each class became known.
    firsts: Vec<usize>,
    ends: Vec<usize>,
}

impl History {
    pub fn new(progress: &Progress, pool_rows: usize) -> Result<Self> {
        let rows: Vec<RowId> = progress.answers.iter().map(|answer| answer.row).collect();
        let mut named = rows.iter().chain(&progress.pending).chain(&progress.skipped);
        if let Some(row) = named.find(|row| row.index() >= pool_rows) {
            return Err(Error::UnknownRow { row: row.index(), rows: pool_rows });
        }
        let (mut names, mut firsts) = (progress.declared.clone(), vec![0; progress.declared.len()]);
        let mut numbers: HashMap<ClassId, u32> = names.iter().copied().zip(0..).collect();
        let number = |at: usize| {
            *numbers.entry(progress.answers[at].class).or_insert_with_key(|&class| {
                names.push(class);
                firsts.push(at + 1);
                names.len() as u32 - 1
            })
        };
        let classes = (0..rows.len()).map(number).collect();
        let is_declared_alone = rows.is_empty() && !names.is_empty();
        let ends = if is_declared_alone { vec![0] } else { round_ends(&progress.rounds, rows.len()) };
        let wanted = progress.wanted.and_then(|wanted| numbers.get(&wanted).copied());
        Ok(Self { rows, classes, names, wanted, firsts, ends })
    }

    /// The number of classes among the first `count` answers.
    pub fn class_count(&self, count: usize) -> usize {
        self.firsts.partition_point(|&first| first <= count)
    }

    /// Between half and two thirds of the answers. It changes only at a retuning.
    pub fn two_stages_ago(&self) -> usize {
        GROWTH.powi(stage(self.rows.len().max(1)) - 2) as usize
    }

    /// The numbers of answers at the last cold fit and at each update since.
    /// A new class forces a cold fit.
    pub fn steps(&self, updates: bool) -> &[usize] {
        let stage = |count: usize| (stage(count), self.class_count(count));
        let now = stage(self.rows.len());
        let earlier = |&end: &usize| if updates { stage(end) != now } else { end < self.rows.len() };
        &self.ends[self.ends.partition_point(earlier)..]
    }

    /// A hash of the first `count` answers, of how they fell into rounds, and of the class wanted.
    pub fn digest(&self, count: usize) -> u64 {
        let answers = self
            .rows
            .iter()
            .zip(&self.classes)
            .take(count)
            .map(|(row, &class)| u64::from(row.0) << 32 | u64::from(class));
        let ends = self.ends.iter().take_while(|&&end| end <= count).map(|&end| end as u64);
        let wanted = self.wanted.map(|class| !u64::from(class));
        xxh3_64(bytemuck::cast_slice(&answers.chain(ends).chain(wanted).collect::<Vec<u64>>()))
    }
}
