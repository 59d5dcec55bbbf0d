//! A fitted model to take away.

use std::collections::HashMap;

use askless_core::{ClassId, Estimator, Interrupt};
use askless_data::{Encoder, Table};
use serde::{Deserialize, Serialize};

use crate::settings::pair;
use crate::{Predictions, Result, VERSION, encoding, in_threads};

/// A fitted model with its way of reading columns. It needs neither the pool nor the project, and later
/// answers do not change it. [`Learner::classifier`](crate::Learner::classifier) makes one.
pub struct Classifier {
    pub(crate) model: askless_core::Classifier,
    pub(crate) wrapping: Wrapping,
}

/// All that stands between the model and tables.
#[derive(Serialize, Deserialize)]
pub(crate) struct Wrapping {
    pub encoder: Encoder,
    pub classify: String,
    pub classes: Vec<String>,
    pub names: HashMap<ClassId, String>,
    /// The names of the model and the strategy, which together say what kind of model this is; `None`
    /// for the caller's own model.
    pub methods: Option<(String, String)>,
}

impl Classifier {
    /// Every class, in the order of the probabilities.
    pub fn classes(&self) -> &[String] {
        &self.wrapping.classes
    }

    /// Predicts the class of each row. Columns are matched by name.
    pub fn predict(&self, rows: &Table) -> Result<Predictions> {
        self.predict_until(rows, &Interrupt::default())
    }

    /// The same, ending early if the flag is raised.
    pub fn predict_until(&self, rows: &Table, interrupt: &Interrupt) -> Result<Predictions> {
        let Wrapping { encoder, classify, classes, names, methods } = &self.wrapping;
        in_threads(|| {
            let encoded = encoding::encode(encoder, rows, methods.is_none(), interrupt)?;
            let predictions = self.model.predict_until(&encoded.features, interrupt)?;
            let classes: Vec<&str> = classes.iter().map(String::as_str).collect();
            Ok(Predictions::new(classify, &classes, |class| &names[&class], &predictions, encoded.notes))
        })
    }

    /// The classifier as bytes for the same version of askless, unless its model cannot be stored.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut bytes = postcard::to_stdvec(&(VERSION, &self.wrapping, self.model.save()?)).ok()?;
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        Some(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. If the model was the caller's own, `custom` reads that part.
    pub fn from_bytes(bytes: &[u8], custom: Option<&dyn Estimator>) -> Result<Self> {
        let unreadable = || askless_core::Error::Unreadable;
        let whole = |(body, sum): &(&[u8], &[u8; 8])| xxhash_rust::xxh3::xxh3_64(body).to_le_bytes() == **sum;
        let (body, _) = bytes.split_last_chunk().filter(whole).ok_or_else(unreadable)?;
        let (wrapping, model): (Wrapping, &[u8]) = match postcard::take_from_bytes(body) {
            Ok((VERSION, rest)) => postcard::from_bytes(rest).map_err(|_| unreadable())?,
            _ => return Err(unreadable().into()),
        };
        let model = match (&wrapping.methods, custom) {
            (Some((name, strategy)), _) => {
                let (estimator, _) = pair(&name.as_str().into(), &strategy.as_str().into())?;
                askless_core::Classifier::load(&*estimator, model)?
            }
            (None, Some(estimator)) => askless_core::Classifier::load(estimator, model)?,
            (None, None) => return Err(crate::Error::CustomMethod { key: "model" }),
        };
        Ok(Self { model, wrapping })
    }
}

impl std::fmt::Debug for Classifier {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Classifier").field("classes", &self.classes()).finish_non_exhaustive()
    }
}
