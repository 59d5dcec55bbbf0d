//! The plots of a classifier and of a search: learning curves, the classes, and hits against effort.

use askless_core::Progress;

use super::{between, checkpoints, rounds_until};
use crate::Result;
use crate::learner::{Learner, RoundMatch, Status};
use crate::report::{Axis, Bar, Chart, Mark, Page, Panel, Point, Tone};
use crate::wording::{grouped, percent};

/// Rounds are merged until each point stands for this many predictions, or a twelfth of them all.
const LEAST_PREDICTIONS: usize = 10;
const MOST_BARS: usize = 15;

impl Learner {
    pub(super) fn report_classes(&mut self, status: &Status, page: &mut Page) -> Result<()> {
        if self.settings.find.is_none() {
            let caption = "The accuracy on new rows, as estimated without a test set from the answers up to each \
                           point. The band should hold the truth about 19 times in 20.";
            let panels = [
                Panel::chart("Learning curve", caption, &self.learning_curve()?),
                matches(&status.rounds),
                class_answers(status),
                class_accuracies(status),
            ];
            page.add("Learning", "", panels);
        }
        Ok(())
    }

    fn learning_curve(&mut self) -> Result<Chart> {
        let (whole, mut points) = (self.classified(), Vec::new());
        let foreseen = self.foreseen(&whole);
        // A stream keeps its hard rows, and accuracy on those says nothing of the rest.
        let counts = if self.settings.stream { Vec::new() } else { checkpoints(whole.answers.len(), 1) };
        for count in counts {
            let (answers, rounds) = (whole.answers[..count].into(), rounds_until(&whole.rounds, count));
            let progress = Progress { answers, rounds, ..whole.clone() };
            if let Some(accuracy) =
                self.with_classifier(&progress, |core, progress| core.accuracy(progress, &foreseen[..count]))?
            {
                let found = accuracy.overall;
                points.push(Point::new(count as f64, found.estimate).within(found.low, found.high));
            }
        }
        let axes = Chart::new(Axis::counts("Answers"), Axis::percent("Accuracy").showing([1.0]));
        Ok(axes.with("", Mark::Line, Tone::ACCENT, points))
    }

    pub(super) fn report_hits(&self, status: &Status, page: &mut Page) {
        if self.settings.find.is_none() {
            return;
        }
        let step = |((turn, _), hits): ((usize, _), u32)| Point::new((turn + 1) as f64, hits.into());
        let hits: Vec<Point> = self.hits().into_iter().zip(1..).map(step).collect();
        let (answered, found) = (status.answered as f64, hits.len() as f64);
        let mut chart = Chart::new(Axis::counts("Answers"), Axis::counts("Hits"));
        if let Some(unfound) = status.recall.map(|recall| recall.unfound) {
            let (all, [low, high]) =
                (found + unfound.estimate, [unfound.low, unfound.high].map(|end| found + end));
            let by_chance = [Point::new(0.0, 0.0), Point::new(answered, all * answered / status.rows as f64)];
            chart = chart
                .with(
                    "estimated in all",
                    Mark::Line,
                    Tone::Colour(1),
                    [0.0, answered].map(|x| Point::new(x, all).within(low, high)),
                )
                .with("in random order", Mark::Dashes, Tone::Grey, by_chance);
        }
        let steps = [Point::new(0.0, 0.0)].into_iter().chain(hits).chain([Point::new(answered, found)]);
        let chart = chart.with("found", Mark::Steps, Tone::ACCENT, steps.filter(|_| answered > 0.0));
        let caption =
            "A curve that flattens means that hits are running out. The total is an estimate, not a bound.";
        page.add(
            "The search",
            "",
            [Panel::chart("Hits against effort", caption, &chart), class_answers(status)],
        );
    }
}

/// How often answers were as predicted, beside how often the model expected them to be.
fn matches(rounds: &[RoundMatch]) -> Option<Panel> {
    let least = LEAST_PREDICTIONS.max(rounds.iter().map(|round| round.predicted).sum::<usize>() / 12);
    let (mut seen, mut expected, mut sums) = (Vec::new(), Vec::new(), (0, 0, 0.0));
    for round in rounds {
        sums = (sums.0 + round.predicted, sums.1 + round.matched, sums.2 + round.expected);
        if sums.0 >= least {
            let (count, matched, foreseen) = std::mem::take(&mut sums);
            seen.push(Point::new(round.answered as f64, matched as f64 / count as f64));
            expected.push(Point::new(round.answered as f64, foreseen / count as f64));
        }
    }
    let chart = Chart::new(Axis::counts("Answers"), Axis::percent("As predicted").showing([0.0, 1.0]))
        .with("the model expected", Mark::Dashes, Tone::Grey, expected)
        .with("the answers", Mark::Line, Tone::ACCENT, seen);
    let caption = "Each prediction was made before its answer. The questions are the hard rows, so this lies far \
                   below the accuracy.";
    Panel::chart("Answers against predictions", caption, &chart)
}

fn class_answers(status: &Status) -> Option<Panel> {
    let mut classes: Vec<_> = status.classes.iter().collect();
    classes.sort_by_key(|class| std::cmp::Reverse(class.answered));
    let most = classes.first()?.answered.max(1) as f64;
    let bars = classes.iter().take(MOST_BARS).map(|class| {
        let share = class.answered as f64 / most;
        Bar { label: class.name.clone(), whole: share, part: share, value: grouped(class.answered) }
    });
    Panel::bars("Answers in each class", &some_of("commonest", classes.len()), bars.collect())
}

fn class_accuracies(status: &Status) -> Option<Panel> {
    let mut classes: Vec<_> = status.accuracy.as_ref()?.classes.iter().collect();
    classes.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
    let bars = classes.iter().take(MOST_BARS).map(|class| {
        let value = between(class.low, class.high, |share| percent((100.0 * share).round() / 100.0));
        Bar { label: class.name.clone(), whole: class.high, part: class.low, value }
    });
    let caption = format!(
        "The interval for the share of a class's rows that get that class. {}",
        some_of("weakest", classes.len())
    );
    Panel::bars("Accuracy in each class", &caption, bars.collect())
}

fn some_of(which: &str, count: usize) -> String {
    if count > MOST_BARS { format!("The {MOST_BARS} {which} of {}.", grouped(count)) } else { String::new() }
}
