use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy, distance, falling};

/// The share of its glow that a worm keeps, and how much its cost takes away.
const PERSISTENCE: f64 = 0.6;
/// A worm's radius moves by this much for each brighter neighbour that it lacks, or has too many.
const WIDENING: f64 = 0.08;
const WANTED_NEIGHBOURS: f64 = 5.0;

/// A glowworm swarm with a shrinking step. Each worm moves toward a brighter one within a radius of its own.
/// One that sees none takes a random step, without which the swarm only contracts and hardly beats a random search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Glowworms {
    /// The number of worms.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Swarm {
    worms: Generation,
    glows: Vec<f64>,
    radii: Vec<f64>,
    done: f64,
}

impl Default for Glowworms {
    fn default() -> Self {
        Self { population: 30 }
    }
}

impl Strategy for Glowworms {
    fn name(&self) -> &'static str {
        "glowworm"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let radii = vec![(first.dimensions as f64).sqrt(); first.size()];
        let mut swarm =
            Swarm { worms: first.clone(), glows: vec![0.0; first.size()], radii, done: 0.0 };
        swarm.accept(first);
        Box::new(swarm)
    }
}

impl Population for Swarm {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let (worms, diagonal) = (&self.worms, (self.worms.dimensions as f64).sqrt());
        let step = falling(0.1, 0.001, self.done) * diagonal;
        for (index, moved) in candidates.chunks_exact_mut(worms.dimensions).enumerate() {
            let (here, radius) = (worms.point(index), &mut self.radii[index]);
            let (mut chosen, mut total, mut neighbours) = (None, 0.0, 0.0);
            for other in (0..worms.size()).filter(|&other| self.glows[other] > self.glows[index]) {
                let (lead, apart) =
                    (self.glows[other] - self.glows[index], distance(here, worms.point(other)));
                if 0.0 < apart && apart < *radius {
                    (total, neighbours) = (total + lead, neighbours + 1.0);
                    // So each is chosen in proportion to its lead, in one pass.
                    if random.uniform() * total <= lead {
                        chosen = Some((other, apart));
                    }
                }
            }
            *radius = (*radius + WIDENING * (WANTED_NEIGHBOURS - neighbours)).clamp(0.0, diagonal);
            moved.copy_from_slice(here);
            if let Some((other, apart)) = chosen {
                let goals = moved.iter_mut().zip(worms.point(other));
                goals.for_each(|(value, goal)| *value += step * (goal - *value) / apart);
            } else {
                moved.iter_mut().for_each(|value| *value += step * random.normal() / diagonal);
            }
        }
    }

    fn accept(&mut self, scored: &Generation) {
        for (index, glow) in self.glows.iter_mut().enumerate() {
            self.worms.replace(index, scored, index);
            *glow = PERSISTENCE * (*glow - scored.costs[index].min(1e300));
        }
    }

    fn advance(&mut self, done: f64) {
        self.done = done;
    }
}
