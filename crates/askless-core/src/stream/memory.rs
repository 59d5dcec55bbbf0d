//! Which answers a stream's model learns from, and when it takes them in.
//!
//! It remembers the latest answers since the last drift. The model is tuned afresh whenever they have grown by
//! a quarter and updated at every sixteenth, so the fitting done for each answer falls as the stream goes on.
//! All this depends on the answers alone, so a restart gives the same model.

use std::collections::{HashSet, VecDeque};

use super::drift::{Surprise, Watch};
use crate::{ClassId, RowId};

/// The most answers remembered. A fit takes time in their cube, and for two classes several passes.
const NUMBERS: usize = 400;
const TWO_CLASSES: usize = 640;
const MORE_CLASSES: usize = 1536;
/// However long a stream has been steady, the model is tuned afresh once in so many times that.
const STALEST: usize = 4;
/// A model of fewer answers is too rough for its mistakes to mean anything.
const SETTLED: usize = 12;

/// One answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lesson {
    /// Its row. Rows are numbered in the order in which they passed.
    pub row: RowId,
    /// Its class, unless it is a number.
    pub class: Option<ClassId>,
    /// How it compares with its prediction, if the model of [this era](Memory::drifts) made one.
    pub surprise: Option<Surprise>,
}

/// What the model should have learned by now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Syllabus {
    /// Rises each time that the model is to be tuned afresh.
    pub edition: u64,
    /// The answered rows.
    pub rows: Vec<RowId>,
    /// How many of them it is tuned on, and then how many it has after each update.
    pub steps: Vec<usize>,
}

/// A stream's answers, folded.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// There is none if drift is not looked for.
    watch: Option<Watch>,
    drifts: u32,
    /// The first row since the last drift.
    since: Option<RowId>,
    remembered: VecDeque<Lesson>,
    /// The answers since the last drift: in all, at the last tuning, and at the last tuning or update.
    count: usize,
    tuned: usize,
    updated: usize,
    /// The classes of the last tuning, and whether another has come since.
    classes: HashSet<ClassId>,
    has_new_class: bool,
    syllabus: Syllabus,
}

impl Memory {
    /// With no answers. If it `forgets`, a drift makes it drop what came before.
    pub fn new(forgets: bool) -> Self {
        Self { watch: forgets.then(Watch::default), ..Self::default() }
    }

    /// Takes in the next answer. One to a row from before the last drift is stale already.
    pub fn learn(&mut self, lesson: Lesson) {
        if Some(lesson.row) < self.since {
            return;
        }
        let window = match lesson.class {
            None => NUMBERS,
            Some(_) if self.classes.len() <= 2 => TWO_CLASSES,
            Some(_) => MORE_CLASSES,
        };
        self.remembered.drain(..(self.remembered.len() + 1).saturating_sub(window));
        self.remembered.push_back(lesson);
        self.count += 1;

        let is_new = lesson.class.is_some_and(|class| !self.classes.contains(&class));
        self.has_new_class |= is_new;
        let telling = lesson.surprise.filter(|_| !is_new && self.tuned >= SETTLED).zip(self.watch.as_mut());
        let drift =
            telling.and_then(|(surprise, watch)| watch.observe(lesson.row, surprise, self.classes.len()));
        if let Some(since) = drift {
            self.remembered.retain(|lesson| lesson.row >= since);
            (self.since, self.count, self.watch) = (drift, self.remembered.len(), Some(Watch::default()));
            self.drifts += 1;
            return self.tune();
        }

        let is_due = self.count - self.updated >= self.remembered.len() / 16;
        if self.count - self.tuned >= (self.tuned / 4).min(STALEST * window) || is_due && self.has_new_class {
            self.tune();
        } else if is_due && lesson.class.is_some() && self.count == self.remembered.len() {
            let fresh = self.remembered.range(self.updated..);
            self.syllabus.rows.extend(fresh.map(|lesson| lesson.row));
            self.syllabus.steps.push(self.count);
            self.updated = self.count;
        }
    }

    fn tune(&mut self) {
        let rows: Vec<RowId> = self.remembered.iter().map(|lesson| lesson.row).collect();
        self.syllabus = Syllabus { edition: self.syllabus.edition + 1, steps: vec![rows.len()], rows };
        self.classes = self.remembered.iter().filter_map(|lesson| lesson.class).collect();
        (self.tuned, self.updated, self.has_new_class) = (self.count, self.count, false);
    }

    /// What the model should have learned by now.
    pub fn syllabus(&self) -> &Syllabus {
        &self.syllabus
    }

    /// The rows whose answers it remembers, in the order answered.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = RowId> {
        self.remembered.iter().map(|lesson| lesson.row)
    }

    /// How many drifts it has noticed. Each starts a new era.
    pub fn drifts(&self) -> u32 {
        self.drifts
    }

    /// The first row after the last drift.
    pub fn since(&self) -> Option<RowId> {
        self.since
    }

    /// Whether the latest answers hint at a drift.
    pub fn is_in_doubt(&self) -> bool {
        self.watch.as_ref().is_some_and(Watch::is_in_doubt)
    }
}
