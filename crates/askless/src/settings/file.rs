//! Settings as `askless.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use askless_data::{Reading, Role, Table};
use serde::Deserialize;
use toml::de::DeTable;
use toml::{Spanned, Value};
use toml_writer::{ToTomlKey, ToTomlValue};

use super::{Fidelity, Input, Objective, PerOutput, Region, Settings, Stop, Values, finder};
use crate::project::Folder;
use crate::{Error, Result};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    classify: Option<String>,
    classes: Vec<String>,
    find: Option<String>,
    regress: Option<Value>,
    threshold: InOrder<f64>,
    minimize: Option<Value>,
    maximize: Option<Value>,
    output: Option<Value>,
    constraint: Option<Value>,
    fidelity: Option<Value>,
    cost: Option<Value>,
    value: Option<String>,
    inputs: InOrder<Value>,
    stream: bool,
    share: Option<f64>,
    #[serde(alias = "for")]
    region: Option<Value>,
    test: Option<String>,
    noise: Option<Value>,
    target_error: Option<Value>,
    min_score: Option<f64>,
    budget: Option<Value>,
    target_accuracy: Option<Value>,
    stable: Option<Value>,
    max_error: Option<Value>,
    recall: Option<Value>,
    confidence: Option<Value>,
    id: Option<String>,
    ignore: Vec<String>,
    embed: Option<Value>,
    images: Option<String>,
    model: Option<String>,
    strategy: Option<String>,
    seed: u64,
    columns: BTreeMap<String, Role>,
}

/// A table whose order in the file matters.
type InOrder<T> = BTreeMap<String, Spanned<T>>;

fn in_order<T>(table: InOrder<T>) -> Vec<(String, T)> {
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(_, value)| value.span().start);
    entries.into_iter().map(|(key, value)| (key, value.into_inner())).collect()
}

/// A value as the flags that would give it: a list repeats the flag, and a table gives `NAME=VALUE`.
fn flags(value: Option<&Value>) -> Vec<String> {
    match value {
        None => Vec::new(),
        Some(Value::String(text)) => vec![text.clone()],
        Some(Value::Array(items)) => items.iter().flat_map(|item| flags(Some(item))).collect(),
        Some(Value::Table(table)) => {
            table.iter().map(|(name, value)| format!("{name}={}", flags(Some(value)).join(","))).collect()
        }
        Some(other) => vec![other.to_string()],
    }
}

impl Keys {
    fn into_settings(self, project: &Path) -> Result<Settings> {
        let input = |(name, values): (String, Value)| match &values {
            Value::Array(_) => Ok(Input::among(&name, flags(Some(&values)))),
            _ => Input::new(&name, &flags(Some(&values)).concat()),
        };
        let region = match &self.region {
            None => Region::Everywhere,
            Some(Value::Table(parts)) => Region::Inputs(
                parts.iter().map(|(name, part)| (name.clone(), flags(Some(part)).join(","))).collect(),
            ),
            file => crate::read(project.join(flags(file.as_ref()).concat()))
                .map(Region::Table)
                .map_err(|error| Error::mismatch("region", error))?,
        };
        let located = |model: String| match project.join(&model) {
            folder if folder.is_dir() => folder.display().to_string(),
            _ => model,
        };
        if self.fidelity.as_ref().is_some_and(Value::is_table) {
            return Err(Error::setting(
                "fidelity",
                "their order matters, so list them: [\"coarse=1\", \"fine=10\"]",
            ));
        }
        let levels = flags(self.fidelity.as_ref());
        let target_error = PerOutput::target_errors(&flags(self.target_error.as_ref()))?;
        let mut stop = Stop { target_error, min_score: self.min_score, ..Stop::default() };
        let rules = [
            &self.budget,
            &self.target_accuracy,
            &self.stable,
            &self.max_error,
            &self.recall,
            &self.confidence,
        ];
        for (key, value) in Stop::KEYS.into_iter().zip(rules).filter(|(_, value)| value.is_some()) {
            stop.set(key, &flags(value.as_ref()).join(","))?;
        }
        Ok(Settings {
            minimize: flags(self.minimize.as_ref())
                .iter()
                .map(|text| Objective::least(text))
                .collect::<Result<_>>()?,
            maximize: flags(self.maximize.as_ref())
                .iter()
                .map(|text| Objective::greatest(text))
                .collect::<Result<_>>()?,
            output: flags(self.output.as_ref()),
            constraint: flags(self.constraint.as_ref()),
            fidelity: if levels.is_empty() { Vec::new() } else { Fidelity::levels(&levels.join(","))? },
            cost: self.cost.as_ref().map(|cost| flags(Some(cost)).join(",").as_str().into()),
            value: self.value.as_deref().map(Into::into),
            classify: self.classify,
            classes: self.classes,
            find: self.find.as_deref().map(str::parse).transpose()?,
            regress: flags(self.regress.as_ref()),
            threshold: in_order(self.threshold),
            inputs: in_order(self.inputs).into_iter().map(input).collect::<Result<_>>()?,
            stream: self.stream,
            share: self.share,
            region,
            noise: PerOutput::noises(&flags(self.noise.as_ref()))?,
            stop,
            test: self
                .test
                .map(|file| crate::read(project.join(file)))
                .transpose()
                .map_err(|error| Error::mismatch("test", error))?,
            id: self.id,
            ignore: self.ignore,
            columns: self.columns,
            embed: flags(self.embed.as_ref()).into_iter().map(located).collect(),
            images: self.images.map(|folder| project.join(folder)),
            interrupt: Default::default(),
            model: self.model.as_deref().map(Into::into).unwrap_or_default(),
            strategy: self.strategy.as_deref().map(Into::into).unwrap_or_default(),
            seed: self.seed,
        })
    }
}

