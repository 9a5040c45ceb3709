//! Which concepts, edges and settings drive a result.

mod alternatives;
mod intervention;
mod shapley;

pub use alternatives::{Alternative, alternatives};
use fcm_core::{Map, Outcome, Run, Scenario, Settings, Simulator};
pub use intervention::Intervention;
use serde::Serialize;
pub use shapley::shapley;

use crate::error::check_concept;
use crate::graph::Graph;
use crate::uncertainty::worse;
use crate::variants::unwatched;
use crate::{Result, Variant, Variants};

/// The most edges whose influence is measured. They are the strongest of those that can reach the target.
pub const MAX_EDGES: usize = 1000;
const SWEEP_STEPS: u32 = 10;
const MOST_SWEEPS: usize = 8;

/// What drives one concept's result: its change under a scenario or, without one, its baseline level.
/// A figure is NaN where a run did not settle. A cycle counts as its mean.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    /// The concept.
    pub target: usize,
    /// Its result.
    pub result: f64,
    /// The worse outcome of the baseline and the scenario.
    pub outcome: &'static str,
    /// For each other concept, largest first: how far the target moves as that one is clamped from the bottom
    /// of its range to the top, within the scenario.
    pub levers: Vec<(usize, f64)>,
    /// Of the scenario's first eight clamps, or else of the three strongest levers.
    pub sweeps: Vec<Sweep>,
    /// Largest first.
    pub edges: Vec<Influence>,
    /// For each of the scenario's clamps and then its starts, its concept and its Shapley share of the result.
    pub shares: Vec<(usize, f64)>,
    /// The scenario under other settings.
    pub alternatives: Vec<Alternative>,
}

/// One clamp at eleven levels across its range.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sweep {
    /// The clamped concept.
    pub concept: usize,
    /// In the user's units.
    pub levels: Vec<f64>,
    /// At each level, each concept's change from the baseline.
    pub changes: Vec<Vec<f64>>,
}

/// What one edge does for a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Influence {
    /// The cause.
    pub from: usize,
    /// The effect.
    pub to: usize,
    /// From 1.
    pub lag: usize,
    /// Its weight.
    pub weight: f64,
    /// The result minus what it would be without the edge.
    pub influence: f64,
}

impl Sensitivity {
    /// By default the target is the free concept that the scenario changes most or, if none moves, the one
    /// with the strongest causes. A range of weights counts as its centre.
    pub fn of(
        map: &Map,
        settings: &Settings,
        scenario: &Scenario,
        target: Option<usize>,
    ) -> Result<Self> {
        let (map, causes) = (&map.centred()?, Graph::new(map)?.reversed());
        let simulator = Simulator::new(map, settings)?;
        let runs = [simulator.baseline(), &simulator.run(scenario)?];
        let free = (0..map.size())
            .filter(|&at| scenario.clamps.iter().chain(&scenario.starts).all(|own| own.0 != at));
        let size = |at: usize| {
            let change =
                (runs[1].state[at] - runs[0].state[at]).abs() / map.concepts()[at].scaling.factor;
            [change * f64::from(change > 1e-7), causes.0[at].iter().map(|own| own.1.abs()).sum()]
        };
        let target = target
            .or_else(|| free.reduce(|best, at| if size(at) > size(best) { at } else { best }))
            .unwrap_or(0);
        check_concept(target, map.size())?;
        let levers = levers(&simulator, scenario, target)?;
        let swept = if scenario.clamps.is_empty() {
            &levers[..levers.len().min(3)]
        } else {
            &scenario.clamps
        };
        let inputs = scenario.clamps.iter().chain(&scenario.starts).map(|own| own.0);
        Ok(Self {
            target,
            result: result(runs, scenario, target),
            outcome: worse(runs).name(),
            sweeps: swept
                .iter()
                .take(MOST_SWEEPS)
                .map(|own| sweep(&simulator, scenario, own.0))
                .collect::<Result<_>>()?,
            edges: influences(
                &simulator,
                scenario,
                target,
                &causes.distances(target, |_, _| 1.0).0,
            )?,
            shares: inputs
                .zip(shapley(&simulator, scenario)?)
                .map(|(concept, shares)| (concept, shares[target]))
                .collect(),
            alternatives: if scenario.is_empty() {
                Vec::new()
            } else {
                alternatives(map, settings, scenario)?
            },
            levers,
        })
    }
}

