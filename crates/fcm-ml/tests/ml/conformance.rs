//! What every model must do.

use std::fmt::Debug;
use std::ops::ControlFlow;
use std::sync::Arc;

use fcm_core::{Scenario, Simulator};
use fcm_data::argmax;
use fcm_data::numeric::{Confusion, Errors};
use fcm_learn::gradient::Gradient;
use fcm_learn::optimise::CmaEs;
use fcm_learn::search::{Budget, Search};
use fcm_ml::baselines::{Lda, Neighbours, Tree};
use fcm_ml::svm::Svm;
use fcm_ml::{
    CorrelationMap, Dataset, Error, Estimator, FcmMp, Frcn, InnerMap, LowLevel, Ltcn, Outputs,
    Predictor, Result, Rltcn, Samples, SvmFcm, Szwed, Tuned,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{classes, gap, uniform, values};

/// Any estimator, so that one list holds them all.
trait Method: Debug {
    fn fitted(&self, data: &Dataset) -> Result<Box<dyn Predictor>>;
    fn saved(&self, data: &Dataset) -> Value;
    fn loaded(&self, saved: Value) -> Option<Box<dyn Predictor>>;
    fn repeats_and_survives_saving(&self, data: &Dataset) -> bool;
    fn stopped(&self, data: &Dataset) -> Option<Error>;
}

impl<E: Estimator<Model: Serialize + DeserializeOwned + PartialEq + 'static>> Method for E {
    fn fitted(&self, data: &Dataset) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(self.fit(data)?))
    }

    fn saved(&self, data: &Dataset) -> Value {
        serde_json::to_value(self.fit(data).unwrap()).unwrap()
    }

    fn loaded(&self, saved: Value) -> Option<Box<dyn Predictor>> {
        Some(Box::new(serde_json::from_value::<E::Model>(saved).ok()?))
    }

    fn repeats_and_survives_saving(&self, data: &Dataset) -> bool {
        let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let [model, again] =
            [1, 3].map(|threads| pool(threads).install(|| self.fit(data).unwrap()));
        let loaded: E::Model =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        model == again && model == loaded
    }

    fn stopped(&self, data: &Dataset) -> Option<Error> {
        self.fit_watched(data, &mut |_| ControlFlow::Break(())).err()
    }
}

type Methods = Vec<Box<dyn Method>>;

fn with_general_ones(mut methods: Methods) -> Methods {
    methods.extend::<Methods>(vec![
        Box::new(Rltcn { hidden: 20, ..Rltcn::default() }),
        Box::new(SvmFcm::default()),
        Box::new(Tuned(CorrelationMap::default())),
        Box::new(Svm::default()),
        Box::new(Svm { gamma: Some(0.5), cost: 5.0 }),
        Box::new(Neighbours::default()),
        Box::new(Tuned(Tree::default())),
    ]);
    methods
}

fn classifiers() -> Methods {
    let search = Search {
        budget: Budget { evaluations: Some(400), ..Budget::default() },
        ..Search::new(CmaEs)
    };
    with_general_ones(vec![
        Box::new(Szwed { iterations: 40, ..Szwed::default() }),
        Box::new(Frcn::default()),
        Box::new(LowLevel {
            learner: Arc::new(Gradient::default()),
            ..LowLevel::new(Outputs::ClassPerOutput)
        }),
        Box::new(LowLevel::new(Outputs::Thresholds)),
        Box::new(LowLevel { learner: Arc::new(search), ..LowLevel::new(Outputs::Thresholds) }),
        Box::new(Lda::default()),
    ])
}

fn regressors() -> Methods {
    with_general_ones(vec![
        Box::new(Ltcn { iterations: 40, ..Ltcn::default() }),
        Box::new(FcmMp::default()),
    ])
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

fn cases(seed: u64) -> Vec<(Box<dyn Method>, Dataset)> {
    let two = classes(awkward(150, seed), |row| usize::from(level(row) > 0.2));
    let numbers = values(awkward(150, seed), |row| [1e4 * level(row), 7.0 - row[0] / 1e12]);
    let with = |methods: Methods, data: &Dataset| {
        methods.into_iter().map(|method| (method, data.clone())).collect::<Vec<_>>()
    };
    with(classifiers(), &two).into_iter().chain(with(regressors(), &numbers)).collect()
}

#[test]
fn every_model_learns_an_easy_rule_in_awkward_units() {
    for ((method, training), (_, test)) in cases(1).into_iter().zip(cases(2)) {
        let model = method.fitted(&training).unwrap();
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
    for (method, data) in cases(1) {
        assert!(method.repeats_and_survives_saving(&data), "{method:?}");
        let model = method.fitted(&data).unwrap();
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
                    .fitted(&data)
                    .unwrap_or_else(|error| panic!("{method:?}: {error}"))
                    .predict(&extreme)
                    .unwrap();
                assert!(scores.values().iter().all(|score| score.is_finite()), "{method:?}");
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
    for (method, data) in cases(1) {
        for model in
            damaged(&method.saved(&data)).into_iter().filter_map(|saved| method.loaded(saved))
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
    let last = |inner: Result<InnerMap>| {
        let inner = inner.unwrap();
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

    let model = Rltcn::default().fit(&two).unwrap();
    let (state, map) = last(model.inner_map(&two.names()));
    let mut expected = model.states(&row).unwrap().row(0)[9..12].to_vec();
    map.to_user_units(&mut expected);
    assert!(gap(&state, &expected) < 1e-12);

    let outputs = |inner| last(inner).0[3..].to_vec();
    let model = Ltcn::default().fit(&numbers).unwrap();
    assert!(gap(&outputs(model.inner_map(&numbers.names())), model.scores(&row).row(0)) < 1e-9);
    let model = LowLevel::new(Outputs::ClassPerOutput).fit(&two).unwrap();
    assert!(gap(&outputs(model.inner_map(&two.names())), model.scores(&row).row(0)) < 1e-12);
    let model = Szwed::default().fit(&two).unwrap();
    let expected: Vec<_> = model.scores(&row).values().iter().map(|raw| raw.tanh()).collect();
    assert!(gap(&outputs(model.inner_map(&two.names())), &expected) < 1e-12);
    let model = SvmFcm::default().fit(&two).unwrap();
    let expected = model.map().latents(&row).unwrap();
    assert!(gap(&outputs(model.inner_map(&two.names())), expected.row(0)) < 1e-12);
}

#[test]
fn every_fit_can_be_cancelled() {
    for (method, data) in cases(1) {
        assert_eq!(method.stopped(&data), Some(Error::Cancelled), "{method:?}");
    }
}

#[test]
fn errors_keep_their_types() {
    let data = classes(uniform(20, 2, 1), |row| usize::from(row[0] > 0.0));
    let unknown = Rltcn { activation: fcm_core::Named::new("wavy"), ..Rltcn::default() };
    let Err(Error::Cause(cause)) = unknown.fit(&data) else { panic!("it has no typed cause") };
    assert!(cause.downcast_ref::<fcm_core::Error>().is_some());
    for gamma in [0.0, f64::NAN] {
        let error = Svm { cost: 1.0, gamma: Some(gamma) }.fit(&data).unwrap_err();
        assert!(matches!(error, Error::Setting { name, .. } if name == "gamma"));
    }
}
