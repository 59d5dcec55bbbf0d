//! `run`, with mock simulators that answer, crash, hang and print rubbish.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::harness::{Scratch, assert_has, column, numbers};

const LINE: &str = "--input x=0..1 --regress y";
const WAVE: &str = "awk \"BEGIN { print sin(6 * $1) }\"";

/// A project with the simulator `sim.sh`.
fn simulated(flags: &str, script: &str) -> Scratch {
    let scratch = Scratch::space(flags);
    scratch.write("sim.sh", script);
    scratch
}

/// Waits for something that another process is about to do.
#[track_caller]
fn eventually(happened: impl Fn() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A line of shell that leaves a grandchild running for ever, and says which.
const HANG: &str = "sleep 1000 & echo $! > hung.tmp; mv hung.tmp hung; wait";

fn assert_hung_process_ends(scratch: &Scratch) {
    let process = scratch.read("hung");
    let stat = format!("/proc/{}/stat", process.trim());
    let is_zombie = || std::fs::read_to_string(&stat).is_ok_and(|stat| stat.contains(") Z "));
    let exists =
        || Command::new("sh").args(["-c", &format!("kill -0 {process}")]).output().unwrap().status.success();
    eventually(|| is_zombie() || !exists());
}

fn failed(scratch: &Scratch) -> u64 {
    scratch.status()["failed"].as_u64().unwrap()
}

#[test]
fn a_run_has_its_question_in_arguments_on_input_and_in_templates() {
    let script = "cat > $ASKLESS_FOLDER/seen; cat $3 >> $ASKLESS_FOLDER/seen; echo \"$2\" >> $ASKLESS_FOLDER/seen\n\
                  echo warming up; echo '{\"y\": 1.5, \"w\": \"2D-1\", \"y_noise\": 0.1, \"later\": 3}'; echo";
    let scratch = simulated("--input n=int:3..4 --input z=$HOME,;ls --regress y --regress w", script);
    scratch.write("deck.in", "n = {n} {other}\n");
    assert_has(
        &scratch.ok("run p --budget 9 --template deck.in -- sh sim.sh {n} z={z} deck.in").err,
        &["nothing is left"],
    );
    scratch.edit_settings("\"w\"]", "\"w\", \"later\"]");
    let export = scratch.ok("export p").out;
    let (n, z) = (&column(&export, "n")[0], &column(&export, "z")[0]);
    let seen = format!("{{\"row_id\":0,\"n\":{n},\"z\":\"{z}\"}}\nn = {n} {{other}}\nz={z}\n");
    assert_eq!(scratch.read("p/runs/0/seen"), seen);
    assert_has(&scratch.read("p/runs/3/stdout.log"), &["warming up"]);
    for (name, value) in [("y", 1.5), ("y_noise", 0.1), ("w", 0.2), ("later", 3.0)] {
        assert_eq!(numbers(&export, name), [value; 4]);
    }
}

#[test]
fn a_command_may_start_in_its_folder() {
    let scratch = Scratch::space(LINE);
    scratch.write("deck.in", "{x}");
    scratch.ok("run p --budget 3 --template deck.in --in-folder -- sh -c cat<deck.in");
    let export = scratch.ok("export p").out;
    assert_eq!(numbers(&export, "x"), numbers(&export, "y"));
}

#[test]
fn a_region_that_fails_is_recorded_and_then_avoided() {
    for failure in ["exit 3", "echo nan; exit", "echo 1; echo done; exit", "exit 0"] {
        let script = format!("if awk \"BEGIN {{ exit !($1 > 0.67) }}\"; then {failure}; fi; {WAVE}");
        let scratch = simulated("--input x=0..1 --input z=0..1 --regress y", &script);
        assert_has(&scratch.ok("run p --budget 30 -- sh sim.sh {x}").err, &["Failed: row", "30 of 30 spent"]);
        let export = scratch.ok("export p").out;
        let outcomes = numbers(&export, "x")
            .into_iter()
            .zip(column(&export, "y"))
            .zip(column(&export, "askless_status"));
        for ((x, y), status) in outcomes {
            assert_eq!((y.is_empty(), status == "failed"), (x > 0.67, x > 0.67));
        }
        assert!(failed(&scratch) < 8, "{export}");
    }
}

#[test]
fn a_time_out_ends_all_that_the_run_started() {
    let scratch = simulated(LINE, &format!("if [ $2 = 1 ]; then {HANG}; fi; {WAVE}"));
    assert_has(
        &scratch.ok("run p --budget 3 --timeout 2 -- sh sim.sh {x} {row_id}").err,
        &["row 1: it ran out of time"],
    );
    assert_eq!((scratch.counts(), failed(&scratch)), ((2, 0), 1));
    assert_hung_process_ends(&scratch);
}

#[test]
fn if_every_run_fails_it_stops_with_the_error_and_the_rows_can_be_run_again() {
    let scratch = simulated(LINE, "echo no licence >&2; exit 1");
    scratch.fails(
        "run p --budget 100 -- sh sim.sh {x}",
        1,
        &["8 runs failed", "no licence", "--retry-failed"],
    );
    assert_eq!((scratch.counts(), failed(&scratch)), ((0, 0), 8));
    scratch.write("sim.sh", WAVE);
    scratch.ok("run p --budget 16 --retry-failed -- sh sim.sh {x}");
    assert_eq!((scratch.counts(), failed(&scratch)), ((8, 0), 0));

    simulated(LINE, "echo oops").fails(
        "run p --budget 2 -- sh sim.sh",
        1,
        &["2 runs failed", "\"oops\", is not a number"],
    );
}

#[test]
fn a_program_that_cannot_start_spends_nothing() {
    let scratch = Scratch::space(LINE);
    scratch.fails("run p --budget 5 -- ./absent {x}", 1, &["cannot start ./absent"]);
    assert_eq!((scratch.counts(), &scratch.status()["runs"]), ((0, 1), &0.into()));
    scratch.fails("run p -- ./absent", 2, &["needs a budget"]);
    scratch.write("deck.in", "$x");
    scratch.fails("run p --budget 5 --template deck.in -- true", 1, &["deck.in has none of {x}"]);
}

#[test]
fn a_retry_spends_budget() {
    let scratch = simulated(LINE, &format!("mkdir tried-$2 2> /dev/null && exit 1; {WAVE}"));
    scratch.ok("run p --budget 6 --retries 1 -- sh sim.sh {x} {row_id}");
    assert_eq!((scratch.counts(), failed(&scratch)), ((3, 0), 0));
    assert!(scratch.path("p/runs/2-2/stdout.log").exists());
}

#[test]
fn jobs_do_not_wait_for_the_slowest() {
    let script = format!("while [ $2 = 0 ] && [ ! -e p/runs/7 ]; do sleep 0.05; done; {WAVE}");
    let scratch = simulated(LINE, &script);
    scratch.ok("run p --budget 8 --jobs 2 --timeout 1m -- sh sim.sh {x} {row_id}");
    assert_eq!(scratch.counts(), (8, 0));
}

#[test]
fn after_ctrl_c_or_a_kill_the_same_command_gives_what_an_unbroken_one_does() {
    let script = format!("if [ $2 = 6 ] && [ -e hang ]; then {HANG}; fi; {WAVE}");
    let line = "run p --budget 12 -- sh sim.sh {x} {row_id}";
    let unbroken = simulated(LINE, &script);
    unbroken.ok(line);
    let interrupt = |run: &mut Child| {
        Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().map(drop)
    };
    for (stop, says) in [(interrupt as fn(&mut Child) -> _, "interrupted"), (Child::kill, "")] {
        let scratch = simulated(LINE, &script);
        scratch.write("hang", "");
        let mut run = scratch.command(line).spawn().unwrap();
        eventually(|| scratch.path("hung").exists());
        scratch.fails(line, 1, &["another run is at work"]);
        stop(&mut run).unwrap();
        assert_has(&String::from_utf8_lossy(&run.wait_with_output().unwrap().stderr), &[says]);
        assert_hung_process_ends(&scratch);
        assert_eq!((scratch.counts(), failed(&scratch)), ((6, 1), 0));

        std::fs::remove_file(scratch.path("hang")).unwrap();
        std::fs::remove_dir_all(scratch.path("p/cache")).ok();
        scratch.ok(line);
        assert_eq!(scratch.ok("export p").out, unbroken.ok("export p").out);
        assert_has(&scratch.ok(line).err, &["0 runs", "raise it"]);
    }
}

#[test]
fn it_stops_on_an_error_a_score_a_cost_or_the_time() {
    let costly = "echo \"{\\\"y\\\": $1, \\\"hours\\\": 2.5}\"";
    for (flags, script, says, runs) in [
        ("--budget 60 --target-error 0.02", WAVE, "the target error is met", 5..40),
        ("--budget 60 --min-score 1e-4", WAVE, "below the minimum", 3..40),
        ("--budget 11", costly, "10 of 11 spent", 4..5),
        ("--max-time 2", "sleep 2; echo 1", "the time is up", 1..2),
    ] {
        let scratch =
            simulated(&format!("{LINE} {}", if script == costly { "--cost hours" } else { "" }), script);
        assert_has(&scratch.ok(&format!("run p {flags} -- sh sim.sh {{x}}")).err, &[says]);
        assert!(runs.contains(&scratch.counts().0), "{flags}: {:?}", scratch.counts());
    }
}

#[test]
fn a_command_labels_a_pool_within_a_budget_of_its_prices() {
    let rows: Vec<_> = (0..40)
        .map(|row| format!("r{row},{},{},2\n", row * 7 % 40, ["CAT", "dog"][row * 7 % 40 / 20]))
        .collect();
    let pool = format!("name,x,truth,price\n{}", rows.concat());
    let unlisted = Scratch::of(&pool, "--id name --ignore truth");
    unlisted.fails("run p --budget 4 -- echo {truth}", 1, &["must be listed"]);

    let scratch = Scratch::of(&pool, "--id name --ignore truth --classes cat,dog --cost price");
    scratch.ok("run p --budget 21 --jobs 3 -- echo {truth}");
    assert_eq!(scratch.counts().0, 10);
    let export = scratch.ok("export p").out;
    for (truth, pet) in column(&export, "truth").iter().zip(column(&export, "pet")) {
        assert!(pet.is_empty() || pet == truth.to_lowercase());
    }
    assert_has(&scratch.ok("run p --budget 22 -- echo bird").err, &["\"bird\" is not one of the classes"]);
}
