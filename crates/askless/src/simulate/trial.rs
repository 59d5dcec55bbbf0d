//! One seed of a simulation: a split that every strategy shares.

use askless_core::regression::{self, Place, Places, Prediction};
use askless_core::{Answer, ClassId, Features, Interrupt, Learner, Pool, Progress, RowId};
use askless_data::Table;
use xxhash_rust::xxh3::xxh3_64;

use super::Plan;
use super::search::Hits;
use crate::encoding::{Encoding, encode};
use crate::learner::regressor;
use crate::project::Measurement;
use crate::replies::{Replies, Reply};
use crate::terms::Terms;
use crate::{Result, Settings, Strategy, custom};

pub(super) struct Trial<'a> {
    settings: &'a Settings,
    /// Shuffled, so that its first rows are a random start.
    pool: Encoding,
    pool_answers: Vec<&'a Reply>,
    terms: std::sync::Arc<Terms>,
    exam: Exam,
    test_answers: Vec<&'a Reply>,
    initial: usize,
    seed: u64,
}

/// What a round is scored on.
enum Exam {
    Test(Features),
    Search(Hits),
}

/// Asks and answers until there are so many answers, and gives the test score.
type Round<'a> = Box<dyn FnMut(usize) -> Result<f64> + 'a>;

impl<'a> Trial<'a> {
    /// `search` has a search's hits, and the features of all the rows.
    pub fn new(
        rows: &Table,
        labelled: &'a Replies,
        search: Option<&(Hits, Encoding)>,
        settings: &'a Settings,
        plan: Plan,
        seed: u64,
    ) -> Result<Self> {
        let mut shuffled: Vec<usize> = (0..labelled.rows.len()).collect();
        shuffled.sort_by_cached_key(|&at| {
            xxh3_64([seed.to_le_bytes(), (at as u64).to_le_bytes()].as_flattened())
        });
        search.iter().for_each(|(hits, _)| hits.lead(&mut shuffled));
        let part = |members: &[usize]| -> (Vec<usize>, Vec<&Reply>) {
            members.iter().map(|&at| (labelled.rows[at].0, &labelled.rows[at].1)).unzip()
        };
        let (pool, test) = shuffled.split_at(plan.pool_rows);
        let ((pool, pool_answers), (test, test_answers)) = (part(pool), part(test));
        let table = rows.take(&pool)?;
        let terms = Terms::new(settings, Some(&table))?;
        // With nothing held out, the whole file's features leak nothing.
        let pool = match search.filter(|_| !custom::wanted(settings)) {
            Some((_, whole)) => {
                let order: Vec<RowId> = pool.iter().map(|&row| RowId(row as u32)).collect();
                Encoding { pool: Pool::new(whole.pool.features().gather(&order))?, ..whole.clone() }
            }
            None => Encoding::fit(&table, settings, &mut Vec::new())?,
        };
        let exam = match search {
            Some((hits, _)) => Exam::Search(hits.in_order(&shuffled)),
            None => Exam::Test(
                encode(&pool.encoder, &rows.take(&test)?, settings.model.is_custom(), &settings.interrupt)?
                    .features,
            ),
        };
        let names = classes(&pool_answers).into_iter().map(|class| labelled.classes.name(class));
        custom::label(pool.pool.features(), (0..).map(RowId).zip(names));
        Ok(Self { settings, pool, pool_answers, terms, exam, test_answers, initial: plan.initial, seed })
    }

    /// The test score after each round; `rounds` holds the number of answers at each.
    pub fn run(
        &self,
        strategy: &Strategy,
        rounds: &[usize],
        interrupt: &Interrupt,
        tick: impl Fn(),
    ) -> Result<Vec<f64>> {
        let mut round = match self.settings.classify {
            Some(_) => self.rounds_of_classes(strategy, interrupt),
            None => self.rounds_of_numbers(strategy, interrupt),
        }?;
        let mut score = 0.0;
        let step = |&answers: &usize| {
            interrupt.check()?;
            // A search that has every hit can do no better.
            if score < 1.0 || matches!(self.exam, Exam::Test(_)) {
                score = round(answers)?;
            }
            tick();
            Ok(score)
        };
        rounds.iter().map(step).collect()
    }

