//! A Gaussian process's form, and the values of its settings.

use serde::{Deserialize, Serialize};

use super::kernel::{Kernel, Window};
use super::levels::effects;
use super::noise::{Noise, NoiseSurface};
use super::prior::Prior;
use super::term::{Form, Shape, Term};
use crate::regression::model::{Data, Warp};

/// Below this logarithm of its share of the variance, noise is not worth a model of its own.
const AUDIBLE: f64 = -7.0;
/// A search starts with at least this logarithm of noise, where the likelihood is smooth.
const FIRST_NOISE: f64 = -6.0;

/// A Gaussian process before tuning: its form, and what is to be learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub terms: Vec<(Form, Shape)>,
    /// Whether the last term is confined to a window.
    pub local: bool,
    /// Whether the mean is an unknown constant, and not that of the answers.
    pub constant: bool,
    pub bends_inputs: bool,
    pub bends_output: bool,
    pub noise: Noise,
    /// Multiplies the lengths that are expected.
    pub reach: f64,
    /// Fixed values, for every axis and term.
    pub length: Option<f64>,
    pub variance: Option<f64>,
}

/// A recipe with values for its settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tuned {
    pub recipe: Recipe,
    pub(super) kernel: Kernel,
    pub(super) surface: NoiseSurface,
    pub(super) warp: Warp,
    /// Minus the logarithm of the settings' posterior density, as far as the search got.
    pub cost: f64,
    /// By how much the answers have narrowed the priors, in nats (Laplace's approximation).
    pub narrowness: f64,
}

impl Tuned {
    /// The recipe with each setting at a plausible value. A window starts on the oddest answer.
    pub fn start(recipe: &Recipe, data: &Data<'_>) -> Self {
        let (axes, mut recipe) = (data.axes.to_vec(), recipe.clone());
        let given = data.noises.iter().any(Option::is_some);
        // A known noise is in the output's units, and tells where the quiet regions are.
        recipe.bends_output &= !given && !matches!(recipe.noise, Noise::Fixed(_));
        let varying = recipe.noise == Noise::Varying || (given && recipe.noise == Noise::Learned);
        let zeros = |wanted: bool| vec![0.0; if wanted { axes.len() } else { 0 }];
        let kernel = Kernel {
            constant: f64::from(recipe.constant),
            bends: zeros(recipe.bends_inputs),
            effects: effects(data),
            terms: recipe.terms.iter().map(|&(form, shape)| Term::new(form, shape, axes.len())).collect(),
            window: recipe.local.then(|| Window { centre: zeros(true), widths: zeros(true) }),
            axes,
        };
        let (surface, warp) = (NoiseSurface::new(data.axes, varying), Warp::new(&data.values, 0.0));
        let mut tuned = Self { recipe, kernel, surface, warp, cost: f64::INFINITY, narrowness: 0.0 };
        tuned.for_each_setting(data.simulated, |prior, value| *value = prior.mean);
        tuned.surface.level = tuned.surface.level.max(FIRST_NOISE);
        if let Some(window) = &mut tuned.kernel.window {
            let oddness = |at: &usize| warp.apply(data.values[*at]).abs();
            let oddest = (0..data.len()).max_by(|a, b| oddness(a).total_cmp(&oddness(b))).unwrap_or(0);
            window.centre.copy_from_slice(&data.sites.row(oddest)[..data.axes.len()]);
        }
        tuned
    }

    /// The same with every length multiplied by `factor`: another place to start from.
    pub fn stretched(mut self, factor: f64) -> Self {
        self.kernel
            .terms
            .iter_mut()
            .flat_map(|term| &mut term.lengths)
            .for_each(|length| *length += factor.ln());
        self
    }

    /// The same with noise that may vary, if its noise is constant and large enough to matter.
    pub fn with_varying_noise(&self) -> Option<Self> {
        let matters = self.recipe.noise == Noise::Learned
            && self.surface.slopes.is_empty()
            && self.surface.level > AUDIBLE;
        let surface =
            NoiseSurface { level: self.surface.level, ..NoiseSurface::new(&self.kernel.axes, true) };
        matters.then(|| Self {
            recipe: Recipe { noise: Noise::Varying, ..self.recipe.clone() },
            surface,
            ..self.clone()
        })
    }

    /// How many settings it learns.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.clone().for_each_setting(true, |_, _| size += 1);
        size
    }

    pub(super) fn settings(&mut self, data: &Data<'_>) -> Vec<(Prior, f64)> {
        let mut settings = Vec::new();
        self.for_each_setting(data.simulated, |prior, value| settings.push((prior, *value)));
        settings
    }

    pub(super) fn set(&mut self, values: &[f64], data: &Data<'_>) {
        let mut values = values.iter();
        self.for_each_setting(data.simulated, |_, value| *value = values.next().copied().unwrap_or(0.0));
        self.warp = Warp::new(&data.values, self.warp.bend);
    }

    /// Its kernel, warps and noise, in plain words.
    pub fn form(&self) -> String {
        let mut names: Vec<String> = self.kernel.terms.iter().map(Term::name).collect();
        names
            .last_mut()
            .filter(|_| self.recipe.local)
            .into_iter()
            .for_each(|name| name.insert_str(0, "local "));
        let notes = [
            (self.warp.bend.abs() > 1.0, ", a logarithmic output"),
            (
                self.kernel
                    .numbers()
                    .any(|axis| self.kernel.bends.get(axis).is_some_and(|bend| bend.abs() > 1.0)),
                ", warped inputs",
            ),
            (!self.surface.slopes.is_empty(), ", varying noise"),
        ];
        let notes: String = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
        format!("{} kernel{notes}", names.join(" + "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Interrupt;
    use crate::regression::model::gp::likelihood::Sample;
    use crate::regression::testing::{mixed_data, recipes};

    #[test]
    fn the_gradient_matches_differences() {
        let interrupt = Interrupt::default();
        for (index, recipe) in recipes().iter().enumerate() {
            let mut data = mixed_data(30, &interrupt);
            data.noises[3] = Some(0.2).filter(|_| index % 3 == 2);
            let (mut tuned, sample) = (Tuned::start(recipe, &data), Sample::new(&data, 28));
            let nudged = |(at, (prior, value)): (usize, (Prior, f64))| {
                value + 0.2 * prior.deviation * (at as f64).cos()
            };
            let point: Vec<f64> = tuned.settings(&data).into_iter().enumerate().map(nudged).collect();
            tuned.set(&point, &data);
            let gradient = tuned.derivatives(&sample, &tuned.evaluate(&sample).unwrap()).0;
            for (at, slope) in gradient.into_iter().enumerate() {
                let mut cost = |step: f64| {
                    let mut moved = point.clone();
                    moved[at] += step;
                    tuned.set(&moved, &data);
                    tuned.evaluate(&sample).unwrap().cost
                };
                let expected = (cost(1e-5) - cost(-1e-5)) / 2e-5;
                assert!(
                    (slope - expected).abs() < 1e-4 * (1.0 + slope.abs()),
                    "{recipe:?} {at}: {slope} {expected}"
                );
            }
        }
    }
}
