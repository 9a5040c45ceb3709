//! Exact basins, against runs of the simulator from every state.

use std::collections::BTreeMap;

use fcm_core::activation::{Bivalent, KValued, Trivalent};
use fcm_core::rule::Classic;
use fcm_core::{Concept, Map, Matrix, Scenario, Settings, Simulator, Weight, rule};
use fcm_theory::{Basins, Test, Unlisted, Verdict, check, find_basins};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{pair, settings, unnamed};

/// An attractor's states in their order from the least, in millionths.
type Cycle = Vec<Vec<i64>>;

fn cycle(states: impl Iterator<Item = Vec<f64>>) -> Cycle {
    let rounded =
        |state: Vec<f64>| state.iter().map(|value| (value * 1e6).round() as i64).collect();
    let states: Cycle = states.map(rounded).collect();
    let rotations = (0..states.len()).map(|by| [&states[by..], &states[..by]].concat());
    rotations.min().unwrap()
}

fn listed(basins: &Basins) -> BTreeMap<Cycle, usize> {
    basins.iter().map(|basin| (cycle(basin.states()), basin.size())).collect()
}

/// Weights in quarters, so that many inputs are ties.
fn random_map(random: &mut ChaCha8Rng, size: usize, lags: usize) -> Map {
    let mut concepts = Concept::numbered(vec![""; size]);
    let mut quarter = || f64::from(random.random_range(-4..=4)) / 4.0;
    concepts[0].bias = quarter();
    let mut matrix =
        |_| Matrix::dense(size, (0..size * size).map(|_| quarter()).collect()).unwrap().into();
    Map::new(concepts, (0..lags).map(&mut matrix).collect()).unwrap()
}

fn every_state(levels: &[f64], size: usize) -> Vec<Vec<f64>> {
    let digit =
        |number: usize, at: usize| levels[number / levels.len().pow(at as u32) % levels.len()];
    let state = |number| (0..size).map(|at| digit(number, at)).collect();
    (0..levels.len().pow(size as u32)).map(state).collect()
}

/// Steps a start until it repeats. `step` takes and gives the newest state first, and then any older one.
fn brute_force(
    starts: Vec<Vec<f64>>,
    size: usize,
    step: impl Fn(&[f64]) -> Vec<f64>,
) -> BTreeMap<Cycle, usize> {
    let key = |state: &[f64]| cycle([state.to_vec()].into_iter());
    let next: BTreeMap<_, _> = starts.iter().map(|start| (key(start), step(start))).collect();
    let mut basins = BTreeMap::new();
    for start in starts {
        let (mut path, mut seen) = (vec![start], BTreeMap::new());
        let first = loop {
            let last = key(path.last().unwrap());
            if let Some(first) = seen.insert(last.clone(), path.len()) {
                break first;
            }
            path.push(next[&last].clone());
        };
        *basins
            .entry(cycle(path[first..].iter().map(|state| state[..size].to_vec())))
            .or_insert(0) += 1;
    }
    basins
}

#[test]
fn basins_sum_to_all_states_and_agree_with_the_engine() {
    let kinds = [
        ("bivalent", vec![0.0, 1.0]),
        ("step", vec![0.0, 1.0]),
        ("trivalent", vec![-1.0, 0.0, 1.0]),
        ("k-valued", vec![0.0, 0.5, 1.0]),
    ];
    let mut most_attractors = 0;
    for seed in 0..64 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed as u64);
        let (activation, levels) = &kinds[seed % 4];
        let (size, settings) =
            (random.random_range(2..6), settings(rule::NAMES[seed / 4 % 4], activation, 1.0));
        let (map, clamps) = (random_map(random, size, 1), &[(size - 1, 0.3)][..seed / 16 % 2]);
        let basins = find_basins(&map, &settings, clamps).unwrap();
        let free = size - clamps.len();
        assert_eq!(
            basins.iter().map(|basin| basin.size()).sum::<usize>(),
            levels.len().pow(free as u32)
        );

        // Under the quasi-nonlinear rule, a state is a blend of a level and the middle of the range.
        let (phi, middle) =
            (settings.rule.named().get_or("phi", 1.0), f64::midpoint(levels[0], 1.0));
        let blended: Vec<_> =
            levels.iter().map(|level| phi * level + (1.0 - phi) * middle).collect();
        let mut starts = every_state(&blended, free);
        starts.iter_mut().for_each(|start| start.resize(size, 0.3));
        let engine = fcm_core::Engine::new(&map, &settings).unwrap();
        let step = |state: &[f64]| {
            let mut batch = fcm_core::Batch::new(size);
            batch.push_anchored(state, &vec![middle; size], clamps).unwrap();
            engine.advance(&batch, 1).unwrap()
        };
        let unmoved = starts.iter().filter(|start| {
            cycle([step(start)].into_iter()) == cycle([start.to_vec()].into_iter())
        });
        assert_eq!(basins.fixed_points(), unmoved.count(), "the trace of L, seed {seed}");
        assert_eq!(listed(&basins), brute_force(starts, size, step), "seed {seed}");
        most_attractors = most_attractors.max(basins.iter().len());
    }
    assert!(most_attractors > 5);
}

