//! The outcome of a simulation.

use std::fmt;
use std::sync::Arc;

use askless_data::arrow_array::{ArrayRef, Float64Array, Int64Array};
use askless_data::{Table, text_column};
use serde::Serialize;

use super::Plan;
use super::search::RECALL;
use super::statistics::{Mean, Smoothed};
use crate::settings::RANDOM;
use crate::wording::{counted, grouped};
use crate::{Result, Settings, Strategy};

/// The learning curves of a simulation. Its `Display` is the table that `askless simulate` prints, and it
/// serialises to the same JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Curves {
    /// The model, as the settings name it.
    pub model: String,
    /// What the scores are: `accuracy`, `R²`, `score` for the mean of both over several outputs, or for a search
    /// or one optimum `recall`, the share of the hits found.
    pub measure: &'static str,
    /// The sizes that were used.
    #[serde(flatten)]
    pub plan: Plan,
    /// The score at which answers are counted: just short of where `random` ends, or 95% of the hits.
    pub target: Option<f64>,
    /// One curve for each strategy that was asked for, in that order.
    pub results: Vec<Curve>,
    /// The curve of `random`, if it was run only for comparison.
    pub baseline: Option<Curve>,
    /// What was decided about the table, such as to leave out rows with no answer. Show these to the user.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// One strategy's test score, averaged over the seeds. Intervals are 95%, and need two seeds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// The strategy.
    pub strategy: String,
    /// The mean score over the rounds.
    pub area: f64,
    /// The lower end of the area's interval.
    pub area_low: Option<f64>,
    /// The upper end of the area's interval.
    pub area_high: Option<f64>,
    /// Each seed's area. Strategies share their seeds' splits, so these can be compared in pairs.
    pub areas: Vec<f64>,
    /// The answers needed to reach [`Curves::target`], if it was reached.
    pub answers_to_target: Option<usize>,
    /// How many fewer that is than `random` needed.
    pub answers_saved: Option<i64>,
    /// In a stream, the share of the rows that it asked about.
    pub asked: Option<f64>,
    /// The score after each round.
    pub curve: Vec<Point>,
}

/// The mean test score after one round.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Point {
    /// The answers so far, the initial ones included.
    pub answers: usize,
    /// The mean score.
    pub score: f64,
    /// The lower end of its interval.
    pub low: Option<f64>,
    /// The upper end of its interval.
    pub high: Option<f64>,
}

impl Curve {
    fn new(strategy: &Strategy, rounds: &[usize], runs: &[&[f64]]) -> Self {
        let areas: Vec<f64> = runs.iter().map(|run| run.iter().sum::<f64>() / run.len() as f64).collect();
        let area = Mean::of(areas.iter().copied());
        let point = |(round, &answers): (usize, &usize)| {
            let score = Mean::of(runs.iter().map(|run| run[round]));
            Point { answers, score: score.value, low: score.low(), high: score.high() }
        };
        Self {
            strategy: strategy.to_string(),
            area: area.value,
            area_low: area.low(),
            area_high: area.high(),
            areas,
            answers_to_target: None,
            answers_saved: None,
            asked: None,
            curve: rounds.iter().enumerate().map(point).collect(),
        }
    }

    fn smoothed<'a>(&self, rounds: &'a [usize]) -> Smoothed<'a> {
        Smoothed::new(rounds, self.curve.iter().map(|point| point.score))
    }
}

impl Curves {
    /// `scores` is indexed by seed, strategy and round. Strategies past `asked_for` are the baseline.
    pub(super) fn new(
        settings: &Settings,
        plan: Plan,
        strategies: &[Strategy],
        asked_for: usize,
        scores: &[Vec<Vec<f64>>],
        notes: Vec<String>,
    ) -> Self {
        let rounds = plan.rounds();
        let curve = |(at, strategy)| {
            Curve::new(
                strategy,
                &rounds,
                &scores.iter().map(|seed: &Vec<Vec<f64>>| Vec::as_slice(&seed[at])).collect::<Vec<_>>(),
            )
        };
        let mut results: Vec<Curve> = strategies.iter().enumerate().map(curve).collect();
        let random =
            results.iter().find(|curve| curve.strategy == RANDOM).map(|curve| curve.smoothed(&rounds));
        let searching = plan.test_rows == 0;
        let target = if searching { Some(RECALL) } else { random.as_ref().map(Smoothed::target) };
        let target = target.filter(|_| plan.share.is_none());
        if let Some(target) = target {
            let by_chance = random.and_then(|random| random.answers_to(target));
            for curve in &mut results {
                curve.answers_to_target = curve.smoothed(&rounds).answers_to(target);
                let both = by_chance.zip(curve.answers_to_target);
                curve.answers_saved = both.map(|(random, ours)| random as i64 - ours as i64);
            }
        }
        let baseline = results.split_off(asked_for).pop();
        let is_number = |name: &&str| settings.classify.is_none() && settings.threshold_of(name).is_none();
        let measure = match settings.outputs().into_iter().filter(is_number).count() {
            _ if searching => "recall",
            0 => "accuracy",
            count if count == settings.outputs().len() => "R²",
            _ => "score",
        };
        Self { model: settings.model.to_string(), measure, plan, target, results, baseline, notes }
    }

