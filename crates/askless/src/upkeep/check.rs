//! Verifying a project: its log, its pool and its settings.

use std::fmt;
use std::path::Path;

use askless_data::Table;
use serde::Serialize;

use crate::project::{Folder, Survey};
use crate::wording::{counted, listed};
use crate::{Error, Learner, Region, Result, in_threads};

const OF_LOG: &str = "put back a backup; or `askless export` writes the answers that can still be read, \
                      for a new project";
const OF_PART: &str = "copy that file from a backup; or `askless export` still writes every answer, \
                       for a new project";
const OF_SETTINGS: &str = "every answer is safe. Mend the file; `askless check --settings` prints it as it \
                           was at the last change";

/// What [`check`] found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checkup {
    /// What is wrong. A sound project has none.
    pub faults: Vec<Fault>,
    /// What does no harm, but is worth knowing.
    pub notes: Vec<String>,
    /// The pool's rows, the space's points or the stream's kept rows, as far as the log can be read.
    pub rows: usize,
    /// How many of them have an answer.
    pub answered: usize,
    /// How many are open questions.
    pub pending: usize,
    /// The text of `askless.toml` as it was at the last change, which the log keeps.
    pub settings: Option<String>,
}

/// Something wrong with one of a project's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// The file, within the project's folder.
    pub file: String,
    /// What is wrong.
    pub problem: String,
    /// What to do.
    pub remedy: &'static str,
}

/// Reads all of the project in the folder `path`, and says what is wrong with it. Others may be using it.
///
/// Damage is no error, but a [`Fault`]. Nothing is changed, except that a write which a kill cut short is taken
/// back or completed, as on any opening.
pub fn check(path: impl AsRef<Path>) -> Result<Checkup> {
    let path = path.as_ref();
    in_threads(|| {
        let (folder, mut checkup) = (Folder::open(path)?, Checkup::default());
        let survey = match Survey::of(&folder) {
            Err(Error::Damaged { cause, .. }) => {
                checkup.fault(Folder::LOG, cause, "put back a backup; nothing can be read from this file");
                return Ok(checkup);
            }
            survey => survey?,
        };
        checkup.examine(&folder, survey)?;
        if checkup.is_sound() {
            checkup.examine_settings(path)?;
        } else {
            checkup.notes.push(format!("{} can only be checked once this is mended", Folder::SETTINGS));
        }
        checkup.note_leftovers(&folder);
        Ok(checkup)
    })
}

impl Checkup {
    /// Whether nothing is wrong.
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }

    fn fault(&mut self, file: &str, problem: impl ToString, remedy: &'static str) {
        self.faults.push(Fault { file: file.into(), problem: problem.to_string(), remedy });
    }

    /// Takes in what was found of the log, and holds the pool's parts against it.
    pub(super) fn examine(&mut self, folder: &Folder, survey: Survey) -> Result<()> {
        let Survey { ledger, problems, settings, .. } = survey;
        (self.rows, self.answered, self.pending) =
            (ledger.rows(), ledger.answers().len(), ledger.pending().len());
        self.settings = settings;
        if !problems.is_empty() {
            self.fault(Folder::LOG, problems.join("; "), OF_LOG);
        }
        for part in ledger.each_part() {
            match part.verify(folder) {
                Err(Error::Damaged { cause, .. }) => {
                    self.fault(&Folder::part_name(part.number), cause, OF_PART)
                }
                outcome => outcome?,
            }
        }
        if folder.part(ledger.parts()).exists() {
            self.notes.push(format!(
                "{} is not in the log: it is from an `add` that has not finished, or the log is an earlier copy",
                Folder::part_name(ledger.parts())
            ));
        }
        Ok(())
    }

    fn examine_settings(&mut self, path: &Path) -> Result<()> {
        let learner = match Learner::open(path) {
            Ok(learner) => learner,
            Err(error) => {
                let problem = match error {
                    Error::SettingsFile { line, problem, .. } => format!("line {line}: {problem}"),
                    Error::File { cause, .. } => cause.to_string(),
                    other => return Err(other),
                };
                self.fault(Folder::SETTINGS, problem, OF_SETTINGS);
                return Ok(());
            }
        };
        let settings = learner.settings();
        let region = if let Region::Table(rows) = &settings.region { Some(rows) } else { None };
        for error in settings.test.iter().chain(region).filter_map(|rows| read_whole(rows).err()) {
            self.fault(Folder::SETTINGS, error, "copy that table from a backup, or name another");
        }
        if let Some(images) = settings.images.as_ref().filter(|images| !images.is_dir()) {
            let problem = format!("images: there is no folder {}", images.display());
            self.fault(Folder::SETTINGS, problem, "set `images` to where they are now");
        }
        if std::fs::read_to_string(Folder::settings_in(path)).ok() != self.settings {
            self.notes.push(format!("{} has been edited since the last change", Folder::SETTINGS));
        }
        Ok(())
    }

    fn note_leftovers(&mut self, folder: &Folder) {
        let entries = [folder.root().join(Folder::POOL), folder.cache(), folder.root().into()];
        let entries = entries.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        let unfinished = entries.filter(|entry| Folder::is_unfinished(&entry.file_name()));
        let names = listed(unfinished.map(|entry| entry.path().display().to_string()));
        if !names.is_empty() {
            self.notes
                .push(format!("unfinished files, which can be deleted once nothing is running: {names}"));
        }
    }
}

/// A stored table's cells are decoded only when they are needed, and only then found damaged.
pub(super) fn read_whole(table: &Table) -> askless_data::Result<Table> {
    table.take(&Vec::from_iter(0..table.rows()))
}

impl fmt::Display for Checkup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Fault { file, problem, remedy } in &self.faults {
            writeln!(formatter, "{file}: {problem}\n  {remedy}")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "note: {note}"))?;
        let verdict =
            if self.is_sound() { "Nothing is wrong".into() } else { counted(self.faults.len(), "fault") };
        let (rows, answers) = (counted(self.rows, "row"), counted(self.answered, "answer"));
        writeln!(
            formatter,
            "{verdict}. The log has {rows}, {answers} and {}.",
            counted(self.pending, "pending question")
        )
    }
}
