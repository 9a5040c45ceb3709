use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::differential::Members;
use super::{Generation, Help, Population, Random, Strategy};

/// A memetic search: [differential evolution](super::DifferentialEvolution), whose best point is polished by a
/// local descent every ten generations. Whoever runs it does the [descent](Help::Descent).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Memetic {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Polished {
    members: Members,
    /// It is the next trial of the best member.
    polished: Vec<f64>,
}

impl Default for Memetic {
    fn default() -> Self {
        Self { population: 50 }
    }
}

impl Strategy for Memetic {
    fn name(&self) -> &'static str {
        "memetic"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Polished { members: Members::new(first), polished: Vec::new() })
    }

    fn help(&self) -> Help {
        Help::Descent
    }
}

impl Population for Polished {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        self.members.propose(candidates, random);
        let Generation { dimensions, .. } = *self.members.points();
        let trial = &mut candidates[self.members.points().best() * dimensions..][..dimensions];
        trial.iter_mut().zip(self.polished.drain(..)).for_each(|(value, new)| *value = new);
    }

    fn accept(&mut self, scored: &Generation) {
        self.members.accept(scored);
    }

    fn receive(&mut self, points: &[f64]) {
        points.clone_into(&mut self.polished);
    }
}
