//! What each row of a table says in its answer's column: the same rules for `init`, `add`, `tell` and `simulate`.

use std::collections::{BTreeMap, BTreeSet};

use askless_core::ClassId;
use askless_data::arrow_schema::DataType;
use askless_data::{Table, is_blank};

use crate::classes::{ClassTable, Speller};
use crate::names::{self, MACHINE, SOURCE, STATUS};
use crate::project::{Event, Measurement};
use crate::settings::exact;
use crate::wording::{counted, listed};
use crate::{ClassType, Error, Result, Settings};

/// More classes than this are a sign of a measurement or an id, and would exhaust memory.
pub(crate) const MOST_CLASSES: usize = 10_000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reply {
    Class(ClassId),
    /// One or more of the outputs.
    Numbers(Vec<Measurement>),
    Skipped,
    Failed,
}

impl Reply {
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Class(_) | Self::Numbers(_))
    }
}

/// Whether two answers are the same number, to the fifteen digits that a spreadsheet keeps.
pub(crate) fn is_same(first: f64, second: f64) -> bool {
    (first - second).abs() <= 1e-14 * first.abs()
}

#[derive(Default)]
pub(crate) struct Replies {
    /// The table's rows that say anything, in order.
    pub rows: Vec<(usize, Reply)>,
    /// The names of this table's classes.
    pub classes: ClassTable,
    pub class_type: Option<ClassType>,
    /// How many machine labels were passed over.
    pub machine: usize,
    pub notes: Vec<String>,
}

