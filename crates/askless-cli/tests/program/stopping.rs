//! Estimates, stop rules, test tables, `--for` and `review`.

use crate::harness::*;

fn until_done(scratch: &Scratch) -> serde_json::Value {
    while !ids(&scratch.round("-n 15")).is_empty() {}
    scratch.status()
}

#[test]
fn status_estimates_the_accuracy_and_shows_how_each_round_matched() {
    let scratch = Scratch::project(400, "");
    (0..4).for_each(|_| drop(scratch.round("-n 15")));
    let labels = column(&scratch.ok("export p --fill").out, "pet");
    let right = labels.iter().zip(0..).filter(|(label, row)| *label == truth(*row)).count() as f64 / 400.0;
    let status = scratch.status();
    let [estimate, low] = ["estimate", "low"].map(|key| status["accuracy"][key].as_f64().unwrap());
    assert!(low < right && (estimate - right).abs() < 0.04, "{status} {right}");
    assert_eq!(status["accuracy"]["classes"][1]["name"], "dog");
    let query = "SELECT count(*) FROM events a JOIN events b USING (pool_row) WHERE a.guess = b.class";
    let matched: u64 =
        status["rounds"].as_array().unwrap().iter().map(|round| round["matched"].as_u64().unwrap()).sum();
    assert_eq!(matched, u64::from(scratch.log().query_row(query, [], |row| row.get::<_, u32>(0)).unwrap()));
    assert_has(
        &scratch.ok("status p").out,
        &["accuracy  about", "by class", "/15 of the latest answers", "More answers"],
    );
}

#[test]
fn each_rule_ends_the_questions_and_a_good_model_fills_the_export() {
    for (rule, ending, fills) in [
        ("--budget 40", "budget", false),
        ("--target-accuracy 0.9", "target_accuracy", true),
        ("--stable 2%", "stable", true),
    ] {
        let scratch = Scratch::project(400, &format!("--model logistic:c=100 {rule}"));
        let (status, answered) = (until_done(&scratch), scratch.counts().0);
        assert_eq!((&status["done"], &status["ending"]), (&true.into(), &ending.into()));
        assert!(if fills { (50..150).contains(&answered) } else { answered == 40 }, "{rule}: {answered}");
        assert_eq!(column(&scratch.ok("export p").out, "askless_source").contains(&"machine".into()), fills);
    }
}

#[test]
fn rules_that_make_no_sense_are_refused_by_name() {
    let scratch = Scratch::project(30, "");
    for (flags, says) in [
        ("--classify pet --max-error 2", "needs its % sign"),
        ("--classify pet --max-error low", "is not a share"),
        ("--classify pet --confidence 0.9", "goes with max-error or recall"),
        ("--classify pet --recall 0.9", "goes with find"),
        ("--regress size --target-accuracy 0.9", "goes with classify"),
        ("--classify pet --budget 0", "at least 1"),
    ] {
        scratch.fails(&format!("init q --pool pool.csv {flags}"), 2, &[says]);
    }
    scratch.edit_settings("# max_error = 0.02", "max_error = 1.5");
    scratch.fails("status p", 1, &["askless.toml, line", "max_error: 1.5"]);
}

