//! Small tables that were once misread, from `fixtures/tables`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::table_kinds::oracle::{
    assert_learns_on_or_fails, assert_same, count, each, result, score, scored_rows, settled,
    unless_refused,
};
use crate::{Folder, assert_close};

const LINEAR: &str = "--model linear --baseline trivial";
const KNN: &str = "--model knn --baseline trivial";

pub fn cases(names: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tables");
    for name in names {
        fs::copy(fixtures.join(name), folder.path(name)).unwrap();
    }
    folder
}

#[track_caller]
pub fn run(command: &str, name: &str, flags: &str) -> Value {
    result(&cases(&[name]), &format!("{command} {name} {flags}"))
}

/// A folder with both tables, and in `m.json` a linear model of the first.
#[track_caller]
fn fitted(training: &str, target: &str, new: &str) -> Folder {
    let folder = cases(&[training, new]);
    folder.ok(&format!("fit {training} --target {target} --model linear -o m.json"));
    folder
}

#[track_caller]
fn assert_r2(name: &str, target: &str, least: f64) {
    let r2 = score(&run("evaluate", name, &format!("--target {target} {LINEAR}")), "r2");
    assert!(r2 >= least, "R² is {r2}");
}

#[track_caller]
fn assert_r2_or_refusal(name: &str, target: &str, least: f64) {
    let arguments = format!("evaluate {name} --target {target} {LINEAR}");
    if let Some(found) = unless_refused(&cases(&[name]), &arguments, "--") {
        assert!(score(&found, "r2") >= least, "{found}");
    }
}

#[track_caller]
fn assert_cause_to_effect(found: &Value) {
    let edges = &found["edges"];
    assert_eq!((each(edges, "from"), each(edges, "to")), (json!(["Cause"]), json!(["Effect"])));
    assert_close(&each(edges, "weight"), &json!([4.1]), 0.3);
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert_close(&json!([found]), &json!([expected]), tolerance);
}

fn first_forecast(found: &Value) -> &Value {
    &found["columns"][0]["forecast"][0]
}

/// The digits of the first time that is forecast, which may be written in any form.
fn first_time(found: &Value) -> String {
    found["times"][0].as_str().unwrap().chars().filter(char::is_ascii_digit).collect()
}

#[test]
fn a_model_of_decimal_commas_reads_a_point_as_grouping() {
    let folder = fitted("thousands-train.csv", "Price", "thousands-new.csv");
    let found = settled(&folder, "predict m.json thousands-new.csv", "--decimal comma");
    assert_close(&each(&found["rows"], "prediction"), &json!([12.0, 34.0]), 0.3);
}

#[test]
fn a_model_of_percentages_does_not_read_20_as_2000_percent() {
    let folder = fitted("percent-train.csv", "Mould", "percent-new.csv");
    let found = settled(&folder, "predict m.json percent-new.csv", "--unit Humidity=%");
    assert_close(&each(&found["rows"], "prediction"), &json!([40.0, 80.0]), 1.0);
}

#[test]
fn an_input_far_outside_is_named_with_the_training_range() {
    let folder = fitted("cat-train.csv", "P", "far-outside.csv");
    let notes = folder.ok("predict m.json far-outside.csv").stderr;
    assert!(["row 2", "-2.8", "3.3"].iter().all(|part| notes.contains(part)), "{notes}");
}

#[test]
fn genotypes_differ_by_case() {
    assert_r2("genotype.csv", "Height", 0.99);
}

#[test]
fn north_america_is_a_class() {
    let arguments = "evaluate region-na.csv --target Market --model lda";
    let found = settled(&cases(&["region-na.csv"]), arguments, "--not-missing NA");
    assert_eq!((count(&found["classes"]), scored_rows(&found)), (3, 90));
}

#[test]
fn spaces_group_thousands_for_every_command() {
    assert_r2("space-thousands.csv", "Price", 0.999);
    let folder = cases(&["space-thousands.csv"]);
    let clean = folder.read("space-thousands.csv").replace(' ', "");
    fs::write(folder.path("clean.csv"), clean).unwrap();
    for command in ["stream --target Price --model rls", "forecast --horizon 2 --model linear"] {
        let found = result(&folder, &format!("{command} space-thousands.csv"));
        assert_same(command, &found, &result(&folder, &format!("{command} clean.csv")));
    }
}

