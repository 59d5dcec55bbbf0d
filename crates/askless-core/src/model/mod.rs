//! Models, and the small traits by which a strategy asks what a model can do.
//!
//! An [`Estimator`] is a method with its settings. It fits into a [`Model`], which lends its
//! abilities as trait objects. A strategy names the [`Ability`] it needs, so an impossible pairing
//! fails before any fit. Results are [`Grid`]s with a line for each class and a tile's rows across it.

pub(crate) mod auto;
pub(crate) mod bagging;
mod calibrate;
mod constant;
mod embedding;
pub(crate) mod graph;
pub(crate) mod inducing;
mod linear;
pub(crate) mod logistic;
mod machine;
pub(crate) mod network;
pub(crate) mod ranker;
pub(crate) mod rlsc;
pub(crate) mod svm;
mod training;
pub(crate) mod trees;
pub(crate) mod versions;

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use constant::Constant;
pub use embedding::Embedding;
pub use training::Training;

use crate::{Error, Grid, Result, RowId, Tile};

/// Something that a strategy may need of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ability {
    /// See [`Probabilities`].
    Probabilities,
    /// See [`Planes`].
    Planes,
    /// See [`Committee`].
    Committee,
    /// See [`Margins`].
    Margins,
    /// See [`LookAhead`].
    LookAhead,
    /// See [`Posterior`].
    Posterior,
    /// See [`Model::survivors`].
    Survivors,
}

impl fmt::Display for Ability {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Probabilities => "a model that gives class probabilities",
            Self::Planes => "a model with separating planes: svm, logistic or rlsc",
            Self::Committee => "a model with members that can disagree: forest, network or bagging",
            Self::Margins => "a model with margins: svm",
            Self::LookAhead => "a model that can foresee what an answer would change: rlsc",
            Self::Posterior => "a model that knows how its doubts about rows are linked: auto",
            Self::Survivors => "a version space: threshold or halfspace",
        })
    }
}

/// A learning method with its settings. Its `Debug` form must show every setting: it keys saved fits.
pub trait Estimator: fmt::Debug + Send + Sync {
    /// What its models can do.
    fn abilities(&self) -> Vec<Ability>;

    /// Tunes and fits from nothing. There are at least two classes, each with an answer.
    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>>;

    /// Reads what [`Model::save`] wrote.
    fn load(&self, _bytes: &[u8]) -> Result<Box<dyn Model>> {
        Err(Error::Unreadable)
    }

    /// Whether its models [`update`](Model::update). If not, each is fitted afresh when needed.
    fn updates(&self) -> bool {
        false
    }
}

/// A fitted model.
pub trait Model: Send + Sync {
    /// What it relies on, in plain words.
    fn describe(&self) -> String;

    /// Takes in the answers at the end of `training` that it has not seen, keeping its tuned settings.
    /// Called only if [`Estimator::updates`], and never with a new class.
    fn update(&mut self, _training: &Training<'_>) -> Result<()> {
        Ok(())
    }

    /// Whether an update at this many answers would leave a trace on later ones. If not, a replay passes it over.
    fn needs_update_at(&self, _answers: usize) -> bool {
        true
    }

    /// Its whole state, to the last bit, if it can be stored.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// For each answer, the class probabilities that it would have got had it been left out.
    fn held_out(&self, _training: &Training<'_>) -> Result<Option<Grid>> {
        Ok(None)
    }

    /// The same, as near to its own predictions as it can, even if tuning on those answers flatters them a little.
    fn left_out(&self, training: &Training<'_>) -> Result<Option<Grid>> {
        self.held_out(training)
    }

    /// What is left, if it is a version space.
    fn survivors(&self) -> Option<crate::Survivors> {
        None
    }

    /// How many rows it is best given at a time.
    fn tile_rows(&self) -> usize {
        Tile::ROWS
    }

