//! Continues one series or many, backtests the choice of forecaster, and resumes or explains a saved one.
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
//! assert_eq!(forecast.series[0].columns[0].forecast, [3.0, 8.0]);
//!
//! let registry = Registry::built_in();
//! let bytes = forecast.forecaster.to_bytes(&registry)?;
//! assert_eq!(SavedForecaster::from_bytes(bytes, &registry)?.name(), "seasonal-naive");
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod backtest;
mod chart;
mod continued;
mod each_series;
mod influences;
mod plan;
mod result;
mod saved;
mod tables;
mod version_1;

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

pub use backtest::{BacktestReport, ColumnBacktest, ForecasterScore};
use continued::Continued;
pub use each_series::FailedSeries;
use each_series::each_series;
use fcm_core::Map;
use fcm_data::Frame;
use fcm_data::observer::{Watch, step};
use fcm_data::params::Params;
use fcm_data::series::{Histories, History, HistoryHints, histories};
use fcm_ml::forecast::{FittedForecaster, Observed, Outliers, Plan, backtest_watched};
pub use influences::{LagInfluences, SLOPE_MEANING};
use plan::Planner;
pub use result::{BLEND, ColumnForecast, Forecast, SeriesForecast, Share};
pub use saved::{KIND, SavedForecaster};
use serde::{Deserialize, Serialize};

use crate::{About, Context, ErrorKind, Misuse, NoteKind, Result};

/// What to forecast, and what to blend. Notes and errors call the input `series`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForecastRequest {
    /// How many rows ahead. By default 1, or a resumed forecaster's own.
    pub horizon: Option<usize>,
    /// The percentage of values that the intervals should hold, from 50 to 99.5.
    pub interval: f64,
    /// A forecaster of the registry. By default those of [`Plan::new`] are blended.
    pub model: Option<String>,
    /// Settings that validation leaves alone. Without a model, each goes to the members that have it.
    pub params: Params,
    /// The look-back of an LSTCN, or the order of the others. By default several are tried.
    pub look_back: Option<usize>,
    /// The rows in a season. By default that of the dates, or else a period in the values.
    pub season: Option<usize>,
    /// For a forecaster that takes one.
    pub seed: Option<u64>,
    /// An expert's map of the columns, as the setting `prior`. The default model is then `lstcn`.
    pub prior: Option<Map>,
    /// What becomes of values that are unlike all others.
    pub outliers: Outliers,
    /// Whether a column that was never negative may be forecast below 0.
    pub allow_negative: bool,
    /// Whether one LSTCN learns from all series, in place of one for each.
    pub share_lstcn: bool,
    /// Whether the result keeps what saving needs, as by default. For many series that is most of its memory.
    pub keep_forecaster: bool,
}

impl Default for ForecastRequest {
    fn default() -> Self {
        let (horizon, model, params, look_back, season, seed, prior) = Default::default();
        let (outliers, allow_negative, share_lstcn) = Default::default();
        Self {
            interval: 90.0,
            horizon,
            model,
            params,
            look_back,
            season,
            seed,
            prior,
            outliers,
            allow_negative,
            share_lstcn,
            keep_forecaster: true,
        }
    }
}

