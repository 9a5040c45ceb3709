//! This crate's own command, with its models.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn run(folder: &TempDir, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_my-fcm"));
    command.args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

#[track_caller]
fn printed(folder: &TempDir, arguments: &str) -> String {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// One column of CSV, below its heading.
fn column(csv: &str, index: usize) -> Vec<&str> {
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap()).collect()
}

#[test]
fn the_classifier_is_fitted_saved_and_reloaded_with_its_setting() {
    // The means are (0, 0, 0) and (4, 4, 4), and all columns have one spread.
    let fish = "Length,Girth,Fin,Kind\n\
        -0.5,0.5,0.5,roach\n4.5,3.5,4.5,pike\n0.5,-0.5,-0.5,roach\n3.5,4.5,3.5,pike\n";
    // The last row is nearer the roach by Manhattan's distance (8.5 to 10.5), and nearer the pike by
    // Euclid's (squares of 56.75 to 36.75).
    let new = "Length,Girth,Fin\n1.5,0.5,0.2\n3.5,2.5,4.1\n7.5,0.5,0.5\n";
    let folder = folder_with(&[("fish.csv", fish), ("new.csv", new)]);
    for (power, last) in [(1, "roach"), (2, "pike")] {
        let model = format!("--model nearest-centroid --param power={power}");
        printed(&folder, &format!("fit fish.csv --target Kind {model} -o fish.json"));
        let predicted = printed(&folder, "predict fish.json new.csv --format csv");
        assert_eq!(column(&predicted, 0), ["roach", "pike", last]);
    }
    let refused = run(
        &folder,
        "fit fish.csv --target Kind --model nearest-centroid --param power=0 -o m.json",
    );
    assert!(String::from_utf8_lossy(&refused.stderr).contains("a number from 1 to 10"));
}

#[test]
fn the_forecaster_is_fitted_saved_and_resumed_with_its_setting() {
    let squares = |years: std::ops::Range<i32>| {
        let rows = years.map(|step| format!("{},{}\n", 1980 + step, step * step));
        format!("Year,Reeds\n{}", rows.collect::<String>())
    };
    let folder = folder_with(&[("old.csv", &squares(0..31)), ("new.csv", &squares(31..33))]);
    let forecast = |arguments: &str| -> Vec<f64> {
        let csv = printed(&folder, &format!("forecast {arguments} --format csv"));
        column(&csv, 1).iter().map(|cell| cell.parse().unwrap()).collect()
    };
    // (30² − 28²) / 2 = 58, and then (32² − 30²) / 2 = 62.
    assert_eq!(
        forecast("old.csv --horizon 2 --model drift --param span=2 -o reeds.json"),
        [958.0, 1016.0]
    );
    assert_eq!(forecast("new.csv --resume reeds.json"), [1086.0, 1148.0]);
}

#[test]
fn the_evolving_system_still_prunes_after_it_is_reloaded() {
    // The first rows spread out, and the later ones stay in one place.
    let readings = |steps: std::ops::Range<i32>| {
        let flow = |step| {
            if step < 200 {
                f64::from(step * 37 % 100) / 10.0
            } else {
                1.0 + f64::from(step * 7 % 401) / 1e4
            }
        };
        let rows = steps.map(|step| format!("{},{}\n", flow(step), flow(step).sin()));
        format!("Flow,Level\n{}", rows.collect::<String>())
    };
    let folder =
        folder_with(&[("first.csv", &readings(0..200)), ("later.csv", &readings(200..600))]);
    let rules = |arguments: String| -> usize {
        let csv = printed(&folder, &format!("stream {arguments} --format csv"));
        csv.trim().rsplit(',').next().unwrap().parse().unwrap()
    };
    let [patient, impatient] = [10_000, 250].map(|patience| {
        let model = format!("--model forgetful --param patience={patience}");
        rules(format!("first.csv --target Level {model} -o {patience}.json"));
        rules(format!("later.csv --resume {patience}.json"))
    });
    assert!(impatient < patient, "{impatient} rules, against {patient}");
}

#[test]
fn the_learner_is_a_method_and_every_addition_is_listed() {
    let folder = folder_with(&[]);
    printed(&folder, "example ponds");
    let learn =
        "learn ponds.csv --run Pond --method compass --param rounds=3 --format json -o map.json";
    let learned: Value = serde_json::from_str(&printed(&folder, learn)).unwrap();
    assert_eq!(learned["method"], "compass");
    let listed = printed(&folder, "models --format csv");
    for name in ["nearest-centroid", "drift", "compass", "knn"] {
        assert!(column(&listed, 0).contains(&name), "{listed}");
    }
}

#[test]
fn the_manual_shows_this_code() {
    let manual = include_str!("../../extending.md");
    for source in [include_str!("../src/classifier.rs"), include_str!("../src/forecaster.rs")] {
        assert!(manual.contains(source));
    }
}
