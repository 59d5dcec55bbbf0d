//! Settings read from `askless.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use askless_data::{Role, Table};
use serde::Deserialize;
use toml::de::DeTable;
use toml::{Spanned, Value};

use super::{Fidelity, Input, Objective, PerOutput, Region, Settings, Stop, finder};
use crate::project::Folder;
use crate::{Error, Result};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    classify: Option<String>,
    classes: Option<Value>,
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
    ignore: Option<Value>,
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

/// A table that a setting names: one that `init` has kept, or the user's own file.
fn table(project: &Path, file: &str) -> Result<Table> {
    match file {
        Folder::TEST | Folder::REGION => Ok(askless_data::open_parts(file, &[project.join(file)])?),
        _ => crate::read(project.join(file)),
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
            file => table(project, &flags(file.as_ref()).concat())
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
            classes: flags(self.classes.as_ref()),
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
                .map(|file| table(project, &file))
                .transpose()
                .map_err(|error| Error::mismatch("test", error))?,
            id: self.id,
            ignore: flags(self.ignore.as_ref()),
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
}

/// Where the value of a key, or of a key within a table, starts.
fn offset(text: &str, keys: &[&str]) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let (last, tables) = keys.split_last()?;
    let table = tables.iter().try_fold(root.get_ref(), |table, key| table.get(*key)?.get_ref().as_table())?;
    Some(table.get(*last)?.span().start)
}
