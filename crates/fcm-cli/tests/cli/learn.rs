use fcm_tasks::registry::{Kind, Registry};
use serde_json::Value;

use crate::Folder;

fn ponds() -> Folder {
    let folder = Folder::with(&[]);
    folder.ok("example ponds");
    folder.ok("example ponds-sketch");
    folder
}

fn learn(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.ok(&format!("learn --format json {arguments}")).stdout).unwrap()
}

fn weight(result: &Value, from: &str, to: &str) -> f64 {
    let edge = result["edges"]
        .as_array()
        .unwrap()
        .iter()
        .find(|edge| edge["from"] == from && edge["to"] == to);
    edge.map_or(0.0, |edge| edge.get("mean_slope").unwrap_or(&edge["weight"]).as_f64().unwrap())
}

#[test]
fn a_simulated_map_is_learned_back_from_its_own_output() {
    let starts = "A,B,C\n0,1,0.3\n1,0.2,0\n0.4,0,1\n0.9,0.8,0.7\n";
    let folder = Folder::with(&[
        ("map.csv", ",A,B,C\nA,0,0.7,0\nB,0,0,-0.4\nC,0.9,0,0\n"),
        ("starts.csv", starts),
    ]);
    let steps = folder.ok("simulate map.csv --starts starts.csv --trajectory --format csv").stdout;
    let arguments =
        "learn - --rule quasi --scale none --no-bias --penalty 0 -o found.csv --format json";
    let output = folder.pipe(arguments, &steps);
    let result: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    assert_eq!(result["edges"].as_array().unwrap().len(), 3);
    assert!((weight(&result, "B", "C") + 0.4).abs() < 1e-7);
    let [found, truth] =
        ["found.csv", "map.csv"].map(|file| folder.simulate(file)["baseline"]["state"].clone());
    crate::assert_close(&found, &truth, 1e-7);
}

#[test]
fn every_method_saves_a_map_that_runs_and_draws_a_chart() {
    let folder = ponds();
    let quick =
        "--evaluations 3000 --iterations 200 --prior ponds-sketch.csv -o map.json --plot fit.svg";
    // These cannot fit the weights freely: they bound them, keep the sketch's, or minimise no error.
    let may_lose = ["bounded-least-squares", "nonsynaptic", "dhl"];
    let registry = Registry::built_in();
    let methods = registry.listings().filter(|listing| listing.kinds().contains(&Kind::Learn));
    // Those that tune toward a goal read no steps, and have the next test.
    for method in
        methods.filter(|listing| listing.param("goal").is_none()).map(|listing| listing.name())
    {
        let result = learn(&folder, &format!("ponds.csv --method {method} {quick}"));
        let errors = &result["held_out"]["one_step"];
        let beats = errors["rmse"].as_f64() < errors["last_step_rmse"].as_f64();
        assert!(
            result["method"] == method && (beats || may_lose.contains(&method)),
            "{method}: {errors}"
        );
        assert!(
            weight(&result, "Algae", "Clarity") < 0.0 && weight(&result, "Clarity", "Algae") == 0.0
        );
        let clarity =
            folder.simulate("map.json --clamp Runoff=30")["runs"][0]["state"][3].as_f64().unwrap();
        assert!((100.0..220.0).contains(&clarity), "{method}: {clarity}");
        let chart = folder.read("fit.svg");
        assert!(
            roxmltree::Document::parse(&chart).is_ok()
                && chart.contains("density") == (method == "nsga2")
        );
    }
}

#[test]
fn hebbian_tuning_needs_only_a_start() {
    let folder = Folder::with(&[("map.csv", crate::A_CAUSES_B), ("start.csv", "A,B\n0.4,0.7\n")]);
    let registry = Registry::built_in();
    let tuners = registry.listings().filter(|listing| listing.param("goal").is_some());
    for method in tuners.map(|listing| listing.name()) {
        let arguments =
            format!("start.csv --method {method} --prior map.csv --goal B=0.7..0.8 -o tuned.csv");
        assert!((0.01..1.0).contains(&weight(&learn(&folder, &arguments), "A", "B")));
    }
}

#[test]
fn flags_bound_the_edges() {
    let edges = "--edge '*->Runoff=0' --edge 'runoff->fish=0.25' --edge 'Fish->Algae=+' --edge 'Algae->Clarity>=-2'";
    let result = learn(&ponds(), &format!("ponds.csv --no-prune {edges}"));
    let found = [("Algae", "Runoff"), ("Runoff", "Fish"), ("Fish", "Algae"), ("Algae", "Clarity")];
    assert_eq!(
        found.map(|(from, to)| (1e9 * weight(&result, from, to)).round() / 1e9),
        [0.0, 0.25, 0.0, -2.0]
    );
    assert!(weight(&result, "Runoff", "Runoff") > 1.0);
}

#[test]
fn faults_are_refused_before_anything_is_written() {
    let folder = ponds();
    let cases: [(_, _, &[_]); 10] = [
        (
            1,
            "--prior ponds-sketch.csv --edge 'Algae->Clarity=0.5'",
            &["\"Algae\" to \"Clarity\" cannot be both"],
        ),
        (1, "--edge 'Algea->Fish=0'", &["did you mean \"Algae\""]),
        (1, "--order 20", &["rows 2 to 21 has too few rows"]),
        (1, "--scale none", &["\"Runoff\" reaches", "--scale none"]),
        (1, "--run Pnd", &["did you mean \"Pond\""]),
        (1, "--activation bivalent", &["not smooth"]),
        (1, "--plot ponds.svg --prior missing.csv", &["missing.csv"]),
        (2, "--method nonsynaptic", &["--prior"]),
        (2, "--penalty -1", &["negative"]),
        (2, "--edge A=1", &["FROM->TO"]),
    ];
    for (code, flags, parts) in cases {
        folder.fails(code, &format!("learn ponds.csv -o map.json {flags}"), parts);
    }
    folder.fails(2, "learn ponds.csv -o map.csv", &["only .json"]);
    folder.fails(1, "learn ponds.csv --scale none --no-bias -o ponds.csv", &["also an input"]);
    assert!(!folder.path("map.json").exists());
    assert!(
        folder
            .ok("learn ponds.csv --rate 0.1")
            .stderr
            .contains("--rate has no effect with --method ridge")
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_the_best_map_so_far() {
    use std::io::{BufRead, BufReader};

    let folder = ponds();
    let endless =
        "learn ponds.csv --method de --evaluations 4000000000 --rate 1 -o map.json --format json";
    let mut child = folder.command(endless).spawn().unwrap();
    // The note on the idle flag comes once Ctrl-C is caught.
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().contains("--rate")));
    let signal = std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status();
    assert!(signal.unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["interrupted"], true);
    assert_eq!(folder.simulate("map.json")["concepts"][0], "Runoff");
}
