//! What a labeller's word does to a row.
//!
//! The first answer is in force, and its giver may change it. Anyone else's is a second opinion, however
//! it came about, so an answer that arrives after its lease has passed on is kept and overwrites nothing.

use std::collections::HashSet;

use askless_core::RowId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::naming::{offered, spelled};
use super::refusal::{self, Refusal};
use super::teamwork::{differs, in_force, is_disputed};
use crate::learner::locate::OUTDATED;
use crate::project::{Act, Deed, Entry, Event, Ledger, Measurement, Verdict};
use crate::wording::listed;
use crate::{Error, Learner, Result, Settings};

/// What a labeller says of the row with this id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// The row's id.
    pub id: String,
    /// A class, numbers, `skipped` or `failed`.
    pub answer: Verdict,
}

/// What became of an [`Answer`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It is the row's first, and is in force.
    Recorded,
    /// It replaced the answer in force.
    Corrected,
    /// It is kept beside the answer in force.
    SecondOpinion,
    /// The answer in force was confirmed, which settles any disagreement.
    Confirmed,
    /// It had been said before.
    Unchanged,
}

/// How answers are meant.
#[derive(Clone, Copy)]
pub(super) enum Standpoint {
    /// As one labeller's own. This share of first answers is to have a second opinion.
    Own { overlap: f64 },
    /// As the last word, whoever answered before.
    Final,
}

impl Learner {
    /// Records a labeller's answers as one act: all of them, or none.
    pub(super) fn hear(
        &mut self,
        labeller: &str,
        answers: &[Answer],
        how: Standpoint,
    ) -> Result<Vec<Effect>> {
        let mut seen = HashSet::new();
        let mut row = |Answer { id, answer }: &Answer| match self.row_named(id)? {
            row if !seen.insert(row) => Err(Refusal::Repeated { id: id.clone() }.into()),
            row if answer.is_answer() && self.place(row).is_none() => Err(self.wrong_standing(row, OUTDATED)),
            row => Ok(row),
        };
        let rows = answers.iter().map(&mut row).collect::<Result<Vec<_>>>()?;
        let settings = &self.settings;
        self.project.record(|ledger| {
            let (mut events, mut effects, mut new) = (Vec::new(), Vec::new(), Vec::<String>::new());
            let offered = offered(settings, ledger);
            for (row, Answer { answer, .. }) in rows.into_iter().zip(answers) {
                let classes = Vec::from_iter(offered.iter().copied().chain(new.iter().map(String::as_str)));
                let answer = checked(settings, &classes, answer)?;
                if let Verdict::Class(class) = &answer
                    && !classes.contains(&class.as_str())
                {
                    new.push(class.clone());
                }
                let (effect, changes) = weigh(ledger, (labeller, row, answer), how, settings.seed);
                events.extend(changes.into_iter().map(|event| (row, event)));
                effects.push(effect);
            }
            Ok(((!events.is_empty()).then(|| Entry::by(labeller, Act::Tell, events)), effects))
        })
    }

    /// Takes back this labeller's last answers, and gives their rows.
    pub(super) fn retract(&mut self, labeller: &str) -> Result<Vec<RowId>> {
        self.project.record(|ledger| {
            let tell = ledger.last_tell_by(labeller).ok_or(Error::NothingToUndo)?;
            Ok((Some(Entry::by(labeller, Act::Undo { tell: tell.id }, Vec::new())), tell.rows.clone()))
        })
    }

    pub(super) fn jot(&mut self, labeller: &str, id: &str, text: &str) -> Result<()> {
        let events = vec![(self.row_named(id)?, Event::Desk(Deed::Noted(refusal::note(text)?.into())))];
        self.project.record(|_| Ok((Some(Entry::by(labeller, Act::Desk, events)), ())))
    }

    pub(super) fn row_named(&mut self, id: &str) -> Result<RowId> {
        self.rows_named(&[id])?.pop().ok_or_else(|| self.unknown_id(None, id))
    }
}

