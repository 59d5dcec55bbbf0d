//! The flags of `init` that say what the project must end with.

use std::path::PathBuf;

use askless::{Files, Region, Settings};
use clap::Args;

use crate::output::Outcome;
use crate::verbs::read;

#[derive(Args)]
pub struct Finish {
    /// With --classify: label every row, and prove that at most this share of the machine's labels are wrong
    #[arg(long, value_name = "SHARE")]
    max_error: Option<String>,
    /// With --find: stop with a proof that this share of the hits has been found
    #[arg(long, value_name = "SHARE")]
    recall: Option<String>,
    /// How sure those proofs are [default: 0.95]
    #[arg(long, value_name = "SHARE")]
    confidence: Option<String>,
    /// Stop at this many answers
    #[arg(long, value_name = "N")]
    budget: Option<String>,
    /// Rows with their answers on which to measure the model, in place of an estimate
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The very rows that must be predicted, at which the questions and the model then aim
    #[arg(long = "for", value_name = "FILE", conflicts_with = "region")]
    targets: Option<PathBuf>,
}

impl Finish {
    pub fn add_to(self, settings: &mut Settings, files: Files) -> Outcome {
        let rules = [
            ("max-error", self.max_error),
            ("recall", self.recall),
            ("confidence", self.confidence),
            ("budget", self.budget),
        ];
        for (key, text) in rules {
            text.map(|text| settings.stop.set(key, &text)).transpose()?;
        }
        settings.check()?;
        settings.test = self.test.map(|file| read(files, settings, &file)).transpose()?;
        if let Some(file) = self.targets {
            settings.region = Region::Table(read(files, settings, &file)?);
        }
        Ok(())
    }
}
