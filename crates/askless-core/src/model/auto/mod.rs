//! The default model: a blend of Gaussian processes and extra trees that tunes itself.
//!
//! - The main process learns a weight for each column, and how far the classes follow smooth
//!   surfaces or steps in single columns. It also weighs words, embeddings and fingerprints.
//! - A second measures distance along the directions that part the classes across the pool.
//! - Extra trees catch rules and exceptions, and read every answer however many there are.
//!
//! Their log odds are added with weights learned from held-out predictions.

mod discriminant;
mod likelihood;
mod prior;
mod process;
mod stack;
mod term;
mod trees;
mod tune;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibrate::{probabilities, sharpness};
use super::logistic::Logistic;
use super::{Ability, Embedding, Estimator, Joint, Model, Posterior, Probabilities, Training};
use crate::catalogue::Settings;
use crate::geometry::View;
use crate::{Grid, Kind, Result, RowId, Tile};
pub(crate) use likelihood::{Likelihood, Observed, with_noise};
pub(crate) use prior::{Prior, listed};
pub(crate) use process::Mean;
use process::Process;
use trees::ExtraTrees;
pub(crate) use tune::tune;

/// The usual weights of the main process, the discriminant process and the trees.
const SHARES: ([f32; 2], f32) = ([1.0, 0.5], 0.5);
/// The most dense columns for which the discriminant metric is worth its eigendecompositions.
const WIDEST: usize = 1024;
/// With fewer pool rows for each column, that metric memorises the answers.
const ROWS_A_COLUMN: usize = 8;
/// An update lasts when more than one answer in this many has come since the last that did. The others
/// start from that one, and grow no trees, so a run of single answers can be taken in at one go.
const STALE: usize = 40;

#[derive(Debug)]
pub(crate) struct Auto;

impl Estimator for Auto {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Posterior]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let main = || fitted(Prior::new(training.pool, training.rows, training.seed), training, 12);
        let (trees, main) = rayon::join(|| ExtraTrees::new(training), main);
        let (trees, main) = (trees?, main?);
        let second = discriminating(&main, training)?;
        let (processes, left_out) = [main].into_iter().chain(second).unzip();
        let mut blend =
            Blend { processes, left_out, trees, mix: Mix::default(), settled: training.rows.len() };
        blend.mix = blend.weigh(training)?;
        Ok(Box::new(blend))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        super::load::<Blend>(bytes)
    }

    fn updates(&self) -> bool {
        true
    }
}

/// A process, and its leave-one-out decisions.
fn fitted(prior: Prior, training: &Training<'_>, steps: usize) -> Result<(Process, Grid)> {
    let mut process = Process::tuned(prior, training, steps)?;
    let left_out = process.update(training, true)?;
    Ok((process, left_out))
}

/// The discriminant process, where the dense columns suit it.
fn discriminating(
    (main, left_out): &(Process, Grid),
    training: &Training<'_>,
) -> Result<Option<(Process, Grid)>> {
    let Training { pool, rows, seed, .. } = *training;
    let blocks = pool.features().blocks_where(|kind| !kind.is_content());
    let summary = pool.summary().only(&blocks);
    if !(2..=WIDEST.min(pool.rows() / ROWS_A_COLUMN)).contains(&summary.columns.len()) {
        return Ok(None);
    }
    // Twice as sharp as is calibrated, or the classes' spreads would leak into one another.
    let sharp = 2.0 * sharpness(left_out, training.classes, main.usual_sharpness(training.class_count));
    let view = View::ranks(&summary, prior::SOFTENING);
    let projection = discriminant::projection(&view, &blocks, training, |tile| {
        probabilities(main.decisions(tile), sharp)
    })?;
    fitted(Prior::projected(pool, rows, seed, (&blocks, view, projection)), training, 6).map(Some)
}

/// For each member: the processes, then the trees.
#[derive(Default, Serialize, Deserialize)]
struct Mix {
    /// The factor that calibrates its decisions on their own.
    sharpness: Vec<f32>,
    /// The factor of its decisions in the blend.
    weights: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Blend {
    /// The main one first.
    processes: Vec<Process>,
    /// Their leave-one-out decisions.
    left_out: Vec<Grid>,
    trees: Option<ExtraTrees>,
    mix: Mix,
    /// The number of answers at the last update that lasts.
    settled: usize,
}

impl Blend {
    /// Each member's held-out decisions.
    fn members_held_out(&self) -> impl Iterator<Item = &Grid> {
        self.left_out.iter().chain(self.trees.iter().map(|trees| &trees.held_out))
    }

