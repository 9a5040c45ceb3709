//! `fit`, `predict`, `evaluate` and `cluster` on whole series.

use std::fs;

use fcm_tasks::Registry;
use fcm_tasks::registry::Kind;
use serde_json::{Value, json};

use crate::Folder;

const BOATS: &str = include_str!("../../examples/boats.csv");
const FIT: &str = "--series Trip --target Boat --param concepts=[3,5]";
const WAVES: &str = "# Two kinds of wave\n@problemName waves\n@univariate true\n@classLabel true slow fast\n@data\n\
    0,1,2,3,2,1,0,1,2:slow\n0,3,0,3,0,3,0:fast\n3,2,1,0,1,2,3,?,1,0,1:slow\n3,0,3,0,3,0:fast\n";

/// The example with each row's cells changed. The header is row 0.
fn boats(change: impl Fn(usize, &mut Vec<String>)) -> String {
    let line = |(row, line): (usize, &str)| {
        let mut cells = line.split(',').map(String::from).collect();
        change(row, &mut cells);
        cells.join(",") + "\n"
    };
    BOATS.lines().enumerate().map(line).collect()
}

fn fitted() -> Folder {
    let folder = Folder::with(&[("boats.csv", BOATS)]);
    folder.ok(&format!("fit boats.csv {FIT} -o m.json"));
    folder
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn every_entry_is_saved_alike_on_any_threads_and_predicts_its_training_series() {
    let (folder, registry) = (Folder::with(&[("w.ts", WAVES)]), Registry::built_in());
    let entries: Vec<_> =
        registry.listings().filter(|entry| entry.kinds() == [Kind::Series]).collect();
    assert!(!entries.is_empty());
    for name in entries.iter().map(|entry| entry.name()) {
        let notes = folder
            .ok(&format!("fit w.ts --target class --model {name} -o a.json --threads 1"))
            .stderr;
        folder.ok(&format!("fit w.ts --target class --model {name} -o b.json --threads 3"));
        assert_eq!(folder.read("a.json"), folder.read("b.json"), "{name}");
        assert_eq!(notes.contains("holds training rows"), name == "nearest-series");
        let expected = "series,prediction\n1,slow\n2,fast\n3,slow\n4,fast\n";
        assert_eq!(folder.ok("predict a.json w.ts").stdout, expected, "{name}");

        let mut file: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
        file["content"]["model"]["state"]["classes"] = json!(3);
        fs::write(folder.path("a.json"), file.to_string()).unwrap();
        folder.fails(1, "predict a.json w.ts", &["damaged"]);
    }
}

#[test]
fn rows_in_any_order_and_under_any_heading_of_the_time_give_the_same_classes() {
    let folder = fitted();
    let expected = folder.ok("predict m.json boats.csv").stdout;
    assert!(!folder.read("m.json").contains("T01"));
    let renamed =
        boats(|row, cells| cells[2] = if row == 0 { "Frame".into() } else { cells[2].clone() });
    let mut lines: Vec<_> = renamed.lines().collect();
    lines[1..].sort_by_key(|line| line.rsplit(',').next());
    fs::write(folder.path("mixed.csv"), lines.join("\n")).unwrap();
    let found = folder.ok("predict m.json mixed.csv --time Frame").stdout;
    assert_eq!(sorted_lines(&found), sorted_lines(&expected));
    let trained = folder.json(&format!("fit mixed.csv {FIT} -o other.json"));
    assert_eq!(trained["columns"], json!(["Surge", "Roll"]));
    let found = folder.ok("predict other.json mixed.csv").stdout;
    assert_eq!(sorted_lines(&found), sorted_lines(&expected));
}

#[test]
fn what_describes_a_series_or_counts_the_rows_is_no_variable() {
    let table = boats(|row, cells| match row {
        0 => cells.extend(["Code", "n", "Date"].map(String::from)),
        _ => cells.extend([cells[1].len().to_string(), row.to_string(), "2024-05-17".into()]),
    });
    let folder = Folder::with(&[("t.csv", &table)]);
    let found = folder.json("cluster t.csv --series Trip --concepts 3");
    assert_eq!(found["columns"], json!(["Surge", "Roll"]));
    let found = folder.json("cluster t.csv --series Trip --concepts 3 --keep Code");
    assert_eq!(found["columns"], json!(["Surge", "Roll", "Code"]));
}

#[test]
fn a_short_series_keeps_its_row_and_a_lone_one_needs_no_name() {
    let folder = fitted();
    let first: Vec<_> = BOATS.lines().take(25).collect();
    let class = first[1].split(',').nth(1).unwrap();
    let table = format!("{}\nstub,,0,0.1,0.2\n{}\n", first[0], first[1..].join("\n"));
    fs::write(folder.path("new.csv"), table).unwrap();
    let found = folder.ok("predict m.json new.csv");
    assert_eq!(found.stdout, format!("Trip,prediction\nstub,\nT01,{class}\n"));
    assert!(found.stderr.contains("no map") && found.stderr.contains("stub"));
    let lone: Vec<_> = first.iter().map(|line| line.splitn(3, ',').last().unwrap()).collect();
    fs::write(folder.path("lone.csv"), lone.join("\n")).unwrap();
    folder.fails(1, "predict m.json lone.csv", &["Trip"]);
    assert_eq!(
        folder.ok("predict m.json lone.csv --series none").stdout,
        format!("prediction\n{class}\n")
    );
}

#[test]
fn held_out_series_are_unseen_so_that_arbitrary_classes_score_by_chance() {
    let table = boats(|row, cells| {
        let trip: usize = cells[0][1..].parse().unwrap_or(0);
        cells.push(if row == 0 { "Crew".into() } else { format!("crew {}", trip % 4) });
    });
    let folder = Folder::with(&[("t.csv", &table)]);
    let flags = "--series Trip --target Crew --model nearest-map --param concepts=[3]";
    let found = folder.json(&format!("evaluate t.csv {flags}"));
    let names: Vec<_> =
        found["scores"].as_array().unwrap().iter().map(|score| &score["model"]).collect();
    assert_eq!(names, ["nearest-map", "nearest-series", "majority"]);
    assert!(found["scores"][0]["accuracy"].as_f64().unwrap() < 0.6);
    let on_itself = folder.json(&format!("evaluate t.csv {flags} --test t.csv"));
    assert_eq!(on_itself["scores"][0]["accuracy"], 1.0);
    let by_subject = folder.json(&format!("evaluate t.csv {FIT} --group Crew"));
    assert_eq!(by_subject["split"], "grouped");
    folder.fails(
        1,
        &format!("evaluate t.csv {FIT} --group Boat"),
        &["too few series, or subjects"],
    );
}

#[test]
fn a_class_that_only_the_test_series_have_counts_as_missed() {
    let test = "@classLabel true FAST flat\n@data\n0,3,0,3,0:FAST\n1,1,1,1:flat\n";
    let folder = Folder::with(&[("w.ts", WAVES), ("test.ts", test)]);
    let found = folder.json("evaluate w.ts --target class --test test.ts");
    assert_eq!(found["classes"], json!(["fast", "slow", "flat"]));
    assert_eq!(found["scores"][0]["accuracy"], 0.5);
}

#[test]
fn clusters_never_see_the_classes_that_they_are_compared_with() {
    let folder = Folder::with(&[("boats.csv", BOATS)]);
    let command = "cluster boats.csv --series Trip --clusters 3 --concepts 3,5";
    let (blind, compared) =
        (folder.json(command), folder.json(&format!("{command} --target Boat")));
    assert_eq!(blind["series"], compared["series"]);
    let index = |key: &str| compared["agreement"][key].as_f64().unwrap();
    assert!(index("by_maps") > 0.8 && index("by_values") < 0.4, "{}", compared["agreement"]);
}

#[test]
fn a_table_whose_series_are_in_doubt_is_refused_with_the_cause() {
    let cases = [
        ("Trip,Boat,x\na,p,1\na,q,5\na,p,2\n", "\"q\" here and \"p\" in row 2"),
        ("Trip,Boat,x\na,p,1\n,p,5\na,p,2\n", "names no series"),
        ("Trip,Boat,Step,x\na,p,1,1\na,p,2,5\na,p,2,2\n", "also in row 3"),
        ("Trip,Boat,x\na,p,1\na,p,5\nb,q,2\nb,q,7\na,p,3\na,p,9\n", "came before"),
        ("Trip,Boat,x\na,p,1\na,p,5\nb,q,2\nb,q,7\n", "three complete rows"),
        ("Trip,Boat,x\na,p,1\na,p,5\na,p,2\nb,p,2\nb,p,7\nb,p,4\n", "nothing to tell apart"),
    ];
    for (table, cause) in cases {
        Folder::with(&[("t.csv", table)]).fails(1, &format!("fit t.csv {FIT} -o m.json"), &[cause]);
    }
}

#[test]
fn a_damaged_ts_file_is_refused_with_its_line() {
    let cases = [
        (":fast\n3,2", ":quick\n3,2", "line 7: \"quick\" is none of the classes"),
        ("\n3,0,3,0,3,0:fast\n", "\n3,0,3", "line 9: this series has no label"),
        ("0,3,0,3,0,3,0:", "0,3,0:3,0,3:", "line 7: expected 1 dimensions, found 2"),
        ("0,1,2,3,2", "0,1,x,3,2", "line 6: expected a number"),
        ("@data", "@seriesLength 9\n@data", "line 8: expected 9 values"),
        ("@data", "@timeStamps true\n@data", "time stamps"),
    ];
    for (old, new, cause) in cases {
        Folder::with(&[("w.ts", &WAVES.replace(old, new))]).fails(1, "cluster w.ts", &[cause]);
    }
}

#[test]
fn flags_that_do_not_fit_whole_series_are_refused() {
    let folder = fitted();
    for (command, part) in [
        (format!("evaluate boats.csv {FIT} --tune"), "--tune"),
        (format!("evaluate boats.csv {FIT} --model tree"), "takes a classifier of series"),
        (format!("evaluate boats.csv {FIT} --oversample"), "--oversample cannot go"),
        (format!("evaluate boats.csv {FIT} --ignore Trip"), "two uses"),
        ("evaluate boats.csv --target Boat --model class-maps".into(), "--series COLUMN"),
        ("cluster boats.csv --series Trip --clusters 0".into(), "clusters is 0"),
        ("predict m.json boats.csv --threshold 0.5".into(), "--threshold"),
    ] {
        folder.fails(2, &command, &[part]);
    }
    folder.fails(1, "explain m.json", &["whole series"]);
}
