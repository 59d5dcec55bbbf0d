//! Columns of texts, molecules, pixels and lists, with no network.

use std::collections::BTreeMap;

use askless_core::Kind;
use askless_data::{EncodeOptions, Encoded, Encoder, Result, Role, Table};

use crate::{assert_fails, assert_noted, cells, csv, fit, lines, matrix, offline, rows};

fn roles(pool: &Table) -> String {
    let roles: Vec<_> = fit(pool).0.readings().iter().map(|reading| reading.role.to_string()).collect();
    roles.join(" ")
}

fn fit_as(pool: &Table, name: &str, role: Role) -> Result<(Encoder, Encoded)> {
    Encoder::fit_with(pool, &BTreeMap::from([(name.into(), role)]), &[], &offline())
}

fn molecule(row: usize) -> String {
    format!("{}C(=O)Nc1ccc({})cc1", "C".repeat(1 + row % 10), ["F", "Cl", "O", "N", "C#N"][row / 10 % 5])
}

#[test]
fn any_mix_of_columns_gives_its_blocks_and_new_rows_get_the_same() {
    let pool = csv(lines("mass,structure,remark,vector,made,state", 50, |row| {
        let vector = format!("{:?}", (0..20).map(|at| (row * at % 11) as f32 - 4.5).collect::<Vec<_>>());
        let state = ["CO", "NC", "SC"][row % 3];
        format!(
            "{},{},batch {row} came out pale,\"{vector}\",2024-01-{:02},{state}",
            row % 7,
            molecule(row),
            1 + row % 28
        )
    }));
    assert_eq!(roles(&pool), "number molecule text embedding date category");
    let (encoder, encoded) = fit(&pool);
    let kinds: Vec<_> = encoded.features.blocks().iter().map(|block| block.kind).collect();
    assert_eq!(
        kinds,
        [Kind::Numbers, Kind::Indicators, Kind::Counts, Kind::Counts, Kind::Embedding, Kind::Words]
    );

    let turned = pool.with_first_column("remark", pool.array(2).unwrap()).unwrap().take(&[7, 30]).unwrap();
    let all = rows(&encoded.features);
    assert_eq!(rows(&encoder.encode(&turned).unwrap().features), [all[7].clone(), all[30].clone()]);
}

#[test]
fn a_few_shared_molecules_or_sentences_are_categories_and_names_are_neither() {
    let pool = csv(lines("ligand,reply,Name,title,code", 60, |row| {
        let title = ["Mr", "Ms"][row % 2];
        format!(
            "{},I agree with statement {},Ann Marie de Vries{row},{title},C-{row}",
            molecule(row % 4),
            row % 3
        )
    }));
    assert_eq!(roles(&pool), "category category ignored category ignored");
    assert_eq!(fit_as(&pool, "ligand", Role::Molecule).unwrap().0.readings()[0].role, Role::Molecule);
    let codes = pool.without(&["ligand", "reply", "Name", "title"]).unwrap();
    assert_fails(Encoder::fit(&codes, &BTreeMap::new(), &[]), "`--column code=text`");
}

#[test]
fn a_bibliography_is_read_by_title_and_abstract_as_one_text() {
    let pool = csv(lines("Abstract,Year,Title,Notes", 9, |row| {
        format!("we saw {row} herons fish,{},Birds {row},excluded for reason number {row}", 1990 + row % 3)
    }));
    assert_eq!(roles(&pool), "text ignored text ignored");
    let joined = csv(lines("text", 9, |row| format!("Birds {row} we saw {row} herons fish")));
    assert_eq!(rows(&fit(&pool).1.features), rows(&fit(&joined).1.features));
}

#[test]
fn an_unreadable_molecule_is_named_and_keeps_its_row() {
    let pool = csv(lines("smiles", 30, |row| if row == 4 { "C1CC(".into() } else { molecule(row) }));
    let (encoder, encoded) = Encoder::fit(&pool, &BTreeMap::new(), &["smiles"]).unwrap();
    assert_noted(&encoded.notes, "t.csv, line 6: \"C1CC(\" cannot be read as a molecule");
    assert!(encoder.readings()[0].detail.ends_with("1 unreadable"));
    assert!(encoded.features.rows() == 30 && rows(&encoded.features)[4].iter().all(|&value| value == 0.0));
    assert_fails(
        encoder.encode(&csv("smiles\naspirin\nwater\n")),
        "no cell of column \"smiles\" can be read",
    );
}

#[test]
fn lists_keep_their_angles_and_must_be_of_one_length() {
    let list = |scale: usize, length: usize| format!("[{}]", format!("{scale}.0 ").repeat(length));
    let (encoder, encoded) = fit(&csv(lines("vector", 3, |row| list(3 * row + 3, 16))));
    assert_eq!(rows(&encoded.features), [[0.125; 16], [0.25; 16], [0.375; 16]]);
    let short = csv(lines("vector", 2, |row| list(1, 16 - row)));
    assert_fails(encoder.encode(&short), "line 3: \"[1.0 1.0");
    assert_fails(Encoder::fit(&short, &BTreeMap::new(), &[]), "lists that are not all of one length");
}

/// An upright bar, whose place depends on the row.
fn bar(row: usize, x: usize) -> u8 {
    if x.abs_diff(row % 16) < 2 { 200 } else { 0 }
}

#[test]
fn pixels_are_known_by_their_names_and_smoothness_in_any_layout() {
    let table = |count: usize, value: &dyn Fn(usize, usize) -> u8| {
        let joined = |cell: &dyn Fn(usize) -> String| (0..count).map(cell).collect::<Vec<_>>().join(",");
        csv(lines(&joined(&|at| format!("p{at}")), 40, |row| joined(&|at| value(row, at).to_string())))
    };
    let picture = |pool: &Table| {
        let roles =
            fit(pool).0.readings().iter().map(|reading| (reading.name.clone(), reading.role)).collect();
        pool.pictures(5, &roles, "".as_ref()).unwrap().pop().map(|picture| picture.bytes)
    };
    let grey = picture(&table(256, &|row, at| bar(row, at % 16)));
    assert!(grey.is_some());
    assert_eq!(picture(&table(768, &|row, at| bar(row, at / 3 % 16))), grey, "colours side by side");
    assert_eq!(picture(&table(768, &|row, at| bar(row, at % 16))), grey, "one colour after another");
    assert_eq!(picture(&table(256, &|row, at| (at * (1 + row) / 40) as u8)), None, "a spectrum");

    let array = matrix((0..40 * 256).map(|at| bar(at / 256, at % 16)).collect(), 256);
    assert_eq!(fit(&array).0.readings()[0].role, Role::Number);
    let asked = EncodeOptions { embed: vec!["auto".into(), "none".into()], ..offline() };
    let (encoder, _) = Encoder::fit_with(&array, &BTreeMap::new(), &[], &asked).unwrap();
    assert_eq!(encoder.readings()[0].detail, "16 x 16 in grey");
}

#[test]
fn both_unicode_forms_are_one_level_and_one_name() {
    let pool = csv(lines("cafe\u{301}", 9, |row| ["crème", "cre\u{300}me", "noir"][row % 3].into()));
    assert_eq!(fit(&pool).0.readings()[0].detail, "2 levels");
    assert_eq!(cells(&pool, "café")[1], "cre\u{300}me");
}