    fn rounds_of_classes(&self, strategy: &Strategy, interrupt: &Interrupt) -> Result<Round<'_>> {
        let (estimator, strategy) = self.settings.methods(strategy, &self.pool.pool)?;
        let mut learner = Learner::new(self.pool.pool.clone(), estimator, strategy, self.seed)?;
        learner.set_interrupt(interrupt.clone());
        let (known, truth) = (classes(&self.pool_answers), classes(&self.test_answers));
        let answer = move |row: RowId| Answer { row, class: known[row.index()] };
        let mut progress = Progress::default();
        if let Exam::Search(hits) = &self.exam {
            progress.wanted = hits.class;
        }
        if self.initial > 0 {
            progress.tell(RowId::range(0..self.initial).into_iter().map(&answer));
        }
        Ok(Box::new(move |answers| {
            let questions = learner.ask(&progress, answers - progress.answers.len())?;
            progress.asked += questions.len() as u64;
            progress.tell(questions.iter().map(|question| answer(question.row)));
            let predicted = match &self.exam {
                Exam::Test(test) => learner.classify(&progress, test)?,
                Exam::Search(hits) => return Ok(hits.found(progress.answers.iter().map(|answer| answer.row))),
            };
            let right = predicted.iter().zip(&truth).filter(|(a, b)| a == b).count();
            Ok(right as f64 / predicted.len() as f64)
        }))
    }

    fn rounds_of_numbers(&self, strategy: &Strategy, interrupt: &Interrupt) -> Result<Round<'_>> {
        let mut learner = regressor(self.settings, &self.terms, strategy, Some(&self.pool), self.seed)?;
        learner.set_interrupt(interrupt.clone());
        let answer = |row: RowId| regression::Answer {
            place: Place::Row(row),
            readings: self.terms.readings(self.settings, &Place::Row(row), |name| {
                measurement(self.pool_answers[row.index()], name)
            }),
        };
        let mut progress = regression::Progress::default();
        if self.initial > 0 {
            progress.tell(RowId::range(0..self.initial).into_iter().map(answer));
        }
        Ok(Box::new(move |answers| {
            let questions = learner.ask(&progress, answers - progress.answers.len())?;
            progress.asked += questions.len() as u64;
            progress.tell(questions.iter().filter_map(|question| match question.place {
                Place::Row(row) => Some(answer(row)),
                _ => None,
            }));
            let test = match &self.exam {
                Exam::Test(test) => Places::Rows(test.clone()),
                Exam::Search(hits) => {
                    let row = |place: &Place| if let Place::Row(row) = place { Some(*row) } else { None };
                    return Ok(hits.found(progress.answers.iter().filter_map(|answer| row(&answer.place))));
                }
            };
            let outputs = self.settings.outputs();
            let predicted = outputs.iter().zip(learner.predict(&progress, &test)?);
            let scores = predicted.map(|(name, predicted)| self.score(name, &predicted.unwrap_or_default()));
            Ok(scores.sum::<f64>() / outputs.len() as f64)
        }))
    }

    /// The share of the test set that is put on the right side of the output's threshold; without one, R².
    fn score(&self, output: &str, predicted: &[Prediction]) -> f64 {
        let truth = || self.test_answers.iter().filter_map(|reply| Some(measurement(reply, output)?.value));
        let pairs = || truth().zip(predicted.iter().map(|prediction| prediction.value));
        let count = self.test_answers.len() as f64;
        if let Some(level) = self.settings.threshold_of(output) {
            return pairs().filter(|&(truth, value)| (truth > level) == (value > level)).count() as f64
                / count;
        }
        let mean = truth().sum::<f64>() / count;
        let variation: f64 = truth().map(|truth| (truth - mean).powi(2)).sum();
        let error: f64 = pairs().map(|(truth, value)| (truth - value).powi(2)).sum();
        if variation > 0.0 { 1.0 - error / variation } else { 0.0 }
    }
}

fn classes(replies: &[&Reply]) -> Vec<ClassId> {
    replies.iter().copied().filter_map(class_of).collect()
}

pub(super) fn class_of(reply: &Reply) -> Option<ClassId> {
    if let Reply::Class(class) = reply { Some(*class) } else { None }
}

pub(super) fn measurement<'a>(reply: &'a Reply, output: &str) -> Option<&'a Measurement> {
    let Reply::Numbers(measurements) = reply else { return None };
    measurements.iter().find(|measurement| measurement.output == output)
}
