//! Restarts, lost caches, moves and other versions.

use std::fs;

use crate::harness::*;
use crate::upkeep::files;

/// Six rounds, with `meddle` between them. Gives every sheet, and the last predictions.
fn history(flags: &str, ask_flags: &str, meddle: impl Fn(&Scratch)) -> String {
    let scratch = Scratch::project(300, flags);
    let round = |_| {
        meddle(&scratch);
        scratch.round(&format!("-n 6 {ask_flags}"))
    };
    (0..6).map(round).collect::<String>() + &scratch.ok("predict p pool.csv").out
}

#[test]
fn only_the_log_and_the_seed_decide_the_questions() {
    for flags in ["", "--model svm --strategy simple", "--model logistic --strategy entropy"] {
        let straight = history(flags, "--threads 1", |_| ());
        assert_eq!(straight, history(flags, "--threads 3", |scratch| drop(scratch.status())), "{flags}");
        let delete = |scratch: &Scratch| fs::remove_dir_all(scratch.path("p/cache")).unwrap();
        assert_eq!(straight, history(flags, "", delete), "{flags}");
        assert_ne!(straight, history(&format!("{flags} --seed 1"), "", |_| ()), "{flags}");
    }
}

#[test]
fn a_damaged_or_unwritable_cache_changes_nothing() {
    let straight = history("", "", |_| ());
    let truncate = |scratch: &Scratch| {
        for file in fs::read_dir(scratch.path("p/cache")).unwrap().map(|entry| entry.unwrap().path()) {
            let bytes = fs::read(&file).unwrap();
            fs::write(file, &bytes[..bytes.len() / 2]).unwrap();
        }
    };
    assert_eq!(straight, history("", "", truncate));
    // A file in the folder's place stops even a user who may write anywhere.
    let block = |scratch: &Scratch| {
        let _ = fs::remove_dir_all(scratch.path("p/cache"));
        scratch.write("p/cache", "");
    };
    assert_eq!(straight, history("", "", block));
}

#[test]
fn a_project_from_a_newer_version_is_refused_untouched() {
    let scratch = Scratch::project(20, "");
    scratch.log().pragma_update(None, "user_version", askless::FORMAT_VERSION + 1).unwrap();
    scratch.edit_settings("seed = 0", "something_new = true");
    let before = files(&scratch.path("p"));
    scratch.write("answers.csv", &answers(0..3));
    let writing =
        ["ask p", "tell p answers.csv", "add p pool.csv", "cancel p", "undo p", "run p --budget 1 -- true"];
    for line in writing.into_iter().chain(["status p", "export p", "check p", "backup p copy"]) {
        scratch.fails(line, 1, &["format version 2", "upgrade"]);
    }
    assert!(files(&scratch.path("p")) == before);
}

#[test]
fn a_project_needs_neither_its_first_file_nor_its_first_place() {
    let scratch = Scratch::project(20, "");
    scratch.round("");
    fs::remove_file(scratch.path("pool.csv")).unwrap();
    fs::rename(scratch.path("p"), scratch.path("moved")).unwrap();
    assert_eq!(ids(&scratch.ok("ask moved").out).len(), 10);
    assert_has(&scratch.ok("check moved").out, &["Nothing is wrong", "10 answers"]);
}

#[test]
fn a_learner_whose_project_is_moved_or_put_back_records_nothing_in_the_wrong_place() {
    let scratch = Scratch::project(20, "");
    let earlier = fs::read(scratch.path("p/askless.db")).unwrap();
    let mut learner = askless::Learner::open(scratch.path("p")).unwrap();
    (1..4).for_each(|row| drop(learner.tell([(row, "cat")]).unwrap()));
    assert_eq!(learner.counts().unwrap().answered, 3);
    fs::write(scratch.path("p/askless.db"), earlier).unwrap();
    assert_eq!(learner.tell([(1, "cat")]).unwrap().answered, 1);

    if cfg!(unix) {
        fs::rename(scratch.path("p"), scratch.path("moved")).unwrap();
        assert_has(&learner.tell([(2, "dog")]).unwrap_err().to_string(), &["was moved"]);
        assert_has(&scratch.ok("check moved").out, &["1 answer "]);
    }
}

#[test]
fn a_stop_rule_does_not_keep_the_answers_from_an_export_when_there_can_be_no_model() {
    let scratch = Scratch::project(80, "--target-accuracy 0.6");
    scratch.tell(&answers(0..70));
    scratch.edit_settings("# ignore = [\"notes\"]", "ignore = [\"x\", \"y\"]");
    let ran = scratch.ok("export p");
    assert_has(&ran.err, &["no machine labels"]);
    assert_eq!(column(&ran.out, "pet")[69..71], [truth(69), ""]);
}

#[test]
fn a_damaged_log_or_pool_is_an_error_and_no_crash() {
    for file in ["askless.db", "pool/part-0000.arrow"] {
        let scratch = Scratch::project(20, "");
        scratch.write(&format!("p/{file}"), &"rubbish ".repeat(100));
        scratch.fails("ask p", 1, &[file]);
    }
}
