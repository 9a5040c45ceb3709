//! What to forecast, and with which forecasters.

use std::sync::Arc;

use fcm_data::{Error, Result};

use super::{
    AnyForecaster, Autoregression, Intermittent, LastValue, Lstcn, Outliers, SeasonalNaive,
    SharedLstcn, Smoothing, Theta,
};

/// What to forecast, and what to blend.
#[derive(Clone, Debug)]
pub struct Plan {
    /// How many rows ahead.
    pub horizon: usize,
    /// Validation chooses the settings of each, and then its share. By default, all that are quick.
    pub forecasters: Vec<AnyForecaster>,
    /// A network that has learned from other series too. It takes the place of the series' own LSTCN.
    pub shared: Option<Arc<SharedLstcn>>,
    /// The look-back of an LSTCN, or the order of the others. By default several are tried.
    pub look_back: Option<usize>,
    /// The rows in a season. By default it is [found](super::find_season) in the values, which know no dates.
    pub season: Option<usize>,
    /// The rows in a longer season, such as the week of an hourly series.
    pub long_season: Option<usize>,
    /// What becomes of values that are unlike all others.
    pub outliers: Outliers,
    /// Whether a column that was never negative may be forecast below 0.
    pub allows_negative: bool,
}

impl Plan {
    /// A plan that leaves every choice to validation.
    pub fn new(horizon: usize) -> Self {
        let forecasters = vec![
            AnyForecaster::new("smoothing", Smoothing { season: 1 }),
            AnyForecaster::new("theta", Theta { season: 1 }),
            AnyForecaster::new("lstcn", Lstcn::default()),
            Autoregression::named(),
            AnyForecaster::new("intermittent", Intermittent::default()),
            SeasonalNaive::default().named(),
            LastValue::named(),
        ];
        let (shared, look_back, season, long_season, outliers) = Default::default();
        Self {
            horizon,
            forecasters,
            shared,
            look_back,
            season,
            long_season,
            outliers,
            allows_negative: false,
        }
    }

    /// A plan for one forecaster.
    pub fn only(forecaster: AnyForecaster, horizon: usize) -> Self {
        Self { forecasters: vec![forecaster], ..Self::new(horizon) }
    }

    /// The fewest rows on which a forecast of this horizon can be validated.
    pub fn least_rows(&self) -> usize {
        self.horizon.saturating_add(self.horizon.max(6))
    }
}

pub(super) fn check_length(
    what: std::fmt::Arguments<'_>,
    needed: usize,
    rows: usize,
) -> Result<()> {
    let message =
        || format!("the series is too short: {what} needs {needed} rows, and there are {rows}");
    if rows < needed { Err(Error::Unsupported(message())) } else { Ok(()) }
}
