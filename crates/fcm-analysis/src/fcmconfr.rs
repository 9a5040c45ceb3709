//! Interval and triangular weights as the R package fcmconfr 0.2.3 runs them, to compare with its results.
//!
//! Only each concept's crisp value travels along the edges, so the ranges do **not** hold every result
//! that the weights allow. `fcm_theory::enclose` gives ranges that do.

use fcm_core::{Map, Scenario, Settings, Simulator};

use crate::Result;
use crate::error::require;

/// A value of each concept for each part of the weights, lowest first.
pub type State = Vec<Vec<f64>>;

/// The states of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    /// The last one.
    pub last: State,
    /// For each concept, its value where the upper part is furthest from 0, the start included.
    pub peak: State,
    /// The steps taken.
    pub steps: usize,
    /// Whether the crisp state stopped moving.
    pub is_settled: bool,
}

/// Runs a scenario under the classic, extended or rescaled rule.
pub fn run(map: &Map, settings: &Settings, scenario: &Scenario) -> Result<Trajectory> {
    let rule = settings.rule.named();
    let is_plain = map.lags().len() == 1
        && map
            .concepts()
            .iter()
            .all(|own| own.bias == 0.0 && own.scaling.is_identity() && own.activation.is_empty());
    let is_known = ["classic", "extended", "rescaled"].contains(&rule.name.as_str())
        && rule.parameters.values().all(|&own| own == 1.0);
    require(
        is_plain && is_known,
        "fcmconfr runs plain maps under the classic, extended and rescaled rules only",
    )?;
    let batch = Simulator::new(&map.centred()?, settings)?.batch(std::slice::from_ref(scenario))?;
    let (weights, stop) = (map.lags()[0].parts(), settings.conventions.stop());
    let input = |own: f64| if rule.name == "rescaled" { 2.0 * own - 1.0 } else { own };
    let start = vec![batch.start(0).to_vec(); weights.len()];
    let mut own = Trajectory { last: start.clone(), peak: start, steps: 0, is_settled: false };
    while !own.is_settled && own.steps < stop.max_steps {
        let before = crisp(&own.last);
        for (part, values) in own.last.iter_mut().enumerate() {
            values
                .iter_mut()
                .for_each(|own| *own = if rule.name == "classic" { 0.0 } else { input(*own) });
            weights[part]
                .edges()
                .for_each(|(from, to, weight)| values[to] += input(before[from]).max(0.0) * weight);
            weights[weights.len() - 1 - part]
                .edges()
                .for_each(|(from, to, weight)| values[to] += input(before[from]).min(0.0) * weight);
            settings.activation.apply(values);
            batch.clamps(0).iter().for_each(|&(concept, level)| values[concept] = level);
        }
        for concept in 0..map.size() {
            if own.last[weights.len() - 1][concept].abs()
                > own.peak[weights.len() - 1][concept].abs()
            {
                own.peak
                    .iter_mut()
                    .zip(&own.last)
                    .for_each(|(peak, now)| peak[concept] = now[concept]);
            }
        }
        own.steps += 1;
        own.is_settled =
            crisp(&own.last).iter().zip(&before).all(|(a, b)| (a - b).abs() < stop.tolerance);
    }
    Ok(own)
}

/// The mean of each concept's parts.
pub fn crisp(state: &State) -> Vec<f64> {
    let size = state.first().map_or(0, Vec::len);
    (0..size)
        .map(|at| state.iter().map(|part| part[at]).sum::<f64>() / state.len() as f64)
        .collect()
}

/// A scenario minus its baseline, as if they were independent.
pub fn change(scenario: &State, baseline: &State) -> State {
    let each = scenario.iter().zip(baseline.iter().rev());
    each.map(|(own, base)| own.iter().zip(base).map(|(own, base)| own - base).collect()).collect()
}
