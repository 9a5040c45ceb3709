//! Feedback loops, and the strongest paths between two concepts. A range of weights counts as its centre.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fcm_core::Map;
use serde::Serialize;

use crate::Result;
use crate::error::{check_concept, require};
use crate::graph::{Graph, Reach};

/// The most loops that are counted.
pub const MAX_LOOPS: usize = 20_000;
const MOST_KEPT: usize = 100;
/// The edges that one search may try.
const BUDGET: usize = 20_000_000;
const PATH_BUDGET: usize = 1_000_000;

/// A loop or a path, which visits no concept twice.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Walk {
    /// In order. A loop goes on from its last concept to its first.
    pub concepts: Vec<usize>,
    /// The product of its weights. A loop with a positive one reinforces itself; any other balances.
    pub gain: f64,
}

/// A map's feedback loops.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Loops {
    /// Up to 100, by the size of their gain.
    pub strongest: Vec<Walk>,
    /// How many have a positive gain.
    pub reinforcing: usize,
    /// How many have a negative one.
    pub balancing: usize,
    /// If there are too many loops to count, the greatest length up to which all were counted.
    pub up_to: Option<usize>,
}

struct Search<'a> {
    graph: &'a Graph,
    /// The steps from each concept back to the path's first, through those that the loop may pass.
    steps_back: &'a [f64],
    length: usize,
    path: Vec<usize>,
    budget: &'a mut usize,
    found: &'a mut Vec<Walk>,
}

/// One step of a path that is being extended.
struct PathStep {
    at: usize,
    before: Option<usize>,
    spent: f64,
    gain: f64,
}

/// Counts loops from the shortest up, until there would be more than [`MAX_LOOPS`].
///
/// ```
/// let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.5, 0.0]])?;
/// assert_eq!(fcm_analysis::walks::loops(&map)?.strongest[0].gain, -0.4);
/// # Ok::<(), fcm_analysis::Error>(())
/// ```
///
/// # Errors
/// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts.
pub fn loops(map: &Map) -> Result<Loops> {
    let graph = Graph::new(map)?;
    let causes = graph.reversed();
    // A loop is found once, from its earliest concept.
    let back = |first| causes.reach(first, |to, _| if to > first { 1.0 } else { f64::INFINITY });
    Ok(count_loops(&graph, &(0..map.size()).map(back).collect::<Vec<_>>()))
}

/// As [`loops`], for those that pass one concept. Each begins there.
///
/// # Errors
/// Also for an unknown concept.
pub fn loops_through(map: &Map, concept: usize) -> Result<Loops> {
    check_concept(concept, map.size())?;
    let graph = Graph::new(map)?;
    Ok(count_loops(&graph, &[graph.reversed().reach(concept, |_, _| 1.0)]))
}

/// `backs` has the steps back to each concept at which loops may begin.
fn count_loops(graph: &Graph, backs: &[Reach]) -> Loops {
    let (mut budget, mut found, mut up_to) = (BUDGET, Vec::new(), None);
    for length in 1..=graph.outgoing.len() {
        let before = found.len();
        let mut firsts = backs.iter().filter(|back| back.order.len() >= length);
        let is_complete = firsts.all(|Reach { distances: steps_back, order }| {
            let (first, budget, found) = (order[0], &mut budget, &mut found);
            Search { graph, steps_back, length, path: vec![first], budget, found }
                .extend(first, 1.0)
        });
        if !is_complete {
            found.truncate(before);
            up_to = Some(length - 1);
            break;
        }
    }
    found.sort_by(|a, b| b.gain.abs().total_cmp(&a.gain.abs()));
    let balancing = found.iter().filter(|walk| walk.gain.is_sign_negative()).count();
    let reinforcing = found.len() - balancing;
    found.truncate(MOST_KEPT);
    Loops { strongest: found, reinforcing, balancing, up_to }
}

impl Search<'_> {
    /// Returns `false` once a limit is reached.
    fn extend(&mut self, at: usize, gain: f64) -> bool {
        let left = self.length - self.path.len();
        for &(to, weight) in self.graph.outgoing[at].iter().filter(|(_, weight)| *weight != 0.0) {
            *self.budget = self.budget.saturating_sub(1);
            if left == 0 && to == self.path[0] {
                self.found.push(Walk { concepts: self.path.clone(), gain: gain * weight });
            } else if self.steps_back[to] <= left as f64 && !self.path.contains(&to) {
                self.path.push(to);
                self.extend(to, gain * weight);
                self.path.pop();
            }
            if *self.budget == 0 || self.found.len() > MAX_LOOPS {
                return false;
            }
        }
        true
    }
}

