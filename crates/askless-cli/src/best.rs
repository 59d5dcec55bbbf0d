//! The verb `best`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use askless::{Files, Learner};
use clap::Args;

use crate::arguments::Output;
use crate::output::{Outcome, print_json, say, say_notes};

#[derive(Args)]
pub struct Best {
    /// The project's folder
    project: PathBuf,
    /// How many results, the best first; a Pareto front is written whole [default: 1, or 20 likely hits]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// Write what the model predicts to be best, tried or not, in place of what was observed
    #[arg(long)]
    predicted: bool,
    /// With --find, write every hit found so far in place of the likeliest rows that have no answer
    #[arg(long, conflicts_with = "predicted")]
    observed: bool,
    /// Print both as JSON, with the front's uncertainty and each record on the way
    #[arg(long, conflicts_with_all = ["predicted", "observed", "path"])]
    json: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Best, files: Files) -> Outcome {
    let mut learner = Learner::open(&arguments.project)?;
    learner.check_sheet_path(&arguments.output.path)?;
    let best = learner.best(arguments.count.map(NonZeroUsize::get))?;
    say_notes(learner.notes());
    if arguments.json {
        return print_json(&best);
    }
    let ranking = best.ranking((arguments.predicted || arguments.observed).then_some(arguments.predicted));
    files.write(&ranking.table, &arguments.output.path)?;
    say(best.to_string().trim_end());
    if arguments.predicted && best.find.is_none() && ranking.results.is_empty() {
        say("The model needs more answers before it can predict a feasible best.");
    }
    Ok(())
}
