//! A map as a weighted graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fcm_core::{Map, Weights};

use crate::error::check_limit;
use crate::{MAX_CONCEPTS, Result};

/// For each concept, each `(effect, weight)`. A range counts as its centre, and lags are summed.
pub(crate) struct Graph(pub(crate) Vec<Vec<(usize, f64)>>);

impl Graph {
    pub(crate) fn new(map: &Map) -> Result<Self> {
        check_limit("concepts", map.size(), MAX_CONCEPTS)?;
        let mut sums = vec![BTreeMap::<_, f64>::new(); map.size()];
        for weights in map.lags() {
            for (from, to) in weights.pairs() {
                *sums[from].entry(to).or_default() += Weights::centre(&weights.get(from, to));
            }
        }
        Ok(Self(sums.into_iter().map(|own| own.into_iter().collect()).collect()))
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.0
            .iter()
            .enumerate()
            .flat_map(|(from, all)| all.iter().map(move |&(to, weight)| (from, to, weight)))
    }

    pub(crate) fn reversed(&self) -> Self {
        let mut all = vec![Vec::new(); self.0.len()];
        self.edges().for_each(|(from, to, weight)| all[to].push((from, weight)));
        Self(all)
    }

    /// The distance of each concept from a source, and those that it reaches, nearest first. `length`
    /// gives an edge's from its effect and weight, and is at least 0.
    pub(crate) fn distances(
        &self,
        source: usize,
        length: impl Fn(usize, f64) -> f64,
    ) -> (Vec<f64>, Vec<usize>) {
        let (mut distances, mut order) = (vec![f64::INFINITY; self.0.len()], Vec::new());
        // Numbers from 0 up sort as their bits do.
        let mut queue = BinaryHeap::from([Reverse((0, source))]);
        distances[source] = 0.0;
        while let Some(Reverse((bits, at))) = queue.pop() {
            if bits != distances[at].to_bits() {
                continue;
            }
            order.push(at);
            for &(to, weight) in &self.0[at] {
                let distance = distances[at] + length(to, weight);
                if distance < distances[to] {
                    distances[to] = distance;
                    queue.push(Reverse((distance.to_bits(), to)));
                }
            }
        }
        (distances, order)
    }
}
