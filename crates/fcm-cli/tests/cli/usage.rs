use std::io::Read;

use crate::{A_CAUSES_B, Folder};

#[test]
fn bad_usage_exits_with_2() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B)]);
    let cases = [
        ("simulate m.csv --clamp A", "NAME=VALUE"),
        ("simulate m.csv --clamp A=NaN", "finite"),
        ("simulate m.csv --rule best", "classic, extended"),
        ("simulate m.csv --lambda -1", "above 0"),
        ("simulate m.csv --k1 2", "from 0 to 1"),
        ("simulate m.csv --tolerance -1", "0 or more"),
        ("simulate m.csv --max-steps 99999999999", "at most"),
        ("simulate m.csv --threads 0", "--threads"),
        ("simulate m.csv --plot c.jpg", ".svg, .png or .pdf"),
        ("simulate - --scenarios -", "standard input"),
        ("convert m.csv m.doc", "graphml"),
        ("convert m.csv m.mmp --edges", "--edges"),
        ("example pond", "lake"),
    ];
    for (arguments, part) in cases {
        folder.fails(2, arguments, &[part]);
    }
}

#[test]
fn quiet_drops_notes() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B)]);
    assert_ne!(folder.ok("simulate m.csv").stderr, "");
    assert_eq!(folder.ok("simulate m.csv --quiet").stderr, "");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder =
        Folder::with(&[("m.csv", A_CAUSES_B), ("s.csv", &format!("A\n{}", "1\n".repeat(20_000)))]);
    for format in ["table", "csv", "json"] {
        let arguments = format!("simulate m.csv --scenarios s.csv -q --format {format}");
        let mut child = folder.command(&arguments).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}

#[test]
fn every_example_runs_as_it_suggests_and_an_edited_copy_is_kept() {
    let folder = Folder::with(&[]);
    let list = folder.ok("example").stdout;
    assert_eq!(list.lines().count(), 21);
    for name in list.lines().map(|line| line.split(' ').next().unwrap()) {
        let note = folder.ok(&format!("example {name}")).stderr;
        folder.ok(note.split_once("try: fcm ").unwrap().1.trim());
    }
    folder.ok("example lake");
    std::fs::write(folder.path("lake.csv"), "edited").unwrap();
    folder.fails(1, "example lake", &["--force"]);
    assert_eq!(folder.read("lake.csv"), "edited");
}

#[test]
fn completions_know_the_flags() {
    assert!(Folder::with(&[]).ok("completions bash").stdout.contains("--clamp"));
}
