//! What every classifier and regressor must do. Stream learners are among them.

use std::ops::ControlFlow;

use fcm_data::model::{Dataset, Estimator, Predictor, Targets};
use fcm_data::numeric::{Confusion, Errors};
use fcm_data::params::StoredModel;
use fcm_data::{Error, Random, Samples, argmax};
use fcm_tasks::registry::{AnyEstimator, AnyModel, Kind};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::{Case, REGISTRY, as_series, cases, gap, on_threads, saved};

fn estimators() -> Vec<AnyEstimator<'static>> {
    let quick = json!({"hidden": 20, "iterations": 40, "particles": 6, "evaluations": 200, "rounds": 40, "trees": 5});
    let variants = [
        ("class-per-output", json!({"method": "lbfgs"})),
        ("thresholds", json!({"method": "cma-es"})),
        #[cfg(feature = "linfa")]
        ("kernel-svm", json!({"gamma": 0.5, "cost": 5})),
    ];
    let build = |case: &Case| REGISTRY.estimator(case.name(), &case.params).unwrap();
    let tuned = ["correlation-map", "tree"]
        .map(|name| REGISTRY.estimator(name, &Default::default()).unwrap().tuned().unwrap());
    cases(Kind::Fit, &quick, &variants).iter().map(build).chain(tuned).collect()
}

/// Whether it takes this kind of target. One that does not must say so, and so must its description.
fn takes(estimator: &AnyEstimator, data: &Dataset) -> bool {
    let Err(error) = estimator.fit(data) else { return true };
    let only = if data.labels().is_some() { "number" } else { "class" };
    let about = REGISTRY.find(Kind::Fit, estimator.name()).unwrap().about();
    assert!(
        error.to_string().contains(&format!("predicts {only}")) && about.contains(only),
        "{estimator:?}: {error}"
    );
    false
}

/// Each estimator with each of these datasets that it takes.
fn paired(classes: &Dataset, numbers: &Dataset) -> Vec<(AnyEstimator<'static>, Dataset)> {
    let mut pairs = Vec::new();
    for data in [classes, numbers] {
        let levels: Vec<_> = data.features().rows().map(level).collect();
        let series = data.pick(&as_series(&levels)).unwrap().ordered(true);
        for estimator in estimators() {
            let data = if estimator.intake().needs_time_order { &series } else { data };
            if takes(&estimator, data) {
                pairs.push((estimator, data.clone()));
            }
        }
    }
    for estimator in estimators() {
        assert!(pairs.iter().any(|(able, _)| able.name() == estimator.name()), "{estimator:?}");
    }
    pairs
}

fn uniform(rows: usize, width: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    Samples::from_fn(rows, width, |_, _| random.signed())
}

fn classes(features: Samples, label: impl FnMut(&[f64]) -> usize) -> Dataset {
    let labels = features.rows().map(label).collect();
    Dataset::classes(features, labels).unwrap()
}

fn values<const N: usize>(features: Samples, targets: impl FnMut(&[f64]) -> [f64; N]) -> Dataset {
    let targets = Samples::new(N, features.rows().flat_map(targets).collect()).unwrap();
    Dataset::new(features, Targets::Values(targets)).unwrap()
}

/// Features in very different units, with a constant one and a twin.
fn awkward(rows: usize, seed: u64) -> Samples {
    let plain = uniform(rows, 2, seed);
    Samples::from_fn(rows, 4, |row, at| {
        [1e9 * plain.row(row)[0], 1e-6 * plain.row(row)[1] + 1.0, 0.1, 1e9 * plain.row(row)[0]][at]
    })
}

fn level(row: &[f64]) -> f64 {
    row[0] / 1e9 + (row[1] - 1.0) * 1e6
}

fn trials(seed: u64) -> Vec<(AnyEstimator<'static>, Dataset)> {
    let two = classes(awkward(150, seed), |row| usize::from(level(row) > 0.2));
    let numbers = values(awkward(150, seed), |row| [1e4 * level(row), 7.0 - row[0] / 1e12]);
    paired(&two, &numbers)
}

fn stored(model: &AnyModel) -> StoredModel {
    serde_json::from_str(&saved(model)).unwrap()
}

