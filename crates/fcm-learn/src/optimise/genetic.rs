use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// A real-coded genetic algorithm: tournaments of two, blend crossover, and mutation by a redraw or
/// a step. The best of parents and children survive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Genetic {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

pub(super) struct Parents {
    parents: Generation,
    /// Points from other tasks, end to end, and the chance that one of them is a child's second parent.
    migrants: Vec<f64>,
    transfer: f64,
    order: Vec<usize>,
    child_order: Vec<usize>,
}

impl Default for Genetic {
    fn default() -> Self {
        Self { population: 60 }
    }
}

impl Strategy for Genetic {
    fn name(&self) -> &'static str {
        "rcga"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Parents::new(first, 0.0))
    }
}

impl Parents {
    pub(super) fn new(first: &Generation, transfer: f64) -> Self {
        let (migrants, order, child_order) = Default::default();
        Self { parents: first.clone(), migrants, transfer, order, child_order }
    }
}

impl Population for Parents {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let parents = &self.parents;
        for child in candidates.chunks_exact_mut(parents.dimensions) {
            let is_better = |a: usize, b: usize| parents.costs[a] < parents.costs[b];
            let pair = choose_parents(parents.size(), is_better, random);
            let mut pair = pair.map(|parent| parents.point(parent));
            if !self.migrants.is_empty() && random.uniform() < self.transfer {
                let migrant = random.below(self.migrants.len() / child.len());
                pair[1] = &self.migrants[migrant * child.len()..][..child.len()];
            }
            breed(pair, child, random);
        }
    }

    fn receive(&mut self, points: &[f64]) {
        points.clone_into(&mut self.migrants);
    }

    fn accept(&mut self, scored: &Generation) {
        self.parents.rank(&mut self.order);
        scored.rank(&mut self.child_order);
        for (&parent, &child) in self.order.iter().rev().zip(&self.child_order) {
            self.parents.improve(parent, scored, child);
        }
    }
}

/// The winners of two tournaments, the better first.
pub(super) fn choose_parents(
    size: usize,
    is_better: impl Fn(usize, usize) -> bool,
    random: &mut Random,
) -> [usize; 2] {
    let ordered = |[a, b]: [usize; 2]| if is_better(b, a) { [b, a] } else { [a, b] };
    let first = ordered([random.below(size), random.below(size)])[0];
    let second = ordered([random.other_than(first, size), random.other_than(first, size)])[0];
    ordered([first, second])
}

pub(super) fn breed([better, other]: [&[f64]; 2], child: &mut [f64], random: &mut Random) {
    // One blend for all genes follows a slanting valley; one for each gene mixes the parents.
    let common = (random.uniform() < 0.3).then(|| 1.5 * random.signed());
    for ((gene, better), other) in child.iter_mut().zip(better).zip(other) {
        let blend = common.unwrap_or_else(|| 0.5 + random.signed());
        *gene = better + blend * (other - better);
    }
    while random.uniform() < 0.4 {
        let gene = &mut child[random.below(child.len())];
        *gene = match random.uniform() < 0.3 {
            true => random.uniform(),
            false => *gene + random.normal() * 0.1_f64.powf(0.5 + 3.0 * random.uniform()),
        };
    }
}
