use std::ops::ControlFlow;

use fcm_data::{Result, Samples};

use super::Forecaster;
use super::choice::{Family, Plan, Watch, find_season};
use super::rolling::Misses;
use crate::support::{check_range, refused};

/// How forecasts from past origins fared. Every choice was made on the rows before the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Backtest {
    /// The origins, each as its number of known rows.
    pub origins: Vec<usize>,
    /// The chosen forecaster, and then the last value, the seasonal naive one if there is a season, and
    /// linear autoregression. Each has `[RMSE, MAE]` for each column, over all steps.
    pub scores: Vec<(Forecaster, Vec<[f64; 2]>)>,
    /// For each column, the share of its values that the chosen one's intervals held.
    pub coverage: Vec<f64>,
}

/// Holds out the last quarter of the rows, and at least a horizon. It forecasts from up to 450 origins
/// there, and fits each forecaster three times along the way. `share` is that of the intervals.
pub fn backtest(series: &Samples, plan: &Plan, share: f64, watch: Watch<'_>) -> Result<Backtest> {
    check_range("the interval's share", share, [0.5, 0.995])?;
    let first = series.len().saturating_sub((series.len() / 4).max(plan.horizon));
    if first < plan.least_rows() {
        let (horizon, rows) = (plan.horizon, series.len());
        let needed = plan.least_rows().saturating_add(horizon.max(plan.least_rows() / 3));
        return Err(refused(format!(
            "the series is too short: a backtest at a horizon of {horizon} needs {needed} rows, and there are {rows}"
        )));
    }
    let known = Samples::from_view(series.view().subrows(0, first));
    let chosen = plan.choose(&known, &mut |done| watch(0.8 * done))?;
    let season = plan.season.or_else(|| find_season(&known)).filter(|&own| 1 < own && own <= first);
    let linear = Plan { family: Some(Family::Linear), season, ..Plan::new(plan.horizon) };
    let linear = linear.choose(&known, &mut |_| ControlFlow::Continue(()))?.forecaster;

    let (widths, misses) = (
        chosen.misses.spread().half_widths(share),
        Misses::of(&chosen.forecaster, series, first, plan.horizon)?,
    );
    let mean = |all: &mut dyn Iterator<Item = f64>| {
        all.fold([0.0; 2], |[sum, count], own| [sum + own, count + 1.0])
            .into_iter()
            .reduce(|a, b| a / b)
    };
    let held = |column: usize| {
        mean(
            &mut misses
                .column(column)
                .map(|(step, own)| f64::from(own.abs() <= widths.row(step)[column])),
        )
    };
    let score = |own: &Misses| {
        let sizes = (0..series.width())
            .filter_map(|column| mean(&mut own.column(column).map(|own| own.1.abs())));
        own.rmse().into_iter().zip(sizes).map(<[f64; 2]>::from).collect()
    };
    let mut scores = vec![(chosen.forecaster, score(&misses))];
    for baseline in [1].into_iter().chain(season).map(Forecaster::Naive).chain([linear]) {
        let own = score(&Misses::of(&baseline, series, first, plan.horizon)?);
        scores.push((baseline, own));
    }
    Ok(Backtest {
        coverage: (0..series.width()).filter_map(held).collect(),
        origins: misses.origins,
        scores,
    })
}
