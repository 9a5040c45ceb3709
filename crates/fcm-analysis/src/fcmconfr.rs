//! Interval and triangular weights as the R package fcmconfr 0.2.3 runs them, to compare with its results.
//!
//! Only each concept's crisp value travels along the edges, so the ranges do **not** hold every result
//! that the weights allow. `fcm_theory::enclose` gives ranges that do.

use fcm_core::{Map, Scenario, Settings, Simulator};

use crate::Result;
use crate::error::require;
use crate::panel::is_plain;

/// A value of each concept for each part of the weights, lowest first.
pub type RangedState = Vec<Vec<f64>>;

/// The states of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    /// The last one.
    pub last: RangedState,
    /// For each concept, its value where the upper part is furthest from 0, the start included.
    pub peak: RangedState,
    /// The steps taken.
    pub steps: usize,
    /// Whether the crisp state stopped moving.
    pub is_settled: bool,
}

/// Runs a scenario under the classic, extended or rescaled rule.
///
/// # Errors
/// For another rule, a faulty scenario, or a map with lags, biases or units.
pub fn run(map: &Map, settings: &Settings, scenario: &Scenario) -> Result<Trajectory> {
    let rule = settings.rule.named();
    let is_known = ["classic", "extended", "rescaled"].contains(&rule.name.as_str())
        && rule.parameters.values().all(|&parameter| parameter == 1.0);
    require(
        is_plain(map) && is_known,
        "fcmconfr runs plain maps under the classic, extended and rescaled rules only",
    )?;
    let batch = Simulator::new(&map.centred()?, settings)?.batch(std::slice::from_ref(scenario))?;
    let (weights, stop) = (map.lags()[0].parts(), settings.conventions.stop());
    let input = |level: f64| if rule.name == "rescaled" { 2.0 * level - 1.0 } else { level };
    let (start, upper) = (vec![batch.start(0).to_vec(); weights.len()], weights.len() - 1);
    let (mut last, mut peak, mut steps, mut is_settled) = (start.clone(), start, 0, false);
    while !is_settled && steps < stop.max_steps {
        let before = crisp(&last);
        for (part, values) in last.iter_mut().enumerate() {
            for value in values.iter_mut() {
                *value = if rule.name == "classic" { 0.0 } else { input(*value) };
            }
            for (from, to, weight) in weights[part].edges() {
                values[to] += input(before[from]).max(0.0) * weight;
            }
            for (from, to, weight) in weights[upper - part].edges() {
                values[to] += input(before[from]).min(0.0) * weight;
            }
            settings.activation.apply(values);
            batch.clamps(0).iter().for_each(|&(concept, level)| values[concept] = level);
        }
        for at in 0..map.size() {
            if last[upper][at].abs() > peak[upper][at].abs() {
                peak.iter_mut().zip(&last).for_each(|(peak, now)| peak[at] = now[at]);
            }
        }
        steps += 1;
        is_settled = crisp(&last).iter().zip(&before).all(|(a, b)| (a - b).abs() < stop.tolerance);
    }
    Ok(Trajectory { last, peak, steps, is_settled })
}

/// The mean of each concept's parts.
pub fn crisp(state: &RangedState) -> Vec<f64> {
    let size = state.first().map_or(0, Vec::len);
    (0..size)
        .map(|at| state.iter().map(|part| part[at]).sum::<f64>() / state.len() as f64)
        .collect()
}

/// A scenario minus its baseline, as if they were independent.
pub fn change(scenario: &RangedState, baseline: &RangedState) -> RangedState {
    let each = scenario.iter().zip(baseline.iter().rev());
    each.map(|(part, base)| part.iter().zip(base).map(|(level, base)| level - base).collect())
        .collect()
}
