//! Every threshold on one column, with either class above it.
//!
//! Each gap between the pool's values is a hypothesis, and so is each end; within a gap the cut is uniform.
//! Halving them is bisection, which takes ⌈log₂(n + 1)⌉ questions for n values. With noisy answers they are weighed
//! by their likelihood, and the even split is the posterior median (Horstein 1963).
//!
//! Cost: O(rows × log rows) for each column.

use super::{Bracket, MEMBERS, Survivors, Tolerance, of_two};
use crate::catalogue::Settings;
use crate::geometry::Points;
use crate::numeric::Random;
use crate::{
    Ability, Committee, Error, Estimator, Grid, Model, Probabilities, Result, RowId, Tile, Training,
};

/// The most values that are sorted. A larger pool lends a sample of its rows.
const VALUES: usize = 1 << 22;
/// The first class is taken to lie below. With exact answers, all the hypotheses that have it above weigh this much
/// of one that does not: they cost no question until they are all that is left to dispute.
const REVERSED: f64 = 1e-3;
/// With noisy answers, each of them weighs this much.
const REVERSED_IN_NOISE: f64 = 0.2;

#[derive(Debug)]
pub(crate) struct Threshold {
    noise: Option<f64>,
}

impl Threshold {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        let parse = |text: &str| text.parse().ok().filter(|noise| (0.0..0.5).contains(noise));
        let noise = settings.take("noise", "a probability of at least 0 and below 0.5", parse)?;
        Ok(Self { noise: noise.filter(|noise| *noise > 0.0) })
    }
}

/// One column's hypotheses.
struct Line {
    column: usize,
    /// The distinct values, with one more far beyond each end. Gap `g` runs from edge `g` to the next.
    edges: Vec<f64>,
    /// For each gap, the mistakes made with the second class above it, and with it below.
    mistakes: Vec<[usize; 2]>,
}

impl Line {
    fn new(column: usize, pool: &[f32], answered: &[f32], classes: &[u32]) -> Self {
        let mut values = [pool, answered].concat();
        values.sort_unstable_by(f32::total_cmp);
        values.dedup();
        let (low, high) = (f64::from(values[0]), f64::from(values[values.len() - 1]));
        let reach = if high > low { high - low } else { 1.0 + low.abs() };
        let edges =
            [low - reach].into_iter().chain(values.iter().map(|&value| value.into())).chain([high + reach]);

        let mut at_value = vec![[0; 2]; values.len()];
        for (value, &class) in answered.iter().zip(classes).filter(|(_, class)| **class < 2) {
            at_value[values.partition_point(|other| other < value)][class as usize] += 1;
        }
        // With the cut below every value, all that are not of the class above it are mistakes.
        let mut wrong = [1, 0].map(|above| classes.iter().filter(|&&class| class != above).count());
        let mut mistakes = vec![wrong];
        for [first, second] in at_value {
            wrong = [wrong[0] + second - first, wrong[1] + first - second];
            mistakes.push(wrong);
        }
        Self { column, edges: edges.collect(), mistakes }
    }
}

/// A hypothesis that has some weight.
struct Gap {
    low: f64,
    high: f64,
    /// The weight of it and of all before it in its [`Run`].
    through: f64,
}

/// The gaps of one column and direction, ascending.
struct Run {
    column: usize,
    is_reversed: bool,
    gaps: Vec<Gap>,
}

impl Run {
    fn weight_before(&self, gap: usize) -> f64 {
        gap.checked_sub(1).map_or(0.0, |last| self.gaps[last].through)
    }

    fn weight(&self) -> f64 {
        self.weight_before(self.gaps.len())
    }

    /// The weight of the cuts below a value.
    fn weight_below(&self, value: f64) -> f64 {
        let passed = self.gaps.partition_point(|gap| gap.high <= value);
        let before = self.weight_before(passed);
        let part = |gap: &Gap| (gap.through - before) * ((value - gap.low) / (gap.high - gap.low)).max(0.0);
        before + self.gaps.get(passed).map_or(0.0, part)
    }

    /// The cut that has this weight below it.
    fn cut(&self, weight: f64) -> f64 {
        let at = self.gaps.partition_point(|gap| gap.through < weight).min(self.gaps.len() - 1);
        let (Gap { low, high, through }, before) = (&self.gaps[at], self.weight_before(at));
        low + (high - low) * ((weight - before) / (through - before)).clamp(1e-6, 1.0 - 1e-6)
    }
}

