use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// How quickly the scale and the crossover rate follow the values that succeed.
const ADAPTATION: f64 = 0.1;

/// Differential evolution that moves each member toward one of the best, and adapts its scale and
/// crossover rate as JADE does (Zhang and Sanderson, 2009), without an archive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DifferentialEvolution {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

pub(super) struct Members {
    members: Generation,
    order: Vec<usize>,
    /// The typical scale and crossover rate, and those that each candidate drew.
    typical: [f64; 2],
    drawn: Vec<[f64; 2]>,
}

impl Default for DifferentialEvolution {
    fn default() -> Self {
        Self { population: 50 }
    }
}

impl Strategy for DifferentialEvolution {
    fn name(&self) -> &'static str {
        "de"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Members::new(first))
    }
}

impl Population for Members {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let mut order = std::mem::take(&mut self.order);
        self.members.rank(&mut order);
        self.propose_toward(candidates, random, |_, _, random| {
            order[random.below(order.len() / 5)]
        });
        self.order = order;
    }

    fn accept(&mut self, scored: &Generation) {
        self.accept_against(scored, |_, parent| parent);
    }
}

impl Members {
    pub(super) fn new(first: &Generation) -> Self {
        let drawn = vec![[0.0; 2]; first.size()];
        Self { members: first.clone(), order: Vec::new(), typical: [0.5; 2], drawn }
    }

    pub(super) fn points(&self) -> &Generation {
        &self.members
    }

    /// Moves each member toward the one that `leader` names for it.
    pub(super) fn propose_toward(
        &mut self,
        candidates: &mut [f64],
        random: &mut Random,
        mut leader: impl FnMut(&Generation, usize, &mut Random) -> usize,
    ) {
        let (members, size) = (&self.members, self.members.size());
        for (index, trial) in candidates.chunks_exact_mut(members.dimensions).enumerate() {
            let cauchy = (std::f64::consts::FRAC_PI_2 * random.signed()).tan();
            let scale = (self.typical[0] + 0.1 * cauchy).abs().min(1.0);
            let rate = (self.typical[1] + 0.1 * random.normal()).clamp(0.0, 1.0);
            self.drawn[index] = [scale, rate];

            let (leader, a) = (leader(members, index, random), random.other_than(index, size));
            let [parent, leader, a, b] =
                [index, leader, a, random.other_than(a, size)].map(|at| members.point(at));
            let forced = random.below(trial.len());
            for (at, gene) in trial.iter_mut().enumerate() {
                let moved = parent[at] + scale * (leader[at] - parent[at] + a[at] - b[at]);
                // Going halfway to a wall keeps the members from piling up on it.
                let moved = moved.clamp(parent[at] / 2.0, parent[at].midpoint(1.0));
                *gene = if at == forced || random.uniform() < rate { moved } else { parent[at] };
            }
        }
    }

    /// Lets each trial compete with the member that `rival` names for it.
    pub(super) fn accept_against(
        &mut self,
        scored: &Generation,
        mut rival: impl FnMut(&Generation, usize) -> usize,
    ) {
        let (mut scales, mut squares, mut rates, mut count) = (0.0, 0.0, 0.0, 0.0);
        for (index, &[scale, rate]) in self.drawn.iter().enumerate() {
            if self.members.improve(rival(&self.members, index), scored, index) {
                (scales, squares) = (scales + scale, squares + scale * scale);
                (rates, count) = (rates + rate, count + 1.0);
            }
        }
        if scales > 0.0 {
            for (typical, good) in self.typical.iter_mut().zip([squares / scales, rates / count]) {
                *typical += ADAPTATION * (good - *typical);
            }
        }
    }
}
