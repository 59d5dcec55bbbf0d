//! The flags that become a project's settings.

use std::path::{Path, PathBuf};

use askless::wording::aligned;
use askless::{Error, Fidelity, Files, Objective, PerOutput, Region, Role, Settings, Stop, catalogue};
use clap::{ArgGroup, Args};
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};

/// The settings that `init` and `simulate` share.
#[derive(Args)]
#[command(group(ArgGroup::new("wanted").args(["classify", "find", "regress", "minimize", "maximize", "value", "threshold"]).required(true).multiple(true)))]
pub struct Goal {
    /// The goal: an accurate classifier. NAME is the answer's column
    #[arg(long, value_name = "NAME")]
    classify: Option<String>,
    /// The goal: the rows of a class, or past a value, such as 'pIC50>7'
    #[arg(long, value_name = "NAME=CLASS")]
    find: Option<String>,
    /// The goal: an accurate surrogate of this output (repeatable)
    #[arg(long, value_name = "NAME")]
    regress: Vec<String>,
    /// The goal: the least value of this output; with several, their Pareto front. 'NAME<18' gives the worst value of interest (repeatable)
    #[arg(long, alias = "minimise", value_name = "NAME")]
    minimize: Vec<String>,
    /// The goal: the greatest value of this output, also written 'NAME>50' (repeatable)
    #[arg(long, alias = "maximise", value_name = "NAME")]
    maximize: Vec<String>,
    /// The goal: where this output crosses this value (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = threshold)]
    threshold: Vec<(String, f64)>,
    /// What the inputs or outputs must satisfy, such as 'a + b <= 8', 'a + b + c = 1' or 'stress <= 250' (repeatable)
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    constraint: Vec<String>,
    /// Ways of answering, each with its cost, which may be a formula. The last is the truth
    #[arg(long, value_name = "coarse=1,fine=10")]
    fidelity: Vec<String>,
    /// What an answer costs: a formula of the inputs or columns; or, to be learned, a number in the answer or time
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    cost: Option<String>,
    /// What an answer is worth, such as '100 * max(0, best - drag)'; questions then maximise that less their cost
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    value: Option<String>,
    /// The only classes allowed [default: any, at any time]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Vec<String>,
    /// The column that names each row [default: row_id, the row's position from 0]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// Hide a column from the model (repeatable)
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Read a column as number, category, date, text, molecule, image or embedding (repeatable)
    #[arg(long = "column", value_name = "COLUMN=ROLE", value_parser = column_role)]
    columns: Vec<(String, Role)>,
    /// The network that embeds texts or images: a Hugging Face name, a folder, or none to download nothing (repeatable)
    #[arg(long, value_name = "MODEL")]
    embed: Vec<String>,
    /// Where a column's paths of images start [default: the table's folder, or the current one]
    #[arg(long, value_name = "FOLDER")]
    images: Option<PathBuf>,
    /// Where a surrogate has to be accurate: x=2..3, x=normal:2.5,0.1 or alloy=a,b (repeatable), or a FILE of rows
    #[arg(long, value_name = "NAME=PART")]
    region: Vec<String>,
    /// The standard deviation of an answer's error; 0 for an exact simulator. NAME may be a fidelity [default: learned]
    #[arg(long, value_name = "[NAME=]SD")]
    noise: Vec<String>,
    /// The model, with any settings after a colon
    #[arg(long, default_value = "auto")]
    model: String,
    /// Decides every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Goal {
    pub fn into_settings(self, files: Files) -> askless::Result<Settings> {
        let mut settings = Settings::default();
        (settings.classify, settings.regress, settings.threshold) =
            (self.classify, self.regress, self.threshold);
        settings.minimize =
            self.minimize.iter().map(|text| Objective::least(text)).collect::<Result<_, _>>()?;
        settings.maximize =
            self.maximize.iter().map(|text| Objective::greatest(text)).collect::<Result<_, _>>()?;
        if !self.fidelity.is_empty() {
            settings.fidelity = Fidelity::levels(&self.fidelity.join(","))?;
        }
        settings.constraint = self.constraint;
        (settings.cost, settings.value) =
            (self.cost.as_deref().map(Into::into), self.value.as_deref().map(Into::into));
        settings.region = region(&self.region, files)?;
        settings.noise = PerOutput::noises(&self.noise)?;
        settings.find = self.find.as_deref().map(str::parse).transpose()?;
        settings.classes = self.classes;
        settings.id = self.id;
        settings.ignore = self.ignore;
        settings.columns = self.columns.into_iter().collect();
        (settings.embed, settings.images) = (self.embed, self.images);
        settings.model = self.model.as_str().into();
        settings.seed = self.seed;
        Ok(settings)
    }
}

