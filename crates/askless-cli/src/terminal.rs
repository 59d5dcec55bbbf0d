//! `label --terminal`: the desk at a prompt.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use askless::Desk;
use askless::desk::{Answer, Card, Choice, Effect, Field, Hand, Overview, Verdict};
use askless::wording::{counted, grouped, listed, percent};
use console::style;

use crate::output::{FAILED, Failure, Outcome, print, say};

const PATIENCE: Duration = Duration::from_secs(20);

const HELP: &str = "\
Type an answer and Enter: a number, or a class's key, its name or a part of it. +NAME is a new class.
/skip  /undo  /note TEXT  /failed  /classes  /status  /help  /quit, or their first letters";

/// What a line at the prompt asks for.
enum Next {
    Question,
    Again,
    Quit,
}

struct Prompt<'a> {
    desk: &'a Desk,
    labeller: &'a str,
    /// A person can correct a mistake. A script's next line would answer the wrong row, so its mistakes end it.
    is_person: bool,
}

pub fn label(desk: &Desk, labeller: &str) -> Outcome {
    say(style(HELP).for_stderr().dim());
    let outcome = Prompt { desk, labeller, is_person: io::stdin().is_terminal() }.run();
    outcome.and(desk.leave(labeller).map_err(Into::into))
}

impl Prompt<'_> {
    fn run(&self) -> Outcome {
        loop {
            // Any question in hand is shown at once; the model has until it is answered to choose the next.
            let mut hand = self.desk.take(self.labeller, None, Duration::ZERO)?;
            while hand.cards.is_empty() && hand.choosing {
                hand = self.desk.take(self.labeller, None, PATIENCE)?;
            }
            let overview = self.desk.overview(None, Duration::ZERO)?;
            let Some(card) = hand.cards.first() else { return print(ending(&hand, &overview)) };
            print(question(card, &overview))?;
            loop {
                match self.reply(card, &overview) {
                    Ok(Next::Question) => break,
                    Ok(Next::Again) => {}
                    Ok(Next::Quit) => return Ok(()),
                    Err(failure) if self.is_person && io::stdout().is_terminal() => drop(failure.report()),
                    Err(failure) => return Err(failure),
                }
            }
        }
    }

    fn reply(&self, card: &Card, overview: &Overview) -> Outcome<Next> {
        let mut numbers = BTreeMap::new();
        for output in &overview.outputs {
            let Some(line) = read(output)? else { return Ok(Next::Quit) };
            match (line.strip_prefix('/'), &overview.classes) {
                (Some(command), _) => return self.obey(command, card, overview),
                _ if line.is_empty() => {}
                (None, Some(classes)) => {
                    return self.answer(card, Verdict::Class(self.class(&line, classes)?));
                }
                (None, None) => {
                    let number = line
                        .parse()
                        .map_err(|_| Failure::new(FAILED, format!("{line:?} is not a number")))?;
                    numbers.insert(output.clone(), number);
                }
            }
        }
        if numbers.is_empty() { Ok(Next::Again) } else { self.answer(card, Verdict::Numbers(numbers)) }
    }

    /// The class that a line means. A person's slip of the finger must not become a new one.
    fn class(&self, line: &str, classes: &[Choice]) -> Outcome<String> {
        let text = line.to_lowercase();
        let is_named = classes.iter().any(|class| class.name.to_lowercase() == text);
        let by_key = classes.iter().find(|class| class.key.is_some() && class.key == text.parse().ok());
        let like: Vec<&str> = classes
            .iter()
            .map(|class| class.name.as_str())
            .filter(|name| name.to_lowercase().contains(&text))
            .collect();
        match (line.strip_prefix('+'), by_key, like.as_slice()) {
            _ if is_named => Ok(line.into()),
            (Some(new), ..) => Ok(new.into()),
            (_, Some(class), _) => Ok(class.name.clone()),
            _ if !self.is_person || classes.len() < 2 => Ok(line.into()),
            (_, _, [only]) => Ok((*only).into()),
            (_, _, []) => {
                Err(Failure::new(FAILED, format!("no class is like {line:?}; for a new one, type +{line}")))
            }
            (_, _, several) => {
                Err(Failure::new(FAILED, format!("that could be {}", plain(&listed(several)))))
            }
        }
    }

    fn answer(&self, card: &Card, answer: Verdict) -> Outcome<Next> {
        let said = plain(&answer.to_string());
        let remark = match self.desk.answer(self.labeller, vec![Answer { id: card.id.clone(), answer }])?[..]
        {
            [Effect::SecondOpinion] => ", as a second opinion",
            _ => "",
        };
        print(format_args!("{}\n", style(format!("Recorded {said}{remark}.")).green()))
            .map(|()| Next::Question)
    }

    fn obey(&self, line: &str, card: &Card, overview: &Overview) -> Outcome<Next> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let commands = ["help", "skip", "undo", "note", "failed", "classes", "status", "quit"];
        let text = match commands.into_iter().find(|command| command.starts_with(word)) {
            Some("skip") => return self.answer(card, Verdict::Skipped),
            Some("failed") => return self.answer(card, Verdict::Failed),
            Some("quit") => return Ok(Next::Quit),
            Some("undo") => {
                let ids = plain(&listed(self.desk.undo(self.labeller)?));
                return print(format_args!("Took back row {ids}.\n")).map(|()| Next::Question);
            }
            Some("note") => self.desk.note(self.labeller, &card.id, rest).map(|()| "Noted.".into())?,
            Some("classes") => overview.classes.iter().flatten().map(choice).collect::<Vec<_>>().join("  "),
            Some("status") => plain(&self.desk.consult(askless::Learner::status)?.to_string()),
            _ => HELP.into(),
        };
        print(format_args!("{}\n", text.trim_end())).map(|()| Next::Again)
    }
}

