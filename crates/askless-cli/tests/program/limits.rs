//! Input past a stated limit is refused by name, and input at one is served, both under a cap on memory.

use crate::client::{Client, LABEL, Serving};
use crate::harness::*;

/// Half a gigabyte of heap, and no more threads than two stacks' worth.
const CAP: &str = "ulimit -d 512000; export RAYON_NUM_THREADS=2";

fn capped(scratch: &Scratch, line: &str) -> Ran {
    scratch.limited(CAP, line).output().unwrap().into()
}

#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, says: &str) {
    let ran = capped(scratch, line);
    assert!(matches!(ran.status, Some(1 | 2)) && ran.err.contains(says), "{says}: {:.500}", ran.err);
}

fn series(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn names(count: usize) -> String {
    format!("[{}]", series(count, ",", |at| format!("'n{at}'")))
}

#[test]
fn settings_at_their_limits_are_asked_and_one_more_is_refused() {
    let scratch = Scratch::space("--input x=0..1 --regress y");
    let with_x = |keys: String| format!("{keys}\n[inputs]\nx='0..1'");
    let constrained = |formula: String| with_x(format!("regress='y'\nconstraint='{formula}'"));
    type Flags<'a> = &'a dyn Fn(usize) -> String;
    let cases: [(usize, &str, Flags<'_>); 10] = [
        (10_000, "limit of 10,000", &|count| with_x(format!("classify='y'\nclasses={}", names(count)))),
        (1000, "limit of 1,000", &|count| with_x(format!("regress={}", names(count)))),
        (32, "limit of 32", &|count| with_x(format!("minimize={}", names(count)))),
        (256, "256", &|count| {
            format!("regress='y'\n[inputs]\n{}", series(count, "\n", |at| format!("x{at}='0..1'")))
        }),
        (1000, "limit of 1,000", &|count| format!("regress='y'\n[inputs]\nx={}", names(count))),
        (16, "16", &|count| {
            with_x(format!(
                "regress='y'\nfidelity='{}'",
                series(count, ",", |at| format!("l{at}={}", at + 1))
            ))
        }),
        (1000, "limit of 1,000", &|count| {
            with_x(format!("regress='y'\nconstraint=[{}]", "'x<2',".repeat(count)))
        }),
        (63, "more than 64 deep", &|count| {
            constrained(format!("{}x{} < 2", "(".repeat(count), ")".repeat(count)))
        }),
        (1023, "more than 2048 parts", &|count| {
            constrained(format!("{} > 0", series(count, "+", |_| "x".into())))
        }),
        (32_765, "more than 32768 bytes", &|count| constrained(format!("x<{}2", " ".repeat(count)))),
    ];
    for (most, says, settings) in cases {
        scratch.write("p/askless.toml", &settings(most));
        let ran = capped(&scratch, "ask p -n 1");
        assert_eq!(ran.status, Some(0), "{says}: {:.500}", ran.err);
        for count in [most + 1, 50_000] {
            scratch.write("p/askless.toml", &settings(count));
            assert_refused(&scratch, "ask p", if count == most + 1 { says } else { "error: " });
        }
    }
}

#[test]
fn classes_are_limited_in_one_file_and_over_many() {
    let scratch = Scratch::project(10_001, "");
    let classes = |rows: std::ops::Range<usize>| {
        format!("row_id,pet\n{}", rows.map(|row| format!("{row},c{row}\n")).collect::<String>())
    };
    scratch.write("all.csv", &classes(0..10_001));
    assert_refused(&scratch, "tell p all.csv", "too many for classes");
    scratch.write("last.csv", &classes(10_000..10_001));
    scratch.tell(&classes(0..10_000));
    assert_refused(&scratch, "tell p last.csv", "limit of 10000");
}

#[test]
fn a_count_is_bounded_by_the_pool_or_by_the_limit() {
    let (space, pool, most) =
        (Scratch::space("--input x=0..1 --regress y"), Scratch::project(30, ""), u64::MAX);
    for count in [50_001, most] {
        assert_refused(&space, &format!("ask p -n {count}"), "limit of 50000");
    }
    assert_refused(&space, "run p --budget 1 --jobs 4097 -- true", "limit of 4096");
    pool.tell(&answers(0..10));
    for (verb, rows) in [("review p --outliers", 30), ("review p", 10), ("ask p", 20)] {
        let ran = capped(&pool, &format!("{verb} -n {most}"));
        assert!(ran.status == Some(0) && (1..=rows).contains(&ids(&ran.out).len()), "{verb}: {}", ran.err);
    }
    space.edit_settings("regress = [\"y\"]", "regress = [\"y\"]\nminimize = \"y\"");
    space.measure(4, f64::sin);
    assert_eq!(ids(&capped(&space, &format!("best p -n {most}")).out).len(), 4);
}

#[test]
fn only_the_end_of_a_commands_output_is_read() {
    let scratch = Scratch::space("--input x=0..1 --regress y");
    // A hole in the file stands for two gigabytes of chatter.
    scratch.write(
        "chatty.sh",
        "log=$ASKLESS_FOLDER/stdout.log; truncate -s 2G \"$log\"; printf '\\n7\\n' >> \"$log\"",
    );
    assert_eq!(capped(&scratch, "run p --budget 1 -- sh chatty.sh").status, Some(0));
    assert_eq!(numbers(&scratch.ok("export p").out, "y"), [7.0]);

    scratch.write("long", &"1".repeat(2 << 20));
    scratch.write("wide", &format!("{{\"y\":1,{}}}", series(2000, ",", |at| format!("\"n{at}\":1"))));
    for (budget, file, says) in [(2, "long", "last 1048576 bytes"), (3, "wide", "limit of 2000")] {
        assert_has(&capped(&scratch, &format!("run p --budget {budget} -- cat {file}")).err, &[says]);
    }
    assert_eq!(scratch.counts().0, 1);
}

#[test]
fn a_request_past_a_limit_is_refused_and_the_server_goes_on() {
    let scratch = Scratch::project(30, "--model logistic");
    let mut server = Serving(scratch.limited(CAP, LABEL).spawn().unwrap());
    let client = Client::of(&mut server.0);
    let note = |name: usize, text: usize| {
        format!(r#"{{"labeller":"{}","id":"1","text":"{}"}}"#, "n".repeat(name), "t".repeat(text))
    };
    for (line, body, expected) in [
        ("POST /api/notes".into(), note(200, 10_000), 200),
        ("POST /api/notes".into(), note(201, 1), 422),
        ("POST /api/notes".into(), note(1, 10_001), 422),
        ("POST /api/notes".into(), note(1, 1 << 20), 413),
        ("POST /api/notes".into(), "[".repeat(100_000), 422),
        (format!("GET /api/search?words={}", series(65, "+", |at| format!("w{at}"))), String::new(), 422),
        (format!("GET /api/search?words={}", "w".repeat(70_000)), String::new(), 414),
        (format!("GET /api/history?offset={}", u64::MAX), String::new(), 200),
    ] {
        let line: String = line;
        let (status, reply) = client.request(&line, body.as_bytes()).unwrap();
        assert_eq!(status, expected, "{line:.40}: {reply:.200}");
    }
    assert_eq!(client.answer("first", 0, "cat").unwrap().0, 200);
}