#[test]
fn masses_with_a_unit_are_numbers() {
    assert_r2_or_refusal("unit-suffix.csv", "Dose", 0.999);
}

#[test]
fn prices_that_repeat_are_numbers() {
    assert_r2_or_refusal("dollar-prices.csv", "Sold", 0.997);
}

#[test]
fn a_code_among_temperatures_is_not_forecast_in_silence() {
    let (folder, arguments) = (cases(&["sentinel.csv"]), "forecast sentinel.csv --horizon 2");
    if let Some(found) = unless_refused(&folder, arguments, "--missing") {
        let is_right = (first_forecast(&found).as_f64().unwrap() - 10.0).abs() < 2.0;
        assert!(is_right || folder.ok(arguments).stderr.contains("-999"), "{found}");
    }
    let found = result(&folder, &format!("{arguments} --missing=-999"));
    assert_near(first_forecast(&found), 10.0, 2.0);
}

#[test]
fn patients_are_held_out_whole() {
    let found = run("evaluate", "patient-rows.csv", &format!("--target State {KNN}"));
    assert_eq!(found["split"], "grouped");
    assert!(score(&found, "accuracy") < 0.75, "{found}");
}

#[test]
fn a_last_row_of_sums_is_not_learned() {
    let folder = cases(&["totals-all.csv"]);
    let text = folder.read("totals-all.csv");
    fs::write(folder.path("clean.csv"), text.split_once("All,").unwrap().0).unwrap();
    fs::write(folder.path("unlabelled.csv"), text.replace("All,", ",")).unwrap();
    let evaluate = |name: &str| result(&folder, &format!("evaluate {name} --target y {LINEAR}"));
    let expected = evaluate("clean.csv");
    assert_near(&expected["scores"][0]["rmse"], 0.343, 0.02);
    assert_same("evaluate", &evaluate("totals-all.csv"), &expected);
    assert_same("evaluate", &evaluate("unlabelled.csv"), &expected);
}

#[test]
fn last_records_with_blanks_are_predicted() {
    let folder = fitted("cat-train.csv", "P", "predict-last-rows.csv");
    let rows = &result(&folder, "predict m.json predict-last-rows.csv --copy Id")["rows"];
    assert_eq!(each(rows, "Id"), json!(["A1", "A2", "A3", "A4"]));
    assert!((0..4).all(|row: usize| rows[row]["prediction"].is_number()), "{rows}");
}

#[test]
fn a_price_index_is_an_input() {
    assert_r2("price-index.csv", "Cost", 0.998);
}

#[test]
fn doses_from_1_to_60_are_an_input() {
    assert_r2("dose-counter.csv", "Yield", 0.995);
}

#[test]
fn rising_generation_is_a_variable() {
    let expected = json!(["Generation (GWh)", "Demand"]);
    let found = run("forecast", "cycle-heading.csv", "--horizon 2 --model linear");
    assert_eq!(each(&found["columns"], "name"), expected);
    assert_eq!(run("learn", "cycle-heading.csv", "")["concepts"], expected);
}

#[test]
fn a_cycle_time_is_a_variable() {
    let found = run("forecast", "cycle-time.csv", "--horizon 2 --model linear");
    assert_eq!(each(&found["columns"], "name"), json!(["Cycle time", "Yield"]));
}

#[test]
fn counts_are_regressed() {
    assert_r2("count-target.csv", "Faults", 0.5);
}

#[test]
fn counts_in_a_stream_are_regressed() {
    let found = run("stream", "stream-count.csv", "--target Queue --model rls");
    assert_eq!(found["summary"]["measure"], "rmse");
    assert_near(&found["summary"]["scores"][0][0], 2.47, 0.02);
}

#[test]
fn dates_give_a_trend() {
    assert_r2("trend-date.csv", "Sales", 0.95);
}

#[test]
fn months_of_six_digits_order_the_rows() {
    let found = run("forecast", "period-yyyymm.csv", "--horizon 2");
    assert_eq!(each(&found["columns"], "name"), json!(["Sales"]));
    assert!(first_time(&found).starts_with("202401"), "{found}");
    assert_near(first_forecast(&found), 580.0, 10.0);
}

