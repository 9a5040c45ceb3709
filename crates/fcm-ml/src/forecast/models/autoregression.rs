use faer::Mat;
use fcm_data::numeric::{Standard, pseudoinverse};
use fcm_data::{Result, Samples};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forecast::{AnyForecaster, ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};

/// A fit takes the last rows, up to this many values in its matrix.
const MOST_VALUES: usize = 2_000_000;

/// Linear autoregression with an intercept, by least squares, for each column alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Autoregression {
    /// How many past values, or differences, it weighs. Validation chooses it, unless it is given.
    #[schemars(range(max = 1000))]
    pub order: usize,
    /// Whether it predicts differences; with order 0 that is the last value plus the mean drift.
    /// Validation chooses it, unless it is given.
    pub differences: bool,
}

/// A fitted [`Autoregression`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AutoregressionModel {
    /// For each column: its weights, oldest first, and then its intercept.
    weights: Samples,
    /// What each column's values count from. `None` if it predicts differences.
    means: Option<Vec<f64>>,
}

impl Autoregression {
    pub(in crate::forecast) fn named() -> AnyForecaster {
        AnyForecaster::new("linear", Self::default())
    }
}

impl Forecaster for Autoregression {
    type Model = AutoregressionModel;

    fn look_back(&self) -> usize {
        self.order.saturating_add(usize::from(self.differences)).max(1)
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<AutoregressionModel> {
        let order = self.order;
        let past = past.tail(MOST_VALUES / (order + 1) + self.look_back());
        let (standards, mut weights) = (Vec::from_iter(past.standards()), Vec::new());
        for (column, &Standard { mean, deviation }) in standards.iter().enumerate() {
            let values: Vec<_> = match self.differences {
                true => past.differences(column).map(|step| step / deviation).collect(),
                false => past.column(column).map(|value| (value - mean) / deviation).collect(),
            };
            let rows = values.len() - order;
            let input = |row, lag| if lag < order { values[row + lag] } else { 1.0 };
            let targets = Mat::from_fn(rows, 1, |row, _| values[row + order]);
            let inputs = Mat::from_fn(rows, order + 1, input);
            let solution = pseudoinverse(inputs.as_ref(), targets.as_ref(), 1e-11)?;
            weights.extend(&solution.col_as_slice(0)[..order]);
            weights.push(solution[(order, 0)] * deviation);
        }
        let means =
            (!self.differences).then(|| standards.iter().map(|column| column.mean).collect());
        Ok(AutoregressionModel { weights: Samples::new(order + 1, weights)?, means })
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let seasonal = |season| vec![season, season + 1, 2 * season + 1];
        let orders = space.sizes(&[0, 1, 2, 3, 5, 8, 12, 16, 24], seasonal, 120);
        let both = |order| [true, false].map(|differences| Self { order, differences });
        orders.into_iter().flat_map(both).collect()
    }

    fn details(&self) -> String {
        format!("order {}{}", self.order, if self.differences { ", on differences" } else { "" })
    }
}

impl ForecastModel for AutoregressionModel {
    fn shape(&self) -> Option<ForecastShape> {
        let (columns, order) = (self.weights.len(), self.weights.width() - 1);
        let look_back = Autoregression { order, differences: self.means.is_none() }.look_back();
        let is_consistent = self.means.as_ref().is_none_or(|means| means.len() == columns);
        is_consistent.then_some(ForecastShape::new(columns, look_back))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        let order = self.weights.width() - 1;
        for (column, (next, weights)) in next.iter_mut().zip(self.weights.rows()).enumerate() {
            let base = self.means.as_ref().map_or(window.last(column), |means| means[column]);
            let input = |lag: usize| match self.means {
                Some(_) => window.at(lag, column) - base,
                None => window.at(lag + 1, column) - window.at(lag, column),
            };
            let weighted: f64 = (0..order).map(|lag| weights[lag] * input(lag)).sum();
            *next = base + weights[order] + weighted;
        }
    }
}
