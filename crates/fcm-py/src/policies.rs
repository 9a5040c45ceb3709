//! Reinforcement learning on an environment that lives in Python.

use fcm_data::Random;
use fcm_efs::inference::RuleBase;
use fcm_efs::reinforcement::{AnyPolicy, Environment, Listing};
use pyo3::prelude::*;
use serde_json::Value;

use crate::calls::{Raised, guarded};
use crate::failure::Failure;
use crate::options::{Options, from_json, to_json};

#[pyclass(frozen, module = "fcmkit._native")]
pub struct Policy(AnyPolicy);

/// It keeps its own state, which is sound because the learners take their episodes in turn on one thread.
#[derive(FromPyObject)]
struct Episodes {
    senses: Vec<(String, [f64; 2])>,
    actions: Vec<String>,
    controls: Vec<(String, [f64; 2])>,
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

    fn step(&self, state: &mut [f64], action: usize, random: &mut Random) -> (f64, bool) {
        self.steer(state, &[action as f64], random)
    }

    fn controls(&self) -> Vec<(String, [f64; 2])> {
        self.episodes.controls.clone()
    }

    /// Python takes either kind of action as [`Policy::act`] gives it.
    fn steer(&self, state: &mut [f64], controls: &[f64], _: &mut Random) -> (f64, bool) {
        let stepped = self
            .raised
            .attempt(|py| self.episodes.step.call1(py, (controls.to_vec(),))?.extract(py));
        let (next, reward, is_over): (Vec<f64>, _, _) = stepped.unwrap_or((Vec::new(), 0.0, true));
        state.iter_mut().zip(next).for_each(|(value, next)| *value = next);
        (reward, is_over)
    }
}

#[pymethods]
impl Policy {
    #[new]
    fn new(json: &[u8]) -> PyResult<Self> {
        let policy: AnyPolicy = from_json(json)?;
        Ok(policy
            .is_consistent()
            .then_some(Self(policy))
            .ok_or(Failure::from(fcm_data::Error::Damaged))?)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((to_json(&self.0)?,))
    }

    /// The value of each control, or else the index of a listed action.
    fn act(&self, state: Vec<f64>) -> PyResult<Vec<f64>> {
        Ok(guarded(|| match &self.0 {
            AnyPolicy::Listed(policy) => Ok(vec![policy.act(&state) as f64]),
            AnyPolicy::Continuous(controller) => Ok(controller.act(&state)?),
        })?)
    }

    fn rules(&self) -> PyResult<String> {
        Ok(guarded(|| Ok(self.0.rules().to_string()))?)
    }
}

/// Whether a method sets continuous controls, and its default number of terms if it has that setting.
#[pyfunction]
pub fn policy_learner(method: &str) -> PyResult<(bool, Option<u64>)> {
    let learner = Listing::find(method).map_err(Failure::from)?;
    Ok((learner.is_continuous, learner.defaults().get("terms").and_then(Value::as_u64)))
}

/// It keeps the interpreter's lock, which every step needs.
#[pyfunction]
pub fn train(
    episodes: &Bound<'_, PyAny>,
    method: &str,
    rules: Option<String>,
    mut options: Options,
) -> PyResult<Policy> {
    let carrier = Carrier { episodes: episodes.extract()?, raised: Raised::default() };
    let policy = guarded(|| {
        let learner = Listing::find(method)?;
        let settings = options.take_over(learner.defaults())?;
        options.finish()?;
        let rules = rules.map(|text| text.parse::<RuleBase>()).transpose();
        let policy = match rules.map_err(|error| Failure::Value(format!("rules: {error}")))? {
            Some(rules) => learner.tune(&settings, &rules, &carrier).map(AnyPolicy::Continuous),
            None => learner.train(&settings, &carrier),
        };
        carrier.raised.check()?;
        Ok(policy?)
    });
    Ok(Policy(policy?))
}
