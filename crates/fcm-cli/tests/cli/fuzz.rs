//! Damages each kind of file at random: the command may refuse it, but must not crash.
//!
//! `FCM_FUZZ_CASES` sets how many damaged copies of each file are tried.

use std::fs;

use fcm_data::Random;

use crate::{Folder, rule_files};

const PIECES: [&str; 34] = [
    "",
    "0",
    "-1",
    "1",
    "2",
    "1e308",
    "-1e308",
    "1e-320",
    "99999",
    "18446744073709551615",
    "NaN",
    "inf",
    "null",
    "[]",
    "{}",
    "\"",
    "'",
    ",",
    ";",
    "\t",
    "\n",
    "<",
    "&#0;",
    "<![CDATA[",
    "é",
    "\u{feff}",
    "\u{0}",
    "%",
    "?",
    "->",
    "(",
    "2024-02-30",
    "1,5",
    "{3 1}",
];

fn damaged(original: &str, random: &mut Random) -> Vec<u8> {
    let mut bytes = original.as_bytes().to_vec();
    let mut below = |count: usize| (random.uniform() * count as f64) as usize;
    for _ in 0..=below(3) {
        let (at, piece) = (below(bytes.len()), PIECES[below(PIECES.len())].as_bytes());
        let run = |from: usize, holds: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| holds(byte)).count()
        };
        let (span, new) = match below(12) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (at..at, piece.to_vec()),
            2 => (at..run(at, |byte| *byte != b'\n').min(at + below(80)), Vec::new()),
            3 => (at..at, bytes[below(bytes.len())..].iter().take(below(200)).copied().collect()),
            4 => (at..run(at, u8::is_ascii_alphabetic), piece.to_vec()),
            5 => (at..(at + 1).min(bytes.len()), vec![below(256) as u8]),
            // Most changes swap or drop a whole number, which keeps the syntax and reaches deeper.
            kind => {
                let start =
                    run(run(at, |byte| !b",:[> \n".contains(byte)), |byte| !byte.is_ascii_digit());
                let end = run(start, |byte| byte.is_ascii_digit() || b".e-".contains(byte));
                match kind {
                    6 => (start..run(end, |byte| *byte == b','), Vec::new()),
                    _ => (start..end, PIECES[1 + below(9)].into()),
                }
            }
        };
        bytes.splice(span, new);
    }
    bytes
}

/// Each command is run on damaged copies of the file that its `@NAME` marks.
fn fuzz(folder: &Folder, commands: &[&str]) {
    let cases = std::env::var("FCM_FUZZ_CASES").map_or(20, |count| count.parse().unwrap());
    let mut crashes = Vec::new();
    for command in commands {
        let name = command.split('@').nth(1).unwrap().split(' ').next().unwrap();
        let (original, command) = (folder.read(name), command.replace('@', "damaged-"));
        let path = folder.path(&format!("damaged-{name}"));
        fs::write(&path, &original).unwrap();
        folder.ok(&command);
        for seed in 0..cases {
            let bytes = damaged(&original, &mut Random::new(seed));
            fs::write(&path, &bytes).unwrap();
            let output = folder.command(&command).output().unwrap();
            if !matches!(output.status.code(), Some(0..=2)) {
                let kept = format!("{}/{seed}-{name}", env!("CARGO_TARGET_TMPDIR"));
                fs::write(&kept, bytes).unwrap();
                let said = String::from_utf8_lossy(&output.stderr);
                crashes.push(format!("fcm {command} on {kept}: {}\n{said}", output.status));
            }
        }
    }
    assert!(crashes.is_empty(), "{}", crashes.join("\n"));
}

/// A folder with the first rows of these examples, after these commands.
fn prepared(examples: &[&str], commands: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for file in examples {
        let (name, kind) = file.split_once('.').unwrap();
        folder.ok(&format!("example {name}"));
        if kind == "csv" {
            let rows: String = folder.read(file).split_inclusive('\n').take(60).collect();
            fs::write(folder.path(file), rows).unwrap();
        }
    }
    commands.iter().for_each(|command| drop(folder.ok(command)));
    folder
}

#[test]
fn mental_modeler_files() {
    let folder = prepared(&["traffic.json"], &["convert traffic.json traffic.mmp --force"]);
    fuzz(&folder, &["simulate @traffic.mmp", "describe @traffic.mmp --plot map.svg"]);
}

