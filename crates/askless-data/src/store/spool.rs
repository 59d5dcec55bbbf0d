//! A table that is put together from bands of rows, and that goes to disk once it outgrows the heap.
//!
//! What is written is a part. So if the table becomes a pool, its file only needs a name.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_schema::DataType;
use foldhash::HashMap;

use super::Part;
use super::part_writer::{PartWriter, schema};
use super::scratch::{HEAP_BYTES, Scratch};
use crate::table::names::folded;
use crate::table::{Column, Positions};
use crate::{Error, Result, Table, limits};

/// Joins tables as [`Table::concat`] does, holding few of their rows on the heap.
pub struct Spool {
    apart: Vec<String>,
    /// For most columns, for those that are kept apart, and for those that a part cannot take piece by piece.
    lanes: [Lane; 3],
    /// Each column's lane and position.
    places: HashMap<String, (usize, usize)>,
    /// The latest piece, without its columns.
    last: Option<Table>,
    notes: Vec<String>,
    lines: Positions,
    rows: usize,
}

impl Spool {
    /// Its files are made in the `scratch` folder, and have no names. Without one, all stays in memory.
    pub fn new(scratch: Option<&Path>) -> Self {
        let lanes = [scratch, scratch, None].map(|folder| Lane::new(folder.map(Into::into)));
        let (apart, places, last, notes, lines, rows) = Default::default();
        Self { apart, lanes, places, last, notes, lines, rows }
    }

    /// Keeps these columns in a file of their own, as they will not be in the pool.
    pub(crate) fn keeping_apart(self, names: &[String]) -> Self {
        Self { apart: names.iter().map(|name| folded(name)).collect(), ..self }
    }

    /// Adds rows.
    pub fn push(&mut self, piece: &Table) -> Result<()> {
        Error::check_limit(piece.source(), self.rows + piece.rows(), limits::ROWS, "rows")?;
        let mut groups: [Vec<Arc<Column>>; 3] = Default::default();
        for column in piece.held() {
            if !self.places.contains_key(&column.name) {
                let lane = match has_dictionary(&column.data_type) {
                    true => 2,
                    false => usize::from(self.apart.contains(&folded(&column.name))),
                };
                self.places.insert(column.name.clone(), (lane, self.places.len()));
            }
            groups[self.places[&column.name].0].push(column.clone());
        }
        for (lane, columns) in self.lanes.iter_mut().zip(groups) {
            lane.push(piece.rebuilt(columns))?;
        }
        self.lines.append(self.rows, &piece.origin.positions);
        self.rows += piece.rows();
        let new = piece.notes().iter().filter(|note| !self.notes.contains(note));
        self.notes.extend(new.cloned().collect::<Vec<_>>());
        self.last = Some(piece.rebuilt(Vec::new()));
        Ok(())
    }

    /// All the rows. There must have been a piece, even if it had none.
    pub fn finish(self) -> Result<Table> {
        let mut columns = Vec::new();
        for lane in self.lanes {
            columns.extend_from_slice(lane.finish()?.held());
        }
        columns.sort_by_cached_key(|column| self.places[&column.name].1);
        let last = self.last.ok_or_else(|| Error::NoRows { file: "the table".to_owned() })?;
        let mut table = Table::new(last.source(), self.rows, columns, last.origin.clone());
        (table.origin.positions, table.origin.notes) = (self.lines, self.notes);
        Ok(table)
    }
}

/// Some of the columns.
struct Lane {
    folder: Option<PathBuf>,
    /// The earlier rows, in memory or mapped.
    done: Vec<Table>,
    /// The rows that wait until they are worth a file, and their size.
    waiting: Vec<Table>,
    bytes: usize,
    open: Option<(PartWriter<Arc<File>>, Scratch)>,
}

impl Lane {
    fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, done: Vec::new(), waiting: Vec::new(), bytes: 0, open: None }
    }

    fn push(&mut self, piece: Table) -> Result<()> {
        self.bytes += piece.held().iter().map(|column| column.heap_bytes()).sum::<usize>();
        self.waiting.push(piece);
        if self.bytes > HEAP_BYTES {
            std::mem::take(&mut self.waiting).into_iter().try_for_each(|piece| self.write(piece))?;
        }
        Ok(())
    }

    fn write(&mut self, piece: Table) -> Result<()> {
        let schema = schema(&piece);
        if self.open.as_ref().is_none_or(|(writer, _)| *writer.schema() != schema) {
            self.close()?;
            if let Some(scratch) =
                self.folder.as_deref().filter(|_| piece.width() > 0).and_then(Scratch::near)
            {
                let writer = PartWriter::new(schema, scratch.file.clone());
                self.open = Some((writer.map_err(Error::io(&scratch.folder))?, scratch));
            }
        }
        match &mut self.open {
            Some((writer, scratch)) => writer.write(&piece).map_err(Error::io(&scratch.folder))?,
            None => self.done.push(piece),
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let Some((writer, scratch)) = self.open.take() else { return Ok(()) };
        writer.finish().map_err(Error::io(&scratch.folder))?;
        let mut part = Part::new(&scratch.folder, scratch.mapped()?)?;
        // Only a lane's one file can become a pool, so the others need not stay open.
        part.scratch = self.done.is_empty().then_some(scratch);
        self.done.push(part.table(""));
        Ok(())
    }

    fn finish(mut self) -> Result<Table> {
        self.close()?;
        self.done.append(&mut self.waiting);
        Table::concat(&self.done)
    }
}

/// A file allows a column one dictionary, which is not known until the last piece has come.
fn has_dictionary(data_type: &DataType) -> bool {
    use DataType::{Dictionary, FixedSizeList, LargeList, List, Map, Struct};
    match data_type {
        Dictionary(..) => true,
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => {
            has_dictionary(item.data_type())
        }
        Struct(fields) => fields.iter().any(|field| has_dictionary(field.data_type())),
        _ => false,
    }
}
