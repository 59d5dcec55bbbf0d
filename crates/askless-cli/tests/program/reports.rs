//! `report`, and `simulate -o curves.html`.

use crate::harness::{Scratch, answers, assert_has, column, numbers, pool};

fn report(scratch: &Scratch) -> String {
    let html = scratch.ok("report p -o -").out;
    for foreign in ["<script", "NaN", "src=", "href=", "url("] {
        assert!(!html.contains(foreign), "{foreign}");
    }
    html
}

/// Asks `rounds` batches in a space, and answers with `outputs` of the input x.
fn explore(scratch: &Scratch, header: &str, rounds: usize, outputs: impl Fn(f64) -> String) {
    for _ in 0..rounds {
        let sheet = scratch.ok("ask p -n 6").out;
        let lines = column(&sheet, "row_id").into_iter().zip(numbers(&sheet, "x"));
        let lines: String = lines.map(|(id, x)| format!("{id},{}\n", outputs(x))).collect();
        scratch.tell(&format!("row_id,{header}\n{lines}"));
    }
}

#[test]
fn a_classifier_has_a_curve_a_map_and_a_method_and_asks_the_same_afterwards() {
    let [plain, reported] = [(); 2].map(|()| Scratch::project(200, ""));
    assert_has(&report(&reported), &["no answers yet", "Map of the pool"]);
    for scratch in [&plain, &reported] {
        scratch.tell(&answers(0..30));
        scratch.round("-n 12");
    }
    assert_has(
        &report(&reported),
        &["Learning curve", "Margin", "Estimated accuracy", "42 answers in 2 rounds"],
    );
    assert_eq!(plain.ok("ask p").out, reported.ok("ask p").out);

    assert_has(&reported.ok("report p").err, &["report.html"]);
    assert!(reported.read("p/report.html").ends_with("</html>"));
    reported.fails("report p -o pool.csv", 2, &["ends in .html"]);
}

#[test]
fn markup_in_a_class_or_an_id_stays_text() {
    let line = |row: usize| {
        format!("<i>{row},{},{}\n", row * 7 % 40, ["<script>alert(1)</script>", "a&b", ""][row % 3])
    };
    let scratch = Scratch::new();
    scratch.write("pool.csv", &format!("name,x,kind\n{}", (0..40).map(line).collect::<String>()));
    scratch.ok("init p --pool pool.csv --id name --find kind=a&b");
    assert_has(
        &report(&scratch),
        &["Hits against effort", "&lt;script&gt;alert(1)", "&lt;i&gt;7", "is a&amp;b"],
    );
}

#[test]
fn a_surrogate_has_slices_and_its_errors() {
    let scratch =
        Scratch::space("--input x=0..1 --input n=int:1..4 --input c=a,b --input r=log:1e-3..1 --regress y");
    explore(&scratch, "y", 3, |x| (3.0 * x).sin().to_string());
    let html = report(&scratch);
    assert_has(&html, &["Convergence", "Predicted against actual", "Sensitivity", "Slices of y"]);
    assert_eq!(html.split("Slices of y").nth(1).unwrap().matches("<svg").count(), 4);
}

#[test]
fn objectives_have_a_front_and_fidelities_their_spend() {
    let scratch = Scratch::space("--input x=0..1 --minimize a --maximize b --fidelity coarse=1,fine=5");
    explore(&scratch, "a,b", 4, |x| format!("{},{}", x * x, x.sqrt()));
    assert_has(
        &report(&scratch),
        &["b against a", "Spend at each fidelity", "Best results observed", "minimise a"],
    );
}

#[test]
fn a_pools_columns_have_sobol_indices() {
    let line = |row: usize| {
        let (a, b, c) = (row * 37 % 101, row * 59 % 103, row % 3);
        let y = if row < 60 { (2 * a + b).to_string() } else { String::new() };
        format!("{a},{b},{},{y}\n", ["red", "green", "blue"][c])
    };
    let scratch = Scratch::new();
    scratch.write("pool.csv", &format!("a,b,c,y\n{}", (0..400).map(line).collect::<String>()));
    scratch.ok("init p --pool pool.csv --regress y");
    let status = scratch.status();
    for (column, share) in [0.8, 0.2, 0.0].into_iter().enumerate() {
        let index = &status["outputs"][0]["sobol"][column];
        assert!((index["total"].as_f64().unwrap() - share).abs() < 0.07, "{index}");
    }
    assert_has(&report(&scratch), &["Slices of y", "Predicted y", "green"]);
}

#[test]
fn a_simulation_writes_its_curves_as_a_page() {
    let scratch = Scratch::new();
    scratch.write("known.csv", &pool(0..120, true));
    scratch
        .ok("simulate known.csv --classify pet --model logistic --strategy margin --seeds 2 -o curves.HTML");
    assert_has(&scratch.read("curves.HTML"), &["Learning curves", "margin", "random", "class=\"intervals\""]);
}

#[test]
fn a_report_leaves_the_present_model_in_the_cache_and_the_questions_as_they_were() {
    let [plain, reported] = [(); 2].map(|()| Scratch::project(200, ""));
    for scratch in [&plain, &reported] {
        (0..4).for_each(|_| drop(scratch.round("")));
        scratch.status();
    }
    let fit = || std::fs::read(reported.path("p/cache/model")).unwrap();
    let before = fit();
    reported.ok("report p");
    assert!(fit() == before);
    assert_eq!(reported.ok("ask p").out, plain.ok("ask p").out);
}
