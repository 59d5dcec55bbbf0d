//! The role that each column is given.

use std::collections::BTreeMap;

use askless_data::{Encoder, Role};

use crate::{assert_fails, assert_noted, csv, fit, lines, rows};

/// The role, detail and notes of a column of 100 rows, beside one that is plainly useful.
fn read(name: &str, cell: impl Fn(usize) -> String) -> (String, Vec<String>) {
    let pool = csv(lines(&format!("{name},size"), 100, |row| format!("\"{}\",{}", cell(row), row % 7)));
    let (encoder, encoded) = fit(&pool);
    let reading = &encoder.readings()[0];
    (format!("{} {}", reading.role, reading.detail).trim().to_owned(), encoded.notes)
}

fn role(name: &str, cell: impl Fn(usize) -> String) -> String {
    read(name, cell).0
}

#[test]
fn ids_and_row_numbers_are_left_out() {
    assert_eq!(role("n", |row| row.to_string()), "ignored a row number");
    assert_eq!(role("n", |row| (row * 37 % 100 + 1).to_string()), "ignored a row number");
    assert_eq!(role("ticket", |row| (50_000 - row).to_string()), "ignored a row number");
    assert_eq!(role("", |row| (row * 3).to_string()), "ignored an id");
    assert_eq!(role("PatientID", |row| (row * row % 9973).to_string()), "ignored an id");
    assert_eq!(role("userid", |row| (row * row % 9973).to_string()), "ignored an id");
    assert_eq!(role("code", |row| format!("C-{row}")), "ignored an id or a name");
    assert_eq!(role("shop_id", |row| (row % 4).to_string()), "category 4 levels");
}

#[test]
fn a_row_number_is_still_one_after_rows_were_dropped_shuffled_or_blanked() {
    assert_eq!(role("X", |row| (2 + row + row / 4).to_string()), "ignored a row number");
    assert_eq!(role("X", |row| (row * 37 % 127).to_string()), "ignored a row number");
    assert_eq!(
        role("X", |row| if row == 9 { String::new() } else { row.to_string() }),
        "ignored a row number"
    );
}

#[test]
fn measurements_that_resemble_ids_are_kept() {
    assert_eq!(role("weight", |row| (row as f64 * 0.37).to_string()), "number");
    assert_eq!(role("price", |row| (row * row + 7).to_string()), "number");
    assert_eq!(role("heat", |row| (row + 20).to_string()), "number");
    assert_eq!(role("built", |row| (row + 1900).to_string()), "number");
    assert_eq!(role("age", |row| row.to_string()), "number");
    assert_eq!(role("Instability index", |row| (row * 991).to_string()), "number");
    assert_eq!(role("acid", |row| (row * 3).to_string()), "number");
    assert_eq!(fit(&csv(lines("x", 50, |row| row.to_string()))).0.readings()[0].role, Role::Number);
}

#[test]
fn columns_that_say_nothing_are_left_out() {
    assert_eq!(role("a", |row| ["", "NA", "?"][row % 3].into()), "ignored empty");
    assert_eq!(role("a", |row| ["3", "3.0"][row % 2].into()), "ignored constant");
    assert_eq!(role("a", |_| "red".into()), "ignored constant");
    assert_eq!(role("a", |row| ["3", ""][row % 2].into()), "number 50 blank");
    assert_eq!(role("a", |row| ["x", ""][row % 2].into()), "category 1 level, 50 blank");
}

#[test]
fn letter_case_makes_a_level_unless_it_is_a_slip() {
    assert_eq!(
        role("sex", |row| if row == 9 { "Male " } else { ["male", "female"][row % 2] }.into()),
        "category 2 levels"
    );
    assert_eq!(
        role("gene", |row| if row == 9 { "aa" } else { ["AA", "Aa"][row % 2] }.into()),
        "category 3 levels"
    );
    assert_eq!(role("ring", |row| ["c1ccccc1", "C1CCCCC1"][row % 2].into()), "category 2 levels");
}

#[test]
fn a_typo_among_numbers_is_named() {
    let (role, notes) = read("age", |row| if row == 40 { "3o".into() } else { (row % 3).to_string() });
    assert_eq!(role, "number 1 blank");
    assert_eq!(notes, ["t.csv, line 42: \"3o\" in column \"age\" is not a number; it counts as blank"]);

    let (role, notes) = read("dose", |row| if row % 3 == 0 { "<0.1".into() } else { format!("{row}.5") });
    assert_eq!(role, "number 34 blank");
    assert_noted(&notes, "it and 33 more");

    let (role, notes) = read("doors", |row| ["2", "3", "4", "5more"][row % 4].into());
    assert_eq!(role, "category 4 levels");
    assert_noted(&notes, "line 5: \"5more\"");
}

