//! Questions: asking them, listing them again and dropping them.

use std::collections::HashSet;

use askless_core::RowId;
use askless_core::regression::Place;

use super::Learner;
use super::fidelity::Level;
use crate::project::{Act, Asked, Entry, Event, Ledger, Point, Standing};
use crate::wording::counted;
use crate::{Ending, Error, Result, Stop};

/// A space has no end, so a slip of the finger must not ask for all of it.
const MOST_POINTS: usize = 50_000;

/// A row or a point that the learner wants answered.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The row's id, to be given back with its answer.
    pub id: String,
    /// The row's position in the pool, or the point's number, from 0.
    pub position: usize,
    /// The level at which it is to be answered, if there are levels.
    pub fidelity: Option<String>,
    /// Why it is asked.
    pub reason: String,
    /// What the strategy thought it was worth, if it was scored.
    pub score: Option<f32>,
}

/// A question that has not been logged yet. A new point takes the next number of its space.
struct Choice {
    row: RowId,
    point: Option<Point>,
    level: Option<Level>,
    asked: Asked,
}

impl Learner {
    /// Chooses `count` new questions: fewer if the candidates run out, and none once a stop rule is met.
    /// They stay pending, and steer later choices, until they are told or cancelled.
    pub fn ask(&mut self, count: usize) -> Result<Vec<Question>> {
        self.ask_including(count, &[])
    }

    /// Asks about the rows with these ids, and fills the batch up to `count` with the learner's own choices.
    pub fn ask_including(&mut self, count: usize, ids: &[&str]) -> Result<Vec<Question>> {
        self.call(|learner| {
            let included = learner.rows_named(ids)?;
            learner.ask_rows(count, (&included, Asked::BY_USER))
        })
    }

    /// Asks under the project's own stop rules, and notes why if the questions are fewer than `count`.
    pub(super) fn ask_rows(&mut self, count: usize, included: (&[RowId], &str)) -> Result<Vec<Question>> {
        let (questions, ending) = self.ask_until(count, included, &self.settings.stop.clone())?;
        match ending {
            Some(Ending::Exhausted) => self.note_shortfall(questions.len()),
            Some(Ending::Budget) if !questions.is_empty() => {
                self.notes.push("that is all of the budget".into())
            }
            Some(ending) => self.notes.push(format!("nothing new is asked, because {ending}")),
            None => {}
        }
        Ok(questions)
    }

    /// Asks about the `included` rows, for their reason, and others up to `count`. Says why if it is fewer.
    pub(super) fn ask_until(
        &mut self,
        count: usize,
        (included, reason): (&[RowId], &str),
        stop: &Stop,
    ) -> Result<(Vec<Question>, Option<Ending>)> {
        // The fit is done outside the lock, so another process may take the same rows meanwhile.
        // Each lost race is another's success, so this ends.
        loop {
            let ledger = self.project.ledger();
            let seen = ledger.last();
            if let Some((row, standing)) = included.iter().find_map(|&row| Some((row, taken(ledger, row)?))) {
                return Err(self.wrong_standing(row, standing));
            }
            let wanted = count.saturating_sub(included.len());
            let (allowed, ending) = self.allowance(wanted, included, stop)?;
            if let Some(checks) = self.choose_checks(allowed, included)? {
                match self.reserve_checks(checks, (included, reason), seen)? {
                    Some(questions) => return Ok((questions, ending)),
                    None => self.refresh()?,
                }
                continue;
            }
            let (own, shortfall) = self.choose(allowed, included, stop)?;
            let ending = shortfall.or(ending);
            let level = |row: RowId| self.level_of(&self.row_as_asked(row));
            let given = included.iter().map(|&row| Choice {
                row,
                point: None,
                level: level(row),
                asked: Asked::because(reason),
            });
            let chosen: Vec<Choice> = given.chain(own).collect();
            let mut questions = self.questions(chosen.iter().map(|choice| (choice.row, &choice.asked)))?;
            let reserved = chosen.is_empty() || self.reserve(chosen, included.len(), seen)?;
            if reserved && !self.project.is_space() && self.settings.fidelity.is_empty() {
                return Ok((questions, ending));
            }
            // This also brings in the new points, and the levels at which rows are now pending.
            self.refresh()?;
            if reserved {
                questions.iter_mut().for_each(|question| {
                    question.fidelity = self.fidelity_asked(RowId(question.position as u32))
                });
                return Ok((questions, ending));
            }
        }
    }