/// Up to `most` paths, by the size of their gain. In the search, a weight past ±1 counts as ±1.
///
/// # Errors
/// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts, or ends that are equal or unknown.
pub fn strongest_paths(map: &Map, from: usize, to: usize, most: usize) -> Result<Vec<Walk>> {
    check_concept(from.max(to), map.size())?;
    require(from != to, "a path needs two different concepts")?;
    Ok(paths_in(&Graph::new(map)?, from, to, most))
}

/// Why a concept changed: up to `most` paths to it from the `held` concepts, each of which comes with its own
/// change. A held concept ignores its causes, so no path passes one. The paths are ranked by their gain times
/// their first concept's change. That leaves out the activation, so it tells routes and signs, and not amounts.
///
/// ```
/// let rows = [[0.0, -0.8, 0.1], [0.0, 0.0, 0.5], [0.0; 3]];
/// let map = fcm_core::Map::from_rows(["Nets", "Fish", "Income"], &rows)?;
/// let paths = fcm_analysis::walks::paths_of_change(&map, &[(0, 0.5)], 2, 10)?;
/// assert_eq!((&paths[0].concepts[..], paths[0].gain), (&[0, 1, 2][..], -0.4));
/// # Ok::<(), fcm_analysis::Error>(())
/// ```
///
/// # Errors
/// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts, or an unknown one.
pub fn paths_of_change(
    map: &Map,
    held: &[(usize, f64)],
    to: usize,
    most: usize,
) -> Result<Vec<Walk>> {
    check_concept(held.iter().fold(to, |last, &(concept, _)| last.max(concept)), map.size())?;
    let (mut graph, changes) = (Graph::new(map)?, BTreeMap::from_iter(held.iter().copied()));
    for edges in &mut graph.outgoing {
        edges.retain(|(effect, _)| !changes.contains_key(effect));
    }
    let moved = held.iter().filter(|&&(from, change)| from != to && change != 0.0);
    let mut paths: Vec<_> = moved.flat_map(|&(from, _)| paths_in(&graph, from, to, most)).collect();
    let push = |path: &Walk| (path.gain * changes[&path.concepts[0]]).abs();
    paths.sort_by(|a, b| push(b).total_cmp(&push(a)));
    paths.truncate(most);
    Ok(paths)
}

fn paths_in(graph: &Graph, from: usize, to: usize, most: usize) -> Vec<Walk> {
    // The constant makes the shorter of two equally strong paths come first.
    let cost = |_, weight: f64| 1e-9 - weight.abs().min(1.0).ln();
    let rest = graph.reversed().reach(to, cost).distances;
    let (mut steps, mut found) =
        (vec![PathStep { at: from, before: None, spent: 0.0, gain: 1.0 }], Vec::new());
    let mut queue = BinaryHeap::from([(Reverse(0), 0)]);
    while let Some((_, step)) =
        queue.pop().filter(|_| found.len() < most && steps.len() < PATH_BUDGET)
    {
        let PathStep { at, spent, gain, .. } = steps[step];
        let backwards = std::iter::successors(Some(step), |&step| steps[step].before);
        let mut concepts: Vec<_> = backwards.map(|step| steps[step].at).collect();
        if at == to {
            concepts.reverse();
            found.push(Walk { concepts, gain });
            continue;
        }
        for &(next, weight) in
            graph.outgoing[at].iter().filter(|(next, _)| !concepts.contains(next))
        {
            let spent = spent + cost(next, weight);
            if (spent + rest[next]).is_finite() {
                // Rounded, so that of equally good paths the one furthest along goes on.
                queue.push((Reverse(((spent + rest[next]) * 1e11).round() as u64), steps.len()));
                steps.push(PathStep { at: next, before: Some(step), spent, gain: gain * weight });
            }
        }
    }
    found.sort_by(|a, b| b.gain.abs().total_cmp(&a.gain.abs()));
    found
}
