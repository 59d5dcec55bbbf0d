//! The levels of a category, and each row's place among them.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Account;
use crate::cell::{composed, is_blank};
use crate::error::excerpt;
use crate::{Result, Table, Text, limits};

/// The code of a cell that is none of the levels.
pub(crate) const NO_LEVEL: u32 = u32::MAX;

/// A category's levels in alphabetical order. If the pool has blanks, the empty string is one of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Levels {
    names: Vec<String>,
    /// For each level, spelled [`loosely`], the code of its commonest spelling.
    folded: Vec<(String, u32)>,
}

impl Levels {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Each row's level, and an account of the cells that are none.
    pub fn codes(&self, table: &Table, column: usize) -> Result<(Vec<u32>, Account)> {
        let text = table.text(column)?;
        let mut known: HashMap<&str, u32> = HashMap::default();
        let mut codes = Vec::with_capacity(text.len());
        text.iter().for_each(|cell| codes.push(*known.entry(cell).or_insert_with(|| self.code(cell))));
        let mut odd = (0..codes.len()).filter(|&row| codes[row] == NO_LEVEL && !is_blank(text.get(row)));
        let examples = Vec::from_iter(odd.next().map(|row| (table.place(row), excerpt(text.get(row)))));
        let odd = examples.len() + odd.count();
        let read = codes.len() - odd;
        Ok((codes, Account { read, odd, examples }))
    }

    /// A cell that matches no level exactly may match one in another letter case.
    fn code(&self, cell: &str) -> u32 {
        let name = composed(level(cell));
        if let Ok(code) = self.names.binary_search_by(|known| known.as_str().cmp(&name)) {
            return code as u32;
        }
        let name = loosely(&name);
        self.folded.binary_search_by(|(known, _)| known.cmp(&name)).map_or(NO_LEVEL, |at| self.folded[at].1)
    }
}

/// Every distinct value of a column, with how often it comes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    counts: HashMap<String, usize>,
    pub blanks: usize,
}

impl Counts {
    pub fn new(text: &Text) -> Self {
        let mut uses: HashMap<&str, usize> = HashMap::default();
        text.iter().for_each(|cell| *uses.entry(cell).or_default() += 1);
        let mut counts = HashMap::default();
        for (cell, uses) in uses {
            *counts.entry(composed(level(cell)).into_owned()).or_default() += uses;
        }
        let blanks = counts.remove("").unwrap_or(0);
        Self { counts, blanks }
    }

    /// Takes in the counts of other rows.
    pub fn add(&mut self, other: Self) {
        self.blanks += other.blanks;
        other.counts.into_iter().for_each(|(level, uses)| *self.counts.entry(level).or_default() += uses);
    }

    /// The number of distinct values, blanks apart.
    pub fn distinct(&self) -> usize {
        self.counts.len()
    }

    /// The number of cells that are not blank.
    pub fn filled(&self) -> usize {
        self.counts.values().sum()
    }

    /// The commonest values, up to the limit.
    ///
    /// A rare `Male` among many `male` is a slip, and no level. Letter case tells `Aa` from `AA`, though, and
    /// one molecule from another, so short values and common ones stay apart.
    pub fn levels(&self) -> Levels {
        let mut ranked: Vec<_> = self.counts.iter().map(|(name, &count)| (Reverse(count), &**name)).collect();
        ranked.sort_unstable();
        let mut commonest = HashMap::default();
        let kept = ranked.into_iter().filter(|&(Reverse(count), name)| {
            let (most, _) = *commonest.entry(loosely(name)).or_insert((count, name));
            name.len() <= 2 || 5 * count > most
        });
        let mut names: Vec<_> = kept.take(limits::LEVELS).map(|(_, name)| name.to_owned()).collect();
        names.extend((self.blanks > 0).then(String::new));
        names.sort_unstable();
        let code = |name: &str| names.partition_point(|known| known.as_str() < name) as u32;
        let mut folded: Vec<_> =
            commonest.into_iter().map(|(lower, (_, name))| (lower, code(name))).collect();
        folded.sort_unstable();
        Levels { names, folded }
    }
}

/// A level without its letter case, the width of its letters or a full stop after it.
fn loosely(level: &str) -> String {
    level.strip_suffix('.').unwrap_or(level).nfkc().flat_map(char::to_lowercase).collect()
}

/// A cell without what changes when a file passes through a spreadsheet or pandas.
fn level(cell: &str) -> &str {
    match cell.trim() {
        cell if is_blank(cell) => "",
        "True" | "TRUE" => "true",
        "False" | "FALSE" => "false",
        cell => cell.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(cell),
    }
}
