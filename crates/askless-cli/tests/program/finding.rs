//! `--find`, keyword search, near-duplicates, and simulated searches.

use std::fmt::Write as _;

use crate::harness::{Scratch, assert_has, column, ids, numbers};

fn is_hit(row: usize) -> bool {
    row % 15 == 3
}

/// Sixteen words of chaff, and in a hit some on its subject.
fn record(row: usize) -> String {
    let chaff = (1..=16).map(|at| format!("w{}", (row * row * at + 31 * at * at + row) % 211));
    let subject = ["Depression", "rodent", "swimming", "anhedonia"].into_iter().enumerate();
    let subject =
        subject.filter(|(at, _)| is_hit(row) && (row / 15) % 4 != *at).map(|(_, word)| word.to_owned());
    subject.chain(chaff).collect::<Vec<_>>().join(" ")
}

fn label(row: usize) -> &'static str {
    if is_hit(row) { "Yes" } else { "No" }
}

/// A review of 200 records, and these after them.
fn review(more: &[String]) -> Scratch {
    let (scratch, records) = (Scratch::new(), (0..200).map(record).chain(more.iter().cloned()));
    scratch.write("pool.csv", &records.fold("abstract\n".to_owned(), |text, record| text + &record + "\n"));
    scratch.ok("init p --pool pool.csv --find include=yes --embed none");
    scratch
}

fn tell(scratch: &Scratch, rows: &[usize]) {
    scratch.tell(
        &rows.iter().fold("row_id,include\n".into(), |text, &row| format!("{text}{row},{}\n", label(row))),
    );
}

fn value(row: usize) -> f64 {
    9.0 - ((row % 20) as f64 - 13.0).hypot((row / 20) as f64 - 6.0) / 2.0
}

/// A grid of 300 rows with its values. Thirteen of them are 8 or more, and nine above 8.
fn grid(labelled: bool) -> String {
    (0..300).fold(format!("a,b{}\n", if labelled { ",y" } else { "" }), |mut text, row| {
        let answer = if labelled { format!(",{}", value(row)) } else { String::new() };
        writeln!(text, "{},{}{answer}", row % 20, row / 20).unwrap();
        text
    })
}

#[test]
fn a_review_goes_from_a_keyword_to_every_hit() {
    let scratch = review(&[]);
    let sheet = scratch.ok("ask p -n 2 --search depress").out;
    assert!(ids(&sheet).into_iter().all(is_hit));
    assert_eq!(column(&sheet, "askless_reason"), ["matches the search for depress"; 2]);
    tell(&scratch, &[ids(&sheet), vec![0, 1]].concat());

    let best = scratch.ok("best p -n 3");
    assert!(ids(&best.out).into_iter().all(is_hit), "{}", best.out);
    assert!(numbers(&best.out, "askless_p_hit").is_sorted_by(|a, b| a >= b));
    assert_has(&best.err, &["Found so far: 2 rows with include=yes."]);
    for _ in 0..3 {
        tell(&scratch, &ids(&scratch.ok("ask p").out));
    }
    assert_eq!(column(&scratch.ok("best p --observed").out, "include"), ["Yes"; 14]);
    assert_has(
        &scratch.ok("status p").out,
        &["goal      find include=yes", "hits      14", "linear rankings by"],
    );
}

#[test]
fn a_search_with_few_matches_fills_the_batch_and_says_so() {
    let scratch = review(&["a lone Zebrafish study".into()]);
    let ran = scratch.ok("ask p -n 3 --search ZEBRA,fish");
    assert_eq!((ids(&ran.out)[0], ids(&ran.out).len()), (200, 3));
    assert_has(&ran.err, &["in 1 open row;"]);
    scratch.fails("ask p --search ?!", 2, &["search", "words"]);
}

