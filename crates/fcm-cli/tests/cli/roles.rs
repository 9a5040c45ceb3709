//! Every command takes a column for the same thing.

use serde_json::Value;

use crate::Folder;
use crate::table_kinds::oracle::result;
use crate::table_kinds::{Day, Table};

const FIT: &str = "fit t.csv --target Grade --model knn -o m.json";
const STREAM: &str = "stream t.csv --target Grade --model rls";

fn batches() -> Folder {
    let table = Table::generate("Date,Line,Weather,Load,Grade", 90, |row, random| {
        let (date, level) = (Day::of_2024(row).iso(), 1 + random.below(3));
        let weather = ["dry", "rain", "snow"][random.below(3)];
        let load = 5.0 * level as f64 + random.between(0.0, 4.0);
        format!("{date},{},{weather},{load:.2},{}", row + 1, 10 * level)
    });
    Folder::with(&[("t.csv", &table.csv())])
}

#[track_caller]
fn roles(folder: &Folder, arguments: &str) -> Value {
    let found = result(folder, arguments);
    found.get("summary").unwrap_or(&found)["roles"].clone()
}

#[test]
fn every_command_gives_the_same_roles() {
    let folder = batches();
    let expected = roles(&folder, FIT);
    for (column, role) in
        [("Date", "time"), ("Line", "counter"), ("Weather", "category"), ("Load", "number")]
    {
        assert_eq!(expected[column], role, "{column} in {expected}");
    }
    assert!(matches!(expected["Grade"].as_str(), Some("number" | "category")), "{expected}");
    for arguments in [
        "evaluate t.csv --target Grade --model knn --baseline trivial",
        STREAM,
        "learn t.csv",
        "forecast t.csv --horizon 2 --model linear",
    ] {
        assert_eq!(roles(&folder, arguments), expected, "fcm {arguments}");
    }
}

#[test]
fn fit_and_stream_agree_on_whether_the_target_is_classes() {
    let folder = batches();
    let fit_has_classes = result(&folder, FIT)["classes"].is_array();
    let measure = if fit_has_classes { "accuracy" } else { "rmse" };
    assert_eq!(result(&folder, STREAM)["summary"]["measure"], measure);
}
