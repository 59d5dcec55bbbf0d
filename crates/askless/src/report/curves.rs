//! The report of a simulation.

use super::{Axis, Chart, Figure, Mark, Page, Panel, Point, Report, Tone};
use crate::settings::RANDOM;
use crate::wording::{counted, grouped, percent};
use crate::{Curve, Curves, Plan, VERSION};

impl Curves {
    /// The curves with their bands, the summary and the method, as a page.
    pub fn report(&self) -> Report {
        let Plan { pool_rows, test_rows, seeds, .. } = self.plan;
        let rows = match self.plan.share {
            Some(share) => {
                format!("a stream of {}, asking about {}", counted(pool_rows, "row"), percent(share))
            }
            None if test_rows == 0 => format!("a search of {}", counted(pool_rows, "row")),
            None => {
                format!("a pool of {}, tested on {} others", counted(pool_rows, "row"), grouped(test_rows))
            }
        };
        let summary = format!("Model {} on {rows}, over {}.", self.model, counted(seeds, "seed"));
        let mut page =
            Page { title: "Learning curves".into(), summary, method: self.method(), ..Page::default() };
        if let Some(target) = self.target {
            let figure = |curve: &Curve| {
                let answers = curve.answers_to_target.map_or("not reached".into(), grouped);
                Figure::new(
                    &curve.strategy,
                    answers,
                    format!("answers to {} of {}", self.measure, percent(target)),
                )
            };
            page.figures.extend(self.all().map(figure));
        }
        let bands =
            if seeds > 1 { "Means over the seeds, with 95% bands." } else { "One seed, so no bands." };
        let panels = [
            Panel::chart("The whole run", bands, &self.chart(0)),
            Panel::chart(
                "Close up",
                "The same, without the first quarter.",
                &self.chart(self.plan.budget / 4),
            ),
            Panel::table("Summary", "The area is the mean score over the rounds.", self.summary()),
        ];
        page.add("Score against answers", "", panels);
        page.finish()
    }

    fn chart(&self, from: usize) -> Chart {
        let answers = if from == 0 { Axis::counts("Answers") } else { Axis::numbers("Answers") };
        let mut chart = Chart::new(answers, Axis::percent(&format!("Test {}", self.measure)));
        for (index, curve) in self.all().enumerate() {
            let points = curve.curve.iter().filter(|point| point.answers >= from).map(|point| Point {
                interval: point.low.zip(point.high).map(|(low, high)| (low, high.min(1.0))),
                ..Point::new(point.answers as f64, point.score)
            });
            let tone = if curve.strategy == RANDOM { Tone::Grey } else { Tone::Colour(index) };
            chart = chart.with(&curve.strategy, Mark::Line, tone, points);
        }
        chart
    }

    fn method(&self) -> String {
        let Plan { pool_rows, test_rows, initial, batch, budget, seeds, share } = self.plan;
        let strategies: Vec<&str> = self.all().map(|curve| curve.strategy.as_str()).collect();
        if let Some(share) = share {
            return format!(
                "A stream was simulated with askless {VERSION}, using the model {} and the strategies {}. For each of \
                 {}, {} passed in their own order; each was predicted, and then at most {} were asked and learned. \
                 The {} of each stretch of rows is drawn against the answers that the share had allowed by its end. \
                 Curves are means over the seeds, and bands are 95% intervals of those means.",
                self.model,
                strategies.join(", "),
                counted(seeds, "seed"),
                counted(pool_rows, "row"),
                percent(share),
                self.measure,
            );
        }
        let (pool, test) = (grouped(pool_rows), grouped(test_rows));
        let split = match test_rows {
            0 => format!("all {pool} rows were in the pool, in a random order, and its hits were sought"),
            _ => format!("the rows were split at random into a pool of {pool} and a test set of {test}"),
        };
        let scored = if test_rows == 0 {
            "share of the hits found".into()
        } else {
            format!("model's {}", self.measure)
        };
        format!(
            "Active learning was simulated with askless {VERSION}, using the model {} and the strategies {}. For each \
             of {}, {split}; all strategies shared that draw. \
             Each strategy started from {} and asked {} a round, up to {}; the {scored} was measured after each round. \
             Curves are means over the seeds, and bands are 95% intervals of those means.",
            self.model,
            strategies.join(", "),
            counted(seeds, "seed"),
            counted(initial, "random answer"),
            grouped(batch),
            grouped(budget),
        )
    }
}