impl Estimator for Threshold {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Committee, Ability::Survivors]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let (pool, columns) = (training.pool, training.pool.features().widths().0);
        if columns == 0 {
            return Err(Error::Shape("a threshold needs a column of numbers".into()));
        }
        let sample = Random::new(training.seed).rows(pool.rows(), VALUES.div_ceil(columns));
        let [values, answered] =
            [&sample, training.rows].map(|rows| Points::dense_lines(pool.tile(rows), columns));
        let line = |column| Line::new(column, values.line(column), answered.line(column), training.classes);
        let lines: Vec<Line> = (0..columns).map(line).collect();

        let fewest = lines.iter().flat_map(|line| line.mistakes.as_flattened()).copied().min().unwrap_or(0);
        let tolerance = Tolerance::new(self.noise, fewest, training.rows.len());
        let gaps: usize = lines.iter().map(|line| line.mistakes.len()).sum();
        let reversed = if tolerance.is_exact() { REVERSED / gaps as f64 } else { REVERSED_IN_NOISE };
        let mut runs = Vec::new();
        for (line, is_reversed) in lines.iter().flat_map(|line| [(line, false), (line, true)]) {
            let (mut gaps, mut through) = (Vec::new(), 0.0);
            for (edges, mistakes) in line.edges.windows(2).zip(&line.mistakes) {
                let weight = tolerance.weight(mistakes[usize::from(is_reversed)]);
                if weight > 1e-9 {
                    through += weight * if is_reversed { reversed } else { 1.0 };
                    gaps.push(Gap { low: edges[0], high: edges[1], through });
                }
            }
            runs.extend((!gaps.is_empty()).then_some(Run { column: line.column, is_reversed, gaps }));
        }
        let mut fitted =
            Fitted { runs, classes: training.class_count, columns, survivors: Survivors::default() };
        fitted.survivors = Survivors {
            count: tolerance.is_exact().then(|| fitted.likely().map(|run| run.gaps.len()).sum()),
            names: Vec::new(),
            contradicted: if self.noise.is_none() { fewest } else { 0 },
            bracket: fitted.bracket(tolerance.is_exact(), &answered, training.rows),
        };
        Ok(Box::new(fitted))
    }
}

struct Fitted {
    runs: Vec<Run>,
    classes: usize,
    columns: usize,
    survivors: Survivors,
}

impl Fitted {
    fn weight(&self) -> f64 {
        self.runs.iter().map(Run::weight).sum()
    }

    /// The runs that are more than a precaution.
    fn likely(&self) -> impl Iterator<Item = &Run> {
        let has_usual = self.runs.iter().any(|run| !run.is_reversed);
        self.runs.iter().filter(move |run| run.is_reversed != has_usual)
    }

    fn bracket(&self, is_exact: bool, answered: &Grid, rows: &[RowId]) -> Option<Bracket> {
        let (least, tail) = if is_exact { (1.0 - 2.0 * REVERSED, 0.0) } else { (0.95, 0.025) };
        let run = self.runs.iter().find(|run| run.weight() >= least * self.weight())?;
        let [low, high] = [tail, 1.0 - tail].map(|share| run.cut(share * run.weight()));
        let values = || answered.line(run.column).iter().map(|&value| f64::from(value)).zip(rows);
        let below = values().filter(|(value, _)| *value < low).max_by(|a, b| a.0.total_cmp(&b.0));
        let above = values().filter(|(value, _)| *value > high).min_by(|a, b| a.0.total_cmp(&b.0));
        let [below, above] = [below, above].map(|found| found.map(|(_, row)| *row));
        Some(Bracket { column: run.column, below, above })
    }
}

impl Model for Fitted {
    fn describe(&self) -> String {
        "a threshold on one column".into()
    }

    fn survivors(&self) -> Option<Survivors> {
        Some(self.survivors.clone())
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_committee(&self) -> Result<&dyn Committee> {
        Ok(self)
    }
}

impl Probabilities for Fitted {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let (values, total) = (Points::dense_lines(tile, self.columns), self.weight());
        let second = |at: usize| {
            let part = |run: &Run| {
                let below = run.weight_below(values.line(run.column)[at].into());
                if run.is_reversed { run.weight() - below } else { below }
            };
            self.runs.iter().map(part).sum::<f64>() / total
        };
        Ok(of_two(self.classes, (0..tile.len()).map(second)))
    }
}

impl Committee for Fitted {
    /// The members stand at even steps of the weight.
    fn for_each_member(&self, tile: Tile<'_>, visit: &mut dyn FnMut(&Grid)) -> Result<()> {
        let (values, step) = (Points::dense_lines(tile, self.columns), self.weight() / MEMBERS as f64);
        let mut next = step / 2.0;
        for run in &self.runs {
            while next < run.weight() {
                let cut = run.cut(next);
                let is_second = |&value: &f32| f64::from((f64::from(value) > cut) != run.is_reversed);
                visit(&of_two(self.classes, values.line(run.column).iter().map(is_second)));
                next += step;
            }
            next -= run.weight();
        }
        Ok(())
    }
}