#[test]
fn every_model_learns_an_easy_rule_in_awkward_units() {
    for ((estimator, training), (_, test)) in trials(1).into_iter().zip(trials(2)) {
        let model = estimator.fit(&training).unwrap();
        let scores = model.predict(test.features()).unwrap();
        let merit = match test.labels() {
            Some(labels) => {
                Confusion::of(labels.iter().copied().zip(scores.rows().map(argmax))).accuracy()
            }
            None => (0..2)
                .map(|at| {
                    Errors::of(test.outputs().column(at).zip(scores.column(at)))
                        .r_squared()
                        .unwrap()
                })
                .fold(1.0, f64::min),
        };
        let least = match estimator.name() {
            // It is the baseline that ignores the features.
            "trivial" => f64::NEG_INFINITY,
            // Its weights are correlations, and are not fitted to the target.
            "correlation-map" => 0.79,
            _ => 0.8,
        };
        assert!(merit > least, "{estimator:?}: {merit}");
        for row in scores.rows().filter(|_| test.labels().is_some()) {
            let mut chances = row.to_vec();
            if model.to_probabilities(&mut chances) {
                assert!(
                    (chances.iter().sum::<f64>() - 1.0).abs() < 1e-12
                        && argmax(&chances) == argmax(row),
                    "{estimator:?}"
                );
            }
        }
    }
}

#[test]
fn fits_repeat_on_any_threads_and_survive_saving() {
    for (estimator, data) in trials(1) {
        let [model, again] =
            [1, 3].map(|threads| on_threads(threads, || estimator.fit(&data).unwrap()));
        let loaded = REGISTRY.load_model(&stored(&model)).unwrap();
        let scores = model.scores(data.features());
        for twin in [again, loaded] {
            assert!(saved(&twin) == saved(&model), "{estimator:?}");
            assert!(twin.scores(data.features()) == scores, "{estimator:?}");
        }
        // A row's scores do not depend on the rows beside it.
        let alone = model.scores(&data.features().pick(&[7]));
        assert!(gap(scores.row(7), alone.row(0)) < 1e-7, "{estimator:?}");
        assert!(model.predict(&uniform(1, 3, 0)).is_err(), "{estimator:?}");
    }
}

#[test]
fn tiny_constant_and_extreme_data_give_finite_scores() {
    let extreme = Samples::from_rows(&[[1e140, -1e140], [0.0, 0.0]]).unwrap();
    let mut faults = Vec::new();
    for features in [uniform(3, 2, 1), Samples::from_fn(6, 2, |_, _| 0.3)] {
        let mut turn = 0..;
        let three = classes(features.clone(), |_| turn.next().unwrap() % 3);
        for (estimator, data) in paired(&three, &values(features, |row| [row[0], 5.0])) {
            match estimator.fit(&data).unwrap().predict(&extreme) {
                Ok(scores) if scores.values().iter().all(|score| score.is_finite()) => {}
                fault => faults.push(format!("{estimator:?}: {fault:?}")),
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Every way to shorten one list or to raise one whole number.
fn damaged(value: &Value) -> Vec<Value> {
    let within = |key: &dyn Fn(&mut Value) -> &mut Value, part: &Value| {
        let put = |changed| {
            let mut whole = value.clone();
            *key(&mut whole) = changed;
            whole
        };
        damaged(part).into_iter().map(put).collect::<Vec<_>>()
    };
    match value {
        Value::Object(all) => {
            all.iter().flat_map(|(name, part)| within(&|whole| &mut whole[name], part)).collect()
        }
        Value::Array(all) if !all.is_empty() => {
            let inside = all
                .iter()
                .enumerate()
                .take(3)
                .flat_map(|(at, part)| within(&|whole| &mut whole[at], part));
            inside.chain([all[1..].into(), Value::Array(Vec::new())]).collect()
        }
        Value::Number(number) if number.is_u64() => vec![0.into(), 9999.into()],
        Value::String(_) => vec!["other".into()],
        _ => Vec::new(),
    }
}

#[test]
fn a_damaged_model_is_refused_or_runs_but_never_panics() {
    let mut refused = 0;
    for (estimator, data) in trials(1) {
        println!("{estimator:?}");
        let (sound, rows) = (stored(&estimator.fit(&data).unwrap()), data.features().pick(&[0, 1]));
        for state in damaged(&serde_json::from_str(sound.state.get()).unwrap()) {
            if let Ok(model) = REGISTRY.load_model(&sound.with_state(to_raw_value(&state).unwrap()))
            {
                refused += usize::from(model.predict(&rows).is_err());
            }
        }
    }
    assert!(refused > 100);
}

#[test]
fn every_fit_can_be_cancelled() {
    for (estimator, data) in trials(1) {
        let stopped = estimator.fit_watched(&data, &mut |_| ControlFlow::Break(()));
        assert_eq!(stopped.err(), Some(Error::Cancelled), "{estimator:?}");
    }
}
