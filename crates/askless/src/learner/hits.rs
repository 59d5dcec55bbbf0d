//! A search for hits: which class is wanted, how likely each row is, and copies of one record side by side.

use std::collections::HashSet;
use std::sync::Arc;

use askless_core::regression::{Place, Places};
use askless_core::{ClassId, Progress, RowId};
use askless_data::arrow_array::{ArrayRef, Float32Array, Float64Array};
use askless_data::text_column;

use super::ranking::highest;
use super::sheet::with_ids;
use super::{Best, BestResult, Learner, Ranking, regressor};
use crate::names::HIT;
use crate::project::{Answered, Asked};
use crate::{Find, Hit, Result};

/// Copies are looked for of this many of the latest answers, as a small batch had no room for them.
const RECENT: usize = 8;

impl Learner {
    /// The class that a search wants. Until that has an answer, it is one that no row has.
    pub(super) fn wanted(&self, progress: &Progress) -> ClassId {
        let (ledger, wanted) = (self.project.ledger(), self.hit_class());
        let mut answered = progress.answers.iter().map(|answer| answer.class);
        answered.find(|&class| Some(ledger.class(class)) == wanted).unwrap_or(ClassId(u32::MAX))
    }

    /// That class as the answers spell it, once one has it.
    fn hit_class(&self) -> Option<&str> {
        self.settings.find.as_ref()?.class_among(self.project.ledger().classes().map(|(name, _)| name))
    }

    /// The rows whose answers are hits, each with its place among all the answers.
    pub(super) fn hits(&self) -> Vec<(usize, RowId)> {
        let (Some(find), ledger) = (&self.settings.find, self.project.ledger()) else { return Vec::new() };
        let wanted = self.hit_class();
        let is_hit = |answered: &Answered| match answered.measurement(&find.name) {
            Some(measured) => find.wants_value(measured.value),
            None => wanted.is_some() && ledger.class_of(answered.row) == wanted,
        };
        let answers = ledger.answers().iter().enumerate();
        answers
            .filter(|(_, answered)| is_hit(answered))
            .map(|(turn, answered)| (turn, answered.row))
            .collect()
    }

    pub(super) fn hits_found(&self) -> usize {
        self.hits().len()
    }

    /// What a search for a class needs first, while it has no hit.
    pub(super) fn advise_on_search(&self, status: &super::Status) -> Option<String> {
        let Hit::Class(wanted) = &self.settings.find.as_ref()?.hit else { return None };
        let remedy = match self.project.ledger().classes().count() {
            0 | 1 => "If you know a hit, tell it; or look for one by its words, with `ask --search`.",
            _ => "If the hits have another name, change `find` in askless.toml.",
        };
        let is_stuck = status.hits == Some(0) && !status.done;
        is_stuck.then(|| format!("No answer is {wanted} yet, so the questions explore. {remedy}"))
    }

