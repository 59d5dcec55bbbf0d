//! Texts, molecules and images as vectors.
//!
//! A [`Vocabulary`] weighs the words of texts, [`Fingerprints`] count the fragments of molecules, and an
//! [`Embedder`] runs a pretrained network over texts or images.
//!
//! ```
//! use askless_content::Vocabulary;
//!
//! let (vocabulary, words) = Vocabulary::fit(&["a grey heron", "a grey wagtail"])?;
//! assert_eq!(words.columns(), 6); // a, grey, heron, wagtail, "a grey", and one for unknown words
//! assert_eq!(vocabulary.terms("Grey seal")[0].span, 0..4);
//! # Ok::<(), askless_content::Error>(())
//! ```

mod embedder;
mod error;
mod hub;
mod molecule;
mod network;
mod picture;
mod progress;
mod store;
mod tally;
mod thumbnail;
mod words;

pub use embedder::{Embedded, Embedder, Medium, Unreadable};
pub use error::{Error, Result};
pub use molecule::{Fingerprinted, Fingerprints, draw_molecule, is_molecule};
pub use picture::{Image, Pixels, is_image_name};
pub use progress::{Task, set_progress};
pub use thumbnail::thumbnails;
pub use words::{Term, Vocabulary, word_count};
