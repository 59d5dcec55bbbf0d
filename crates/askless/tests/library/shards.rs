//! A pool in shards against the same pool in one table, with the workers in this process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askless::data::arrow_array::{ArrayRef, Float64Array};
use askless::data::text_column;
use askless::shards::Worker;
use askless::{Error, Learner, Settings, Table};
use tempfile::TempDir;

/// More than a learner holds of its own.
const ROWS: usize = 20_000;
const CUTS: [usize; 5] = [0, 9000, 9001, 12_345, ROWS];

/// Few distinct values in `b`, so that trees tie many rows.
fn point(row: usize) -> [f64; 2] {
    [(row * 7919 % ROWS) as f64 / ROWS as f64 + row as f64 * 1e-5, (row * 31 % 17) as f64]
}

fn height(row: usize) -> f64 {
    let [a, b] = point(row);
    (3.0 * a).sin() - (b / 8.0 - 1.0).powi(2)
}

fn pool() -> Table {
    let column =
        |at: usize| Arc::new(Float64Array::from_iter_values((0..ROWS).map(|row| point(row)[at]))) as ArrayRef;
    Table::from_columns("the pool", vec![("a".into(), column(0)), ("b".into(), column(1))]).unwrap()
}

struct Shards(TempDir);

impl Shards {
    fn of(pool: &Table) -> Self {
        let shards = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(shards.path("pool")).unwrap();
        for (number, cut) in CUTS.windows(2).enumerate() {
            let rows = pool.take(&Vec::from_iter(cut[0]..cut[1])).unwrap();
            askless::write(&rows, shards.path(&format!("pool/{}.parquet", 5 * number))).unwrap();
        }
        shards
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn cluster(&self) -> Arc<Worker> {
        Arc::new(Worker::new(self.path("scratch")))
    }

    fn learner(&self, project: Option<&Path>, settings: Settings) -> askless::Result<Learner> {
        Learner::over_shards(project, &[self.path("pool")], settings, self.cluster())
    }
}

fn with(mut settings: Settings, model: &str, strategy: &str) -> Settings {
    (settings.model, settings.strategy) = (model.into(), strategy.into());
    settings
}

/// Asks and answers, with one question always left pending, and gives the rows asked.
fn rounds(learner: &mut Learner, count: usize) -> Vec<usize> {
    let is_class = learner.settings().classify.is_some();
    let answer = |row| if is_class { (height(row) > 0.3).to_string() } else { height(row).to_string() };
    let round = |_| {
        let questions = learner.ask(10).unwrap();
        learner
            .tell(questions[1..].iter().map(|question| (&question.id, answer(question.position))))
            .unwrap();
        questions.into_iter().map(|question| question.position)
    };
    (0..count).flat_map(round).collect()
}

#[test]
fn exact_strategies_ask_what_they_would_of_one_table() {
    let (pool, classify) = (pool(), || Settings::classify("y"));
    let shards = Shards::of(&pool);
    let cases = [
        with(classify(), "logistic", "margin"),
        with(classify(), "forest:trees=8", "vote-entropy"),
        with(classify(), "svm", "random@0.3+simple"),
        with(classify(), "logistic", "auto"),
        with(classify(), "logistic", "core-set"),
        with(Settings::find("y=true").unwrap(), "logistic", "auto"),
        with(Settings::find("y>0.9").unwrap(), "gp", "auto"),
        with(Settings::minimize("y"), "gp", "greedy"),
        with(Settings::minimize("y"), "linear", "improvement"),
    ];
    for settings in cases {
        let case = format!("{} with {}", settings.model, settings.strategy);
        let whole = rounds(&mut Learner::new(&pool, settings.clone()).unwrap(), 3);
        assert_eq!(rounds(&mut shards.learner(None, settings).unwrap(), 3), whole, "{case}");
    }
}

#[test]
fn a_batch_may_be_larger_than_the_sample_and_the_pool_runs_out() {
    let shards = Shards::of(&pool());
    let mut learner = shards.learner(None, with(Settings::classify("y"), "logistic", "random")).unwrap();
    let mut asked: Vec<usize> = [9000, ROWS]
        .into_iter()
        .flat_map(|count| learner.ask(count).unwrap())
        .map(|it| it.position)
        .collect();
    asked.sort_unstable();
    assert_eq!(asked, Vec::from_iter(0..ROWS));
    assert!(learner.counts().unwrap().done);
}

#[test]
fn answers_that_come_with_the_shards_are_recorded_and_exported() {
    let given = (0..ROWS).map(|row| (row % 997 == 0).then(|| height(row)));
    let pool = pool().with_column("y", Arc::new(given.collect::<Float64Array>())).unwrap();
    let (shards, settings) = (Shards::of(&pool), with(Settings::regress("y"), "linear", "random"));
    let (mut sharded, mut whole) =
        (shards.learner(None, settings.clone()).unwrap(), Learner::new(&pool, settings).unwrap());
    assert_eq!(sharded.export().unwrap().rows(), 21);

    for fill in [false, true] {
        let files = sharded.export_shards(shards.path("out"), fill).unwrap();
        let found =
            Table::concat(&Vec::from_iter(files.iter().map(|file| askless::read(file).unwrap()))).unwrap();
        let expected = if fill { whole.export_filled() } else { whole.export() }.unwrap();
        assert_eq!(found.names(), expected.names());
        assert!(found.text(4).unwrap().iter().eq(expected.text(4).unwrap().iter()));
        for column in 0..4 {
            let mut pairs = found.numbers(column).unwrap().into_iter().zip(expected.numbers(column).unwrap());
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-6 || a.is_nan() && b.is_nan()), "column {column}");
        }
    }
    let onto_the_pool = sharded.export_shards(shards.path("pool"), false).unwrap_err();
    assert!(onto_the_pool.to_string().contains("it would replace"), "{onto_the_pool}");
}

