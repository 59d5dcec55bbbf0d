//! One call of `ask`: what a strategy may look at, and the questions that it has picked so far.

use super::score::margin::Margin;
use super::{Score, Scorer};
use crate::geometry::{Points, View};
use crate::numeric::{Random, mix};
use crate::source::{Candidate, Closed, Scan, map_tiles};
use crate::{ClassId, Error, Grid, Interrupt, Model, Pool, Progress, Result, RowId, Tile, Training};

/// The rows × answers × columns that a round can afford of a kernel model, and the rows that it always can.
const WORK: (u64, usize) = (12 << 30, 32_768);

/// A kernel's exponential costs as much as this many columns.
const OVERHEAD: usize = 24;

/// A guided scan scores at least this many rows for each one wanted.
const GUIDED: usize = 8;

/// A row to answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// The row.
    pub row: RowId,
    /// Why it is asked, in a few plain words.
    pub reason: String,
    /// What the strategy's score made of it; higher is more worth asking.
    pub score: Option<f32>,
    /// For a uniform draw from all open rows, the probability that this one had.
    pub chance: Option<f64>,
    /// What the model expected, if the strategy used one.
    pub guess: Option<Guess>,
}

/// A prediction made before the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The likeliest class.
    pub class: ClassId,
    /// Its probability.
    pub confidence: f32,
}

/// The state in which a batch is chosen.
pub struct Round<'a> {
    pub(crate) pool: &'a Pool,
    pub(crate) interrupt: &'a Interrupt,
    /// Fresh for each round, and the same whenever that round is replayed.
    pub(crate) seed: u64,
    pub(crate) random: Random,
    training: Training<'a>,
    model: Option<&'a dyn Model>,
    asked: u64,
    closed: Closed,
    taken: Vec<RowId>,
    questions: Vec<Question>,
}

impl<'a> Round<'a> {
    /// The rows of `progress` must be in the pool. `model` is given once it knows two classes.
    pub(crate) fn new(training: Training<'a>, model: Option<&'a dyn Model>, progress: &Progress) -> Self {
        let taken = [training.rows, &progress.pending].concat();
        let mut closed = Closed::none(training.pool.rows());
        taken.iter().chain(&progress.skipped).for_each(|&row| closed.insert(row));
        let seed = mix(mix(training.seed, progress.asked), closed.count() as u64);
        let (Training { pool, interrupt, .. }, asked) = (training, progress.asked);
        let random = Random::new(seed);
        Self { pool, interrupt, seed, random, training, model, asked, closed, taken, questions: Vec::new() }
    }

