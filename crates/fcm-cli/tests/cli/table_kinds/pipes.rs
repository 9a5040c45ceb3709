//! A stream whose reader leaves never saves a part of the rows and reports success.

use std::fs;
use std::io::{Read, Write};

use super::oracle::assert_learns_on_or_fails;
use super::{STREAM, Table};
use crate::Folder;

fn readings() -> Table {
    Table::generate("Varvtal,Ventil,Tryck", 500, |_, random| {
        let (x, z) = (random.between(1.0, 9.0), random.between(10.0, 30.0));
        format!("{x},{z},{:.2}", x * z + random.between(-2.0, 2.0))
    })
}

/// A folder with the rows in `all.csv`, and their model in `whole.json`.
fn folder_with_whole_model() -> Folder {
    let folder = Folder::with(&[("all.csv", &readings().csv())]);
    folder.ok(&format!("{STREAM} all.csv -o whole.json"));
    folder
}

#[test]
fn the_reader_of_json_is_gone_from_the_start() {
    let folder = folder_with_whole_model();
    let arguments = format!("{STREAM} all.csv -o m.json --format json --checkpoint 50 --quiet");
    assert_learns_on_or_fails(&folder, folder.command(&arguments).spawn().unwrap(), "all.csv");
}

#[test]
fn the_reader_leaves_while_rows_still_arrive() {
    let (folder, text) = (folder_with_whole_model(), readings().csv());
    let (early, late) = text.split_at(readings().picked(0..250).csv().len());
    let mut child = folder.command(&format!("{STREAM} - -o m.json")).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(early.as_bytes()).unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    // A stream that chooses to fail may have gone already.
    let _ = input.write_all(late.as_bytes());
    drop(input);
    assert_learns_on_or_fails(&folder, child, "all.csv");
}

#[test]
fn the_reader_leaves_a_stream_that_replaces_its_checkpoint() {
    let folder = folder_with_whole_model();
    fs::write(folder.path("early.csv"), readings().picked(0..100).csv()).unwrap();
    fs::write(folder.path("late.csv"), readings().picked(100..500).csv()).unwrap();
    folder.ok(&format!("{STREAM} early.csv -o m.json"));
    let child = folder.command("stream late.csv --resume m.json -o m.json").spawn().unwrap();
    assert_learns_on_or_fails(&folder, child, "all.csv");
}
