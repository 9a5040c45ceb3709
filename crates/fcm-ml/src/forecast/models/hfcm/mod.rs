//! High-order maps, whose concepts are parts of a series.

mod cmeans;
mod emd;
mod wavelet;

use std::fmt::Debug;

pub use cmeans::CMeans;
pub use emd::Emd;
use fcm_core::activation::Tanh;
use fcm_core::rule::Classic;
use fcm_core::{Activation, Map, Settings};
use fcm_data::{Result, Samples, Series, params};
use fcm_learn::regression::{BayesianRidge, ElasticNet, Ridge};
use fcm_learn::{Learner, Problem, Setup};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use wavelet::Haar;

use crate::forecast::{ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};
use crate::support::{check_size, refused};

/// A fit takes the last origins, up to this many, and up to this many values in all.
pub(super) const MOST_ORIGINS: usize = 20_000;
const MOST_VALUES: usize = 10_000_000;

/// A map of order k under tanh, which predicts its concepts one step ahead. Further steps read the
/// forecasts back. Each origin's window is turned into concepts on its own, so that in training too
/// they come from the past alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hfcm<D = Undivided> {
    /// How each column becomes concepts. All columns' concepts form one map.
    pub concepts: D,
    /// How many past rows act. Validation chooses it, unless it is given.
    #[schemars(range(min = 1, max = 100))]
    pub order: usize,
    /// How the weights are learned.
    pub regression: Regression,
    /// Whether values count from the window's last one; if not, forecasts cannot go far outside the
    /// range that the map has seen. Validation chooses it, unless it is given.
    pub removes_level: bool,
}

/// How an [`Hfcm`] turns one column into concepts, and back.
pub trait Decomposition:
    Copy + Debug + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
    /// The concepts of one column.
    fn count(self) -> usize;

    /// Each concept along a window.
    fn split(self, window: Vec<f64>, centres: &[f64]) -> Vec<Vec<f64>>;

    /// The decompositions that validation chooses among, and the usual orders for them.
    fn candidates(space: &SearchSpace) -> (Vec<Self>, &'static [usize]);

    /// The rows that a window needs before the first whose concepts hold.
    fn lead_in(self) -> usize {
        0
    }

    /// What it learns from a column's values. Their number must not depend on those values.
    fn centres(self, _values: &[f64]) -> Vec<f64> {
        Vec::new()
    }

    /// The value that these concepts stand for.
    fn join(self, concepts: &[f64], _centres: &[f64]) -> f64 {
        concepts.iter().sum()
    }
}

/// No decomposition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Undivided {
    /// The concepts are the columns.
    Columns,
}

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

/// A fitted [`Hfcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HfcmModel<D> {
    settings: Hfcm<D>,
    /// One for each column.
    splitters: Vec<Splitter>,
    concepts: Vec<ScaledConcept>,
    /// A row for each effect, with the weights of the oldest lag first.
    weights: Samples,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Splitter {
    centres: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ScaledConcept {
    offset: f64,
    factor: f64,
    bias: f64,
}

impl Decomposition for Undivided {
    fn count(self) -> usize {
        1
    }

    fn split(self, window: Vec<f64>, _centres: &[f64]) -> Vec<Vec<f64>> {
        vec![window]
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self::Columns], &[1, 2, 3, 5, 8])
    }
}

impl<D: Decomposition> Hfcm<D> {
    /// A map that is learned by ridge, from the last value.
    pub fn new(concepts: D, order: usize) -> Self {
        Self { concepts, order, regression: Regression::Ridge, removes_level: true }
    }

    fn splitter(&self, past: Past<'_>, column: usize) -> Splitter {
        let values: Vec<_> = match self.removes_level {
            true => past.differences(column).flat_map(|step| [step, -step]).collect(),
            false => past.column(column).collect(),
        };
        Splitter { centres: self.concepts.centres(&values) }
    }

