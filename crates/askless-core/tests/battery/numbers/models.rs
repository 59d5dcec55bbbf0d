//! What the surrogates say: accuracy, intervals, noise and sensitivities.

use std::f64::consts::PI;
use std::sync::Arc;

use askless_core::regression::{Answer, Goal, Input, Place, Places, Reading, Source};
use askless_core::{Block, Features, Kind, Matrix, Pool, Sparse};

use super::study::{Study, UNIT, jitter, pool, scatter, space, wave};

#[test]
fn sobol_indices_match_those_of_ishigamis_function() {
    let mut study = Study::auto(&[Input::Real { low: -PI, high: PI }; 3]);
    study.run(9, 10, |x| x[0].sin() * (1.0 + 0.1 * x[2].powi(4)) + 7.0 * x[1].sin().powi(2));
    let found = study.learner.sensitivity(&study.progress).unwrap().remove(0).unwrap();
    for (found, (first_order, total)) in found.iter().zip([(0.314, 0.558), (0.442, 0.442), (0.0, 0.244)]) {
        assert!(
            (found.first_order - first_order).abs() < 0.03 && (found.total - total).abs() < 0.03,
            "{found:?}"
        );
    }
}

#[test]
fn auto_finds_a_local_feature_that_one_process_blurs() {
    let bump = |x: &[f64]| x[0] + (-((x[0] - 0.7).powi(2) + (x[1] - 0.4).powi(2)) / 0.012).exp();
    let [auto, plain] = [("auto", "auto"), ("gp", "sobol")].map(|(model, strategy)| {
        let mut study = Study::of(space(&[UNIT; 2]), model, strategy);
        study.run(25, 2, bump);
        study.error(&scatter(1000, 2), bump)
    });
    assert!(auto < plain / 4.0, "{auto} {plain}");
}

#[test]
fn intervals_cover_noisy_rows_and_the_error_is_foreseen() {
    let rows = scatter(900, 3);
    let noisy = |x: &[f64]| wave(x) + 0.2 * jitter((f64::from(x[2] as f32) * 1e6) as usize);
    for model in ["auto", "linear:degree=4", "forest", "boosting", "network"] {
        let mut study = Study::of(pool(&rows[..400]), model, "random");
        study.run(1, 200, noisy);
        let tested = study.predict(&rows[400..]).into_iter().zip(&rows[400..]);
        let covered = tested.filter(|(at, row)| (at.low..=at.high).contains(&noisy(row))).count();
        assert!((440..=499).contains(&covered), "{model}: {covered} of 500");
        let (estimate, error) = (study.assess().error.unwrap(), study.error(&rows[400..], noisy));
        assert!((estimate.low..estimate.high).contains(&error), "{model}: {estimate:?} {error}");
    }
}

#[test]
fn noise_is_learned_and_falls_away_for_an_exact_simulator() {
    for noise in [0.0, 0.2] {
        let (mut study, mut draws) = (Study::auto(&[UNIT; 2]), (0..).map(jitter));
        study.tell(&scatter(100, 2), |x| wave(x) + noise * draws.next().unwrap());
        let found = study.assess().noise;
        assert!((found - noise).abs() < 1e-3 + 0.25 * noise, "{found}");
    }
}

#[test]
fn an_answer_with_a_large_noise_counts_for_little() {
    for model in ["auto", "gp", "linear:degree=6"] {
        let mut study = Study::of(space(&[UNIT; 2]), model, "auto");
        study.tell(&scatter(60, 2), wave);
        for (at, answer) in study.progress.answers.iter_mut().enumerate() {
            let (noise, value) = (if at % 6 == 0 { 2.0 } else { 0.01 }, answer.readings[0].unwrap().value);
            answer.readings[0] = Some(Reading { value: value + noise * jitter(at), noise: Some(noise) });
        }
        assert!(study.error(&scatter(200, 2), wave) < 0.05, "{model}");
    }
}

#[test]
fn inducing_points_come_close_to_the_exact_process() {
    let [exact, inducing] = ["", ",inducing=80"].map(|more| {
        let model = format!("gp:kernel=rbf,length=0.4,variance=2,noise=0.05{more}");
        let mut study = Study::of(space(&[UNIT; 2]), &model, "auto");
        study.tell(&scatter(400, 2), wave);
        study.predict(&scatter(450, 2)[400..])
    });
    for (exact, inducing) in exact.iter().zip(inducing) {
        assert!(
            (exact.value - inducing.value).abs() < 1e-3
                && (exact.deviation / inducing.deviation - 1.0).abs() < 0.01
        );
    }
}

