use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::genetic::Parents;
use super::{Generation, Help, Population, Strategy};

/// A multitask search: a [genetic algorithm](super::Genetic) for each task, in which a parent may come from
/// [another task](Help::OtherTasks). A child is scored on its own task alone. That helps only where the tasks
/// have similar solutions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Multitask {
    /// The size of each task's generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
    /// The chance that a child has a parent from another task.
    #[schemars(range(min = 0, max = 1))]
    pub transfer: f64,
}

impl Default for Multitask {
    fn default() -> Self {
        Self { population: 60, transfer: 0.3 }
    }
}

impl Strategy for Multitask {
    fn name(&self) -> &'static str {
        "multitask"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Parents::new(first, self.transfer))
    }

    fn help(&self) -> Help {
        Help::OtherTasks
    }
}
