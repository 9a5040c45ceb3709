//! Forecasts from past origins, each by a model that was fitted before it.

use fcm_data::numeric::{Errors, root_mean_square};
use fcm_data::{Result, Samples, spread_indices};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::AnyForecaster;
use crate::support::check_range;

/// How often the model is fitted afresh along the origins.
const FITS: usize = 3;
const MOST_ORIGINS: usize = 450;
const MOST_VALUES: usize = 1_000_000;
const QUANTILES: usize = 200;

/// A forecaster's errors at some origins.
pub(super) struct Residuals {
    pub(super) origins: Vec<usize>,
    /// For each origin, the next rows less their forecasts. It is NaN past the series' end.
    values: Samples,
    columns: usize,
}

/// The sizes of past errors, from which intervals come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ErrorDistribution {
    /// Of each step and column.
    #[serde(rename = "typical")]
    rmse: Samples,
    /// For each column, evenly spaced quantiles of the errors' sizes over their steps' RMSE.
    quantiles: Samples,
    /// The rows that the origins spanned.
    span: usize,
}

impl Residuals {
    /// From the origins `first` and later.
    pub(super) fn of(
        candidate: &AnyForecaster,
        series: &Samples,
        first: usize,
        horizon: usize,
    ) -> Result<Self> {
        let (columns, width) = (series.width(), horizon * series.width());
        let offsets =
            spread_indices(series.len() - first, (MOST_VALUES / width).clamp(30, MOST_ORIGINS));
        let origins: Vec<_> = offsets.into_iter().map(|offset| first + offset).collect();
        let mut values = Samples::from_fn(origins.len(), width, |_, _| f64::NAN);
        let mut rows = values.rows_mut();
        for block in origins.chunks(origins.len().div_ceil(FITS)) {
            let forecasts =
                candidate.fit(series, block[0], horizon)?.forecast(series, block, horizon)?;
            for ((forecast, origin), residuals) in forecasts.rows().zip(block).zip(&mut rows) {
                let pairs = series.values()[origin * columns..].iter().zip(forecast);
                for (residual, (truth, forecast)) in residuals.iter_mut().zip(pairs) {
                    *residual = truth - forecast;
                }
            }
        }
        Ok(Self { origins, values, columns })
    }

    /// For each column.
    pub(super) fn rmse(&self) -> Vec<f64> {
        let rmse = |column| root_mean_square(self.column(column).map(|(_, residual)| residual));
        (0..self.columns).map(rmse).collect()
    }

    /// For each column.
    pub(super) fn mae(&self) -> Vec<f64> {
        let errors = |column| Errors::of(self.column(column).map(|(_, residual)| (residual, 0.0)));
        (0..self.columns).map(|column| errors(column).mae()).collect()
    }

    /// For each column, the share within these half widths.
    pub(super) fn coverage(&self, half_widths: &Samples) -> Vec<f64> {
        let share = |column| {
            let is_held =
                |&(step, residual): &(usize, f64)| residual.abs() <= half_widths.row(step)[column];
            self.column(column).filter(is_held).count() as f64 / self.column(column).count() as f64
        };
        (0..self.columns).map(share).collect()
    }

    /// For each origin, the sum of its squares, each in its column's unit.
    pub(super) fn losses(&self, units: &[f64]) -> Vec<f64> {
        let loss = |row: &[f64]| {
            let known =
                row.iter().zip(units.iter().cycle()).filter(|(residual, _)| !residual.is_nan());
            known.map(|(residual, unit)| (residual / unit).powi(2).min(1e100)).sum()
        };
        self.values.rows().map(loss).collect()
    }

    pub(super) fn distribution(&self) -> ErrorDistribution {
        let horizon = self.values.width() / self.columns;
        let rmse = Samples::from_fn(horizon, self.columns, |step, column| {
            let residuals = self.values.column(step * self.columns + column);
            root_mean_square(residuals.filter(|residual| !residual.is_nan()))
        });
        let mut quantiles = Samples::from_fn(self.columns, QUANTILES + 1, |_, _| 0.0);
        for (column, row) in quantiles.rows_mut().enumerate() {
            let size = |(step, residual)| f64::abs(residual) / rmse.row(step)[column].max(1e-300);
            let mut sizes: Vec<_> = self.column(column).map(size).collect();
            sizes.sort_by(f64::total_cmp);
            for (rank, quantile) in row.iter_mut().enumerate() {
                *quantile = sizes[(rank * sizes.len() / QUANTILES).min(sizes.len() - 1)];
            }
        }
        let span = self.origins[self.origins.len() - 1] + 1 - self.origins[0];
        ErrorDistribution { rmse, quantiles, span }
    }

    /// One column's residuals, each after its step from 0.
    fn column(&self, column: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        (self.values.rows())
            .flat_map(move |row| row.iter().copied().skip(column).step_by(self.columns).enumerate())
            .filter(|(_, residual)| !residual.is_nan())
    }
}

impl ErrorDistribution {
    pub(super) fn horizon(&self) -> usize {
        self.rmse.len()
    }

    pub(super) fn has_columns(&self, columns: usize) -> bool {
        self.rmse.width() == columns && self.quantiles.shape() == [columns, QUANTILES + 1]
    }

    /// Half the width of the interval that holds this share of the values, for each step and column.
    ///
    /// Forecasts of many steps overlap, so the origins are worth fewer independent ones. The interval
    /// widens for that as Student's t does over the normal distribution.
    pub(super) fn half_widths(&self, share: f64) -> Result<Samples> {
        check_range("the interval's share", share, [0.5, 0.995])?;
        let (tail, rank) = (share.midpoint(1.0), (share * QUANTILES as f64).ceil() as usize);
        let inflation = |step: usize| {
            let freedom = self.span.saturating_sub(step) as f64 / (2.0 + step as f64 / 2.0);
            StudentsT::new(0.0, 1.0, freedom.clamp(2.0, 1000.0))
                .map_or(1.0, |t| t.inverse_cdf(tail) / Normal::standard().inverse_cdf(tail))
        };
        let inflations: Vec<_> = (0..self.horizon()).map(inflation).collect();
        Ok(Samples::from_fn(self.horizon(), self.rmse.width(), |step, column| {
            self.rmse.row(step)[column] * self.quantiles.row(column)[rank] * inflations[step]
        }))
    }
}
