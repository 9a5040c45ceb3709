//! Indices of a map's structure. A range of weights counts as its centre, and lags are summed.

use fcm_core::Map;
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::graph::{Graph, Reach};

/// A map's indices, for `N` concepts and `E` edges.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Structure {
    /// Each concept's own.
    pub concepts: Vec<ConceptIndices>,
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
pub struct ConceptIndices {
    /// What kind of edges it has.
    pub role: ConceptRole,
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
pub enum ConceptRole {
    /// Only outgoing ones. Also called a transmitter.
    Driver,
    /// Only incoming ones.
    Receiver,
    /// Both.
    Ordinary,
    /// None.
    Isolated,
}

impl ConceptRole {
    /// In lower case.
    pub fn name(self) -> &'static str {
        ["driver", "receiver", "ordinary", "isolated"][self as usize]
    }
}

impl Structure {
    /// Measures a map.
    ///
    /// ```
    /// let map = fcm_core::Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.5, 0.0]])?;
    /// assert_eq!(fcm_analysis::structure::Structure::of(&map)?.density, 0.5);
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts.
    pub fn of(map: &Map) -> Result<Self> {
        let graph = Graph::new(map)?;
        let (causes, size) = (graph.reversed(), map.size() as f64);
        let paths: Vec<_> =
            (0..map.size()).into_par_iter().map(|source| shortest_paths(&graph, source)).collect();
        let indices = |at: usize| {
            let (in_degree, out_degree) = (causes.degree(at), graph.degree(at));
            let role = match (causes.outgoing[at].is_empty(), graph.outgoing[at].is_empty()) {
                (true, false) => ConceptRole::Driver,
                (false, true) => ConceptRole::Receiver,
                (false, false) => ConceptRole::Ordinary,
                (true, true) => ConceptRole::Isolated,
            };
            let passing: f64 = paths.iter().map(|from_source| from_source.passing[at]).sum();
            let betweenness = passing / ((size - 1.0) * (size - 2.0)).max(1.0);
            let (centrality, closeness) =
                (in_degree + out_degree, paths[at].nearness / (size - 1.0).max(1.0));
            ConceptIndices { role, in_degree, out_degree, centrality, betweenness, closeness }
        };
        let concepts: Vec<_> = (0..map.size()).map(indices).collect();
        let out_degrees = || concepts.iter().map(|concept| concept.out_degree);
        let mean = out_degrees().sum::<f64>() / size;
        let variance = out_degrees().map(|degree| (degree - mean).powi(2)).sum::<f64>()
            / (size - 1.0).max(1.0);
        let count = |role| concepts.iter().filter(|concept| concept.role == role).count() as f64;
        let (edges, complexity) =
            (graph.edges().count(), count(ConceptRole::Receiver) / count(ConceptRole::Driver));
        Ok(Self {
            concepts,
            edges,
            self_loops: graph.edges().filter(|(from, to, _)| from == to).count(),
            density: edges as f64 / (size * size),
            complexity: complexity.is_finite().then_some(complexity),
            hierarchy: 12.0 * variance / (size * (size + 1.0)),
        })
    }

    /// How many concepts have a role.
    pub fn count(&self, role: ConceptRole) -> usize {
        self.concepts.iter().filter(|concept| concept.role == role).count()
    }
}

/// The shortest paths from one source.
struct ShortestPaths {
    /// How many pass each concept.
    passing: Vec<f64>,
    /// The sum of one over their lengths.
    nearness: f64,
}

/// Brandes's method.
fn shortest_paths(graph: &Graph, source: usize) -> ShortestPaths {
    let length = |_, weight: f64| weight.abs().recip();
    let Reach { distances, order } = graph.reach(source, length);
    let onward = |from: usize| {
        let distances = &distances;
        let is_tight = move |&&(to, weight): &&(usize, f64)| {
            distances[from] < distances[to]
                && distances[to].is_finite()
                && distances[from] + length(to, weight) <= distances[to] * (1.0 + 1e-12)
        };
        graph.outgoing[from].iter().filter(is_tight).map(|&(to, _)| to)
    };
    let (mut counts, mut passing) = (vec![0.0_f64; distances.len()], vec![0.0; distances.len()]);
    counts[source] = 1.0;
    order.iter().for_each(|&from| onward(from).for_each(|to| counts[to] += counts[from]));
    for &from in order[1..].iter().rev() {
        passing[from] = onward(from)
            .fold(0.0, |sum, to| sum + counts[from] / counts[to].max(1.0) * (1.0 + passing[to]));
    }
    let nearness = order[1..].iter().fold(0.0, |sum, &at| sum + distances[at].recip());
    ShortestPaths { passing, nearness }
}
