//! What `status` says of a version space.

use askless_core::{Bracket, RowId, Survivors};
use askless_data::Role;
use serde::Serialize;

use crate::ids::take;
use crate::learner::Learner;
use crate::wording::{counted, grouped, listed, percent};
use crate::{Result, Values};

/// What is left of the hypotheses that a model started with.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VersionSpace {
    /// How many agree with every answer, if they can be counted.
    pub remaining: Option<usize>,
    /// The names of the likeliest few, if they have names.
    pub names: Vec<String>,
    /// The share of the pool, of the space or of a stream's kept rows on which they disagree.
    pub disputed: f64,
    /// How many answers even the best contradicts. Above 0, none is left, and the model uses the least wrong.
    pub contradicted: usize,
    /// Where a threshold lies: for certain, or with noisy answers at 95%.
    pub threshold: Option<Between>,
}

/// The answered values on either side of a threshold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Between {
    /// The column or the input.
    pub column: String,
    /// The highest value that is below it.
    pub low: Option<String>,
    /// The lowest value that is above it.
    pub high: Option<String>,
}

impl Learner {
    pub(super) fn version_space(&mut self) -> Result<Option<VersionSpace>> {
        let found =
            self.with_classifier(&self.project.ledger().progress(), askless_core::Learner::survivors)?;
        let Some((Survivors { count, names, contradicted, bracket }, disputed)) = found else {
            return Ok(None);
        };
        // Only in a pool are the places of a threshold a finite set.
        let is_finite = !names.is_empty() || !(self.project.is_space() || self.settings.stream);
        let remaining = if contradicted > 0 { Some(0) } else { count.filter(|_| is_finite) };
        let threshold = bracket.map(|bracket| self.between(bracket)).transpose()?.flatten();
        Ok(Some(VersionSpace { remaining, names, disputed, contradicted, threshold }))
    }

    /// A bracket in the user's terms. The features start with the columns of numbers, in their order.
    fn between(&mut self, Bracket { column, below, above }: Bracket) -> Result<Option<Between>> {
        let name = if self.project.is_space() {
            let mut numbers =
                self.settings.inputs.iter().filter(|it| !matches!(it.values, Values::Categories(_)));
            numbers.nth(column).map(|input| input.name.clone())
        } else {
            let encoder = self.encoding()?.encoder;
            let mut numbers =
                encoder.readings().iter().filter(|it| matches!(it.role, Role::Number | Role::Date));
            numbers.nth(column).map(|reading| reading.name.clone())
        };
        let Some(column) = name else { return Ok(None) };
        let value = |row: RowId| {
            let row = take(self.project.pool(), &[row])?;
            Result::Ok(row.text(row.require(&column)?)?.get(0).trim().to_owned())
        };
        Ok(Some(Between { low: below.map(value).transpose()?, high: above.map(value).transpose()?, column }))
    }
}

impl VersionSpace {
    pub(super) fn lines(&self) -> Vec<(&'static str, String)> {
        let count = match self.remaining {
            Some(0) => "no hypothesis; the least wrong".into(),
            Some(1) => "1 hypothesis".into(),
            Some(count) => format!("{} hypotheses", grouped(count)),
            None => "hypotheses".into(),
        };
        let doubt = match self.remaining {
            Some(1) => String::new(),
            None if self.disputed == 0.0 => " that hardly disagree".into(),
            _ if self.disputed == 0.0 => " that agree on every row tried".into(),
            _ => format!(" that disagree on {} of the rows", percent(self.disputed)),
        };
        let names = if self.names.is_empty() { String::new() } else { format!(": {}", listed(&self.names)) };
        let place = |Between { column, low, high }: &Between| match (low, high) {
            (Some(low), Some(high)) => Some(format!("{column} between {low} and {high}")),
            (Some(low), None) => Some(format!("{column} above {low}")),
            (None, high) => high.as_ref().map(|high| format!("{column} below {high}")),
        };
        let threshold = self.threshold.as_ref().and_then(place).map(|place| ("threshold", place));
        [("remaining", format!("{count}{doubt}{names}"))].into_iter().chain(threshold).collect()
    }

    pub(super) fn advice(&self) -> Option<String> {
        match self.contradicted {
            0 if self.disputed == 0.0 && self.remaining.is_some() => Some(
                "The remaining hypotheses agree, so more answers can only show that all are wrong.".into(),
            ),
            0 => None,
            wrong => Some(format!(
                "The answers contradict every hypothesis: the best found disagrees with {}. \
                 Some answers are wrong, or the truth is not among the hypotheses.",
                counted(wrong, "answer")
            )),
        }
    }
}
