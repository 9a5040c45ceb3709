use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::Folder;

/// Sends a signal to a live stream, then one more row, and gives how many rows were answered.
fn rows_answered_despite(signal: &str) -> usize {
    let folder = Folder::with(&[]);
    let mut child = Command::new("nohup")
        .args([env!("CARGO_BIN_EXE_fcm"), "stream", "-", "--target", "y", "-o", "m.json"])
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    input.write_all(b"x,y\n1.5,2.5\n2.5,1.25\n").unwrap();
    let mut lines = BufReader::new(output).lines();
    lines.nth(2).unwrap().unwrap();
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    std::thread::sleep(Duration::from_secs(2));
    // This fails if the stream has ended.
    let _ = input.write_all(b"3.5,4.5\n");
    drop(input);
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && folder.path("m.json").exists());
    2 + lines.count()
}

#[test]
fn nohup_keeps_a_stream_going() {
    assert_eq!(rows_answered_despite("HUP"), 3);
}

#[test]
fn a_request_to_terminate_ends_a_stream_in_good_order() {
    assert_eq!(rows_answered_despite("TERM"), 2);
}
