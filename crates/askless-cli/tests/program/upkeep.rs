//! `check`, `backup`, and `export` from a damaged project.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::*;
use crate::random::{Random, setting};

const PARTS: [&str; 2] = ["p/pool/part-0000.arrow", "p/pool/part-0001.arrow"];

/// A pool of two parts whose rows are named, with answers in both.
fn named() -> Scratch {
    let scratch = Scratch::of("name,x\nant,1\nbee,5\ncod,2\n", "--id name --model logistic");
    scratch.write("more.csv", "name,x,pet\ndoe,7,dog\neel,3,\n");
    scratch.ok("add p more.csv");
    scratch.tell("name,pet\nant,dog\nbee,hamster\n");
    scratch.tell("name,pet\nant,cat\n");
    scratch
}

/// Every file under a folder, with its bytes.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let each = |path: PathBuf| {
        if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    folder.read_dir().unwrap().flat_map(|entry| each(entry.unwrap().path())).collect()
}

fn replace(path: PathBuf, old: &[u8], new: &[u8]) {
    let mut bytes = fs::read(&path).unwrap();
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes[at..at + old.len()].copy_from_slice(new);
    fs::write(path, bytes).unwrap();
}

/// Checks that `check` fails saying these things, and changes no file.
#[track_caller]
fn assert_fault(scratch: &Scratch, says: &[&str]) {
    let (before, ran) = (files(&scratch.path("p")), scratch.run("check p"));
    assert_eq!((ran.status, files(&scratch.path("p")) == before), (Some(1), true), "{}{}", ran.out, ran.err);
    assert_has(&ran.out, says);
}

/// What a damaged project exports, with a failure that says this.
#[track_caller]
fn salvaged(scratch: &Scratch, says: &str) -> String {
    let ran = scratch.run("export p");
    assert!(ran.status == Some(1) && ran.err.contains(says), "{}", ran.err);
    ran.out
}

#[test]
fn a_sound_project_passes_and_not_even_its_cache_is_made() {
    let scratch = named();
    fs::remove_dir_all(scratch.path("p/cache")).unwrap();
    let before = files(&scratch.path("p"));
    assert_eq!(
        scratch.ok("check p").out,
        "Nothing is wrong. The log has 5 rows, 3 answers and 0 pending questions.\n"
    );
    let json: Value = serde_json::from_str(&scratch.ok("check p --json").out).unwrap();
    assert_eq!((&json["faults"], &json["answered"]), (&Value::Array(Vec::new()), &3.into()));
    assert!(files(&scratch.path("p")) == before);
    scratch.fails("check elsewhere", 1, &["not an askless project"]);
}

#[test]
fn damaged_settings_cost_no_answer_and_the_log_has_the_last_that_worked() {
    let scratch = named();
    scratch.edit_settings("seed = 0", "seed = 7");
    assert_has(&scratch.ok("check p").out, &["has been edited"]);
    scratch.ok("ask p -n 1");
    let (settings, export) = (scratch.read("p/askless.toml"), scratch.ok("export p").out);
    for damaged in [Some(&b""[..]), Some(b"classify = "), Some(b"\xff\xfe\0\0"), Some(b"regress = 'z'"), None]
    {
        let path = scratch.path("p/askless.toml");
        damaged.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
        assert_fault(&scratch, &["askless.toml: ", "every answer is safe", "1 fault"]);
        assert_eq!(scratch.ok("export p").out, export);
        scratch.fails("export p --fill", 1, &["askless.toml"]);
    }
    assert_eq!(scratch.ok("check p --settings").out, settings);
}

