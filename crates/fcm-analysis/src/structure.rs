//! Indices of a map's structure. A range of weights counts as its centre, and lags are summed.

use fcm_core::Map;
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::graph::Graph;

/// A map's indices, for `N` concepts and `E` edges.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Structure {
    /// Each concept's own.
    pub concepts: Vec<Standing>,
    /// `E`, self-loops included.
    pub edges: usize,
    /// The edges from a concept to itself.
    pub self_loops: usize,
    /// `E / N²`. Mental Modeler divides by `N (N - 1)`.
    pub density: f64,
    /// Receivers over drivers. `None` without a driver.
    pub complexity: Option<f64>,
    /// `12 V / (N (N + 1))`, where `V` is the sample variance of the out-degrees. A strict order has 1.
    /// FCMapper's is smaller by a factor of `N + 1`.
    pub hierarchy: f64,
}

/// A concept's place in its map. Along a path, an edge's length is one over its strength.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    /// What kind of edges it has.
    pub role: Role,
    /// The sum of its incoming strengths.
    pub in_degree: f64,
    /// The sum of its outgoing strengths.
    pub out_degree: f64,
    /// Their sum.
    pub centrality: f64,
    /// Its share of the shortest paths between other concepts.
    pub betweenness: f64,
    /// The mean of one over its distance to each other concept.
    pub closeness: f64,
}

/// What kind of edges a concept has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Only outgoing ones. Also called a transmitter.
    Driver,
    /// Only incoming ones.
    Receiver,
    /// Both.
    Ordinary,
    /// None.
    Isolated,
}

impl Role {
    /// In lower case.
    pub fn name(self) -> &'static str {
        ["driver", "receiver", "ordinary", "isolated"][self as usize]
    }
}

impl Structure {
    /// Measures a map.
    pub fn of(map: &Map) -> Result<Self> {
        let graph = Graph::new(map)?;
        let (causes, size) = (graph.reversed(), map.size() as f64);
        let paths: Vec<_> =
            (0..map.size()).into_par_iter().map(|source| shortest_paths(&graph, source)).collect();
        let standing = |at: usize| {
            let [in_degree, out_degree] = [&causes, &graph]
                .map(|own| own.0[at].iter().fold(0.0, |sum, edge| sum + edge.1.abs()));
            let role = match (causes.0[at].is_empty(), graph.0[at].is_empty()) {
                (true, false) => Role::Driver,
                (false, true) => Role::Receiver,
                (false, false) => Role::Ordinary,
                (true, true) => Role::Isolated,
            };
            let betweenness = paths.iter().map(|own| own.0[at]).sum::<f64>()
                / ((size - 1.0) * (size - 2.0)).max(1.0);
            Standing {
                role,
                in_degree,
                out_degree,
                centrality: in_degree + out_degree,
                betweenness,
                closeness: paths[at].1 / (size - 1.0).max(1.0),
            }
        };
        let concepts: Vec<_> = (0..map.size()).map(standing).collect();
        let mean = concepts.iter().map(|own| own.out_degree).sum::<f64>() / size;
        let variance = concepts.iter().map(|own| (own.out_degree - mean).powi(2)).sum::<f64>()
            / (size - 1.0).max(1.0);
        let edges = graph.edges().count();
        let mut own = Self {
            concepts,
            edges,
            self_loops: graph.edges().filter(|own| own.0 == own.1).count(),
            density: edges as f64 / (size * size),
            complexity: None,
            hierarchy: 12.0 * variance / (size * (size + 1.0)),
        };
        own.complexity = Some(own.count(Role::Receiver) as f64 / own.count(Role::Driver) as f64)
            .filter(|own| own.is_finite());
        Ok(own)
    }

    /// How many concepts have a role.
    pub fn count(&self, role: Role) -> usize {
        self.concepts.iter().filter(|own| own.role == role).count()
    }
}

/// Brandes's method: how many shortest paths from a source pass each concept, and the source's sum of one
/// over its distances.
fn shortest_paths(graph: &Graph, source: usize) -> (Vec<f64>, f64) {
    let length = |_, weight: f64| weight.abs().recip();
    let (distances, order) = graph.distances(source, length);
    let onward = |from: usize| {
        let distances = &distances;
        let is_tight = move |&&(to, weight): &&(usize, f64)| {
            distances[from] < distances[to]
                && distances[to].is_finite()
                && distances[from] + length(to, weight) <= distances[to] * (1.0 + 1e-12)
        };
        graph.0[from].iter().filter(is_tight).map(|own| own.0)
    };
    let (mut counts, mut passing) = (vec![0.0_f64; distances.len()], vec![0.0; distances.len()]);
    counts[source] = 1.0;
    order.iter().for_each(|&from| onward(from).for_each(|to| counts[to] += counts[from]));
    for &from in order[1..].iter().rev() {
        passing[from] = onward(from)
            .fold(0.0, |sum, to| sum + counts[from] / counts[to].max(1.0) * (1.0 + passing[to]));
    }
    (passing, order[1..].iter().fold(0.0, |sum, &at| sum + distances[at].recip()))
}
