//! The verbs `check` and `backup`, and `export` from a damaged project.

use std::path::{Path, PathBuf};

use askless::wording::counted;
use askless::{Error, Files};
use clap::Args;

use crate::output::{FAILED, Failure, Outcome, print, print_json, say, say_notes};

#[derive(Args)]
pub struct Check {
    /// The project's folder
    project: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print only askless.toml as it was at the last change, which the log keeps
    #[arg(long, conflicts_with = "json")]
    settings: bool,
}

#[derive(Args)]
pub struct Backup {
    /// The project's folder
    project: PathBuf,
    /// The folder to make; if it exists, it must be empty
    destination: PathBuf,
}

pub fn check(arguments: &Check) -> Outcome {
    let checkup = askless::check(&arguments.project)?;
    if arguments.settings {
        return print(
            checkup.settings.ok_or_else(|| Failure::new(FAILED, "the log's settings cannot be read"))?,
        );
    }
    let printed = if arguments.json { print_json(&checkup) } else { print(&checkup) };
    match checkup.is_sound() {
        true => printed,
        false => Err(Failure::new(FAILED, format!("{} needs mending", arguments.project.display()))),
    }
}

pub fn backup(Backup { project, destination }: &Backup) -> Outcome {
    let copy = askless::backup(project, destination)?;
    let (project, destination) = (project.display(), destination.display());
    say(format_args!("Copied {project} to {destination}, with {}.", counted(copy.answered, "answer")));
    Ok(())
}

/// Writes what can be read of a project whose export failed with `error`. It fails if anything is missing.
pub fn salvage(project: &Path, error: Error, output: &Path, files: Files) -> Outcome {
    let is_damage = !matches!(error, Error::Log { .. });
    let Some(salvage) = is_damage.then(|| askless::salvage(project).ok()).flatten() else {
        return Err(error.into());
    };
    // An earlier export may be the only other copy of what has been lost.
    if output != "-" && output.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) {
        let advice =
            format!("the answers can still be exported, but to a new file, not over {}", output.display());
        return Err(Failure::from(error).advise(advice));
    }
    files.write(&salvage.table, output)?;
    if salvage.losses.is_empty() {
        say_notes(&[error.to_string(), "every row and answer was written, but no machine label".into()]);
        return Ok(());
    }
    let losses = salvage.losses.join("\n  ");
    Err(Failure::new(FAILED, format!("the project is damaged; all that can be read was written\n  {losses}")))
}
