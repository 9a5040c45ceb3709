use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy, falling};

/// Harmony search. Each value of a new point comes from some remembered point, perhaps shifted, or rarely is
/// drawn afresh.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Harmony {
    /// The new points in a generation. The memory holds twice as many.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
    /// Whether shifts grow likelier and smaller as the search goes on, as in the improved harmony search.
    pub is_improved: bool,
}

struct Memory {
    points: Generation,
    is_improved: bool,
    done: f64,
}

impl Default for Harmony {
    fn default() -> Self {
        Self { population: 5, is_improved: true }
    }
}

impl Strategy for Harmony {
    fn name(&self) -> &'static str {
        "harmony"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Memory { points: first.clone(), is_improved: self.is_improved, done: 0.0 })
    }
}

impl Population for Memory {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let (memory, dimensions) = (&self.points, self.points.dimensions);
        let (shift_rate, bandwidth) = match self.is_improved {
            true => (0.35 + 0.64 * self.done, falling(0.05, 1e-4, self.done)),
            false => (0.35, 0.005),
        };
        // Among many values, a fixed rate would spoil every point with a fresh one.
        let fresh_rate = (0.4 / dimensions as f64).min(0.02);
        for (value, at) in candidates.iter_mut().zip((0..dimensions).cycle()) {
            *value = memory.point(random.below(memory.size()))[at];
            match random.uniform() {
                draw if draw < fresh_rate => *value = random.uniform(),
                draw if draw < fresh_rate + (1.0 - fresh_rate) * shift_rate => {
                    *value += bandwidth * random.signed();
                }
                _ => {}
            }
        }
    }

    fn accept(&mut self, scored: &Generation) {
        self.points.absorb(scored, 2 * scored.size());
    }

    fn advance(&mut self, done: f64) {
        self.done = done;
    }
}
