//! A blend's next rows, with their intervals.

use fcm_data::{Error, Result, Samples};
use serde::{Deserialize, Serialize};

use super::{FittedForecaster, HiddenJump};
use crate::forecast::bounds::Bounds;
use crate::forecast::screen::{Fed, FreshJump};
use crate::forecast::shares::add_share;
use crate::forecast::{Observed, Past, check_steps};

/// The last rows are a surprise if their mean error is so many of its standard errors.
const SURPRISE: f64 = 3.0;
/// How many last rows are tried.
const LAST_ROWS: [usize; 5] = [1, 2, 3, 4, 7];

/// Forecasts and the ends of their intervals, each with a row for each step.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The expected values.
    pub forecast: Samples,
    /// The intervals' lower ends.
    pub low: Samples,
    /// Their upper ends.
    pub high: Samples,
}

/// How far a column's forecast would lie to either side, if its last rows were read otherwise: as a new
/// level where they were taken to pass, or the reverse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Doubt {
    below: f64,
    above: f64,
    /// The value that was expected of those rows. Where the forecast is higher, so is the doubt.
    level: f64,
    /// A further reading lies off by this share of how far the forecast is from that value.
    tilt: f64,
}

/// What a forecast starts from.
struct Origin<'a> {
    past: Past<'a>,
    bounds: &'a [Bounds],
    doubts: &'a [Doubt],
}

impl FittedForecaster {
    /// The next rows, up to its horizon.
    ///
    /// # Errors
    /// If it needs known inputs, or its forecast is not finite.
    pub fn forecast(&self) -> Result<Samples> {
        Ok(self.predict(self.horizon(), 0.5, None)?.forecast)
    }

    /// The next rows, with intervals that should hold this share of the values. Past its horizon those
    /// widen as a random walk's do. `known` has the inputs for those rows, if it was fitted with any.
    ///
    /// # Errors
    /// If the share is not from 0.5 to 0.995, known inputs are lacking, or the forecast is not finite.
    pub fn predict(&self, steps: usize, share: f64, known: Option<&Samples>) -> Result<Prediction> {
        self.check_rows()?;
        let (state, mut unseen) = (&self.state, vec![false; self.state.recent.values().len()]);
        state.effects.iter().try_for_each(|effects| effects.check_inputs(known, steps))?;
        state.unseen.iter().for_each(|&at| unseen[at] = true);
        let origin = Origin {
            past: Past { unseen: &unseen, ..Past::of(&state.recent) },
            bounds: &state.bounds,
            doubts: &state.doubts,
        };
        self.predict_from(&origin, steps, share, known.map(Past::of))
    }

    /// As [`predict`](Self::predict) up to its horizon, after further rows that it reads and does not learn.
    /// Their known inputs must go on for that horizon.
    ///
    /// # Errors
    /// Also if the rows have other columns.
    pub fn predict_after(&self, rows: Observed<'_>, share: f64) -> Result<Prediction> {
        self.check_rows()?;
        let (end, horizon) = (rows.values.len() + self.horizon(), self.horizon());
        self.state.effects.iter().try_for_each(|effects| effects.check_inputs(rows.known, end))?;
        let (fed, observed) = self.continued(rows, self.rows_read())?;
        let (bounds, doubts) =
            (self.state.bounds_with(&fed, rows.values), self.doubts(&fed, &observed)?);
        let known = rows
            .known
            .filter(|_| self.state.effects.is_some())
            .map(|known| Past::of(known).window(end, horizon));
        self.predict_from(
            &Origin { past: fed.past(), bounds: &bounds, doubts: &doubts },
            horizon,
            share,
            known,
        )
    }

    /// The columns whose last rows have two readings. Their intervals hold both.
    pub fn doubtful_columns(&self) -> impl Iterator<Item = usize> {
        let is_doubtful = |&column: &usize| {
            self.state.doubts.get(column).is_some_and(|doubt| doubt.below + doubt.above > 0.0)
                || self.state.jumps.get(column).is_some_and(|jump| jump.widening() > 0.0)
        };
        (0..self.columns()).filter(is_doubtful)
    }

