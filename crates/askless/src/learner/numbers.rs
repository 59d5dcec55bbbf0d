//! A project's settings and log as the mathematics of numbers wants them, and what that makes of them.

use std::collections::HashSet;
use std::sync::Arc;

use askless_core::RowId;
use askless_core::regression::{self, Answer, Assessment, Goal, Place, Places, Progress, Source};
use askless_data::Table;

use super::Learner;
use crate::encoding::{Encoding, encode};
use crate::names::FIDELITY;
use crate::project::{Answered, Ledger, Point, Standing};
use crate::settings::{for_numbers, space, spreads};
use crate::terms::Terms;
use crate::{Ending, Error, Region, Result, Settings, Stop, Strategy, Tolerance, points};

/// A learner of the settings' outputs, over the pool that `encoding` is of or else over their space.
pub(crate) fn regressor(
    settings: &Settings,
    terms: &Arc<Terms>,
    strategy: &Strategy,
    encoding: Option<&Encoding>,
    seed: u64,
) -> Result<regression::Learner> {
    let region = match &settings.region {
        Region::Everywhere => regression::Region::Everywhere,
        Region::Inputs(parts) => regression::Region::Inputs(spreads(parts, &settings.inputs)?),
        Region::Table(rows) if rows.rows() == 0 => return Err(Error::NoRows { table: rows.source().into() }),
        Region::Table(rows) => regression::Region::Table(places(settings, encoding, rows, &mut Vec::new())?),
    };
    let source = match encoding {
        Some(encoding) => Source::Pool(encoding.pool.clone()),
        None => Source::Space(space(&settings.inputs)?),
    };
    let method = for_numbers(&settings.model, &settings.searching(&settings.scoring(strategy)?))?;
    regression::Learner::new(source, method, Goal { region, ..terms.goal(settings) }, seed).map_err(|error| {
        match error {
            askless_core::Error::Unsatisfiable => Error::setting("constraint", error),
            other => other.into(),
        }
    })
}

/// A table's rows as a pool's features, or else as points.
pub(crate) fn places(
    settings: &Settings,
    encoding: Option<&Encoding>,
    rows: &Table,
    notes: &mut Vec<String>,
) -> Result<Places> {
    let Some(encoding) = encoding else {
        return points::read(&settings.inputs, rows, notes).map(Places::Points);
    };
    let encoded = encode(&encoding.encoder, rows, false, &settings.interrupt)?;
    notes.extend(encoded.notes);
    Ok(Places::Rows(encoded.features))
}

/// Refuses settings under which the log's answers would mean something else.
pub(super) fn check_against(settings: &Settings, ledger: &Ledger) -> Result<()> {
    if settings.stream != ledger.is_stream() {
        return Err(Error::mismatch("stream", "whether a project is a stream is settled at init"));
    } else if let Some(id) =
        ledger.passage().rows().ok().map(|rows| rows.name(0)).filter(|id| id != settings.id_column())
    {
        return Err(Error::mismatch("id", format!("this stream's rows are named by {id}")));
    }
    super::fidelity::check_against(settings, ledger)?;
    let classified = ledger.classes().next().is_some();
    if !ledger.answers().is_empty() && classified != settings.classify.is_some() {
        let kind = if classified { "classes" } else { "numbers" };
        let key = settings.goal_key(settings.outputs().first().unwrap_or(&""));
        return Err(Error::mismatch(key, format!("this project's answers are {kind}")));
    }
    let Some(point) = ledger.answers().first().and_then(|answer| ledger.points().get(answer.row.index()))
    else {
        return Ok(());
    };
    let dimensions = settings.dimensions();
    let names: Vec<&String> = dimensions.iter().map(|input| &input.name).collect();
    let inputs = &names[..settings.inputs.len()];
    let added = inputs.iter().find(|name| !point.contains_key(**name)).map(|name| (*name, "do not have"));
    match added.or_else(|| Some((point.keys().find(|name| !names.contains(name))?, "depend on"))) {
        Some((name, "depend on")) if name == FIDELITY => Err(Error::mismatch(
            "fidelity",
            "the answers so far are of several levels, which must stay listed",
        )),
        Some((name, relation)) => Err(Error::mismatch(
            "input",
            format!(
                "{name}: the answers so far {relation} this input\n  \
                 to change which inputs there are, export the answers, edit that table, and tell it to a new project"
            ),
        )),
        None => Ok(()),
    }
}

impl Learner {
    /// A row as the mathematics knows it. A point has no place once an edit of the inputs leaves it none.
    pub(super) fn place(&self, row: RowId) -> Option<Place> {
        let Some(point) = self.project.ledger().points().get(row.index()) else {
            return Some(self.row_as_asked(row));
        };
        if self.settings.fidelity.is_empty() {
            return points::coordinates(&self.settings.inputs, point).map(Place::Point);
        }
        let mut coordinates = points::coordinates(&self.settings.dimensions(), point)?;
        let level = coordinates.pop()? as usize;
        Some(self.at_level(Place::Point(coordinates), level))
    }

