//! ONE against SEVEN: a pool whose answers are known, so that the gain over random picks can be shown.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askless::data::{ReadOptions, read_bytes};
use askless::desk::Sharing;
use askless::names::{GIVEN, SOURCE};
use askless::{Desk, Learner, Role, Settings, Table};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Result;

const IMAGES: &[u8] = include_bytes!("../demo/ones-and-sevens.csv.gz");
const DIGIT: &str = "digit";
/// How many series of random picks are averaged, how far they keep ahead of the labeller, and where they end.
const RIVALS: u64 = 10;
const LEAD: usize = 4;
const MOST_PICKS: usize = 100;

/// The demonstration's known answers, and how its labeller has fared against them.
#[derive(Debug)]
pub struct Demo {
    known: Arc<Known>,
    /// Tells the thread of random picks how far to go. Dropping it ends that thread.
    wanted: Sender<usize>,
}

#[derive(Debug)]
struct Known {
    images: Table,
    digits: Vec<String>,
    score: Mutex<Score>,
}

/// How good the model's labels are. Accuracy is the share of the images with no answer that it labels rightly.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct Score {
    /// The accuracy each time that it was looked at. The last is the present.
    pub points: Vec<Point>,
    /// The same model's accuracy after each random pick, averaged over ten series. It is worked out behind, a
    /// little ahead of the answers, and ends at 100 picks.
    pub random: Vec<Point>,
    /// The ids of the images with no answer that the model now gets wrong.
    pub wrong: Vec<String>,
}

/// The accuracy after some answers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Point {
    /// How many answers.
    pub answers: usize,
    /// The accuracy, from 0 to 1.
    pub accuracy: f64,
}

impl Demo {
    /// The demonstration, and a desk on its thousand images.
    pub fn new(seed: u64) -> Result<(Self, Desk)> {
        let known = Arc::new(askless::in_threads(Known::read)?);
        let desk = known.learner("auto", seed)?.desk(Sharing::default())?;
        let ((wanted, orders), shared) = (mpsc::channel(), Arc::clone(&known));
        std::thread::Builder::new()
            .name("askless-rivals".into())
            .spawn(move || shared.pick_at_random(&orders))?;
        Ok((Self { known, wanted }, desk))
    }

    /// The digit that each image shows, by its id.
    pub fn digits(&self) -> &[String] {
        &self.known.digits
    }

    /// Marks the desk's model against the known digits.
    pub fn score(&self, desk: &Desk) -> askless::Result<Score> {
        let (known, wanted) = (Arc::clone(&self.known), self.wanted.clone());
        desk.consult(move |learner| {
            let (answers, accuracy, wrong) = known.mark(learner)?;
            let _ = wanted.send(MOST_PICKS.min(answers + LEAD));
            let mut score = known.score();
            score.points.retain(|point| point.answers < answers);
            score.points.extend(accuracy.map(|accuracy| Point { answers, accuracy }));
            Ok(Score { wrong, ..score.clone() })
        })
    }
}

impl Known {
    /// The pixels become a matrix, so that no learner has to parse them again.
    fn read() -> askless::Result<Self> {
        let table = read_bytes("digits.csv.gz", IMAGES.into(), &ReadOptions::default())?;
        let (rows, pixels) = (table.rows(), table.require(DIGIT)?);
        let columns =
            (0..pixels).map(|column| table.text(column)).collect::<askless::data::Result<Vec<_>>>()?;
        let values: Vec<f32> = (0..rows)
            .flat_map(|row| columns.iter().map(move |all| all.get(row).parse().unwrap_or_default()))
            .collect();
        let images = Table::from_matrix("the digits", Arc::new(values), rows, pixels)?;
        Ok(Self {
            images,
            digits: table.text(pixels)?.iter().map(Into::into).collect(),
            score: Mutex::default(),
        })
    }

    fn score(&self) -> MutexGuard<'_, Score> {
        self.score.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn learner(&self, strategy: &str, seed: u64) -> askless::Result<Learner> {
        let mut settings = Settings::classify(DIGIT);
        (settings.classes, settings.embed) = (vec!["1".into(), "7".into()], vec!["none".into()]);
        (settings.strategy, settings.seed) = (strategy.into(), seed);
        settings.columns = self.images.names().into_iter().map(|name| (name, Role::Pixel)).collect();
        Learner::new(&self.images, settings)
    }

    fn pick_at_random(&self, orders: &Receiver<usize>) -> askless::Result<()> {
        let mut rivals = Vec::new();
        for wanted in orders {
            if rivals.is_empty() {
                rivals =
                    (0..RIVALS).map(|seed| self.learner("random", seed)).collect::<askless::Result<_>>()?;
            }
            let done = self.score().random.len();
            for answers in done + 1..=wanted {
                let mut accuracy = 0.0;
                for rival in &mut rivals {
                    let questions = rival.ask(1)?;
                    rival.tell(
                        questions.iter().map(|question| (&question.id, &self.digits[question.position])),
                    )?;
                    accuracy += self.mark(rival)?.1.unwrap_or_default() / RIVALS as f64;
                }
                self.score().random.push(Point { answers, accuracy });
            }
        }
        Ok(())
    }

    /// The number of answers, the accuracy if there is a model and anything to label, and the mistakes.
    fn mark(&self, learner: &mut Learner) -> askless::Result<(usize, Option<f64>, Vec<String>)> {
        let table = match learner.export_filled() {
            Err(askless::Error::Method(askless::core::Error::NoAnswers)) => return Ok((0, None, Vec::new())),
            table => table?,
        };
        let (labels, sources) = (table.text(table.require(DIGIT)?)?, table.text(table.require(SOURCE)?)?);
        let rest: Vec<usize> = (0..table.rows()).filter(|&row| sources.get(row) != GIVEN).collect();
        let is_wrong = |row: &&usize| labels.get(**row) != self.digits[**row];
        let wrong: Vec<_> = rest.iter().filter(is_wrong).map(usize::to_string).collect();
        let accuracy = (!rest.is_empty()).then(|| 1.0 - wrong.len() as f64 / rest.len() as f64);
        Ok((table.rows() - rest.len(), accuracy, wrong))
    }
}
