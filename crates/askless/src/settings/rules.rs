//! The stop rules that are one number each, and the tables that they are measured on.

use super::inputs::{exact, number};
use super::{Settings, Stop};
use crate::{Error, Result};

pub(super) const CONFIDENCE: f64 = 0.95;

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
            // askless.toml could not hold every larger number.
            Some(budget) if budget > askless_data::limits::ROWS => {
                Err(Error::setting("budget", format!("{budget} is more than a project can have rows")))
            }
            _ => Ok(()),
        }
    }
}

impl Settings {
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
