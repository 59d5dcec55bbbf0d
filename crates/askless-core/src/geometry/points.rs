//! Scaled rows, laid out for the vector kernels.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Entry, by_column};
use crate::Tile;
use crate::numeric::{Combine, Grid, Lines, add_dots, add_product, vectorised};

/// Rows stored column by column. The dense columns come first in the numbering.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Points {
    /// A line for each dense column.
    pub dense: Grid,
    /// Ordered by column.
    pub sparse: Vec<Entry>,
    pub sparse_columns: usize,
}

impl Points {
    /// The tile's values as they are stored.
    pub fn unscaled(tile: Tile<'_>) -> Self {
        let (dense_columns, sparse_columns) = tile.features.widths();
        let mut sparse = Vec::new();
        tile.for_each_sparse(|point, column, value| {
            sparse.push(Entry { column: column as u32, point: point as u32, value })
        });
        Self { dense: Self::dense_lines(tile, dense_columns), sparse: by_column(sparse), sparse_columns }
    }

    /// `height` lines, of which the first are the tile's dense columns and the rest are zero.
    pub fn dense_lines(tile: Tile<'_>, height: usize) -> Grid {
        let mut dense = Grid::zeros(height, tile.len());
        let mut first = 0;
        for (_, block) in tile.features.dense() {
            let (values, width) = (block.values(), block.columns());
            let rows: Vec<&[f32]> =
                tile.rows.iter().map(|row| &values[row.index() * width..][..width]).collect();
            dispatch!(Level::new(), simd => transpose(simd, &rows, first, &mut dense));
            first += width;
        }
        dense
    }

    /// Points with dense columns alone.
    pub fn from_dense(dense: Grid) -> Self {
        Self { dense, sparse: Vec::new(), sparse_columns: 0 }
    }

    pub fn len(&self) -> usize {
        self.dense.width()
    }

    pub fn columns(&self) -> usize {
        self.dense.height() + self.sparse_columns
    }

    /// Some of the points, each at most once, in the order given.
    pub fn select(&self, positions: &[usize]) -> Self {
        let mut sparse = Vec::new();
        if !self.sparse.is_empty() {
            let mut moved = vec![None; self.len()];
            positions.iter().enumerate().for_each(|(new, &old)| moved[old] = Some(new as u32));
            sparse.extend(
                self.sparse
                    .iter()
                    .filter_map(|entry| Some(Entry { point: moved[entry.point as usize]?, ..*entry })),
            );
        }
        Self { dense: self.dense.select(positions), sparse, sparse_columns: self.sparse_columns }
    }

    /// Adds more points after the last.
    pub fn append(&mut self, more: &Self) {
        let first = self.len() as u32;
        self.sparse.extend(more.sparse.iter().map(|entry| Entry { point: first + entry.point, ..*entry }));
        self.sparse.sort_by_key(|entry| entry.column);
        self.dense = Grid::beside(&[self.dense.clone(), more.dense.clone()]);
    }

    /// The points in runs of `size`.
    pub fn split(&self, size: usize) -> Vec<Self> {
        let part = |start: usize| Self {
            dense: self.dense.select(&(start..self.len().min(start + size)).collect::<Vec<_>>()),
            sparse: Vec::new(),
            sparse_columns: self.sparse_columns,
        };
        let mut parts: Vec<Self> = (0..self.len()).step_by(size).map(part).collect();
        for entry in &self.sparse {
            parts[entry.point as usize / size]
                .sparse
                .push(Entry { point: entry.point % size as u32, ..*entry });
        }
        parts
    }

    /// `out[o][n] += Σⱼ weights[j][o] · xₙⱼ`, with `out.height()` weights for each column.
    pub fn add_projection(&self, weights: &[f32], out: &mut Grid) {
        let outputs = out.height();
        let (dense, sparse) = weights.split_at(self.dense.height() * outputs);
        add_product(Combine::Multiply, Lines::packed(dense, outputs), &self.dense, out);
        if self.sparse.is_empty() {
            return;
        }
        let mut sums = vec![0.0; self.len() * outputs];
        self.add_entries(outputs, sparse, &mut sums, |entry| (entry.column, entry.point));
        for (output, line) in out.lines_mut().enumerate() {
            line.iter_mut().zip(sums.chunks_exact(outputs)).for_each(|(value, sums)| *value += sums[output]);
        }
    }

    /// The transpose of [`add_projection`](Self::add_projection): `sums[j][o] += Σₙ amounts[o][n] · xₙⱼ`.
    pub fn add_weighted_sums(&self, amounts: &Grid, sums: &mut [f32]) {
        let outputs = amounts.height();
        let (dense, sparse) = sums.split_at_mut(self.dense.height() * outputs);
        let mut products = Grid::zeros(outputs, self.dense.height());
        add_dots(
            &amounts.lines().collect::<Vec<_>>(),
            &self.dense.lines().collect::<Vec<_>>(),
            &mut products,
        );
        for (output, line) in products.lines().enumerate() {
            dense.chunks_exact_mut(outputs).zip(line).for_each(|(sums, product)| sums[output] += product);
        }
        if !self.sparse.is_empty() {
            let amounts: Vec<f32> = (0..self.len()).flat_map(|point| amounts.across(point)).collect();
            self.add_entries(outputs, &amounts, sparse, |entry| (entry.point, entry.column));
        }
    }

    /// For each sparse entry, adds its value times a run of `from` to a run of `to`. The runs have this `length`,
    /// and `runs` numbers the two.
    fn add_entries(&self, length: usize, from: &[f32], to: &mut [f32], runs: impl Fn(&Entry) -> (u32, u32)) {
        vectorised(
            #[inline(always)]
            || {
                for entry in &self.sparse {
                    let (source, target) = runs(entry);
                    let source = &from[source as usize * length..][..length];
                    let target = &mut to[target as usize * length..][..length];
                    target.iter_mut().zip(source).for_each(|(sum, value)| *sum += value * entry.value);
                }
            },
        );
    }
}

/// Writes rows into the lines from `first` on, four rows by four columns at a time.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &[&[f32]], first: usize, out: &mut Grid) {
    let (width, stride) = (rows.first().map_or(0, |row| row.len()), out.stride());
    let out = &mut out.memory_mut()[first * stride..][..width * stride];
    for (group, rows) in rows.chunks(4).enumerate() {
        // A short last group repeats its first row, into the padding.
        let rows: [&[f32]; 4] = std::array::from_fn(|index| &rows.get(index).unwrap_or(&rows[0])[..width]);
        for (step, lines) in out.chunks_exact_mut(4 * stride).enumerate() {
            let mut parts = [f32x4::splat(simd, 0.0); 4];
            for index in 0..4 {
                parts[index] = f32x4::from_slice(simd, &rows[index][4 * step..][..4]);
            }
            let (a, b) = parts[0].interleave(parts[2]);
            let (c, d) = parts[1].interleave(parts[3]);
            let ((w, x), (y, z)) = (a.interleave(c), b.interleave(d));
            for (index, column) in [w, x, y, z].into_iter().enumerate() {
                column.store_slice(&mut lines[index * stride + 4 * group..][..4]);
            }
        }
        for column in width - width % 4..width {
            for index in 0..4 {
                out[column * stride + 4 * group + index] = rows[index][column];
            }
        }
    }
}
