//! What every model must do.

use std::sync::Arc;

use fcm_core::{Scenario, Simulator};
use fcm_data::argmax;
use fcm_data::numeric::{Confusion, Errors};
use fcm_learn::gradient::Gradient;
use fcm_learn::optimise::CmaEs;
use fcm_learn::search::{Budget, Search};
use fcm_ml::baselines::{Lda, Neighbours, Tree};
use fcm_ml::svm::{Kernel, Svm};
use fcm_ml::{
    CorrelationMap, Dataset, Estimator, FcmMp, Frcn, LowLevel, Ltcn, Method, Model, Outputs,
    Predictor, Rltcn, Samples, SvmFcm, Szwed,
};
use serde_json::Value;

use crate::{classes, gap, uniform, values};

fn for_both() -> Vec<Method> {
    vec![
        Method::Rltcn(Rltcn { hidden: 20, ..Rltcn::default() }),
        Method::SvmFcm(SvmFcm::default()),
        Method::CorrelationMap(CorrelationMap::default()).tuned(),
        Method::Svm(Svm::default()),
        Method::Svm(Svm { kernel: Kernel::Gaussian { gamma: 0.5 }, c: 5.0 }),
        Method::Neighbours(Neighbours::default()),
        Method::Tree(Tree::default()).tuned(),
    ]
}

fn classifiers() -> Vec<Method> {
    let search = Search {
        budget: Budget { evaluations: Some(400), ..Budget::default() },
        ..Search::new(CmaEs)
    };
    let own = vec![
        Method::Szwed(Szwed { iterations: 40, ..Szwed::default() }),
        Method::Frcn(Frcn::default()),
        Method::LowLevel(LowLevel {
            learner: Arc::new(Gradient::default()),
            ..LowLevel::new(Outputs::ClassPerOutput)
        }),
        Method::LowLevel(LowLevel::new(Outputs::Thresholds)),
        Method::LowLevel(LowLevel {
            learner: Arc::new(search),
            ..LowLevel::new(Outputs::Thresholds)
        }),
        Method::Lda(Lda::default()),
    ];
    [for_both(), own].concat()
}

fn regressors() -> Vec<Method> {
    [
        for_both(),
        vec![
            Method::Ltcn(Ltcn { iterations: 40, ..Ltcn::default() }),
            Method::FcmMp(FcmMp::default()),
        ],
    ]
    .concat()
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

fn cases(seed: u64) -> Vec<(Method, Dataset)> {
    let two = classes(awkward(150, seed), |row| usize::from(level(row) > 0.2));
    let numbers = values(awkward(150, seed), |row| [1e4 * level(row), 7.0 - row[0] / 1e12]);
    let with = |methods: Vec<Method>, data: &Dataset| {
        methods.into_iter().map(|own| (own, data.clone())).collect::<Vec<_>>()
    };
    [with(classifiers(), &two), with(regressors(), &numbers)].concat()
}

#[test]
fn every_model_learns_an_easy_rule_in_awkward_units() {
    for ((method, training), (_, test)) in cases(1).into_iter().zip(cases(2)) {
        let model = method.fit(&training).unwrap();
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
        assert!(merit > 0.75, "{method:?}: {merit}");
        for row in scores.rows().filter(|_| test.labels().is_some()) {
            let mut chances = row.to_vec();
            if model.to_probabilities(&mut chances) {
                assert!(
                    (chances.iter().sum::<f64>() - 1.0).abs() < 1e-12
                        && argmax(&chances) == argmax(row)
                );
            }
        }
    }
}

#[test]
fn fits_repeat_on_any_threads_and_survive_saving() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (method, data) in cases(1) {
        let [model, again] =
            [1, 3].map(|threads| pool(threads).install(|| method.fit(&data).unwrap()));
        let loaded: Model = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert!(model == again && model == loaded, "{method:?}");
        // A row's scores do not depend on the rows beside it.
        let (all, one) = (model.scores(data.features()), model.scores(&data.features().pick(&[7])));
        assert!(gap(all.row(7), one.row(0)) < 1e-7, "{method:?}");
        assert!(model.predict(&uniform(1, 3, 0)).is_err());
    }
}