#[test]
fn a_test_table_replaces_the_estimate_and_is_never_learned_from() {
    let scratch = Scratch::project(200, "");
    let test = pool(1000..1100, true).replacen("cat", "Dog", 7);
    scratch.write("test.csv", &test);
    scratch.ok("init q --pool pool.csv --classify pet --test test.csv");
    scratch.tell(&answers(0..60));
    scratch.ok("tell q answers.csv");
    let predicted = column(&scratch.ok("predict p test.csv").out, "pet_predicted");
    assert_eq!(column(&scratch.ok("predict q test.csv").out, "pet_predicted"), predicted);
    let right = predicted.iter().zip(column(&test, "pet")).filter(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    for line in ["status q", "status p --test test.csv"] {
        assert_has(&scratch.ok(line).out, &[&format!("about {right}% ("), "on 100 test rows"]);
    }
    scratch.fails("status p --test pool.csv", 1, &["pool.csv", "pet"]);
    scratch.write("test.csv", "x,pet\n1,cat\n");
    scratch.fails("init r --pool pool.csv --classify pet --test test.csv", 1, &["test.csv", "\"y\""]);
}

#[test]
fn a_surrogate_is_measured_on_a_test_table_and_its_bad_answers_are_found() {
    let scratch = Scratch::space("--input x=0..6 --regress y");
    (0..4).for_each(|_| drop(scratch.measure(8, f64::sin)));
    scratch.write("test.csv", &format!("x,y\n1,{}\n2,{}\n", 1f64.sin() + 0.5, 2f64.sin() - 0.5));
    assert_has(
        &scratch.ok("status p --test test.csv").out,
        &["error     about 0.5 (", "lay in the predicted interval"],
    );
    assert_has(&scratch.ok("review p").err, &["No answer looks like a mistake"]);

    let inputs = numbers(&scratch.ok("export p").out, "x");
    scratch.tell(&format!("row_id,y\n5,{}\n20,1e50\n", inputs[5].sin() + 1.0));
    let sheet = scratch.ok("review p").out;
    assert_eq!(ids(&sheet), [20, 5]);
    assert!((numbers(&sheet, "y_suggested")[1] - inputs[5].sin()).abs() < 0.05, "{sheet}");
    assert_has(&scratch.tell(&sheet), &["2 unchanged"]);
    scratch.fails("review p --outliers", 1, &["rows of a pool"]);
}

#[test]
fn a_review_changes_nothing_until_its_sheet_is_edited_and_told() {
    let scratch = Scratch::of(&(pool(0..200, false) + "40,-30\n"), "");
    assert_eq!(
        (ids(&scratch.ok("review p").out), ids(&scratch.ok("review p --outliers -n 1").out)),
        (vec![], vec![200])
    );
    scratch.tell(&answers(0..200).replace("\n8,cat\n", "\n8,dog\n"));
    let sheet = scratch.ok("review p").out;
    assert_eq!((ids(&sheet), column(&sheet, "pet_suggested")), (vec![8], vec!["cat".to_owned()]));
    assert!(
        column(&sheet, "askless_neighbours")[0].split(", ").all(|id| truth(id.parse().unwrap()) == "cat")
    );
    assert_eq!(ids(&scratch.ok("review p -n 500").out).len(), 200);
    assert_has(&scratch.tell(&sheet), &["0 answers, 1 unchanged"]);
    assert_has(&scratch.tell(&sheet.replacen(",dog,", ",cat,", 1)), &["Corrected row 8: dog -> cat"]);
}

#[test]
fn questions_aim_at_the_rows_to_be_predicted() {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &pool(0..2000, false));
    scratch.write("wanted.csv", "y,x\n1,1\n1.5,0.5\n0.5,1.5\n");
    scratch.ok("init p --pool pool.csv --classify pet --for wanted.csv");
    std::fs::remove_file(scratch.path("wanted.csv")).unwrap();
    for sheet in [scratch.round(""), scratch.round("")] {
        assert!(["x", "y"].iter().flat_map(|name| numbers(&sheet, name)).all(|value| value < 4.0), "{sheet}");
    }
}

#[test]
fn the_interval_for_shuffled_answers_takes_in_guessing() {
    let noise =
        |row: usize, column: usize| ((row * 31 + column) as f64).sin().mul_add(43_758.545, 5e4).fract();
    let line =
        |row: usize| (0..6).map(|column| format!("{:.4}", noise(row, column))).collect::<Vec<_>>().join(",");
    let scratch =
        Scratch::of(&format!("a,b,c,d,e,f\n{}\n", (0..800).map(line).collect::<Vec<_>>().join("\n")), "");
    for _ in 0..5 {
        let answer = |row: usize| format!("{row},{}\n", if noise(row, 9) < 0.5 { "cat" } else { "dog" });
        let lines: String = ids(&scratch.ok("ask p -n 25").out).into_iter().map(answer).collect();
        scratch.tell(&format!("row_id,pet\n{lines}"));
    }
    let status = scratch.status();
    let [low, estimate] = ["low", "estimate"].map(|key| status["accuracy"][key].as_f64().unwrap());
    assert!(status["better_than_guessing"] == false && low < 0.5 && estimate < 0.66, "{status}");
}

#[test]
fn an_edited_review_is_not_overwritten_before_it_is_told() {
    let scratch = Scratch::of(&pool(0..100, true), "--model logistic");
    scratch.tell("row_id,pet\n2,dog\n");
    for _ in 0..2 {
        scratch.ok("review p -n 1 -o review.csv");
    }
    scratch.write("review.csv", &scratch.read("review.csv").replace(",dog,cat,", ",cat,cat,"));
    scratch.fails("review p -o review.csv", 1, &["review.csv, line 2", "not been recorded"]);
    assert_has(&scratch.ok("tell p review.csv").err, &["1 correction"]);
    scratch.ok("review p -o review.csv");
}

#[test]
fn a_few_hard_questions_are_not_taken_to_show_that_the_model_has_no_skill() {
    let scratch = Scratch::project(400, "--model logistic --strategy margin");
    let is_heads = |row: usize| (row as f64).sin().mul_add(43_758.545, 5e4).fract() < 0.5;
    let coin = |row: usize| format!("{row},{}\n", if is_heads(row) { "cat" } else { "dog" });
    for (verdict, says) in
        [(serde_json::Value::Null, "too early to judge"), (false.into(), "is no better than")]
    {
        for _ in 0..4 {
            let lines: String = ids(&scratch.ok("ask p -n 15").out).into_iter().map(coin).collect();
            scratch.tell(&format!("row_id,pet\n{lines}"));
        }
        assert_eq!(scratch.status()["better_than_guessing"], verdict);
        assert_has(&scratch.ok("status p").out, &[says]);
    }
}
