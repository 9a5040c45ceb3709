use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy, shift_some};

/// How many mutated copies the best agent tries in each generation.
const LESSONS: usize = 10;

/// The multi-agent genetic algorithm. Agents live on a torus. One that is worse than its best neighbour is
/// replaced by a point near that neighbour, and the best of all learns by trying copies of itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MultiAgent {
    /// The agents along each side of the torus.
    #[schemars(range(min = 2, max = 70))]
    pub side: usize,
}

struct Lattice {
    agents: Generation,
    side: usize,
    has_lost: Vec<bool>,
    generations: f64,
}

impl Default for MultiAgent {
    fn default() -> Self {
        Self { side: 5 }
    }
}

impl Strategy for MultiAgent {
    fn name(&self) -> &'static str {
        "multi-agent-ga"
    }

    fn population(&self, _: usize) -> usize {
        self.side.max(1).pow(2) + LESSONS
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let side = self.side.max(1);
        let (agents, has_lost) = (first.cheapest(side * side), vec![false; side * side]);
        Box::new(Lattice { agents, side, has_lost, generations: 0.0 })
    }
}

impl Lattice {
    fn best_neighbour(&self, agent: usize) -> usize {
        let (side, costs) = (self.side, &self.agents.costs);
        let neighbours = [[1, 0], [side - 1, 0], [0, 1], [0, side - 1]]
            .map(|[down, right]| (agent / side + down) % side * side + (agent + right) % side);
        neighbours.into_iter().min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(agent)
    }
}

impl Population for Lattice {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        self.generations += 1.0;
        let (agents, cooling) = (&self.agents, self.generations.sqrt());
        let (contests, lessons) = candidates.split_at_mut(agents.points.len());
        for (agent, point) in contests.chunks_exact_mut(agents.dimensions).enumerate() {
            let rival = self.best_neighbour(agent);
            self.has_lost[agent] = agents.costs[agent] > agents.costs[rival];
            point.copy_from_slice(agents.point(agent));
            let pairs = point.iter_mut().zip(agents.point(rival)).filter(|_| self.has_lost[agent]);
            pairs.for_each(|(value, rival)| *value = rival + random.signed() * (rival - *value));
            for value in point.iter_mut() {
                if random.below(agents.dimensions) == 0 {
                    *value += 0.3 / cooling * random.normal();
                }
            }
        }
        for copy in lessons.chunks_exact_mut(agents.dimensions) {
            copy.copy_from_slice(agents.point(agents.best()));
            shift_some(copy, 0.2, random, |random| 0.1 / cooling * random.normal());
        }
    }

    fn accept(&mut self, scored: &Generation) {
        let best = self.agents.best();
        for index in 0..scored.size() {
            match self.has_lost.get(index) {
                Some(true) => self.agents.replace(index, scored, index),
                Some(false) => _ = self.agents.improve(index, scored, index),
                None => _ = self.agents.improve(best, scored, index),
            }
        }
    }
}
