//! Reinforcement learning on an environment that lives in Python.

use fcm_data::Random;
use fcm_efs::reinforcement::{self, ActorCritic, Environment, Learning, QLearning, SwarmSearch};
use pyo3::prelude::*;

use crate::calls::{Raised, guarded};
use crate::failure::Failure;
use crate::options::{Options, from_json, to_json};

#[pyclass(frozen, module = "fcmkit._native")]
pub struct Policy(reinforcement::Policy);

/// It keeps its own state, which is sound because the learners take their episodes in turn on one thread.
#[derive(FromPyObject)]
struct Episodes {
    senses: Vec<(String, [f64; 2])>,
    actions: Vec<String>,
    max_steps: usize,
    start: Py<PyAny>,
    step: Py<PyAny>,
}

/// Once Python has raised, each episode ends at its first step, and so the learning soon does.
struct Carrier {
    episodes: Episodes,
    raised: Raised,
}

impl Environment for Carrier {
    fn senses(&self) -> Vec<(String, [f64; 2])> {
        self.episodes.senses.clone()
    }

    fn actions(&self) -> Vec<String> {
        self.episodes.actions.clone()
    }

    fn max_steps(&self) -> usize {
        self.episodes.max_steps
    }

    fn start(&self, random: &mut Random) -> Vec<f64> {
        let (seed, size) = (random.below(i32::MAX as usize), self.episodes.senses.len());
        let mut state: Vec<_> = self
            .raised
            .attempt(|py| self.episodes.start.call1(py, (seed,))?.extract(py))
            .unwrap_or_default();
        state.resize(size, 0.0);
        state
    }

    fn step(&self, state: &mut [f64], action: usize, _: &mut Random) -> (f64, bool) {
        let stepped =
            self.raised.attempt(|py| self.episodes.step.call1(py, (action,))?.extract(py));
        let (next, reward, is_over): (Vec<f64>, _, _) = stepped.unwrap_or((Vec::new(), 0.0, true));
        state.iter_mut().zip(next).for_each(|(value, next)| *value = next);
        (reward, is_over)
    }
}

#[pymethods]
impl Policy {
    #[new]
    fn new(json: &[u8]) -> PyResult<Self> {
        let policy: reinforcement::Policy = from_json(json)?;
        Ok(policy
            .is_consistent()
            .then_some(Self(policy))
            .ok_or(Failure::from(fcm_data::Error::Damaged))?)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((to_json(&self.0)?,))
    }

    fn act(&self, state: Vec<f64>) -> PyResult<usize> {
        Ok(guarded(|| Ok(self.0.act(&state)))?)
    }

    fn rules(&self) -> PyResult<String> {
        Ok(guarded(|| Ok(self.0.rules().to_string()))?)
    }
}

/// It keeps the interpreter's lock, which every step needs.
#[pyfunction]
pub fn train(episodes: &Bound<'_, PyAny>, method: &str, options: Options) -> PyResult<Policy> {
    let carrier = Carrier { episodes: episodes.extract()?, raised: Raised::default() };
    let policy = guarded(|| {
        let policy = match method {
            "q-learning" => options.into_request::<QLearning>()?.train(&carrier),
            "actor-critic" => options.into_request::<ActorCritic>()?.train(&carrier),
            "swarm" => options.into_request::<SwarmSearch>()?.train(&carrier),
            _ => {
                return Err(Failure::Value(format!(
                    "there is no method {method:?}; choose q-learning, actor-critic or swarm"
                )));
            }
        };
        carrier.raised.check()?;
        Ok(policy?)
    });
    Ok(Policy(policy?))
}
