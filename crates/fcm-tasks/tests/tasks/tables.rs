//! Fitting, predicting, evaluating and explaining.

use std::ops::ControlFlow;

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Frame, Samples, Values};
use fcm_tasks::evaluate::{EvaluateRequest, Metrics};
use fcm_tasks::explain::{ExplainRequest, RowChoice};
use fcm_tasks::fit::FitRequest;
use fcm_tasks::registry::{Entry, Evidence};
use fcm_tasks::{Context, ErrorKind, Misuse, Model, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

fn numbers(name: &'static str, values: &[f64]) -> (&'static str, Values) {
    (name, Values::Numbers(values.to_vec()))
}

/// `Bloom` is whether `Heat` is above 0.5, and `Algae` is `3 Heat - Wind`.
fn lake(target: &'static str) -> Frame {
    let wave =
        |step: f64| (0..60).map(|row| (step * f64::from(row * row)).sin()).collect::<Vec<_>>();
    let (heat, wind) = (wave(1.0), wave(0.37));
    let values = match target {
        "Bloom" => {
            Values::Labels(heat.iter().map(|&heat| if heat > 0.5 { "yes" } else { "no" }).collect())
        }
        _ => {
            Values::Numbers(heat.iter().zip(&wind).map(|(heat, wind)| 3.0 * heat - wind).collect())
        }
    };
    Frame::new([numbers("Heat", &heat), numbers("Wind", &wind), (target, values)]).unwrap()
}

fn request(target: &str, model: &str, params: Value) -> FitRequest {
    serde_json::from_value(json!({"target": [target], "model": model, "params": params})).unwrap()
}

fn fit(request: &FitRequest, frame: &Frame) -> Model {
    request.run(frame, &mut Context::default()).unwrap().model
}

fn reloaded(model: &Model, registry: &Registry) -> Model {
    Model::from_bytes(model.to_bytes(registry).unwrap(), registry).unwrap()
}

#[test]
fn four_lines_fit_predict_save_and_load() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("bloom.json");
    let new = Frame::new([numbers("wind", &[0.1, 0.2]), numbers("heat", &[0.95, -0.5])]).unwrap();
    let model = Model::fit(&lake("Bloom"), "Bloom").unwrap();
    assert_eq!(model.predict(&new).unwrap().labels(), ["yes", "no"]);
    model.save(path).unwrap();
    assert_eq!(Model::load(path).unwrap().predict(&new).unwrap(), model.predict(&new).unwrap());
}

#[test]
fn k_is_a_setting_and_is_saved() {
    let frame =
        Frame::new([numbers("x", &[0.5, 1.5, 4.5]), numbers("y", &[10.5, 20.5, 70.5])]).unwrap();
    let new = Frame::new([numbers("x", &[2.5])]).unwrap();
    // The distances are 1, 2 and 2, and each row counts with 1 over its square.
    for (k, expected) in [(1, 20.5), (3, (20.5 + 81.0 / 4.0) / 1.5)] {
        let model =
            reloaded(&fit(&request("y", "knn", json!({"k": k})), &frame), &Registry::built_in());
        assert!((model.predict(&new).unwrap().scores.row(0)[0] - expected).abs() < 1e-9);
        assert_eq!(model.params().unwrap()["k"], k);
    }
}

#[test]
fn a_linear_model_stays_linear_and_its_contributions_are_its_terms() {
    let frame = lake("Algae");
    let model =
        reloaded(&fit(&request("Algae", "linear", json!({})), &frame), &Registry::built_in());
    assert_eq!(model.name(), "linear");
    let mut explain =
        ExplainRequest { rows: RowChoice { rows: vec![3], most: None }, ..Default::default() };
    let found = explain.run(&model, &frame, &mut Context::default()).unwrap();
    for (at, slope) in [3.0, -1.0].into_iter().enumerate() {
        let column = frame.columns()[at].values.numbers().unwrap();
        let expected = slope * (column[2] - column.iter().sum::<f64>() / 60.0);
        assert!((found.rows[0].contributions[at] - expected).abs() < 1e-4);
    }
    explain.rows.rows = vec![0];
    let error = explain.run(&model, &frame, &mut Context::default()).unwrap_err();
    assert!(matches!(*error.kind, ErrorKind::NoSuchRow { row: 0, count: 60 }));
}

#[test]
fn a_tuned_model_holds_the_settings_that_give_it_again() {
    let frame = lake("Algae");
    let tuned =
        fit(&FitRequest { tune: true, ..request("Algae", "tree", json!({"leaves": 2})) }, &frame);
    let chosen = tuned.params().unwrap().clone();
    assert_ne!(chosen["leaves"], 2);
    let again = fit(&request("Algae", "tree", chosen.into()), &frame);
    assert_eq!(again.predict(&frame).unwrap(), tuned.predict(&frame).unwrap());
}

#[test]
fn a_frames_columns_can_be_ignored_or_taken_as_categories() {
    let code: Vec<_> = (0..30).map(|row| f64::from(row * row % 7)).collect();
    let y: Vec<_> = code.iter().map(|&code| if code == 2.0 { 5.5 } else { 0.25 }).collect();
    let frame =
        Frame::new([numbers("code", &code), numbers("leak", &y), numbers("y", &y)]).unwrap();
    let mut request = request("y", "linear", json!({}));
    (request.ignore, request.categorical) = (vec!["Leak".into()], vec!["code".into()]);
    let model = fit(&request, &frame);
    assert_eq!(model.summary().columns, ["code"]);
    let scores =
        model.predict(&Frame::new([numbers("code", &[2.0, 4.0])]).unwrap()).unwrap().scores;
    assert!((scores.row(0)[0] - 5.5).abs() < 0.05 && (scores.row(1)[0] - 0.25).abs() < 0.05);
}

