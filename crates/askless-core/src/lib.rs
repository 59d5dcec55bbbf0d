//! The mathematics of askless. It touches no file, network, clock or terminal.
//!
//! A question takes one path: [`Features`] → [`Model`] → [`Score`] → batcher. The [`Learner`] walks
//! that path for a [`Pool`], given the [`Progress`] so far; the [`catalogue`] names the methods.
//! Where the answers are numbers, see [`regression`].
//!
//! ```
//! use askless_core::{Answer, ClassId, Features, Learner, Pool, Progress, catalogue};
//!
//! let line = Features::from_values((0..100).map(|x| x as f32).collect(), 1)?;
//! let (model, strategy) = catalogue::pair("svm:kernel=linear,c=100", "simple")?;
//! let mut learner = Learner::new(Pool::new(line.clone())?, model, strategy, 0)?;
//! let mut progress = Progress::default();
//! for _ in 0..10 {
//!     let questions = learner.ask(&progress, 2)?;
//!     progress.asked += 2;
//!     progress.tell(questions.iter().map(|q| Answer { row: q.row, class: ClassId((q.row.0 > 61).into()) }));
//! }
//! let classes = learner.classify(&progress, &line)?;
//! assert_eq!((classes[55], classes[68]), (ClassId(0), ClassId(1)));
//! # Ok::<(), askless_core::Error>(())
//! ```

pub mod agreement;
pub mod catalogue;
mod duplicates;
mod error;
mod features;
mod geometry;
mod interrupt;
mod learner;
pub mod map;
mod model;
mod numeric;
mod progress;
pub mod regression;
pub mod review;
mod select;
mod source;
pub mod stop;
mod strategy;
pub mod stream;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
pub use features::{Block, Dense, Features, Kind, Matrix, Sparse, Storage, Summary, Tally, Tile};
pub use interrupt::Interrupt;
pub use learner::{Classifier, Explanation, Learner, Predictions};
pub use model::versions::{Bracket, Survivors, Tolerance};
pub use model::{
    Ability, Committee, Embedding, Estimator, Joint, LookAhead, Margins, Model, Planes, Posterior,
    Probabilities, Training,
};
pub use numeric::Grid;
pub use progress::{Answer, ClassId, Progress, RowId};
pub use select::{Outputs, select};
pub use source::{Excerpt, Pool, Shortlist, Wanted};
pub use strategy::{Guess, Question, Round, Score, Scorer, Strategy};
