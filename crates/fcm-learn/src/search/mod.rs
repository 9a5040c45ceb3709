//! Learning by metaheuristics.
//!
//! A search needs a box. Weights without a bound keep within ±1.25 times the weight that passes a
//! change on unchanged, which is ±5 under the default settings.

mod front;
mod genome;
mod help;
mod settings;

use std::sync::Arc;

use argmin::core::{CostFunction, Solver, State};
pub use front::Front;
use genome::{Parts, Scoring};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use settings::{ObjectiveName, SearchSettings};

use crate::objective::{Bic, Mse, Objective};
use crate::optimise::{Driver, Genetic, Metaheuristic, SearchState, Strategy};
use crate::{Fit, Learner, Problem, Progress, Result, Watch};

/// Finds the weights with a single-objective metaheuristic.
#[derive(Clone, Debug)]
pub struct Search {
    /// The metaheuristic.
    pub strategy: Arc<dyn Strategy>,
    /// What it minimises.
    pub objective: Arc<dyn Objective>,
    /// Whether a third of each gene's range stands for "no edge", so that weights can be exactly 0.
    pub selects_edges: bool,
    /// How much to search, and how.
    pub budget: Budget,
}

/// What [`Search`] and [`Front`] share. The seed is that of the problem's conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// The candidates to score in each search. With none, 100 for each gene, and at least 15,000.
    #[schemars(range(min = 1))]
    pub evaluations: Option<usize>,
    /// Whether to search each concept's incoming weights apart. That is far easier,
    /// but needs the one-step error: under another, the whole map is searched regardless.
    pub decomposes: bool,
}

/// A candidate's cost under one objective.
struct Cost<'a>(Scoring<'a>, &'a dyn Objective);

/// The search for one part.
type Searching<'a> = Driver<Cost<'a>, Metaheuristic, SearchState>;

impl Default for Budget {
    fn default() -> Self {
        Self { evaluations: None, decomposes: true }
    }
}

impl Search {
    /// A search for the least mean squared error.
    pub fn new(strategy: impl Strategy + 'static) -> Self {
        let (strategy, objective) = (Arc::new(strategy), Arc::new(Mse));
        Self { strategy, objective, selects_edges: false, budget: Budget::default() }
    }

    /// The best map or, of several niches, the chosen one with all as its alternatives. A part that has
    /// fewer niches than the others stays at its best.
    fn chosen(&self, drivers: &[Searching<'_>], parts: &Parts<'_>) -> Result<Fit> {
        let niches: Vec<_> = drivers.iter().map(|driver| driver.solver.niches()).collect();
        let fit = |rank: usize| {
            let each = drivers.iter().zip(&niches);
            parts.fit(each.map(|(driver, own)| own.get(rank).map_or(best(driver), Vec::as_slice)))
        };
        let count = niches.iter().map(Vec::len).max().unwrap_or(0);
        let alternatives = (0..count).map(|rank| parts.problem.scored(fit(rank)?.map));
        let alternatives = alternatives.collect::<Result<_>>()?;
        Ok(Fit { alternatives, ..fit(self.strategy.chosen_niche().min(count.saturating_sub(1)))? })
    }

    /// Structure optimisation (SOGA): a genetic algorithm that also selects the edges, by [`Bic`].
    /// It is built from the survey's description, and selects no concepts.
    pub fn soga() -> Self {
        Self { objective: Arc::new(Bic), selects_edges: true, ..Self::new(Genetic::default()) }
    }
}

impl Learner for Search {
    fn name(&self) -> &'static str {
        name(self.strategy.as_ref(), self.selects_edges)
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        let footprint = |genes| self.strategy.footprint(genes);
        let decomposes = self.budget.decomposes && self.objective.is_separable();
        let budget = Budget { decomposes, ..self.budget };
        let parts = Parts::new(problem, budget, self.selects_edges, footprint)?;
        let begin = |genome| {
            let cost = Cost(Scoring::new(genome, &parts.windows), self.objective.as_ref());
            let space = parts.space(genome)?;
            let size = self.strategy.population(space.dimensions()).max(4);
            let state =
                SearchState::new().max_iters(parts.evaluations(genome).div_ceil(size) as u64);
            Driver::new(cost, Metaheuristic::shared(self.strategy.clone(), space), state)
        };
        let mut drivers = parts.genomes.iter().map(begin).collect::<Result<Vec<_>>>()?;
        let help = |drivers: &mut [_], generations| {
            help::give(self.strategy.help(), drivers, &parts, generations)
        };
        let (losses, is_cancelled) = run_in_step(&mut drivers, &parts, help, watch)?;
        Ok(Fit { losses, is_cancelled, ..self.chosen(&drivers, &parts)? })
    }

    fn is_random(&self) -> bool {
        true
    }
}

impl CostFunction for Cost<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, genes: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.0.score(genes, |candidate| self.1.cost(candidate)))
    }
}

fn best<'a>(driver: &'a Searching<'_>) -> &'a [f64] {
    driver.state().get_best_param().map_or(&[], Vec::as_slice)
}

fn name(strategy: &dyn Strategy, selects_edges: bool) -> &'static str {
    if strategy.name() == "rcga" && selects_edges { "soga" } else { strategy.name() }
}

/// Gives every part one generation at a time, so that cancelling leaves none unlearned. Returns the
/// mean of the parts' least costs after each generation, and whether it was cancelled.
fn run_in_step<O: Send, S: Solver<O, SearchState> + Send>(
    drivers: &mut [Driver<O, S, SearchState>],
    parts: &Parts<'_>,
    mut after_generation: impl FnMut(&mut [Driver<O, S, SearchState>], usize) -> Result<()>,
    watch: Watch<'_>,
) -> Result<(Vec<f64>, bool)> {
    let budgets: Vec<_> = parts.genomes.iter().map(|genome| parts.evaluations(genome)).collect();
    let step =
        |(driver, &budget): (&mut Driver<_, _, _>, &usize)| match driver.evaluations() < budget {
            true => driver.step().map(drop),
            false => Ok(()),
        };
    let mut losses = Vec::new();
    loop {
        if parts.is_worth_threads() {
            drivers.par_iter_mut().zip(&budgets).try_for_each(step)?;
        } else {
            drivers.iter_mut().zip(&budgets).try_for_each(step)?;
        }
        let loss = drivers.iter().map(|driver| driver.state().get_best_cost()).sum::<f64>()
            / drivers.len() as f64;
        losses.push(loss);
        let shares = drivers
            .iter()
            .zip(&budgets)
            .map(|(driver, &all)| driver.evaluations() as f64 / all as f64);
        let done = shares.fold(1.0, f64::min);
        let is_cancelled = watch(Progress { done, loss: Some(loss) }).is_break();
        if is_cancelled || done >= 1.0 {
            return Ok((losses, is_cancelled));
        }
        after_generation(drivers, losses.len())?;
    }
}
