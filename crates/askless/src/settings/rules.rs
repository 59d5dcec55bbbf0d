//! The stop rules that are one number each, and the tables that they are measured on.

use toml_writer::ToTomlValue;

use super::file::optional;
use super::inputs::{exact, number};
use super::{Region, Settings, Stop};
use crate::project::Folder;
use crate::{Error, Result};

const CONFIDENCE: f64 = 0.95;

impl Stop {
    /// The flags of the rules that [`set`](Self::set) reads.
    pub const KEYS: [&str; 6] = ["budget", "target-accuracy", "stable", "max-error", "recall", "confidence"];

    /// Sets the rule with this flag's name from its text. A share is written `0.02` or `2%`.
    pub fn set(&mut self, key: &'static str, text: &str) -> Result<()> {
        let refusal = |expected: &str| Error::setting(key, format!("\"{text}\" is not {expected}"));
        let rule = match key {
            "budget" => {
                self.budget = Some(text.trim().parse().map_err(|_| refusal("a whole number of answers"))?);
                return Ok(());
            }
            "max-error" => &mut self.max_error,
            "recall" => &mut self.recall,
            "confidence" => &mut self.confidence,
            "target-accuracy" => &mut self.target_accuracy,
            "stable" => &mut self.stable,
            _ => return Err(Error::setting(key, "there is no such stop rule")),
        };
        // An exponent moves the point exactly, where dividing by 100 would round.
        let share =
            text.trim().strip_suffix('%').map_or(text.into(), |percent| format!("{}e-2", percent.trim()));
        *rule = Some(number(&share).ok_or_else(|| refusal("a share, such as 0.95 or 2%"))?);
        Ok(())
    }

    /// The confidence that a certificate is to have.
    pub(crate) fn confidence(&self) -> f64 {
        self.confidence.unwrap_or(CONFIDENCE)
    }

    pub(super) fn check_rules(&self, settings: &Settings) -> Result<()> {
        let classifies = settings.classify.is_some() && settings.find.is_none();
        let certifies = self.max_error.or(self.recall).is_some();
        let shares = [
            ("max-error", self.max_error, 0.0, classifies, "classify"),
            ("recall", self.recall, 0.0, settings.find.is_some(), "find"),
            ("confidence", self.confidence, 0.5, certifies, "max-error or recall"),
            ("target-accuracy", self.target_accuracy, 0.0, classifies, "classify"),
            ("stable", self.stable, 0.0, classifies, "classify"),
        ];
        for (key, share, least, suits, goal) in shares {
            let problem = match share {
                Some(_) if !suits => format!("it goes with {goal}"),
                Some(share) if !(share > least && share < 1.0) => {
                    format!(
                        "{} is not above {least} and below 1; a percentage needs its % sign",
                        exact(share)
                    )
                }
                _ => continue,
            };
            return Err(Error::setting(key, problem));
        }
        match self.budget {
            Some(0) => Err(Error::setting("budget", "it must be at least 1")),
            _ => Ok(()),
        }
    }
}

impl Settings {
    /// The rules that suit the goal as lines of `askless.toml`, with an example for each that is not set.
    pub(super) fn rules_to_toml(&self) -> String {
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
    pub(super) fn tables_to_toml(&self) -> String {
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

    /// Checks that a test table has rows and the answer's columns.
    pub(crate) fn check_test(&self) -> Result<()> {
        let Some(test) = &self.test else { return Ok(()) };
        if test.rows() == 0 {
            return Err(Error::NoRows { table: test.source().into() });
        }
        let lacks = |name| test.require(name).map(drop).map_err(|error| Error::mismatch("test", error));
        self.outputs().into_iter().try_for_each(lacks)
    }
}
