//! The settings of a search for the best: objectives, constraints, fidelities, and what answers cost and are worth.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use askless_core::regression::Aim;

use super::{Input, Method, Settings, exact, number};
use crate::formula::{Argument, Formula};
use crate::names::FIDELITY;
use crate::{Error, Result};

/// An output to minimise or maximise.
#[derive(Debug, Clone, PartialEq)]
pub struct Objective {
    /// The output.
    pub name: String,
    /// The worst value of interest. With several objectives, these are the reference point of the hypervolume.
    pub worst: Option<f64>,
}

impl Objective {
    /// Reads a value of `--minimize`: `cost`, or `cost<18`.
    pub fn least(text: &str) -> Result<Self> {
        Self::read(text, "minimize", '<')
    }

    /// Reads a value of `--maximize`: `yield`, or `yield>50`.
    pub fn greatest(text: &str) -> Result<Self> {
        Self::read(text, "maximize", '>')
    }

    fn read(text: &str, key: &'static str, sign: char) -> Result<Self> {
        let Some(at) = text.rfind(['<', '>']) else { return Ok(text.into()) };
        match number(text[at + 1..].trim_start_matches('=')).filter(|_| text[at..].starts_with(sign)) {
            Some(worst) => Ok(Self { worst: Some(worst), ..text[..at].into() }),
            None => Err(Error::setting(
                key,
                format!("\"{text}\" is not NAME, or NAME{sign}VALUE with the worst value of interest"),
            )),
        }
    }

    pub(super) fn written(&self, sign: char) -> String {
        self.worst.map_or(self.name.clone(), |worst| format!("{}{sign}{}", self.name, exact(worst)))
    }
}

impl From<&str> for Objective {
    fn from(name: &str) -> Self {
        Self { name: name.trim().into(), worst: None }
    }
}

/// One way of answering, such as a coarse mesh.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fidelity {
    /// What the column `fidelity` calls it.
    pub name: String,
    /// What an answer costs: a number, or a formula of the inputs.
    pub cost: String,
}

impl Fidelity {
    /// Reads a value of `--fidelity`, such as `coarse=1,fine=10*max(1, ribs/4)`.
    pub fn levels(text: &str) -> Result<Vec<Self>> {
        let mut depth = 0;
        let parts = text.split(|next: char| {
            depth += i32::from(next == '(') - i32::from(next == ')');
            next == ',' && depth == 0
        });
        let level = |part: &str| match part.split_once('=') {
            Some((name, cost)) => Ok(Self { name: name.trim().into(), cost: cost.trim().into() }),
            None => Err(Error::setting(
                "fidelity",
                format!("\"{part}\" has no cost; write it like coarse=1,fine=10"),
            )),
        };
        parts.map(level).collect()
    }
}

/// A number that depends on named inputs, columns or outputs.
pub trait Calculation: fmt::Debug + Send + Sync {
    /// The names that it depends on.
    fn names(&self) -> &[String];

    /// Its value, given one for each name.
    fn calculate(&self, arguments: &[Argument<'_>]) -> askless_core::Result<f64>;
}

/// A cost or a value: a formula, such as `"max(0, best - drag)".into()`, or a [`Calculation`] of the caller's own.
pub type Function = Method<dyn Calculation>;

impl Function {
    /// A function of the numbers that have these names.
    pub fn of(names: &[&str], function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::custom(
            "a function",
            Arc::new(Closure(names.iter().map(ToString::to_string).collect(), function)),
        )
    }
}

struct Closure<F>(Vec<String>, F);

impl<F> fmt::Debug for Closure<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a function of {:?}", self.0)
    }
}

impl<F: Fn(&[f64]) -> f64 + Send + Sync> Calculation for Closure<F> {
    fn names(&self) -> &[String] {
        &self.0
    }

    fn calculate(&self, arguments: &[Argument<'_>]) -> askless_core::Result<f64> {
        let number =
            |argument: &Argument<'_>| if let Argument::Number(value) = argument { *value } else { f64::NAN };
        Ok(self.1(&arguments.iter().map(number).collect::<Vec<_>>()))
    }
}

impl Calculation for Formula {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn calculate(&self, arguments: &[Argument<'_>]) -> askless_core::Result<f64> {
        Ok(self.value(arguments))
    }
}

impl Settings {
    /// The goal of the least value of the output `name`, with every default.
    pub fn minimize(name: &str) -> Self {
        Self { minimize: vec![name.into()], ..Self::default() }
    }

    /// The goal of the greatest value of the output `name`, with every default.
    pub fn maximize(name: &str) -> Self {
        Self { maximize: vec![name.into()], ..Self::default() }
    }

    /// The outputs to minimise or maximise, in the order of [`outputs`](Self::outputs).
    pub fn objectives(&self) -> Vec<&str> {
        self.outputs().into_iter().filter(|name| self.aim_of(name).is_objective()).collect()
    }

    /// What is wanted of an output. Its optimum comes before its accuracy.
    pub fn aim_of(&self, output: &str) -> Aim {
        let worst = |objectives: &[Objective]| {
            objectives.iter().find(|each| each.name == output).map(|each| each.worst)
        };
        let accuracy = self.regress.iter().any(|name| name == output).then_some(Aim::Accuracy);
        (worst(&self.minimize).map(|worst| Aim::Least { worst }))
            .or(worst(&self.maximize).map(|worst| Aim::Greatest { worst }))
            .or(self.threshold_of(output).map(Aim::Crossing))
            .or(accuracy)
            .unwrap_or(Aim::Record)
    }

    /// Whether answers have costs, which a budget then counts in place of runs.
    pub fn is_priced(&self) -> bool {
        self.cost.is_some() || !self.fidelity.is_empty()
    }

    /// The columns of a space's questions: its inputs, and the fidelity if there are levels.
    pub fn dimensions(&self) -> Vec<Input> {
        let has_levels = !self.inputs.is_empty() && !self.fidelity.is_empty();
        let levels =
            has_levels.then(|| Input::among(FIDELITY, self.fidelity.iter().map(|level| &level.name)));
        self.inputs.iter().cloned().chain(levels).collect()
    }

    /// The checks that need neither the pool nor the formulas.
    pub(crate) fn check_optimum(&self) -> Result<()> {
        let given = [
            ("minimize", !self.minimize.is_empty()),
            ("maximize", !self.maximize.is_empty()),
            ("output", !self.output.is_empty()),
            ("constraint", !self.constraint.is_empty()),
            ("fidelity", !self.fidelity.is_empty()),
            ("value", self.value.is_some()),
        ];
        if let Some((key, _)) = given.into_iter().find(|(_, given)| *given && self.classify.is_some()) {
            return Err(Error::setting(key, "it is for numbers, and this project's answers are classes"));
        }
        let mut taken: HashSet<&str> = self.threshold.iter().map(|(name, _)| name.as_str()).collect();
        for (key, objectives) in [("minimize", &self.minimize), ("maximize", &self.maximize)] {
            if let Some(Objective { name, .. }) = objectives.iter().find(|each| !taken.insert(&each.name)) {
                return Err(Error::setting(key, format!("{name} already has another goal")));
            }
        }
        let mut levels = HashSet::new();
        let problem = match self
            .fidelity
            .iter()
            .find(|level| level.name.is_empty() || !levels.insert(level.name.to_lowercase()))
        {
            Some(level) => format!("\"{}\" is empty or listed twice", level.name),
            None if self.fidelity.len() == 1 => {
                "two levels or more are needed, such as coarse=1,fine=10".into()
            }
            None => return Ok(()),
        };
        Err(Error::setting("fidelity", problem))
    }
}
