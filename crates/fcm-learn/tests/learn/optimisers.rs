use std::f64::consts::{E, TAU};
use std::sync::Arc;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use fcm_learn::Bounds;
use fcm_learn::gradient::Adam;
use fcm_learn::optimise::{
    BeeColony, CmaEs, DifferentialEvolution, Genetic, Metaheuristic, Nsga2, ParticleSwarm, Space,
    Strategy,
};

struct Function<T>(fn(&[f64]) -> T);

impl<T> CostFunction for Function<T> {
    type Param = Vec<f64>;
    type Output = T;

    fn cost(&self, point: &Vec<f64>) -> Result<T, Error> {
        Ok(self.0(point))
    }
}

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| (x - 1.0).powi(2)).sum()
}

fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)).sum()
}

fn rastrigin(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x + 10.0 - 10.0 * (TAU * x).cos()).sum()
}

fn ackley(x: &[f64]) -> f64 {
    let mean = |term: fn(&f64) -> f64| x.iter().map(term).sum::<f64>() / x.len() as f64;
    20.0 + E - 20.0 * (-0.2 * mean(|x| x * x).sqrt()).exp() - mean(|x| (TAU * x).cos()).exp()
}

fn strategies() -> [Arc<dyn Strategy>; 5] {
    [
        Arc::new(Genetic::default()),
        Arc::new(DifferentialEvolution::default()),
        Arc::new(ParticleSwarm::default()),
        Arc::new(CmaEs),
        Arc::new(BeeColony::default()),
    ]
}

fn minimum(
    strategy: &Arc<dyn Strategy>,
    function: fn(&[f64]) -> f64,
    space: Space,
) -> (f64, Vec<f64>) {
    let generations = 60_000 / strategy.population(space.dimensions()) as u64;
    let solver = Metaheuristic::shared(strategy.clone(), space.on_one_thread());
    let run =
        Executor::new(Function(function), solver).configure(|state| state.max_iters(generations));
    let state = run.run().unwrap().state;
    (state.best_cost, state.best_param.unwrap())
}

#[test]
fn every_strategy_solves_the_standard_functions() {
    // The boxes are lopsided, so that no minimum lies in the middle.
    let cases = [
        (sphere as fn(&[f64]) -> f64, 20, [-5.0, 4.0], 1e-6),
        (ackley, 10, [-20.0, 30.0], 1e-3),
        (rastrigin, 2, [-4.0, 5.12], 1e-6),
        (rosenbrock, 2, [-2.0, 3.0], 5e-3),
    ];
    for strategy in strategies() {
        for (case, (function, dimensions, ends, allowed)) in cases.into_iter().enumerate() {
            for seed in 0..3 {
                let space = Space::new(vec![ends; dimensions]).unwrap().seeded(seed);
                let cost = minimum(&strategy, function, space).0;
                assert!(cost < allowed, "{strategy:?}, case {case}, seed {seed}: {cost}");
            }
        }
    }
}

#[test]
fn cma_es_learns_a_curved_valley() {
    let space = Space::new(vec![[-2.0, 3.0]; 12]).unwrap();
    assert!(minimum(&strategies()[3], rosenbrock, space).0 < 1e-12);
}

#[test]
fn a_minimum_outside_the_box_is_met_at_its_wall_and_nan_counts_as_worst() {
    let holed = |x: &[f64]| {
        assert!((2.0..=3.0).contains(&x[0]) && x[1] == 0.5);
        if x[2] < 0.0 { f64::NAN } else { sphere(x) }
    };
    for strategy in strategies() {
        let space = Space::new(vec![[2.0, 3.0], [0.5, 0.5], [-4.0, 2.0]]).unwrap();
        let (cost, point) = minimum(&strategy, holed, space);
        assert!((cost - 1.25).abs() < 1e-6, "{strategy:?}: {point:?}");
    }
    assert!(
        Space::new(vec![[1.0, 0.0]]).is_err() && Space::new(vec![[0.0, f64::INFINITY]]).is_err()
    );
}

#[test]
fn nsga2_spreads_along_the_front_of_zdt1() {
    let zdt1 = |x: &[f64]| {
        let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / (x.len() - 1) as f64;
        [x[0], g * (1.0 - (x[0] / g).sqrt())]
    };
    let solver = Nsga2::new(Space::new(vec![[0.0, 1.0]; 30]).unwrap().on_one_thread(), 100);
    let run = Executor::new(Function(zdt1), solver).configure(|state| state.max_iters(250));
    let front: Vec<_> =
        run.run().unwrap().solver.front().into_iter().map(|member| member.1).collect();
    assert!(front.iter().all(|[a, b]| b - (1.0 - a.sqrt()) < 0.03), "{front:?}");
    assert!(front[0][0] < 0.01 && front[front.len() - 1][0] > 0.99);
    assert!(front.windows(2).all(|pair| pair[1][0] - pair[0][0] < 0.06 && pair[1][1] < pair[0][1]));
}

impl Gradient for Function<f64> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    /// Rosenbrock's, in two dimensions.
    fn gradient(&self, x: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let bend = x[1] - x[0] * x[0];
        Ok(vec![-400.0 * x[0] * bend - 2.0 * (1.0 - x[0]), 200.0 * bend])
    }
}

#[test]
fn adam_follows_rosenbrocks_valley_to_its_end_or_to_a_bound() {
    for (most, expected) in [(2.0, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
        let solver = Adam::new(0.05, vec![Bounds::new(-2.0, most).unwrap(), Bounds::FREE]);
        let run = Executor::new(Function(rosenbrock), solver);
        let found =
            run.configure(|state| state.param(vec![-1.2, 1.0]).max_iters(5000)).run().unwrap();
        let point = found.state.best_param.unwrap();
        assert!(point.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{point:?}");
    }
}
