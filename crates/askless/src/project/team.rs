//! What the log says of the people who label: who holds which question, who said what, and their notes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use askless_core::RowId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::entry::{Act, ActId, Event, Logged};
use crate::classes::in_order;
use crate::settings::exact;
use crate::wording::listed;

/// What a labeller says of a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Its class.
    Class(String),
    /// A number for some or all of the outputs.
    Numbers(BTreeMap<String, f64>),
    /// It cannot be answered.
    Skipped,
    /// Its experiment failed.
    Failed,
}

impl Verdict {
    /// Whether it gives a class or numbers.
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Class(_) | Self::Numbers(_))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |(name, value): (&String, &f64)| format!("{name} = {}", exact(*value));
        formatter.write_str(&match self {
            Self::Class(class) => class.clone(),
            Self::Numbers(numbers) => listed(numbers.iter().map(number)),
            Self::Skipped => "skipped".into(),
            Self::Failed => "failed".into(),
        })
    }
}

/// What one labeller last said of a row.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Opinion {
    /// Who said it.
    pub labeller: String,
    /// What they said.
    pub answer: Verdict,
}

/// One labeller's remark on a row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Note {
    /// Who wrote it.
    pub labeller: String,
    /// The remark.
    pub text: String,
}

/// What a labeller did to a row, apart from any change to its answer. It is stored as JSON, so these names and
/// a verdict's are part of the format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Deed {
    /// The row is theirs until this many milliseconds after 1970.
    Leased {
        until: u64,
    },
    Released,
    Said(Verdict),
    /// Another labeller is to answer it too.
    Doubled,
    /// The answer in force stands, whatever others have said.
    Settled,
    /// An empty note removes theirs.
    Noted(String),
}

#[derive(Debug)]
pub(crate) struct Lease {
    pub labeller: String,
    pub until: u64,
    /// Its place in the order in which leases began.
    pub turn: u64,
}

/// All that labellers have said of one row.
#[derive(Debug, Default)]
pub(crate) struct Voices {
    pub opinions: Vec<Opinion>,
    pub notes: Vec<Note>,
    /// Who gave the answer in force, unless it came from a table or a run.
    pub owner: Option<String>,
    pub settled: bool,
    /// The last act that gave it an opinion or a note, or settled it, and when that was.
    pub act: ActId,
    pub time: String,
}

impl Voices {
    pub fn opinion_of(&self, labeller: &str) -> Option<&Verdict> {
        self.opinions.iter().find(|opinion| opinion.labeller == labeller).map(|opinion| &opinion.answer)
    }

