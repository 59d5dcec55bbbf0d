//! A finite set of the caller's own hypotheses, as a version space.

use std::fmt;
use std::sync::Arc;

use askless_core::{
    Ability, Committee, Estimator, Grid, Probabilities, Survivors, Tile, Tolerance, Training,
};
use askless_data::Table;

use crate::classes::Speller;
use crate::{Error, Model, Result, custom};

/// How many hypotheses classify a tile in one call, and how many rows a tile has.
const AT_ONCE: (usize, usize) = (64, 1 << 14);
/// The most survivors in the committee, and the most that `status` names.
const MEMBERS: usize = 256;
const NAMED: usize = 5;

/// One hypothesis's classes for some rows: a few names, and for each row the position of its own.
pub type Verdicts = (Vec<String>, Vec<usize>);

type Classify = dyn Fn(&[usize], &Table) -> Result<Vec<Verdicts>> + Send + Sync;

/// Named rules, one of which is believed to give every answer. It converts into a [`Model`] that keeps those which
/// agree with the answers, and predicts by their vote. The settings must list the classes.
///
/// ```
/// use askless::{Hypotheses, Learner, Settings, Table};
///
/// let names = (2..10).map(|divisor| format!("multiples of {divisor}"));
/// let hypotheses = Hypotheses::new(names, |which, rows| {
///     let is_multiple = |x: f64| if x % (which + 2) as f64 == 0.0 { "yes" } else { "no" };
///     Ok(rows.numbers(0)?.into_iter().map(is_multiple).collect())
/// });
/// let mut settings = Settings::classify("wanted");
/// (settings.model, settings.classes) = (hypotheses.into(), vec!["no".into(), "yes".into()]);
///
/// let numbers: Vec<f32> = (1..=100).map(|x| x as f32).collect();
/// let mut learner = Learner::new(&Table::from_matrix("numbers", std::sync::Arc::new(numbers), 100, 1)?, settings)?;
/// for _ in 0..3 {
///     let question = learner.ask(1)?.remove(0);
///     learner.tell([(question.id, if (question.position + 1) % 7 == 0 { "yes" } else { "no" })])?;
/// }
/// assert_eq!(learner.status()?.version_space.unwrap().names, ["multiples of 7"]);
/// # Ok::<(), askless::Error>(())
/// ```
#[derive(Clone)]
pub struct Hypotheses {
    names: Arc<[String]>,
    classify: Arc<Classify>,
    noise: Option<f64>,
}

impl Hypotheses {
    /// `classify(which, rows)` gives each row's class under the hypothesis at that position among the names.
    pub fn new<Class: ToString>(
        names: impl IntoIterator<Item = impl ToString>,
        classify: impl Fn(usize, &Table) -> Result<Vec<Class>> + Send + Sync + 'static,
    ) -> Self {
        Self::in_bulk(names, move |which, rows| {
            let verdicts = |&which: &usize| {
                let (mut classes, given) = (crate::classes::ClassTable::default(), classify(which, rows)?);
                let places =
                    given.iter().map(|class| classes.number(&class.to_string()).0 as usize).collect();
                Ok((classes.names().map(Into::into).collect(), places))
            };
            which.iter().map(verdicts).collect()
        })
    }

    /// The same, for a caller that does better to classify with several hypotheses at a time.
    pub fn in_bulk(
        names: impl IntoIterator<Item = impl ToString>,
        classify: impl Fn(&[usize], &Table) -> Result<Vec<Verdicts>> + Send + Sync + 'static,
    ) -> Self {
        let names = names.into_iter().map(|name| name.to_string()).collect();
        Self { names, classify: Arc::new(classify), noise: None }
    }

    /// Takes each answer to be wrong with this probability, so that no one answer rules a hypothesis out.
    pub fn with_noise(self, noise: f64) -> Result<Self> {
        match noise {
            0.0..0.5 => Ok(Self { noise: Some(noise).filter(|noise| *noise > 0.0), ..self }),
            _ => Err(Error::setting(
                "noise",
                format!("{noise} is not a probability of at least 0 and below 0.5"),
            )),
        }
    }

    /// Shows `visit` each of the hypotheses `which`, by its place among them, with its class for each row.
    fn for_each(
        &self,
        which: &[usize],
        (tile, classes): (Tile<'_>, &[String]),
        mut visit: impl FnMut(usize, &[usize]),
    ) -> askless_core::Result<()> {
        let (rows, speller) =
            (custom::rows(tile).map_err(external)?, Speller::new(classes.iter().map(String::as_str)));
        let misfit = |place: usize, problem: String| {
            external(Error::mismatch(
                "model",
                format!("the hypothesis {} {problem}", self.names[which[place]]),
            ))
        };
        for (run, some) in which.chunks(AT_ONCE.0).enumerate().filter(|_| !tile.is_empty()) {
            let mut all = (self.classify)(some, &rows).map_err(external)?.into_iter();
            for place in (run * AT_ONCE.0..).take(some.len()) {
                let (names, positions) = all.next().unwrap_or_default();
                if positions.len() != tile.len() || positions.iter().any(|&at| at >= names.len()) {
                    return Err(misfit(
                        place,
                        format!("was given {} rows and gave {} classes", tile.len(), positions.len()),
                    ));
                }
                let number = |name: &String| {
                    let class =
                        speller.class(name).and_then(|class| classes.iter().position(|known| known == class));
                    class.ok_or_else(|| {
                        misfit(place, format!("gave \"{name}\", which is not one of the classes"))
                    })
                };
                let numbers = names.iter().map(number).collect::<askless_core::Result<Vec<_>>>()?;
                visit(place, &positions.into_iter().map(|at| numbers[at]).collect::<Vec<_>>());
            }
        }
        Ok(())
    }
}

fn external(error: Error) -> askless_core::Error {
    match error {
        Error::Method(own) => own,
        other => askless_core::Error::External(other.into()),
    }
}

impl From<Hypotheses> for Model {
    fn from(hypotheses: Hypotheses) -> Self {
        Self::custom("hypotheses", Arc::new(hypotheses))
    }
}

impl fmt::Debug for Hypotheses {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Hypotheses").field(&self.names).field(&self.noise).finish()
    }
}

