//! What a learner knows of its stream between calls: the gate, the memory and the model.
//!
//! All of it follows from the log. It runs ahead of the log only within a call, while answers come quickly.

use std::collections::HashSet;

use askless_core::stream::{Gate, Lesson, Memory, Rule, Surprise};
use askless_core::{ClassId, RowId};
use askless_data::{Table, composed};
use xxhash_rust::xxh3::xxh3_64;

use super::model::Taught;
use crate::classes::ClassTable;
use crate::project::{ActId, Ledger, Measurement, Moment};
use crate::{Result, Settings};

pub(in crate::learner) struct Flow {
    pub(super) gate: Gate,
    /// The offerings in the log that `gate` follows from.
    pub(super) offerings: usize,
    /// How many rows had passed when the gate was last logged, and when its recent scores were.
    pub(super) logged: (u64, u64),
    pub memory: Memory,
    /// How many answers `memory` has taken in, and the ledger's last revision of them. With none, it starts again.
    pub(super) folded: Option<(usize, ActId)>,
    /// The numbers by which the memory and the model know the classes.
    pub(super) classes: ClassTable,
    pub(super) taught: Taught,
    /// A hash of each kept row's id, once a row has been offered.
    ids: Option<HashSet<u64>>,
    /// The oracle's failures since its last answer.
    pub(super) failures: usize,
    /// What has been said already, so that an endless stream does not say it for ever.
    pub(super) said: HashSet<String>,
}

/// An answer, and the class that was guessed for its row.
pub(super) struct Told<'a> {
    pub row: RowId,
    pub class: Option<&'a str>,
    pub measurements: &'a [Measurement],
    pub guess: Option<(&'a str, f64)>,
}

impl Flow {
    /// `earlier` brought up to date with the log.
    pub fn following(earlier: Option<Box<Self>>, ledger: &Ledger, settings: &Settings) -> Box<Self> {
        let passage = ledger.passage();
        let mut flow = earlier.filter(|flow| flow.offerings == passage.offerings).unwrap_or_else(|| {
            Box::new(Self {
                gate: passage.gate.clone(),
                offerings: passage.offerings,
                logged: (passage.gate.seen, passage.gate.seen),
                memory: Memory::default(),
                folded: None,
                classes: ClassTable::default(),
                taught: Taught::default(),
                ids: None,
                failures: 0,
                said: HashSet::new(),
            })
        });
        flow.fold(ledger, settings);
        flow
    }

    /// Takes in the ledger's new answers, or all of them again if any has changed.
    pub(super) fn fold(&mut self, ledger: &Ledger, settings: &Settings) {
        let revised = ledger.passage().revised;
        if self.folded.is_none_or(|(_, known)| known != revised) {
            let forgets = matches!(settings.gate(), Ok((Rule::Auto, _)));
            (self.memory, self.taught, self.folded) =
                (Memory::new(forgets), Taught::default(), Some((0, revised)));
        }
        for answered in ledger.answers().iter().skip(self.folded.map_or(0, |(count, _)| count)) {
            let (row, measurements) = (answered.row, answered.measurements.as_slice());
            let told =
                Told { row, class: ledger.class_of(row), measurements, guess: ledger.trail().guess(row) };
            self.learn(&told, &ledger.passage().moments[row.index()], settings);
        }
    }

    /// Makes the next call learn everything again, as it must with another model or gate.
    pub fn unlearn(&mut self) {
        self.folded = None;
    }

    pub(super) fn learn(&mut self, told: &Told<'_>, moment: &Moment, settings: &Settings) {
        let class: Option<ClassId> = told.class.map(|class| self.classes.number(class));
        let of_class = |(guess, confidence)| Surprise::Class { confidence, right: Some(guess) == told.class };
        let error = |(name, expected): (&str, &Option<(f64, f64)>)| {
            let (value, deviation) = (*expected)?;
            let measured = told.measurements.iter().find(|measured| measured.output == name)?;
            Some((measured.value - value).abs() / deviation.max(f64::MIN_POSITIVE))
        };
        let worst =
            || settings.outputs().into_iter().zip(&moment.expected).filter_map(error).reduce(f64::max);
        let surprise = told.guess.map(of_class).or_else(|| worst().map(Surprise::Number));
        let surprise = surprise.filter(|_| moment.era == self.memory.drifts());
        self.memory.learn(Lesson { row: told.row, class, surprise });
        self.folded.iter_mut().for_each(|(count, _)| *count += 1);
    }

    /// Reserves an id for a row that is to be kept, unless it is empty or one of the `kept` rows has it.
    pub(super) fn reserve(&mut self, id: &str, kept: &Table) -> Result<bool> {
        let hash = |id: &str| xxh3_64(composed(id.trim()).as_bytes());
        let ids = match &mut self.ids {
            Some(ids) => ids,
            None => self.ids.insert(kept.text(0)?.iter().map(hash).collect()),
        };
        Ok(!id.trim().is_empty() && ids.insert(hash(id)))
    }
}
