use serde_json::Value;

use crate::{Folder, assert_close};

const VISITORS: &str = include_str!("../../examples/visitors.csv");

#[test]
fn newest_first_gives_the_same_forecast() {
    let mut lines: Vec<_> = VISITORS.lines().collect();
    lines[1..].reverse();
    let folder = Folder::with(&[("old.csv", VISITORS), ("new.csv", &(lines.join("\n") + "\n"))]);
    let [old, new] = ["old", "new"]
        .map(|file| folder.ok(&format!("forecast {file}.csv --horizon 3 --format csv")).stdout);
    assert_eq!(old, new);
    assert!(old.starts_with("Month,Visitors,Boat hires,Visitors low,Visitors high,Boat hires low,Boat hires high\n2026-01,"));
}

#[test]
fn a_saved_model_resumes_from_new_rows_or_the_whole_file() {
    let lines: Vec<_> = VISITORS.split_inclusive('\n').collect();
    let (early, late) = (lines[..144].concat(), [lines[0], lines[144]].concat());
    let folder = Folder::with(&[("all.csv", VISITORS), ("early.csv", &early), ("late.csv", &late)]);
    let first =
        folder.ok("forecast early.csv --horizon 2 --model lstcn -o m.json --format csv").stdout;
    let resume =
        |file: &str| folder.ok(&format!("forecast {file} --resume m.json --format csv")).stdout;
    assert_eq!(resume("early.csv"), first);
    assert_eq!(resume("late.csv"), resume("all.csv"));
    assert!(resume("late.csv -o m.json").contains("\n2026-02,"));
    assert!(
        folder
            .ok("explain m.json --format csv --plot m.svg")
            .stdout
            .starts_with("cause,lag,effect,slope\n")
    );
    folder.fails(1, "predict m.json all.csv", &["--resume"]);
    folder.fails(2, "forecast all.csv --resume m.json --horizon 3", &["horizon is 2"]);
}

#[test]
fn a_given_setting_is_kept_and_a_wrong_one_is_named() {
    let folder = Folder::with(&[("v.csv", VISITORS)]);
    let command = "forecast v.csv --horizon 2 --model wavelet-hfcm";
    let printed = folder.ok(&format!("{command} --param levels=2 --param order=4")).stdout;
    assert!(printed.contains("wavelet-hfcm (order 4, look-back 7"), "{printed}");
    folder.fails(2, &format!("{command} --param levles=2"), &["levels", "from 1 to 10"]);
    folder.fails(2, "forecast v.csv --horizon 2 --param clusters=3", &["clusters", "--model"]);
}

#[test]
fn faults_are_named() {
    let folder =
        Folder::with(&[("v.csv", VISITORS), ("d.csv", "Date,A\n01/01/2024,5\n01/02/2024,3\n")]);
    folder.fails(1, "forecast v.csv --horizon 100", &["too short", "200 rows"]);
    folder.fails(1, "forecast d.csv --horizon 1", &["day-first", "--date-order"]);
    folder.fails(1, "forecast v.csv --horizon 1 --column Visitor", &["did you mean"]);
    folder.fails(1, "forecast v.csv --horizon 1 -o v.csv", &["v.csv"]);
    assert_eq!(folder.read("v.csv"), VISITORS);
}

/// The fixture holds one forecaster of each kind, with what it forecast when it was saved.
#[test]
fn stored_forecasters_of_every_version_still_forecast_the_same() {
    let stored: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/forecasters-v1.json")).unwrap();
    for case in &stored {
        let folder = Folder::with(&[("m.json", &case["file"].to_string())]);
        let output =
            folder.pipe("forecast - --resume m.json --format json", case["data"].as_str().unwrap());
        let found: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
        assert_close(&found["columns"][0]["high"], &case["high"], 1e-6);
    }
    assert_eq!(stored.len(), 9);
}
