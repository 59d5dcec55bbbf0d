//! What every model and strategy for numbers must do, on a space and on a pool. The lists come from the catalogue.

use askless_core::regression::{Aim, Goal, Input, Learner, Place, Places, Source};
use askless_core::{Error, Interrupt, RowId, catalogue};

use super::study::{Study, UNIT, pool, scatter, seeks, space, wave};

/// Each model with the default strategy, and each strategy with a process and with a forest.
fn for_each_method(source: &Source, mut check: impl FnMut(&(dyn Fn() -> Study + Sync), &str)) {
    let models = catalogue::regression_models().map(|model| (model.name, "auto"));
    let strategies = catalogue::regression_strategies().map(|strategy| strategy.name);
    let strategies = strategies.filter(|name| !seeks(name) && *name != "hits").chain(["variance@0.5+random"]);
    for (model, strategy) in
        models.chain(strategies.flat_map(|name| [("gp", name), ("forest:trees=20", name)]))
    {
        if matches!(source, Source::Pool(_)) && ["sobol", "latin-hypercube"].contains(&strategy) {
            continue;
        }
        let goal = Goal::new(vec![if strategy == "level-set" { Aim::Crossing(1.0) } else { Aim::Accuracy }]);
        check(
            &|| Study::new(source.clone(), model, strategy, goal.clone(), 3),
            &format!("{model} + {strategy}"),
        );
    }
}

fn sources() -> [Source; 2] {
    [space(&[UNIT; 2]), pool(&scatter(300, 2))]
}

fn assert_distinct(mut points: Vec<Vec<f64>>, count: usize, name: &str) {
    assert_eq!(points.len(), count, "{name}");
    points.sort_by(|a, b| a.partial_cmp(b).unwrap());
    points.dedup();
    assert_eq!(points.len(), count, "{name}");
}

#[test]
fn it_learns_a_smooth_function() {
    for source in sources() {
        for_each_method(&source, |begin, name| {
            let mut study = begin();
            assert_distinct(study.run(4, 8, wave), 32, name);
            let error = study.error(&scatter(500, 2)[300..], wave);
            assert!(error < if name.starts_with("forest") { 0.6 } else { 0.3 }, "{name}: {error}");
        });
    }
}

#[test]
fn it_predicts_from_the_first_answer_and_from_equal_ones() {
    for source in sources() {
        for_each_method(&source, |begin, name| {
            let mut study = begin();
            for batch in [1, 11] {
                study.run(1, batch, |_| 7.0);
                assert!(study.error(&scatter(5, 2), |_| 7.0) < 0.5, "{name}");
            }
            assert_distinct(study.ask(3), 3, name);
        });
    }
}

#[test]
fn nothing_is_asked_again_and_a_finite_source_runs_out() {
    let grid = space(&[Input::Steps { low: 0.0, high: 1.0, step: 0.2 }, Input::Categories(4)]);
    for source in [grid, pool(&scatter(24, 2))] {
        for_each_method(&source, |begin, name| {
            let mut study = begin();
            let mut asked = study.run(2, 6, |x| if x[0] > 0.9 { f64::NAN } else { wave(x) });
            asked.extend(study.ask(3));
            study.progress.skipped = std::mem::take(&mut study.progress.pending);
            (0..4).for_each(|_| asked.extend(study.ask(4)));
            assert_distinct(asked, 24, name);
        });
    }
}

#[test]
fn restarts_threads_and_other_calls_change_no_question() {
    let threads = |count: usize| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
    for source in sources() {
        for_each_method(&source, |begin, name| {
            let straight = threads(1).install(|| begin().run(4, 4, wave));
            let (mut study, mut resumed) = (begin(), Vec::new());
            for round in 0..4 {
                resumed.extend(threads(3).install(|| study.run(1, 4, wave)));
                study.assess();
                let saved = study.learner.save().unwrap();
                study.learner = begin().learner;
                study.learner.restore(&saved[round % 2..]);
                assert_eq!(study.learner.fit_key().is_some(), round % 2 == 0, "{name}");
            }
            assert_eq!(straight, resumed, "{name}");
        });
    }
}

#[test]
fn units_do_not_change_the_questions() {
    let ranges = [(1e5, 1e5 + 50.0), (1e-4, 3e-4)];
    let to_unit = |x: &[f64]| -> Vec<f64> {
        x.iter().zip(ranges).map(|(x, (low, high))| ((x - low) / (high - low) * 1e7).round() / 1e7).collect()
    };
    let mut plain = Vec::new();
    for_each_method(&space(&[UNIT; 2]), |begin, _| plain.push(begin().run(4, 3, wave)));
    plain.reverse();
    for_each_method(&space(&ranges.map(|(low, high)| Input::Real { low, high })), |begin, name| {
        let asked = begin().run(4, 3, |x| 1e-12 * wave(&to_unit(x)));
        let (asked, expected): (Vec<_>, _) =
            (asked.iter().map(|x| to_unit(x)).collect(), plain.pop().unwrap());
        // That one's threshold is not rescaled.
        assert!(asked == expected || name.ends_with("level-set"), "{name}: {asked:?} {expected:?}");
    });
}

#[test]
fn impossible_pairings_and_bad_places_fail_at_once() {
    let [space, pool] = sources();
    for (source, strategy) in [(&pool, "sobol"), (&space, "level-set")] {
        let method = catalogue::regression("auto", strategy).unwrap();
        assert!(matches!(
            Learner::new(source.clone(), method, Goal::accurate(1), 0),
            Err(Error::BadSetting { .. })
        ));
    }
    assert!(matches!(catalogue::regression("svm", "auto"), Err(Error::UnknownMethod { .. })));
    assert!(matches!(catalogue::regression("gp:noise=-1", "auto"), Err(Error::BadSetting { .. })));

    let mut study = Study::of(space, "auto", "auto");
    assert!(matches!(
        study.learner.predict(&study.progress, &Places::Points(Vec::new())),
        Err(Error::NoAnswers)
    ));
    for place in [Place::Row(RowId(0)), Place::Point(vec![0.5]), Place::Point(vec![0.5, f64::NAN])] {
        study.progress.pending = vec![place];
        assert!(study.learner.ask(&study.progress, 1).is_err());
    }
    study.progress.pending.clear();
    study.tell(&scatter(1, 2), |_| f64::INFINITY);
    assert!(matches!(study.learner.ask(&study.progress, 1), Err(Error::BadReading { answer: 0, .. })));
}

#[test]
fn a_fit_can_be_interrupted() {
    let (mut study, interrupt) = (Study::auto(&[UNIT; 2]), Interrupt::default());
    study.tell(&scatter(20, 2), wave);
    study.learner.set_interrupt(interrupt.clone());
    interrupt.raise();
    assert!(matches!(study.learner.ask(&study.progress, 1), Err(Error::Interrupted)));
    interrupt.clear();
    assert_eq!(study.ask(1).len(), 1);
}
