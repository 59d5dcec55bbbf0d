//! Where each strategy asks.

use askless_core::regression::{Aim, Goal, Places, Region, Spread};

use super::study::{Study, UNIT, jitter, scatter, space, wave};

fn share(points: &[Vec<f64>], holds: impl Fn(&[f64]) -> bool) -> f64 {
    points.iter().filter(|point| holds(point)).count() as f64 / points.len() as f64
}

#[test]
fn variance_crowds_the_edges_and_integrated_variance_does_not() {
    let [variance, integrated] = ["variance", "integrated-variance"].map(|strategy| {
        let mut study = Study::of(space(&[UNIT; 3]), "gp:length=0.5,variance=1,noise=0", strategy);
        share(&study.run(40, 1, wave)[8..], |x| x.iter().any(|x| !(0.02..0.98).contains(x)))
    });
    assert!(variance > 0.8 && integrated < 0.2, "{variance} {integrated}");
}

#[test]
fn information_prefers_the_quiet_region() {
    for strategy in ["information", "information:form=mackay"] {
        let (mut study, mut draws) =
            (Study::of(space(&[UNIT]), "gp:noise=varying", strategy), (0..).map(jitter));
        study.tell(&scatter(80, 1), |x| {
            (6.0 * x[0]).sin() + 0.01 * (4.0 * x[0]).exp() * draws.next().unwrap()
        });
        assert!(share(&study.ask(6), |x| x[0] < 0.4) > 0.8, "{strategy}");
    }
}

#[test]
fn questions_gather_in_the_region_of_interest() {
    let regions = [
        Region::Inputs(vec![Spread::Between { low: 0.6, high: 0.9 }, Spread::Whole]),
        Region::Inputs(vec![Spread::Normal { mean: 0.75, deviation: 0.06 }, Spread::Whole]),
        Region::Table(Places::Points(scatter(100, 2).iter().map(|x| vec![0.6 + 0.3 * x[0], x[1]]).collect())),
    ];
    for region in regions {
        let goal = Goal { region, ..Goal::accurate(1) };
        let asked = Study::new(space(&[UNIT; 2]), "gp", "auto", goal, 0)
            .run(10, 3, |x| wave(x) + (9.0 * x[0] * x[1]).sin());
        assert!(share(&asked[9..], |x| x[0] > 0.5) > 0.85, "{asked:?}");
    }
}

#[test]
fn a_threshold_draws_questions_to_its_contour() {
    let ripple = |x: &[f64]| wave(x) + 0.4 * (9.0 * x[0] * x[1]).sin();
    let goal = Goal::new(vec![Aim::Crossing(1.8)]);
    let mut study = Study::new(space(&[UNIT; 2]), "auto", "auto", goal, 0);
    let (asked, points) = (study.run(20, 2, ripple), scatter(1000, 2));
    assert!(share(&asked[20..], |x| (ripple(x) - 1.8).abs() < 0.2) > 0.6, "{asked:?}");
    let tested = study.predict(&points).into_iter().zip(&points);
    assert!(tested.filter(|(at, x)| (at.exceeds.unwrap() > 0.5) != (ripple(x) > 1.8)).count() < 10);
    let level = study.assess().level.unwrap();
    assert!((level.above - share(&points, |x| ripple(x) > 1.8)).abs() < 0.02 && level.misjudged < 0.01);
}

#[test]
fn pending_points_steer_like_a_batch() {
    let mut study = Study::of(space(&[UNIT; 2]), "gp:length=0.3,variance=1,noise=0", "auto");
    study.tell(&scatter(10, 2), wave);
    let asked = [study.ask(1), study.ask(1), study.ask(4)].concat();
    for (at, a) in asked.iter().enumerate() {
        assert!(asked[..at].iter().all(|b| (a[0] - b[0]).hypot(a[1] - b[1]) > 0.1), "{asked:?}");
    }
}

#[test]
fn a_large_batch_is_spread_out() {
    for strategy in ["auto", "variance"] {
        let mut study = Study::of(space(&[UNIT; 2]), "gp:length=0.2,variance=1,noise=0.01", strategy);
        study.tell(&scatter(10, 2), wave);
        let asked = study.ask(400);
        let near = |x: &[f64]| asked.iter().any(|at| (at[0] - x[0]).hypot(at[1] - x[1]) < 0.06);
        assert!(asked.len() == 400 && share(&scatter(300, 2), near) > 0.98, "{strategy}");
    }
}

#[test]
fn designs_put_one_point_in_each_slice() {
    for strategy in ["sobol", "latin-hypercube"] {
        let asked = Study::of(space(&[UNIT; 3]), "auto", strategy).ask(16);
        for input in 0..3 {
            let mut slices: Vec<usize> = asked.iter().map(|point| (16.0 * point[input]) as usize).collect();
            slices.sort_unstable();
            assert_eq!(slices, (0..16).collect::<Vec<_>>(), "{strategy}");
        }
    }
}
