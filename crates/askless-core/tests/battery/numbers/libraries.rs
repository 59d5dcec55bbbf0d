//! Numbers over pools of molecules.

use askless_core::regression::{Aim, Answer, Goal, Place, Places, Source};
use askless_core::{Block, Features, Kind, Pool, RowId};

use super::study::Study;
use crate::data::Table;

/// Fragment counts, of which every third adds to the score and the rest take from it.
struct Library {
    features: Features,
    scores: Vec<f64>,
}

impl Library {
    fn new(rows: usize) -> Self {
        let counts = Table::clouds(rows, 40, 1, 0.0).map(|_, _, value| (value + 0.5).max(0.0).floor());
        let score = |row: &Vec<f32>| (0..40).map(|at| f64::from(row[at]) * [1.0, -0.2, -0.5][at % 3]).sum();
        let block = Block { name: "fragments".into(), kind: Kind::Counts, ..counts.sparse(50) };
        Self {
            features: Features::new(vec![block]).unwrap(),
            scores: counts.rows.iter().map(score).collect(),
        }
    }

    fn study(&self, model: &str, strategy: &str, aim: Aim) -> Study {
        let source = Source::Pool(Pool::new(self.features.clone()).unwrap());
        Study::new(source, model, strategy, Goal::new(vec![aim]), 0)
    }

    fn told(&self, model: &str, aim: Aim, count: usize) -> Study {
        let mut study = self.study(model, "auto", aim);
        let answer = |row: RowId| Answer {
            place: Place::Row(row),
            readings: vec![Some(self.scores[row.index()].into())],
        };
        study.progress.tell(RowId::range(0..count).into_iter().map(answer));
        study
    }

    /// The rank of each of these rows, from 0 for the least score.
    fn ranks(&self, rows: &[Vec<f64>]) -> Vec<usize> {
        rows.iter()
            .map(|row| self.scores.iter().filter(|&&score| score < self.scores[row[0] as usize]).count())
            .collect()
    }

    /// Over the rows from `first` on, given as new ones: the share of the variance of `scale(score)` that
    /// is left unexplained, and the share inside their intervals.
    fn judge(&self, study: &mut Study, first: usize, scale: fn(f64) -> f64) -> (f64, f64) {
        let rows = Places::Rows(self.features.gather(&RowId::range(first..self.scores.len())));
        let predictions = study.learner.predict(&study.progress, &rows).unwrap().remove(0).unwrap();
        let (truth, count) = (&self.scores[first..], predictions.len() as f64);
        let mean = truth.iter().map(|&y| scale(y)).sum::<f64>() / count;
        let pairs = || predictions.iter().zip(truth);
        let error: f64 = pairs().map(|(at, &y)| (scale(at.value) - scale(y)).powi(2)).sum();
        let inside = pairs().filter(|(at, y)| (at.low..=at.high).contains(y)).count();
        (error / truth.iter().map(|&y| (scale(y) - mean).powi(2)).sum::<f64>(), inside as f64 / count)
    }
}

#[test]
fn new_molecules_are_predicted_with_honest_intervals() {
    let library = Library::new(500);
    let mut study = library.told("auto", Aim::Accuracy, 200);
    let (unexplained, inside) = library.judge(&mut study, 200, |score| score);
    assert!(unexplained < 0.15 && inside > 0.88, "{unexplained} {inside}");
    assert!(study.assess().relies_on.contains("fragments"));
    for model in ["gp", "linear", "network", "forest"] {
        let (unexplained, _) =
            library.judge(&mut library.told(model, Aim::Accuracy, 200), 200, |score| score);
        assert!(unexplained < 0.8, "{model}: {unexplained}");
    }
}

#[test]
fn an_output_that_spans_powers_of_ten_is_learned_on_their_scale() {
    let mut library = Library::new(400);
    library.scores.iter_mut().for_each(|score| *score = (*score / 2.0).exp());
    let (unexplained, _) =
        library.judge(&mut library.told("auto", Aim::Accuracy, 200), 200, |y| y.max(1e-3).ln());
    assert!(unexplained < 0.3, "{unexplained}");
}

#[test]
fn a_column_may_turn_the_molecule_s_effect_around() {
    let mut library = Library::new(600);
    let side = Table::clouds(600, 1, 1, 0.0).map(|row, _, _| (row % 2) as f32);
    library.features =
        Features::new([library.features.blocks(), &[side.block(Kind::Indicators)]].concat()).unwrap();
    library.scores.iter_mut().step_by(2).for_each(|score| *score = -*score);
    let (unexplained, _) = library.judge(&mut library.told("auto", Aim::Accuracy, 400), 400, |score| score);
    assert!(unexplained < 0.2, "{unexplained}");
}

#[test]
fn plates_find_most_of_the_best_rows_at_either_end() {
    let library = Library::new(3000);
    let cases = [
        ("auto", Aim::Least { worst: None }, 0..30),
        ("auto", Aim::Greatest { worst: None }, 2970..3000),
        ("hits:side=below", Aim::Crossing(-9.0), 0..30),
        ("hits", Aim::Crossing(12.0), 2970..3000),
    ];
    for (strategy, aim, best) in cases {
        let asked = library.study("auto", strategy, aim).run(5, 48, |row| library.scores[row[0] as usize]);
        let found = library.ranks(&asked).into_iter().filter(|rank| best.contains(rank)).count();
        assert!(found >= 22, "{strategy} {aim:?}: {found} of 30");
    }
}

#[test]
fn single_questions_and_surrogates_are_served_too() {
    let library = Library::new(300);
    for aim in [Aim::Least { worst: None }, Aim::Accuracy, Aim::Crossing(0.0)] {
        let mut study = library.told("auto", aim, 100);
        let asked = [study.ask(1), study.ask(3)].concat();
        assert_eq!(asked.len(), 4);
        assert!(!aim.is_objective() || library.ranks(&asked).iter().all(|&rank| rank < 60));
    }
}

#[test]
fn more_answers_than_an_exact_process_takes_still_rank_the_rest() {
    let library = Library::new(5600);
    let asked = library.told("auto", Aim::Least { worst: None }, 5200).ask(16);
    assert!(library.ranks(&asked).iter().all(|&rank| rank < 560));
}

#[test]
fn a_library_too_large_to_rate_whole_still_gives_its_best() {
    let library = Library::new(60_000);
    let asked = library.told("auto", Aim::Least { worst: None }, 1500).ask(48);
    let found = library.ranks(&asked).into_iter().filter(|&rank| rank < 100).count();
    assert!(found >= 40, "{found} of 48");
}