#[test]
fn more_states_than_one_block_agree_with_the_simulator() {
    let map = random_map(&mut ChaCha8Rng::seed_from_u64(3), 6, 1);
    let settings = Settings::new(Classic, KValued { levels: 5.0, lower: -1.0 });
    let scenario = |start: Vec<f64>| Scenario {
        starts: start.into_iter().enumerate().collect(),
        ..Default::default()
    };
    let scenarios: Vec<_> =
        every_state(&[-1.0, -0.5, 0.0, 0.5, 1.0], 6).into_iter().map(scenario).collect();
    let ends = Simulator::new(&map, &settings).unwrap().advance(&scenarios, 60).unwrap();
    let basins = find_basins(&map, &settings, &[]).unwrap();
    assert!(basins.iter().len() > 1 && basins.states() == 15_625);
    for basin in basins.iter() {
        let states: Vec<_> = basin.states().collect();
        assert_eq!(ends.iter().filter(|end| states.contains(end)).count(), basin.size());
    }
}

#[test]
fn with_two_lags_a_state_is_two_steps() {
    for seed in 0..8 {
        let map = random_map(&mut ChaCha8Rng::seed_from_u64(seed), 3, 2);
        let lags = map.crisp_lags().unwrap();
        let step = |past: &[f64]| {
            let input =
                |to: usize| (0..6).map(|at| past[at] * lags[at / 3].get(at % 3, to)).sum::<f64>();
            let next = (0..3).map(|to| f64::from(input(to) + map.concepts()[to].bias > 0.0));
            next.chain(past[..3].iter().copied()).collect()
        };
        let basins = find_basins(&map, &Settings::new(Classic, Bivalent), &[]).unwrap();
        assert_eq!(
            listed(&basins),
            brute_force(every_state(&[0.0, 1.0], 6), 3, step),
            "seed {seed}"
        );
    }
}

#[test]
fn following_every_state_proves_what_the_bounds_cannot() {
    // A' = sign(A + B) and B' = sign(-A - B), so the sum is 0 after one step, and both are after two.
    let (map, settings) = (unnamed(&[[1.0, -1.0], [1.0, -1.0]]), Settings::new(Classic, Trivalent));
    let mut report = check(&map, &settings, &[]).unwrap();
    assert_eq!(report.verdict, Verdict::Undecided);
    find_basins(&map, &settings, &[]).unwrap().conclude(&mut report);
    assert_eq!((report.verdict, report.proof.unwrap().test), (Verdict::Unique, Test::EveryState));
}

#[test]
fn a_held_source_keeps_the_baselines_start() {
    let mut settings = Settings::new(Classic, Bivalent);
    settings.conventions.hold_sources = true;
    let basins = find_basins(&unnamed(&[[0.0, 1.0], [0.0, 0.0]]), &settings, &[]).unwrap();
    assert!(basins.is_anchored());
    assert_eq!(listed(&basins), [(vec![vec![500_000, 1_000_000]], 2)].into());
}

#[test]
fn what_cannot_be_listed_is_refused() {
    let discrete = Settings::new(Classic, Bivalent);
    for size in [25, 3000] {
        let map = Map::unnamed(Matrix::sparse(size, []).unwrap()).unwrap();
        assert!(matches!(find_basins(&map, &discrete, &[]), Err(Unlisted::TooManyStates { .. })));
        let clamps: Vec<_> = (3..size).map(|at| (at, 1.0)).collect();
        assert_eq!(find_basins(&map, &discrete, &clamps).unwrap().states(), 8);
    }
    let mut map = pair(1.0);
    assert_eq!(find_basins(&map, &discrete, &[(0, 1.0), (1, 0.0)]).unwrap().states(), 1);
    assert_eq!(find_basins(&map, &Settings::default(), &[]), Err(Unlisted::Continuous));
    map.set_edge("1", "2", 1, Weight::Interval { lower: 0.0, upper: 1.0 }).unwrap();
    assert_eq!(find_basins(&map, &discrete, &[]), Err(Unlisted::UncertainWeights));
}
