//! A measurement is used whatever its heading or its shape.

use serde_json::json;

use super::oracle::{Twins, each, result, score};
use super::{FORECAST, REGRESS, STREAM, Table, month};
use crate::Folder;

#[test]
fn whole_numbers_under_a_heading_like_an_ids_are_an_input() {
    let clean = Table::driven_by(|_, random| (20 + random.below(380)) as f64);
    for heading in ["Air quality index", "Key count", "ID (mm)"] {
        let real = clean.headed(&format!("{heading},Wind,Cost"));
        let twins = Twins::new(&real.csv(), &clean.csv());
        assert!(score(&twins.agree(REGRESS), "r2") > 0.99, "{heading}");
        twins.agree(STREAM);
    }
}

#[test]
fn a_depth_that_rises_by_one_is_an_input() {
    let table = Table::driven_by(|row, _| row as f64).headed("Tiefe,Feuchte,Druck");
    let folder = Folder::with(&[("t.csv", &table.with_decimal_commas(1..3).separated_by(b';'))]);
    assert!(score(&result(&folder, &format!("{REGRESS} t.csv")), "r2") > 0.99);
}

#[test]
fn a_rising_duration_beside_the_dates_is_a_variable() {
    let clean = Table::generate("Month,a,b", 48, |row, random| {
        let hours = 900.0 + 40.0 * row as f64 + random.between(0.0, 30.0);
        format!("{},{hours:.1},{}", month(row, "-"), random.between(50.0, 60.0))
    });
    let twins = Twins::new(&clean.headed("Mois,Operating time,Débit").csv(), &clean.csv());
    let names = each(&twins.agree(FORECAST)["columns"], "name");
    assert_eq!(names, json!(["Operating time", "Débit"]));
    assert_eq!(twins.agree("learn")["concepts"], names);
}
