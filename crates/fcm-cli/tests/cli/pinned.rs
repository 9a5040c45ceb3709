//! Every command's JSON on the examples, pinned, so that a change of structure cannot change a result.
//!
//! This guards against drift, not against error. A change that means to alter a result edits its line.

use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::Folder;

/// One line of a file in `tests/pins`. The lines of a file run in one folder, in order.
#[derive(Deserialize)]
struct Pin {
    command: String,
    /// The values on standard output, [`abridged`]. `None` if the command only prepares a file.
    printed: Option<Value>,
}

fn assert_pinned(pins: &str) {
    let folder = Folder::with(&[]);
    for example in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let example = example.unwrap();
        fs::copy(example.path(), folder.0.path().join(example.file_name())).unwrap();
    }
    assert!(pins.lines().count() > 5);
    for line in pins.lines() {
        let Pin { command, printed } = serde_json::from_str(line).unwrap();
        let stdout = folder.ok(&command).stdout;
        if let Some(pinned) = printed {
            let found = serde_json::Deserializer::from_str(&stdout).into_iter();
            let found = found.collect::<Result<Vec<Value>, _>>().unwrap();
            assert_same(&abridged(found.into()), &pinned, &format!("fcm {command}: "));
        }
    }
}

/// Keeps only the ends and the length of each long list.
fn abridged(value: Value) -> Value {
    match value {
        Value::Array(mut items) => {
            if items.len() > 12 {
                items.splice(4..items.len() - 4, [format!("{} more", items.len() - 8).into()]);
            }
            items.into_iter().map(abridged).collect()
        }
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, abridged(value))).collect()
        }
        plain => plain,
    }
}

/// The last digits of a number depend on the processor's instruction set.
fn assert_same(found: &Value, pinned: &Value, place: &str) {
    match (found, pinned) {
        (Value::Number(found), Value::Number(pinned)) => {
            let (found, pinned) = (found.as_f64().unwrap(), pinned.as_f64().unwrap());
            let is_close = (found - pinned).abs() <= 1e-6 * pinned.abs().max(1.0);
            assert!(is_close, "{place} is {found}, and was {pinned}");
        }
        (Value::Array(found), Value::Array(pinned)) => {
            assert_eq!(found.len(), pinned.len(), "{place}");
            for (index, (found, pinned)) in found.iter().zip(pinned).enumerate() {
                assert_same(found, pinned, &format!("{place}[{index}]"));
            }
        }
        (Value::Object(found), Value::Object(pinned)) => {
            assert!(found.keys().eq(pinned.keys()), "{place} has other keys: {found:?}");
            for (key, pinned) in pinned {
                assert_same(&found[key], pinned, &format!("{place}.{key}"));
            }
        }
        _ => assert_eq!(found, pinned, "{place}"),
    }
}

#[test]
fn maps_and_panels() {
    assert_pinned(include_str!("../pins/maps.jsonl"));
}

#[test]
fn learning_and_solving() {
    assert_pinned(include_str!("../pins/learn.jsonl"));
}

#[test]
fn classifiers_and_regressors() {
    assert_pinned(include_str!("../pins/tables.jsonl"));
}

#[test]
fn forecasts() {
    assert_pinned(include_str!("../pins/forecast.jsonl"));
}

#[test]
fn streams_and_rules() {
    assert_pinned(include_str!("../pins/fuzzy.jsonl"));
}
