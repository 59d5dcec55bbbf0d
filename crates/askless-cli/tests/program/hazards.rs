//! Awkward starts and awkward sizes, through the whole program. The core's battery has the rest for every method.

use std::collections::HashSet;

use askless::catalogue;

use crate::harness::*;

/// A project of this pool under each strategy in turn, with these answers.
fn with_every_strategy(pool: &str, flags: &str, answers: &str, test: impl Fn(&Scratch, &str)) {
    let scratch = Scratch::of(pool, flags);
    scratch.tell(answers);
    let settings = scratch.read("p/askless.toml");
    for name in catalogue::scores().chain(catalogue::batchers()).map(|entry| entry.name) {
        scratch.write(
            "p/askless.toml",
            &settings.replace("strategy = \"auto\"", &format!("strategy = \"{name}\"")),
        );
        test(&scratch, name);
        scratch.ok("cancel p");
    }
}

#[test]
fn ten_classes_of_which_one_is_seen_once_get_questions_from_everywhere() {
    let line = |row: usize| format!("{},{}\n", row / 10 * 100 + row * 7 % 10, row * 3 % 7);
    let pool = format!("x,y\n{}", (0..50).map(line).collect::<String>());
    with_every_strategy(&pool, "--classes a,b,c,d,e,f,g,h,i,j", "row_id,pet\n0,a\n", |scratch, name| {
        let clusters: HashSet<_> = ids(&scratch.ok("ask p -n 10").out).iter().map(|row| row / 10).collect();
        assert!(clusters.len() >= 4, "{name}: {clusters:?}");
        assert_has(&scratch.ok("status p").out, &["No answer yet for: b, c, d"]);
    });
}

#[test]
fn a_blank_cell_and_an_empty_text_are_ranked_like_any_other() {
    let text = |row: usize| format!("the {} sat on mat number {row} all day", truth(row));
    let line = |row: usize| match row {
        8 => format!(",{}\n", text(row)),
        9 => "4.5,\n".into(),
        _ => format!("{},{}\n", row * 37 % 101, text(row)),
    };
    let pool = format!("x,words\n{}", (0..16).map(line).collect::<String>());
    with_every_strategy(&pool, "--column words=text --embed none", &answers(0..8), |scratch, name| {
        let sheet = scratch.ok("ask p -n 8").out;
        assert_eq!(ids(&sheet).into_iter().collect::<HashSet<_>>(), (8..16).collect(), "{name}");
        let is_sound = |score: &String| score.is_empty() || score.parse().is_ok_and(f64::is_finite);
        assert!(column(&sheet, "askless_score").iter().all(is_sound), "{name}: {sheet}");
    });
}

#[test]
fn an_unreadable_row_moves_no_answer_to_another() {
    let pool = "name,smiles\nf,CCO\ne,c1ccccc1\nd,C1CC(\nc,CCN\nb,CC(=O)O\na,CCCl\n";
    let scratch = Scratch::of(pool, "--id name --column smiles=molecule");
    for _ in 0..3 {
        let names = column(&scratch.ok("ask p -n 2").out, "name");
        scratch.tell(&format!("name,pet\n{0},{0}\n{1},{1}\n", names[1], names[0]));
    }
    let export = scratch.ok("export p").out;
    assert_eq!(
        (column(&export, "pet"), column(&export, "smiles")),
        (column(pool, "name"), column(pool, "smiles"))
    );
}

#[test]
fn copies_have_ids_of_their_own_and_share_no_answer() {
    let scratch = Scratch::of(&format!("x,y\n{}{}", "1,5\n".repeat(8), "7,2\n".repeat(8)), "");
    let asked = ids(&scratch.ok("ask p -n 5").out);
    assert_eq!((asked.iter().collect::<HashSet<_>>().len(), asked[0] / 8 + asked[1] / 8), (5, 1));
    scratch.tell(&format!("row_id,pet\n{},cat\n{},dog\n", asked[0], asked[1]));
    let given = column(&scratch.ok("export p").out, "pet");
    assert!((0..16).all(|row| given[row].is_empty() != asked[..2].contains(&row)), "{given:?}");
    assert_eq!(scratch.counts(), (2, 3));
}

