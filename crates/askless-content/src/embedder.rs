//! Embedding many texts or images: each distinct one once, on every thread, and only if the cache lacks it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use askless_core::{Dense, Interrupt};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::hub::{FOR_IMAGES, FOR_TEXT, Files, Pinned};
use crate::network::{Config, Network};
use crate::progress::Reporter;
use crate::store::{Key, Store};
use crate::{Error, Image, Result};

/// Changes whenever the same model would give other vectors, so that the cache's are not used.
const RECIPE: &str = "1";
/// No network reads so far into a text.
const TEXT_BYTES: usize = 16 << 10;
/// Texts run together until they have this many bytes: enough rows to repay reading the weights.
const BATCH_BYTES: usize = 1200;
/// The most work that a kill loses.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// What a network reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Medium {
    /// Sentences and paragraphs.
    Text,
    /// Photographs and other pictures.
    Images,
}

/// A row whose content could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// Its position.
    pub row: usize,
    /// What is wrong with it.
    pub cause: String,
}

/// A vector of length 1 for each row, or zeros where it is empty or unreadable.
pub struct Embedded {
    /// The vectors.
    pub vectors: Dense,
    /// The rows that could not be read, in order.
    pub unreadable: Vec<Unreadable>,
}

/// A pretrained network. Its weights are loaded when a vector is not in the cache, and are never serialised.
#[derive(Clone, Serialize, Deserialize)]
pub struct Embedder {
    model: String,
    medium: Medium,
    identity: String,
    width: usize,
    is_cached: bool,
    #[serde(skip)]
    network: Arc<OnceLock<Network>>,
}

/// A row's key or vector, or why it has none.
type Read<T> = std::result::Result<T, String>;

impl Embedder {
    /// all-MiniLM-L6-v2 for text, and DINOv2-small for images.
    pub fn default_for(medium: Medium) -> Self {
        let pinned = if medium == Medium::Text { &FOR_TEXT } else { &FOR_IMAGES };
        let (model, identity) = (pinned.name.to_owned(), pinned.identity());
        Self { model, medium, identity, width: pinned.width, is_cached: true, network: Arc::default() }
    }

    /// A BERT or DINOv2 model, from a folder or by its name on the Hugging Face Hub.
    pub fn named(model: &str, interrupt: &Interrupt) -> Result<Self> {
        if let Some(pinned) = Pinned::named(model) {
            return Ok(Self::default_for(if pinned.name == FOR_TEXT.name {
                Medium::Text
            } else {
                Medium::Images
            }));
        }
        let files = Files::of(model, interrupt)?;
        let config = Config::of(&files).map_err(|problem| Error::model(model, problem))?;
        let (medium, width) = (config.medium(), config.hidden_size);
        Ok(Self {
            model: model.to_owned(),
            medium,
            identity: files.identity(),
            is_cached: true,
            width,
            network: Arc::default(),
        })
    }

    /// The same, neither reading nor writing the user's cache of embeddings.
    pub fn without_cache(self) -> Self {
        Self { is_cached: false, ..self }
    }

    /// The model's name or folder.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// What the model reads.
    pub fn medium(&self) -> Medium {
        self.medium
    }

    /// Embeds texts, each as far as the model reads.
    pub fn texts(&self, texts: &[&str], interrupt: &Interrupt) -> Result<Embedded> {
        let text = |row: usize| texts[row][..texts[row].floor_char_boundary(TEXT_BYTES)].trim();
        let key =
            |row| Some(text(row)).filter(|text| !text.is_empty()).map(|text| Ok(self.key(text.as_bytes())));
        let batch = |network: &Network, rows: &[usize]| match network {
            Network::Text(network) => {
                Ok(network.embed(rows.iter().map(|&row| text(row)))?.into_iter().map(Ok).collect())
            }
            Network::Images(_) => Err("it reads images, not text".into()),
        };
        self.embed(
            (0..texts.len()).into_par_iter().map(key).collect(),
            |row| text(row).len() + 8,
            batch,
            interrupt,
        )
    }

    /// Embeds the image, if any, that `image` gives for each row.
    pub fn images(
        &self,
        rows: usize,
        image: impl Fn(usize) -> Option<Image> + Sync,
        interrupt: &Interrupt,
    ) -> Result<Embedded> {
        let key = |row| {
            interrupt.check()?;
            Ok(image(row).map(|image| image.bytes().map(|bytes| self.key(&bytes))))
        };
        let decode = |&row: &usize| image(row).ok_or_else(String::new)?.decode();
        let batch = |network: &Network, rows: &[usize]| match network {
            Network::Images(network) => Ok(rows.iter().map(|row| Ok(network.embed(&decode(row)?))).collect()),
            Network::Text(_) => Err("it reads text, not images".into()),
        };
        self.embed(
            (0..rows).into_par_iter().map(key).collect::<Result<_>>()?,
            |_| BATCH_BYTES,
            batch,
            interrupt,
        )
    }

    fn key(&self, content: &[u8]) -> Key {
        let digest =
            Sha256::new().chain_update(RECIPE).chain_update(&self.identity).chain_update(content).finalize();
        std::array::from_fn(|at| digest[at])
    }