#[test]
fn a_falling_counter_does_not_reverse_an_edge() {
    let folder = cases(&["learn-newest-first.csv"]);
    if let Some(found) = unless_refused(&folder, "learn learn-newest-first.csv", "--") {
        assert_cause_to_effect(&found);
    }
}

#[test]
fn farms_that_take_turns_are_runs() {
    assert_cause_to_effect(&run("learn", "learn-alternating.csv", ""));
}

#[test]
fn a_stream_does_not_run_backward_in_silence() {
    let falling = cases(&["stream-newest-first.csv"]);
    let text = falling.read("stream-newest-first.csv");
    let mut lines: Vec<_> = text.lines().collect();
    lines[1..].reverse();
    let rising = Folder::with(&[("stream-newest-first.csv", &lines.join("\n"))]);
    let arguments = "stream stream-newest-first.csv --target y --past-only --model rls";
    if unless_refused(&falling, arguments, "--").is_some() {
        let [found, usual] = [&falling, &rising].map(|folder| folder.ok(arguments).stderr);
        assert!(found.lines().count() > usual.lines().count(), "{found}");
    }
}

#[test]
fn a_resumed_forecast_does_not_ignore_corrected_rows() {
    let folder = cases(&["resume-first.csv", "resume-corrected.csv"]);
    folder.ok("forecast resume-first.csv --horizon 2 -o m.json");
    let arguments = "forecast resume-corrected.csv --resume m.json";
    if let Some(found) = unless_refused(&folder, arguments, "--") {
        assert_near(first_forecast(&found), 99.7, 3.0);
    }
}

#[test]
fn a_resumed_forecast_does_not_append_the_same_rows() {
    let folder = cases(&["resume-untimed.csv"]);
    folder.ok("forecast resume-untimed.csv --horizon 2 -o m.json");
    let arguments = "forecast resume-untimed.csv --resume m.json";
    assert_eq!(first_time(&settled(&folder, arguments, "--known-rows skip")), "41");
    assert_eq!(first_time(&result(&folder, &format!("{arguments} --known-rows new"))), "81");
}

#[test]
fn a_resumed_stream_refuses_the_same_file_without_times() {
    let folder = cases(&["stream-spikes.csv"]);
    folder.ok("stream stream-spikes.csv --target Flow --model rls -o m.json");
    let arguments = "stream stream-spikes.csv --resume m.json";
    assert!(unless_refused(&folder, arguments, "--known-rows").is_none());
}

#[test]
fn a_resumed_stream_skips_the_dated_rows_that_it_learned() {
    let folder = Folder::with(&[]);
    folder.ok("example pump");
    folder.ok("stream pump.csv --target Pressure --model rls -o m.json");
    assert_eq!(result(&folder, "stream pump.csv --resume m.json")["summary"]["learned"], 800);
}

#[test]
fn a_stream_whose_pipe_closes_learns_on_or_fails() {
    let folder = cases(&["stream-spikes.csv"]);
    let stream = "stream stream-spikes.csv --target Flow --model rls";
    folder.ok(&format!("{stream} -o whole.json"));
    let child = folder.command(&format!("{stream} -o m.json")).spawn().unwrap();
    assert_learns_on_or_fails(&folder, child, "stream-spikes.csv");
}

#[test]
fn floods_count_in_the_score_of_a_stream() {
    let found = run("stream", "stream-spikes.csv", "--target Flow --model rls");
    assert_eq!(found["summary"]["scored"], 399);
    assert_near(&found["summary"]["scores"][0][0], 6.83, 0.2);
}

#[test]
fn a_series_from_r_is_split_at_spaces() {
    let found = run("forecast", "r-series.txt", "--horizon 1");
    assert_eq!(each(&found["columns"], "name"), json!(["a", "y"]));
    assert_eq!(first_time(&found), "20240113");
}

#[test]
fn the_header_of_a_qualtrics_export_is_its_first_row() {
    assert_r2("qualtrics-table.csv", "y", 0.99);
    let found = run("fit", "qualtrics-table.csv", "--target y --model linear -o m.json");
    assert_eq!(found["columns"], json!(["a", "b"]));
}

