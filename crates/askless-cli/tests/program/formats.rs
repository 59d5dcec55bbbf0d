//! Projects of each kind as earlier versions stored them. `scripts/fixtures` made them; never make them again to
//! get a test to pass, since users have such projects too.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::harness::*;
use crate::upkeep::files;

/// A copy of a stored project as `p`, and what it must hold.
fn stored(kind: &str) -> (Scratch, Value) {
    let (scratch, folder) =
        (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1").join(kind));
    for (path, bytes) in files(&folder) {
        let copy = scratch.path("p").join(path.strip_prefix(&folder).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).and_then(|()| fs::write(&copy, bytes)).unwrap();
    }
    let expected = serde_json::from_str(&scratch.read("p/expected.json")).unwrap();
    (scratch, expected)
}

/// A later version may add columns, but must give these as they were.
#[track_caller]
fn assert_table(found: &str, expected: &Value) {
    let expected = expected.as_str().unwrap();
    for name in expected.lines().next().unwrap().split(',') {
        assert_eq!(column(found, name), column(expected, name), "{name}");
    }
}

/// Checks all that a project holds, and takes its answers back one tell at a time. Gives a fresh copy.
fn opened(kind: &str) -> Scratch {
    let (scratch, expected) = stored(kind);
    assert_has(&scratch.ok("check p").out, &["Nothing is wrong"]);
    assert_table(&scratch.ok("export p").out, &expected["export"]);
    assert_table(&scratch.ok("ask p --pending").out, &expected["pending"]);
    let status = scratch.status();
    assert_eq!(status["model_error"], Value::Null);
    for (pointer, fact) in expected["status"].as_object().unwrap() {
        assert_eq!(status.pointer(pointer), Some(fact), "{pointer}");
    }
    let mut learner = askless::Learner::open(scratch.path("p")).unwrap();
    let undo = || learner.undo().and_then(|_| learner.counts()).ok().map(|it| [it.answered, it.pending]);
    assert_eq!(Value::from_iter(std::iter::from_fn(undo)), expected["history"]);
    stored(kind).0
}

/// Answers two new questions and those that were open.
fn go_on(scratch: &Scratch, id: &str, name: &str, answer: &str) {
    let before = scratch.counts().0;
    assert_eq!(column(&scratch.ok("ask p -n 2").out, id).len(), 2);
    let open = column(&scratch.ok("ask p --pending").out, id);
    scratch.tell(&open.iter().fold(format!("{id},{name}\n"), |text, id| format!("{text}{id},{answer}\n")));
    assert_eq!(scratch.counts(), (before + open.len() as u64, 0));
    assert_has(&scratch.ok("export p --fill").out, &["given"]);
    scratch.ok("check p");
}

#[test]
fn classes_in_a_pool_of_two_parts() {
    let scratch = opened("classes");
    go_on(&scratch, "name", "pet", "fish");
    scratch.write("more.csv", "name,x,y,coat\nnew,0.5,0.25,red\n");
    assert_has(&scratch.ok("add p more.csv").err, &["of 41"]);
}

#[test]
fn a_certified_pool() {
    let scratch = opened("certified");
    let (export, certificate) = (scratch.ok("export p").out, scratch.status()["certificate"].clone());
    let [x, y] = ["x", "y"].map(|name| numbers(&export, name));
    let wrong =
        column(&export, "pet").into_iter().zip(0..).filter(|(pet, at)| (pet == "cat") != (x[*at] > y[*at]));
    assert!(wrong.count() as u64 <= certificate["at_most"].as_u64().unwrap());
    scratch.edit_settings("max_error = ", "# max_error = ");
    go_on(&scratch, "row_id", "pet", "cat");
}

#[test]
fn a_search() {
    let scratch = opened("find");
    go_on(&scratch, "row_id", "height", "0.5");
    assert!(!ids(&scratch.ok("best p").out).is_empty());
}

#[test]
fn texts_and_molecules() {
    go_on(&opened("content"), "row_id", "sour", "yes");
}

#[test]
fn a_surrogate_of_a_space() {
    go_on(&opened("surrogate"), "row_id", "y", "0.5");
}

#[test]
fn an_optimum_with_fidelities() {
    let scratch = opened("fidelities");
    scratch.ok("ask p -n 2");
    scratch.tell(
        &scratch.ok("ask p --pending").out.replace("rough,,", "rough,-2,").replace("fine,,", "fine,-1,"),
    );
    assert_eq!(scratch.counts().1, 0);
    assert!(numbers(&scratch.ok("best p").out, "z")[0] >= -1.0);
    scratch.ok("check p");
}

#[test]
fn a_stream() {
    let scratch = opened("stream");
    scratch.write("rows.csv", &pool(0..200, true).replacen("pet", "truth", 1));
    let rows = fs::File::open(scratch.path("rows.csv")).unwrap();
    let ran = Ran::from(scratch.command("stream p --share 0.1").stdin(rows).output().unwrap());
    assert!(column(&ran.out, "askless_asked").contains(&"true".into()), "{}", ran.err);
    assert_eq!(scratch.status()["stream"]["seen"], 1450);
    scratch.ok("check p");
}

#[test]
fn a_pool_that_a_team_labelled() {
    let scratch = opened("team");
    go_on(&scratch, "row_id", "pet", "eel");
    let desk = askless::Learner::open(scratch.path("p")).unwrap().desk(Default::default()).unwrap();
    assert_eq!(desk.undo("second").unwrap().len(), 1);
}
