use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generation, Population, Random, Strategy};

/// The archive holds so many points for each ant.
const ARCHIVED: usize = 3;
/// An ant's deviation, as a share of the mean distance from its guide to the archive's other points.
const EVAPORATION: f64 = 0.85;

/// An ant colony for continuous values. The pheromone is an archive of the best points. Each ant picks one, the
/// better the likelier, and samples around it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AntColony {
    /// The number of ants. The archive holds three times as many points.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
}

struct Colony {
    archive: Generation,
    order: Vec<usize>,
}

impl Default for AntColony {
    fn default() -> Self {
        Self { population: 10 }
    }
}

impl Strategy for AntColony {
    fn name(&self) -> &'static str {
        "ant-colony"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        Box::new(Colony { archive: first.clone(), order: Vec::new() })
    }
}

impl Population for Colony {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let (archive, size) = (&self.archive, self.archive.size());
        archive.rank(&mut self.order);
        for ant in candidates.chunks_exact_mut(archive.dimensions) {
            // The ranks' chances fall as a bell whose deviation is a tenth of the archive.
            let rank = (random.normal().abs() * size as f64 / 10.0) as usize;
            let guide = archive.point(self.order[rank.min(size - 1)]);
            ant.fill(0.0);
            for other in archive.points.chunks_exact(archive.dimensions) {
                let distances = other.iter().zip(guide).map(|(other, guide)| (other - guide).abs());
                ant.iter_mut().zip(distances).for_each(|(sum, distance)| *sum += distance);
            }
            for (value, guide) in ant.iter_mut().zip(guide) {
                *value = guide + random.normal() * EVAPORATION * *value / (size - 1) as f64;
            }
        }
    }

    fn accept(&mut self, scored: &Generation) {
        self.archive.absorb(scored, ARCHIVED * scored.size());
    }
}
