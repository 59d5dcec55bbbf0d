//! What deserves a second look: doubtful answers, groups of errors, and rows far from all others.

use std::sync::Arc;

use askless_core::{RowId, review};
use askless_data::arrow_array::{ArrayRef, Float32Array, Float64Array};
use askless_data::{Table, text_column};
use serde::Serialize;

use super::sheet::rows_of;
use super::{Learner, Question};
use crate::names::{self, NEIGHBOURS, REASON, SCORE};
use crate::settings::exact;
use crate::wording::{grouped, listed, percent, rounded};
use crate::{Error, Result, in_threads};

const OUTLIERS: usize = 10;

/// What [`Learner::review`] found. Nothing has been changed.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// The most doubtful first.
    pub doubts: Vec<Doubt>,
    /// Where the model stays wrong among rows that look alike.
    pub groups: Vec<ErrorGroup>,
}

/// An answer that may be a mistake.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The row's id.
    pub id: String,
    /// Its position in the pool, or the point's number, from 0.
    pub position: usize,
    /// The answer's column.
    pub output: String,
    /// The answer.
    pub given: String,
    /// What a model that has not seen it predicts.
    pub suggested: String,
    /// For a class, the probability of any other; for a number, its error in standard deviations. A value so
    /// wild that the model leaves it out has none.
    pub score: Option<f32>,
    /// The ids of the nearest answered rows that disagree with it.
    pub neighbours: Vec<String>,
    /// Why it is doubted.
    pub reason: String,
}

/// Errors that no column explains.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorGroup {
    /// The rows that the model gets wrong, the most central first.
    pub ids: Vec<String>,
    /// What that suggests.
    pub sentence: String,
}

/// A row far from all others.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outlier {
    /// The row's id.
    pub id: String,
    /// Its position in the pool, from 0.
    pub position: usize,
    /// Its distance from its nearest rows, as a multiple of the usual one.
    pub score: f32,
    /// The id of the nearest.
    pub nearest: String,
    /// The score in words.
    pub reason: String,
}

impl Learner {
    /// The `count` most doubtful answers or, with `None`, all that are probably mistakes.
    ///
    /// About half of such flags turn out to be right after all, so check each. To correct one, tell it again.
    pub fn review(&mut self, count: impl Into<Option<usize>>) -> Result<Review> {
        let count = count.into();
        self.call(|learner| {
            let mut found = Review::default();
            if let Some(name) = learner.settings.classify.clone() {
                let progress = learner.classified();
                let review =
                    learner.with_classifier(&progress, |core, progress| core.review(progress, count))?;
                let rows: Vec<RowId> = progress.answers.iter().map(|answer| answer.row).collect();
                learner.describe(&mut found, (&name, review), &rows, |learner, doubt| {
                    let (ledger, chance) = (learner.project.ledger(), percent((1.0 - doubt.score).max(1e-4)));
                    let given = ledger.class(progress.answers[doubt.answer].class);
                    [
                        given.into(),
                        ledger.class(doubt.suggested).into(),
                        format!("the other answers give {given} a chance of {chance}"),
                    ]
                })?;
            } else {
                learner.review_numbers(&mut found, count)?;
            }
            if learner.is_auditing() {
                learner.notes.push(
                    "an audit is under way: it counts each of its answers that is changed as an error".into(),
                );
            }
            Ok(found)
        })
    }

    fn review_numbers(&mut self, found: &mut Review, count: Option<usize>) -> Result<()> {
        let (progress, names) =
            (self.measured(&[]), Vec::from_iter(self.settings.outputs().into_iter().map(String::from)));
        let rows: Vec<RowId> = self.placed_answers().map(|(_, answered, _)| answered.row).collect();
        for (name, review) in names.iter().zip(self.with_regressor(|core| core.review(&progress, count))?) {
            self.describe(found, (name, review.unwrap_or_default()), &rows, |learner, doubt| {
                let given = learner
                    .project
                    .ledger()
                    .answer(rows[doubt.answer])
                    .and_then(|answer| answer.measurement(name));
                let reason = match doubt.score.is_finite() {
                    true => format!(
                        "{name} is {} standard deviations from what the other answers predict",
                        rounded(doubt.score)
                    ),
                    false => format!("{name} is so far from all other answers that the model leaves it out"),
                };
                let suggested = format!("{:.5e}", doubt.suggested).parse().unwrap_or(doubt.suggested);
                [given.map(|given| exact(given.value)).unwrap_or_default(), exact(suggested), reason]
            })?;
        }
        let score = |doubt: &Doubt| doubt.score.unwrap_or(f32::INFINITY);
        found.doubts.sort_by(|a, b| score(b).total_cmp(&score(a)));
        found.doubts.truncate(count.unwrap_or(usize::MAX));
        Ok(())
    }

