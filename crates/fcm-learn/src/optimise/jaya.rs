use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// Rao's Jaya: each point tries a step toward the best and away from the worst, and keeps it if it is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Jaya {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Members(Generation);

impl Default for Jaya {
    fn default() -> Self {
        Self { population: 20 }
    }
}

impl Strategy for Jaya {
    fn name(&self) -> &'static str {
        "jaya"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Members(first.clone()))
    }
}

impl Population for Members {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let Self(members) = &*self;
        let [best, worst] = [members.best(), members.worst()].map(|at| members.point(at));
        let ends = best.iter().zip(worst).cycle();
        for ((trial, now), (best, worst)) in candidates.iter_mut().zip(&members.points).zip(ends) {
            *trial = now + random.uniform() * (best - now) - random.uniform() * (worst - now);
        }
    }

    fn accept(&mut self, scored: &Generation) {
        (0..scored.size()).for_each(|index| _ = self.0.improve(index, scored, index));
    }
}
