//! Numbers with a currency, a unit or grouped digits are numbers.

use super::oracle::{Twins, score};
use super::{FORECAST, REGRESS, STREAM, Table, month, value};

/// Writes an amount below a million with two decimals.
fn grouped(amount: f64, group_mark: &str, decimal_mark: &str) -> String {
    let mut text = format!("{amount:.2}");
    let point = text.len() - 3;
    text.replace_range(point..=point, decimal_mark);
    if point > 3 {
        text.insert_str(point - 3, group_mark);
    }
    text
}

fn prices() -> Table {
    Table::driven_by(|_, random| random.between(300.0, 9000.0))
}

#[track_caller]
fn assert_read(real: &str, clean: &Table) {
    let twins = Twins::new(real, &clean.csv());
    assert!(score(&twins.agree(REGRESS), "r2") > 0.99);
    twins.agree(STREAM);
}

#[test]
fn euros_with_grouping_points_in_an_input_and_the_target() {
    let euros = |_: usize, cell: &str| format!("{}\u{a0}€", grouped(value(cell), ".", ","));
    let real = prices().respelt(0, euros).with_decimal_commas(1..2).respelt(2, euros);
    assert_read(&real.headed("Einkauf,Gewicht,Verkauf").separated_by(b';'), &prices());
}

#[test]
fn francs_with_apostrophes() {
    let real = prices().respelt(0, |_, cell| format!("CHF {}", grouped(value(cell), "'", ".")));
    assert_read(&real.headed("Miete,Fläche,Wert").csv(), &prices());
}

#[test]
fn pounds_keep_the_sign_before_their_symbol() {
    let clean = Table::driven_by(|_, random| random.between(-4000.0, 4000.0));
    let real = clean.respelt(0, |_, cell| {
        let sign = if cell.starts_with('-') { "-" } else { "" };
        format!("{sign}£{}", grouped(value(cell).abs(), ",", "."))
    });
    assert_read(&real.headed("Balance,Age,Limit").csv(), &clean);
}

#[test]
fn a_series_with_narrow_spaces_and_a_unit() {
    let clean = Table::generate("Mois,Consommation", 48, |row, random| {
        let energy = 700.0 + 35.0 * row as f64 + random.between(0.0, 60.0);
        format!("{},{energy:.2}", month(row, "-"))
    });
    let real = clean.respelt(1, |_, cell| format!("{} kWh", grouped(value(cell), "\u{202f}", ",")));
    Twins::new(&real.separated_by(b';'), &clean.csv()).agree(FORECAST);
}

#[test]
fn grams_among_kilograms_are_not_read_as_kilograms() {
    let clean = Table::driven_by(|_, random| random.between(0.2, 4.0));
    let real = clean.respelt(0, |_, cell| match value(cell) {
        mass if mass < 1.0 => format!("{:.0} g", 1000.0 * mass),
        mass => format!("{mass} kg"),
    });
    Twins::new(&real.csv(), &clean.csv()).agree_or_refuse(REGRESS);
}

#[test]
fn points_between_thousands_beside_hundreds_are_not_read_as_decimals() {
    let grouped = |_: usize, cell: &str| {
        if cell.len() > 3 { format!("{}.{}", &cell[..1], &cell[1..]) } else { cell.to_owned() }
    };
    let clean = Table::driven_by(|_, random| (300 + random.below(3000)) as f64);
    Twins::new(&clean.respelt(0, grouped).csv(), &clean.csv())
        .agree_or_ask(REGRESS, "--decimal comma");
}
