//! Settings written as `askless.toml`, with a remark and an example for each that suits the goal.

use askless_data::{Reading, Role};
use toml_writer::{ToTomlKey, ToTomlValue};

use super::rules::CONFIDENCE;
use super::{Function, Input, Objective, Region, Settings, Values};
use crate::project::Folder;

impl Settings {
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
        if !self.stream {
            let least =
                optional("min_score", self.stop.min_score.map(|score| score.to_toml_value()), "0.001");
            text +=
                &format!("# Stop asking once the best question's askless_score is below this.\n{least}\n\n");
        }
        text += &format!(
            "# `askless init --help` lists the models and strategies. Settings follow the name: \"{}\".\n\
             model = {}\nstrategy = {}\n\n\
             # The same seed and answers give the same questions.\nseed = {}\n\n",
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

    fn optimum_to_toml(&self) -> String {
        let written = |objectives: &[Objective], sign| {
            list(&objectives.iter().map(|each| each.written(sign)).collect::<Vec<_>>())
        };
        let levels: Vec<String> =
            self.fidelity.iter().map(|level| format!("{}={}", level.name, level.cost)).collect();
        format!(
            "# Other goals: the least or greatest value of an output or, with several, their Pareto front.\n{}\n{}\n\n\
             # Further outputs, which are recorded and may be constrained.\n{}\n\n\
             # What the inputs, or the outputs, must satisfy.\n{}\n\n\
             # Ways of answering, each with its cost. The last is the truth.\n{}\n\n\
             # What an answer is worth, in the units of its cost.\n{}\n\n",
            optional("minimize", written(&self.minimize, '<'), "[\"y\", \"price<18\"]"),
            optional("maximize", written(&self.maximize, '>'), "[\"y\"]"),
            optional("output", list(&self.output), "[\"stress\"]"),
            optional("constraint", list(&self.constraint), "[\"a + b <= 8\", \"stress <= 250\"]"),
            optional("fidelity", list(&levels), "[\"coarse=1\", \"fine=10\"]"),
            optional("value", stored(self.value.as_ref()), "\"100 * max(0, best - y)\""),
        )
    }

    fn cost_to_toml(&self) -> String {
        format!(
            "# What an answer costs: a formula of the inputs or columns, a number that the answer reports, or \"time\".\n{}\n\n",
            optional("cost", stored(self.cost.as_ref()), "\"time\"")
        )
    }

    /// The rules that suit the goal as lines of `askless.toml`, with an example for each that is not set.
    fn rules_to_toml(&self) -> String {
        let (stop, finds) = (&self.stop, self.find.is_some());
        let classifies = self.classify.is_some() && !finds;
        #[rustfmt::skip]
        let rules = [
            (classifies, "max_error", stop.max_error, 0.02, "Label every row, with a proof that at most this share of the machine's labels are wrong."),
            (finds, "recall", stop.recall, 0.95, "Stop with a proof that this share of the hits has been found."),
            (classifies || finds, "confidence", stop.confidence, CONFIDENCE, "How sure that proof is. Once its audit has begun, this can only be raised."),
            (classifies, "target_accuracy", stop.target_accuracy, 0.9, "Stop asking once even the low end of the accuracy's interval is this high."),
            (classifies, "stable", stop.stable, 0.01, "Stop asking once the latest answers change no more than this share of the predictions."),
            (true, "budget", stop.budget.map(|budget| budget as f64), 200.0, "Stop asking at this many answers."),
        ];
        let entry = |(_, key, value, example, remark): (bool, &str, Option<f64>, f64, &str)| {
            format!(
                "# {remark}\n{}{key} = {}\n\n",
                if value.is_some() { "" } else { "# " },
                value.unwrap_or(example)
            )
        };
        rules.into_iter().filter(|(suits, ..)| *suits).map(entry).collect()
    }

    /// The lines that name the test table and a classifier's rows to be predicted.
    fn tables_to_toml(&self) -> String {
        let file = |name: &str, is_set: bool| is_set.then(|| name.to_toml_value());
        let test = optional("test", file(Folder::TEST, self.test.is_some()), "\"test.csv\"");
        let mut text = format!(
            "# A file in this folder, of rows with their answers, on which to measure the model.\n{test}\n\n"
        );
        if self.classify.is_some() {
            let rows = optional(
                "for",
                file(Folder::REGION, matches!(self.region, Region::Table(_))),
                "\"rows.csv\"",
            );
            text += &format!(
                "# A file of the rows that must be predicted, at which the questions then aim.\n{rows}\n\n"
            );
        }
        text
    }

    fn stream_to_toml(&self) -> String {
        format!(
            "# Rows come from `askless stream`, which asks about this share of them.\nstream = true\nshare = {}\n\n",
            self.share().to_toml_value()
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

fn optional(key: &str, value: Option<String>, example: &str) -> String {
    match value {
        Some(value) => format!("{key} = {value}"),
        None => format!("# {key} = {example}"),
    }
}

fn list(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| names.to_toml_value())
}

fn inline<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> Option<String> {
    let entries: Vec<_> = entries.map(|(key, value)| format!("{} = {value}", key.to_toml_key())).collect();
    (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
}

fn stored(function: Option<&Function>) -> Option<String> {
    function.map(|function| function.stored().to_toml_value())
}
