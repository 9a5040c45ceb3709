use std::ops::ControlFlow;

use fcm_data::Random;
use fcm_ml::forecast::{
    AnyForecaster, Autoregression, ColumnErrors, FittedForecaster, ForecastModel, ForecastShape,
    Forecaster, Haar, Hfcm, LastValue, Level, Lstcn, Past, Plan, SharedLstcn, Smoothing, Theta,
    backtest, backtest_watched, find_season,
};
use fcm_ml::{Error, Samples};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gap;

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

fn fit(series: &Samples, plan: &Plan) -> FittedForecaster {
    FittedForecaster::fit(series, plan).unwrap()
}

fn forecast(fitted: &FittedForecaster) -> Vec<f64> {
    fitted.forecast().unwrap().values().to_vec()
}

/// Of 12 rows, the last 3 are held out: 81, 100 and 121, after 64.
#[test]
fn a_backtest_matches_a_hand_calculation() {
    let squares = Samples::from_fn(12, 1, |row, _| (row * row) as f64);
    let plan =
        Plan { season: Some(2), ..Plan::only(AnyForecaster::new("last-value", LastValue {}), 2) };
    let result = backtest(&squares, &plan, 0.5).unwrap();
    assert_eq!(result.origins, [9, 10, 11]);
    // The last value misses by 17 and 36, by 19 and 40, and by 21.
    let last_value = ColumnErrors { rmse: (3987.0_f64 / 5.0).sqrt(), mae: 133.0 / 5.0 };
    // The value two rows before misses by 32 and 36, by 36 and 40, and by 40.
    let seasonal = ColumnErrors { rmse: (6816.0_f64 / 5.0).sqrt(), mae: 184.0 / 5.0 };
    assert_eq!(result.chosen.by_column, [last_value]);
    assert_eq!(result.baselines[0].by_column, [last_value]);
    assert_eq!(result.baselines[1].by_column, [seasonal]);
    // Validation saw errors up to 15 at one step and 28 at two, so narrow intervals hold none of these.
    assert_eq!(result.coverage, [0.0]);
}

#[test]
fn a_cancelled_choice_gives_no_result() {
    let (series, plan) = (waves(120, 1), Plan::new(2));
    let stop = &mut |_| ControlFlow::Break(());
    assert_eq!(
        FittedForecaster::fit_watched((&series).into(), &plan, stop).unwrap_err(),
        Error::Cancelled
    );
    assert_eq!(backtest_watched((&series).into(), &plan, 0.9, stop).unwrap_err(), Error::Cancelled);
}

#[test]
fn intervals_hold_their_share_of_unseen_values() {
    // White noise, a slow decay, a random walk, and a wave on a trend.
    for (memory, wave) in [(0.0, 0.0), (0.8, 0.0), (1.0, 0.0), (0.3, 4.0)] {
        let mut held = Vec::new();
        for seed in 0..12 {
            let (mut random, mut state) = (Random::new(seed), 0.0);
            let series = Samples::from_fn(400, 1, |row, _| {
                state = memory * state + random.normal();
                state + wave * ((row as f64 / 1.91).sin() + row as f64 / 100.0)
            });
            held.extend(backtest(&series, &Plan::new(6), 0.9).unwrap().coverage);
        }
        let share = held.iter().sum::<f64>() / held.len() as f64;
        println!("memory {memory}, wave {wave}: {share:.3}");
        assert!((0.85..=0.95).contains(&share), "memory {memory}: {share}");
    }
}

#[test]
fn a_trend_goes_on_beyond_all_that_was_seen() {
    let series = Samples::from_fn(60, 1, |row, _| 100.0 + 2.5 * row as f64);
    let lstcn = AnyForecaster::new("lstcn", Lstcn::default());
    let wavelet = AnyForecaster::new("wavelet-hfcm", Hfcm::new(Haar { levels: 3 }, 2));
    for plan in [Plan::new(10), Plan::only(lstcn, 10), Plan::only(wavelet, 10)] {
        let last = forecast(&fit(&series, &plan))[9];
        assert!((last - 272.5).abs() < 0.5, "{plan:?}: {last}");
    }
}

#[test]
fn patches_teach_an_lstcn_what_all_rows_at_once_do() {
    let series = waves(300, 1);
    let lstcn = AnyForecaster::new("lstcn", Lstcn { penalty: Some(1e-3), ..Lstcn::new(14) });
    let plan = Plan::only(lstcn.fixing_all(), 4);
    let (mut whole, mut pieces) =
        (fit(&rows(&series, 0, 150), &plan), fit(&rows(&series, 0, 150), &plan));
    whole.update(&rows(&series, 150, 300)).unwrap();
    (150..300).step_by(3).for_each(|row| pieces.update(&rows(&series, row, row + 3)).unwrap());
    assert!(gap(&forecast(&whole), &forecast(&pieces)) < 1e-6);
    // It keeps only what it needs to judge new rows.
    assert!(pieces.recent().len() <= 150);
    // A fresh fit differs only in its scaling.
    assert!(gap(&forecast(&whole), &forecast(&fit(&series, &plan))) < 1.0);
}