#[test]
fn thousands_of_answers_switch_to_inducing_points() {
    let mut study = Study::of(space(&[UNIT; 2]), "gp:length=0.5,variance=2,noise=0.01", "auto");
    study.tell(&scatter(3100, 2), wave);
    assert!(study.assess().relies_on.contains("inducing points"));
    assert!(study.error(&scatter(3200, 2)[3100..], wave) < 0.01);
}

#[test]
fn each_output_has_its_own_model_and_may_lack_readings() {
    let mut study = Study::new(space(&[UNIT; 2]), "auto", "auto", Goal::accurate(3), 0);
    let answer = |(at, x): (usize, Vec<f64>)| Answer {
        readings: vec![Some(wave(&x).into()), (at % 2 == 0).then(|| (1e6 * x[1]).into()), None],
        place: Place::Point(x),
    };
    study.progress.tell(scatter(30, 2).into_iter().enumerate().map(answer));
    assert_eq!(study.ask(3).len(), 3);
    let outputs = study.learner.predict(&study.progress, &Places::Points(vec![vec![0.3, 0.6]])).unwrap();
    let [Some(first), Some(second), None] = &outputs[..] else { panic!("{outputs:?}") };
    assert!((first[0].value - wave(&[0.3, 0.6])).abs() < 0.01 && (second[0].value / 6e5 - 1.0).abs() < 0.01);
}

#[test]
fn sparse_rows_are_learned() {
    let words = |row: u32| [row % 7, 7 + row % 11, 18 + row % 13];
    let (starts, indices): (Vec<u64>, Vec<u32>) =
        ((0..=300).map(|row| 3 * row).collect(), (0..300).flat_map(words).collect());
    let sparse = Sparse::new(Arc::new(starts), Arc::new(indices), Arc::new(vec![1.0; 900]), 5000).unwrap();
    let rows = Features::new(vec![Block {
        name: "words".into(),
        kind: Kind::Numbers,
        matrix: Matrix::Sparse(sparse),
    }])
    .unwrap();
    let worth = |row: &[f64]| words(row[0] as u32).map(|word| jitter(word as usize)).iter().sum::<f64>();
    let mut study = Study::of(Source::Pool(Pool::new(rows.clone()).unwrap()), "auto", "auto");
    study.run(4, 15, worth);
    let predicted = study.learner.predict(&study.progress, &Places::Rows(rows)).unwrap().remove(0).unwrap();
    assert!((0..300).all(|row| (predicted[row].value - worth(&[row as f64])).abs() < 0.3));
}

#[test]
fn auto_notices_noise_that_varies() {
    for (growth, varies) in [(4.0, true), (0.0, false)] {
        let (mut study, mut draws) = (Study::auto(&[UNIT]), (0..).map(jitter));
        let noise = |x: f64| 0.07 * (growth * (x - 0.5)).exp();
        study.tell(&scatter(100, 1), |x| (12.0 * x[0]).sin() + noise(x[0]) * draws.next().unwrap());
        let relies_on = study.assess().relies_on;
        let leader = relies_on.split(';').next().unwrap();
        assert_eq!(leader.contains("varying noise"), varies, "{relies_on}");
    }
}

#[test]
fn ensembles_discount_answers_that_come_with_much_noise() {
    for model in ["forest", "boosting", "network"] {
        let error = |is_given: bool| {
            let answer = |(at, x): (usize, Vec<f64>)| {
                let noise = if at % 3 == 0 { 3.0 } else { 0.01 };
                let reading =
                    Reading { value: wave(&x) + noise * jitter(at), noise: is_given.then_some(noise) };
                Answer { readings: vec![Some(reading)], place: Place::Point(x) }
            };
            let mut study = Study::of(space(&[UNIT; 2]), model, "auto");
            study.progress.tell(scatter(120, 2).into_iter().enumerate().map(answer));
            study.error(&scatter(320, 2)[120..], wave)
        };
        assert!(error(true) < 0.6 * error(false), "{model}");
    }
}

#[test]
fn many_places_at_once_are_predicted_as_each_is_alone() {
    let rows = scatter(140, 4);
    let mut study = Study::of(pool(&rows), "auto", "random");
    study.run(1, 100, |x| x.iter().map(|x| (3.0 * x - 1.0).abs()).sum());
    // Only a Matérn kernel for each axis takes a shortcut over many pairs.
    let relies_on = study.assess().relies_on;
    assert!(relies_on.contains("additive Matérn") || relies_on.contains("ANOVA Matérn"), "{relies_on}");
    for (row, together) in rows[100..].iter().zip(study.predict(&rows[100..])) {
        let alone = study.predict(std::slice::from_ref(row))[0];
        assert!((alone.value - together.value).abs() < 1e-7, "{alone:?} {together:?}");
    }
}
