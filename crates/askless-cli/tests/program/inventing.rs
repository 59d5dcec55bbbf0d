//! Classes over a space, and what `status` says of a version space.

use crate::harness::{Scratch, assert_has, column, ids, numbers};

/// Asks, and answers by the column `x` of the sheet and, if it has one, `y`. Gives the points.
fn round(scratch: &Scratch, count: usize, fails: impl Fn(f64, f64) -> bool) -> Vec<(f64, f64)> {
    let sheet = scratch.ok(&format!("ask p -n {count}")).out;
    let second = if sheet.contains(",y,") { "y" } else { "x" };
    let points: Vec<_> = numbers(&sheet, "x").into_iter().zip(numbers(&sheet, second)).collect();
    let line = |(id, &(x, y)): (usize, &(f64, f64))| {
        format!("{id},{}\n", if fails(x, y) { "fails" } else { "holds" })
    };
    scratch.tell(&format!(
        "row_id,result\n{}",
        ids(&sheet).into_iter().zip(&points).map(line).collect::<String>()
    ));
    points
}

#[test]
fn invented_questions_gather_on_the_boundary() {
    let scratch = Scratch::space("--input x=0..1 --input y=0..1 --input alloy=a,b --classify result");
    let rounds: Vec<_> = (0..6).map(|_| round(&scratch, 10, |x, y| x.hypot(y) > 0.8)).collect();
    assert!(rounds[5].iter().filter(|(x, y)| (x.hypot(*y) - 0.8).abs() < 0.05).count() >= 7);
    scratch.write("new.csv", "x,y,alloy\n0.5,0.55,a\n0.6,0.62,b\n");
    assert_eq!(column(&scratch.ok("predict p new.csv").out, "result_predicted"), ["holds", "fails"]);

    for report in ["1 answer", "1 unchanged"] {
        assert_has(&scratch.tell("x,y,alloy,result\n0.1,0.1,a,holds\n"), &[report]);
    }
    scratch.ok("ask p -n 1");
    assert_eq!(column(&scratch.ok("export p --fill").out, "askless_source")[60..], ["given", "machine"]);
    assert!(scratch.status()["model_error"].is_null());
}

#[test]
fn a_finite_space_runs_out_with_no_repeat() {
    let scratch = Scratch::space("--input x=int:1..9 --classify result");
    let mut asked: Vec<f64> =
        (0..3).flat_map(|_| round(&scratch, 4, |x, _| x > 6.0)).map(|(x, _)| x).collect();
    asked.sort_by(f64::total_cmp);
    assert_eq!(asked, (1..=9).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn a_threshold_in_a_space_is_bisected() {
    let scratch =
        Scratch::space("--input x=log:1..1000 --classify result --classes holds,fails --model threshold");
    (0..14).for_each(|_| drop(round(&scratch, 1, |x, _| x > 42.0)));
    let threshold = &scratch.status()["version_space"]["threshold"];
    let [low, high] = ["low", "high"].map(|end| threshold[end].as_str().unwrap().parse::<f64>().unwrap());
    assert!(low <= 42.0 && 42.0 < high && high - low < 0.04, "{threshold}");
}

#[test]
fn status_shows_what_remains_and_any_contradiction() {
    let scratch = Scratch::new();
    scratch.write(
        "pool.csv",
        &(0..31).fold("x\n".into(), |text: String, row| format!("{text}{}.5\n", row * 7 % 31)),
    );
    scratch.ok("init p --pool pool.csv --classify result --classes holds,fails --model threshold");
    assert_has(&scratch.ok("status p").out, &["32 hypotheses"]);
    (0..5).for_each(|_| drop(round(&scratch, 1, |x, _| x > 20.0)));
    assert_has(&scratch.ok("status p").out, &["1 hypothesis", "x between 19.5 and 20.5"]);
    scratch.tell("row_id,result\n0,fails\n");
    assert_has(&scratch.ok("status p").out, &["contradict every hypothesis"]);
    scratch.fails("init q --pool pool.csv --classify y --classes a,b,c --model threshold", 2, &["takes two"]);
}