impl ForecastRequest {
    /// Chooses and fits a blend for each series, and continues it. Among several series, one that fails is
    /// [listed](Forecast::failed), and does not stop the others.
    ///
    /// # Errors
    /// A [`Misuse`] for an unknown model or setting. Also if every series fails, or on cancelling.
    pub fn run(&self, table: &Histories, context: &mut Context<'_>) -> Result<Forecast> {
        let mut planner = Planner::new(self, table, context.registry())?;
        planner.share(table, |_, rows| rows)?;
        let (horizon, mut forecast) =
            (planner.horizon(), Forecast::new(table, planner.horizon(), self.interval));
        let work =
            |series: usize, parts: &[History], notes: &mut Vec<NoteKind>, watch: Watch<'_>| {
                check_plans(table, parts, horizon)?;
                let fit = |(at, part): (usize, &History)| {
                    let observed = Observed { values: &part.values, known: part.known.as_ref() };
                    let plan = planner.plan(part)?;
                    of_part(
                        parts,
                        part,
                        FittedForecaster::fit_watched(
                            observed,
                            &plan,
                            &mut step(watch, at, parts.len()),
                        ),
                    )
                };
                let fitted = parts.iter().enumerate().map(fit).collect::<Result<Vec<_>>>()?;
                let result = Continued { table, series, parts, fitted: &fitted }.forecast(
                    horizon,
                    self.interval,
                    notes,
                )?;
                let kept = parts.iter().map(|part| part.learned.clone()).zip(fitted);
                Ok((result, kept.filter(|_| self.keep_forecaster).collect::<Vec<_>>()))
            };
        let failed = each_series(table, context, work, |(series, parts)| {
            forecast.push(series);
            parts
                .into_iter()
                .for_each(|(learned, fitted)| forecast.forecaster.push(learned, fitted));
        })?;
        Ok(Forecast { failed, ..forecast })
    }

    /// As [`run`](Self::run), for every column of numbers. [`histories`] reads a frame with other choices.
    ///
    /// # Errors
    /// Also if it is unclear what the frame's columns are.
    pub fn run_on_frame(&self, frame: &Frame, context: &mut Context<'_>) -> Result<Forecast> {
        self.run(&histories(frame, &HistoryHints::default()).about("series")?, context)
    }

    /// Chooses on the first three quarters of each series, and scores the rest beside the baselines.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn backtest(&self, table: &Histories, context: &mut Context<'_>) -> Result<BacktestReport> {
        let mut planner = Planner::new(self, table, context.registry())?;
        planner.share(table, Plan::rows_before_backtest)?;
        let work = |_, parts: &[History], _: &mut Vec<NoteKind>, watch: Watch<'_>| {
            check_plans(table, parts, planner.horizon())?;
            let mut columns = Vec::new();
            for (at, part) in parts.iter().enumerate() {
                let observed = Observed { values: &part.values, known: part.known.as_ref() };
                let plan = Plan { horizon: planner.horizon(), ..planner.plan(part)? };
                let scores = backtest_watched(
                    observed,
                    &plan,
                    self.interval / 100.0,
                    &mut step(watch, at, parts.len()),
                );
                columns.extend(ColumnBacktest::all(&of_part(parts, part, scores)?, part));
            }
            columns.sort_by_cached_key(|column| {
                table.names.iter().position(|name| *name == column.name)
            });
            Ok(columns)
        };
        let mut columns = Vec::new();
        let failed = each_series(table, context, work, |own| columns.extend(own))?;
        Ok(BacktestReport::new(table, columns, failed, self.interval))
    }

    /// Learns the rows that were read by [`SavedForecaster::hints`], and forecasts from there. Of the
    /// request, only the interval has a say. A series whose new rows cannot be used stays as it was saved.
    ///
    /// # Errors
    /// If another horizon is asked for, or the table was not read for this forecaster, or suits none of its series.
    pub fn resume(
        &self,
        saved: SavedForecaster,
        table: &Histories,
        context: &mut Context<'_>,
    ) -> Result<Forecast> {
        let SavedForecaster { learned, horizon, fitted } = saved;
        if self.horizon.is_some_and(|asked| asked != horizon) {
            return Err(Misuse::OtherHorizon(horizon).into());
        } else if learned.parts != table.learned.parts {
            return Err(Misuse::MustBe("read by the forecaster's hints")).about("series");
        }
        // Each part belongs to one series, so no two threads ever wait for one.
        let slots: Vec<_> =
            learned.parts.into_iter().zip(fitted).map(|part| Mutex::new(Some(part))).collect();
        let slot = |part: usize| slots[part].lock().unwrap_or_else(PoisonError::into_inner);
        let work = |series: usize, parts: &[History], notes: &mut Vec<NoteKind>, _: Watch<'_>| {
            let places = table.earlier_parts(series);
            let (mut learned, mut fitted): (Vec<_>, Vec<_>) =
                places.iter().filter_map(|&part| slot(part).take()).unzip();
            let updated = parts.iter().zip(&mut fitted).zip(&mut learned).try_for_each(
                |((part, fitted), learned)| {
                    let rows = Observed { values: &part.values, known: part.known.as_ref() };
                    if fitted.lacks_rows() {
                        fitted
                            .recall(rows, learned.timeline.steps_until(&part.learned.timeline))?;
                    } else if !part.values.is_empty() {
                        fitted.update(rows)?;
                    }
                    learned.clone_from(&part.learned);
                    Ok(())
                },
            );
            let result = updated.and_then(|()| {
                Continued { table, series, parts, fitted: &fitted }.forecast(
                    horizon,
                    self.interval,
                    notes,
                )
            });
            places
                .iter()
                .zip(learned.into_iter().zip(fitted))
                .for_each(|(&place, part)| *slot(place) = Some(part));
            result
        };
        let mut forecast = Forecast::new(table, horizon, self.interval);
        let failed = each_series(table, context, work, |series| forecast.push(series))?;
        (0..slots.len())
            .filter_map(|part| slot(part).take())
            .for_each(|(learned, fitted)| forecast.forecaster.push(learned, fitted));
        Ok(Forecast { failed, ..forecast })
    }
}

/// Where a series has several parts, an error names the column.
fn of_part<T>(parts: &[History], part: &History, result: fcm_data::Result<T>) -> Result<T> {
    result.map_err(|error| match (parts, error) {
        ([_], error) | (_, error @ fcm_data::Error::Cancelled) => error.into(),
        (_, error) => {
            ErrorKind::within(format!("column {:?}", part.learned.names[0]), error).into()
        }
    })
}

/// Refuses columns that go on after others have ended, if they look like plans: they reach just as far as
/// the forecast would, or have very few values.
fn check_plans(table: &Histories, parts: &[History], horizon: usize) -> Result<()> {
    let (late, early): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.steps_behind == 0);
    let has_few_values = |part: &&History| {
        (0..part.values.width()).all(|column| {
            let values: HashSet<_> = part
                .values
                .column(column)
                .filter(|value| !value.is_nan())
                .map(f64::to_bits)
                .collect();
            values.len() <= 3
        })
    };
    let is_unclear = |part: &&&History| {
        part.steps_behind > 1 && (part.steps_behind == horizon || late.iter().all(has_few_values))
    };
    match early.iter().filter(|_| table.may_have_plans).find(is_unclear).zip(late.first()) {
        Some((early, late)) => {
            let (steps, [early, late]) =
                (early.steps_behind, [early, late].map(|part| part.learned.names[0].clone()));
            Err(ErrorKind::UnclearPlans { early, late, steps }.into())
        }
        None => Ok(()),
    }
}
