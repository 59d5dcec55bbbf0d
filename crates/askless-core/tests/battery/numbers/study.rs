//! A learner of numbers with its log, driven as a front end would.

use askless_core::regression::{
    Aim, Answer, Assessment, Goal, Input, Learner, Place, Places, Prediction, Progress, Source, Space,
};
use askless_core::{Features, Pool, catalogue};

pub const UNIT: Input = Input::Real { low: 0.0, high: 1.0 };

/// Points spread over the unit cube.
pub fn scatter(count: usize, inputs: usize) -> Vec<Vec<f64>> {
    let steps = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0].map(f64::sqrt);
    (1..=count).map(|row| steps[..inputs].iter().map(|step| (step * row as f64).fract()).collect()).collect()
}

/// Seeded noise of about unit variance.
pub fn jitter(index: usize) -> f64 {
    (1..=3).map(|part| 2.0 * ((index * 3 + part) as f64).sin().mul_add(43_758.545, 5e4).fract() - 1.0).sum()
}

pub fn wave(x: &[f64]) -> f64 {
    (4.0 * x[0]).sin() + 2.0 * x[1] * x[1]
}

pub fn space(inputs: &[Input]) -> Source {
    Source::Space(Space::new(inputs.to_vec()).unwrap())
}

fn features(rows: &[Vec<f64>]) -> Features {
    Features::from_values(rows.iter().flatten().map(|&value| value as f32).collect(), rows[0].len()).unwrap()
}

pub fn pool(rows: &[Vec<f64>]) -> Source {
    Source::Pool(Pool::new(features(rows)).unwrap())
}

pub fn answer(place: Place, values: &[f64]) -> Answer {
    Answer { place, readings: values.iter().map(|&value| Some(value.into())).collect() }
}

/// Whether a strategy needs an objective.
pub fn seeks(strategy: &str) -> bool {
    let method = catalogue::regression("auto", strategy).unwrap();
    let outcome = Learner::new(space(&[UNIT]), method, Goal::new(vec![Aim::Crossing(0.0)]), 0);
    outcome.is_err() || strategy == "weighted"
}

pub struct Study {
    pub learner: Learner,
    pub progress: Progress,
}

impl Study {
    pub fn new(source: Source, model: &str, strategy: &str, goal: Goal, seed: u64) -> Self {
        let learner =
            Learner::new(source, catalogue::regression(model, strategy).unwrap(), goal, seed).unwrap();
        Self { learner, progress: Progress::default() }
    }

    /// With one output.
    pub fn of(source: Source, model: &str, strategy: &str) -> Self {
        Self::new(source, model, strategy, Goal::accurate(1), 0)
    }

    /// With the default methods, and one output.
    pub fn auto(inputs: &[Input]) -> Self {
        Self::of(space(inputs), "auto", "auto")
    }

    /// The inputs or columns of a place.
    pub fn values(&self, place: &Place) -> Vec<f64> {
        match (place, self.learner.source()) {
            (Place::Point(point), _) => point.clone(),
            (Place::Row(row), Source::Pool(pool)) => match &pool.features().blocks()[0].matrix {
                askless_core::Matrix::Dense(dense) => {
                    dense.row(row.index()).iter().map(|&x| x.into()).collect()
                }
                askless_core::Matrix::Sparse(_) => vec![row.0.into()],
            },
            (Place::Rough(_, place), _) => self.values(place),
            _ => panic!("a row of a space"),
        }
    }

    /// Asks, and leaves the questions pending.
    pub fn ask(&mut self, count: usize) -> Vec<Vec<f64>> {
        let questions = self.learner.ask(&self.progress, count).unwrap();
        assert!(questions.iter().all(|question| !question.reason.is_empty()));
        self.progress.asked += questions.len() as u64;
        self.progress.pending.extend(questions.iter().map(|question| question.place.clone()));
        questions.iter().map(|question| self.values(&question.place)).collect()
    }

    /// Asks and answers `rounds` batches, and returns the questions. NaN is a failed run.
    pub fn run(&mut self, rounds: usize, batch: usize, oracle: impl Fn(&[f64]) -> f64) -> Vec<Vec<f64>> {
        self.run_outputs(rounds, batch, |x, _| vec![oracle(x)])
    }

    /// The same for any number of outputs. The oracle is told the level, if that is a cheap one.
    pub fn run_outputs(
        &mut self,
        rounds: usize,
        batch: usize,
        oracle: impl Fn(&[f64], Option<usize>) -> Vec<f64>,
    ) -> Vec<Vec<f64>> {
        let mut asked = Vec::new();
        for _ in 0..rounds {
            asked.extend(self.ask(batch));
            let mut answers = Vec::new();
            for place in std::mem::take(&mut self.progress.pending) {
                let level = if let Place::Rough(level, _) = place { Some(level) } else { None };
                match oracle(&self.values(&place), level) {
                    values if values[0].is_nan() => self.progress.failed.push(place),
                    values => answers.push(answer(place, &values)),
                }
            }
            self.progress.tell(answers);
        }
        asked
    }

    /// Tells results that were never asked for.
    pub fn tell(&mut self, points: &[Vec<f64>], mut oracle: impl FnMut(&[f64]) -> f64) {
        self.progress.tell(points.iter().map(|point| answer(Place::Point(point.clone()), &[oracle(point)])));
    }

    pub fn predict(&mut self, points: &[Vec<f64>]) -> Vec<Prediction> {
        let places = match self.learner.source() {
            Source::Space(_) => Places::Points(points.to_vec()),
            Source::Pool(_) => Places::Rows(features(points)),
        };
        let predictions = self.learner.predict(&self.progress, &places).unwrap().remove(0).unwrap();
        for at in &predictions {
            assert!(at.low <= at.value && at.value <= at.high && at.deviation.is_finite(), "{at:?}");
        }
        predictions
    }

    /// The root mean squared error at some points.
    pub fn error(&mut self, points: &[Vec<f64>], truth: impl Fn(&[f64]) -> f64) -> f64 {
        let squares =
            self.predict(points).into_iter().zip(points).map(|(at, point)| (at.value - truth(point)).powi(2));
        (squares.sum::<f64>() / points.len() as f64).sqrt()
    }

    pub fn assess(&mut self) -> Assessment {
        self.learner.assess(&self.progress).unwrap().remove(0).unwrap()
    }
}
