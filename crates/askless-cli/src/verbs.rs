//! The verbs that work on a project: each calls the learner and reports what happened.

use std::path::Path;

use askless::wording::{aligned, counted, grouped, listed};
use askless::{Error, Files, Learner, Reading, Role, Settings, Status, Table, Told};

use crate::arguments::{Ask, Init};
use crate::output::{Failure, Outcome, print, print_json, say, say_notes};
use crate::upkeep::salvage;

/// With more columns than this, like ones share a line.
const MOST_LINES: usize = 40;

pub fn init(arguments: Init, files: Files) -> Outcome {
    let mut settings = arguments.goal.into_settings(files)?;
    settings.inputs = arguments.inputs.iter().map(|input| input.parse()).collect::<Result<_, _>>()?;
    (settings.stream, settings.share) = (arguments.source.stream, arguments.source.share);
    settings.output = arguments.outputs;
    settings.strategy = arguments.strategy.as_str().into();
    settings.stop = arguments.stop.into_rules()?;
    arguments.finish.add_to(&mut settings, files)?;
    settings.scratch = Some(arguments.project.clone());
    let pool = arguments.pool.map(|pool| read(files, &settings, &pool)).transpose()?;
    let mut learner = Learner::init(&arguments.project, pool.as_ref(), settings)?;
    say_notes(learner.notes());
    if learner.settings().stream {
        crate::stream::welcome(&arguments.project, &learner);
        return Ok(());
    }

    let (project, status) = (arguments.project.display(), learner.counts()?);
    let (origin, change) = match &pool {
        Some(pool) => {
            (format!("{} of {}", counted(status.rows, "row"), pool.source()), "how a column is read")
        }
        None => (counted(status.inputs.len(), "input"), "a range or add an output"),
    };
    say(format_args!("Made {project} from {origin}.\n"));
    say(describe(&learner.columns()?, learner.settings(), &status));
    say(format_args!("To change {change}, edit {}.", arguments.project.join("askless.toml").display()));
    say(format_args!("Next: askless label {project}"));
    say(format_args!("  or: askless ask {project} -o questions.csv"));
    if pool.is_none() {
        let holes: String =
            learner.settings().dimensions().iter().map(|input| format!(" {{{}}}", input.name)).collect();
        say(format_args!("  or: askless run {project} --budget 40 -- ./simulator{holes}"));
    }
    Ok(())
}

/// How each column was read.
fn describe(readings: &[Reading], settings: &Settings, status: &Status) -> String {
    let line = |name: &str, role: &str, detail: &str| vec![format!("  {name}"), role.into(), detail.into()];
    let id = match settings.id {
        Some(_) if readings.iter().any(|reading| reading.name == settings.id_column()) => "",
        Some(_) => "left out of the features",
        None if settings.inputs.is_empty() => "the row's position, from 0",
        None => "the question's number, from 0",
    };
    let mut lines = vec![line(settings.id_column(), "id", id)];
    if readings.len() <= MOST_LINES {
        lines.extend(
            readings.iter().map(|reading| line(&reading.name, &reading.role.to_string(), &reading.detail)),
        );
    } else {
        let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
        for reading in readings {
            let why = if matches!(reading.role, Role::Ignored | Role::Pixel) {
                reading.detail.as_str()
            } else {
                ""
            };
            groups
                .entry((reading.role == Role::Ignored, reading.role.to_string(), why))
                .or_default()
                .push(&reading.name);
        }
        lines.extend(groups.into_iter().map(|((_, role, why), names)| {
            let why = if why.is_empty() { String::new() } else { format!("{why}: ") };
            line(&counted(names.len(), "column"), &role, &format!("{why}{}", listed(names)))
        }));
    }
    let classes =
        listed(status.classes.iter().map(|class| format!("{} ({})", class.name, grouped(class.answered))));
    let given = |answered: usize, which: &str| match answered {
        0 => "none given yet".into(),
        answered => format!("{} already given{which}", grouped(answered)),
    };
    lines.extend(
        settings
            .classify
            .iter()
            .map(|name| line(name, "answer", &given(status.answered, &format!(": {classes}")))),
    );
    lines.extend(
        status.outputs.iter().map(|output| line(&output.name, "answer", &given(output.answered, ""))),
    );
    aligned(&lines)
}

