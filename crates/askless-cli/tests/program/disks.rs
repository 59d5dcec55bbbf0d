//! Full and read-only disks.
//!
//! Permissions do not stop root, so the tests that need a real disk mount a small one where only they can see it.

use std::fs;
use std::process::Command;

use crate::client::{Client, LABEL, Serving};
use crate::harness::*;

/// Each verb that changes a pool's project, in an order in which all can.
const WRITING: [&str; 6] =
    ["tell p answers.csv", "ask p -n 150", "add p more.csv", "cancel p", "undo p", "rename p cat feline"];

fn prepare(scratch: &Scratch) {
    scratch.write("pool.csv", &pool(0..400, false));
    scratch.ok("init p --pool pool.csv --classify pet --model logistic --strategy margin");
    scratch.tell(&answers(0..10));
    scratch.write("answers.csv", &answers(10..200));
    scratch.write("more.csv", &pool(400..600, true));
}

fn contents(scratch: &Scratch) -> [String; 2] {
    assert_has(&scratch.ok("check p").out, &["Nothing is wrong"]);
    ["export p", "ask p --pending"].map(|line| scratch.ok(line).out)
}

/// Runs each verb with more and more room until it succeeds. Until then it must say why not, and change nothing.
fn squeeze(scratch: &Scratch, with_room: impl Fn(usize, &str) -> Ran) {
    let making = ["backup p copy", "init copy --pool pool.csv --classify pet"];
    for line in WRITING.into_iter().chain(making) {
        let (before, _) = (contents(scratch), fs::remove_dir_all(scratch.path("copy")));
        let mut failures = 0;
        while let ran @ Ran { status: None | Some(1..), .. } = with_room(6 * failures * failures, line) {
            let is_explained = ["disk", "No space", "File too large"].iter().any(|it| ran.err.contains(it));
            assert!(ran.status == Some(1) && is_explained && failures < 20, "{line}: {}", ran.err);
            assert_eq!((contents(scratch), scratch.path("copy").exists()), (before.clone(), false), "{line}");
            failures += 1;
        }
        assert!(failures > 0, "{line}");
        assert!(if making.contains(&line) {
            scratch.run("check copy").status == Some(0)
        } else {
            contents(scratch) != before
        });
    }
}

#[test]
fn a_write_past_a_quota_changes_nothing() {
    let scratch = Scratch::new();
    prepare(&scratch);
    squeeze(&scratch, |kilobytes, line| {
        scratch.limited(&format!("trap '' XFSZ; ulimit -f {}", 2 * kilobytes), line).output().unwrap().into()
    });
}

/// A scratch folder on a disk of its own, in the process that this test starts for itself. In the first process
/// there is none, and this returns once the second has passed.
fn on_own_disk() -> Option<Scratch> {
    const INSIDE: &str = "ASKLESS_TEST_DISK";
    if let Some(disk) = std::env::var_os(INSIDE) {
        return Some(Scratch::within(disk.as_ref()));
    }
    let disk = tempfile::tempdir().unwrap();
    let mounted = || {
        let mut command = Command::new("unshare");
        let script = format!("mount -t tmpfs -o size=1m disk \"${INSIDE}\" && exec \"$0\" \"$@\"");
        command.args(["--map-root-user", "--mount", "sh", "-c", &script]).env(INSIDE, disk.path());
        command
    };
    if !mounted().arg("true").output().is_ok_and(|output| output.status.success()) {
        eprintln!("skipped: this system lets no test mount a disk of its own");
        return None;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let ran =
        Ran::from(mounted().arg(std::env::current_exe().unwrap()).args(["--exact", &test]).output().unwrap());
    assert!(ran.status == Some(0) && ran.out.contains("1 passed"), "{}{}", ran.out, ran.err);
    None
}

/// Runs `work` with about so much room left on the disk.
fn crowded<T>(scratch: &Scratch, kilobytes: usize, work: impl FnOnce() -> T) -> T {
    let filler = scratch.path("filler");
    fs::write(&filler, vec![1; 2 << 20]).unwrap_err();
    let file = fs::File::options().write(true).open(&filler).unwrap();
    file.set_len(file.metadata().unwrap().len().saturating_sub(1024 * kilobytes as u64)).unwrap();
    let outcome = work();
    fs::remove_file(filler).unwrap();
    outcome
}

#[test]
fn a_write_to_a_full_disk_changes_nothing() {
    let Some(scratch) = on_own_disk() else { return };
    prepare(&scratch);
    squeeze(&scratch, |kilobytes, line| crowded(&scratch, kilobytes, || scratch.run(line)));
    let expected = contents(&scratch);
    fs::remove_dir_all(scratch.path("p/cache")).unwrap();
    assert_eq!(crowded(&scratch, 0, || contents(&scratch)), expected);
    assert_has(&crowded(&scratch, 0, || scratch.ok("predict p pool.csv")).out, &["pet_predicted"]);
}

#[test]
fn the_server_acknowledges_nothing_on_a_full_disk_and_goes_on_when_there_is_room() {
    let Some(scratch) = on_own_disk() else { return };
    prepare(&scratch);
    let mut server = Serving(scratch.command(LABEL).spawn().unwrap());
    let client = Client::of(&mut server.0);
    let (status, body) = crowded(&scratch, 0, || client.answer("first", 20, "cat")).unwrap();
    assert!(status >= 500 && body.contains("disk"), "{status} {body}");
    assert_eq!(client.answer("first", 21, "dog").unwrap().0, 200);
    drop(server);
    assert_eq!(column(&contents(&scratch)[0], "pet")[20..22], ["", "dog"]);
}

#[test]
fn an_answer_that_run_cannot_record_is_shown_and_its_question_stays_open() {
    let Some(scratch) = on_own_disk() else { return };
    scratch.ok("init p --input x=0..1 --regress y");
    scratch.write("sim.sh", "echo 12.5; head -c 2000000 /dev/zero > filler; exit 0");
    scratch.fails(
        "run p --budget 5 -- sh sim.sh",
        1,
        &["row 0 was not recorded: \"12.5\"", "the disk is full"],
    );
    fs::remove_file(scratch.path("filler")).unwrap();
    assert_eq!(scratch.counts(), (0, 1));
}

#[test]
fn a_read_only_project_gives_its_results_and_refuses_changes() {
    let Some(scratch) = on_own_disk() else { return };
    prepare(&scratch);
    scratch.ok("ask p");
    let expected = contents(&scratch);
    fs::remove_dir_all(scratch.path("p/cache")).unwrap();
    let script = "mount --bind p p && mount -o remount,bind,ro p";
    assert!(
        Command::new("sh").args(["-c", script]).current_dir(scratch.path("")).status().unwrap().success()
    );
    for line in WRITING {
        let ran = scratch.run(line);
        assert!(ran.status == Some(1) && ran.err.to_lowercase().contains("read-only"), "{line}: {}", ran.err);
    }
    assert_eq!((contents(&scratch), scratch.counts()), (expected, (10, 10)));
    assert_has(&scratch.ok("export p --fill").out, &["machine"]);
    scratch.ok("backup p copy");
    scratch.ok("tell copy answers.csv");
}
