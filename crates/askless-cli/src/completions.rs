//! The verb `completions`.

use std::collections::BTreeSet;

use askless::catalogue::{self, Entry};
use clap::builder::PossibleValuesParser;
use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;

use crate::output::{Outcome, print};

/// Print a script by which a shell completes verbs, flags, models and strategies
#[derive(Args)]
#[command(after_help = "\
To load it in every new shell, add the line to that shell's file:
  ~/.bashrc                    eval \"$(askless completions bash)\"
  ~/.zshrc, after compinit     eval \"$(askless completions zsh)\"
  ~/.config/fish/config.fish   askless completions fish | source
  PowerShell's $PROFILE        askless completions powershell | Out-String | Invoke-Expression")]
pub struct Completions {
    /// The shell that will run the script
    shell: Shell,
}

pub fn run(arguments: &Completions) -> Outcome {
    let mut command = crate::Arguments::command().mut_subcommands(offer_methods);
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "askless", &mut script);
    print(String::from_utf8_lossy(&script))
}

/// The parser takes any text for a method, since settings may follow its name. A shell is offered the names.
fn offer_methods(verb: Command) -> Command {
    verb.mut_args(|flag| match flag.get_long() {
        Some("model") => flag.value_parser(names(
            catalogue::models().chain(catalogue::version_spaces()).chain(catalogue::regression_models()),
        )),
        Some("strategy") => flag.value_parser(names(
            (catalogue::scores().chain(catalogue::batchers()))
                .chain(catalogue::regression_strategies())
                .chain(catalogue::gates()),
        )),
        _ => flag,
    })
}

fn names(entries: impl Iterator<Item = Entry>) -> PossibleValuesParser {
    PossibleValuesParser::new(entries.map(|entry| entry.name).collect::<BTreeSet<_>>())
}
