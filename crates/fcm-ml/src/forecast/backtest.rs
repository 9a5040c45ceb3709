use fcm_data::observer::{Watch, part, report, unwatched};
use fcm_data::{Result, Samples};

use super::choice::check_length;
use super::rolling::Residuals;
use super::{AnyForecaster, Autoregression, LastValue, Past, Plan, SeasonalNaive, find_season};

/// How forecasts from past origins fared. Every choice was made on the rows before the first.
#[derive(Clone, Debug)]
pub struct Backtest {
    /// The origins, each as its number of known rows.
    pub origins: Vec<usize>,
    /// The chosen forecaster.
    pub chosen: BacktestScores,
    /// The last value, the seasonal naive forecast if there is a season, and linear autoregression.
    pub baselines: Vec<BacktestScores>,
    /// For each column, the share of its values that the chosen one's intervals held.
    pub coverage: Vec<f64>,
}

/// One forecaster's errors.
#[derive(Clone, Debug)]
pub struct BacktestScores {
    /// Its name and settings.
    pub forecaster: AnyForecaster,
    /// Over all origins and steps.
    pub by_column: Vec<ColumnErrors>,
}

/// The errors in one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnErrors {
    /// The root mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
}

/// Holds out the last quarter of the rows, and at least a horizon. It forecasts from up to 450 origins
/// there, and fits each forecaster three times along the way. `share` is that of the intervals.
///
/// # Errors
/// If the series is too short, the share is not from 0.5 to 0.995, or no candidate can be fitted.
pub fn backtest(series: &Samples, plan: &Plan, share: f64) -> Result<Backtest> {
    backtest_watched(series, plan, share, unwatched())
}

/// As [`backtest`], with an observer.
///
/// # Errors
/// Also if it is cancelled.
pub fn backtest_watched(
    series: &Samples,
    plan: &Plan,
    share: f64,
    watch: Watch<'_>,
) -> Result<Backtest> {
    let (horizon, least) = (plan.horizon, plan.least_rows());
    let first = series.len().saturating_sub((series.len() / 4).max(horizon));
    if first < least {
        let needed = least.saturating_add(horizon.max(least / 3));
        check_length(format_args!("a backtest at a horizon of {horizon}"), needed, series.len())?;
    }
    let known = Past::of(series).window(first, first).to_samples();
    let choice = plan.choose(&known, &mut part(watch, 0.0..0.8))?;
    let half_widths = choice.residuals.distribution().half_widths(share)?;
    let season =
        plan.season.or_else(|| find_season(&known)).filter(|rows| (2..=first).contains(rows));
    let linear = Plan { season, ..Plan::only(Autoregression::named(), horizon) };
    let linear = linear.choose(&known, &mut part(watch, 0.8..0.9))?.winner;

    let test = |forecaster: &AnyForecaster| Residuals::of(forecaster, series, first, horizon);
    let seasonal = season.map(|season| SeasonalNaive { season }.named());
    let baselines = [Some(LastValue::named()), seasonal, Some(linear)].into_iter().flatten();
    let baselines = baselines.map(|baseline| Ok(scores(&test(&baseline)?, baseline)));
    let (residuals, baselines) = (test(&choice.winner)?, baselines.collect::<Result<_>>()?);
    report(watch, 1.0)?;
    Ok(Backtest {
        coverage: residuals.coverage(&half_widths),
        chosen: scores(&residuals, choice.winner),
        baselines,
        origins: residuals.origins,
    })
}

fn scores(residuals: &Residuals, forecaster: AnyForecaster) -> BacktestScores {
    let errors = residuals.rmse().into_iter().zip(residuals.mae());
    let by_column = errors.map(|(rmse, mae)| ColumnErrors { rmse, mae }).collect();
    BacktestScores { forecaster, by_column }
}
