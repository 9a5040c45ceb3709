//! What every learner of one row at a time must do.

use fcm_data::numeric::Errors;
use fcm_data::{Random, argmax};
use fcm_efs::inference::RuleBase;
use fcm_efs::stream::{Lagged, Layout, Stream, Truth};
use fcm_efs::{Affine, Dataset, Estimator, Method, Online, Prediction, Rescaling, Samples};
use fcm_tasks::registry::Kind;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::{Case, REGISTRY, cases, saved};

fn learners() -> Vec<Case> {
    let quick = json!({"particles": 6, "iterations": 4, "evaluations": 200});
    cases(Kind::Stream, &quick, &[("almmo-gaussian", json!({"selects_inputs": true}))])
}

fn method(case: &Case) -> Method {
    REGISTRY.stream_learner(case.name(), &case.params).unwrap().state
}

fn methods() -> Vec<Method> {
    learners().iter().map(method).collect()
}

fn regressors() -> impl Iterator<Item = Method> {
    methods().into_iter().filter(|method| !method.needs_classes())
}

/// Points of the square from -1 to 1.
fn points(count: usize, seed: u64) -> Vec<[f64; 2]> {
    let mut random = Random::new(seed);
    (0..count).map(|_| [random.signed(), random.signed()]).collect()
}

fn predict(model: &impl Online, inputs: &[f64]) -> Option<Vec<f64>> {
    model.predict(inputs, &mut Prediction::default()).unwrap().map(<[_]>::to_vec)
}

/// Predicts and then learns each row, and gives the RMSE on the last `scored`.
fn prequential<const N: usize>(
    model: &mut impl Online,
    rows: &[([f64; N], f64)],
    scored: usize,
) -> f64 {
    let mut errors = Errors::default();
    for (at, (inputs, target)) in rows.iter().enumerate() {
        if at + scored >= rows.len() {
            errors.add(*target, predict(model, inputs).unwrap()[0]);
        }
        model.learn(inputs, &[*target]).unwrap();
    }
    errors.rmse()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}

fn layout(has_classes: bool) -> Layout {
    let mut layout = Layout::new(vec!["a".into(), "b".into()], vec!["y".into()]);
    layout.inputs.push(Lagged { column: 0, lag: 2 });
    Layout { has_classes, ..layout }
}

/// The scale grows all along, and the third class comes late.
fn feed(stream: &mut Stream, at: usize, point: [f64; 2]) {
    let columns = point.map(|value| value * (1.0 + at as f64 / 100.0));
    let class = ["low", "HIGH", "High", "late"]
        [if at > 400 && point[1] > 0.8 { 3 } else { usize::from(point[0] > 0.0) * (1 + at % 2) }];
    let truth = match stream.layout().has_classes {
        _ if at % 50 == 49 => Truth::Unknown,
        true => Truth::Class(class),
        false => Truth::Values(&[columns[0].sin() + columns[1]]),
    };
    stream.step(&columns, truth).unwrap();
}

#[test]
fn resuming_gives_the_same_bits_and_a_refused_row_changes_nothing() {
    for (method, has_classes) in methods()
        .into_iter()
        .map(|method| (method, true))
        .chain(regressors().map(|method| (method, false)))
    {
        let mut steady = Stream::new(layout(has_classes), &method).unwrap();
        let mut stopped = steady.clone();
        for (at, point) in points(1100, 1).into_iter().enumerate() {
            if [0, 1, 3, 100, 257, 299, 401, 999].contains(&at) {
                let file: Stream<Box<RawValue>> = serde_json::from_str(&saved(&stopped)).unwrap();
                stopped = file.restore(method.load(file.model()).unwrap(), &method).unwrap();
                for columns in [&[0.0, f64::INFINITY][..], &[1e200, 0.0], &[0.0]] {
                    assert!(
                        stopped.step(columns, Truth::Class("new")).is_err()
                            && stopped.prediction().is_none()
                    );
                }
                assert!(stopped.step(&point, Truth::Values(&[f64::INFINITY])).is_err());
            }
            feed(&mut steady, at, point);
            feed(&mut stopped, at, point);
            assert_eq!(steady.prediction(), stopped.prediction(), "{method:?}, row {at}");
            assert_eq!(steady.prediction().is_some(), at > 2, "{method:?}, row {at}");
        }
        assert!(
            saved(&steady) == saved(&stopped)
                && steady.output_names().len() == if has_classes { 3 } else { 1 }
        );
        let mae = steady.errors()[0].map(|errors| errors.mae());
        assert!(mae.model < 0.7 * mae.last_value, "{method:?}: {mae:?}");
    }
}

#[test]
fn printed_rules_agree_with_the_predictions() {
    // An ensemble prints the rules of its first layer, which its own tests hold to those members' predictions.
    let single = learners().into_iter().filter(|case| case.name() != "meefis");
    for method in single.map(|case| method(&case)).filter(|method| !method.needs_classes()) {
        let mut stream = Stream::new(layout(false), &method).unwrap();
        points(900, 2).into_iter().enumerate().for_each(|(at, point)| feed(&mut stream, at, point));
        let (model, rules) =
            (stream.model(), stream.rules().to_string().parse::<RuleBase>().unwrap());
        for inputs in points(20, 3).iter().map(|point| [5.0 * point[0], 5.0 * point[1], 1.0]) {
            let mut prediction = Prediction::default();
            let expected = model.predict(&inputs, &mut prediction).unwrap().unwrap().to_vec();
            assert_eq!([prediction.weights.len(), model.rule_count()], [rules.rules.len(); 2]);
            let values =
                rules.rules.iter().map(|rule| rule.conclusions[0].1.value(&inputs).unwrap());
            assert_close(
                &[values.zip(&prediction.weights).map(|(value, weight)| value * weight).sum()],
                &expected,
                1e-8,
            );
            if model.has_exact_rules() {
                assert_close(&[rules.infer(&inputs).unwrap()[0].unwrap()], &expected, 1e-8);
            }
        }
    }
}

