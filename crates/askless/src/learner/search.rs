//! Keyword search, which finds the first examples of a rare class before there is a model.
//!
//! Rows that have more of the keywords come first, and rows with as many are ranked by BM25.

use askless_core::RowId;
use askless_data::arrow_array::Array;
use askless_data::{Table, Text};
use rayon::prelude::*;

use super::{Learner, Question};
use crate::wording::counted;
use crate::{Error, Result};

/// BM25's usual settings: how soon repeats stop counting, and how far a long text is discounted.
const SATURATION: f32 = 1.2;
const DISCOUNT: f32 = 0.75;
const MOST_KEYWORDS: usize = 64;

/// A row that a search found.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The row's id.
    pub id: String,
    /// Its position in the pool, from 0.
    pub position: usize,
    /// The number of keywords that it has, plus a fraction for how prominent they are.
    pub score: f32,
}

impl Learner {
    /// Up to `count` rows that have not been asked and have any of these words in a column of text, best first.
    /// Letter case does not matter, and a keyword may begin a longer word: `depress` finds "Depression".
    /// Nothing is asked or recorded.
    pub fn search(&mut self, words: &str, count: usize) -> Result<Vec<Match>> {
        self.call(|learner| {
            let (rows, scores): (Vec<RowId>, Vec<f32>) = learner.matching(words, count)?.into_iter().unzip();
            let found = learner.ids()?.of(&rows)?.into_iter().zip(rows).zip(scores);
            Ok(found.map(|((id, row), score)| Match { id, position: row.index(), score }).collect())
        })
    }

    /// Asks about the rows that [`search`](Self::search) finds. If they are fewer than `count`, the learner's
    /// own choices fill the batch.
    pub fn ask_matching(&mut self, count: usize, words: &str) -> Result<Vec<Question>> {
        self.call(|learner| {
            let rows: Vec<RowId> = learner.matching(words, count)?.into_iter().map(|(row, _)| row).collect();
            let words = words.trim();
            if rows.len() < count {
                let found = counted(rows.len(), "open row");
                learner.notes.push(format!("found \"{words}\" in {found}; other questions fill the batch"));
            }
            learner.ask_rows(count, (&rows, &format!("matches the search for {words}")))
        })
    }

    pub(super) fn matching(&self, words: &str, count: usize) -> Result<Vec<(RowId, f32)>> {
        let folded = words.to_lowercase();
        let mut keywords: Vec<&str> =
            folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        keywords.sort_unstable();
        keywords.dedup();
        if !(1..=MOST_KEYWORDS).contains(&keywords.len()) {
            return Err(Error::setting("search", format!("it needs from 1 to {MOST_KEYWORDS} words")));
        }
        let texts = if self.project.is_space() { Vec::new() } else { texts(self.project.pool())? };
        if texts.is_empty() {
            return Err(Error::mismatch("search", "this project has no column of text to search"));
        }
        let mut found = scored(&texts, &keywords);
        found.retain(|&(row, _)| self.project.ledger().standing(row).is_none());
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.truncate(count);
        Ok(found)
    }
}

/// The columns that are stored as text.
fn texts(pool: &Table) -> Result<Vec<Text>> {
    let first = pool.take(&(0..pool.rows().min(1)).collect::<Vec<_>>())?;
    let mut texts = Vec::new();
    for column in 0..pool.width() {
        let kind = first.array(column)?.data_type().clone();
        if !(kind.is_primitive() || kind.is_nested()) {
            texts.push(pool.text(column)?);
        }
    }
    Ok(texts)
}

/// Every row that has a keyword, in order, with its score.
fn scored(texts: &[Text], keywords: &[&str]) -> Vec<(RowId, f32)> {
    let rows = texts[0].len();
    let tally = |row: usize| {
        let text = texts.iter().map(|text| text.get(row)).collect::<Vec<_>>().join(" ").to_lowercase();
        let counts: Vec<f32> = keywords.iter().map(|keyword| occurrences(&text, keyword) as f32).collect();
        counts.iter().any(|&count| count > 0.0).then_some((RowId(row as u32), text.len() as f32, counts))
    };
    let found: Vec<_> = (0..rows).into_par_iter().filter_map(tally).collect();
    let usual = found.iter().map(|(_, length, _)| length).sum::<f32>() / found.len() as f32;
    let rarity = |keyword: usize| {
        let with = found.iter().filter(|(_, _, counts)| counts[keyword] > 0.0).count() as f32;
        ((rows as f32 + 1.0) / (with + 0.5)).ln()
    };
    let rarities: Vec<f32> = (0..keywords.len()).map(rarity).collect();
    let score = |(row, length, counts): (RowId, f32, Vec<f32>)| {
        let half = SATURATION * (1.0 - DISCOUNT + DISCOUNT * length / usual);
        let weight: f32 =
            counts.iter().zip(&rarities).map(|(count, rarity)| rarity * count / (count + half)).sum();
        (row, counts.iter().filter(|&&count| count > 0.0).count() as f32 + weight / (1.0 + weight))
    };
    found.into_iter().map(score).collect()
}

/// How many words of `text` begin with `keyword`. Scripts without letter case may be written without spaces,
/// so there it may stand anywhere.
fn occurrences(text: &str, keyword: &str) -> usize {
    let continues = |character: char| character.is_lowercase() || character.is_numeric();
    text.match_indices(keyword).filter(|(at, _)| !text[..*at].ends_with(continues)).count()
}
