//! Continues a series, backtests the choice of forecaster, and resumes or explains a saved one.
//!
//! ```
//! use fcm_data::{Frame, Values};
//! use fcm_tasks::forecast::{ForecastRequest, SavedForecaster};
//! use fcm_tasks::{Context, Registry};
//!
//! let sales = (0..40).map(|week| [3.0, 8.0, 4.0, 6.0][week % 4]).collect();
//! let frame = Frame::new([("Sales", Values::Numbers(sales))])?;
//! let (model, season) = (Some("seasonal-naive".into()), Some(4));
//! let request = ForecastRequest { horizon: Some(2), model, season, ..Default::default() };
//! let forecast = request.run_on_frame(&frame, &mut Context::default())?;
//! assert_eq!(forecast.columns[0].forecast, [3.0, 8.0]);
//!
//! let registry = Registry::built_in();
//! let bytes = forecast.forecaster.to_bytes(&registry)?;
//! assert_eq!(SavedForecaster::from_bytes(bytes, &registry)?.name(), "seasonal-naive");
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod backtest;
mod influences;
mod result;
mod saved;
mod version_1;

pub use backtest::{BacktestReport, ColumnBacktest, ForecasterScore};
use fcm_core::Map;
use fcm_data::Frame;
use fcm_data::observer::report;
use fcm_data::params::Params;
use fcm_data::series::{History, HistoryHints, history};
use fcm_ml::forecast::{
    AnyForecaster, FittedForecaster, MAX_STEPS, Plan, PriorWeights, backtest_watched,
};
pub use influences::{LagInfluences, SLOPE_MEANING};
pub use result::{ColumnForecast, Forecast};
pub use saved::{KIND, SavedForecaster};
use serde::{Deserialize, Serialize};

use crate::registry::Kind;
use crate::{About, Context, Misuse, Registry, Result};

/// What to forecast, and what to choose among. Notes and errors call the input `series`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForecastRequest {
    /// How many rows ahead. By default 1, or a resumed forecaster's own.
    pub horizon: Option<usize>,
    /// The percentage of values that the intervals should hold, from 50 to 99.5.
    pub interval: f64,
    /// A forecaster of the registry. By default the quick ones of [`Plan::new`] compete.
    pub model: Option<String>,
    /// Settings that validation leaves alone. Without a model, each goes to the competitors that have it.
    pub params: Params,
    /// The look-back of an LSTCN, or the order of the others. By default several are tried.
    pub look_back: Option<usize>,
    /// The rows in a season. By default that of the dates, or else a period in the values.
    pub season: Option<usize>,
    /// For a forecaster that takes one.
    pub seed: Option<u64>,
    /// An expert's map of the columns, as the setting `prior`. The default model is then `lstcn`.
    pub prior: Option<Map>,
}

impl Default for ForecastRequest {
    fn default() -> Self {
        let (horizon, model, params, look_back, season, seed, prior) = Default::default();
        Self { interval: 90.0, horizon, model, params, look_back, season, seed, prior }
    }
}

impl ForecastRequest {
    /// Chooses and fits a forecaster, and continues the series.
    ///
    /// # Errors
    /// A [`Misuse`] for an unknown model or setting. Also if the series is too short, or on cancelling.
    pub fn run(&self, series: &History, context: &mut Context<'_>) -> Result<Forecast> {
        let plan = self.plan(series, context)?;
        let fitted = FittedForecaster::fit_watched(&series.values, &plan, context.watch());
        let (names, learned) = (series.names.clone(), series.learned.clone());
        let saved = SavedForecaster { names, learned, fitted: fitted.about("series")? };
        Forecast::new(saved, series, self.interval, context)
    }

    /// As [`run`](Self::run), for every column of numbers. [`history`] reads a frame with other choices.
    ///
    /// # Errors
    /// Also if the frame is not one series in equal steps.
    pub fn run_on_frame(&self, frame: &Frame, context: &mut Context<'_>) -> Result<Forecast> {
        self.run(&history(frame, &HistoryHints::default()).about("series")?, context)
    }

