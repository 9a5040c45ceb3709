//! Metaheuristics, as [`argmin`] solvers that stay within a box and know nothing of maps.
//!
//! ```
//! use argmin::core::{CostFunction, Error, Executor};
//! use fcm_learn::optimise::{CmaEs, Metaheuristic, Space};
//!
//! struct Bowl;
//!
//! impl CostFunction for Bowl {
//!     type Param = Vec<f64>;
//!     type Output = f64;
//!
//!     fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
//!         Ok(point.iter().map(|x| (x - 0.5).powi(2)).sum())
//!     }
//! }
//!
//! let solver = Metaheuristic::new(CmaEs, Space::new(vec![[-2.0, 2.0]; 5])?);
//! let found = Executor::new(Bowl, solver).configure(|state| state.max_iters(200)).run()?;
//! assert!(found.state.best_cost < 1e-9);
//! # Ok::<(), Error>(())
//! ```

mod bee_colony;
mod cma_es;
mod differential;
mod driver;
mod genetic;
mod nsga2;
mod space;
mod swarm;

use std::fmt::Debug;
use std::sync::Arc;

use argmin::core::{CostFunction, Error, IterState, KV, Problem, Solver};
pub use bee_colony::BeeColony;
pub use cma_es::CmaEs;
pub use differential::DifferentialEvolution;
pub(crate) use driver::Driver;
pub use fcm_data::Random;
pub use genetic::Genetic;
pub use nsga2::Nsga2;
use space::Scorer;
pub use space::Space;
pub use swarm::ParticleSwarm;

/// argmin's state for these solvers.
pub type SearchState = IterState<Vec<f64>, (), (), (), (), f64>;

/// The settings of a search method.
pub trait Strategy: Debug + Send + Sync {
    /// Lower case with hyphens.
    fn name(&self) -> &'static str;

    /// How many candidates a generation has. At least four are taken.
    fn population(&self, dimensions: usize) -> usize;

    /// Begins a search from a first generation, which was drawn at random.
    fn begin(&self, first: &Generation) -> Box<dyn Population>;

    /// About how many numbers a search holds, by which one that is too large is refused.
    fn footprint(&self, dimensions: usize) -> usize {
        dimensions.saturating_mul(6 * self.population(dimensions))
    }
}

/// A search in progress. It works in the unit cube, which the solver stretches over the box.
pub trait Population: Send {
    /// Fills in the next candidates, end to end. Values outside [0, 1] are moved to the nearest end.
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random);

    /// Learns what the candidates cost.
    fn accept(&mut self, scored: &Generation);
}

/// Points in the unit cube, with their costs.
#[derive(Clone, Debug)]
pub struct Generation {
    /// The number of values in a point.
    pub dimensions: usize,
    /// The points, end to end.
    pub points: Vec<f64>,
    /// Each point's cost. It is never NaN, which counts as infinite.
    pub costs: Vec<f64>,
}

/// A [`Strategy`] as an argmin solver. An iteration is one generation. The results depend on the
/// space's seed, and not on the number of threads.
pub struct Metaheuristic {
    strategy: Arc<dyn Strategy>,
    scorer: Scorer,
    generation: Generation,
    population: Option<Box<dyn Population>>,
}

impl Metaheuristic {
    /// A solver that searches `space`.
    pub fn new(strategy: impl Strategy + 'static, space: Space) -> Self {
        Self::shared(Arc::new(strategy), space)
    }

    /// As [`new`](Self::new), for a strategy that is chosen at run time.
    pub fn shared(strategy: Arc<dyn Strategy>, space: Space) -> Self {
        let dimensions = space.dimensions();
        let size = strategy.population(dimensions).max(4);
        let (points, costs) = (vec![0.0; size * dimensions], vec![0.0; size]);
        let generation = Generation { dimensions, points, costs };
        Self { strategy, scorer: Scorer::new(space, size), generation, population: None }
    }
}

impl<O> Solver<O, SearchState> for Metaheuristic
where
    O: CostFunction<Param = Vec<f64>, Output = f64> + Sync,
{
    fn name(&self) -> &str {
        self.strategy.name()
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<O>,
        state: SearchState,
    ) -> Result<(SearchState, Option<KV>), Error> {
        let Generation { points, costs, .. } = &mut self.generation;
        match &mut self.population {
            Some(population) => population.propose(points, &mut self.scorer.random),
            None => self.scorer.scatter(points),
        }
        self.scorer.score(problem, points, costs)?;
        costs.iter_mut().filter(|cost| cost.is_nan()).for_each(|cost| *cost = f64::INFINITY);
        match &mut self.population {
            Some(population) => population.accept(&self.generation),
            None => self.population = Some(self.strategy.begin(&self.generation)),
        }
        let best = self.generation.best();
        Ok((state.param(self.scorer.point(best).to_vec()).cost(self.generation.costs[best]), None))
    }
}

impl Generation {
    /// The number of points.
    pub fn size(&self) -> usize {
        self.costs.len()
    }

    /// One point.
    pub fn point(&self, index: usize) -> &[f64] {
        &self.points[index * self.dimensions..][..self.dimensions]
    }

    /// The index of the cheapest point.
    pub fn best(&self) -> usize {
        (0..self.size()).min_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b])).unwrap_or(0)
    }

    /// Fills `order` with the indices, cheapest first.
    pub fn rank(&self, order: &mut Vec<usize>) {
        order.clear();
        order.extend(0..self.size());
        order.sort_unstable_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]).then(a.cmp(&b)));
    }

    /// Puts point `from` of `other`, with its cost, in place of point `index`.
    pub fn replace(&mut self, index: usize, other: &Self, from: usize) {
        self.points[index * self.dimensions..][..self.dimensions]
            .copy_from_slice(other.point(from));
        self.costs[index] = other.costs[from];
    }
}