    /// Why the next call would ask nothing, if it would not.
    pub(super) fn ending(&mut self, stop: &Stop) -> Result<Option<Ending>> {
        match self.allowance(1, &[], stop)? {
            (1, _) if stop.min_score.is_some() && !self.is_auditing() => Ok(self.choose(1, &[], stop)?.1),
            (_, ending) => Ok(ending),
        }
    }

    /// How many of the `wanted` questions the candidates and the stop rules allow, and why if it is fewer.
    fn allowance(
        &mut self,
        wanted: usize,
        included: &[RowId],
        stop: &Stop,
    ) -> Result<(usize, Option<Ending>)> {
        let fresh = included.iter().filter(|&&row| self.project.ledger().standing(row).is_none()).count();
        let mut allowed = (wanted, None);
        for (left, ending) in
            [(self.candidates(), Ending::Exhausted), (self.budget_left(stop), Ending::Budget)]
        {
            if let Some(left) = left.map(|left| left.saturating_sub(fresh)).filter(|&left| left < allowed.0) {
                allowed = (left, Some(ending));
            }
        }
        let met = if wanted > 0 && self.candidates() != Some(0) { self.rule_met(stop)? } else { None };
        Ok(met.map_or(allowed, |ending| (0, Some(ending))))
    }

    /// The strategy's choices, and why they are fewer than `count` if they are.
    fn choose(
        &mut self,
        count: usize,
        included: &[RowId],
        stop: &Stop,
    ) -> Result<(Vec<Choice>, Option<Ending>)> {
        if self.project.is_space() && count > MOST_POINTS {
            return Err(Error::setting(
                "count",
                format!("{count} is more than the limit of {MOST_POINTS} points"),
            ));
        }
        let (chosen, ending) = match count {
            0 => (Vec::new(), None),
            _ if self.settings.classify.is_some() => (self.choose_for_classes(count, included)?, None),
            _ => self.choose_for_numbers(count, included, stop)?,
        };
        let best = chosen.iter().filter_map(|choice| choice.asked.score).reduce(f32::max);
        if best.zip(stop.min_score).is_some_and(|(best, least)| f64::from(best) < least) {
            return Ok((Vec::new(), Some(Ending::MinScore)));
        }
        let ending = ending.or((chosen.len() < count).then_some(Ending::Exhausted));
        Ok((chosen, ending))
    }

    fn choose_for_classes(&mut self, count: usize, included: &[RowId]) -> Result<Vec<Choice>> {
        let mut progress = self.classified();
        let reopened: HashSet<&RowId> = included.iter().collect();
        progress.skipped.retain(|row| !reopened.contains(row));
        progress.pending.extend(included);
        let (points, questions): (Vec<Point>, Vec<_>) = match self.project.is_space() {
            true => self.invent(progress, count)?.into_iter().unzip(),
            false => {
                (Vec::new(), self.with_classifier(&progress, |core, progress| core.ask(progress, count))?)
            }
        };
        let ledger = self.project.ledger();
        let choice = |askless_core::Question { row, reason, score, chance, guess }| {
            let guess = guess.map(|guess| (ledger.class(guess.class).into(), guess.confidence.into()));
            (row, Asked { reason, score, chance, guess })
        };
        let chosen = self.with_duplicates(questions.into_iter().map(choice).collect(), included)?;
        let mut points = points.into_iter();
        Ok(chosen
            .into_iter()
            .map(|(row, asked)| Choice { row, point: points.next(), level: None, asked })
            .collect())
    }

    /// Says so if a budget of cost cuts them short.
    fn choose_for_numbers(
        &mut self,
        count: usize,
        included: &[RowId],
        stop: &Stop,
    ) -> Result<(Vec<Choice>, Option<Ending>)> {
        let progress = self.measured(included);
        let mut questions = self.with_regressor(|core| core.ask(&progress, count))?;
        let affordable = self.affordable(questions.iter().map(|question| &question.place), stop);
        let ending = (affordable < questions.len()).then_some(Ending::Budget);
        questions.truncate(affordable);
        let numbers = (self.project.ledger().rows() as u32..).map(RowId);
        let choices = questions.into_iter().zip(numbers).map(|(question, number)| {
            let asked =
                Asked { score: question.score.map(|score| score as f32), ..Asked::because(&question.reason) };
            let row = if let Place::Row(row) = question.place.bare() { *row } else { number };
            Choice {
                row,
                point: self.point_of(&question.place),
                level: self.level_of(&question.place),
                asked,
            }
        });
        Ok((choices.collect(), ending))
    }