pub fn ask(arguments: &Ask, files: Files) -> Outcome {
    let (mut learner, output) = (Learner::open(&arguments.project)?, &arguments.output.path);
    learner.check_sheet_path(output)?;
    let questions = if arguments.pending {
        learner.pending()?
    } else if let Some(words) = &arguments.search {
        learner.ask_matching(arguments.count.get(), words)?
    } else {
        learner.ask_including(arguments.count.get(), &borrowed(&arguments.include))?
    };
    say_notes(learner.notes());
    let project = arguments.project.display();
    learner.sheet(&questions).and_then(|sheet| files.write(&sheet, output)).map_err(|error| {
        Failure::from(error)
            .advise(format!("the questions are pending; `askless ask {project} --pending` writes them again"))
    })?;
    if output != "-" && !questions.is_empty() {
        let (count, output, names) =
            (counted(questions.len(), "question"), output.display(), learner.settings().outputs());
        let columns = format!("column{} {}", if names.len() == 1 { "" } else { "s" }, listed(names));
        say(format_args!(
            "Wrote {count} to {output}. Fill in the {columns}, then: askless tell {project} {output}"
        ));
    }
    Ok(())
}

pub fn tell(project: &Path, file: &Path, files: Files) -> Outcome {
    let mut learner = Learner::open(project)?;
    let answers =
        read(files, learner.settings(), file).map_err(|failure| failure.advise("nothing was recorded"))?;
    let told = learner.tell_table(&answers).map_err(|error| refusal(error, "tell"))?;
    say_notes(learner.notes());
    for correction in &told.corrections {
        let output = correction.output.as_ref().map_or(String::new(), |name| format!("{name} of "));
        say(format_args!(
            "Corrected {output}row {}: {} -> {}",
            correction.id, correction.old, correction.new
        ));
    }
    if let (Some(first), Some(last)) = (told.new_points.first(), told.new_points.last()) {
        let replicates = match told.replicates {
            0 => String::new(),
            count => format!(", with {}", counted(count, "replicate")),
        };
        let points = counted(told.new_points.len(), "new point");
        say(format_args!("Numbered {points}{}{replicates}.", numbers(*first..last + 1)));
    }
    if !told.new_classes.is_empty() {
        let heading = match told.new_classes.len() {
            _ if !learner.settings().classes.is_empty() => "First answers for",
            1 => "New class",
            _ => "New classes",
        };
        say(format_args!("{heading}: {}", listed(&told.new_classes)));
    }
    say(format_args!("Recorded {}. {}", account(&told), standing(&mut learner)));
    Ok(())
}

fn account(told: &Told) -> String {
    let mut parts = vec![counted(told.answered, "answer")];
    if !told.corrections.is_empty() {
        parts.push(counted(told.corrections.len(), "correction"));
    }
    let others = [
        (told.skipped, "skipped"),
        (told.failed, "failed"),
        (told.unchanged, "unchanged"),
        (told.empty, "empty"),
    ];
    parts.extend(
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("{} {word}", grouped(*count))),
    );
    parts.join(", ")
}

pub fn status(project: &Path, json: bool, test: Option<&Path>, files: Files) -> Outcome {
    let mut learner = Learner::open(project)?;
    if let Some(file) = test {
        learner.use_test(&read(files, learner.settings(), file)?)?;
        say_notes(learner.notes());
    }
    let status = learner.status()?;
    say_notes(learner.notes());
    if json { print_json(&status) } else { print(status) }
}

pub fn predict(project: &Path, file: &Path, output: &Path, files: Files) -> Outcome {
    let mut learner = Learner::open(project)?;
    learner.check_sheet_path(output)?;
    let rows = read(files, learner.settings(), file)?;
    let table = learner.predict_table(&rows)?;
    say_notes(learner.notes());
    write(files, &table, output)
}

