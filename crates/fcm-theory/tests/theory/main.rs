//! Tests of the public API.

mod basins;
mod imprecise;
mod lambda;
mod reference;
mod shortcuts;
mod soundness;
mod verdicts;

use fcm_core::{Map, Matrix, Named, Settings, SettingsSpec};

fn unnamed<R: AsRef<[f64]>>(rows: &[R]) -> Map {
    Map::unnamed(Matrix::from_rows(rows).unwrap()).unwrap()
}

fn pair(weight: f64) -> Map {
    unnamed(&[[0.0, weight], [weight, 0.0]])
}

/// `lambda` is left out for an activation without one.
fn settings(rule: &str, activation: &str, lambda: f64) -> Settings {
    let mut activation = Named::new(activation);
    if ["sigmoid", "tanh"].contains(&activation.name.as_str()) {
        activation = activation.with("lambda", lambda);
    }
    SettingsSpec { rule: Named::new(rule), activation, ..SettingsSpec::default() }
        .resolve()
        .unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}
