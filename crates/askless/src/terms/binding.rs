//! Binds the names in a formula to inputs, columns and outputs.

use std::sync::Arc;

use askless_core::regression::Place;
use askless_data::{Role, Table};

use crate::classes::ClassTable;
use crate::formula::{Argument, Formula};
use crate::names::FIDELITY;
use crate::settings::{Calculation, number};
use crate::wording::listed;
use crate::{Error, Function, Result, Settings, Values};

/// In a value: the best result so far.
const BEST: &str = "best";

/// The different texts of a pool's column, the categories of an input, or the levels.
pub(super) enum Cells {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl Cells {
    fn of(names: Vec<String>) -> Self {
        names.iter().map(|name| number(name)).collect::<Option<_>>().map_or(Self::Texts(names), Self::Numbers)
    }

    fn get(&self, at: usize) -> Argument<'_> {
        match self {
            Self::Numbers(values) => Argument::Number(values[at]),
            Self::Texts(texts) => Argument::Text(&texts[at]),
        }
    }
}

/// Where a name's value comes from.
pub(super) enum Source {
    Constant(f64),
    Input(usize),
    Category(usize, Cells),
    Column(Vec<f64>),
    /// For each row, the place of its text among the column's different ones.
    Coded(Vec<u32>, Cells),
    Level(Cells),
    Output(usize),
    Best,
}

/// All that a formula may depend on.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub place: &'a Place,
    pub level: usize,
    pub outputs: &'a [f64],
    pub best: f64,
}

impl<'a> Context<'a> {
    pub fn at(place: &'a Place) -> Self {
        Self { place: place.bare(), level: 0, outputs: &[], best: f64::NAN }
    }
}

pub(super) struct Bound {
    calculation: Arc<dyn Calculation>,
    sources: Vec<Source>,
}

impl Bound {
    pub fn at(&self, Context { place, level, outputs, best }: Context<'_>) -> askless_core::Result<f64> {
        let arguments = self.sources.iter().map(|source| match (source, place) {
            (Source::Constant(value), _) => Argument::Number(*value),
            (Source::Input(at), Place::Point(point)) => Argument::Number(point[*at]),
            (Source::Category(at, names), Place::Point(point)) => names.get(point[*at] as usize),
            (Source::Column(values), Place::Row(row)) => Argument::Number(values[row.index()]),
            (Source::Coded(codes, texts), Place::Row(row)) => texts.get(codes[row.index()] as usize),
            (Source::Level(names), _) => names.get(level),
            (Source::Output(at), _) => Argument::Number(outputs[*at]),
            (Source::Best, _) => Argument::Number(best),
            _ => Argument::Number(f64::NAN),
        });
        self.calculation.calculate(&arguments.collect::<Vec<_>>())
    }

    pub fn outputs(&self) -> impl Iterator<Item = usize> {
        self.sources
            .iter()
            .filter_map(|source| if let Source::Output(at) = source { Some(*at) } else { None })
    }
}

