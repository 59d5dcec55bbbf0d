//! The verbs and flags, and their help.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::goal::{Goal, StopRules, methods};

const EXAMPLE: &str = "\
Examples:
  askless demo                                 # try it on handwritten digits

  askless init birds --pool birds.csv --classify species
  askless label birds                          # answer in the browser, or:
  askless ask birds -n 20 -o questions.csv     # fill in the species column
  askless tell birds questions.csv             # then ask again
  askless export birds --fill -o labelled.csv

  askless init wing --input span=8..14 --input ribs=int:4..12 --regress stress
  askless run wing --budget 60 --jobs 4 -- ./solve.sh {span} {ribs}
  askless predict wing designs.csv

Tables go to standard output as CSV, and messages to standard error. Any FILE may be -.
Exit status: 0 done, 1 failed, 2 wrong usage.";

/// Chooses the next rows to label or experiments to run, so that a good model takes fewer answers.
#[derive(Parser)]
#[command(name = "askless", bin_name = "askless", version, after_help = EXAMPLE)]
pub struct Arguments {
    #[command(subcommand)]
    pub verb: Verb,
    /// Threads to use [default: RAYON_NUM_THREADS, or one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    pub threads: Option<NonZeroUsize>,
    /// In CSV, leave text such as =1+1 as it is, although a spreadsheet would run it
    #[arg(long, global = true, display_order = 100)]
    pub verbatim: bool,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Make a project from a table or from input ranges, and print how each column was read
    #[command(after_help = methods())]
    Init(Box<Init>),
    /// Write new questions, with an empty column for the answers
    Ask(Ask),
    /// Record the answers in a file, all or none
    #[command(after_help = "\
The file needs the id and the answer's column. An empty answer stays pending, and a column
askless_status may say skipped or failed. A different answer for the same row is a correction.
In a space, a line may have inputs in place of an id: an earlier result, or a replicate.")]
    Tell {
        /// The project's folder
        project: PathBuf,
        /// A table of answers, such as the questions filled in
        file: PathBuf,
    },
    /// Answer questions in the browser or at the prompt, alone or as a team
    #[command(after_help = "\
The link goes to standard output. It also opens the JSON API, which /api/openapi.json describes.
Every answer is on the disk as it is given, so stopping loses nothing.")]
    Label(crate::label::Label),
    /// Ask, run a command to answer, and tell, until a budget or a stop rule ends it
    #[command(after_help = "\
The command is started without a shell. {column} in an argument becomes that value, and the whole
question is JSON on standard input. The last line of its output is the answer: a number, a class,
or a JSON object of outputs. Anything else, or an exit status other than 0, is a failed run.
Each run has a folder, {askless_folder}, under PROJECT/runs, with its logs.

After Ctrl-C or a kill, the same command carries on where it left off.")]
    Run(Box<RunArguments>),
    /// Read rows from standard input; predict each, and decide whether to ask about it
    #[command(after_help = crate::stream::HELP)]
    Stream(crate::stream::Stream),
    /// Show progress, how good the model is, and whether to go on
    Status {
        /// The project's folder
        project: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Measure the model on these rows with their answers, in place of an estimate
        #[arg(long, value_name = "FILE")]
        test: Option<PathBuf>,
    },
    /// Write the answers that are probably mistakes, or the rows far from all others
    Review(crate::review::Review),
    /// Write the best feasible result, the Pareto front, or the likeliest hits
    Best(crate::best::Best),
    /// Write new rows with their predicted class and its probability, or outputs and their intervals
    Predict {
        /// The project's folder
        project: PathBuf,
        /// A table with the pool's columns or the inputs, or a folder of images
        file: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Write every row of the pool, or point of the space, with its answer
    Export {
        /// The project's folder
        project: PathBuf,
        /// Give rows with no answer the model's label, marked machine in askless_source
        #[arg(long)]
        fill: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Write one HTML file with plots of what has been learned, and the method
    Report(crate::report::Arguments),
    /// Add rows to the pool, or points of your own to a space as pending questions
    Add {
        /// The project's folder
        project: PathBuf,
        /// A table with the pool's columns, or a folder of images; any answers in it are recorded
        file: PathBuf,
    },
    /// Take back the last tell; its questions are pending again
    Undo {
        /// The project's folder
        project: PathBuf,
    },
    /// Drop pending questions, so that their rows can be asked again
    Cancel {
        /// The project's folder
        project: PathBuf,
        /// The questions to drop [default: all]
        #[arg(value_name = "ID", allow_negative_numbers = true)]
        ids: Vec<String>,
    },
    /// Rename a class in every answer, or merge it into another
    Rename {
        /// The project's folder
        project: PathBuf,
        /// The class
        #[arg(allow_negative_numbers = true)]
        old: String,
        /// Its new name, or the class that it joins
        #[arg(allow_negative_numbers = true)]
        new: String,
    },
    /// Verify the log, the pool and the settings; say what is wrong and what to do
    Check(crate::upkeep::Check),
    /// Copy a project, even while it is in use, to a new folder
    Backup(crate::upkeep::Backup),
    /// Label a few handwritten ones and sevens in the browser, and watch the rest be classified
    Demo(crate::label::Demo),
    /// Replay strategies against a table's known answers, and show their learning curves
    #[command(after_help = methods())]
    Simulate(Box<Simulate>),
    Completions(crate::completions::Completions),
}

#[derive(Args)]
pub struct Output {
    /// Write to this file, in the format of its extension
    #[arg(short = 'o', long = "output", value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub path: PathBuf,
}

#[derive(Args)]
pub struct Init {
    /// The folder to make
    pub project: PathBuf,
    /// The rows to choose from: a table (CSV, Excel, Parquet, JSON Lines, RIS, LIBSVM, .npy) or a folder of images. Filled cells of NAME are answers
    #[arg(long, value_name = "FILE", required_unless_present_any = ["inputs", "stream"], conflicts_with_all = ["inputs", "stream"])]
    pub pool: Option<PathBuf>,
    /// In place of a pool, one for each dimension: x=0..1, rate=log:1e-5..1, n=int:1..9, heat=20..80:5 or solvent=a,b
    #[arg(long = "input", value_name = "NAME=VALUES")]
    pub inputs: Vec<String>,
    #[command(flatten)]
    pub source: crate::stream::Source,
    #[command(flatten)]
    pub goal: Goal,
    /// A further output, which is recorded and may be constrained (repeatable)
    #[arg(long = "output", value_name = "NAME")]
    pub outputs: Vec<String>,
    /// How questions are chosen
    #[arg(long, default_value = "auto")]
    pub strategy: String,
    #[command(flatten)]
    pub stop: StopRules,
    #[command(flatten)]
    pub finish: crate::finish::Finish,
}

#[derive(Args)]
pub struct RunArguments {
    /// The project's folder
    pub project: PathBuf,
    /// The most runs, or the most cost if answers have costs. It counts the project's earlier runs, and failed ones
    #[arg(long, value_name = "N")]
    pub budget: Option<f64>,
    /// Start no run after this long, such as 8h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub max_time: Option<Duration>,
    #[command(flatten)]
    pub stop: StopRules,
    /// Runs at once
    #[arg(short, long, value_name = "N", default_value = "1")]
    pub jobs: NonZeroUsize,
    /// A run that takes longer, such as 90m, is ended with all that it started, and has failed
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// How often to try a failed run again
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub retries: usize,
    /// Start with the rows that failed before
    #[arg(long)]
    pub retry_failed: bool,
    /// Copy this file into each run's folder with {column} filled in; as an argument, it means the copy (repeatable)
    #[arg(long = "template", value_name = "FILE")]
    pub templates: Vec<PathBuf>,
    /// Start the command in the run's folder
    #[arg(long)]
    pub in_folder: bool,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Ask {
    /// The project's folder
    pub project: PathBuf,
    /// How many questions
    #[arg(short = 'n', long, value_name = "N", default_value = "10")]
    pub count: NonZeroUsize,
    /// Rows of your own choosing to ask first; they count toward N
    #[arg(long, value_name = "ID,...", value_delimiter = ',', allow_negative_numbers = true)]
    pub include: Vec<String>,
    /// Ask first about the rows that have these words, to find the first examples
    #[arg(long, value_name = "WORDS", conflicts_with = "include")]
    pub search: Option<String>,
    /// List the open questions again, and ask nothing new
    #[arg(long, conflicts_with_all = ["count", "include", "search"])]
    pub pending: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Simulate {
    /// A table in which NAME is filled in
    pub file: PathBuf,
    #[command(flatten)]
    pub goal: Goal,
    #[command(flatten)]
    pub source: crate::stream::Source,
    /// A strategy to compare with random (repeatable)
    #[arg(long = "strategy", value_name = "STRATEGY", default_value = "auto")]
    pub strategies: Vec<String>,
    /// The share of the rows held out for testing [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    pub test: Option<f64>,
    /// Random rows answered before the first round [default: one batch, and at least 10]
    #[arg(long, value_name = "N")]
    pub initial: Option<usize>,
    /// Answers in each round [default: a round number that gives 40 to 100 rounds]
    #[arg(long, value_name = "N")]
    pub batch: Option<usize>,
    /// Answers in all, the initial ones included [default: the whole pool]
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
    /// How many splits to average over, counting up from --seed [default: 5]
    #[arg(long, value_name = "N")]
    pub seeds: Option<usize>,
    /// Do not run random for comparison
    #[arg(long)]
    pub no_baseline: bool,
    /// Print JSON in place of the table and the plot
    #[arg(long)]
    pub json: bool,
    /// Also write the curves to this file, as a table or as an .html report; - prints them alone, as CSV
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// Seconds, or a time with its units.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero());
    time.ok_or_else(|| "write a time such as 90, 90s, 15m, 2h or 1d".into())
}