    pub fn involves(&self, labeller: &str) -> bool {
        self.opinion_of(labeller).is_some()
            || self.owner.as_deref() == Some(labeller)
            || self.notes.iter().any(|note| note.labeller == labeller)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Team {
    /// The latest lease on each row that still waits for an answer, expired or not.
    pub leases: HashMap<RowId, Lease>,
    pub voices: HashMap<RowId, Voices>,
    /// Rows that wait for a second opinion.
    pub doubled: BTreeSet<RowId>,
    /// Rows on which someone has an opinion that is not the answer in force, or had one.
    pub shared: BTreeSet<RowId>,
    /// How many rows each labeller has an opinion on.
    pub labellers: BTreeMap<String, usize>,
    /// The classes in the order in which they appeared, so that a new one takes no other's key.
    pub classes: Vec<String>,
    /// Those that were added by name, and so exist with no answer.
    pub added: HashSet<String>,
    /// The last act that changed anything but leases and notes.
    pub changed: ActId,
    known: HashSet<String>,
    turns: u64,
}

impl Team {
    pub fn apply(&mut self, Logged { id, time, entry, .. }: &Logged) {
        match &entry.act {
            Act::Desk => {}
            Act::Ask { .. } if entry.events.is_empty() => {}
            _ => self.changed = *id,
        }
        let mut new = BTreeSet::new();
        if let Act::Name { old: None, new: class } = &entry.act {
            self.added.insert(class.clone());
            new.insert(class.as_str());
        }
        let labeller = entry.labeller.as_deref();
        for (row, event) in &entry.events {
            match event {
                Event::Answered { class } | Event::Desk(Deed::Said(Verdict::Class(class)))
                    if !self.known.contains(class) =>
                {
                    new.insert(class.as_str());
                }
                _ => {}
            }
            match event {
                Event::Desk(deed) => self.record(*row, deed, labeller.unwrap_or_default(), (*id, time)),
                Event::Answered { .. } | Event::Measured(_) => self.answered(*row, labeller),
                Event::Skipped | Event::Failed | Event::Cancelled => drop(self.leases.remove(row)),
                _ => {}
            }
        }
        for class in in_order(&[], new.into_iter()) {
            if self.known.insert(class.into()) {
                self.classes.push(class.into());
            }
        }
    }

    fn answered(&mut self, row: RowId, labeller: Option<&str>) {
        self.leases.remove(&row);
        if labeller.is_some() {
            self.voices.entry(row).or_default().owner = labeller.map(Into::into);
        } else if let Some(voices) = self.voices.get_mut(&row) {
            (voices.owner, voices.settled) = (None, true);
        }
    }

    fn record(&mut self, row: RowId, deed: &Deed, labeller: &str, (act, time): (ActId, &str)) {
        match deed {
            Deed::Leased { until } => {
                self.turns += 1;
                let renewed = self.leases.get(&row).filter(|lease| lease.labeller == labeller);
                let turn = renewed.map_or(self.turns, |lease| lease.turn);
                self.leases.insert(row, Lease { labeller: labeller.into(), until: *until, turn });
            }
            Deed::Released => drop(self.leases.remove(&row)),
            Deed::Doubled => drop(self.doubled.insert(row)),
            Deed::Said(answer) => {
                self.said(row, Opinion { labeller: labeller.into(), answer: answer.clone() })
            }
            Deed::Settled => self.voices.entry(row).or_default().settled = true,
            Deed::Noted(text) => {
                let notes = &mut self.voices.entry(row).or_default().notes;
                notes.retain(|note| note.labeller != labeller);
                notes.extend(
                    (!text.is_empty()).then(|| Note { labeller: labeller.into(), text: text.clone() }),
                );
            }
        }
        if let (Deed::Said(_) | Deed::Settled | Deed::Noted(_), Some(voices)) =
            (deed, self.voices.get_mut(&row))
        {
            (voices.act, voices.time) = (act, time.into());
        }
    }

    fn said(&mut self, row: RowId, opinion: Opinion) {
        if self.leases.get(&row).is_some_and(|lease| lease.labeller == opinion.labeller) {
            self.leases.remove(&row);
        }
        let voices = self.voices.entry(row).or_default();
        if opinion.answer.is_answer() {
            voices.settled = false;
            if voices.owner.as_ref() != Some(&opinion.labeller) {
                self.shared.insert(row);
                self.doubled.remove(&row);
            }
        }
        match voices.opinions.iter_mut().find(|earlier| earlier.labeller == opinion.labeller) {
            Some(earlier) => *earlier = opinion,
            None => {
                *self.labellers.entry(opinion.labeller.clone()).or_default() += 1;
                voices.opinions.push(opinion);
            }
        }
    }
}

/// Gives the classes in these entries the names that later entries among them have given those classes.
pub(super) fn rename(entries: &mut [Logged]) {
    let mut names = HashMap::<String, String>::new();
    let respell = |names: &HashMap<String, String>, class: &mut String| {
        if let Some(name) = names.get(class) {
            class.clone_from(name);
        }
    };
    for Logged { entry, .. } in entries.iter_mut().rev().filter(|logged| !logged.undone) {
        if let Act::Name { old, new } = &mut entry.act {
            respell(&names, new);
            names.extend(old.clone().map(|old| (old, new.clone())));
        }
        for (_, event) in &mut entry.events {
            match event {
                Event::Answered { class } | Event::Desk(Deed::Said(Verdict::Class(class))) => {
                    respell(&names, class);
                }
                Event::Asked(asked) => asked.guess.iter_mut().for_each(|(class, _)| respell(&names, class)),
                _ => {}
            }
        }
    }
}