    /// Every hit found, and the `count` likeliest of the rows that have no answer.
    pub(super) fn best_hits(&mut self, find: &Find, count: usize) -> Result<Best> {
        let found: Vec<_> = self.hits().into_iter().map(|(_, row)| (row, 1.0)).collect();
        let mut likeliest = match find.hit {
            Hit::Class(_) => self.chances_of_class(count)?,
            Hit::Past { above, .. } => self.chances_past_value(find, above, count)?,
        };
        likeliest.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Best {
            find: Some(find.to_string()),
            objectives: Vec::new(),
            observed: self.hit_ranking(find, &found)?,
            predicted: self.hit_ranking(find, &likeliest)?,
            reference: Vec::new(),
            hypervolume: None,
            front: None,
            history: Vec::new(),
        })
    }

    /// The `count` rows with no answer that are likeliest to be hits, each with its chance.
    fn chances_of_class(&mut self, count: usize) -> Result<Vec<(RowId, f64)>> {
        let (progress, hits) = (self.classified(), self.hits_found());
        if hits == 0 || hits == progress.answers.len() {
            self.notes.push("rows can be ranked once there is a hit and an answer that is not one".into());
            return Ok(Vec::new());
        }
        let likeliest = highest(&self.unanswered_rows(), count, self.prediction_width()?, |rows| {
            let found = self.predict_rows(&progress, rows)?;
            let class = found.classes().iter().position(|&class| Some(class) == progress.wanted).unwrap_or(0);
            Ok((0..rows.len()).map(|at| found.probabilities(at)[class]).collect())
        })?;
        Ok(likeliest.into_iter().map(|(row, chance)| (row, chance.into())).collect())
    }

    /// The same for the `count` rows that would be asked next if nothing were pending, since an interval for
    /// every row of a library costs far more than the scan that finds those.
    fn chances_past_value(&mut self, find: &Find, above: bool, count: usize) -> Result<Vec<(RowId, f64)>> {
        let (encoding, mut progress) = (self.encoding()?, self.measured(&[]));
        progress.pending.clear();
        let mut core = regressor(
            &self.settings,
            &self.terms,
            &find.strategy().into(),
            Some(&encoding),
            self.settings.seed,
        )?;
        core.set_interrupt(self.interrupt.clone());
        let scored = core.ask(&progress, count)?.into_iter().filter(|question| question.score.is_some());
        let rows: Vec<RowId> = scored
            .filter_map(|question| if let Place::Row(row) = question.place { Some(row) } else { None })
            .collect();
        if rows.is_empty() {
            self.notes.extend(
                (progress.answers.len() < self.rows)
                    .then(|| "rows can be ranked after a few more answers".into()),
            );
            return Ok(Vec::new());
        }
        let predictions = core.predict(&progress, &Places::Rows(encoding.pool.features().gather(&rows)))?;
        let exceeds = predictions.into_iter().flatten().flatten().filter_map(|prediction| prediction.exceeds);
        Ok(rows.into_iter().zip(exceeds.map(|chance| if above { chance } else { 1.0 - chance })).collect())
    }

    /// These rows with their id first, then their answer, if they have one, and their chance of being a hit.
    fn hit_ranking(&mut self, find: &Find, chances: &[(RowId, f64)]) -> Result<Ranking> {
        let rows: Vec<RowId> = chances.iter().map(|(row, _)| *row).collect();
        let (ids, ledger) = (self.ids()?.of(&rows)?, self.project.ledger());
        let value = |&row: &RowId| Some(ledger.answer(row)?.measurement(&find.name)?.value);
        let answers: ArrayRef = match find.hit {
            Hit::Class(_) => text_column(rows.iter().map(|&row| ledger.class_of(row))),
            Hit::Past { .. } => Arc::new(rows.iter().map(value).collect::<Float64Array>()),
        };
        let column = Arc::new(chances.iter().map(|&(_, chance)| chance as f32).collect::<Float32Array>());
        let table = with_ids(
            self.project.pool(),
            &self.settings,
            &rows.iter().map(|row| row.index()).collect::<Vec<_>>(),
        )?
        .with_columns(vec![(find.name.clone(), answers), (HIT.into(), column)])?;
        let result = |(id, (row, chance)): (String, &(RowId, f64))| BestResult {
            id: Some(id),
            measured: value(row).map(Some).into_iter().collect(),
            predicted: Vec::new(),
            feasible: None,
            unbeaten: None,
            hit: Some(*chance),
        };
        Ok(Ranking { results: ids.into_iter().zip(chances).map(result).collect(), table })
    }

    /// The questions of a search, as many as before, with each record followed by its open near-duplicates.
    /// Those of the `included` rows and of the latest questions come first.
    pub(super) fn with_duplicates(
        &mut self,
        chosen: Vec<(RowId, Asked)>,
        included: &[RowId],
    ) -> Result<Vec<(RowId, Asked)>> {
        if self.settings.find.is_none() {
            return Ok(chosen);
        }
        let ledger = self.project.ledger();
        let answered = ledger.answers().iter().rev().take(RECENT).map(|answered| answered.row);
        let pending = ledger.pending().into_iter().rev().take(RECENT).map(|(row, _)| row);
        let mut rows: Vec<RowId> = included.iter().copied().chain(pending).chain(answered).collect();
        let (earlier, count) = (rows.len(), chosen.len());
        rows.extend(chosen.iter().map(|(row, _)| row));
        let copies = self.encoding()?.pool.features().near_duplicates(&rows);
        let ids = self.ids()?.of(&rows)?;

        let own = std::iter::repeat_n(None, earlier).chain(chosen.into_iter().map(Some));
        let mut questions = Vec::new();
        for ((own, copies), id) in own.zip(copies).zip(ids) {
            let open = copies.into_iter().filter(|&row| self.project.ledger().standing(row).is_none());
            questions.extend(own);
            questions.extend(open.map(|row| (row, Asked::because(&format!("nearly the same as {id}")))));
        }
        let mut seen: HashSet<RowId> = included.iter().copied().collect();
        Ok(questions.into_iter().filter(|(row, _)| seen.insert(*row)).take(count).collect())
    }
}