#[test]
fn the_majority_scores_its_share_and_work_can_be_cancelled() {
    let frame = lake("Bloom");
    let evaluate =
        EvaluateRequest { training: request("Bloom", "tree", json!({})), ..Default::default() };
    let found = evaluate.run_with_test(&frame, &frame, &mut Context::default()).unwrap();
    let models: Vec<_> = found.scores.iter().map(|score| score.model.as_str()).collect();
    assert_eq!(models, ["tree", "lda", "linear-svm", "knn", "majority"]);
    let cool =
        frame.columns()[0].values.numbers().unwrap().iter().filter(|&&heat| heat <= 0.5).count();
    assert_eq!(found.confusion, [[cool, 0], [0, 60 - cool]]);
    assert!(
        matches!(found.scores[4].metrics, Metrics::Classes { accuracy, .. } if accuracy == cool as f64 / 60.0)
    );

    let mut heard = Vec::new();
    let mut context = Context::default().watched_by(|progress| {
        heard.push(progress.done);
        if progress.done < 0.9 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(evaluate.run(&frame, &mut context).unwrap_err().is_cancelled());
    drop(context);
    assert!(heard.len() > 10 && heard.windows(2).all(|pair| pair[1] > pair[0] - 1e-12));
}

#[test]
fn tags_of_version_1_become_names() {
    let (frame, registry) = (lake("Bloom"), Registry::built_in());
    for (name, tag) in [
        ("class-per-output", "low-level"),
        ("thresholds", "low-level"),
        ("linear-svm", "svm"),
        ("kernel-svm", "svm"),
        ("knn", "knn"),
    ] {
        let model = fit(&request("Bloom", name, json!({})), &frame);
        let mut file: Value = serde_json::from_slice(&model.to_bytes(&registry).unwrap()).unwrap();
        file["content"]["model"] = json!({tag: file["content"]["model"]["state"]});
        file["version"] = 1.into();
        let old = reloaded(&Model::from_bytes(file.to_string(), &registry).unwrap(), &registry);
        assert_eq!((old.name(), old.params()), (name, None));
        assert_eq!(old.predict(&frame).unwrap(), model.predict(&frame).unwrap());
    }
}

/// Predicts a multiple of the first feature.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Multiple {
    /// The factor.
    #[schemars(range(min = 0, max = 10))]
    factor: f64,
    /// A term that the model fails to save.
    offset: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct MultipleModel {
    features: usize,
    factor: f64,
    #[serde(skip)]
    offset: f64,
}

impl Estimator for Multiple {
    type Model = MultipleModel;

    fn fit(&self, data: &Dataset) -> fcm_data::Result<MultipleModel> {
        Ok(MultipleModel {
            features: data.features().width(),
            factor: self.factor,
            offset: self.offset,
        })
    }
}

impl Predictor for MultipleModel {
    fn shape(&self) -> Option<Shape> {
        Some(Shape { features: self.features, outputs: 1 })
    }

    fn scores(&self, features: &Samples) -> Samples {
        Samples::from_fn(features.len(), 1, |row, _| {
            self.factor * features.row(row)[0] + self.offset
        })
    }
}

#[test]
fn a_downstream_model_takes_one_line_and_is_never_saved_as_another() {
    let mut registry = Registry::built_in();
    let defaults = Multiple { factor: 1.0, offset: 0.0 };
    registry.add_estimator(Entry::new("multiple", Evidence::Ours, defaults, "A multiple")).unwrap();
    let frame = lake("Algae");
    let run = |request: FitRequest| request.run(&frame, &mut Context::new(&registry));
    let with = |params| request("Algae", "multiple", params);

    let model = reloaded(&run(with(json!({"factor": "2"}))).unwrap().model, &registry);
    assert_eq!(model.predict(&frame).unwrap().scores.row(1), [2.0 * 1.0_f64.sin()]);
    let error =
        Model::from_bytes(model.to_bytes(&registry).unwrap(), &Registry::built_in()).unwrap_err();
    assert!(matches!(&*error.kind, ErrorKind::NotRegistered { name, .. } if name == "multiple"));

    let forgetful = run(with(json!({"offset": 1}))).unwrap().model;
    assert!(matches!(
        *forgetful.to_bytes(&registry).unwrap_err().kind,
        ErrorKind::ReloadsAsAnother(_)
    ));
    let error = run(FitRequest { tune: true, ..with(json!({})) }).unwrap_err();
    assert!(matches!(*error.kind, ErrorKind::Misuse(Misuse::NothingToTune("multiple"))));
    let error = run(with(json!({"factor": 11}))).unwrap_err();
    assert!(
        error.to_string().contains("factor is 11; it must be a number from 0 to 10"),
        "{error}"
    );
}

#[test]
fn a_model_that_put_off_its_relevance_saves_the_same_file() {
    let frame = lake("Bloom");
    for model in ["boosted-rules", "kernel-svm", "almmo"] {
        let (request, context) = (request("Bloom", model, json!({})), &mut Context::default());
        let (at_once, lazy) =
            (request.run(&frame, context).unwrap(), request.run_lazily(&frame, context).unwrap());
        let registry = context.registry();
        assert!(lazy.to_bytes(registry).unwrap() == at_once.model.to_bytes(registry).unwrap());
        assert!((lazy.summary().relevance.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