#[test]
fn copies_of_a_record_are_asked_side_by_side() {
    let copies =
        [record(50).to_uppercase() + " (c) Publisher", record(50)[..record(50).rfind(' ').unwrap()].into()];
    let scratch = review(&copies);
    tell(&scratch, &[3, 0]);
    let sheet = scratch.ok("ask p -n 2 --include 50").out;
    assert_eq!(
        (ids(&sheet), &*column(&sheet, "askless_reason")[1]),
        (vec![50, 200], "nearly the same as 50")
    );
    // A copy that the batch had no room for opens the next.
    assert_eq!(ids(&scratch.ok("ask p -n 1").out), [201]);
}

#[test]
fn a_class_that_no_answer_has_is_pointed_out() {
    let scratch = review(&[]);
    scratch.tell("row_id,include\n0,0\n3,1\n");
    assert_has(&scratch.ok("status p").out, &["No answer is yes yet", "askless.toml"]);
    let ran = scratch.ok("best p");
    assert!(ids(&ran.out).is_empty());
    assert_has(&ran.err, &["once there is a hit"]);
    scratch.edit_settings("include=yes", "include=1");
    assert_eq!(scratch.status()["hits"], 1);
}

#[test]
fn values_past_a_level_are_found_and_listed() {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &grid(false));
    scratch.ok("init p --pool pool.csv --find y>=8");
    for round in 0..4 {
        let rows = ids(&scratch.ok("ask p").out);
        scratch.tell(
            &rows.iter().fold("row_id,y\n".into(), |text, &row| format!("{text}{row},{}\n", value(row))),
        );
        if round == 0 {
            assert!(ids(&scratch.ok("best p -n 3").out).into_iter().all(|row| value(row) > 7.0));
        }
    }
    assert_eq!(numbers(&scratch.ok("best p --observed").out, "y").len(), 13);
    scratch.edit_settings("y>=8", "y>8");
    assert_eq!(scratch.status()["hits"], 9);
}

#[test]
fn a_goal_that_makes_no_sense_is_refused() {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &grid(false));
    for (flags, says) in [
        ("--pool pool.csv --find y", "NAME=CLASS"),
        ("--pool pool.csv --find y>high", "NAME>VALUE"),
        ("--pool pool.csv --find y=c --classes a,b", "not one of the classes"),
        ("--pool pool.csv --find y=a --classify z", "no other goal"),
        ("--pool pool.csv --find y>1 --minimize z", "no other goal"),
        ("--input x=0..1 --find y>1", "searches a pool"),
    ] {
        scratch.fails(&format!("init p {flags}"), 2, &[says]);
    }
}

#[test]
fn a_simulated_search_is_scored_by_the_hits_found() {
    let scratch = Scratch::new();
    let records = (0..200).map(|row| format!("{},{}\n", record(row), label(row)));
    scratch.write("review.csv", &format!("abstract,include\n{}", records.collect::<String>()));
    scratch.write("grid.csv", &grid(true));
    for flags in [
        "review.csv --find include=yes --embed none --budget 60",
        "grid.csv --find y>8 --batch 10 --budget 60",
        "grid.csv --maximize y --batch 10 --budget 60",
    ] {
        let out = scratch.ok(&format!("simulate {flags} --seeds 2 --json")).out;
        let curves: serde_json::Value = serde_json::from_str(&out).unwrap();
        assert_eq!((&curves["measure"], &curves["test_rows"]), (&"recall".into(), &0.into()));
        assert!(curves["results"][0]["answers_to_target"].as_u64().unwrap() <= 50, "{flags}: {out}");
        assert!(curves["baseline"]["area"].as_f64().unwrap() < 0.5);
    }
    scratch.fails("simulate grid.csv --find y>10", 1, &["no row has y>10"]);
}

#[test]
fn the_report_of_a_simulated_search_speaks_of_no_test_set() {
    let scratch = Scratch::new();
    scratch.write("grid.csv", &grid(true));
    scratch
        .ok("simulate grid.csv --find y>8 --strategy random --budget 20 --batch 5 --seeds 1 -o curves.html");
    let page = scratch.read("curves.html");
    assert_has(&page, &["a search of 300 rows", "all 300 rows were in the pool"]);
    assert!(!page.contains("test set"));
}
