//! A scratch folder in which to run the program, and a small pool whose answers are known.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

/// The program that was just built, unless `ASKLESS` names another, such as a release.
fn program() -> PathBuf {
    let named = std::env::var_os("ASKLESS").map(|path| std::fs::canonicalize(path).unwrap());
    named.unwrap_or_else(|| env!("CARGO_BIN_EXE_askless").into())
}

/// Two inputs of a row, spread evenly and with no repeats.
fn inputs(row: usize) -> (f64, f64) {
    ((row * 37 % 101) as f64 / 10.0 + 0.012_34, (row * 53 % 103) as f64 / 10.0)
}

pub fn truth(row: usize) -> &'static str {
    let (x, y) = inputs(row);
    if x > y { "cat" } else { "dog" }
}

/// Rows as CSV with the columns `x`, `y` and, if wanted, `pet`.
pub fn pool(rows: std::ops::Range<usize>, labelled: bool) -> String {
    let mut text = String::from(if labelled { "x,y,pet\n" } else { "x,y\n" });
    for row in rows {
        let (x, y) = inputs(row);
        writeln!(text, "{x:.5},{y}{}", if labelled { format!(",{}", truth(row)) } else { String::new() })
            .unwrap();
    }
    text
}

pub fn answers(rows: impl IntoIterator<Item = usize>) -> String {
    rows.into_iter().fold("row_id,pet\n".into(), |text, row| format!("{text}{row},{}\n", truth(row)))
}

/// One column of CSV text.
pub fn column(text: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let at = reader.headers().unwrap().iter().position(|header| header == name);
    let at = at.unwrap_or_else(|| panic!("no column {name} in {text}"));
    reader.records().map(|record| record.unwrap()[at].to_owned()).collect()
}

pub fn ids(text: &str) -> Vec<usize> {
    column(text, "row_id").iter().map(|id| id.parse().unwrap()).collect()
}

pub fn numbers(text: &str, name: &str) -> Vec<f64> {
    column(text, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn within(folder: &Path) -> Self {
        Self(tempfile::tempdir_in(folder).unwrap())
    }

    /// A scratch folder with the project `p` of so many rows.
    pub fn project(rows: usize, flags: &str) -> Self {
        Self::of(&pool(0..rows, false), flags)
    }

    /// A scratch folder with the project `p` of this pool.
    pub fn of(pool: &str, flags: &str) -> Self {
        let scratch = Self::new();
        scratch.write("pool.csv", pool);
        scratch.ok(&format!("init p --pool pool.csv --classify pet {flags}"));
        scratch
    }

    /// A scratch folder with the project `p` that these flags make.
    pub fn space(flags: &str) -> Self {
        let scratch = Self::new();
        scratch.ok(&format!("init p {flags}"));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit_settings(&self, old: &str, new: &str) {
        let text = self.read("p/askless.toml");
        assert_has(&text, &[old]);
        self.write("p/askless.toml", &text.replacen(old, new, 1));
    }

    pub fn command(&self, line: &str) -> Command {
        self.completed(Command::new(program()), line)
    }

    /// The same under the limits that this line of shell sets.
    pub fn limited(&self, limits: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$0\" \"$@\"")]).arg(program());
        self.completed(shell, line)
    }

    fn completed(&self, mut command: Command, line: &str) -> Command {
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env("ASKLESS_CACHE", self.path("cache"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "askless {line}: {}", ran.err);
        ran
    }

    /// Checks that the command ends with this status, writes no table and says these things.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, says: &[&str]) {
        let ran = self.run(line);
        assert_eq!((ran.status, ran.out.as_str()), (Some(status), ""), "askless {line}: {}", ran.err);
        assert_has(&ran.err, says);
    }

    /// Tells CSV text and gives the report.
    #[track_caller]
    pub fn tell(&self, text: &str) -> String {
        self.write("answers.csv", text);
        self.ok("tell p answers.csv").err
    }

    /// Asks, answers truthfully, and gives the sheet.
    pub fn round(&self, flags: &str) -> String {
        let sheet = self.ok(&format!("ask p {flags}")).out;
        self.tell(&answers(ids(&sheet)));
        sheet
    }

    /// Asks, answers `y` as this function of `x`, and gives the sheet.
    pub fn measure(&self, count: usize, function: impl Fn(f64) -> f64) -> String {
        let sheet = self.ok(&format!("ask p -n {count}")).out;
        let (names, inputs) = (ids(&sheet), numbers(&sheet, "x"));
        let lines: Vec<_> =
            names.iter().zip(inputs).map(|(id, x)| format!("{id},{}\n", function(x))).collect();
        self.tell(&format!("row_id,y\n{}", lines.concat()));
        sheet
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.ok("status p --json").out).unwrap()
    }

    /// The numbers answered and pending.
    pub fn counts(&self) -> (u64, u64) {
        let status = self.status();
        (status["answered"].as_u64().unwrap(), status["pending"].as_u64().unwrap())
    }

    pub fn log(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("p/askless.db")).unwrap()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}
