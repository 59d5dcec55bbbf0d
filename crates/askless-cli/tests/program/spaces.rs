//! Asking and telling in a space, and editing it later.

use std::collections::HashSet;

use crate::harness::{Scratch, assert_has, column, ids, numbers};

const LINE: &str = "--input x=0..1 --regress y";

#[test]
fn every_kind_of_input_keeps_its_bounds_as_printed_and_survives_the_way_back() {
    let scratch = Scratch::space(
        "--input x=-1..1 --input rate=log:1e-5..0.3 --input n=int:1..9 --input heat=0.1..0.7:0.1 \
         --input width=8,16,32 --regress y",
    );
    for _ in 0..3 {
        let sheet = scratch.ok("ask p -n 12").out;
        assert!(sheet.starts_with("row_id,x,rate,n,heat,width,y,askless_reason,askless_score\n"), "{sheet}");
        assert!(numbers(&sheet, "x").iter().all(|x| (-1.0..=1.0).contains(x)));
        assert!(numbers(&sheet, "rate").iter().all(|rate| (1e-5..=0.3).contains(rate)));
        let steps = ["0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7"];
        for (name, allowed) in [("heat", &steps[..]), ("width", &["8", "16", "32"])] {
            assert!(column(&sheet, name).iter().all(|cell| allowed.contains(&cell.as_str())), "{sheet}");
        }
        assert!(column(&sheet, "n").iter().all(|n| n.parse().is_ok_and(|n: u8| (1..=9).contains(&n))));
        let filled =
            sheet.lines().zip(0..).map(|(line, at)| line.replacen(",,", &format!(",{at},"), 1) + "\n");
        assert_has(&scratch.tell(&filled.collect::<String>()), &["Recorded 12 answers"]);
    }
    assert_has(&scratch.tell(&scratch.ok("export p").out), &["Recorded 0 answers, 36 unchanged"]);
}

#[test]
fn a_small_grid_is_asked_once_even_by_several_processes() {
    let scratch = Scratch::space("--input x=int:1..4 --input z=a,b,c --regress y");
    let mut sheets = vec![scratch.measure(3, f64::sqrt), scratch.ok("ask p -n 2").out];
    let racing: Vec<_> = (0..3).map(|_| scratch.command("ask p -n 3").spawn().unwrap()).collect();
    sheets.extend(
        racing.into_iter().map(|ask| String::from_utf8(ask.wait_with_output().unwrap().stdout).unwrap()),
    );
    let points: Vec<_> =
        sheets.iter().flat_map(|sheet| column(sheet, "x").into_iter().zip(column(sheet, "z"))).collect();
    assert_eq!((points.len(), points.iter().collect::<HashSet<_>>().len()), (12, 12));
    assert_eq!(sheets.iter().flat_map(|sheet| ids(sheet)).collect::<HashSet<_>>(), (0..12).collect());
    assert_eq!(scratch.ok("ask p").out.lines().count(), 1);
    assert_eq!((&scratch.status()["done"], &scratch.status()["candidates"]), (&true.into(), &0.into()));
}

#[test]
fn pending_points_steer_later_questions() {
    let scratch = Scratch::space(LINE);
    scratch.measure(8, |x| (9.0 * x).sin());
    let mut asked: Vec<f64> = (0..3).flat_map(|_| numbers(&scratch.ok("ask p -n 1").out, "x")).collect();
    asked.sort_by(f64::total_cmp);
    assert!(asked.windows(2).all(|pair| pair[1] - pair[0] > 0.005), "{asked:?}");
}

#[test]
fn earlier_results_and_replicates_come_without_an_id_and_count_once() {
    let scratch = Scratch::space("--input x=0..1 --input z=Tin,Zinc --regress y");
    let earlier = "Z;X;y;notes\ntin;0,25;1,5;a\nZINC;1,5;2;b\nTin;0,25;1,5;c\nTin;0,75;nan;d\n";
    let report = scratch.tell(earlier);
    assert_has(
        &report,
        &["4 new points", "1 replicate", "3 answers, 1 failed", "x is outside 0..1 in 1 row"],
    );
    assert_has(&scratch.tell(earlier), &["0 answers, 4 unchanged"]);
    assert_has(&scratch.tell("x,z,y\n0.25,Tin,1.7\n"), &["(row_id 4), with 1 replicate"]);
    assert_eq!(
        scratch.ok("export p").out,
        "row_id,x,z,y,askless_source,askless_status\n0,0.25,Tin,1.5,given,\n1,1.5,Zinc,2,given,\n\
         2,0.25,Tin,1.5,given,\n3,0.75,Tin,,,failed\n4,0.25,Tin,1.7,given,\n"
    );
    // A sheet that has lost its ids still answers its own questions.
    let sheet = scratch.ok("ask p -n 1").out;
    scratch.tell(&format!("x,z,y\n{},{},3\n", column(&sheet, "x")[0], column(&sheet, "z")[0]));
    assert_eq!(scratch.counts(), (5, 0));
}

#[test]
fn a_changed_setting_is_refused_with_the_way_to_record_it() {
    let scratch = Scratch::space("--input x=20..80 --regress y");
    let x = numbers(&scratch.ok("ask p -n 1").out, "x")[0];
    scratch.write("a.csv", &format!("row_id,x,y\n0,{:.2},1\n", x + 0.5));
    scratch.fails("tell p a.csv", 1, &["a.csv, line 2", "clear its row_id", "nothing was recorded"]);
    assert_has(&scratch.tell(&format!("row_id,x,y\n,{:.2},1\n0,{x:.2},2\n", x + 0.5)), &["2 answers"]);
    assert_has(&scratch.tell("row_id,y\n0,2.5\n"), &["Corrected y of row 0: 2 -> 2.5"]);
}

