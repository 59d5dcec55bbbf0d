//! The best feasible result, the Pareto front, or a search's hits: as observed, and as predicted.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use askless_core::RowId;
use askless_core::regression::{EXACT_OBJECTIVES, Finding, Observed, Place, Progress};
use askless_data::Table;
use askless_data::arrow_array::{ArrayRef, Float64Array, Int64Array};
use serde::Serialize;

use super::Learner;
use crate::ids::take;
use crate::names::{FEASIBLE, ROW_ID, UNBEATEN};
use crate::wording::{counted, rounded, shortened};
use crate::{Error, Predictions, Result, points};

const LIKELIEST: usize = 20;

/// What [`Learner::best`] finds. Its `Display` says it in a few sentences.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Best {
    /// In a search, what counts as a hit. `observed` is then every hit found, and `predicted` the likeliest of the rest.
    pub find: Option<String>,
    /// The objectives, in the order of every list of their values here.
    pub objectives: Vec<String>,
    /// The best feasible results of the top fidelity, by their measured values: the best first, or the front.
    pub observed: Ranking,
    /// The same by the model's predictions, which discount luck. They need not have been tried.
    pub predicted: Ranking,
    /// With several objectives, the worst value of interest of each, as given or inferred.
    pub reference: Vec<f64>,
    /// With several objectives, the volume within the reference that the observed front dominates.
    pub hypervolume: Option<f64>,
    /// What the true front is likely to be, once there is a model of several objectives.
    pub front: Option<FrontEstimate>,
    /// Each answer that was better than all before it.
    pub history: Vec<Milestone>,
}

/// Some of the best rows or points.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Ranking {
    /// Their objectives.
    pub results: Vec<BestResult>,
    /// The same with their inputs and every output, measured and predicted, as `askless best` writes them.
    #[serde(skip)]
    pub table: Table,
}

/// One of the best rows or points.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BestResult {
    /// Its id. A point that has not been asked has none.
    pub id: Option<String>,
    /// Each objective as it was measured, if it was.
    pub measured: Vec<Option<f64>>,
    /// Each objective as it is predicted, with the lower and upper end of a 95% interval.
    pub predicted: Vec<[f64; 3]>,
    /// The chance that its outputs meet the constraints, if there are any on them.
    pub feasible: Option<f64>,
    /// On a front: the chance that it is feasible and that no other on it is truly better in every objective.
    pub unbeaten: Option<f64>,
    /// In a search: the chance that it is a hit.
    pub hit: Option<f64>,
}

/// The true Pareto front, as draws from the model show it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrontEstimate {
    /// Its expected hypervolume.
    pub hypervolume: f64,
    /// The lower end of a 95% interval for that.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// Points along its Vorob'ev expectation; with two objectives, in order.
    pub expectation: Vec<Vec<f64>>,
    /// Its Vorob'ev deviation: the volume that is expected to lie between that and the truth.
    pub deviation: f64,
}

/// An answer that set a record.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Milestone {
    /// The answers so far, of every fidelity.
    pub answers: usize,
    /// What they cost.
    pub cost: f64,
    /// The best value so far or, with several objectives, the hypervolume.
    pub value: f64,
}

impl Learner {
    /// The `count` best feasible results of one objective, or the whole Pareto front of several. In a search,
    /// the hits found and the `count` likeliest rows that have no answer. With `None` it is one result, or twenty rows.
    pub fn best(&mut self, count: impl Into<Option<usize>>) -> Result<Best> {
        let count = count.into();
        self.call(|learner| match learner.settings.find.clone() {
            Some(find) => learner.best_hits(&find, count.unwrap_or(LIKELIEST).max(1)),
            None => learner.best_of_objectives(count.unwrap_or(1)),
        })
    }

