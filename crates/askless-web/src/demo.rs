//! ONE against SEVEN: a pool whose answers are known, so that the gain over random picks can be shown.

use std::sync::{Arc, Mutex, PoisonError};

use askless::data::{ReadOptions, read_bytes};
use askless::desk::Sharing;
use askless::names::SOURCE;
use askless::{Desk, Learner, Result, Settings, Table};
use serde::Serialize;
use utoipa::ToSchema;

const IMAGES: &[u8] = include_bytes!("../demo/ones-and-sevens.csv.gz");
const DIGIT: &str = "digit";
/// How many series of random picks are averaged, and how far they go.
const RIVALS: u64 = 10;
const MOST_PICKS: usize = 100;

/// The demonstration's known answers, and how its labeller has fared against them.
pub struct Demo {
    images: Table,
    digits: Arc<[String]>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    points: Vec<Point>,
    /// Learners that pick at random, and their mean accuracy after each pick.
    rivals: Vec<Learner>,
    random: Vec<f64>,
}

/// How good the model's labels are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct Score {
    /// The story so far. The last is the present.
    pub points: Vec<Point>,
    /// The ids of the images with no answer that the model now gets wrong.
    pub wrong: Vec<String>,
}

/// The accuracy on the rest after some answers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Point {
    /// How many answers.
    pub answers: usize,
    /// The share of the other images that the model labels rightly.
    pub accuracy: f64,
    /// The same for the same model after as many random picks, averaged over ten series. It ends at 100 picks.
    pub random: Option<f64>,
}

impl Demo {
    /// The demonstration, and a desk on its thousand images.
    pub fn new(seed: u64) -> Result<(Self, Desk)> {
        let table =
            askless::in_threads(|| Ok(read_bytes("digits.csv.gz", IMAGES.into(), &ReadOptions::default())?))?;
        let digits = table.text(table.require(DIGIT)?)?.iter().map(Into::into).collect();
        let demo = Self { images: table.without(&[DIGIT])?, digits, record: Mutex::default() };
        let desk = demo.learner("auto", seed)?.desk(Sharing::default())?;
        Ok((demo, desk))
    }

    fn learner(&self, strategy: &str, seed: u64) -> Result<Learner> {
        let mut settings = Settings::classify(DIGIT);
        (settings.classes, settings.strategy, settings.seed) =
            (vec!["1".into(), "7".into()], strategy.into(), seed);
        settings.embed = vec!["none".into()];
        Learner::new(&self.images, settings)
    }

    /// The digit that each image shows, by its id.
    pub fn digits(&self) -> &[String] {
        &self.digits
    }

    /// Marks the desk's model against the known digits.
    pub fn score(&self, desk: &Desk) -> Result<Score> {
        let mut record = self.record.lock().unwrap_or_else(PoisonError::into_inner);
        let digits = Arc::clone(&self.digits);
        let Marks { answers, accuracy, wrong } = desk.consult(move |learner| mark(learner, &digits))?;
        while record.random.len() < answers.min(MOST_PICKS) {
            self.pick_at_random(&mut record)?;
        }
        record.points.retain(|point| point.answers < answers);
        if let Some(accuracy) = accuracy {
            let random = record.random.get(answers - 1).copied();
            record.points.push(Point { answers, accuracy, random });
        }
        Ok(Score { points: record.points.clone(), wrong })
    }

    fn pick_at_random(&self, record: &mut Record) -> Result<()> {
        if record.rivals.is_empty() {
            record.rivals = (0..RIVALS).map(|seed| self.learner("random", seed)).collect::<Result<_>>()?;
        }
        let mut total = 0.0;
        for rival in &mut record.rivals {
            let questions = rival.ask(1)?;
            rival.tell(questions.iter().map(|question| (&question.id, &self.digits[question.position])))?;
            total += mark(rival, &self.digits)?.accuracy.unwrap_or_default();
        }
        record.random.push(total / RIVALS as f64);
        Ok(())
    }
}

impl std::fmt::Debug for Demo {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Demo").finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Marks {
    answers: usize,
    /// `None` with no answers, or with nothing left to label.
    accuracy: Option<f64>,
    wrong: Vec<String>,
}

fn mark(learner: &mut Learner, digits: &[String]) -> Result<Marks> {
    let table = match learner.export_filled() {
        Err(askless::Error::Method(askless::core::Error::NoAnswers)) => return Ok(Marks::default()),
        table => table?,
    };
    let (labels, sources) = (table.text(table.require(DIGIT)?)?, table.text(table.require(SOURCE)?)?);
    let rest: Vec<usize> = (0..digits.len()).filter(|&row| sources.get(row) != "given").collect();
    let wrong: Vec<_> =
        rest.iter().filter(|&&row| labels.get(row) != digits[row]).map(usize::to_string).collect();
    let accuracy = (!rest.is_empty()).then(|| 1.0 - wrong.len() as f64 / rest.len() as f64);
    Ok(Marks { answers: digits.len() - rest.len(), accuracy, wrong })
}
