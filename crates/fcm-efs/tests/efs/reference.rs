//! The authors' programs on generated inputs. Each fixture names its program and version.

use fcm_data::argmax;
use fcm_efs::inference::{Conclusion, FuzzyRule, Premise};
use fcm_efs::learners::{Almmo, Almmo0, CloudDensity, Safl, Sofis};
use fcm_efs::{Online, OnlineMethod};
use serde_json::Value;

use crate::{assert_close, predict};

fn fixture(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn rows(value: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(value.clone()).unwrap()
}

fn centre(rule: &FuzzyRule) -> Vec<f64> {
    let Premise::Near(prototype) = &rule.premise else { panic!("{rule:?}") };
    prototype.axes.iter().map(|axis| axis.1[0]).collect()
}

fn follows(name: &str, mut model: impl Online, centres: &str) {
    let case = fixture(name);
    for (at, inputs) in rows(&case["x"]).iter().enumerate() {
        let found = predict(&model, inputs).unwrap_or(vec![0.0]);
        assert_close(&found, &[case["prediction"][at].as_f64().unwrap()], 1e-9);
        model.learn(inputs, &[case["y"][at].as_f64().unwrap()]).unwrap();
        assert!(
            case["rules"].is_null() || case["rules"][at] == model.rule_count(),
            "{name}, row {at}"
        );
    }
    for (at, inputs) in rows(&case["probe_x"]).iter().enumerate() {
        assert_close(
            &predict(&model, inputs).unwrap(),
            &[case["probe_prediction"][at].as_f64().unwrap()],
            1e-9,
        );
    }
    let (rules, last) = (model.rules().rules, &case["final"]);
    assert_close(
        &rules.iter().flat_map(centre).collect::<Vec<_>>(),
        &rows(&last[centres]).concat(),
        1e-9,
    );
    for (at, (rule, expected)) in rules.iter().zip(rows(&last["a"])).enumerate() {
        let Conclusion::Linear(coefficients) = &rule.conclusions[0].1 else { panic!("{rule:?}") };
        assert_close(coefficients, &expected, 1e-9);
        assert_eq!(rule.support.map(|rows| rows as f64), last["support"][at].as_f64());
    }
}

#[test]
fn almmo_follows_its_authors_programs() {
    let cases = [
        ("cauchy_static", CloudDensity::Cauchy, 2),
        ("cauchy_drift", CloudDensity::Cauchy, 3),
        ("gauss_static", CloudDensity::Gaussian, 2),
        ("gauss_drift", CloudDensity::Gaussian, 3),
        ("gauss_matlab_static", CloudDensity::MatlabGaussian, 2),
    ];
    for (name, density, inputs) in cases {
        follows(
            &format!("almmo1_{name}"),
            Almmo { density, ..Almmo::default() }.start(inputs, 1).unwrap(),
            "centre",
        );
    }
}

#[test]
fn safl_follows_its_authors_program() {
    follows("safl_drift", Safl::default().start(3, 1).unwrap(), "prototype");
}

fn class(model: &impl Online, inputs: &[f64]) -> usize {
    1 + argmax(&predict(model, inputs).unwrap())
}

fn teach(model: &mut impl Online, case: &Value, at: usize) {
    let inputs: Vec<f64> = serde_json::from_value(case["x"][at].clone()).unwrap();
    model
        .learn(
            &inputs,
            &[1.0, 2.0, 3.0].map(|label| f64::from(case["label"][at].as_f64() == Some(label))),
        )
        .unwrap();
}

fn counts(model: &impl Online) -> Vec<f64> {
    let rules = model.rules().rules;
    (0..3)
        .map(|class| rules.iter().filter(|rule| rule.conclusions[0].0 == class).count() as f64)
        .collect()
}

fn assert_probes(model: &impl Online, case: &Value, expected: &Value) {
    for (at, inputs) in rows(&case["probe_x"]).iter().enumerate() {
        assert_eq!(Some(class(model, inputs) as f64), expected[at].as_f64());
    }
}

#[test]
fn almmo0_follows_its_authors_program() {
    let (case, mut model) = (fixture("almmo0"), Almmo0::default().start(4, 3).unwrap());
    for (at, (inputs, expected)) in rows(&case["x"]).iter().zip(rows(&case["rules"])).enumerate() {
        assert!(
            case["prediction"][at]
                .as_f64()
                .is_none_or(|label| label == class(&model, inputs) as f64)
        );
        teach(&mut model, &case, at);
        assert_eq!(counts(&model), expected);
    }
    assert_probes(&model, &case, &case["probe_prediction"]);
    let saved = serde_json::to_value(&model).unwrap();
    for (prototypes, expected) in
        (0..3).map(|class| (&saved["classes"][class]["prototypes"], &case["final"][class]))
    {
        for (at, centre) in rows(&expected["centre"]).iter().enumerate() {
            assert_close(
                &serde_json::from_value::<Vec<f64>>(prototypes[at]["cloud"]["centre"].clone())
                    .unwrap(),
                centre,
                1e-9,
            );
            assert_close(
                &[prototypes[at]["radius"].as_f64().unwrap()],
                &[expected["radius"][at].as_f64().unwrap()],
                1e-9,
            );
        }
    }
}

#[test]
fn sofis_follows_its_authors_program() {
    let case = fixture("sofis");
    for run in case["runs"].as_array().unwrap() {
        let granularity = run["granularity"].as_u64().unwrap() as usize;
        let mut model = Sofis { granularity, ..Sofis::default() }.start(4, 3).unwrap();
        (0..300).for_each(|at| teach(&mut model, &case, at));
        assert_probes(&model, &case, &run["probe_prediction_offline"]);
        for (at, expected) in (300..).zip(rows(&run["rules"])) {
            teach(&mut model, &case, at);
            assert_eq!(counts(&model), expected);
        }
        assert_probes(&model, &case, &run["probe_prediction_final"]);
        let expected: Vec<_> =
            (0..3).flat_map(|class| rows(&run["final"][class]["centre"]).concat()).collect();
        assert_close(
            &model.rules().rules.iter().flat_map(centre).collect::<Vec<_>>(),
            &expected,
            1e-9,
        );
    }
}
