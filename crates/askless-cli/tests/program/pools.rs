//! `init` and `add`.

use crate::harness::*;

#[test]
fn init_says_how_it_read_each_column_and_leaves_out_leaks() {
    let scratch = Scratch::new();
    let line = |row: usize| format!("{row},{},{},1,cat\n", row * 7 % 13, ["red", "blue"][row % 2]);
    scratch.write(
        "pool.csv",
        &format!("number,size,colour,same,pet_predicted\n{}", (0..40).map(line).collect::<String>()),
    );
    let report = scratch.ok("init p --pool pool.csv --classify pet").err;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&report, &["number ignored a row number", "size number", "colour category 2 levels"]);
    assert_has(&report, &["same ignored constant", "pet_predicted ignored"]);
}

#[test]
fn a_failed_init_leaves_nothing_behind() {
    let scratch = Scratch::new();
    for (pool, flags, status, says) in [
        ("a,b\n1,\n1,\n", "", 1, "no column to learn from"),
        ("a,b\n", "", 1, "has no rows"),
        (
            "a,b\nx,1\ny,2\nx,4\n",
            "--id a",
            1,
            "pool.csv, line 4: the id \"x\" is already that of pool.csv, line 2",
        ),
        ("a,b\nx,1\n,2\n", "--id a", 1, "line 3: the id in column a is empty"),
        ("a,b\n1,5\n3,2\n", "--id c", 1, "no column \"c\""),
        ("a,b\n1,5\n3,2\n", "--ignore c", 1, "no column \"c\""),
        ("a,pet\n1,cat\n3,eel\n", "--classes cat,dog", 1, "line 3: \"eel\""),
        ("a,b\n1,5\n3,2\n", "--classes cat", 2, "two or more"),
        ("a,b\n1,5\n3,2\n", "--id pet", 2, "is the id"),
        ("a,b\n1,5\n3,2\n", "--model magic", 2, "no model called \"magic\""),
        ("a,b\n1,5\n3,2\n", "--model forest --strategy simple", 2, "the strategy needs"),
    ] {
        scratch.write("pool.csv", pool);
        scratch.fails(&format!("init p --pool pool.csv --classify pet {flags}"), status, &[says]);
        assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1, "{flags}");
    }
}

#[test]
fn init_overwrites_nothing_but_may_share_a_folder() {
    let scratch = Scratch::project(20, "");
    scratch.tell(&answers(0..3));
    scratch.fails("init p --pool pool.csv --classify pet", 1, &["already exists"]);
    scratch.fails("init pool.csv --pool pool.csv --classify pet", 1, &["already exists"]);
    assert_eq!(scratch.counts(), (3, 0));
    scratch.ok("init . --pool pool.csv --classify pet");
    assert_eq!((ids(&scratch.ok("ask .").out).len(), scratch.read("pool.csv")), (10, pool(0..20, false)));
}

#[test]
fn a_pools_own_row_id_is_the_id() {
    let scratch = Scratch::of("x,row_id\n1,30\n5,10\n2,20\n", "");
    scratch.tell("row_id,pet\n10,cat\n");
    assert_eq!(scratch.ok("export p").out, "x,row_id,pet,askless_source\n1,30,,\n5,10,cat,given\n2,20,,\n");
}

#[test]
fn added_rows_are_numbered_on_and_bring_their_answers() {
    let scratch = Scratch::project(10, "");
    scratch.round("");
    scratch.write("more.csv", "pet,y,x\nCat,1,2\n,3,4\n");
    assert_has(&scratch.ok("add p more.csv").err, &["2 rows (row_id 10 to 11), with 1 answer"]);
    let sheet = scratch.ok("ask p").out;
    assert_eq!((ids(&sheet), column(&sheet, "x")), (vec![11], vec!["4".to_owned()]));
    assert_eq!(column(&scratch.ok("export p").out, "pet")[10], "cat");
}

#[test]
fn rows_that_do_not_fit_are_not_added() {
    let scratch = Scratch::of("name,x,y\na,1,2\nb,5,3\nc,2,2\n", "--id name");
    for (rows, says) in [
        ("name,x\nd,1\n", "no column \"y\""),
        ("name,x,y,label\nd,1,1,cat\n", "columns that the pool lacks: label"),
        ("name,x,y\nd,one,1\n", "more.csv, line 2"),
        ("name,x,y\nd,1,1\nb,2,2\n", "more.csv, line 3: the id \"b\""),
    ] {
        scratch.write("more.csv", rows);
        scratch.fails("add p more.csv", 1, &[says]);
    }
    assert_eq!(scratch.status()["rows"], 3);
}

#[test]
fn a_column_that_starts_to_vary_starts_to_count() {
    let scratch = Scratch::of("x,site\n1,a\n5,a\n1,a\n5,a\n", "--model logistic");
    scratch.write("more.csv", "x,site\n1,b\n5,b\n1,b\n5,b\n");
    scratch.ok("add p more.csv");
    scratch.tell("row_id,pet\n0,cat\n1,cat\n4,dog\n5,dog\n");
    assert_eq!(column(&scratch.ok("export p --fill").out, "pet"), [["cat"; 4], ["dog"; 4]].concat());
}

#[test]
fn processes_that_add_at_once_lose_no_rows() {
    let scratch = Scratch::project(10, "");
    let add = |part: usize| {
        scratch.write(&format!("{part}.csv"), &pool(10 * part..10 * part + 10, true));
        scratch.command(&format!("add p {part}.csv")).spawn().unwrap()
    };
    let children: Vec<_> = (1..5).map(add).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    let export = scratch.ok("export p").out;
    let mut pairs: Vec<_> = column(&export, "x").into_iter().zip(column(&export, "pet")).skip(10).collect();
    let mut expected: Vec<_> = column(&pool(10..50, false), "x")
        .into_iter()
        .zip((10..50).map(|row| truth(row).to_owned()))
        .collect();
    pairs.sort();
    expected.sort();
    assert_eq!(pairs, expected);
}

#[test]
fn an_earlier_models_opinions_are_no_features_in_any_letter_case() {
    let line = |row: usize| {
        let (class, chance) = (truth(row), f64::from(u8::from(truth(row) == "cat")) + 0.1 / (row + 1) as f64);
        format!("{},{class},{class},{chance},{chance}\n", row * 7 % 13)
    };
    let lines: String = (0..40).map(line).collect();
    let scratch =
        Scratch::of(&format!("size,Pet_predicted,pet_suggested,PET_p_cat,askless_p_hit\n{lines}"), "");
    let settings = scratch.read("p/askless.toml");
    for name in ["Pet_predicted", "pet_suggested", "PET_p_cat", "askless_p_hit"] {
        assert_has(&settings, &[&format!("{name} = \"ignored\"")]);
    }
}