#[test]
fn a_bad_line_is_named_and_nothing_is_recorded() {
    let scratch = Scratch::space("--input x=log:1..9 --input z=a,b --regress y");
    for (line, says) in [
        (",2,a,high,", "\"high\" in column \"y\" is not a number"),
        (",2,a,\"1,234\",", "decimals or thousands"),
        (",2,c,1,", "z is \"c\""),
        (",0,a,1,", "x is \"0\""),
        (",,a,1,", "x is \"\""),
        (",2,a,1,-1", "y_noise is -1"),
        ("7,2,a,1,", "no question 7"),
    ] {
        scratch.write("a.csv", &format!("row_id,x,z,y,y_noise\n,3,b,1,\n{line}\n"));
        scratch.fails("tell p a.csv", 1, &["a.csv, line 3", says]);
    }
    assert_eq!(scratch.status()["rows"], 0);
}

#[test]
fn undo_cancel_and_add_never_give_a_number_twice() {
    let scratch = Scratch::space(LINE);
    scratch.measure(2, f64::exp);
    scratch.tell("x,y\n0.1,1\n");
    scratch.ok("undo p");
    scratch.ok("undo p");
    assert_eq!(scratch.counts(), (0, 2));
    scratch.ok("cancel p 1");
    scratch.write("own.csv", "x,y\n0.2,\n0.3,5\n");
    assert_has(&scratch.ok("add p own.csv").err, &["Added 2 rows (row_id 3 to 4), with 1 answer"]);
    assert_eq!(ids(&scratch.ok("ask p -n 1").out), [5]);
    assert_eq!(ids(&scratch.ok("ask p --pending").out), [0, 3, 5]);
    assert_eq!(ids(&scratch.ok("export p").out), [0, 3, 4, 5]);
}

#[test]
fn a_wider_range_and_a_new_output_keep_every_answer() {
    let scratch = Scratch::space(LINE);
    scratch.measure(10, |x| (3.0 * x).sin());
    scratch.edit_settings("x = \"0..1\"", "x = \"0..3\"");
    scratch.edit_settings("regress = [\"y\"]", "regress = [\"y\", \"w\"]");
    assert!(numbers(&scratch.ok("ask p -n 3").out, "x").iter().any(|x| *x > 1.0));
    scratch.write("new.csv", "x\n0.5\n");
    let predicted = scratch.ok("predict p new.csv");
    assert!((numbers(&predicted.out, "y_predicted")[0] - 1.5_f64.sin()).abs() < 0.01);
    assert_eq!(column(&predicted.out, "w_predicted"), [""]);
    assert_has(&predicted.err, &["w has no answers yet"]);
    assert_has(&scratch.tell("row_id,w\n0,4\n1,5\n"), &["Recorded 2 answers. Now 10 answered"]);
    assert_eq!(scratch.status()["outputs"][1]["answered"], 2);

    scratch.edit_settings("x = \"0..3\"", "x = \"0..3\"\nz = \"0..1\"");
    scratch.fails("ask p", 1, &["askless.toml, line", "z: the answers so far do not have this input"]);
}

#[test]
fn a_category_that_is_edited_away_leaves_the_model_but_not_the_project() {
    let scratch = Scratch::space("--input x=0..1 --input z=a,b,c --regress y");
    scratch.tell("x,z,y\n0.1,a,1\n0.2,b,2\n0.3,c,3\n");
    scratch.edit_settings("z = [\"a\", \"b\", \"c\"]", "z = [\"c\", \"b\"]");
    assert_has(&scratch.ok("status p").out, &["leaves out 1 answer"]);
    assert!(!column(&scratch.ok("ask p").out, "z").contains(&"a".into()));
    assert_eq!(column(&scratch.ok("export p").out, "z")[..3], ["a", "b", "c"]);
}

#[test]
fn a_question_from_before_an_input_was_added_takes_no_answer() {
    let scratch = Scratch::space(LINE);
    scratch.ok("ask p -n 1");
    scratch.edit_settings("x = \"0..1\"", "x = \"0..1\"\nz = \"0..1\"");
    scratch.write("a.csv", "row_id,y\n0,1\n");
    scratch.fails("tell p a.csv", 1, &["row 0 is not a point of the inputs"]);
    assert_eq!(ids(&scratch.measure(2, f64::exp)), [1, 2]);
}

#[test]
fn bad_flags_are_wrong_usage_and_make_nothing() {
    let scratch = Scratch::new();
    for (flags, says) in [
        ("--input x=1..0 --regress y", "--input: x:"),
        ("--input x=log:0..1 --regress y", "--input: x:"),
        ("--input x=0-1 --regress y", "is none of"),
        ("--input x=a,a --regress y", "listed twice"),
        ("--input x=0..1 --input X=0..2 --regress y", "already in use"),
        ("--input y=0..1 --regress y", "already in use"),
        ("--input x=0..1 --classify y --regress z", "does not go with classify"),
        ("--input x=0..1", "required"),
        ("--input x=0..1 --threshold y", "NAME=VALUE"),
        ("--input x=0..1 --regress y --region x=0..2", "does not lie within"),
        ("--input x=0..1 --regress y --noise w=1", "w is not an output"),
        ("--input x=0..1 --regress y --target-error 0", "above 0"),
        ("--input x=0..1 --regress y --model svm", "--model"),
        ("--input x=0..1 --regress y --strategy margin", "--strategy"),
    ] {
        scratch.fails(&format!("init p {flags}"), 2, &[says]);
        assert!(!scratch.path("p").exists());
    }
}
