//! A table's blocks, made a band of rows at a time and put end to end.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use askless_core::{Block, Dense, Features, Matrix, Sparse};
use rayon::prelude::*;

use crate::Result;
use crate::memory::storage;
use crate::store::{Spill, Spilled};
use crate::table::runs;
use crate::values::TILE;

/// So many rows of plain columns, in bands whose values stay in the processor's cache.
pub(super) fn bands(rows: usize, width: usize) -> Vec<Range<usize>> {
    runs(rows, ((1 << 18) / width.max(1)).next_multiple_of(TILE).clamp(TILE, 1 << 15))
}

/// The blocks so far. Large ones are in scratch files, if there is a folder for those.
pub(super) struct Stack<'a> {
    rows: usize,
    scratch: Option<&'a Path>,
    blocks: Vec<Block>,
    largest: Option<Spilled>,
}

impl<'a> Stack<'a> {
    pub fn new(rows: usize, scratch: Option<&'a Path>) -> Self {
        Self { rows, scratch, blocks: Vec::new(), largest: None }
    }

    pub fn push(&mut self, block: Block) {
        self.blocks.push(block);
    }

    /// Adds the blocks that `make` gives for each band, and hands what else it gives to `take`, in order.
    /// So many bands are made at once, while those before them are written.
    pub fn grow<T: Send>(
        &mut self,
        (bands, at_once): (&[Range<usize>], usize),
        make: impl Fn(Range<usize>) -> Result<(Vec<Block>, T)> + Sync,
        mut take: impl FnMut(T) + Send,
    ) -> Result<()> {
        if bands.len() < 2 {
            let (blocks, other) = make(0..self.rows)?;
            self.blocks.extend(blocks);
            take(other);
            return Ok(());
        }
        let (mut piles, mut made) = (Vec::new(), Vec::new());
        for wave in bands.chunks(at_once).chain([&[][..]]) {
            let write = || {
                for band in made {
                    let (blocks, other): (Vec<Block>, T) = band?;
                    piles.extend(blocks[piles.len()..].iter().map(|block| Pile::new(block, self)));
                    piles.iter_mut().zip(&blocks).try_for_each(|(pile, block)| pile.push(&block.matrix))?;
                    take(other);
                }
                Result::Ok(())
            };
            let (written, next) = rayon::join(write, || wave.par_iter().cloned().map(&make).collect());
            made = written.map(|()| next)?;
        }
        piles.into_iter().try_for_each(|pile| pile.finish(self))
    }

    /// The features remember their largest array, whose file the cache then takes over rather than copies.
    pub fn finish(self) -> Result<Features> {
        let features = Features::new(self.blocks)?;
        Ok(self
            .largest
            .into_iter()
            .fold(features, |features, largest| features.with_origin(Arc::new(largest))))
    }

    fn array(&mut self, spill: Spill) -> Result<arrow_buffer::Buffer> {
        let spilled = spill.finish()?;
        let bytes = spilled.bytes.clone();
        if self.largest.as_ref().is_none_or(|largest| largest.bytes.len() < bytes.len()) {
            self.largest = Some(spilled);
        }
        Ok(bytes)
    }
}

/// One block's bands.
struct Pile {
    name: String,
    kind: askless_core::Kind,
    columns: usize,
    values: Spill,
    /// Of a sparse block: where the rows start, the indices, and how many of those there are.
    sparse: Option<(Spill, Spill, Option<u64>)>,
}

impl Pile {
    fn new(Block { name, kind, matrix }: &Block, stack: &Stack<'_>) -> Self {
        let spill = |expected| Spill::new(stack.scratch, expected);
        let (values, sparse) = match matrix {
            Matrix::Dense(dense) => (spill(4 * stack.rows * dense.columns()), None),
            Matrix::Sparse(_) => (spill(0), Some((spill(8 * (stack.rows + 1)), spill(0), None))),
        };
        Self { name: name.clone(), kind: *kind, columns: matrix.columns(), values, sparse }
    }

    fn push(&mut self, band: &Matrix) -> Result<()> {
        if let (Matrix::Sparse(band), Some((starts, indices, stored))) = (band, &mut self.sparse) {
            // Each band but the first starts where the one before it ended.
            let (new, base) = stored.map_or((band.starts(), 0), |stored| (&band.starts()[1..], stored));
            starts.push(&new.iter().map(|start| base + start).collect::<Vec<_>>())?;
            indices.push(band.indices())?;
            *stored = Some(base + band.indices().len() as u64);
        }
        self.values.push(crate::table::matrix::values(band))
    }

    fn finish(self, stack: &mut Stack<'_>) -> Result<()> {
        let values = storage(stack.array(self.values)?);
        let matrix = match self.sparse {
            None => Matrix::Dense(Dense::new(values, stack.rows, self.columns)?),
            Some((starts, indices, _)) => {
                let (starts, indices) = (storage(stack.array(starts)?), storage(stack.array(indices)?));
                Matrix::Sparse(Sparse::new(starts, indices, values, self.columns)?)
            }
        };
        stack.push(Block { name: self.name, kind: self.kind, matrix });
        Ok(())
    }
}
