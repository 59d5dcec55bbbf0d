//! The verb `review`.

use std::path::PathBuf;

use askless::wording::counted;
use askless::{Files, Learner};
use clap::Args;

use crate::arguments::Output;
use crate::output::{Outcome, say, say_notes};

#[derive(Args)]
#[command(after_help = "\
Nothing is changed. Check each row, edit its answer where it is wrong, and tell the file.")]
pub struct Review {
    /// The project's folder
    project: PathBuf,
    /// How many [default: every probable mistake, or 10 outliers]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// Write the rows that are farthest from all others, answered or not
    #[arg(long)]
    outliers: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(Review { project, count, outliers, output }: &Review, files: Files) -> Outcome {
    let mut learner = Learner::open(project)?;
    learner.check_sheet_path(&output.path)?;
    if *outliers {
        let found = learner.outliers(*count)?;
        say_notes(learner.notes());
        return Ok(files.write(&learner.outlier_sheet(&found)?, &output.path)?);
    }
    let review = learner.review(*count)?;
    say_notes(learner.notes());
    files.write(&learner.review_sheet(&review)?, &output.path)?;
    if review.doubts.is_empty() && count.is_none() {
        say("No answer looks like a mistake. With -n, the most doubtful are written all the same.");
    } else if output.path != *"-" {
        let (answers, path) = (counted(review.doubts.len(), "doubtful answer"), output.path.display());
        say(format_args!(
            "Wrote {answers} to {path}. Edit those that are wrong, then: askless tell {} {path}",
            project.display()
        ));
    }
    review.groups.iter().for_each(|group| say(&group.sentence));
    Ok(())
}
