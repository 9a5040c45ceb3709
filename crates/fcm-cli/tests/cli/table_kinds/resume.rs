//! A resumed model learns no row twice, and passes over no correction.

use std::ops::Range;

use super::oracle::{Twins, assert_same, result, unless_refused};
use super::{Day, FORECAST, Table, value};

const STREAM: &str = "stream --target y --model rls";
const STREAM_ON: &str = "stream --resume m.json";
const FORECAST_ON: &str = "forecast --resume m.json";

/// A model of the first 60 rows. The real file has the `exported` rows, and the clean one only
/// those that are new.
fn resumed(command: &str, table: &Table, exported: Range<usize>) -> Twins {
    let new = table.picked(60..exported.end);
    Twins::new(&table.picked(exported).csv(), &new.csv())
        .trained(command, &table.picked(0..60).csv())
}

fn untimed() -> Table {
    Table::daily(90).without_column(0)
}

/// Resuming on a file with a corrected row is refused, or is as good as starting afresh.
#[track_caller]
fn assert_correction_counts(command: &str, resume: &str, corrected_row: usize, end: usize) {
    let table = Table::daily(end);
    let correction = format!("{:.2}", value(&table.rows[corrected_row][2]) + 4.0);
    let corrected = table.with_cells(2, &[corrected_row], &correction).csv();
    let folder =
        Twins::new(&corrected, &corrected).trained(command, &table.picked(0..60).csv()).folder;
    if let Some(found) = unless_refused(&folder, &format!("{resume} real.csv"), "--") {
        assert_same(command, &found, &result(&folder, &format!("{command} clean.csv")));
    }
}

#[test]
fn a_stream_skips_the_overlap_of_two_exports() {
    let found = resumed(STREAM, &Table::daily(90), 45..90).agree(STREAM_ON);
    assert_eq!(found["summary"]["learned"], 90);
}

#[test]
fn a_stream_knows_its_rows_after_a_spreadsheet_respelt_them() {
    let table = Table::daily(90);
    let real = table.respelt(0, |row, _| Day::of_2024(row).day_first('.'));
    let real = real.with_decimal_commas(1..3).separated_by(b';');
    let twins = Twins::new(&real, &table.picked(60..90).csv());
    twins.trained(STREAM, &table.picked(0..60).csv()).agree_or_refuse(STREAM_ON);
}

#[test]
fn a_stream_does_not_relearn_a_grown_log_without_times() {
    let found = resumed(STREAM, &untimed(), 0..90).agree_or_ask(STREAM_ON, "--known-rows skip");
    assert_eq!(found["summary"]["learned"], 90);
}

#[test]
fn a_stream_does_not_pass_over_an_old_correction() {
    assert_correction_counts(STREAM, STREAM_ON, 12, 90);
}

#[test]
fn a_flag_makes_a_stream_learn_known_rows_again() {
    let folder = resumed(STREAM, &untimed(), 0..90).folder;
    let found = result(&folder, &format!("{STREAM_ON} real.csv --known-rows new"));
    assert_eq!(found["summary"]["learned"], 150);
}

#[test]
fn a_forecast_skips_the_overlap_of_two_exports() {
    let found = resumed(FORECAST, &Table::daily(90), 45..90).agree(FORECAST_ON);
    assert_eq!(found["times"][0], Day::of_2024(90).iso());
}

#[test]
fn a_forecast_does_not_append_a_grown_log_without_times() {
    let twins = resumed(FORECAST, &untimed(), 0..90);
    assert_eq!(twins.agree_or_ask(FORECAST_ON, "--known-rows skip")["times"][0], "91");
}

#[test]
fn a_forecast_does_not_pass_over_a_correction_among_new_rows() {
    let command = "forecast --horizon 7 --model seasonal-naive --season 7";
    assert_correction_counts(command, FORECAST_ON, 58, 62);
}
