//! A model reads new rows as it read its training rows, or asks.

use super::oracle::Twins;
use super::{Day, STREAM, Table};

const FIT: &str = "fit --target 3 --model linear";
const PREDICT: &str = "predict m.json";

fn distances() -> String {
    let table = Table::driven_by(|_, random| (500 + random.below(9000)) as f64);
    table.headed("Distanza,Peso,Costo").with_decimal_commas(1..3).separated_by(b';')
}

fn with_unit(header: &str, unit: &str) -> String {
    let table = Table::driven_by(|_, random| random.between(5.0, 95.0));
    table.headed(header).respelt(0, |_, cell| format!("{cell}{unit}")).csv()
}

#[test]
fn a_point_groups_thousands_for_a_model_of_decimal_commas() {
    let (real, clean) =
        ("Peso;Distanza\n12;2.500\n20;7.250\n", "Peso;Distanza\n12;2500\n20;7250\n");
    let twins = Twins::new(real, clean).trained(FIT, &distances());
    twins.agree_or_ask(PREDICT, "--decimal comma");
    twins.agree_or_ask("explain m.json", "--decimal comma");
}

#[test]
fn a_resumed_stream_keeps_its_decimal_mark() {
    let real = "Distanza;Peso;Costo\n2.500;12;5.012\n7.250;20;14.520\n";
    let twins = Twins::new(real, &real.replace('.', "")).trained(STREAM, &distances());
    twins.agree_or_ask("stream --resume m.json --known-rows new", "--decimal comma");
}

#[test]
fn plain_decimal_points_are_not_grouping_for_a_model_of_decimal_commas() {
    let real = "Distanza,Peso\n2500.5,12.25\n7250.75,20.5\n";
    let twins = Twins::new(real, "Distanza;Peso\n2500,5;12,25\n7250,75;20,5\n");
    twins.trained(FIT, &distances()).agree_or_ask(PREDICT, "--decimal point");
}

#[test]
fn bare_numbers_for_a_model_of_percentages() {
    let twins = Twins::new("Korting,Prijs\n35,12\n80,20\n", "Korting,Prijs\n35 %,12\n80 %,20\n");
    let twins = twins.trained(FIT, &with_unit("Korting,Prijs,Omzet", " %"));
    twins.agree_or_ask(PREDICT, "--unit Korting=%");
}

#[test]
fn grams_are_not_kilograms() {
    let folder = crate::Folder::with(&[
        ("train.csv", &with_unit("Vikt,Ålder,Dos", " kg")),
        ("new.csv", "Vikt,Ålder\n8500 g,12\n"),
    ]);
    folder.ok("fit train.csv --target Dos --model linear -o m.json");
    folder.fails(1, "predict m.json new.csv", &["row 2, column 1", "\"g\"", "\"kg\""]);
}

#[test]
fn dates_keep_the_order_of_the_training_rows() {
    let training = Table::generate("Fecha,Calor,Ventas", 120, |row, random| {
        let sales = random.between(100.0, 105.0) + if row % 7 >= 5 { 80.0 } else { 0.0 };
        format!("{},{},{sales:.2}", Day::of_2024(row).day_first('/'), random.between(10.0, 30.0))
    });
    // These fall on weekends, and would not if the month came first.
    let real = "Fecha,Calor\n07/01/2024,20\n07/04/2024,20\n";
    let clean = "Fecha,Calor\n2024-01-07,20\n2024-04-07,20\n";
    Twins::new(real, clean).trained(FIT, &training.csv()).agree(PREDICT);
}

#[test]
fn the_training_range_does_not_overrule_the_training_mark_and_blank_records_keep_their_places() {
    let rows: String = (1..40).map(|row| format!("{row},5;{}\n", 2 * row + 1)).collect();
    let folder = crate::Folder::with(&[
        ("train.csv", &format!("x;y\n{rows}")),
        ("grouped.csv", "x\n1.200\n"),
        ("blank.csv", "x,z\n1,a\n,\n\n2,b\n,\n"),
    ]);
    folder.ok("fit train.csv --target y --model linear -o m.json");
    folder.fails(1, "predict m.json grouped.csv", &["row 2, column 1", "--decimal"]);
    let printed = folder.ok("predict m.json blank.csv --copy z").stdout;
    assert_eq!(printed.lines().map(|line| &line[..1]).collect::<String>(), "za,b");
}
