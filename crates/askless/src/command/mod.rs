//! A program as the oracle.

mod group;
mod template;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use group::{End, Group};
use template::Template;

use crate::wording::listed;
use crate::{Error, Job, Outcome, Result};

/// The placeholder for a run's folder. In capitals, it is the environment variable.
const FOLDER: &str = "askless_folder";
const QUESTION: &str = "question.json";
const OUTPUT: &str = "stdout.log";
const ERRORS: &str = "stderr.log";

/// How much of the end of a log is read.
const TAIL_BYTES: u64 = 1 << 20;

/// A program that answers questions, for [`Learner::run_command`](crate::Learner::run_command).
///
/// It is started without a shell. `{column}` in an argument becomes that value, and the whole question is JSON
/// on standard input. The last line of its output is the answer: a number, a class, or a JSON object of outputs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Command {
    /// The program, then its arguments.
    pub words: Vec<OsString>,
    /// Files to copy into each run's folder with their placeholders filled. An argument that names one of them
    /// names the copy instead.
    pub templates: Vec<PathBuf>,
    /// Whether it starts in the run's folder, and not in the working directory.
    pub in_folder: bool,
    /// A run that takes longer fails, and its whole process group is ended.
    pub timeout: Option<Duration>,
}

impl Command {
    /// A program and its arguments.
    pub fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            words: words.into_iter().map(Into::into).collect(),
            templates: Vec::new(),
            in_folder: false,
            timeout: None,
        }
    }

    /// Reads the templates, once, for questions with these columns. Runs get their folders in `runs`.
    pub(crate) fn prepare(&self, runs: PathBuf, columns: &[String]) -> Result<Prepared<'_>> {
        let (program, arguments) =
            self.words.split_first().ok_or_else(|| Error::setting("command", "it needs a program"))?;
        let names: Vec<&str> = columns.iter().map(String::as_str).chain([FOLDER]).collect();
        let mut files = Vec::<(OsString, Template)>::new();
        for path in &self.templates {
            let template = Template::new(fs::read(path).map_err(Error::file(path))?, &names);
            let name = path.file_name().unwrap_or_default().to_owned();
            let refusal = |problem| Err(Error::mismatch("template", format!("{} {problem}", path.display())));
            if template.is_plain() {
                return refusal(format!(
                    "has none of {}",
                    listed(columns.iter().map(|name| format!("{{{name}}}")))
                ));
            }
            if [QUESTION, OUTPUT, ERRORS].iter().any(|own| name == *own)
                || files.iter().any(|file| file.0 == name)
            {
                return refusal("has the name of another file in a run's folder".into());
            }
            files.push((name, template));
        }
        let same_file =
            |a: &Path, b: &Path| fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b));
        let argument = |word: &OsString| match (
            self.templates.iter().position(|path| same_file(path, word.as_ref())),
            word.to_str(),
        ) {
            (Some(file), _) => Argument::File(file),
            (None, Some(text)) => Argument::Text(Template::new(text.into(), &names)),
            (None, None) => Argument::Fixed(word.clone()),
        };
        // A relative path must mean the same wherever the program starts.
        let program = match Path::new(program) {
            path if self.in_folder && path.components().count() > 1 => {
                std::path::absolute(path).map_err(Error::file(path))?.into()
            }
            _ => program.clone(),
        };
        Ok(Prepared {
            command: self,
            program,
            arguments: arguments.iter().map(argument).collect(),
            files,
            runs,
        })
    }
}

pub(crate) struct Prepared<'a> {
    command: &'a Command,
    program: OsString,
    arguments: Vec<Argument>,
    files: Vec<(OsString, Template)>,
    runs: PathBuf,
}

enum Argument {
    Text(Template),
    /// The filled copy of this one of the files.
    File(usize),
    /// It is not Unicode.
    Fixed(OsString),
}

