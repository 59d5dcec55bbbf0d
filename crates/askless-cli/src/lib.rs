//! The `askless` command: arguments and printing. It is a library so that the Python package can ship it.

mod arguments;
mod best;
mod completions;
mod finish;
mod goal;
mod label;
mod output;
mod plot;
mod progress;
mod report;
mod review;
mod run;
mod simulate;
mod stream;
mod terminal;
mod upkeep;
mod verbs;

use std::ffi::OsString;

use askless::Files;
use clap::Parser;

use arguments::{Arguments, Verb};
use output::Outcome;

/// Runs the command line `arguments`, the first of which is the program's name, and returns the exit
/// status: 0 done, 1 failed, 2 wrong usage.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(help_or_error) => {
            let _ = help_or_error.print();
            return if help_or_error.use_stderr() { output::WRONG_USAGE } else { output::DONE };
        }
    };
    askless::set_threads(arguments.threads);
    progress::show_tasks();
    dispatch(arguments.verb, Files { verbatim: arguments.verbatim })
        .map_or_else(output::Failure::report, |()| output::DONE)
}

fn dispatch(verb: Verb, files: Files) -> Outcome {
    match verb {
        Verb::Init(init) => verbs::init(*init, files),
        Verb::Ask(ask) => verbs::ask(&ask, files),
        Verb::Tell { project, file } => verbs::tell(&project, &file, files),
        Verb::Label(label) => label::label(&label),
        Verb::Demo(demo) => label::demo(&demo),
        Verb::Rename { project, old, new } => label::rename(&project, &old, &new),
        Verb::Run(run) => run::run(*run),
        Verb::Stream(stream) => stream::run(stream, files),
        Verb::Status { project, json, test } => verbs::status(&project, json, test.as_deref(), files),
        Verb::Review(review) => review::run(&review, files),
        Verb::Best(best) => best::run(&best, files),
        Verb::Predict { project, file, output } => verbs::predict(&project, &file, &output.path, files),
        Verb::Export { project, fill, output } => verbs::export(&project, fill, &output.path, files),
        Verb::Report(report) => report::run(report),
        Verb::Add { project, file } => verbs::add(&project, &file, files),
        Verb::Undo { project } => verbs::undo(&project),
        Verb::Cancel { project, ids } => verbs::cancel(&project, &ids),
        Verb::Check(check) => upkeep::check(&check),
        Verb::Backup(backup) => upkeep::backup(&backup),
        Verb::Simulate(simulate) => simulate::run(*simulate, files),
        Verb::Completions(completions) => completions::run(&completions),
    }
}