    fn weigh(&self, training: &Training<'_>) -> Result<Mix> {
        let held_out: Vec<Grid> = self.members_held_out().cloned().collect();
        let usual = self.processes.iter().map(|process| process.usual_sharpness(training.class_count));
        let (usual, shares): (Vec<f32>, Vec<f32>) =
            usual.zip(SHARES.0).chain(self.trees.iter().map(|_| (1.5, SHARES.1))).unzip();
        let sharpness: Vec<f32> = held_out
            .iter()
            .zip(usual)
            .map(|(grid, usual)| sharpness(grid, training.classes, usual))
            .collect();
        let total: f32 = shares.iter().sum();
        let usual: Vec<f32> =
            sharpness.iter().zip(shares).map(|(sharpness, share)| sharpness * share / total).collect();
        Ok(Mix { weights: stack::weights(&held_out, &usual, training.classes)?, sharpness })
    }

    fn blended<'a>(&self, decisions: impl Iterator<Item = &'a Grid>) -> Grid {
        probabilities(stack::blend(self.mix.weights.iter().copied().zip(decisions)), 1.0)
    }
}

impl Model for Blend {
    fn describe(&self) -> String {
        let say = |member: usize| self.mix.weights[member] / self.mix.sharpness[member];
        let terms = self.processes.iter().enumerate().flat_map(|(member, process)| {
            process.prior.shares().map(move |(share, name)| (share * say(member), name))
        });
        let trees = self.trees.iter().map(|_| (say(self.processes.len()), "decision trees"));
        let parts = listed(terms.chain(trees));
        parts
            .strip_suffix(" (100%)")
            .map_or_else(|| format!("a blend of {parts}"), |one| format!("likeness in {one}"))
    }

    fn update(&mut self, training: &Training<'_>) -> Result<()> {
        let lasting = self.needs_update_at(training.rows.len());
        let refit =
            || self.processes.par_iter_mut().map(|process| process.update(training, lasting)).collect();
        let regrow = || match lasting {
            true => ExtraTrees::new(training).map(|trees| self.trees = trees),
            false => {
                self.trees.iter_mut().for_each(|trees| trees.catch_up(training));
                Ok(())
            }
        };
        let (left_out, grown): (Result<_>, _) = rayon::join(refit, regrow);
        self.left_out = grown.and(left_out)?;
        self.mix = self.weigh(training)?;
        if lasting {
            self.settled = training.rows.len();
        }
        Ok(())
    }

    fn needs_update_at(&self, answers: usize) -> bool {
        (answers - self.settled) * STALE > answers
    }

    fn save(&self) -> Option<Vec<u8>> {
        super::save(self)
    }

    /// Tuning a weight for each column has seen every answer, so on a table the processes' own would find
    /// skill in shuffled labels. These come from the trees and from logistic regression, which tune nothing.
    /// A block of content has only a setting or two.
    fn held_out(&self, training: &Training<'_>) -> Result<Option<Grid>> {
        let Some(trees) = self.trees.as_ref().filter(|_| !training.pool.has(Kind::is_content)) else {
            return Ok(Some(probabilities(self.left_out[0].clone(), self.mix.sharpness[0])));
        };
        let trees = probabilities(trees.held_out.clone(), self.mix.sharpness[self.processes.len()]);
        let linear =
            Logistic::new(&mut Settings::parse("logistic:c=0.1"))?.fit(training)?.held_out(training)?;
        Ok(linear.map(|linear| stack::blend([(0.5, &trees), (0.5, &linear)].into_iter())))
    }

    fn left_out(&self, _training: &Training<'_>) -> Result<Option<Grid>> {
        Ok(Some(self.blended(self.members_held_out())))
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_posterior(&self) -> Result<&dyn Posterior> {
        Ok(self)
    }

    /// The smooth term's, if the pool has nothing but plain columns.
    fn embedding(&self) -> Option<Embedding<'_>> {
        let Prior { terms, log_weights } = &self.processes[0].prior;
        let points = move |tile: Tile<'_>| terms[0].weigh(terms[0].unweighted(tile), log_weights);
        terms.iter().all(term::Term::is_weighted).then(|| Embedding::new(points))
    }
}

impl Probabilities for Blend {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let mut decisions: Vec<Grid> = self.processes.iter().map(|process| process.decisions(tile)).collect();
        decisions.extend(self.trees.iter().map(|trees| trees.decisions(tile)));
        Ok(self.blended(decisions.iter()))
    }
}

impl Posterior for Blend {
    fn joint(&self, training: &Training<'_>, awaited: &[RowId], tile: Tile<'_>) -> Result<Joint> {
        self.processes[0].joint(training, awaited, tile, self.mix.sharpness[0])
    }
}