    /// Logs the questions, of which the first are `included` ones, unless any has been taken since it was chosen.
    fn reserve(&mut self, chosen: Vec<Choice>, included: usize, seen: i64) -> Result<bool> {
        self.interrupt.check()?;
        self.project.record(|ledger| {
            let free = chosen[..included].iter().all(|choice| taken(ledger, choice.row).is_none())
                && chosen[included..].iter().all(|choice| match choice.point {
                    Some(_) => choice.row.index() >= ledger.rows(),
                    None => ledger.standing(choice.row).is_none(),
                });
            let events = chosen.into_iter().flat_map(|Choice { row, point, level, asked }| {
                let before = point.map(Event::Placed).or(level.map(|level| level.event()));
                before.into_iter().chain([Event::Asked(asked)]).map(move |event| (row, event))
            });
            Ok((free.then(|| Entry::new(Act::Ask { seen }, events.collect())), free))
        })
    }

    fn note_shortfall(&mut self, given: usize) {
        let pending = || self.project.ledger().count(|standing| matches!(standing, Standing::Pending { .. }));
        let note = match given {
            _ if self.settings.stream => {
                format!("a stream asks as its rows pass; it has {}", counted(pending(), "pending question"))
            }
            0 if pending() > 0 => {
                format!("no rows are left to ask; {} still pending", counted(pending(), "question"))
            }
            0 => "no rows are left to ask".into(),
            _ => format!("only {} left to ask", counted(given, "row")),
        };
        self.notes.push(note);
    }

    /// The questions that are still open, in the order in which they were asked.
    pub fn pending(&mut self) -> Result<Vec<Question>> {
        self.call(Self::open_questions)
    }

    pub(super) fn open_questions(&mut self) -> Result<Vec<Question>> {
        let pending = self.project.ledger().pending();
        let pending: Vec<_> = pending.into_iter().map(|(row, asked)| (row, asked.clone())).collect();
        self.questions(pending.iter().map(|(row, asked)| (*row, asked)))
    }

    pub(super) fn questions<'a>(
        &mut self,
        asked: impl Iterator<Item = (RowId, &'a Asked)> + Clone,
    ) -> Result<Vec<Question>> {
        let ids = self.ids()?.of(&asked.clone().map(|(row, _)| row).collect::<Vec<_>>())?;
        let question = |(id, (row, asked)): (String, (RowId, &Asked))| Question {
            id,
            position: row.index(),
            fidelity: self.fidelity_asked(row),
            reason: asked.reason.clone(),
            score: asked.score,
        };
        Ok(ids.into_iter().zip(asked).map(question).collect())
    }

    /// Drops every pending question, so that its row can be asked again. Returns how many there were.
    pub fn cancel(&mut self) -> Result<usize> {
        self.call(|learner| {
            learner
                .project
                .record(|ledger| Ok(cancellation(ledger.pending().into_iter().map(|(row, _)| row))))
        })
    }

    /// Drops the pending questions with these ids, all or none.
    pub fn cancel_only(&mut self, ids: &[&str]) -> Result<usize> {
        self.call(|learner| {
            let rows = learner.rows_named(ids)?;
            let outcome = learner.project.record(|ledger| {
                match rows
                    .iter()
                    .find(|&&row| !matches!(ledger.standing(row), Some(Standing::Pending { .. })))
                {
                    Some(&row) => Ok((None, Err(row))),
                    None => Ok(cancellation(rows.iter().copied())).map(|(entry, count)| (entry, Ok(count))),
                }
            })?;
            outcome.map_err(|row| learner.wrong_standing(row, "not pending, so nothing was cancelled"))
        })
    }
}

/// Why the user cannot have this row asked, if they cannot. A skipped row they can.
pub(super) fn taken(ledger: &Ledger, row: RowId) -> Option<&'static str> {
    match ledger.standing(row)? {
        Standing::Pending { .. } => Some("already pending"),
        Standing::Answered { .. } => Some("already answered"),
        Standing::Skipped | Standing::Failed { .. } => None,
    }
}

fn cancellation(rows: impl Iterator<Item = RowId>) -> (Option<Entry>, usize) {
    let events: Vec<_> = rows.map(|row| (row, Event::Cancelled)).collect();
    let count = events.len();
    ((count > 0).then(|| Entry::new(Act::Cancel, events)), count)
}
