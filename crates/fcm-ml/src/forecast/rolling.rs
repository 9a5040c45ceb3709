//! Forecasts from past origins, each by a model that was fitted before it.

use fcm_data::numeric::root_mean_square;
use fcm_data::{Result, Samples, spread_indices};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::Forecaster;

/// How often the model is fitted afresh along the origins.
const FITS: usize = 3;
const MOST_ORIGINS: usize = 450;
const MOST_VALUES: usize = 1_000_000;
const QUANTILES: usize = 200;

/// What a forecaster missed by at some origins.
pub(super) struct Misses {
    pub(super) origins: Vec<usize>,
    /// For each origin, the next rows less their forecasts. It is NaN past the series' end.
    values: Samples,
    pub(super) columns: usize,
}

/// How far forecasts have missed, from which intervals come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spread {
    /// The root mean squared miss of each step and column.
    pub(super) typical: Samples,
    /// For each column, evenly spaced quantiles of the misses' sizes over the typical ones.
    quantiles: Samples,
    /// The rows that the origins spanned.
    span: usize,
}

impl Misses {
    /// From the origins `first` and later.
    pub(super) fn of(
        forecaster: &Forecaster,
        series: &Samples,
        first: usize,
        horizon: usize,
    ) -> Result<Self> {
        let (width, most) = (
            horizon * series.width(),
            MOST_ORIGINS.min(MOST_VALUES / (horizon * series.width())).max(30),
        );
        let origins: Vec<_> =
            spread_indices(series.len() - first, most).into_iter().map(|own| first + own).collect();
        let mut values = Vec::new();
        for block in origins.chunks(origins.len().div_ceil(FITS)) {
            let forecasts =
                forecaster.fit(series, block[0], horizon)?.forecast(series, block, horizon)?;
            for (forecast, origin) in forecasts.rows().zip(block) {
                let truth = series.values()[origin * series.width()..]
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(f64::NAN));
                values.extend(truth.zip(forecast).map(|(truth, own)| truth - own));
            }
        }
        Ok(Self {
            values: Samples::from_fn(origins.len(), width, |row, at| values[row * width + at]),
            origins,
            columns: series.width(),
        })
    }

    /// One column's misses, with the step of each from 0.
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.values
            .rows()
            .flat_map(move |row| row.iter().copied().skip(column).step_by(self.columns).enumerate())
            .filter(|own| !own.1.is_nan())
    }

    /// Each column's root mean squared miss.
    pub(super) fn rmse(&self) -> Vec<f64> {
        (0..self.columns)
            .map(|column| root_mean_square(self.column(column).map(|own| own.1)))
            .collect()
    }

    /// For each origin, the sum of its squared misses, each in its column's unit.
    pub(super) fn losses(&self, units: &[f64]) -> Vec<f64> {
        let loss = |row: &[f64]| {
            row.iter()
                .zip(units.iter().cycle())
                .filter(|own| !own.0.is_nan())
                .map(|(own, unit)| (own / unit).powi(2).min(1e100))
                .sum()
        };
        self.values.rows().map(loss).collect()
    }

    pub(super) fn spread(&self) -> Spread {
        let typical = |step: usize, column: usize| {
            root_mean_square(
                self.values.column(step * self.columns + column).filter(|own| !own.is_nan()),
            )
        };
        let typical = Samples::from_fn(self.values.width() / self.columns, self.columns, typical);
        let sizes = |column: usize| {
            let mut all: Vec<_> = self
                .column(column)
                .map(|(step, own)| own.abs() / typical.row(step)[column].max(1e-300))
                .collect();
            all.sort_by(f64::total_cmp);
            all
        };
        let sizes: Vec<_> = (0..self.columns).map(sizes).collect();
        let quantile = |column: usize, at: usize| {
            sizes[column][(at * sizes[column].len() / QUANTILES).min(sizes[column].len() - 1)]
        };
        let span = self.origins[self.origins.len() - 1] + 1 - self.origins[0];
        Spread { quantiles: Samples::from_fn(self.columns, QUANTILES + 1, quantile), typical, span }
    }
}

impl Spread {
    pub(super) fn fits(&self, [horizon, columns]: [usize; 2]) -> bool {
        [self.typical.shape(), self.quantiles.shape()]
            == [[horizon, columns], [columns, QUANTILES + 1]]
    }

    /// Half the width of the interval that holds this share of the values, for each step and column.
    ///
    /// Forecasts of many steps overlap, so the origins are worth fewer independent ones. The interval
    /// widens for that as Student's t does over the normal distribution.
    pub(super) fn half_widths(&self, share: f64) -> Samples {
        let (tail, place) = (share.midpoint(1.0), (share * QUANTILES as f64).ceil() as usize);
        let doubt = |step: usize| {
            let worth = (self.span.saturating_sub(step) as f64 / (2.0 + step as f64 / 2.0))
                .clamp(2.0, 1000.0);
            StudentsT::new(0.0, 1.0, worth)
                .map_or(1.0, |own| own.inverse_cdf(tail) / Normal::standard().inverse_cdf(tail))
        };
        let doubts: Vec<_> = (0..self.typical.len()).map(doubt).collect();
        let width = |step: usize, column: usize| {
            self.typical.row(step)[column] * self.quantiles.row(column)[place] * doubts[step]
        };
        Samples::from_fn(self.typical.len(), self.typical.width(), width)
    }
}
