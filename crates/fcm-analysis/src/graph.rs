//! A map as a weighted graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fcm_core::{Map, Weights};

use crate::error::check_limit;
use crate::{MAX_CONCEPTS, Result};

/// A range counts as its centre, and lags are summed.
pub(crate) struct Graph {
    /// For each concept, each `(effect, weight)`.
    pub(crate) outgoing: Vec<Vec<(usize, f64)>>,
}

/// What lies how far from a source.
pub(crate) struct Reach {
    /// For each concept.
    pub(crate) distances: Vec<f64>,
    /// The concepts that are reached, nearest first.
    pub(crate) order: Vec<usize>,
}

impl Graph {
    pub(crate) fn new(map: &Map) -> Result<Self> {
        check_limit("concepts", map.size(), MAX_CONCEPTS)?;
        let mut sums = vec![BTreeMap::<_, f64>::new(); map.size()];
        for weights in map.straight_lags()? {
            for (from, to) in weights.pairs() {
                *sums[from].entry(to).or_default() += Weights::centre(&weights.get(from, to));
            }
        }
        Ok(Self { outgoing: sums.into_iter().map(Vec::from_iter).collect() })
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let causes = self.outgoing.iter().enumerate();
        causes.flat_map(|(from, edges)| edges.iter().map(move |&(to, weight)| (from, to, weight)))
    }

    /// The sum of the strengths of a concept's outgoing edges.
    pub(crate) fn degree(&self, concept: usize) -> f64 {
        self.outgoing[concept].iter().fold(0.0, |sum, (_, weight)| sum + weight.abs())
    }

    pub(crate) fn reversed(&self) -> Self {
        let mut all = vec![Vec::new(); self.outgoing.len()];
        self.edges().for_each(|(from, to, weight)| all[to].push((from, weight)));
        Self { outgoing: all }
    }

    /// Dijkstra's method. `length` gives an edge's from its effect and weight, and is at least 0.
    pub(crate) fn reach(&self, source: usize, length: impl Fn(usize, f64) -> f64) -> Reach {
        let (mut distances, mut order) = (vec![f64::INFINITY; self.outgoing.len()], Vec::new());
        // Numbers from 0 up sort as their bits do.
        let mut queue = BinaryHeap::from([Reverse((0, source))]);
        distances[source] = 0.0;
        while let Some(Reverse((bits, at))) = queue.pop() {
            if bits != distances[at].to_bits() {
                continue;
            }
            order.push(at);
            for &(to, weight) in &self.outgoing[at] {
                let distance = distances[at] + length(to, weight);
                if distance < distances[to] {
                    distances[to] = distance;
                    queue.push(Reverse((distance.to_bits(), to)));
                }
            }
        }
        Reach { distances, order }
    }
}
