//! Files of format version 2 read new rows by their schema and know the rows that they have learned.

use serde_json::Value;

use crate::Folder;

/// The fixture holds a model, a stream and a forecaster as they were saved, with what each then printed for
/// a further table. It is never edited.
#[test]
fn saved_files_of_version_2_give_the_same_results() {
    assert_same_results(include_str!("../fixtures/schemas-v2.json"));
}

/// Likewise, two sums of rules and an RLTCN, on rows with unknown and far cells.
#[test]
fn saved_models_of_version_2_treat_unknown_cells_the_same() {
    assert_same_results(include_str!("../fixtures/profiles-v2.json"));
}

/// Likewise, short rules for numbers with their rows and for classes without, and a forecaster of two shops.
#[test]
fn saved_streams_of_version_2_go_on_the_same() {
    assert_same_results(include_str!("../fixtures/streams-v2.json"));
}

/// Forecasters of working days and after a jump, and a stream that is still warming up, as 0.1.0 saved them.
#[test]
fn saved_files_of_version_1_go_on_the_same() {
    assert_same_results(include_str!("../fixtures/resumed-v1.json"));
}

fn assert_same_results(fixture: &str) {
    let cases: Vec<Value> = serde_json::from_str(fixture).unwrap();
    for case in &cases {
        let text = |key: &str| case[key].as_str().unwrap();
        let folder =
            Folder::with(&[("m.json", &case["file"].to_string()), ("rows.csv", text("rows"))]);
        let printed = folder.ok(text("command")).stdout;
        let [found, expected] =
            [&*printed, text("printed")].map(|text| text.split([',', '\n']).collect::<Vec<_>>());
        let is_close = |(a, b): (&&str, &&str)| {
            a == b
                || a.parse::<f64>()
                    .ok()
                    .zip(b.parse::<f64>().ok())
                    .is_some_and(|(a, b)| (a - b).abs() < 1e-6)
        };
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(is_close),
            "{printed}"
        );
    }
    assert_eq!(cases.len(), 3);
}
