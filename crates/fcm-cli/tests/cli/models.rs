use std::path::Path;

use fcm_data::model::Estimator;
use fcm_tasks::registry::{Kind, Registry};
use serde_json::Value;

use crate::Folder;

fn blooms() -> Folder {
    let folder = Folder::with(&[]);
    folder.ok("example blooms");
    folder.ok("fit blooms.csv --target Bloom -o model.json");
    folder
}

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.ok(&format!("{arguments} --format json")).stdout).unwrap()
}

#[test]
fn columns_are_matched_by_name_or_else_by_place() {
    let folder = blooms();
    let predicted = |text: &str| {
        let output = folder.pipe("predict model.json -", text);
        assert_eq!(output.code, 0, "{}", output.stderr);
        output.stdout
    };
    let expected =
        predicted("Shore,Temperature,Phosphorus,Wind,Depth\nfarm,24,45,1.5,9\nforest,12,20,,9\n");
    let firsts: Vec<_> = expected.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(firsts, ["prediction", "yes", "no"]);
    let spellings = [
        "New samples\ndepth;WIND;Note;Phosphorus;Temperature;Shore\n9;1,5;x;45;24;Farm\n9;NA;;20;12;forest\n",
        "S1,farm,24,45,1.5,9\nS2,forest,12,20,,9\n",
        "S1,farm,24,45,1.5,9,no\nS2,forest,12,20,,9,no\n",
    ];
    spellings.iter().for_each(|text| assert_eq!(predicted(text), expected, "{text}"));

    let unseen = folder.pipe(
        "predict model.json - --copy id",
        "id,Shore,Temperature,Phosphorus,Wind,Depth\n=a,cliff,24,45,1,9\n",
    );
    assert!(unseen.stderr.contains("\"cliff\" in row 2") && unseen.stdout.contains("\n'=a,yes,"));
    assert!(
        folder
            .pipe("predict model.json -", "Shore,Temperature\nfarm,3\n")
            .stderr
            .contains("no column \"Phosphorus\"")
    );
}