#[test]
fn the_driving_column_and_lag_are_found() {
    let mut random = Random::new(1);
    let rain: Vec<_> = (0..503).map(|_| random.normal()).collect();
    let series =
        Samples::from_fn(500, 2, |row, at| [rain[row + 3], 0.1 * random.normal() - rain[row]][at]);
    let strongest = fit(&series, &Plan::new(1)).influences().unwrap()[0];
    assert_eq!((strongest.cause, strongest.lag, strongest.effect), (0, 3, 1));
    assert!((strongest.slope + 1.0).abs() < 0.1);
    assert_eq!((find_season(&series), find_season(&waves(200, 1))), (None, Some(12)));
}

#[test]
fn a_late_jump_is_not_multiplied() {
    for seed in 0..10 {
        let mut random = Random::new(seed);
        let noise: Vec<_> = (0..60).map(|_| 100.0 + 3.0 * random.normal()).collect();
        // A last spike, one that has passed, and a new level.
        for (high, level, reach) in
            [(59..60, 100.0, 850.0), (57..58, 100.0, 0.0), (57..60, 1000.0, 850.0)]
        {
            let series = Samples::from_fn(60, 1, |row, _| {
                noise[row] + 900.0 * f64::from(high.contains(&row))
            });
            let mut resumed = fit(&rows(&series, 0, 55), &Plan::new(7));
            resumed.update(&rows(&series, 55, 60)).unwrap();
            for fitted in [fit(&series, &Plan::new(7)), resumed] {
                let values = forecast(&fitted);
                assert!(gap(&values, &[level; 7]) < 30.0, "{seed} {high:?}: {values:?}");
                let interval = fitted.predict(1, 0.9, None).unwrap();
                assert!(interval.high.row(0)[0] - interval.low.row(0)[0] > reach);
            }
        }
    }
}

#[test]
fn smoothing_continues_a_growing_season_and_theta_half_a_slope() {
    let season = |row: usize| (100.0 + 2.0 * row as f64) * [0.7, 1.0, 1.4, 0.9][row % 4];
    let smoothing = AnyForecaster::new("smoothing", Smoothing { season: 4 }).fixing_all();
    let found =
        forecast(&fit(&Samples::from_fn(40, 1, |row, _| season(row)), &Plan::only(smoothing, 4)));
    assert!(gap(&found, &[40, 41, 42, 43].map(season)) < 2.0, "{found:?}");

    // On a line the level is the last value, and the drift half of 2.
    let theta = AnyForecaster::new("theta", Theta { season: 1 });
    let found =
        forecast(&fit(&Samples::from_fn(40, 1, |row, _| 2.0 * row as f64), &Plan::only(theta, 3)));
    assert!(gap(&found, &[79.0, 80.0, 81.0]) < 1e-6, "{found:?}");
}

/// Its refit forecasts a million, which no validation could have seen.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Brittle {}

#[derive(Debug, Serialize, Deserialize)]
struct Constant(f64);

impl Forecaster for Brittle {
    type Model = Constant;

    fn look_back(&self) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> fcm_ml::Result<Constant> {
        Ok(Constant(if past.rows() < 60 { 5.0 } else { 1e6 }))
    }
}

impl ForecastModel for Constant {
    fn shape(&self) -> Option<ForecastShape> {
        Some(ForecastShape::new(2, 1))
    }

    fn next(&self, _window: Past<'_>, next: &mut [f64]) {
        next.copy_from_slice(&[self.0, 1e3 * self.0]);
    }
}

#[test]
fn a_refit_that_disagrees_with_the_checked_model_is_not_used() {
    let series = waves(70, 1);
    let mut fitted =
        fit(&rows(&series, 0, 60), &Plan::only(AnyForecaster::new("brittle", Brittle {}), 1));
    assert_eq!(forecast(&fitted), [5.0, 5e3]);
    fitted.update(&rows(&series, 60, 70)).unwrap();
    assert_eq!(forecast(&fitted), [5.0, 5e3]);
}

/// Stand-ins that were learned would teach that this series persists, where it alternates.
#[test]
fn missing_values_are_not_learned() {
    let mut random = Random::new(1);
    let mut state = 0.0;
    let holed = Samples::from_fn(3000, 1, |row, _| {
        state = -0.8 * state + random.normal();
        if row % 50 >= 30 && row < 2950 { f64::NAN } else { state }
    });
    let linear = AnyForecaster::new("linear", Autoregression { order: 1, differences: false });
    let lstcn = AnyForecaster::new("lstcn", Lstcn { level: Level::None, ..Lstcn::new(1) });
    for forecaster in [linear, lstcn] {
        let holed = rows(&holed, 0, 2980);
        let slope =
            fit(&holed, &Plan::only(forecaster.fixing_all(), 1)).influences().unwrap()[0].slope;
        assert!((slope + 0.8).abs() < 0.04, "{slope}");
    }
}

#[test]
fn short_series_learn_from_each_other_through_a_shared_lstcn() {
    let mut random = Random::new(1);
    let wave = |series: usize, row: usize| {
        (series + 1) as f64 * (10.0 + (row as f64 * 0.9 + series as f64).sin())
    };
    let all: Vec<_> = (0..200)
        .map(|at| Samples::from_fn(20, 1, |row, _| wave(at, row) + 0.02 * random.normal()))
        .collect();
    let mut plan =
        Plan { season: Some(1), ..Plan::only(AnyForecaster::new("lstcn", Lstcn::default()), 6) };
    plan.shared = Some(SharedLstcn::fit(&all, &plan).unwrap().into());
    let found = forecast(&fit(&all[3], &plan));
    assert!(gap(&found, &Vec::from_iter((20..26).map(|row| wave(3, row)))) < 0.3, "{found:?}");
}
