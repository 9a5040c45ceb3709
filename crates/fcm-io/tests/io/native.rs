use fcm_core::{Conventions, Scaling, Scenario};
use fcm_io::native::{self, Document};
use fcm_io::{Format, Input};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{assert_refused, load};

/// This file must open, whole, in every later release. It is never edited.
const VERSION_1: &str = include_str!("../fixtures/map-v1.json");

#[test]
fn version_1_opens_whole() {
    let file = load("m.json", VERSION_1).file;
    let (concept, lags) = (&file.map.concepts()[0], file.map.lags());
    assert_eq!((concept.id.as_str(), concept.name.as_str(), concept.bias), ("a", "Coût (€)", -0.1));
    assert_eq!(concept.activation["lambda"], 2.5);
    assert_eq!(concept.scaling, Scaling { offset: 10.0, factor: 40.0 });
    assert_eq!(
        [(0, 1), (1, 0), (1, 1)].map(|(i, j)| lags[0].get(i, j)[0]),
        [7.5, -0.1 - 0.2, 5e-324]
    );
    assert_eq!((lags[1].get(0, 1), lags[2].get(1, 0)), (vec![-0.6, 0.0], vec![0.0, 0.25, 0.5]));

    assert_eq!(file.settings.rule.to_string(), "extended (k1 0.7, k2 0.4)");
    assert_eq!(file.settings.activation.to_string(), "softsign (width 2)");
    let conventions = Conventions {
        start: Some(0.25),
        tolerance: 1e-7,
        max_steps: 300,
        clamp_at_start: false,
        hold_sources: true,
        weight_threshold: 0.05,
        seed: u64::MAX,
        reach: None,
    };
    assert_eq!(file.settings.conventions, conventions);

    let stored = &file.scenarios[0];
    assert_eq!(stored.scenario, Scenario::new("Dear").clamp(0, 45.0).set(1, 0.0));
    assert_eq!(stored.hidden, [1]);
    assert_eq!(stored.settings.as_ref().unwrap().activation.name, "bivalent");

    let (details, cost) = (&file.details, &file.details.concepts[&0]);
    assert_eq!(
        (cost.position, cost.group, cost.preferred, cost.actual),
        (Some([12.5, 80.0]), 2, -1.0, 1.0)
    );
    assert_eq!([&cost.units, &cost.notes, &details.group_names[&2]], ["EUR", "per year", "Money"]);
    assert_eq!(
        (details.edges[&(0, 1)].confidence, &*details.edges[&(0, 1)].notes),
        (3.0, "agreed")
    );
    assert_eq!(details.info["name"], "Every field of version 1");

    assert_eq!(load("m.json", Format::Json.write(&file).unwrap()).file, file);
}

#[test]
fn other_versions_kinds_and_fields_are_refused_by_name() {
    assert_refused("m.json", r#"{"format": "fcm", "version": 3}"#, &["version 3", "upgrade"]);
    let edit = |old, new| VERSION_1.replacen(old, new, 1);
    assert_refused("m.json", edit("\"map\"", "\"model\""), &["kind \"model\""]);
    assert_refused("m.json", edit("\"bias\"", "\"bais\""), &["bais", "line 13"]);
    assert_refused("m.json", edit("\"b\", -0.6", "\"c\", -0.6"), &["lag 2", "\"c\""]);
    assert_refused("m.json", edit("\"3\": {", "\"4\": {"), &["without gaps"]);
    assert_refused("m.json", &VERSION_1[..500], &["cut off"]);
}

#[test]
fn a_payload_that_could_not_be_read_again_is_not_saved() {
    assert!(native::save("levels", &vec![f64::NAN]).is_err());
    let bytes = native::save("levels", &vec![1.0]).unwrap();
    assert!(native::load::<Vec<f64>>("other", Input::from_bytes("f", bytes)).is_err());
}

#[test]
fn raw_json_is_laid_out_like_the_rest_and_verified_by_its_loader() {
    let json = r#"{"a\\\"[,":[[1, 2e-3],{"b":[]}], "c":{},"d":{"e":null}}"#;
    let raw = RawValue::from_string(json.to_owned()).unwrap();
    let load = |document: &Document| document.content::<Value>("raw");
    let bytes = native::save_verified("raw", &raw, load).unwrap();
    let expected = r#"  "content": {
    "a\\\"[,": [
      [1, 2e-3],
      {"b": []}
    ],
    "c": {},
    "d": {
      "e": null
    }
  }
}
"#;
    assert!(bytes.ends_with(expected.as_bytes()), "{}", String::from_utf8_lossy(&bytes));
    let loaded = load(&Document::from_bytes("f", bytes).unwrap()).unwrap();
    assert_eq!(loaded, serde_json::from_str::<Value>(json).unwrap());

    let infinite = serde_json::value::to_raw_value(&[f64::INFINITY]).unwrap();
    let as_numbers = |document: &Document| document.content::<Vec<f64>>("raw");
    let error = native::save_verified("raw", &infinite, as_numbers).unwrap_err();
    assert!(error.to_string().starts_with("a value cannot be saved"), "{error}");
}
