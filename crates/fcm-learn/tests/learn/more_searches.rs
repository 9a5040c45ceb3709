//! The survey's further searches, objective and solvers.

use std::sync::Arc;

use argmin::core::{CostFunction, Executor};
use fcm_core::Map;
use fcm_data::Random;
use fcm_learn::gradient::{Gradient, LevenbergMarquardt};
use fcm_learn::objective::{Candidate, Consonant, Mae, Objective};
use fcm_learn::optimise::{
    AntColony, CatSwarm, DifferentialEvolution, Directional, Generation, Genetic, Glowworms,
    Harmony, Jaya, Memetic, Metaheuristic, MultiAgent, Multitask, Niching, Population, Space,
    Strategy,
};
use fcm_learn::regression::{BoundedLeastSquares, MaximumEntropy};
use fcm_learn::search::{Budget, Search, SearchSettings};
use fcm_learn::synthetic::map_with_causes;
use fcm_learn::{Bounds, Constraints, Fit, Horizon, Series, Setup, predict};

use crate::federation::{changed, site};
use crate::{distance, edges, fitted, runs, unscaled, weights};

/// The baseline: it draws every candidate afresh.
#[derive(Debug)]
struct Blind;

impl Strategy for Blind {
    fn name(&self) -> &'static str {
        "random"
    }

    fn population(&self, _: usize) -> usize {
        20
    }

    fn begin(&self, _: &Generation) -> Box<dyn Population> {
        Box::new(Self)
    }
}

impl Population for Blind {
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random) {
        candidates.fill_with(|| random.uniform());
    }

    fn accept(&mut self, _: &Generation) {}
}

fn search(strategy: impl Strategy + 'static, evaluations: usize) -> Search {
    Search {
        budget: Budget { evaluations: Some(evaluations), decomposes: true },
        ..Search::new(strategy)
    }
}

fn rmse(fit: &Fit, series: &Series, horizon: Horizon) -> f64 {
    predict(&fit.map, &fit.settings, series, horizon, &[]).unwrap().overall_errors().map
}

/// The RMSE of one concept's 20 weights on 240 rows with noise of 0.01.
struct OneConcept(Vec<(Vec<f64>, f64)>);

impl OneConcept {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let weights: Vec<_> = (0..20).map(|_| random.signed()).collect();
        let row = |_| {
            let inputs: Vec<_> = (0..20).map(|_| random.uniform()).collect();
            let target = Self::predicted(&inputs, &weights) + 0.01 * random.normal();
            (inputs, target)
        };
        Self((0..240).map(row).collect())
    }

    fn predicted(inputs: &[f64], weights: &[f64]) -> f64 {
        1.0 / (1.0 + (-inputs.iter().zip(weights).map(|(x, w)| (x - 0.5) * w).sum::<f64>()).exp())
    }
}

impl CostFunction for OneConcept {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, weights: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        let misses =
            self.0.iter().map(|(inputs, target)| Self::predicted(inputs, weights) - target);
        Ok(fcm_data::numeric::root_mean_square(misses))
    }
}

#[test]
fn each_search_nears_the_noise_on_one_concept_with_twenty_weights() {
    let strategies: [Arc<dyn Strategy>; 9] = [
        Arc::new(Blind),
        Arc::new(Jaya::default()),
        Arc::new(AntColony::default()),
        Arc::new(Harmony::default()),
        Arc::new(Harmony { is_improved: false, ..Harmony::default() }),
        Arc::new(MultiAgent::default()),
        Arc::new(Directional::default()),
        Arc::new(CatSwarm::default()),
        Arc::new(Glowworms::default()),
    ];
    let medians = strategies.map(|strategy| {
        let error = |seed: u64| {
            let space =
                Space::new(vec![[-1.25, 1.25]; 20]).unwrap().seeded(seed + 100).on_one_thread();
            let run = Executor::new(
                OneConcept::new(seed),
                Metaheuristic::shared(strategy.clone(), space),
            );
            run.configure(|state| state.max_iters(6000 / strategy.population(20) as u64))
                .run()
                .unwrap()
                .state
                .best_cost
        };
        let median = fcm_data::statistics::median((1..=5).map(error)).unwrap();
        (strategy.name(), median)
    });
    assert!(
        medians[0].1 > 0.1 && medians[1..].iter().all(|median| median.1 < 0.0105),
        "{medians:?}"
    );
}

