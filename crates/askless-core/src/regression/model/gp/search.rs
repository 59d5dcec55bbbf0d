//! The search for a Gaussian process's most probable settings: damped Newton steps (Levenberg–Marquardt).
//!
//! The curvature is the likelihood's average information (Gilmour et al. 1995) plus the priors'. It
//! costs about as much as the gradient, and follows the narrow valley between lengths and variance
//! in about ten steps. Settings are measured in their priors' deviations.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};

use super::likelihood::{Evaluation, Sample};
use super::prior::Prior;
use super::tuned::Tuned;
use crate::{Error, Result};

/// No setting moves by more than this many of its prior's deviations in one step.
const LONGEST: f64 = 1.5;

/// A search in progress. It can be carried on, so that forms can race.
pub(crate) struct Search<'a> {
    sample: &'a Sample<'a>,
    priors: Vec<Prior>,
    tuned: Tuned,
    /// `None` once no step is worth taking.
    evaluation: Option<Evaluation>,
    damping: f64,
}

/// The cost near the current settings, as a parabola.
struct Bowl {
    gradient: Col<f64>,
    curvature: Mat<f64>,
}

impl<'a> Search<'a> {
    /// Starts from `tuned`. Equal answers say nothing of the settings, which then stay as they are.
    pub fn new(mut tuned: Tuned, sample: &'a Sample<'a>) -> Result<Self> {
        let (priors, values): (Vec<Prior>, Vec<f64>) = tuned.settings(sample.all).into_iter().unzip();
        let inside: Vec<f64> = priors.iter().zip(values).map(|(prior, value)| prior.hold(value)).collect();
        let evaluation = place(&mut tuned, &inside, &priors, sample)?.filter(|_| sample.all.varies());
        Ok(Self { sample, priors, tuned, evaluation, damping: 1.0 })
    }

    pub fn best(&self) -> &Tuned {
        &self.tuned
    }

    pub fn into_best(self) -> Tuned {
        self.tuned
    }

    /// Takes up to `steps` steps, or fewer if one gains less than `tolerance` nats.
    pub fn advance(&mut self, steps: usize, tolerance: f64) -> Result<()> {
        for _ in 0..steps {
            let Some(evaluation) = self.evaluation.take() else { break };
            let values: Vec<f64> = self.tuned.settings(self.sample.all).iter().map(|pair| pair.1).collect();
            let bowl = self.bowl(&values, &evaluation);
            self.tuned.narrowness = bowl.narrowness();
            self.evaluation = self.step(&values, &bowl, tolerance)?;
        }
        Ok(())
    }

    /// A setting that presses against its bound is left out.
    fn bowl(&self, values: &[f64], evaluation: &Evaluation) -> Bowl {
        let (slopes, information) = self.tuned.derivatives(self.sample, evaluation);
        let slope = |at: usize| slopes[at] * self.priors[at].deviation + self.priors[at].score(values[at]);
        let free = |at: usize| match slope(at) > 0.0 {
            true => values[at] > self.priors[at].low,
            false => values[at] < self.priors[at].high,
        };
        let scales: Vec<f64> =
            (0..values.len()).map(|at| f64::from(free(at)) * self.priors[at].deviation).collect();
        let entry = |row: usize, column: usize| {
            scales[row] * information[(row, column)] * scales[column] + f64::from(row == column)
        };
        Bowl {
            gradient: Col::from_fn(values.len(), |at| f64::from(free(at)) * slope(at)),
            curvature: Mat::from_fn(values.len(), values.len(), entry),
        }
    }

    /// Moves downhill, with more damping each time that the parabola misleads.
    fn step(&mut self, values: &[f64], bowl: &Bowl, tolerance: f64) -> Result<Option<Evaluation>> {
        for _ in 0..12 {
            let Some(step) = bowl.step(self.damping) else { break };
            let foreseen =
                -(bowl.gradient.transpose() * &step + 0.5 * (step.transpose() * &bowl.curvature * &step));
            if foreseen.is_nan() || foreseen < 0.3 * tolerance {
                break;
            }
            if step.norm_max() > LONGEST {
                self.damping = 3.0 * self.damping + 0.3;
                continue;
            }
            let moved = |stretch: f64| -> Vec<f64> {
                let moved = |(at, prior): (usize, &Prior)| {
                    prior.hold(values[at] + stretch * step[at] * prior.deviation)
                };
                self.priors.iter().enumerate().map(moved).collect()
            };
            let mut trial = self.tuned.clone();
            let mut evaluation = place(&mut trial, &moved(1.0), &self.priors, self.sample)?;
            let gain = self.tuned.cost - trial.cost;
            if gain.is_nan() || gain <= 0.0 {
                self.damping = 4.0 * self.damping + 2.0;
                continue;
            }
            // The information overstates the curvature where the model fits badly.
            if gain > 1.15 * foreseen {
                let mut further = self.tuned.clone();
                let there = place(&mut further, &moved(2.0), &self.priors, self.sample)?;
                if further.cost < trial.cost {
                    (trial, evaluation) = (further, there);
                }
            }
            self.damping = match gain / foreseen {
                0.7.. => self.damping / 3.0,
                0.3.. => self.damping,
                _ => 2.0 * self.damping + 1.0,
            };
            let settled = foreseen.max(self.tuned.cost - trial.cost) < tolerance;
            self.tuned = trial;
            return Ok(evaluation.filter(|_| !settled));
        }
        Ok(None)
    }
}

/// Gives `tuned` these settings and their cost, which is infinite where rounding defeats the likelihood.
fn place(
    tuned: &mut Tuned,
    values: &[f64],
    priors: &[Prior],
    sample: &Sample<'_>,
) -> Result<Option<Evaluation>> {
    sample.all.interrupt.check()?;
    tuned.set(values, sample.all);
    let evaluation = match tuned.evaluate(sample) {
        Err(Error::Numerical(_)) => None,
        outcome => Some(outcome?).filter(|evaluation| evaluation.cost.is_finite()),
    };
    let surprise: f64 =
        priors.iter().zip(values).map(|(prior, &value)| 0.5 * prior.score(value).powi(2)).sum();
    tuned.cost = evaluation.as_ref().map_or(f64::INFINITY, |evaluation| evaluation.cost + surprise);
    Ok(evaluation)
}

impl Bowl {
    fn step(&self, damping: f64) -> Option<Col<f64>> {
        let mut damped = self.curvature.clone();
        (0..damped.nrows()).for_each(|at| damped[(at, at)] += damping);
        Some(-damped.llt(Side::Lower).ok()?.solve(&self.gradient))
    }

    /// ½ ln of the curvature's determinant: by how much the answers have narrowed the priors.
    fn narrowness(&self) -> f64 {
        let factor = self.curvature.llt(Side::Lower);
        factor
            .map_or(0.0, |factor| factor.L().diagonal().column_vector().iter().map(|entry| entry.ln()).sum())
    }
}
