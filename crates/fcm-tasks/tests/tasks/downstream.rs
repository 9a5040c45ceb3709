//! Models from outside, which keep to the traits but not to our models' habits.

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Error, Frame, Result, Samples, Values};
use fcm_ml::forecast::{
    AnyForecaster, FittedForecaster, ForecastModel, ForecastShape, Forecaster, Past, Plan,
};
use fcm_tasks::evaluate::EvaluateRequest;
use fcm_tasks::fit::FitRequest;
use fcm_tasks::registry::{Entry, Evidence};
use fcm_tasks::{Context, ErrorKind, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The mean of all rows, which one row is enough for.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Mean {}

#[derive(Debug, Serialize, Deserialize)]
struct Level(f64);

impl Forecaster for Mean {
    type Model = Level;

    fn look_back(&self) -> usize {
        1
    }

    fn least_rows(&self, _horizon: usize) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<Level> {
        Ok(Level(past.column(0).sum::<f64>() / past.rows() as f64))
    }
}

impl ForecastModel for Level {
    fn shape(&self) -> Option<ForecastShape> {
        Some(ForecastShape::new(1, 1))
    }

    fn next(&self, _window: Past<'_>, next: &mut [f64]) {
        next[0] = self.0;
    }
}

#[test]
fn a_forecaster_is_refitted_to_its_old_rows_too() {
    let plan = Plan::only(AnyForecaster::new("mean", Mean {}), 1);
    let mut fitted =
        FittedForecaster::fit(&Samples::from_fn(20, 1, |row, _| row as f64), &plan).unwrap();
    fitted.update(&Samples::from_rows(&[[20.0], [21.0]]).unwrap()).unwrap();
    assert_eq!(fitted.forecast().unwrap().row(0), [10.5]);
}

/// Has no answer.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Stumped {}

impl Estimator for Stumped {
    type Model = Self;

    fn fit(&self, _data: &Dataset) -> Result<Self> {
        Ok(Self {})
    }
}

impl Predictor for Stumped {
    fn shape(&self) -> Option<Shape> {
        Some(Shape { features: 1, outputs: 2 })
    }

    fn scores(&self, features: &Samples) -> Samples {
        Samples::from_fn(features.len(), 2, |_, _| f64::NAN)
    }
}

#[test]
fn a_score_that_is_no_number_passes_for_no_class() {
    let mut registry = Registry::built_in();
    registry.add_estimator(Entry::new("stumped", Evidence::Ours, Stumped {}, "No answer")).unwrap();
    let lengths = Values::Numbers(vec![3.5, 41.0, 2.5, 38.5]);
    let kinds = Values::Labels(["fry", "adult", "fry", "adult"].into_iter().collect());
    let frame = Frame::new([("Length", lengths), ("Kind", kinds)]).unwrap();
    let training =
        FitRequest { target: vec!["Kind".into()], model: "stumped".into(), ..Default::default() };
    let context = &mut Context::new(&registry);

    assert_eq!(Stumped {}.classify(&Samples::from_rows(&[[3.0]]).unwrap()), Err(Error::NoScore));
    let fitting = training.run(&frame, context).unwrap_err();
    let evaluate = EvaluateRequest { training, ..Default::default() };
    let evaluating = evaluate.run_with_test(&frame, &frame, context).unwrap_err();
    for error in [fitting, evaluating] {
        assert!(matches!(*error.kind, ErrorKind::Data(Error::NoScore)), "{error}");
    }
}