impl Estimator for Hypotheses {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Committee, Ability::Survivors]
    }

    fn fit(&self, training: &Training<'_>) -> askless_core::Result<Box<dyn askless_core::Model>> {
        let mut classes = custom::classes(training).map_err(external)?;
        // A fit to some of the answers may know only some of the classes.
        let others = custom::declared(training)
            .into_iter()
            .filter(|class| !classes.contains(class))
            .collect::<Vec<_>>();
        classes.extend(others);
        let (all, mut mistakes) = (Vec::from_iter(0..self.names.len()), vec![0; self.names.len()]);
        self.for_each(&all, (training.tile(), &classes), |which, given| {
            mistakes[which] = given.iter().zip(training.classes).filter(|(a, b)| **a != **b as usize).count();
        })?;
        let fewest = mistakes.iter().copied().min();
        let fewest = fewest.ok_or_else(|| external(Error::mismatch("model", "there are no hypotheses")))?;
        let tolerance = Tolerance::new(self.noise, fewest, training.rows.len());
        let mut left: Vec<usize> =
            all.into_iter().filter(|&which| tolerance.weight(mistakes[which]) > 1e-9).collect();
        left.sort_by_key(|&which| mistakes[which]);
        let weights: Vec<f64> = left.iter().map(|&which| tolerance.weight(mistakes[which])).collect();
        let best = left.iter().filter(|&&which| mistakes[which] == fewest);
        let survivors = Survivors {
            count: self.noise.is_none().then(|| best.clone().count()),
            names: best.take(NAMED).map(|&which| self.names[which].clone()).collect(),
            contradicted: if self.noise.is_none() { fewest } else { 0 },
            bracket: None,
        };
        let lines = training.class_count;
        Ok(Box::new(Left { hypotheses: self.clone(), left, weights, classes, lines, survivors }))
    }
}

/// The hypotheses that still have some weight, the heaviest first.
struct Left {
    hypotheses: Hypotheses,
    left: Vec<usize>,
    weights: Vec<f64>,
    classes: Vec<String>,
    /// How many of the classes the learner knows. A vote for another counts for the first.
    lines: usize,
    survivors: Survivors,
}

impl Left {
    fn line(&self, class: usize) -> usize {
        if class < self.lines { class } else { 0 }
    }
}

impl askless_core::Model for Left {
    fn describe(&self) -> String {
        "the vote of your hypotheses that are left".into()
    }

    fn survivors(&self) -> Option<Survivors> {
        Some(self.survivors.clone())
    }

    fn tile_rows(&self) -> usize {
        AT_ONCE.1
    }

    fn as_probabilities(&self) -> askless_core::Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_committee(&self) -> askless_core::Result<&dyn Committee> {
        Ok(self)
    }
}

impl Probabilities for Left {
    fn probabilities(&self, tile: Tile<'_>) -> askless_core::Result<Grid> {
        let (mut votes, total) = (vec![0.0; self.lines * tile.len()], self.weights.iter().sum::<f64>());
        self.hypotheses.for_each(&self.left, (tile, &self.classes), |place, given| {
            for (row, &class) in given.iter().enumerate() {
                votes[row * self.lines + self.line(class)] += self.weights[place];
            }
        })?;
        Ok(Grid::from_fn(self.lines, tile.len(), |class, row| {
            (votes[row * self.lines + class] / total) as f32
        }))
    }
}

impl Committee for Left {
    /// The members stand at even steps of the weight.
    fn for_each_member(&self, tile: Tile<'_>, visit: &mut dyn FnMut(&Grid)) -> askless_core::Result<()> {
        let step = self.weights.iter().sum::<f64>() / MEMBERS as f64;
        let (mut through, mut members, mut copies) = (0.0, Vec::new(), Vec::new());
        for (&which, weight) in self.left.iter().zip(&self.weights) {
            let count = ((through + weight) / step).round() - (through / step).round();
            through += weight;
            if count > 0.0 {
                members.push(which);
                copies.push(count as usize);
            }
        }
        self.hypotheses.for_each(&members, (tile, &self.classes), |place, given| {
            let votes =
                Grid::from_fn(self.lines, tile.len(), |class, row| f32::from(self.line(given[row]) == class));
            (0..copies[place]).for_each(|_| visit(&votes));
        })
    }
}
