//! Which row each line of an answers table is about.

use std::collections::HashSet;
use std::collections::hash_map::{Entry as Slot, HashMap};

use askless_core::RowId;
use askless_data::Table;

use super::Learner;
use super::fidelity::Level;
use crate::ids::take;
use crate::project::{Ledger, Standing};
use crate::replies::{Replies, Reply, is_same};
use crate::settings::finder;
use crate::{Error, Input, Result, echo, points};

/// How a question stands once the inputs have been edited so that they no longer describe it.
pub(super) const OUTDATED: &str = "not a point of the inputs as they are now; cancel it";

/// A line of an answers table, with the row that it is about.
pub(super) struct Line<'a> {
    pub line: usize,
    pub id: String,
    pub row: RowId,
    /// For a pool with fidelities.
    pub level: Option<Level>,
    /// `None` asks for the row to be asked.
    pub reply: Option<&'a Reply>,
}

/// A line that gives a point of a space in place of an id.
pub(super) struct Unnamed<'a> {
    pub line: usize,
    pub coordinates: Vec<f64>,
    pub reply: Option<&'a Reply>,
}

impl Learner {
    /// Finds the row of each reply that has an id, keeps one line for each row, and checks the inputs that
    /// it repeats. In a space, the lines with no id are given apart: those with a reply, or `all`.
    pub(super) fn locate<'a>(
        &mut self,
        table: &Table,
        replies: &'a Replies,
        all: bool,
    ) -> Result<(Vec<Line<'a>>, Vec<Unnamed<'a>>)> {
        let (column, is_space) = (self.settings.id_column().to_owned(), self.project.is_space());
        let present = !is_space || table.find(&column).is_some();
        let ids = present.then(|| table.text(table.require(&column)?)).transpose()?;
        let id = |line: usize| ids.as_ref().map_or("", |ids| ids.get(line).trim());
        let named: Vec<_> =
            replies.rows.iter().filter(|(line, _)| !is_space || !id(*line).is_empty()).collect();
        let found = self.ids()?.find(&named.iter().map(|(line, _)| id(*line)).collect::<Vec<_>>())?;

        let mut lines = Vec::<Line>::with_capacity(named.len());
        let (mut seen, level_told) = (HashMap::with_capacity(named.len()), self.levels_told(table)?);
        for (&(line, ref reply), row) in named.into_iter().zip(found) {
            let (id, place) = (id(line).to_owned(), || table.place(line));
            let row = row.ok_or_else(|| match id.as_str() {
                "" => Error::EmptyId { place: place(), column: column.clone() },
                id => self.unknown_id(Some(place()), id),
            })?;
            // A data frame may have written a position as `3.0`.
            let id = if self.settings.id.is_some() { id } else { row.0.to_string() };
            if reply.is_answer() && self.place(row).is_none() && self.project.ledger().answer(row).is_none() {
                return Err(Error::WrongStanding { id, standing: OUTDATED });
            }
            let level = level_told(line, row)?;
            match seen.entry((row, level.clone())) {
                Slot::Vacant(slot) => {
                    slot.insert((line, reply));
                    lines.push(Line { line, id, row, level, reply: Some(reply) });
                }
                Slot::Occupied(slot) if slot.get().1 == reply => {}
                Slot::Occupied(slot) => {
                    let (first, earlier) = *slot.get();
                    return Err(Error::Contradiction {
                        place: place(),
                        id,
                        answer: replies.word(reply),
                        earlier: replies.word(earlier),
                        first: Box::new(table.place(first)),
                    });
                }
            }
        }
        drop(level_told);
        self.check_echoes(table, &lines)?;

        let reply =
            |line| replies.rows.binary_search_by_key(&line, |row| row.0).ok().map(|at| &replies.rows[at].1);
        let wanted = |&line: &usize| is_space && id(line).is_empty() && (all || reply(line).is_some());
        let unnamed: Vec<usize> = (0..table.rows()).filter(wanted).collect();
        if unnamed.is_empty() {
            return Ok((lines, Vec::new()));
        }
        let points = points::read(&self.settings.dimensions(), &table.take(&unnamed)?, &mut self.notes)?;
        let with_point = |(line, coordinates)| Unnamed { line, coordinates, reply: reply(line) };
        Ok((lines, unnamed.into_iter().zip(points).map(with_point).collect()))
    }

    /// Refuses inputs that are not the row's. Ignored columns are the user's to scribble in.
    fn check_echoes(&self, table: &Table, lines: &[Line<'_>]) -> Result<()> {
        let pool = self.project.pool();
        let unchecked: HashSet<&str> = self.settings.ignored().chain([self.settings.id_column()]).collect();
        let (find, mut own) = (finder(pool), self.settings.outputs());
        own.push(self.settings.id_column());
        let echoed: Vec<(usize, usize)> = (0..table.width())
            .filter(|&column| !own.contains(&table.name(column).as_str()))
            .filter_map(|column| Some((column, find(&table.name(column))?)))
            .filter(|&(_, original)| !unchecked.contains(pool.name(original).as_str()))
            .collect();
        if echoed.is_empty() {
            return Ok(());
        }
        let originals = take(pool, &lines.iter().map(|line| line.row).collect::<Vec<_>>())?;
        let echoes = table.take(&lines.iter().map(|line| line.line).collect::<Vec<_>>())?;
        for (column, original) in echoed {
            let (expected, found) = (originals.text(original)?, echoes.text(column)?);
            if let Some(at) = expected.iter().zip(found.iter()).position(|(a, b)| !echo::agrees(a, b)) {
                return Err(Error::ChangedInput {
                    place: Box::new(table.place(lines[at].line)),
                    id: lines[at].id.clone(),
                    column: table.name(column),
                    found: found.get(at).into(),
                    expected: expected.get(at).into(),
                    in_space: self.project.is_space(),
                });
            }
        }
        Ok(())
    }
}

