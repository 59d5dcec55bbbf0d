//! A status as the lines that `askless status` prints.

use std::fmt;

use super::{ClassCount, OutputStatus, Recall, Status};
use crate::wording::{counted, grouped, listed, percent};

/// `status` prints this many of the latest rounds, each with at least this many answers.
const SHOWN: (usize, usize) = (6, 10);

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, value: &str| writeln!(formatter, "{label:<10}{value}");
        line("goal", &self.find.as_ref().map_or_else(|| self.goal(), |find| format!("find {find}")))?;
        if let Some(stream) = &self.stream {
            stream.lines().iter().try_for_each(|(label, value)| line(label, value))?;
            line("answered", &grouped(self.answered))?;
        } else if self.inputs.is_empty() {
            line("answered", &format!("{} of {}", grouped(self.answered), counted(self.rows, "row")))?;
        } else {
            line("inputs", &listed(&self.inputs))?;
            line("answered", &grouped(self.answered))?;
        }
        line("pending", &grouped(self.pending))?;
        self.hit_count().map_or(Ok(()), |hits| line("hits", &hits))?;
        for (label, count) in [("skipped", self.skipped), ("failed", self.failed), ("runs", self.runs)] {
            if count > 0 {
                line(label, &grouped(count))?;
            }
        }
        self.spend.iter().try_for_each(|spend| line("spent", &spend.line()))?;
        self.best.iter().try_for_each(|best| line("best", &best.to_string()))?;
        if !self.classes.is_empty() {
            let count = |class: &ClassCount| format!("{} ({})", class.name, grouped(class.answered));
            line("classes", &self.classes.iter().map(count).collect::<Vec<_>>().join(", "))?;
        }
        self.team.iter().flat_map(|team| team.lines()).try_for_each(|(label, value)| line(label, &value))?;
        match (&self.model_error, &self.relies_on) {
            (Some(error), _) => line("model", &format!("{}, which cannot be fitted: {error}", self.model))?,
            (None, Some(relies_on)) => line("model", &format!("{}: {relies_on}", self.model))?,
            (None, None) => line("model", &self.model)?,
        }
        line("strategy", &self.strategy)?;
        self.version_space
            .iter()
            .flat_map(|it| it.lines())
            .try_for_each(|(label, value)| line(label, &value))?;
        self.outputs
            .iter()
            .flat_map(OutputStatus::lines)
            .try_for_each(|(label, value)| line(label, &value))?;
        self.stopping_lines().iter().try_for_each(|(label, value)| line(label, value))?;
        if !self.advice.is_empty() {
            writeln!(formatter, "\n{}", self.advice.join("\n"))?;
        }
        Ok(())
    }
}

impl Status {
    /// The goal, as the flags give it.
    fn goal(&self) -> String {
        let output = |output: &OutputStatus| match output.threshold {
            Some(value) => format!("threshold {}={value}", output.name),
            None => format!("{} {}", output.goal, output.name),
        };
        listed(
            self.classify
                .iter()
                .map(|name| format!("classify {name}"))
                .chain(self.outputs.iter().map(output)),
        )
    }

    fn hit_count(&self) -> Option<String> {
        let found = grouped(self.hits?);
        let Some(Recall { unfound, .. }) = self.recall else { return Some(found) };
        let [unfound, low, high] =
            [unfound.estimate, unfound.low, unfound.high].map(|hits| grouped(hits.round() as usize));
        Some(format!("{found} found, about {unfound} left ({low} to {high})"))
    }

    /// The lines that `status` prints, each with its label.
    fn stopping_lines(&self) -> Vec<(&'static str, String)> {
        let about = |[estimate, low, high]: [f64; 3]| {
            format!("about {} ({} to {})", share(estimate), share(low), share(high))
        };
        let mut lines = Vec::new();
        if let Some(accuracy) = &self.accuracy {
            let basis = accuracy
                .tested_on
                .map_or("estimated".into(), |rows| format!("on {}", counted(rows, "test row")));
            lines.push((
                "accuracy",
                format!("{}, {basis}", about([accuracy.estimate, accuracy.low, accuracy.high])),
            ));
            let mut classes: Vec<_> = accuracy.classes.iter().collect();
            classes.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
            lines.push((
                "by class",
                listed(
                    classes.iter().map(|class| format!("{} ({:.0}%)", class.name, 100.0 * class.estimate)),
                ),
            ));
        }
        lines.extend(self.recall.map(|recall| ("recall", about([recall.estimate, recall.low, recall.high]))));
        lines.extend(self.latest_rounds().map(|rounds| ("matched", rounds)));
        lines.extend(self.forecast.map(|forecast| {
            (
                "forecast",
                format!(
                    "about {} in all, {} more",
                    counted(forecast.total, "answer"),
                    grouped(forecast.more)
                ),
            )
        }));
        lines.extend(self.certificate.iter().map(|certificate| ("certified", certificate.sentence.clone())));
        lines
    }

    /// Small rounds are put together.
    fn latest_rounds(&self) -> Option<String> {
        let mut shown: Vec<(usize, usize)> = Vec::new();
        for round in self.rounds.iter().rev() {
            match shown.last_mut().filter(|(_, predicted)| *predicted < SHOWN.1) {
                Some(last) => *last = (last.0 + round.matched, last.1 + round.predicted),
                None => shown.push((round.matched, round.predicted)),
            }
        }
        let rounds = listed(
            shown.iter().take(SHOWN.0).rev().map(|(matched, predicted)| format!("{matched}/{predicted}")),
        );
        let what =
            if self.classify.is_some() { "were as predicted" } else { "lay in the predicted interval" };
        (!rounds.is_empty()).then(|| format!("{rounds} of the latest answers {what}"))
    }
}

/// A share to a tenth of a per cent, which is never shown as all or nothing unless it is.
pub(super) fn share(value: f64) -> String {
    let tenths = (1000.0 * value).round();
    percent(if value > 0.0 && value < 1.0 { tenths.clamp(1.0, 999.0) } else { tenths } / 1000.0)
}
