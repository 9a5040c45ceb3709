use serde_json::Value;

use crate::{A_CAUSES_B, Folder};

#[test]
fn the_levels_reach_the_goal_in_simulate() {
    let folder = Folder::with(&[]);
    folder.ok("example lake");
    let question = "lake.csv --goal Algae=0.55 --goal 'Fish stock>=0.44' --lever 'Fertiliser use' --lever fishing=0..0.6 --clamp Wetlands=0.7";
    let levels = folder.ok(&format!("solve {question} --format csv --plot change.svg")).stdout;
    let output = folder.pipe("simulate lake.csv --scenarios - --format json", &levels);
    let run = &serde_json::from_str::<Value>(&output.stdout).unwrap()["runs"][0];
    assert_eq!((&run["name"], &run["state"][1]), (&"reached".into(), &0.7.into()));
    assert!(
        (run["state"][4].as_f64().unwrap() - 0.55).abs() < 1e-7
            && run["state"][6].as_f64().unwrap() > 0.44 - 1e-7
    );
    assert!(folder.read("change.svg").contains("Algae (goal)"));
}

#[test]
fn a_goal_out_of_reach_is_a_result_and_says_why() {
    let folder = Folder::with(&[("m.csv", A_CAUSES_B)]);
    let said = |flags: &str| folder.ok(&format!("solve m.csv --rule classic {flags}")).stdout;
    let result: Value =
        serde_json::from_str(&said("--goal B=0.9 --lever A --format json")).unwrap();
    assert_eq!((&result["reached"], &result["levers"][0]["level"]), (&false.into(), &1.0.into()));
    assert!((result["goals"][0]["miss"].as_f64().unwrap() + 0.168_941_421).abs() < 1e-8);
    assert!(said("--goal A=0.9 --lever B").contains("no effect on the goals"));
    assert!(said("--goal B=0.7 --lever A --by start").contains("--by clamp"));

    folder.fails(1, "solve m.csv --goal B=0.7 --lever A --clamp A=1", &["two clamps"]);
    folder.fails(1, "solve m.csv --goal B=0.7 --lever A=0..5", &["from -1 to 1"]);
    folder.fails(2, "solve m.csv --goal B=0.9..0.1 --lever A", &["low end"]);
}

#[test]
fn a_goal_on_the_flat_end_of_the_activation_is_reached() {
    let rows = [
        "0,0,0,-0.8,0,-0.7,-0.1,0",
        "0,0,0,0.4,0.1,0,0,0",
        "-0.9,0,0,0,0,0,0,-0.5",
        "0,-0.4,0.2,0,0,-0.2,-0.9,-0.4",
        "0.8,1,0,0,0,0,-0.2,-0.9",
        "0,0,0,0,0,0,-0.5,0",
        "0,0,-0.8,-0.2,0,0,0,0.8",
        "0,0.8,0,-0.6,-0.1,0,0,0",
    ];
    let folder =
        Folder::with(&[("m.csv", &format!("C0,C1,C2,C3,C4,C5,C6,C7\n{}\n", rows.join("\n")))]);
    let found = folder.json(
        "solve m.csv --rule classic --activation tanh --lambda 3 --start 1 \
         --goal C6=-0.886145153 --goal C7=-0.999989067 --lever C0 --lever C1",
    );
    let levels = serde_json::json!([found["levers"][0]["level"], found["levers"][1]["level"]]);
    crate::assert_close(&levels, &serde_json::json!([0.94, 0.97]), 1e-3);
    assert_eq!(found["reached"], true);
}
