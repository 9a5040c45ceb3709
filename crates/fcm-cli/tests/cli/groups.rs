//! Groups of people, tables for each person, and scores against a reference.

use serde_json::json;

use crate::{Folder, assert_close};

const PANEL: &str = "map,group,from,to,weight
P1,Growers,Rain,Harvest,0.8
P2,Growers,Rain,Harvest,0.6
P3,Growers,Rain,Harvest,0.7
P4,Officials,Rain,Harvest,-0.4
P4,Officials,Subsidy,Harvest,0.5
";
const SCENARIOS: &str = "name,Rain,Subsidy\nWet,1,\nPaid,,1\n";

fn folder() -> Folder {
    Folder::with(&[("m.csv", PANEL), ("s.csv", SCENARIOS)])
}

fn with_people(people: &str) -> Folder {
    Folder::with(&[("m.csv", PANEL), ("p.csv", people)])
}

#[test]
fn groups_stand_side_by_side_and_a_group_of_one_gets_no_test() {
    let folder = folder();
    let found = folder.json("compare m.csv --by Group --scenarios s.csv");
    let edge = &found["edges"][0];
    assert_eq!(
        json!([found["groups"], found["p"], edge["from"], edge["to"], edge["p"]]),
        json!([["Growers", "Officials"], null, "Rain", "Harvest", null])
    );
    assert_close(&edge["means"], &json!([0.7, -0.4]), 1e-12);
    let paid = &found["runs"][1]["changes"][1]["means"];
    assert!(
        paid[0].is_null()
            && paid[1]
                == folder.simulate("m.csv --sheet P4 --clamp Subsidy=1")["runs"][0]["change"][1]
    );
    assert!(
        folder
            .ok("compare m.csv --by group")
            .stdout
            .contains("A group of one gets no test: Officials")
    );
    folder.fails(2, "compare m.csv", &["--by COLUMN"]);
    folder.fails(1, "compare m.csv --by sector", &["no column \"sector\""]);
    folder.fails(1, "compare m.csv --by group --only Growers", &["one group"]);
}

#[test]
fn groups_can_count_equally_or_alone() {
    let folder = folder();
    for (flags, weight) in [
        ("", 0.425),
        ("--equal-groups", 0.15),
        ("--only growers", 0.7),
        ("--equal-groups --weight P1=4", 0.175),
    ] {
        let found = folder.json(&format!("describe m.csv --by group --table edges {flags}"));
        assert_close(&json!([found[0]["weight"]]), &json!([weight]), 1e-12);
    }
    folder.fails(2, "aggregate m.csv --equal-groups -o o.csv", &["--by"]);
    folder.fails(1, "describe m.csv --by group --only Grocers", &["Grocers", "Growers"]);
}

#[test]
fn a_table_of_people_is_read_as_they_type_it() {
    for (people, flags) in [
        ("who,sector\nP1,Growers\nP2,Growers\nP3,Growers\nP4,Officials\n", ""),
        ("p4,Officials\nP1,Growers\nP2,growers \nP3.csv,GROWERS\n", ""),
        (
            "Our panel\n\nSector;Age;Code\nGrowers;4,5;P1\nGrowers;3;P2\n;;\nGrowers;5;P3\nOfficials;6;P4\n",
            "--by sector",
        ),
        (
            "map,g\nP0,Growers\nP1,Growers\nP2,Growers\nP3,Growers\nP4,Officials\n",
            "--skip-unmapped",
        ),
    ] {
        let found = with_people(people).json(&format!("compare m.csv --people p.csv {flags}"));
        assert_eq!(
            json!([found["groups"], found["sizes"]]),
            json!([["Growers", "Officials"], [3, 1]]),
            "{people}"
        );
    }
}

