//! Columns whose cells are texts, molecules, images or ready-made vectors. Each gives blocks of its own.

pub(super) mod images;
pub(super) mod pixels;
pub(super) mod recognise;
pub(super) mod vectors;

use std::path::{Path, PathBuf};

use askless_content::{
    Embedded, Embedder, Fingerprinted, Fingerprints, Image, Medium, Unreadable, Vocabulary,
};
use askless_core::{Block, Interrupt, Kind, Matrix};
use serde::{Deserialize, Serialize};

use self::pixels::Layout;
use self::vectors::Vectors;
use super::infer::Candidate;
use super::{EncodeOptions, Role};
use crate::cell::is_blank;
use crate::error::excerpt;
use crate::{Error, Result, Table, Text};

/// The most unreadable cells that are named one by one.
const LISTED: usize = 20;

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

/// Blocks, and the cells that gave nothing to them.
pub(super) struct Made {
    pub blocks: Vec<Block>,
    unreadable: Vec<Unreadable>,
}

/// Learns from the pool's columns of content, completes their readings, and gives their blocks.
pub(super) fn fit(
    pool: &Table,
    candidates: &mut [Candidate],
    options: &EncodeOptions,
) -> Result<(Vec<Content>, Vec<Block>)> {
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
    let (mut contents, mut blocks) = (Vec::new(), Vec::new());
    for group in groups {
        let columns: Vec<_> = group.iter().map(|&at| candidates[at].column).collect();
        let first = &mut candidates[group[0]];
        let (content, made) = Content::fit(pool, &columns, first.reading.role, &models, options)?;
        first.notes.extend(content.notes(pool, columns[0], &made)?);
        let detail = content.detail(made.unreadable.len());
        group.iter().for_each(|&at| candidates[at].reading.detail.clone_from(&detail));
        blocks.extend(made.blocks);
        contents.push(content);
    }
    Ok((contents, blocks))
}

impl Content {
    fn fit(
        pool: &Table,
        columns: &[usize],
        role: Role,
        models: &Models,
        options: &EncodeOptions,
    ) -> Result<(Self, Made)> {
        let names: Vec<_> = columns.iter().map(|&column| pool.name(column)).collect();
        let of = |source, embedder| Self { columns: names.clone(), source, embedder };
        let content = match role {
            Role::Text => {
                let joined = joined(pool, columns)?;
                let texts: Vec<&str> = joined.iter().map(AsRef::as_ref).collect();
                let (vocabulary, words) = Vocabulary::fit(&texts)?;
                let content = of(Source::Text(vocabulary), models.of(Medium::Text));
                let made = content.of_texts(&texts, words, &options.interrupt)?;
                return Ok((content, made));
            }
            Role::Molecule => {
                let (fingerprints, counts) = Fingerprints::fit(&filled(&pool.text(columns[0])?))?;
                let content = of(Source::Molecule(fingerprints), None);
                let made = content.of_molecules(counts);
                return Ok((content, made));
            }
            Role::Image => {
                let folder = images::folder_of_pool(pool, &pool.text(columns[0])?, options.images.as_deref());
                of(Source::Image(folder), models.of(Medium::Images))
            }
            Role::Pixel => {
                let layout = Layout::of(pool, columns)?;
                of(Source::Pixels(layout), models.of(Medium::Images).filter(|_| layout.suits_a_network()))
            }
            _ => of(Source::Vectors(Vectors::fit(pool, columns[0])?), None),
        };
        let made = content.make(pool, columns, Path::to_owned, &options.interrupt)?;
        Ok((content, made))
    }

    /// The blocks of a table in which `columns` hold these columns, and notes on the cells that were unreadable.
    pub fn encode(
        &self,
        table: &Table,
        columns: &[usize],
        interrupt: &Interrupt,
    ) -> Result<(Made, Vec<String>)> {
        let paths = table.text(columns[0])?;
        let made =
            self.make(table, columns, |usual| images::folder_of(table, &paths, Some(usual)), interrupt)?;
        let notes = self.notes(table, columns[0], &made)?;
        Ok((made, notes))
    }

    /// `folder` says where the table's paths start, given where the pool's do.
    fn make(
        &self,
        table: &Table,
        columns: &[usize],
        folder: impl FnOnce(&Path) -> PathBuf,
        interrupt: &Interrupt,
    ) -> Result<Made> {
        match &self.source {
            Source::Text(vocabulary) => {
                let joined = joined(table, columns)?;
                let texts: Vec<&str> = joined.iter().map(AsRef::as_ref).collect();
                self.of_texts(&texts, vocabulary.encode(&texts)?, interrupt)
            }
            Source::Molecule(fingerprints) => {
                Ok(self.of_molecules(fingerprints.encode(&filled(&table.text(columns[0])?))?))
            }
            Source::Image(usual) => {
                let (paths, folder) = (table.text(columns[0])?, folder(usual));
                let image = |row| images::file(&folder, paths.get(row)).map(Image::File);
                let embedded = match &self.embedder {
                    Some(embedder) => embedder.images(table.rows(), image, interrupt),
                    None => askless_content::thumbnails(table.rows(), image, interrupt),
                };
                Ok(Made::embedded(format!("images of {}", self.columns[0]), embedded?))
            }
            Source::Pixels(layout) => {
                let (block, values) = layout.read(table, columns)?;
                let mut blocks = vec![block];
                if let Some(embedder) = &self.embedder {
                    let image = |row| Some(Image::Pixels(layout.picture(values.row(row))));
                    let embedded = embedder.images(table.rows(), image, interrupt)?;
                    blocks.extend(Made::embedded("embedding of the pixels".into(), embedded).blocks);
                }
                Ok(Made { blocks, unreadable: Vec::new() })
            }
            Source::Vectors(vectors) => Ok(Made {
                blocks: vec![vectors.block(table, columns[0], &self.columns[0])?],
                unreadable: Vec::new(),
            }),
        }
    }

