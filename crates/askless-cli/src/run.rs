//! The verb `run`.

use std::time::Duration;

use askless::wording::{percent, rounded};
use askless::{Command, Ending, Error, Learner, Run, RunProgress};
use indicatif::ProgressBar;

use crate::arguments::RunArguments;
use crate::output::{FAILED, Failure, Outcome, progress_bar, say, say_notes};

/// The bar's length, since a budget of cost need not be whole.
const STEPS: u64 = 1000;

pub fn run(arguments: RunArguments) -> Outcome {
    let mut learner = Learner::open(&arguments.project)?;
    let mut run = Run::default();
    (run.budget, run.max_time) = (arguments.budget, arguments.max_time);
    (run.jobs, run.retries, run.retry_failed) = (arguments.jobs, arguments.retries, arguments.retry_failed);
    run.stop = arguments.stop.into_rules()?;
    let mut command = Command::new(arguments.command);
    (command.templates, command.in_folder, command.timeout) =
        (arguments.templates, arguments.in_folder, arguments.timeout);

    #[cfg(unix)]
    raise_on_ctrl_c(learner.interrupt());
    let bar = progress_bar(if run.budget.is_some() {
        "{bar:30} {msg}, {elapsed}"
    } else {
        "{spinner} {msg}, {elapsed}"
    });
    bar.set_length(STEPS);
    bar.enable_steady_tick(Duration::from_millis(200));
    let mut shown = RunProgress::default();
    let outcome = learner.run_command(&run, &command, |progress| show(&bar, progress, &mut shown));
    drop(bar);
    say_notes(learner.notes());

    let progress = outcome.map_err(|error| match error {
        Error::Method(askless::core::Error::Interrupted) => {
            Failure::new(FAILED, format!("interrupted after {shown}"))
                .advise("every finished run is recorded; the same command carries on from here")
        }
        Error::RunsFail { .. } => Failure::from(error).advise(
            "they have spent budget; once the command is mended, --retry-failed runs their rows again",
        ),
        _ => error.into(),
    })?;
    let ending = progress.ending.map_or(String::new(), |ending| format!(", because {ending}"));
    say(format_args!("Stopped{ending}: {progress}."));
    if progress.runs == 0 && progress.ending == Some(Ending::Budget) {
        say("The budget counts every run of the project. To go on, raise it.");
    }
    if learner.settings().classify.is_none() {
        say_results(&mut learner);
    }
    Ok(())
}

fn say_results(learner: &mut Learner) {
    // The runs are safe, so a model that cannot be fitted is for `status` to report.
    let Ok(status) = learner.status() else { return };
    status
        .best
        .inspect(|best| say(format_args!("The best so far: {best}. `askless best` gives the details.")));
    for output in status.outputs {
        if let Some(error) = output.error.filter(|_| ["regress", "threshold"].contains(&output.goal)) {
            let (name, size, share) = (output.name, rounded(error.estimate), percent(error.relative));
            say(format_args!("The error of {name} is about {size}, {share} of its standard deviation."));
        }
    }
}

/// Without this, Ctrl-C still loses nothing: it only ends the program without a word.
#[cfg(unix)]
fn raise_on_ctrl_c(interrupt: askless::Interrupt) {
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGINT]) {
        let _ = std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| interrupt.raise()));
    }
}

/// Moves the bar, and reports a failure that is new. With no terminal, a line at each tenth stands in for the bar.
fn show(bar: &ProgressBar, progress: &RunProgress, shown: &mut RunProgress) {
    if let Some(failure) = progress.last_failure.as_ref().filter(|_| progress.failed > shown.failed) {
        // The first line gives the cause, and the last is the last that the command said.
        let mut lines = failure.lines();
        let ends: Vec<&str> = lines.next().into_iter().chain(lines.next_back()).collect();
        bar.suspend(|| say(format_args!("Failed: {}", ends.join("\n"))));
    }
    let position = |progress: &RunProgress| match progress.budget {
        Some(budget) => (progress.spent / budget * STEPS as f64) as u64,
        None => 10 * progress.runs as u64,
    };
    if bar.is_hidden() && progress.runs > shown.runs && position(progress) / 100 > position(shown) / 100 {
        say(progress);
    }
    bar.set_position(position(progress));
    bar.set_message(progress.to_string());
    shown.clone_from(progress);
}
