//! A table replayed as a stream, in its own order. Each row is predicted before it may be asked and learned.

use std::sync::atomic::{AtomicUsize, Ordering};

use askless_data::Table;
use rayon::prelude::*;
use serde_json::Value;

use super::{Curves, Plan, Simulation, labelled_rows};
use crate::names::ROW_ID;
use crate::replies::{Replies, Reply};
use crate::wording::counted;
use crate::{Error, Job, Learner, Offered, Outcome, Result, Settings};

/// The most stretches of the stream that are scored apart.
const ROUNDS: usize = 50;

pub(super) fn simulate(
    table: &Table,
    simulation: &Simulation,
    on_round: impl Fn(usize, usize) + Sync,
) -> Result<Curves> {
    let (strategies, asked_for) = simulation.contenders();
    let (mut settings, mut notes) = (simulation.settings.clone(), Vec::new());
    settings.check()?;
    // Positions name the rows, so that the oracle can find their answers.
    settings.ignore.extend(settings.id.replace(ROW_ID.into()).filter(|id| id != ROW_ID));
    settings.ignore.retain(|name| name != ROW_ID);
    let labelled = labelled_rows(table, &settings, &mut notes)?;
    let lines: Vec<usize> = labelled.rows.iter().map(|(row, _)| *row).collect();
    let rows = settings.without_answers(table)?.without(&[ROW_ID])?.take(&lines)?;
    let plan = plan(simulation, rows.rows(), settings.share())?;

    let rounds = plan.budget / plan.batch;
    let (done, total) = (AtomicUsize::new(0), rounds * strategies.len() * plan.seeds);
    let replay = |settings: Settings| {
        let (mut learner, mut scorer) =
            (Learner::new(None, settings.clone())?, Scorer::new(&labelled, &settings));
        learner.use_interrupt(simulation.interrupt.clone());
        let oracle = |job: &Job| job.id.parse().map(|row| answer(&labelled, row));
        let mut scores = Vec::new();
        for round in 0..rounds {
            let [from, to] = [round, round + 1].map(|round| round * rows.rows() / rounds);
            let mut sum = 0.0;
            learner.offer_to(&rows.take(&Vec::from_iter(from..to))?, oracle, |offered| {
                sum += scorer.total(&offered, from);
                Ok(())
            })?;
            scores.push(sum / (to - from) as f64);
            on_round(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        }
        Ok((scores, scorer.asked as f64 / rows.rows() as f64))
    };
    let one_seed = |offset: usize| {
        let seed = settings.seed.wrapping_add(offset as u64);
        let run = |strategy: &crate::Strategy| {
            replay(Settings { strategy: strategy.clone(), seed, ..settings.clone() })
        };
        strategies.par_iter().with_max_len(1).map(run).collect::<Result<(Vec<_>, Vec<_>)>>()
    };
    let (scores, asked): (Vec<_>, Vec<_>) =
        (0..plan.seeds).into_par_iter().with_max_len(1).map(one_seed).collect::<Result<_>>()?;
    let mut curves = Curves::new(&settings, plan, &strategies, asked_for, &scores, notes);
    for (at, curve) in curves.results.iter_mut().chain(&mut curves.baseline).enumerate() {
        curve.asked = Some(asked.iter().map(|seed: &Vec<f64>| seed[at]).sum::<f64>() / plan.seeds as f64);
    }
    Ok(curves)
}

/// Every row is both offered and tested. A round is a stretch of rows in which `batch` may be asked.
fn plan(simulation: &Simulation, rows: usize, share: f64) -> Result<Plan> {
    let sizes = [("initial", simulation.initial), ("batch", simulation.batch), ("budget", simulation.budget)];
    if let Some((key, _)) = sizes.into_iter().find(|(_, size)| size.is_some()) {
        return Err(Error::setting(key, "it does not go with a stream, which asks about its share"));
    }
    let allowed = (share * rows as f64).round() as usize;
    if allowed < 2 {
        return Err(Error::mismatch(
            "share",
            format!("{share} of {} is too few to ask", counted(rows, "labelled row")),
        ));
    }
    let batch = allowed.div_ceil(ROUNDS);
    let (budget, seeds) = ((allowed + batch / 2) / batch * batch, simulation.checked_seeds()?);
    Ok(Plan { pool_rows: rows, test_rows: rows, initial: 0, batch, budget, seeds, share: Some(share) })
}

fn answer(labelled: &Replies, row: usize) -> Outcome {
    Outcome::Answer(match &labelled.rows[row].1 {
        Reply::Numbers(measurements) => measurements.iter().map(|each| (&each.output, each.value)).collect(),
        class => Value::from(labelled.word(class)),
    })
}

/// Scores predictions so that their mean over the rows is the accuracy or R².
struct Scorer<'a> {
    labelled: &'a Replies,
    outputs: Vec<Output>,
    asked: usize,
}

struct Output {
    values: Vec<f64>,
    mean: f64,
    variance: f64,
    threshold: Option<f64>,
}

impl<'a> Scorer<'a> {
    fn new(labelled: &'a Replies, settings: &Settings) -> Self {
        let output = |name: &str| {
            let value = |(_, reply): &(usize, Reply)| Some(super::trial::measurement(reply, name)?.value);
            let values: Vec<f64> = labelled.rows.iter().filter_map(value).collect();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let variance =
                values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
            Output { values, mean, variance, threshold: settings.threshold_of(name) }
        };
        Self { labelled, outputs: settings.outputs().into_iter().map(output).collect(), asked: 0 }
    }

    /// The sum of the rows' scores. The table that they were offered in starts at row `first`.
    fn total(&mut self, offered: &Offered, first: usize) -> f64 {
        self.asked += offered.questions.len();
        let rows = || offered.rows.clone().map(|row| first + row);
        let is_right = |(row, class): (usize, Option<&str>)| matches!(self.labelled.rows[row].1, Reply::Class(truth) if Some(self.labelled.classes.name(truth)) == class);
        let right = rows().zip(offered.predicted()).filter(|&pair| is_right(pair)).count();
        let of_output = |(output, (_, predicted)): (&Output, &(String, Vec<Option<f64>>))| {
            let score = |(row, value): (usize, &Option<f64>)| match (output.values[row], output.threshold) {
                (truth, Some(level)) => {
                    f64::from(value.is_some_and(|value| (value > level) == (truth > level)))
                }
                _ if output.variance == 0.0 => 0.0,
                (truth, None) => 1.0 - (truth - value.unwrap_or(output.mean)).powi(2) / output.variance,
            };
            rows().zip(predicted).map(score).sum::<f64>() / self.outputs.len() as f64
        };
        right as f64 + self.outputs.iter().zip(&offered.outputs).map(of_output).sum::<f64>()
    }
}
