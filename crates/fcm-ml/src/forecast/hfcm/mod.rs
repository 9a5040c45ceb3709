//! High-order maps, whose concepts are parts of a series.

mod concepts;
mod emd;
mod randomised;

pub use concepts::Concepts;
use concepts::Splitter;
use fcm_core::activation::Tanh;
use fcm_core::rule::Classic;
use fcm_core::{Activation, Settings};
use fcm_data::{Result, Samples, Series};
use fcm_learn::regression::{BayesianRidge, ElasticNet, Ridge};
use fcm_learn::{Learner, Problem, Setup};
pub use randomised::{Randomised, RandomisedModel};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Past;
use crate::support::{check_range, check_size, refused};

/// A fit takes the last origins, up to this many, and up to this many values in all.
const MOST_ORIGINS: usize = 20_000;
const MOST_VALUES: usize = 10_000_000;

/// A map of order k under tanh, which predicts its concepts one step ahead. Further steps read the
/// forecasts back. Each origin's window is turned into concepts on its own, so that in training too
/// they come from the past alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hfcm {
    /// How each column becomes concepts. All columns' concepts form one map.
    pub concepts: Concepts,
    /// From 1 to 100.
    pub order: usize,
    /// How the weights are learned.
    pub regression: Regression,
    /// Whether values count from the window's last one. If not, forecasts cannot go far outside the
    /// range that the map has seen.
    pub removes_level: bool,
}

/// The regression of `fcm-learn` that fits a high-order map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the learner of that name")]
pub enum Regression {
    #[default]
    Ridge,
    BayesianRidge,
    ElasticNet,
}

/// A fitted [`Hfcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HfcmModel {
    settings: Hfcm,
    splitters: Vec<Splitter>,
    /// Each concept's `[offset, factor, bias]`.
    concepts: Vec<[f64; 3]>,
    /// A row for each effect, with the weights of the oldest lag first.
    weights: Samples,
}

impl Hfcm {
    /// A map that is learned by ridge, from the last value.
    pub fn new(concepts: Concepts, order: usize) -> Self {
        Self { concepts, order, regression: Regression::Ridge, removes_level: true }
    }

    pub(super) fn look_back(&self) -> usize {
        self.concepts.look_back(self.order)
    }

    pub(super) fn fit(&self, past: Past<'_>) -> Result<HfcmModel> {
        check_range("the order", self.order as f64, [1.0, 100.0])?;
        let (size, look_back) = (self.concepts.count()? * past.width, self.look_back());
        check_size("concepts times lags", size * self.order, 2000)?;
        let most = MOST_ORIGINS.min(MOST_VALUES / (size * (self.order + 1)));
        let past = past.window(past.rows(), past.rows().min(look_back + most));
        let splitters = (0..past.width)
            .map(|column| Splitter::new(self.concepts, &self.seen_values(past, column)))
            .collect();
        let mut model = HfcmModel {
            settings: *self,
            splitters,
            concepts: Vec::new(),
            weights: Samples::from_fn(0, 1, |_, _| 0.0),
        };
        let run = |origin: usize| {
            let window = past.window(origin, look_back);
            [
                model.states(window, window, self.order),
                model.states(past.window(origin + 1, look_back), window, 1),
            ]
            .concat()
        };
        let runs: Vec<_> = (look_back..past.rows()).into_par_iter().map(run).collect();
        let series = Series::from_runs((0..size).map(|at| at.to_string()), runs)?;
        let setup = Setup {
            settings: Settings::new(Classic, Tanh::new(1.0)),
            order: self.order,
            ..Setup::default()
        };
        let learner: &dyn Learner = match self.regression {
            Regression::Ridge => &Ridge { penalty: None, prunes: false },
            Regression::BayesianRidge => &BayesianRidge,
            Regression::ElasticNet => &ElasticNet::default(),
        };
        let map =
            Problem::new(&series, &setup).and_then(|own| learner.fit(&own)).map_err(refused)?.map;
        let lags = map.crisp_lags().map_err(refused)?;
        model.weights = Samples::from_fn(size, size * self.order, |to, at| {
            lags[self.order - 1 - at / size].get(at % size, to)
        });
        model.concepts = map
            .concepts()
            .iter()
            .map(|own| [own.scaling.offset, own.scaling.factor, own.bias])
            .collect();
        Ok(model)
    }

    /// The values that a column's concepts will be asked about.
    fn seen_values(&self, past: Past<'_>, column: usize) -> Vec<f64> {
        let steps =
            past.column(column).zip(past.column(column).skip(1)).flat_map(|(a, b)| [b - a, a - b]);
        if self.removes_level { steps.collect() } else { past.column(column).collect() }
    }
}

impl HfcmModel {
    pub(super) fn shape(&self) -> Option<[usize; 2]> {
        let Hfcm { concepts, order, .. } = self.settings;
        let size = concepts.count().ok()? * self.splitters.len();
        let is_whole = (1..=100).contains(&order)
            && self.concepts.len() == size
            && self.weights.shape() == [size, size * order]
            && self.splitters.iter().all(|own| own.is_for(concepts));
        is_whole.then(|| [self.splitters.len(), self.settings.look_back()])
    }

    pub(super) fn next(&self, window: Past<'_>, next: &mut [f64]) {
        let mut states = self.states(window, window, self.settings.order);
        let scalings = self.concepts.iter().cycle();
        states
            .iter_mut()
            .zip(scalings)
            .for_each(|(own, [offset, factor, _])| *own = (*own - offset) / factor);
        let raw = |(weights, own): (&[f64], &[f64; 3])| {
            own[2] + weights.iter().zip(&states).map(|(a, b)| a * b).sum::<f64>()
        };
        let mut values: Vec<_> = self.weights.rows().zip(&self.concepts).map(raw).collect();
        Tanh::new(1.0).apply(&mut values);
        values
            .iter_mut()
            .zip(&self.concepts)
            .for_each(|(own, [offset, factor, _])| *own = offset + factor * *own);
        for (column, parts) in values.chunks(values.len() / next.len()).enumerate() {
            next[column] = self.level(window, column) + self.splitters[column].join(parts);
        }
    }

    fn level(&self, window: Past<'_>, column: usize) -> f64 {
        if self.settings.removes_level { window.last(column) } else { 0.0 }
    }

    /// The concepts of a window's last `rows` rows, end to end, counted from the level of `origin`.
    fn states(&self, window: Past<'_>, origin: Past<'_>, rows: usize) -> Vec<f64> {
        let split = |(column, splitter): (usize, &Splitter)| {
            splitter
                .split(window.column(column).map(|own| own - self.level(origin, column)).collect())
        };
        let parts: Vec<_> = self.splitters.iter().enumerate().flat_map(split).collect();
        (window.rows() - rows..window.rows())
            .flat_map(|row| parts.iter().map(move |own| own[row]))
            .collect()
    }
}
