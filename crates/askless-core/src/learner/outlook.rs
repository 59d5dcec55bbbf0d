//! What the model makes of the rows that it has seen and of those that it has not, for [`stop`](crate::stop).

use std::collections::HashMap;

use super::{History, Learner};
use crate::model::Constant;
use crate::numeric::{Random, mix};
use crate::source::{Closed, map_tiles};
use crate::stop::{Accuracy, ErrorRate, Foreseen, HitRate, Trend};
use crate::{Answer, ClassId, Error, Features, Grid, Guess, Model, Progress, Result, RowId, Tile};

/// With fewer answers, any figure would be the prior's.
const ENOUGH: usize = 10;
/// The rows that stand for all those with no answer.
const SAMPLE: usize = 4096;

impl Learner {
    /// The accuracy to expect on new rows like the pool's, or on the rows aimed at. `None` while it is too early.
    /// `foreseen` has what the model said of each answer's row when it was asked, where that is known.
    pub fn accuracy(
        &mut self,
        progress: &Progress,
        foreseen: &[Option<Foreseen>],
    ) -> Result<Option<Accuracy>> {
        let history = History::new(progress, self.pool.rows())?;
        if history.rows.len() < ENOUGH || history.names.len() < 2 {
            return Ok(None);
        }
        let left_out = self.left_out(&history)?;
        let (features, sample) = self.unseen(&history);
        let unanswered = self.chances(Tile { features, rows: &sample })?;
        let mut answers: Vec<_> = history.names.iter().map(|&class| (class, 0)).collect();
        history.classes.iter().for_each(|&class| answers[class as usize].1 += 1);
        let answered = if self.targets.is_some() { &[] } else { &history.classes[..] };
        let rate = ErrorRate::new(&left_out, &history.classes, foreseen);
        let rows = self.targets.as_ref().map_or(self.pool.whole_rows(), Features::rows);
        Ok(Some(Accuracy::new(&rate, (answered, &left_out), (&unanswered, rows), &answers)))
    }

    /// What the latest answers have changed. This fits a second model, to the earlier ones.
    pub fn trend(&mut self, progress: &Progress) -> Result<Option<Trend>> {
        let history = History::new(progress, self.pool.rows())?;
        let (count, earlier) = (history.rows.len(), history.two_stages_ago());
        if earlier < ENOUGH || history.class_count(earlier) < 2 {
            return Ok(None);
        }
        self.refresh(&history)?;
        // Rows that have been answered since are left out, or the model would be credited with knowing them.
        let (features, sample) = self.unseen(&history);
        if sample.is_empty() {
            return Ok(None);
        }
        let tile = Tile { features, rows: &sample };
        let (now, then) =
            (self.chances(tile)?, self.chances_from(&history, &Vec::from_iter(0..earlier), tile)?);
        let changed = (0..sample.len()).filter(|&at| now.largest(at).0 != then.largest(at).0).count();
        let errors =
            |grid: &Grid| (0..sample.len()).map(|at| f64::from(1.0 - grid.largest(at).1)).sum::<f64>() + 0.5;
        let decay = (errors(&then) / errors(&now)).ln() / (count as f64 / earlier as f64).ln();
        Ok(Some(Trend { answers: count - earlier, changed: changed as f64 / sample.len() as f64, decay }))
    }

    /// Each row's label, which is the one in `labels` or else the model's own, with the model's probability of it;
    /// and what such figures are worth.
    pub fn guesses(
        &mut self,
        progress: &Progress,
        foreseen: &[Option<Foreseen>],
        rows: &[RowId],
        labels: &[Option<ClassId>],
    ) -> Result<(Vec<Guess>, ErrorRate)> {
        let (history, left_out, chances) = self.both(progress, rows)?;
        let numbers: HashMap<ClassId, usize> = history.names.iter().copied().zip(0..).collect();
        let guess = |at: usize| {
            let class =
                labels.get(at).copied().flatten().unwrap_or_else(|| history.names[chances.largest(at).0]);
            Guess { class, confidence: numbers.get(&class).map_or(0.0, |&number| chances.line(number)[at]) }
        };
        Ok(((0..rows.len()).map(guess).collect(), ErrorRate::new(&left_out, &history.classes, foreseen)))
    }