/// The rows of a space by their points, for lines that have no id.
pub(super) struct Sites<'a> {
    ledger: &'a Ledger,
    /// For each point that has been asked or told, its rows that no line has claimed yet.
    unclaimed: HashMap<Vec<String>, Vec<RowId>>,
    rows: usize,
}

/// Where a line with no id belongs.
pub(super) enum Site {
    Known(RowId),
    New { row: RowId, is_replicate: bool },
}

impl<'a> Sites<'a> {
    pub fn new(ledger: &'a Ledger, inputs: &[Input], named: &[Line<'_>]) -> Self {
        let named: HashSet<RowId> = named.iter().map(|line| line.row).collect();
        let mut unclaimed = HashMap::<_, Vec<_>>::new();
        for (row, point) in (0..).map(RowId).zip(ledger.points()) {
            if let Some(point) = ledger.standing(row).and_then(|_| points::coordinates(inputs, point)) {
                unclaimed
                    .entry(points::key(&point))
                    .or_default()
                    .extend((!named.contains(&row)).then_some(row));
            }
        }
        Self { ledger, unclaimed, rows: ledger.rows() }
    }

    /// A row at the line's point that already says the same, or that waits for it; or else a new row.
    ///
    /// Each row serves one line, so a table told twice changes nothing, and equal lines in one are replicates.
    pub fn claim(&mut self, line: &Unnamed<'_>, replies: &Replies) -> Site {
        let slot = self.unclaimed.entry(points::key(&line.coordinates));
        let is_replicate = matches!(slot, Slot::Occupied(_));
        let (rows, ledger) = (slot.or_default(), self.ledger);
        let agrees = |&row: &RowId| match (line.reply, ledger.answer(row), ledger.standing(row)) {
            (Some(Reply::Numbers(new)), Some(old), _) => new
                .iter()
                .all(|new| old.measurement(&new.output).is_none_or(|old| is_same(old.value, new.value))),
            (Some(Reply::Class(class)), ..) => ledger.class_of(row) == Some(replies.classes.name(*class)),
            (Some(Reply::Failed), _, Some(Standing::Failed { .. }))
            | (Some(Reply::Skipped), _, Some(Standing::Skipped)) => true,
            _ => false,
        };
        let waits = |&row: &RowId| matches!(ledger.standing(row), Some(Standing::Pending { .. }));
        match rows.iter().position(agrees).or_else(|| rows.iter().position(waits)) {
            Some(at) => Site::Known(rows.remove(at)),
            None => {
                self.rows += 1;
                Site::New { row: RowId(self.rows as u32 - 1), is_replicate }
            }
        }
    }
}