    /// The fitted model. A score that needs an ability is only prepared when there is one.
    pub fn model(&self) -> Result<&'a dyn Model> {
        self.model.ok_or(Error::NoAnswers)
    }

    /// The answers so far.
    pub fn training(&self) -> &Training<'a> {
        &self.training
    }

    /// The rows answered, pending or picked in this round, in that order.
    pub fn taken(&self) -> &[RowId] {
        &self.taken
    }

    /// Whether the row at this position among those taken is a hit of a search.
    pub(crate) fn is_hit(&self, position: usize) -> bool {
        self.training.classes.get(position).is_some_and(|&class| self.training.wanted == Some(class))
    }

    pub(crate) fn is_open(&self, row: RowId) -> bool {
        !self.closed.contains(row)
    }

    pub(crate) fn open_count(&self) -> usize {
        self.pool.whole_rows() - self.closed.count()
    }

    /// How many rows a model that compares each with every answer can score in a second or so.
    pub(crate) fn affordable(&self) -> usize {
        let each = self.training.rows.len().max(1) * (self.training.tile().stored_a_row() + OVERHEAD);
        ((WORK.0 / each as u64) as usize).max(WORK.1)
    }

    /// Asks an open row.
    pub(crate) fn pick(&mut self, row: RowId, reason: &str, score: Option<f32>) -> &mut Question {
        self.closed.insert(row);
        self.taken.push(row);
        let score = score.filter(|score| score.is_finite());
        self.questions.push(Question { row, reason: reason.to_owned(), score, chance: None, guess: None });
        let last = self.questions.len() - 1;
        &mut self.questions[last]
    }

    pub(crate) fn into_questions(self) -> Vec<Question> {
        self.questions
    }

    /// Splits `count` by shares. Remainders carry over between rounds, so that even single
    /// questions come in those shares.
    pub(crate) fn apportion(&self, shares: &[f64], count: usize) -> Vec<usize> {
        apportion(self.asked, shares, count)
    }

    /// Up to `count` open rows drawn uniformly, in the order drawn.
    pub(crate) fn draw(&mut self, count: usize) -> Vec<RowId> {
        let count = count.min(self.open_count());
        self.pool
            .first_open(self.random.shuffled(self.pool.whole_rows()), count, |row| !self.closed.contains(row))
    }

    /// Every open row in order if there are at most `count`, or else a sorted uniform sample.
    pub(crate) fn sample(&mut self, count: usize) -> Vec<RowId> {
        if self.open_count() <= count.min(self.pool.most_drawn()) {
            return self.pool.first_open(0..self.pool.whole_rows(), count, |row| self.is_open(row));
        }
        let mut rows = self.draw(count);
        rows.sort_unstable_by_key(|&row| self.pool.position(row));
        rows
    }

    /// The `wanted` open rows with the highest scores, best first; copies of a row come after all
    /// distinct rows. A costly score sees only the smallest margins and as many random rows.
    pub(crate) fn best(&mut self, score: &dyn Score, wanted: usize) -> Result<Vec<Candidate>> {
        if let Some(best) = self.guided(score, wanted)? {
            return Ok(best);
        }
        let among = match score.shortlist().map(|extra| extra + wanted) {
            Some(size) if size < self.open_count() => {
                let near = self.best(&Margin, (size / 2).max(wanted))?;
                let mut rows: Vec<RowId> =
                    near.iter().map(|near| near.row).chain(self.draw(size / 2)).collect();
                rows.sort_unstable();
                rows.dedup();
                Some(rows)
            }
            _ => None,
        };
        self.rank(score, among.as_deref(), wanted)
    }

    /// The same among some rows, unless the score is costly and makes its own shortlist.
    pub(crate) fn best_among(
        &mut self,
        score: &dyn Score,
        rows: &[RowId],
        wanted: usize,
    ) -> Result<Vec<Candidate>> {
        if score.shortlist().is_some() {
            self.best(score, wanted)
        } else {
            self.rank(score, Some(rows), wanted)
        }
    }

    /// Nearly the best rows by a chance, where the model is too costly for the whole pool.
    fn guided(&self, score: &dyn Score, wanted: usize) -> Result<Option<Vec<Candidate>>> {
        let scored = self.affordable().max(GUIDED.saturating_mul(wanted));
        let costly = self.model.is_some_and(|model| model.as_posterior().is_ok());
        if !(score.is_chance() && costly && self.open_count() / 2 > scored) {
            return Ok(None);
        }
        let chances = score.prepare(self)?;
        let odds = |chance: f32| ((chance + 1e-20) / (1.0 - chance + 1e-7)).ln();
        let log_odds = |tile: Tile<'_>| Ok(chances.score(tile)?.into_iter().map(odds).collect());
        let best = self.scan(score, &log_odds, |scan| scan.guided(self.pool, self.training.rows, scored))?;
        let rows: Vec<RowId> = best.iter().take(wanted).map(|best| best.row).collect();
        (rows.len() == wanted).then(|| self.rank(score, Some(&rows), wanted)).transpose()
    }

    fn rank(&self, score: &dyn Score, among: Option<&[RowId]>, wanted: usize) -> Result<Vec<Candidate>> {
        self.scan(score, &*score.prepare(self)?, |scan| scan.best(self.pool, among, wanted))
    }

    fn scan<T>(&self, score: &dyn Score, scorer: &dyn Scorer, work: impl FnOnce(Scan<'_>) -> T) -> T {
        let size = score.tile_rows().max(self.model.map_or(0, Model::tile_rows));
        // A copy of a hit teaches nothing either, but it is another hit.
        let spent = self.taken.iter().enumerate().filter(|&(at, _)| !self.is_hit(at));
        let known = &spent.map(|(_, &row)| self.pool.features().fingerprint(row)).collect();
        work(Scan { scorer, size, closed: &self.closed, known, seed: self.seed, interrupt: self.interrupt })
    }

    /// The model's class probabilities for any rows of the pool.
    pub(crate) fn probabilities(&self, rows: &[RowId]) -> Result<Grid> {
        let (size, model) = (self.model()?.tile_rows(), self.model()?.as_probabilities()?);
        Ok(Grid::beside(&map_tiles(self.pool.features(), rows, size, self.interrupt, |tile| {
            model.probabilities(tile)
        })?))
    }

    /// Rows of the pool as points.
    pub(crate) fn points(&self, view: &View, rows: &[RowId]) -> Points {
        view.points(self.pool.tile(rows))
    }
}

/// Splits `count` questions by shares, after `asked` earlier ones.
pub(crate) fn apportion(asked: u64, shares: &[f64], count: usize) -> Vec<usize> {
    let (mut start, mut end) = (asked, asked + count as u64);
    let part = |index: usize| {
        let rest: f64 = shares[index..].iter().sum();
        let share = if rest > 0.0 { shares[index] / rest } else { 0.0 };
        let [before, after] = [start, end].map(|asked| (share * asked as f64).round() as u64);
        (start, end) = (start - before, end - after);
        (after - before) as usize
    };
    (0..shares.len()).map(part).collect()
}
