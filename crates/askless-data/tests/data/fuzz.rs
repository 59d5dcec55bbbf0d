//! Seeded mutations of sound files. Whatever comes of one, it is a table or an error, and never a panic.
//!
//! `ASKLESS_FUZZ=20000` makes so many of each file in place of a few. A failure shows the bytes.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use askless_data::{
    Encoder, Feed, ReadOptions, Table, WriteOptions, load_features, open_parts, read_bytes, same_quantity,
    save_features, write_bytes, write_part,
};
use fastrand::Rng;

use crate::formats::typed;
use crate::matrices::sparse;
use crate::{cells, csv, fit, matrix, offline, rows, written};

/// What the readers and the parsers of cells give a meaning to, with `~` between.
const TOKENS: &str = "\"~\"\"~,~;~\t~|~\n~\r~\r\n~ ~'~=~-~+~.~e~E999~%~$~(~)~/~:~#~[~]~{~}~\\~null~NaN~inf~Total~\u{feff}~é~\
    １~\u{2212}~\u{a0}~\0~0~9999999999999999999~1e308~4294967296~ER  - ~TY  - ~askless: ~31/12/2024~T23:59:60+99:00";

fn mutated(sound: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut bytes, tokens) = (sound.to_vec(), TOKENS.split('~').collect::<Vec<_>>());
    for _ in 0..random.usize(1..=4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..12));
        let (end, new) = match random.u8(..8) {
            0 => (end, Vec::new()),
            1 => (start, bytes[start..end].repeat(random.usize(..40))),
            2 if random.u8(..4) == 0 => (bytes.len(), Vec::new()),
            2 | 3 => (bytes.len().min(start + 1), vec![random.u8(..)]),
            4 => (end, tokens[random.usize(..tokens.len())].into()),
            _ => (start, tokens[random.usize(..tokens.len())].into()),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

/// The same length, so that offsets still lead somewhere.
fn overwritten(sound: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    for _ in 0..random.usize(1..=2) {
        bytes[random.usize(..sound.len())] = [0, 1, 0x7f, 0xff, random.u8(..)][random.usize(..5)];
    }
    bytes
}

fn fuzz(sound: &[u8], mutate: fn(&[u8], &mut Rng) -> Vec<u8>, check: impl Fn(&[u8])) {
    let count = std::env::var("ASKLESS_FUZZ").map_or(60, |count| count.parse().unwrap());
    let mut random = Rng::with_seed(sound.len() as u64);
    for _ in 0..count {
        let bytes = mutate(sound, &mut random);
        assert!(catch_unwind(AssertUnwindSafe(|| check(&bytes))).is_ok(), "b\"{}\"", bytes.escape_ascii());
    }
}

/// A table that could be read can be written, and gives finite features or an error.
fn put_to_use(table: &Table) {
    if table.width() > 1000 {
        return;
    }
    let _ = write_bytes(table, "csv", &WriteOptions::default());
    if let Ok((encoder, encoded)) = Encoder::fit_with(table, &BTreeMap::new(), &[], &offline()) {
        encoded.features.check_finite().unwrap();
        encoder.encode(table).iter().for_each(|again| again.features.check_finite().unwrap());
    }
}

const CSV: &str = "A title\nid,size,price,seen,remark\n,mm,,,\n1,1.5,\"$1,200\",2024-01-31 10:00,\"a\nb\"\n\
    2,-2e3,(5),31/01/2024,'=1\n3,?,12%,5 Jan 2024,c\n4,0.125,7,2024-02-01T01:00:00+01:00,c\n";
const JSON: &str =
    "{\"a\": 1, \"b\": \"x\\n\", \"c\": [1, 2.5]}\n{\"a\": 2.5, \"d\": true, \"c\": [0, 1]}\n{\"b\": null}\n";

#[test]
fn files_of_text_and_arrays() {
    let header = "{'descr': '>f2', 'fortran_order': True, 'shape': (3, 2), }\n";
    let npy = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), b"<\0=\0>\0@\0A\0B\0"]
        .concat();
    let files: [(&str, &[u8]); 8] = [
        ("t.csv", CSV.as_bytes()),
        ("t.tsv", b"1,5\t2\tred\r\n2,25\t3\tblue\r\n1.000,5\t4\tred\r\nTotal\t9\t\r\n"),
        ("t.jsonl", JSON.as_bytes()),
        ("t.json", b"[{\"a\": 1, \"b\": \"x\"},\n {\"a\": 2, \"b\": \"y\"}]"),
        ("t.ris", b"TY  - JOUR\nTI  - A b\nKW  - c\nd\nN1  - askless: x = 1\nER  - \n\nTY  - BOOK\nAB  - e\n f\nER  - \n"),
        ("t.svm", b"1 1:0.5 3:2 # a\n-1 2:1e3\n1 1:7 600:1\n"),
        ("t.smi", b"smiles name\nCC(=O)O acid\nc1ccccc1 ring\n[Na+].[Cl-]\n"),
        ("t.npy", &npy),
    ];
    for (name, sound) in files {
        read_bytes(name, sound.into(), &ReadOptions::default()).unwrap();
        fuzz(sound, mutated, |bytes| {
            read_bytes(name, bytes.into(), &ReadOptions::default()).iter().for_each(put_to_use);
        });
    }
}

#[test]
fn feeds_end() {
    for sound in [CSV, JSON] {
        fuzz(sound.as_bytes(), mutated, |bytes| {
            assert!(Feed::new("t", bytes, ReadOptions::default()).take(1000).count() < 1000);
        });
    }
}

#[test]
fn any_cell_comes_back_from_csv_and_is_judged() {
    for sound in ["-1,234.50", "(1 234,5) €", "January 31, 2024 6:00 PM", "'=1+1"] {
        fuzz(sound.as_bytes(), mutated, |bytes| {
            let cell = String::from_utf8_lossy(bytes);
            assert_eq!(same_quantity(&cell, sound), same_quantity(sound, &cell));
            let column = askless_data::text_column(["a", &cell, "b"].map(Some));
            let table = csv("id,size\n1,2\n3,4\n5,6\n").with_column("cell", column).unwrap();
            assert_eq!(cells(&csv(written(&table)), "cell")[1], cell);
        });
    }
}

#[test]
fn parts_and_caches() {
    let folder = tempfile::tempdir().unwrap();
    let path = [folder.path().join("file")];
    for table in [typed(), matrix(vec![0.5_f32, 2.0, 1.0, 7.0], 2), sparse([1.0, 2.0, 3.0, 4.0])] {
        write_part(&table, &path[0]).unwrap();
        fuzz(&std::fs::read(&path[0]).unwrap(), overwritten, |bytes| {
            std::fs::write(&path[0], bytes).unwrap();
            open_parts("pool", &path).iter().filter(|pool| pool.rows() < 1000).for_each(put_to_use);
        });
    }
    let (pool, features) = (typed(), fit(&typed()).1.features);
    save_features(&path[0], "key", &features, &pool, &()).unwrap();
    fuzz(&std::fs::read(&path[0]).unwrap(), overwritten, |bytes| {
        std::fs::write(&path[0], bytes).unwrap();
        let cached = load_features::<()>(&path[0], "key", &pool);
        assert!(cached.is_none_or(|(cached, ())| rows(&cached) == rows(&features)));
    });
}
