//! The features and the model behind a learner, and their place in the cache.

use std::borrow::Cow;
use std::collections::HashSet;

use askless_core::{Progress, regression};

use super::{Learner, regressor};
use crate::encoding::{Encoding, encode};
use crate::project::{Cache, Project};
use crate::terms::Terms;
use crate::{Error, Function, Model, Region, Result, Settings, Strategy, custom};

const FITTED: &str = "model";

pub(super) struct Engine {
    /// A space has none.
    pub encoding: Option<Encoding>,
    core: Core,
    cache: Cache,
}

enum Core {
    Classes(Box<askless_core::Learner>),
    Numbers(Box<regression::Learner>),
}

impl Core {
    fn fit_key(&self) -> Option<u64> {
        match self {
            Self::Classes(core) => core.fit_key(),
            Self::Numbers(core) => core.fit_key(),
        }
    }

    fn save(&self) -> Option<Vec<u8>> {
        match self {
            Self::Classes(core) => core.save(),
            Self::Numbers(core) => core.save(),
        }
    }
}

/// The cache for all that depends on how the columns are read.
pub(super) fn feature_cache(project: &Project, settings: &Settings) -> Cache {
    let Settings { inputs, id, ignore, columns, embed, images, model, .. } = settings;
    project.cache().keyed(&(
        settings.outputs(),
        inputs,
        id,
        ignore,
        columns,
        embed,
        images,
        model.is_custom(),
    ))
}

impl Learner {
    /// Uses these methods from now on, in this learner alone; `askless.toml` is not changed. This is how
    /// a project that was made with the caller's own model or score is given it again.
    pub fn use_methods(&mut self, model: Model, strategy: Strategy) -> Result<()> {
        let mut settings = Settings { model, strategy, ..self.settings.clone() };
        settings.check()?;
        self.flow.iter_mut().for_each(|flow| flow.unlearn());
        (self.settings, self.engine) = (settings, None);
        Ok(())
    }

    /// Uses this cost and this value from now on, in this learner alone, where they are given. This is how a
    /// project that was made with the caller's own [`Function`] is given it again.
    pub fn use_functions(&mut self, cost: Option<Function>, value: Option<Function>) -> Result<()> {
        let mut settings = self.settings.clone();
        (settings.cost, settings.value) = (cost.or(settings.cost), value.or(settings.value));
        settings.check_optimum()?;
        self.terms = Terms::new(&settings, (!self.project.is_space()).then(|| self.project.pool()))?;
        (self.settings, self.engine) = (settings, None);
        Ok(())
    }

    pub(super) fn engine(&mut self) -> Result<&mut Engine> {
        let engine = match self.engine.take() {
            Some(engine) => engine,
            None if self.project.is_space() => self.engine_over(None)?,
            None => self.encoding().and_then(|encoding| self.engine_over(Some(encoding)))?,
        };
        Ok(self.engine.insert(engine))
    }

    /// The features of a pool.
    pub(super) fn encoding(&mut self) -> Result<Encoding> {
        if let Some(encoding) = self.engine.as_ref().and_then(|engine| engine.encoding.clone()) {
            return Ok(encoding);
        }
        if self.project.is_space() {
            return Err(Error::mismatch("input", "this needs a pool, and the project has inputs"));
        }
        let (rows, cache) = (self.project.pool(), feature_cache(&self.project, &self.settings));
        if let Some((features, rest)) = cache.read_features(rows)
            && let Ok(encoding) = Encoding::restore(features, rest, rows, &self.settings)
        {
            return Ok(encoding);
        }
        let encoding = Encoding::fit(rows, &self.settings, &mut self.notes)?;
        cache.write_features(rows, &encoding);
        Ok(encoding)
    }

