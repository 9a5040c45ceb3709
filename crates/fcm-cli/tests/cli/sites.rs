//! `fcm share`, `key`, `deal` and `federate`, and `fcm learn` on what they make.

use std::fmt::Write;
use std::fs;

use fcm_learn::Setup;
use fcm_learn::synthetic::{Sampling, map_with_causes, sample};
use serde_json::Value;

use crate::Folder;

const RANGES: &str = "concept,low,high\nAge,0,100\nBmi,0,100\nCrp,0,100\n";
const HEADER: &str = "patient,visit,Age,Bmi,Crp\n";
const EXACT: &str = "--penalty 0.01 --no-prune";

/// Four visits of each patient, without the header.
fn visits(patients: usize, seed: u64) -> String {
    let sampling = Sampling { runs: patients, steps: 3, noise: 0.02, seed };
    let (series, mut text) = (
        sample(&map_with_causes(3, 1, 1).unwrap(), &Setup::default().settings, sampling).unwrap(),
        String::new(),
    );
    for (at, row) in series.rows().enumerate() {
        let [age, bmi, crp] = [0, 1, 2].map(|column| 100.0 * row[column].clamp(0.0, 0.95));
        writeln!(text, "P{seed}-{},{},{age:.9},{bmi:.9},{crp:.9}", at / 4, at % 4 + 1).unwrap();
    }
    text
}

fn clinics() -> Folder {
    let [a, b, c] = [1, 2, 3].map(|seed| visits(60, seed));
    let tables = [&a, &b, &c, &format!("{a}{b}{c}")].map(|rows| format!("{HEADER}{rows}"));
    Folder::with(&[
        ("ranges.csv", RANGES),
        ("a.csv", &tables[0]),
        ("b.csv", &tables[1]),
        ("c.csv", &tables[2]),
        ("all.csv", &tables[3]),
    ])
}

#[track_caller]
fn assert_same_edges(found: &Value, expected: &Value, tolerance: f64) {
    let [found, expected] = [found, expected].map(|result| result["edges"].as_array().unwrap());
    assert!(found.len() == expected.len() && !found.is_empty());
    for edge in found {
        let other = expected
            .iter()
            .find(|other| ["from", "to", "lag"].iter().all(|key| other[key] == edge[key]))
            .unwrap();
        assert!(
            (edge["weight"].as_f64().unwrap() - other["weight"].as_f64().unwrap()).abs()
                <= tolerance,
            "{edge} and {other}"
        );
    }
}

#[test]
fn summaries_give_the_pooled_map_on_their_own_terms_and_under_bounds() {
    let folder = clinics();
    for form in ["", "--order 2 --activation tanh --lambda 2"] {
        for site in ["a", "b", "c"] {
            let told = folder
                .ok(&format!("share {site}.csv --ranges ranges.csv -o {site}.json {form}"))
                .stdout;
            assert!(
                told.contains("It hides:")
                    && told.contains("It does not hide:")
                    && !folder.read(&format!("{site}.json")).contains("P1-")
            );
        }
        let flags = format!("{EXACT} --edge 'Age->Crp=0' --max-weight 0.5");
        let pooled = folder.json(&format!("learn all.csv --ranges ranges.csv {form} {flags}"));
        assert_same_edges(
            &folder.json(&format!("learn a.json b.json c.json {flags} -o joint.json")),
            &pooled,
            1e-10,
        );
        folder.simulate("joint.json --clamp Age=70");
    }
    folder.fails(1, "learn a.json b.json --order 3", &["agreed on order 2"]);
    folder.fails(1, "learn a.json b.json --method pso", &["this needs the rows"]);
    folder.fails(1, "learn a.json b.json a.json", &["a.json is a.json again"]);
    folder.fails(1, "learn a.json joint.json", &["joint.json", "\"summary\" is needed"]);
    folder.fails(1, "share a.csv --ranges ranges.csv -o joint.json", &["this holds a map"]);
    fs::write(folder.path("b.json"), &folder.read("b.json")[..900]).unwrap();
    folder.fails(1, "learn a.json b.json", &["b.json", "damaged or cut off"]);
}

