//! The blend's extra trees. They cannot take an answer in, so they are grown again once enough are new.

use serde::{Deserialize, Serialize};

use crate::model::trees::forest::{Forest, Trees};
use crate::model::trees::{Columns, Splits};
use crate::{Grid, Kind, Result, Tile, Training};

#[derive(Serialize, Deserialize)]
pub(super) struct ExtraTrees {
    blocks: Vec<usize>,
    columns: Columns,
    trees: Trees,
    /// Each answer's decisions by the trees that did not see it.
    pub held_out: Grid,
}

impl ExtraTrees {
    /// There are none unless some block has columns that mean something one by one.
    pub fn new(training: &Training<'_>) -> Result<Option<Self>> {
        let blocks =
            training.pool.features().blocks_where(|kind| !matches!(kind, Kind::Words | Kind::Embedding));
        if blocks.is_empty() {
            return Ok(None);
        }
        let training = Training { pool: &training.pool.only(&blocks), ..*training };
        let columns = Columns::new(training.tile());
        let values = columns.values(training.tile());
        let forest = Forest { trees: 64, splits: Splits::Random, tried: Some((4 * values.height()).isqrt()) };
        let (trees, held_out) = forest.grow(&values, &training)?;
        Ok(Some(Self { blocks, columns, trees, held_out }))
    }

    /// Predicts the answers that have come since they were grown.
    pub fn catch_up(&mut self, training: &Training<'_>) {
        let new = self.decisions(training.pool.tile(&training.rows[self.held_out.width()..]));
        self.held_out = Grid::beside(&[self.held_out.clone(), new]);
    }

    pub fn decisions(&self, tile: Tile<'_>) -> Grid {
        let features = &tile.features.only(&self.blocks);
        self.trees.decisions(&self.columns.values(Tile { features, ..tile }))
    }
}