#[test]
fn two_header_rows_from_pandas_name_each_column() {
    assert_r2("pandas-two-headers.csv", "4", 0.99);
    let found = run("fit", "pandas-two-headers.csv", "--target 4 --model linear -o m.json");
    let names: Vec<String> = serde_json::from_value(found["columns"].clone()).unwrap();
    assert!(matches!(&names[..], [a, b] if a.ends_with('a') && b.ends_with('b')), "{names:?}");
}

#[test]
fn a_remark_of_two_lines_is_one_record_for_a_rule_base() {
    let folder = cases(&["remark-two-lines.csv"]);
    folder.ok("example alarm");
    fs::write(folder.path("clean.csv"), "Pressure,Valve\n3.25,30\n5.5,10\n4,60\n").unwrap();
    let found = result(&folder, "predict alarm.txt remark-two-lines.csv");
    assert_eq!(count(&found["rows"]), 3);
    assert_same("predict", &found, &result(&folder, "predict alarm.txt clean.csv"));
}

#[test]
fn a_declared_class_na_is_not_missing() {
    let found = run("evaluate", "label-na.arff", "--target kind --model lda --folds 2");
    assert_eq!((count(&found["classes"]), scored_rows(&found)), (3, 12));
    let found = run("fit", "label-na.arff", "--target kind --model lda -o m.json");
    assert_eq!(count(&found["classes"]), 3);
}

#[test]
fn declared_classes_differ_by_case() {
    let found = run("fit", "label-case.arff", "--target kind --model lda -o m.json");
    assert_eq!(count(&found["classes"]), 3);
}

#[test]
fn hour_24_is_the_next_midnight() {
    let found = run("forecast", "hour-24.csv", "--horizon 1");
    assert!(first_time(&found).starts_with("202403061300"), "{found}");
}

#[test]
fn times_without_separators_are_read() {
    let found = run("forecast", "basic-iso.csv", "--horizon 1");
    assert!(first_time(&found).starts_with("202403052000"), "{found}");
}

#[test]
fn equal_rows_stay_in_one_fold() {
    let found = run("evaluate", "repeated-rows.csv", &format!("--target label {KNN}"));
    assert!(score(&found, "accuracy") < 0.75, "{found}");
}

#[test]
fn equal_rows_do_not_make_a_model_sure_of_noise() {
    let folder = cases(&["repeated-rows.csv"]);
    folder.ok("fit repeated-rows.csv --target label -o m.json");
    // Under reversed headings, the same numbers are rows that the model has not seen.
    let fresh = folder.read("repeated-rows.csv").replace("a,b,c,d,e,f", "f,e,d,c,b,a");
    fs::write(folder.path("fresh.csv"), fresh).unwrap();
    let rows = &result(&folder, "predict m.json fresh.csv")["rows"];
    let chances: Vec<f64> = serde_json::from_value(each(rows, "probability yes")).unwrap();
    let sure = chances.iter().filter(|&&chance| !(0.1..=0.9).contains(&chance)).count();
    assert!(2 * sure < chances.len(), "sure of {sure} rows in {}", chances.len());
}

#[test]
fn a_quoted_label_is_the_same_in_predictions_and_headings() {
    let folder = cases(&["quoted-label.csv"]);
    folder.ok("fit quoted-label.csv --target y --model lda -o m.json");
    let text = folder.ok("predict m.json quoted-label.csv").stdout;
    let headings: Vec<_> = text.lines().next().unwrap().split(',').collect();
    assert_eq!(text.lines().count(), 41);
    for line in text.lines().skip(1) {
        let heading = format!("probability {}", line.split(',').next().unwrap());
        assert!(headings.contains(&heading.as_str()), "{heading} is not in {headings:?}");
    }
}

#[test]
fn weeks_of_six_digits_run_on_into_the_next_year() {
    let found = run("forecast", "year-week.csv", "--horizon 3 --model linear");
    assert_eq!(each(&found["columns"], "name"), json!(["y"]));
    assert!(matches!(first_time(&found).as_str(), "202001" | "20191230"), "{found}");
}
