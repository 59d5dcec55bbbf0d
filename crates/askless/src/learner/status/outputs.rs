//! What `status` says of each output of a surrogate.

use askless_core::regression::Assessment;
use serde::Serialize;

use crate::Result;
use crate::learner::Learner;
use crate::wording::{aligned, listed, percent, rounded};

/// How well one output is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OutputStatus {
    /// The output.
    pub name: String,
    /// The flag that names it: `regress`, `threshold`, `minimize`, `maximize`, `find` or `output`.
    pub goal: &'static str,
    /// Rows with an answer for it.
    pub answered: usize,
    /// What its model relies on, in plain words, once there is one.
    pub relies_on: Option<String>,
    /// The error to expect of a prediction, once there are answers enough to say.
    pub error: Option<EstimatedError>,
    /// The standard deviation of an answer's own error.
    pub noise: Option<f64>,
    /// The value whose crossing is being learned.
    pub threshold: Option<f64>,
    /// The share of the region of interest that lies above the threshold.
    pub above: Option<f64>,
    /// The share that is expected to be put on the wrong side of it.
    pub misjudged: Option<f64>,
    /// How much each input of a space, or column of a pool, matters.
    pub sobol: Vec<Sobol>,
    /// The ids of answers so far from all others that the model leaves them out.
    pub wild: Vec<String>,
}

/// The root-mean-square error of predictions over the region of interest, in the output's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct EstimatedError {
    /// The best guess.
    pub estimate: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end of its interval.
    pub high: f64,
    /// The best guess as a share of the output's standard deviation.
    pub relative: f64,
}

/// An input's Sobol indices: shares of the variance of the predicted output.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sobol {
    /// The input.
    pub input: String,
    /// The share that it explains alone.
    pub first_order: f64,
    /// The share that it has any part in.
    pub total: f64,
}

impl Learner {
    /// Each output with its count of answers alone.
    pub(super) fn counted_outputs(&self) -> Vec<OutputStatus> {
        let answers = self.project.ledger().answers();
        let output = |name: &str| OutputStatus {
            name: name.into(),
            goal: self.settings.goal_key(name),
            answered: answers.iter().filter(|answer| answer.measurement(name).is_some()).count(),
            threshold: self.settings.threshold_of(name),
            ..OutputStatus::default()
        };
        self.settings.outputs().into_iter().filter(|_| self.settings.classify.is_none()).map(output).collect()
    }

    /// Each output with what the model makes of it, apart from its Sobol indices.
    fn assessed_outputs(&mut self) -> Result<Vec<OutputStatus>> {
        let mut outputs = self.counted_outputs();
        let rows: Vec<_> = self.placed_answers().map(|(_, answered, _)| answered.row).collect();
        for (output, assessment) in outputs.iter_mut().zip(self.assess()?) {
            let Some(Assessment { relies_on, error, noise, wild, level, .. }) = assessment else { continue };
            (output.relies_on, output.noise) = (Some(relies_on), Some(noise));
            output.error = error.map(|error| EstimatedError {
                estimate: error.estimate,
                low: error.low,
                high: error.high,
                relative: error.relative,
            });
            (output.above, output.misjudged) = level.map(|level| (level.above, level.misjudged)).unzip();
            output.wild = self.ids()?.of(&wild.iter().map(|&at| rows[at]).collect::<Vec<_>>())?;
        }
        Ok(outputs)
    }

    /// Each output with all that is known of it.
    pub(super) fn explained_outputs(&mut self) -> Result<Vec<OutputStatus>> {
        let mut outputs = self.assessed_outputs()?;
        // With too few answers to judge the error, the indices would be the prior's.
        if outputs.iter().any(|output| output.error.is_some()) {
            for (output, sobol) in outputs.iter_mut().zip(self.sobol()?) {
                output.sobol.extend(sobol.into_iter().filter(|_| output.error.is_some()));
            }
        }
        Ok(outputs)
    }
}

impl OutputStatus {
    /// The lines that `status` prints, each with its label.
    pub(super) fn lines(&self) -> Vec<(&'static str, String)> {
        let Some(relies_on) = &self.relies_on else { return Vec::new() };
        let error = self.error.map_or("not known yet".into(), |error| {
            let [estimate, low, high] = [error.estimate, error.low, error.high].map(rounded);
            format!(
                "about {estimate} ({low} to {high}), {} of its standard deviation",
                percent(error.relative)
            )
        });
        let mut lines = vec![("output", format!("{}: {relies_on}", self.name)), ("error", error)];
        lines.extend(self.noise.map(|noise| ("noise", rounded(noise))));
        if let (Some(threshold), Some(above), Some(misjudged)) = (self.threshold, self.above, self.misjudged)
        {
            let (above, misjudged) = (percent(above), percent(misjudged));
            lines.push((
                "threshold",
                format!("{above} lies above {threshold}; about {misjudged} is misjudged"),
            ));
        }
        let mut ranked: Vec<&Sobol> = self.sobol.iter().collect();
        ranked.sort_by(|a, b| b.total.total_cmp(&a.total));
        let cells = |index: &&Sobol| {
            let [alone, total] =
                [index.first_order, index.total].map(|share| format!("{:3.0}%", 100.0 * share.abs()));
            vec![index.input.clone(), format!("{alone} alone"), format!("{total} in all")]
        };
        let table = aligned(&ranked.iter().map(cells).collect::<Vec<_>>());
        lines.extend(table.lines().map(|line| ("sobol", line.into())));
        lines
    }

    pub(super) fn advice(&self) -> Option<String> {
        let name = &self.name;
        if self.answered == 0 {
            Some(format!("There are no answers for {name} yet, so it has no model."))
        } else if !self.wild.is_empty() {
            Some(format!(
                "Check {name} in row {}: a value so far from the others is left out of the model. \
                 Tell the row again to correct it.",
                listed(&self.wild)
            ))
        } else if self.error.is_some_and(|error| error.relative >= 1.0) {
            Some(format!(
                "So far the model of {name} is no better than guessing its mean. It may need more answers, or \
                 {name} may not depend on the inputs."
            ))
        } else {
            None
        }
    }
}
