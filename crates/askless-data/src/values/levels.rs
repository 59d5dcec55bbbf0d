//! The levels of a category, and each row's place among them.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::cell::{composed, is_blank};
use crate::{Text, limits};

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

    /// Each row's level. A cell that matches none exactly may match one in another letter case.
    pub fn codes(&self, counted: Counted<'_>) -> Vec<u32> {
        let code = |name: &str| match self.names.binary_search_by(|known| known.as_str().cmp(name)) {
            Ok(code) => code as u32,
            Err(_) => {
                let name = loosely(name);
                self.folded
                    .binary_search_by(|(known, _)| known.cmp(&name))
                    .map_or(NO_LEVEL, |at| self.folded[at].1)
            }
        };
        let codes: Vec<_> = counted.spellings.iter().map(|name| code(name)).collect();
        counted.rows.into_iter().map(|spelling| codes[spelling as usize]).collect()
    }
}

/// Every distinct value of a column, with how often it comes.
pub(crate) struct Counted<'a> {
    /// The value of each distinct cell, and which of those each row has.
    spellings: Vec<Cow<'a, str>>,
    rows: Vec<u32>,
    counts: HashMap<Cow<'a, str>, usize>,
    pub blanks: usize,
}

impl<'a> Counted<'a> {
    pub fn new(text: &'a Text) -> Self {
        let (mut spellings, mut uses, mut rows) = (Vec::new(), Vec::new(), Vec::with_capacity(text.len()));
        let mut known: HashMap<&str, u32> = HashMap::default();
        text.iter().for_each(|cell| {
            let spelling = known.get(cell).copied().unwrap_or_else(|| {
                known.insert(cell, spellings.len() as u32);
                spellings.push(composed(level(cell)));
                uses.push(0);
                spellings.len() as u32 - 1
            });
            uses[spelling as usize] += 1;
            rows.push(spelling);
        });
        let mut counts = HashMap::default();
        spellings.iter().zip(uses).for_each(|(level, uses): (&Cow<'a, str>, usize)| {
            *counts.entry(level.clone()).or_default() += uses
        });
        let blanks = counts.remove("").unwrap_or(0);
        Self { spellings, rows, counts, blanks }
    }

    /// The number of distinct values, blanks apart.
    pub fn distinct(&self) -> usize {
        self.counts.len()
    }

    /// The number of cells that are not blank.
    pub fn filled(&self) -> usize {
        self.rows.len() - self.blanks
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
