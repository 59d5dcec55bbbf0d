//! `--max-error` and `--recall`, and all that a user can do during an audit.

use serde_json::Value;

use crate::harness::*;

const ROWS: usize = 500;
const CHECK: &str = "a check of the rows that are left";

fn other(row: usize) -> &'static str {
    if truth(row) == "cat" { "dog" } else { "cat" }
}

/// A project whose audit has just begun, and the first questions of that, which are pending.
fn frozen() -> (Scratch, Vec<usize>) {
    let scratch = Scratch::project(ROWS, "--max-error 5% --model logistic:c=100");
    loop {
        let sheet = scratch.ok("ask p -n 20").out;
        if scratch.status()["auditing"] == true {
            assert!(column(&sheet, "askless_reason").iter().all(|reason| reason == CHECK));
            assert!(column(&sheet, "askless_score").iter().all(String::is_empty));
            return (scratch, ids(&sheet));
        }
        scratch.tell(&answers(ids(&sheet)));
    }
}

/// Answers until nothing more is asked, and gives the certificate.
fn finish(scratch: &Scratch) -> Value {
    scratch.round("--pending");
    while !ids(&scratch.round("-n 20")).is_empty() {}
    scratch.status()["certificate"].clone()
}

fn count(scratch: &Scratch, query: &str) -> u32 {
    scratch.log().query_row(&format!("SELECT count(*) FROM {query}"), [], |row| row.get(0)).unwrap()
}

fn machine_rows(export: &str) -> Vec<usize> {
    column(export, "askless_source")
        .iter()
        .zip(0..)
        .filter(|(source, _)| *source == "machine")
        .map(|it| it.1)
        .collect()
}

#[test]
fn every_row_is_labelled_and_the_claim_is_about_those_exported() {
    let (scratch, _) = frozen();
    let forecast = scratch.status()["forecast"]["total"].as_u64().unwrap();
    let (certificate, status, export) = (finish(&scratch), scratch.status(), scratch.ok("export p"));
    let (answered, machine, labels) =
        (scratch.counts().0, machine_rows(&export.out), column(&export.out, "pet"));
    assert!(answered < 200 && answered.abs_diff(forecast) < 50, "{answered} {forecast}");
    assert_eq!((machine.len() + answered as usize, &certificate["rows"]), (ROWS, &machine.len().into()));
    let most = certificate["at_most"].as_u64().unwrap() as usize;
    assert!(
        machine.iter().filter(|&&row| labels[row] != truth(row)).count() <= most
            && 20 * most <= machine.len()
    );
    assert_has(&export.err, &["With 95% confidence, at most", certificate["sentence"].as_str().unwrap()]);
    assert_eq!((&status["ending"], &status["auditing"]), (&"certified".into(), &false.into()));

    scratch.edit_settings("model = \"logistic:c=100\"", "model = \"forest:trees=1\"");
    assert_eq!(scratch.ok("export p").out, export.out);
    scratch.fails("rename p cat lion", 1, &[]);
    scratch.ok("undo p");
    assert_eq!(scratch.status()["certificate"], Value::Null);
    assert!(machine_rows(&scratch.ok("export p").out).is_empty());
    assert_eq!(finish(&scratch), certificate);
}

#[test]
fn a_draw_that_is_dropped_is_asked_again_and_never_drawn_afresh() {
    let (scratch, first) = frozen();
    let draws = count(&scratch, "events WHERE kind = 'drawn'");
    scratch.ok("cancel p");
    scratch.edit_settings("seed = 0", "seed = 1");
    assert_eq!(ids(&scratch.round("-n 20")), first);
    scratch.ok("undo p");
    scratch.ok("cancel p");
    assert_eq!(ids(&scratch.ok("ask p -n 20").out), first);
    assert_eq!(
        (count(&scratch, "events WHERE kind = 'drawn'"), count(&scratch, "acts WHERE verb = 'freeze'")),
        (draws, 1)
    );
}

