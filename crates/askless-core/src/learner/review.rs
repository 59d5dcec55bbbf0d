//! Which classes were probably given by mistake: those least likely to a model that has not seen them.
//!
//! Chosen rows lie near the boundary, where a model often disagrees and is often wrong. Ranking by probability
//! puts such close calls after the answers that everything around them contradicts.

use super::{History, Learner};
use crate::geometry::{Norm, distances};
use crate::model::Embedding;
use crate::review::{Answered, Doubt, ErrorGroup, Review};
use crate::{ClassId, Progress, Result, RowId};

/// An answer is shown unasked if the suggestion is this many times as likely.
const ODDS: f32 = 4.0;
/// The pool rows that say how wide a group of errors is.
const SAMPLE: usize = 2048;
/// In a real group the model expects to miss at least this share of the pool's rows.
const MUDDLED: f32 = 0.2;

impl Learner {
    /// The `count` most doubtful answers, or else those that are probably mistakes.
    pub fn review(&mut self, progress: &Progress, count: Option<usize>) -> Result<Review<ClassId>> {
        let history = History::new(progress, self.pool.rows())?;
        if history.names.len() < 2 {
            return Ok(Review::default());
        }
        let left_out = self.left_out(&history)?;
        let doubt = |(answer, &given): (usize, &u32)| {
            let ((best, most), own) = (left_out.largest(answer), left_out.line(given as usize)[answer]);
            let (score, probable) = (1.0 - f64::from(own), most > ODDS * own);
            Doubt { answer, suggested: history.names[best], score, probable, witnesses: Vec::new() }
        };
        let doubts: Vec<_> = history.classes.iter().enumerate().map(doubt).collect();
        let class = |answer: usize| progress.answers[answer].class;
        let missed: Vec<bool> = doubts.iter().map(|doubt| doubt.suggested != class(doubt.answer)).collect();

        let space = Embedding::of(Some(self.model()?), &self.pool);
        let answered =
            Answered { space: &space, tile: self.pool.tile(&history.rows), interrupt: &self.interrupt };
        let mut review = Review::new(doubts, count, &answered, |doubt, other| {
            class(other) != class(doubt.answer) && (class(other) == doubt.suggested || !missed[doubt.answer])
        })?;
        review.groups =
            ErrorGroup::find(&answered, &missed, |centre, radius| self.is_muddled(&space, centre, radius))?;
        Ok(review)
    }

    /// Whether the model is unsure throughout a ball. Errors gather along any boundary, since that is where the
    /// questions are, but around a sharp one most of the pool's rows are plain.
    fn is_muddled(&self, space: &Embedding<'_>, centre: RowId, radius: f32) -> Result<bool> {
        let sample = self.sample(self.pool.rows(), SAMPLE);
        let points = |rows: &[RowId]| space.points(self.pool.tile(rows));
        let gaps = distances(Norm::SquaredEuclidean, &points(&[centre]), &points(&sample));
        let inside = sample.iter().zip(gaps.line(0)).filter(|(_, gap)| **gap <= radius).map(|(row, _)| *row);
        let inside: Vec<RowId> = inside.chain([centre]).collect();
        let chances = self.chances(self.pool.tile(&inside))?;
        let errors: f32 = (0..inside.len()).map(|at| 1.0 - chances.largest(at).1).sum();
        Ok(errors >= MUDDLED * inside.len() as f32)
    }
}