    fn predict_from(
        &self,
        origin: &Origin<'_>,
        steps: usize,
        share: f64,
        known: Option<Past<'_>>,
    ) -> Result<Prediction> {
        check_steps("the horizon", steps)?;
        let (state, past) = (&self.state, origin.past);
        let (mut forecast, multiples) =
            (self.continuation(origin, steps)?, state.errors.multiples(share, steps)?);
        let floor = |rows: &mut Samples| {
            rows.values_mut()
                .iter_mut()
                .zip(origin.bounds.iter().cycle())
                .for_each(|(value, bounds)| *value = bounds.floored(*value));
        };
        // An interval keeps its width above a forecast that has stopped at 0.
        if state.effects.is_none() {
            floor(&mut forecast);
        }
        // A column whose last rows were not seen is forecast from further back.
        let lag =
            |column| (0..past.rows()).rev().take_while(|&row| !past.is_seen(row, column)).count();
        let lags: Vec<_> = (0..self.columns()).map(lag).collect();
        let end = |side: f64| {
            Samples::from_fn(steps, self.columns(), |step, column| {
                let value = forecast.row(step)[column];
                let doubt =
                    origin.doubts.get(column).map_or(0.0, |doubt| doubt.toward(side, value))
                        + state.jumps.get(column).map_or(0.0, |jump| jump.widening());
                let level = value + side * doubt;
                let rmse = state.errors.rmse(step + lags[column], column, level.max(value));
                level + side * multiples.row(step)[column] * rmse
            })
        };
        let mut all = [end(-1.0), end(1.0), forecast];
        for rows in &mut all {
            HiddenJump::add(&state.jumps, rows, 1.0);
            state
                .effects
                .iter()
                .zip(known)
                .for_each(|(effects, known)| effects.restore(rows, known));
            floor(rows);
            rows.values()
                .iter()
                .all(|value| value.is_finite())
                .then_some(())
                .ok_or(Error::Numerical)?;
        }
        let [low, high, forecast] = all;
        Ok(Prediction { forecast, low, high })
    }

    /// The next rows as the models see them. Those that reach no further read their forecasts back.
    fn continuation(&self, origin: &Origin<'_>, steps: usize) -> Result<Samples> {
        let (past, columns) = (origin.past.tail(self.rows_read()), self.columns());
        let (mut values, mut unseen) = (past.values.to_vec(), past.unseen.to_vec());
        let at_once = self.models().map(|model| model.shape.horizon).min().unwrap_or(1);
        for done in (0..steps).step_by(at_once) {
            unseen.resize(values.len(), false);
            let known = Past { values: &values, width: columns, unseen: &unseen };
            let next =
                self.blend(known, origin.bounds, &[known.rows()], at_once.min(steps - done))?;
            values.extend_from_slice(next.values());
        }
        Samples::new(columns, values.split_off(past.values.len()))
    }

    /// For each origin, a row with the next `steps` rows end to end.
    pub(super) fn blend(
        &self,
        past: Past<'_>,
        bounds: &[Bounds],
        origins: &[usize],
        steps: usize,
    ) -> Result<Samples> {
        let (mut blend, whole) = (Samples::zeros(origins.len(), steps * self.columns()), [1.0]);
        for (at, model) in self.models().enumerate() {
            let mut forecasts = model.forecast_from(past, origins, steps)?;
            forecasts.rows_mut().for_each(|forecast| Bounds::confine(bounds, forecast));
            add_share(
                &mut blend,
                &forecasts,
                self.state.shares.as_ref().map_or(&whole, |shares| shares.row(at)),
            );
        }
        Ok(blend)
    }

