use serde_json::json;

use crate::Folder;

const FARM: &str = "from,to,weight\nRain: spring,Pests and weeds,0.9\nRain: spring,Harvest,0.1\nPests and weeds,Harvest,-0.9\nTax,Harvest,-0.2\n";

#[test]
fn a_revised_map_does_what_was_said_and_a_later_revision_keeps_that() {
    let folder = Folder::with(&[("farm.csv", FARM)]);
    let change = |map: &str| {
        folder.simulate(&format!("{map} --clamp 'Rain: spring=1'"))["runs"][0]["change"][2]
            .as_f64()
            .unwrap()
    };
    let first =
        folder.json("revise farm.csv --expect 'Rain: spring=1: Harvest rises' -o first.json");
    assert!(
        change("farm.csv") < 0.0
            && (change("first.json") - first["statements"][0]["after"].as_f64().unwrap()).abs()
                < 1e-12
    );

    let stronger = "--expect 'Rain: spring=0 and Tax=0.5: Pests and weeds changes by <=-0.095' --expect 'Pests and weeds=1: harvest changes by -0.08..-0.07'";
    let second = folder.json(&format!("revise first.json {stronger} -o second.json"));
    assert!(
        second["met"] == true
            && second["statements"].as_array().unwrap().len() == 3
            && change("second.json") > 0.0,
        "{second}"
    );
    let opposite = "revise second.json --expect 'Rain: spring=1: Harvest falls'";
    assert_eq!(
        folder.json(opposite)["statements"][3]["why"],
        "it contradicts \"Rain: spring=1: Harvest rises\""
    );
    assert_eq!(folder.json(&format!("{opposite} --forget"))["met"], true);
}

#[test]
fn a_table_of_statements_lists_what_stays_unmet() {
    let table = "Workshop 2\nWhen;Concept;Expected;Who\nTax=0,9;Harvest;falls;group 1\nTax=1;Pests and weeds;Rises;\nbaseline;Harvest;ends 0,4..0,5;\n";
    let folder = Folder::with(&[
        ("farm.csv", FARM),
        ("said.csv", table),
        ("blank.csv", &table.replace("Tax=1", "")),
    ]);
    let found = folder.json("revise farm.csv --statements said.csv");
    assert_eq!(
        [0, 1, 2].map(|at| found["statements"][at]["why"].clone()),
        [json!(null), json!("no path leads there"), json!(null)]
    );
    assert!(
        folder
            .ok("revise farm.csv --statements said.csv -q")
            .stdout
            .contains("Not all holds: 2 of 3 statements met")
    );
    assert_eq!(folder.json("revise farm.csv --statements said.csv --undrawn free")["met"], true);
    folder.fails(1, "revise farm.csv --statements blank.csv", &["row 4 has no scenario"]);
}

#[test]
fn a_statement_that_cannot_be_read_is_quoted() {
    let folder = Folder::with(&[("farm.csv", FARM)]);
    let cases = [
        ("Tax=1: Harvest booms", "CONCEPT rises"),
        ("Tax=1: Harvset rises", "Harvest"),
        ("Tax=7: Harvest rises", "7"),
        ("Tax=high: Harvest rises", "\"high\" is not a number"),
        ("Tax=1: Harvest changes by <=-25%", "own units"),
        ("Harvest rises", "nothing changes in the baseline"),
        ("Drought: Harvest falls", "no scenario \"Drought\""),
    ];
    for (statement, message) in cases {
        folder.fails(1, &format!("revise farm.csv --expect '{statement}'"), &[statement, message]);
    }
    folder.fails(2, "revise farm.csv", &["--expect"]);
    folder.fails(
        1,
        "revise farm.csv --expect 'Tax=1: Harvest falls' --activation step",
        &["not smooth"],
    );
}

#[test]
fn targets_alone_make_a_map_with_its_proof_and_an_impossible_one_is_named() {
    let folder = Folder::with(&[(
        "targets.csv",
        "concept,low,high\nLevel,0.5,0.8\nFlow,0.2,0.5\nValve,0.4,0.7\n",
    )]);
    let found = folder.json("revise --targets targets.csv -o plant.json");
    let end = folder.simulate("plant.json --set Level=0 --set Flow=1");
    for at in 0..3 {
        let [least, most] =
            ["least", "most"].map(|key| found["targets"][at][key].as_f64().unwrap());
        assert!(
            found["targets"][at]["proved"] == true
                && (least..=most).contains(&end["runs"][0]["state"][at].as_f64().unwrap())
        );
    }
    folder.fails(
        1,
        "revise plant.json --target Flow=0.3..0.4",
        &["\"Flow\" from 0.3 to 0.4", "spreads it over 0.2", "--start-range"],
    );
    let unproved = folder.json("revise plant.json --target Level=0.05..0.3 --max-weight 1");
    let proved = [0, 1, 2].map(|at| unproved["targets"][at]["proved"].clone());
    assert_eq!((json!(proved), &unproved["edges"]), (json!([true, true, false]), &json!([])));
    let narrow = folder.json("revise plant.json --target Flow=0.3..0.4 --start-range '*=0.4..0.6'");
    assert_eq!((&narrow["met"], narrow["targets"].as_array().unwrap().len()), (&json!(true), 3));
}