    /// The concepts of a window's last `rows` rows, end to end, counted from the level of `origin`.
    fn states(
        &self,
        splitters: &[Splitter],
        window: Past<'_>,
        origin: Past<'_>,
        rows: usize,
    ) -> Vec<f64> {
        let split = |(column, splitter): (usize, &Splitter)| {
            let level = origin.level(column, self.removes_level);
            let values = window.column(column).map(|value| value - level).collect();
            self.concepts.split(values, &splitter.centres)
        };
        let concepts: Vec<_> = splitters.iter().enumerate().flat_map(split).collect();
        (window.rows() - rows..window.rows())
            .flat_map(|row| concepts.iter().map(move |concept| concept[row]))
            .collect()
    }
}

impl<D: Decomposition> Forecaster for Hfcm<D> {
    type Model = HfcmModel<D>;

    fn look_back(&self) -> usize {
        self.order.saturating_add(self.concepts.lead_in())
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<HfcmModel<D>> {
        let (size, order, look_back) =
            (self.concepts.count() * past.width(), self.order, self.look_back());
        check_size("concepts times lags", size * order, 2000)?;
        let past = past.tail(look_back + MOST_ORIGINS.min(MOST_VALUES / (size * (order + 1))));
        let splitters: Vec<_> =
            (0..past.width()).map(|column| self.splitter(past, column)).collect();
        let run = |origin: usize| {
            let (window, later) =
                (past.window(origin, look_back), past.window(origin + 1, look_back));
            let causes = self.states(&splitters, window, window, order);
            [causes, self.states(&splitters, later, window, 1)].concat()
        };
        let runs: Vec<_> = (look_back..past.rows()).into_par_iter().map(run).collect();
        let series = Series::from_runs((0..size).map(|concept| concept.to_string()), runs)?;
        let map = self.regression.learn(&series, order)?;
        let lags = map.crisp_lags().map_err(refused)?;
        let weight = |to, at: usize| lags[order - 1 - at / size].get(at % size, to);
        let concepts = map.concepts().iter().map(|concept| ScaledConcept {
            offset: concept.scaling.offset,
            factor: concept.scaling.factor,
            bias: concept.bias,
        });
        let weights = Samples::from_fn(size, size * order, weight);
        Ok(HfcmModel { settings: *self, splitters, concepts: concepts.collect(), weights })
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let ((decompositions, orders), mut candidates) = (D::candidates(space), Vec::new());
        for order in space.sizes(orders, |season| vec![season + 1], 25) {
            for &concepts in &decompositions {
                let variant = |removes_level| Self { concepts, order, removes_level, ..*self };
                candidates.extend([true, false].map(variant));
            }
        }
        candidates
    }

    fn details(&self) -> String {
        let level = from_last_value(self.removes_level);
        format!("order {}, look-back {}{level}", self.order, self.look_back())
    }
}

impl Regression {
    fn learn(self, series: &Series, order: usize) -> Result<Map> {
        let settings = Settings::new(Classic, Tanh::new(1.0));
        let setup = Setup { settings, order, ..Setup::default() };
        let learner: &dyn Learner = match self {
            Self::Ridge => &Ridge { penalty: None, prunes: false },
            Self::BayesianRidge => &BayesianRidge,
            Self::ElasticNet => &ElasticNet::default(),
        };
        let problem = Problem::new(series, &setup).map_err(refused)?;
        Ok(learner.fit(&problem).map_err(refused)?.map)
    }
}

impl<D: Decomposition> ForecastModel for HfcmModel<D> {
    fn shape(&self) -> Option<ForecastShape> {
        params::check(&self.settings).ok()?;
        let Hfcm { concepts, order, .. } = self.settings;
        let (size, centres) =
            (concepts.count() * self.splitters.len(), concepts.centres(&[0.0]).len());
        let is_consistent = self.concepts.len() == size
            && self.weights.shape() == [size, size * order]
            && self.splitters.iter().all(|splitter| splitter.centres.len() == centres);
        is_consistent.then(|| ForecastShape::new(self.splitters.len(), self.settings.look_back()))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        let Hfcm { concepts, order, removes_level, .. } = self.settings;
        let mut states = self.settings.states(&self.splitters, window, window, order);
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
        for (column, parts) in values.chunks(concepts.count()).enumerate() {
            let joined = concepts.join(parts, &self.splitters[column].centres);
            next[column] = window.level(column, removes_level) + joined;
        }
    }
}

pub(super) fn from_last_value(is_so: bool) -> &'static str {
    if is_so { ", from the last value" } else { "" }
}
