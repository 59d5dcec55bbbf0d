//! Optima, fronts, constraints and fidelities, as a user's script meets them.

use crate::harness::{Scratch, assert_has, column, numbers};

/// Asks, and tells the id and these outputs alone. `answer` sees a line's inputs, and whether it is coarse.
fn round(
    scratch: &Scratch,
    count: usize,
    outputs: &str,
    answer: impl Fn(f64, f64, bool) -> String,
) -> String {
    let sheet = scratch.ok(&format!("ask p -n {count}")).out;
    let (id, levels) =
        (sheet.split(',').next().unwrap(), sheet.contains("fidelity,").then(|| column(&sheet, "fidelity")));
    let (a, b) = (numbers(&sheet, "a"), numbers(&sheet, "b"));
    let line = |(at, id): (usize, &String)| {
        format!(
            "{id},{}\n",
            answer(a[at], b[at], levels.as_ref().is_some_and(|levels| levels[at] == "coarse"))
        )
    };
    scratch.tell(&format!(
        "{id},{outputs}\n{}",
        column(&sheet, id).iter().enumerate().map(line).collect::<String>()
    ));
    sheet
}

fn on_a_pool(flags: &str) -> Scratch {
    let scratch = Scratch::new();
    let line =
        |row: usize| format!("r{row},{},{},{}\n", row % 8, row / 8, ["steel", "brass"][row * 7 % 3 % 2]);
    scratch.write("pool.csv", &format!("name,a,b,metal\n{}", (0..64).map(line).collect::<String>()));
    scratch.ok(&format!("init p --pool pool.csv --id name {flags}"));
    scratch
}

#[test]
fn best_is_feasible_and_in_the_users_units() {
    let scratch =
        Scratch::space("--input a=0..1 --input b=0..1 --maximize y --output heat --constraint heat/b<=2");
    scratch.fails("best p", 1, &["nothing has been answered"]);
    scratch.tell("a,b,y,heat\n0.9,0.5,99,7\n");
    assert_has(&scratch.ok("best p").err, &["No result so far is both feasible"]);
    scratch.tell("a,b,y,heat\n0.1,0.5,3,1\n0.2,0.9,5,1\n0.5,0.5,50,\n0.3,0.2,4,0.3\n");
    let best = scratch.ok("best p -n 5").out;
    assert_eq!(numbers(&best, "y"), [5.0, 4.0, 3.0]);
    assert_has(&best, &["y_predicted", "y_low", "askless_p_feasible"]);
    assert_eq!(scratch.status()["best"]["value"], 5.0);
}

#[test]
fn a_front_is_written_observed_or_predicted() {
    let scratch = Scratch::space("--input a=0..1 --input b=0..1 --minimize y<1 --maximize z>-1");
    (0..3).for_each(|_| drop(round(&scratch, 5, "y,z", |a, b, _| format!("{a},{}", -(1.0 - a).powi(2) - b))));
    let best = scratch.ok("best p");
    let (y, z) = (numbers(&best.out, "y"), numbers(&best.out, "z"));
    assert!(y.len() >= 5 && y.is_sorted() && z.is_sorted(), "{}", best.out);
    assert_has(&best.err, &["hypervolume of 0.6", "y=1, z=-1", "Vorob'ev"]);
    let predicted = scratch.ok("best p --predicted").out;
    assert!(
        column(&predicted, "row_id").contains(&String::new()) && predicted.contains("askless_p_unbeaten")
    );
    assert_eq!(predicted.lines().next(), best.out.lines().next());
}

#[test]
fn a_constrained_grid_or_pool_runs_out() {
    let space = Scratch::space("--input a=int:0..5 --input b=int:0..5 --minimize y --constraint 1<a+b<=3");
    let pool = on_a_pool("--minimize y --constraint a+b<=3 --constraint metal!='brass'");
    for (scratch, allowed) in [(space, 7), (pool, 7)] {
        let sheets = [5, 50].map(|count| round(&scratch, count, "y", |a, b, _| (a * b).to_string()));
        let sums = sheets.iter().flat_map(|sheet| numbers(sheet, "a").into_iter().zip(numbers(sheet, "b")));
        assert_eq!(sums.filter(|(a, b)| a + b <= 3.0).count(), allowed);
        assert_eq!((scratch.counts().0, &scratch.status()["done"]), (allowed as u64, &true.into()));
    }
}