    fn of_texts(&self, texts: &[&str], words: askless_core::Sparse, interrupt: &Interrupt) -> Result<Made> {
        let mut blocks =
            vec![Block { name: "words".into(), kind: Kind::Words, matrix: Matrix::Sparse(words) }];
        if let Some(embedder) = &self.embedder {
            blocks.extend(Made::embedded("embedding".into(), embedder.texts(texts, interrupt)?).blocks);
        }
        Ok(Made { blocks, unreadable: Vec::new() })
    }

    fn of_molecules(&self, Fingerprinted { fragments, pairs, unreadable }: Fingerprinted) -> Made {
        let block = |(what, counts)| Block {
            name: format!("{what} of {}", self.columns[0]),
            kind: Kind::Counts,
            matrix: Matrix::Sparse(counts),
        };
        Made { blocks: [("fragments", fragments), ("atom pairs", pairs)].map(block).into(), unreadable }
    }

    /// Names the unreadable cells. If there are no others, it is the wrong column or the wrong folder.
    fn notes(&self, table: &Table, column: usize, Made { unreadable, .. }: &Made) -> Result<Vec<String>> {
        let Some(first) = unreadable.first() else { return Ok(Vec::new()) };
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
        if unreadable.len() == cells.iter().filter(|cell| !is_blank(cell)).count() {
            return Err(Error::NothingReadable { column: table.name(column), first: line(first) + advice });
        }
        let mut notes: Vec<_> = unreadable.iter().take(LISTED).map(line).collect();
        let (source, name) = (table.source(), table.name(column));
        notes.push(match unreadable.len() {
            1 => format!("{source}: that row is kept, as if its {name} were blank"),
            rows => format!("{source}: {rows} such rows are kept, as if their {name} were blank"),
        });
        Ok(notes)
    }

    fn detail(&self, unreadable: usize) -> String {
        let own = match &self.source {
            Source::Text(_) => Some("words and word pairs".to_owned()),
            Source::Molecule(_) => Some("fragments and atom pairs".to_owned()),
            Source::Image(_) => self.embedder.is_none().then(|| "colours at 16 x 16".to_owned()),
            Source::Pixels(layout) => Some(layout.to_string()),
            Source::Vectors(vectors) => Some(format!("{} numbers", vectors.width)),
        };
        let embedded = self.embedder.as_ref().map(|embedder| format!("embedded by {}", embedder.model()));
        let unreadable = (unreadable > 0).then(|| format!("{unreadable} unreadable"));
        [own, embedded, unreadable].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        if let Source::Text(vocabulary) = &self.source { Some(vocabulary) } else { None }
    }

    pub fn image_folder(&self) -> Option<&Path> {
        if let Source::Image(folder) = &self.source { Some(folder) } else { None }
    }
}

impl Made {
    fn embedded(name: String, Embedded { vectors, unreadable }: Embedded) -> Self {
        Self {
            blocks: vec![Block { name, kind: Kind::Embedding, matrix: Matrix::Dense(vectors) }],
            unreadable,
        }
    }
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

/// The networks that the user chose.
struct Models {
    named: Vec<Embedder>,
    defaults: bool,
}

impl Models {
    /// A model that would have nothing to read is a slip, such as one for images named for texts.
    fn new(options: &EncodeOptions, roles: impl Iterator<Item = Role> + Clone) -> Result<Self> {
        let is_word = |model: &str, word| model.trim().eq_ignore_ascii_case(word);
        let names = options.embed.iter().filter(|model| !is_word(model, "auto") && !is_word(model, "none"));
        let load = |model: &String| {
            let embedder = Embedder::named(model, &options.interrupt)?;
            let (read, medium) = match embedder.medium() {
                Medium::Text => (&[Role::Text][..], "text"),
                Medium::Images => (&[Role::Image, Role::Pixel][..], "images"),
            };
            match roles.clone().any(|role| read.contains(&role)) {
                true => Ok(embedder),
                false => Err(Error::IdleModel { model: model.clone(), medium }),
            }
        };
        let defaults = !options.embed.iter().any(|model| is_word(model, "none"));
        Ok(Self { named: names.map(load).collect::<Result<_>>()?, defaults })
    }

    fn of(&self, medium: Medium) -> Option<Embedder> {
        let named = self.named.iter().rfind(|embedder| embedder.medium() == medium).cloned();
        named.or_else(|| self.defaults.then(|| Embedder::default_for(medium)))
    }
}