#[test]
fn rows_of_the_users_choosing_are_no_evidence() {
    let (scratch, pending) = frozen();
    let easy: Vec<usize> = (0..300).filter(|row| !pending.contains(row)).collect();
    let sources = column(&scratch.ok("export p").out, "askless_source");
    let open: Vec<String> =
        easy.iter().filter(|&&row| sources[row].is_empty()).map(ToString::to_string).collect();
    scratch.round(&format!("-n 1 --include {}", open[..100].join(",")));
    scratch.tell(&answers(easy.into_iter().chain(pending)));
    assert_eq!(scratch.status()["certificate"], Value::Null);
}

#[test]
fn skips_and_second_thoughts_count_as_errors() {
    let cost = |meddle: fn(&Scratch, &[usize])| {
        let (scratch, pending) = frozen();
        let drawn =
            |row: &usize| count(&scratch, &format!("events WHERE kind = 'drawn' AND pool_row = {row}")) == 1;
        meddle(&scratch, &pending.iter().copied().filter(drawn).take(2).collect::<Vec<_>>());
        assert!(finish(&scratch).is_object());
        (scratch.counts().0, scratch)
    };
    fn wrongly(scratch: &Scratch, rows: &[usize]) {
        scratch.tell(
            &rows
                .iter()
                .fold("row_id,pet\n".into(), |text: String, &row| format!("{text}{row},{}\n", other(row))),
        );
    }
    let plain = cost(|_, _| {}).0;
    let corrected = cost(|scratch, rows| {
        wrongly(scratch, rows);
        scratch.tell(&answers(rows.iter().copied()));
    });
    let undone = cost(|scratch, rows| {
        wrongly(scratch, rows);
        scratch.ok("undo p");
    });
    let (skipped, scratch) = cost(|scratch, rows| {
        scratch.tell(&format!("row_id,pet,askless_status\n{},,skipped\n{},,failed\n", rows[0], rows[1]));
    });
    assert!(
        [corrected.0, undone.0, skipped].iter().all(|&cost| cost >= plain + 35),
        "{plain} {} {} {skipped}",
        corrected.0,
        undone.0
    );
    let labels = column(&scratch.ok("export p").out, "pet");
    assert_eq!(labels.iter().filter(|label| label.is_empty()).count(), 2);
    assert_has(&scratch.ok("export p --fill").err, &["no certificate covers 2 machine labels"]);
}

#[test]
fn added_rows_are_outside_the_claim_until_they_are_answered_or_audited() {
    let (scratch, _) = frozen();
    let certificate = finish(&scratch);
    scratch.write("more.csv", &pool(ROWS..ROWS + 5, false));
    scratch.ok("add p more.csv");
    let status = scratch.status();
    assert_eq!((&status["certificate"], &status["done"]), (&certificate, &false.into()));
    assert!(column(&scratch.ok("export p").out, "pet")[ROWS..].iter().all(String::is_empty));
    assert_eq!(ids(&scratch.round("-n 5")), Vec::from_iter(ROWS..ROWS + 5));
    assert_eq!(scratch.status()["done"], true);

    scratch.write("more.csv", &pool(ROWS + 5..3 * ROWS, false));
    scratch.ok("add p more.csv");
    assert_eq!(finish(&scratch)["rows"], 3 * ROWS as u64 - scratch.counts().0);
    assert!(scratch.counts().0 < 450 && count(&scratch, "acts WHERE verb = 'freeze'") == 2);
}

#[test]
fn the_bound_may_be_edited_but_the_confidence_only_raised() {
    let (scratch, _) = frozen();
    scratch.edit_settings("# confidence = 0.95", "confidence = 0.6");
    assert_eq!(finish(&scratch)["confidence"], 0.95);
    assert_has(&scratch.ok("status p").out, &["confidence stays at 0.95"]);
    scratch.edit_settings("confidence = 0.6", "confidence = 0.995");
    assert_eq!(scratch.status()["certificate"], Value::Null);
    assert_eq!(finish(&scratch)["confidence"], 0.995);
    scratch.edit_settings("max_error = 0.05", "max_error = \"3%\"");
    let status = scratch.status();
    assert_eq!((&status["certificate"], &status["done"]), (&Value::Null, &Value::Bool(false)));
}

