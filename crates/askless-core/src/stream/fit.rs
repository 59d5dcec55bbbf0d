//! A classifier of a stream. Its pool is the rows that it remembers, and passing rows meet it as tiles.

use std::collections::HashMap;
use std::sync::Arc;

use crate::learner::check_widths;
use crate::model::Constant;
use crate::numeric::top_two;
use crate::source::map_tiles;
use crate::strategy::score::margin::Margin;
use crate::{
    Ability, ClassId, Error, Estimator, Features, Interrupt, Model, Pool, Predictions, Progress, Result,
    Round, RowId, Score, Strategy, Tile, Training,
};

/// A model and a score for a stream of classes.
#[derive(Clone, Debug)]
pub struct Method {
    estimator: Arc<dyn Estimator>,
    /// Without one it is the margin, which the prediction gives for nothing.
    score: Option<Arc<dyn Score>>,
}

impl Method {
    /// Takes the score of `strategy`, which the model must be able to serve.
    pub fn new(estimator: Arc<dyn Estimator>, strategy: Option<&Strategy>) -> Self {
        Self { estimator, score: strategy.and_then(Strategy::first_score) }
    }

    /// Why a row with a high score is asked.
    pub fn reason(&self) -> &str {
        self.score.as_ref().map_or(Margin.reason(), |score| score.reason())
    }
}

/// The answer to a remembered row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    /// Its class.
    pub class: ClassId,
    /// How many times it counts.
    pub weight: u32,
}

/// What the model makes of a passing row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// The likeliest class.
    pub class: ClassId,
    /// Its probability.
    pub confidence: f32,
    /// What the row is worth asking, once two classes are known.
    pub score: Option<f32>,
}

/// A fitted model, with the answers that it has learned.
pub struct Fit {
    method: Method,
    model: Box<dyn Model>,
    taught: Taught,
}

struct Taught {
    pool: Pool,
    /// Each row as many times as it counts, with its class's number.
    rows: Vec<RowId>,
    classes: Vec<u32>,
    /// The caller's id for each of those numbers.
    names: Vec<ClassId>,
    seed: u64,
    interrupt: Interrupt,
}

impl Taught {
    fn set(&mut self, examples: &[Example]) -> Result<()> {
        if examples.len() != self.pool.rows() {
            return Err(Error::Shape(format!("{} rows have {} answers", self.pool.rows(), examples.len())));
        }
        let mut numbers: HashMap<ClassId, u32> = self.names.iter().copied().zip(0..).collect();
        (self.rows, self.classes) = (Vec::new(), Vec::new());
        for (row, &Example { class, weight }) in (0..).map(RowId).zip(examples) {
            let number = *numbers.entry(class).or_insert_with(|| {
                self.names.push(class);
                self.names.len() as u32 - 1
            });
            self.rows.extend(std::iter::repeat_n(row, weight.max(1) as usize));
            self.classes.resize(self.rows.len(), number);
        }
        Ok(())
    }

    fn training(&self) -> Training<'_> {
        let Self { pool, rows, classes, names, seed, interrupt } = self;
        Training {
            wanted: None,
            pool,
            targets: None,
            rows,
            classes,
            class_count: names.len(),
            seed: *seed,
            interrupt,
        }
    }

    fn fit(&self, estimator: &dyn Estimator) -> Result<Box<dyn Model>> {
        if self.names.len() == 1 { Ok(Box::new(Constant)) } else { estimator.fit(&self.training()) }
    }
}

impl Fit {
    /// Tunes and fits on a pool whose every row has its example. `declared` is as in [`Progress::declared`].
    pub fn new(
        method: Method,
        pool: Pool,
        examples: &[Example],
        declared: &[ClassId],
        seed: u64,
        interrupt: Interrupt,
    ) -> Result<Self> {
        let (rows, classes) = Default::default();
        let mut taught = Taught { pool, rows, classes, names: declared.into(), seed, interrupt };
        taught.set(examples)?;
        Ok(Self { model: taught.fit(&*method.estimator)?, method, taught })
    }

    /// Takes in more answers, keeping the scaling and the tuning. `rows` and `examples` start with the earlier ones.
    pub fn update(mut self, rows: Features, examples: &[Example]) -> Result<Self> {
        let known = self.taught.names.len();
        self.taught.pool = self.taught.pool.scaling(rows)?;
        self.taught.set(examples)?;
        if known > 1 && known == self.taught.names.len() && self.method.estimator.updates() {
            match self.model.update(&self.taught.training()) {
                Err(Error::Numerical(_)) => {}
                outcome => return outcome.map(|()| self),
            }
        }
        self.model = self.taught.fit(&*self.method.estimator)?;
        Ok(self)
    }

    /// The probability of each class that it knows.
    pub fn predict(&self, rows: &Features) -> Result<Predictions> {
        check_widths(rows, self.taught.pool.features().widths())?;
        Predictions::new(&*self.model, self.taught.names.clone(), rows, &self.taught.interrupt)
    }

    /// Predicts and scores passing rows. A row's result does not depend on the others.
    pub fn judge(&self, rows: &Features) -> Result<Vec<Judgement>> {
        check_widths(rows, self.taught.pool.features().widths())?;
        let (names, model) = (&self.taught.names, self.model.as_probabilities()?);
        let judge = |tile: Tile<'_>| {
            let chances = model.probabilities(tile)?;
            let margins =
                (names.len() > 1).then(|| top_two(&chances, |first, second| 1.0 - (first - second)));
            let judgement = |at: usize| {
                let (class, confidence) = chances.largest(at);
                Judgement {
                    class: names[class],
                    confidence,
                    score: margins.as_ref().map(|scores| scores[at]),
                }
            };
            Ok((0..tile.len()).map(judgement).collect::<Vec<_>>())
        };
        let (all, size) = (RowId::range(0..rows.rows()), self.model.tile_rows());
        let mut judgements = map_tiles(rows, &all, size, &self.taught.interrupt, judge)?.concat();
        if let Some(score) = self.method.score.as_ref().filter(|_| names.len() > 1) {
            let scores = self.scores(&**score, rows)?;
            judgements.iter_mut().zip(scores).for_each(|(judgement, score)| judgement.score = Some(score));
        }
        Ok(judgements)
    }

    fn scores(&self, score: &dyn Score, rows: &Features) -> Result<Vec<f32>> {
        let Taught { pool, interrupt, .. } = &self.taught;
        // Margins are found by fitting again, for which the passing rows must be in the pool.
        let is_joined = score.needs().contains(&Ability::Margins);
        let joined = is_joined.then(|| pool.scaling(pool.features().followed_by(rows)?)).transpose()?;
        let (features, first) = joined.as_ref().map_or((rows, 0), |joined| (joined.features(), pool.rows()));
        let training = Training { pool: joined.as_ref().unwrap_or(pool), ..self.taught.training() };
        let scorer = score.prepare(&Round::new(training, Some(&*self.model), &Progress::default()))?;
        let (all, size) = (RowId::range(first..features.rows()), score.tile_rows());
        Ok(map_tiles(features, &all, size, interrupt, |tile| scorer.score(tile))?.concat())
    }
}
