use argmin::core::{Problem, Solver, State};

use crate::{Error, Result};

/// Takes an argmin solver's iterations one by one. argmin's `Executor` owns its loop, so it could
/// neither run several solvers in step nor keep the best point when the caller cancels.
pub(crate) struct Driver<O, S, I> {
    pub(crate) solver: S,
    problem: Problem<O>,
    state: I,
}

impl<O, S: Solver<O, I>, I: State> Driver<O, S, I> {
    pub(crate) fn new(function: O, mut solver: S, state: I) -> Result<Self> {
        let mut problem = Problem::new(function);
        let (mut state, _) = solver.init(&mut problem, state).map_err(failed)?;
        state.update();
        Ok(Self { solver, problem, state })
    }

    /// Returns whether the solver can go on.
    pub(crate) fn step(&mut self) -> Result<bool> {
        let state = std::mem::replace(&mut self.state, I::new());
        self.state = self.solver.next_iter(&mut self.problem, state).map_err(failed)?.0;
        self.state.update();
        self.state.increment_iter();
        Ok(!self.state.terminated() && !self.solver.terminate(&self.state).terminated())
    }

    pub(crate) fn state(&self) -> &I {
        &self.state
    }

    /// Counts work that was done for the solver.
    pub(crate) fn add_evaluations(&mut self, count: usize) {
        *self.problem.counts.entry("cost_count").or_default() += count as u64;
    }

    pub(crate) fn evaluations(&self) -> usize {
        self.problem.counts.get("cost_count").map_or(0, |&count| count as usize)
    }
}

fn failed(error: argmin::core::Error) -> Error {
    Error::Optimiser(error.to_string())
}
