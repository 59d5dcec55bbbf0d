//! The verb `stream`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use askless::data::{Feed, WriteOptions, text_column, write_csv};
use askless::wording::{counted, grouped, listed};
use askless::{Command, Error, Files, Learner, Offered, Table, in_threads};
use clap::Args;

use crate::arguments::duration;
use crate::output::{Failure, Outcome, say, say_notes};

pub const HELP: &str = "\
Rows are CSV or JSON Lines. Each is written at once, as CSV, with NAME_predicted and askless_asked.
A command answers as in `askless run`. Without one, the asked rows become pending questions:
answer them with `askless label` or `askless tell`, and the stream learns as the answers come.
Only the asked rows are stored. Starting again carries on from where the stream stood.

Example:
  askless init spam --stream --classify kind --classes ham,spam
  tail -f mail.jsonl | askless stream spam --share 0.05 -- ./judge.sh {subject}";

#[derive(Args)]
pub struct Stream {
    /// The project's folder, made with `init --stream`
    project: PathBuf,
    /// The most rows to ask about, as a share of all [default: the project's, or 0.1]
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true)]
    share: Option<f64>,
    /// A run of the command that takes longer, such as 30s, is ended and has failed
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "command")]
    timeout: Option<Duration>,
    /// The program that answers, and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// The flags that make a project, or a simulation, one of a stream.
#[derive(Args)]
pub struct Source {
    /// The rows are a stream: each passes once, and is asked about or let go
    #[arg(long)]
    pub stream: bool,
    /// The share of a stream's rows that may be asked [default: 0.1]
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true)]
    pub share: Option<f64>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, unit) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / unit);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share from 0 to 1, such as 0.05 or 5%")
}

/// What `init` says of a new stream.
pub fn welcome(project: &Path, learner: &Learner) {
    let (shown, settings) = (project.display(), learner.settings());
    say(format_args!("Made {shown} for a stream. Its columns are learned from the rows that are asked."));
    say(format_args!(
        "To change the share or how a column is read, edit {}.",
        project.join("askless.toml").display()
    ));
    say(format_args!("Next: askless stream {shown} --share {} < rows.csv", settings.share()));
}

pub fn run(arguments: Stream, files: Files) -> Outcome {
    let mut learner = Learner::open(&arguments.project)?;
    learner.use_share(arguments.share.unwrap_or(learner.settings().share()))?;
    let mut command = Command::new(arguments.command);
    command.timeout = arguments.timeout;
    let mut feed = Feed::new("standard input", io::stdin(), files.options(Some(learner.settings())));
    let mut output = Output { options: WriteOptions { verbatim: files.verbatim }, ..Output::default() };

    let outcome = pass(&mut learner, &mut feed, &command, &mut output).and(learner.pause());
    let (rows, asked) = (counted(output.rows, "row"), grouped(output.asked));
    outcome.map_err(|error| {
        Failure::from(error).advise(format!("stopped after {rows}; every answer so far is recorded"))
    })?;
    say(format_args!("Saw {rows} and asked about {asked}. {}", crate::verbs::standing(&mut learner)));
    if command.words.is_empty() && output.asked > 0 {
        say(format_args!("To answer them: askless label {}", arguments.project.display()));
    }
    Ok(())
}

fn pass(
    learner: &mut Learner,
    feed: &mut Feed<io::Stdin>,
    command: &Command,
    output: &mut Output,
) -> askless::Result<()> {
    while let Some(rows) = in_threads(|| Ok(feed.next().transpose()?))? {
        say_notes(&output.unsaid(rows.notes()));
        let outcome = match command.words.is_empty() {
            true => learner.offer(&rows).and_then(|offered| in_threads(|| output.write(&offered, &rows))),
            false => learner.offer_to_command(&rows, command, |offered| output.write(&offered, &rows)),
        };
        say_notes(learner.notes());
        outcome?;
    }
    match feed.header().filter(|_| output.rows == 0) {
        Some(none) => output.write(&learner.offer(&none)?, &none),
        None => Ok(()),
    }
}

/// Standard output, whose columns are those of the first rows.
#[derive(Default)]
struct Output {
    options: WriteOptions,
    /// The columns, and the length of their header.
    header: Option<(Vec<String>, usize)>,
    said: Vec<String>,
    rows: usize,
    asked: usize,
}

impl Output {
    fn unsaid(&mut self, notes: &[String]) -> Vec<String> {
        let fresh: Vec<String> = notes.iter().filter(|note| !self.said.contains(note)).cloned().collect();
        self.said.extend(fresh.iter().cloned());
        fresh
    }

    fn csv(&self, table: &Table) -> askless::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        write_csv(table, &mut bytes, &self.options)?;
        Ok(bytes)
    }

    fn write(&mut self, offered: &Offered, rows: &Table) -> askless::Result<()> {
        let mut table = offered.beside(rows)?;
        let skipped = match self.header.clone() {
            Some((names, length)) if names == table.names() => length,
            Some((names, length)) => {
                table = self.conformed(&table, names)?;
                length
            }
            None => {
                self.header = Some((table.names(), self.csv(&table.take(&[])?)?.len()));
                0
            }
        };
        (self.rows, self.asked) = (self.rows + table.rows(), self.asked + offered.questions.len());
        let (bytes, mut out) = (self.csv(&table)?, io::stdout().lock());
        let written = out.write_all(&bytes[skipped..]).and_then(|()| out.flush());
        written.map_err(|cause| Error::Data(askless::data::Error::io("standard output")(cause)))
    }

    /// Records of JSON need not all have the same keys.
    fn conformed(&mut self, table: &Table, names: Vec<String>) -> askless::Result<Table> {
        let late = listed(table.names().into_iter().filter(|name| !names.contains(name)));
        if !late.is_empty() && self.said.len() < 12 {
            say_notes(
                &self.unsaid(&[format!("the first rows had no {late}, so the output has no such column")]),
            );
        }
        let column = |name: String| {
            let blank = || Ok(text_column((0..table.rows()).map(|_| None::<&str>)));
            Ok((name.clone(), table.find(&name).map_or_else(blank, |column| table.array(column))?))
        };
        Ok(Table::from_columns(
            table.source(),
            names.into_iter().map(column).collect::<askless::Result<_>>()?,
        )?)
    }
}
