//! Texts, molecules and images, and the models that embed them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use askless::data::content::{Image, Pixels};

use crate::harness::{Ran, Scratch, assert_has, column};

/// Writes a red or a blue square, of a shade of its own.
fn paint(scratch: &Scratch, name: &str, is_red: bool, shade: u8) {
    let colour = if is_red { [220, shade, 30] } else { [30, shade, 220] };
    let (_, png) = Image::Pixels(Pixels { side: 8, values: vec![colour; 64] }).for_browser().unwrap();
    std::fs::create_dir_all(scratch.path(name).parent().unwrap()).unwrap();
    std::fs::write(scratch.path(name), png).unwrap();
}

fn photographs(folders: [&str; 2]) -> Scratch {
    let scratch = Scratch::new();
    for shade in 0..4 {
        paint(&scratch, &format!("photos/{}/{shade}.png", folders[0]), true, 20 * shade);
        paint(&scratch, &format!("photos/{}/{shade}.PNG", folders[1]), false, 20 * shade);
    }
    paint(&scratch, "photos/loose.png", true, 70);
    scratch
}

#[test]
fn a_folder_of_images_from_init_to_predict_and_add() {
    let scratch = photographs(["red", "blue"]);
    ["photos/torn.jpg", "photos/notes.txt", "photos/.hidden.png"]
        .iter()
        .for_each(|name| scratch.write(name, "x"));
    let said = scratch.ok("init p --pool photos --classify colour").err;
    let parts = [
        "10 rows",
        "notes.txt is no image",
        "\"torn.jpg\" cannot be read as an image",
        "blue (4), red (4)",
        "dinov2",
    ];
    assert_has(&said, &parts);
    let mut asked = column(&scratch.ok("ask p").out, "path");
    asked.sort();
    assert_eq!(asked, ["loose.png", "torn.jpg"]);
    scratch.tell("path,colour\nloose.png,red\n");

    // The same name as one of the pool's, and another picture.
    paint(&scratch, "new/loose.png", false, 50);
    paint(&scratch, "new/red/5.png", true, 50);
    assert_eq!(column(&scratch.ok("predict p new").out, "colour_predicted"), ["blue", "red"]);
    assert_has(&scratch.ok("add p new").err, &["Added 2 rows, with 1 answer"]);
    paint(&scratch, "photos/later.png", false, 70);
    assert_has(&scratch.ok("add p photos").err, &["passed over 10 images", "Added 1 row"]);
    assert_has(&scratch.ok("add p photos").err, &["Added 0 rows"]);

    std::fs::remove_dir_all(scratch.path("p/cache")).unwrap();
    assert_eq!(column(&scratch.ok("export p --fill").out, "colour")[10..], ["blue", "red", "blue"]);
}

#[test]
fn subfolders_that_are_a_series_or_not_listed_are_no_answers() {
    for (folders, flags, answered) in [
        (["day1", "day2"], "", 0),
        (["2024 Rome", "2025 Oslo"], "", 0),
        (["train/0", "test/1"], "", 8),
        (["Red", "misc"], "--classes red,blue", 4),
    ] {
        let scratch = photographs(folders);
        scratch.ok(&format!("init p --pool photos --classify colour --embed none {flags}"));
        assert_eq!(scratch.counts().0, answered, "{folders:?}");
    }
    let scratch = photographs(["woods", "shore"]);
    scratch.ok("init p --pool photos --find bird=yes --embed none");
    assert_eq!(scratch.counts().0, 0);
}

#[test]
fn a_column_of_paths_starts_beside_its_table_or_where_it_is_told() {
    let scratch = photographs(["a", "b"]);
    let table = "file,colour\na/0.png,red\nb\\0.PNG,blue\na/1.png,\nb/1.PNG,\n";
    ["photos/t.csv", "t.csv"].iter().for_each(|name| scratch.write(name, table));
    scratch.fails("init p --pool t.csv --classify colour --embed none", 1, &["not found", "--images"]);
    scratch.ok("init q --pool t.csv --images photos --classify colour --embed none");
    scratch.ok("init p --pool photos/t.csv --id file --classify colour --embed none");
    assert_eq!(
        column(&scratch.ok("predict p t.csv").out, "colour_predicted"),
        ["red", "blue", "red", "blue"]
    );

    std::fs::rename(scratch.path("photos"), scratch.path("moved")).unwrap();
    std::fs::remove_dir_all(scratch.path("p/cache")).unwrap();
    scratch.fails("ask p", 1, &["there is no such file", "`images` in askless.toml"]);
    scratch.edit_settings("photos", "moved");
    scratch.ok("ask p");
}

