use fcm_core::{Map, Named, Scenario, Settings, Simulator, activation, rule};
use serde::Serialize;

use super::settled_change;
use crate::Result;
use crate::uncertainty::worse;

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
pub fn alternatives(
    map: &Map,
    settings: &Settings,
    scenario: &Scenario,
) -> Result<Vec<Alternative>> {
    let (spec, mut all) = (settings.spec(), Vec::new());
    for name in rule::NAMES.into_iter().filter(|&own| own != spec.rule.name) {
        // The rescaled rule is made for values from 0 to 1.
        if name != "rescaled" || settings.activation.range().0 == 0.0 {
            all.push((
                format!("rule {name}"),
                Settings { rule: rule::built_in(&Named::new(name))?, ..settings.clone() },
            ));
        }
    }
    let (lambda, own) = (spec.activation.parameters.get("lambda"), &spec.activation);
    let shapes = ["sigmoid", "tanh"]
        .into_iter()
        .filter(|&name| name != own.name && (name == "sigmoid" || spec.rule.name != "rescaled"));
    let shapes = shapes.map(|name| {
        (format!("activation {name}"), Named::new(name).with("lambda", *lambda.unwrap_or(&1.0)))
    });
    let slopes = lambda.into_iter().flat_map(|own| [own / 2.0, own * 2.0]).map(|lambda| {
        (format!("lambda {}", (lambda * 1e4).round() / 1e4), own.clone().with("lambda", lambda))
    });
    all.extend(shapes.chain(slopes).filter_map(|(name, named)| {
        Some((
            name,
            Settings { activation: activation::built_in(&named).ok()?, ..settings.clone() },
        ))
    }));

    let usual = run(map, settings, settings, scenario)?.1;
    let size = |at: usize| usual[at].abs() / map.concepts()[at].scaling.factor;
    let free: Vec<_> =
        (0..map.size()).filter(|&at| scenario.clamps.iter().all(|own| own.0 != at)).collect();
    let least = free.iter().map(|&at| SLIGHT * size(at)).fold(1e-7, f64::max);
    let moved: Vec<_> = free.into_iter().filter(|&at| size(at) >= least).collect();
    let judge = |(name, other): (String, Settings)| {
        let (outcome, change) = run(map, settings, &other, scenario)?;
        let overturned = moved
            .iter()
            .copied()
            .filter(|&at| change[at].is_nan() || change[at] * usual[at].signum() <= 1e-9)
            .collect();
        Ok(Alternative { name, outcome, change, conclusions: moved.len(), overturned })
    };
    all.into_iter().map(judge).collect()
}

fn run(
    map: &Map,
    usual: &Settings,
    other: &Settings,
    scenario: &Scenario,
) -> Result<(&'static str, Vec<f64>)> {
    let [(low, high), (least, most)] = [usual, other].map(|own| own.activation.range());
    let moved = |concept: usize, value: f64| {
        let scaling = map.concepts()[concept].scaling;
        let own = least + (scaling.to_activation(value) - low) / (high - low) * (most - least);
        if (low, high) == (least, most) { value } else { scaling.to_user(own.max(least).min(most)) }
    };
    let (mut settings, mut scenario) = (other.clone(), scenario.clone());
    scenario
        .clamps
        .iter_mut()
        .chain(&mut scenario.starts)
        .for_each(|own| own.1 = moved(own.0, own.1));
    let has_units = map.concepts().iter().any(|own| !own.scaling.is_identity());
    settings.conventions.start =
        settings.conventions.start.map(|own| if has_units { own } else { moved(0, own) });
    let simulator = Simulator::new(map, &settings)?;
    let runs = [simulator.baseline(), &simulator.run(&scenario)?];
    Ok((worse(runs).name(), settled_change(runs)))
}