#[test]
fn evaluation_stands_beside_baselines_and_agrees_with_predict() {
    let folder = blooms();
    let result = json(&folder, "evaluate blooms.csv --target Bloom --plot scores.svg");
    let accuracy = |at: usize| result["scores"][at]["accuracy"].as_f64().unwrap();
    assert!(
        accuracy(0) > accuracy(1)
            && result["scores"][5]["model"] == "majority"
            && accuracy(5) < 0.51
    );

    let tested = json(&folder, "evaluate blooms.csv --target Bloom --test blooms.csv");
    let rows = json(&folder, "predict model.json blooms.csv --copy Bloom");
    let right = rows["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["Bloom"] == row["prediction"])
        .count();
    assert_eq!(tested["scores"][0]["accuracy"], right as f64 / 300.0);
    assert_eq!(
        tested["confusion"][0][0].as_u64().unwrap() + tested["confusion"][1][1].as_u64().unwrap(),
        right as u64
    );
}

#[test]
fn every_model_fits_predicts_and_explains() {
    let folder = blooms();
    let registry = Registry::built_in();
    // Stream learners are explained by their rules, and not by contributions.
    for listing in registry.listings().filter(|listing| listing.kinds() == [Kind::Fit]) {
        let model = listing.name();
        let intake = registry.estimator(model, &Default::default()).unwrap().intake();
        let split = if intake.needs_time_order { " --split blocked" } else { "" };
        for (targets, other_kind) in [("Bloom", "number"), ("Temperature --target Depth", "class")]
        {
            let fit = format!(
                "fit blooms.csv --target {targets} --model {model}{split} --iterations 20 -o m.json"
            );
            let output = folder.pipe(&fit, "");
            if output.stderr.contains(&format!("predicts {other_kind}"))
                && listing.about().contains(other_kind)
            {
                continue;
            }
            assert_eq!(output.code, 0, "{fit}: {}", output.stderr);
            assert_eq!(folder.ok("predict m.json blooms.csv").stdout.lines().count(), 301);
            let row = &json(&folder, "explain m.json blooms.csv --row 3 --plot row.svg")["rows"][0];
            let sum: f64 = row["contributions"]
                .as_array()
                .unwrap()
                .iter()
                .chain([&row["base"]])
                .map(|number| number.as_f64().unwrap())
                .sum();
            assert!((sum - row["score"].as_f64().unwrap()).abs() < 1e-9, "{model}");
            if folder.pipe("explain m.json -o map.json", "").code == 0 {
                folder.ok("simulate map.json");
            }
        }
    }
    assert!(folder.path("map.json").exists());
}

#[test]
fn a_model_of_flows_gets_its_rows_oldest_first_or_refuses_them() {
    let (mut random, mut heat) = (fcm_data::Random::new(1), 0.0);
    let mut day = |at: usize| {
        let before = heat;
        heat = 0.8 * heat + random.normal();
        let state = if heat > 0.0 { "hot" } else { "cool" };
        let date = format!("2023-{:02}-{:02}", 1 + at / 28, 1 + at % 28);
        format!("{date},{heat:.3},{:.3},{state}\n", before + random.normal())
    };
    let mut days: Vec<_> = (0..336).map(&mut day).collect();
    let folder = Folder::with(&[]);
    let write = |name: &str, days: &[String]| {
        std::fs::write(folder.path(name), format!("Day,Heat,Echo,State\n{}", days.concat()))
            .unwrap()
    };
    write("rising.csv", &days);
    days.reverse();
    write("falling.csv", &days);
    write("mixed.csv", &Vec::from_iter((0..336).map(|at| days[at * 101 % 336].clone())));

    let fit = |name: &str| format!("fit {name} --target State --model if-fcm -o m.json");
    let [rising, falling] = ["rising.csv", "falling.csv"].map(|name| {
        folder.ok(&fit(name));
        folder.ok("explain m.json -o map.json");
        let map = folder.read("map.json");
        std::fs::remove_file(folder.path("map.json")).unwrap();
        (map, folder.ok("predict m.json rising.csv").stdout)
    });
    assert_eq!(rising, falling);
    assert!(rising.1.contains("hot") && rising.1.contains("cool"));
    let refusal = folder.pipe(&fit("mixed.csv"), "").stderr;
    assert!(refusal.contains("time order") && refusal.contains("--split blocked"), "{refusal}");
}

#[test]
fn faults_are_named() {
    let folder = blooms();
    let model = folder.read("model.json");
    let files = [
        ("one.csv", "x,y\n1,a\n5,a\n3,a\n".to_owned()),
        ("dirty.csv", "x,y\n1,a\nlow,b\n3,a\n".to_owned()),
        ("cut.json", model[..model.len() / 2].to_owned()),
        ("odd.json", model.replace("\"log-odds\"", "\"identity\"")),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
    folder.ok("example traffic");
    let cases: [(_, &[_]); 9] = [
        ("fit blooms.csv --target Blom -o m.json", &["did you mean \"Bloom\""]),
        ("fit one.csv --target y -o m.json", &["every row has the class \"a\""]),
        ("fit dirty.csv --target y -o m.json", &["row 3, column 1", "--categorical"]),
        ("fit blooms.csv --target Sample -o m.json", &["too many for classes"]),
        ("fit blooms.csv --target Depth --model lda -o m.json", &["lda predicts classes"]),
        ("fit blooms.csv --target Bloom -o blooms.csv", &["also an input"]),
        ("predict cut.json blooms.csv", &["cut off"]),
        ("predict odd.json blooms.csv", &["damaged"]),
        ("predict traffic.json blooms.csv", &["of kind \"map\""]),
    ];
    cases.iter().for_each(|(arguments, parts)| folder.fails(1, arguments, parts));
    assert!(
        folder
            .ok("fit blooms.csv --target Wind -o m.json")
            .stderr
            .contains("without a target were left out: 8")
    );
}

/// The fixtures hold one model of each kind, with what it predicted when it was saved.
#[test]
fn stored_models_of_every_version_still_predict_the_same() {
    let (folder, fixtures) =
        (Folder::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    let stored: Vec<Value> =
        serde_json::from_str(&std::fs::read_to_string(fixtures.join("models-v1.json")).unwrap())
            .unwrap();
    for case in &stored {
        std::fs::write(folder.path("m.json"), case["file"].to_string()).unwrap();
        let output = folder.pipe("explain m.json - --format json", case["data"].as_str().unwrap());
        let row = &serde_json::from_str::<Value>(&output.stdout).expect(&output.stderr)["rows"][0];
        assert_eq!(row["output"], case["output"]);
        assert!((row["score"].as_f64().unwrap() - case["score"].as_f64().unwrap()).abs() < 1e-9);
    }
    assert_eq!(stored.len(), 15);
}