#[test]
fn the_memetic_descent_gains_on_plain_evolution_and_its_evaluations_count() {
    let series = site(&map_with_causes(20, 3, 1).unwrap(), 40, 1);
    let [plain, memetic] =
        [search(DifferentialEvolution::default(), 1500), search(Memetic::default(), 1500)]
            .map(|search| fitted(&search, &series, &unscaled()));
    assert!(
        rmse(&memetic, &series, Horizon::OneStep) < 0.7 * rmse(&plain, &series, Horizon::OneStep)
    );
    let generations = |search| {
        fitted(&search, &site(&map_with_causes(3, 1, 1).unwrap(), 9, 1), &unscaled()).losses.len()
    };
    assert!(
        generations(search(Memetic::default(), 5000))
            < generations(search(DifferentialEvolution::default(), 5000))
    );
}

#[test]
fn multitask_gains_where_concepts_share_their_causes() {
    let mut random = Random::new(1);
    let rows: Vec<_> = (0..12).map(|_| [0.4 * random.signed(); 12]).collect();
    let series = site(&Map::from_rows((1..=12).map(|at| at.to_string()), &rows).unwrap(), 60, 1);
    let [alone, together] = [search(Genetic::default(), 900), search(Multitask::default(), 900)]
        .map(|search| rmse(&fitted(&search, &series, &unscaled()), &series, Horizon::OneStep));
    assert!(together < 0.9 * alone, "{together} and {alone}");
}

#[test]
fn niching_gives_distinct_maps_where_the_data_cannot_tell_them_apart() {
    let clear = site(&map_with_causes(3, 2, 1).unwrap(), 40, 1);
    assert_eq!(
        fitted(&search(Niching::default(), 6000), &clear, &unscaled()).alternatives.len(),
        1
    );
    let all: Vec<_> = clear.rows().flatten().copied().collect();
    let twins = changed(&clear, |at, value| if at % 3 == 2 { all[at - 1] } else { value });
    let fit = fitted(&search(Niching::default(), 6000), &twins, &unscaled());
    let [best, second, third] = &fit.alternatives[..] else {
        panic!("{:?}", fit.alternatives.len())
    };
    assert!(best.map == fit.map && third.error < 1.5 * best.error);
    assert!(
        [(best, second), (best, third), (second, third)]
            .iter()
            .all(|(a, b)| distance(&a.map, &b.map) > 0.1)
    );
    assert_eq!(
        fitted(&search(Niching { chosen: 2, ..Niching::default() }, 6000), &twins, &unscaled()).map,
        second.map
    );
}

#[test]
fn equation_17_is_what_a_hand_calculation_gives() {
    // A→B 0.8, B→C 0.5 and A→C -0.3, effect by effect. A→C has a consonance of 1/7, and the other two of 1.
    let weights = [0.0, 0.0, 0.0, 0.8, 0.0, 0.0, -0.3, 0.5, 0.0];
    let candidate = Candidate {
        first: 0,
        squared: &[0.0; 3],
        absolute: &[0.1, 0.2, 0.3],
        rows: 1,
        weights: &weights,
    };
    let objective = Consonant {
        error: Mae { importance: vec![4.0] },
        density: 0.1,
        weakness: 0.1,
        dissonance: 0.1,
    };
    assert!(
        (objective.cost(&candidate) - 0.3 * (0.7 + 0.1 * (3.0 + 8.0 + 7.0) / 9.0)).abs() < 1e-15
    );
}

#[test]
fn the_consonant_share_is_that_of_a_search_of_walks_step_by_step() {
    let mut random = Random::new(1);
    for size in (2..8).cycle().take(60) {
        let weights: Vec<_> = (0..size * size)
            .map(|_| if random.uniform() < 0.4 { random.signed() } else { 0.0 })
            .collect();
        let mut consonant = 0;
        for cause in 0..size {
            let (mut ends, mut strongest) = (vec![[0.0_f64; 2]; size], vec![[0.0_f64; 2]; size]);
            ends[cause] = [1.0; 2];
            for _ in 0..2 * size {
                let gains =
                    |to: usize| {
                        Vec::from_iter((0..size).flat_map(|from| {
                            ends[from].map(|gain| gain * weights[to * size + from])
                        }))
                    };
                ends = (0..size)
                    .map(gains)
                    .map(|all| all.iter().fold([0.0; 2], |[a, b], gain| [gain.max(a), gain.min(b)]))
                    .collect();
                strongest
                    .iter_mut()
                    .zip(&ends)
                    .for_each(|(kept, end)| *kept = [kept[0].max(end[0]), kept[1].min(end[1])]);
            }
            consonant += strongest.iter().filter(|[a, b]| (a + b).abs() > 0.5 * (a - b)).count();
        }
        let candidate = Candidate {
            first: 0,
            squared: &vec![0.0; size],
            absolute: &[],
            rows: 1,
            weights: &weights,
        };
        assert_eq!(candidate.consonant_share(), consonant as f64 / (size * size) as f64);
    }
}