    pub(super) fn best_of_objectives(&mut self, count: usize) -> Result<Best> {
        let objectives: Vec<String> = self.settings.objectives().into_iter().map(Into::into).collect();
        if objectives.is_empty() {
            return Err(Error::NoBest);
        }
        let progress = self.measured(&[]);
        if progress.answers.is_empty() {
            return Err(askless_core::Error::NoAnswers.into());
        }
        let (Observed { best, reference, records }, model) = self.with_regressor(|core| {
            Ok((core.observed(&progress, count.max(1))?, core.predicted(&progress, count.max(1))?))
        })?;
        let plain = |&at: &usize| Finding {
            place: progress.answers[at].place.clone(),
            feasible: f64::NAN,
            unbeaten: None,
        };
        let (measured, expected, front) = match model {
            Some(model) => (model.observed, model.best, model.front),
            None => (best.iter().map(plain).collect(), Vec::new(), None),
        };
        let rows: Vec<RowId> = self.placed_answers().map(|(_, answered, _)| answered.row).collect();
        let tried = self.tried(&progress, &rows);
        let is_front = objectives.len() > 1;
        Ok(Best {
            find: None,
            observed: self.ranking(&measured, best.iter().map(|&at| Some(rows[at])).collect())?,
            predicted: self
                .ranking(&expected, expected.iter().map(|finding| tried(&finding.place)).collect())?,
            reference: if is_front { reference } else { Vec::new() },
            hypervolume: records.last().filter(|_| is_front).map(|record| record.1),
            front: front.map(|front| {
                let [hypervolume, low, high] = front.hypervolume;
                FrontEstimate {
                    hypervolume,
                    low,
                    high,
                    expectation: front.expectation,
                    deviation: front.deviation,
                }
            }),
            history: self.milestones(&records),
            objectives,
        })
    }

    /// Finds the row of a place, if it has one.
    fn tried(&self, progress: &Progress, rows: &[RowId]) -> impl Fn(&Place) -> Option<RowId> + use<> {
        let key =
            |place: &Place| if let Place::Point(point) = place { Some(points::key(point)) } else { None };
        let points: HashMap<_, _> = progress
            .answers
            .iter()
            .zip(rows)
            .filter_map(|(answer, &row)| Some((key(&answer.place)?, row)))
            .collect();
        move |place| if let Place::Row(row) = place { Some(*row) } else { points.get(&key(place)?).copied() }
    }

    fn milestones(&self, records: &[(usize, f64)]) -> Vec<Milestone> {
        let costs = self
            .placed_answers()
            .map(|(_, answered, place)| self.cost_of(&place, Some(answered)).unwrap_or(0.0));
        let totals: Vec<f64> =
            costs.scan(0.0, |total, cost| Some(*total + cost).inspect(|sum| *total = *sum)).collect();
        records.iter().map(|&(at, value)| Milestone { answers: at + 1, cost: totals[at], value }).collect()
    }

    fn ranking(&mut self, findings: &[Finding], rows: Vec<Option<RowId>>) -> Result<Ranking> {
        let known: Vec<RowId> = rows.iter().flatten().copied().collect();
        let mut table = match self.project.is_space() {
            true => {
                let named = findings.iter().filter_map(|finding| self.point_of(&finding.place));
                points::table(&self.settings.dimensions(), &named.collect::<Vec<_>>())?
            }
            false => take(self.project.pool(), &known)?,
        };
        let mut predictions = vec![None; self.settings.outputs().len()];
        if !findings.is_empty() {
            predictions = self.predict_numbers(&table, &mut Vec::new())?;
        }
        table = match &self.settings.id {
            Some(id) => table.with_first_column(id, table.array(table.require(id)?)?)?,
            None => table.with_first_column(
                ROW_ID,
                Arc::new(rows.iter().map(|row| row.map(|row| i64::from(row.0))).collect::<Int64Array>()),
            )?,
        };
        let mut ids = self.ids()?.of(&known)?.into_iter();
        let (ledger, outputs) = (self.project.ledger(), self.settings.outputs());
        let measured = |row: Option<RowId>, name: &str| Some(ledger.answer(row?)?.measurement(name)?.value);
        let objectives =
            || outputs.iter().enumerate().filter(|(_, name)| self.settings.aim_of(name).is_objective());
        let result = |(at, (finding, &row)): (usize, (&Finding, &Option<RowId>))| BestResult {
            id: row.and_then(|_| ids.next()),
            measured: objectives().map(|(_, name)| measured(row, name)).collect(),
            predicted: objectives()
                .filter_map(|(output, _)| Some(predictions[output].as_ref()?[at]))
                .map(|at| [at.value, at.low, at.high])
                .collect(),
            feasible: Some(finding.feasible)
                .filter(|chance| self.terms.limits_outputs() && chance.is_finite()),
            unbeaten: finding.unbeaten.filter(|_| objectives().count() > 1),
            hit: None,
        };
        let results: Vec<BestResult> = findings.iter().zip(&rows).enumerate().map(result).collect();

        let column = |name: &str, cells: Vec<Option<f64>>| {
            (name.to_owned(), Arc::new(Float64Array::from(cells)) as ArrayRef)
        };
        table = table.with_columns(
            outputs
                .iter()
                .map(|name| column(name, rows.iter().map(|&row| measured(row, name)).collect()))
                .collect(),
        )?;
        table =
            Predictions::of_numbers(&self.settings, rows.len(), predictions, Vec::new()).beside(&table)?;
        let chances: [(&str, Vec<_>); 2] = [
            (FEASIBLE, results.iter().map(|result| result.feasible).collect()),
            (UNBEATEN, results.iter().map(|result| result.unbeaten).collect()),
        ];
        let chances = chances.into_iter().filter(|(_, cells)| cells.iter().any(Option::is_some));
        Ok(Ranking {
            table: table.with_columns(chances.map(|(name, cells)| column(name, cells)).collect())?,
            results,
        })
    }
}