#[test]
fn a_spaces_and_a_streams_answers_need_no_settings_either() {
    let space = Scratch::space("--input x=0..1 --minimize y --fidelity rough=1,fine=9");
    space.tell("x,fidelity,y,y_noise,askless_status\n0.5,rough,3,,\n0.25,fine,-1e-9,0.5,\n1,fine,,,failed\n");
    let stream = Scratch::space("--stream --classify pet");
    stream.write("rows.csv", &pool(0..5, true));
    assert!(
        stream
            .command("stream p")
            .stdin(fs::File::open(stream.path("rows.csv")).unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
    let levels = Scratch::new();
    levels.write("pool.csv", &pool(0..5, false));
    levels.ok("init p --pool pool.csv --minimize z --fidelity rough=1,fine=9");
    levels.tell("row_id,fidelity,z\n0,rough,3\n0,fine,4\n2,rough,5\n");
    for scratch in [space, stream, levels] {
        let whole = scratch.ok("export p").out;
        scratch.write("p/askless.toml", "?");
        let salvaged = scratch.ok("export p").out;
        for name in whole.lines().next().unwrap().split(',') {
            let value = |cell: String| cell.parse::<f64>().map_err(|_| cell);
            let values = |text| column(text, name).into_iter().map(value).collect::<Vec<_>>();
            assert_eq!(values(&salvaged), values(&whole), "{name}");
        }
    }
}

#[test]
fn answers_outlast_a_part_of_the_pool_with_their_ids() {
    let cut = |path: PathBuf| fs::write(&path, &fs::read(&path).unwrap()[..100]).unwrap();
    for (damage, says) in
        [(cut as fn(PathBuf), "it has 100 bytes"), (|path| fs::remove_file(path).unwrap(), "missing")]
    {
        let scratch = named();
        scratch.ok("export p -o earlier.csv");
        damage(scratch.path(PARTS[0]));
        assert_fault(&scratch, &["pool/part-0000.arrow", says]);
        scratch.fails("ask p", 1, &["part-0000.arrow is damaged", "askless check"]);
        let export = salvaged(&scratch, "only the answered ones");
        assert_eq!(
            export,
            "name,x,pet,askless_source\nant,,cat,given\nbee,,hamster,given\ndoe,7,dog,given\neel,3,,\n"
        );
        scratch.fails("export p -o earlier.csv", 1, &["to a new file"]);
        assert_has(&scratch.read("earlier.csv"), &["ant,1,cat"]);

        fs::remove_dir_all(scratch.path("p/pool")).unwrap();
        scratch.write("rescued.csv", &salvaged(&scratch, "part-0001.arrow"));
        scratch.write("pool.csv", "name,x\ndoe,7\nbee,5\nant,1\n");
        scratch.ok("init q --pool pool.csv --classify pet --id name");
        scratch.ok("tell q rescued.csv");
        assert_eq!(column(&scratch.ok("export q").out, "pet"), ["dog", "hamster", "cat"]);
    }
}

#[test]
fn a_changed_cell_is_found_and_never_exported_without_a_word() {
    let scratch = named();
    replace(scratch.path(PARTS[1]), b"eel", b"elk");
    assert_fault(&scratch, &["pool/part-0001.arrow: its contents have changed"]);
    assert_eq!(column(&salvaged(&scratch, "may be wrong"), "pet"), ["cat", "hamster", "", "dog", ""]);
    scratch.fails("backup p copy", 1, &["p/pool/part-0001.arrow is damaged"]);
    assert!(!scratch.path("copy").exists());
}

#[test]
fn a_changed_or_missing_act_is_found_and_the_others_are_exported() {
    let scratch = named();
    replace(scratch.path("p/askless.db"), b"hamster", b"hampter");
    assert_fault(&scratch, &["askless.db: these acts have changed since they were written: 3"]);
    scratch.fails("ask p", 1, &["act 3 has changed"]);
    assert_eq!(column(&salvaged(&scratch, "may be missing or wrong"), "pet")[..2], ["cat", "hampter"]);

    let forget = "DROP TRIGGER events_are_never_deleted; DROP TRIGGER acts_are_never_deleted;
                  DELETE FROM events WHERE act = 3; DELETE FROM acts WHERE id = 3";
    scratch.log().execute_batch(forget).unwrap();
    assert_fault(&scratch, &["acts are missing, from number 3"]);
    assert_eq!(column(&salvaged(&scratch, "missing"), "pet"), ["cat", "", "", "dog", ""]);
}

#[test]
fn a_changed_name_in_the_logs_schema_is_found() {
    let scratch = named();
    replace(scratch.path("p/askless.db"), b"settings TEXT", b"sittings TEXT");
    assert_fault(&scratch, &["its copy of the settings cannot be read"]);
    assert_eq!(column(&scratch.ok("export p").out, "pet")[0], "cat");
}

#[test]
fn a_log_that_is_cut_short_gives_up_the_answers_that_it_still_has() {
    let scratch = Scratch::project(1000, "");
    (0..4).for_each(|turn| drop(scratch.tell(&answers(250 * turn..250 * turn + 250))));
    let bytes = fs::read(scratch.path("p/askless.db")).unwrap();
    fs::write(scratch.path("p/askless.db"), &bytes[..bytes.len() - 5000]).unwrap();
    assert_fault(&scratch, &["askless.db: "]);
    let pets = column(&salvaged(&scratch, "may be missing"), "pet");
    assert!((0..1000).all(|row| pets[row] == truth(row) || row >= 500 && pets[row].is_empty()));

    scratch.write("p/askless.db", "");
    assert_fault(&scratch, &["nothing can be read"]);
}

/// A changed byte either does no harm, or is refused or reported. It never gives other answers in silence.
#[test]
fn no_changed_byte_of_the_log_or_the_pool_passes_unnoticed() {
    let (scratch, mut random) = (named(), Random::new(1));
    let cells = |table: askless::Table| -> Vec<Vec<String>> {
        (0..table.width())
            .map(|column| table.text(column).unwrap().iter().map(Into::into).collect())
            .collect()
    };
    let export =
        || askless::Learner::open(scratch.path("p")).and_then(|mut learner| learner.export()).map(cells);
    let whole = export().unwrap();
    for _ in 0..setting("ASKLESS_FUZZ", 300) {
        let path = scratch.path(random.pick(&["p/askless.db", "p/askless.db", PARTS[0], PARTS[1]]));
        let (sound, mut bytes) = (fs::read(&path).unwrap(), fs::read(&path).unwrap());
        let at = std::iter::repeat_with(|| random.below(bytes.len())).find(|&at| bytes[at] != 0).unwrap();
        bytes[at] ^= 1 << random.below(8);
        fs::write(&path, bytes).unwrap();
        let is_sound = askless::check(scratch.path("p")).is_ok_and(|checkup| checkup.is_sound());
        assert!(export().map_or(!is_sound, |export| export == whole), "byte {at} of {path:?}");
        if let Ok(salvage) = askless::salvage(scratch.path("p")) {
            assert!(!salvage.losses.is_empty() || cells(salvage.table) == whole, "byte {at} of {path:?}");
        }
        fs::write(&path, sound).unwrap();
    }
}

#[test]
fn a_backup_is_the_project_without_its_cache_and_overwrites_nothing() {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &pool(0..40, false));
    scratch.write("test.csv", &pool(40..50, true));
    scratch.ok("init p --pool pool.csv --classify pet --classes cat,dog --model logistic --test test.csv");
    scratch.ok("run p --budget 2 -- echo cat");
    scratch.round("");
    scratch.write("p/mine.csv", &pool(50..60, false));
    scratch.write("p/unrelated.txt", "");
    scratch.edit_settings("# for = \"rows.csv\"", "for = \"mine.csv\"");
    assert_has(&scratch.ok("backup p deep/copy").err, &["12 answers"]);
    let copied = files(&scratch.path("deep/copy"));
    let has = |name: &str| copied.keys().any(|path| path.ends_with(name));
    assert!(
        has("stdout.log")
            && has("mine.csv")
            && !has("unrelated.txt")
            && !scratch.path("deep/copy/cache").exists()
    );

    for taken in ["deep/copy", "deep", "p", "pool.csv"] {
        scratch.fails(&format!("backup p {taken}"), 1, &["already exists"]);
    }
    assert!(files(&scratch.path("deep/copy")) == copied);
    for verb in ["export", "status", "ask"] {
        assert_eq!(scratch.ok(&format!("{verb} deep/copy")).out, scratch.ok(&format!("{verb} p")).out);
    }
}

#[test]
fn many_processes_write_at_once_and_each_backup_is_of_one_moment() {
    let scratch = &Scratch::project(60, "--model logistic --strategy margin");
    let repeat = |line: &dyn Fn(usize) -> String| (0..6).for_each(|turn| drop(scratch.ok(&line(turn))));
    scratch.write("more.csv", &pool(0..5, true));
    (0..12).for_each(|turn| scratch.write(&format!("{turn}.csv"), &answers(5 * turn..5 * turn + 5)));
    std::thread::scope(|scope| {
        scope.spawn(|| repeat(&|turn| format!("tell p {turn}.csv")));
        scope.spawn(|| repeat(&|turn| format!("tell p {}.csv", 6 + turn)));
        scope.spawn(|| repeat(&|_| "add p more.csv".into()));
        scope.spawn(|| repeat(&|turn| ["ask p -n 2", "cancel p", "check p"][turn % 3].into()));
        repeat(&|turn| format!("backup p copy-{turn}"));
    });
    let checked = |project: String| {
        let checkup = askless::check(scratch.path(&project)).unwrap();
        assert!(
            checkup.is_sound() && checkup.notes.is_empty() && checkup.answered.is_multiple_of(5),
            "{checkup}"
        );
        checkup.answered
    };
    assert!((0..6).map(|turn| checked(format!("copy-{turn}"))).is_sorted());
    assert_eq!(checked("p".into()), 90);
}

#[test]
fn of_several_inits_in_one_folder_one_succeeds() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("p")).unwrap();
    let init = |at| scratch.command(&format!("init p --input x=0..1 --regress y{at}")).spawn().unwrap();
    let ran = [0, 1, 2, 3].map(init).map(|child| child.wait_with_output().unwrap().status.success());
    let [winner] = Vec::from_iter((0..4).filter(|&at| ran[at]))[..] else { panic!("{ran:?}") };
    assert_has(&scratch.ok("export p").out, &[&format!("y{winner}")]);
    assert!(!scratch.ok("check p").out.contains("note"));
}

#[test]
fn a_project_that_was_killed_while_moving_into_its_folder_moves_in_at_the_next_call() {
    let scratch = named();
    fs::create_dir(scratch.path("p/.askless-ready")).unwrap();
    for name in ["askless.toml", "askless.db"] {
        fs::rename(scratch.path(&format!("p/{name}")), scratch.path(&format!("p/.askless-ready/{name}")))
            .unwrap();
    }
    scratch.fails("init p --input x=0..1 --regress y", 1, &["already exists"]);
    assert_eq!(scratch.counts(), (3, 0));
    assert!(!scratch.path("p/.askless-ready").exists());
}
