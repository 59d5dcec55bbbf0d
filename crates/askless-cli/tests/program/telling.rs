//! `tell` and `undo`.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::harness::*;

#[test]
fn a_bad_file_records_nothing_and_names_the_line() {
    let scratch = Scratch::project(20, "--classes cat,dog");
    for (lines, says) in [
        ("row_id,pet\n0,cat\n1,dgo\n", "line 3: \"dgo\" is not one of the classes (cat, dog)"),
        ("row_id,pet\n0,cat\n20,dog\n", "line 3: no row of the pool has the row_id \"20\""),
        ("row_id,pet\n0,cat\n007,dog\n", "line 3: no row of the pool has the row_id \"007\""),
        ("row_id,pet\n0,cat\n,dog\n", "line 3: the id in column row_id is empty"),
        ("row_id,pet\n0,cat\n1,cat\n0,dog\n", "line 4: row 0 is \"dog\" here but \"cat\" at bad.csv, line 2"),
        ("row_id,pet,askless_status\n0,cat,\n1,,later\n", "line 3: askless_status is \"later\""),
        ("row_id,pet,askless_status\n0,cat,\n1,dog,skipped\n", "line 3: the row is marked skipped"),
        ("row_id,pet,y\n0,cat,0\n1,dog,9.9\n", "line 3: y is \"9.9\", but row 1 of this project has \"5.3\""),
        ("row_id,animal\n0,cat\n", "no column \"pet\""),
    ] {
        scratch.write("bad.csv", lines);
        scratch.fails("tell p bad.csv", 1, &["bad.csv", says, "nothing was recorded"]);
    }
    assert_eq!(scratch.counts(), (0, 0));
}

#[test]
fn empty_answers_stay_pending_and_skipped_rows_are_not_asked_again() {
    let scratch = Scratch::project(5, "");
    scratch.ok("ask p -n 5");
    let report = scratch.tell("row_id,pet,askless_status\n0,cat,\n1,,\n,,\n2,,Skipped\n3,,failed\n");
    assert_has(&report, &["1 answer, 1 skipped, 1 failed, 1 empty"]);
    assert_eq!(scratch.counts(), (1, 2));
    scratch.ok("cancel p");
    assert_eq!(ids(&scratch.ok("ask p").out).into_iter().filter(|row| ![1, 4].contains(row)).count(), 0);
    assert_eq!(ids(&scratch.ok("ask p -n 1 --include 2").out), [2]);
}

#[test]
fn a_repeat_changes_nothing_and_a_different_answer_is_a_correction() {
    let scratch = Scratch::project(20, "");
    scratch.tell("row_id,pet\n0,cat\n1,dog\n1,dog\n");
    assert_has(&scratch.tell("row_id,pet\n0,cat\n1,dog\n"), &["0 answers, 2 unchanged"]);
    assert_has(&scratch.tell("row_id,pet\n0,dog\n"), &["Corrected row 0: cat -> dog"]);
    assert_eq!(scratch.status()["classes"], json!([{"name": "dog", "answered": 2}]));
}

#[test]
fn spaces_and_letter_case_make_no_new_class() {
    let scratch = Scratch::project(20, "");
    assert_has(&scratch.tell("row_id,pet\n0,Cat\n1,cat \n2, cat\n3,1\n"), &["read \"Cat\" as \"cat\""]);
    scratch.tell("ROW_ID;Pet\n 4;CAT\n5.0;1.0\n6;01\n");
    assert_eq!(column(&scratch.ok("export p").out, "pet")[..7], ["cat", "cat", "cat", "1", "cat", "1", "01"]);
}

#[test]
fn a_blank_word_is_a_class_unless_the_classes_leave_it_out() {
    let sheet = "row_id,pet\n0,cat\n1,NA\n";
    assert_has(&Scratch::project(5, "").tell(sheet), &["\"NA\" is read as a class", "2 answers"]);
    assert_has(&Scratch::project(5, "--classes cat,dog").tell(sheet), &["1 answer, 1 empty"]);
    assert_has(&Scratch::project(5, "--classes cat,NA").tell(sheet), &["2 answers"]);
}

#[test]
fn an_input_is_not_taken_for_the_answers() {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &pool(0..40, false));
    scratch.fails("init p --pool pool.csv --classify Y", 1, &["too many for classes"]);
    scratch.write("pool.csv", "x,y,Y\n1,5,cat\n3,2,\n");
    scratch.fails("init p --pool pool.csv --classify Y", 1, &["differ only in letter case"]);
}

#[test]
fn a_sheet_that_could_not_be_told_is_not_written_over() {
    let scratch = Scratch::project(5, "");
    let saved = b"row_id,pet,askless_reason\n0,\"kitten,\n";
    std::fs::write(scratch.path("q.csv"), saved).unwrap();
    scratch.fails("ask p -o q.csv", 1, &["q.csv, line 2", "may hold answers"]);
    assert_eq!(std::fs::read(scratch.path("q.csv")).unwrap(), saved);
}

#[test]
fn echoed_inputs_may_be_rounded_and_ignored_columns_edited() {
    let scratch = Scratch::of("x,y,notes\n0.123456,1500000,a\n7.5,2,b\n3,8,c\n", "--ignore notes");
    scratch.tell("row_id,x,y,notes,pet\n0,0.12,1.5E+06,checked twice,cat\n1,,,,dog\n");
    assert_eq!(scratch.counts(), (2, 0));
}

#[test]
fn ids_are_text_and_answers_join_by_them() {
    let scratch = Scratch::of("name,x\n007,1\n7,5\nNA,2\n\"a,b\",9\nz,\n-1,4\n", "--id name");
    for _ in 0..3 {
        let names = column(&scratch.ok("ask p -n 2").out, "name");
        scratch.tell(
            &names
                .iter()
                .rev()
                .fold("pet,name\n".into(), |text: String, name| format!("{text}\"{name}\",\"{name}\"\n")),
        );
    }
    let export = scratch.ok("export p").out;
    assert_eq!(column(&export, "name"), ["007", "7", "NA", "a,b", "z", "-1"]);
    assert_eq!(column(&export, "pet"), column(&export, "name"));
}

#[test]
fn machine_labels_are_never_answers() {
    let scratch = Scratch::project(30, "");
    scratch.tell(&answers(0..6));
    scratch.ok("export p --fill -o filled.csv");
    assert_has(&scratch.ok("tell p filled.csv").err, &["24 machine labels", "0 answers, 6 unchanged"]);
    let again = Scratch::of(&scratch.read("filled.csv"), "");
    assert_eq!(again.ok("export p").out, scratch.ok("export p").out);
}

#[test]
fn undo_takes_back_one_tell_at_a_time() {
    let scratch = Scratch::of("x,pet\n1,cat\n5,\n2,\n9,\n", "");
    let sheet = scratch.ok("ask p -n 1 --include 1").out;
    scratch.tell("row_id,pet\n1,dog\n2,dog\n");
    scratch.tell("row_id,pet\n0,bird\n");
    scratch.tell("row_id,pet\n0,bird\n");
    scratch.ok("undo p");
    assert_eq!(column(&scratch.ok("export p").out, "pet"), ["cat", "dog", "dog", ""]);
    scratch.ok("undo p");
    assert_eq!((scratch.counts(), scratch.ok("ask p --pending").out), ((1, 1), sheet));
    scratch.fails("undo p", 1, &["nothing to undo"]);
}

#[test]
fn answers_may_come_from_standard_input() {
    let scratch = Scratch::project(20, "");
    let mut child = scratch.command("tell p -").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(answers(0..3).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(scratch.counts(), (3, 0));
}
