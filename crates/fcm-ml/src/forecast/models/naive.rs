//! Forecasts that repeat the past.

use fcm_data::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forecast::{AnyForecaster, ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};

/// Repeats the last row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LastValue {}

/// Repeats the last season.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SeasonalNaive {
    /// The rows in a season. Unless it is given, it is that of the series.
    #[schemars(range(min = 2, max = 10_000))]
    pub season: usize,
}

/// A fitted [`LastValue`] or [`SeasonalNaive`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NaiveModel {
    season: usize,
    columns: usize,
}

impl LastValue {
    pub(in crate::forecast) fn named() -> AnyForecaster {
        AnyForecaster::new("last-value", Self {})
    }
}

impl SeasonalNaive {
    pub(in crate::forecast) fn named(self) -> AnyForecaster {
        AnyForecaster::new("seasonal-naive", self)
    }

    /// Without a season it is the last value, and results say so.
    pub(in crate::forecast) fn simplify(candidate: AnyForecaster) -> AnyForecaster {
        let is_last_value = candidate.is::<Self>() && candidate.look_back() == 1;
        if is_last_value { LastValue::named() } else { candidate }
    }
}

impl Default for SeasonalNaive {
    fn default() -> Self {
        Self { season: 12 }
    }
}

impl Forecaster for LastValue {
    type Model = NaiveModel;

    fn look_back(&self) -> usize {
        1
    }

    fn learns_nothing(&self) -> bool {
        true
    }

    fn least_rows(&self, _horizon: usize) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<NaiveModel> {
        Ok(NaiveModel { season: 1, columns: past.width() })
    }
}

impl Forecaster for SeasonalNaive {
    type Model = NaiveModel;

    fn look_back(&self) -> usize {
        self.season
    }

    fn learns_nothing(&self) -> bool {
        true
    }

    fn least_rows(&self, _horizon: usize) -> usize {
        self.season
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<NaiveModel> {
        Ok(NaiveModel { season: self.season, columns: past.width() })
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        Vec::from_iter(space.season.or(space.is_alone.then_some(1)).map(|season| Self { season }))
    }

    fn details(&self) -> String {
        format!("season {}", self.season)
    }
}

impl ForecastModel for NaiveModel {
    fn shape(&self) -> Option<ForecastShape> {
        Some(ForecastShape::new(self.columns, self.season))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        next.copy_from_slice(&window.values[..self.columns]);
    }
}
