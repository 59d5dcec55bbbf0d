//! Sentence embeddings from BERT, pooled as Sentence Transformers does (Reimers and Gurevych 2019).

use serde::Deserialize;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use super::encoder::{Encoder, Family};
use super::weights::{Norm, Weights};
use super::{Checked, Config, add, settings, to_unit_length};
use crate::hub::{Files, POOLING, SENTENCES, TOKENIZER};

const BERT: Family = Family {
    attention: "attention.self",
    feed_forward: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    scales: None,
    normalises_first: false,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Options {
    max_seq_length: Option<usize>,
    pooling_mode_cls_token: bool,
}

pub(crate) struct TextNetwork {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    words: Vec<f32>,
    /// With the embedding of the first segment added to each.
    positions: Vec<f32>,
    norm: Norm,
    encoder: Encoder,
    /// The first token stands for the text, rather than the mean of all.
    pools_first: bool,
}

impl TextNetwork {
    pub(super) fn load(files: &Files, config: &Config) -> Checked<Self> {
        let (weights, width) = (Weights::new(files, config)?, config.hidden_size);
        let tokenizer = tokenizers::from_bytes(files.get(TOKENIZER).ok_or(format!("it has no {TOKENIZER}"))?)
            .map_err(|cause| format!("{TOKENIZER}: {cause}"))?;
        let segments = weights.rows("embeddings.token_type_embeddings.weight", width)?;
        let mut positions = weights.rows("embeddings.position_embeddings.weight", width)?;
        positions.chunks_exact_mut(width).for_each(|position| add(position, &segments));
        let longest = settings::<Options>(files, SENTENCES)?.max_seq_length.unwrap_or(usize::MAX);
        let truncation = TruncationParams::new(longest.min(positions.len() / width));
        Ok(Self {
            tokenizer,
            options: EncodeOptions::default().without_padding().with_truncation(truncation),
            words: weights.rows("embeddings.word_embeddings.weight", width)?,
            positions,
            norm: weights.norm("embeddings.LayerNorm")?,
            encoder: Encoder::load(&weights, config, &BERT)?,
            pools_first: settings::<Options>(files, POOLING)?.pooling_mode_cls_token,
        })
    }

    /// A vector of length 1 for each text.
    pub fn embed<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Checked<Vec<Vec<f32>>> {
        let width = self.encoder.width();
        let (mut tokens, mut lengths, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            ids.clear();
            self.tokenizer.encode_into(text, &self.options, &mut ids).map_err(|cause| cause.to_string())?;
            let before = tokens.len();
            for (id, position) in ids.iter().zip(self.positions.chunks_exact(width)) {
                let word = (self.words.chunks_exact(width).nth(id.id() as usize))
                    .ok_or("its tokenizer has more words than its weights")?;
                tokens.extend(word.iter().zip(position).map(|(word, position)| word + position));
            }
            lengths.push((tokens.len() - before) / width);
        }
        self.norm.apply(&mut tokens);
        self.encoder.run(&mut tokens, &lengths);

        let mut rest = &tokens[..];
        let pooled = |length: &usize| {
            let (own, mut vector) = (rest.split_off(..length * width).unwrap_or_default(), vec![0.0; width]);
            let counted = if self.pools_first { 1 } else { *length };
            own.chunks_exact(width).take(counted).for_each(|token| add(&mut vector, token));
            to_unit_length(&mut vector);
            vector
        };
        Ok(lengths.iter().map(pooled).collect())
    }
}
