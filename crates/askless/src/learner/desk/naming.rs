//! Adding, renaming and merging classes, and the key that stands for each.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::{Refusal, name};
use crate::classes::Speller;
use crate::learner::Learner;
use crate::project::{Act, Entry, Ledger};
use crate::replies::MOST_CLASSES;
use crate::{Find, Hit, Result, Settings};

/// The keys of classes, along the top two rows of a keyboard. With more classes than this, one searches.
const KEYS: &str = "1234567890qwertyuiop";
/// What a search offers for its misses, until one has been answered.
const OPPOSITES: [(&str, &str); 6] = [
    ("yes", "no"),
    ("true", "false"),
    ("1", "0"),
    ("include", "exclude"),
    ("relevant", "irrelevant"),
    ("active", "inactive"),
];

/// A class as labellers see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Choice {
    /// The class.
    pub name: String,
    /// The key that gives it. With more than twenty classes, none has one.
    pub key: Option<char>,
    /// Its answers.
    pub answered: usize,
}

impl Learner {
    /// Offers a class to labellers before it has an answer. Returns it as the project spells it.
    pub fn add_class(&mut self, class: &str) -> Result<String> {
        self.call(|Self { project, settings, .. }| {
            project.record(|ledger| {
                let offered = offered(settings, ledger);
                let new = spelled(settings, &offered, class)?;
                let entry = Entry::new(Act::Name { old: None, new: new.clone() }, Vec::new());
                Ok(((!offered.contains(&new.as_str())).then_some(entry), new))
            })
        })
    }

    /// Renames a class in every answer so far. If `new` is a class already, the two are merged.
    /// Returns how many answers it had. [`undo`](Self::undo) takes this back.
    pub fn rename_class(&mut self, old: &str, new: &str) -> Result<usize> {
        self.call(|Self { project, settings, .. }| {
            project.record(|ledger| {
                let mut others = offered(settings, ledger);
                let Some(old) = Speller::new(others.iter().copied()).class(old.trim()) else {
                    return Err(Refusal::unknown_class(old, &others).into());
                };
                let is_hit = settings.find.as_ref().is_some_and(|find| find.class_among([old]).is_some());
                if is_hit || settings.classes.iter().any(|class| class == old) {
                    return Err(Refusal::NamedInSettings { class: old.into() }.into());
                }
                if ledger.is_frozen() {
                    return Err(Refusal::Frozen.into());
                }
                others.retain(|class| *class != old);
                let new = spelled(settings, &others, new)?;
                let answers = ledger.classes().find(|(class, _)| *class == old).map_or(0, |(_, count)| count);
                let source = Some(format!("the renaming of {old} to {new}"));
                let act = (old != new).then(|| Act::Name { old: Some(old.into()), new });
                Ok((act.map(|act| Entry { source, ..Entry::new(act, Vec::new()) }), answers))
            })
        })
    }

    /// The classes to choose among. A class of one letter or digit has that for its key.
    pub(in crate::learner) fn choices(&self) -> Vec<Choice> {
        let ledger = self.project.ledger();
        let (names, counts) = (offered(&self.settings, ledger), ledger.classes().collect::<HashMap<_, _>>());
        let (mut taken, few) = (HashSet::new(), names.len() <= KEYS.len());
        let choice = |name: &str| {
            let own = name.parse::<char>().ok().filter(char::is_ascii_alphanumeric);
            let mut keys = own.map(|key| key.to_ascii_lowercase()).into_iter().chain(KEYS.chars());
            let key = keys.find(|&key| few && taken.insert(key));
            Choice { name: name.into(), key, answered: counts.get(name).copied().unwrap_or(0) }
        };
        names.into_iter().map(choice).collect()
    }
}

/// The declared classes, then those that have an answer or were added, in the order in which they appeared.
pub(super) fn offered<'a>(settings: &'a Settings, ledger: &'a Ledger) -> Vec<&'a str> {
    let (team, answered) = (ledger.team(), ledger.classes().map(|(class, _)| class).collect::<HashSet<_>>());
    let exists = |class: &&String| answered.contains(class.as_str()) || team.added.contains(*class);
    let declared: HashSet<&String> = settings.classes.iter().collect();
    let others = team.classes.iter().filter(exists).filter(|class| !declared.contains(class));
    let mut classes: Vec<&str> = settings.classes.iter().chain(others).map(String::as_str).collect();
    // A search is a question of yes or no from its first row on, with the hit on the first key.
    if let (Some(find @ Find { hit: Hit::Class(wanted), .. }), []) = (&settings.find, &settings.classes[..]) {
        let hit = find.class_among(classes.iter().copied()).unwrap_or(wanted);
        classes.retain(|class| *class != hit);
        let opposite = OPPOSITES.iter().find(|(yes, _)| yes.eq_ignore_ascii_case(hit));
        classes.extend(classes.is_empty().then_some(opposite.map_or("other", |(_, no)| no)));
        classes.insert(0, hit);
    }
    classes
}

/// The class that `text` means: one of those `offered`, or a new one if the list is not fixed.
pub(super) fn spelled(settings: &Settings, offered: &[&str], text: &str) -> Result<String> {
    if settings.classify.is_none() {
        return Err(Refusal::WrongKind { expected: "numbers" }.into());
    }
    let text = name("class", text)?;
    let allowed = if settings.classes.is_empty() { offered } else { &offered[..settings.classes.len()] };
    match Speller::new(allowed.iter().copied()).class(text) {
        Some(class) => Ok(class.into()),
        None if settings.classes.is_empty() && offered.len() < MOST_CLASSES => Ok(text.into()),
        None => Err(Refusal::unknown_class(text, allowed).into()),
    }
}
