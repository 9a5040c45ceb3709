//! Forecasts from past origins, each by a model that was fitted before it.

use fcm_data::numeric::root_mean_square;
use fcm_data::{Result, Samples, spread_indices};

use super::bounds::Bounds;
use super::{AnyForecastModel, Past};

/// How often a model is fitted afresh along the origins.
pub(super) const FITS: usize = 3;
pub(super) const MOST_ORIGINS: usize = 450;
/// Origins overlap, so further ones add little once so many values are forecast.
const ENOUGH_VALUES: usize = 4000;
const LEAST_ORIGINS: usize = 18;
/// With fewer forecast values, a first look would drop good candidates by chance.
const LEAST_VALUES: usize = 190;

/// Where a series is forecast from, and what follows there.
pub(super) struct Origins<'a> {
    pub(super) series: Past<'a>,
    bounds: &'a [Bounds],
    pub(super) horizon: usize,
    pub(super) origins: Vec<usize>,
    /// For each origin, the next rows. It is NaN past the series' end, and where they were not seen.
    truths: Samples,
    fits: usize,
}

/// Validation takes the last 40% of the rows, and at least a horizon.
pub(super) fn first_origin(rows: usize, horizon: usize) -> usize {
    (rows * 3 / 5).min(rows.saturating_sub(horizon))
}

impl<'a> Origins<'a> {
    /// From the origin `first` on.
    pub(super) fn new(
        series: Past<'a>,
        bounds: &'a [Bounds],
        first: usize,
        horizon: usize,
    ) -> Self {
        let most = (ENOUGH_VALUES / (horizon * series.width())).clamp(LEAST_ORIGINS, MOST_ORIGINS);
        let origins =
            spread_indices(series.rows() - first, most).into_iter().map(|offset| first + offset);
        Self::at(series, bounds, origins.collect(), horizon, FITS)
    }

    /// A third of the origins with a single fit, which is enough to tell hopeless candidates.
    pub(super) fn for_first_look(&self) -> Self {
        let (all, least) = (self.origins.len(), LEAST_VALUES.div_ceil(self.truths.width()));
        let places = spread_indices(all, all.div_ceil(3).max(least).max(6));
        let origins = places.into_iter().map(|at| self.origins[at]);
        Self::at(self.series, self.bounds, origins.collect(), self.horizon, 1)
    }

    fn at(
        series: Past<'a>,
        bounds: &'a [Bounds],
        origins: Vec<usize>,
        horizon: usize,
        fits: usize,
    ) -> Self {
        let columns = series.width();
        let truths = Samples::from_fn(origins.len(), horizon * columns, |origin, at| {
            let (row, column) = (origins[origin] + at / columns, at % columns);
            if row < series.rows() && series.is_seen(row, column) {
                series.at(row, column)
            } else {
                f64::NAN
            }
        });
        Self { series, bounds, horizon, origins, truths, fits }
    }

    /// The forecasts from each origin, and the last model that gave some.
    pub(super) fn forecast(
        &self,
        fit: impl Fn(Past<'_>) -> Result<AnyForecastModel>,
    ) -> Result<(Samples, AnyForecastModel)> {
        let (mut all, mut last) = (Vec::new(), None);
        for block in self.origins.chunks(self.origins.len().div_ceil(self.fits)) {
            let model = last.insert(fit(self.series.head(block[0]))?);
            let mut forecasts = model.forecast_from(self.series, block, self.horizon)?;
            forecasts.rows_mut().for_each(|forecast| Bounds::confine(self.bounds, forecast));
            all.extend_from_slice(forecasts.values());
        }
        Ok((Samples::new(self.truths.width(), all)?, last.ok_or(fcm_data::Error::Empty("origin"))?))
    }

    /// One column's forecasts of values that were seen.
    pub(super) fn outcomes(
        &self,
        forecasts: &Samples,
        column: usize,
    ) -> impl Iterator<Item = Outcome> + Clone {
        let columns = self.series.width();
        let rows = self.truths.rows().zip(forecasts.rows()).enumerate();
        let outcomes = rows.flat_map(move |(origin, (truths, forecasts))| {
            (0..self.horizon).map(move |step| {
                let forecast = forecasts[step * columns + column];
                Outcome {
                    origin,
                    step,
                    forecast,
                    error: truths[step * columns + column] - forecast,
                }
            })
        });
        outcomes.filter(|outcome| !outcome.error.is_nan())
    }

    /// For each column.
    pub(super) fn rmse(&self, forecasts: &Samples) -> Vec<f64> {
        let rmse = |column| {
            root_mean_square(self.outcomes(forecasts, column).map(|outcome| outcome.error))
        };
        (0..self.series.width()).map(rmse).collect()
    }

    /// For each origin, the sum of its squared errors, each in its column's unit.
    pub(super) fn losses(&self, forecasts: &Samples, units: &[f64]) -> Vec<f64> {
        let mut losses = vec![0.0; self.origins.len()];
        for (column, unit) in units.iter().enumerate() {
            for Outcome { origin, error, .. } in self.outcomes(forecasts, column) {
                losses[origin] += (error / unit).powi(2).min(1e100);
            }
        }
        losses
    }

    /// The rows from the first origin to the end.
    pub(super) fn span(&self) -> usize {
        self.series.rows() - self.origins[0]
    }
}

/// One forecast value.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// Its place among the origins.
    pub(super) origin: usize,
    /// From 0.
    pub(super) step: usize,
    pub(super) forecast: f64,
    /// The true value less the forecast.
    pub(super) error: f64,
}
