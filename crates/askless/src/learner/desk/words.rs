//! The words that sway a model, found by taking each out of a text's features and predicting again.
//!
//! A word's weight is how far the log-odds of the model's first class against its second fall without it, and
//! without the pairs that it is part of, shared among its occurrences. In a search, the hit counts as the first
//! class. This asks nothing of the model but probabilities. An embedding is left as
//! it is, since making it again for each word would take far longer than the question itself.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use askless_core::{Block, ClassId, Features, Kind, Matrix, Predictions, RowId, Sparse};
use askless_data::{Encoder, Term};

use super::card::Piece;
use crate::Result;

/// Only this many of a row's words are tried: those that its features weigh most.
const TRIED: usize = 64;
/// At most this many are marked, and none with less than this share of the strongest's weight.
const MARKED: usize = 8;
const LEAST_SHARE: f32 = 0.25;
/// A change in the log-odds that is too small to mean anything.
const NEGLIGIBLE: f32 = 0.01;

/// One row's texts, cut into pieces by their words' weights. They are empty if no word matters.
pub(super) fn marked(
    (encoder, features, row): (&Encoder, &Features, RowId),
    texts: &[&str],
    hit: Option<ClassId>,
    predict: impl FnOnce(&Features) -> Result<Predictions>,
) -> Result<Vec<Vec<Piece>>> {
    let Some(Matrix::Sparse(all)) =
        features.blocks().iter().find(|block| is_words(block)).map(|it| &it.matrix)
    else {
        return Ok(Vec::new());
    };
    let (columns, weights) = all.row(row.index());
    let own: Vec<(u32, f32)> = columns.iter().copied().zip(weights.iter().copied()).collect();
    let texts: Vec<Words> = texts.iter().map(|text| Words::new(text, encoder.terms(text))).collect();
    let mut losses = BTreeMap::<usize, HashSet<usize>>::new();
    texts.iter().for_each(|text| text.add_losses(&mut losses));
    let mut tried: Vec<_> = losses.into_iter().collect();
    let value = |word: usize| columns.binary_search(&(word as u32)).map_or(0.0, |at| weights[at]);
    tried.sort_by(|a, b| value(b.0).total_cmp(&value(a.0)));
    tried.truncate(TRIED);

    // The first copy is the row as it is.
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for lost in std::iter::once(&HashSet::new()).chain(tried.iter().map(|(_, lost)| lost)) {
        for &(at, value) in own.iter().filter(|(at, _)| !lost.contains(&(*at as usize))) {
            indices.push(at);
            values.push(value);
        }
        starts.push(indices.len() as u64);
    }
    let words = Sparse::new(Arc::new(starts), Arc::new(indices), Arc::new(values), all.columns())?;
    let mut blocks = features.gather(&vec![row; tried.len() + 1]).blocks().to_vec();
    blocks
        .iter_mut()
        .filter(|block| is_words(block))
        .for_each(|it| it.matrix = Matrix::Sparse(words.clone()));
    let predictions = predict(&Features::new(blocks)?)?;

    let count =
        |word: usize| texts.iter().flat_map(|text| &text.words).filter(|it| it.feature == word).count();
    let shared = tried
        .iter()
        .zip(falls(&predictions, hit))
        .map(|((word, _), fall)| (*word, fall / count(*word) as f32));
    let weights = strongest(shared.collect());
    Ok(texts.iter().map(|text| text.pieces(&weights)).collect())
}

fn is_words(block: &Block) -> bool {
    block.kind == Kind::Words
}

/// How far the log-odds of the first row's two likeliest classes are lower in each later row.
fn falls(predictions: &Predictions, hit: Option<ClassId>) -> Vec<f32> {
    let whole = predictions.probabilities(0);
    let mut ranked: Vec<usize> = (0..whole.len()).collect();
    ranked.sort_by(|&a, &b| whole[b].total_cmp(&whole[a]));
    ranked.sort_by_key(|&class| Some(predictions.classes()[class]) != hit);
    let &[first, second, ..] = ranked.as_slice() else { return Vec::new() };
    let odds = |row: usize| {
        let [first, second] = [first, second].map(|class| predictions.probabilities(row)[class].max(1e-9));
        (first / second).ln()
    };
    (1..predictions.rows()).map(|row| odds(0) - odds(row)).collect()
}

/// The weights worth marking, scaled so that the strongest is ±1.
fn strongest(mut weights: Vec<(usize, f32)>) -> HashMap<usize, f32> {
    weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let most = weights.first().map_or(0.0, |(_, weight)| weight.abs());
    let strong =
        weights.into_iter().take(MARKED).filter(|(_, it)| it.abs() >= NEGLIGIBLE.max(LEAST_SHARE * most));
    strong.map(|(word, weight)| (word, weight / most)).collect()
}

/// A text's single words, in order, and its pairs.
struct Words<'a> {
    text: &'a str,
    words: Vec<Term>,
    pairs: Vec<Term>,
}

impl<'a> Words<'a> {
    fn new(text: &'a str, mut terms: Vec<Term>) -> Self {
        terms.sort_by_key(|term| (term.span.start, term.span.end));
        let mut end = 0;
        let (words, pairs) = terms.into_iter().partition(|term| {
            let is_word = term.span.start >= end;
            end = if is_word { term.span.end } else { end };
            is_word
        });
        Self { text, words, pairs }
    }

    /// Adds, for each word's feature, the features that go when the word does.
    fn add_losses(&self, losses: &mut BTreeMap<usize, HashSet<usize>>) {
        for term in self.words.iter().chain(&self.pairs) {
            let Range { start, end } = term.span;
            let from = &self.words[self.words.partition_point(|word| word.span.start < start)..];
            for word in from.iter().take_while(|word| word.span.end <= end) {
                losses.entry(word.feature).or_default().insert(term.feature);
            }
        }
    }

    fn pieces(&self, weights: &HashMap<usize, f32>) -> Vec<Piece> {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for (word, &weight) in self.words.iter().filter_map(|word| Some((word, weights.get(&word.feature)?)))
        {
            pieces.push(Piece { text: self.text[end..word.span.start].into(), weight: 0.0 });
            pieces.push(Piece { text: self.text[word.span.clone()].into(), weight });
            end = word.span.end;
        }
        pieces.extend((end > 0).then(|| Piece { text: self.text[end..].into(), weight: 0.0 }));
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }
}