impl Prepared<'_> {
    pub fn answer(&self, job: &Job) -> Outcome {
        self.try_answer(job).unwrap_or_else(Outcome::Abort)
    }

    fn try_answer(&self, job: &Job) -> Result<Outcome> {
        let folder = self.make_folder(job).map_err(Error::file(&self.runs))?;
        let group = Group::start(self.process(job, &folder)?).map_err(|cause| {
            let _ = fs::remove_dir_all(&folder);
            Error::NotStarted { program: self.program.to_string_lossy().into(), cause }
        })?;
        let end = group.wait(self.command.timeout, || job.is_interrupted()).map_err(Error::file(&folder))?;
        let tail = |name, lines| tail(&folder.join(name), lines).map_err(Error::file(folder.join(name)));
        let reason = match (end, tail(OUTPUT, 1)?.pop()) {
            (End::Interrupted, _) => return Err(askless_core::Error::Interrupted.into()),
            (End::TimedOut(limit), _) => format!("it ran out of time after {limit:?}"),
            (End::Exited(status), _) if !status.success() => format!("it ended with {status}"),
            (End::Exited(_), None)
                if fs::metadata(folder.join(OUTPUT)).is_ok_and(|log| log.len() > TAIL_BYTES) =>
            {
                format!("its last line is not within the last {TAIL_BYTES} bytes of its output")
            }
            (End::Exited(_), None) => "it printed nothing".into(),
            (End::Exited(_), Some(line)) => {
                let object = line.starts_with('{').then(|| serde_json::from_str(&line).ok()).flatten();
                let answer = object.unwrap_or_else(|| line.into());
                match job.check(&answer) {
                    Ok(()) => return Ok(Outcome::Answer(answer)),
                    Err(reason) => reason,
                }
            }
        };
        let said =
            Some(tail(ERRORS, 8)?).filter(|lines| !lines.is_empty()).map_or_else(|| tail(OUTPUT, 3), Ok)?;
        let said: String = said.iter().map(|line| format!("\n    {line:.300}")).collect();
        Ok(Outcome::Failed(format!("{reason} (see {}){said}", folder.display())))
    }

    /// The row's position, then `-2`, `-3` and so on for later runs of it. An id might not be a safe name.
    fn make_folder(&self, job: &Job) -> io::Result<PathBuf> {
        let mut folder = self.runs.join(job.position.to_string());
        for attempt in 2.. {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    folder = self.runs.join(format!("{}-{attempt}", job.position));
                }
                made => return made.map(|()| folder),
            }
        }
        Ok(folder)
    }

    /// Fills the run's folder, and gives the process to start.
    fn process(&self, job: &Job, folder: &Path) -> Result<std::process::Command> {
        let value =
            |name: &str| if name == FOLDER { Ok(folder.to_string_lossy().into()) } else { job.text(name) };
        let write = |path: PathBuf, bytes: &[u8]| fs::write(&path, bytes).map_err(Error::file(path));
        write(folder.join(QUESTION), format!("{}\n", job.json()?).as_bytes())?;
        for (name, template) in &self.files {
            write(folder.join(name), &template.fill(value)?)?;
        }
        let mut process = std::process::Command::new(&self.program);
        for argument in &self.arguments {
            match argument {
                Argument::Text(template) => process.arg(&*String::from_utf8_lossy(&template.fill(value)?)),
                Argument::File(file) => process.arg(folder.join(&self.files[*file].0)),
                Argument::Fixed(word) => process.arg(word),
            };
        }
        if self.command.in_folder {
            process.current_dir(folder);
        }
        // Files, unlike pipes, never fill up, and a child that outlives the run cannot hold them open against us.
        let log = |name| File::create(folder.join(name)).map_err(Error::file(folder.join(name)));
        let question = File::open(folder.join(QUESTION)).map_err(Error::file(folder))?;
        process.env(FOLDER.to_uppercase(), folder).stdin(question).stdout(log(OUTPUT)?).stderr(log(ERRORS)?);
        Ok(process)
    }
}

/// The last lines of a log that are not blank. A program may have removed its own.
fn tail(path: &Path, count: usize) -> io::Result<Vec<String>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    let (mut bytes, skipped) = (Vec::new(), file.metadata()?.len().saturating_sub(TAIL_BYTES));
    file.seek(SeekFrom::Start(skipped))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.split(['\n', '\r']).skip(usize::from(skipped > 0)).map(str::trim);
    let mut lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    Ok(lines.split_off(lines.len().saturating_sub(count)).into_iter().map(Into::into).collect())
}