#[test]
fn whoever_is_in_no_group_or_has_no_map_is_named() {
    for (people, parts) in [
        ("map,g\nP1,A\nP2,A\nP3,NA\n", &["p.csv", "no group: \"P3\"; \"P4\""][..]),
        ("map,g\nP1,A\nP2,A\nP3,B\nP4,B\nP5,B\n", &["no map: \"P5\"", "--skip-unmapped"]),
        ("P9,A\nP1,A\nP2,A\nP3,B\n", &["\"P4\"", "\"P9\""]),
        ("map,g\nP1,A\nP2,A\nP3,B\nP4,B\np1,B\n", &["\"p1\" is in two groups"]),
        (
            "map,g\nP1,Growers\nP2,Grower\nP3,Growers\nP4,B\n",
            &["\"P2\" is alone in the group \"Grower\""],
        ),
        ("map,g,h\nP1,A,x\n", &["\"g\", \"h\"", "--by"]),
        ("map,g\nAnn,A\n", &["no column holds the maps' names"]),
    ] {
        with_people(people).fails(1, "compare m.csv --people p.csv", parts);
    }
    let changed = |from, to| Folder::with(&[("m.csv", &PANEL.replacen(from, to, 1))]);
    changed("P2,Growers", "P2,").fails(1, "compare m.csv --by group", &["no group: \"P2\""]);
    changed("P4,Officials", "P4,Growers").fails(
        1,
        "compare m.csv --by group",
        &["row 6", "\"P4\" is in two groups"],
    );
    changed("P4,Officials,Sub", "P4,,Sub").ok("compare m.csv --by group");
}

#[test]
fn each_map_runs_the_scenarios_that_it_has() {
    let folder = folder();
    let runs = &folder.simulate("m.csv --each --scenarios s.csv")["runs"];
    for (at, person) in ["P1", "P2", "P3", "P4"].into_iter().enumerate() {
        assert_eq!(
            runs[at]["change"][1],
            folder.simulate(&format!("m.csv --sheet {person} --clamp Rain=1"))["runs"][0]["change"]
                [1]
        );
    }
    let alone = &folder.simulate("m.csv --sheet P1 --scenarios s.csv")["runs"];
    assert_eq!(*alone, json!([runs[0], runs[4]]));
    assert_eq!(
        json!([alone[1]["outcome"], alone[1]["lacks"], alone[1]["change"]]),
        json!(["not-in-map", ["Subsidy"], [null, null, null]])
    );
    let both = folder
        .ok("simulate m.csv --by group --clamp Rain=1 --clamp Subsidy=1 --format csv --plot c.svg")
        .stdout;
    assert!(
        both.contains("P1,Growers,\"Rain = 1, Subsidy = 1\",fixed-point,Subsidy,0.5,0.07"),
        "{both}"
    );
    folder.fails(1, "simulate m.csv --sheet P1 --clamp Subsidies=1", &["Subsidies"]);
    folder.fails(2, "simulate m.csv --each --clamp Rain=1 --trajectory", &["one map"]);
}

#[test]
fn tables_have_a_row_for_each_person_concept_and_edge() {
    let table = |name| {
        folder().ok(&format!("describe m.csv --by group --table {name} --format csv")).stdout
    };
    assert!(table("maps").contains("\nP4,Officials,3,2,0,2,1,0,0,"));
    assert!(table("centralities").contains("\nP4,Officials,Harvest,receiver,0.9,0.0,0.9,"));
    assert_eq!(
        table("concepts"),
        "concept,maps,share,Growers maps,Officials maps\nRain,4,1.0,3,1\nHarvest,4,1.0,3,1\nSubsidy,1,0.25,0,1\n"
    );
    assert!(table("edges").contains(",3,1,-0.4,0.8,4,1.0,3,1\n"));
    assert!(table("accumulation").starts_with("maps,concepts,edges\n1,2.25,1.25\n2,2.5,1.5\n"));
}