#[test]
fn a_pool_whose_columns_are_all_ignored_or_ids_is_refused_with_the_reasons() {
    let scratch = Scratch::new();
    let line = |row: usize| format!("S-{:04},{},7,\n", row * 37 % 101, row * 53 % 103);
    scratch.write("pool.csv", &format!("sample_id,x,same,none\n{}", (0..40).map(line).collect::<String>()));
    scratch.fails(
        "init p --pool pool.csv --classify pet --ignore x",
        1,
        &["no column to learn from", "sample_id", "constant", "empty"],
    );
    assert_has(
        &scratch.ok("init p --pool pool.csv --classify pet").err,
        &["left out of the features: sample_id"],
    );
}

#[test]
fn an_optimum_at_the_end_of_a_log_range_and_a_sum_limit_hold_as_printed() {
    let scratch = Scratch::space(
        "--input x=log:3e-5..0.7 --input a=int:0..9 --input b=int:0..9 --constraint a+b<=7 --minimize y",
    );
    for _ in 0..4 {
        let sheet = scratch.ok("ask p -n 5").out;
        let [x, a, b] = ["x", "a", "b"].map(|name| numbers(&sheet, name));
        assert!((0..5).all(|at| (3e-5..=0.7).contains(&x[at]) && a[at] + b[at] <= 7.0), "{sheet}");
        let fill = |(at, line): (usize, &str)| {
            line.replacen(",,", &format!(",{},", x[at].ln() - a[at] - b[at]), 1) + "\n"
        };
        scratch.tell(&format!(
            "{}\n{}",
            sheet.lines().next().unwrap(),
            sheet.lines().skip(1).enumerate().map(fill).collect::<String>()
        ));
    }
    assert_eq!(numbers(&scratch.ok("best p").out, "x")[0], 3e-5);
}

#[cfg(target_os = "linux")]
fn capped(scratch: &Scratch, line: &str) -> Ran {
    let ran =
        Ran::from(scratch.limited("ulimit -d 1000000", &format!("{line} --threads 2")).output().unwrap());
    assert_eq!(ran.status, Some(0), "{line}: {}", ran.err);
    ran
}

#[cfg(target_os = "linux")]
#[test]
fn twelve_factors_of_ten_levels_need_no_grid() {
    let factors: String = (1..12).map(|at| format!(" --input f{at}=a,b,c,d,e,f,g,h,i,j")).collect();
    let scratch = Scratch::space(&format!("--input x=int:0..9{factors} --minimize y --model gp"));
    scratch.measure(30, |x| x);
    assert_eq!(ids(&capped(&scratch, "ask p -n 4").out).len(), 4);
    assert_eq!(scratch.status()["candidates"], 10_u64.pow(12) - 34);
}

#[cfg(target_os = "linux")]
#[test]
fn a_batch_of_8000_from_two_million_rows_needs_no_matrix_of_pairs() {
    const ROWS: usize = 2_000_000;
    let value = |at: usize| ((at / 2) as f64 * [0.754_877_666, 0.569_840_291][at % 2]).fract() as f32;
    let values = std::sync::Arc::new(Vec::from_iter((0..2 * ROWS).map(value)));
    let (scratch, rows) = (Scratch::new(), askless::Table::from_matrix("the rows", values, ROWS, 2).unwrap());
    let mut learner =
        askless::Learner::init(scratch.path("p"), &rows, askless::Settings::classify("pet")).unwrap();
    learner.tell((0..40).map(|row| (row, value(2 * row) > value(2 * row + 1)))).unwrap();
    let ran = capped(&scratch, "ask p -n 8000");
    assert_eq!(ids(&ran.out).into_iter().collect::<HashSet<_>>().len(), 8000);
    assert!(ran.out.contains("approximate: the batch was chosen in"));
}