impl Settings {
    /// Reads and checks the settings of the project at `project`, which has this pool or else a space.
    /// `suits` may find fault with them too. Every fault is named with its line.
    pub(crate) fn load(
        project: &Path,
        pool: Option<&Table>,
        suits: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let path = Folder::settings_in(project);
        let text = std::fs::read_to_string(&path).map_err(Error::file(&path))?;
        let fault = |offset: Option<usize>, problem: String| {
            let line = 1 + text.bytes().take(offset.unwrap_or(0)).filter(|&byte| byte == b'\n').count();
            Error::SettingsFile { path: path.clone(), line, problem }
        };
        let keys: Keys = toml::from_str(&text)
            .map_err(|error| fault(error.span().map(|span| span.start), error.message().into()))?;
        let checked = keys.into_settings(project).and_then(|mut settings| {
            // A custom model can be given once the project is open, and telling or exporting needs none.
            match settings.check() {
                Ok(()) | Err(Error::CustomMethod { .. }) => {}
                Err(error) => return Err(error),
            }
            settings.check_source(pool.is_some())?;
            settings.check_test()?;
            if let Some(pool) = pool {
                settings.match_columns(pool)?;
                settings.refuse_answers_among(pool)?;
            }
            crate::terms::Terms::new(&settings, pool)?;
            suits(&settings).map(|()| settings)
        });
        let settings = checked.map_err(|error| match error {
            Error::Setting { key, problem } | Error::Mismatch { key, problem } => {
                let key = if key == "input" { "inputs".into() } else { key.replace('-', "_") };
                let entry = problem.split_once(':').and_then(|(entry, _)| offset(&text, &[&key, entry]));
                fault(entry.or_else(|| offset(&text, &[&key])), format!("{key}: {problem}"))
            }
            other => other,
        })?;
        if let Some(pool) = pool {
            let find = finder(pool);
            for name in settings.columns.keys().filter(|name| find(name).is_none()) {
                pool.require(name)
                    .map_err(|error| fault(offset(&text, &["columns", name]), error.to_string()))?;
            }
        }
        Ok(settings)
    }

    fn refuse_answers_among(&self, pool: &Table) -> Result<()> {
        match self.outputs().into_iter().find(|name| pool.find(name).is_some()) {
            Some(name) => {
                Err(Error::mismatch(self.goal_key(name), format!("\"{name}\" is one of the pool's inputs")))
            }
            None => Ok(()),
        }
    }

    /// The settings as a commented file. `readings` gives the columns' order and their remarks.
    pub(crate) fn to_toml(&self, readings: &[Reading]) -> String {
        let mut text =
            String::from("# This project's settings. Edit them at any time: every answer is kept.\n\n");
        text += &match &self.classify {
            Some(name) => format!(
                "{}# The only classes allowed. Without this list, a new class may appear at any time.\n{}\n\n",
                self.find_to_toml().unwrap_or_else(|| format!(
                    "# The goal: an accurate classifier. This is the name of the answer's column.\n\
                     classify = {}\n\n",
                    name.to_toml_value()
                )),
                optional("classes", list(&self.classes), "[\"yes\", \"no\"]"),
            ),
            None => {
                self.find_to_toml().unwrap_or_default() + &self.numbers_to_toml() + &self.optimum_to_toml()
            }
        };
        text += &match self.stream {
            true => self.stream_to_toml(),
            false => self.cost_to_toml() + &self.rules_to_toml() + &self.tables_to_toml(),
        };
        if self.inputs.is_empty() {
            text += &format!(
                "# The column that names each row. Without it, row_id is the row's position, from 0.\n{}\n\n\
                 # Columns that are shown with each question but hidden from the model.\n{}\n\n",
                optional("id", self.id.as_ref().map(ToTomlValue::to_toml_value), "\"name\""),
                optional("ignore", list(&self.ignore), "[\"notes\"]"),
            );
            text += &self.content_to_toml(readings);
        }
        text += &format!(
            "# Stop asking once the best question's askless_score is below this.\n{}\n\n\
             # `askless init --help` lists the models and strategies. Settings follow the name: \"{}\".\n\
             model = {}\nstrategy = {}\n\n\
             # The same seed and answers give the same questions.\nseed = {}\n\n",
            optional("min_score", self.stop.min_score.map(|score| score.to_toml_value()), "0.001"),
            if self.classify.is_some() { "svm:c=1" } else { "gp:kernel=rbf" },
            self.model.stored().to_toml_value(),
            self.strategy.stored().to_toml_value(),
            self.seed,
        );
        text + &if self.inputs.is_empty() { self.columns_to_toml(readings) } else { self.inputs_to_toml() }
    }

