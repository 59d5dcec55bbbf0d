//! What became of rows that were offered.

use std::ops::Range;
use std::sync::Arc;

use askless_data::arrow_array::{ArrayRef, BooleanArray, Float64Array};
use askless_data::{Table, text_column};

use super::model::Outlook;
use crate::classes::ClassTable;
use crate::{Question, Result, Settings, names};

/// For some consecutive rows of a stream: what was predicted before any was answered, and which were asked.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Offered {
    /// Which rows of the offered table these are.
    pub rows: Range<usize>,
    /// Whether each was asked.
    pub asked: Vec<bool>,
    /// Those that were, in order. Their ids are what [`tell`](crate::Learner::tell) takes.
    pub questions: Vec<Question>,
    /// The classes that `indices` stand for.
    pub classes: Vec<String>,
    /// Each row's predicted class, from the first answer on. Empty if the answers are numbers.
    pub indices: Vec<Option<u32>>,
    /// Each output with its predictions, from its first answer on.
    pub outputs: Vec<(String, Vec<Option<f64>>)>,
    classify: Option<String>,
}

impl Offered {
    /// With no rows yet; the first will be this one of its table.
    pub(super) fn starting_at(row: usize, settings: &Settings) -> Self {
        let outputs = settings.outputs().into_iter().filter(|_| settings.classify.is_none());
        let outputs = outputs.map(|name| (name.into(), Vec::new())).collect();
        Self { rows: row..row, outputs, classify: settings.classify.clone(), ..Self::default() }
    }

    pub(super) fn push(&mut self, outlook: &Outlook, question: Option<Question>) {
        self.rows.end += 1;
        self.asked.push(question.is_some());
        self.questions.extend(question);
        self.indices.extend(self.classify.as_ref().map(|_| outlook.class.map(|(class, _)| class.0)));
        for (at, (_, values)) in self.outputs.iter_mut().enumerate() {
            values.push(outlook.outputs.get(at).copied().flatten().map(|prediction| prediction.value));
        }
    }

    /// Adds the rows that came next.
    pub(super) fn append(&mut self, next: Self) {
        (self.rows.end, self.classes) = (next.rows.end, next.classes);
        self.asked.extend(next.asked);
        self.questions.extend(next.questions);
        self.indices.extend(next.indices);
        self.outputs.iter_mut().zip(next.outputs).for_each(|((_, values), (_, more))| values.extend(more));
    }

    pub(super) fn naming(self, classes: &ClassTable) -> Self {
        Self { classes: classes.names().map(Into::into).collect(), ..self }
    }

    /// Each row's predicted class, from the first answer on.
    pub fn predicted(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.indices.iter().map(|index| index.map(|index| self.classes[index as usize].as_str()))
    }

    /// These rows of the offered `table`, with `NAME_predicted` and `askless_asked`.
    pub fn beside(&self, table: &Table) -> Result<Table> {
        let class = self.classify.iter().map(|name| (names::predicted(name), text_column(self.predicted())));
        let output = |(name, values): &(String, Vec<Option<f64>>)| {
            (names::predicted(name), Arc::new(Float64Array::from_iter(values)) as ArrayRef)
        };
        let asked = (names::ASKED.into(), Arc::new(BooleanArray::from(self.asked.clone())) as ArrayRef);
        let columns = class.chain(self.outputs.iter().map(output)).chain([asked]);
        Ok(super::part(table, self.rows.clone())?.with_columns(columns.collect())?)
    }
}
