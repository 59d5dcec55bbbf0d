//! Morgan fragments (Rogers and Hahn 2010) and atom pairs (Carhart et al. 1985), with the atom types that
//! RDKit's generators use by default. Stereochemistry is left out, as there.

use chematic_core::{AtomIdx, BondOrder, Molecule, implicit_hcount};
use chematic_perception::{ring_bond_flags_shared, with_rdkit_parity_view};

use crate::tally::mix;

/// The most bonds from a fragment's centre to its edge.
const RADIUS: usize = 2;
/// The most bonds between the atoms of a pair.
const FARTHEST: u32 = 30;

/// A molecule without its hydrogens. One serves many molecules in turn, so that little is allocated.
#[derive(Default)]
pub(super) struct Graph {
    atoms: Vec<Atom>,
    links: Vec<Link>,
    bonds: usize,
}

struct Atom {
    links: std::ops::Range<usize>,
    /// The hash of the fragment of radius 0.
    invariant: u64,
    /// Element, neighbours and pi electrons, in 12 bits.
    kind: u32,
}

struct Link {
    to: usize,
    bond: usize,
    order: u64,
}

impl Graph {
    pub fn clear(&mut self) {
        self.atoms.clear();
        self.links.clear();
    }

    /// Takes in a molecule. Its rings are aromatic or not however they were written.
    pub fn read(&mut self, molecule: &Molecule) -> Result<(), String> {
        with_rdkit_parity_view(molecule, |perceived| match perceived {
            Ok(perceived) => {
                self.fill(perceived);
                Ok(())
            }
            Err(_) => Err("its aromatic rings have no form with single and double bonds".into()),
        })
    }

    fn fill(&mut self, molecule: &Molecule) {
        let is_hydrogen = |index: AtomIdx| {
            let atom = molecule.atom(index);
            let is_plain = atom.element.atomic_number() == 1 && atom.isotope.is_none() && !atom.wildcard;
            is_plain && molecule.degree(index) == 1 && molecule.atom_count() > 2
        };
        let mut kept = 0;
        let number = |(index, _)| {
            (!is_hydrogen(index)).then(|| {
                kept += 1;
                kept - 1
            })
        };
        let numbers: Vec<Option<usize>> = molecule.atoms().map(number).collect();
        let ring_bonds = ring_bond_flags_shared(molecule);
        self.bonds = ring_bonds.len();
        for (index, atom) in molecule.atoms().filter(|(index, _)| numbers[index.0 as usize].is_some()) {
            let (start, mut hydrogens) = (self.links.len(), u64::from(implicit_hcount(molecule, index)));
            let (mut in_ring, mut extra_bonds) = (false, 0);
            for (neighbour, bond) in molecule.neighbors(index) {
                let Some(to) = numbers[neighbour.0 as usize] else {
                    hydrogens += 1;
                    continue;
                };
                let (order, extra) = match molecule.bond(bond).order {
                    BondOrder::Double => (2, 1),
                    BondOrder::Triple => (3, 2),
                    BondOrder::Aromatic => (4, 0),
                    _ => (1, 0),
                };
                (in_ring, extra_bonds) = (in_ring | ring_bonds[bond.0 as usize], extra_bonds + extra);
                self.links.push(Link { to, bond: bond.0 as usize, order });
            }
            let degree = (self.links.len() - start) as u64;
            let element = if atom.wildcard { 0 } else { u64::from(atom.element.atomic_number()) };
            let pi = match atom.aromatic {
                true => 1,
                // A sulfone or a phosphate is tetrahedral.
                false if degree + hydrogens >= 4 || element > 10 && degree == 3 => 0,
                false => extra_bonds.min(3),
            };
            let charge = u64::from(atom.charge as u8);
            let invariant = element | degree << 8 | hydrogens << 20 | charge << 32 | u64::from(in_ring) << 40;
            self.atoms.push(Atom {
                links: start..self.links.len(),
                invariant: mix(invariant, atom.isotope.unwrap_or(0).into()),
                kind: (element << 5 | degree.min(7) << 2 | pi) as u32,
            });
        }
    }

    /// Pushes a hash for each atom, and for each distinct set of bonds within each radius of an atom.
    pub fn fragments(&self, keys: &mut Vec<u32>) {
        let (count, words) = (self.atoms.len(), self.bonds.div_ceil(64).max(1));
        let mut hashes: Vec<u64> = self.atoms.iter().map(|atom| atom.invariant).collect();
        keys.extend(hashes.iter().map(|&hash| hash as u32));
        // For each atom, a bit for each bond within the radius.
        let mut reached = vec![0_u64; count * words];
        let mut found = Vec::with_capacity(RADIUS * count);
        for radius in 1..=RADIUS {
            let (inner, before) = (hashes.clone(), reached.clone());
            for (index, (atom, bonds)) in self.atoms.iter().zip(reached.chunks_exact_mut(words)).enumerate() {
                let mut around = 0_u64;
                for link in &self.links[atom.links.clone()] {
                    around = around.wrapping_add(mix(inner[link.to], link.order));
                    bonds[link.bond / 64] |= 1 << (link.bond % 64);
                    bonds.iter_mut().zip(&before[link.to * words..]).for_each(|(own, other)| *own |= other);
                }
                hashes[index] = mix(inner[index], around);
                if !atom.links.is_empty() {
                    found.push((bonds.iter().fold(0, |hash, &word| mix(hash, word)), radius, hashes[index]));
                }
            }
        }
        found.sort_unstable();
        keys.extend(found.chunk_by(|a, b| a.0 == b.0).map(|same_bonds| same_bonds[0].2 as u32));
    }

    /// Pushes the two kinds and the distance for each pair of connected atoms.
    pub fn pairs(&self, keys: &mut Vec<u32>) {
        let (mut visitor, mut queue) =
            (vec![usize::MAX; self.atoms.len()], Vec::with_capacity(self.atoms.len()));
        for (from, source) in self.atoms.iter().enumerate() {
            visitor[from] = from;
            queue.clear();
            queue.push((from, 0));
            let mut next = 0;
            while let Some(&(at, distance)) = queue.get(next).filter(|(_, distance)| *distance < FARTHEST) {
                next += 1;
                for link in &self.links[self.atoms[at].links.clone()] {
                    if std::mem::replace(&mut visitor[link.to], from) != from {
                        queue.push((link.to, distance + 1));
                    }
                }
            }
            keys.extend(queue.iter().filter(|(to, _)| *to > from).map(|&(to, distance)| {
                let other = self.atoms[to].kind;
                source.kind.min(other) << 17 | source.kind.max(other) << 5 | distance
            }));
        }
    }
}
