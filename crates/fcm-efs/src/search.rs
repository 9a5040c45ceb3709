//! Runs `fcm-learn`'s optimisers on a plain function.

use argmin::core::{CostFunction, Executor, State};
use fcm_learn::optimise::{Metaheuristic, Nsga2, Space, Strategy};

use crate::{Error, Result};

struct Cost<F>(F);

impl<T, F: Fn(&[f64]) -> T> CostFunction for Cost<F> {
    type Param = Vec<f64>;
    type Output = T;

    fn cost(&self, point: &Vec<f64>) -> Result<T, argmin::core::Error> {
        Ok(self.0(point))
    }
}

/// The unit cube, with a first generation that holds `start` and lies within `spread` of it.
pub(crate) fn cube(start: &[f64], spread: f64, seed: u64) -> Result<Space> {
    Ok(Space::new(vec![[0.0, 1.0]; start.len()])
        .map_err(failed)?
        .around(start, spread)
        .seeded(seed))
}

/// The best point after so many generations, or the first whose cost is `enough`.
pub(crate) fn minimise(
    strategy: impl Strategy + 'static,
    space: Space,
    generations: usize,
    enough: f64,
    cost: impl Fn(&[f64]) -> f64 + Sync,
) -> Result<Vec<f64>> {
    let run = Executor::new(Cost(cost), Metaheuristic::new(strategy, space))
        .configure(|state| state.max_iters(generations.max(1) as u64).target_cost(enough));
    run.ctrlc(false).run().map_err(failed)?.state.get_best_param().cloned().ok_or(Error::Numerical)
}

/// The points that no other beats in both costs.
pub(crate) fn front(
    space: Space,
    population: usize,
    generations: usize,
    costs: impl Fn(&[f64]) -> [f64; 2] + Sync,
) -> Result<Vec<Vec<f64>>> {
    let run = Executor::new(Cost(costs), Nsga2::<2>::new(space, population))
        .configure(|state| state.max_iters(generations.max(1) as u64));
    Ok(run
        .ctrlc(false)
        .run()
        .map_err(failed)?
        .solver
        .front()
        .into_iter()
        .map(|(point, _)| point)
        .collect())
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Unsupported(error.to_string())
}
