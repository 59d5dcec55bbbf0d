//! `label --terminal` and `rename`. The page has its tests in a browser.

use std::io::Write;
use std::process::Stdio;

use crate::harness::{Ran, Scratch, assert_has, column};

fn typed(scratch: &Scratch, flags: &str, lines: &str) -> Ran {
    let mut program =
        scratch.command(&format!("label p --terminal {flags}")).stdin(Stdio::piped()).spawn().unwrap();
    program.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    program.wait_with_output().unwrap().into()
}

/// The rows in the order in which they were shown.
fn shown(ran: &Ran) -> Vec<usize> {
    ran.out.lines().filter_map(|line| line.strip_prefix("row ")?.split(' ').next()?.parse().ok()).collect()
}

#[test]
fn the_prompt_takes_names_keys_skips_notes_and_undo() {
    let scratch = Scratch::project(60, "");
    let ran = typed(&scratch, "--name first", "cat\ndog\n2\n/undo\n/note a tabby\n1\n/skip\n/quit\n");
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    let (rows, export) = (shown(&ran), scratch.ok("export p").out);
    assert_eq!(rows[2], rows[4]);
    assert_eq!([0, 1, 2].map(|at| column(&export, "pet")[rows[at]].clone()), ["cat", "dog", "cat"]);
    assert_eq!(column(&export, "askless_note")[rows[2]], "a tabby");
    assert_eq!(column(&export, "askless_labeller")[rows[0]], "first");
    assert_has(&scratch.ok("status p").out, &["skipped   1", "labellers first (4)"]);

    scratch.write("export.csv", &export);
    scratch.ok("init again --pool export.csv --classify pet");
    assert!(!scratch.ok("ask again").out.contains("askless_note"));
}

#[test]
fn a_scripts_bad_line_ends_it_before_the_next_answers_the_wrong_row() {
    let scratch = Scratch::project(60, "--classes cat,dog");
    let ran = typed(&scratch, "", "cat\ncow\ndog\n");
    assert_eq!((ran.status, scratch.counts().0), (Some(1), 1));
    assert_has(&ran.err, &["\"cow\" is not one of the classes (cat, dog)"]);
}

#[test]
fn two_people_at_the_prompt_are_compared() {
    let scratch = Scratch::project(60, "--classes cat,dog");
    let first = typed(&scratch, "--name first --overlap 1", "cat\n");
    let mut second = typed(&scratch, "--name second", "dog\n");
    assert_eq!(shown(&second)[0], shown(&first)[0]);
    assert_has(&second.out, &["as a second opinion"]);
    second = scratch.ok("export p");
    assert_eq!(column(&second.out, "askless_opinions")[shown(&first)[0]], "first: cat; second: dog");
    assert_eq!(scratch.status()["team"]["disagreements"], 1);
}

#[test]
fn a_rows_text_cannot_command_the_terminal() {
    let scratch = Scratch::of("x,remark\n1,\u{1b}[2Jgone\n5,\u{1b}[2Jgone\n3,\u{1b}[2Jgone\n", "");
    let ran = typed(&scratch, "", "a\nb\na\n");
    assert!(ran.status == Some(0) && !ran.out.contains('\u{1b}'));
    assert_has(&ran.out, &["\u{fffd}[2Jgone", "othing is left to ask"]);
    assert_eq!(scratch.counts(), (3, 0));
}

#[test]
fn a_class_is_renamed_and_bad_settings_are_refused() {
    let scratch = Scratch::project(60, "");
    scratch.tell("row_id,pet\n0,cat\n1,kat\n2,dog\n");
    assert_has(&scratch.ok("rename p kat cat").err, &["1 answer"]);
    assert_has(&scratch.ok("status p").out, &["cat (2), dog (1)"]);
    scratch.fails("rename p kat cat", 1, &["\"kat\" is not one of the classes"]);
    scratch.fails("label p --overlap 2", 2, &["--overlap", "from 0 to 1"]);
}