    /// Lends [`Ability::Probabilities`].
    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Err(Error::Unable(Ability::Probabilities))
    }

    /// Lends [`Ability::Planes`].
    fn as_planes(&self) -> Result<&dyn Planes> {
        Err(Error::Unable(Ability::Planes))
    }

    /// Lends [`Ability::Committee`].
    fn as_committee(&self) -> Result<&dyn Committee> {
        Err(Error::Unable(Ability::Committee))
    }

    /// Lends [`Ability::Margins`].
    fn as_margins(&self) -> Result<&dyn Margins> {
        Err(Error::Unable(Ability::Margins))
    }

    /// Lends [`Ability::LookAhead`].
    fn as_look_ahead(&self) -> Result<&dyn LookAhead> {
        Err(Error::Unable(Ability::LookAhead))
    }

    /// Lends [`Ability::Posterior`].
    fn as_posterior(&self) -> Result<&dyn Posterior> {
        Err(Error::Unable(Ability::Posterior))
    }

    /// The space in which it finds rows alike, if that is not the standardised columns.
    fn embedding(&self) -> Option<Embedding<'_>> {
        None
    }
}

/// Class probabilities.
pub trait Probabilities: Sync {
    /// A line for each class; each row's values sum to 1.
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid>;
}

/// Decision values, whose differences say which side of the plane between two classes a row is on.
pub trait Planes: Sync {
    /// A line for each class. With two classes they are −f/2 and f/2 for the one decision function f.
    fn decisions(&self, tile: Tile<'_>) -> Grid;
}

/// Members that each have an opinion.
pub trait Committee: Sync {
    /// Shows `visit` each member's class probabilities in turn, always in the same order.
    fn for_each_member(&self, tile: Tile<'_>, visit: &mut dyn FnMut(&Grid)) -> Result<()>;
}

/// The margins that a model would have after one more answer. `training` is what it has learned from.
pub trait Margins: Sync {
    /// Two lines: had each row of the pool its likeliest class, and had it the next likeliest.
    fn margins_after(&self, training: &Training<'_>, rows: &[RowId]) -> Result<Grid>;
}

/// The predictions that a model would make after one more answer. `training` is what it has learned from.
pub trait LookAhead: Sync {
    /// For each of `answers` on its own, a position in `rows` and a class, shows `visit` that answer
    /// and the class probabilities that `references` would then have.
    fn suppose(
        &self,
        training: &Training<'_>,
        rows: Tile<'_>,
        answers: &[(usize, usize)],
        references: Tile<'_>,
        visit: &mut dyn FnMut((usize, usize), &Grid),
    ) -> Result<()>;
}

/// A Gaussian belief about the log odds of many rows at once. `training` is what it has learned from.
pub trait Posterior: Sync {
    /// The belief about `tile`, as sure as it will be once the `awaited` rows of the pool are answered.
    fn joint(&self, training: &Training<'_>, awaited: &[RowId], tile: Tile<'_>) -> Result<Joint>;
}

/// What a [`Posterior`] believes of some rows.
pub struct Joint {
    /// The mean: a line for each class, of which only differences matter.
    pub log_odds: Grid,
    /// Between every two rows; the classes share it.
    pub covariance: Grid,
    /// For each row, the variance of the Gaussian observation that its answer is worth.
    pub noise: Vec<f32>,
}

pub(crate) fn save(model: &impl Serialize) -> Option<Vec<u8>> {
    postcard::to_stdvec(model).ok()
}

pub(crate) fn load<M: Model + DeserializeOwned + 'static>(bytes: &[u8]) -> Result<Box<dyn Model>> {
    Ok(Box::new(postcard::from_bytes::<M>(bytes).map_err(|_| Error::Unreadable)?))
}

/// Two classes share one output, which is positive for the second; more have an output each.
pub(crate) fn outputs_for(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

/// The class that an output speaks for.
pub(crate) fn class_of_output(output: usize, classes: usize) -> u32 {
    if classes == 2 { 1 } else { output as u32 }
}

/// A line for each class from a line for each output.
pub(crate) fn per_class(outputs: Grid) -> Grid {
    if outputs.height() > 1 {
        return outputs;
    }
    let mut both = Grid::zeros(2, outputs.width());
    for (line, half) in both.lines_mut().zip([-0.5, 0.5]) {
        line.iter_mut().zip(outputs.line(0)).for_each(|(value, output)| *value = half * output);
    }
    both
}
