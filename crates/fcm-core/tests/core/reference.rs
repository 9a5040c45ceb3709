//! Results that were computed elsewhere.

use fcm_core::{Named, Preset, Scenario, Settings, SettingsSpec, Simulator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{assert_close, unnamed};

fn get<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn cases(file: &Value, expected: usize) -> &[Value] {
    let cases = file["cases"].as_array().unwrap();
    assert_eq!(cases.len(), expected);
    cases
}

fn peer_results(name: &str) -> Value {
    let folder = std::env::var("FCM_REFERENCE_DIR").expect("FCM_REFERENCE_DIR must be set");
    serde_json::from_slice(&std::fs::read(format!("{folder}/golden/maps/{name}")).unwrap()).unwrap()
}

fn starting_at(start: &Value) -> Scenario {
    Scenario {
        starts: get::<Vec<f64>>(start).into_iter().enumerate().collect(),
        ..Scenario::default()
    }
}

fn with_names(base: Settings, rule: &str, activation: &str, lambda: f64) -> SettingsSpec {
    let mut activation = Named::new(activation);
    if ["sigmoid", "tanh"].contains(&activation.name.as_str()) {
        activation = activation.with("lambda", lambda);
    }
    SettingsSpec { rule: Named::new(rule), activation, ..base.spec() }
}

fn fixture_settings(case: &Value) -> Settings {
    let activation = get::<String>(&case["activation"]).replace("l2", "unit-norm");
    let rule: String = get(&case["rule"]);
    let mut spec = with_names(Settings::default(), &rule, &activation, get(&case["lambda"]));
    for name in ["k1", "k2", "phi"] {
        spec.rule.parameters.extend(case[name].as_f64().map(|value| (name.to_owned(), value)));
    }
    spec.activation.parameters.extend(case["h"].as_f64().map(|h| ("offset".to_owned(), h)));
    spec.conventions.max_steps = 5000;
    spec.conventions.tolerance = 1e-12;
    spec.resolve().unwrap()
}

fn fixture_scenario(case: &Value, start: &Value) -> Scenario {
    Scenario { clamps: get::<Option<_>>(&case["clamp"]).unwrap_or_default(), ..starting_at(start) }
}

#[track_caller]
fn assert_trajectory(weights: &Value, settings: &Settings, scenario: &Scenario, expected: &Value) {
    let (map, expected) = (unnamed(&get::<Vec<Vec<f64>>>(weights)), get::<Vec<Vec<f64>>>(expected));
    let simulator = Simulator::new(&map, settings).unwrap();
    let found = simulator.trajectory(scenario, expected.len() - 1).unwrap();
    assert_close(&found.concat(), &expected.concat(), 1e-12);
}

#[test]
fn three_steps_of_each_rule() {
    let file = serde_json::from_str(include_str!("../fixtures/steps.json")).unwrap();
    for case in cases(&file, 10) {
        let mut expected: Vec<Value> = get(&case["steps_1_to_3"]);
        expected.insert(0, case["start"].clone());
        let scenario = fixture_scenario(case, &case["start"]);
        assert_trajectory(&case["W"], &fixture_settings(case), &scenario, &expected.into());
    }
}

#[test]
fn known_attractors_and_periods() {
    let file = serde_json::from_str(include_str!("../fixtures/attractors.json")).unwrap();
    for case in cases(&file, 23) {
        let map = unnamed(&get::<Vec<Vec<f64>>>(&case["W"]));
        let simulator = Simulator::new(&map, &fixture_settings(case)).unwrap();
        for expected in case["runs"].as_array().unwrap() {
            let run = simulator.run(&fixture_scenario(case, &expected["start"])).unwrap();
            if expected["period"] == 1 {
                assert_eq!(run.outcome.name(), "fixed-point", "{}", case["id"]);
                assert_close(&run.state, &get::<Vec<f64>>(&expected["final"]), 1e-9);
            } else {
                assert_eq!(run.outcome.period(), get(&expected["period"]), "{}", case["id"]);
            }
        }
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmpy_trajectories_and_stopping_points() {
    let file = peer_results("fcmpy_simulate.json");
    for case in cases(&file, 24) {
        let rule = get::<String>(&case["rule"]).replace("mKosko", "modified-kosko");
        let activation: String = get(&case["transfer"]);
        // FCMpy's tanh ignores lambda.
        let lambda = if activation == "tanh" { 1.0 } else { get(&case["l"]) };
        let spec = with_names(Preset::Fcmpy.settings(), &rule, &activation, lambda);
        let (settings, scenario) = (spec.resolve().unwrap(), starting_at(&case["initial"]));
        let weights = &file["maps"][case["map"].as_str().unwrap()];
        assert_trajectory(weights, &settings, &scenario, &case["trajectory"]);

        let map = unnamed(&get::<Vec<Vec<f64>>>(weights));
        let run = Simulator::new(&map, &settings).unwrap().run(&scenario).unwrap();
        assert_eq!(run.outcome.name() == "fixed-point", case["reported_converged"]);
        assert_eq!(run.steps + 1, case["trajectory"].as_array().unwrap().len());
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn r_fcm_trajectories() {
    let file = peer_results("rfcm_infer.json");
    for case in cases(&file, 24) {
        let infer: String = get(&case["infer"]);
        let rule = match infer.trim_end_matches('c') {
            "k" => "classic",
            "mk" => "extended",
            _ => "rescaled",
        };
        let activation = match case["transform"].as_str().unwrap() {
            "b" => "bivalent",
            "tr" => "trivalent",
            "s" => "sigmoid",
            _ => "tanh",
        };
        let spec = with_names(Settings::default(), rule, activation, get(&case["lambda"]));
        let mut scenario = starting_at(&case["initial"]);
        if infer.ends_with('c') {
            scenario.clamps =
                scenario.starts.iter().copied().filter(|held| held.1 == 1.0).collect();
        }
        assert_trajectory(
            &file["weights"],
            &spec.resolve().unwrap(),
            &scenario,
            &case["trajectory"],
        );
    }
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn fcmconfr_clamped_scenarios_on_crisp_maps() {
    let file = peer_results("fcmconfr_inference.json");
    let mut checked = 0;
    for case in cases(&file, 60) {
        let weights = &file["maps"][case["map"].as_str().unwrap()]["weights"];
        let clamps = get::<Vec<f64>>(&case["clamp"]).into_iter().enumerate();
        let clamps: Vec<_> = clamps.filter(|clamp| clamp.1 != 0.0).collect();
        if weights.is_null() || clamps.is_empty() || case["point_of_inference"] != "final" {
            continue;
        }
        let (rule, squash): (String, String) = (get(&case["rule"]), get(&case["squash"]));
        let spec = with_names(Preset::Fcmconfr.settings(), &rule, &squash, get(&case["lambda"]));
        let map = unnamed(&get::<Vec<Vec<f64>>>(weights));
        let simulator = Simulator::new(&map, &spec.resolve().unwrap()).unwrap();
        let run = simulator.run(&Scenario { clamps, ..Scenario::default() }).unwrap();
        assert_close(&simulator.baseline().state, &get::<Vec<f64>>(&case["baseline"]), 1e-12);
        assert_close(&run.state, &get::<Vec<f64>>(&case["scenario"]), 1e-12);
        checked += 1;
    }
    assert!(checked >= 5, "only {checked} cases were checked");
}
