//! A code for a missing value is never learned as a number, and a real value is never lost.

use super::oracle::Twins;
use super::{FORECAST, REGRESS, STREAM, Table, value};

const CODED_ROWS: [usize; 4] = [7, 19, 20, 41];

fn coded(table: &Table, column: usize, code: &str) -> Twins {
    let [real, clean] = [code, ""].map(|text| table.with_cells(column, &CODED_ROWS, text).csv());
    Twins::new(&real, &clean)
}

/// Shifting an input hides its look of a code, and changes no linear model.
#[track_caller]
fn assert_kept(header: &str, low: f64, high: f64, real_value: f64) {
    let real = Table::driven_by(|row, random| {
        if CODED_ROWS.contains(&row) { real_value } else { random.between(low, high).round() }
    });
    let clean = real.respelt(0, |_, cell| (value(cell) + 13.0).to_string());
    Twins::new(&real.headed(header).csv(), &clean.csv()).agree(REGRESS);
}

#[test]
fn a_loggers_code_among_rainfall() {
    let table = Table::driven_by(|_, random| random.between(0.0, 40.0));
    let twins = coded(&table.headed("Nederbörd,Temperatur,Flöde"), 0, "-9999");
    twins.agree_or_ask(REGRESS, "--missing -9999");
    twins.agree_or_ask(STREAM, "--missing -9999");
}

#[test]
fn a_surveys_code_among_ages() {
    let table = Table::driven_by(|_, random| (18 + random.below(60)) as f64);
    coded(&table.headed("Idade,Horas,Renda"), 0, "999").agree_or_ask(REGRESS, "--missing 999");
}

#[test]
fn a_code_with_decimals_in_a_series() {
    coded(&Table::daily(60), 1, "-999.9").agree_or_ask(FORECAST, "--missing=-999.9");
}

#[test]
fn a_price_of_999_stays() {
    assert_kept("Prezzo,Peso,Ricavo", 200.0, 950.0, 999.0);
}

#[test]
fn a_balance_of_minus_999_stays() {
    assert_kept("Saldo,Alter,Limit", -3000.0, 3000.0, -999.0);
}

#[test]
fn a_mark_of_99_stays() {
    assert_kept("Exam,Hours,Final", 40.0, 96.0, 99.0);
}

#[test]
fn a_flag_keeps_a_value_that_looks_like_a_code() {
    let real = Table::driven_by(|_, random| random.between(0.0, 40.0));
    let real = real.with_cells(0, &CODED_ROWS, "-999");
    let clean = real.respelt(0, |_, cell| format!("{:.2}", value(cell) + 250.0));
    let twins = Twins::new(&real.csv(), &clean.csv());
    twins.agree(&format!("{REGRESS} --not-missing=-999"));
}

#[test]
fn a_stream_knows_a_code_that_first_comes_late_and_refuses_text_that_keeps_coming() {
    let row = |row: usize| {
        format!("{}.5,{}\n", row % 13, if row > 1100 { -999 } else { 20 * (row % 13) as i32 })
    };
    let dose = |row: usize| format!("{},{row}.5\n", ["5 mg", "10 mg", "20 mg", "placebo"][row % 4]);
    let folder = crate::Folder::with(&[
        ("late.csv", &format!("x,y\n{}", (0..1200).map(row).collect::<String>())),
        ("doses.csv", &format!("dose,y\n{}", (0..40).map(dose).collect::<String>())),
    ]);
    let streamed =
        super::oracle::result(&folder, "stream late.csv --target y --model rls --task regression");
    assert_eq!(streamed["summary"]["learned"], 1101);
    folder.fails(1, "stream doses.csv --target y", &["row 5, column 1", "placebo"]);
}
