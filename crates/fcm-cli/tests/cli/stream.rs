use std::fs;
use std::io::{BufRead, BufReader, Write};

use crate::Folder;

fn pump() -> Folder {
    let folder = Folder::with(&[]);
    folder.ok("example pump");
    folder
}

fn predictions(text: &str) -> Vec<&str> {
    text.lines().skip(1).map(|line| line.split(',').next().unwrap()).collect()
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let mut child =
        Folder::with(&[]).command("stream - --target y").current_dir(".").spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    writeln!(input, "Sensor 1;y\n0,5;1").unwrap();
    assert!(lines.next().unwrap().unwrap().starts_with("prediction,actual,rmse,"));
    assert!(lines.next().unwrap().unwrap().starts_with(",1.0,"));
    let mut answer = |row: String| {
        writeln!(input, "{row}").unwrap();
        lines.next().unwrap().unwrap()
    };
    (1..30).for_each(|x| assert!(!answer(format!("{x};{}", 2 * x)).starts_with(',')));
    let last: f64 = answer("7,5;".into()).split(',').next().unwrap().parse().unwrap();
    assert!((last - 15.0).abs() < 0.01);
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_bad_row_is_named_keeps_its_line_and_changes_nothing() {
    let folder = pump();
    let (text, clean) =
        (folder.read("pump.csv"), folder.ok("stream pump.csv --target Pressure --lags 2").stdout);
    let bad: [&[u8]; 5] = [b"t,1,2", b"t,1,2,3,4", b"t,\"1,2,3", b"t,1,\xff,3", b",,,"];
    for at in [100, 500] {
        let mut lines: Vec<_> = text.lines().map(str::as_bytes).collect();
        lines.splice(at..at, bad);
        fs::write(folder.path("bad.csv"), lines.join(&b'\n')).unwrap();
        let output = folder.ok("stream bad.csv --target Pressure --lags 2");
        let mut found = predictions(&output.stdout);
        assert!(found.drain(at - 1..at + 4).all(str::is_empty));
        assert_eq!(found, predictions(&clean));
        assert!(
            (1..=5).all(|offset| output.stderr.contains(&format!("row {}", at + offset))),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn resuming_gives_the_same_bits_and_other_columns_are_refused() {
    let folder = pump();
    let text = folder.read("pump.csv");
    let lines: Vec<_> = text.lines().collect();
    let whole = folder.ok("stream pump.csv --target Pressure --lags 2 -o whole.json").stdout;
    folder.pipe("stream - --target Pressure --lags 2 -o part.json", &lines[..90].join("\n"));
    fs::write(folder.path("rest.csv"), [&lines[..1], &lines[90..]].concat().join("\n")).unwrap();
    let rest = folder
        .ok("stream rest.csv --target pressure --lags 2 --resume part.json -o part.json")
        .stdout;
    assert!(rest.lines().skip(1).eq(whole.lines().skip(90)));
    assert_eq!(folder.read("part.json"), folder.read("whole.json"));
    assert_eq!(folder.read("part.json.rows"), folder.read("whole.json.rows"));

    fs::write(folder.path("other.csv"), text.replace("Valve", "Gate")).unwrap();
    folder.fails(1, "stream other.csv --resume part.json", &["no column \"Valve\""]);
    folder.fails(
        1,
        "stream rest.csv --resume part.json --target Speed",
        &["\"Pressure\", not \"Speed\""],
    );
    folder.fails(1, "stream rest.csv --resume part.json --lags 1", &["Pressure[t-2]"]);
    folder.fails(1, "stream rest.csv --resume part.json --model safl", &["is short-rules"]);
    folder.fails(1, "stream rest.csv --target Pressure -o rest.csv", &["also an input"]);
}

#[test]
fn going_on_after_a_kill_gives_the_same_files() {
    let folder = pump();
    folder.ok("stream pump.csv --target Pressure -o whole.json");
    for lines in [3, 10, 31, 64] {
        let mut child = folder
            .command("stream pump.csv --target Pressure -o m.json --checkpoint 1 --force")
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        output.nth(lines).unwrap().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        folder.ok("stream pump.csv --resume m.json -o m.json");
        assert!(folder.read("m.json.rows") == folder.read("whole.json.rows"), "{lines}");
    }
}

#[test]
fn a_kill_between_the_two_files_leaves_a_pair_and_other_rows_are_not_used() {
    let folder = pump();
    let text = folder.read("pump.csv");
    for (name, rows) in [("old", 300), ("new", 400), ("whole", 900)] {
        fs::write(
            folder.path("part.csv"),
            text.split_inclusive('\n').take(rows).collect::<String>(),
        )
        .unwrap();
        folder.ok(&format!("stream part.csv --target Pressure -o {name}.json"));
    }
    let copy = |from: &str, to: &str| fs::copy(folder.path(from), folder.path(to)).unwrap();
    copy("old.json.rows", "m.json.rows");
    copy("new.json.rows", "m.json.rows.new");
    for model in ["old.json", "new.json"] {
        copy(model, "m.json");
        folder.ok("stream pump.csv --resume m.json -o end.json --force");
        assert!(folder.read("end.json.rows") == folder.read("whole.json.rows"), "{model}");
    }
    fs::remove_file(folder.path("m.json.rows.new")).unwrap();
    assert!(folder.ok("stream pump.csv --resume m.json").stderr.contains("another model's rows"));
}

#[test]
fn exported_rules_predict_as_their_model_does() {
    let folder = pump();
    for command in ["stream pump.csv", "fit pump.csv --ignore Time --model layered"] {
        folder.ok(&format!("{command} --target Pressure -o m.json --force"));
        for rules in ["rules.txt", "rules.fis", "rules.FLL"] {
            assert!(folder.ok(&format!("explain m.json -o {rules}")).stdout.contains("\nIF "));
            let [a, b] = ["m.json", rules].map(|file| {
                let printed = folder.ok(&format!("predict {file} pump.csv")).stdout;
                predictions(&printed).iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>()
            });
            crate::assert_close(&a.into(), &b.into(), 1e-9);
        }
    }
    folder.ok("stream pump.csv --target Pressure --model almmo -o m.json --force");
    folder.fails(1, "explain m.json -o rules.txt", &["almmo weighs its rules"]);
}

#[test]
fn a_rule_base_says_when_no_rule_fired_and_classes_stay_text() {
    let rules =
        "input x\n low: triangle 0 1 2\nclasses y: \"=1+1\"\nIF x is low THEN y is \"=1+1\"";
    let folder = Folder::with(&[
        ("rules.txt", rules),
        ("bad.txt", "input x\nIF z is low THEN y = 1"),
        ("x.csv", "x\n1\n5\n"),
    ]);
    let output = folder.ok("predict rules.txt x.csv");
    assert!(
        output.stdout == "prediction\n'=1+1\n\"\"\n"
            && output.stderr.contains("row 3: no rule fired"),
        "{}",
        output.stdout
    );
    folder.fails(1, "predict bad.txt x.csv", &["bad.txt", "line 2", "\"z\""]);
}

/// The fixture holds what this release saved. It is never edited.
#[test]
fn saved_fuzzy_models_of_version_1_still_predict() {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/fuzzy-v1.json")).unwrap();
    for case in all["cases"].as_array().unwrap() {
        let folder = Folder::with(&[
            ("m.json", &case["file"].to_string()),
            ("rows.csv", all["rows"].as_str().unwrap()),
        ]);
        let (found, expected) = (
            folder.ok(case["command"].as_str().unwrap()).stdout,
            case["printed"].as_str().unwrap(),
        );
        let is_same = |(a, b): (&str, &str)| {
            a == b || (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).abs() < 1e-9
        };
        assert!(
            found.lines().count() == expected.lines().count()
                && predictions(&found).into_iter().zip(predictions(expected)).all(is_same)
        );
    }
}

#[test]
fn a_column_that_cannot_be_read_or_has_no_targets_is_refused() {
    let rows = |row: fn(usize) -> String| (0..30).map(row).collect::<String>();
    let folder = Folder::with(&[
        (
            "marks.csv",
            &format!("a;b;y\n{}", rows(|at| format!("1.8{at:02};{},5;{},25\n", at % 7, at % 5))),
        ),
        ("empty.csv", &format!("a,b,y\n{}", rows(|at| format!("{}.5,{},\n", at % 7, at % 5)))),
    ]);
    folder.fails(1, "stream marks.csv --target y", &["1.800"]);
    folder.ok("stream marks.csv --target y --ignore a");
    let output = folder.pipe("stream empty.csv --target y", "");
    assert!(output.code == 1 && output.stderr.contains("no model"), "{}", output.stderr);
}

#[test]
fn a_checkpoint_whose_count_would_overflow_is_refused() {
    let folder = Folder::with(&[]);
    folder.ok("example pump");
    folder.ok("stream pump.csv --target Pressure --model rls -o m.json");
    let mut saved: serde_json::Value = serde_json::from_str(&folder.read("m.json")).unwrap();
    saved["content"]["scored"] = u64::MAX.into();
    std::fs::write(folder.path("m.json"), saved.to_string()).unwrap();
    folder.fails(1, "stream pump.csv --resume m.json", &["m.json"]);
}