    /// Compares the last rows as they were `observed` with what was expected before them.
    pub(super) fn doubts(&self, fed: &Fed, observed: &Samples) -> Result<Vec<Doubt>> {
        let jumps = fed
            .fresh_jumps
            .iter()
            .enumerate()
            .map(|(column, jump)| Some(Doubt::after((*jump)?, fed.past().last(column))));
        // Intervals of format version 1 stay as they were.
        if self.state.shares.is_none() {
            return Ok(jumps.map(Option::unwrap_or_default).collect());
        }
        let past = fed.past().tail(self.rows_read());
        let look_back = self.models().map(|model| model.shape.look_back).max().unwrap_or(1);
        let most = observed.len().min(past.rows().saturating_sub(look_back));
        let mut bounds = self.state.bounds.clone();
        Bounds::widen(&mut bounds, past);
        // For each number of last rows that are left out, the forecast of those and of the next.
        let without = |rows: usize| {
            let origin =
                Origin { past: past.head(past.rows() - rows), bounds: &bounds, doubts: &[] };
            self.continuation(&origin, rows + 1)
        };
        let counts = LAST_ROWS.into_iter().filter(|&rows| rows <= most);
        let (now, earlier) = (
            without(0)?,
            counts.map(|rows| Ok((rows, without(rows)?))).collect::<Result<Vec<_>>>()?,
        );
        let doubt = |column: usize| {
            let surprises = earlier.iter().filter_map(|(rows, forecast)| {
                self.surprise(forecast, Past::of(observed).tail(*rows), column)
            });
            let Surprise { next, size, level, .. } =
                surprises.max_by(|a, b| a.score.total_cmp(&b.score))?;
            let followed = now.row(0)[column] - next;
            Some(Doubt {
                below: followed.max(followed - size).max(0.0),
                above: (-followed).max(size - followed).max(0.0),
                level,
                tilt: 0.0,
            })
        };
        Ok(jumps
            .enumerate()
            .map(|(column, jumped)| jumped.or_else(|| doubt(column)).unwrap_or_default())
            .collect())
    }

    /// How these rows missed their forecast, if they all did so to one side and by more than chance would.
    fn surprise(&self, forecast: &Samples, observed: Past<'_>, column: usize) -> Option<Surprise> {
        let pairs = observed
            .column(column)
            .zip(forecast.column(column))
            .enumerate()
            .filter(|(_, (value, _))| !value.is_nan());
        let misses: Vec<_> = pairs
            .map(|(step, (value, expected))| {
                [value - expected, expected, self.state.errors.rmse(step, column, expected)]
            })
            .collect();
        let [size, level, rmse] = [0, 1, 2]
            .map(|at| misses.iter().map(|miss| miss[at]).sum::<f64>() / misses.len() as f64);
        // Most of the first step's error is noise, which averages out.
        let (own, count) = (misses.first()?[2].min(rmse), misses.len() as f64);
        let rounding = 1e-6 * self.state.deviations[column];
        let score = size.abs()
            / (rmse.powi(2) - own.powi(2) * (1.0 - 1.0 / count) * 0.7).sqrt().max(rounding);
        let is_steady = misses.iter().all(|miss| miss[0] / size > 0.3);
        (is_steady && score > SURPRISE).then_some(Surprise {
            next: forecast.row(observed.rows())[column],
            size,
            level,
            score,
        })
    }
}

/// How the last rows missed what was expected before them.
struct Surprise {
    /// The forecast of the next row, without them.
    next: f64,
    /// Their mean error, and their mean forecast.
    size: f64,
    level: f64,
    /// That error in standard errors.
    score: f64,
}

impl Doubt {
    fn after(FreshJump { size, tilt }: FreshJump, level: f64) -> Self {
        Self { below: size.max(0.0), above: (-size).max(0.0), level, tilt }
    }

    fn toward(self, side: f64, forecast: f64) -> f64 {
        let growth = if self.level > 0.0 { (forecast / self.level).clamp(1.0, 4.0) } else { 1.0 };
        (growth * if side < 0.0 { self.below } else { self.above })
            .max(side * self.tilt * (forecast - self.level))
    }
}
