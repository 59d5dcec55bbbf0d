//! The knowledge gradient (Frazier et al. 2009): how much an answer is expected to better the best guess.
//!
//! An answer at x moves the mean at r by z C(r, x) / √(C(x, x) + σ²), for a standard normal z. The best
//! feasible mean over the most promising candidates is averaged over z by quadrature.
//!
//! Cost: O(candidates² × nodes) a question.

use rayon::prelude::*;

use super::record::log_gain;
use super::{Judge, Rule, Situation};
use crate::Result;
use crate::numeric::Quadrature;
use crate::regression::strategy::Round;

const CONTENDERS: usize = 96;
/// Where nothing can move the best guess, this share of the confidence bound's gain decides.
const TIES: f64 = 1e-9;

#[derive(Debug)]
pub(crate) struct KnowledgeGradient;

impl Rule for KnowledgeGradient {
    fn reason(&self, _: usize) -> &'static str {
        "the answer should most improve the final choice"
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let (scene, target) = (situation.scene, situation.target());
        let contenders = situation.contenders(&target, CONTENDERS);
        let view = situation.candidates.select(&contenders);
        let normals: Vec<_> = (0..contenders.len()).map(|at| scene.normals(&view.latents(at))).collect();
        let joints: Vec<_> = (0..scene.objectives).map(|objective| scene.joint(objective, &view)).collect();
        let choices: Vec<usize> =
            (0..normals.len()).filter(|&at| scene.feasibility(&normals[at]).exp() > 0.5).collect();
        let nodes = Quadrature::new(scene.objectives);
        let gain = |asked: usize| {
            let reach = |(covariance, noises): &(faer::Mat<f64>, Vec<f64>)| {
                covariance[(asked, asked)].max(0.0) + noises[asked]
            };
            let reaches: Vec<f64> = joints.iter().map(|joint| reach(joint).sqrt()).collect();
            let best = |z: &[f64]| {
                let lead = |&at: &usize| {
                    target.lead(|j| normals[at][j].mean + z[j] * joints[j].0[(at, asked)] / reaches[j])
                };
                choices.iter().chain([&asked]).map(lead).fold(f64::MIN, f64::max)
            };
            let now = best(&vec![0.0; joints.len()]);
            nodes.iter().map(|(z, weight)| weight * (best(z) - now)).sum::<f64>()
        };
        let gains: Vec<f64> = (0..contenders.len()).into_par_iter().map(gain).collect();
        Ok(Box::new(move |prospect| {
            let position = prospect.candidate.and_then(|candidate| contenders.binary_search(&candidate).ok());
            let tie = TIES.ln() + log_gain(target.hoped_lead(prospect.normals, 2.0));
            Ok(prospect.per_cost(position.map_or(tie, |at| gains[at].ln().max(tie))))
        }))
    }

    fn climbs(&self, _: &Round<'_>) -> bool {
        false
    }
}
