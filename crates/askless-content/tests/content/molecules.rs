use askless_content::{Fingerprints, draw_molecule};
use askless_core::Sparse;

const MOLECULES: [&str; 5] = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "CC(=O)Nc1ccc(O)cc1",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "NS(=O)(=O)c1ccc(C#N)cc1.[Na+]",
    "C1CC2CCC1C2",
];

fn tanimoto((ours, counts): (&[u32], &[f32]), (theirs, others): (&[u32], &[f32])) -> f32 {
    let shared = |(key, count): (&u32, &f32)| Some(count.min(others[theirs.binary_search(key).ok()?]));
    let shared: f32 = ours.iter().zip(counts).filter_map(shared).sum();
    shared / (counts.iter().chain(others).sum::<f32>() - shared)
}

/// For each molecule: its distinct features, their total, and its similarity to the first.
#[track_caller]
fn assert_counts(counts: &Sparse, expected: [(usize, u32, f32); 5]) {
    for (row, (distinct, total, similarity)) in expected.into_iter().enumerate() {
        let values = counts.row(row).1;
        assert_eq!((values.len(), values.iter().sum::<f32>() as u32), (distinct, total), "row {row}");
        assert!((tanimoto(counts.row(row), counts.row(0)) - similarity).abs() < 1e-5, "row {row}");
    }
}

#[test]
fn counts_are_those_of_rdkit() {
    let (_, counts) = Fingerprints::fit(&MOLECULES).unwrap();
    assert_counts(
        &counts.fragments,
        [(25, 35, 1.0), (21, 30, 0.27451), (25, 37, 0.09091), (22, 33, 0.17241), (8, 21, 0.0)],
    );
    assert_counts(
        &counts.pairs,
        [(51, 78, 1.0), (35, 55, 0.30392), (51, 91, 0.15753), (37, 66, 0.152), (6, 21, 0.0)],
    );
}

#[test]
fn a_new_molecule_is_as_similar_as_if_the_pool_had_it() {
    let (_, together) = Fingerprints::fit(&MOLECULES).unwrap();
    let (fingerprints, pool) = Fingerprints::fit(&MOLECULES[..1]).unwrap();
    let new = fingerprints.encode(&MOLECULES).unwrap();
    let expected = tanimoto(together.pairs.row(1), together.pairs.row(0));
    assert_eq!(tanimoto(new.pairs.row(1), pool.pairs.row(0)), expected);
}

#[test]
fn the_spelling_does_not_matter_and_what_is_unreadable_keeps_its_row() {
    let long = "C".repeat(5000);
    let smiles = ["Oc1ccccc1", "C1=CC=C(C=C1)O[H] phenol", "", "C1CC", "C(C", "not one", &long];
    let (_, counts) = Fingerprints::fit(&smiles).unwrap();
    assert_eq!(
        [counts.fragments.row(0), counts.pairs.row(0)],
        [counts.fragments.row(1), counts.pairs.row(1)]
    );
    assert_eq!(counts.unreadable.iter().map(|cell| cell.row).collect::<Vec<_>>(), [3, 4, 5, 6]);
    assert!((2..7).all(|row| counts.fragments.row(row).0.is_empty()));
    assert!(draw_molecule(smiles[0]).unwrap().contains("<svg") && draw_molecule(smiles[3]).is_none());
}
