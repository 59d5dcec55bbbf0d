//! CSV and TSV as people save them.

use askless_data::{ReadOptions, Table, WriteOptions, limits, read_bytes, text_column, write_csv};
use fastrand::Rng;

use crate::{assert_fails, assert_noted, cells, csv, lines, try_csv, written};

const CLEAN: &str = "id,weight,town\n007,1.50,Köln\nNA,,\"Paris, TX\"\n9,-3,Rome\n";

#[test]
fn cells_come_back_exactly() {
    let table = csv(CLEAN);
    assert_eq!(cells(&table, "id"), ["007", "NA", "9"]);
    assert_eq!(written(&table), CLEAN);
    assert!(table.notes().is_empty());
}

#[test]
fn other_ways_of_saving_give_the_same_table() {
    let separated = |separator: &str| CLEAN.replace(", ", "\0").replace(',', separator).replace('\0', ", ");
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("id,weight,", " id ,\"weight\" ,"),
        separated(";"),
        separated("\t"),
        separated("|"),
        separated(", "),
        format!("\u{feff}{CLEAN}"),
        format!("{CLEAN},,\n,,\n\n"),
        format!("Birds of 2024\n\n{CLEAN}"),
        format!("Birds of 2024,,\n,,\n{CLEAN}"),
        format!("# Exported: today\n# By: a scale, calibrated\n{CLEAN}"),
        format!("sep=;\n{}", separated(";")),
        format!("{CLEAN}Total,-1.5,\n"),
        CLEAN.replace("9,-3", "id,weight,town\n9,-3"),
    ];
    for variant in variants {
        assert_eq!(written(&csv(&variant)), CLEAN, "{variant:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(written(&csv(utf16)), CLEAN);
}

#[test]
fn whatever_is_left_out_is_noted() {
    let table = csv(format!("Birds\n\n{CLEAN}Total,-1.5,\n,,\n"));
    assert_noted(table.notes(), "line 3: this is the header");
    assert_noted(table.notes(), "line 7: this row holds totals");
    assert_noted(table.notes(), "a blank row at the end");
    assert_eq!(csv(format!("{CLEAN}Total,8,\n")).rows(), 4, "a row called Total that sums nothing is data");
}

#[test]
fn commas_in_names_and_numbers_do_not_hide_the_semicolons() {
    assert_eq!(csv("day (Mon, Tue);weight\n1,5;2\n2,5;3\n").names(), ["day (Mon, Tue)", "weight"]);
    assert_eq!(csv("tags,size\na;b,1\nc;d,2\n").names(), ["tags", "size"]);
}

#[test]
fn a_blank_row_keeps_the_positions_of_later_rows() {
    let table = csv("a,b\n1,2\n,\n\n3,4\n");
    assert_eq!(cells(&table, "a"), ["1", "", "3"]);
    assert_eq!(table.place(2).to_string(), "t.csv, line 5");
    assert_noted(table.notes(), "line 3: this row is blank");
    assert_eq!(cells(&csv("a\n1\n\n3\n\"\"\n\n"), "a"), ["1", "", "3", ""]);
}

#[test]
fn a_missing_header_is_noticed() {
    let levels = "ham\tHello\nspam\tWin\n".repeat(5);
    for (text, rows) in [("5.1,3,?\n4.9,2,7\n", 2), ("1,2,3\n4,5,6\n", 2), ("0.5,red\n", 1), (&levels, 10)] {
        let table = csv(text);
        assert_eq!((table.name(0).as_str(), table.rows()), ("x0", rows), "{text}");
        assert_noted(table.notes(), "line 1: this is data");
    }
}

#[test]
fn numbers_can_be_names() {
    for header in ["0,1,2", "2019,2020,2021", "id,2020,1990"] {
        assert_eq!(csv(format!("{header}\n7,0.5,0.2\n3,0.1,0.9\n")).names().join(","), header);
    }
    let options = ReadOptions { expected: vec!["Label".into()], ..ReadOptions::default() };
    assert_eq!(read_bytes("t.csv", "7,label\n1,a\n".into(), &options).unwrap().rows(), 1);
}

#[test]
fn blank_and_repeated_names_become_distinct() {
    let table = csv(",a,a,a.1\n0,1,2,3\n");
    assert_eq!(table.names(), ["Unnamed: 0", "a", "a.1_", "a.1"]);
    assert_fails(table.require("A"), "more than one column named \"a\"");
    assert_eq!(csv(",a\n0,x\n1,y\n").names(), ["Unnamed: 0", "a"]);
}

#[test]
fn a_header_alone_is_a_table_of_no_rows() {
    assert_eq!(written(&csv("row_id,label")), "row_id,label\n");
    assert_fails(try_csv(" \n\n"), "t.csv is empty");
}

#[test]
fn a_windows_code_page_is_read_with_a_note() {
    let table = csv(b"town;price\nK\xf6ln;5 \x80\nBesan\xe7on;\x93free\x94\n");
    assert_eq!(written(&table), "town,price\nKöln,5 €\nBesançon,“free”\n");
    assert_noted(table.notes(), "windows-1252");
}

#[test]
fn faults_name_their_line() {
    assert_fails(try_csv("a,b\n1,2\n3,4,5\n"), "line 3: the header has 2 cells, but this row has 3");
    assert_fails(try_csv("a,b,c\n1,\"x\ny\",2\n3,4"), "line 4: the header has 3 cells");
    assert_fails(try_csv("a,b\nr1,1,2\nr2,3,4\n"), "line 2: the header has 2 cells");
    assert_fails(try_csv(["ä,ö,ü\né,1,K".as_bytes(), b"\xf6ln\n"].concat()), "line 2: this is not UTF-8");
    assert_fails(try_csv(b"a\0,\0b\0\n\0"), "line 1: this is not UTF-8");
}

#[test]
fn a_stray_quotation_mark_never_swallows_rows() {
    assert_fails(try_csv("a,b\n1,x\n2,\"y\n3,z\n"), "line 3: a stray quotation mark");
    assert_fails(try_csv("a,b\n1,\"x\n2,\"y\"\n"), "line 2: a stray quotation mark");
    assert_fails(try_csv("a,b\n1,\"x\n2,y\n3,z\"\n"), "line 2: a stray quotation mark");
    assert_fails(try_csv("\"a,b\n1,x\n2,y\n"), "line 1: a stray quotation mark");
    assert_eq!(
        cells(&csv("a,b\n1,5\" pipe\n2,\"Dear Jo\nwell, yes\"\n"), "b"),
        ["5\" pipe", "Dear Jo\nwell, yes"]
    );
    assert_eq!(cells(&csv("a\tb\n1\t\"Hi\" she said\n2\t\"no\n"), "b"), ["\"Hi\" she said", "\"no"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_fails(
        try_csv(format!("a,b\n1,{}\n", "x".repeat(limits::CELL_BYTES + 1))),
        "line 2: this cell is longer",
    );
    assert_fails(try_csv("a,".repeat(limits::COLUMNS + 1)), "limit of 100000 columns");
}

#[test]
fn threads_that_start_inside_a_quoted_cell_lose_nothing() {
    let note = |row: usize| {
        format!("{row} says \"so\"\n{}", "1,2,3\n".repeat(if row == 900 { 40_000 } else { row % 40 }))
    };
    let text = lines("id,note", 3000, |row| format!("{row},\"{}\"", note(row).replace('"', "\"\"")));
    let table = csv(&text);
    assert_eq!(cells(&table, "note"), (0..3000).map(note).collect::<Vec<_>>());
    let last_line = text[..text.rfind("2999,").unwrap()].matches('\n').count() + 1;
    assert_eq!(table.place(2999).to_string(), format!("t.csv, line {last_line}"));
    assert_fails(try_csv(format!("{text}1,2,3\n")), &format!("line {}:", text.matches('\n').count() + 1));
}

#[test]
fn formulas_are_defused_and_restored() {
    let texts = ["=1+1", "@SUM(A1)", "-2+3", " +cmd", "'=x", "-1", "+1", "-1,5", "-", "<=50K", "'tis"];
    let table = Table::from_columns("t", vec![("=name".into(), text_column(texts.map(Some)))]).unwrap();
    let text = written(&table);
    assert_eq!(text, "'=name\n'=1+1\n'@SUM(A1)\n'-2+3\n' +cmd\n''=x\n-1\n+1\n\"-1,5\"\n-\n<=50K\n'tis\n");
    assert_eq!(cells(&csv(&text), "=name"), texts);

    let kept = read_bytes(
        "t.csv",
        text.clone().into(),
        &ReadOptions { verbatim: true, expected: vec![], ..Default::default() },
    );
    let mut out = Vec::new();
    write_csv(&kept.unwrap(), &mut out, &WriteOptions { verbatim: true }).unwrap();
    assert_eq!(out, text.as_bytes());
}

fn noise(random: &mut Rng, length: usize) -> String {
    let pieces = ["a", "é", "1", ".", ",", ";", "\t", "\n", "\r", "\"", "'", "=", "-", " ", "\u{b}", "#"];
    (0..random.usize(..length)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn any_cells_survive_a_round_trip() {
    let mut random = Rng::with_seed(1);
    for _ in 0..1000 {
        let rows = random.usize(1..6);
        let mut column = || (0..rows).map(|_| noise(&mut random, 6)).collect::<Vec<_>>();
        let texts =
            [("row", (0..rows).map(|row| format!("r{row}")).collect()), ("a", column()), ("b", column())];
        let columns =
            texts.iter().map(|(name, cells)| (name.to_string(), text_column(cells.iter().map(Some))));
        let text = written(&Table::from_columns("t", columns.collect()).unwrap());
        let table = try_csv(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert!(
            texts.iter().all(|(name, texts)| table.find(name).is_some() && cells(&table, name) == *texts),
            "{text:?}"
        );
    }
}

#[test]
fn noise_is_a_table_or_an_error_that_names_the_file() {
    let mut random = Rng::with_seed(2);
    for _ in 0..3000 {
        let text = noise(&mut random, 30);
        let fitted =
            try_csv(&text).and_then(|table| askless_data::Encoder::fit(&table, &Default::default(), &[]));
        match fitted {
            Ok((_, encoded)) => encoded.features.check_finite().unwrap(),
            Err(error) => assert!(error.to_string().starts_with("t.csv"), "{text:?}: {error}"),
        }
    }
}
