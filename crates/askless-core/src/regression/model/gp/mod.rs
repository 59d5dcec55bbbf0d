//! Gaussian processes with a length for each input, tuned by marginal likelihood under weak priors.

mod falls;
mod kernel;
mod levels;
mod likelihood;
mod noise;
mod pairs;
mod posterior;
mod prior;
mod race;
mod search;
mod term;
mod tuned;

use rayon::prelude::*;

pub(crate) use noise::Noise;
pub(crate) use race::{evidence_against, race};
pub(crate) use term::{Form, Shape};
pub(crate) use tuned::{Recipe, Tuned};

use super::{Data, Estimator, Member, Tuning};
use crate::Result;
use crate::catalogue::Settings;

/// One process, of the form that the user names.
#[derive(Debug)]
pub(crate) struct GaussianProcess {
    recipe: Recipe,
    inducing: Option<usize>,
}

impl GaussianProcess {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        let kernels = [
            ("matern", (Form::Radial, Shape::Matern52)),
            ("matern32", (Form::Radial, Shape::Matern32)),
            ("rbf", (Form::Radial, Shape::Rbf)),
            ("anova", (Form::Anova, Shape::Rbf)),
        ];
        let warps = [
            ("none", (false, false)),
            ("inputs", (true, false)),
            ("output", (false, true)),
            ("both", (true, true)),
        ];
        let terms = vec![settings.choice("kernel", &kernels)?.unwrap_or(kernels[0].1)];
        let (bends_inputs, bends_output) = settings.choice("warp", &warps)?.unwrap_or_default();
        let noise = Noise::read(settings)?.unwrap_or(Noise::Learned);
        let (length, variance) = (settings.precise("length")?, settings.precise("variance")?);
        let recipe = Recipe {
            terms,
            local: false,
            constant: false,
            bends_inputs,
            bends_output,
            noise,
            reach: 1.0,
            length,
            variance,
        };
        Ok(Self { recipe, inducing: settings.count("inducing", 4000)? })
    }
}

impl Estimator for GaussianProcess {
    fn tune(&self, data: &Data<'_>, _: Option<&Tuning>) -> Result<Tuning> {
        // With few answers the likelihood often has a smooth peak and a rough one.
        let stretches: &[f64] = if data.len() <= 100 { &[1.0, 0.3] } else { &[1.0] };
        let starts = stretches.iter().map(|&stretch| Tuned::start(&self.recipe, data).stretched(stretch));
        let found = race(starts.collect(), data, 1, false)?;
        Ok(found.into_iter().map(|best| (1.0, best)).collect())
    }

    fn fit(&self, data: &Data<'_>, tuning: &Tuning) -> Result<Vec<Member>> {
        members(data, tuning, self.inducing)
    }

    fn is_fixed(&self) -> bool {
        self.recipe.length.is_some() && self.recipe.variance.is_some()
    }
}

pub(super) fn members(data: &Data<'_>, tuning: &Tuning, inducing: Option<usize>) -> Result<Vec<Member>> {
    tuning.par_iter().map(|(weight, tuned)| tuned.member(*weight, data, inducing)).collect()
}
