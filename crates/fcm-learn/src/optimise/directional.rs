use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// The individually directional evolutionary algorithm (IDEA). Each point has a direction for each of its values,
/// and mutates one value that way. If that fails it tries the other way, and turns the direction if this succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Directional {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

#[derive(Clone)]
struct Individuals {
    points: Generation,
    /// Whether each value mutates upward.
    rises: Vec<bool>,
}

struct Evolution {
    now: Individuals,
    before: Individuals,
    /// The value that each has mutated, and whether that failed, so that it tries the other way next.
    tried: Vec<(usize, bool)>,
    is_second_try: bool,
    done: f64,
}

impl Default for Directional {
    fn default() -> Self {
        Self { population: 10 }
    }
}

impl Strategy for Directional {
    fn name(&self) -> &'static str {
        "idea"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let rises = first.points.iter().map(|&value| value < 0.5).collect();
        let now = Individuals { points: first.clone(), rises };
        let tried = vec![(0, false); first.size()];
        Box::new(Evolution { before: now.clone(), now, tried, is_second_try: false, done: 0.0 })
    }
}

impl Evolution {
    /// By tournaments of two, which the best always survives.
    fn select(&mut self, random: &mut Random) {
        std::mem::swap(&mut self.now, &mut self.before);
        let Individuals { points, rises } = &self.before;
        for (index, directions) in self.now.rises.chunks_exact_mut(points.dimensions).enumerate() {
            let [a, b] = [(); 2].map(|()| random.below(points.size()));
            let winner = if points.costs[a] <= points.costs[b] { a } else { b };
            let winner = if index == 0 { points.best() } else { winner };
            self.now.points.replace(index, points, winner);
            directions.copy_from_slice(&rises[winner * points.dimensions..][..points.dimensions]);
        }
    }
}

impl Population for Evolution {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        if !self.is_second_try {
            self.select(random);
        }
        let (dimensions, vigour) = (self.now.points.dimensions, (1.0 - self.done).powi(3));
        candidates.copy_from_slice(&self.now.points.points);
        for (index, (at, has_failed)) in self.tried.iter_mut().enumerate() {
            if !*has_failed {
                *at = index * dimensions + random.below(dimensions);
            }
            let end = f64::from(self.now.rises[*at] != *has_failed);
            candidates[*at] += (1.0 - random.uniform().powf(vigour)) * (end - candidates[*at]);
        }
    }

    fn accept(&mut self, scored: &Generation) {
        for (index, (at, has_failed)) in self.tried.iter_mut().enumerate() {
            let is_better = self.now.points.improve(index, scored, index);
            self.now.rises[*at] ^= is_better && *has_failed;
            *has_failed = !is_better && !self.is_second_try;
        }
        self.is_second_try ^= true;
    }

    fn advance(&mut self, done: f64) {
        self.done = done;
    }
}
