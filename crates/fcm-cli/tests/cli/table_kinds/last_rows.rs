//! Records are never footers, and totals are never records.

use serde_json::json;

use super::oracle::{Twins, assert_same, count, each, result, score};
use super::{FORECAST, REGRESS, STREAM, Table};
use crate::Folder;

/// Forty rows of a name and two amounts.
fn branches(header: &str) -> Table {
    Table::generate(header, 40, |row, random| {
        let x = random.between(20.0, 90.0);
        format!("F-{},{x},{:.2}", 101 + 3 * row, 2.0 * x + random.between(-3.0, 3.0))
    })
}

fn sums(table: &Table, label: &str, rows: std::ops::Range<usize>) -> String {
    format!("{label},{:.2},{:.2}", table.sum(1, rows.clone()), table.sum(2, rows))
}

#[test]
fn last_records_with_only_a_name_are_predicted_and_explained() {
    let training = Table::driven_by(|_, random| random.between(1.0, 9.0));
    let training = training.headed("Área,Lluvia,Cosecha").csv();
    let new = "Finca,Área,Lluvia\nEl Alto,2.5,12\nLa Vega,7.1,20\nEl Soto,3.3,25\nLos Olmos,,\n";
    let folder = Folder::with(&[("train.csv", &training), ("new.csv", new)]);
    folder.ok("fit train.csv --target 3 --model linear -o m.json");
    let rows = &result(&folder, "predict m.json new.csv --copy Finca")["rows"];
    assert_eq!(each(rows, "Finca"), json!(["El Alto", "La Vega", "El Soto", "Los Olmos"]));
    assert_eq!(count(&result(&folder, "explain m.json new.csv")["rows"]), 4);
}

#[test]
fn a_company_named_total_is_a_record() {
    let clean = branches("Company,Stations,Revenue");
    let twins = Twins::new(&clean.with_cells(0, &[39], "Total").csv(), &clean.csv());
    twins.agree(REGRESS);
    assert_eq!(twins.agree(STREAM)["summary"]["learned"], 40);
}

#[test]
fn a_stream_answers_last_records_that_are_not_filled_in_yet() {
    let table = branches("Partia,Masa,Cena").with_row(40, "F-300,55.5,").with_row(41, "F-303,,");
    let folder = Folder::with(&[("t.csv", &table.csv())]);
    let rows = &result(&folder, &format!("{STREAM} t.csv --copy Partia"))["rows"];
    assert_eq!(count(rows), 42);
    assert_eq!(rows[41]["Partia"], "F-303");
    assert!(rows[40]["prediction"].is_number());
}

#[test]
fn a_source_below_a_series_is_still_no_record() {
    let clean = Table::daily(50);
    let real = format!("{},,\nFonte: stazione meteorologica,,\n", clean.csv());
    Twins::new(&real, &clean.csv()).agree(FORECAST);
}

#[test]
fn a_last_row_of_sums_is_not_learned_in_any_language() {
    let clean = branches("Filiale,Fläche,Umsatz");
    for label in ["Insgesamt", "合計", ""] {
        let real = clean.with_row(40, &sums(&clean, label, 0..40)).with_decimal_commas(1..3);
        let twins = Twins::new(&real.separated_by(b';'), &clean.csv());
        twins.agree(REGRESS);
        twins.agree(STREAM);
    }
}

#[test]
fn a_whole_country_above_its_parts_is_not_learned() {
    let clean = branches("Zona,Hogares,Consumo");
    let real = clean.with_row(0, &sums(&clean, "España", 0..40));
    Twins::new(&real.csv(), &clean.csv()).agree_or_ask(REGRESS, "--totals skip");
}

#[test]
fn subtotals_are_not_learned() {
    let clean = branches("Magasin,Surface,Ventes");
    let real = clean
        .with_row(40, &sums(&clean, "Ensemble", 0..40))
        .with_row(40, &sums(&clean, "Sud", 25..40))
        .with_row(25, &sums(&clean, "Nord", 0..25));
    Twins::new(&real.csv(), &clean.csv()).agree_or_ask(REGRESS, "--totals skip");
}

#[test]
fn a_flag_decides_on_a_row_of_sums() {
    let clean = branches("Shop,Area,Sales");
    let real = clean.with_row(40, &sums(&clean, "Head office", 0..40));
    let folder = Twins::new(&real.csv(), &clean.csv()).folder;
    let [kept, skipped, expected] =
        ["real.csv --totals keep", "real.csv --totals skip", "clean.csv"]
            .map(|table| result(&folder, &format!("{REGRESS} {table}")));
    assert_same(REGRESS, &skipped, &expected);
    assert_ne!(score(&kept, "rmse"), score(&expected, "rmse"));
}

#[test]
fn a_block_of_statistics_and_a_total_that_was_sorted_in_are_not_learned() {
    let clean = branches("Site,Area,Yield");
    let means = format!("Mean,{:.2},{:.2}", clean.sum(1, 0..40) / 40.0, clean.sum(2, 0..40) / 40.0);
    Twins::new(&clean.with_row(40, &means).with_row(41, "N,40,40").csv(), &clean.csv())
        .agree(REGRESS);
    Twins::new(&clean.with_row(17, &sums(&clean, "Gesamt", 0..40)).csv(), &clean.csv())
        .agree(REGRESS);
}

#[test]
fn a_last_total_gets_no_prediction() {
    let clean = branches("Site,Area,Yield");
    let twins = Twins::new(&clean.with_row(40, &sums(&clean, "Total", 0..40)).csv(), &clean.csv());
    twins.trained("fit --target 3 --model linear", &clean.csv()).agree("predict m.json");
}
