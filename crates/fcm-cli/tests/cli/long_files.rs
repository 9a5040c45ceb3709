//! Many series in one file.

use serde_json::{Value, json};

use crate::table_cases::cases;
use crate::{Folder, assert_close};

/// Rows of a series from January 2020.
fn rows(name: &str, months: std::ops::Range<usize>, level: usize) -> String {
    let row = |month: usize| {
        format!(
            "{name},{}-{:02},{}\n",
            2020 + month / 12,
            month % 12 + 1,
            level + month * month % 7
        )
    };
    months.map(row).collect()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_usual_headings_need_no_flag_and_each_series_is_as_it_is_alone() {
    let folder = cases(&["long.csv"]);
    let all = folder.ok("forecast long.csv --horizon 3 --format csv").stdout;
    assert!(all.starts_with("unique_id,ds,y,y low,y high\na,2024-01,") && all.lines().count() == 7);
    let of_b = |text: &str| {
        String::from_iter(text.split_inclusive('\n').filter_map(|line| line.strip_prefix("b,")))
    };
    let alone = folder.pipe(
        "forecast - --horizon 3 --format csv",
        &format!("ds,y\n{}", of_b(&folder.read("long.csv"))),
    );
    assert!(alone.stdout.ends_with(&of_b(&all)));
    assert_eq!(folder.ok("forecast long.csv --horizon 3 --format csv --threads 1").stdout, all);
    assert!(
        folder
            .ok("forecast long.csv --horizon 3 --backtest --format csv")
            .stdout
            .starts_with("unique_id,column,")
    );
    assert!(
        folder
            .ok("forecast long.csv --horizon 3 --share-lstcn --model lstcn")
            .stdout
            .contains("Model: lstcn")
    );
}

#[test]
fn a_bad_series_is_named_and_does_not_stop_the_others() {
    let bad = [
        rows("short", 0..3, 5),
        rows("twice", 0..30, 5) + "twice,2020-01,99\n",
        rows("text", 0..30, 5) + "text,2022-07,lots\n",
        rows("undated", 0..30, 5) + "undated,soon,5\n",
    ];
    let text = format!(
        "Shop,Month,Sales\n{}{}{}",
        rows("Total", 0..30, 50),
        bad.concat(),
        rows("late", 6..36, 900)
    );
    let folder = Folder::with(&[("shops.csv", &text)]);
    folder.fails(1, "forecast shops.csv --horizon 2 --missing lots --missing soon", &["row"]);
    let output =
        folder.pipe("forecast shops.csv --horizon 2 --series Shop --format json --quiet", "");
    let found = parsed(&output.stdout);
    assert_eq!(
        (output.code, &found["series"][1]["key"], &found["series"][1]["times"][0]),
        (3, &json!(["late"]), &json!("2023-01"))
    );
    assert_close(&found["series"][0]["columns"][0]["forecast"], &json!([52, 52]), 3.0);
    let causes = [
        "\"short\": the series is too short",
        "with other values",
        "\"lots\"",
        "\"soon\"",
        "4 of 6 series failed",
    ];
    assert!(
        output.stderr.lines().zip(causes).all(|(line, cause)| line.contains(cause)),
        "{}",
        output.stderr
    );
    assert_eq!(found["failed"].as_array().unwrap().len(), 4);
}

#[test]
fn resuming_goes_on_with_each_series_and_loses_none() {
    let file = |rows: &[String]| format!("unique_id,ds,y\n{}", rows.concat());
    let folder = Folder::with(&[
        ("first.csv", &file(&[rows("a", 0..30, 10), rows("b", 0..30, 70), rows("c", 0..30, 40)])),
        (
            "new.csv",
            &file(&[rows("b", 30..32, 70), "c,2022-07,lots\n".into(), rows("d", 0..32, 5)]),
        ),
        ("all.csv", &file(&[rows("a", 0..33, 10), rows("b", 0..33, 70), rows("c", 0..33, 40)])),
    ]);
    folder.ok("forecast first.csv --horizon 1 -o m.json");
    let output = folder.pipe("forecast new.csv --resume m.json -o m.json --format csv", "");
    assert!(
        output.code == 3
            && output.stdout.contains("\na,2022-07,")
            && output.stdout.contains("\nb,2022-09,"),
        "{}",
        output.stderr
    );
    assert_eq!(
        folder
            .ok("forecast all.csv --resume m.json --format csv")
            .stdout
            .matches(",2022-10,")
            .count(),
        3
    );
}

#[test]
fn with_absence_as_zero_a_slow_item_runs_to_the_files_end() {
    let slow = [0, 3, 11, 13, 20, 29].map(|month| rows("slow", month..month + 1, 3)).concat();
    let folder =
        Folder::with(&[("d.csv", &format!("unique_id,ds,y\n{}{slow}", rows("fast", 0..36, 50)))]);
    let found =
        parsed(&folder.ok("forecast d.csv --horizon 1 --missing-as-zero --format json").stdout);
    assert_eq!(found["series"][1]["times"][0], "2023-01");
    assert_close(&found["series"][1]["columns"][0]["forecast"], &json!([0.7]), 0.6);
}

#[test]
fn a_column_that_ended_early_catches_up_on_resuming() {
    let folder = cases(&["ragged-end.csv"]);
    let first = folder.ok("forecast ragged-end.csv --horizon 2 -o m.json --format csv").stdout;
    assert_eq!(folder.ok("forecast ragged-end.csv --resume m.json --format csv").stdout, first);
    let filled = folder.read("ragged-end.csv").replace("2023-07,520,", "2023-07,520,1340")
        + "2024-01,580,\n";
    let found = parsed(&folder.pipe("forecast - --resume m.json --format json", &filled).stdout);
    assert_close(&found["columns"][1]["forecast"], &json!([1480, 1500]), 5.0);
}
