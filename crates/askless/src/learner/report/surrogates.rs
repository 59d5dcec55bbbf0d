//! The plots of each output's surrogate: its convergence, its errors, and what it is sensitive to.

use askless_core::RowId;
use askless_core::regression::{Answer, Place, Places, Progress};

use super::{checkpoints, rounds_until};
use crate::Result;
use crate::learner::{Learner, OutputStatus, Status};
use crate::report::{Axis, Bar, Chart, Mark, Page, Panel, Point, Tone};

/// The fewest answers from which the curve starts, and the most predictions drawn.
const LEAST: usize = 6;
const MOST_DRAWN: usize = 600;
/// With more dots than this, their intervals would hide them.
const MOST_WHISKERS: usize = 120;

/// What one output's earlier models said.
#[derive(Clone, Default)]
struct Replay {
    /// The estimated error against the number of answers.
    errors: Vec<Point>,
    /// The prediction against the answer, for the newer half of the answers.
    predictions: Vec<Point>,
}

impl Learner {
    /// `best` is the row through which the slices are cut.
    pub(super) fn report_surrogates(
        &mut self,
        status: &Status,
        best: Option<RowId>,
        page: &mut Page,
    ) -> Result<()> {
        let replays = self.replay(status)?;
        let (through, slices) = self.slices(best)?;
        for ((output, replay), slices) in status.outputs.iter().zip(replays).zip(slices) {
            let name = &output.name;
            let errors = Chart::new(Axis::counts("Answers"), Axis::log("Error")).with(
                "",
                Mark::Line,
                Tone::ACCENT,
                replay.errors,
            );
            let caption = "The root-mean-square error over the region of interest, as estimated from the answers up \
                           to each point.";
            let panels = [
                Panel::chart("Convergence", caption, &errors),
                against_actual(replay.predictions),
                sensitivities(output),
            ];
            let lead = output.relies_on.as_ref().map_or(String::new(), |model| format!("It is {model}."));
            page.add(&format!("The model of {name}"), &lead, panels);
            let lead = format!("One input moves, and the others stay {through}. Bands are 95% intervals.");
            page.add(
                &format!("Slices of {name}"),
                &lead,
                slices.iter().map(|chart| Panel::chart("", "", chart)),
            );
        }
        Ok(())
    }

    fn replay(&mut self, status: &Status) -> Result<Vec<Replay>> {
        let (whole, mut replays) = (self.measured(&[]), vec![Replay::default(); status.outputs.len()]);
        let (counts, all) = (checkpoints(whole.answers.len(), LEAST), whole.answers.len());
        for (index, &count) in counts.iter().enumerate() {
            let (answers, rounds) = (whole.answers[..count].into(), rounds_until(&whole.rounds, count));
            let progress = Progress { answers, rounds, ..whole.clone() };
            let assessments = self.with_regressor(|core| core.assess(&progress))?;
            if assessments.iter().all(Option::is_none) {
                continue;
            }
            for (replay, error) in replays.iter_mut().zip(assessments.into_iter().map(|found| found?.error)) {
                replay
                    .errors
                    .extend(error.map(|it| Point::new(count as f64, it.estimate).within(it.low, it.high)));
            }
            let next = whole.answers[count..counts.get(index + 1).copied().unwrap_or(all)].iter();
            let is_shown = |answer: &&Answer| 5 * count >= 2 * all && answer.place.bare() == &answer.place;
            let next: Vec<&Answer> = next.filter(is_shown).step_by(all.div_ceil(MOST_DRAWN)).collect();
            if next.is_empty() {
                continue;
            }
            let places = self.places_of(&next)?;
            let predicted = self.with_regressor(|core| core.predict(&progress, &places))?;
            for (output, (replay, predicted)) in replays.iter_mut().zip(predicted).enumerate() {
                let pairs = next.iter().zip(predicted.into_iter().flatten());
                replay.predictions.extend(pairs.filter_map(|(answer, it)| {
                    Some(Point::new(answer.readings[output]?.value, it.value).within(it.low, it.high))
                }));
            }
        }
        Ok(replays)
    }

    fn places_of(&mut self, answers: &[&Answer]) -> Result<Places> {
        let (mut rows, mut points) = (Vec::new(), Vec::new());
        for answer in answers {
            match &answer.place {
                Place::Row(row) => rows.push(*row),
                Place::Point(point) => points.push(point.clone()),
                Place::Rough(..) => {}
            }
        }
        match self.project.is_space() {
            true => Ok(Places::Points(points)),
            false => Ok(Places::Rows(self.encoding()?.pool.features().gather(&rows))),
        }
    }
}

fn against_actual(mut points: Vec<Point>) -> Option<Panel> {
    // A wild answer would squeeze all the others into one dot.
    let (low, high) =
        points.iter().fold((f64::MAX, f64::MIN), |ends, it| (ends.0.min(it.y), ends.1.max(it.y)));
    points.retain(|point| (point.x - low.midpoint(high)).abs() <= 50.0 * (high - low));
    if points.len() > MOST_WHISKERS {
        points.iter_mut().for_each(|point| point.interval = None);
    }
    let answers = || points.iter().map(|point| point.x);
    let ends = [answers().reduce(f64::min)?, answers().reduce(f64::max)?].map(|end| Point::new(end, end));
    let chart = Chart::new(Axis::numbers("Answer"), Axis::numbers("Prediction"))
        .with("", Mark::Dashes, Tone::Grey, ends)
        .with("", Mark::Dots, Tone::ACCENT, points);
    let caption = "The newer answers, each predicted from earlier ones alone. The final model has seen more, and \
                   should do better.";
    Panel::chart("Predicted against actual", caption, &chart)
}

fn sensitivities(output: &OutputStatus) -> Option<Panel> {
    let mut ranked: Vec<_> = output.sobol.iter().collect();
    ranked.sort_by(|a, b| b.total.total_cmp(&a.total));
    let bars = ranked.iter().take(12).map(|index| Bar {
        label: index.input.clone(),
        whole: index.total,
        part: index.first_order,
        value: format!("{:.0}%", 100.0 * index.total),
    });
    let caption = "Sobol indices: the share of the variance that an input has a part in. The solid part is its own; the \
                   pale part comes of acting together with others.";
    Panel::bars("Sensitivity", caption, bars.collect())
}
