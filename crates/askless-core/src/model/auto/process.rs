//! A Gaussian-process classifier: exact up to [`EXACT`] answers, on that many inducing points beyond.

use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::likelihood::{Likelihood, Observed, with_noise};
use super::prior::Prior;
use super::term::Term;
use super::tune::tune;
use crate::geometry::Points;
use crate::model::inducing::Inducing;
use crate::model::machine::Machine;
use crate::model::{Joint, outputs_for, per_class};
use crate::numeric::{Combine, InverseFactor, Random, add_product, to_matrix, top_two};
use crate::{Grid, Result, RowId, Tile, Training};

const EXACT: usize = 1536;
/// The most answers that tuning reads, and that a covariance is conditioned on.
const SAMPLE: usize = 640;
/// Near zero, a probit is a logistic curve this many times as steep.
const PROBIT_SLOPE: f32 = 1.7;

#[derive(Serialize, Deserialize)]
pub(super) struct Process {
    pub prior: Prior,
    likelihood: Likelihood,
    /// The positions of the inducing points among the answers, and their sums.
    inducing: Option<(Vec<usize>, Inducing)>,
    mean: Mean,
    /// Of the last update, while there are at most [`SAMPLE`] answers.
    factor: Option<InverseFactor>,
}

impl Process {
    /// Tunes the prior. It predicts after the first [`update`](Self::update).
    pub fn tuned(mut prior: Prior, training: &Training<'_>, steps: usize) -> Result<Self> {
        let count = training.rows.len();
        let mut likelihood = match training.class_count == 2 && count <= EXACT {
            true => Likelihood::Probit(Vec::new()),
            false => Likelihood::Squares { log_noise: 0.0 },
        };
        let mut random = Random::new(training.seed);
        training.with_subset(&random.sample(count, SAMPLE), |some| {
            tune(&mut prior, &mut likelihood, &Observed::classes(some), steps)
        })?;
        if let Likelihood::Probit(sites) = &mut likelihood
            && count > SAMPLE
        {
            sites.clear();
        }
        let inducing = (count > EXACT).then(|| {
            let centres = random.sample(count, EXACT);
            let points = training.with_subset(&centres, |centres| prior.points(centres.tile()));
            let outputs = outputs_for(training.class_count);
            (centres, Inducing::new(to_matrix(&prior.among(&points)), likelihood.noise(0), outputs))
        });
        Ok(Self { prior, likelihood, inducing, mean: Mean::default(), factor: None })
    }

    /// Fits to all the answers, and returns each one's leave-one-out decisions. Only a `lasting` update
    /// leaves a trace on later ones.
    pub fn update(&mut self, training: &Training<'_>, lasting: bool) -> Result<Grid> {
        let (prior, observed) = (&self.prior, Observed::classes(training));
        let points = |positions: &[usize]| training.with_subset(positions, |some| prior.points(some.tile()));
        let Some((centres, inducing)) = &mut self.inducing else {
            let (all, mut likelihood) = (prior.points(training.tile()), self.likelihood.clone());
            let sweeps = likelihood.sweeps_for(training.rows.len(), lasting);
            let solution = likelihood.solve(&prior.among(&all), &observed, sweeps)?;
            self.mean = Mean::new(prior, &all, &solution.alpha);
            self.factor = (training.rows.len() <= SAMPLE).then_some(solution.factor);
            if lasting {
                self.likelihood = likelihood;
            }
            return Ok(per_class(solution.left_out));
        };
        let mut passing = (!lasting).then(|| inducing.clone());
        let (inducing, centres) = (passing.as_mut().unwrap_or(inducing), points(centres));
        let alpha = inducing.extend(&observed.targets, training.interrupt, |step| {
            to_matrix(&prior.between(&points(step), &centres))
        })?;
        self.mean = Mean::new(prior, &centres, &alpha);
        let fit = |rows| self.mean.outputs(&prior.points(training.pool.tile(rows)));
        let fitted: Vec<Grid> = training.rows.par_chunks(Tile::ROWS).map(fit).collect();
        Ok(per_class(inducing.left_out(&Grid::beside(&fitted), &observed.targets)))
    }

    /// The posterior mean: a line for each class.
    pub fn decisions(&self, tile: Tile<'_>) -> Grid {
        per_class(self.mean.outputs(&self.prior.points(tile)))
    }

    /// The usual factor from decisions to log odds.
    pub fn usual_sharpness(&self, classes: usize) -> f32 {
        self.likelihood.sharpness(classes)
    }

