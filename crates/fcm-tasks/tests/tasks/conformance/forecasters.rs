//! What every forecaster must do.

use std::ops::ControlFlow;

use fcm_data::{Error, Random, Samples};
use fcm_ml::forecast::{
    AnyForecaster, BacktestScores, FittedForecaster, Plan, Prediction, backtest, backtest_watched,
};
use fcm_tasks::registry::Kind;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Case, REGISTRY, cases, gap};

fn forecasters() -> Vec<AnyForecaster> {
    let for_the_waves = json!({"look_back": 14, "order": 6, "levels": 2, "season": 12, "piece": 2});
    let expert = Samples::from_rows(&[[0.0, 0.5], [-0.3, 0.0]]).unwrap();
    let variants = [
        ("lstcn", json!({"level": "last", "shares_weights": false})),
        ("lstcn", json!({"prior": {"expert": expert}})),
        ("lstcn", json!({"transfer": {"blocks": 2}})),
        ("hfcm", json!({"regression": "bayesian-ridge"})),
        ("hfcm", json!({"regression": "elastic-net"})),
        ("wavelet-hfcm", json!({"shares_weights": true})),
        ("linear", json!({"order": 12, "differences": true})),
    ];
    let build = |case: &Case| REGISTRY.forecaster(case.name(), &case.params).unwrap().fixing_all();
    cases(Kind::Forecast, &for_the_waves, &variants).iter().map(build).collect()
}

/// Two noisy waves of period 12, in different units.
fn waves(rows: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    Samples::from_fn(rows, 2, |row, at| {
        let wave = (std::f64::consts::TAU * (row + 3 * at) as f64 / 12.0).sin();
        [1.0, 1e3][at] * (5.0 + wave + 0.05 * random.normal())
    })
}

fn rows(series: &Samples, from: usize, to: usize) -> Samples {
    Samples::from_view(series.view().subrows(from, to - from))
}

#[test]
fn no_forecaster_sees_past_its_origin() {
    for seed in 0..4 {
        let (series, mut random) = (waves(200, seed), Random::new(seed));
        let origin = 120 + random.below(60);
        let changed = Samples::from_fn(200, 2, |row, at| {
            if row < origin { series.row(row)[at] } else { 1e4 * random.normal() }
        });
        for candidate in forecasters() {
            let forecast = |series: &Samples| {
                let model = candidate.fit(series, origin - 10 * seed as usize, 5).unwrap();
                model.forecast(series, &[origin], 5).unwrap()
            };
            assert_eq!(forecast(&series), forecast(&changed), "{candidate}");
            assert_eq!(forecast(&series), forecast(&rows(&series, 0, origin)), "{candidate}");
        }
    }
}

#[test]
fn every_forecaster_beats_the_last_value_on_a_wave_and_survives_saving() {
    let series = waves(240, 1);
    for candidate in forecasters() {
        let fitted = FittedForecaster::fit(&series, &Plan::only(candidate.clone(), 3)).unwrap();
        let validation = fitted.validation();
        // The last value is the baseline itself, and rare demand has no shape in time.
        assert!(
            validation.iter().all(|rmse| rmse.model < 0.5 * rmse.last_value)
                || ["last-value", "intermittent"].contains(&candidate.name()),
            "{candidate}: {validation:?}"
        );
        let text =
            serde_json::to_string(&fitted.with_models(|model| Ok::<_, ()>(model.model())).unwrap())
                .unwrap();
        let stored: FittedForecaster<Box<RawValue>> = serde_json::from_str(&text).unwrap();
        let loaded = stored.with_models(|state| candidate.load(state)).unwrap();
        loaded.check().unwrap();
        let [before, after] = [fitted, loaded].map(|model| model.forecast().unwrap());
        assert!(gap(before.values(), after.values()) < 1e-8, "{candidate}");
    }
}

#[test]
fn every_fit_and_backtest_can_be_cancelled() {
    let (series, stop) = (waves(240, 1), &mut |_| ControlFlow::Break(()));
    for candidate in forecasters() {
        let plan = Plan::only(candidate.clone(), 3);
        let stopped = FittedForecaster::fit_watched((&series).into(), &plan, stop);
        assert_eq!(stopped.err(), Some(Error::Cancelled), "{candidate}");
        let stopped = backtest_watched((&series).into(), &plan, 0.9, stop);
        assert_eq!(stopped.err(), Some(Error::Cancelled), "{candidate}");
    }
}

#[test]
fn any_short_or_flat_series_gives_a_forecast_or_an_error() {
    let build = |case: &Case| REGISTRY.forecaster(case.name(), &case.params).unwrap();
    let forecasters: Vec<_> = cases(Kind::Forecast, &json!({}), &[]).iter().map(build).collect();
    let is_finite = |rows: Samples| rows.values().iter().all(|value| value.is_finite());
    for (length, horizon) in [(1, 1), (7, 1), (8, 2), (12, 6), (13, 6), (20, 10), (25, 3)] {
        for series in [waves(length, 1), Samples::from_fn(length, 1, |_, _| 3.0)] {
            let alone =
                forecasters.iter().map(|forecaster| Plan::only(forecaster.clone(), horizon));
            for plan in alone.chain([Plan::new(horizon)]) {
                let plan = Plan { season: Some(12), ..plan };
                // Only one that was asked for by name may need more rows than the plan does.
                let is_excused = |error: Error, rows: usize| {
                    error.to_string().contains(" rows")
                        && (plan.forecasters.len() == 1 || rows < plan.least_rows())
                };
                match backtest(&series, &plan, 0.9) {
                    Ok(result) => {
                        let mut scores = result.baselines.iter().chain([&result.chosen]);
                        assert!(scores.all(|scores| scores.by_column[0].rmse.is_finite()));
                    }
                    Err(error) => {
                        let known = length - (length / 4).max(horizon);
                        assert!(is_excused(error.clone(), known), "{length}: {error}");
                    }
                }
                match FittedForecaster::fit(&series, &plan) {
                    Ok(fitted) => {
                        let Prediction { forecast, low, high } =
                            fitted.predict(horizon, 0.9, None).unwrap();
                        assert!([forecast, low, high].into_iter().all(is_finite));
                    }
                    Err(error) => assert!(is_excused(error.clone(), length), "{length}: {error}"),
                }
            }
        }
    }
}

/// To beat the last value on a random walk, a forecaster would have to see the future.
#[test]
fn no_forecaster_beats_the_last_value_on_random_walks() {
    let (mut random, mut levels) = (Random::new(1), [0.0; 2]);
    let walks = Samples::from_fn(600, 2, |row, at| {
        levels[at] += random.normal();
        if row % 37 == 20 { f64::NAN } else { levels[at] }
    });
    let alone = forecasters().into_iter().map(|forecaster| Plan::only(forecaster, 1));
    for plan in alone.chain([Plan::new(1)]) {
        let result = backtest(&walks, &plan, 0.9).unwrap();
        let total = |scores: &BacktestScores| {
            scores.by_column.iter().map(|errors| errors.rmse).sum::<f64>()
        };
        assert!(
            total(&result.chosen) > 0.98 * total(&result.baselines[0]),
            "{}",
            plan.forecasters[0]
        );
    }
}
