//! For each named system, the mechanism that sets it apart, on input that is built to set it off.

mod mended;
mod premises;
mod samples;
mod structure;

use fcm_efs::evolving::{EvolvingModel, LocalRule, System};
use fcm_efs::{Online, OnlineMethod};

/// A model of one input that has learned each `(input, target)`, unscaled.
fn learned(system: &System, rows: &[(f64, f64)]) -> EvolvingModel {
    then(&system.start(1, 1).unwrap(), rows)
}

fn then(model: &EvolvingModel, rows: &[(f64, f64)]) -> EvolvingModel {
    let mut model = model.clone();
    rows.iter().for_each(|&(input, target)| model.learn(&[input], &[target]).unwrap());
    model
}

/// Rows at 0, whose target is 1 with an error of 0.1 to either side.
fn noisy(count: usize) -> Vec<(f64, f64)> {
    (0..count).map(|at| (0.0, if at % 2 == 0 { 0.9 } else { 1.1 })).collect()
}

fn centres(model: &EvolvingModel) -> Vec<f64> {
    model.local_rules().map(|rule| rule.centre()[0]).collect()
}

fn rule(model: &EvolvingModel, index: usize) -> &LocalRule {
    model.local_rules().nth(index).unwrap()
}

fn value(model: &impl Online, input: f64) -> f64 {
    crate::predict(model, &[input]).unwrap()[0]
}