#[test]
fn a_space_or_a_pool_is_asked_at_two_fidelities() {
    let flags = "--minimize y --fidelity coarse=1,fine=10";
    let space = Scratch::space(&format!("--input a=0..7 --input b=0..7 {flags}"));
    for scratch in [space, on_a_pool(flags)] {
        let answer = |a: f64, b: f64, coarse| {
            ((a - 2.0).powi(2) + (b - 5.0).powi(2) - if coarse { 100.0 + a } else { 0.0 }).to_string()
        };
        let levels: Vec<_> =
            (0..9).flat_map(|_| column(&round(&scratch, 3, "y", answer), "fidelity")).collect();
        assert_has(&scratch.ok("tell p answers.csv").err, &["0 answers, 3 unchanged"]);
        let (fine, status) = (levels.iter().filter(|level| *level == "fine").count(), scratch.status());
        assert_eq!(status["spend"][0]["cost"], (27 - fine) as f64);
        assert_eq!(status["spend"][1]["cost"], 10.0 * fine as f64);
        assert!((0.0..0.1).contains(&numbers(&scratch.ok("best p").out, "y")[0]));
        scratch.ok("undo p");
        assert_eq!(column(&scratch.ok("ask p --pending").out, "fidelity"), levels[24..]);
    }
}

#[test]
fn a_pools_earlier_results_come_with_their_fidelity() {
    let scratch = on_a_pool("--regress y --fidelity coarse=1,fine=10");
    scratch.tell("name,fidelity,y\nr1,Coarse,4\nr1,fine,5\nr2,coarse,6\n");
    let export = scratch.ok("export p").out;
    assert_eq!(column(&export, "y")[1..3], ["5", ""]);
    assert_eq!(column(&export, "y_coarse")[1..3], ["4", "6"]);
    scratch.write("bad.csv", "name,fidelity,y\nr3,medium,1\n");
    scratch.fails("tell p bad.csv", 1, &["line 2", "medium", "coarse, fine"]);
    scratch.edit_settings("\"fine=10\"", "\"fine=10\", \"finest=99\"");
    scratch.fails("status p", 1, &["fine has been the truth"]);
}

#[test]
fn a_budget_counts_cost_and_a_value_can_stop_the_questions() {
    let scratch = Scratch::space("--input a=0..1 --input b=0..1 --minimize y --cost 2.5 --budget 8");
    assert_eq!(scratch.ok("ask p").out.lines().count(), 1 + 3);

    let flags = "--minimize y --value 10*max(0,best-y) --cost 0.1+a --min-score 0";
    let scratch = Scratch::space(&format!("--input a=0..1 --input b=0..1 {flags}"));
    (0..8).for_each(|_| drop(round(&scratch, 2, "y", |a, b, _| (a + b).to_string())));
    assert_eq!(scratch.status()["ending"], "min_score");
}

#[cfg(unix)]
#[test]
fn run_passes_the_fidelity_and_learns_a_cost_from_the_time() {
    let scratch = on_a_pool("--minimize y --fidelity coarse=1,fine=2*(1+(metal=='brass'))");
    scratch.write("sim.sh", "if [ $2 = fine ]; then echo $1; else echo -9$1; fi");
    scratch.ok("run p --budget 30 -- sh sim.sh {a} {fidelity}");
    let spend = &scratch.status()["spend"];
    assert!(
        (27.0..=30.0).contains(&(spend[0]["cost"].as_f64().unwrap() + spend[1]["cost"].as_f64().unwrap()))
    );
    assert_eq!(numbers(&scratch.ok("best p").out, "y"), [0.0]);

    let timed = Scratch::space("--input a=0..1 --minimize y --cost time");
    assert_has(
        &timed.ok("run p --budget 0.5 -- sh -c sleep${IFS}0.05;echo${IFS}{a}").err,
        &["the budget is spent"],
    );
    assert!(timed.status()["spend"][0]["cost"].as_f64().unwrap() >= 0.05);
}

#[test]
fn settings_that_cannot_work_are_refused_at_once() {
    for (flags, says) in [
        ("--minimize y>3", "NAME<VALUE"),
        ("--minimize y --maximize y", "already has another goal"),
        ("--minimize y --constraint a+c<1", "c is not an input"),
        ("--minimize y --constraint a", "compares nothing"),
        ("--minimize y --constraint a>2", "no row or point"),
        ("--minimize y --constraint y==2", "give a range"),
        ("--minimize y --constraint k<2", "k is not a number"),
        ("--minimize y --constraint k=='w'", "never \"w\""),
        ("--minimize y --fidelity coarse,fine", "has no cost"),
        ("--minimize y --fidelity coarse=-1,fine=2", "above 0"),
        ("--minimize y --cost y+1", "all that a cost may depend on"),
        ("--regress y --value best-y", "one objective"),
    ] {
        let scratch = Scratch::new();
        scratch.fails(&format!("init p --input a=0..1 --input k=u,v {flags}"), 2, &[says]);
        assert!(!scratch.path("p").exists());
    }
}