#[test]
fn labels_that_are_shown_during_an_audit_come_with_a_warning_and_not_for_its_questions() {
    let (scratch, pending) = frozen();
    let export = scratch.ok("export p --fill");
    assert!(pending.iter().all(|&row| column(&export.out, "pet")[row].is_empty()));
    assert_has(&export.err, &["an audit is under way", "no certificate covers"]);
    assert_has(&scratch.ok("predict p pool.csv").err, &["an audit is under way"]);
}

#[test]
fn processes_that_ask_at_once_share_one_audit() {
    let scratch = Scratch::project(ROWS, "--max-error 5% --model logistic:c=100");
    scratch.tell(&answers(0..150));
    let children: Vec<_> = (0..4).map(|_| scratch.command("ask p -n 40").spawn().unwrap()).collect();
    let mut rows: Vec<usize> = children
        .into_iter()
        .flat_map(|child| ids(&Ran::from(child.wait_with_output().unwrap()).out))
        .collect();
    rows.sort_unstable();
    rows.dedup();
    assert_eq!((rows.len(), count(&scratch, "acts WHERE verb = 'freeze'")), (160, 1));
    scratch.tell(&answers(rows));
    assert_eq!(scratch.status()["certificate"]["rows"], 190);
}

#[test]
fn a_bound_that_cannot_be_met_is_said_early_and_every_row_is_then_asked() {
    assert_has(
        &Scratch::project(90, "--max-error 1%").ok("status p").out,
        &["cannot be met much more cheaply"],
    );
    let scratch = Scratch::project(300, "--max-error 2% --model logistic");
    let coin = |row: usize| ["cat", "dog"][(row.pow(3) * 7919 / 64 % 2 + row / 3) % 2];
    for round in 1..=5 {
        let rows = ids(&scratch.ok("ask p -n 60").out);
        scratch.tell(
            &rows
                .iter()
                .fold("row_id,pet\n".into(), |text: String, &row| format!("{text}{row},{}\n", coin(row))),
        );
        assert_eq!(scratch.status()["forecast"]["saves"], if round < 5 { false.into() } else { Value::Null });
    }
    assert_eq!((scratch.counts().0, &scratch.status()["certificate"]), (300, &Value::Null));
}

#[test]
fn a_search_for_a_class_or_a_value_ends_with_its_recall_certified() {
    let value = |row: usize| (row * 37 % 101) as f64 / 10.0;
    for (goal, name) in [("pet=cat --model logistic", "pet"), ("size>8.05 --model linear", "size")] {
        let scratch = Scratch::new();
        scratch.write("pool.csv", &pool(0..ROWS, false));
        scratch.ok(&format!("init q --pool pool.csv --find {goal} --recall 0.9"));
        let answer = |row: usize| match name {
            "pet" => (if value(row) > 8.05 { "cat" } else { "dog" }).to_owned(),
            _ => value(row).to_string(),
        };
        let status = loop {
            let rows = ids(&scratch.ok("ask q -n 25").out);
            if rows.is_empty() {
                break serde_json::from_str::<Value>(&scratch.ok("status q --json").out).unwrap();
            }
            scratch.write(
                "a.csv",
                &rows
                    .iter()
                    .fold(format!("row_id,{name}\n"), |text, &row| format!("{text}{row},{}\n", answer(row))),
            );
            scratch.ok("tell q a.csv");
        };
        let hits = (0..ROWS).filter(|&row| value(row) > 8.05).count() as f64;
        let (found, share) =
            (status["recall"]["found"].as_f64().unwrap(), status["certificate"]["share"].as_f64().unwrap());
        assert!(
            share >= 0.9 && found / hits >= share && status["answered"].as_u64().unwrap() <= 300,
            "{status}"
        );
        assert!(status["recall"]["unfound"]["high"].as_f64().unwrap() >= hits - found);
    }
}
