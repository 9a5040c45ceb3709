//! Forecasts of a series whose rows are equal steps, oldest first. NaN stands for a missing value.
//!
//! Nothing here looks ahead: a forecast from an *origin*, which is a number of known rows, reads only
//! those rows, and a model is scaled, decomposed and tuned on the rows that it is fitted to.
//!
//! ```
//! use fcm_ml::Samples;
//! use fcm_ml::forecast::{FittedForecaster, Plan};
//!
//! let wave = |row: usize| 0.1 * row as f64 + (row as f64 / 2.0).sin();
//! let series = Samples::from_fn(200, 1, |row, _| wave(row));
//! let fitted = FittedForecaster::fit(&series, &Plan::new(12))?;
//! assert!((fitted.forecast()?.row(11)[0] - wave(211)).abs() < 0.01);
//! # Ok::<(), fcm_ml::Error>(())
//! ```

mod any;
mod backtest;
mod bounds;
mod choice;
mod fitted;
mod intervals;
mod known;
mod models;
mod past;
mod plan;
mod rolling;
mod screen;
mod season;
mod shares;
mod traits;

pub use any::{AnyForecastModel, AnyForecaster};
pub use backtest::{Backtest, BacktestScores, ColumnErrors, backtest, backtest_watched};
pub use fitted::{FittedForecaster, LagInfluence, Prediction, ValidationRmse};
pub use known::Observed;
pub use models::*;
pub use past::Past;
pub use plan::Plan;
pub use screen::{Oddity, Outliers};
pub use season::find_season;
pub use traits::{ForecastModel, ForecastShape, Forecaster, SearchSpace};

/// The longest horizon and look-back.
pub const MAX_STEPS: usize = 10_000;
/// The square of a larger value would overflow in a sum.
const MAX_VALUE: f64 = 1e150;

fn check_steps(what: &str, steps: usize) -> crate::Result<()> {
    crate::support::check_range(what, steps as f64, [1.0, MAX_STEPS as f64])
}
