//! A project's page: which plots its goal calls for, and the figures at the top.

mod classes;
mod map;
mod method;
mod optima;
mod slices;
mod surrogates;

use super::{Learner, Status};
use crate::report::{Figure, Page};
use crate::wording::{amount, counted, grouped, percent, rounded, shortened};
use crate::{Report, Result};

/// A curve is read at up to this many numbers of answers, each this share of the next.
const CHECKPOINTS: (usize, f64) = (10, 0.75);

impl Learner {
    /// Plots of what has been learned and of how, ending with a paragraph on the method.
    ///
    /// It refits the model to the answers as they stood at up to ten earlier points.
    pub fn report(&mut self) -> Result<Report> {
        let status = self.status()?;
        self.call(|learner| {
            let folder = learner.path().and_then(|path| path.canonicalize().ok());
            let name = folder.as_deref().and_then(std::path::Path::file_name);
            let mut page = Page {
                title: name
                    .map_or(learner.settings.outputs().join(", "), |name| name.to_string_lossy().into()),
                summary: learner.purpose(),
                figures: figures(&status),
                advice: status
                    .certificate
                    .iter()
                    .map(|it| it.sentence.clone())
                    .chain(status.advice.clone())
                    .collect(),
                method: learner.method(&status),
                ..Page::default()
            };
            page.advice.dedup();
            if let Some(error) = &status.model_error {
                page.advice.push(format!("The model cannot be fitted, so there are no plots: {error}"));
                return Ok(page.finish());
            }
            learner.report_hits(&status, &mut page);
            if status.classify.is_some() {
                learner.report_classes(&status, &mut page)?;
            } else if status.answered > 0 {
                let best = learner.report_optima(&status, &mut page)?;
                learner.report_surrogates(&status, best, &mut page)?;
            }
            learner.report_map(&status, &mut page)?;
            Ok(page.finish())
        })
    }
}

/// The numbers of answers at which a curve is read, ascending to `count`.
fn checkpoints(count: usize, least: usize) -> Vec<usize> {
    let earlier =
        |&count: &usize| Some((count as f64 * CHECKPOINTS.1) as usize).filter(|&count| count >= least);
    let mut counts: Vec<usize> = std::iter::successors(Some(count), earlier).take(CHECKPOINTS.0).collect();
    counts.reverse();
    counts
}

/// The ends of the rounds, had there been only the first `count` answers.
fn rounds_until(ends: &[usize], count: usize) -> Vec<usize> {
    ends.iter().copied().filter(|&end| end < count).chain([count]).collect()
}

fn between(low: f64, high: f64, written: fn(f64) -> String) -> String {
    format!("{} to {}", written(low), written(high))
}

fn figures(status: &Status) -> Vec<Figure> {
    let rest = match (status.inputs.is_empty(), status.failed) {
        (true, _) => format!("of {}", counted(status.rows, "row")),
        (false, 0) => format!("over {}", counted(status.inputs.len(), "input")),
        (false, failed) => format!("and {} that failed", grouped(failed)),
    };
    let mut figures = vec![Figure::new("Answers", grouped(status.answered), rest)];
    if let Some(accuracy) = &status.accuracy {
        let label = if accuracy.tested_on.is_some() { "Test accuracy" } else { "Estimated accuracy" };
        figures.push(Figure::new(
            label,
            percent(accuracy.estimate),
            between(accuracy.low, accuracy.high, percent),
        ));
    }
    if let Some(recall) = status.recall {
        let unfound = format!("about {} still unfound", grouped(recall.unfound.estimate.round() as usize));
        figures.push(Figure::new("Hits", grouped(recall.found), unfound));
        figures.push(Figure::new(
            "Estimated recall",
            percent(recall.estimate),
            between(recall.low, recall.high, percent),
        ));
    }
    if let Some(best) = &status.best {
        figures.extend(best.value.map(|value| {
            Figure::new("Best so far", shortened(value, 6), format!("row {}", best.ids.concat()))
        }));
        let on_front = format!("{} on the front", counted(best.ids.len(), "result"));
        figures.extend(best.hypervolume.map(|volume| Figure::new("Hypervolume", rounded(volume), on_front)));
    }
    if !status.spend.is_empty() {
        figures.push(Figure::new(
            "Spent",
            amount(status.spend.iter().map(|spend| spend.cost).sum()),
            "in all",
        ));
    }
    for output in &status.outputs {
        let Some(error) = output.error else { continue };
        let detail = format!("{} of its standard deviation", percent(error.relative));
        figures.push(Figure::new(format!("Error in {}", output.name), rounded(error.estimate), detail));
    }
    figures
}
