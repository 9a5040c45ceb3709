use serde_json::json;

use crate::{A_CAUSES_B, Folder, assert_close};

const ROTATION: &str = "0,1,1\n-1,0,1\n-1,-1,0\n";

#[test]
fn csv_keeps_a_signed_name_from_opening_as_a_number() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B), ("s.csv", "name,A\n-10,0\n")]);
    let rows = folder.ok("simulate m.csv --scenarios s.csv --format csv").stdout;
    assert!(rows.contains("\n'-10,fixed-point,"), "{rows}");
}

#[test]
fn the_table_shows_the_largest_change_first() {
    let folder = Folder::with(&[("m.csv", ",C,B,A\nC,0,0,0\nB,0,0,0\nA,0,1,0\n")]);
    let expected = "\
m.csv: 3 concepts, 1 edge
Settings: rule classic, activation sigmoid (lambda 1, offset 0), start mid-range, tolerance 1e-9, at most 1000 steps
Baseline: fixed point after 2 steps

A = 1: fixed point after 2 steps
  Concept  Baseline  Scenario   Change       %
  A          0.5000    1.0000  +0.5000  +100.0  clamped
  B          0.6225    0.7311  +0.1086   +17.4
  C          0.5000    0.5000   0.0000     0.0
";
    assert_eq!(folder.ok("simulate m.csv --rule kosko --clamp ' a =1'").stdout, expected);
}

#[test]
fn rows_align_by_label() {
    let folder = Folder::with(&[("m.csv", ",A,B\nB,0,0\nA,0,0.9\n")]);
    let result = folder.simulate("m.csv --rule classic --clamp A=1");
    assert_eq!(result["concepts"], json!(["B", "A"]));
    assert_close(&result["runs"][0]["state"], &json!([0.7109, 1]), 5e-5);
}

#[test]
fn a_cycle_is_a_result_with_its_period_and_range() {
    let folder = Folder::with(&[("m.csv", ROTATION)]);
    let flags = "m.csv --rule classic --activation tanh --start 1";
    let baseline = &folder.simulate(flags)["baseline"];
    assert_eq!((&baseline["outcome"], &baseline["period"]), (&json!("cycle"), &json!(4)));
    assert!(baseline["low"][0].as_f64() < baseline["high"][0].as_f64());
    assert!(folder.ok(&format!("simulate {flags}")).stdout.contains("cycle of period 4"));
}

#[test]
fn an_unsettled_run_is_not_called_an_equilibrium() {
    let folder = Folder::with(&[("m.csv", ROTATION)]);
    let output = folder.ok("simulate m.csv --max-steps 2");
    assert!(output.stdout.contains("undecided after 2 steps") && !output.stdout.contains("fixed"));
    assert!(output.stderr.contains("--max-steps"));
}

#[test]
fn a_nudged_start_is_announced() {
    let folder = Folder::with(&[("m.csv", ROTATION)]);
    assert!(folder.ok("simulate m.csv --activation tanh --lambda 400").stderr.contains("nudge"));
    let given = folder.simulate("m.csv --activation tanh --lambda 400 --start 0");
    assert_eq!(given["settings"]["nudged"], false);
    assert_close(&given["baseline"]["state"], &json!([0, 0, 0]), 0.0);
}

#[test]
fn a_percentage_of_a_zero_baseline_is_undefined() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B)]);
    let run = &folder.simulate("m.csv --rule classic --activation tanh --clamp A=1")["runs"][0];
    assert_close(&run["change"], &json!([1, 1_f64.tanh()]), 1e-14);
    assert_eq!(run["percent_change"], json!([null, null]));
}

#[test]
fn flags_override_the_preset_which_overrides_the_file() {
    let folder = Folder::with(&[]);
    folder.ok("example traffic");
    let settings = |flags: &str| {
        let settings = folder.simulate(&format!("traffic.json {flags}"))["settings"].take();
        json!(["rule", "activation", "lambda", "max_steps"].map(|key| &settings[key]))
    };
    assert_eq!(settings(""), json!(["classic", "sigmoid", 2.0, 1000]));
    assert_eq!(settings("--activation TANH"), json!(["classic", "tanh", 2.0, 1000]));
    assert_eq!(settings("--lambda 3 --preset fcmpy"), json!(["extended", "sigmoid", 3.0, 50]));
    assert!(folder.ok("simulate traffic.json --phi 0.5").stderr.contains("--phi has no effect"));
}