#[test]
fn maps_are_scored_against_a_reference() {
    let folder = Folder::with(&[
        ("m.csv", PANEL),
        ("r.csv", "from,to,weight\nrain,harvest,0.5\nPests,Harvest,-0.5\n"),
        ("x.csv", crate::A_CAUSES_B),
    ]);
    let scores = &folder.json("compare m.csv --by group --reference r.csv --plot r.svg")["scores"];
    let counts = |at: usize| {
        json!(
            ["name", "correct", "wrong_sign", "missing", "extra", "net"]
                .map(|key| &scores[at][key])
        )
    };
    assert_eq!(
        [counts(1), counts(6)],
        [json!(["Growers", 1, 0, 1, 0, 0.0]), json!(["P4", 0, 1, 1, 1, -3.0])]
    );
    assert_close(
        &json!([scores[3]["similarity"], scores[3]["weight_error"], scores[3]["recall"]]),
        &json!([0.5_f64.sqrt(), 0.4, 0.5]),
        1e-12,
    );
    folder.fails(1, "compare m.csv --reference x.csv", &["x.csv", "none of the maps' concepts"]);
    folder.fails(1, "compare r.csv --reference m.csv", &["--reference-sheet"]);
}

#[test]
fn groups_names_stay_text_in_every_output() {
    let folder = Folder::with(&[(
        "m.csv",
        &PANEL.replace("Growers", "<script>").replace("Officials", "=1+1").replace("P1", "<b>"),
    )]);
    for chart in ["edges", "results", "maps", "people"] {
        let csv = folder
            .ok(&format!(
                "compare m.csv --by group --clamp Rain=1 --format csv --plot c.svg --chart {chart}"
            ))
            .stdout;
        let svg = folder.read("c.svg");
        assert!(csv.contains(",'=1+1,") && svg.contains("&lt;script") && !svg.contains("<b>"));
        roxmltree::Document::parse(&svg).unwrap();
    }
}

#[test]
fn a_table_of_synonyms_can_mark_opposites() {
    let maps = "map,from,to,weight\nAnn,Forest,Water,0.6\nBo,Logging,Water,-0.8\n";
    for (table, flags) in [
        ("concept,group,sign\nLogging,Forest,-\n", ""),
        ("original;final;Opposite?\nLogging;Forest;yes\nForest;Forest;\n", ""),
        ("name,synonym,opposite\nForest,Woods,Logging\n", ""),
        ("original,final,reverse sign\nLogging,Forest,1\n", ""),
        ("original,final,multiplier\nLogging,Forest,-1\nForest,Forest,1\n", ""),
        ("Forest,Logging\n", "--opposite logging"),
    ] {
        let found = Folder::with(&[("m.csv", maps), ("t.csv", table)])
            .json(&format!("describe m.csv --synonyms t.csv --table edges {flags}"));
        assert_eq!(
            json!([found[0]["from"], found[0]["weight"]]),
            json!(["Forest", 0.7]),
            "{table}"
        );
    }
    Folder::with(&[("m.csv", maps), ("t.csv", "concept,group,sign\nLogging,Forest,maybe\n")])
        .fails(1, "describe m.csv --groups t.csv", &["row 2", "maybe"]);
}

#[test]
fn ticks_beside_synonyms_are_not_passed_over() {
    let folder =
        Folder::with(&[("m.csv", PANEL), ("t.csv", "original,final,negate\nSubsidy,Rain,TRUE\n")]);
    folder.fails(1, "describe m.csv --groups t.csv", &["\"negate\" could mark opposites"]);
}

#[test]
fn where_only_those_who_drew_an_edge_count_a_group_can_have_no_weight() {
    let found = Folder::with(&[("m.csv", &format!("{PANEL}P5,Officials,Rain,Harvest,-0.2\n"))])
        .json("compare m.csv --by group --absent skip");
    assert_eq!(
        json!([found["edges"][1]["means"], found["edges"][1]["p"]]),
        json!([[null, 0.5], null])
    );
    assert!(found["edges"][0]["p"].is_number());
}
