//! The map of a pool: where its classes or values lie, where the model is in doubt, and its outliers.

use std::collections::BTreeMap;

use askless_core::regression::Places;
use askless_core::{Features, RowId, map, review};

use crate::Result;
use crate::learner::{Learner, Status};
use crate::report::{Axis, Chart, Mark, Page, Panel, Point, Tone};
use crate::wording::{counted, rounded};

const ROWS: usize = 1500;
/// The most answered rows shown, so that the others still show the pool's shape.
const ANSWERED: usize = 400;
const OUTLIERS: usize = 10;
/// A row is marked as an outlier if it lies this many times farther from its neighbours than most.
const FAR: f32 = 1.5;
/// The margins that part the shades, and the shades' names.
const DOUBTS: [(f32, &str); Tone::SHADES] =
    [(0.9, "over 0.9"), (0.7, "0.7 to 0.9"), (0.4, "0.4 to 0.7"), (0.2, "0.2 to 0.4"), (0.0, "under 0.2")];

/// One way to colour the rows.
struct Colouring {
    title: String,
    caption: &'static str,
    legend: Vec<(String, Tone)>,
    /// For each row, its place in the legend.
    keys: Vec<usize>,
}

impl Learner {
    pub(super) fn report_map(&mut self, status: &Status, page: &mut Page) -> Result<()> {
        if self.project.is_space() || status.rows < 3 {
            return Ok(());
        }
        let (pool, seed) = (self.encoding()?.pool, self.settings.seed);
        let mut outliers = review::outliers(&pool, OUTLIERS, seed, &self.interrupt)?;
        outliers.retain(|outlier| outlier.score >= FAR);
        let answers = self.project.ledger().answers();
        let answered =
            answers.iter().step_by(answers.len().div_ceil(ANSWERED).max(1)).map(|answer| answer.row);
        let wanted: Vec<RowId> = outliers.iter().map(|outlier| outlier.row).chain(answered).collect();
        let rows = map::sample(&pool, &wanted, ROWS, seed);
        let places = map::layout(&pool, &rows, seed, &self.interrupt)?;
        let colourings = match status.answered {
            0 => vec![Colouring {
                title: "Rows".into(),
                caption: "",
                legend: vec![(String::new(), Tone::Grey)],
                keys: vec![0; rows.len()],
            }],
            _ if status.classify.is_some() => self.colour_classes(&rows)?,
            _ => self.colour_values(pool.features().gather(&rows))?,
        };

        let ids = self.ids()?.of(&rows)?;
        let is_answered = |at: &usize| self.project.ledger().answer(rows[*at]).is_some();
        let spot = |at: usize| Point::new(places[at][0].into(), places[at][1].into());
        // An open row's id beside its colour would show an auditor the model's guess.
        let named =
            |at: usize| if status.auditing && !is_answered(&at) { spot(at) } else { spot(at).tip(&ids[at]) };
        let mut panels = Vec::new();
        for Colouring { title, caption, legend, keys } in &colourings {
            let mut chart = Chart::new(Axis::default(), Axis::default());
            let of = |key: usize| (0..rows.len()).filter(move |&at| keys[at] == key);
            for (key, (name, tone)) in legend.iter().enumerate() {
                chart = chart.with(name, Mark::Specks, *tone, of(key).map(named));
            }
            for (key, (_, tone)) in legend.iter().enumerate().filter(|_| panels.is_empty()) {
                chart = chart.with("", Mark::Dots, *tone, of(key).filter(is_answered).map(named));
            }
            if panels.len() + 1 == colourings.len() {
                chart = chart.with("outlier", Mark::Rings, Tone::Ink, (0..outliers.len()).map(named));
            }
            panels.push(Panel::chart(title, caption, &chart));
        }
        let shown = if rows.len() < status.rows { "A sample of" } else { "All" };
        let how = match pool.features().columns() {
            2 => "placed by their two columns",
            _ => "placed so that similar rows lie together (t-SNE); the gaps between groups mean little",
        };
        page.add("Map of the pool", &format!("{shown} {}, {how}.", counted(rows.len(), "row")), panels);
        Ok(())
    }

