//! The default model: Gaussian processes of several forms, averaged by their evidence.
//!
//! The forms race. The most probable few are kept, and where the best finds noise, it
//! is tried again with noise that varies. The evidence counts the output warp's Jacobian, so forms
//! with and without a warp compare fairly.

use std::sync::Arc;

use super::content::Content;
use super::gp::{self, Form, Noise, Recipe, Shape, Tuned, evidence_against};
use super::{Data, Estimator, Member, Tuning};
use crate::catalogue::Settings;
use crate::{Pool, Result};

/// A member with less than this share of the best one's weight is dropped.
const NEGLIGIBLE: f64 = 0.05;
const MEMBERS: usize = 3;
/// Warped forms expect longer lengths than usual, and those meant for wiggles shorter.
const LONG: f64 = 3.0;
const SHORT: f64 = 0.7;
/// So do those for an optimum.
const WARY: f64 = 0.6;
/// The logarithm of the evidence is divided by this times the root of the number of answers.
const TEMPERING: f64 = 0.25;

#[derive(Debug)]
pub(crate) struct Auto {
    noise: Option<Noise>,
}

impl Auto {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { noise: Noise::read(settings)? })
    }

    /// Simulators tend to be smooth, and nearly linear on the right scales; measured tables are rough.
    fn recipes(&self, data: &Data<'_>) -> Vec<Recipe> {
        use {Form::*, Shape::*};
        let recipe = |terms: &[(Form, Shape)], warped: bool, reach: f64| Recipe {
            terms: terms.to_vec(),
            local: false,
            constant: true,
            bends_inputs: warped,
            bends_output: warped,
            noise: self.noise.unwrap_or(Noise::Learned),
            reach,
            length: None,
            variance: None,
        };
        if !data.simulated {
            return vec![
                recipe(&[(Radial, Matern32)], true, 1.0),
                recipe(&[(Anova, Matern32)], true, 1.0),
                recipe(&[(Additive, Matern32), (Radial, Matern32)], true, 1.0),
                recipe(&[(Radial, Rbf)], true, 1.0),
            ];
        }
        if data.optimised {
            // Answers crowd around the best, where bent inputs and long lengths would hide other basins.
            let straight = |recipe: Recipe| Recipe { bends_inputs: false, ..recipe };
            return vec![
                straight(recipe(&[(Radial, Matern52)], true, WARY)),
                straight(recipe(&[(Radial, Rbf)], true, WARY)),
                straight(recipe(&[(Additive, Rbf), (Radial, Rbf)], true, 1.0)),
                recipe(&[(Radial, Rbf)], false, 0.5 * LONG),
            ];
        }
        vec![
            recipe(&[(Radial, Rbf)], true, LONG),
            recipe(&[(Anova, Matern52)], true, 1.0),
            recipe(&[(Additive, Rbf), (Radial, Rbf)], true, LONG),
            recipe(&[(Additive, Rbf), (Radial, Rbf)], true, 2.0 * LONG),
            recipe(&[(Additive, Rbf), (Radial, Rbf)], false, SHORT),
            recipe(&[(Radial, Matern52)], false, 1.0),
            Recipe { local: true, ..recipe(&[(Radial, Matern52), (Radial, Rbf)], false, 1.0) },
        ]
    }
}

impl Estimator for Auto {
    fn for_content(&self, pool: &Pool) -> Option<Arc<dyn Estimator>> {
        let noise = if let Some(Noise::Fixed(deviation)) = self.noise { Some(deviation) } else { None };
        Some(Arc::new(Content { pool: pool.clone(), noise }))
    }

    fn tune(&self, data: &Data<'_>, like: Option<&Tuning>) -> Result<Tuning> {
        let recipes = match like {
            Some(like) => like.iter().map(|(_, tuned)| tuned.recipe.clone()).collect(),
            None => self.recipes(data),
        };
        let mut starts: Vec<Tuned> = recipes.iter().map(|recipe| Tuned::start(recipe, data)).collect();
        // A window is the hardest to tune, so it starts twice.
        starts
            .extend(starts.iter().find(|start| start.recipe.local).map(|start| start.clone().stretched(3.0)));
        // A search for an optimum reads only the heaviest member.
        let (members, tries_noise) =
            if data.optimised { (1, false) } else { (MEMBERS, self.noise.is_none() && like.is_none()) };
        let found = gp::race(starts, data, members, tries_noise)?;
        Ok(weigh(found, data))
    }

    fn fit(&self, data: &Data<'_>, tuning: &Tuning) -> Result<Vec<Member>> {
        gp::members(data, tuning, None)
    }
}

/// Weights that sum to 1 for forms that are ranked. No form is quite true, so the evidence is
/// tempered, and more for measured tables.
fn weigh(found: Vec<Tuned>, data: &Data<'_>) -> Tuning {
    let tempering = if data.simulated { TEMPERING } else { 4.0 * TEMPERING };
    let (least, temperature) = (evidence_against(&found[0]), tempering * (data.len() as f64).sqrt());
    let weighed =
        found.into_iter().map(|tuned| (((least - evidence_against(&tuned)) / temperature).exp(), tuned));
    let mut kept: Tuning = weighed.filter(|member| member.0 > NEGLIGIBLE).collect();
    let total: f64 = kept.iter().map(|member| member.0).sum();
    kept.iter_mut().for_each(|member| member.0 /= total);
    kept
}
