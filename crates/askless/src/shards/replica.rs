//! A learner's model, rebuilt on a worker.

use std::collections::HashMap;
use std::sync::Arc;

use askless_core::regression::{self, Places};
use askless_core::{Excerpt, Features, Pool, Progress, Shortlist};

use super::message::{Log, Recipe, Scan, Snapshot};
use crate::encoding::Encoding;
use crate::learner::regressor;
use crate::terms::Terms;
use crate::{Predictions, Result, Settings};

pub(super) struct Replica {
    pool: Pool,
    core: Core,
}

enum Core {
    Classes(Box<askless_core::Learner>, Progress),
    Numbers(Box<regression::Learner>, regression::Progress),
}

impl Replica {
    pub fn new(settings: &Settings, recipe: &Recipe, model: &Snapshot) -> Result<Self> {
        let pool = Pool::scaled_by(model.features.unpack()?, &model.summary)?;
        let Settings { strategy, seed, .. } = settings;
        let core = match model.log.clone() {
            Log::Classes(progress) => {
                let (estimator, strategy) = settings.methods(strategy, &pool)?;
                let mut core = askless_core::Learner::new(pool.clone(), estimator, strategy, *seed)?;
                core.restore(&model.fitted);
                Core::Classes(core.into(), progress)
            }
            Log::Numbers(progress) => {
                let encoding = Encoding { encoder: recipe.encoder.clone(), pool: pool.clone() };
                let mut core =
                    regressor(settings, &Terms::new(settings, None)?, strategy, Some(&encoding), *seed)?;
                core.restore(&model.fitted);
                Core::Numbers(core.into(), progress)
            }
        };
        Ok(Self { pool, core })
    }

    /// Repeats the learner's call, with each of its scans on a shard whose rows start at `first`.
    pub fn shortlists(&mut self, scan: &Scan, shard: Features, first: u32) -> Result<Vec<Shortlist>> {
        let excerpt = Excerpt::new(scan.whole, scan.positions.clone(), scan.count);
        let excerpt = Arc::new(excerpt.scanning(shard, first, scan.scans));
        let mut pool = self.pool.clone();
        if scan.positions.len() > pool.rows() {
            pool = pool.scaling(Features::concat(&[pool.features().clone(), scan.visitors.unpack()?])?)?;
        }
        let pool = pool.as_excerpt(Arc::clone(&excerpt))?;
        let outcome = match &mut self.core {
            Core::Classes(core, progress) => core.ask_among(&pool, progress, scan.count).map(drop),
            Core::Numbers(core, progress) => core.ask_among(&pool, progress, scan.count).map(drop),
        };
        match outcome {
            Ok(()) | Err(askless_core::Error::Interrupted) => Ok(excerpt.shortlists()),
            Err(error) => Err(error.into()),
        }
    }

    pub fn predict(&mut self, settings: &Settings, model: &Snapshot, rows: Features) -> Result<Predictions> {
        Ok(match &mut self.core {
            Core::Classes(core, progress) => {
                let classes: Vec<&str> = model.classes.0.iter().map(String::as_str).collect();
                let names: HashMap<_, _> =
                    model.classes.1.iter().map(|(id, name)| (*id, name.as_str())).collect();
                let (name, found) = (settings.outputs().concat(), core.predict(progress, &rows)?);
                Predictions::new(&name, &classes, |class| names[&class], &found, Vec::new())
            }
            Core::Numbers(core, progress) => {
                let count = rows.rows();
                Predictions::of_numbers(
                    settings,
                    count,
                    core.predict(progress, &Places::Rows(rows))?,
                    Vec::new(),
                )
            }
        })
    }
}