#[test]
fn tiny_constant_and_extreme_data_give_finite_scores() {
    let extreme = Samples::from_rows(&[[1e140, -1e140], [0.0, 0.0]]).unwrap();
    for features in [uniform(3, 2, 1), Samples::from_fn(6, 2, |_, _| 0.3)] {
        let mut turn = 0..;
        let three = classes(features.clone(), |_| turn.next().unwrap() % 3);
        let numbers = values(features, |row| [row[0], 5.0]);
        for (methods, data) in [(classifiers(), three), (regressors(), numbers)] {
            for method in methods {
                let scores = method
                    .fit(&data)
                    .unwrap_or_else(|error| panic!("{method:?}: {error}"))
                    .predict(&extreme)
                    .unwrap();
                assert!(scores.values().iter().all(|own| own.is_finite()), "{method:?}");
            }
        }
    }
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
            all.iter().flat_map(|(name, part)| within(&|own| &mut own[name], part)).collect()
        }
        Value::Array(all) if !all.is_empty() => {
            let inside = all
                .iter()
                .enumerate()
                .take(3)
                .flat_map(|(at, part)| within(&|own| &mut own[at], part));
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
    for (method, data) in cases(1) {
        let saved = serde_json::to_value(method.fit(&data).unwrap()).unwrap();
        for model in
            damaged(&saved).into_iter().filter_map(|own| serde_json::from_value::<Model>(own).ok())
        {
            refused += usize::from(model.predict(&data.features().pick(&[0, 1])).is_err());
        }
    }
    assert!(refused > 100);
}

#[test]
fn exported_maps_take_the_models_steps_in_the_engine() {
    let two = classes(uniform(80, 3, 1), |row| usize::from(row[0] + row[1] > 0.0));
    let numbers = values(uniform(80, 3, 1), |row| [40.0 + row[0] - row[2]]);
    let row = two.features().pick(&[5]);
    let last = |model: &Model, data: &Dataset| {
        let inner = model
            .inner_map(data.feature_names(), data.output_names(), data.target_names())
            .unwrap()
            .unwrap();
        let given: Vec<_> = row.row(0).iter().copied().enumerate().collect();
        let (starts, clamps) =
            if inner.clamps_features { (Vec::new(), given) } else { (given, Vec::new()) };
        let scenario = Scenario { starts, clamps, ..Scenario::default() };
        let state = Simulator::new(&inner.map, &inner.settings)
            .unwrap()
            .advance(&[scenario], inner.steps)
            .unwrap()
            .remove(0);
        (state, inner.map)
    };
    let fitted = |method: Method, data| method.fit(data).unwrap();

    let model = fitted(Method::Rltcn(Rltcn::default()), &two);
    let (Model::Rltcn(own), (state, map)) = (&model, last(&model, &two)) else { unreachable!() };
    let mut expected = own.states(&row).unwrap().row(0)[9..12].to_vec();
    map.to_user_units(&mut expected);
    assert!(gap(&state, &expected) < 1e-12);

    let model = fitted(Method::Ltcn(Ltcn::default()), &numbers);
    assert!(gap(&last(&model, &numbers).0[3..], model.scores(&row).row(0)) < 1e-9);
    let model = fitted(Method::LowLevel(LowLevel::new(Outputs::ClassPerOutput)), &two);
    assert!(gap(&last(&model, &two).0[3..], model.scores(&row).row(0)) < 1e-12);
    let model = fitted(Method::Szwed(Szwed::default()), &two);
    assert!(
        gap(
            &last(&model, &two).0[3..],
            &model
                .scores(&row)
                .column(0)
                .chain(model.scores(&row).column(1))
                .map(f64::tanh)
                .collect::<Vec<_>>()
        ) < 1e-12
    );
    let model = fitted(Method::SvmFcm(SvmFcm::default()), &two);
    let Model::SvmFcm(own) = &model else { unreachable!() };
    assert!(gap(&last(&model, &two).0[3..], own.map().latents(&row).unwrap().row(0)) < 1e-12);
}
