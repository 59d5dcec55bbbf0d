//! Who has labelled what, and how well they agree.

use std::collections::BTreeSet;

use askless_core::{RowId, agreement};
use serde::Serialize;
use utoipa::ToSchema;

use crate::learner::Learner;
use crate::project::{Ledger, Standing, Verdict};
use crate::wording::{counted, grouped, listed};

/// What named labellers have done at a [`Desk`](crate::Desk).
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Teamwork {
    /// Everyone who has labelled, by name.
    pub labellers: Vec<Labeller>,
    /// Rows that two or more of them have answered.
    pub overlap: usize,
    /// Krippendorff's alpha on those rows: 1 is full agreement and 0 is chance. Of several outputs, the lowest.
    pub alpha: Option<f64>,
    /// Rows on which they differ, and which nobody has settled.
    pub disagreements: usize,
    /// Rows that wait for a second opinion.
    pub awaiting: usize,
}

/// One person's share of the work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Labeller {
    /// The name that they gave.
    pub name: String,
    /// Rows that they have answered or skipped.
    pub rows: usize,
}

impl Teamwork {
    /// The lines that `status` prints, each with its label.
    pub(in crate::learner) fn lines(&self) -> Vec<(&'static str, String)> {
        let share = |labeller: &Labeller| format!("{} ({})", labeller.name, grouped(labeller.rows));
        let mut lines = vec![("labellers", listed(self.labellers.iter().map(share)))];
        if self.overlap + self.disagreements > 0 {
            let alpha = self.alpha.map_or("not known yet".into(), |alpha| format!("{alpha:.2}"));
            let (rows, open) = (counted(self.overlap, "row"), counted(self.disagreements, "disagreement"));
            lines.push(("agreement", format!("alpha {alpha} on {rows}; {open} to settle")));
        }
        lines
    }
}

impl Learner {
    /// `None` until a named labeller has answered.
    pub(in crate::learner) fn teamwork(&self) -> Option<Teamwork> {
        let ledger = self.project.ledger();
        let team = ledger.team();
        let answers = |row: &RowId| -> Vec<&Verdict> {
            let opinions = team.voices[row].opinions.iter().map(|opinion| &opinion.answer);
            opinions.filter(|answer| answer.is_answer()).collect()
        };
        let units: Vec<_> = team.shared.iter().map(answers).filter(|unit| unit.len() > 1).collect();
        let labeller = |(name, &rows): (&String, _)| Labeller { name: name.clone(), rows };
        (!team.labellers.is_empty()).then(|| Teamwork {
            labellers: team.labellers.iter().map(labeller).collect(),
            overlap: units.len(),
            alpha: alpha(&units),
            disagreements: disputed(ledger).count(),
            awaiting: team.doubled.len(),
        })
    }
}

fn alpha(units: &[Vec<&Verdict>]) -> Option<f64> {
    fn each<'a, T>(units: &[Vec<&'a Verdict>], value: impl Fn(&'a Verdict) -> Option<T>) -> Vec<Vec<T>> {
        units.iter().map(|unit| unit.iter().copied().filter_map(&value).collect()).collect()
    }
    let numbers = each(units, |answer| if let Verdict::Numbers(all) = answer { Some(all) } else { None });
    let outputs: BTreeSet<&String> = numbers.iter().flatten().flat_map(|numbers| numbers.keys()).collect();
    let of_output = |output: &String| {
        let values =
            numbers.iter().map(|unit| unit.iter().filter_map(|all| all.get(output).copied()).collect());
        agreement::of_numbers(&values.collect::<Vec<_>>())
    };
    let classes = each(units, |answer| if let Verdict::Class(class) = answer { Some(class) } else { None });
    agreement::of_classes(&classes).or_else(|| outputs.into_iter().filter_map(of_output).reduce(f64::min))
}

/// How a row stands, unless it is pending or has not been asked.
pub(super) fn in_force(ledger: &Ledger, row: RowId) -> Option<Verdict> {
    Some(match (ledger.standing(row)?, ledger.class_of(row)) {
        (Standing::Pending { .. }, _) => return None,
        (Standing::Skipped, _) => Verdict::Skipped,
        (Standing::Failed { .. }, _) => Verdict::Failed,
        (Standing::Answered { .. }, Some(class)) => Verdict::Class(class.into()),
        (Standing::Answered { .. }, None) => Verdict::Numbers(
            ledger.answer(row)?.measurements.iter().map(|each| (each.output.clone(), each.value)).collect(),
        ),
    })
}

/// Whether `answer` says anything that `standing` does not.
pub(super) fn differs(answer: &Verdict, standing: &Verdict) -> bool {
    match (answer, standing) {
        (Verdict::Numbers(new), Verdict::Numbers(old)) => {
            new.iter().any(|(name, x)| old.get(name) != Some(x))
        }
        _ => answer != standing,
    }
}

pub(super) fn is_disputed(ledger: &Ledger, row: RowId) -> bool {
    let open = ledger.team().voices.get(&row).filter(|voices| !voices.settled);
    open.zip(in_force(ledger, row)).is_some_and(|(voices, standing)| {
        voices
            .opinions
            .iter()
            .any(|opinion| opinion.answer.is_answer() && differs(&opinion.answer, &standing))
    })
}

/// The rows on which someone differs from the answer in force, and which nobody has settled since.
pub(super) fn disputed(ledger: &Ledger) -> impl Iterator<Item = RowId> {
    ledger.team().shared.iter().copied().filter(|&row| is_disputed(ledger, row))
}