/// The answer as the project spells it, if it is of the project's kind.
fn checked(settings: &Settings, classes: &[&str], answer: &Verdict) -> Result<Verdict> {
    let outputs = settings.outputs();
    let suits = |(name, value): (&String, &f64)| outputs.contains(&name.as_str()) && value.is_finite();
    match answer {
        Verdict::Class(class) => spelled(settings, classes, class).map(Verdict::Class),
        Verdict::Numbers(_) if settings.classify.is_some() => {
            Err(Refusal::WrongKind { expected: "classes" }.into())
        }
        Verdict::Numbers(numbers) if numbers.is_empty() || !numbers.iter().all(suits) => {
            Err(Refusal::BadNumbers { outputs: listed(&outputs) }.into())
        }
        _ => Ok(answer.clone()),
    }
}

/// What an answer does to its row, and the events that say so.
fn weigh(
    ledger: &Ledger,
    (labeller, row, answer): (&str, RowId, Verdict),
    how: Standpoint,
    seed: u64,
) -> (Effect, Vec<Event>) {
    let (voices, standing) = (ledger.team().voices.get(&row), in_force(ledger, row));
    let said_before = voices.and_then(|voices| voices.opinion_of(labeller)) == Some(&answer);
    let is_owner = voices.is_some_and(|voices| voices.owner.as_deref() == Some(labeller));
    let is_alone =
        is_owner && voices.is_some_and(|voices| voices.opinions.len() == 1) && !is_disputed(ledger, row);
    let changes = standing.as_ref().is_none_or(|standing| differs(&answer, standing));
    let (told, said) = (events(ledger, row, &answer), Event::Desk(Deed::Said(answer.clone())));
    let settled = Event::Desk(Deed::Settled);
    match (standing.filter(Verdict::is_answer), how) {
        (None, _) if said_before && !changes => (Effect::Unchanged, Vec::new()),
        (None, _) => {
            let draw = xxh3_64_with_seed(&row.0.to_le_bytes(), seed) as f64 / u64::MAX as f64;
            let twice = matches!(how, Standpoint::Own { overlap } if draw < overlap)
                && answer.is_answer()
                && !ledger.team().shared.contains(&row);
            let doubled = twice.then_some(Event::Desk(Deed::Doubled));
            (Effect::Recorded, told.into_iter().chain([said]).chain(doubled).collect())
        }
        // Only another answer, or an undo, changes an answer.
        (Some(_), Standpoint::Final) if !answer.is_answer() => (Effect::Unchanged, Vec::new()),
        (Some(_), Standpoint::Final) if !changes => (Effect::Confirmed, vec![settled]),
        // Agreement is of what people said on their own, so settling with others in view revises no opinion.
        (Some(_), Standpoint::Final) if is_alone => (Effect::Corrected, [told, vec![said, settled]].concat()),
        (Some(_), Standpoint::Final) => (Effect::Corrected, [told, vec![settled]].concat()),
        (Some(_), _) if said_before || is_owner && !(changes && answer.is_answer()) => {
            (Effect::Unchanged, Vec::new())
        }
        (Some(_), _) if is_owner => (Effect::Corrected, [told, vec![said]].concat()),
        (Some(_), _) => (Effect::SecondOpinion, vec![said]),
    }
}

/// The events that put an answer in force.
fn events(ledger: &Ledger, row: RowId, answer: &Verdict) -> Vec<Event> {
    let measured = |(output, &value): (&String, _)| {
        let noise = ledger.answer(row).and_then(|old| old.measurement(output)?.noise);
        Event::Measured(Measurement { output: output.clone(), value, noise })
    };
    match answer {
        Verdict::Class(class) => vec![Event::Answered { class: class.clone() }],
        Verdict::Numbers(numbers) => numbers.iter().map(measured).collect(),
        Verdict::Skipped => vec![Event::Skipped],
        Verdict::Failed => vec![Event::Failed],
    }
}
