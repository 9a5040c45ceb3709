//! A map of several lags under tanh, in its concepts' own units.

use fcm_core::activation::Tanh;
use fcm_core::rule::Classic;
use fcm_core::{Activation, Settings};
use fcm_data::{Result, Samples, Series};
use fcm_learn::regression::{BayesianRidge, ElasticNet, Ridge};
use fcm_learn::{Learner, Problem, Setup};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::refused;

/// The regression of `fcm-learn` that fits a high-order map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the learner of that name")]
pub enum Regression {
    #[default]
    Ridge,
    BayesianRidge,
    ElasticNet,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LaggedMap {
    concepts: Vec<ScaledConcept>,
    /// A row for each effect, with the weights of the oldest lag first.
    weights: Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ScaledConcept {
    offset: f64,
    factor: f64,
    bias: f64,
}

impl LaggedMap {
    /// Each run has `order` states of `size` concepts, and then the one that follows.
    pub(super) fn learn(
        runs: Vec<Vec<f64>>,
        size: usize,
        order: usize,
        regression: Regression,
    ) -> Result<Self> {
        let series = Series::from_runs((0..size).map(|concept| concept.to_string()), runs)?;
        let settings = Settings::new(Classic, Tanh::new(1.0));
        let setup = Setup { settings, order, ..Setup::default() };
        let learner: &dyn Learner = match regression {
            Regression::Ridge => &Ridge { penalty: None, prunes: false },
            Regression::BayesianRidge => &BayesianRidge,
            Regression::ElasticNet => &ElasticNet::default(),
        };
        let problem = Problem::new(&series, &setup).map_err(refused)?;
        let map = learner.fit(&problem).map_err(refused)?.map;
        let lags = map.crisp_lags().map_err(refused)?;
        let weight = |to, at: usize| lags[order - 1 - at / size].get(at % size, to);
        let concepts = map.concepts().iter().map(|concept| ScaledConcept {
            offset: concept.scaling.offset,
            factor: concept.scaling.factor,
            bias: concept.bias,
        });
        Ok(Self {
            concepts: concepts.collect(),
            weights: Samples::from_fn(size, size * order, weight),
        })
    }

    pub(super) fn has_shape(&self, size: usize, order: usize) -> bool {
        self.concepts.len() == size && self.weights.shape() == [size, size * order]
    }

    /// The state that follows these, which lie end to end.
    pub(super) fn step(&self, mut states: Vec<f64>) -> Vec<f64> {
        for (state, concept) in states.iter_mut().zip(self.concepts.iter().cycle()) {
            *state = (*state - concept.offset) / concept.factor;
        }
        let raw = |(weights, concept): (&[f64], &ScaledConcept)| {
            concept.bias + weights.iter().zip(&states).map(|(a, b)| a * b).sum::<f64>()
        };
        let mut values: Vec<_> = self.weights.rows().zip(&self.concepts).map(raw).collect();
        Tanh::new(1.0).apply(&mut values);
        for (value, concept) in values.iter_mut().zip(&self.concepts) {
            *value = concept.offset + concept.factor * *value;
        }
        values
    }
}
