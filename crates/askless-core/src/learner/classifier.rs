//! A fitted model apart from its learner, and its predictions.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::source::map_tiles;
use crate::{ClassId, Error, Estimator, Features, Grid, Interrupt, Model, Result, RowId};

/// Class probabilities for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    classes: Vec<ClassId>,
    /// Row after row.
    probabilities: Vec<f32>,
}

impl Predictions {
    pub(crate) fn new(
        model: &dyn Model,
        classes: Vec<ClassId>,
        rows: &Features,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let by_row = |grid: Grid| (0..grid.width()).flat_map(|at| grid.across(at)).collect();
        Ok(Self { classes, probabilities: map_probabilities(model, rows, interrupt, by_row)? })
    }

    /// The classes answered so far, in the order of the probabilities.
    pub fn classes(&self) -> &[ClassId] {
        &self.classes
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.probabilities.len() / self.classes.len()
    }

    /// One row's probability of each class.
    pub fn probabilities(&self, row: usize) -> &[f32] {
        &self.probabilities[row * self.classes.len()..][..self.classes.len()]
    }

    /// One row's likeliest class; of tied ones, the first.
    pub fn class(&self, row: usize) -> ClassId {
        let chances = self.probabilities(row);
        self.classes
            [(1..chances.len()).fold(0, |best, next| if chances[next] > chances[best] { next } else { best })]
    }
}

pub(super) fn classify(
    model: &dyn Model,
    classes: &[ClassId],
    rows: &Features,
    interrupt: &Interrupt,
) -> Result<Vec<ClassId>> {
    map_probabilities(model, rows, interrupt, |grid| {
        (0..grid.width()).map(|at| classes[grid.largest(at).0]).collect()
    })
}

fn map_probabilities<T: Clone + Send>(
    model: &dyn Model,
    rows: &Features,
    interrupt: &Interrupt,
    reduce: impl Fn(Grid) -> Vec<T> + Sync,
) -> Result<Vec<T>> {
    let (all, size, model) = (RowId::range(0..rows.rows()), model.tile_rows(), model.as_probabilities()?);
    Ok(map_tiles(rows, &all, size, interrupt, |tile| model.probabilities(tile).map(&reduce))?.concat())
}

pub(crate) fn check_widths(rows: &Features, (dense, sparse): (usize, usize)) -> Result<()> {
    match rows.widths() {
        widths if widths == (dense, sparse) => Ok(()),
        (found_dense, found_sparse) => Err(Error::Shape(format!(
            "the rows have {found_dense} dense and {found_sparse} sparse features, but the pool has {dense} and {sparse}"
        ))),
    }
}

/// A fitted model that needs neither its pool nor its answers.
pub struct Classifier {
    model: Box<dyn Model>,
    classes: Vec<ClassId>,
    widths: (usize, usize),
}

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    version: &'a str,
    classes: Vec<ClassId>,
    widths: (usize, usize),
    model: &'a [u8],
}

impl Classifier {
    pub(super) fn new(model: Box<dyn Model>, classes: Vec<ClassId>, widths: (usize, usize)) -> Self {
        Self { model, classes, widths }
    }

    /// The classes that it knows, in the order of its probabilities.
    pub fn classes(&self) -> &[ClassId] {
        &self.classes
    }

    /// The model itself.
    pub fn model(&self) -> &dyn Model {
        &*self.model
    }

    /// The probability of each class, for rows with the pool's columns.
    pub fn predict(&self, rows: &Features) -> Result<Predictions> {
        self.predict_until(rows, &Interrupt::default())
    }

    /// The same, watching a flag.
    pub fn predict_until(&self, rows: &Features, interrupt: &Interrupt) -> Result<Predictions> {
        check_widths(rows, self.widths)?;
        Predictions::new(&*self.model, self.classes.clone(), rows, interrupt)
    }

    /// Its bytes, if its model can be stored.
    pub fn save(&self) -> Option<Vec<u8>> {
        let (version, classes) = (env!("CARGO_PKG_VERSION"), self.classes.clone());
        seal(&Saved { version, classes, widths: self.widths, model: &self.model.save()? })
    }

    /// Reads what [`save`](Self::save) wrote, given the estimator that fitted it.
    pub fn load(estimator: &dyn Estimator, bytes: &[u8]) -> Result<Self> {
        let Saved { version, classes, widths, model } = unseal(bytes)?;
        if version != env!("CARGO_PKG_VERSION") {
            return Err(Error::Unreadable);
        }
        Ok(Self { model: super::load(estimator, classes.len() == 1, model)?, classes, widths })
    }
}

/// Serialises a value, followed by its checksum.
pub(crate) fn seal(value: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = crate::model::save(value)?;
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    Some(bytes)
}

pub(crate) fn unseal<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    let whole = bytes.split_last_chunk().filter(|(body, sum)| xxh3_64(body).to_le_bytes() == **sum);
    whole.and_then(|(body, _)| postcard::from_bytes(body).ok()).ok_or(Error::Unreadable)
}