    fn colour_classes(&mut self, rows: &[RowId]) -> Result<Vec<Colouring>> {
        let predictions = self.predict_rows(&self.project.ledger().progress(), rows)?;
        let ledger = self.project.ledger();
        let class =
            |at: usize| ledger.class_of(rows[at]).unwrap_or_else(|| ledger.class(predictions.class(at)));
        let mut counts = BTreeMap::<&str, usize>::new();
        (0..rows.len()).for_each(|at| *counts.entry(class(at)).or_default() += 1);
        let mut names: Vec<&str> =
            self.classes().into_iter().filter(|name| counts.contains_key(name)).collect();
        if names.len() > Tone::COLOURS {
            names.sort_by_key(|name| std::cmp::Reverse(counts[name]));
            names.truncate(Tone::COLOURS);
        }
        let legend = names.iter().copied().chain(["others"]).enumerate();
        let classes = Colouring {
            title: "Classes".into(),
            caption: "Large dots are answers. Small ones have the class that the model predicts.",
            legend: legend.map(|(at, name)| (name.into(), Tone::Colour(at))).collect(),
            keys: (0..rows.len())
                .map(|at| names.iter().position(|&name| name == class(at)).unwrap_or(names.len()))
                .collect(),
        };
        let shade = |at: usize| {
            let mut chances = predictions.probabilities(at).to_vec();
            chances.sort_by(|a, b| b.total_cmp(a));
            let margin = chances[0] - chances.get(1).unwrap_or(&0.0);
            DOUBTS.iter().take_while(|(least, _)| margin < *least).count()
        };
        let margins = Colouring {
            title: "Margin".into(),
            caption: "The gap between the probabilities of the two likeliest classes. Where it is small, the model is in doubt.",
            legend: DOUBTS
                .iter()
                .enumerate()
                .map(|(at, (_, name))| (name.to_string(), Tone::Shade(at)))
                .collect(),
            keys: (0..rows.len()).map(shade).collect(),
        };
        Ok(vec![classes, margins])
    }

    /// The first output that has a model, and the doubt about it, each in fifths.
    fn colour_values(&mut self, features: Features) -> Result<Vec<Colouring>> {
        let (progress, places) = (self.measured(&[]), Places::Rows(features));
        let predicted = self.with_regressor(|core| core.predict(&progress, &places))?;
        let mut outputs = self.settings.outputs().into_iter().zip(predicted);
        let Some((name, predictions)) = outputs.find_map(|(name, found)| Some((name, found?))) else {
            return Ok(Vec::new());
        };
        let (values, deviations) = predictions.iter().map(|it| (it.value, it.deviation)).unzip();
        Ok(vec![
            in_fifths(format!("Predicted {name}"), "Large dots have been answered.", values),
            in_fifths("Doubt".into(), "The standard deviation of each prediction.", deviations),
        ])
    }
}

fn in_fifths(title: String, caption: &'static str, values: Vec<f64>) -> Colouring {
    let mut sorted = values.clone();
    sorted.sort_by(f64::total_cmp);
    let edges: Vec<f64> = (1..Tone::SHADES).map(|part| sorted[part * sorted.len() / Tone::SHADES]).collect();
    let name = |shade: usize| match shade.checked_sub(1) {
        Some(edge) => format!("from {}", rounded(edges[edge])),
        None => format!("under {}", rounded(edges[0])),
    };
    Colouring {
        title,
        caption,
        legend: (0..Tone::SHADES).map(|shade| (name(shade), Tone::Shade(shade))).collect(),
        keys: values.iter().map(|value| edges.partition_point(|edge| edge <= value)).collect(),
    }
}
