//! `fcm models`, and settings by name.

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn models_are_listed_with_their_kinds_evidence_and_settings() {
    let folder = Folder::with(&[]);
    let listed = |name: &str| -> Value {
        let printed = folder.ok(&format!("models {name} --format json")).stdout;
        serde_json::from_str::<Value>(&printed).unwrap()["models"].take()
    };
    let knn = &listed("KNN")[0];
    assert_eq!(knn["kinds"], json!(["fit"]));
    assert_eq!(knn["evidence"], "description");
    assert_eq!(knn["params"]["k"]["default"], 10);
    assert_eq!(listed("almmo")[0]["kinds"], json!(["fit", "stream"]));
    let linear = listed("linear");
    assert_eq!([&linear[0]["kinds"][0], &linear[1]["kinds"][0]], ["fit", "forecast"]);
    let rows = folder.ok("models --format csv").stdout.lines().count() - 1;
    assert_eq!(listed("").as_array().unwrap().len(), rows);
    assert!(
        folder.ok("models tree").stdout.contains("leaves=101 (a whole number from 1 to 100000)")
    );
}

#[test]
fn a_wrong_name_or_value_is_refused_with_what_would_be_right() {
    let folder = Folder::with(&[]);
    folder.ok("example blooms");
    folder.fails(2, "models trea", &["the nearest is tree"]);
    for (flags, part) in [
        (
            "--model tree --param leafs=3",
            "the nearest is leaves, which is a whole number from 1 to",
        ),
        ("--model tree --param leaves=0", "leaves is 0; it must be a whole number from 1 to"),
        (
            "--model rltcn --param hidden=99999999999",
            "hidden is 99999999999; it must be a whole number from 0 to",
        ),
        ("--model rltcn --param penalty=-1", "a number from 1e-12 to 1e12"),
        ("--param steps=1 --steps 2", "steps is given twice"),
        ("--model lstcn", "lstcn is for forecast"),
    ] {
        folder.fails(2, &format!("fit blooms.csv --target Bloom -o m.json {flags}"), &[part]);
    }
}

#[test]
fn no_given_setting_is_dropped_in_silence() {
    let folder = Folder::with(&[]);
    folder.ok("example visitors");
    let forecast = "forecast visitors.csv --horizon 2";
    folder.fails(2, &format!("{forecast} --model hfcm --param order=3 --look-back 5"), &["twice"]);
    folder.fails(2, &format!("{forecast} --param season=4 --season 6"), &["twice"]);
    folder.ok("example blooms");
    let tuned =
        folder.ok("fit blooms.csv --target Bloom --model tree --param leaves=1 --tune -o m.json");
    assert!(tuned.stderr.contains("tuning chose leaves="), "{}", tuned.stderr);
}
