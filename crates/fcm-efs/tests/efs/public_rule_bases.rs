//! The examples that fuzzylite and jFuzzyLogic publish, beside the values that those programs gave.

use std::fs;
use std::path::{Path, PathBuf};

use fcm_efs::inference::{RuleBase, RuleFormat};

/// fuzzylite's own FIS files of these have lost premises that the format has no number for.
const LOST_IN_FIS: [&str; 3] =
    ["mamdani-Laundry", "mamdani-SimpleDimmerChained", "mamdani-SimpleDimmerInverse"];
/// Laundry's file of values takes the mean of only the first of two equal maxima. pyfuzzylite 8.0.6 takes that
/// of both: each pair is the file's value, and pyfuzzylite's.
const CORRECTED: [[f64; 2]; 2] = [[33.84, 49.70], [30.96, 46.20]];

fn folder(name: &str) -> PathBuf {
    let root = std::env::var_os("FCM_REFERENCE_DIR").expect("FCM_REFERENCE_DIR must be set");
    Path::new(&root).join("data/rule-bases").join(name)
}

fn read(path: &Path) -> Result<RuleBase, String> {
    fs::read_to_string(path).unwrap().parse::<RuleBase>().map_err(|error| error.to_string())
}

/// The lines that hold only numbers.
fn rows(path: &Path, unit: f64) -> Vec<Vec<f64>> {
    let row = |line: &str| -> Option<Vec<f64>> {
        line.split_whitespace().map(|cell| Some(cell.parse::<f64>().ok()? * unit)).collect()
    };
    let rows: Vec<_> = fs::read_to_string(path).unwrap().lines().filter_map(row).collect();
    assert!(rows.len() > 30, "{path:?}");
    rows
}

/// Each row has the inputs, and then the outputs, which must be met to a thousandth of their range.
fn assert_matches(base: &RuleBase, rows: &[Vec<f64>], ranges: &[f64], place: &str) {
    for row in rows {
        let (inputs, expected) = row.split_at(base.inputs.len());
        let found = base.infer(inputs).unwrap();
        assert_eq!(found.len(), expected.len(), "{place}");
        for ((found, expected), range) in found.iter().zip(expected).zip(ranges) {
            let is_right =
                found.map_or(expected.is_nan(), |found| (found - expected).abs() <= 1e-3 * range);
            assert!(is_right, "{place} gives {found:?} for {row:?}");
        }
    }
}

fn ranges(base: &RuleBase, rows: &[Vec<f64>]) -> Vec<f64> {
    let range = |output: usize| {
        let values = || rows.iter().map(|row| row[base.inputs.len() + output]);
        let [low, high] = base.outputs[output].range.unwrap_or_else(|| {
            [values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)]
        });
        high - low
    };
    (0..base.outputs.len()).map(range).collect()
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fuzzylites_examples_match_in_each_format_and_after_an_export() {
    let paths = fs::read_dir(folder("fuzzylite")).unwrap().map(|entry| entry.unwrap().path());
    let (mut systems, mut exports) = (0, 0);
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "fld")) {
        let (name, mut rows) = (path.file_stem().unwrap().to_str().unwrap(), rows(&path, 1.0));
        for value in rows.iter_mut().flatten().filter(|_| name == "mamdani-Laundry") {
            *value = CORRECTED.iter().find(|pair| pair[0] == *value).map_or(*value, |pair| pair[1]);
        }
        let original = read(&path.with_extension("fll")).unwrap();
        let ranges = ranges(&original, &rows);
        for ending in ["fll", "fcl", "fis"] {
            let base = read(&path.with_extension(ending));
            if ending == "fis" && LOST_IN_FIS.contains(&name) {
                assert!(base.unwrap_err().starts_with("line "), "{name}");
            } else {
                assert_matches(&base.unwrap(), &rows, &ranges, &format!("{name}.{ending}"));
            }
        }
        for format in [RuleFormat::Native, RuleFormat::Fll, RuleFormat::Fis] {
            if let Some(export) = original.export(format).ok().filter(|own| own.losses.is_empty()) {
                let place = format!("{name} as {format}");
                assert_matches(&export.text.parse().unwrap(), &rows, &ranges, &place);
                exports += 1;
            }
        }
        systems += 1;
    }
    assert!(systems == 18 && exports > 2 * systems, "{systems} {exports}");
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn jfuzzylogics_examples_match() {
    let open = |name: &str, unit: f64| {
        let path = folder("jfuzzylogic").join(name);
        (read(&path.with_extension("fcl")).unwrap(), rows(&path.with_extension("txt"), unit))
    };
    for (name, unit) in [("tipper", 1.0), ("junit_tipper", 0.01)] {
        let (base, rows) = open(name, unit);
        assert_matches(&base, &rows, &[30.0], name);
    }
    // These have only sets, whose degrees are rounded to hundredths.
    for (base, rows) in ["junit_gbell", "junit_piecewise_linear"].map(|name| open(name, 0.01)) {
        for row in rows {
            let terms = base.inputs[0].terms.iter();
            let degrees: Vec<_> = terms.map(|(_, set)| set.membership(row[0])).collect();
            crate::assert_close(&degrees, &row[1..], 0.005 + 1e-9);
        }
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn the_examples_without_values_open_or_say_why_not() {
    let open = |name: &str| read(&folder("fuzzylogic-jl").join(name));
    // The system is symmetric about a tip of 15.
    let tip = open("tipper.fis").unwrap().infer(&[5.0, 5.0]).unwrap()[0].unwrap();
    assert!((tip - 15.0).abs() < 0.03, "{tip}");
    assert!(open("container_crane.fcl").unwrap_err().contains("named \"pos_big\""));
    assert!(open("tipper.xml").unwrap_err().contains("FML is not supported"));
}
