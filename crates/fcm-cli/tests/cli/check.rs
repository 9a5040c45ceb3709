use serde_json::{Value, json};

use crate::{A_CAUSES_B, Folder, assert_close};

const PAIR: &str = ",A,B\nA,0,1\nB,1,0\n";

fn check(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.ok(&format!("check --format json {arguments}")).stdout).unwrap()
}

#[test]
fn each_verdict_is_a_result() {
    let folder = Folder::with(&[("m.csv", PAIR), ("r.csv", "0,1\n-1,0\n")]);
    let cases = [
        ("m.csv --rule classic", "unique"),
        ("m.csv", "convergent"),
        ("m.csv --rule classic --activation tanh --lambda 2", "multiple"),
        ("m.csv --rule classic --activation tanh --lambda 2 --clamp a=1", "unique"),
        ("r.csv --rule classic --activation tanh --lambda 2", "cycle"),
        ("m.csv --rule classic --activation tanh", "undecided"),
    ];
    for (arguments, verdict) in cases {
        let result = check(&folder, arguments);
        assert_eq!(result["verdict"], verdict, "{arguments}");
        assert_eq!(result["proof"].is_string(), ["unique", "convergent"].contains(&verdict));
        assert!(
            folder
                .ok(&format!("check {arguments}"))
                .stdout
                .contains(&format!("Verdict:   {verdict}."))
        );
    }
    folder.fails(1, "check m.csv --clamp C=1", &["no concept \"C\""]);
    folder.fails(2, "check m.csv --activation step --sweep", &["lambda"]);
}

#[test]
fn bounds_and_lambda_are_given_for_machines() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B)]);
    let result = check(&folder, "m.csv --rule classic --clamp A=1");
    assert_close(&result["bounds"][1], &json!([0.731_058_578_63, 0.731_058_578_63]), 1e-10);
    assert_eq!(
        result["lambda"],
        json!({"near_linear": 1.317 / 0.789, "safe": 100.0, "auto": 1.317 / 0.789})
    );
    assert_eq!(check(&folder, "m.csv --activation step")["lambda"]["safe"], Value::Null);
    let csv = folder.ok("check m.csv --rule classic --activation bivalent --format csv").stdout;
    assert_eq!(csv, "concept,verdict,low,high\nA,unique,0.0,0.0\nB,unique,0.0,0.0\n");
}

#[test]
fn an_automatic_lambda_is_the_smaller_of_the_two() {
    let folder = Folder::with(&[("m.csv", PAIR)]);
    for (rule, smaller) in [("classic", "near_linear"), ("extended", "safe")] {
        let flags = format!("m.csv --rule {rule} --activation tanh --lambda auto");
        let result = check(&folder, &flags);
        assert_eq!(result["verdict"], "unique");
        assert_eq!(folder.simulate(&flags)["settings"]["lambda"], result["lambda"][smaller]);
    }
}

#[test]
fn a_sweep_finds_where_the_behaviour_changes_and_both_charts_are_drawn() {
    let folder = Folder::with(&[("m.csv", ",<A>\n<A>,0.45\n")]);
    let flags = "m.csv --rule classic --activation tanh";
    let sweep = check(&folder, &format!("{flags} --sweep"))["sweep"].take();
    let first =
        sweep.as_array().unwrap().iter().find(|point| point["verdict"] == "multiple").unwrap();
    assert_eq!(first["lambda"], 2.3);
    for more in ["", "--sweep 3"] {
        folder.ok(&format!("check {flags} {more} --plot c.svg"));
        let svg = folder.read("c.svg");
        assert!(
            roxmltree::Document::parse(&svg)
                .unwrap()
                .descendants()
                .any(|node| node.text() == Some("<A>"))
        );
    }
}

#[test]
fn simulate_says_when_start_values_are_provably_forgotten() {
    let folder = Folder::with(&[("m.csv", PAIR), ("s.csv", "A\n1\n")]);
    let says =
        |flags: &str| folder.ok(&format!("simulate m.csv {flags}")).stderr.contains("forgets");
    for flags in ["--set A=1", "--starts s.csv", "--start 0", "--start 0 --scenarios s.csv"] {
        assert!(says(&format!("--rule classic {flags}")), "{flags}");
        assert!(!says(flags), "the default rule remembers");
        assert!(!says(&format!("--rule classic --activation tanh --lambda 2 {flags}")), "{flags}");
    }
    assert!(!says("--rule classic --clamp A=1"));
}
