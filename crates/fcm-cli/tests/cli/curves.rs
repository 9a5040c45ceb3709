use std::fs;

use serde_json::{Value, json};

use crate::Folder;

/// With `map.json`, which is learned with these flags.
fn pasture(flags: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.ok("example pasture");
    folder.ok(&format!("learn pasture.csv -o map.json {flags}"));
    folder
}

#[test]
fn a_saved_map_runs_and_is_drawn_along_its_curves() {
    for flags in ["--method rule-edges", "--method dfcm --param period=12"] {
        let folder = pasture(flags);
        for rain in [25.0, 70.0, 120.0_f64] {
            // What the example was made from.
            let expected = 1.0 + 3.0 * (-((rain - 70.0) / 45.0).powi(2)).exp();
            let run = &folder.simulate(&format!("map.json --clamp Rain={rain}"))["runs"][0];
            assert!((run["state"][1].as_f64().unwrap() - expected).abs() < 0.15, "{flags}: {run}");
        }
        let edge = &folder.json("describe map.json --plot curves.svg")["edges"][0];
        assert_eq!(
            json!([edge["from"], edge["to"], edge["shape"]]),
            json!(["Rain", "Grass", "peak"])
        );
        let chart = folder.read("curves.svg");
        assert!(chart.contains("Rain → Grass"));
        assert_eq!(chart.contains("Outside causes"), flags.contains("period"));
        folder.ok("convert map.json copy.json");
        assert_eq!(folder.read("copy.json"), folder.read("map.json"));
        assert!(folder.ok("simulate map.json --clamp Rain=200").stderr.contains("a guess"));
    }
}

#[test]
fn whatever_needs_weights_refuses_and_writes_nothing() {
    let folder = pasture("--method rule-edges");
    fs::copy(folder.path("map.json"), folder.path("twin.json")).unwrap();
    folder.ok("learn pasture.csv -o plain.json");
    let commands = [
        "check map.json",
        "convert map.json out.csv",
        "convert map.json out.graphml --force",
        "convert map.json out.mmp --force",
        "convert map.json out.dot --force",
        "convert map.json out.xlsx --force",
        "aggregate map.json twin.json -o out.json",
        "federate plain.json map.json -o out.json",
        "describe map.json --table edges",
        "describe map.json --from Rain --to Milk",
        "describe map.json twin.json",
        "compare plain.json --reference map.json",
        "uncertainty map.json --clamp Rain=50",
        "sensitivity map.json --clamp Rain=50",
        "report map.json -o out.html",
        "revise map.json --expect 'Rain=50: Milk up' -o out.json",
        "simulate map.json twin.json",
        "simulate map.json --grey",
        "simulate map.json --rule intuitionistic",
        "check map.json --activation bivalent",
        "convert map.json out.json --weight-scale 2",
        "simulate map.json --lambda auto",
        "simulate map.json --weight-threshold 0.1",
        "learn pasture.csv --prior map.json -o out.json",
        "learn pasture.csv --method lbfgs --from map.json -o out.json",
        "learn pasture.csv --method dfcm --scale none --no-bias -o out.csv",
        "forecast pasture.csv --horizon 2 --prior map.json",
        "edit map.json --no-open",
    ];
    for command in commands {
        let output = folder.pipe(command, "");
        let is_refused = output.code != 0 && output.stdout.is_empty();
        assert!(is_refused && output.stderr.contains("curves"), "{command}: {}", output.stderr);
    }
    let mut names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!names.any(|name| name.to_string_lossy().starts_with("out")));
}

#[test]
fn damaged_curves_are_refused_by_their_cause() {
    let folder = pasture("--method rule-edges");
    let stored: Value = serde_json::from_str(&folder.read("map.json")).unwrap();
    let faults = [
        ("/content/curves/responses/2/edges/0/from", json!("9"), "no concept has the id"),
        ("/content/curves/responses/2/edges/0/lag", json!(2), "lag of a cause"),
        ("/content/curves/responses/2/edges/0/rules/0/deviation", json!(0), "deviation"),
        ("/content/curves/lags", json!(1_000_000_000), "number of lags"),
    ];
    for (place, value, cause) in faults {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        fs::write(folder.path("damaged.json"), damaged.to_string()).unwrap();
        folder.fails(1, "simulate damaged.json", &["damaged.json", cause]);
    }
}