    /// The model's probability that each row is of the class that the search wants, and what such figures are worth.
    pub fn hits(&mut self, progress: &Progress, rows: &[RowId]) -> Result<(Vec<f32>, HitRate)> {
        let (history, left_out, chances) = self.both(progress, rows)?;
        let wanted =
            history.names.iter().position(|&class| Some(class) == progress.wanted).ok_or(Error::NoAnswers)?;
        let is_hit = history.classes.iter().map(|&class| class as usize == wanted);
        let pairs: Vec<_> = left_out.line(wanted).iter().copied().zip(is_hit).collect();
        Ok((chances.lines().nth(wanted).unwrap_or_default().into(), HitRate::new(&pairs)))
    }

    /// The probabilities of the answers, each left out, and of some rows of the pool.
    fn both(&mut self, progress: &Progress, rows: &[RowId]) -> Result<(History, Grid, Grid)> {
        if let Some(row) = rows.iter().find(|row| row.index() >= self.pool.rows()) {
            return Err(Error::UnknownRow { row: row.index(), rows: self.pool.rows() });
        }
        let history = History::new(progress, self.pool.rows())?;
        let left_out = self.left_out(&history)?;
        Ok((history, left_out, self.chances(self.pool.tile(rows))?))
    }

    /// A sample of the rows aimed at, or else of the pool's rows that have no answer.
    fn unseen(&self, history: &History) -> (&Features, Vec<RowId>) {
        if let Some(targets) = &self.targets {
            return (targets, self.sample(targets.rows(), SAMPLE));
        }
        let mut answered = Closed::none(self.pool.rows());
        history.rows.iter().for_each(|&row| answered.insert(row));
        let mut rows = self.sample(self.pool.rows(), SAMPLE + history.rows.len());
        rows.retain(|&row| !answered.contains(row));
        (self.pool.features(), rows)
    }

    /// Each answer's probabilities by a model that has not seen it. This brings the fit up to date.
    pub(super) fn left_out(&mut self, history: &History) -> Result<Grid> {
        self.kept(history, |fit| &mut fit.left_out, |learner| learner.leave_out(history))
    }

    fn leave_out(&self, history: &History) -> Result<Grid> {
        let training = self.training(history, history.rows.len());
        if history.names.len() == 1 {
            return self.chances(training.tile());
        } else if let Some(own) = self.model()?.left_out(&training)? {
            return Ok(own);
        }
        training.cross_validate(4, |kept, held| {
            let rows: Vec<RowId> = held.iter().map(|&at| history.rows[at]).collect();
            self.chances_from(history, kept, self.pool.tile(&rows))
        })
    }

    /// The present model's probabilities, a line for each class.
    pub(super) fn chances(&self, tile: Tile<'_>) -> Result<Grid> {
        self.chances_by(self.model()?, tile)
    }

    fn chances_by(&self, model: &dyn Model, tile: Tile<'_>) -> Result<Grid> {
        let (size, model) = (model.tile_rows(), model.as_probabilities()?);
        let parts =
            map_tiles(tile.features, tile.rows, size, &self.interrupt, |tile| model.probabilities(tile));
        Ok(Grid::beside(&parts?))
    }

    /// The same by a model fitted to only the answers at `positions`, which may lack some classes.
    fn chances_from(&self, history: &History, positions: &[usize], tile: Tile<'_>) -> Result<Grid> {
        let answer = |&at: &usize| Answer { row: history.rows[at], class: ClassId(history.classes[at]) };
        let some = Progress { answers: positions.iter().map(answer).collect(), ..Progress::default() };
        let some = History::new(&some, self.pool.rows())?;
        let model = match some.names.len() {
            0 | 1 => Box::new(Constant),
            _ => self.estimator.fit(&self.training(&some, positions.len()))?,
        };
        let mut all = Grid::zeros(history.names.len(), tile.len());
        for (class, line) in some.names.iter().zip(self.chances_by(&*model, tile)?.lines()) {
            all.line_mut(class.0 as usize).copy_from_slice(line);
        }
        Ok(all)
    }

    /// Up to `count` of the first `rows` rows, always the same ones.
    pub(super) fn sample(&self, rows: usize, count: usize) -> Vec<RowId> {
        Random::new(mix(self.seed, rows as u64)).rows(rows, count)
    }
}
