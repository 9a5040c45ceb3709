use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy, falling, shift_some};

/// How many nearby places a seeking cat looks at.
const COPIES: usize = 4;
const TOP_SPEED: f64 = 0.2;

/// A cat swarm. In each generation a fifth of the cats chase the best, and the others seek: each moves to the
/// best of a few places nearby.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CatSwarm {
    /// The number of cats.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Cats {
    cats: Generation,
    velocities: Vec<f64>,
    /// The chasing cats first.
    turns: Vec<usize>,
    chasing: usize,
    done: f64,
}

impl Default for CatSwarm {
    fn default() -> Self {
        Self { population: 10 }
    }
}

impl CatSwarm {
    /// All cats, and those that chase.
    fn counts(self) -> (usize, usize) {
        (self.population.max(4), (self.population / 5).max(1))
    }
}

impl Strategy for CatSwarm {
    fn name(&self) -> &'static str {
        "cat-swarm"
    }

    fn population(&self, _: usize) -> usize {
        let (cats, chasing) = self.counts();
        chasing + COPIES * (cats - chasing)
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let (size, chasing) = self.counts();
        let cats = first.cheapest(size);
        let (velocities, turns) = (vec![0.0; cats.points.len()], (0..size).collect());
        Box::new(Cats { cats, velocities, turns, chasing, done: 0.0 })
    }
}

impl Cats {
    /// The cat that a candidate is for.
    fn owner(&self, candidate: usize) -> usize {
        let seeking = candidate.saturating_sub(self.chasing) / COPIES;
        self.turns[candidate.min(self.chasing) + seeking]
    }
}

impl Population for Cats {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let (dimensions, best) = (self.cats.dimensions, self.cats.best());
        for turn in 0..self.chasing {
            let other = turn + random.below(self.turns.len() - turn);
            self.turns.swap(turn, other);
        }
        let reach = falling(0.2, 0.004, self.done);
        for (index, place) in candidates.chunks_exact_mut(dimensions).enumerate() {
            let cat = self.owner(index);
            place.copy_from_slice(self.cats.point(cat));
            if index >= self.chasing {
                shift_some(place, 0.2, random, |random| reach * random.signed());
                continue;
            }
            let speeds = &mut self.velocities[cat * dimensions..][..dimensions];
            for ((at, speed), goal) in place.iter_mut().zip(speeds).zip(self.cats.point(best)) {
                *speed = (0.7 * *speed + 2.0 * random.uniform() * (goal - *at))
                    .clamp(-TOP_SPEED, TOP_SPEED);
                *at += *speed;
            }
        }
    }

    fn accept(&mut self, scored: &Generation) {
        let best = self.cats.best();
        for index in 0..scored.size() {
            // A chase ends where it ends, but the best place is never given up.
            match self.owner(index) {
                cat if index < self.chasing && cat != best => self.cats.replace(cat, scored, index),
                cat => _ = self.cats.improve(cat, scored, index),
            }
        }
    }

    fn advance(&mut self, done: f64) {
        self.done = done;
    }
}
