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

mod ant_colony;
mod bee_colony;
mod cat_swarm;
mod cma_es;
mod differential;
mod directional;
mod driver;
mod generation;
mod genetic;
mod glowworm;
mod harmony;
mod jaya;
mod memetic;
mod multi_agent;
mod multitask;
mod niching;
mod nsga2;
mod space;
mod swarm;

use std::fmt::Debug;
use std::sync::Arc;

pub use ant_colony::AntColony;
use argmin::core::{CostFunction, Error, IterState, KV, Problem, Solver};
pub use bee_colony::BeeColony;
pub use cat_swarm::CatSwarm;
pub use cma_es::CmaEs;
pub use differential::DifferentialEvolution;
pub use directional::Directional;
pub(crate) use driver::Driver;
pub use fcm_data::Random;
pub use generation::Generation;
use generation::{distance, falling, shift_some};
pub use genetic::Genetic;
pub use glowworm::Glowworms;
pub use harmony::Harmony;
pub use jaya::Jaya;
pub use memetic::Memetic;
pub use multi_agent::MultiAgent;
pub use multitask::Multitask;
pub use niching::Niching;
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

    /// Which points it wants to [receive](Population::receive).
    fn help(&self) -> Help {
        Help::None
    }

    /// Which of its [niches](Population::niches) is the result, from 0.
    fn chosen_niche(&self) -> usize {
        0
    }
}

/// What a strategy cannot find out from costs alone. [`Search`](crate::search::Search) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Help {
    /// Nothing.
    None,
    /// Now and then, its best point after a local descent.
    Descent,
    /// The best points of searches for related tasks.
    OtherTasks,
}

/// A search in progress. It works in the unit cube, which the solver stretches over the box.
pub trait Population: Send {
    /// Fills in the next candidates, end to end. Values outside [0, 1] are moved to the nearest end.
    fn propose(&mut self, candidates: &mut [f64], random: &mut Random);

    /// Learns what the candidates cost.
    fn accept(&mut self, scored: &Generation);

    /// Hears which share of the solver's `max_iters` is over, for steps that shrink on a schedule.
    fn advance(&mut self, _done: f64) {}

    /// Takes the [help](Strategy::help) that its strategy wants: points, end to end.
    fn receive(&mut self, _points: &[f64]) {}

    /// Distinct good points, the best first, if it keeps several.
    fn niches(&self) -> Vec<Vec<f64>> {
        Vec::new()
    }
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

    /// Hands points of the box to the search, end to end.
    pub fn receive(&mut self, points: &[f64]) {
        if let Some(population) = &mut self.population {
            population.receive(&self.scorer.space().shares_of(points));
        }
    }

    /// The search's [niches](Population::niches), in the box.
    pub fn niches(&self) -> Vec<Vec<f64>> {
        let mut niches = self.population.as_ref().map_or(Vec::new(), |all| all.niches());
        niches.iter_mut().for_each(|point| self.scorer.space().stretch(&point.clone(), point));
        niches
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
            Some(population) => {
                population.advance((state.iter as f64 / state.max_iters as f64).min(1.0));
                population.propose(points, &mut self.scorer.random);
            }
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