/// The next line, or `None` at the end of the input.
fn read(prompt: &str) -> Outcome<Option<String>> {
    print(format_args!("{} ", style(format!("{}>", plain(prompt))).bold()))?;
    let mut line = Vec::new();
    let length = io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line).unwrap_or(0);
    let _ = io::stdout().flush();
    let line = String::from_utf8(line).map_err(|_| Failure::new(FAILED, "that line is not UTF-8"))?;
    Ok((length > 0).then(|| line.trim().into()))
}

fn question(card: &Card, overview: &Overview) -> String {
    let mut heading = format!("row {} · {} answered", plain(&card.id), grouped(overview.counts.answered));
    if let Some(accuracy) = overview.status.as_ref().and_then(|status| status.accuracy.as_ref()) {
        heading += &format!(" · accuracy about {:.0}%", 100.0 * accuracy.estimate);
    }
    let mut lines = vec![String::new(), style(heading).dim().to_string()];
    lines.extend(
        overview
            .failure
            .iter()
            .map(|cause| style(format!("The model fails: {}", plain(cause))).red().to_string()),
    );
    let width = card.fields.iter().map(|field| field.name.chars().count()).max().unwrap_or(0);
    let field = |field: &Field| format!("  {:width$}  {}", style(plain(&field.name)).cyan(), marked(field));
    lines.extend(card.fields.iter().map(field));
    lines.extend(
        (card.more_fields > 0).then(|| format!("  and {} more", counted(card.more_fields, "column"))),
    );
    lines.extend(card.notes.iter().map(|note| format!("  Your note: {}", plain(&note.text))));
    let guess = card
        .guesses
        .first()
        .map(|guess| format!("the model guesses {} ({})", guess.class, percent(guess.probability.into())));
    let remarks: Vec<String> = card.reason.iter().cloned().chain(guess).collect();
    lines.extend((!remarks.is_empty()).then(|| style(plain(&remarks.join("; "))).dim().to_string()));
    let keyed: Vec<String> =
        overview.classes.iter().flatten().filter(|class| class.key.is_some()).map(choice).collect();
    lines.extend((!keyed.is_empty()).then(|| keyed.join("  ")));
    lines.join("\n") + "\n"
}

fn choice(class: &Choice) -> String {
    let key = class.key.map(|key| format!("{} ", style(format!("[{key}]")).bold()));
    key.unwrap_or_default() + &plain(&class.name)
}

/// A cell, with the words that speak for the guess in bold and those against it underlined.
fn marked(field: &Field) -> String {
    let pieces = field.pieces.iter().map(|piece| match style(plain(&piece.text)) {
        text if piece.weight > 0.0 => text.bold().yellow().to_string(),
        text if piece.weight < 0.0 => text.underlined().to_string(),
        text => text.to_string(),
    });
    if field.pieces.is_empty() { plain(&field.value) } else { pieces.collect() }
}

fn ending(hand: &Hand, overview: &Overview) -> String {
    let status = overview.status.as_ref().unwrap_or(&overview.counts);
    let text = match (&overview.failure, hand.with_others) {
        _ if let Some(certificate) = &overview.counts.certificate => {
            format!("Finished. {}", certificate.sentence)
        }
        (Some(cause), _) => format!("The model fails: {cause}"),
        (None, 0) => status
            .ending
            .map_or("Nothing is left to ask.".into(), |ending| format!("Finished, because {ending}.")),
        (None, held) => format!("Other labellers hold the last {}.", counted(held, "question")),
    };
    format!("\n{}\n", plain(&text))
}

/// The user's text with nothing that a terminal would take for a command.
fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
