//! Forecasts of a series whose rows are equal steps, oldest first.
//!
//! Nothing here looks ahead: a forecast from an *origin*, which is a number of known rows, reads only
//! those rows, and a model is scaled, decomposed and tuned on the rows that it is fitted to.
//!
//! ```
//! use fcm_ml::Samples;
//! use fcm_ml::forecast::{Outlook, Plan};
//!
//! let wave = |row: usize| 0.1 * row as f64 + (row as f64 / 2.0).sin();
//! let series = Samples::from_fn(200, 1, |row, _| wave(row));
//! let outlook = Outlook::fit(&series, &Plan::new(12), &mut |_| std::ops::ControlFlow::Continue(()))?;
//! assert!((outlook.forecast().row(11)[0] - wave(211)).abs() < 0.01);
//! # Ok::<(), fcm_ml::Error>(())
//! ```

mod backtest;
mod baselines;
mod choice;
mod hfcm;
mod jumps;
mod lstcn;
mod outlook;
mod rolling;

use std::fmt;

pub use backtest::{Backtest, backtest};
pub use baselines::{Autoregression, AutoregressionModel};
pub use choice::{Family, Plan, find_season};
use fcm_data::numeric::Standard;
use fcm_data::{Error, Result, Samples};
pub use hfcm::{Concepts, Hfcm, HfcmModel, Randomised, RandomisedModel, Regression};
pub use lstcn::{Level, Lstcn, LstcnModel, Prior, Transfer};
pub use outlook::{Influence, Outlook};
use serde::{Deserialize, Serialize};

use crate::support::{check_range, check_size, refused};

/// The longest horizon and look-back.
pub const MAX_STEPS: usize = 10_000;

/// The settings of any forecaster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Forecaster {
    /// Repeats the last so many rows. With 1 it is the last value.
    Naive(usize),
    /// Linear, for each column alone.
    Autoregression(Autoregression),
    /// A long short-term cognitive network.
    Lstcn(Lstcn),
    /// A high-order map.
    Hfcm(Hfcm),
    /// Random high-order maps with a learned read-out.
    Randomised(Randomised),
}

/// Any fitted forecaster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the model that it is named after")]
pub enum Model {
    Naive { season: usize, columns: usize },
    Autoregression(AutoregressionModel),
    Lstcn(Box<LstcnModel>),
    Hfcm(HfcmModel),
    Randomised(RandomisedModel),
}

impl Forecaster {
    /// Fits to the first `rows` rows of a series. Only an LSTCN depends on the horizon.
    pub fn fit(&self, series: &Samples, rows: usize, horizon: usize) -> Result<Model> {
        check_range("the horizon", horizon as f64, [1.0, MAX_STEPS as f64])?;
        check_range("the look-back", self.look_back() as f64, [1.0, MAX_STEPS as f64])?;
        let (needed, width) = (self.least_rows(horizon), series.width());
        if rows < needed || rows > series.len() {
            let rows = rows.min(series.len());
            return Err(refused(format!(
                "{self} needs {needed} rows to learn from, and has {rows}"
            )));
        }
        let past = Past { values: &series.values()[..rows * width], width };
        if !past.values.iter().all(|own| own.abs() < 1e150) {
            return Err(Error::Numerical);
        }
        Ok(match self {
            Self::Naive(season) => Model::Naive { season: *season, columns: width },
            Self::Autoregression(own) => Model::Autoregression(own.fit(past)?),
            Self::Lstcn(own) => Model::Lstcn(own.fit(past, horizon)?.into()),
            Self::Hfcm(own) => Model::Hfcm(own.fit(past)?),
            Self::Randomised(own) => Model::Randomised(own.fit(past)?),
        })
    }

    /// How many rows a forecast reads.
    pub fn look_back(&self) -> usize {
        match self {
            Self::Naive(season) => *season,
            Self::Autoregression(own) => own.look_back(),
            Self::Lstcn(own) => own.look_back,
            Self::Hfcm(own) => own.look_back(),
            Self::Randomised(own) => own.order,
        }
    }

    /// The fewest rows that it can be fitted to.
    pub fn least_rows(&self, horizon: usize) -> usize {
        self.look_back().saturating_add(match self {
            Self::Naive(_) => 0,
            Self::Lstcn(own) => horizon.saturating_add(own.least_windows() - 1),
            _ => 2,
        })
    }

    /// Its kind, in lower case with hyphens.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Naive(1) => "last-value",
            Self::Naive(_) => "seasonal-naive",
            Self::Autoregression(_) => "linear",
            Self::Lstcn(_) => "lstcn",
            Self::Hfcm(own) => own.concepts.name(),
            Self::Randomised(_) => "r-hfcm",
        }
    }
}