#[test]
fn a_table_that_does_not_suit_the_ranges_or_is_too_small_writes_nothing() {
    let folder = clinics();
    let cases = [
        ("Age,0,100\nBmi,0,100", "there is no range for \"Crp\""),
        ("Age,0,100\nBmi,0,100\nCrp,0,100\nLdl,0,9", "the ranges name \"Ldl\""),
        ("Age,0,100\nBmi,0,1\nCrp,0,100", "far outside its range of 0 to 1"),
        ("Age,0,100\nBmi,100,0\nCrp,0,100", "row 3 gives \"Bmi\" the range 100 to 0"),
        ("Age,0,100\nBmi,0,\nCrp,0,100", "row 3 must hold"),
        ("Age,0,100\nBmi,0,100\nCrp,0,100\nage,0,90", "\"age\""),
    ];
    for (rows, message) in cases {
        fs::write(folder.path("other.csv"), format!("concept,low,high\n{rows}\n")).unwrap();
        folder.fails(1, "share a.csv --ranges other.csv -o out.json", &[message]);
    }
    fs::write(folder.path("few.csv"), format!("{HEADER}{}", visits(5, 1))).unwrap();
    folder.fails(
        1,
        "share few.csv --ranges ranges.csv -o out.json",
        &["would give them away", "--epsilon"],
    );
    folder.fails(2, "share a.csv --ranges ranges.csv -o out.json --epsilon 0", &["epsilon"]);
    folder.fails(
        1,
        "share a.csv b.csv ./a.csv --ranges ranges.csv -o out.json",
        &["a.csv", "twice"],
    );
    assert!(!folder.path("out.json").exists());

    fs::write(
        folder.path("other.csv"),
        "Agreed in May\n\nMAX;Unit;Concept;Min\n100,0;mg;crp;0\n100;years;AGE;-0\n100;;Bmi;0,0\n",
    )
    .unwrap();
    folder.ok("share a.csv --ranges ranges.csv -o a.json");
    folder.ok("share b.csv --ranges other.csv -o b.json");
    assert_eq!(folder.json("learn a.json b.json")["steps"], 360);
}

