//! A target that is noise cannot be predicted, however its rows or subjects repeat.

use serde_json::Value;

use super::oracle::{Twins, result, score};
use super::{REGRESS, Random, Table, value};
use crate::Folder;

const EVALUATE: &str = "evaluate --target 5 --model knn --baseline trivial";
const SUBJECTS: usize = 40;
const VISITS: usize = 5;

fn coin(random: &mut Random) -> String {
    ["ja", "nee"][random.below(2)].to_owned()
}

fn amount(random: &mut Random) -> String {
    random.between(50.0, 90.0).to_string()
}

/// Sixty rows of noise, each `copies` times in a row.
fn repeated(copies: usize, target: fn(&mut Random) -> String) -> Table {
    let table = Table::generate("a,b,c,d,y", 60, |_, random| {
        let inputs = [(); 4].map(|()| format!("{:.1}", random.between(0.0, 50.0)));
        format!("{},{}", inputs.join(","), target(random))
    });
    table.picked((0..60 * copies).map(|row| row / copies))
}

/// Each subject's visits in a row, alike in their inputs and equal in their target.
fn visits(header: &str, name: fn(usize) -> String, target: fn(&mut Random) -> String) -> Table {
    let (mut traits, mut outcome) = ([0.0; 3], String::new());
    Table::generate(header, SUBJECTS * VISITS, |row, random| {
        if row.is_multiple_of(VISITS) {
            traits = [(); 3].map(|()| random.between(10.0, 60.0));
            outcome = target(random);
        }
        let inputs = traits.map(|usual: f64| format!("{:.2}", usual + random.between(-1.0, 1.0)));
        format!("{},{},{outcome}", name(row / VISITS), inputs.join(","))
    })
}

fn evaluated(table: &Table, command: &str) -> Value {
    result(&Folder::with(&[("t.csv", &table.csv())]), &format!("{command} t.csv"))
}

fn beside_grouped(table: &Table) -> Twins {
    Twins::new(&table.csv(), &table.csv()).with_clean_flags("--group 1")
}

#[test]
fn rows_that_a_join_multiplied_stay_in_one_fold() {
    assert!(score(&evaluated(&repeated(4, amount), EVALUATE), "r2") < 0.3);
}

#[test]
fn copies_with_ids_of_their_own_stay_in_one_fold() {
    let table = repeated(5, coin).shuffled().headed("Bestelnummer,b,c,d,Retour");
    let table = table.respelt(0, |row, _| format!("B-{}", 7000 + row));
    assert!(score(&evaluated(&table, EVALUATE), "accuracy") < 0.75);
}

#[test]
fn copies_written_with_more_decimals_stay_in_one_fold() {
    let padded = |row: usize, cell: &str| format!("{:.*}", 1 + row % 5, value(cell));
    let table = repeated(5, coin).respelt(1, padded).shuffled();
    assert!(score(&evaluated(&table, EVALUATE), "accuracy") < 0.75);
}

#[test]
fn coded_subjects_in_any_order_are_held_out_whole() {
    let table = visits("Proefpersoon,a,b,c,Ziek", |subject| format!("pp{subject:02}"), coin);
    assert!(score(&beside_grouped(&table.shuffled()).agree(EVALUATE), "accuracy") < 0.8);
}

#[test]
fn subjects_in_blocks_are_held_out_whole_in_a_regression() {
    let table = visits("話者,a,b,c,年齢", |subject| format!("話者{}", subject + 1), amount);
    assert!(score(&beside_grouped(&table).agree(EVALUATE), "r2") < 0.3);
}

#[test]
fn numbered_animals_that_take_turns_are_held_out_whole() {
    let ear_tag = |subject: usize| (4100 + subject * 137 % 900).to_string();
    let by_visit = (0..SUBJECTS * VISITS).map(|row| row % SUBJECTS * VISITS + row / SUBJECTS);
    let table = visits("Vache,a,b,c,Boiterie", ear_tag, coin).picked(by_visit);
    let found = beside_grouped(&table).agree_or_ask(EVALUATE, "--group 1");
    assert!(score(&found, "accuracy") < 0.8);
}

#[test]
fn a_flag_turns_grouping_off() {
    let table = visits("Subject ID,a,b,c,y", |subject| format!("S{subject}"), coin).shuffled();
    assert!(score(&evaluated(&table, &format!("{EVALUATE} --group none")), "accuracy") > 0.85);
}

#[test]
fn a_category_with_many_values_is_still_an_input() {
    let table = Table::generate("Quartier,Surface,Loyer", 240, |_, random| {
        let (district, area) = (random.below(12), random.between(20.0, 90.0));
        let rent = 300.0 + 60.0 * district as f64 + 5.0 * area + random.between(-9.0, 9.0);
        format!("Q{district},{area},{rent:.2}")
    });
    assert!(score(&evaluated(&table, REGRESS), "r2") > 0.99);
}

#[test]
fn subjects_inside_the_ids_of_their_recordings_are_held_out_whole() {
    let table = visits("name,a,b,c,status", |subject| format!("phon_S{subject}"), coin);
    let real = table.respelt(0, |row, subject| format!("{subject}_{row}"));
    assert!(score(&evaluated(&real, EVALUATE), "accuracy") < 0.8);
}

#[test]
fn sample_numbers_with_gaps_in_a_file_sorted_by_class_are_asked_about() {
    let rows: String = (0..60)
        .map(|row| {
            format!(
                "{},{}.5,{}\n",
                3 * row + row * row % 3 + row / 7,
                row * 7 % 11,
                ["a", "b"][row / 30]
            )
        })
        .collect();
    let folder = crate::Folder::with(&[("t.csv", &format!("Probe,x,y\n{rows}"))]);
    folder.fails(1, "evaluate t.csv --target y", &["\"Probe\"", "--ignore", "--keep"]);
    folder.ok("evaluate t.csv --target y --model lda --keep Probe");
}
