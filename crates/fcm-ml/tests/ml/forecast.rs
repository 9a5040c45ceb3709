use std::ops::ControlFlow;

use fcm_learn::optimise::Random;
use fcm_ml::Samples;
use fcm_ml::forecast::{
    Autoregression, Concepts, Family, Forecaster, Hfcm, Level, Lstcn, Outlook, Plan, Prior,
    Randomised, Regression, Transfer, backtest, find_season,
};

use crate::gap;

fn every_forecaster() -> Vec<Forecaster> {
    let expert = Prior::Expert(Samples::from_rows(&[[0.0, 0.5], [-0.3, 0.0]]).unwrap());
    let lstcns = [
        Lstcn::new(14),
        Lstcn { level: Level::Last, shares_weights: false, ..Lstcn::new(14) },
        Lstcn { prior: expert, ..Lstcn::new(14) },
        Lstcn { transfer: Transfer::Blocks(2), ..Lstcn::new(14) },
    ];
    let concepts =
        [Concepts::Columns, Concepts::Haar(2), Concepts::Modes(1), Concepts::Clusters(5)];
    let regressions = [Regression::BayesianRidge, Regression::ElasticNet]
        .map(|regression| Hfcm { regression, ..Hfcm::new(Concepts::Columns, 6) });
    let maps = concepts.map(|own| Hfcm::new(own, 6)).into_iter().chain(regressions);
    let others = [
        Forecaster::Naive(12),
        Forecaster::Autoregression(Autoregression { order: 12, differences: true }),
        Forecaster::Randomised(Randomised::new(6)),
    ];
    lstcns
        .map(Forecaster::Lstcn)
        .into_iter()
        .chain(maps.map(Forecaster::Hfcm))
        .chain(others)
        .collect()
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

fn fit(series: &Samples, plan: &Plan) -> Outlook {
    Outlook::fit(series, plan, &mut |_| ControlFlow::Continue(())).unwrap()
}

#[test]
fn no_forecaster_sees_past_its_origin() {
    for seed in 0..4 {
        let (series, mut random) = (waves(200, seed), Random::new(seed));
        let origin = 120 + random.below(60);
        let changed = Samples::from_fn(200, 2, |row, at| {
            if row < origin { series.row(row)[at] } else { 1e4 * random.normal() }
        });
        for own in every_forecaster() {
            let forecast = |series: &Samples| {
                let model = own.fit(series, origin - 10 * seed as usize, 5).unwrap();
                model.forecast(series, &[origin], 5).unwrap()
            };
            assert_eq!(forecast(&series), forecast(&changed), "{own}");
            assert_eq!(forecast(&series), forecast(&rows(&series, 0, origin)), "{own}");
        }
    }
}

#[test]
fn every_forecaster_beats_the_last_value_on_a_wave_and_survives_saving() {
    let series = waves(240, 1);
    for own in every_forecaster() {
        let outlook =
            fit(&series, &Plan { family: Some(Family::Exactly(own.clone())), ..Plan::new(3) });
        assert!(
            outlook.validation().iter().all(|[ours, naive]| *ours < 0.5 * naive),
            "{own}: {:?}",
            outlook.validation()
        );
        let loaded: Outlook =
            serde_json::from_str(&serde_json::to_string(&outlook).unwrap()).unwrap();
        loaded.check().unwrap();
        assert!(gap(loaded.forecast().values(), outlook.forecast().values()) < 1e-8, "{own}");
    }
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
            let found = backtest(&series, &Plan::new(6), 0.9, &mut |_| ControlFlow::Continue(()));
            held.extend(found.unwrap().coverage);
        }
        let share = held.iter().sum::<f64>() / held.len() as f64;
        println!("memory {memory}, wave {wave}: {share:.3}");
        assert!((0.85..=0.95).contains(&share), "memory {memory}: {share}");
    }
}

#[test]
fn a_trend_goes_on_beyond_all_that_was_seen() {
    let series = Samples::from_fn(60, 1, |row, _| 100.0 + 2.5 * row as f64);
    for family in [None, Some(Family::Lstcn), Some(Family::WaveletHfcm)] {
        let last =
            fit(&series, &Plan { family: family.clone(), ..Plan::new(10) }).forecast().row(9)[0];
        assert!((last - 272.5).abs() < 0.5, "{family:?}: {last}");
    }
}

#[test]
fn patches_teach_an_lstcn_what_all_rows_at_once_do() {
    let series = waves(300, 1);
    let own = Forecaster::Lstcn(Lstcn { penalty: Some(1e-3), ..Lstcn::new(14) });
    let plan = Plan { family: Some(Family::Exactly(own)), ..Plan::new(4) };
    let (mut whole, mut pieces) =
        (fit(&rows(&series, 0, 150), &plan), fit(&rows(&series, 0, 150), &plan));
    whole.update(&rows(&series, 150, 300)).unwrap();
    (150..300).step_by(3).for_each(|row| pieces.update(&rows(&series, row, row + 3)).unwrap());
    assert!(gap(whole.forecast().values(), pieces.forecast().values()) < 1e-6);
    assert_eq!(pieces.recent().len(), 14 + 4 - 1);
    // A fresh fit differs only in its scaling.
    assert!(gap(whole.forecast().values(), fit(&series, &plan).forecast().values()) < 1.0);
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
fn any_short_or_flat_series_gives_a_forecast_or_an_error() {
    let families = [
        Family::Lstcn,
        Family::Hfcm,
        Family::WaveletHfcm,
        Family::EmdHfcm,
        Family::CmeansHfcm,
        Family::RandomisedHfcm,
        Family::Linear,
    ];
    for (length, horizon) in [(1, 1), (7, 1), (8, 2), (12, 6), (13, 6), (20, 10), (25, 3)] {
        for series in [waves(length, 1), Samples::from_fn(length, 1, |_, _| 3.0)] {
            for family in families.clone().map(Some).into_iter().chain([None]) {
                let plan = Plan { family, season: Some(12), ..Plan::new(horizon) };
                let go_on = &mut |_| ControlFlow::Continue(());
                let scores =
                    backtest(&series, &plan, 0.9, go_on).map(|own| own.scores).unwrap_or_default();
                assert!(scores.iter().all(|own| own.1[0][0].is_finite()));
                match Outlook::fit(&series, &plan, go_on) {
                    Ok(own) => assert!(
                        [own.forecast(), own.half_widths(0.9).unwrap()]
                            .iter()
                            .all(|own| own.values().iter().all(|own| own.is_finite()))
                    ),
                    Err(error) => assert!(
                        plan.family.is_some() || length < plan.least_rows(),
                        "{length}: {error}"
                    ),
                }
            }
        }
    }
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
            for own in [fit(&series, &Plan::new(7)), resumed] {
                assert!(
                    gap(own.forecast().values(), &[level; 7]) < 30.0,
                    "{seed} {high:?}: {:?}",
                    own.forecast()
                );
                assert!(own.half_widths(0.9).unwrap().row(0)[0] > reach);
            }
        }
    }
}
