//! The model of a search among texts: a linear machine on each block, with the hits' errors dear.
//!
//! A search needs the order of the rows far from the boundary, and a new model after every answer. The
//! machines' decisions are added up as log odds, with weights and offsets learned from held-out decisions.
//!
//! Cost: O(a row's stored values) for a prediction, and about a hundred times that for an answer.

mod member;
mod plane;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::auto::listed;
use super::calibrate::probabilities;
use super::logistic::{negative_log_likelihood, residuals};
use super::{Ability, Estimator, Model, Probabilities, Training, outputs_for, per_class};
use crate::numeric::{Stop, dot, minimise};
use crate::{Grid, Result, Tile};
use member::Member;

/// Everything is solved again when more than one answer in this many is new.
const STALE: usize = 40;
/// The usual standard deviation of the log odds over the pool.
const USUAL: f32 = 1.5;
/// Of the Gaussian priors on the logarithms of the weights: their common factor, then a block of content's own,
/// then that of plain columns, which may say anything or nothing. Last, of the prior on an offset.
const PRECISIONS: [f32; 4] = [1.0, 8.0, 0.7, 0.05];

#[derive(Debug)]
pub(crate) struct Ranker;

impl Estimator for Ranker {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let blocks = (0..training.pool.features().blocks().len()).into_par_iter();
        let members = blocks.map(|block| Member::new(block, training)).collect::<Result<_>>()?;
        let mut stack =
            Stack { members, weights: Vec::new(), says: Vec::new(), offsets: Vec::new(), settled: 0 };
        stack.weigh(training)?;
        Ok(Box::new(stack))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        super::load::<Stack>(bytes)
    }

    fn updates(&self) -> bool {
        true
    }
}

#[derive(Serialize, Deserialize)]
struct Stack {
    members: Vec<Member>,
    /// For each member, the factor of its decisions, and how far that moves the log odds over the pool.
    weights: Vec<f32>,
    says: Vec<f32>,
    /// For each output.
    offsets: Vec<f32>,
    /// The number of answers when everything was last solved.
    settled: usize,
}

impl Stack {
    fn weigh(&mut self, training: &Training<'_>) -> Result<()> {
        let (members, count) = (&self.members, self.members.len());
        let spreads: Vec<f32> = members.iter().map(|member| member.spread(training)).collect();
        let total: f32 = members.iter().map(|member| member.say).sum();
        // The settings are each member's logarithm, the common one, and the offsets.
        let weights = |settings: &[f32]| -> Vec<f32> {
            let factor = |at: usize| (settings[at] + settings[count]).clamp(-20.0, 20.0).exp();
            (0..count).map(|at| USUAL * members[at].say / total / spreads[at] * factor(at)).collect()
        };
        let own = members.iter().map(|member| PRECISIONS[if member.kind.is_content() { 1 } else { 2 }]);
        let offsets = std::iter::repeat_n(PRECISIONS[3], outputs_for(training.class_count));
        let precisions: Vec<f32> = own.chain([PRECISIONS[0]]).chain(offsets).collect();
        let mut settings = vec![0.0; precisions.len()];
        minimise(&mut settings, Stop { gradient: 0.05, evaluations: 60 }, |settings, gradient| {
            let weights = weights(settings);
            let chances = mixed(&weights, &settings[count + 1..], &self.unseen().collect::<Vec<_>>());
            let residuals = residuals(&chances, training);
            let slope = |(member, weight): (&Member, &f32)| {
                weight * residuals.lines().zip(member.held_out.lines()).map(|(a, b)| dot(a, b)).sum::<f32>()
            };
            let mut slopes: Vec<f32> = members.iter().zip(&weights).map(slope).collect();
            slopes.push(slopes.iter().sum());
            slopes.extend(residuals.lines().map(|line| line.iter().sum::<f32>()));
            let pulls: Vec<f32> =
                settings.iter().zip(&precisions).map(|(value, precision)| value * precision).collect();
            gradient
                .iter_mut()
                .zip(slopes.iter().zip(&pulls))
                .for_each(|(sum, (slope, pull))| *sum = slope + pull);
            Ok(negative_log_likelihood(&chances, training.classes) + f64::from(dot(settings, &pulls) / 2.0))
        })?;
        self.weights = weights(&settings);
        self.says = self.weights.iter().zip(spreads).map(|(weight, spread)| weight * spread).collect();
        (self.offsets, self.settled) = (settings.split_off(count + 1), training.rows.len());
        Ok(())
    }

    fn unseen(&self) -> impl Iterator<Item = &Grid> {
        self.members.iter().map(|member| &member.held_out)
    }
}

/// Class probabilities from each member's decisions.
fn mixed(weights: &[f32], offsets: &[f32], decisions: &[&Grid]) -> Grid {
    let mut sum = Grid::repeating(offsets, decisions[0].width());
    weights.iter().zip(decisions).for_each(|(&weight, decisions)| sum.add_scaled(weight, decisions));
    probabilities(per_class(sum), 1.0)
}

impl Model for Stack {
    fn describe(&self) -> String {
        let says = self.says.iter().zip(&self.members).map(|(&say, member)| (say, member.name.as_str()));
        format!("linear rankings by {}", listed(says))
    }

    fn update(&mut self, training: &Training<'_>) -> Result<()> {
        let thorough = (training.rows.len() - self.settled) * STALE > training.rows.len();
        self.members.iter_mut().try_for_each(|member| member.update(training, thorough))?;
        if thorough { self.weigh(training) } else { Ok(()) }
    }

    fn save(&self) -> Option<Vec<u8>> {
        super::save(self)
    }

    fn held_out(&self, _training: &Training<'_>) -> Result<Option<Grid>> {
        Ok(Some(mixed(&self.weights, &self.offsets, &self.unseen().collect::<Vec<_>>())))
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }
}

impl Probabilities for Stack {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let decisions: Vec<Grid> = self.members.iter().map(|member| member.decisions(tile)).collect();
        Ok(mixed(&self.weights, &self.offsets, &decisions.iter().collect::<Vec<_>>()))
    }
}
