//! A model's accuracy on new rows, without a test set.
//!
//! Cross-validation on chosen answers reads far too low, since they are the hard rows. Here they speak only for
//! themselves. The rows with no answer, which are most of the pool, count by their chance of being wrong.

use super::calibration::{logistic, logit};
use super::{ErrorRate, Estimate};
use crate::{ClassId, Grid};

/// Variances in the log odds of an error, for a pool with few answers. The first no number of answers removes,
/// since one curve never fits all rows. The second is divided by the answers, and is for what they have not met.
const MISFIT: (f64, f64) = (0.09, 5.0);
/// Leaving a chosen row out leaves a hole, which would have been filled had the row not been there. In a pool with
/// few answers, about this share of such errors are due to that, give or take as much again.
const HOLES: f64 = 0.25;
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

impl Accuracy {
    /// The accuracy over `rows` rows. Those that are `answered` have their class and their probabilities when
    /// `left_out`, and `unanswered` has the probabilities of a sample of the rest. `answers` counts each class's.
    pub(crate) fn new(
        rate: &ErrorRate,
        (answered, left_out): (&[u32], &Grid),
        (unanswered, rows): (&Grid, usize),
        answers: &[(ClassId, usize)],
    ) -> Self {
        let stands_for = (rows - answered.len()) as f64 / unanswered.width().max(1) as f64;
        let guesses: Vec<(usize, f32)> = (0..unanswered.width()).map(|at| unanswered.largest(at)).collect();
        let unseen = 1.0 - answered.len() as f64 / rows as f64;
        // For each class, the rows expected to be missed and in all. An error falls to the other classes by their odds.
        let mut tallies = vec![(0.0, 0.0); answers.len()];
        for (at, &class) in answered.iter().enumerate() {
            let (tally, is_missed) = (&mut tallies[class as usize], left_out.largest(at).0 != class as usize);
            *tally = (tally.0 + f64::from(is_missed) * (1.0 - HOLES * unseen), tally.1 + 1.0);
        }
        let known: f64 = tallies.iter().map(|tally| tally.0).sum();
        for (at, &(guess, confidence)) in guesses.iter().enumerate() {
            let (risk, odds) = (f64::from(rate.chance(confidence)), |chance: f32| f64::from(chance) + 1e-9);
            let others = || unanswered.across(at).enumerate().filter(|(class, _)| *class != guess);
            let total: f64 = others().map(|(_, chance)| odds(chance)).sum();
            tallies[guess].1 += stands_for * (1.0 - risk);
            for (class, chance) in others() {
                let missed = stands_for * risk * odds(chance) / total;
                tallies[class] = (tallies[class].0 + missed, tallies[class].1 + missed);
            }
        }
        let (odds, doubt) = rate.calibration.moments(|curve| {
            let unknown: f64 =
                guesses.iter().map(|(_, confidence)| rate.with_unmet(curve.chance(1.0 - confidence))).sum();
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
        let class = |(&(class, answers), &tally): (&(ClassId, usize), &(f64, f64))| ClassAccuracy {
            class,
            share: tally.1 / rows as f64,
            recognised: estimate(tally, answers),
        };
        let whole = (tallies.iter().map(|tally| tally.0).sum(), rows as f64);
        Self {
            overall: estimate(whole, left_out.width()),
            classes: answers.iter().zip(&tallies).map(class).collect(),
        }
    }
}
