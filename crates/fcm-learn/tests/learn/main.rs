//! Tests of the public interface.

mod blind;
mod changes;
mod consensus;
mod constraints;
mod curves;
mod federation;
mod hebbian;
mod holdout;
mod masks;
mod more_searches;
mod optimisers;
mod penalties;
mod privacy;
mod regression;
mod revise;
mod searches;
mod solve;

use fcm_core::Map;
use fcm_learn::synthetic::{Sampling, sample};
use fcm_learn::{Fit, Learner, Problem, Scale, Series, Setup};

fn unscaled() -> Setup {
    Setup { scale: Scale::None, ..Setup::default() }
}

fn runs(map: &Map, setup: &Setup, runs: usize, steps: usize, noise: f64) -> Series {
    sample(map, &setup.settings, Sampling { runs, steps, noise, seed: 1 }).unwrap()
}

fn fitted(learner: &dyn Learner, series: &Series, setup: &Setup) -> Fit {
    learner.fit(&Problem::new(series, setup).unwrap()).unwrap()
}

/// Lag by lag, row by row.
fn weights(map: &Map) -> Vec<f64> {
    let (lags, size) = (map.crisp_lags().unwrap(), map.size());
    lags.iter().flat_map(|lag| (0..size * size).map(|at| lag.get(at / size, at % size))).collect()
}

/// The largest difference in a weight or a bias.
fn distance(a: &Map, b: &Map) -> f64 {
    let all = |map: &Map| {
        [weights(map), map.concepts().iter().map(|concept| concept.bias).collect()].concat()
    };
    assert_eq!(all(a).len(), all(b).len());
    all(a).iter().zip(all(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn edges(map: &Map) -> usize {
    weights(map).iter().filter(|&&weight| weight != 0.0).count()
}

fn golden(name: &str) -> serde_json::Value {
    let folder = std::env::var("FCM_REFERENCE_DIR").expect("FCM_REFERENCE_DIR must be set");
    let text = std::fs::read_to_string(format!("{folder}/golden/maps/{name}.json")).unwrap();
    serde_json::from_str(&text).unwrap()
}
