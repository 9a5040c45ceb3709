use std::ops::{ControlFlow, Range};

use fcm_data::params::Params;
use fcm_data::series::{Histories, HistoryHints, histories};
use fcm_data::{Frame, Values};
use fcm_ml::forecast::{ForecastModel, ForecastShape, Forecaster, Past};
use fcm_tasks::forecast::{ForecastRequest, SavedForecaster};
use fcm_tasks::registry::{Entry, Evidence};
use fcm_tasks::{Context, ErrorKind, Misuse, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The last value, plus the mean step.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Drift {
    /// The share of the mean step that is added.
    #[schemars(range(min = 0, max = 1))]
    damping: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Steps(Vec<f64>);

impl Forecaster for Drift {
    type Model = Steps;

    fn look_back(&self) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> fcm_ml::Result<Steps> {
        let mean_step =
            |column| (past.last(column) - past.at(0, column)) / (past.rows() - 1) as f64;
        Ok(Steps((0..past.width()).map(|column| self.damping * mean_step(column)).collect()))
    }
}

impl ForecastModel for Steps {
    fn shape(&self) -> Option<ForecastShape> {
        Some(ForecastShape::new(self.0.len(), 1))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        for (column, step) in self.0.iter().enumerate() {
            next[column] = window.last(column) + step;
        }
    }
}

fn with_drift() -> Registry {
    let mut registry = Registry::built_in();
    let entry = Entry::new("drift", Evidence::Ours, Drift { damping: 1.0 }, "The mean step again");
    registry.add_forecaster(entry).unwrap();
    registry
}

/// Months from January 2000.
fn months(rows: Range<usize>, value: fn(f64) -> f64) -> Frame {
    let date = |row| format!("{}-{:02}-01", 2000 + row / 12, row % 12 + 1);
    let text = rows.map(|row| format!("{},{}\n", date(row), value(row as f64)));
    let input =
        fcm_io::Input::from_bytes("sales.csv", format!("Month,Sales\n{}", String::from_iter(text)));
    fcm_io::FrameReader::open(input, None).unwrap().read_cells().unwrap().frame
}

fn series(value: fn(f64) -> f64) -> Histories {
    histories(
        &months(0..120, value),
        &HistoryHints { columns: vec!["Sales".into()], ..Default::default() },
    )
    .unwrap()
}

fn wave(month: f64) -> f64 {
    50.0 + 0.3 * month + 9.0 * (month / 1.91).sin() + (month * month).sin()
}

fn request(model: Option<&str>, params: Value) -> ForecastRequest {
    let (model, params) = (model.map(Into::into), serde_json::from_value(params).unwrap());
    ForecastRequest { horizon: Some(2), model, params, ..Default::default() }
}

#[test]
fn a_downstream_forecaster_is_fitted_backtested_saved_and_resumed() {
    let (registry, line) = (with_drift(), series(|month| 7.0 + 4.0 * month));
    let (request, context) =
        (request(Some("drift"), json!({"damping": "0.5"})), &mut Context::new(&registry));

    // It adds 2 a month where the line adds 4, and so misses by 2 and then by 4.
    let forecast = request.run(&line, context).unwrap();
    let sales = &forecast.series[0].columns[0];
    assert_eq!((forecast.series[0].model, &sales.forecast[..]), ("drift", &[485.0, 487.0][..]));
    assert!((487.0..488.0).contains(&sales.high[0]) && (491.0..493.0).contains(&sales.high[1]));

    // There are 30 first steps and 29 second ones.
    let report = request.backtest(&line, context).unwrap();
    let [drift, last_value, seasonal, _] = &report.columns[0].scores[..] else { panic!() };
    assert_eq!([drift.mae, last_value.mae, seasonal.mae], [176.0 / 59.0, 352.0 / 59.0, 48.0]);
    assert_eq!((drift.relative_rmse, report.columns[0].coverage), (0.5, 1.0));

    let bytes = forecast.forecaster.to_bytes(&registry).unwrap();
    let missing = SavedForecaster::from_bytes(bytes.clone(), &Registry::built_in()).unwrap_err();
    assert!(matches!(&*missing.kind, ErrorKind::NotRegistered { name, .. } if name == "drift"));
    let saved = SavedForecaster::from_bytes(bytes, &registry).unwrap();
    assert_eq!(registry.forecaster_params(saved.fitted()[0].chosen()).unwrap()["damping"], 0.5);
    assert!((saved.explain().unwrap().influences[0].slope - 1.0).abs() < 1e-9);

    let later = histories(&months(120..122, |month| 7.0 + 4.0 * month), &saved.hints()).unwrap();
    let resumed = request.resume(saved, &later, context).unwrap();
    assert_eq!(resumed.series[0].columns[0].forecast, [493.0, 495.0]);
    assert_eq!(*resumed.series[0].times, ["2010-03", "2010-04"]);
}

#[test]
fn the_season_is_that_of_the_dates() {
    let (request, context) = (request(Some("seasonal-naive"), json!({})), &mut Context::default());
    let every_five = |month: f64| [3.0, 9.0, 4.0, 1.0, 7.5][month as usize % 5];
    assert_eq!(
        request.run_on_frame(&months(0..120, every_five), context).unwrap().series[0].look_back,
        12
    );
    let values = Values::Numbers((0..120).map(|month| every_five(month.into())).collect());
    let undated = Frame::new([("Sales", values)]).unwrap();
    assert_eq!(request.run_on_frame(&undated, context).unwrap().series[0].look_back, 5);
}

#[test]
fn given_settings_survive_validation_and_saving() {
    let (registry, series) = (Registry::built_in(), series(wave));
    let cases = [
        (
            "lstcn",
            json!({"look_back": 7, "activation": "sigmoid", "penalty": 0.25, "prior": {"random": 3}}),
        ),
        ("hfcm", json!({"order": 4, "regression": "bayesian-ridge"})),
        ("wavelet-hfcm", json!({"levels": 2, "removes_level": false})),
        ("emd-hfcm", json!({"modes": 3, "order": 1})),
        ("cmeans-hfcm", json!({"clusters": 3, "order": 1})),
        ("vmd-hfcm", json!({"modes": 2, "order": 3})),
        ("autoencoder-hfcm", json!({"units": 3, "seed": 5, "order": 2})),
        ("granule-hfcm", json!({"piece": 4})),
        ("smoothing", json!({"season": 6})),
        ("r-hfcm", json!({"maps": 4, "seed": 9})),
        ("linear", json!({"order": 7, "differences": false})),
        ("seasonal-naive", json!({"season": 5})),
        ("last-value", json!({})),
    ];
    for (name, given) in cases {
        let request = request(Some(name), given);
        let fitted = request.run(&series, &mut Context::default()).unwrap().forecaster;
        let saved =
            SavedForecaster::from_bytes(fitted.to_bytes(&registry).unwrap(), &registry).unwrap();
        let params: Params = registry.forecaster_params(saved.fitted()[0].chosen()).unwrap();
        assert!(request.params.iter().all(|(key, value)| params[key] == *value), "{params:?}");
        assert_eq!(
            (saved.name(), saved.fitted()[0].forecast()),
            (name, fitted.fitted()[0].forecast())
        );
    }
}

#[test]
fn bad_settings_and_cancelling_are_typed() {
    let series = series(wave);
    let error =
        |request: ForecastRequest| request.run(&series, &mut Context::default()).unwrap_err();
    let too_high = error(request(Some("hfcm"), json!({"order": 101})));
    assert_eq!(
        too_high.to_string(),
        "for hfcm, order is 101; it must be a whole number from 1 to 100"
    );
    let endless = error(ForecastRequest { season: Some(usize::MAX), ..Default::default() });
    assert_eq!(endless.argument, Some("season"));
    let unused = error(request(None, json!({"clusters": 3})));
    assert!(matches!(*unused.kind, ErrorKind::Misuse(Misuse::NoCompetitorHas(_))));
    let context = &mut Context::default().watched_by(|_| ControlFlow::Break(()));
    assert!(request(None, json!({})).run(&series, context).unwrap_err().is_cancelled());
}
