//! Counts are regressed, and class codes stay classes.

use super::oracle::{Twins, count, result};
use super::{Random, STREAM, Table};

/// A model for either task, so that the table alone decides.
const EVALUATE: &str = "evaluate --target 3 --model knn --baseline trivial";

/// Nearly Poisson with the given mean.
fn events(mean: f64, random: &mut Random) -> usize {
    (0..100).filter(|_| random.between(0.0, 100.0) < mean).count()
}

fn counts(header: &str, row_count: usize, mean: impl Fn(usize, f64) -> f64) -> Twins {
    let table = Table::generate(header, row_count, |row, random| {
        let (x, z) = (random.between(0.0, 10.0), random.between(10.0, 30.0));
        format!("{x},{z},{}", events(mean(row, x), random))
    });
    Twins::new(&table.csv(), &table.csv()).with_clean_flags("--task regression")
}

#[track_caller]
fn assert_classes(header: &str, codes: &[&str]) {
    let real = Table::labelled(codes).headed(header);
    let clean = real.respelt(2, |_, code| format!("c{code}x"));
    let twins = Twins::new(&real.csv(), &clean.csv());
    assert_eq!(count(&twins.agree(EVALUATE)["classes"]), codes.len());
    assert_eq!(twins.agree(STREAM)["summary"]["measure"], "accuracy");
}

#[test]
fn eggs_in_a_nest_are_counts() {
    counts("Voedsel,Temperatuur,Eieren", 200, |_, x| 3.0 + x).agree(EVALUATE);
}

#[test]
fn accidents_that_are_mostly_zero_are_counts() {
    let twins = counts("Tráfico,Lluvia,Accidentes", 300, |_, x| x.powi(4) / 1000.0);
    twins.agree(EVALUATE);
    let fitted = result(&twins.folder, "fit real.csv --target 3 --model knn -o m.json");
    assert_eq!(count(&fitted["classes"]), 0);
}

#[test]
fn calls_that_begin_in_a_quiet_night_are_counts() {
    let mean = |row: usize, x: f64| if row < 220 { 0.5 + 0.3 * x } else { 2.0 * x };
    counts("Trafic,Attente,Appels", 320, mean).agree(STREAM);
}

#[test]
fn zero_and_one_are_classes() {
    assert_classes("Glukoza,Wiek,Wynik", &["0", "1"]);
}

#[test]
fn three_numbered_varieties_are_classes() {
    assert_classes("Alcol,Colore,Vitigno", &["2", "3", "1"]);
}

#[test]
fn codes_with_leading_zeros_are_classes() {
    assert_classes("Altitude,Pluie,Département", &["07", "01", "38", "26"]);
}
