//! The tools for a drawn map without data, from the command line.

use serde_json::{Value, json};

use crate::{Folder, assert_close};

const TRIANGLE: &str = "from,to,weight\nA,B,0.8\nB,C,0.5\nA,C,-0.3\n";

#[test]
fn a_pulse_of_change_leaves_new_amounts() {
    let folder = Folder::with(&[("m.csv", TRIANGLE)]);
    let amounts = |flags: &str| {
        folder.simulate(&format!("m.csv --set A=0.1 {flags}"))["runs"][0]["amounts"].clone()
    };
    let found = amounts("--amount C=200");
    assert_close(&found["summed_change"], &json!([0.1, 0.1, 0.025]), 1e-12);
    assert_close(&found["amount"], &json!([1.1, 1.1, 200.0 * 0.9625 * 1.0625]), 1e-9);
    assert_eq!(
        amounts("--rule classic --activation exp-norm")["summed_change"],
        found["summed_change"]
    );
    let text = folder.ok("simulate m.csv --amounts --clamp A=0.02 --plot a.svg").stdout;
    assert!(text.contains("keep growing") && text.contains("+2.00"), "{text}");
    let csv = folder.ok("simulate m.csv --amounts --set A=0.1 --format csv").stdout;
    assert!(csv.lines().all(|line| line.split(',').count() == 4 + 5 * 3));
    folder.fails(2, "simulate m.csv --amounts --activation sigmoid", &["--amounts"]);
}

#[test]
fn all_combinations_run_and_the_best_for_the_preferred_states_leads() {
    let folder = Folder::with(&[("m.csv", TRIANGLE)]);
    let flags = "m.csv --combine A=0 --combine A=1 --combine B=1 --prefer C=up";
    let runs = folder.simulate(flags)["runs"].as_array().unwrap().clone();
    let names: Value = runs.iter().map(|run| run["name"].clone()).collect();
    assert_eq!(names, json!(["A = 0", "A = 1", "B = 1", "A = 0, B = 1", "A = 1, B = 1"]));
    assert!(runs.iter().all(|run| run["preferred"]["score"] == run["change"][2]));
    assert_eq!(
        runs[3]["change"],
        folder.simulate("m.csv --clamp A=0 --clamp B=1")["runs"][0]["change"]
    );
    let text = folder.ok(&format!("simulate {flags} --plot c.svg")).stdout;
    assert!(text.split("Worse\n").nth(1).unwrap().starts_with("  A = 0, B = 1"), "{text}");
    assert_eq!(
        folder.json("uncertainty m.csv --combine A=1 --clamp B=0")["runs"][1]["name"],
        "A = 1, B = 0"
    );
}

#[test]
fn consonance_importance_and_clusters_have_their_tables() {
    let twins = "from,to,weight\nCod,Income,0.4\nEel,Income,0.35\nNets,Cod,-0.5\nNets,Eel,-0.6\n";
    let folder = Folder::with(&[("m.csv", TRIANGLE), ("t.csv", twins)]);
    let least = &folder.json("describe m.csv --table consonance")[0];
    assert_close(
        &json!([least["positive"], least["negative"], least["consonance"]]),
        &json!([0.4, -0.3, 1.0 / 7.0]),
        1e-12,
    );
    assert_close(
        &json!([folder.json("describe m.csv --table influence")[0]["influence_as_cause"]]),
        &json!([0.4]),
        1e-12,
    );
    let importance =
        &folder.json("sensitivity m.csv --importance --steps 3 --plot i.svg")["importance"];
    assert!(importance[0].as_f64() > importance[1].as_f64() && importance[2] == 0.0);
    let clusters = folder.ok("describe t.csv --table reduction --format csv").stdout;
    assert_eq!(clusters, "concept,group\nCod,Cod and Eel\nEel,Cod and Eel\n");
    assert_eq!(folder.pipe("aggregate t.csv --groups - -o r.json", &clusters).code, 0);
    assert!(
        folder.ok("convert r.json - --to csv --edges").stdout.contains("Cod and Eel,Income,0.75")
    );
}

#[test]
fn a_learned_map_is_near_the_mean_and_says_what_it_gains() {
    let folder = Folder::with(&[]);
    folder.ok("example village");
    assert!(
        folder
            .ok("aggregate village.csv --learn -o learned.json")
            .stdout
            .contains("mean map misses by")
    );
    folder.ok("aggregate village.csv --learn --balance 0 -o mean.json");
    let score = |file: &str| {
        folder.json(&format!("compare village.csv --reference {file}"))["scores"][0]["weight_error"]
            .as_f64()
            .unwrap()
    };
    assert!(score("mean.json") < 1e-12 && (1e-4..0.05).contains(&score("learned.json")));
    folder.fails(
        1,
        "aggregate village.csv --learn --activation bivalent -o o.json",
        &["--learn", "smooth"],
    );
}

#[test]
fn no_other_setting_has_an_infinite_lambda() {
    let text = Folder::with(&[("m.csv", TRIANGLE)])
        .ok("sensitivity m.csv --clamp A=1 --lambda 1e308")
        .stdout;
    assert!(text.contains("lambda 5e307") && !text.contains("lambda inf"), "{text}");
}
