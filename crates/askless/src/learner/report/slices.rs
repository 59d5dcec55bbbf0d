//! Slices of the surrogates: each input in turn moves over its range, while the others stay.

use askless_core::RowId;
use askless_core::regression::Place;
use askless_data::{Role, Table};

use crate::learner::Learner;
use crate::report::{Axis, Chart, Mark, Point, Tone};
use crate::{Input, Result, Values, points};

const STEPS: usize = 48;
const MOST_LEVELS: usize = 16;
const MOST_SLICES: usize = 24;
/// The rows of a pool in which a column's values are looked for.
const SAMPLE: usize = 2000;

/// Rows that differ in one input, and where each lies along it.
struct Cut {
    axis: Axis,
    mark: Mark,
    along: Vec<f64>,
    rows: Table,
}

impl Learner {
    /// Where the other inputs stay, in words, and for each output a chart of each input.
    pub(super) fn slices(&mut self, best: Option<RowId>) -> Result<(String, Vec<Vec<Chart>>)> {
        let mut through = "in the middle of their ranges".to_owned();
        let row = best.or_else(|| self.middling_row().filter(|_| !self.project.is_space()));
        if let Some(row) = row {
            let (id, which) =
                (self.ids()?.of(&[row])?.concat(), if best.is_some() { "the best" } else { "a middling" });
            through = format!("as they are in row {id}, {which} answer");
        }
        let cuts = match row {
            Some(row) if !self.project.is_space() => self.cuts_of_pool(row)?,
            _ => self.cuts_of_space(row.and_then(|row| self.place(row)))?,
        };
        let mut charts = vec![Vec::new(); self.settings.outputs().len()];
        for Cut { axis, mark, along, rows } in cuts {
            let predicted = self.predict_numbers(&rows, &mut Vec::new())?;
            for ((charts, name), predicted) in charts.iter_mut().zip(self.settings.outputs()).zip(predicted) {
                let pairs = along.iter().zip(predicted.into_iter().flatten());
                let points = pairs.map(|(&x, it)| Point::new(x, it.value).within(it.low, it.high));
                let mut chart = Chart { small: true, ..Chart::new(axis.clone(), Axis::numbers(name)) };
                if let Some(level) = self.settings.threshold_of(name) {
                    chart = chart.with(
                        "",
                        Mark::Dashes,
                        Tone::Colour(1),
                        along.iter().map(|&x| Point::new(x, level)),
                    );
                }
                charts.push(chart.with("", mark, Tone::ACCENT, points));
            }
        }
        charts.iter_mut().for_each(|charts| Chart::share_heights(charts));
        Ok((through, charts))
    }

    /// The answered row with the median of the first output.
    fn middling_row(&self) -> Option<RowId> {
        let name = *self.settings.outputs().first()?;
        let answers = self.project.ledger().answers().iter();
        let mut values: Vec<_> =
            answers.filter_map(|answer| Some((answer.measurement(name)?.value, answer.row))).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(values.get(values.len() / 2)?.1)
    }

    fn cuts_of_space(&self, through: Option<Place>) -> Result<Vec<Cut>> {
        let inputs = &self.settings.inputs;
        let base = match through {
            Some(Place::Point(point)) => point,
            _ => inputs.iter().map(sweep).map(|(_, along)| along[(along.len() - 1) / 2]).collect(),
        };
        let cut = |(at, input): (usize, &Input)| {
            let (axis, along) = sweep(input);
            let moved =
                |&value: &f64| points::named(inputs, &[&base[..at], &[value], &base[at + 1..]].concat());
            let mark = if along.len() <= MOST_LEVELS { Mark::Dots } else { Mark::Line };
            Ok(Cut {
                axis,
                mark,
                rows: points::table(inputs, &along.iter().map(moved).collect::<Vec<_>>())?,
                along,
            })
        };
        inputs.iter().enumerate().take(MOST_SLICES).map(cut).collect()
    }

    /// Each column takes values that other rows have.
    fn cuts_of_pool(&mut self, through: RowId) -> Result<Vec<Cut>> {
        let (columns, pool) = (self.plain_columns()?, self.project.pool());
        let sample =
            pool.take(&(0..pool.rows()).step_by(pool.rows().div_ceil(SAMPLE)).collect::<Vec<_>>())?;
        let mut cuts = Vec::new();
        for (name, role) in columns.iter().filter(|(_, role)| *role != Role::Date).take(MOST_SLICES) {
            let column = sample.require(name)?;
            let (axis, donors): (Axis, Vec<(f64, usize)>) = if *role == Role::Number {
                // A column with cells that are no numbers is still a feature, but has no slice.
                let Ok(numbers) = sample.numbers(column) else { continue };
                let mut values: Vec<_> = numbers.into_iter().zip(0..).filter(|it| it.0.is_finite()).collect();
                values.sort_by(|a, b| a.0.total_cmp(&b.0));
                values.dedup_by_key(|it| it.0);
                let (last, every) = (values.last().copied(), values.len().div_ceil(STEPS).max(1));
                (Axis::numbers(name), values.into_iter().step_by(every).chain(last).collect())
            } else {
                let text = sample.text(column)?;
                let levels: std::collections::BTreeMap<&str, usize> =
                    text.iter().map(str::trim).zip(0..).collect();
                let (names, rows): (Vec<String>, Vec<usize>) =
                    levels.into_iter().take(MOST_LEVELS).map(|(level, row)| (level.into(), row)).unzip();
                (Axis::levels(name, names), (0..).map(f64::from).zip(rows).collect())
            };
            let (along, donors): (Vec<f64>, Vec<usize>) = donors.into_iter().unzip();
            let rows = pool.take(&vec![through.index(); donors.len()])?;
            let rows = rows.with_column(name, sample.take(&donors)?.array(column)?)?;
            let mark = if *role == Role::Number { Mark::Line } else { Mark::Dots };
            cuts.extend((!along.is_empty()).then_some(Cut { axis, mark, along, rows }));
        }
        Ok(cuts)
    }
}

/// An input's axis, and values from end to end.
fn sweep(Input { name, values }: &Input) -> (Axis, Vec<f64>) {
    let shares = (0..=STEPS).map(|step| step as f64 / STEPS as f64);
    match values {
        &Values::Real { low, high } => {
            (Axis::numbers(name), shares.map(|t| low + t * (high - low)).collect())
        }
        &Values::Log { low, high } => (Axis::log(name), shares.map(|t| low * (high / low).powf(t)).collect()),
        &Values::Steps { low, high, step } => {
            let mut along: Vec<f64> =
                shares.map(|t| low + (t * (high - low) / step).round() * step).collect();
            along.dedup();
            (Axis::numbers(name), along)
        }
        Values::Categories(names) => {
            let names: Vec<String> = names.iter().take(MOST_LEVELS).cloned().collect();
            let along = (0..names.len()).map(|at| at as f64).collect();
            (Axis::levels(name, names), along)
        }
    }
}
