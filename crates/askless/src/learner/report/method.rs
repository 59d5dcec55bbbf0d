//! What a project is for and how it was done, in sentences that a paper could quote.

use crate::learner::{Learner, Status};
use crate::wording::{counted, grouped, listed, percent, rounded, shortened};
use crate::{Aim, Hit, VERSION};

impl Learner {
    fn aims(&self) -> String {
        let aim = |name: &str| match (&self.settings.find, self.settings.aim_of(name)) {
            (Some(find), _) => Some(match find.hit {
                Hit::Class(ref class) => format!("find the rows whose {name} is {class}"),
                Hit::Past { value, above, .. } => {
                    format!(
                        "find the rows whose {name} is {} {}",
                        if above { "above" } else { "below" },
                        shortened(value, 12)
                    )
                }
            }),
            _ if self.settings.classify.is_some() => Some(format!("classify rows by {name}")),
            _ if self.settings.output.iter().any(|further| further == name) => None,
            (_, Aim::Least { .. }) => Some(format!("minimise {name}")),
            (_, Aim::Greatest { .. }) => Some(format!("maximise {name}")),
            _ => Some(match self.settings.threshold_of(name) {
                Some(value) => format!("learn where {name} crosses {}", shortened(value, 12)),
                None => format!("model {name}"),
            }),
        };
        let aims = self.settings.outputs().into_iter().filter_map(aim).collect::<Vec<_>>().join(" and ");
        match &self.settings.constraint[..] {
            [] => aims,
            constraints => format!("{aims}, subject to {}", constraints.join(" and ")),
        }
    }

    /// The line under the title.
    pub(super) fn purpose(&self) -> String {
        format!("The goal is to {}.", self.aims())
    }

    pub(super) fn method(&self, status: &Status) -> String {
        let settings = &self.settings;
        let source = match &status.inputs[..] {
            [] if settings.stream => format!("a stream, of which {} were kept,", counted(status.rows, "row")),
            [] => format!("a pool of {}", counted(status.rows, "row")),
            inputs => format!("a space of {} ({})", counted(inputs.len(), "input"), listed(inputs)),
        };
        let mut text = vec![format!(
            "Active learning with askless {VERSION} (model {}, strategy {}, seed {}) was used on {source} to {}.",
            status.model,
            status.strategy,
            settings.seed,
            self.aims()
        )];
        text.push(self.effort(status));
        if let Some(alpha) = status.team.as_ref().and_then(|team| Some((team, team.alpha?))) {
            let (people, overlap) =
                (counted(alpha.0.labellers.len(), "labeller"), counted(alpha.0.overlap, "row"));
            text.push(format!(
                "The {people} agreed with a Krippendorff's alpha of {:.2} on {overlap} that they shared.",
                alpha.1
            ));
        }
        text.extend(status.relies_on.iter().map(|model| format!("The final model was {model}.")));
        if let Some(accuracy) = &status.accuracy {
            let how = match accuracy.tested_on {
                Some(rows) => format!("measured on {}", counted(rows, "held-out row")),
                None => "estimated from the model's calibrated confidence, without a test set".into(),
            };
            let [estimate, low, high] = [accuracy.estimate, accuracy.low, accuracy.high].map(percent);
            text.push(format!(
                "Its accuracy, {how}, was {estimate} (approximate 95% interval {low} to {high})."
            ));
        }
        if let Some(recall) = status.recall {
            let [estimate, low, high] = [recall.estimate, recall.low, recall.high].map(percent);
            let hits = counted(recall.found, "hit");
            text.push(format!(
                "The search found {hits}, a recall that the model estimated at {estimate} ({low} to {high})."
            ));
        }
        for output in &status.outputs {
            let (Some(model), Some(error)) = (&output.relies_on, output.error) else { continue };
            let how = match settings.test {
                Some(_) => "measured on held-out rows",
                None => "estimated from predictions made before their answers were seen",
            };
            let (name, error) = (&output.name, rounded(error.estimate));
            text.push(format!(
                "The model of {name} was {model}; its root-mean-square error, {how}, was {error}."
            ));
        }
        if let Some(certificate) = &status.certificate {
            let kind = if settings.find.is_some() { "were hits" } else { "had a wrong machine label" };
            text.push(format!(
                "A blinded audit of uniformly drawn rows, with a sequential test that is valid at any stopping time, \
                 showed with {}% confidence that at most {} of the remaining {} {kind}.",
                shortened(100.0 * certificate.confidence, 10),
                grouped(certificate.at_most),
                counted(certificate.rows, "row"),
            ));
        }
        text.extend(status.ending.map(|ending| format!("Asking ended because {ending}.")));
        text.join(" ")
    }

    fn effort(&self, status: &Status) -> String {
        let rounds = counted(self.project.ledger().rounds().len(), "round");
        let levels = status
            .spend
            .iter()
            .filter_map(|it| Some(format!("{} {}", grouped(it.answered), it.fidelity.as_ref()?)));
        let levels = Some(listed(levels)).filter(|levels| !levels.is_empty());
        let levels = levels.map_or(String::new(), |levels| format!(" ({levels})"));
        let lost = [(status.skipped, "skipped"), (status.failed, "failed")].into_iter().filter(|it| it.0 > 0);
        let lost: String =
            lost.map(|(count, how)| format!("; {} {how}", counted(count, "question"))).collect();
        format!("It took {}{levels} in {rounds}{lost}.", counted(status.answered, "answer"))
    }
}
