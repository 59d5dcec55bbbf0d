//! Molecules, written as SMILES: their count fingerprints, and drawings.

mod graph;

use askless_core::Sparse;
use chematic_core::Molecule;
use chematic_smiles::SmilesParseLimits;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::graph::Graph;
use crate::tally::{self, BAND, Band};
use crate::{Result, Unreadable};

/// Atom pairs grow with the square of a molecule's size.
const LIMITS: SmilesParseLimits =
    SmilesParseLimits { max_input_bytes: 1 << 15, max_atoms: 1000, max_bonds: 2000 };

/// The fragments and atom pairs that a pool's molecules have. Each has a column of its own: nothing is folded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fingerprints {
    fragments: Vec<u32>,
    pairs: Vec<u32>,
}

/// Counts for each molecule. The last column of each matrix counts all that the pool's molecules lack, so a new
/// molecule's Tanimoto similarity to each of them is exact.
pub struct Fingerprinted {
    /// Morgan fragments of radius 0 to 2.
    pub fragments: Sparse,
    /// Pairs of atoms, by their types and the bonds between them.
    pub pairs: Sparse,
    /// The rows that are not empty and no molecules. They have no counts.
    pub unreadable: Vec<Unreadable>,
}

impl Fingerprints {
    /// Learns what these molecules are made of, and gives their counts.
    pub fn fit(smiles: &[&str]) -> Result<(Self, Fingerprinted)> {
        let counted = counted(smiles);
        let keys = |bands| tally::frequencies(bands).into_iter().map(|(key, _)| key).collect();
        let fingerprints = Self { fragments: keys(&counted.0), pairs: keys(&counted.1) };
        let features = fingerprints.numbered(counted)?;
        Ok((fingerprints, features))
    }

    /// The counts of any molecules.
    pub fn encode(&self, smiles: &[&str]) -> Result<Fingerprinted> {
        self.numbered(counted(smiles))
    }

    fn numbered(&self, (fragments, pairs, unreadable): Counted) -> Result<Fingerprinted> {
        let matrix = |bands, known| tally::matrix(bands, known, |_, _| {});
        let (fragments, pairs) =
            rayon::join(|| matrix(fragments, &self.fragments), || matrix(pairs, &self.pairs));
        Ok(Fingerprinted { fragments: fragments?, pairs: pairs?, unreadable })
    }
}

/// Whether text is the SMILES of a molecule. Many short words are, such as `CO` and `No`.
pub fn is_molecule(smiles: &str) -> bool {
    parse(smiles).is_ok()
}

/// A molecule's structure as SVG, unless it cannot be read.
pub fn draw_molecule(smiles: &str) -> Option<String> {
    // The usual colours of sulphur, fluorine and chlorine are too pale to read on white.
    const DARKER: [(u8, &str); 3] = [(16, "#9A7800"), (9, "#3F8F1F"), (17, "#118A11")];
    let options = chematic_depict::RenderOptions { kekulize: true, ..Default::default() };
    let drawing = chematic_depict::depict_svg_opts(&parse(smiles).ok()?, &options);
    let darken =
        |drawing: String, (element, colour)| drawing.replace(chematic_depict::atom_color(element), colour);
    Some(DARKER.into_iter().fold(drawing, darken))
}

/// A name or the extensions of CXSMILES may follow a space.
fn parse(smiles: &str) -> std::result::Result<Molecule, String> {
    let structure = smiles.split_whitespace().next().unwrap_or_default();
    chematic_smiles::parse_with_limits(structure, &LIMITS).map_err(|error| error.to_string())
}

type Counted = (Vec<Band>, Vec<Band>, Vec<Unreadable>);

fn counted(smiles: &[&str]) -> Counted {
    let band = |(band, smiles): (usize, &[&str])| {
        let (mut fragments, mut pairs, mut unreadable) = (Band::default(), Band::default(), Vec::new());
        let (mut graph, mut keys) = (Graph::default(), Vec::new());
        for (row, smiles) in (band * BAND..).zip(smiles) {
            graph.clear();
            if !smiles.trim().is_empty()
                && let Err(cause) = parse(smiles).and_then(|molecule| graph.read(&molecule))
            {
                unreadable.push(Unreadable { row, cause });
            }
            graph.fragments(&mut keys);
            fragments.push(&mut keys);
            graph.pairs(&mut keys);
            pairs.push(&mut keys);
        }
        (fragments, (pairs, unreadable))
    };
    let (fragments, (pairs, unreadable)): (_, (_, Vec<_>)) =
        smiles.par_chunks(BAND).enumerate().map(band).unzip();
    (fragments, pairs, unreadable.into_iter().flatten().collect())
}