impl Best {
    /// The `predicted` ranking or the observed one. With `None`, it is the predicted one in a search alone.
    pub fn ranking(&self, predicted: Option<bool>) -> &Ranking {
        if predicted.unwrap_or(self.find.is_some()) { &self.predicted } else { &self.observed }
    }
}

impl fmt::Display for Best {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (observed, predicted) = (&self.observed.results, &self.predicted.results);
        if let Some(find) = &self.find {
            let (found, rows) = (counted(observed.len(), "row"), counted(predicted.len(), "row"));
            write!(formatter, "Found so far: {found} with {find}.")?;
            let expected: f64 = predicted.iter().filter_map(|result| result.hit).sum();
            return match predicted.len() {
                0 => writeln!(formatter),
                _ => writeln!(formatter, " The model expects {expected:.1} more among the likeliest {rows}."),
            };
        }
        let Some(first) = observed.first() else {
            return writeln!(formatter, "No result so far is both feasible and of the top fidelity.");
        };
        let Some(hypervolume) = self.hypervolume else {
            let (name, id) = (&self.objectives[0], first.id.as_deref().unwrap_or_default());
            writeln!(
                formatter,
                "The best {name} observed is {}, in row {id}.",
                shortened(first.measured[0].unwrap_or(f64::NAN), 7)
            )?;
            let Some((best, &[value, low, high])) =
                predicted.first().and_then(|best| Some((best, best.predicted.first()?)))
            else {
                return Ok(());
            };
            let place =
                best.id.as_ref().map_or("at a point not yet tried".into(), |id| format!("in row {id}"));
            return writeln!(
                formatter,
                "The best predicted is {} ± {}, {place}.",
                shortened(value, 7),
                rounded((high - low) / 2.0)
            );
        };
        let reference: Vec<_> = self
            .objectives
            .iter()
            .zip(&self.reference)
            .map(|(name, &worst)| format!("{name}={}", rounded(worst)))
            .collect();
        let about = if self.objectives.len() > EXACT_OBJECTIVES { "about " } else { "" };
        let (results, volume, reference) =
            (counted(observed.len(), "result"), rounded(hypervolume), reference.join(", "));
        writeln!(
            formatter,
            "The observed front has {results}, and a hypervolume of {about}{volume} within {reference}."
        )?;
        let Some(front) = &self.front else { return Ok(()) };
        let [volume, low, high, deviation] =
            [front.hypervolume, front.low, front.high, front.deviation].map(rounded);
        writeln!(
            formatter,
            "The true front's is predicted to be {volume} ({low} to {high}), with a Vorob'ev deviation of {deviation}."
        )
    }
}