    /// A place of a space as the log keeps it.
    pub(super) fn point_of(&self, place: &Place) -> Option<Point> {
        let Place::Point(point) = place.bare() else { return None };
        let level = self.terms.level_of(place) as f64;
        Some(points::named(&self.settings.dimensions(), &[point, &[level][..]].concat()))
    }

    /// The answers that the model can use, in its order, each with its turn among the log's own.
    pub(super) fn placed_answers(&self) -> impl Iterator<Item = (usize, &Answered, Place)> {
        let (answers, remembered) = (self.project.ledger().answers().iter().enumerate(), self.remembered());
        let answers =
            answers.filter(move |(_, it)| remembered.as_ref().is_none_or(|rows| rows.contains(&it.row)));
        let answers =
            answers.filter_map(|(turn, answered)| Some((turn, answered, self.place(answered.row)?)));
        let rough = self.project.ledger().levels().answers.iter();
        let rough = rough.filter_map(|each| {
            Some((each.turn, &each.answered, self.row_at(each.answered.row, &each.level)?))
        });
        let mut all: Vec<_> = rough.chain(answers).collect();
        all.sort_by_key(|(turn, ..)| *turn);
        all.into_iter()
    }

    /// All that a surrogate needs to know of the log, with the rows `included` pending too.
    pub(super) fn measured(&self, included: &[RowId]) -> Progress {
        let ledger = self.project.ledger();
        let answer = |(turn, answered, place): (usize, &Answered, Place)| {
            let readings = self.terms.readings(&self.settings, &place, |name| answered.measurement(name));
            (turn, Answer { place, readings })
        };
        let (turns, answers): (Vec<usize>, Vec<Answer>) = self.placed_answers().map(answer).unzip();
        let kept = |&told: &usize| turns.partition_point(|&turn| turn < told);
        let mut rounds: Vec<usize> = ledger.rounds().iter().map(kept).filter(|&count| count > 0).collect();
        rounds.dedup();
        let places = |wanted: fn(&Standing) -> bool| {
            let rows = ledger.rows_where(wanted).into_iter().filter(|row| !included.contains(row));
            rows.filter_map(|row| self.place(row)).collect()
        };
        let pending = ledger.pending().into_iter().map(|(row, _)| row).chain(included.iter().copied());
        Progress {
            answers,
            rounds,
            pending: pending.filter_map(|row| self.place(row)).collect(),
            failed: places(|standing| matches!(standing, Standing::Failed { excused: false })),
            skipped: places(|standing| {
                matches!(standing, Standing::Skipped | Standing::Failed { excused: true })
            }),
            asked: ledger.asked(),
        }
    }

    /// How many rows or points can still be asked, unless there is no end to them. Constraints may leave fewer.
    pub(super) fn candidates(&self) -> Option<usize> {
        let (ledger, inputs) = (self.project.ledger(), &self.settings.inputs);
        if inputs.is_empty() {
            return Some(ledger.candidates());
        }
        let size = usize::try_from(space(inputs).ok()?.size()?).ok()?;
        let askable =
            |point: &Vec<f64>| inputs.iter().zip(point).all(|(input, &value)| input.values.offers(value));
        let point = |row: RowId| if let Place::Point(point) = self.place(row)? { Some(point) } else { None };
        let taken = ledger.rows_where(|_| true).into_iter().filter_map(point).filter(askable);
        Some(size.saturating_sub(taken.map(|point| points::key(&point)).collect::<HashSet<_>>().len()))
    }

    /// What the model makes of each output, once it has an answer.
    pub(super) fn assess(&mut self) -> Result<Vec<Option<Assessment>>> {
        self.once(
            |memo| &mut memo.assessments,
            |learner| {
                let progress = learner.measured(&[]);
                if progress.answers.iter().all(|answer| answer.readings.iter().all(Option::is_none)) {
                    return Ok(vec![None; learner.settings.outputs().len()]);
                }
                let mut assessments = learner.with_regressor(|core| core.assess(&progress))?;
                learner.test_outputs(&mut assessments).map(|()| assessments)
            },
        )
    }

    /// Whether every output with a target error has met it, even at the upper end of the error's interval.
    pub(super) fn target_met(&mut self, stop: &Stop) -> Result<Option<Ending>> {
        let targets: Vec<_> =
            self.settings.outputs().into_iter().map(|name| stop.target_error.of(name)).collect();
        if targets.iter().all(Option::is_none) {
            return Ok(None);
        }
        let meets = |target: Tolerance, Assessment { error, level, .. }: &Assessment| {
            error.as_ref().is_some_and(|error| match (target, level) {
                (Tolerance::Absolute(most), _) => error.high <= most,
                (Tolerance::Percent(most), Some(level)) => 100.0 * level.misjudged <= most,
                (Tolerance::Percent(most), None) => {
                    100.0 * error.relative * error.high <= most * error.estimate
                }
            })
        };
        let met = targets.into_iter().zip(self.assess()?).all(|(target, assessment)| {
            target.is_none_or(|target| assessment.is_some_and(|assessment| meets(target, &assessment)))
        });
        Ok(met.then_some(Ending::TargetError))
    }
}