impl Replies {
    /// Reads the answer's columns, if the table has any. `answered` are the classes that the project knows.
    pub fn read<'a>(
        table: &Table,
        settings: &'a Settings,
        answered: impl Iterator<Item = &'a str>,
    ) -> Result<Self> {
        let mut replies = Self::default();
        if settings.outputs().iter().all(|name| table.find(name).is_none()) {
            return Ok(replies);
        }
        let text = |name| table.find(name).map(|_| table.text(table.require(name)?)).transpose();
        let (statuses, sources) = (text(STATUS)?, text(SOURCE)?);
        let by_machine =
            |row| sources.as_ref().is_some_and(|cells| cells.get(row).trim().eq_ignore_ascii_case(MACHINE));
        let given: Vec<bool> = (0..table.rows()).map(|row| !by_machine(row)).collect();
        let answers = match &settings.classify {
            Some(name) => replies.read_classes(table, name, &given, settings, answered)?,
            None => replies.read_numbers(table, &given, settings)?,
        };
        let mut answers = answers.into_iter().peekable();
        for row in 0..table.rows() {
            let answer = answers.next_if(|(line, _)| *line == row).map(|(_, answer)| answer);
            let status = statuses.as_ref().map_or("", |cells| cells.get(row).trim());
            let reply = match (status.to_lowercase().as_str(), answer) {
                ("", None) => continue,
                ("", Some(answer)) => answer,
                ("skipped" | "failed", Some(answer)) if answer.is_answer() => {
                    let (status, answer) = (status.into(), replies.word(&answer));
                    return Err(Error::AnsweredAndSkipped { place: table.place(row), status, answer });
                }
                ("skipped", _) => Reply::Skipped,
                ("failed", _) => Reply::Failed,
                _ => return Err(Error::UnknownStatus { place: table.place(row), status: status.into() }),
            };
            replies.rows.push((row, reply));
        }
        replies.machine = given.iter().filter(|given| !**given).count();
        if replies.machine > 0 {
            let (source, labels) = (table.source(), counted(replies.machine, "machine label"));
            replies
                .notes
                .push(format!("{source}: passed over {labels}; to confirm one, set its {SOURCE} to given"));
        }
        Ok(replies)
    }

    fn read_classes<'a>(
        &mut self,
        table: &Table,
        name: &str,
        given: &[bool],
        settings: &'a Settings,
        answered: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<(usize, Reply)>> {
        let column = table.require(name)?;
        let cells = table.text(column)?;
        let open = settings.classes.is_empty();
        // `NA` may be a class or R's blank. Only a list of the classes can tell.
        let is_gap = |answer: &str| {
            answer.is_empty()
                || !open
                    && is_blank(answer)
                    && !settings.classes.iter().any(|class| class.eq_ignore_ascii_case(answer))
        };
        let answer = |row: usize| Some(cells.get(row).trim()).filter(|answer| given[row] && !is_gap(answer));

        let known: Vec<&str> =
            if open { answered.collect() } else { settings.classes.iter().map(String::as_str).collect() };
        let mut speller = Speller::new(known.iter().copied());
        if open {
            speller.admit((0..table.rows()).filter_map(answer));
        }

        let mut respelled = BTreeSet::new();
        let reply = |(row, answer)| {
            let class = speller.class(answer).ok_or_else(|| {
                let classes = known.iter().map(ToString::to_string).collect();
                Error::UnknownClass { place: table.place(row), answer: answer.into(), classes }
            })?;
            if class != answer {
                respelled.insert((answer, class));
            }
            Ok((row, Reply::Class(self.classes.number(class))))
        };
        let filled = (0..table.rows()).filter_map(|row| Some((row, answer(row)?)));
        let replies: Vec<_> = filled.map(reply).collect::<Result<_>>()?;
        let answers = replies.len();
        let is_fraction = |class: &&str| class.parse::<f64>().is_ok_and(|value| value.fract() != 0.0);
        let is_measurement = open && self.classes.names().filter(is_fraction).count() > (answers / 2).max(20);
        if self.classes.len() > MOST_CLASSES || is_measurement {
            return Err(self.too_many_classes(table, name, answers));
        }
        let all = self.classes.len() + known.iter().filter(|class| !self.classes.has(class)).count();
        if all > MOST_CLASSES {
            let problem =
                format!("{} would make {all}, more than the limit of {MOST_CLASSES}", table.source());
            return Err(Error::mismatch("classes", problem));
        }
        let gap = self.classes.names().find(|class| is_blank(class) && !known.contains(class));
        self.notes.extend(gap.map(|class| {
            format!(
                "{}: \"{class}\" is read as a class; if it means no answer, empty those cells or list the real classes in `classes`",
                table.source()
            )
        }));
        if self.classes.len() > 0 {
            self.class_type = class_type(table.array(column)?.data_type());
        }
        if !respelled.is_empty() {
            let pairs =
                listed(respelled.iter().map(|(answer, class)| format!("\"{answer}\" as \"{class}\"")));
            let source = table.source();
            self.notes
                .push(format!("{source}: read {pairs}; to keep such classes apart, list them in `classes`"));
        }
        Ok(replies)
    }

    /// `nan` and `inf` are what a failed run prints, so a row with nothing else has failed.
    fn read_numbers(
        &mut self,
        table: &Table,
        given: &[bool],
        settings: &Settings,
    ) -> Result<Vec<(usize, Reply)>> {
        let mut measurements = BTreeMap::<usize, Vec<Measurement>>::new();
        for output in settings.outputs().into_iter().filter(|name| table.find(name).is_some()) {
            let (column, noise_column) = (table.require(output)?, names::noise(output));
            let noises = table.find(&noise_column).map(|column| table.numbers(column)).transpose()?;
            let (values, cells) = (table.numbers(column)?, table.text(column)?);
            for (row, value) in values.into_iter().enumerate().filter(|(row, _)| given[*row]) {
                let noise = noises.as_ref().map(|noises| noises[row]).filter(|noise| !noise.is_nan());
                if let Some(found) = noise.filter(|noise| *noise < 0.0 || noise.is_infinite()) {
                    return Err(Error::BadNoise { place: table.place(row), column: noise_column, found });
                } else if value.is_finite() {
                    measurements.entry(row).or_default().push(Measurement {
                        output: output.into(),
                        value,
                        noise,
                    });
                } else if cells.get(row).trim().parse::<f64>().is_ok() {
                    measurements.entry(row).or_default();
                }
            }
        }
        let reply = |(row, found): (usize, Vec<Measurement>)| {
            (row, if found.is_empty() { Reply::Failed } else { Reply::Numbers(found) })
        };
        let replies: Vec<_> = measurements.into_iter().map(reply).collect();
        let failed = replies.iter().filter(|(_, reply)| *reply == Reply::Failed).count();
        if failed > 0 {
            self.notes.push(format!(
                "{}: took {} with nan or inf as failed",
                table.source(),
                counted(failed, "row")
            ));
        }
        Ok(replies)
    }

    pub fn too_many_classes(&self, table: &Table, column: &str, answers: usize) -> Error {
        let (table, column) = (table.source().into(), column.into());
        Error::TooManyClasses { table, column, classes: self.classes.len(), answers }
    }

    /// The reply as a user would write it.
    pub fn word(&self, reply: &Reply) -> String {
        match reply {
            Reply::Class(class) => self.classes.name(*class).into(),
            Reply::Numbers(measurements) => listed(measurements.iter().map(|each| exact(each.value))),
            Reply::Skipped => "skipped".into(),
            Reply::Failed => "failed".into(),
        }
    }

    pub fn events(&self, reply: &Reply) -> Vec<Event> {
        match reply {
            Reply::Class(class) => vec![Event::Answered { class: self.classes.name(*class).into() }],
            Reply::Numbers(measurements) => measurements.iter().cloned().map(Event::Measured).collect(),
            Reply::Skipped => vec![Event::Skipped],
            Reply::Failed => vec![Event::Failed],
        }
    }
}

fn class_type(column: &DataType) -> Option<ClassType> {
    match column {
        DataType::Boolean => Some(ClassType::Boolean),
        DataType::Dictionary(_, values) => class_type(values),
        number if number.is_integer() => Some(ClassType::Integer),
        number if number.is_floating() => Some(ClassType::Real),
        _ => None,
    }
}
