//! Feedback loops, and the strongest paths between two concepts. A range of weights counts as its centre.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fcm_core::Map;
use serde::Serialize;

use crate::Result;
use crate::error::{check_concept, require};
use crate::graph::Graph;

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
    /// The steps from each concept back to the path's first, through later concepts only.
    steps_back: &'a [f64],
    length: usize,
    path: Vec<usize>,
    budget: &'a mut usize,
    found: &'a mut Vec<Walk>,
}

/// Counts loops from the shortest up, until there would be more than [`MAX_LOOPS`].
pub fn loops(map: &Map) -> Result<Loops> {
    let graph = Graph::new(map)?;
    let (causes, mut budget, mut found, mut up_to) = (graph.reversed(), BUDGET, Vec::new(), None);
    let back = |first: usize| {
        causes.distances(first, |to, _| if to > first { 1.0 } else { f64::INFINITY })
    };
    let backs: Vec<_> = (0..map.size()).map(back).collect();
    for length in 1..=map.size() {
        let before = found.len();
        let is_whole =
            backs.iter().enumerate().filter(|own| own.1.1.len() >= length).all(|(first, back)| {
                Search {
                    graph: &graph,
                    steps_back: &back.0,
                    length,
                    path: vec![first],
                    budget: &mut budget,
                    found: &mut found,
                }
                .extend(first, 1.0)
            });
        if !is_whole {
            found.truncate(before);
            up_to = Some(length - 1);
            break;
        }
    }
    found.sort_by(|a, b| b.gain.abs().total_cmp(&a.gain.abs()));
    let balancing = found.iter().filter(|own| own.gain.is_sign_negative()).count();
    let reinforcing = found.len() - balancing;
    found.truncate(MOST_KEPT);
    Ok(Loops { strongest: found, reinforcing, balancing, up_to })
}

impl Search<'_> {
    /// Returns `false` once a limit is reached.
    fn extend(&mut self, at: usize, gain: f64) -> bool {
        let left = self.length - self.path.len();
        for &(to, weight) in self.graph.0[at].iter().filter(|own| own.1 != 0.0) {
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
pub fn strongest_paths(map: &Map, from: usize, to: usize, most: usize) -> Result<Vec<Walk>> {
    check_concept(from.max(to), map.size())?;
    require(from != to, "a path needs two different concepts")?;
    let graph = Graph::new(map)?;
    // The constant makes the shorter of two equally strong paths come first.
    let cost = |_, weight: f64| 1e-9 - weight.abs().min(1.0).ln();
    let rest = graph.reversed().distances(to, cost).0;
    // Each step of each path so far: its concept, the step before it, its cost and its gain.
    let (mut steps, mut found) = (vec![(from, None::<usize>, 0.0, 1.0)], Vec::new());
    let mut queue = BinaryHeap::from([(Reverse(0), 0)]);
    while let Some((_, step)) =
        queue.pop().filter(|_| found.len() < most && steps.len() < PATH_BUDGET)
    {
        let (at, _, spent, gain) = steps[step];
        let mut concepts: Vec<_> = std::iter::successors(Some(step), |&own| steps[own].1)
            .map(|own| steps[own].0)
            .collect();
        if at == to {
            concepts.reverse();
            found.push(Walk { concepts, gain });
            continue;
        }
        for &(next, weight) in graph.0[at].iter().filter(|own| !concepts.contains(&own.0)) {
            let spent = spent + cost(next, weight);
            if (spent + rest[next]).is_finite() {
                // Rounded, so that of equally good paths the one furthest along goes on.
                queue.push((Reverse(((spent + rest[next]) * 1e11).round() as u64), steps.len()));
                steps.push((next, Some(step), spent, gain * weight));
            }
        }
    }
    found.sort_by(|a, b| b.gain.abs().total_cmp(&a.gain.abs()));
    Ok(found)
}
