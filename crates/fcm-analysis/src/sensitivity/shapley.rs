use fcm_core::{Scenario, Simulator};
use fcm_data::Random;

use super::changes;
use crate::Result;

const MOST_EXACT: usize = 10;
/// About how many runs the sampled orders take together.
const RUNS: usize = 10_000;

/// For each of a scenario's clamps and then its starts, its Shapley share of each concept's change: what it
/// adds, averaged over the orders in which the inputs could come. The shares sum to the change. With more
/// than ten inputs the orders are sampled.
///
/// # Errors
/// For a scenario that does not suit the map.
pub fn shapley(simulator: &Simulator<'_>, scenario: &Scenario) -> Result<Vec<Vec<f64>>> {
    let count = scenario.clamps.len() + scenario.starts.len();
    let mut shares = vec![vec![0.0; simulator.map().size()]; count];
    let mut credit = |input: usize, weight: f64, with: &[f64], without: &[f64]| {
        for (share, (with, without)) in shares[input].iter_mut().zip(with.iter().zip(without)) {
            *share += weight * (with - without);
        }
    };
    if count <= MOST_EXACT {
        let subsets =
            (0..1_usize << count).map(|set| subset(scenario, |input| set >> input & 1 == 1));
        let changes = changes(simulator, &subsets.collect::<Vec<_>>())?;
        let factorial = |of: usize| (1..=of).product::<usize>() as f64;
        for set in 0..changes.len() {
            for input in (0..count).filter(|input| set >> input & 1 == 0) {
                let before = set.count_ones() as usize;
                let weight = factorial(before) * factorial(count - 1 - before) / factorial(count);
                credit(input, weight, &changes[set | 1 << input], &changes[set]);
            }
        }
        return Ok(shares);
    }
    let mut random = Random::new(simulator.settings().conventions.seed);
    let orders = (RUNS / count).max(2);
    for _ in 0..orders {
        let turns = random.permutation(count);
        let subsets = (0..=count).map(|taken| subset(scenario, |input| turns[input] < taken));
        let changes = changes(simulator, &subsets.collect::<Vec<_>>())?;
        for (input, &turn) in turns.iter().enumerate() {
            credit(input, (orders as f64).recip(), &changes[turn + 1], &changes[turn]);
        }
    }
    Ok(shares)
}

/// The scenario with only some of its inputs, which are numbered clamps first.
fn subset(Scenario { clamps, starts, .. }: &Scenario, has: impl Fn(usize) -> bool) -> Scenario {
    let kept = |inputs: &[(usize, f64)], first: usize| {
        (first..).zip(inputs).filter(|&(number, _)| has(number)).map(|(_, &input)| input).collect()
    };
    Scenario { name: String::new(), clamps: kept(clamps, 0), starts: kept(starts, clamps.len()) }
}
