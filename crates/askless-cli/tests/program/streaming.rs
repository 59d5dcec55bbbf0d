//! The verb `stream`, and the other verbs on a stream's project.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::harness::{Ran, Scratch, answers, assert_has, column, ids, numbers, pool, truth};

const PETS: &str = "--stream --classify pet --classes cat,dog --model logistic";

fn pass(scratch: &Scratch, flags: &str, rows: &str) -> Ran {
    scratch.write("rows.txt", rows);
    let input = std::fs::File::open(scratch.path("rows.txt")).unwrap();
    scratch.command(&format!("stream p {flags}")).stdin(input).output().unwrap().into()
}

#[track_caller]
fn passed(scratch: &Scratch, flags: &str, rows: &str) -> String {
    let ran = pass(scratch, flags, rows);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.out
}

fn asked(output: &str) -> Vec<usize> {
    column(output, "askless_asked")
        .iter()
        .enumerate()
        .filter(|(_, it)| *it == "true")
        .map(|(row, _)| row)
        .collect()
}

/// Rows with their class in the column `hidden`. From `flip` on, cats and dogs change places.
fn hidden(rows: std::ops::Range<usize>, flip: usize) -> String {
    let class = |row| if (truth(row) == "cat") == (row < flip) { "cat" } else { "dog" };
    let lines = pool(rows.clone(), false);
    let lines = lines.lines().skip(1).zip(rows).map(|(line, row)| format!("{line},{}\n", class(row)));
    format!("x,y,hidden\n{}", lines.collect::<String>())
}

fn right(output: &str, rows: std::ops::Range<usize>) -> usize {
    let (predicted, classes) = (column(output, "pet_predicted"), column(output, "hidden"));
    rows.filter(|&row| predicted[row] == classes[row]).count()
}

#[cfg(unix)]
#[test]
fn a_command_answers_and_a_drift_is_forgotten() {
    let scratch = Scratch::space(&format!("{PETS} --ignore hidden"));
    let output = passed(&scratch, "--share 0.05 -- echo {hidden}", &hidden(0..3000, 1500));
    assert!(output.starts_with("x,y,hidden,pet_predicted,askless_asked\n"));
    assert!(right(&output, 1000..1500) > 470 && right(&output, 2500..3000) > 470);
    assert!((140..=150).contains(&asked(&output).len()));
    assert_eq!(ids(&scratch.ok("export p").out), asked(&output));

    let status = scratch.status();
    assert_eq!((&status["stream"]["seen"], &status["stream"]["drifts"]), (&3000.into(), &1.into()));
    assert!(status["done"] == false && status["accuracy"]["high"].as_f64() > Some(0.9));
    scratch.write("new.csv", "x,y\n9,1\n");
    assert_eq!(column(&scratch.ok("predict p new.csv").out, "pet_predicted"), ["dog"]);
}

#[cfg(unix)]
#[test]
fn restarts_change_nothing() {
    let outputs = |ends: &[usize]| {
        let scratch = Scratch::space("--stream --classify pet --classes cat,dog --ignore hidden");
        let part = |ends: &[usize]| passed(&scratch, "-- echo {hidden}", &hidden(ends[0]..ends[1], 999));
        ends.windows(2).map(|ends| part(ends).split_once('\n').unwrap().1.to_owned()).collect::<String>()
    };
    assert_eq!(outputs(&[0, 600]), outputs(&[0, 1, 230, 471, 600]));
}

#[test]
fn rows_come_out_as_they_go_in_and_answers_may_come_late() {
    let scratch = Scratch::space(PETS);
    let mut child = scratch.command("stream p --share 0.5").stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let rows = pool(0..60, false);
    let mut lines = Vec::new();
    for (turn, row) in rows.lines().enumerate() {
        writeln!(input, "{row}").unwrap();
        // The header waits for the first row.
        lines.extend(output.by_ref().take([0, 2].get(turn).copied().unwrap_or(1)).map(Result::unwrap));
        if turn == 40 {
            scratch.tell(&answers(ids(&scratch.ok("ask p --pending").out)));
        }
    }
    drop(input);
    assert!(child.wait().unwrap().success());
    let predicted = column(&lines.join("\n"), "pet_predicted");
    assert!(predicted[..40].iter().all(String::is_empty));
    assert!((40..60).filter(|&row| predicted[row] == truth(row)).count() >= 17);
    assert_has(&scratch.ok("undo p").err, &["Now 0 answered"]);
    assert_has(&scratch.ok("ask p").err, &["a stream asks as its rows pass"]);
}

