//! Series with real calendars and accidents, from `fixtures/tables`.

use serde_json::{Value, json};

use crate::assert_close;
use crate::table_cases::{cases, run};

/// Asserts the first column's forecast and its first time.
#[track_caller]
fn forecast(name: &str, flags: &str, expected: &[u32], tolerance: f64, first: &str) -> Value {
    let found = run("forecast", name, &format!("--horizon {} {flags}", expected.len()));
    assert_close(&found["columns"][0]["forecast"], &json!(expected), tolerance);
    assert_eq!(found["times"][0], first);
    found
}

#[test]
fn a_closed_day_or_a_holiday_leaves_the_week_as_it_is() {
    let found =
        forecast("closed-day.csv", "", &[100, 100, 110, 120, 200, 300, 150], 5.0, "2025-03-31");
    assert_close(&found["columns"][0]["high"], &found["columns"][0]["low"], 30.0);
    for flags in ["", "--model seasonal-naive", "--model linear", "--model lstcn"] {
        forecast("holiday.csv", flags, &[100, 100, 100, 100, 300], 8.0, "2025-03-31");
    }
}

#[test]
fn the_future_has_the_open_times_of_the_past() {
    let found =
        forecast("mon-sat.csv", "", &[100, 100, 100, 100, 100, 300, 100], 4.0, "2025-03-17");
    assert_eq!(found["times"][6], "2025-03-24");
    let found = forecast(
        "opening-hours.csv",
        "",
        &[40, 50, 59, 64, 64, 59, 50, 40, 40],
        3.0,
        "2024-03-19 09:00:00",
    );
    assert_eq!(found["times"][8], "2024-03-20 09:00:00");
}

#[test]
fn offsets_and_clock_changes_are_kept() {
    forecast("offset.csv", "", &[50, 55], 2.0, "2025-03-07T00:00:00+11:00");
    forecast("clock-change.csv", "", &[30, 31], 2.0, "2023-10-30 19:00:00");
}

#[test]
fn a_blank_line_keeps_its_place_in_a_file_of_one_column() {
    forecast("one-column-blank.csv", "", &[100, 100, 100, 300], 4.0, "49");
}

#[test]
fn absent_days_mean_zero_if_a_flag_says_so() {
    let mean =
        |flags| run("forecast", "zero-days-absent.csv", flags)["columns"][0]["forecast"].clone();
    assert_close(&mean("--horizon 1"), &json!([2.5]), 0.15);
    assert_close(&mean("--horizon 1 --missing-as-zero"), &json!([2.2]), 0.15);
}

#[test]
fn columns_that_begin_or_end_apart_are_forecast_as_they_are_alone() {
    let (both, alone) = (
        run("forecast", "ragged-end.csv", "--horizon 2"),
        run("forecast", "ragged-end.csv", "--horizon 8 --column Revenue"),
    );
    assert_close(&both["columns"][1]["forecast"], &json!([1459, 1479]), 4.0);
    assert_eq!(both["columns"][1]["high"][1], alone["columns"][0]["high"][7]);
    let old = |flags| run("forecast", "late-column.csv", flags)["columns"][0].clone();
    assert_eq!(old("--horizon 4"), old("--horizon 4 --column Old"));
}

#[test]
fn a_last_jump_is_in_the_interval_and_a_flag_follows_it() {
    let found = forecast("jump-last.csv", "", &[100], 4.0, "2024-01");
    assert_close(&found["columns"][0]["high"], &json!([206]), 6.0);
    for flags in ["--outliers follow", "--model last-value"] {
        forecast("jump-last.csv", flags, &[200, 200], 5.0, "2024-01");
    }
}

#[test]
fn what_was_never_negative_stays_so_unless_a_flag_allows_it() {
    let last = |name, flags: &str, key: &str| {
        run("forecast", name, &format!("--horizon 6 {flags}"))["columns"][0][key][5]
            .as_f64()
            .unwrap()
    };
    assert_eq!(
        [
            last("falling.csv", "", "forecast"),
            last("falling.csv", "", "low"),
            last("counts.csv", "", "low")
        ],
        [0.0; 3]
    );
    assert!(
        last("falling.csv", "", "high") > 0.0
            && last("falling.csv", "--allow-negative", "forecast") < -50.0
    );
}

#[test]
fn two_years_are_enough_for_their_season() {
    let last_year = [58, 59, 71, 79, 96, 133, 183, 174, 111, 80, 62, 102];
    forecast("two-years.csv", "--model seasonal-naive", &last_year, 0.0, "2025-01");
    let found = forecast("two-years.csv", "", &last_year, 10.0, "2025-01");
    let shares = found["columns"][0]["shares"].as_array().unwrap();
    assert!(
        found["model"] == "blend"
            && (shares.iter().map(|share| share["share"].as_f64().unwrap()).sum::<f64>() - 1.0)
                .abs()
                < 1e-9
    );
}

#[test]
fn planned_promotions_are_used_or_asked_about() {
    forecast(
        "known-future.csv",
        "--known promotion",
        &[100, 150, 100, 100, 150, 150, 100],
        3.0,
        "2024-03-21",
    );
    let folder = cases(&["known-future.csv"]);
    folder.fails(1, "forecast known-future.csv --horizon 3", &["--known COLUMN or --known none"]);
    folder.fails(
        1,
        "forecast known-future.csv --horizon 8 --known promotion",
        &["no value for 2024-03-28"],
    );
    assert!(
        folder
            .ok("forecast known-future.csv --horizon 1 --known none --format csv")
            .stdout
            .contains("\n2024-03-28,")
    );

    let in_words =
        folder.read("known-future.csv").replace(",1\n", ",Leaflet\n").replace(",0\n", ",\n");
    std::fs::write(folder.path("words.csv"), in_words).unwrap();
    let first = folder
        .ok("forecast words.csv --horizon 2 --known promotion -o m.json --format json")
        .stdout;
    assert_close(
        &serde_json::from_str::<Value>(&first).unwrap()["columns"][0]["forecast"],
        &json!([100, 150]),
        3.0,
    );
    assert_eq!(folder.ok("forecast words.csv --resume m.json --format json").stdout, first);
    assert!(
        folder
            .ok("forecast words.csv --horizon 2 --known promotion --backtest")
            .stdout
            .contains("chosen")
    );
}

#[test]
fn a_chart_has_dates_on_its_axis() {
    let folder = cases(&["mon-sat.csv"]);
    folder.ok("forecast mon-sat.csv --horizon 6 --plot f.svg");
    assert!(folder.read("f.svg").contains(">2025-01-06<"));
}

#[test]
fn walks_get_no_edges_and_growth_is_followed() {
    for name in ["walks.csv", "growth.csv"] {
        let found = run("learn", name, "");
        assert!(
            found["edges"]
                .as_array()
                .unwrap()
                .iter()
                .all(|edge| edge["from"] == edge["to"] && edge["confidence"].is_number())
        );
        let errors = ["rmse", "last_step_rmse"]
            .map(|key| found["held_out"]["one_step"][key].as_f64().unwrap());
        assert!(errors[0] <= 1.001 * errors[1], "{errors:?}");
    }
}
