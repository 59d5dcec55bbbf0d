//! Words and word pairs, weighed by tf-idf.
//!
//! A term that a text has c times, and d of the pool's n texts have, weighs (1 + ln c)√(1 + ln((1 + n)/(1 + d))).
//! Each row is then scaled to length 1. Terms are kept as hashes, so a vocabulary holds no text.

use std::ops::Range;

use askless_core::Sparse;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::tally::{self, BAND, Band, mix};

/// Words that begin with the same so many letters are one term, which in most languages joins a word's forms.
const STEM: usize = 6;
/// The first terms of a long text are its title, or say what it is about, so each counts three times.
const OPENING: usize = 32;
/// The fewest terms of a long text.
const LONG: usize = 128;

/// The terms of a pool: every word, and every pair of words that two texts share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vocabulary {
    /// Hashes in order: even for a word, odd for a pair.
    keys: Vec<u32>,
    rarities: Vec<f32>,
}

/// A word or a pair of words in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its column among the features.
    pub feature: usize,
}

impl Vocabulary {
    /// Learns the terms of these texts, and gives their features.
    pub fn fit(texts: &[&str]) -> Result<(Self, Sparse)> {
        let bands = counted(texts);
        let kept = tally::frequencies(&bands).into_iter().filter(|&(key, rows)| key % 2 == 0 || rows > 1);
        let rarity = |rows: u32| (1.0 + ((1 + texts.len()) as f32 / (1.0 + rows as f32)).ln()).sqrt();
        let (keys, rarities) = kept.map(|(key, rows)| (key, rarity(rows))).unzip();
        let vocabulary = Self { keys, rarities };
        let features = vocabulary.weighed(bands)?;
        Ok((vocabulary, features))
    }

    /// The features of any texts. Terms that the pool lacks weigh nothing.
    pub fn encode(&self, texts: &[&str]) -> Result<Sparse> {
        self.weighed(counted(texts))
    }

    /// Where each feature of a text comes from.
    pub fn terms(&self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        each_term(text, |span, key| {
            terms.extend(self.keys.binary_search(&key).map(|feature| Term { span, feature }));
        });
        terms
    }

    fn weighed(&self, bands: Vec<Band>) -> Result<Sparse> {
        tally::matrix(bands, &self.keys, |columns, values| {
            for (value, &column) in values.iter_mut().zip(columns) {
                let frequency = if *value > 1.0 { 1.0 + value.ln() } else { 1.0 };
                *value = frequency * self.rarities.get(column as usize).unwrap_or(&0.0);
            }
            crate::network::to_unit_length(values);
        })
    }
}

/// How many words a text has. In a script that is written without spaces, each character counts as one.
pub fn word_count(text: &str) -> usize {
    let unspaced = text.chars().filter(|&character| is_unspaced(character)).count();
    text.split_whitespace().count().max(unspaced)
}

fn counted(texts: &[&str]) -> Vec<Band> {
    let band = |texts: &[&str]| {
        let (mut band, mut keys) = (Band::default(), Vec::new());
        for text in texts {
            each_term(text, |_, key| keys.push(key));
            if keys.len() >= LONG {
                (0..2).for_each(|_| keys.extend_from_within(..OPENING));
            }
            band.push(&mut keys);
        }
        band
    };
    texts.par_chunks(BAND).map(band).collect()
}

fn each_term(text: &str, mut visit: impl FnMut(Range<usize>, u32)) {
    let (mut previous, mut folded) = (None, String::new());
    for span in words(text) {
        let hash = hashed(&text[span.clone()], &mut folded);
        visit(span.clone(), hash as u32 & !1);
        if let Some((start, before)) = previous.replace((span.start, hash)) {
            visit(start..span.end, mix(before, hash) as u32 | 1);
        }
    }
}

/// Runs of letters and digits, and single symbols or characters of an unspaced script.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_letter = |character: char| character.is_alphanumeric() && !is_unspaced(character);
    let is_mark = |character: char| !character.is_ascii() && is_combining_mark(character);
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|&(_, next)| next.is_alphanumeric() || is_symbol(next))?;
        let continues = |&(_, next): &(usize, char)| is_letter(first) && is_letter(next) || is_mark(next);
        while characters.next_if(continues).is_some() {}
        Some(start..characters.peek().map_or(text.len(), |&(end, _)| end))
    })
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
fn is_unspaced(character: char) -> bool {
    matches!(
        u32::from(character),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3040..=0x30ff | 0x3400..=0x9fff | 0x20000..=0x3ffff
    )
}

/// Currencies, emoji and the marks that carry a tone.
fn is_symbol(character: char) -> bool {
    matches!(character, '$' | '!' | '?' | '£' | '¥' | '€' | '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}

/// The same for every letter case and Unicode form of a stem, and for all long numbers of one length.
fn hashed(word: &str, folded: &mut String) -> u64 {
    folded.clear();
    if word.len() > 4 && word.bytes().all(|byte| byte.is_ascii_digit()) {
        return mix(0, word.len() as u64);
    } else if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
    } else {
        folded.extend(word.nfkc().flat_map(char::to_lowercase));
    }
    // A code such as "SLC6A14" is told from another by its end.
    if let Some((end, _)) = folded.char_indices().nth(STEM).filter(|_| !folded.contains(char::is_numeric)) {
        folded.truncate(end);
    }
    xxh3_64(folded.as_bytes())
}
