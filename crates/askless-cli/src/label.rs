//! The verbs `label`, `demo` and `rename`.

use std::io::IsTerminal;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askless::Learner;
use askless::desk::{Sharing, login_name};
use askless::wording::counted;
use askless_web::{Options, Server};
use clap::Args;

use crate::arguments::duration;
use crate::output::{FAILED, Failure, Outcome, print, say, say_notes};
use crate::terminal;
use crate::verbs::standing;

#[derive(Args)]
pub struct Label {
    /// The project's folder
    project: PathBuf,
    /// Ask at the prompt, in place of the page
    #[arg(long, conflicts_with_all = ["host", "port", "allowed_hosts", "no_open"])]
    terminal: bool,
    /// Your name as a labeller [default: your login name]
    #[arg(long)]
    name: Option<String>,
    /// The share of answers that a second labeller gives too, to measure agreement
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    overlap: f64,
    /// How long a question stays with a labeller who does nothing [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    lease: Option<Duration>,
    #[command(flatten)]
    serving: Serving,
}

#[derive(Args)]
pub struct Demo {
    /// Decides which images are asked
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    serving: Serving,
}

#[derive(Args)]
struct Serving {
    /// The address to listen on; 0.0.0.0 lets other machines connect [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    host: Option<IpAddr>,
    /// The port, or 0 for any [default: the first free one from 8420]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// A name by which browsers may call this machine, beside localhost (repeatable)
    #[arg(long = "allow-host", value_name = "NAME")]
    allowed_hosts: Vec<String>,
    /// Print the link, and do not open a browser
    #[arg(long)]
    no_open: bool,
}

pub fn label(arguments: &Label) -> Outcome {
    let mut learner = Learner::open(&arguments.project)?;
    let mut sharing = Sharing::default();
    (sharing.overlap, sharing.lease) = (arguments.overlap, arguments.lease.unwrap_or(sharing.lease));
    let desk = learner.desk(sharing)?;
    say_notes(learner.notes());
    let name = arguments.name.clone().or_else(login_name);
    if arguments.terminal {
        terminal::label(&desk, name.as_deref().unwrap_or("labeller"))?;
    } else {
        let server = Server::start(desk, &arguments.serving.options())?;
        say(format_args!(
            "Labelling {}. Whoever has this link can read its rows and answer:",
            arguments.project.display()
        ));
        arguments.serving.attend(&server, name.as_deref())?;
    }
    say(format_args!("\nStopped. {}", standing(&mut learner)));
    Ok(())
}

pub fn demo(arguments: &Demo) -> Outcome {
    let server = Server::demo(arguments.seed, &arguments.serving.options())?;
    say("ONE against SEVEN: label a few handwritten digits, and askless labels the rest.");
    arguments.serving.attend(&server, None)?;
    say("\nFor your own rows: askless init PROJECT --pool FILE --classify NAME, then askless label PROJECT");
    Ok(())
}

pub fn rename(project: &Path, old: &str, new: &str) -> Outcome {
    let answers = counted(Learner::open(project)?.rename_class(old, new)?, "answer");
    say(format_args!("Changed {old} to {new} in {answers}. `askless undo` takes this back."));
    Ok(())
}

impl Serving {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.host, options.port) = (self.host.unwrap_or(options.host), self.port);
        options.allowed_hosts.clone_from(&self.allowed_hosts);
        options
    }

    /// Prints the link, opens it for a person, and waits for Ctrl-C.
    fn attend(&self, server: &Server, name: Option<&str>) -> Outcome {
        print(format_args!("{}\n", server.link()))?;
        let address = server.address().ip();
        if address.is_unspecified() {
            say("On another machine, put this machine's address in the link.");
        }
        if !address.is_loopback() {
            say("The connection is not encrypted. Beyond a network that you trust, use an SSH tunnel.");
        }
        if !self.no_open && std::io::stderr().is_terminal() {
            // Without a browser, the printed link is all that is needed.
            let _ = open::that_detached(name.map_or_else(|| server.link(), |name| server.link_for(name)));
        }
        say("Press Ctrl-C to stop.");
        server.wait_for_ctrl_c();
        Ok(())
    }
}

impl From<askless_web::Error> for Failure {
    fn from(error: askless_web::Error) -> Self {
        match error {
            askless_web::Error::Project(error) => error.into(),
            askless_web::Error::Listen { .. } => {
                Self::new(FAILED, error).advise("choose another --port or --host")
            }
            _ => Self::new(FAILED, error),
        }
    }
}