pub fn export(project: &Path, fill: bool, output: &Path, files: Files) -> Outcome {
    let mut learner = match Learner::open(project) {
        Err(error) if !fill => return salvage(project, error, output, files),
        learner => learner?,
    };
    learner.check_sheet_path(output)?;
    let table = match if fill { learner.export_filled() } else { learner.export() } {
        Err(error) if !fill => return salvage(project, error, output, files),
        table => table?,
    };
    say_notes(learner.notes());
    if learner.is_sharded() {
        say(
            "These are the rows that have been asked or told. Exporting every row of the shards needs a cluster.",
        );
    }
    learner.certificate().iter().for_each(|certificate| say(&certificate.sentence));
    write(files, &table, output)
}

pub fn add(project: &Path, file: &Path, files: Files) -> Outcome {
    let mut learner = Learner::open(project)?;
    let rows = read(files, learner.settings(), file)?;
    let added = learner.add(&rows).map_err(|error| refusal(error, "add"))?;
    say_notes(learner.notes());
    let (count, answers) = (counted(added.positions.len(), "row"), counted(added.answered, "answer"));
    let numbers = if learner.settings().id.is_none() { numbers(added.positions) } else { String::new() };
    say(format_args!("Added {count}{numbers}, with {answers}. {}", standing(&mut learner)));
    Ok(())
}

/// The ids that new rows were given.
fn numbers(rows: std::ops::Range<usize>) -> String {
    match rows.len() {
        0 => String::new(),
        1 => format!(" (row_id {})", rows.start),
        _ => format!(" (row_id {} to {})", rows.start, rows.end - 1),
    }
}

pub fn undo(project: &Path) -> Outcome {
    let mut learner = Learner::open(project)?;
    let undone = learner.undo()?;
    let what = match undone.rows {
        0 => undone.source,
        rows => format!("{} told from {}", counted(rows, "row"), undone.source),
    };
    say(format_args!("Took back {what}. {}", standing(&mut learner)));
    Ok(())
}

pub fn cancel(project: &Path, ids: &[String]) -> Outcome {
    let mut learner = Learner::open(project)?;
    let cancelled = if ids.is_empty() { learner.cancel() } else { learner.cancel_only(&borrowed(ids)) }?;
    say(format_args!("Cancelled {}. {}", counted(cancelled, "question"), standing(&mut learner)));
    Ok(())
}

/// Reads a table and prints what the reader decided about it.
pub fn read(files: Files, settings: &Settings, file: &Path) -> Outcome<Table> {
    let table = files.read(file, Some(settings))?;
    say_notes(table.notes());
    Ok(table)
}

/// Writes a table and, unless that is to standard output, says so.
pub fn write(files: Files, table: &Table, output: &Path) -> Outcome {
    files.write(table, output)?;
    if output != "-" {
        say(format_args!("Wrote {} to {}.", counted(table.rows(), "row"), output.display()));
    }
    Ok(())
}

/// The counts after a change. The change is already safe, so a failure to count is not reported as its failure.
pub fn standing(learner: &mut Learner) -> String {
    let sentence = |status: Status| {
        let (answered, pending) = (grouped(status.answered), grouped(status.pending));
        let rows = if status.inputs.is_empty() && status.stream.is_none() {
            format!(" of {}", grouped(status.rows))
        } else {
            String::new()
        };
        format!("Now {answered}{rows} answered, {pending} pending.")
    };
    learner.counts().map(sentence).unwrap_or_default()
}

fn refusal(error: Error, verb: &str) -> Failure {
    let remedy =
        if matches!(error, Error::Log { .. } | Error::File { .. }) { "" } else { "fix the file and " };
    Failure::from(error).advise(format!("nothing was recorded; {remedy}run `askless {verb}` again"))
}

fn borrowed(ids: &[String]) -> Vec<&str> {
    ids.iter().map(String::as_str).collect()
}
