//! Parquet, NumPy and gzip files, and writing by extension.

use std::fs;
use std::io::{self, Write};
use std::sync::Arc;

use askless_data::arrow_array::types::{Int8Type, Int32Type};
use askless_data::arrow_array::{self as arrow, ArrayRef};
use askless_data::{
    ReadOptions, Table, WriteOptions, check_output, read, read_bytes, write, write_atomically, write_csv,
};

use crate::{assert_fails, csv, fit, lines, rows, written};

/// Four rows in the types that pandas and Polars produce.
pub fn typed() -> Table {
    let seconds = arrow::TimestampMillisecondArray::from(vec![0, 86_400_000, 0, 1000]);
    let columns: [(&str, ArrayRef); 7] = [
        ("count", Arc::new(arrow::Int64Array::from(vec![Some(4), None, Some(-2), Some(4)]))),
        ("weight", Arc::new(arrow::Float64Array::from(vec![0.1, 2.0, f64::NAN, 1e-7]))),
        ("wild", Arc::new(arrow::BooleanArray::from(vec![true, false, true, true]))),
        ("colour", Arc::new(arrow::DictionaryArray::<Int8Type>::from_iter(["red", "=blue", "red", "red"]))),
        (
            "town",
            Arc::new(arrow::StringViewArray::from(vec![Some("Rome"), Some("Rome"), None, Some("Oslo")])),
        ),
        ("seen", Arc::new(seconds.with_timezone("Europe/Paris"))),
        (
            "tags",
            Arc::new(arrow::ListArray::from_iter_primitive::<Int32Type, _, _>(vec![Some([Some(1)]); 4])),
        ),
    ];
    Table::from_columns("frame", columns.map(|(name, cells)| (name.to_owned(), cells)).into()).unwrap()
}

#[test]
fn typed_cells_give_the_features_of_their_text() {
    let text = written(&typed());
    assert_eq!(text.lines().nth(2), Some(",2,false,'=blue,Rome,1970-01-02T00:00:00Z,[1]"));
    let (encoder, encoded) = fit(&typed());
    let roles: Vec<_> = encoder.readings().iter().map(|reading| reading.role.to_string()).collect();
    assert_eq!(roles.join(" "), "number number category category category date ignored");
    assert_eq!(
        rows(&encoder.encode(&csv(text.replace("true", "True"))).unwrap().features),
        rows(&encoded.features)
    );
}

#[test]
fn each_extension_round_trips() {
    let folder = tempfile::tempdir().unwrap();
    let again = |table: &Table, name| {
        write(table, &folder.path().join(name), &WriteOptions::default()).unwrap();
        read(&folder.path().join(name), &ReadOptions::default()).unwrap()
    };
    let long = csv(lines("id,note", 40_000, |row| format!("{row:07},\"a, b\tc\"")));
    for name in ["t.csv", "t.TSV", "t.csv.gz", "t.tsv.gz", "t.parquet"] {
        assert_eq!(written(&again(&long, name)), written(&long), "{name}");
        assert_eq!(written(&again(&long.take(&[]).unwrap(), name)), "id,note\n", "{name}");
    }
    assert_eq!(again(&typed(), "t.parquet").to_arrow().unwrap().0, typed().to_arrow().unwrap().0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5, "no temporary file is left");
}

#[test]
fn unknown_and_damaged_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    assert_fails(check_output(&path("t.xls")), "t.xls: askless cannot tell the format");
    assert_fails(check_output(&path("absent/t.csv")), "absent/t.csv");
    assert_fails(read(&path("absent.csv"), &ReadOptions::default()), "absent.csv");
    fs::write(path("t.docx"), "PK").unwrap();
    assert_fails(read(&path("t.docx"), &ReadOptions::default()), "it reads .csv");

    for (name, format) in [("t.csv.gz", "as gzip"), ("t.parquet", "as Parquet")] {
        write(&typed(), &path(name), &WriteOptions::default()).unwrap();
        let bytes = fs::read(path(name)).unwrap();
        assert_fails(read_bytes(name, bytes[..bytes.len() - 9].to_vec(), &ReadOptions::default()), format);
    }
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    fs::write(&path, "old").unwrap();
    let half = |file: &mut fs::File| file.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into()));
    assert_fails(write_atomically(&path, true, half), "t.csv");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_can_be_told_from_a_failure() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    assert!(write_csv(&typed(), writer, &WriteOptions::default()).unwrap_err().is_broken_pipe());
}

fn npy(element: &str, fortran: bool, shape: &str, values: &[u8]) -> askless_data::Result<Table> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{element}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let bytes =
        [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values].concat();
    let file = tempfile::Builder::new().suffix(".npy").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    read(file.path(), &ReadOptions::default())
}

#[test]
fn numpy_files_of_any_type_and_order() {
    let by_rows = [1_u8, 2, 3, 4, 5, 6];
    let files = [
        ("<f4", false, by_rows.map(|value| f32::from(value).to_le_bytes()).concat()),
        (">f8", false, by_rows.map(|value| f64::from(value).to_be_bytes()).concat()),
        ("<f2", false, [0x3c, 0x40, 0x42, 0x44, 0x45, 0x46].map(|high| [0, high]).concat()),
        ("<i8", true, [1, 4, 2, 5, 3, 6].map(i64::to_le_bytes).concat()),
        ("|u1", false, by_rows.to_vec()),
    ];
    for (element, fortran, values) in files {
        assert_eq!(written(&npy(element, fortran, "(2, 3)", &values).unwrap()), "x0,x1,x2\n1,2,3\n4,5,6\n");
    }
    assert_eq!(written(&npy("|b1", false, "(2,)", &[1, 0]).unwrap()), "x0\n1\n0\n");
    assert_eq!(npy("<f4", true, "(0, 3)", &[]).unwrap().rows(), 0);
    let tall = npy("|u1", true, "(100, 2)", &(0..200).collect::<Vec<_>>()).unwrap();
    assert_eq!(written(&tall), lines("x0,x1", 100, |row| format!("{row},{}", row + 100)));
}

#[test]
fn numpy_files_that_are_no_table_are_refused() {
    assert_fails(npy("<f4", false, "(1, 2, 2)", &[0; 16]), "reshape it");
    assert_fails(npy("<f4", false, "(2, 2)", &[0; 15]), "too short");
    assert_fails(npy("<f4", false, "(1000000000, 384)", &[0; 16]), "too short");
    assert_fails(npy("|O", false, "(1, 1)", &[0; 8]), "not real numbers");
}
