//! Membership queries (Angluin 1988): questions made up anywhere in a [`Space`].
//!
//! The candidates are fresh Sobol points, and points on the model's own boundary, each found by bisecting between
//! two neighbours that it puts in different classes. Any strategy then chooses among them as among a pool's rows.

use std::collections::HashSet;
use std::sync::Arc;

use super::{History, Learner, classifier};
use crate::numeric::{mix, sobol};
use crate::regression::{Input, Space};
use crate::{
    Block, ClassId, Dense, Features, Guess, Kind, Matrix, Progress, Question, Result, Round, RowId, Training,
};

/// Sobol points among the candidates.
const SPREAD: usize = 2048;
/// The most points that are sought on the boundary.
const ON_BOUNDARY: usize = 128;
/// Enough to reach the finest step at which an input is asked.
const BISECTIONS: usize = 20;

type Point = Vec<f64>;

/// Gives points their features: [`Space::features`], with whatever the caller attaches.
pub type Featuriser<'a> = &'a dyn Fn(&[Point]) -> Result<Features>;

impl Space {
    /// Points as a classifier sees them: each number by its place in its range, and each category as indicators.
    pub fn features(&self, points: &[Point]) -> Result<Features> {
        let (mut numbers, mut indicators) = (Vec::new(), Vec::new());
        for point in points {
            self.check(point)?;
            for (input, coordinate) in self.inputs().iter().zip(self.coordinates(point)) {
                match *input {
                    Input::Categories(count) => {
                        indicators.extend((0..count).map(|level| f32::from(level as f64 == coordinate)));
                    }
                    _ => numbers.push(coordinate as f32),
                }
            }
        }
        let levels = self
            .inputs()
            .iter()
            .filter_map(|input| if let Input::Categories(count) = input { Some(count) } else { None });
        let widths = (self.inputs().len() - levels.clone().count(), levels.sum());
        let block = |name: &str, kind, values: Vec<f32>, columns: usize| {
            let matrix = Matrix::Dense(Dense::new(Arc::new(values), points.len(), columns)?);
            Ok(Block { name: name.into(), kind, matrix })
        };
        let blocks = [
            block("numbers", Kind::Numbers, numbers, widths.0),
            block("indicators", Kind::Indicators, indicators, widths.1),
        ];
        Features::new(blocks.into_iter().collect::<Result<_>>()?)
    }

    /// `count` points that fill it evenly.
    pub fn spread(&self, seed: u64, count: usize) -> Vec<Point> {
        (0..count as u64).map(|index| self.quantiles(|input| sobol(seed, index, input))).collect()
    }

    /// The squared distance between two sets of coordinates, unless they differ in a category.
    fn gap(&self, first: &[f64], second: &[f64]) -> Option<f64> {
        let part = |(input, (a, b)): (&Input, (&f64, &f64))| match input {
            Input::Categories(_) => (a == b).then_some(0.0),
            _ => Some((a - b).powi(2)),
        };
        self.inputs().iter().zip(first.iter().zip(second)).map(part).sum()
    }
}

impl Learner {
    /// Makes up `count` questions; fewer only when a finite space runs out.
    ///
    /// The pool's first rows must be the points `known`, of which `progress` speaks. Each question's row is the
    /// number that its point would have after those.
    pub fn invent(
        &mut self,
        (space, features): (&Space, Featuriser<'_>),
        known: &[Point],
        progress: &Progress,
        count: usize,
    ) -> Result<Vec<(Point, Question)>> {
        let history = History::new(progress, known.len())?;
        let informed = history.names.len() > 1 && !self.strategy.needs().is_empty();
        if informed {
            self.refresh(&history)?;
        }
        let wanted = SPREAD.max(2 * count);
        let mut candidates = match space.size().filter(|&size| size <= 4 * (wanted + known.len()) as u64) {
            Some(size) => (0..size).map(|index| space.numbered(index)).collect(),
            None => space.spread(mix(self.seed, progress.asked), wanted),
        };
        if informed {
            let answered = history.rows.iter().map(|row| &known[row.index()]);
            let ends: Vec<Point> = candidates.iter().take(SPREAD).chain(answered).cloned().collect();
            candidates.extend(self.on_boundary((space, features), &history.names, &ends)?);
        }
        let taken: HashSet<RowId> =
            history.rows.iter().chain(&progress.pending).chain(&progress.skipped).copied().collect();
        let bits = |point: &Point| space.coordinates(point).into_iter().map(f64::to_bits).collect::<Vec<_>>();
        let mut seen: HashSet<_> = taken.iter().map(|row| bits(&known[row.index()])).collect();
        candidates.retain(|point| seen.insert(bits(point)));
        if candidates.is_empty() {
            return Ok(Vec::new());
        }

        let points = [known, &candidates].concat();
        let pool = self.pool.scaling(features(&points)?)?;
        let dropped = RowId::range(0..known.len()).into_iter().filter(|row| !taken.contains(row));
        let progress =
            Progress { skipped: dropped.chain(progress.skipped.clone()).collect(), ..progress.clone() };
        let model = self.fit.as_ref().filter(|_| informed).map(|fit| &*fit.model);
        let training = Training { pool: &pool, ..self.training(&history, history.rows.len()) };
        let mut round = Round::new(training, model, &progress);
        self.strategy.choose(&mut round, count)?;
        let picked = &round.taken()[history.rows.len() + progress.pending.len()..];
        let expected = model.map(|_| round.probabilities(picked)).transpose()?;
        let numbered = |(turn, question): (usize, Question)| {
            let largest = expected.as_ref().map(|expected| expected.largest(turn));
            let guess = largest.map(|(class, confidence)| Guess { class: history.names[class], confidence });
            let row = RowId((known.len() + turn) as u32);
            (points[question.row.index()].clone(), Question { row, chance: None, guess, ..question })
        };
        Ok(round.into_questions().into_iter().enumerate().map(numbered).collect())
    }

    /// Points at which the model changes its mind, between some of `ends` and their nearest of another class.
    fn on_boundary(
        &self,
        (space, features): (&Space, Featuriser<'_>),
        names: &[ClassId],
        ends: &[Point],
    ) -> Result<Vec<Point>> {
        let classify = |points: &[Point]| {
            classifier::classify(self.model()?, names, &features(points)?, &self.interrupt)
        };
        let classes = classify(ends)?;
        let ends: Vec<Point> = ends.iter().map(|point| space.coordinates(point)).collect();
        let segment = |from: usize| {
            let others = (0..ends.len()).filter(|&to| classes[to] != classes[from]);
            let gaps = others.filter_map(|to| Some((space.gap(&ends[from], &ends[to])?, to)));
            let (_, to) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some((classes[from], [ends[from].clone(), ends[to].clone()]))
        };
        let mut segments: Vec<_> = (0..ends.len().min(ON_BOUNDARY)).filter_map(segment).collect();
        let mut middles = Vec::new();
        for _ in 0..if segments.is_empty() { 0 } else { BISECTIONS } {
            let middle = |[from, to]: &[Point; 2]| from.iter().zip(to).map(|(a, b)| a.midpoint(*b)).collect();
            let halves: Vec<Point> = segments.iter().map(|(_, ends)| middle(ends)).collect();
            middles = halves.iter().map(|half| space.nearest(half)).collect();
            for (((start, ends), half), class) in segments.iter_mut().zip(halves).zip(classify(&middles)?) {
                ends[usize::from(class != *start)] = half;
            }
        }
        Ok(middles)
    }
}
