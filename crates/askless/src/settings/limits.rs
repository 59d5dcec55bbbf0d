//! The most that a project's settings may list. Each is far above real use, and is checked before any other work.

use super::{Settings, Values};
use crate::replies::MOST_CLASSES;
use crate::wording::grouped;
use crate::{Error, Result};

/// Each output has a model of its own.
pub(crate) const MOST_OUTPUTS: usize = 1000;
const MOST_OBJECTIVES: usize = 32;
const MOST_CONSTRAINTS: usize = 1000;
/// Of one input.
const MOST_CATEGORIES: usize = 1000;

impl Settings {
    pub(super) fn check_limits(&self) -> Result<()> {
        let objectives = self.minimize.len() + self.maximize.len();
        let outputs = objectives + self.regress.len() + self.threshold.len() + self.output.len();
        let categories = self.inputs.iter().map(|input| match &input.values {
            Values::Categories(names) => names.len(),
            _ => 0,
        });
        let limits = [
            ("classes", "classes", self.classes.len(), MOST_CLASSES),
            (
                if self.minimize.is_empty() { "maximize" } else { "minimize" },
                "objectives",
                objectives,
                MOST_OBJECTIVES,
            ),
            (if self.output.is_empty() { "regress" } else { "output" }, "outputs", outputs, MOST_OUTPUTS),
            ("constraint", "constraints", self.constraint.len(), MOST_CONSTRAINTS),
            ("input", "categories", categories.max().unwrap_or(0), MOST_CATEGORIES),
        ];
        let Some((key, what, found, most)) = limits.into_iter().find(|(.., found, most)| found > most) else {
            return Ok(());
        };
        Err(Error::setting(
            key,
            format!("{} {what} are more than the limit of {}", grouped(found), grouped(most)),
        ))
    }
}