#[test]
fn decimal_commas_and_thousands_give_the_same_features() {
    let clean = rows(&fit(&csv("a,b\n1234.5,1500\n0.25,999\n-3,2250\n")).1.features);
    let spellings = [
        "a;b\n1234,5;1500\n0,25;999\n-3;2250\n",
        "a;b\n1.234,5;1.500\n0,25;999\n\u{2212}3;2.250\n",
        "a,b\n\"1,234.5\",\"1,500\"\n 0.25 ,999\n(3),\"2,250\"\n",
    ];
    for text in spellings {
        assert_eq!(rows(&fit(&csv(text)).1.features), clean, "{text}");
    }
    assert_noted(&fit(&csv("a;b\n1,500;1\n999;5\n")).1.notes, "line 2: the comma of \"1,500\"");
}

#[test]
fn dates_are_numbers_unless_they_are_ambiguous() {
    let features = |dates: [&str; 3]| rows(&fit(&csv(lines("seen", 3, |row| dates[row].into()))).1.features);
    let clean = features(["2024-01-02", "2024-03-20", "2024-02-01"]);
    assert_eq!(features(["02/01/2024", "20/03/2024", "01/02/2024"]), clean);
    assert_eq!(features(["1/2/2024", "3/20/2024", "2/1/2024"]), clean);
    assert_eq!(features(["45293", "45371", "45323"]), clean);

    let (role, notes) = read("seen", |row| format!("0{}/02/2024", row % 9 + 1));
    assert!(role.starts_with("ignored dates"), "{role}");
    assert_noted(&notes, "line 2: \"01/02/2024\" in column \"seen\" may have its day or its month first");
}

#[test]
fn given_roles_override_and_reserved_columns_have_none() {
    let pool =
        csv(lines("id,zip,n,colour,label", 20, |row| format!("k{row},{},{row},c{},a", row % 3, row % 2)));
    let roles = [("ZIP", Role::Category), ("n", Role::Number), ("colour", Role::Ignored)];
    let roles = BTreeMap::from(roles.map(|(name, role)| (name.to_owned(), role)));
    let (encoder, encoded) = Encoder::fit(&pool, &roles, &["id", "label", "absent"]).unwrap();
    let found: Vec<_> = encoder.readings().iter().map(|reading| reading.role).collect();
    assert_eq!((found, encoded.features.columns()), (vec![Role::Category, Role::Number, Role::Ignored], 4));

    let one = |name: &str, role| Encoder::fit(&pool, &BTreeMap::from([(name.to_owned(), role)]), &[]);
    assert_fails(one("color", Role::Ignored), "no column \"color\"; its columns are \"id\", \"zip\"");
    assert_fails(one("colour", Role::Number), "line 2: \"c0\" in column \"colour\" is not a number");
}

#[test]
fn the_inferred_roles_given_back_change_nothing() {
    let line = |row| {
        format!("{row};1;{},5;c{};2024-01-{:02};{}", row % 9, row % 3, row % 28 + 1, ["", "1.500"][row % 2])
    };
    let pool = csv(lines("n;same;weight;colour;seen;count", 60, line));
    let (encoder, inferred) = fit(&pool);
    let roles = encoder.readings().iter().map(|reading| (reading.name.clone(), reading.role)).collect();
    assert_eq!(rows(&Encoder::fit(&pool, &roles, &[]).unwrap().1.features), rows(&inferred.features));
    let provisional: Vec<_> = encoder.readings().iter().map(|reading| reading.provisional).collect();
    assert_eq!(provisional, [false, true, false, false, false, false]);
}

#[test]
fn a_pool_with_nothing_to_learn_from_says_why() {
    let refused = |text| Encoder::fit(&csv(text), &BTreeMap::new(), &["label"]);
    let reasons = "\"id\" is ignored (an id), \"a\" is ignored (constant), \"b\" is ignored (empty)";
    assert_fails(refused("id,a,b\n1,5,\n2,5,\n3,5,\n"), reasons);
    assert_fails(refused("label\na\nb\n"), "besides the id and the answer");
    assert_fails(refused("a,b\n"), "t.csv has no rows");
}
