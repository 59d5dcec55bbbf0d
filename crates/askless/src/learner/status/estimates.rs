//! How good the model is: estimated from the pool, or measured on a test table.

use std::collections::{BTreeMap, HashMap};

use askless_core::regression::{Assessment, ErrorEstimate, Replayed};
use askless_core::stop::{Estimate, Foreseen};
use askless_core::{Explanation, Progress, RowId};
use askless_data::Table;
use serde::Serialize;

use crate::encoding::Encoding;
use crate::learner::Learner;
use crate::learner::numbers::places;
use crate::replies::{Replies, Reply};
use crate::{Error, Region, Result, Settings, classes};

/// The share of new rows that the model gets right.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The best guess.
    pub estimate: f64,
    /// The lower end of an interval that should hold the truth about 19 times in 20.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// How many test rows it was measured on, if there is a test table.
    pub tested_on: Option<usize>,
    /// The same for the rows of each class.
    pub classes: Vec<ClassAccuracy>,
}

/// The share of one class's rows that the model gives that class.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassAccuracy {
    /// The class.
    pub name: String,
    /// Its share of all rows.
    pub share: f64,
    /// The best guess.
    pub estimate: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// How one round's answers compared with what the model expected before it saw them.
///
/// The questions are the hard rows, so this is far below the accuracy.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RoundMatch {
    /// The answers in all, after the round.
    pub answered: usize,
    /// Those of the round that had a prediction.
    pub predicted: usize,
    /// How many were the predicted class, or lay in the predicted 95% interval.
    pub matched: usize,
    /// How many the model expected to.
    pub expected: f64,
}

impl RoundMatch {
    fn ending_at(answered: usize) -> Self {
        Self { answered, predicted: 0, matched: 0, expected: 0.0 }
    }

    fn count(&mut self, matched: bool, chance: f64) {
        self.predicted += 1;
        self.matched += usize::from(matched);
        self.expected += chance;
    }
}

impl Learner {
    /// Measures the model on these rows from now on, in this learner alone. They need the answer's columns, and
    /// are never learned from.
    pub fn use_test(&mut self, test: &Table) -> Result<()> {
        self.call(|learner| {
            let mut settings = learner.settings.clone();
            settings.test = Some(test.clone());
            let encoding = if learner.project.is_space() { None } else { Some(learner.encoding()?) };
            check_tables(&settings, encoding.as_ref(), &mut learner.notes)?;
            learner.settings = settings;
            Ok(())
        })
    }

    /// A classifier's accuracy, once there are answers enough.
    pub(in crate::learner) fn accuracy(&mut self) -> Result<Option<Accuracy>> {
        let is_unanswered = self.project.ledger().answers().is_empty();
        if self.settings.classify.is_none() || self.settings.find.is_some() || is_unanswered {
            return Ok(None);
        }
        self.once(
            |memo| &mut memo.accuracy,
            |learner| match learner.settings.test.clone() {
                Some(test) => learner.tested_accuracy(&test).map(Some),
                None => learner.estimated_accuracy(),
            },
        )
    }

    fn estimated_accuracy(&mut self) -> Result<Option<Accuracy>> {
        let progress = self.classified();
        let foreseen = self.foreseen(&progress);
        let Some(found) =
            self.with_classifier(&progress, |core, progress| core.accuracy(progress, &foreseen))?
        else {
            return Ok(None);
        };
        let named =
            found.classes.iter().map(|it| (self.project.ledger().class(it.class), (it.share, it.recognised)));
        let accuracy = self.described(found.overall, None, &named.collect());
        let has_no_skill = self.explanation()?.is_some_and(|model| model.better_than_guessing == Some(false));
        Ok(Some(if has_no_skill { doubted(accuracy) } else { accuracy }))
    }

    /// What a classifier relies on, and whether it has shown skill.
    pub(super) fn explanation(&mut self) -> Result<Option<Explanation>> {
        self.once(
            |memo| &mut memo.explanation,
            |learner| {
                learner.with_classifier(&learner.project.ledger().progress(), askless_core::Learner::explain)
            },
        )
    }

    /// For each of these answers, what the model said of its row when it was asked.
    pub(in crate::learner) fn foreseen(&self, progress: &Progress) -> Vec<Option<Foreseen>> {
        progress.answers.iter().map(|answer| self.foresight(answer.row)).collect()
    }

    fn foresight(&self, row: RowId) -> Option<Foreseen> {
        let ledger = self.project.ledger();
        let (guess, confidence) = ledger.trail().guess(row)?;
        Some(Foreseen { confidence: confidence as f32, right: ledger.class_of(row) == Some(guess) })
    }

    fn tested_accuracy(&mut self, test: &Table) -> Result<Accuracy> {
        let predictions = self.predictions(&self.settings.without_answers(test)?)?;
        let replies =
            Replies::read(test, &self.settings, self.project.ledger().classes().map(|(class, _)| class))?;
        let (predicted, mut tallies) =
            (Vec::from_iter(predictions.predicted()), HashMap::<&str, (usize, usize)>::new());
        for (row, reply) in &replies.rows {
            if let Reply::Class(class) = reply {
                let class = replies.classes.name(*class);
                let (right, all) = tallies.entry(class).or_default();
                (*right, *all) = (*right + usize::from(predicted[*row] == class), *all + 1);
            }
        }
        Ok(self.tallied(tallies))
    }

