use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// Karaboga's artificial bee colony. Employed bees and onlookers take turns, a generation each, and
/// a scout replaces a source that has long stopped improving. Onlookers choose by tournament, so the
/// cost's scale does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BeeColony {
    /// The number of food sources.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Hive {
    sources: Generation,
    failures: Vec<usize>,
    /// The source that each candidate came from.
    visited: Vec<usize>,
    scout: Option<usize>,
    is_onlookers_turn: bool,
}

impl Default for BeeColony {
    fn default() -> Self {
        Self { population: 12 }
    }
}

impl Strategy for BeeColony {
    fn name(&self) -> &'static str {
        "abc"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let (failures, visited) = (vec![0; first.size()], vec![0; first.size()]);
        let sources = first.clone();
        Box::new(Hive { sources, failures, visited, scout: None, is_onlookers_turn: false })
    }
}

impl Population for Hive {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let (sources, size) = (&self.sources, self.sources.size());
        let is_spent = |&source: &usize| self.failures[source] > size * sources.dimensions;
        self.scout = (0..size).find(is_spent).filter(|_| !self.is_onlookers_turn);
        for (bee, candidate) in candidates.chunks_exact_mut(sources.dimensions).enumerate() {
            let source = if self.is_onlookers_turn {
                let [a, b] = [random.below(size), random.below(size)];
                if sources.costs[a] <= sources.costs[b] { a } else { b }
            } else {
                bee
            };
            self.visited[bee] = source;
            if self.scout == Some(bee) {
                candidate.fill_with(|| random.uniform());
                continue;
            }
            candidate.copy_from_slice(sources.point(source));
            let (at, other) = (random.below(candidate.len()), random.other_than(source, size));
            candidate[at] += random.signed() * (candidate[at] - sources.point(other)[at]);
        }
    }

    fn accept(&mut self, scored: &Generation) {
        for (bee, &source) in self.visited.iter().enumerate() {
            self.failures[source] += 1;
            if scored.costs[bee] < self.sources.costs[source] || self.scout == Some(bee) {
                self.sources.replace(source, scored, bee);
                self.failures[source] = 0;
            }
        }
        self.is_onlookers_turn ^= true;
    }
}
