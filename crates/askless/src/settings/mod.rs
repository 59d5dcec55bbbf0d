//! What the user wants of a project.

mod check;
mod file;
mod find;
mod inputs;
mod limits;
mod methods;
mod optimum;
mod region;
mod rules;
mod stop;
mod stream;
mod written;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use askless_core::Interrupt;
use askless_data::{Encoder, Reading, Role, Table};

pub use find::{Find, Hit};
pub use inputs::{Input, Values};
pub(crate) use inputs::{exact, number, space};
pub(crate) use limits::MOST_OUTPUTS;
pub use methods::{Method, Model, Strategy};
pub(crate) use methods::{RANDOM, for_numbers, pair};
pub use optimum::{Calculation, Fidelity, Function, Objective};
pub use region::Region;
pub(crate) use region::spreads;
pub use stop::{PerOutput, Stop, Tolerance};

use crate::names::{self, BOOKKEEPING, ROW_ID};
use crate::{Aim, Error, Result};

/// A project's settings: the flags of `askless init`, and the keys of `askless.toml`.
///
/// A goal names the answer's column. If the pool has that column, its filled cells are answers already given.
///
/// ```
/// let mut settings = askless::Settings::classify("species");
/// settings.model = "svm:c=1".into();
/// settings.seed = 7;
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The goal of an accurate classifier for this column. It goes with no other goal.
    pub classify: Option<String>,
    /// The only classes allowed. If this is empty, classes may appear at any time.
    pub classes: Vec<String>,
    /// The goal of finding hits. [`check`](Self::check) fills in `classify` or `threshold` for its column.
    pub find: Option<Find>,
    /// The goal of an accurate surrogate for each of these outputs.
    pub regress: Vec<String>,
    /// The goal of learning where each of these outputs crosses its value.
    pub threshold: Vec<(String, f64)>,
    /// The goal of the least value of each of these outputs. Several objectives have a Pareto front.
    pub minimize: Vec<Objective>,
    /// The goal of the greatest value of each of these outputs.
    pub maximize: Vec<Objective>,
    /// Further outputs, which are recorded and predicted, and which constraints may name.
    pub output: Vec<String>,
    /// What the inputs or columns, or the outputs, must satisfy, such as `a + b <= 8`.
    pub constraint: Vec<String>,
    /// Ways of answering, if there are several. The last is the truth.
    pub fidelity: Vec<Fidelity>,
    /// What an answer costs, times its fidelity's cost: a function of the inputs or columns. The name of a
    /// number that the answer reports, or `time`, is a cost that is learned.
    pub cost: Option<Function>,
    /// What an answer is worth: a function of the inputs or columns, the outputs, and the `best` so far.
    pub value: Option<Function>,
    /// The dimensions of the space in which to ask, if there is no pool.
    pub inputs: Vec<Input>,
    /// Whether rows are [offered](crate::Learner::offer) as they pass, in place of a pool or inputs.
    pub stream: bool,
    /// The share of a stream's rows that may be asked. By default it is a tenth.
    pub share: Option<f64>,
    /// Rows with their answers on which to measure the model, in place of an estimate. It never learns from them.
    pub test: Option<Table>,
    /// Where the model has to be accurate. For a classifier, it can only be the table of rows to be predicted.
    pub region: Region,
    /// The standard deviation of an answer's error, where it is known and the answer brings none.
    pub noise: PerOutput<f64>,
    /// When to stop asking.
    pub stop: Stop,
    /// The column that names each row. Without one, a row's id is its position, from 0.
    pub id: Option<String>,
    /// Columns that are shown with each question but hidden from the model.
    pub ignore: Vec<String>,
    /// How to read these columns. The others' roles are inferred.
    pub columns: BTreeMap<String, Role>,
    /// Networks that embed texts or images in place of the default ones, each a folder or a name on the
    /// Hugging Face Hub. `"none"` turns the default ones off, so that nothing is downloaded.
    pub embed: Vec<String>,
    /// The folder in which the paths of images start. By default it is the pool's own, or the current one.
    pub images: Option<PathBuf>,
    /// A flag by which another thread can end the making of a learner, which may have many rows to embed.
    /// A learner that has been made has [its own](crate::Learner::interrupt).
    pub interrupt: Interrupt,
    /// The model.
    pub model: Model,
    /// How questions are chosen.
    pub strategy: Strategy,
    /// Decides every random choice and every tie.
    pub seed: u64,
}

impl Settings {
    /// The goal of an accurate classifier for the column `name`, with every default.
    pub fn classify(name: impl Into<String>) -> Self {
        Self { classify: Some(name.into()), ..Self::default() }
    }

    /// The goal of an accurate surrogate for the output `name`, with every default.
    pub fn regress(name: impl Into<String>) -> Self {
        Self { regress: vec![name.into()], ..Self::default() }
    }

    /// The answer's columns: the class, or each output.
    pub fn outputs(&self) -> Vec<&str> {
        let crossing =
            self.threshold.iter().map(|(name, _)| name).filter(|name| !self.regress.contains(name));
        let objectives = self.minimize.iter().chain(&self.maximize).map(|objective| &objective.name);
        let sought = objectives.filter(|name| !self.regress.contains(name));
        let goals = self.classify.iter().chain(&self.regress).chain(crossing).chain(sought);
        goals.chain(&self.output).map(String::as_str).collect()
    }

