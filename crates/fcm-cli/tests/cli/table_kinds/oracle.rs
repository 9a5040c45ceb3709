//! What counts as the same result, and as a proper refusal.

use std::fs;
use std::io::Read;
use std::process::Child;

use serde_json::{Value, json};

use crate::Folder;

/// A folder with `real.csv`, and `clean.csv` that holds the same data plainly written.
pub struct Twins {
    pub folder: Folder,
    clean_flags: &'static str,
}

impl Twins {
    pub fn new(real: &str, clean: &str) -> Self {
        let folder = Folder::with(&[("real.csv", real), ("clean.csv", clean)]);
        Self { folder, clean_flags: "" }
    }

    /// Flags for the clean file alone, where no spelling can say what is meant.
    pub fn with_clean_flags(self, clean_flags: &'static str) -> Self {
        Self { clean_flags, ..self }
    }

    /// Saves `m.json` by running `command` on `table`.
    #[track_caller]
    pub fn trained(self, command: &str, table: &str) -> Self {
        fs::write(self.folder.path("train.csv"), table).unwrap();
        self.folder.ok(&format!("{command} train.csv -o m.json"));
        self
    }

    /// The real file needs no flag. Returns its result.
    #[track_caller]
    pub fn agree(&self, command: &str) -> Value {
        let found = result(&self.folder, &format!("{command} real.csv"));
        assert_same(command, &found, &self.clean_result(command));
        found
    }

    /// The real file may be refused, and `choice` settles it. Returns its result.
    #[track_caller]
    pub fn agree_or_ask(&self, command: &str, choice: &str) -> Value {
        let found = settled(&self.folder, &format!("{command} real.csv"), choice);
        assert_same(command, &found, &self.clean_result(command));
        found
    }

    /// The real file may be refused, with any flag as advice.
    #[track_caller]
    pub fn agree_or_refuse(&self, command: &str) {
        let expected = self.clean_result(command);
        if let Some(found) = unless_refused(&self.folder, &format!("{command} real.csv"), "--") {
            assert_same(command, &found, &expected);
        }
    }

    #[track_caller]
    fn clean_result(&self, command: &str) -> Value {
        result(&self.folder, &format!("{command} clean.csv {}", self.clean_flags))
    }
}

#[track_caller]
pub fn result(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.ok(&format!("{arguments} --format json")).stdout).unwrap()
}

/// The result, or `None` after exit code 1 with an error that names a place and `flag`.
#[track_caller]
pub fn unless_refused(folder: &Folder, arguments: &str, flag: &str) -> Option<Value> {
    let output = folder.pipe(&format!("{arguments} --format json"), "");
    if output.code == 0 {
        return Some(serde_json::from_str(&output.stdout).unwrap());
    }
    let context = format!("fcm {arguments}\n{}", output.stderr);
    assert_eq!(output.code, 1, "{context}");
    let error = output.stderr.split_once("error:").map_or("", |(_, error)| error);
    let names_file = arguments.split(' ').any(|word| word.contains('.') && error.contains(word));
    let names_place = error.contains("row") || error.contains("column");
    assert!(names_file && names_place, "the refusal names no place: {context}");
    assert!(error.contains(flag), "the refusal lacks {flag}: {context}");
    None
}

/// The result under `choice`. Without it, the result is the same or a refusal names its flag.
#[track_caller]
pub fn settled(folder: &Folder, arguments: &str, choice: &str) -> Value {
    let chosen = result(folder, &format!("{arguments} {choice}"));
    let flag = choice.split([' ', '=']).next().unwrap();
    if let Some(guessed) = unless_refused(folder, arguments, flag) {
        assert_same(arguments, &guessed, &chosen);
    }
    chosen
}

/// Compares two results of one command, apart from names and rounding.
#[track_caller]
pub fn assert_same(command: &str, found: &Value, expected: &Value) {
    let (found, expected) = (gist(command, found), gist(command, expected));
    assert!(is_close(&found, &expected), "fcm {command}\n   found {found}\nexpected {expected}");
}

/// Closes the output of a stream that saves `m.json`. It must then fail, or save a model that
/// predicts `table` as `whole.json` does.
#[track_caller]
pub fn assert_learns_on_or_fails(folder: &Folder, mut child: Child, table: &str) {
    drop(child.stdout.take());
    drop(child.stdin.take());
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    let status = child.wait().unwrap();
    if status.success() {
        let saved = result(folder, &format!("predict m.json {table}"));
        assert_same("predict", &saved, &result(folder, &format!("predict whole.json {table}")));
    } else {
        assert!(status.code() == Some(1) && stderr.contains("error:"), "{status}\n{stderr}");
    }
}

/// A score of the chosen model in a result of `evaluate`.
#[track_caller]
pub fn score(result: &Value, name: &str) -> f64 {
    result["scores"][0][name].as_f64().unwrap_or_else(|| panic!("no {name} in {result}"))
}

/// The value under `key` in each element of an array.
#[track_caller]
pub fn each(array: &Value, key: &str) -> Value {
    array.as_array().unwrap().iter().map(|element| element[key].clone()).collect()
}

/// The length of an array, and 0 for anything else.
pub fn count(array: &Value) -> usize {
    array.as_array().map_or(0, Vec::len)
}

/// The rows that a classifier was scored on.
pub fn scored_rows(result: &Value) -> u64 {
    let rows = result["confusion"].as_array().into_iter().flatten();
    rows.filter_map(Value::as_array).flatten().filter_map(Value::as_u64).sum()
}

fn gist(command: &str, result: &Value) -> Value {
    match command.split(' ').next().unwrap() {
        "evaluate" => json!({
            "rmse": result["scores"][0]["rmse"],
            "accuracy": result["scores"][0]["accuracy"],
            "classes": count(&result["classes"]),
            "rows": scored_rows(result),
        }),
        "stream" => json!({
            "learned": result["summary"]["learned"],
            "measure": result["summary"]["measure"],
            "scores": result["summary"]["scores"],
        }),
        "learn" => json!({ "concepts": count(&result["concepts"]), "edges": edges(result) }),
        "predict" => each(&result["rows"], "prediction"),
        "explain" => each(&result["rows"], "contributions"),
        "forecast" => each(&result["columns"], "forecast"),
        other => panic!("results of {other} cannot be compared"),
    }
}

/// Each edge with its concepts' positions in place of their names.
fn edges(result: &Value) -> Vec<Value> {
    let concepts = result["concepts"].as_array().unwrap();
    let position = |name: &Value| concepts.iter().position(|concept| concept == name);
    let edges = result["edges"].as_array().unwrap().iter();
    edges
        .map(|edge| json!([position(&edge["from"]), position(&edge["to"]), edge["weight"]]))
        .collect()
}

fn is_close(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            (a - b).abs() <= 1e-6 * b.abs().max(1.0)
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b))
        }
        (Value::Object(a), Value::Object(b)) => a.iter().all(|(key, a)| is_close(a, &b[key])),
        _ => found == expected,
    }
}
