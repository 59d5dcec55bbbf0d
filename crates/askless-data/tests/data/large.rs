//! Pools of more rows than the sample, in pieces, and on disk.

use std::collections::BTreeMap;
use std::fs::{self, File};

use askless_data::{
    EncodeOptions, Encoder, Fitting, Role, SortedKeys, Survey, Table, load_features, save_features,
};

use crate::{assert_fails, assert_noted, csv, fit, lines, matrix, offline, rows};

const ROWS: usize = 70_000;

/// What makes most of these columns useful is in a row or two, which a sample is likely to miss.
fn pool() -> Table {
    let mut random = fastrand::Rng::with_seed(1);
    csv(lines("count,size,flag,town,late,seen,same,name", ROWS, |row| {
        let size = match row {
            40_001 => "12o".into(),
            50_001 => "1e50".into(),
            _ => format!("{:.3}", random.f64()),
        };
        let (flag, town) = if row == 60_003 { (5_000_000, "Rare") } else { (0, ["Ayr", "Ely"][row % 2]) };
        let late = if (65_000..65_004).contains(&row) { format!("{}.5", row % 7) } else { String::new() };
        format!("{row},{size},{flag},{town},{late},2024-01-{:02},1,n{row}", 1 + row % 28)
    }))
}

fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap()
}

fn fit_in_pieces(pool: &Table, cuts: &[usize]) -> (Encoder, Vec<Vec<f32>>) {
    let pieces: Vec<_> =
        cuts.windows(2).map(|ends| (pool.slice(ends[0]..ends[1]).unwrap(), ends[0])).collect();
    let mut fitting = Fitting::new("pieces", pool.rows(), &BTreeMap::new(), &[], &offline());
    let encoder = loop {
        let request = sent(fitting.request());
        let surveys = pieces.iter().map(|(piece, first)| sent(&request.survey(piece, *first).unwrap()));
        let survey = surveys.reduce(|earlier, later| earlier.merge(later).unwrap()).unwrap();
        if let Some((encoder, _)) = fitting.advance(survey).unwrap() {
            break sent(&encoder);
        }
    };
    let features = |(piece, _): &(Table, _)| rows(&encoder.encode_piece(piece, &offline()).unwrap().features);
    let features = pieces.iter().flat_map(features).collect();
    (encoder, features)
}

#[test]
fn what_the_sample_misses_is_counted_and_pieces_give_the_same() {
    let pool = pool();
    let (encoder, encoded) = fit(&pool);
    let read: Vec<_> =
        encoder.readings().iter().map(|reading| (reading.role, reading.detail.as_str())).collect();
    let expected = [
        (Role::Ignored, "a row number"),
        (Role::Number, "1 blank, 1 far out of range and capped"),
        (Role::Number, ""),
        (Role::Category, "3 levels"),
        (Role::Number, "69996 blank"),
        (Role::Date, ""),
        (Role::Ignored, "constant"),
        (Role::Ignored, "an id or a name"),
    ];
    assert_eq!(read, expected);
    assert_noted(&encoded.notes, "t.csv, line 40003: \"12o\"");
    let whole = rows(&encoded.features);
    assert!(whole[60_003][1] > whole[0][1] && whole[60_003][1] < 1e6);

    let (from_pieces, features) = fit_in_pieces(&pool, &[0, 1, 1, 30_011, 65_002, ROWS]);
    assert_eq!(from_pieces.readings(), encoder.readings());
    assert!(features == whole);
}

#[test]
fn texts_and_molecules_in_pieces_give_the_same() {
    let pool = csv(lines("review,smiles", 300, |row| {
        format!("word{} and then word{} came,{}C(=O)O", row % 17, row, "C".repeat(row % 50))
    }));
    assert!(fit_in_pieces(&pool, &[0, 100, 300]).1 == rows(&fit(&pool).1.features));
}

#[test]
fn surveys_must_cover_one_pool_in_order() {
    let pool = csv("a,b\n1,5\n2,7\n");
    let mut fitting = Fitting::new("pieces", 4, &BTreeMap::new(), &[], &offline());
    let survey = |piece: &Table, first| -> Survey { fitting.request().survey(piece, first).unwrap() };
    assert_fails(survey(&pool, 2).merge(survey(&pool, 0)), "do not follow");
    assert_fails(survey(&pool, 0).merge(survey(&csv("a,c\n1,5\n2,7\n"), 2)), "columns are not those");
    let half = survey(&pool, 0);
    assert_fails(fitting.advance(half), "rows 0..2 were surveyed, of 4");
}

#[test]
fn features_on_disk_are_those_in_memory_and_leave_only_the_cache() {
    // One block is dense and large enough for a file; the levels make a sparse one.
    let numbers = matrix((0..ROWS * 32).map(|cell| (cell * cell % 1009) as u16).collect(), 32);
    let towns = askless_data::text_column((0..ROWS).map(|row| Some(format!("t{}", row % 300))));
    let (folder, pool) = (tempfile::tempdir().unwrap(), numbers.with_column("town", towns).unwrap());
    let options = EncodeOptions { scratch: Some(folder.path().join("not/yet")), ..offline() };
    let (encoder, encoded) = Encoder::fit_with(&pool, &BTreeMap::new(), &[], &options).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    // The slow way is a few rows at a time, each lot in one band.
    let some = [0, 767, 768, 40_000, ROWS - 1];
    let expected = rows(&encoder.encode(&pool.take(&some).unwrap()).unwrap().features);
    for name in ["first", "second"] {
        let path = folder.path().join(name);
        save_features(&path, "key", &encoded.features, &pool, &()).unwrap();
        let (cached, ()) = load_features(&path, "key", &pool).unwrap();
        assert_eq!(rows(&cached.gather(&some.map(|row| askless_core::RowId(row as u32)))), expected);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn keys_are_sorted_across_runs_and_cached() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    // In order already, the runs cost an unoptimised build little.
    let run: Vec<u64> = (0..1 << 20).map(|step| step << 44).collect();
    let mut all = [&run[..], &[u64::MAX, random.u64(..), 0]].concat();
    let keys = SortedKeys::new(all.len(), Some(folder.path()), |at| askless_data::Result::Ok(all[at].into()));
    let path = folder.path().join("keys");
    keys.unwrap().save(&path, "key").unwrap();
    all.sort();
    assert!(*SortedKeys::load(&path, "key").unwrap() == all);
    File::options().write(true).open(&path).unwrap().set_len(1 << 20).unwrap();
    assert!(SortedKeys::load(&path, "key").is_none());
}

#[test]
fn a_large_cache_is_checked_only_when_it_has_been_written_to() {
    let folder = tempfile::tempdir().unwrap();
    let (path, pool) = (folder.path().join("features"), matrix(vec![0_u8; 1025], 1));
    let features = askless_core::Features::from_values(vec![0.0; 1025 << 15], 1 << 15).unwrap();
    save_features(&path, "key", &features, &pool, &()).unwrap();
    let is_used = || load_features::<()>(&path, "key", &pool).is_some();
    let mut file = File::options().write(true).open(&path).unwrap();
    let stamp = file.metadata().unwrap().modified().unwrap();
    std::io::Write::write_all(&mut file, &[1]).unwrap();
    assert!(!is_used());
    file.set_modified(stamp).unwrap();
    assert!(is_used());
    file.set_len(1 << 27).and_then(|()| file.set_modified(stamp)).unwrap();
    assert!(!is_used());
}
