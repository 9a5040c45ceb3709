//! Tests of the public interface.

mod boosted;
mod control;
mod ensembles;
#[cfg(feature = "evolutionary")]
mod evolutionary;
mod evolving;
mod formats;
mod inference;
mod merging;
mod pitfalls;
mod public_rule_bases;
mod reference;
mod reinforcement;
mod rls;
mod short_rules;
mod stream;
mod systems;

use fcm_data::Random;
use fcm_data::numeric::Errors;
use fcm_efs::{Online, Prediction};
use serde::Serialize;

/// All that a model holds, to the bit.
fn saved(model: &impl Serialize) -> String {
    serde_json::to_string(model).unwrap()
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