const TEXTS: &str = "text,pet\nthe kitten purred on my lap,cat\nour puppy barked at the postman,dog\nit slept all day long,\n";

/// Runs `init` with a cache of its own and no copy of any model, against this hub.
fn init_from(scratch: &Scratch, hub: &TcpListener, flags: &str) -> Command {
    let mut command = scratch.command(&format!("init --pool t.csv --classify pet {flags}"));
    command.env("HF_HOME", scratch.path("hub")).env("ASKLESS_CACHE", scratch.path("cache"));
    command.env("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap())).env("NO_PROXY", "*");
    command.env_remove("HF_HUB_CACHE").env_remove("HF_HUB_OFFLINE");
    command
}

#[test]
fn a_failed_download_names_the_flag_and_leaves_nothing() {
    let (scratch, hub) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    scratch.write("t.csv", TEXTS);
    for (reply, cause) in [
        ("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}", "wrong checksum"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{}", "config.json"),
        ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "has no config.json"),
        ("", "127.0.0.1"),
    ] {
        let child = init_from(&scratch, &hub, "p").spawn().unwrap();
        let (mut stream, _) = hub.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(reply.as_bytes()).unwrap();
        drop(stream);
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!(ran.status, Some(1));
        assert_has(&ran.err, &["could not be downloaded", cause, "--embed none"]);
        assert!(!scratch.path("p").exists() && !scratch.path("hub").exists());
    }
    assert!(init_from(&scratch, &hub, "p --embed none").output().unwrap().status.success());
}

#[test]
fn embeddings_carry_meaning_and_a_second_project_needs_no_model() {
    let (scratch, hub) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    scratch.write("t.csv", TEXTS);
    scratch.ok("init p --pool t.csv --classify pet");
    scratch.write("new.csv", "text\nhounds growling\nfelines meowing\n");
    assert_eq!(column(&scratch.ok("predict p new.csv").out, "pet_predicted"), ["dog", "cat"]);

    assert!(init_from(&scratch, &hub, "q").env("HF_HUB_OFFLINE", "1").output().unwrap().status.success());
    let cache = std::fs::read(scratch.path("cache/embeddings/vectors.db")).unwrap();
    assert!(!cache.windows(6).any(|bytes| bytes == b"kitten"));
    scratch.fails("init r --pool t.csv --classify pet --embed facebook/dinov2-small", 1, &["embeds images"]);
}

#[test]
fn a_large_pool_is_kept_whole_or_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &crate::harness::pool(0..50_000, false));
    scratch.fails(
        "init p --pool pool.csv --classify pet --ignore x --ignore y",
        1,
        &["no column to learn from"],
    );
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
    scratch.ok("init deep/p --pool pool.csv --classify pet");
    assert_eq!(column(&scratch.ok("export deep/p").out, "x"), column(&scratch.read("pool.csv"), "x"));
}

#[test]
fn a_plate_goes_out_as_a_workbook_and_is_never_written_over() {
    let line =
        |row: usize| format!("{row:03},{}C(=O)Oc1ccc({})cc1\n", "C".repeat(1 + row / 2), ["F", "N"][row % 2]);
    let scratch =
        Scratch::of(&format!("compound,smiles\n{}", (0..40).map(line).collect::<String>()), "--id compound");
    scratch.ok("ask p -n 12 -o plate.xlsx");
    let plate = askless::read(scratch.path("plate.xlsx")).unwrap();
    let structures = plate.text(1).unwrap();
    let answers = structures.iter().map(|smiles| Some(if smiles.contains('F') { "cat" } else { " Dog" }));
    askless::write(
        &plate.with_column("pet", askless::data::text_column(answers)).unwrap(),
        scratch.path("plate.xlsx"),
    )
    .unwrap();

    for verb in ["ask p", "export p", "predict p pool.csv"] {
        scratch.fails(
            &format!("{verb} -o plate.xlsx"),
            1,
            &["line 2 holds an answer that has not been recorded"],
        );
    }
    assert_has(&scratch.ok("tell p plate.xlsx").err, &["Recorded 12 answers"]);
    for _ in 0..2 {
        scratch.ok("export p --fill -o plate.xlsx");
    }
    assert_eq!(column(&scratch.ok("predict p plate.xlsx").out, "pet_predicted"), ["cat", "Dog"].repeat(20));
}
