//! Which concepts, edges and settings drive a result.

mod alternatives;
mod importance;
mod intervention;
mod shapley;

pub use alternatives::{Alternative, alternatives};
use fcm_core::{Map, Run, Scenario, Settings, Simulator};
use fcm_data::observer::{Watch, part, unwatched};
pub use importance::{DynamicImportance, Importance};
pub use intervention::Intervention;
use serde::Serialize;
pub use shapley::shapley;

use crate::comparison::Comparison;
use crate::error::{check_concept, report};
use crate::graph::Graph;
use crate::{LaggedEdge, Result, Variants};

/// The most edges whose influence is measured. They are the strongest of those that can reach the target.
pub const MAX_EDGES: usize = 1000;
const SWEEP_STEPS: u32 = 10;
const MOST_SWEEPS: usize = 8;
/// The levers that each thread tries between two reports of progress.
const LEVERS_FOR_THREAD: usize = 48;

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
    pub edges: Vec<EdgeInfluence>,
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
pub struct EdgeInfluence {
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
    ///
    /// ```
    /// use fcm_analysis::sensitivity::Sensitivity;
    /// use fcm_core::{Map, Scenario, Settings};
    ///
    /// let map = Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?;
    /// let found = Sensitivity::of(&map, &Settings::default(), &Scenario::new("Nets").clamp(0, 1.0), None)?;
    /// assert!(found.target == 1 && found.edges[0].influence < 0.0);
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// For an unknown target, a faulty scenario, or too many concepts.
    pub fn of(
        map: &Map,
        settings: &Settings,
        scenario: &Scenario,
        target: Option<usize>,
    ) -> Result<Self> {
        Self::of_watched(map, settings, scenario, target, unwatched())
    }

    /// As [`of`](Self::of), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn of_watched(
        map: &Map,
        settings: &Settings,
        scenario: &Scenario,
        target: Option<usize>,
        watch: Watch<'_>,
    ) -> Result<Self> {
        let (map, causes) = (&map.centred()?, &Graph::new(map)?.reversed());
        let simulator = &fcm_theory::with_shortcuts(Simulator::new(map, settings)?);
        let run = simulator.run(scenario)?;
        let runs = Comparison::new(simulator.baseline(), &run);
        let target = target.or_else(|| most_changed(map, causes, scenario, runs)).unwrap_or(0);
        check_concept(target, map.size())?;

        // Each lever and each edge takes two runs.
        let edges: usize = map.crisp_lags()?.iter().map(|matrix| matrix.edge_count()).sum();
        let of_levers = 0.9 * map.size() as f64 / (map.size() + edges.min(MAX_EDGES)) as f64;
        let levers = levers(simulator, scenario, target, &mut part(watch, 0.0..of_levers))?;
        let swept = if scenario.clamps.is_empty() {
            &levers[..levers.len().min(3)]
        } else {
            &scenario.clamps
        };
        let sweeps = swept.iter().take(MOST_SWEEPS).map(|&(at, _)| sweep(simulator, scenario, at));
        let sweeps = sweeps.collect::<Result<_>>()?;
        let edges =
            influences(simulator, causes, scenario, target, &mut part(watch, of_levers..0.9))?;
        let shares = inputs(scenario).zip(shapley(simulator, scenario)?);
        let shares = shares.map(|(concept, shares)| (concept, shares[target])).collect();
        let alternatives =
            if scenario.is_empty() { Vec::new() } else { alternatives(map, settings, scenario)? };
        report(watch, 1.0)?;
        let (result, outcome) = (result(runs, scenario, target), runs.outcome().name());
        Ok(Self { target, result, outcome, levers, sweeps, edges, shares, alternatives })
    }
}

/// The concepts that a scenario clamps, and then those that it starts.
fn inputs(scenario: &Scenario) -> impl Iterator<Item = usize> {
    scenario.clamps.iter().chain(&scenario.starts).map(|&(concept, _)| concept)
}

fn most_changed(
    map: &Map,
    causes: &Graph,
    scenario: &Scenario,
    runs: Comparison<'_>,
) -> Option<usize> {
    let changes = runs.run.change_from(runs.baseline);
    let rank = |at: usize| {
        let change = changes[at].abs() / map.concepts()[at].scaling.factor;
        (change * f64::from(change > 1e-7), causes.degree(at))
    };
    let free = (0..map.size()).filter(|&at| inputs(scenario).all(|input| input != at));
    free.reduce(|best, at| if rank(at) > rank(best) { at } else { best })
}

