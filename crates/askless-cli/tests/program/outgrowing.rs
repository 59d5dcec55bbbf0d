//! Files larger than the heap that the program is allowed.

use std::io::Write;
use std::process::Command;

use crate::harness::{Scratch, assert_has, column};

/// Runs the program with 100 MB of heap, and gives its standard output, or its standard error if it fails.
fn capped(scratch: &Scratch, line: &str) -> Result<String, String> {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -d 100000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_askless")]);
    command.args(line.split_whitespace()).current_dir(scratch.path("")).env("RAYON_NUM_THREADS", "2");
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn a_pool_larger_than_the_heap_is_asked_told_predicted_and_exported() {
    const ROWS: usize = 13_000;
    let (scratch, remark) = (Scratch::new(), "x".repeat(8000));
    let mut pool = std::io::BufWriter::new(std::fs::File::create(scratch.path("pool.csv")).unwrap());
    writeln!(pool, "name,size,remark").unwrap();
    (0..ROWS).for_each(|row| writeln!(pool, "n{row},{}.5,{remark}", row % 100).unwrap());
    drop(pool);
    let ok = |line| capped(&scratch, line).unwrap();
    ok("init p --pool pool.csv --id name --ignore remark --classify pet --model logistic");
    assert_eq!(column(&ok("ask p -n 3"), "name").len(), 3);
    scratch.write("answers.csv", "name,pet\nn0,cat\nn12901,cat\nn98,dog\nn12999,dog\n");
    ok("tell p answers.csv");
    for (line, name) in [("predict p pool.csv", "pet_predicted"), ("export p --fill", "pet")] {
        let labels = column(&ok(line), name);
        assert_eq!((labels.len(), &*labels[ROWS - 98], &*labels[ROWS - 3]), (ROWS, "cat", "dog"));
    }
}

#[test]
fn a_file_that_is_one_endless_row_is_refused_within_the_heap() {
    let scratch = Scratch::new();
    let mut pool = std::fs::File::create(scratch.path("pool.csv")).unwrap();
    pool.write_all(b"x,y\n1,2\n3,4").and_then(|()| pool.set_len(1 << 32)).unwrap();
    assert_has(
        &capped(&scratch, "init p --pool pool.csv --classify pet").unwrap_err(),
        &["line 3", "32 MiB"],
    );
}
