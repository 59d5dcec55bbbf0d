//! A model's accuracy on new rows, without a test set.
//!
//! Cross-validation on chosen answers reads far too low, since they are the hard rows. Here they speak only for
//! themselves, and for how far the model's probabilities can be believed. The rows with no answer, which are most
//! of the pool, then count by their calibrated probability of being wrong.

use super::Estimate;
use super::calibration::{Calibration, Prior, logistic, logit};
use crate::{ClassId, Grid};

/// How the odds of being wrong usually follow those that the model gives.
const ERRORS: Prior = Prior { shift: (0.05, 0.3), slope: (0.95, 0.15) };
/// Variances in the log odds of an error, for a pool with few answers. The first no number of answers removes,
/// since one curve never fits all rows. The second is divided by the answers, and is for what they have not met.
const MISFIT: (f64, f64) = (0.09, 6.0);
/// Leaving a chosen row out leaves a hole, which would have been filled had the row not been there. In a pool with
/// few answers, about this share of such errors are due to that, give or take as much again.
const HOLES: f64 = 0.35;
/// The errors of a cross-validation lean on one another, so they vary this many times as much as independent ones.
const LEANING: f64 = 4.0;

/// The share of new rows that a model gets right.
#[derive(Clone, Debug, PartialEq)]
pub struct Accuracy {
    /// Of all rows.
    pub overall: Estimate,
    /// Of each class's rows.
    pub classes: Vec<ClassAccuracy>,
}

/// How well one class is recognised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassAccuracy {
    /// The class.
    pub class: ClassId,
    /// Its share of the rows.
    pub share: f64,
    /// The share of its rows that are given it.
    pub recognised: Estimate,
}

/// A model's record on the answers, each left out in turn.
pub(crate) struct Record<'a> {
    left_out: &'a Grid,
    classes: &'a [u32],
    calibration: Calibration,
}

impl<'a> Record<'a> {
    pub fn new(left_out: &'a Grid, classes: &'a [u32]) -> Self {
        let pair = |(at, &class): (usize, &u32)| {
            let (guess, confidence) = left_out.largest(at);
            (1.0 - confidence, guess != class as usize)
        };
        let pairs: Vec<_> = classes.iter().enumerate().map(pair).collect();
        Self { left_out, classes, calibration: Calibration::new(&pairs, ERRORS) }
    }

    /// The chance that a label is wrong, if the model gives it this probability.
    pub fn risk(&self, probability: f32) -> f32 {
        self.calibration.chance(1.0 - probability)
    }

    /// The accuracy over `rows` rows. `unanswered` has the probabilities of a sample of those with no answer, and
    /// `with_answers` says whether the answered ones are the rest.
    pub fn accuracy(
        &self,
        unanswered: &Grid,
        rows: usize,
        with_answers: bool,
        names: &[ClassId],
    ) -> Accuracy {
        let answered = if with_answers { self.classes } else { &[] };
        let stands_for = (rows - answered.len()) as f64 / unanswered.width().max(1) as f64;
        let guesses: Vec<(usize, f32)> = (0..unanswered.width()).map(|at| unanswered.largest(at)).collect();
        let unseen = 1.0 - answered.len() as f64 / rows as f64;
        // For each class, the rows expected to be missed and in all. An error falls to the other classes by their odds.
        let mut tallies = vec![(0.0, 0.0); names.len()];
        for (at, &class) in answered.iter().enumerate() {
            let (tally, is_missed) =
                (&mut tallies[class as usize], self.left_out.largest(at).0 != class as usize);
            *tally = (tally.0 + f64::from(is_missed) * (1.0 - HOLES * unseen), tally.1 + 1.0);
        }
        let known: f64 = tallies.iter().map(|tally| tally.0).sum();
        for (at, &(guess, confidence)) in guesses.iter().enumerate() {
            let (risk, odds) = (f64::from(self.risk(confidence)), |chance: f32| f64::from(chance) + 1e-9);
            let others = || unanswered.across(at).enumerate().filter(|(class, _)| *class != guess);
            let total: f64 = others().map(|(_, chance)| odds(chance)).sum();
            tallies[guess].1 += stands_for * (1.0 - risk);
            for (class, chance) in others() {
                let missed = stands_for * risk * odds(chance) / total;
                tallies[class] = (tallies[class].0 + missed, tallies[class].1 + missed);
            }
        }
        let (odds, doubt) = self.calibration.moments(|curve| {
            let unknown: f64 = guesses.iter().map(|(_, confidence)| curve.chance(1.0 - confidence)).sum();
            logit((known + stands_for * unknown + 0.5) / (rows as f64 + 1.0))
        });
        let holes = HOLES * unseen / (1.0 - HOLES * unseen) * known / rows as f64;
        let doubt = doubt + (holes / (logistic(odds) * logistic(-odds))).powi(2);
        let estimate = |(missed, all): (f64, f64), answers: usize| {
            let error = (missed + 0.5) / (all + 1.0);
            let (spread, misfit) = (error * (1.0 - error), unseen * (MISFIT.0 + MISFIT.1 / answers as f64));
            let reach = Estimate::REACH * (doubt + misfit + LEANING / (spread * (all + 1.0))).sqrt();
            // On the scale of log odds no interval could reach 1, so the upper end is taken on that of angles.
            let angle = (error.sqrt().asin() - reach * spread.sqrt() / 2.0).max(0.0);
            Estimate {
                estimate: 1.0 - error,
                low: 1.0 - logistic(logit(error) + reach),
                high: angle.cos().powi(2),
            }
        };
        let class = |(number, &tally): (usize, &(f64, f64))| ClassAccuracy {
            class: names[number],
            share: tally.1 / rows as f64,
            recognised: estimate(
                tally,
                self.classes.iter().filter(|&&class| class as usize == number).count(),
            ),
        };
        let whole = (tallies.iter().map(|tally| tally.0).sum(), rows as f64);
        Accuracy {
            overall: estimate(whole, self.classes.len()),
            classes: tallies.iter().enumerate().map(class).collect(),
        }
    }
}