/// Runs a scenario with one concept clamped at each of eleven levels.
pub fn sweep(simulator: &Simulator<'_>, scenario: &Scenario, concept: usize) -> Result<Sweep> {
    check_concept(concept, simulator.map().size())?;
    let at =
        |step| with_clamp(simulator, scenario, concept, f64::from(step) / f64::from(SWEEP_STEPS));
    let scenarios: Vec<_> = (0..=SWEEP_STEPS).map(at).collect();
    let changes = simulator
        .run_all(&scenarios)?
        .iter()
        .map(|run| settled_change([simulator.baseline(), run]))
        .collect();
    Ok(Sweep { concept, levels: scenarios.iter().map(|own| own.clamps[0].1).collect(), changes })
}

/// The scenario, with a first clamp at a share of a concept's range.
fn with_clamp(
    simulator: &Simulator<'_>,
    scenario: &Scenario,
    concept: usize,
    share: f64,
) -> Scenario {
    let ((low, high), scaling) =
        (simulator.settings().activation.range(), simulator.map().concepts()[concept].scaling);
    let mut own = Scenario::default().clamp(concept, scaling.to_user(low + share * (high - low)));
    own.fill_from(scenario);
    own
}

fn levers(
    simulator: &Simulator<'_>,
    scenario: &Scenario,
    target: usize,
) -> Result<Vec<(usize, f64)>> {
    let others = (0..simulator.map().size()).filter(|&at| at != target);
    let scenarios: Vec<_> = others
        .clone()
        .flat_map(|at| [0.0, 1.0].map(|share| with_clamp(simulator, scenario, at, share)))
        .collect();
    let runs = simulator.run_all(&scenarios)?;
    let mut all: Vec<_> = others
        .zip(runs.chunks(2))
        .map(|(at, pair)| (at, settled_change([&pair[0], &pair[1]])[target]))
        .collect();
    all.sort_by(|a, b| by_size(a.1, b.1));
    Ok(all)
}

fn influences(
    simulator: &Simulator<'_>,
    scenario: &Scenario,
    target: usize,
    steps_to_target: &[f64],
) -> Result<Vec<Influence>> {
    let (map, lags) = (simulator.map(), simulator.map().crisp_lags()?);
    let each = lags.iter().enumerate().flat_map(|(lag, own)| {
        own.edges().map(move |(from, to, weight)| ([lag, from, to], weight))
    });
    let (edges, weights): (Vec<_>, Vec<_>) = each.unzip();
    let mut tried: Vec<_> =
        (0..edges.len()).filter(|&at| steps_to_target[edges[at][2]].is_finite()).collect();
    tried.sort_by(|&a, &b| by_size(weights[a], weights[b]));
    tried.truncate(MAX_EDGES);
    // The last variant lacks no edge.
    let fill = |number: usize, own: &mut Variant| {
        own.weights.copy_from_slice(&weights);
        tried.get(number).into_iter().for_each(|&edge| own.weights[edge] = 0.0);
    };
    let all = Variants::new(map, simulator.settings(), &edges, std::slice::from_ref(scenario))?
        .run(tried.len() + 1, fill, &mut unwatched)?;
    let results: Vec<_> =
        all.iter().map(|runs| result([&runs[0], &runs[1]], scenario, target)).collect();
    let influence = |(&edge, without): (&usize, &f64)| {
        let [lag, from, to] = edges[edge];
        Influence {
            from,
            to,
            lag: lag + 1,
            weight: weights[edge],
            influence: results[tried.len()] - without,
        }
    };
    let mut all: Vec<_> = tried.iter().zip(&results).map(influence).collect();
    all.sort_by(|a, b| by_size(a.influence, b.influence));
    Ok(all)
}

fn result(runs: [&Run; 2], scenario: &Scenario, target: usize) -> f64 {
    settled_change(runs)[target] + if scenario.is_empty() { runs[0].state[target] } else { 0.0 }
}

/// The second run minus the first, or NaN if either is undecided.
fn settled_change(runs: [&Run; 2]) -> Vec<f64> {
    match worse(runs) {
        Outcome::Undecided => vec![f64::NAN; runs[0].state.len()],
        _ => runs[1].change_from(runs[0]),
    }
}

/// The larger first, and NaN last.
pub(crate) fn by_size(a: f64, b: f64) -> std::cmp::Ordering {
    b.abs().max(-1.0).total_cmp(&a.abs().max(-1.0))
}