    /// The results, then the baseline.
    pub fn all(&self) -> impl Iterator<Item = &Curve> + Clone {
        self.results.iter().chain(&self.baseline)
    }

    /// Every point of every curve, in the columns `strategy`, `answers`, `score`, `low` and `high`.
    pub fn table(&self) -> Result<Table> {
        let points = || self.all().flat_map(|curve| curve.curve.iter().map(move |point| (curve, point)));
        let numbers = |cell: fn(&Point) -> Option<f64>| -> ArrayRef {
            Arc::new(points().map(|(_, point)| cell(point)).collect::<Float64Array>())
        };
        let answers = Int64Array::from_iter_values(points().map(|(_, point)| point.answers as i64));
        let columns = vec![
            ("strategy".into(), text_column(points().map(|(curve, _)| Some(&curve.strategy)))),
            ("answers".into(), Arc::new(answers) as ArrayRef),
            ("score".into(), numbers(|point| Some(point.score))),
            ("low".into(), numbers(|point| point.low)),
            ("high".into(), numbers(|point| point.high)),
        ];
        Ok(Table::from_columns("the curves", columns)?)
    }

    /// The summary as text: a header, then a line for each strategy.
    pub fn summary(&self) -> Vec<Vec<String>> {
        let mut header: Vec<String> = ["strategy", "area", "95% interval", "final"].map(Into::into).into();
        if let Some(target) = self.target {
            header.extend([format!("answers to {:.1}%", 100.0 * target), "answers saved".into()]);
        }
        header.extend(self.plan.share.map(|_| "asked".into()));
        let line = |curve: &Curve| {
            let interval = curve.area_low.zip(curve.area_high);
            let mut line = vec![
                curve.strategy.clone(),
                format!("{:.4}", curve.area),
                interval.map_or("-".into(), |(low, high)| format!("{low:.4} to {high:.4}")),
                curve.curve.last().map_or("-".into(), |point| format!("{:.1}%", 100.0 * point.score)),
            ];
            if self.target.is_some() {
                line.push(curve.answers_to_target.map_or("not reached".into(), grouped));
                line.push(match curve.answers_saved.zip(curve.answers_to_target) {
                    Some((saved, needed)) if curve.strategy != RANDOM => {
                        format!("{saved} ({:.0}%)", 100.0 * saved as f64 / (saved as f64 + needed as f64))
                    }
                    _ => "-".into(),
                });
            }
            line.extend(curve.asked.map(|share| format!("{:.1}%", 100.0 * share)));
            line
        };
        std::iter::once(header).chain(self.all().map(line)).collect()
    }
}

impl fmt::Display for Curves {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Plan { pool_rows, test_rows, initial, batch, budget, seeds, share } = self.plan;
        let (pool, test, seeds) = (counted(pool_rows, "row"), grouped(test_rows), counted(seeds, "seed"));
        if let Some(share) = share.map(crate::wording::percent) {
            writeln!(
                formatter,
                "Model {}, a stream of {pool}, each tested before it may be asked, over {seeds}.",
                self.model
            )?;
            writeln!(
                formatter,
                "Asks about at most {share}; the curve is against the answers that this has allowed.\n"
            )?;
            return formatter.write_str(&crate::wording::aligned(&self.summary()));
        }
        let exam = match test_rows {
            0 => "scored by the share of its hits found".into(),
            _ => format!("tested on {test} others"),
        };
        writeln!(formatter, "Model {}, a pool of {pool}, {exam}, over {seeds}.", self.model)?;
        let (initial, batch, budget) = (counted(initial, "random answer"), grouped(batch), grouped(budget));
        writeln!(formatter, "Starts from {initial}, then asks {batch} a round, up to {budget}.\n")?;
        formatter.write_str(&crate::wording::aligned(&self.summary()))
    }
}
