use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use crate::{A_CAUSES_B, Folder};

/// The first line that the editor prints, split at its slashes.
fn address(folder: &Folder, arguments: &str) -> Vec<String> {
    let mut child = folder.command(&format!("edit --no-open {arguments}")).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    child.kill().and_then(|()| child.wait()).unwrap();
    line.unwrap().unwrap().split('/').map(String::from).collect()
}

#[test]
fn one_file_keeps_its_port_and_gets_a_new_token() {
    let folder = Folder::with(&[("map.csv", A_CAUSES_B)]);
    let [first, second] = ["map.csv", "./map.csv"].map(|name| address(&folder, name));
    assert!(first[0] == "http:" && first[2].starts_with("127.0.0.1:"), "{first:?}");
    assert!(first[2] == second[2] && first[3] != second[3], "{first:?} {second:?}");
    let _taken = TcpListener::bind(&first[2]).unwrap();
    assert_ne!(address(&folder, "map.csv")[2], first[2]);
    let port = first[2].rsplit(':').next().unwrap();
    folder.fails(1, &format!("edit --no-open --port {port}"), &["--port"]);
}

#[test]
fn what_cannot_be_edited_is_refused_before_a_page_opens() {
    let folder = Folder::with(&[("rated.csv", ",A,B\nA,0,5\nB,0,0\n")]);
    let simulated = folder.pipe("simulate rated.csv", "").stderr;
    folder.fails(1, "edit --no-open rated.csv", &[&simulated]);
    folder.fails(1, "edit --no-open missing", &["no such file", ".json"]);
    folder.fails(1, "edit --no-open nowhere/new.json", &["new.json"]);
    folder.fails(2, "edit --no-open -", &["pipe"]);
    address(&folder, "rated.csv --weight-scale 10");
    address(&folder, "new.json");
    assert!(!folder.path("new.json").exists());
}