    fn find_to_toml(&self) -> Option<String> {
        let find = self.find.as_ref()?.to_string().to_toml_value();
        Some(format!(
            "# The goal: the rows of a class, or past a value, such as \"pIC50>7\".\nfind = {find}\n\n"
        ))
    }

    fn numbers_to_toml(&self) -> String {
        let thresholds = self
            .threshold
            .iter()
            .filter(|_| self.find.is_none())
            .map(|(name, value)| (name, value.to_toml_value()));
        let region = match &self.region {
            Region::Everywhere => None,
            Region::Inputs(parts) => inline(parts.iter().map(|(name, part)| (name, part.to_toml_value()))),
            Region::Table(_) => Some(Folder::REGION.to_toml_value()),
        };
        let example = if self.inputs.is_empty() { "\"rows.csv\"" } else { "{ x = \"2..3\" }" };
        format!(
            "# The goal: an accurate surrogate of each of these outputs.\n{}\n\n\
             # Another goal: where an output crosses a value.\n{}\n\n\
             # Where the surrogate has to be accurate: parts of the ranges, or a file of rows in this folder.\n{}\n\n\
             # The standard deviation of an answer's error, if it is known. Otherwise it is learned.\n{}\n\n\
             # Stop asking at this error: in the output's units, or a percentage of its standard deviation.\n{}\n\n",
            optional("regress", list(&self.regress), "[\"y\"]"),
            optional("threshold", inline(thresholds), "{ y = 100 }"),
            optional("region", region, example),
            optional("noise", list(&self.noise.texts()), "0.1"),
            optional("target_error", list(&self.stop.target_error.texts()), "\"2%\""),
        )
    }

    fn content_to_toml(&self, readings: &[Reading]) -> String {
        let is_embedded = |reading: &Reading| matches!(reading.role, Role::Text | Role::Image | Role::Pixel);
        let mut text = String::new();
        if !self.embed.is_empty() || readings.iter().any(is_embedded) {
            let embed = optional("embed", list(&self.embed), "\"none\"");
            text += &format!(
                "# Another network for texts or images: a Hugging Face name, a folder, or none.\n{embed}\n\n"
            );
        }
        if let Some(folder) = &self.images {
            let folder = folder.display().to_string().to_toml_value();
            text +=
                &format!("# Where the paths of images start. Change it if they move.\nimages = {folder}\n\n");
        }
        text
    }

    fn inputs_to_toml(&self) -> String {
        let line = |input: &Input| {
            let values = match &input.values {
                Values::Categories(names) => names.to_toml_value(),
                range => range.to_string().to_toml_value(),
            };
            format!("{} = {values}\n", input.name.to_toml_key())
        };
        "# What each input may be: \"0..1\", \"log:1e-5..1\", \"int:1..9\", \"20..80:5\" or [\"a\", \"b\"].\n[inputs]\n"
            .to_owned()
            + &self.inputs.iter().map(line).collect::<String>()
    }

    fn columns_to_toml(&self, readings: &[Reading]) -> String {
        let mut text = String::from(
            "# How each column is read: \"number\", \"category\", \"date\", \"text\", \"molecule\", \"image\",\n\
             # \"pixel\", \"embedding\" or \"ignored\". \
             The role of a column that is not listed is inferred.\n[columns]\n",
        );
        for reading in readings.iter().filter(|reading| !self.ignore.contains(&reading.name)) {
            let inferred = if self.columns.contains_key(&reading.name) { "" } else { "# " };
            let remark = match reading.detail.as_str() {
                "" => String::new(),
                detail => format!("  # {}", detail.replace(char::is_control, " ")),
            };
            text += &format!("{inferred}{} = \"{}\"{remark}\n", reading.name.to_toml_key(), reading.role);
        }
        text
    }
}

pub(super) fn optional(key: &str, value: Option<String>, example: &str) -> String {
    match value {
        Some(value) => format!("{key} = {value}"),
        None => format!("# {key} = {example}"),
    }
}

pub(super) fn list(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| names.to_toml_value())
}

fn inline<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> Option<String> {
    let entries: Vec<_> = entries.map(|(key, value)| format!("{} = {value}", key.to_toml_key())).collect();
    (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
}

/// Where the value of a key, or of a key within a table, starts.
fn offset(text: &str, keys: &[&str]) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let (last, tables) = keys.split_last()?;
    let table = tables.iter().try_fold(root.get_ref(), |table, key| table.get(*key)?.get_ref().as_table())?;
    Some(table.get(*last)?.span().start)
}
