//! The plots of a search for the best: its progress, what it spent, and the Pareto front.

use askless_core::RowId;

use crate::learner::{Best, Learner, Status};
use crate::report::{Axis, Bar, Chart, Mark, Page, Panel, Point, Tone};
use crate::wording::{amount, counted, shortened};
use crate::{Aim, Result};

const LISTED: usize = 10;
/// With more objectives, only pairs of the first so many are drawn.
const PAIRED: usize = 4;

impl Learner {
    /// Returns the best row, if there is one objective.
    pub(super) fn report_optima(&mut self, status: &Status, page: &mut Page) -> Result<Option<RowId>> {
        if status.best.is_none() {
            page.add("Spending", "", [spend(status)]);
            return Ok(None);
        }
        let best = self.best_of_objectives(LISTED)?;
        let count = best.objectives.len().min(PAIRED);
        let pairs = (0..count).flat_map(|second| (0..second).map(move |first| [first, second]));
        let mut panels: Vec<_> = pairs.map(|pair| self.front(&best, pair)).collect();
        panels.extend([self.records(status, &best), spend(status), self.listed(&best)?]);
        page.add(if count > 1 { "The Pareto front" } else { "The optimum" }, &best.to_string(), panels);
        let id = best.observed.results.first().and_then(|result| result.id.as_deref()).filter(|_| count == 1);
        Ok(self.rows_named(id.as_slice())?.pop())
    }

    fn records(&self, status: &Status, best: &Best) -> Option<Panel> {
        let (is_priced, name) = (!status.spend.is_empty(), &best.objectives[0]);
        let (mut spent, mut answers) = (0.0, Vec::new());
        for (_, answered, place) in self.placed_answers() {
            spent += if is_priced { self.cost_of(&place, Some(answered)).unwrap_or(0.0) } else { 1.0 };
            let value =
                answered.measurement(name).filter(|_| place.bare() == &place && best.hypervolume.is_none());
            answers.extend(value.map(|measured| Point::new(spent, measured.value)));
        }
        let effort = |cost: f64, answers: usize| if is_priced { cost } else { answers as f64 };
        let records =
            best.history.iter().map(|record| Point::new(effort(record.cost, record.answers), record.value));
        let last = Point::new(spent, best.history.last()?.value);
        // The worst answers would flatten the records.
        let mut gaps: Vec<f64> = answers.iter().map(|point| (point.y - last.y).abs()).collect();
        gaps.sort_by(f64::total_cmp);
        let reach = gaps
            .get(gaps.len() * 3 / 4)
            .map_or(0.0, |gap| 3.0 * gap)
            .max((best.history[0].value - last.y).abs());
        answers.retain(|point| (point.y - last.y).abs() <= reach);
        let across = if is_priced { Axis::numbers("Cost").showing([0.0]) } else { Axis::counts("Answers") };
        let chart =
            Chart::new(across, Axis::numbers(if best.hypervolume.is_some() { "Hypervolume" } else { name }))
                .with("answers", Mark::Specks, Tone::Grey, answers)
                .with("best so far", Mark::Steps, Tone::ACCENT, records.chain([last]));
        Panel::chart("Progress", "Only feasible results of the top fidelity set records.", &chart)
    }

    fn front(&self, best: &Best, [first, second]: [usize; 2]) -> Option<Panel> {
        let names = [first, second].map(|at| best.objectives[at].as_str());
        let observed = best.observed.results.iter().filter_map(|result| {
            Some(Point::new(result.measured[first]?, result.measured[second]?).tip(result.id.clone()?))
        });
        let observed: Vec<Point> = observed.collect();
        // Results beyond the reference are of no interest, and would shrink the front.
        let is_near = |at: usize, value: f64| match self.settings.aim_of(&best.objectives[at]) {
            Aim::Least { .. } => value <= best.reference[at],
            _ => value >= best.reference[at],
        };
        let others = self.placed_answers().filter(|(.., place)| place.bare() == place).filter_map(
            |(_, answered, _)| {
                Some(Point::new(answered.measurement(names[0])?.value, answered.measurement(names[1])?.value))
            },
        );
        let expected =
            best.front.iter().filter(|_| best.objectives.len() == 2).flat_map(|front| &front.expectation);
        let chart = Chart::new(Axis::numbers(names[0]), Axis::numbers(names[1]))
            .with(
                "other results",
                Mark::Specks,
                Tone::Grey,
                others.filter(|it| is_near(first, it.x) && is_near(second, it.y)),
            )
            .with("expected front", Mark::Line, Tone::Colour(1), expected.map(|at| Point::new(at[0], at[1])))
            .with("observed front", Mark::Dots, Tone::ACCENT, observed);
        let caption = "No feasible result beats one on the observed front in every objective.";
        Panel::chart(&format!("{} against {}", names[1], names[0]), caption, &chart)
    }

    /// The best results with their inputs and answers.
    fn listed(&self, best: &Best) -> Result<Option<Panel>> {
        let (table, outputs) = (&best.observed.table, self.settings.outputs());
        let last = table.require(outputs[outputs.len() - 1])?;
        let shown = (0..=last).filter(|&column| column < 12 || column + outputs.len() > last);
        let mut lines = vec![Vec::new(); 1 + table.rows().min(4 * LISTED)];
        for column in shown {
            lines[0].push(table.name(column));
            for (line, cell) in lines[1..].iter_mut().zip(table.text(column)?.iter()) {
                let number = cell.parse::<f64>().ok().filter(|_| column > 0 && cell.contains('.'));
                line.push(
                    number.map_or_else(|| cell.chars().take(80).collect(), |number| shortened(number, 5)),
                );
            }
        }
        Ok(Panel::table("Best results observed", "", lines))
    }
}

fn spend(status: &Status) -> Option<Panel> {
    let most = status.spend.iter().map(|spend| spend.cost).fold(f64::MIN_POSITIVE, f64::max);
    let bars = status.spend.iter().filter_map(|spend| {
        let value = format!("{} on {}", amount(spend.cost), counted(spend.answered, "answer"));
        Some(Bar { label: spend.fidelity.clone()?, whole: spend.cost / most, part: spend.cost / most, value })
    });
    Panel::bars("Spend at each fidelity", "Failed runs are included.", bars.collect())
}
