//! The columns that a model reads: all the dense ones, and the sparse ones that its answers have.

use serde::{Deserialize, Serialize};

use crate::geometry::Points;
use crate::{Grid, Tile};

/// The most sparse columns that trees use. One that few answers have cannot make a useful split.
const SPARSE: usize = 1024;

/// Every dense column, and the sparse ones that are commonest among the answers.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub(crate) struct Columns {
    /// Ascending.
    sparse: Vec<u32>,
    /// For each 64 columns, a bit for those that are kept, and how many are kept before them.
    index: Vec<(u64, u32)>,
}

impl From<Vec<u32>> for Columns {
    fn from(sparse: Vec<u32>) -> Self {
        let mut index = vec![(0, 0); sparse.iter().max().map_or(0, |&last| last as usize / 64 + 1)];
        for (position, &column) in sparse.iter().enumerate().rev() {
            let word = &mut index[column as usize / 64];
            *word = (word.0 | 1 << (column % 64), position as u32);
        }
        Self { sparse, index }
    }
}

impl From<Columns> for Vec<u32> {
    fn from(columns: Columns) -> Self {
        columns.sparse
    }
}

impl Columns {
    pub fn new(answered: Tile<'_>) -> Self {
        Self::commonest(answered, SPARSE)
    }

    /// With at most `most` sparse columns.
    pub fn commonest(answered: Tile<'_>, most: usize) -> Self {
        let mut used = Vec::new();
        answered.for_each_sparse(|_, column, _| used.push(column as u32));
        used.sort_unstable();
        let mut counts: Vec<&[u32]> = used.chunk_by(|a, b| a == b).collect();
        counts.sort_by_key(|run| std::cmp::Reverse(run.len()));
        let mut sparse: Vec<u32> = counts.iter().take(most).map(|run| run[0]).collect();
        sparse.sort_unstable();
        sparse.into()
    }

    /// With every sparse column that some answer has. A linear model's weights on the others are zero.
    pub fn all(answered: Tile<'_>) -> Self {
        Self::commonest(answered, usize::MAX)
    }

    /// The sparse columns kept, ascending.
    pub fn sparse(&self) -> &[u32] {
        &self.sparse
    }

    /// A sparse column's position among those kept.
    #[inline(always)]
    pub fn position(&self, column: usize) -> Option<usize> {
        let (bits, before) = self.index.get(column / 64).copied().unwrap_or_default();
        let upto = bits << (63 - column % 64);
        (upto >> 63 == 1).then_some(before as usize + (upto << 1).count_ones() as usize)
    }

    /// The points without the other sparse columns.
    pub fn narrow(&self, mut points: Points) -> Points {
        points.sparse.retain_mut(|entry| {
            self.position(entry.column as usize).map(|column| entry.column = column as u32).is_some()
        });
        points.sparse_columns = self.sparse.len();
        points
    }

    /// The raw values, since trees need no scaling: a line for each column, and at least one line.
    pub fn values(&self, tile: Tile<'_>) -> Grid {
        let dense = tile.features.widths().0;
        let mut values = Points::dense_lines(tile, (dense + self.sparse.len()).max(1));
        tile.for_each_sparse(|position, column, value| {
            if let Some(line) = self.position(column) {
                values.line_mut(dense + line)[position] = value;
            }
        });
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_match_a_search() {
        let kept = vec![0, 1, 63, 64, 200, 255, 256, 1000];
        let columns = Columns::from(kept.clone());
        assert!(
            (0..1200).all(|column| columns.position(column as usize) == kept.binary_search(&column).ok())
        );
    }
}
