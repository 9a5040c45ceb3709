//! Other tools' rule bases through `predict` and `explain`.

use crate::Folder;

/// Between 4 and 6 no rule fires.
pub const FCL: &str = "FUNCTION_BLOCK kiln
VAR_INPUT heat : REAL; damp : REAL; END_VAR
VAR_OUTPUT fan : REAL; END_VAR
FUZZIFY heat TERM low := (0, 1) (4, 0); TERM high := (6, 0) (10, 1); END_FUZZIFY
FUZZIFY damp TERM wet := (0, 0) (1, 1); END_FUZZIFY
DEFUZZIFY fan TERM slow := 10; TERM brisk := 40; TERM fast := 80; METHOD : COGS; END_DEFUZZIFY
RULEBLOCK main
  AND : PROD;
  RULE 1 : IF heat IS low THEN fan IS slow;
  RULE 2 : IF heat IS high AND damp IS NOT wet THEN fan IS brisk;
  RULE 3 : IF heat IS high AND damp IS wet THEN fan IS fast;
END_RULEBLOCK
END_FUNCTION_BLOCK
";
pub const ROWS: &str = "Damp,Heat\n0.5,2\n0.5,5\n0.25,8\n";

fn kiln() -> Folder {
    Folder::with(&[("kiln.fcl", FCL), ("rows.csv", ROWS)])
}

fn predictions(folder: &Folder, arguments: &str) -> Vec<Option<f64>> {
    let printed = folder.ok(&format!("predict {arguments} --format csv")).stdout;
    printed.lines().skip(1).map(|line| line.parse().ok()).collect()
}

#[test]
fn a_file_is_known_by_its_content_and_matches_columns_by_name() {
    let folder = Folder::with(&[("kiln.txt", &format!("\u{feff}{FCL}")), ("rows.csv", ROWS)]);
    assert_eq!(predictions(&folder, "kiln.txt rows.csv"), [Some(10.0), None, Some(50.0)]);
}

#[test]
fn a_first_record_with_a_slip_keeps_its_place() {
    for slip in ["#DIV/0!", "about 4"] {
        let rows = format!("damp,heat\n0.5,{slip}\n0.5,2\n0.25,8\n");
        let folder = Folder::with(&[("kiln.fcl", FCL), ("rows.csv", &rows)]);
        assert_eq!(predictions(&folder, "kiln.fcl rows.csv"), [None, Some(10.0), Some(50.0)]);
    }
}

#[test]
fn otherwise_answers_where_no_rule_fires() {
    let gap =
        |answer: &str| predictions(&kiln(), &format!("kiln.fcl rows.csv --otherwise {answer}"))[1];
    assert_eq!(["-1", "previous", "blank"].map(gap), [Some(-1.0), Some(10.0), None]);
    // The squared distances to the rules' peaks are 1/4, and twice 1/4 + 1/4.
    let expected = (4.0 * 10.0 + 2.0 * 40.0 + 2.0 * 80.0) / 8.0;
    assert!((gap("interpolate").unwrap() - expected).abs() < 1e-9);
    kiln().fails(2, "predict kiln.fcl rows.csv --otherwise guess", &["interpolate"]);
}

#[test]
fn an_error_names_the_file_and_its_line() {
    let folder = Folder::with(&[("kiln.fcl", &FCL.replace("PROD", "YAGER")), ("rows.csv", ROWS)]);
    folder.fails(
        1,
        "predict kiln.fcl rows.csv",
        &["kiln.fcl", "line 8", "\"YAGER\" is not supported"],
    );
}

#[test]
fn a_streams_rules_predict_as_it_does_in_each_format() {
    let folder = Folder::with(&[]);
    folder.ok("example pump");
    for model in ["short-rules", "layered"] {
        folder.ok(&format!("stream pump.csv --target Pressure --model {model} -o m.json --force"));
        let expected = predictions(&folder, "m.json pump.csv");
        for file in ["rules.txt", "rules.fis", "rules.fll"] {
            folder.ok(&format!("explain m.json -o {file}"));
            let found = predictions(&folder, &format!("{file} pump.csv"));
            let is_close =
                |(a, b): (&Option<f64>, &Option<f64>)| (a.unwrap() - b.unwrap()).abs() < 1e-8;
            assert!(
                found.len() == 800 && found.iter().zip(&expected).all(is_close),
                "{model} {file}"
            );
        }
    }
    assert!(folder.read("rules.fis").contains("[System]"));
    assert!(folder.read("rules.fll").contains("RuleBlock:"));
}

#[test]
fn fcl_converts_to_the_other_formats() {
    let folder = kiln();
    for file in ["kiln.fis", "kiln.fll", "kiln.txt"] {
        folder.ok(&format!("explain kiln.fcl -o {file}"));
        assert_eq!(
            predictions(&folder, &format!("{file} rows.csv")),
            [Some(10.0), None, Some(50.0)]
        );
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused_and_no_file_is_left() {
    let classes = "input x\n low: falling 0 1\nclasses Kind: a, b\nIF x is low THEN Kind is a";
    let folder = Folder::with(&[("rules.txt", classes)]);
    folder.fails(1, "explain rules.txt -o out.fis", &["FIS cannot hold classes"]);
    folder.fails(2, "explain rules.txt -o out.fcl", &[".fis or .fll"]);
    assert!(!folder.path("out.fis").exists());
}

#[test]
fn the_plot_names_each_set_and_the_surface() {
    let folder = kiln();
    folder.ok("explain kiln.fcl --plot kiln.svg");
    let picture = folder.read("kiln.svg");
    for part in [">low<", ">high<", ">wet<", ">brisk<", "runs upwards"] {
        assert!(picture.contains(part), "{part}");
    }
}
