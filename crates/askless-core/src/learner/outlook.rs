//! What the model makes of the rows that it has seen and of those that it has not, for [`stop`](crate::stop).

use super::{History, Learner};
use crate::model::Constant;
use crate::numeric::{Random, mix};
use crate::source::map_tiles;
use crate::{Grid, Model, Progress, Result, RowId, Tile};

impl Learner {
    /// Scratch.
    pub fn dump(&mut self, progress: &Progress) -> Result<(Vec<crate::ClassId>, Grid)> {
        let history = History::new(progress, self.pool.rows())?;
        let grid = self.left_out(&history)?;
        Ok((history.names, grid))
    }

    /// Each answer's probabilities by a model that has not seen it. This brings the fit up to date.
    pub(super) fn left_out(&mut self, history: &History) -> Result<Grid> {
        self.refresh(history)?;
        let training = self.training(history, history.rows.len());
        if let Some(own) = self.model()?.left_out(&training)? {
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
        let answer =
            |&at: &usize| crate::Answer { row: history.rows[at], class: crate::ClassId(history.classes[at]) };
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
        let sample = Random::new(mix(self.seed, rows as u64)).sample(rows, count);
        sample.into_iter().map(|row| RowId(row as u32)).collect()
    }
}