    /// From how many of each class's test rows were predicted rightly, and how many there were.
    pub(in crate::learner) fn tallied(&self, tallies: HashMap<&str, (usize, usize)>) -> Accuracy {
        let (right, all) = tallies.values().fold((0, 0), |sum, tally| (sum.0 + tally.0, sum.1 + tally.1));
        let each = |(class, (right, own))| (class, (own as f64 / all as f64, Estimate::of_share(right, own)));
        self.described(Estimate::of_share(right, all), Some(all), &tallies.into_iter().map(each).collect())
    }

    fn described(
        &self,
        overall: Estimate,
        tested_on: Option<usize>,
        each: &HashMap<&str, (f64, Estimate)>,
    ) -> Accuracy {
        let class = |name: &str| {
            let &(share, Estimate { estimate, low, high }) = each.get(name)?;
            Some(ClassAccuracy { name: name.into(), share, estimate, low, high })
        };
        let classes = classes::in_order(&self.settings.classes, each.keys().copied());
        let Estimate { estimate, low, high } = overall;
        Accuracy { estimate, low, high, tested_on, classes: classes.into_iter().filter_map(class).collect() }
    }

    /// Replaces each output's estimated error by that on the test table, if there is one.
    pub(in crate::learner) fn test_outputs(&mut self, assessments: &mut [Option<Assessment>]) -> Result<()> {
        let Some(test) = self.settings.test.clone() else { return Ok(()) };
        let predictions = self.predictions(&self.settings.without_answers(&test)?)?;
        for (name, assessment) in self.settings.outputs().into_iter().zip(assessments) {
            let pairs = test.numbers(test.require(name)?)?.into_iter().zip(predictions.output(name));
            let pairs: Vec<_> = pairs.map(|(truth, predicted)| (truth, predicted.value)).collect();
            if let Some(assessment) = assessment {
                assessment.error = ErrorEstimate::measured(&pairs).or(assessment.error);
            }
        }
        Ok(())
    }

    /// The latest rounds of numbers, each predicted again from those before, with all outputs together.
    pub(super) fn number_rounds(&mut self) -> Result<Vec<RoundMatch>> {
        let mut rounds = BTreeMap::new();
        for Replayed { round_end, value, prediction } in self.replayed()? {
            let round = rounds.entry(round_end).or_insert(RoundMatch::ending_at(round_end));
            round.count((prediction.low..=prediction.high).contains(&value), 0.95);
        }
        Ok(rounds.into_values().collect())
    }

    pub(super) fn replayed(&mut self) -> Result<Vec<Replayed>> {
        self.once(
            |memo| &mut memo.replayed,
            |learner| {
                let progress = learner.measured(&[]);
                Ok(learner
                    .with_regressor(|core| core.replay(&progress))?
                    .into_iter()
                    .flatten()
                    .flatten()
                    .collect())
            },
        )
    }

    /// Each round in which some question had a predicted class.
    pub(super) fn class_rounds(&self) -> Vec<RoundMatch> {
        let foreseen: Vec<_> =
            self.project.ledger().answers().iter().map(|it| self.foresight(it.row)).collect();
        let ends = self.project.ledger().rounds().iter().copied().chain([foreseen.len()]);
        let round = |(start, end): (usize, usize)| {
            let mut round = RoundMatch::ending_at(end);
            foreseen[start..end].iter().flatten().for_each(|it| round.count(it.right, it.confidence.into()));
            round
        };
        [0].into_iter().chain(ends.clone()).zip(ends).map(round).filter(|round| round.predicted > 0).collect()
    }
}

/// An accuracy for a model that has shown no skill. Its confidence may then rest on chance patterns, which the
/// questions, all near its boundary, cannot expose. So the estimate moves halfway to that of guessing the commonest
/// class, and the interval reaches as far below that as it did below the estimate.
fn doubted(mut accuracy: Accuracy) -> Accuracy {
    let guessing = accuracy.classes.iter().map(|class| class.share).fold(0.0, f64::max);
    let gap = (accuracy.estimate - guessing).max(0.0);
    let lower = |estimate: &mut f64, low: &mut f64| {
        (*estimate, *low) = ((*estimate - 0.5 * gap).max(0.0), (*low - gap).max(0.0));
    };
    lower(&mut accuracy.estimate, &mut accuracy.low);
    accuracy.classes.iter_mut().for_each(|class| lower(&mut class.estimate, &mut class.low));
    accuracy
}

/// Checks that the rows to be predicted, and those of the test, can be read as the project's are.
pub(in crate::learner) fn check_tables(
    settings: &Settings,
    encoding: Option<&Encoding>,
    notes: &mut Vec<String>,
) -> Result<()> {
    settings.check_test()?;
    if let Some(test) = &settings.test {
        places(settings, encoding, &settings.without_answers(test)?, notes)?;
        if !Replies::read(test, settings, std::iter::empty())?.rows.iter().any(|(_, reply)| reply.is_answer())
        {
            return Err(Error::mismatch("test", format!("{} has no answers to test against", test.source())));
        }
    }
    match &settings.region {
        Region::Table(rows) if rows.rows() == 0 => Err(Error::NoRows { table: rows.source().into() }),
        Region::Table(rows) => places(settings, encoding, rows, notes).map(drop),
        _ => Ok(()),
    }
}