#[test]
fn masked_summaries_give_the_plain_map_and_keys_are_safe() {
    let folder = clinics();
    let masked = |site: &str| {
        format!(
            "share {site}.csv --ranges ranges.csv --key {site}.key --peer a.pub b.pub c.pub --round may -o {site}.masked"
        )
    };
    ["a", "b", "c"].iter().for_each(|site| _ = folder.ok(&format!("key {site}")));
    for site in ["a", "b", "c"] {
        assert!(folder.ok(&masked(site)).stdout.contains("has not been audited"));
        folder.ok(&format!("share {site}.csv --ranges ranges.csv -o {site}.json"));
    }
    assert_same_edges(
        &folder.json(&format!("learn a.masked b.masked c.masked {EXACT}")),
        &folder.json(&format!("learn a.json b.json c.json {EXACT}")),
        0.0,
    );
    folder.fails(1, "learn a.masked c.masked", &["the part of \"b\" is missing"]);
    folder.fails(1, "learn a.masked b.masked c.json", &["c.json", "it is not masked"]);
    folder.fails(1, &masked("a").replace("may", "june"), &["a.masked", "earlier round", "--force"]);
    folder.fails(
        1,
        &masked("a").replace("a.masked", "again.masked"),
        &["the round \"may\"", "--round"],
    );
    folder.fails(1, "key a", &["a.key", "exists"]);
    folder.fails(1, "share a.csv --ranges ranges.csv -o b.key", &["this holds a key"]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(folder.path("a.key")).unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn noise_ignores_the_seed_and_a_person_is_counted_once_across_runs_and_files() {
    let folder = clinics();
    let private = |tables: &str, output: &str| {
        folder.json(&format!("share {tables} --ranges ranges.csv --epsilon 1 --seed 7 -o {output}"))
    };
    assert_eq!(private("a.csv", "first.json"), private("a.csv", "second.json"));
    assert_ne!(folder.read("first.json"), folder.read("second.json"));
    assert!(
        folder
            .ok("share a.csv --ranges ranges.csv --epsilon 1 -q -o first.json")
            .stdout
            .contains("Too few people")
    );
    assert!(folder.ok("learn first.json -q").stdout.contains("too few people"));
    assert_eq!(private("a.csv b.csv all.csv", "out.json")["privacy"]["people"], 180);

    let stays: String = (0..2)
        .flat_map(|stay| Vec::from_iter(visits(60, 1).lines().map(|row| format!("{stay},{row}\n"))))
        .collect();
    fs::write(folder.path("stays.csv"), format!("stay,{HEADER}{stays}")).unwrap();
    folder.fails(
        1,
        "share stays.csv --ranges ranges.csv --run stay --run patient --epsilon 1 -o out.json",
        &["unclear whose rows", "--person"],
    );
    let told = private("stays.csv --run stay --person patient", "out.json");
    assert_eq!((&told["runs"], &told["privacy"]["people"]), (&120.into(), &60.into()));

    let sessions = visits(60, 1)
        .lines()
        .enumerate()
        .fold(String::new(), |text, (at, row)| format!("{text}who {},{row}\n", at / 8));
    fs::write(folder.path("sessions.csv"), format!("called,{HEADER}{sessions}")).unwrap();
    fs::write(folder.path("nameless.csv"), "Age,Bmi,Crp\n50,20,3\n51,24,9\n53,21,4\n").unwrap();
    let refused = |tables: &str, words: &[&str]| {
        folder.fails(
            1,
            &format!("share {tables} --ranges ranges.csv --epsilon 1 -o out.json"),
            words,
        );
    };
    refused("sessions.csv --run patient", &["\"called\" may name the people", "--person"]);
    refused("a.csv nameless.csv", &["others do not"]);
    let told = private("sessions.csv --run patient --person called", "out.json");
    assert_eq!(told["privacy"]["people"], 30);
}

#[test]
fn a_long_table_is_summed_in_pieces_as_it_would_be_whole() {
    let (folder, rows) = (Folder::with(&[("ranges.csv", RANGES)]), visits(34_000, 1));
    let learned = |text: String, flags: &str| {
        fs::write(folder.path("long.csv"), text).unwrap();
        let notes =
            folder.ok(&format!("share long.csv --ranges ranges.csv -o long.json {flags}")).stderr;
        (
            folder.json(&format!("learn long.json {EXACT}")),
            notes.split_once("read whole").map(|(_, why)| why.to_owned()),
        )
    };
    let (streamed, why) = learned(format!("{HEADER}{rows}"), "");
    assert_eq!(why, None);
    assert_same_edges(
        &streamed,
        &folder
            .json(&format!("learn long.csv --ranges ranges.csv --resamples 0 --holdout 0 {EXACT}")),
        1e-10,
    );

    // As a German spreadsheet saves it, with dates.
    let german = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        format!(
            "\"{}\";2{}.03.2026;{}\r\n",
            cells[0],
            cells[1],
            cells[2..].join(";").replace('.', ",")
        )
    };
    let (found, why) = learned(
        format!(
            "Export\r\n\r\n{}{}",
            HEADER.replace(',', ";").replace("visit", "date"),
            rows.lines().map(german).collect::<String>()
        ),
        "",
    );
    assert_eq!(why, None);
    assert_same_edges(&found, &streamed, 1e-12);

    // Past the first rows, a patient's last visit comes late.
    let mut lines: Vec<_> = rows.lines().collect();
    let late = lines.remove(130_003);
    let (found, why) = learned(format!("{HEADER}{}\n{late}", lines.join("\n")), "--time visit");
    assert!(why.unwrap().contains("row 136001 goes back to an earlier run"));
    assert_same_edges(&found, &streamed, 1e-12);
    let told =
        folder.json("share long.csv --time visit --ranges ranges.csv --epsilon 1 -o long.json");
    assert_eq!(told["privacy"]["people"], 34_000);
}

#[test]
fn sites_with_different_columns_get_the_pooled_map_whatever_the_order_of_their_patients() {
    let (folder, rows) = (clinics(), visits(60, 1));
    let cut = |kept: &[usize], row: &str| {
        Vec::from_iter(kept.iter().map(|&at| row.trim().split(',').nth(at).unwrap())).join(",")
            + "\n"
    };
    let table = |kept: &[usize], rows: Vec<&str>| {
        [HEADER].into_iter().chain(rows).map(|row| cut(kept, row)).collect::<String>()
    };
    let files = [
        ("lab.csv", "concept,low,high\nCrp,0,100\n".to_owned()),
        ("ward.csv", "concept,low,high\nAge,0,100\nBmi,0,100\n".to_owned()),
        ("lab-rows.csv", table(&[0, 1, 4], rows.lines().rev().collect())),
        ("ward-rows.csv", table(&[0, 1, 2, 3], rows.lines().collect())),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
    folder.ok("deal lab.csv ward.csv --steps 180");
    for turn in ["-o SITE.columns", "--peer lab.columns ward.columns -o SITE.json"] {
        for site in ["lab", "ward"] {
            folder.ok(&format!("share SITE-rows.csv --time visit --key SITE.pad {turn}")
                .replace("SITE", site));
        }
    }
    assert_same_edges(
        &folder.json(&format!("learn lab.json ward.json {EXACT}")),
        &folder.json(&format!("learn a.csv --ranges ranges.csv {EXACT}")),
        1e-10,
    );
    fs::write(folder.path("lab-rows.csv"), folder.read("lab-rows.csv").replace("P1-", "R1-"))
        .unwrap();
    folder.fails(
        1,
        "share lab-rows.csv --time visit --key lab.pad --peer ward.columns -o again.json",
        &["ward.columns", "the names of the runs differ"],
    );
    folder.fails(1, "deal lab.csv ward.csv --steps 180", &["lab.pad", "exists"]);
    folder.fails(1, "deal ranges.csv other.csv --steps 180", &["other.csv"]);
}

#[test]
fn maps_of_differing_concepts_are_federated_and_what_no_site_knows_stays_unknown() {
    let folder = clinics();
    folder.ok("learn a.csv --ranges ranges.csv --ignore Age -o a.json");
    folder.ok("learn b.csv --ranges ranges.csv --ignore Crp --method lbfgs -o b.json");
    let joint = folder.json("federate a.json b.json -o joint.json");
    assert_eq!(joint["unknown"], serde_json::json!([["Crp", "Age"], ["Age", "Crp"]]));
    assert!(folder.read("joint.json").contains("Age -> Crp"));
    folder.ok("learn b.csv --ranges ranges.csv --ignore Crp --method pso --evaluations 300 --from joint.json --from b.json -o next.json");
    folder.ok("federate a.json next.json --unknown-within 1 --weight a=2 -o ranges.json");
    folder.ok("simulate ranges.json --clamp Age=70");

    folder.ok("learn c.csv -o own.json");
    folder.fails(1, "federate a.json own.json", &["own.json", "another range", "--ranges"]);
    folder.fails(1, "federate a.json b.json ./a.json", &["again"]);
    folder.fails(1, "federate a.json b.json --by median", &["at least 3 sites"]);
}