/// Runs a scenario with one concept clamped at each of eleven levels.
///
/// # Errors
/// For an unknown concept, or a faulty scenario.
pub fn sweep(simulator: &Simulator<'_>, scenario: &Scenario, concept: usize) -> Result<Sweep> {
    check_concept(concept, simulator.map().size())?;
    let shares = (0..=SWEEP_STEPS).map(|step| f64::from(step) / f64::from(SWEEP_STEPS));
    let levels: Vec<_> = shares.map(|share| level(simulator, concept, share)).collect();
    let scenarios: Vec<_> =
        levels.iter().map(|&level| with_clamp(scenario, concept, level)).collect();
    Ok(Sweep { concept, levels, changes: changes(simulator, &scenarios)? })
}

/// Each scenario's change from the baseline.
fn changes(simulator: &Simulator<'_>, scenarios: &[Scenario]) -> Result<Vec<Vec<f64>>> {
    let change = |run: &Run| Comparison::new(simulator.baseline(), run).change();
    Ok(simulator.run_all(scenarios)?.iter().map(change).collect())
}

/// A share of a concept's range, in the user's units.
fn level(simulator: &Simulator<'_>, concept: usize, share: f64) -> f64 {
    let (low, high) = simulator.settings().activation.range();
    simulator.map().concepts()[concept].scaling.to_user(low + share * (high - low))
}

fn with_clamp(scenario: &Scenario, concept: usize, level: f64) -> Scenario {
    let mut clamped = Scenario::default().clamp(concept, level);
    clamped.fill_from(scenario);
    clamped
}

fn levers(
    simulator: &Simulator<'_>,
    scenario: &Scenario,
    target: usize,
    watch: Watch<'_>,
) -> Result<Vec<(usize, f64)>> {
    let others: Vec<_> = (0..simulator.map().size()).filter(|&at| at != target).collect();
    let at_ends =
        |&at: &usize| [0.0, 1.0].map(|share| with_clamp(scenario, at, level(simulator, at, share)));
    let mut levers = Vec::new();
    for concepts in others.chunks(LEVERS_FOR_THREAD * rayon::current_num_threads()) {
        let runs = simulator.run_all(&concepts.iter().flat_map(at_ends).collect::<Vec<_>>())?;
        let effects =
            runs.chunks(2).map(|ends| Comparison::new(&ends[0], &ends[1]).change()[target]);
        levers.extend(concepts.iter().copied().zip(effects));
        report(watch, levers.len() as f64 / others.len() as f64)?;
    }
    levers.sort_by(|&(_, a), &(_, b)| by_size(a, b));
    Ok(levers)
}

fn influences(
    simulator: &Simulator<'_>,
    causes: &Graph,
    scenario: &Scenario,
    target: usize,
    watch: Watch<'_>,
) -> Result<Vec<EdgeInfluence>> {
    let (map, lags) = (simulator.map(), simulator.map().crisp_lags()?);
    let weighted = lags.iter().enumerate().flat_map(|(lag, matrix)| {
        matrix.edges().map(move |(from, to, weight)| (LaggedEdge { lag, from, to }, weight))
    });
    let (edges, weights): (Vec<_>, Vec<_>) = weighted.unzip();
    let steps_to_target = causes.reach(target, |_, _| 1.0).distances;
    let mut tried: Vec<_> =
        (0..edges.len()).filter(|&at| steps_to_target[edges[at].to].is_finite()).collect();
    tried.sort_by(|&a, &b| by_size(weights[a], weights[b]));
    tried.truncate(MAX_EDGES);
    let removed: Vec<_> = tried.iter().copied().map(Some).chain([None]).collect();
    let variants =
        Variants::new(map, simulator.settings(), &edges, std::slice::from_ref(scenario))?;
    let runs = variants.run_without(&weights, &removed, watch)?;
    let result_of =
        |at: usize| result(Comparison::new(&runs[at][0], &runs[at][1]), scenario, target);
    let with_all = result_of(tried.len());
    let influence = |(number, &edge): (usize, &usize)| {
        let (LaggedEdge { lag, from, to }, weight) = (edges[edge], weights[edge]);
        EdgeInfluence { from, to, lag: lag + 1, weight, influence: with_all - result_of(number) }
    };
    let mut influences: Vec<_> = tried.iter().enumerate().map(influence).collect();
    influences.sort_by(|a, b| by_size(a.influence, b.influence));
    Ok(influences)
}

fn result(runs: Comparison<'_>, scenario: &Scenario, target: usize) -> f64 {
    runs.change()[target] + if scenario.is_empty() { runs.baseline.state[target] } else { 0.0 }
}

/// The larger first, and NaN last.
pub(crate) fn by_size(a: f64, b: f64) -> std::cmp::Ordering {
    b.abs().max(-1.0).total_cmp(&a.abs().max(-1.0))
}