/// A function of the caller's own that has not been given again. Only the calls that need it fail.
#[derive(Debug)]
struct Absent(&'static str);

impl Calculation for Absent {
    fn names(&self) -> &[String] {
        &[]
    }

    fn calculate(&self, _: &[Argument<'_>]) -> askless_core::Result<f64> {
        Err(askless_core::Error::External(Error::CustomMethod { key: self.0 }.into()))
    }
}

/// Binds the formulas of one setting.
pub(super) struct Binder<'a> {
    pub settings: &'a Settings,
    pub pool: Option<&'a Table>,
    pub key: &'static str,
}

impl Binder<'_> {
    pub fn fault(&self, text: &str, problem: impl std::fmt::Display) -> Error {
        let shown: String = text.chars().take(80).collect();
        Error::setting(self.key, format!("in \"{shown}\", {problem}"))
    }

    pub fn source(&self, name: &str) -> Result<Option<Source>> {
        let Self { settings, key, .. } = *self;
        if let Some(at) = settings.inputs.iter().position(|input| input.name == name) {
            return Ok(Some(match &settings.inputs[at].values {
                Values::Categories(names) => Source::Category(at, Cells::of(names.clone())),
                _ => Source::Input(at),
            }));
        }
        if let Some((pool, column)) = self.pool.and_then(|pool| Some((pool, pool.find(name)?))) {
            let is_category = settings.columns.get(&pool.name(column)) == Some(&Role::Category);
            if !is_category && let Ok(numbers) = pool.numbers(column) {
                return Ok(Some(Source::Column(numbers)));
            }
            let mut texts = ClassTable::default();
            let codes = pool.text(column)?.iter().map(|cell| texts.number(cell.trim()).0).collect();
            return Ok(Some(Source::Coded(codes, Cells::of(texts.names().map(Into::into).collect()))));
        }
        let output = settings.outputs().iter().position(|output| *output == name);
        Ok(match name {
            _ if output.is_some() => {
                output.filter(|_| ["constraint", "value"].contains(&key)).map(Source::Output)
            }
            BEST if key == "value" && settings.objectives().len() == 1 => Some(Source::Best),
            FIDELITY if key == "cost" && !settings.fidelity.is_empty() => Some(Source::Level(Cells::of(
                settings.fidelity.iter().map(|level| level.name.clone()).collect(),
            ))),
            "pi" => Some(Source::Constant(std::f64::consts::PI)),
            _ => None,
        })
    }

    fn bind(&self, text: &str, calculation: Arc<dyn Calculation>) -> Result<Bound> {
        let unknown = |name: &str| {
            let own = self
                .settings
                .inputs
                .iter()
                .map(|input| input.name.clone())
                .chain(self.pool.into_iter().flat_map(Table::names));
            let advice = match self.key {
                "value" if name == BEST => "nor is there one objective for it to be the best of",
                "constraint" | "value" => "nor an output; name a further one with output",
                _ => "which is all that a cost may depend on",
            };
            self.fault(text, format_args!("{name} is not an input or a column ({}), {advice}", listed(own)))
        };
        let source = |name: &String| self.source(name)?.ok_or_else(|| unknown(name));
        Ok(Bound { sources: calculation.names().iter().map(source).collect::<Result<_>>()?, calculation })
    }

    /// Also checks that text is only compared with text that it can be.
    pub fn formula(&self, text: &str, formula: Formula) -> Result<Bound> {
        let bound = self.bind(text, Arc::new(formula.clone()))?;
        for (at, compared) in &formula.uses {
            let (name, source) = (&formula.names[*at], &bound.sources[*at]);
            let texts = match source {
                Source::Category(_, Cells::Texts(texts))
                | Source::Coded(_, Cells::Texts(texts))
                | Source::Level(Cells::Texts(texts)) => Some(texts),
                _ => None,
            };
            let problem = match (texts, compared) {
                (Some(texts), None) => {
                    let example = texts.iter().find(|text| number(text).is_none()).map_or("", String::as_str);
                    format!("{name} is not a number; compare it, as in ({name} == \"{example}\")")
                }
                (Some(texts), Some(text)) if !texts.contains(text) => format!("{name} is never \"{text}\""),
                (None, Some(text)) if number(text).is_none() => {
                    format!("{name} is a number, and never \"{text}\"")
                }
                _ => continue,
            };
            return Err(self.fault(text, problem));
        }
        Ok(bound)
    }

    pub fn read(&self, text: &str) -> Result<Bound> {
        self.formula(text, Formula::read(text).map_err(|problem| self.fault(text, problem))?)
    }

    /// A formula that, if it is constant, must be above 0.
    pub fn price(&self, text: &str) -> Result<Bound> {
        let bound = self.read(text)?;
        let constant = bound.sources.is_empty().then(|| bound.calculation.calculate(&[])).transpose()?;
        match constant.filter(|cost| !(*cost > 0.0 && cost.is_finite())) {
            Some(_) => Err(self.fault(text, "a cost must be above 0")),
            None => Ok(bound),
        }
    }

    pub fn function(&self, function: &Function) -> Result<Bound> {
        match function.own() {
            Some(own) => self.bind(&function.to_string(), own),
            None if function.is_absent() => self.bind("", Arc::new(Absent(self.key))),
            None if self.key == "cost" => self.price(&function.to_string()),
            None => self.read(&function.to_string()),
        }
    }
}