    /// The posterior over `tile` on the scale of log odds, for decisions that `sharpness` turns into those.
    /// Beyond [`SAMPLE`] answered and awaited rows, the covariance knows only those nearest the tile.
    pub fn joint(
        &self,
        training: &Training<'_>,
        awaited: &[RowId],
        tile: Tile<'_>,
        sharpness: f32,
    ) -> Result<Joint> {
        let (known, points) = ([training.rows, awaited].concat(), self.prior.points(tile));
        let mut positions: Vec<usize> = (0..known.len()).collect();
        if known.len() > SAMPLE {
            let nearness = |rows| {
                top_two(&self.prior.between(&points, &self.prior.points(training.pool.tile(rows))), |a, b| {
                    a + b
                })
            };
            let nearness: Vec<f32> = known.par_chunks(Tile::ROWS).flat_map_iter(nearness).collect();
            positions.sort_by(|&a, &b| nearness[b].total_cmp(&nearness[a]));
            positions.truncate(SAMPLE);
        }
        let near =
            self.prior.points(training.pool.tile(&positions.iter().map(|&at| known[at]).collect::<Vec<_>>()));
        let (factor, (cross, mut covariance)) = rayon::join(
            || match self.factor.clone().filter(|_| known.len() <= SAMPLE) {
                Some(factor) if awaited.is_empty() => Ok(factor),
                Some(mut factor) => {
                    let new = self.prior.between(&self.prior.points(training.pool.tile(awaited)), &near);
                    let noises = awaited.iter().map(|_| self.likelihood.noise(known.len()));
                    factor.append(with_noise(&new, noises).as_ref()).map(|()| factor)
                }
                None => self.likelihood.factor(&self.prior.among(&near), positions.iter().copied()),
            },
            || (self.prior.between(&near, &points), self.prior.among(&points)),
        );
        let (mut whitened, mut negated) =
            (Grid::zeros(cross.height(), tile.len()), Grid::zeros(cross.height(), tile.len()));
        add_product(Combine::Multiply, factor?.transposed().as_lines(), &cross, &mut whitened);
        negated.add_scaled(-1.0, &whitened);
        add_product(Combine::Multiply, negated.as_lines(), &whitened, &mut covariance);

        let mut log_odds = per_class(self.mean.outputs(&points));
        log_odds.memory_mut().iter_mut().for_each(|value| *value *= sharpness);
        let probit = matches!(self.likelihood, Likelihood::Probit(_));
        let scale = if probit { PROBIT_SLOPE } else { sharpness }.powi(2);
        covariance.memory_mut().iter_mut().for_each(|value| *value *= scale);
        let noise = |at: usize| match probit {
            true => answer_noise(2.0 * log_odds.line(1)[at], covariance.line(at)[at]),
            false => scale * self.likelihood.noise(0) as f32,
        };
        Ok(Joint { noise: (0..tile.len()).map(noise).collect(), log_odds, covariance })
    }
}

/// A posterior mean, Σ α k(centre, x): a machine for each term.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Mean(Vec<Machine>);

impl Mean {
    /// `alpha` has a column for each output.
    pub fn new(prior: &Prior, centres: &[Points], alpha: &Mat<f64>) -> Self {
        let machine = |(index, term): (usize, &Term)| {
            let coefficient = |output, at| alpha[(at, output)] as f32 * term.amplitude();
            // The constant in the covariance is the first machine's bias.
            let bias =
                alpha.col_iter().map(|column| if index == 0 { column.sum() as f32 } else { 0.0 }).collect();
            Machine::new(
                term.kernel(),
                &centres[index],
                &Grid::from_fn(alpha.ncols(), alpha.nrows(), coefficient),
                bias,
            )
        };
        Self(prior.terms.iter().enumerate().map(machine).collect())
    }

    /// A line for each output.
    pub fn outputs(&self, points: &[Points]) -> Grid {
        let mut sum = self.0[0].outputs(&points[0]);
        self.0
            .iter()
            .zip(points)
            .skip(1)
            .for_each(|(machine, points)| sum.add_scaled(1.0, &machine.outputs(points)));
        sum
    }
}

/// The noise of the Gaussian observation that would teach as much as a yes or no is expected to:
/// the inverse of its Fisher information, with the odds moderated by their variance (MacKay 1992).
fn answer_noise(log_odds: f32, variance: f32) -> f32 {
    let moderation = 1.0 + std::f32::consts::FRAC_PI_8 * variance.max(0.0);
    // The odds are already calibrated over the variance; the factor undoes that on average.
    let chance = 1.0 / (1.0 + (-1.6 * log_odds / moderation.sqrt()).exp());
    (moderation / (chance * (1.0 - chance)).max(1e-6) - variance).max(1.0)
}
