//! Results that were computed elsewhere.

use fcm_core::{Map, Settings, Step};
use fcm_theory::theorems::{self, Norm, contraction_factor};
use fcm_theory::{
    Interval, System, Test, Verdict, check, feasible_bounds, passes_on_box, safe_lambda,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{assert_close, settings, unnamed};

const NORMS: [(&str, Norm); 5] = [
    ("frobenius", Norm::Frobenius),
    ("max_incoming", Norm::Incoming),
    ("max_outgoing", Norm::Outgoing),
    ("two_norm", Norm::Two),
    ("rho_abs", Norm::AbsoluteRadius),
];

fn get<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn cases(text: &str, expected: usize) -> Vec<Value> {
    let cases: Vec<Value> = get(&serde_json::from_str::<Value>(text).unwrap()["cases"]);
    assert_eq!(cases.len(), expected);
    cases
}

fn parts(case: &Value) -> (Map, Settings, Vec<(usize, f64)>) {
    let activation = get::<String>(&case["activation"]).replace("l2", "unit-norm");
    let mut spec =
        settings(&get::<String>(&case["rule"]), &activation, get(&case["lambda"])).spec();
    for name in ["k1", "k2", "phi"] {
        spec.rule.parameters.extend(case[name].as_f64().map(|value| (name.to_owned(), value)));
    }
    spec.activation.parameters.extend(case["h"].as_f64().map(|h| ("offset".to_owned(), h)));
    let clamps = get::<Option<_>>(&case["clamp"]).unwrap_or_default();
    (unnamed(&get::<Vec<Vec<f64>>>(&case["W"])), spec.resolve().unwrap(), clamps)
}

fn system(case: &Value) -> System {
    let (map, settings, clamps) = parts(case);
    System::new(&map, &settings, &clamps).unwrap()
}

#[track_caller]
fn assert_ranges(found: &[Interval], low: &Value, high: &Value, tolerance: f64) {
    let (lows, highs): (Vec<_>, Vec<_>) =
        found.iter().map(|bounds| (bounds.low, bounds.high)).unzip();
    assert_close(&lows, &get::<Vec<f64>>(low), tolerance);
    assert_close(&highs, &get::<Vec<f64>>(high), tolerance);
}

#[test]
fn no_counterexample_is_certified_and_each_gets_its_witness() {
    for case in cases(include_str!("../fixtures/counterexamples.json"), 23) {
        let ((map, settings, clamps), id) = (parts(&case), &case["id"]);
        let report = check(&map, &settings, &clamps).unwrap();
        if case["expect"] == "one_fixed_point" {
            assert_eq!(report.verdict, Verdict::Unique, "{id}");
            continue;
        }
        if case["expect"] == "cycle" {
            assert!(matches!(report.verdict, Verdict::Cycle | Verdict::Multiple), "{id}");
            assert!(report.search.attractors.iter().any(|found| found.run.range.is_some()), "{id}");
        } else {
            assert_eq!(report.verdict, Verdict::Multiple, "{id}");
        }
        let system = system(&case);
        for (name, norm) in NORMS {
            assert!(
                contraction_factor(&system, norm).is_none_or(|factor| factor >= 1.0),
                "{id}: {name}"
            );
        }
        assert_ne!(theorems::knight_bound_holds(&system), Some(true), "{id}");
        assert_ne!(theorems::size_bound_holds(&system), Some(true), "{id}");
        assert!(safe_lambda(&map, &settings).unwrap() < case["lambda"].as_f64(), "{id}");
    }
}

#[test]
fn bounds_and_contraction_factors_of_each_rule() {
    for case in cases(include_str!("../fixtures/bounds.json"), 10) {
        let (system, expected) = (system(&case), &case["box_after_3"]);
        assert_ranges(&feasible_bounds(&system, 3)[3], &expected["lo"], &expected["hi"], 1e-12);
        let factors = NORMS.map(|(_, norm)| contraction_factor(&system, norm).unwrap());
        assert_close(&factors, &NORMS.map(|(name, _)| get(&case["factors"][name])), 1e-12);
    }
}

#[test]
fn each_certificate_passes_where_it_should() {
    for case in cases(include_str!("../fixtures/certificates.json"), 5) {
        let (system, (map, settings, _)) = (system(&case), parts(&case));
        let contracts = |norm| contraction_factor(&system, norm).unwrap() < 1.0;
        let found = [
            ("frobenius", contracts(Norm::Frobenius)),
            ("two_norm", contracts(Norm::Two)),
            ("rho_abs", contracts(Norm::AbsoluteRadius)),
            (
                "box_1000",
                feasible_bounds(&system, 1000)[1000].iter().all(|bounds| bounds.width() < 1e-4),
            ),
            ("box_50_rho", passes_on_box(&system, Test::LoopGain, 50)),
            ("box_50_balanced_two_norm", passes_on_box(&system, Test::BalancedNorm, 50)),
            ("sector_tangent", passes_on_box(&system, Test::Sector, 50)),
        ];
        for (name, passes) in found {
            assert_eq!(case["passes"][name], passes, "{}: {name}", case["id"]);
        }

        // The slopes of step 50 come from the box before it.
        let (step, last) = (Step::new(&map, &settings).unwrap(), &feasible_bounds(&system, 49)[49]);
        let slopes = (0..map.size()).map(|to| {
            let ends = |from: usize| {
                [last[from].low, last[from].high].map(|a| a * step.matrices()[0].get(from, to))
            };
            let sum = |pick: fn(f64, f64) -> f64| {
                (0..map.size()).map(ends).map(|[a, b]| pick(a, b)).sum()
            };
            let (low, high) =
                step.activation(to).slope_range(sum(f64::min), sum(f64::max)).unwrap();
            Interval { low, high }
        });
        assert_ranges(
            &slopes.collect::<Vec<_>>(),
            &case["slope_lo_box_50"],
            &case["slope_hi_box_50"],
            1e-12,
        );

        let report = check(&map, &settings, &[]).unwrap();
        assert_eq!(case["unique"], report.verdict == Verdict::Unique);
        if let Some(expected) = get::<Option<Vec<f64>>>(&case["fixed_point"]) {
            assert_close(&report.search.attractors[0].run.state, &expected, 1e-9);
        }
    }
}

#[test]
fn e_stability_uses_incoming_weights() {
    for case in cases(include_str!("../fixtures/e_stability.json"), 2) {
        let [target, xi] = ["target", "xi"].map(|key| get::<Vec<f64>>(&case[key]));
        let (found, expected) =
            (theorems::e_stability(&system(&case), &target, &xi).unwrap(), &case["correct"]);
        assert_ranges(&found.next, &expected["MIN"], &expected["MAX"], 1e-12);
        assert_eq!(
            [found.is_stable, found.is_unstable],
            ["says_stable", "says_unstable"].map(|key| expected[key] == true)
        );
    }
}

#[test]
fn knights_bound_for_each_size() {
    let expected: Vec<f64> = get(&cases(include_str!("../fixtures/knight.json"), 1)[0]["bounds"]);
    assert_close(
        &(1..=20).filter_map(theorems::knight_lambda).collect::<Vec<_>>(),
        &expected,
        1e-10,
    );
    assert_eq!(theorems::knight_lambda(0), None);
}
