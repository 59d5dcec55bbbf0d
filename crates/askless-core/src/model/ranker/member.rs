//! One block's machines, a plane for each output, and what they made of answers that they had not seen.

use serde::{Deserialize, Serialize};

use super::plane::{Example, Plane, Scaling};
use crate::model::{class_of_output, outputs_for};
use crate::numeric::{Random, mix, moments};
use crate::{Grid, Kind, Matrix, Result, RowId, Tile, Training};

/// The mean cost of an error on a sparse block and on a dense one, whose rows have far more in common.
const COSTS: (f32, f32) = (0.7, 0.1);
/// The hits' errors cost this many times as much in all as the others'. Every hit shows a way to be relevant,
/// whereas most of the others that a search asks about were near misses.
const HITS_WEIGHT: f32 = 30.0;
/// Passes over the answers for a fit from nothing, and for an update.
const SWEEPS: (usize, usize) = (8, 3);
const FOLDS: usize = 5;
/// Rows from which the spread of the decisions is taken.
const SAMPLE: usize = 256;
/// An embedding is expected to say as much as the words in a text with this many words and pairs. Long texts
/// share more words, and a network reads only their beginning. Their last hits, too, tend to be those that are
/// off the usual topic, which an embedding ranks low.
const EVEN_LENGTH: f32 = 40.0;
/// Where the words say 1: the least and the most that an embedding is expected to say, and what plain columns are.
const SAYS: (f32, f32, f32) = (0.05, 3.0, 0.15);

#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    block: usize,
    pub name: String,
    pub kind: Kind,
    /// How much it is expected to say, beside the others.
    pub say: f32,
    scaling: Scaling,
    /// For each answer.
    sizes: Vec<f32>,
    planes: Vec<Plane>,
    /// A line for each output: cross-validated at the fit, and made before the answer since.
    pub held_out: Grid,
}

impl Member {
    pub fn new(block: usize, training: &Training<'_>) -> Result<Self> {
        let own = &training.pool.features().blocks()[block];
        let mut member = Self {
            block,
            name: if own.kind.is_content() { own.name.clone() } else { "the columns".into() },
            kind: own.kind,
            say: say(own.kind, training),
            scaling: Scaling::new(training.pool, block),
            sizes: Vec::new(),
            planes: Vec::new(),
            held_out: Grid::zeros(0, 0),
        };
        member.measure(training);
        let fitted = |positions: &[usize]| {
            let mut planes: Vec<Plane> =
                (0..outputs_for(training.class_count)).map(|_| Plane::new(own.matrix.columns())).collect();
            member.sweep(&mut planes, training, positions, positions, SWEEPS.0).map(|()| planes)
        };
        let held_out = training.cross_validate(FOLDS, |kept, held| {
            let planes = fitted(kept)?;
            Ok(training.with_subset(held, |held| member.decide(&planes, held.tile())))
        })?;
        let planes = fitted(&(0..training.rows.len()).collect::<Vec<_>>())?;
        Ok(Self { planes, held_out, ..member })
    }

    /// Takes in the new answers. Only if `thorough` are the older ones solved for again.
    pub fn update(&mut self, training: &Training<'_>, thorough: bool) -> Result<()> {
        let (seen, all) = (self.sizes.len(), (0..training.rows.len()).collect::<Vec<_>>());
        let before = self.decisions(training.pool.tile(&training.rows[seen..]));
        self.held_out = Grid::beside(&[self.held_out.clone(), before]);
        self.measure(training);
        let (mut planes, moved) =
            (std::mem::take(&mut self.planes), if thorough { &all } else { &all[seen..] });
        self.sweep(&mut planes, training, &all, moved, SWEEPS.1)?;
        self.planes = planes;
        Ok(())
    }

    /// A line for each output.
    pub fn decisions(&self, tile: Tile<'_>) -> Grid {
        self.decide(&self.planes, tile)
    }

    /// The standard deviation of its decisions over the pool.
    pub fn spread(&self, training: &Training<'_>) -> f32 {
        let decisions = self.decisions(training.pool.tile(&sample(training)));
        let of_line = |line: &[f32]| moments(&line.iter().map(|&x| x.into()).collect::<Vec<_>>()).1;
        (decisions.lines().map(of_line).sum::<f64>() as f32 / decisions.height() as f32).max(1e-4)
    }

    fn decide(&self, planes: &[Plane], tile: Tile<'_>) -> Grid {
        let matrix = &tile.features.blocks()[self.block].matrix;
        Grid::from_fn(planes.len(), tile.len(), |output, at| planes[output].decision(matrix, tile.rows[at]))
    }

    fn measure(&mut self, training: &Training<'_>) {
        let matrix = &training.pool.features().blocks()[self.block].matrix;
        let new = &training.rows[self.sizes.len()..];
        self.sizes.extend(new.iter().map(|&row| self.scaling.size(matrix, row)));
    }

    /// Solves for the answers at the positions `moved`, with the two sides balanced over those `counted`.
    fn sweep(
        &self,
        planes: &mut [Plane],
        training: &Training<'_>,
        counted: &[usize],
        moved: &[usize],
        sweeps: usize,
    ) -> Result<()> {
        let matrix = &training.pool.features().blocks()[self.block].matrix;
        let cost = if matches!(matrix, Matrix::Sparse(_)) { COSTS.0 } else { COSTS.1 };
        let mut random = Random::new(mix(training.seed, counted.len() as u64));
        for (output, plane) in planes.iter_mut().enumerate() {
            let class = class_of_output(output, training.class_count);
            let own = counted.iter().filter(|&&at| training.classes[at] == class).count();
            let share = match training.wanted {
                Some(wanted) if wanted == class => HITS_WEIGHT / (1.0 + HITS_WEIGHT),
                Some(_) if training.class_count == 2 => 1.0 / (1.0 + HITS_WEIGHT),
                _ => 0.5,
            };
            let slack = |count: usize, share: f32| count as f32 / (2.0 * cost * share * counted.len() as f32);
            let sides = [(-1.0, slack(counted.len() - own, 1.0 - share)), (1.0, slack(own, share))];
            let mut order = moved.to_vec();
            for _ in 0..sweeps {
                training.interrupt.check()?;
                for turn in 0..order.len() {
                    order.swap(turn, turn + random.below(moved.len() - turn));
                    let at = order[turn];
                    let (sign, slack) = sides[usize::from(training.classes[at] == class)];
                    let example = Example { row: training.rows[at], sign, slack, size: self.sizes[at] };
                    plane.step(matrix, &self.scaling, at, &example);
                }
            }
        }
        Ok(())
    }
}

fn sample(training: &Training<'_>) -> Vec<RowId> {
    Random::new(training.seed).rows(training.pool.rows(), SAMPLE)
}

fn say(kind: Kind, training: &Training<'_>) -> f32 {
    let words = training.pool.features().blocks().iter().find(|block| block.kind == Kind::Words);
    match (kind, words.map(|block| &block.matrix)) {
        (Kind::Embedding, Some(Matrix::Sparse(words))) => {
            (EVEN_LENGTH * words.rows() as f32 / words.values().len() as f32).powf(1.5).clamp(SAYS.0, SAYS.1)
        }
        _ if kind.is_content() => 1.0,
        _ => SAYS.2,
    }
}