/// The stop rules that `init` keeps and `run` may replace.
#[derive(Args)]
pub struct StopRules {
    /// Stop at this error: in the output's units, or a percentage of its standard deviation, such as 2%
    #[arg(long, value_name = "[NAME=]ERROR")]
    target_error: Vec<String>,
    /// Stop once the best question's askless_score is below this
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    min_score: Option<f64>,
    /// Stop once even the low end of the accuracy's interval is this high, such as 0.9
    #[arg(long, value_name = "SHARE")]
    target_accuracy: Option<String>,
    /// Stop once the latest two fifths of the answers have changed at most this share of the predictions
    #[arg(long, value_name = "SHARE")]
    stable: Option<String>,
}

impl StopRules {
    pub fn into_rules(self) -> askless::Result<Stop> {
        let mut stop = Stop::default();
        (stop.target_error, stop.min_score) = (PerOutput::target_errors(&self.target_error)?, self.min_score);
        for (key, text) in [("target-accuracy", self.target_accuracy), ("stable", self.stable)] {
            text.map(|text| stop.set(key, &text)).transpose()?;
        }
        Ok(stop)
    }
}

fn region(flags: &[String], files: Files) -> askless::Result<Region> {
    let part = |flag: &String| {
        let problem = "give one file, or parts such as x=2..3".into();
        let (name, part) = flag.split_once('=').ok_or(Error::Setting { key: "region", problem })?;
        Ok((name.into(), part.into()))
    };
    match flags {
        [] => Ok(Region::Everywhere),
        [file] if !file.contains('=') || Path::new(file).is_file() => {
            files.read(file.as_ref(), None).map(Region::Table)
        }
        _ => flags.iter().map(part).collect::<askless::Result<_>>().map(Region::Inputs),
    }
}

fn threshold(text: &str) -> Result<(String, f64), &'static str> {
    let parts =
        text.rsplit_once('=').and_then(|(name, value)| Some((name.into(), value.trim().parse().ok()?)));
    parts.ok_or("write it as NAME=VALUE, such as stress=250")
}

fn column_role(text: &str) -> Result<(String, Role), String> {
    let (column, role) = text.rsplit_once('=').ok_or("write it as COLUMN=ROLE, such as zip=category")?;
    let role =
        Role::deserialize(StrDeserializer::<ValueError>::new(role)).map_err(|error| error.to_string())?;
    Ok((column.into(), role))
}

/// The catalogue, as help.
pub fn methods() -> String {
    let section = |title: &str, entries: Vec<catalogue::Entry>| {
        let mut lines = Vec::new();
        for entry in entries {
            lines.push(vec![format!("  {}", entry.name), entry.summary.into()]);
            if !entry.settings.is_empty() {
                lines.push(vec![String::new(), format!("  settings: {}", entry.settings)]);
            }
        }
        format!("{title}\n{}", aligned(&lines))
    };
    [
        section("Models of classes (--model svm:c=1,gamma=0.02):", catalogue::models().collect()),
        section(
            "Version spaces of two classes (--model threshold --classes low,high):",
            catalogue::version_spaces().collect(),
        ),
        section("Strategies that score each row (--strategy margin):", catalogue::scores().collect()),
        section("Strategies that choose a set (--strategy random):", catalogue::batchers().collect()),
        section("Models of numbers (--model gp:kernel=rbf):", catalogue::regression_models().collect()),
        section(
            "Strategies for numbers (--strategy variance):",
            catalogue::regression_strategies().collect(),
        ),
        section(
            "Gates of a stream, which any score may feed (--strategy entropy/split):",
            catalogue::gates().collect(),
        ),
        "A score may guide a set (margin/herding), and strategies mix by share (margin@0.8+random@0.2)."
            .into(),
    ]
    .join("\n")
}
