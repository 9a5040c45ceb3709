use fcm_data::numeric::Errors;
use fcm_data::observer::{Watch, part, report, unwatched};
use fcm_data::{Result, Samples, spread_indices};
use rayon::prelude::*;

use super::plan::check_length;
use super::rolling::{FITS, MOST_ORIGINS};
use super::screen::Screen;
use super::{
    AnyForecaster, Autoregression, FittedForecaster, LastValue, Observed, Outliers, Past, Plan,
    Prediction, SeasonalNaive,
};

/// There are fewer origins where they would forecast more values than these, but no fewer than 30.
const MOST_VALUES: usize = 15_000;

/// How forecasts from past origins fared. Every choice was made on the rows before the first.
#[derive(Clone, Debug)]
pub struct Backtest {
    /// The origins, each as its number of known rows.
    pub origins: Vec<usize>,
    /// The blend, or the one forecaster, that was chosen.
    pub chosen: BacktestScores,
    /// The last value, the seasonal naive forecast if there is a season, and linear autoregression.
    pub baselines: Vec<BacktestScores>,
    /// For each column, the share of its values that the chosen one's intervals held.
    pub coverage: Vec<f64>,
}

/// One forecaster's errors.
#[derive(Clone, Debug)]
pub struct BacktestScores {
    /// The names and settings of those that have a share in it.
    pub forecasters: Vec<AnyForecaster>,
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
/// there, and brings each forecaster up to date three times along the way. Every value that was observed is
/// scored as it is. `share` is that of the intervals.
///
/// # Errors
/// If the series is too short, the share is not from 0.5 to 0.995, or no candidate can be fitted.
pub fn backtest<'a>(series: impl Into<Observed<'a>>, plan: &Plan, share: f64) -> Result<Backtest> {
    backtest_watched(series.into(), plan, share, unwatched())
}

/// As [`backtest`], with an observer.
///
/// # Errors
/// Also if it is cancelled.
pub fn backtest_watched(
    series: Observed<'_>,
    plan: &Plan,
    share: f64,
    watch: Watch<'_>,
) -> Result<Backtest> {
    let (horizon, least, rows) = (plan.horizon, plan.least_rows(), series.values.len());
    let first = plan.rows_before_backtest(rows);
    if first < least {
        let needed = least.saturating_add(horizon.max(least / 3));
        check_length(format_args!("a backtest at a horizon of {horizon}"), needed, rows)?;
    }
    let most = (MOST_VALUES / (horizon * series.values.width()).max(1)).clamp(30, MOST_ORIGINS);
    let origins =
        spread_indices(rows - first, most).into_iter().map(|offset| first + offset).collect();
    let test = Test { series, origins, share };
    let (chosen, coverage) = test.run(plan, &mut part(watch, 0.0..0.85))?;

    let season = Screen::of(plan, &Test::rows(series.values, 0, first))
        .season
        .filter(|&season| season + horizon <= first);
    let seasonal = season.map(|season| SeasonalNaive { season }.named().fixing_all());
    let baselines =
        [Some(LastValue::named()), seasonal, Some(Autoregression::named())].into_iter().flatten();
    // Baselines are as plain as their names: they know no inputs, and take every value as it is.
    let (plain, watch) =
        (Test { series: series.values.into(), ..test }, &mut part(watch, 0.85..1.0));
    let baseline = |baseline| {
        let plan =
            Plan { season: plan.season, outliers: Outliers::Keep, ..Plan::only(baseline, horizon) };
        Ok(plain.run(&plan, &mut part(watch, 0.0..0.0))?.0)
    };
    let baselines = baselines.map(baseline).collect::<Result<_>>()?;
    report(watch, 1.0)?;
    Ok(Backtest { origins: plain.origins, chosen, baselines, coverage })
}

impl Plan {
    /// How many of a series' rows come before the first origin of a [`backtest`].
    pub fn rows_before_backtest(&self, rows: usize) -> usize {
        rows.saturating_sub((rows / 4).max(self.horizon))
    }
}

struct Test<'a> {
    series: Observed<'a>,
    origins: Vec<usize>,
    share: f64,
}

impl Test<'_> {
    /// The plan's scores, and its intervals' coverage of each column.
    fn run(&self, plan: &Plan, watch: Watch<'_>) -> Result<(BacktestScores, Vec<f64>)> {
        let (values, mut learned) = (self.series.values, self.origins[0]);
        let mut fitted = self.between(0, learned, 0, |rows| {
            FittedForecaster::fit_watched(rows, plan, &mut part(watch, 0.0..0.7))
        })?;
        let (mut errors, mut held) =
            (vec![Errors::default(); values.width()], vec![[0.0; 2]; values.width()]);
        for (done, block) in self.origins.chunks(self.origins.len().div_ceil(FITS)).enumerate() {
            if block[0] > learned {
                self.between(learned, block[0], 0, |rows| fitted.update(rows))?;
                learned = block[0];
            }
            let predict = |&origin: &usize| {
                self.between(learned, origin, plan.horizon, |rows| {
                    fitted.predict_after(rows, self.share)
                })
            };
            let predictions = block.par_iter().map(predict).collect::<Result<Vec<_>>>()?;
            for (Prediction { forecast, low, high }, origin) in predictions.iter().zip(block) {
                let truths =
                    values.values()[origin * values.width()..].iter().take(forecast.values().len());
                for (at, &truth) in truths.enumerate().filter(|(_, truth)| !truth.is_nan()) {
                    let column = at % values.width();
                    errors[column].add(truth, forecast.values()[at]);
                    held[column]
                        [usize::from((low.values()[at]..=high.values()[at]).contains(&truth))] +=
                        1.0;
                }
            }
            report(watch, 0.7 + 0.3 * (done + 1) as f64 / FITS as f64)?;
        }
        let scores = BacktestScores {
            forecasters: fitted.models().map(|model| model.forecaster().clone()).collect(),
            by_column: errors
                .iter()
                .map(|errors| ColumnErrors { rmse: errors.rmse(), mae: errors.mae() })
                .collect(),
        };
        Ok((scores, held.iter().map(|[outside, inside]| inside / (inside + outside)).collect()))
    }

    /// Works on some rows, with the known inputs of those and of so many more.
    fn between<T>(
        &self,
        first: usize,
        end: usize,
        ahead: usize,
        work: impl FnOnce(Observed<'_>) -> T,
    ) -> T {
        let known = self.series.known.map(|known| Self::rows(known, first, end + ahead));
        work(Observed {
            values: &Self::rows(self.series.values, first, end),
            known: known.as_ref(),
        })
    }

    /// Those past the end are missing.
    fn rows(all: &Samples, first: usize, end: usize) -> Samples {
        let past = Past::of(all);
        Samples::from_fn(end - first, all.width(), |row, at| {
            if first + row < all.len() { past.at(first + row, at) } else { f64::NAN }
        })
    }
}