impl fmt::Display for Forecaster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from_last = |is_so: bool| if is_so { ", from the last value" } else { "" };
        f.write_str(self.name())?;
        match self {
            Self::Naive(1) => Ok(()),
            Self::Naive(season) => write!(f, " (season {season})"),
            Self::Autoregression(own) => write!(
                f,
                " (order {}{})",
                own.order,
                if own.differences { ", on differences" } else { "" }
            ),
            Self::Lstcn(own) => {
                let joint = if own.shares_weights { "" } else { ", columns together" };
                write!(
                    f,
                    " (look-back {}{}{joint})",
                    own.look_back,
                    from_last(own.level == Level::Last)
                )
            }
            Self::Hfcm(own) => write!(
                f,
                " (order {}, look-back {}{})",
                own.order,
                own.look_back(),
                from_last(own.removes_level)
            ),
            Self::Randomised(own) => {
                write!(f, " (order {}{})", own.order, from_last(own.removes_level))
            }
        }
    }
}

impl Model {
    /// Its `[columns, look-back, longest horizon]`. `None` if its parts do not fit each other.
    pub fn shape(&self) -> Option<[usize; 3]> {
        let stepwise = |shape: [usize; 2]| [shape[0], shape[1], MAX_STEPS];
        let shape = match self {
            Self::Naive { season, columns } => stepwise([*columns, *season]),
            Self::Autoregression(own) => stepwise(own.shape()?),
            Self::Lstcn(own) => own.shape()?,
            Self::Hfcm(own) => stepwise(own.shape()?),
            Self::Randomised(own) => stepwise(own.shape()?),
        };
        (shape[0] > 0 && shape[1..].iter().all(|own| (1..=MAX_STEPS).contains(own)))
            .then_some(shape)
    }

    /// For each origin, a row with the next `steps` rows end to end.
    pub fn forecast(&self, series: &Samples, origins: &[usize], steps: usize) -> Result<Samples> {
        let [columns, look_back, longest] = self.shape().ok_or(Error::Damaged)?;
        check_range("the horizon", steps as f64, [1.0, longest as f64])?;
        check_size("forecast values", origins.len().saturating_mul(steps * columns), 200_000_000)?;
        if series.width() != columns {
            return Err(Error::Shape { what: "columns", expected: columns, found: series.width() });
        } else if let Some(origin) =
            origins.iter().find(|own| !(look_back..=series.len()).contains(own))
        {
            return Err(refused(format!(
                "the model reads the last {look_back} rows, and has {}",
                series.len().min(*origin)
            )));
        }
        let past = Past { values: series.values(), width: columns };
        let stepwise = |next: &(dyn Fn(Past<'_>, &mut [f64]) + Sync)| {
            past.step_by_step(origins, [look_back, steps], next)
        };
        Ok(match self {
            Self::Naive { .. } => {
                stepwise(&|window, next| next.copy_from_slice(&window.values[..columns]))
            }
            Self::Autoregression(own) => stepwise(&|window, next| own.next(window, next)),
            Self::Lstcn(own) => own.forecast(past, origins, steps),
            Self::Hfcm(own) => stepwise(&|window, next| own.next(window, next)),
            Self::Randomised(own) => stepwise(&|window, next| own.next(window, next)),
        })
    }
}

/// Some rows of a series.
#[derive(Clone, Copy)]
struct Past<'a> {
    values: &'a [f64],
    width: usize,
}

impl<'a> Past<'a> {
    fn rows(self) -> usize {
        self.values.len() / self.width
    }

    fn at(self, row: usize, column: usize) -> f64 {
        self.values[row * self.width + column]
    }

    fn last(self, column: usize) -> f64 {
        self.at(self.rows() - 1, column)
    }

    fn column(self, column: usize) -> impl DoubleEndedIterator<Item = f64> + Clone + 'a {
        self.values.chunks_exact(self.width).map(move |row| row[column])
    }

    /// The `rows` rows before `origin`.
    fn window(self, origin: usize, rows: usize) -> Self {
        Self { values: &self.values[(origin - rows) * self.width..origin * self.width], ..self }
    }

    /// Each column's `[mean, standard deviation]`. A constant one's deviation is its size, or 1.
    fn moments(self) -> Vec<[f64; 2]> {
        let standards = (0..self.width).map(|at| Standard::of(self.column(at)));
        standards.map(|standard| [standard.mean, standard.deviation]).collect()
    }

    /// Forecasts one row at a time, and reads each back as if it had been observed.
    fn step_by_step(
        self,
        origins: &[usize],
        [look_back, steps]: [usize; 2],
        next: &(dyn Fn(Past<'_>, &mut [f64]) + Sync),
    ) -> Samples {
        use rayon::prelude::*;
        let mut all = Samples::from_fn(origins.len(), steps * self.width, |_, _| 0.0);
        all.values_mut().par_chunks_mut(steps * self.width).zip(origins).with_min_len(8).for_each(
            |(forecast, &origin)| {
                let mut rows = self.window(origin, look_back).values.to_vec();
                for (step, row) in forecast.chunks_mut(self.width).enumerate() {
                    next(Past { values: &rows[step * self.width..], width: self.width }, row);
                    // An unstable recursion must lose in validation, and not overflow.
                    row.iter_mut()
                        .for_each(|own| *own = if own.abs() < 1e150 { *own } else { 1e150 });
                    rows.extend_from_slice(row);
                }
            },
        );
        all
    }
}
