use fcm_core::{Map, Named, Scenario, Settings, SettingsSpec, Simulator, activation, rule};
use serde::Serialize;

use crate::Result;
use crate::comparison::Comparison;

/// A change below this share of the largest is no conclusion.
const SLIGHT: f64 = 0.05;

/// A scenario under settings that differ in one thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Alternative {
    /// What differs, such as `rule classic`.
    pub name: String,
    /// The worse outcome of the baseline and the scenario.
    pub outcome: &'static str,
    /// Each concept's change. NaN if a run did not settle.
    pub change: Vec<f64>,
    /// The free concepts that the scenario moves by at least 5% of the most, under its own settings.
    pub conclusions: usize,
    /// Those of them that do not move the same way here.
    pub overturned: Vec<usize>,
}

/// Runs a scenario under each other built-in rule, under the other of sigmoid and tanh, and with λ halved and
/// doubled. Under another activation, clamps and starts keep their place in its range.
///
/// # Errors
/// For a scenario or settings that do not suit the map.
pub fn alternatives(
    map: &Map,
    settings: &Settings,
    scenario: &Scenario,
) -> Result<Vec<Alternative>> {
    let (_, usual) = run(map, settings, settings, scenario)?;
    let size = |at: usize| usual[at].abs() / map.concepts()[at].scaling.factor;
    let is_free = |&at: &usize| scenario.clamps.iter().all(|&(clamped, _)| clamped != at);
    let free = || (0..map.size()).filter(is_free);
    let least = free().map(|at| SLIGHT * size(at)).fold(1e-7, f64::max);
    let moved: Vec<_> = free().filter(|&at| size(at) >= least).collect();
    let judge = |(name, other): (String, Settings)| {
        let (outcome, change) = run(map, settings, &other, scenario)?;
        let is_overturned =
            |&at: &usize| change[at].is_nan() || change[at] * usual[at].signum() <= 1e-9;
        let overturned = moved.iter().copied().filter(is_overturned).collect();
        Ok(Alternative { name, outcome, change, conclusions: moved.len(), overturned })
    };
    other_settings(settings)?.into_iter().map(judge).collect()
}

/// Each with the name of what differs.
fn other_settings(settings: &Settings) -> Result<Vec<(String, Settings)>> {
    let (SettingsSpec { rule: usual_rule, activation: usual, .. }, mut all) =
        (settings.spec(), Vec::new());
    for name in rule::NAMES.into_iter().filter(|&name| name != usual_rule.name) {
        // The rescaled rule is made for values from 0 to 1.
        if name != "rescaled" || settings.activation.range().0 == 0.0 {
            let rule = rule::built_in(&Named::new(name))?;
            all.push((format!("rule {name}"), Settings { rule, ..settings.clone() }));
        }
    }
    let mut add = |name: String, named: Named| {
        let activation = activation::built_in(&named).ok();
        all.extend(
            activation.map(|activation| (name, Settings { activation, ..settings.clone() })),
        );
    };
    for name in ["sigmoid", "tanh"] {
        if name != usual.name && (name == "sigmoid" || usual_rule.name != "rescaled") {
            add(
                format!("activation {name}"),
                Named::new(name).with("lambda", usual.get_or("lambda", 1.0)),
            );
        }
    }
    for lambda in usual.parameters.get("lambda").iter().flat_map(|&old| [old / 2.0, old * 2.0]) {
        let name = match (1e-2..1e9).contains(&lambda) {
            true => format!("lambda {}", (lambda * 1e4).round() / 1e4),
            false => format!("lambda {lambda:e}"),
        };
        add(name, usual.clone().with("lambda", lambda));
    }
    Ok(all)
}

fn run(
    map: &Map,
    usual: &Settings,
    other: &Settings,
    scenario: &Scenario,
) -> Result<(&'static str, Vec<f64>)> {
    let [(low, high), (least, most)] = [usual, other].map(|settings| settings.activation.range());
    let moved = |concept: usize, value: f64| {
        let scaling = map.concepts()[concept].scaling;
        let level = least + (scaling.to_activation(value) - low) / (high - low) * (most - least);
        if (low, high) == (least, most) {
            value
        } else {
            scaling.to_user(level.max(least).min(most))
        }
    };
    let (mut settings, mut scenario) = (other.clone(), scenario.clone());
    for (concept, value) in scenario.clamps.iter_mut().chain(&mut scenario.starts) {
        *value = moved(*concept, *value);
    }
    let has_units = map.concepts().iter().any(|concept| !concept.scaling.is_identity());
    settings.conventions.start =
        settings.conventions.start.map(|start| if has_units { start } else { moved(0, start) });
    let simulator = Simulator::new(map, &settings)?;
    let run = simulator.run(&scenario)?;
    let runs = Comparison::new(simulator.baseline(), &run);
    Ok((runs.outcome().name(), runs.change()))
}