#[test]
fn the_consonance_search_fits_with_fewer_edges_than_all() {
    let series = site(&map_with_causes(4, 1, 1).unwrap(), 30, 1);
    let fit = fitted(&SearchSettings::consonance(), &series, &unscaled());
    assert!(
        edges(&fit.map) < 14 && rmse(&fit, &series, Horizon::OneStep) < 0.013,
        "{}",
        edges(&fit.map)
    );
}

#[test]
fn levenberg_marquardt_reaches_the_loss_of_lbfgs_in_few_steps() {
    let map = map_with_causes(6, 3, 1).unwrap();
    for (horizon, order, rule) in [
        (Horizon::OneStep, 1, "classic"),
        (Horizon::FreeRunning, 2, "quasi"),
        (Horizon::Steps(2), 1, "rescaled"),
    ] {
        let mut setup = Setup {
            horizon,
            order,
            constraints: Constraints::default().edge(0, 1, Bounds::POSITIVE).within(0.8),
            ..unscaled()
        };
        setup.settings.rule = fcm_core::rule::built_in(&fcm_core::Named::new(rule)).unwrap();
        let series = runs(&map, &setup, 40, 5, 0.01);
        let (ours, theirs) = (
            fitted(&LevenbergMarquardt::default(), &series, &setup),
            fitted(&Gradient::default(), &series, &setup),
        );
        let [found, expected] = [&ours, &theirs].map(|fit| rmse(fit, &series, horizon));
        assert!(
            found < expected * (1.0 + 1e-6) && found > expected * 0.999,
            "{rule}: {found} and {expected}"
        );
        assert!(
            ours.losses.len() < 25 && (ours.losses.last().unwrap().sqrt() - found).abs() < 1e-12,
            "{}",
            ours.losses.len()
        );
    }
}

#[test]
fn maximum_entropy_lies_between_least_squares_and_the_entropy_alone() {
    let series = site(&map_with_causes(4, 2, 1).unwrap(), 40, 1);
    let under = |penalty| fitted(&MaximumEntropy { penalty, limit: 1.0 }, &series, &unscaled()).map;
    assert!(
        distance(&under(0.0), &fitted(&BoundedLeastSquares::default(), &series, &unscaled()).map)
            < 1e-5
    );
    // p ln p is least at p = 1/e.
    assert!(
        weights(&under(1e7))
            .iter()
            .all(|weight| (weight - (2.0 / std::f64::consts::E - 1.0)).abs() < 1e-4)
    );

    // One cause, where the loss can be searched by hand.
    let one = Series::from_runs(
        ["x"],
        series.runs().iter().map(|run| run.values.iter().step_by(4).copied().collect()),
    )
    .unwrap();
    let pairs: Vec<_> = one
        .runs()
        .iter()
        .flat_map(|run| run.values.windows(2))
        .map(|pair| [pair[0], (pair[1] / (1.0 - pair[1])).ln()])
        .collect();
    let mean =
        |of: &dyn Fn(&[f64; 2]) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
    let variance =
        |of: &dyn Fn(&[f64; 2]) -> f64| mean(&|pair| of(pair).powi(2)) - mean(of).powi(2);
    let loss = |w: f64| {
        variance(&|[x, y]| y - w * x) / variance(&|[_, y]| *y)
            + 0.5 * w.midpoint(1.0) * w.midpoint(1.0).ln()
    };
    let best = (-999..1000)
        .map(|w| f64::from(w) / 1000.0)
        .min_by(|a, b| loss(*a).total_cmp(&loss(*b)))
        .unwrap();
    assert!(
        (weights(&fitted(&MaximumEntropy { penalty: 0.5, limit: 1.0 }, &one, &unscaled()).map)[0]
            - best)
            .abs()
            < 1e-3
    );
}
