//! A table of candidate rows.

use std::sync::Arc;

use super::Excerpt;
use crate::{Error, Features, Kind, Result, RowId, Summary, Tile};

/// Finite features and their statistics. Cloning shares both.
#[derive(Clone, Debug)]
pub struct Pool {
    pub(super) features: Features,
    pub(super) summary: Arc<Summary>,
    pub(super) excerpt: Option<Arc<Excerpt>>,
}

impl Pool {
    /// Reads the features once, to learn their scaling and to check that they are usable.
    pub fn new(features: Features) -> Result<Self> {
        let pool = Self::of_any_rows(features)?;
        let fingerprint = |row: usize| pool.features.fingerprint(RowId(row as u32));
        if (1..pool.rows()).all(|row| fingerprint(row) == fingerprint(0)) {
            return Err(Error::NoUsableColumns);
        }
        Ok(pool)
    }

    /// Allows rows that are all the same.
    pub(crate) fn of_any_rows(features: Features) -> Result<Self> {
        if features.rows() == 0 {
            return Err(Error::Shape("the pool has no rows".into()));
        }
        let summary = Summary::of(&features);
        if !summary.is_finite() {
            features.check_finite()?;
        }
        Self::with_summary(features, summary)
    }

    /// Skips that pass, given the [`summary`](Self::summary) of the same features.
    pub fn with_summary(features: Features, summary: Summary) -> Result<Self> {
        let blocks = features.blocks().iter().map(|block| (block.kind, block.matrix.columns()));
        if (summary.rows, summary.columns.len()) != (features.rows(), features.widths().0)
            || !blocks.eq(summary.parts.iter().map(|part| (part.kind, part.columns)))
        {
            return Err(Error::Shape("the summary is of another pool".into()));
        }
        Ok(Self { features, summary: Arc::new(summary), excerpt: None })
    }

    /// The rows.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// Their statistics.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Whether any block is of such a kind.
    pub fn has(&self, kind: impl Fn(Kind) -> bool) -> bool {
        self.features.blocks().iter().any(|block| kind(block.kind))
    }

    /// The blocks at these positions, which ascend.
    pub(crate) fn only(&self, blocks: &[usize]) -> Self {
        Self {
            features: self.features.only(blocks),
            summary: Arc::new(self.summary.only(blocks)),
            excerpt: self.excerpt.clone(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.features.rows()
    }

    /// Some of the rows.
    pub fn tile<'a>(&'a self, rows: &'a [RowId]) -> Tile<'a> {
        Tile { features: &self.features, rows }
    }
}
