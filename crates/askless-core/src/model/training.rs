//! The answers that a model learns from.

use rayon::prelude::*;

use super::{class_of_output, outputs_for};
use crate::{Features, Grid, Interrupt, Pool, Result, RowId, Tile};

/// Answered rows of a pool.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// All the rows, answered or not, with their scaling.
    pub pool: &'a Pool,
    /// The rows that are to be predicted, if they are known. They have the pool's columns.
    pub targets: Option<&'a Features>,
    /// The answered rows, oldest first.
    pub rows: &'a [RowId],
    /// Their classes, numbered from 0 in order of first appearance.
    pub classes: &'a [u32],
    /// The number of classes.
    pub class_count: usize,
    /// In a search that has a hit among these answers, its class.
    pub wanted: Option<u32>,
    /// Decides any random choice.
    pub seed: u64,
    /// To be checked between steps of a long fit.
    pub interrupt: &'a Interrupt,
}

impl<'a> Training<'a> {
    /// The answered rows' features.
    pub fn tile(&self) -> Tile<'a> {
        self.pool.tile(self.rows)
    }

    /// A line for each output: 1 for the rows of its class, −1 for the rest.
    pub(crate) fn signs(&self) -> Grid {
        let sign = |output, row: usize| match self.classes[row] == class_of_output(output, self.class_count) {
            true => 1.0,
            false => -1.0,
        };
        Grid::from_fn(outputs_for(self.class_count), self.rows.len(), sign)
    }

    /// Calls `work` with only the answers at `positions`. Some classes may then have none.
    pub(crate) fn with_subset<T>(&self, positions: &[usize], work: impl FnOnce(&Training<'_>) -> T) -> T {
        let rows: Vec<RowId> = positions.iter().map(|&at| self.rows[at]).collect();
        let classes: Vec<u32> = positions.iter().map(|&at| self.classes[at]).collect();
        work(&Training { rows: &rows, classes: &classes, ..*self })
    }

    /// Cross-validation, each class dealt evenly over the folds. `predict(kept, held)` is given
    /// positions among the answers, and returns a grid with `held` across it.
    pub(crate) fn cross_validate(
        &self,
        folds: usize,
        predict: impl Fn(&[usize], &[usize]) -> Result<Grid> + Sync,
    ) -> Result<Grid> {
        let folds = folds.min(self.rows.len());
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        order.sort_by_key(|&at| self.classes[at]);
        let mut fold_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(turn, &at)| fold_of[at] = turn % folds);
        let run = |fold: usize| {
            let (held, kept): (Vec<usize>, Vec<usize>) =
                (0..order.len()).partition(|&at| fold_of[at] == fold);
            Ok((predict(&kept, &held)?, held))
        };
        let parts: Vec<(Grid, Vec<usize>)> = (0..folds).into_par_iter().map(run).collect::<Result<_>>()?;
        Ok(Grid::scattered(&parts, order.len()))
    }
}