#[test]
fn records_may_differ_and_bring_their_answers() {
    let scratch = Scratch::space("--stream --classify pet --id name --model logistic");
    let record = |row: usize| {
        let (sound, pet) = if row.is_multiple_of(2) { ("purr", "cat") } else { ("bark", "dog") };
        format!(
            "{{\"name\": \"00{row}\", \"sound\": \"{sound}\", \"age\": {}, \"pet\": \"{pet}\"}}\n",
            row % 3
        )
    };
    passed(&scratch, "", &record(0));
    scratch.write("new.csv", "name,sound,age\nx,bark,1\n");
    assert_eq!(column(&scratch.ok("predict p new.csv").out, "pet_predicted"), ["cat"]);
    assert!(asked(&passed(&scratch, "", &(1..12).map(record).collect::<String>())).is_empty());

    let rows = "{\"name\": \"a\", \"sound\": \"bark\"}\n{\"sound\": \"purr\", \"name\": \"000\", \"age\": \"old\"}\n";
    let output = passed(&scratch, "--share 1", rows);
    assert_eq!(
        (column(&output, "pet_predicted"), asked(&output)),
        (vec!["dog".into(), "cat".into()], vec![0])
    );
    assert_has(&scratch.tell("name,pet\na,dog\n"), &["Now 13 answered, 0 pending"]);
}

#[cfg(unix)]
#[test]
fn numbers_are_learned_too() {
    let scratch = Scratch::space("--stream --regress z --model gp");
    let output = passed(&scratch, "-- echo {x}", &pool(0..300, false));
    let mut pairs = numbers(&output, "x").into_iter().zip(column(&output, "z_predicted")).skip(200);
    assert!(pairs.all(|(x, z)| (x - z.parse::<f64>().unwrap()).abs() < 0.1));
    assert_has(&scratch.ok("status p").out, &["300 rows seen"]);
}

#[test]
fn a_file_as_people_save_it_passes_and_a_bad_line_is_named() {
    let scratch = Scratch::space(PETS);
    let ran = pass(
        &scratch,
        "",
        "\u{feff}Pets\r\nx;note\r\n1;\"two\r\nlines\"\r\n\r\n;\r\n2;=1+1\r\n3;a;b\r\n4;c\r\n",
    );
    assert_eq!(
        (ran.status, column(&ran.out, "note")),
        (Some(1), vec!["two\r\nlines".into(), "'=1+1".into()])
    );
    assert_has(&ran.err, &["standard input, line 8", "stopped after 2 rows"]);
    assert_has(&pass(&scratch, "", "{\"x\": 1}\n{\"x\": 2}\n{\"x\" 3}\n").err, &["line 3", "after 2 rows"]);
    assert_eq!(passed(&scratch, "", "x,y\n"), "x,y,pet_predicted,askless_asked\n");
    assert_eq!(passed(&scratch, "", ""), "");
}

#[cfg(unix)]
#[test]
fn mistakes_are_refused() {
    let scratch = Scratch::space(&format!("{PETS} --ignore hiden"));
    assert_has(&pass(&scratch, "", &hidden(0..9, 9)).err, &["--ignore", "hiden"]);
    scratch.edit_settings("hiden", "hidden");
    assert_has(&pass(&scratch, "--share 1 -- false", &hidden(0..50, 50)).err, &["8 runs failed"]);
    scratch.fails("stream p --share 2", 2, &["from 0 to 1"]);
    scratch.fails("init q --stream --minimize y", 2, &["does not go with a stream"]);
    scratch.fails("init q --stream --regress y --strategy cal", 2, &["for numbers"]);
    scratch.fails("init q --stream --classify y --strategy badge", 2, &["split", "margin"]);
    Scratch::project(9, "").fails("stream p", 1, &["from a pool"]);
}

#[test]
fn simulate_tests_each_row_and_then_trains() {
    let scratch = Scratch::new();
    scratch.write("pets.csv", &pool(0..2000, true));
    let line =
        "simulate pets.csv --classify pet --stream --share 0.05 --model logistic:c=100 --seeds 2 --json";
    let curves: serde_json::Value = serde_json::from_str(&scratch.ok(line).out).unwrap();
    let (own, random) = (&curves["results"][0], &curves["baseline"]);
    assert!(own["area"].as_f64() > random["area"].as_f64() && own["area"].as_f64() > Some(0.95));
    assert!((0.045..=0.05).contains(&own["asked"].as_f64().unwrap()));
}

#[cfg(unix)]
#[test]
fn a_review_after_a_drift_names_the_row_that_is_wrong() {
    let scratch = Scratch::space(&format!("{PETS} --ignore hidden"));
    passed(&scratch, "--share 0.05 -- echo {hidden}", &hidden(0..3000, 1500));
    let status = scratch.status();
    assert!(status["stream"]["remembered"].as_u64() < status["answered"].as_u64());
    passed(&scratch, "", "x,y,hidden,pet\n9,1,dog,cat\n");
    let sheet = scratch.ok("review p -n 1").out;
    assert_eq!((ids(&sheet), column(&sheet, "pet_suggested")), (vec![3000], vec!["dog".into()]));
    assert!(!scratch.read("p/askless.toml").contains("min_score"));
}
