use fcm_core::activation::Sigmoid;
use fcm_core::rule::Extended;
use fcm_core::{Map, Settings};
use fcm_learn::hebbian::{Active, Differential, Goals, Nonlinear};
use fcm_learn::{Bounds, Drawn, Learner, NamedRange, Prior, Series, Setup, Undrawn};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{distance, fitted, golden, unscaled, weights};

fn get<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
#[ignore = "needs FCM_REFERENCE_DIR"]
fn nonlinear_and_active_learning_match_fcmpy() {
    let golden = golden("fcmpy_hebbian");
    let names: Vec<String> = get(&golden["concepts"]);
    let map = |rows: &Value| Map::from_rows(&names, &get::<Vec<Vec<f64>>>(rows)).unwrap();
    let (sketch, series) =
        (map(&golden["weights"]), Series::from_runs(&names, [get(&golden["initial"])]).unwrap());
    let range = |(name, ends): (&String, &Value)| {
        NamedRange::new(name, Bounds::new(get(&ends[0]), get(&ends[1])).unwrap())
    };
    let ranges: Vec<_> = golden["desired"].as_object().unwrap().iter().map(range).collect();
    let groups: Vec<Vec<String>> = get(&golden["activation_order"]);

    let cases = golden["cases"].as_array().unwrap();
    for case in cases {
        let number = |key: &str| case["params"][key].as_f64();
        let either = |a, b| number(a).or(number(b)).unwrap();
        let goals = Goals {
            ranges: ranges.clone(),
            tolerance: get(&case["params"]["thresh"]),
            rounds: get(&case["params"]["iterations"]),
        };
        let (rate, decay, rounds) =
            (either("learning_rate", "b1"), either("decay", "b2"), goals.rounds);
        let [rate_fading, decay_fading] = ["lbd1", "lbd2"].map(|key| number(key).unwrap_or(0.0));
        let learner: Box<dyn Learner> = match case["algorithm"] == "NHL" {
            true => Box::new(Nonlinear { rate, decay: 1.0 - decay, goals }),
            false => Box::new(Active {
                rate,
                decay,
                rate_fading,
                decay_fading,
                groups: groups.clone(),
                goals,
            }),
        };
        let settings = Settings::new(Extended::default(), Sigmoid::new(number("l").unwrap()));
        let prior = Some(Prior { map: sketch.clone(), drawn: Drawn::Free, undrawn: Undrawn::Free });
        let fit = fitted(learner.as_ref(), &series, &Setup { settings, prior, ..unscaled() });
        assert!(distance(&fit.map, &map(&case["learned"])) < 1e-12, "{}", case["params"]);
        let stop = case["converged_at_zero_based_step"].as_u64();
        assert_eq!(
            (fit.losses.len(), fit.remarks.is_empty()),
            (stop.map_or(rounds, |round| round as usize + 1), stop.is_some())
        );
    }
    assert_eq!(cases.len(), 12);
}

#[test]
fn one_round_of_each_rule_matches_a_hand_calculation() {
    let sketch = Map::from_rows(["A", "B"], &[[0.0, -0.5], [0.0, 0.0]]).unwrap();
    let setup = Setup { prior: Some(Prior::new(sketch)), ..unscaled() };
    let start = Series::from_runs(["A", "B"], [vec![0.8, 0.4]]).unwrap();
    let goals = Goals { ranges: vec!["B=0..0.1".parse().unwrap()], rounds: 1, ..Goals::default() };
    let learned = |learner: &dyn Learner| weights(&fitted(learner, &start, &setup).map)[1];
    let nonlinear = Nonlinear { rate: 0.1, decay: 0.1, goals: goals.clone() };
    assert!((learned(&nonlinear) - (-0.45 + 0.04 * 0.6)).abs() < 1e-15);
    // A has no cause, so it fires to 0.5.
    let active = Active {
        rate: 0.1,
        decay: 0.2,
        groups: vec![vec!["A".into()]],
        goals,
        ..Active::default()
    };
    assert!((learned(&active) - (-0.4 + 0.05 * 0.65)).abs() < 1e-15);

    // A rises and B then falls. B stood still, so its edge to A is not touched.
    let series = Series::from_runs(["A", "B"], [vec![0.2, 0.5, 0.6, 0.5, 0.7, 0.1]]).unwrap();
    assert_eq!(
        weights(&fitted(&Differential::default(), &series, &unscaled()).map),
        [0.0, -0.1, 0.0, 0.0]
    );
}
