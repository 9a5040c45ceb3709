use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// Clerc and Kennedy's constriction, written as an inertia and a pull.
const INERTIA: f64 = 0.7298;
const PULL: f64 = 1.49618;

/// A particle swarm with constriction. Each particle follows the best of its neighbours on a ring,
/// which settles for a poor point less often than following the best of all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ParticleSwarm {
    /// The number of particles.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Swarm {
    positions: Vec<f64>,
    velocities: Vec<f64>,
    bests: Generation,
}

impl Default for ParticleSwarm {
    fn default() -> Self {
        Self { population: 30 }
    }
}

impl Strategy for ParticleSwarm {
    fn name(&self) -> &'static str {
        "pso"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let velocities = vec![0.0; first.points.len()];
        Box::new(Swarm { positions: first.points.clone(), velocities, bests: first.clone() })
    }
}

impl Population for Swarm {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let (bests, size, dimensions) = (&self.bests, self.bests.size(), self.bests.dimensions);
        let particles =
            self.positions.chunks_exact_mut(dimensions).zip(self.velocities.chunks_mut(dimensions));
        for (index, (position, velocity)) in particles.enumerate() {
            let neighbours = (0..5).map(|step| (index + size + step - 2) % size);
            let leader = neighbours.min_by(|&a, &b| bests.costs[a].total_cmp(&bests.costs[b]));
            let goals = bests.point(index).iter().zip(bests.point(leader.unwrap_or(index)));
            for ((at, speed), (best, leader)) in position.iter_mut().zip(velocity).zip(goals) {
                let pull = random.uniform() * (best - *at) + random.uniform() * (leader - *at);
                *speed = INERTIA * *speed + PULL * pull;
                *at += *speed;
                if !(0.0..=1.0).contains(at) {
                    (*at, *speed) = (at.clamp(0.0, 1.0), -0.5 * *speed);
                }
            }
        }
        candidates.copy_from_slice(&self.positions);
    }

    fn accept(&mut self, scored: &Generation) {
        (0..scored.size()).for_each(|index| _ = self.bests.improve(index, scored, index));
    }
}
