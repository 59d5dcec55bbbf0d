//! The verb `simulate`.

use std::path::Path;

use askless::{Error, Files, Report, Simulation};

use crate::arguments::Simulate;
use crate::output::{Failure, Outcome, WRONG_USAGE, print, print_json, progress_bar, say_notes};
use crate::stream::Source;
use crate::{plot, verbs};

pub fn run(arguments: Simulate, files: Files) -> Outcome {
    let mut simulation = Simulation::new(arguments.goal.into_settings(files)?);
    // A share alone is enough to say that the rows are a stream.
    let Source { stream, share } = arguments.source;
    (simulation.settings.stream, simulation.settings.share) = (stream || share.is_some(), share);
    if simulation.settings.stream && arguments.test.is_some() {
        return Err(Failure::new(
            WRONG_USAGE,
            "--test: it does not go with a stream, whose every row is tested",
        ));
    }
    simulation.strategies = arguments.strategies.iter().map(|name| name.as_str().into()).collect();
    simulation.baseline = !arguments.no_baseline;
    simulation.test = arguments.test.unwrap_or(simulation.test);
    simulation.seeds = arguments.seeds.unwrap_or(simulation.seeds);
    (simulation.initial, simulation.batch, simulation.budget) =
        (arguments.initial, arguments.batch, arguments.budget);

    let output = arguments.output.as_deref();
    let csv_alone = output == Some(Path::new("-"));
    if csv_alone && arguments.json {
        return Err(Failure::new(WRONG_USAGE, "--json and -o - both want standard output; choose one"));
    }
    let (page, output) =
        (output.filter(|path| Report::suits(path)), output.filter(|path| !Report::suits(path)));
    output.map_or(Ok(()), askless::data::check_output).map_err(Error::from)?;
    let table = verbs::read(files, &simulation.settings, &arguments.file)?;

    let bar = progress_bar("{bar:40} {pos}/{len} rounds, {elapsed}");
    let curves = askless::simulate(&table, &simulation, |done, total| {
        if done == 1 {
            bar.set_length(total as u64);
        }
        bar.inc(1);
    });
    drop(bar);
    let curves = curves?;

    say_notes(&curves.notes);
    if let Some(page) = page {
        curves.report().write(page)?;
    }
    if let Some(output) = output {
        files.write(&curves.table()?, output)?;
    }
    match (arguments.json, csv_alone) {
        (true, _) => print_json(&curves),
        (false, false) => print(format_args!("{curves}\n{}", plot::draw(&curves))),
        (false, true) => Ok(()),
    }
}