    /// Adds one column's review of the answers of `rows`. `words` gives a doubt's answer, suggestion and reason.
    fn describe<T>(
        &mut self,
        found: &mut Review,
        (name, review): (&str, review::Review<T>),
        rows: &[RowId],
        words: impl Fn(&Self, &review::Doubt<T>) -> [String; 3],
    ) -> Result<()> {
        let ids = self.ids()?.of(rows)?;
        let named =
            |answers: &[usize]| -> Vec<String> { answers.iter().map(|&at| ids[at].clone()).collect() };
        found.doubts.extend(review.doubts.iter().map(|doubt| {
            let [given, suggested, reason] = words(self, doubt);
            let (id, position) = (ids[doubt.answer].clone(), rows[doubt.answer].index());
            let score = Some(doubt.score as f32).filter(|score| score.is_finite());
            Doubt {
                id,
                position,
                output: name.into(),
                given,
                suggested,
                score,
                neighbours: named(&doubt.witnesses),
                reason,
            }
        }));
        found.groups.extend(review.groups.iter().map(|group| {
            let (ids, elsewhere) = (named(&group.errors), 100.0 * group.elsewhere);
            let sentence = format!(
                "The model misses {name} in {} of {} answered rows that look alike, against {elsewhere:.0}% elsewhere. \
                 A column that tells them apart may be missing. See rows {}.",
                grouped(ids.len()),
                grouped(group.answers),
                listed(&ids)
            );
            ErrorGroup { ids, sentence }
        }));
        Ok(())
    }

    /// The doubts as a table that [`tell_table`](Self::tell_table) takes back: each row once, with its answer to
    /// be edited and `NAME_suggested` beside it. Told as it is, it changes nothing.
    pub fn review_sheet(&self, review: &Review) -> Result<Table> {
        let mut lines: Vec<Vec<&Doubt>> = Vec::new();
        let mut places = std::collections::HashMap::new();
        for doubt in &review.doubts {
            let place = *places.entry(doubt.position).or_insert(lines.len());
            lines.resize_with(lines.len().max(place + 1), Vec::new);
            lines[place].push(doubt);
        }
        let mut columns = Vec::new();
        for name in self.settings.outputs() {
            let column = |cell: fn(&Doubt) -> &String| -> ArrayRef {
                let cells = lines
                    .iter()
                    .map(|line| line.iter().find(|doubt| doubt.output == name).map(|doubt| cell(doubt)));
                match self.settings.classify {
                    Some(_) => text_column(cells),
                    None => Arc::new(cells.map(|cell| cell?.parse().ok()).collect::<Float64Array>()),
                }
            };
            columns.push((name.into(), column(|doubt| &doubt.given)));
            columns.push((names::suggested(name), column(|doubt| &doubt.suggested)));
        }
        let line = |line: &Vec<&Doubt>| {
            let Doubt { id, position, reason, score, neighbours, .. } = line[0].clone();
            (Question { id, position, fidelity: None, reason, score }, neighbours.join(", "))
        };
        self.findings(lines.iter().map(line).unzip(), columns)
    }

    /// The `count` rows of the pool, or with `None` the ten, that are farthest from all others, answered or not.
    pub fn outliers(&mut self, count: impl Into<Option<usize>>) -> Result<Vec<Outlier>> {
        let count = count.into().unwrap_or(OUTLIERS);
        self.call(|learner| {
            if learner.project.is_space() {
                return Err(Error::mismatch(
                    "outliers",
                    "they are rows of a pool, and this project has inputs",
                ));
            }
            let found = review::outliers(
                &learner.encoding()?.pool,
                count,
                learner.settings.seed,
                &learner.interrupt,
            )?;
            let ids = learner
                .ids()?
                .of(&found.iter().flat_map(|far| [far.row, far.nearest]).collect::<Vec<_>>())?;
            let outlier = |(far, [id, nearest]): (&review::Outlier, &[String; 2])| Outlier {
                id: id.clone(),
                position: far.row.index(),
                score: far.score,
                nearest: nearest.clone(),
                reason: format!("{:.1} times as far from its nearest rows as is usual", far.score),
            };
            Ok(found.iter().zip(ids.as_chunks().0).map(outlier).collect())
        })
    }

    /// The outliers as a table, with an empty answer so that it can be filled in and told.
    pub fn outlier_sheet(&self, outliers: &[Outlier]) -> Result<Table> {
        let line = |Outlier { id, position, score, nearest, reason }| {
            (Question { id, position, fidelity: None, reason, score: Some(score) }, nearest)
        };
        let empty = |name: &str| (name.into(), text_column(outliers.iter().map(|_| None::<&str>)));
        self.findings(
            outliers.iter().cloned().map(line).unzip(),
            self.settings.outputs().into_iter().map(empty).collect(),
        )
    }

    /// Some rows with the `answers`' columns, and each one's reason, score and neighbours.
    fn findings(
        &self,
        (rows, neighbours): (Vec<Question>, Vec<String>),
        mut answers: Vec<(String, ArrayRef)>,
    ) -> Result<Table> {
        answers.push((REASON.into(), text_column(rows.iter().map(|row| Some(&row.reason)))));
        answers.push((SCORE.into(), Arc::new(rows.iter().map(|row| row.score).collect::<Float32Array>())));
        answers.push((NEIGHBOURS.into(), text_column(neighbours.iter().map(Some))));
        let (pool, settings) = (self.project.pool(), &self.settings);
        in_threads(|| Ok(rows_of(pool, settings, &rows)?.with_columns(answers)?))
    }
}
