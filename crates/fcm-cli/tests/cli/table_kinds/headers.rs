//! Rows above and below the header are neither data nor names.

use serde_json::json;

use super::oracle::{Twins, each};
use super::{FORECAST, REGRESS, Table};

fn measurements(header: &str) -> Table {
    Table::driven_by(|_, random| random.between(1.0, 50.0)).headed(header)
}

#[test]
fn a_title_above_and_units_below() {
    let clean = measurements("Druck,Temperatur,Durchfluss");
    let real = clean.with_decimal_commas(0..3).with_row(0, "bar,°C,l/min").separated_by(b';');
    let twins = Twins::new(&format!("Prüfstand 4;;\n;;\n{real}"), &clean.csv());
    twins.agree("evaluate --target Durchfluss --model linear");
    twins.agree("stream --target Durchfluss --model rls");
}

#[test]
fn a_survey_with_its_questions_and_kinds_of_answer() {
    let clean = measurements("F1,F2,F3");
    let real = clean
        .with_row(0, "Hur långt reser du?,Hur många timmar arbetar du?,Vad kostar resan?")
        .with_row(1, "Öppet svar,Öppet svar,Öppet svar");
    Twins::new(&real.csv(), &clean.csv()).agree("evaluate --target F3 --model linear");
}

#[test]
fn a_data_logger_with_four_rows_of_header() {
    let clean = Table::daily(60).headed("TIMESTAMP,AirT_Avg,RH_Max");
    let real = clean.with_row(0, "TS,Deg C,%").with_row(1, ",Avg,Max").csv();
    let real = format!("TOA5,Ridge,CR1000,5531,CR1000.Std.32,CPU:met.CR1,2207,Daily\n{real}");
    let found = Twins::new(&real, &clean.csv()).agree_or_ask(FORECAST, "--header 2");
    assert_eq!(each(&found["columns"], "name"), json!(["AirT_Avg", "RH_Max"]));
}

#[test]
fn a_flag_says_that_there_is_no_header() {
    let clean = measurements("x,z,y").csv();
    let real = clean.split_once('\n').unwrap().1;
    Twins::new(real, &clean).agree_or_ask(REGRESS, "--header none");
}