    /// Chooses on the first three quarters of the rows, and scores the rest beside the baselines.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn backtest(&self, series: &History, context: &mut Context<'_>) -> Result<BacktestReport> {
        let plan = self.plan(series, context)?;
        let scores =
            backtest_watched(&series.values, &plan, self.interval / 100.0, context.watch());
        Ok(BacktestReport::new(&scores.about("series")?, series, self.interval))
    }

    /// Learns the rows that were read by [`SavedForecaster::hints`], and forecasts from there. Of the
    /// request, only the interval has a say.
    ///
    /// # Errors
    /// If another horizon is asked for, or the rows do not suit the forecaster.
    pub fn resume(
        &self,
        mut saved: SavedForecaster,
        series: &History,
        context: &mut Context<'_>,
    ) -> Result<Forecast> {
        context.notes_about("series", series.notes.clone());
        report(context.watch(), 0.0)?;
        let horizon = saved.fitted.horizon();
        if self.horizon.is_some_and(|asked| asked != horizon) {
            return Err(Misuse::OtherHorizon(horizon).into());
        } else if !series.values.is_empty() {
            saved.fitted.update(&series.values).about("series")?;
        }
        saved.learned = series.learned.clone();
        Forecast::new(saved, series, self.interval, context)
    }

    fn plan(&self, series: &History, context: &mut Context<'_>) -> Result<Plan> {
        context.notes_about("series", series.notes.clone());
        let (mut plan, mut params) = (Plan::new(self.horizon.unwrap_or(1)), self.params.clone());
        for (name, rows) in [("look_back", self.look_back), ("season", self.season)] {
            if let Some(rows) = rows.filter(|rows| !(1..=MAX_STEPS).contains(rows)) {
                return Err(Misuse::RowsOutOfRange(rows)).about(name);
            }
        }
        let also_given =
            [("look_back", self.look_back), ("order", self.look_back), ("season", self.season)];
        for (name, _) in also_given.into_iter().filter(|(_, rows)| rows.is_some()) {
            if params.keys().any(|key| key.trim().replace('-', "_").eq_ignore_ascii_case(name)) {
                return Err(Misuse::RepeatedParam(name.into()).into());
            }
        }
        plan.look_back = self.look_back;
        plan.season = self.season.or(series.learned.timeline.step.season());
        if let Some(map) = &self.prior {
            let weights = PriorWeights::from_map(map, &series.names).about("prior")?;
            if params.insert("prior".into(), serde_json::json!(weights)).is_some() {
                return Err(Misuse::RepeatedParam("prior".into()).into());
            }
        }
        let registry = context.registry();
        plan.forecasters = match self.model.as_deref().or(self.prior.as_ref().map(|_| "lstcn")) {
            Some(name) => {
                let params = registry.find(Kind::Forecast, name)?.seeded(&params, self.seed);
                vec![registry.forecaster(name, &params)?]
            }
            None => with_params(&plan.forecasters, &params, registry)?,
        };
        Ok(plan)
    }
}

/// Gives each competitor those of the settings that it has.
fn with_params(
    competitors: &[AnyForecaster],
    params: &Params,
    registry: &Registry,
) -> Result<Vec<AnyForecaster>> {
    let (mut configured, mut unused) = (Vec::new(), params.clone());
    for competitor in competitors {
        let (listing, mut taken) =
            (registry.find(Kind::Forecast, competitor.name())?, params.clone());
        taken.retain(|name, _| listing.param(name).is_some());
        unused.retain(|name, _| !taken.contains_key(name));
        configured.push(registry.forecaster(listing.name(), &taken)?);
    }
    unused
        .keys()
        .next()
        .map_or(Ok(configured), |name| Err(Misuse::NoCompetitorHas(name.clone()).into()))
}
