use faer::Mat;
use fcm_data::numeric::pseudoinverse;
use fcm_data::{Result, Samples};
use serde::{Deserialize, Serialize};

use super::Past;
use crate::support::check_size;

/// A fit takes the last rows, up to this many values in its matrix.
const MOST_VALUES: usize = 2_000_000;

/// Linear autoregression with an intercept, by least squares, for each column alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Autoregression {
    /// How many past values, or differences, it weighs; at most 1,000.
    pub order: usize,
    /// Whether it predicts differences. With order 0 that is the last value plus the mean drift.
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
    pub(super) fn look_back(&self) -> usize {
        self.order.saturating_add(usize::from(self.differences)).max(1)
    }

    pub(super) fn fit(&self, past: Past<'_>) -> Result<AutoregressionModel> {
        check_size("lags", self.order, 1000)?;
        let past = past.window(
            past.rows(),
            past.rows().min(MOST_VALUES / (self.order + 1) + self.look_back()),
        );
        let (moments, mut weights) = (past.moments(), Vec::new());
        for (column, &[mean, spread]) in moments.iter().enumerate() {
            let values: Vec<_> = match self.differences {
                true => past
                    .column(column)
                    .zip(past.column(column).skip(1))
                    .map(|(a, b)| (b - a) / spread)
                    .collect(),
                false => past.column(column).map(|own| (own - mean) / spread).collect(),
            };
            let rows = values.len() - self.order;
            let inputs = Mat::from_fn(rows, self.order + 1, |row, at| {
                if at < self.order { values[row + at] } else { 1.0 }
            });
            let found = pseudoinverse(
                inputs.as_ref(),
                Mat::from_fn(rows, 1, |row, _| values[row + self.order]).as_ref(),
                1e-11,
            )?;
            weights.extend(
                (0..=self.order)
                    .map(|at| found[(at, 0)] * if at < self.order { 1.0 } else { spread }),
            );
        }
        let means = (!self.differences).then(|| moments.iter().map(|own| own[0]).collect());
        Ok(AutoregressionModel { weights: Samples::new(self.order + 1, weights)?, means })
    }
}

impl AutoregressionModel {
    pub(super) fn shape(&self) -> Option<[usize; 2]> {
        let [columns, terms] = self.weights.shape();
        let settings = Autoregression { order: terms - 1, differences: self.means.is_none() };
        self.means
            .as_ref()
            .is_none_or(|own| own.len() == columns)
            .then_some([columns, settings.look_back()])
    }

    pub(super) fn next(&self, window: Past<'_>, next: &mut [f64]) {
        for (column, (next, weights)) in next.iter_mut().zip(self.weights.rows()).enumerate() {
            let (base, order) = (
                self.means.as_ref().map_or(window.last(column), |own| own[column]),
                weights.len() - 1,
            );
            let input = |lag: usize| match self.means {
                Some(_) => window.at(lag, column) - base,
                None => window.at(lag + 1, column) - window.at(lag, column),
            };
            *next = base
                + weights[order]
                + (0..order).map(|lag| weights[lag] * input(lag)).sum::<f64>();
        }
    }
}
