use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::differential::Members;
use super::{Generation, Population, Random, Strategy, distance};

/// Two points lie in different niches if some value differs by this share of its range.
const APART: f64 = 0.05;
/// A niche counts if its cost is at most so many times the best one's.
const NEARLY_AS_GOOD: f64 = 1.5;

/// A niching search: [differential evolution](super::DifferentialEvolution) with crowding. A member follows the
/// best of its neighbours, and a child competes with the member that is nearest to it, so that several distinct
/// solutions survive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Niching {
    /// The size of a generation.
    #[schemars(range(min = 4, max = 5000))]
    pub population: usize,
    /// The most distinct solutions to give.
    #[schemars(range(min = 1, max = 100))]
    pub niches: usize,
    /// Which of them to keep, from 1 for the best.
    #[schemars(range(min = 1, max = 100))]
    pub chosen: usize,
}

struct Crowd {
    members: Members,
    niches: usize,
    /// Each member's distance from the one at hand.
    neighbours: Vec<(f64, usize)>,
}

impl Default for Niching {
    fn default() -> Self {
        Self { population: 30, niches: 3, chosen: 1 }
    }
}

impl Strategy for Niching {
    fn name(&self) -> &'static str {
        "niching"
    }

    fn population(&self, _: usize) -> usize {
        self.population
    }

    fn begin(&self, first: &Generation) -> Box<dyn Population> {
        let niches = self.niches.max(self.chosen);
        Box::new(Crowd { members: Members::new(first), niches, neighbours: Vec::new() })
    }

    fn chosen_niche(&self) -> usize {
        self.chosen.saturating_sub(1)
    }
}

impl Population for Crowd {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        let neighbours = &mut self.neighbours;
        self.members.propose_toward(candidates, random, |members, index, _| {
            let nearest = nearest(members, members.point(index), members.size() / 5, neighbours);
            nearest.min_by(|&a, &b| members.costs[a].total_cmp(&members.costs[b])).unwrap_or(index)
        });
    }

    fn accept(&mut self, scored: &Generation) {
        let neighbours = &mut self.neighbours;
        self.members.accept_against(scored, |members, index| {
            nearest(members, scored.point(index), 0, neighbours).next().unwrap_or(index)
        });
    }

    fn niches(&self) -> Vec<Vec<f64>> {
        let (members, mut order, mut found) = (self.members.points(), Vec::new(), Vec::new());
        members.rank(&mut order);
        let most = members.costs[order[0]] * NEARLY_AS_GOOD;
        for &index in
            order.iter().filter(|&&index| index == order[0] || members.costs[index] <= most)
        {
            let point = members.point(index);
            let is_apart =
                |other: &Vec<f64>| other.iter().zip(point).any(|(a, b)| (a - b).abs() >= APART);
            if found.len() < self.niches && found.iter().all(is_apart) {
                found.push(point.to_vec());
            }
        }
        found
    }
}

/// The member that is nearest to a point, and so many further ones.
fn nearest<'a>(
    members: &Generation,
    point: &[f64],
    further: usize,
    neighbours: &'a mut Vec<(f64, usize)>,
) -> impl Iterator<Item = usize> + use<'a> {
    neighbours.clear();
    neighbours.extend((0..members.size()).map(|at| (distance(point, members.point(at)), at)));
    neighbours.select_nth_unstable_by(further, |a, b| a.0.total_cmp(&b.0));
    neighbours[..=further].iter().map(|&(_, member)| member)
}
