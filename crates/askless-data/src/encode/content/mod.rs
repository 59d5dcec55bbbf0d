//! Columns whose cells are texts, molecules, images or ready-made vectors. Each gives blocks of its own.

pub(super) mod images;
mod models;
pub(super) mod pixels;
pub(super) mod recognise;
pub(super) mod vectors;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use askless_content::{
    Embedded, Embedder, Fingerprinted, Fingerprints, Image, Medium, Unreadable, Vocabulary,
};
use askless_core::{Block, Interrupt, Kind, Matrix, Sparse};
use serde::{Deserialize, Serialize};

use self::models::Models;
use self::pixels::Layout;
use self::vectors::Vectors;
use super::infer::Candidate;
use super::sample::CONTENT_ROWS;
use super::stack::Stack;
use super::{EncodeOptions, Role, Rows};
use crate::cell::is_blank;
use crate::error::excerpt;
use crate::table::runs;
use crate::{Error, Result, Table, Text};

/// The most unreadable cells that are named one by one.
const LISTED: usize = 20;

/// Rows that are encoded at a time, of more than a vocabulary is learned from.
const BAND: usize = 1 << 15;

/// Some of the pool's columns, and how they become blocks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Content {
    pub columns: Vec<String>,
    source: Source,
    embedder: Option<Embedder>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    Text(Vocabulary),
    Molecule(Fingerprints),
    /// With the folder in which relative paths start.
    Image(PathBuf),
    Pixels(Layout),
    Vectors(Vectors),
}

/// What learning has already made of the rows that it learned from.
pub(super) enum Ready {
    Words(Sparse),
    Molecules(Fingerprinted),
    Nothing,
}

/// Blocks, and the cells that gave nothing to them.
type Made = (Vec<Block>, Vec<Unreadable>);

/// The unreadable cells of a column: the first few, and how many there are.
#[derive(Default)]
pub(super) struct Lost {
    first: Vec<Unreadable>,
    pub count: usize,
}

/// Learns the pool's columns of content, and completes their readings. `samples` are that of all columns, and the
/// larger one of texts and molecules.
pub(super) fn fit(
    samples: (&Table, &Table),
    candidates: &mut [Candidate],
    options: &EncodeOptions,
) -> Result<Vec<(Content, Ready)>> {
    let having = |role| -> Vec<usize> {
        (0..candidates.len()).filter(|&at| candidates[at].reading.role == role).collect()
    };
    let mut texts = having(Role::Text);
    texts.sort_by_key(|&at| recognise::place_in_text(&candidates[at].reading.name));
    let alone =
        [Role::Molecule, Role::Embedding, Role::Image].into_iter().flat_map(having).map(|at| vec![at]);
    let groups: Vec<_> =
        alone.chain([having(Role::Pixel), texts]).filter(|group| !group.is_empty()).collect();

    let models = Models::new(options, candidates.iter().map(|candidate| candidate.reading.role))?;
    let mut contents = Vec::new();
    for group in groups {
        let role = candidates[group[0]].reading.role;
        let sample = if matches!(role, Role::Text | Role::Molecule) { samples.1 } else { samples.0 };
        let names: Vec<_> = group.iter().map(|&at| candidates[at].reading.name.clone()).collect();
        let (content, ready) = Content::fit(sample, names, role, &models, options)?;
        let detail = content.detail();
        group.iter().for_each(|&at| candidates[at].reading.detail.clone_from(&detail));
        contents.push((content, ready));
    }
    Ok(contents)
}