    fn embed(
        &self,
        keys: Vec<Option<Read<Key>>>,
        size: impl Fn(usize) -> usize,
        batch: impl Fn(&Network, &[usize]) -> Read<Vec<Read<Vec<f32>>>> + Sync,
        interrupt: &Interrupt,
    ) -> Result<Embedded> {
        let key = |row: usize| keys[row].as_ref()?.as_ref().ok().copied();
        let keyed = |row: &usize| Some((*row, key(*row)?));
        let mut first_rows = HashMap::default();
        let first = |row| key(row).map_or(row, |key| *first_rows.entry(key).or_insert(row));
        let firsts: Vec<usize> = (0..keys.len()).map(first).collect();
        let mut missing: Vec<usize> =
            (0..keys.len()).filter(|&row| firsts[row] == row && key(row).is_some()).collect();

        let (width, mut store) = (self.width, self.is_cached.then(Store::open).flatten());
        let (mut values, mut found) = (vec![0.0; keys.len() * width], vec![false; keys.len()]);
        if let Some(store) = &mut store {
            store.get(missing.iter().filter_map(keyed), |row, vector| {
                if vector.len() == width && vector.iter().all(|value| value.abs() <= 1.0) {
                    values[row * width..][..width].copy_from_slice(vector);
                    found[row] = true;
                }
            });
        }
        missing.retain(|&row| !found[row]);

        let mut causes = HashMap::default();
        if !missing.is_empty() {
            let network = self.network(interrupt)?;
            let noun = if self.medium == Medium::Text { "texts" } else { "images" };
            let reporter = Reporter::start(format!("Embedding {noun}"), missing.len());
            let (mut unsaved, mut saved_at, mut done) = (Vec::new(), Instant::now(), 0);
            let mut save = |rows: &mut Vec<usize>, values: &[f32]| {
                let vectors =
                    rows.drain(..).filter_map(|row| Some((key(row)?, &values[row * width..][..width])));
                if let Some(store) = &mut store {
                    store.put(vectors);
                }
            };
            let outcome = in_turn(
                &batches(&missing, size),
                |rows| batch(network, rows),
                |rows, vectors| {
                    for (&row, vector) in
                        rows.iter().zip(vectors.map_err(|problem| Error::model(&self.model, problem))?)
                    {
                        match vector {
                            Ok(vector) => {
                                values[row * width..][..width].copy_from_slice(&vector);
                                unsaved.push(row);
                            }
                            Err(cause) => drop(causes.insert(row, cause)),
                        }
                    }
                    done += rows.len();
                    reporter.reach(done);
                    if saved_at.elapsed() > SAVE_EVERY {
                        save(&mut unsaved, &values);
                        saved_at = Instant::now();
                    }
                    Ok(interrupt.check()?)
                },
            );
            save(&mut unsaved, &values);
            outcome?;
        }

        let mut unreadable = Vec::new();
        for (row, first) in firsts.into_iter().enumerate() {
            values.copy_within(first * width..(first + 1) * width, row * width);
            let cause = keys[row].as_ref().and_then(|key| key.as_ref().err()).or(causes.get(&first));
            unreadable.extend(cause.map(|cause| Unreadable { row, cause: cause.clone() }));
        }
        Ok(Embedded { vectors: Dense::new(Arc::new(values), keys.len(), width)?, unreadable })
    }

    fn network(&self, interrupt: &Interrupt) -> Result<&Network> {
        if let Some(network) = self.network.get() {
            return Ok(network);
        }
        let files = Files::of(&self.model, interrupt)?;
        // A pinned model's files have just been checked.
        if Pinned::named(&self.model).is_none() && files.identity() != self.identity {
            let problem =
                "its files have changed since the pool was embedded; delete the project's cache folder";
            return Err(Error::model(&self.model, problem));
        }
        let network = Network::load(&files).map_err(|problem| Error::model(&self.model, problem))?;
        Ok(self.network.get_or_init(|| network))
    }
}

impl std::fmt::Debug for Embedder {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Embedder").field(&self.model).finish()
    }
}

fn batches(rows: &[usize], size: impl Fn(usize) -> usize) -> Vec<&[usize]> {
    let mut bytes = 0;
    let is_last = |&row: &usize| {
        bytes = if bytes >= BATCH_BYTES { size(row) } else { bytes + size(row) };
        bytes >= BATCH_BYTES
    };
    rows.split_inclusive(is_last).collect()
}

/// Works through the batches on as many threads as the caller's pool has, and hands each result to `take` on
/// this thread, until that fails.
///
/// Each thread has a pool to itself, since a matrix product would otherwise spread over all of them.
fn in_turn<T: Send>(
    batches: &[&[usize]],
    work: impl Fn(&[usize]) -> T + Sync,
    mut take: impl FnMut(&[usize], T) -> Result<()>,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..rayon::current_num_threads().min(batches.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let serve = move || {
                while let Some(&rows) = batches.get(next.fetch_add(1, Ordering::Relaxed))
                    && sender.send((rows, work(rows))).is_ok()
                {}
            };
            scope.spawn(move || match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
                Ok(pool) => pool.install(serve),
                Err(_) => serve(),
            });
        }
        drop(sender);
        results.into_iter().try_for_each(|(rows, result)| take(rows, result))
    })
}