#[test]
fn arff_files() {
    let header = "% c\n@relation r\n@attribute a numeric\n@attribute 'b c' {x,'y z'}\n\
                  @attribute d date yyyy-MM-dd\n@attribute k {p,q}\n@data\n";
    let row = |at| match at % 3 {
        0 => format!("{{0 {at}.5, 1 'y z', 2 2020-01-02, 3 q}}\n"),
        _ => format!("{},x,2020-03-{:02},p\n", at % 7, at + 1),
    };
    let folder =
        Folder::with(&[("rows.arff", &(0..24).map(row).fold(header.to_owned(), |a, b| a + &b))]);
    fuzz(&folder, &["fit @rows.arff --target k --model tree -o model.json"]);
}

#[test]
fn tables() {
    let examples =
        ["lake", "lake-ranges", "lake-scenarios", "village", "ponds", "visitors", "pump", "blooms"];
    let files = examples.map(|name| format!("{name}.csv"));
    fuzz(
        &prepared(&files.each_ref().map(String::as_str), &[]),
        &[
            "simulate @lake.csv --clamp Wetlands=1",
            "simulate @lake-ranges.csv --clamp Wetlands=1",
            "simulate lake.csv --scenarios @lake-scenarios.csv",
            "report @village.csv --clamp Nutrients=1 --samples 50 -o report.html",
            "learn @ponds.csv --run Pond",
            "forecast @visitors.csv --horizon 2 --model linear",
            "stream @pump.csv --target Pressure --lags 1 --plot stream.svg",
            "fit @blooms.csv --target Bloom --model tree -o model.json",
        ],
    );
}

#[test]
fn surveys_and_rule_files() {
    let folder = prepared(&["survey.csv", "alarm.txt", "pump.csv"], &[]);
    let rating = r#"[{"From": "A", "To": "B", "+H": 1, "-L": 0}, {"From": "B", "To": "A", "+H": 0, "-L": 1}]"#;
    fs::write(folder.path("survey.json"), format!(r#"{{"one": {rating}, "two": {rating}}}"#))
        .unwrap();
    fuzz(
        &folder,
        &[
            "elicit @survey.csv -o map.json",
            "elicit @survey.json -o map.json",
            "predict @alarm.txt pump.csv",
        ],
    );
}

#[test]
fn other_tools_rule_files() {
    let folder = Folder::with(&[("kiln.fcl", rule_files::FCL), ("rows.csv", rule_files::ROWS)]);
    folder.ok("explain kiln.fcl -o kiln.fis");
    folder.ok("explain kiln.fcl -o kiln.fll");
    fuzz(
        &folder,
        &[
            "predict @kiln.fcl rows.csv --otherwise interpolate",
            "predict @kiln.fis rows.csv",
            "explain @kiln.fll --plot kiln.svg",
        ],
    );
}

#[test]
fn saved_streams_with_their_rows() {
    let folder = prepared(&["blooms.csv"], &["stream blooms.csv --target Bloom -o m.json"]);
    fs::rename(folder.path("m.json.rows"), folder.path("whole.json")).unwrap();
    fuzz(
        &folder,
        &[
            "stream blooms.csv --resume @whole.json --known-rows new",
            "stream blooms.csv --resume @m.json --known-rows new",
            "explain @m.json --plot rules.svg",
        ],
    );
}

#[test]
fn saved_maps() {
    fuzz(&prepared(&["traffic.json"], &[]), &["simulate @traffic.json", "check @traffic.json"]);
}

#[test]
fn saved_models() {
    let parse = |text| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let (models, forecasters, fuzzy) = (
        parse(include_str!("../fixtures/models-v1.json")),
        parse(include_str!("../fixtures/forecasters-v1.json")),
        parse(include_str!("../fixtures/fuzzy-v1.json")),
    );
    for (cases, usual) in [
        (&models, "predict m.json rows.csv"),
        (&forecasters, "forecast rows.csv --resume m.json"),
        (&fuzzy["cases"], ""),
    ] {
        for case in cases.as_array().unwrap() {
            let rows = case["data"].as_str().or(fuzzy["rows"].as_str()).unwrap();
            let folder = Folder::with(&[("rows.csv", rows), ("m.json", &case["file"].to_string())]);
            let command = case["command"].as_str().unwrap_or(usual).replace("m.json", "@m.json");
            fuzz(&folder, &[&command, "explain @m.json"]);
        }
    }
}
