//! The verb `report`.

use std::path::{Path, PathBuf};

use askless::Learner;

use crate::output::{Outcome, print, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder
    project: PathBuf,
    /// Write to this .html file, or - for standard output [default: report.html in the project's folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { project, output }: Arguments) -> Outcome {
    let report = Learner::open(&project)?.report()?;
    let output = output.unwrap_or_else(|| project.join("report.html"));
    if output == Path::new("-") {
        return print(report.html);
    }
    report.write(&output)?;
    say(format_args!("Wrote {}.", output.display()));
    Ok(())
}