#[test]
fn stored_scenarios_run_unless_others_are_given() {
    let folder = Folder::with(&[]);
    folder.ok("example traffic");
    let names = |flags: &str| {
        let runs = folder.simulate(&format!("traffic.json {flags}"))["runs"].take();
        runs.as_array().unwrap().iter().map(|run| run["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(""), ["Charge for roads", "Build cycle lanes"]);
    assert_eq!(names("--stored 2"), ["Build cycle lanes"]);
    assert_eq!(names("--set cycling=0,5"), ["Cycling starts at 0.5"]);
    folder.fails(1, "simulate traffic.json --stored Ban", &["Charge for roads"]);
}

#[test]
fn scenarios_stored_under_different_settings_are_not_mixed() {
    let scenario = |name, squash| json!({"name": name, "settings": {"squash": squash}, "concepts": [{"id": 1, "influence": 1}]});
    let map = json!({"concepts": [{"id": 1, "name": "A"}], "scenarios": [scenario("x", "sigmoid"), scenario("y", "trivalent")]});
    let folder = Folder::with(&[("m.mmp", &map.to_string())]);
    folder.fails(1, "simulate m.mmp", &["different settings", "--stored"]);
    assert_eq!(folder.simulate("m.mmp --stored y")["settings"]["activation"], "trivalent");
    assert_eq!(folder.simulate("m.mmp --activation tanh")["runs"][1]["name"], "y");
}

#[test]
fn a_table_gives_a_run_for_each_row_and_flags_fill_its_blanks() {
    let folder =
        Folder::with(&[("m.csv", A_CAUSES_B), ("s.csv", "name,B,A\n=x,0.25,0\ny,0.75,\n")]);
    let output = folder.ok("simulate m.csv --scenarios s.csv --clamp A=1 --format csv --activation bivalent --rule classic");
    let expected = "\
name,outcome,steps,period,A,B,A change,B change
baseline,fixed-point,3,,0.0,0.0,0.0,0.0
'=x,fixed-point,1,,0.0,0.25,0.0,0.25
y,fixed-point,1,,1.0,0.75,1.0,0.75
";
    assert_eq!(output.stdout, expected);
    assert!(output.stderr.contains("bivalent"), "the settings are stated");
    let starts = folder.simulate("m.csv --starts s.csv --trajectory");
    assert_eq!(starts["runs"][1]["trajectory"][0], json!([0.5, 0.75]));
}

#[test]
fn a_trajectory_has_a_row_for_each_step() {
    let folder = Folder::with(&[]);
    let flags =
        "simulate - --rule classic --activation bivalent --start 1 --trajectory --format csv";
    let rows = ["0,,1.0,1.0", "1,,0.0,1.0", "2,,0.0,0.0", "3,,0.0,0.0"];
    let expected = rows.map(|row| format!("baseline,fixed-point,{row}\n")).concat();
    assert_eq!(
        folder.pipe(flags, A_CAUSES_B).stdout,
        format!("name,outcome,step,period,A,B\n{expected}")
    );
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let rows: String = (0..500).map(|i| format!("{}\n", f64::from(i) / 500.0)).collect();
    let folder = Folder::with(&[("m.csv", ROTATION), ("s.csv", &format!("#2\n{rows}"))]);
    let run = |threads| {
        folder.simulate(&format!(
            "m.csv --starts s.csv --activation tanh --lambda 2 --threads {threads}"
        ))
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn charts_are_written_and_keep_names_as_text() {
    let folder = Folder::with(&[("m.csv", "from,to,weight\nA,<script>,1\n")]);
    for flags in ["--clamp A=1", "--clamp A=1 --trajectory", ""] {
        folder.ok(&format!("simulate m.csv {flags} --plot c.SVG"));
        let svg = folder.read("c.SVG");
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(document.descendants().any(|node| node.text() == Some("<script>")));
    }
    folder.ok("simulate m.csv --plot c.png");
    assert!(std::fs::read(folder.path("c.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn bad_input_is_named_and_gives_no_result() {
    let folder = Folder::with(&[
        ("m.csv", ",Fish,Cod,Cod\nFish,0,1,0\nCod,0,0,0\nCod,0,0,0\n"),
        ("big.csv", "0,7\n0,0\n"),
        ("range.csv", "from,to,lower,upper\nA,B,0,1\n"),
        ("s.csv", "Fish\n1\n50\n"),
    ]);
    folder.fails(1, "simulate none.csv", &["none.csv"]);
    folder.fails(1, "simulate m.csv --clamp Fsh=1", &["--clamp", "did you mean \"Fish\""]);
    folder.fails(1, "simulate m.csv --clamp cod=1", &["Cod #2", "Cod #3"]);
    folder.fails(1, "simulate m.csv --clamp Fish=50", &["Fish", "from -1 to 1"]);
    folder.fails(1, "simulate m.csv --scenarios s.csv --format json", &["s.csv: row 3", "Fish"]);
    folder.fails(1, "simulate big.csv", &["row 1, column 2", "--weight-scale", "--any-weights"]);
    assert!(folder.ok("simulate range.csv").stdout.contains("The weights are intervals"));
    folder.ok("simulate big.csv --any-weights");
    folder.ok("simulate big.csv --weight-scale max");
    folder.ok("simulate m.csv --clamp 'Cod #3=1'");
}
