use fcm_core::{Scenario, Simulator};
use fcm_data::Random;

use super::settled_change;
use crate::Result;

const MOST_EXACT: usize = 10;
/// About how many runs the sampled orders take together.
const RUNS: usize = 10_000;

/// For each of a scenario's clamps and then its starts, its Shapley share of each concept's change: what it
/// adds, averaged over the orders in which the inputs could come. The shares sum to the change. With more
/// than ten inputs the orders are sampled.
pub fn shapley(simulator: &Simulator<'_>, scenario: &Scenario) -> Result<Vec<Vec<f64>>> {
    let count = scenario.clamps.len() + scenario.starts.len();
    let part = |has: &dyn Fn(usize) -> bool| {
        let kept = |all: &[(usize, f64)], first: usize| {
            (first..).zip(all).filter(|own| has(own.0)).map(|own| *own.1).collect()
        };
        Scenario {
            name: String::new(),
            clamps: kept(&scenario.clamps, 0),
            starts: kept(&scenario.starts, scenario.clamps.len()),
        }
    };
    let changes = |parts: Vec<Scenario>| -> Result<Vec<_>> {
        Ok(simulator
            .run_all(&parts)?
            .iter()
            .map(|run| settled_change([simulator.baseline(), run]))
            .collect())
    };
    let mut shares = vec![vec![0.0; simulator.map().size()]; count];
    let mut credit = |input: usize, weight: f64, with: &[f64], without: &[f64]| {
        shares[input]
            .iter_mut()
            .zip(with.iter().zip(without))
            .for_each(|(sum, (with, without))| *sum += weight * (with - without));
    };
    if count <= MOST_EXACT {
        let all = changes(
            (0..1_usize << count).map(|set| part(&|input| set >> input & 1 == 1)).collect(),
        )?;
        let factorial = |of: usize| (1..=of).product::<usize>() as f64;
        for (set, input) in (0..all.len())
            .flat_map(|set| (0..count).map(move |input| (set, input)))
            .filter(|own| own.0 >> own.1 & 1 == 0)
        {
            let before = set.count_ones() as usize;
            credit(
                input,
                factorial(before) * factorial(count - 1 - before) / factorial(count),
                &all[set | 1 << input],
                &all[set],
            );
        }
        return Ok(shares);
    }
    let (mut random, orders) =
        (Random::new(simulator.settings().conventions.seed), (RUNS / count).max(2));
    for _ in 0..orders {
        let turns = random.permutation(count);
        let all = changes((0..=count).map(|taken| part(&|input| turns[input] < taken)).collect())?;
        turns.iter().enumerate().for_each(|(input, &turn)| {
            credit(input, (orders as f64).recip(), &all[turn + 1], &all[turn])
        });
    }
    Ok(shares)
}
