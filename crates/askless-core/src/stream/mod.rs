//! Streams: rows that pass once, each to be predicted and then asked about or let go.
//!
//! A row takes one path: **model → score → gate**. The [`Gate`] keeps to the share of rows that may be asked.
//! The [`Memory`] decides which answers the model learns from and when, and notices drift. A [`Fit`] is the model.
//! None of them grows with the stream.

mod drift;
mod fit;
mod gate;
mod memory;

pub use drift::Surprise;
pub use fit::{Example, Fit, Judgement, Method};
pub use gate::{Gate, Offer, Pick, Rule};
pub use memory::{Lesson, Memory, Syllabus};
