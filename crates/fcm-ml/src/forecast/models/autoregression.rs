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

    fn fit(&self, past: Past<'_>, horizon: usize) -> Result<AutoregressionModel> {
        let order = self.order;
        let past = past.tail(MOST_VALUES / (order + 1) + self.look_back());
        let (standards, mut weights) = (Vec::from_iter(past.standards()), Vec::new());
        for (column, &Standard { mean, deviation }) in standards.iter().enumerate() {
            let values: Vec<_> = match self.differences {
                true => past.differences(column).map(|step| step / deviation).collect(),
                false => past.column(column).map(|value| (value - mean) / deviation).collect(),
            };
            let lead = order + usize::from(self.differences);
            let rows = past.seen_rows(lead, column..column + 1);
            let input =
                |row: usize, lag| if lag < order { values[rows[row] - lead + lag] } else { 1.0 };
            let targets = Mat::from_fn(rows.len(), 1, |row, _| values[rows[row] - lead + order]);
            let inputs = Mat::from_fn(rows.len(), order + 1, input);
            let mut solution = pseudoinverse(inputs.as_ref(), targets.as_ref(), 1e-11)?;
            if damp(&mut solution.col_as_slice_mut(0)[..order], horizon) {
                solution[(order, 0)] += (&targets - &inputs * &solution).sum() / rows.len() as f64;
            }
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

/// Moves the recursion's roots inward, if it would more than double a disturbance within the horizon.
/// Returns whether it had to.
fn damp(weights: &mut [f64], horizon: usize) -> bool {
    let allowed = 2_f64.powf((horizon.max(4) as f64).recip());
    let scaled = |factor: f64| -> Vec<f64> {
        weights.iter().rev().zip(1..).map(|(weight, lag)| weight * factor.powi(lag)).collect()
    };
    let is_allowed = |&factor: &f64| is_stable(scaled(factor / allowed));
    let factor = (0..700).map(|step| 0.99_f64.powi(step)).find(is_allowed).unwrap_or(0.0);
    let damped = scaled(factor);
    weights.iter_mut().rev().zip(damped).for_each(|(weight, damped)| *weight = damped);
    factor < 1.0
}

/// Whether all roots lie inside the unit circle, by Levinson's recursion run backwards. The latest lag
/// comes first.
fn is_stable(mut weights: Vec<f64>) -> bool {
    while let Some(last) = weights.pop_if(|last| last.abs() < 1.0) {
        let pairs = weights.iter().zip(weights.iter().rev());
        weights = pairs.map(|(near, far)| (near + last * far) / (1.0 - last * last)).collect();
    }
    weights.is_empty()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recursion_that_grows_too_fast_is_damped() {
        // Oldest lag first. The roots are 1 and 0.5, and then 4 and -1.
        let (mut steady, mut explosive) = ([-0.5, 1.5], [4.0, 3.0]);
        assert!(!damp(&mut steady, 10) && steady == [-0.5, 1.5]);
        assert!(damp(&mut explosive, 10));
        let [second, first] = explosive;
        let root = first.midpoint((first * first + 4.0 * second).sqrt());
        assert!((1.8..=2.0).contains(&root.powi(10)), "{root}");
    }
}
