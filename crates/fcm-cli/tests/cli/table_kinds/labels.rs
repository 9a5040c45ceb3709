//! Labels are merged only where they are one label, and lost only where they are missing.

use super::oracle::{Twins, count, score, scored_rows};
use super::{CLASSIFY, REGRESS, STREAM, Table};

/// Ninety rows in which the category in the first column sets the target.
fn effects(categories: &[&str]) -> Table {
    Table::generate("kind,z,y", 90, |_, random| {
        let kind = random.below(categories.len());
        let y = 20.0 * kind as f64 + random.between(0.0, 2.0);
        format!("{},{},{y:.2}", categories[kind], random.between(10.0, 30.0))
    })
}

fn carelessly(row: usize, label: &str) -> String {
    match row % 7 {
        2 | 5 => label.to_lowercase(),
        3 => label.to_uppercase(),
        _ => label.to_owned(),
    }
}

fn targets(real: &[&str], clean: &[&str]) -> Twins {
    Twins::new(&Table::labelled(real).csv(), &Table::labelled(clean).csv())
}

#[test]
fn yes_and_no_in_any_case_are_two_classes() {
    for labels in [["Yes", "No"], ["Sí", "No"], ["Да", "Нет"]] {
        let clean = Table::labelled(&labels);
        let twins = Twins::new(&clean.respelt(2, carelessly).csv(), &clean.csv());
        assert_eq!(count(&twins.agree(CLASSIFY)["classes"]), 2);
        twins.agree(STREAM);
    }
}

#[test]
fn towns_typed_in_any_case_are_one_category_each() {
    let clean = effects(&["Köln", "München", "Bad Tölz"]);
    Twins::new(&clean.respelt(0, carelessly).csv(), &clean.csv()).agree(REGRESS);
}

#[test]
fn major_and_minor_keys_differ_by_case_alone() {
    let real = effects(&["C", "G", "c", "g"]);
    let twins = Twins::new(&real.csv(), &effects(&["one", "two", "three", "four"]).csv());
    assert!(score(&twins.agree_or_ask(REGRESS, "--case keep"), "r2") > 0.99);
}

#[test]
fn a_flag_merges_labels_that_differ_by_case_alone() {
    let twins = targets(&["Bb", "bb", "Cc"], &["Bb", "Bb", "Cc"]);
    assert_eq!(count(&twins.agree(&format!("{CLASSIFY} --case ignore"))["classes"]), 2);
}

#[test]
fn versions_of_equal_value_are_different_classes() {
    let twins = targets(&["3.1", "3.10", "3.2"], &["a", "b", "c"]);
    let found = twins.agree(&format!("{CLASSIFY} --task classification"));
    assert_eq!(count(&found["classes"]), 3);
}

#[test]
fn codes_that_differ_by_a_leading_zero_are_different_categories() {
    let real = effects(&["012", "12", "0012", "120"]);
    let twins = Twins::new(&real.csv(), &effects(&["a", "b", "c", "d"]).csv());
    assert!(score(&twins.agree(&format!("{REGRESS} --categorical 1")), "r2") > 0.99);
}

#[test]
fn namibia_is_a_country() {
    let twins = targets(&["BW", "NA", "ZA", "ZM"], &["BW", "NB", "ZA", "ZM"]);
    assert_eq!(scored_rows(&twins.agree_or_ask(CLASSIFY, "--not-missing NA")), 90);
    twins.agree_or_ask(STREAM, "--not-missing NA");
}

#[test]
fn none_is_a_grade_of_damage() {
    let twins = targets(&["None", "Mild", "Severe"], &["Nothing", "Mild", "Severe"]);
    assert_eq!(scored_rows(&twins.agree(CLASSIFY)), 90);
}

#[test]
fn na_among_words_is_missing_as_r_writes_it() {
    let table = Table::labelled(&["healthy", "infected"]).with_cells(1, &[4, 50], "NA");
    let [real, clean] = ["NA", ""].map(|text| table.with_cells(2, &[9, 33, 70], text).csv());
    assert_eq!(scored_rows(&Twins::new(&real, &clean).agree_or_ask(CLASSIFY, "--missing NA")), 87);
}