    pub(super) fn engine_over(&self, encoding: Option<Encoding>) -> Result<Engine> {
        let Settings { model, strategy, seed, .. } = &self.settings;
        // Nothing says that the caller's model is the same next time, and loading one may run code.
        let cache =
            if model.is_custom() { Cache::new(None) } else { feature_cache(&self.project, &self.settings) };
        let fitted = cache.read(FITTED).unwrap_or_default();
        let core = match self.settings.classify {
            Some(_) => {
                let pool =
                    encoding.as_ref().map_or_else(|| self.pool_of_points(), |it| Ok(it.pool.clone()))?;
                let (estimator, strategy) =
                    self.settings.methods(&self.settings.scoring(strategy)?, &pool)?;
                let mut core = askless_core::Learner::new(pool, estimator, strategy, *seed)?;
                core.set_interrupt(self.interrupt.clone());
                if let (Region::Table(rows), Some(encoding)) = (&self.settings.region, &encoding) {
                    core.aim_at(
                        encode(&encoding.encoder, rows, model.is_custom(), &self.interrupt)?.features,
                    )?;
                }
                core.restore(&fitted);
                Core::Classes(core.into())
            }
            None => {
                let mut core = regressor(&self.settings, &self.terms, strategy, encoding.as_ref(), *seed)?;
                core.set_interrupt(self.interrupt.clone());
                core.restore(&fitted);
                Core::Numbers(core.into())
            }
        };
        Ok(Engine { encoding, core, cache })
    }

    /// Runs `work` on the model, and keeps whatever it fitted for the next process.
    fn with_core<T>(&mut self, work: impl FnOnce(&mut Core) -> Result<T>) -> Result<T> {
        let Engine { core, cache, .. } = self.engine()?;
        let before = core.fit_key();
        let outcome = work(core)?;
        if core.fit_key() != before {
            cache.write(FITTED, || core.save());
        }
        Ok(outcome)
    }

    pub(super) fn with_classifier<T>(
        &mut self,
        progress: &Progress,
        work: impl FnOnce(&mut askless_core::Learner, &Progress) -> askless_core::Result<T>,
    ) -> Result<T> {
        let progress = &*self.for_classifier(progress);
        if let Core::Classes(core) = &self.engine()?.core {
            let (features, ledger) = (core.pool().features().clone(), self.project.ledger());
            custom::label(
                &features,
                progress.answers.iter().map(|answer| (answer.row, ledger.class(answer.class))),
            );
            custom::declare(&features, self.settings.declared());
        }
        self.with_core(|core| match core {
            Core::Classes(core) => Ok(work(core, progress)?),
            Core::Numbers(_) => Err(Error::mismatch("classify", "this project's answers are numbers")),
        })
    }

    /// The log as a classifier is given it. The positions in what the classifier says refer to these answers.
    pub(super) fn classified(&mut self) -> Progress {
        let progress = self.project.ledger().progress();
        self.for_classifier(&progress).into_owned()
    }

    /// The log with the class that a search wants and those that a version space starts with, and without the
    /// answers that a stream has forgotten or that a space has no place for.
    fn for_classifier<'a>(&mut self, progress: &'a Progress) -> Cow<'a, Progress> {
        let mut progress = Cow::Borrowed(progress);
        // The wanted class is part of the fit, so a verb that left it out would fit another model.
        if self.settings.find.is_some() && progress.wanted.is_none() {
            progress.to_mut().wanted = Some(self.wanted(&progress));
        }
        if let declared @ [_, ..] = self.settings.declared() {
            progress.to_mut().declared = self.project.number(declared);
        }
        if self.project.ledger().parts() == 0 {
            let usable: HashSet<_> = self.placed_answers().map(|(_, answered, _)| answered.row).collect();
            progress.to_mut().answers.retain(|answer| usable.contains(&answer.row));
            // Every question changes such a pool, so there is no earlier fit to update.
            progress.to_mut().rounds.clear();
        }
        progress
    }

    pub(super) fn with_regressor<T>(
        &mut self,
        work: impl FnOnce(&mut regression::Learner) -> askless_core::Result<T>,
    ) -> Result<T> {
        self.with_core(|core| match core {
            Core::Numbers(core) => Ok(work(core)?),
            Core::Classes(_) => Err(Error::mismatch("regress", "this project's answers are classes")),
        })
    }
}
