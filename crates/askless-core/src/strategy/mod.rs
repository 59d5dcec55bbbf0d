//! Strategies: a score says what a row is worth, and a batcher says which set to ask.
//!
//! Any score combines with any batcher, and a strategy may mix several such parts by share.
//! A strategy never fits: it reads the model through the abilities that it names.

pub(crate) mod batch;
mod round;
pub(crate) mod score;

use std::fmt::Debug;
use std::sync::Arc;

pub(crate) use round::apportion;
pub use round::{Guess, Question, Round};

use crate::{Ability, Result, Tile};

/// What a row is worth asking about. It is never told where the rows come from.
pub trait Score: Debug + Send + Sync {
    /// What it needs of the model.
    fn needs(&self) -> Vec<Ability>;

    /// Why a row with a high score is asked, in a few plain words.
    fn reason(&self) -> &str;

    /// Does the work that a round's rows share.
    fn prepare<'a>(&'a self, round: &Round<'a>) -> Result<Box<dyn Scorer + 'a>>;

    /// For a costly score, the most rows that it should see beyond those wanted.
    fn shortlist(&self) -> Option<usize> {
        None
    }

    /// Whether it is the chance of one class. A cheap imitation of that can narrow a large pool.
    fn is_chance(&self) -> bool {
        false
    }

    /// How many rows it is best given at a time.
    fn tile_rows(&self) -> usize {
        Tile::ROWS
    }
}

/// A [`Score`] made ready for one round.
pub trait Scorer: Sync {
    /// A number for each row; higher is more worth asking. NaN ranks last.
    fn score(&self, tile: Tile<'_>) -> Result<Vec<f32>>;
}

impl<F: Fn(Tile<'_>) -> Result<Vec<f32>> + Sync> Scorer for F {
    fn score(&self, tile: Tile<'_>) -> Result<Vec<f32>> {
        self(tile)
    }
}

/// Chooses a set of rows, guided by a score if it is given one.
pub(crate) trait Batcher: Debug + Send + Sync {
    fn needs(&self) -> Vec<Ability> {
        Vec::new()
    }

    /// What it uses where there is a model, but can do without.
    fn wishes(&self) -> Vec<Ability> {
        Vec::new()
    }

    /// Whether it compares rows' features.
    fn measures_distance(&self) -> bool {
        true
    }

    /// Calls [`Round::pick`] `count` times. At least that many rows are open.
    fn choose(&self, round: &mut Round<'_>, score: Option<&dyn Score>, count: usize) -> Result<()>;
}

/// How questions are chosen. The [`catalogue`](crate::catalogue) makes one from its name.
#[derive(Clone, Debug)]
pub struct Strategy {
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub share: f64,
    pub score: Option<Arc<dyn Score>>,
    pub batcher: Arc<dyn Batcher>,
}

impl Part {
    fn needs(&self) -> Vec<Ability> {
        self.score.iter().flat_map(|score| score.needs()).chain(self.batcher.needs()).collect()
    }
}

impl Strategy {
    pub(crate) fn new(parts: Vec<Part>) -> Self {
        Self { parts }
    }

    /// Asks for the rows that a score of the caller's own puts highest.
    pub fn from_score(score: Arc<dyn Score>) -> Self {
        Self::new(vec![Part { share: 1.0, score: Some(score), batcher: Arc::new(batch::top::Top) }])
    }

    /// What it needs of the model. With nothing needed, asking fits no model.
    pub fn needs(&self) -> Vec<Ability> {
        self.parts.iter().flat_map(|part| [part.needs(), part.batcher.wishes()].concat()).collect()
    }

    /// The first thing that it cannot do without, and that `abilities` lacks.
    pub(crate) fn lacks(&self, abilities: &[Ability]) -> Option<Ability> {
        self.parts.iter().flat_map(Part::needs).find(|need| !abilities.contains(need))
    }

    pub(crate) fn first_score(&self) -> Option<Arc<dyn Score>> {
        self.parts.first()?.score.clone()
    }

    pub(crate) fn measures_distance(&self) -> bool {
        self.parts.iter().any(|part| part.batcher.measures_distance())
    }

    /// Picks `count` rows, or all that are open. A part that needs a model explores until there is one.
    pub(crate) fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let shares: Vec<f64> = self.parts.iter().map(|part| part.share).collect();
        for (part, count) in self.parts.iter().zip(round.apportion(&shares, count.min(round.open_count()))) {
            match count {
                0 => {}
                _ if round.model().is_err() && !part.needs().is_empty() => {
                    batch::auto::explore(round, count)?
                }
                _ => part.batcher.choose(round, part.score.as_deref(), count)?,
            }
        }
        Ok(())
    }
}