#[test]
fn new_units_keep_the_function() {
    let change = [3.0, -2.0, 7.0].map(|origin| Affine { origin, gain: 0.5, image: 1.0 });
    for method in regressors() {
        let mut model = method.start(2, 1).unwrap();
        points(500, 4).iter().for_each(|point| model.learn(point, &[point[0] * point[1]]).unwrap());
        let before = predict(&model, &[0.3, 0.4]).unwrap()[0];
        let is_done = model.rescale(Rescaling { inputs: &change[..2], outputs: &change[2..] });
        let (inputs, expected) = match is_done {
            true => ([change[0].apply(0.3), change[1].apply(0.4)], change[2].apply(before)),
            false => ([0.3, 0.4], before),
        };
        assert_close(&predict(&model, &inputs).unwrap(), &[expected], 1e-9);
    }
}

#[test]
fn the_cap_holds_and_wild_data_gives_no_nan() {
    for case in learners() {
        let method = method(&case.with(&json!({"max_rules": 4})));
        for mut model in
            [method.classifier(2, 2).unwrap()].into_iter().chain(method.regressor(2, 2))
        {
            for (at, point) in points(1300, 5).into_iter().enumerate() {
                let inputs = point.map(|value| value * [0.0, 1.0, 1e-90, 1e90, 1.0][at / 150 % 5]);
                model.learn(&inputs, &[f64::from(at % 2 == 0), f64::from(at % 2 == 1)]).unwrap();
                assert!(
                    predict(&model, &inputs).is_some() && model.rule_count() <= 4,
                    "{method:?}, row {at}"
                );
            }
            assert!(method.load(&to_raw_value(&model).unwrap()).is_ok(), "{method:?}");
        }
    }
}

#[test]
fn a_table_that_is_sorted_by_class_is_fitted() {
    let mut all = points(500, 6);
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let data = Dataset::classes(
        Samples::from_rows(&all).unwrap(),
        all.iter().map(|point| usize::from(point[0] > 0.0)).collect(),
    )
    .unwrap();
    for method in methods() {
        let model = method.fit(&data).unwrap();
        let is_right = |point: &&[f64; 2]| {
            argmax(&predict(&model, *point).unwrap()) == usize::from(point[0] > 0.0)
        };
        let right = points(200, 7).iter().filter(is_right).count();
        assert!(
            right >= 150 && saved(&model) == saved(&method.fit(&data).unwrap()),
            "{method:?}: {right}"
        );
    }
}

#[test]
fn the_inputs_units_do_not_matter() {
    for method in regressors() {
        let [plain, others @ ..] =
            [(1.0, 0.0), (1e9, 0.0), (1e-6, 0.0), (1.0, 1e8)].map(|(gain, shift)| {
                let row = |point: &[f64; 2]| {
                    (point.map(|value| value * gain + shift), point[0] + 2.0 * point[1] + 0.5)
                };
                prequential(
                    &mut method.regressor(2, 1).unwrap(),
                    &points(900, 1).iter().map(row).collect::<Vec<_>>(),
                    300,
                )
            });
        assert!(
            others.iter().all(|error| (error - plain).abs() < 0.02 * plain + 1e-6),
            "{method:?}: {plain} {others:?}"
        );
    }
}

#[test]
fn learning_resumes_after_a_long_silence() {
    let signal = points(2000, 2).into_iter().map(|point| (point, point[0] - point[1]));
    let rows: Vec<_> = std::iter::repeat_n(([0.0; 2], 0.0), 20_000).chain(signal).collect();
    let can_forget =
        learners().into_iter().filter(|case| case.listing.param("forgetting").is_some());
    let forgetful = can_forget.map(|case| method(&case.with(&json!({"forgetting": 0.98}))));
    for method in forgetful.filter(|method| !method.needs_classes()) {
        let error = prequential(&mut method.regressor(2, 1).unwrap(), &rows, 300);
        assert!(error < 0.05, "{method:?}: {error}");
    }
}

#[test]
fn inputs_on_one_line_are_learned() {
    let rows: Vec<_> =
        (0..3000).map(f64::from).map(|t| ([t, -t, -2.0 * t, 0.2 * t], 2.0 * t)).collect();
    // These are refitted only now and then, so a line soon leaves the range that they know.
    let offline = ["pso-almmo", "genetic", "wang-mendel"];
    for case in learners().iter().filter(|case| !offline.contains(&case.name())) {
        let method = method(case);
        if method.needs_classes() {
            continue;
        }
        let mut model = method.regressor(4, 1).unwrap();
        let error = prequential(&mut model, &rows, 1000);
        assert!(error < 0.01 * 6000.0 && model.rules().check().is_ok(), "{method:?}: {error}");
    }
    assert!(prequential(&mut Method::default().regressor(4, 1).unwrap(), &rows, 1000) < 0.01);
}