impl Content {
    fn fit(
        sample: &Table,
        names: Vec<String>,
        role: Role,
        models: &Models,
        options: &EncodeOptions,
    ) -> Result<(Self, Ready)> {
        let columns = &sample.holding(&names, &[&sample.names()])?;
        let (source, embedder, ready) = match role {
            Role::Text => {
                let joined = joined(sample, columns)?;
                let (vocabulary, words) =
                    Vocabulary::fit(&joined.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
                (Source::Text(vocabulary), models.of(Medium::Text), Ready::Words(words))
            }
            Role::Molecule => {
                let (fingerprints, counts) = Fingerprints::fit(&filled(&sample.text(columns[0])?))?;
                (Source::Molecule(fingerprints), None, Ready::Molecules(counts))
            }
            Role::Image => {
                let folder =
                    images::folder_of_pool(sample, &sample.text(columns[0])?, options.images.as_deref());
                (Source::Image(folder), models.of(Medium::Images), Ready::Nothing)
            }
            Role::Pixel => {
                let layout = Layout::of(sample, columns)?;
                let embedder = models.of(Medium::Images).filter(|_| layout.suits_a_network());
                (Source::Pixels(layout), embedder, Ready::Nothing)
            }
            _ => (Source::Vectors(Vectors::fit(sample, columns[0])?), None, Ready::Nothing),
        };
        Ok((Self { columns: names, source, embedder }, ready))
    }

    /// Stacks the blocks of a table in which `columns` hold these columns.
    pub fn encode(
        &self,
        (table, rows): (&Table, Rows),
        columns: &[usize],
        ready: Ready,
        stack: &mut Stack<'_>,
        interrupt: &Interrupt,
    ) -> Result<Lost> {
        let folder = match (&self.source, rows) {
            (Source::Image(usual), Rows::New) => {
                images::folder_of(table, &table.text(columns[0])?, Some(usual))
            }
            _ => self.image_folder().map(Path::to_owned).unwrap_or_default(),
        };
        let bands = runs(table.rows(), if table.rows() > CONTENT_ROWS { BAND } else { CONTENT_ROWS });
        let (ready, mut lost) = (Mutex::new(ready), Lost::default());
        let band = |rows: Range<usize>| {
            interrupt.check()?;
            let ready =
                std::mem::replace(&mut *ready.lock().unwrap_or_else(PoisonError::into_inner), Ready::Nothing);
            let (blocks, mut unreadable) =
                self.make(&table.slice(rows.clone())?, columns, ready, &folder, interrupt)?;
            unreadable.iter_mut().for_each(|cell| cell.row += rows.start);
            Ok((blocks, unreadable))
        };
        stack.grow((&bands, 1), band, |unreadable| {
            lost.count += unreadable.len();
            lost.first.extend(unreadable);
            lost.first.truncate(LISTED);
        })?;
        Ok(lost)
    }

    /// The table's paths, if it has any, start in `folder`.
    fn make(
        &self,
        table: &Table,
        columns: &[usize],
        ready: Ready,
        folder: &Path,
        interrupt: &Interrupt,
    ) -> Result<Made> {
        match (&self.source, ready) {
            (Source::Text(vocabulary), ready) => {
                let joined = joined(table, columns)?;
                let texts: Vec<&str> = joined.iter().map(AsRef::as_ref).collect();
                let words =
                    if let Ready::Words(words) = ready { words } else { vocabulary.encode(&texts)? };
                let mut blocks =
                    vec![Block { name: "words".into(), kind: Kind::Words, matrix: Matrix::Sparse(words) }];
                if let Some(embedder) = &self.embedder {
                    blocks.extend(embedded("embedding".into(), embedder.texts(&texts, interrupt)?).0);
                }
                Ok((blocks, Vec::new()))
            }
            (Source::Molecule(_), Ready::Molecules(counts)) => Ok(self.of_molecules(counts)),
            (Source::Molecule(fingerprints), _) => {
                Ok(self.of_molecules(fingerprints.encode(&filled(&table.text(columns[0])?))?))
            }
            (Source::Image(_), _) => {
                let paths = table.text(columns[0])?;
                let image = |row| images::file(folder, paths.get(row)).map(Image::File);
                let vectors = match &self.embedder {
                    Some(embedder) => embedder.images(table.rows(), image, interrupt),
                    None => askless_content::thumbnails(table.rows(), image, interrupt),
                };
                Ok(embedded(format!("images of {}", self.columns[0]), vectors?))
            }
            (Source::Pixels(layout), _) => {
                let (block, values) = layout.read(table, columns)?;
                let mut blocks = vec![block];
                if let Some(embedder) = &self.embedder {
                    let image = |row| Some(Image::Pixels(layout.picture(values.row(row))));
                    let vectors = embedder.images(table.rows(), image, interrupt)?;
                    blocks.extend(embedded("embedding of the pixels".into(), vectors).0);
                }
                Ok((blocks, Vec::new()))
            }
            (Source::Vectors(vectors), _) => {
                Ok((vec![vectors.block(table, columns[0], &self.columns[0])?], Vec::new()))
            }
        }
    }

    fn of_molecules(&self, Fingerprinted { fragments, pairs, unreadable }: Fingerprinted) -> Made {
        let block = |(what, counts)| Block {
            name: format!("{what} of {}", self.columns[0]),
            kind: Kind::Counts,
            matrix: Matrix::Sparse(counts),
        };
        ([("fragments", fragments), ("atom pairs", pairs)].map(block).into(), unreadable)
    }

    /// Names the unreadable cells. If there are no others, it is the wrong column or the wrong folder.
    pub fn notes(&self, table: &Table, column: usize, lost: &Lost) -> Result<Vec<String>> {
        let Some(first) = lost.first.first() else { return Ok(Vec::new()) };
        let cells = table.text(column)?;
        let (what, advice) = match self.source {
            Source::Image(_) => {
                ("an image", "; `--images` (`images` in askless.toml) says where the paths start")
            }
            _ => ("a molecule", ""),
        };
        let line = |Unreadable { row, cause }: &Unreadable| {
            let (place, cell) = (table.place(*row), cells.get(*row).trim());
            let shown = if advice.is_empty() { excerpt(cell) } else { cell.to_owned() };
            format!("{place}: \"{shown}\" cannot be read as {what}: {cause}")
        };
        if lost.count == cells.iter().filter(|cell| !is_blank(cell)).count() {
            return Err(Error::NothingReadable { column: table.name(column), first: line(first) + advice });
        }
        let mut notes: Vec<_> = lost.first.iter().map(line).collect();
        let (source, name) = (table.source(), table.name(column));
        notes.push(match lost.count {
            1 => format!("{source}: that row is kept, as if its {name} were blank"),
            rows => format!("{source}: {rows} such rows are kept, as if their {name} were blank"),
        });
        Ok(notes)
    }

    fn detail(&self) -> String {
        let own = match &self.source {
            Source::Text(_) => Some("words and word pairs".to_owned()),
            Source::Molecule(_) => Some("fragments and atom pairs".to_owned()),
            Source::Image(_) => self.embedder.is_none().then(|| "colours at 16 x 16".to_owned()),
            Source::Pixels(layout) => Some(layout.to_string()),
            Source::Vectors(vectors) => Some(format!("{} numbers", vectors.width)),
        };
        let embedded = self.embedder.as_ref().map(|embedder| format!("embedded by {}", embedder.model()));
        [own, embedded].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        if let Source::Text(vocabulary) = &self.source { Some(vocabulary) } else { None }
    }

    pub fn image_folder(&self) -> Option<&Path> {
        if let Source::Image(folder) = &self.source { Some(folder) } else { None }
    }
}

fn embedded(name: String, Embedded { vectors, unreadable }: Embedded) -> Made {
    (vec![Block { name, kind: Kind::Embedding, matrix: Matrix::Dense(vectors) }], unreadable)
}

/// Each row's filled cells in these columns, with a space between.
fn joined(table: &Table, columns: &[usize]) -> Result<Vec<String>> {
    let columns = columns.iter().map(|&column| table.text(column)).collect::<Result<Vec<_>>>()?;
    let row = |row| {
        let cells = columns.iter().map(|cells| cells.get(row).trim()).filter(|cell| !is_blank(cell));
        cells.collect::<Vec<_>>().join(" ")
    };
    Ok((0..table.rows()).map(row).collect())
}

/// The cells, with every spelling of a blank made empty.
fn filled(text: &Text) -> Vec<&str> {
    text.iter().map(|cell| if is_blank(cell) { "" } else { cell }).collect()
}
