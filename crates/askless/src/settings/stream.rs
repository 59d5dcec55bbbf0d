//! The settings of a stream.

use askless_core::catalogue;
use askless_core::stream::{Method, Rule};

use super::{Region, Settings, Stop, exact, for_numbers, pair};
use crate::names::ROW_ID;
use crate::{Error, Result, Strategy};

/// The share of a stream's rows that is asked, unless another is set.
const SHARE: f64 = 0.1;

impl Settings {
    /// The share of a stream's rows that may be asked.
    pub fn share(&self) -> f64 {
        self.share.unwrap_or(SHARE)
    }

    /// Refuses what a stream cannot do, and names its rows by `row_id` unless they have another id.
    pub(super) fn check_stream(&mut self) -> Result<()> {
        match self.share {
            Some(_) if !self.stream => return Err(Error::setting("share", "it goes with stream")),
            Some(share) if !(0.0..=1.0).contains(&share) => {
                return Err(Error::setting("share", format!("{} is not between 0 and 1", exact(share))));
            }
            _ if !self.stream => return Ok(()),
            _ => {}
        }
        let Stop { target_error, min_score, budget, target_accuracy, stable, max_error, .. } = &self.stop;
        let of_others = [
            ("input", !self.inputs.is_empty()),
            ("find", self.find.is_some()),
            ("minimize", !self.minimize.is_empty()),
            ("maximize", !self.maximize.is_empty()),
            ("constraint", !self.constraint.is_empty()),
            ("fidelity", !self.fidelity.is_empty()),
            ("cost", self.cost.is_some()),
            ("value", self.value.is_some()),
            ("region", !matches!(self.region, Region::Everywhere)),
            ("test", self.test.is_some()),
            ("target-error", !target_error.texts().is_empty()),
            ("min-score", min_score.is_some()),
            ("budget", budget.is_some()),
            ("target-accuracy", target_accuracy.is_some()),
            ("stable", stable.is_some()),
            ("max-error", max_error.is_some()),
        ];
        if let Some((key, _)) = of_others.into_iter().find(|(_, given)| *given) {
            return Err(Error::setting(key, "it does not go with a stream"));
        }
        self.id.get_or_insert_with(|| ROW_ID.into());
        Ok(())
    }

    /// The gate of a stream, and the strategy that stands for its score if it is not the margin.
    pub(crate) fn gate(&self) -> Result<(Rule, Option<Strategy>)> {
        if self.strategy.is_custom() || self.strategy.is_absent() {
            return Ok((Rule::Auto, Some(self.strategy.clone())));
        }
        let name = self.strategy.to_string();
        let (rule, score) = catalogue::gate(&name).map_err(|error| Error::setting("strategy", error))?;
        Ok((rule, score.or(rule.usual_score()).map(Into::into)))
    }

    /// The strategy with which the model is paired: in a stream, the gate's score.
    pub(crate) fn scoring(&self, strategy: &Strategy) -> Result<Strategy> {
        Ok(if self.stream { self.gate()?.1.unwrap_or_default() } else { strategy.clone() })
    }

    /// The model and the score of a stream of classes.
    pub(crate) fn stream_method(&self) -> Result<Method> {
        let score = self.gate()?.1;
        let (estimator, strategy) = pair(&self.model, &score.clone().unwrap_or_default())?;
        Ok(Method::new(estimator, score.map(|_| &strategy)))
    }

    /// A stream of numbers has one score, the doubt in its prediction.
    pub(super) fn check_gate_for_numbers(&self) -> Result<()> {
        if self.gate()?.1.is_some() {
            let problem =
                "for numbers it is auto, random, fixed, variable, split or selective, with no score";
            return Err(Error::setting("strategy", problem));
        }
        for_numbers(&self.model, &Strategy::default()).map(drop)
    }
}
