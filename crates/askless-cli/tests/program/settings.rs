//! Editing `askless.toml`.

use crate::harness::*;

#[test]
fn a_fault_is_named_with_its_line() {
    let scratch = Scratch::project(20, "");
    let original = scratch.read("p/askless.toml");
    for (old, new, says) in [
        ("seed = 0", "sede = 0", "unknown field `sede`"),
        ("seed = 0", "seed = -1", "-1"),
        ("seed = 0", "seed = zero", "quote"),
        ("model = \"auto\"", "model = \"svm:c=-1\"", "c=-1"),
        ("strategy = \"auto\"", "strategy = \"best\"", "no strategy called \"best\""),
        ("# id = \"name\"", "id = \"name\"", "no column \"name\""),
        ("classify = \"pet\"", "classify = \"x\"", "one of the pool's inputs"),
        ("y = \"number\"", "y = \"colour\"", "`colour`"),
        ("y = \"number\"", "z = \"number\"", "no column \"z\""),
    ] {
        scratch.write("p/askless.toml", &original);
        scratch.edit_settings(old, new);
        let line = 1 + original.lines().position(|line| line.starts_with(old)).unwrap();
        scratch.fails("status p", 1, &[&format!("askless.toml, line {line}:"), says]);
    }
}

#[test]
fn an_edited_project_keeps_its_answers_and_acts_as_if_made_so() {
    let edited = Scratch::project(80, "--strategy margin");
    let fresh = Scratch::project(80, "--strategy margin --model logistic --column y=category");
    for scratch in [&edited, &fresh] {
        scratch.tell(&answers(0..20));
        scratch.status();
    }
    assert_ne!(edited.ok("predict p pool.csv").out, fresh.ok("predict p pool.csv").out);
    edited.edit_settings("model = \"auto\"", "model = \"logistic\"");
    edited.edit_settings("y = \"number\"", "y = \"category\"");
    assert_eq!(edited.ok("predict p pool.csv").out, fresh.ok("predict p pool.csv").out);
    assert_eq!(edited.ok("ask p").out, fresh.ok("ask p").out);
}

#[test]
fn a_budget_that_the_file_could_not_hold_is_refused() {
    let line = format!("init p --input x=0..1 --regress y --budget {}", u64::MAX);
    Scratch::new().fails(&line, 2, &["more than a project can have rows"]);
}

#[test]
fn awkward_names_and_the_largest_seed_survive_the_file() {
    let header = "\"size (\"\"cm\"\")\",\"a.b\nc\",é\\";
    let scratch = Scratch::of(
        &format!("{header}\n1,5,2\n7,3,2\n2,4,9\n"),
        "--classes -1,1 --seed 18446744073709551615",
    );
    assert_eq!(column(&scratch.ok("ask p").out, "a.b\nc").len(), 3);
}

#[test]
fn classes_may_be_written_as_numbers_and_one_column_without_a_list() {
    let scratch = Scratch::project(20, &format!("--seed {}", u64::MAX));
    scratch.edit_settings("# classes = [\"yes\", \"no\"]", "classes = [0, 1]");
    scratch.edit_settings("# ignore = [\"notes\"]", "ignore = \"x\"");
    assert_has(&scratch.ok("status p").out, &["classes   0 (0), 1 (0)"]);
}