#[test]
fn a_project_and_its_shards_may_move() {
    let (shards, settings) = (Shards::of(&pool()), Settings::classify("y"));
    let expected = rounds(&mut shards.learner(None, settings.clone()).unwrap(), 3);
    let mut asked = rounds(&mut shards.learner(Some(&shards.path("first")), settings).unwrap(), 2);
    for (old, new) in [("first", "second"), ("pool", "moved")] {
        std::fs::rename(shards.path(old), shards.path(new)).unwrap();
    }
    let mut learner = Learner::open(shards.path("second")).unwrap();
    assert!(learner.status().unwrap().accuracy.is_some());
    assert!(matches!(learner.ask(1), Err(Error::NeedsCluster { .. })));
    learner.use_cluster(shards.cluster()).unwrap();
    assert!(learner.ask(1).unwrap_err().to_string().contains("0.parquet has gone"));

    let file = shards.path("second/askless.toml");
    let text = std::fs::read_to_string(&file).unwrap();
    let line = text.lines().find(|line| line.starts_with("shards = ")).unwrap();
    std::fs::write(&file, text.replace(line, "shards = \"../moved\"")).unwrap();
    let mut learner = Learner::open(shards.path("second")).unwrap();
    learner.use_cluster(shards.cluster()).unwrap();
    asked.extend(rounds(&mut learner, 1));
    assert_eq!(asked, expected);
}

#[test]
fn faults_of_the_shards_are_named_before_anything_is_made() {
    let names = (0..ROWS).map(|row| Some(format!("n{}", if row == 19_000 { 7 } else { row })));
    let shards = Shards::of(&pool().with_column("name", text_column(names)).unwrap());
    let refusal = |settings| shards.learner(Some(&shards.path("project")), settings).unwrap_err().to_string();

    let mut named = Settings::classify("y");
    named.id = Some("name".into());
    let repeated = refusal(named);
    assert!(
        ["15.parquet", "\"n7\" is already", "/0.parquet"].iter().all(|part| repeated.contains(part)),
        "{repeated}"
    );

    let mut constrained = Settings::minimize("y");
    constrained.constraint = vec!["a < 0.5".into()];
    assert!(refusal(constrained).contains("names a column"));

    askless::write(&pool().take(&[0]).unwrap(), shards.path("pool/20.parquet")).unwrap();
    assert!(refusal(Settings::classify("y")).contains("20.parquet has the columns a, b, but"));
    assert_eq!(std::fs::read_dir(shards.0.path()).unwrap().count(), 1);
}

#[test]
fn shards_too_large_to_rate_whole_still_give_their_best_rows() {
    const HALF: usize = 40_000;
    const WIDTH: usize = 21;
    let mut state = 1_u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32
    };
    let values = Vec::from_iter((0..2 * HALF * WIDTH).map(|_| next()));
    let truth = Vec::from_iter(values.chunks(WIDTH).map(|row| f64::from(row.iter().sum::<f32>())));
    let shards = Shards(tempfile::tempdir().unwrap());
    std::fs::create_dir(shards.path("pool")).unwrap();
    for (number, values) in values.chunks(HALF * WIDTH).enumerate() {
        let rows = Table::from_matrix("the pool", Arc::new(values.to_vec()), HALF, WIDTH).unwrap();
        askless::write(&rows, shards.path(&format!("pool/{number}.parquet"))).unwrap();
    }
    let mut learner =
        shards.learner(None, with(Settings::minimize("y"), "linear:degree=1", "greedy")).unwrap();
    learner.tell((0..1000).map(|row| (row, truth[row]))).unwrap();
    let mut rest = truth[1000..].to_vec();
    let bar = *rest.select_nth_unstable_by(49, f64::total_cmp).1 + 1e-3;
    let found = learner.ask(50).unwrap().iter().filter(|question| truth[question.position] < bar).count();
    assert!(found >= 48, "{found} of the best 50");
}
