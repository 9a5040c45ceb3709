//! Whether the walks from one concept to another agree in sign: Silov's influence and consonance.

use fcm_core::Map;
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::graph::Graph;

/// The strongest walks of each sign from a cause to an effect. A walk's gain is the product of its weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct StrongestWalks {
    /// The greatest gain, or 0.
    pub positive: f64,
    /// The least gain, or 0.
    pub negative: f64,
}

impl StrongestWalks {
    /// For each cause and effect. If a weight is past ±1, all are divided by the largest. A range of weights
    /// counts as its centre.
    ///
    /// ```
    /// use fcm_analysis::consonance::StrongestWalks;
    ///
    /// let map = fcm_core::Map::from_rows(["A", "B", "C"], &[[0.0, 0.8, -0.3], [0.0, 0.0, 0.5], [0.0; 3]])?;
    /// assert!((StrongestWalks::all(&map)?[0][2].consonance() - 1.0 / 7.0).abs() < 1e-12);
    /// # Ok::<(), fcm_analysis::Error>(())
    /// ```
    ///
    /// # Errors
    /// For more than [`MAX_CONCEPTS`](crate::MAX_CONCEPTS) concepts.
    pub fn all(map: &Map) -> Result<Vec<Vec<Self>>> {
        let (graph, size) = (Graph::new(map)?, map.size());
        let largest = graph.edges().fold(1.0, |largest, (_, _, weight)| weight.abs().max(largest));
        // Each concept comes thrice: reached with a positive gain, with a negative one, and as a start.
        let mut outgoing = vec![Vec::new(); 3 * size];
        for (from, to, weight) in graph.edges() {
            for (copy, is_negative) in [false, true, false].into_iter().enumerate() {
                let effect = to + size * usize::from(is_negative != (weight < 0.0));
                outgoing[from + copy * size].push((effect, (largest / weight.abs()).ln()));
            }
        }
        let signed = Graph { outgoing };
        let from_cause = |cause: usize| {
            let lengths = signed.reach(cause + 2 * size, |_, length| length).distances;
            let gain = |at: usize| (-lengths[at]).exp();
            (0..size)
                .map(|to| Self { positive: gain(to), negative: 0.0 - gain(to + size) })
                .collect()
        };
        Ok((0..size).into_par_iter().map(from_cause).collect())
    }

    /// Whether any walk leads there.
    pub fn exists(self) -> bool {
        self != Self::default()
    }

    /// The gain of the stronger.
    pub fn influence(self) -> f64 {
        if self.positive >= -self.negative { self.positive } else { self.negative }
    }

    /// 1 if all walks have one sign, and 0 if the two signs are equally strong or there is no walk.
    pub fn consonance(self) -> f64 {
        let both = self.positive - self.negative;
        if both > 0.0 { (self.positive + self.negative).abs() / both } else { 0.0 }
    }
}