    /// The value whose crossing by this output is to be learned.
    pub fn threshold_of(&self, output: &str) -> Option<f64> {
        self.threshold.iter().find(|(name, _)| name == output).map(|(_, value)| *value)
    }

    /// The setting that names this output.
    pub(crate) fn goal_key(&self, output: &str) -> &'static str {
        match self.classify {
            _ if self.find.is_some() => "find",
            Some(_) => "classify",
            None => match self.aim_of(output) {
                _ if self.output.iter().any(|name| name == output) => "output",
                Aim::Least { .. } => "minimize",
                Aim::Greatest { .. } => "maximize",
                Aim::Crossing(_) => "threshold",
                _ => "regress",
            },
        }
    }

    /// The columns of a table that belong to its answers, and not to its rows.
    pub(crate) fn answer_columns(&self) -> Vec<String> {
        let outputs = self.outputs();
        let noises = outputs.iter().filter(|_| self.classify.is_none()).map(|name| names::noise(name));
        outputs.iter().map(ToString::to_string).chain(noises).collect()
    }

    /// A table's rows alone, without their answers and what askless has said of those.
    pub(crate) fn without_answers(&self, table: &Table) -> Result<Table> {
        let answers = self.answer_columns();
        Ok(table.without(&answers.iter().map(String::as_str).chain(BOOKKEEPING).collect::<Vec<_>>())?)
    }

    /// The name of the id column in tables.
    pub fn id_column(&self) -> &str {
        self.id.as_deref().unwrap_or(ROW_ID)
    }

    /// The classes that the model knows before any answer. Only a version space does.
    pub(crate) fn declared(&self) -> &[String] {
        if self.model.is_version_space() { &self.classes } else { &[] }
    }

    /// Checks that the columns named are in the pool, and spells them as the pool does.
    pub(crate) fn match_columns(&mut self, pool: &Table) -> Result<()> {
        for (key, names) in [("id", self.id.as_mut_slice()), ("ignore", &mut self.ignore)] {
            for name in names {
                *name = pool.name(pool.require(name).map_err(|error| Error::mismatch(key, error))?);
            }
        }
        let find = finder(pool);
        let spelled =
            |(name, &role): (&String, &Role)| (find(name).map_or(name.clone(), |at| pool.name(at)), role);
        self.columns = self.columns.iter().map(spelled).collect();
        Ok(())
    }

    /// Fixes the roles that were inferred, so that other rows cannot silently change what a column means.
    /// A column that is merely empty or constant so far stays open.
    pub(crate) fn settle(&mut self, encoder: &Encoder, pool: &Table) {
        let readings = encoder.readings();
        self.images = encoder.image_folder().map(Into::into);
        // A sparse matrix has one reading for all its columns, and no role to choose.
        let is_column = |name: &str| readings.len() > 1 || pool.find(name).is_some();
        let settled = |reading: &&Reading| {
            !reading.provisional && !self.ignore.contains(&reading.name) && is_column(&reading.name)
        };
        self.columns =
            readings.iter().filter(settled).map(|reading| (reading.name.clone(), reading.role)).collect();
    }

    /// The columns, other than the id, that the model is known not to see.
    pub(crate) fn ignored(&self) -> impl Iterator<Item = &str> {
        let by_role = self.columns.iter().filter(|(_, role)| **role == Role::Ignored).map(|(name, _)| name);
        self.ignore.iter().chain(by_role).map(String::as_str).filter(|name| *name != self.id_column())
    }

    /// The columns that hold what an earlier model thought of the answer, which would leak it into the features.
    fn opinions_in(&self, pool: &Table) -> Vec<String> {
        let mut whole =
            [names::HIT, names::FEASIBLE, names::UNBEATEN, names::ASKED].map(String::from).to_vec();
        let mut starts = Vec::new();
        for output in self.outputs().into_iter().map(str::to_lowercase) {
            let predicted = names::predicted(&output);
            whole.extend(pool.find(&predicted).into_iter().flat_map(|_| names::interval(&output)));
            whole.extend([predicted, names::suggested(&output)]);
            starts.push(names::probability(&output, ""));
        }
        let is_opinion = |name: &String| {
            let name = name.to_lowercase();
            whole.contains(&name) || starts.iter().any(|start| name.starts_with(start))
        };
        pool.names().into_iter().filter(is_opinion).collect()
    }

    /// The roles that are not to be inferred.
    pub(crate) fn roles(&self, pool: &Table) -> BTreeMap<String, Role> {
        let ignored = |name| (name, Role::Ignored);
        let mut roles: BTreeMap<_, _> = self.opinions_in(pool).into_iter().map(ignored).collect();
        roles.extend(self.columns.clone());
        roles.extend(self.ignore.iter().cloned().map(ignored));
        roles.retain(|name, _| self.id.is_some() || name != ROW_ID);
        // A stream's rows need not all have the same columns.
        roles.retain(|name, _| !self.stream || pool.find(name).is_some());
        roles
    }
}

/// [`Table::find`] for many names: an exact one is found without a search through every column.
pub(crate) fn finder(table: &Table) -> impl Fn(&str) -> Option<usize> {
    let exact = std::cell::LazyCell::new(|| table.names().into_iter().zip(0..).collect::<HashMap<_, _>>());
    move |name| exact.get(name).copied().or_else(|| table.find(name))
}
