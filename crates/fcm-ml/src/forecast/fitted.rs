use fcm_data::observer::{Watch, unwatched};
use fcm_data::{Error, Result, Samples};
use serde::{Deserialize, Serialize};

use super::jumps::JumpFilter;
use super::rolling::ErrorDistribution;
use super::{AnyForecastModel, AnyForecaster, ForecastShape, MAX_VALUE, Past, Plan};

/// A model that cannot learn incrementally keeps its last rows, up to this many values, to be refitted.
const KEPT_VALUES: usize = 100_000;
/// The step of a central difference, in standard deviations.
const NUDGE: f64 = 1e-3;

/// A chosen and fitted forecaster with its recent rows and its past errors: all that the next forecast
/// needs. It is saved [with its model in another form](Self::with_model), as `fcm-tasks` does.
#[derive(Debug, Serialize, Deserialize)]
pub struct FittedForecaster<M = AnyForecastModel> {
    model: M,
    recent: Samples,
    #[serde(rename = "spread")]
    errors: ErrorDistribution,
    validation: Vec<ValidationRmse>,
    #[serde(rename = "units")]
    deviations: Vec<f64>,
    jumps: Vec<JumpFilter>,
}

/// A column's RMSE in the validation that chose the model. A [`backtest`](super::backtest()) is fairer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValidationRmse {
    /// The chosen model's.
    pub model: f64,
    /// That of repeating the last value.
    pub last_value: f64,
}

/// How one past value moves the next value of a column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LagInfluence<Column = usize> {
    /// The column that acts.
    pub cause: Column,
    /// How many rows back; 1 is the last.
    pub lag: usize,
    /// The column that is forecast.
    pub effect: Column,
    /// The slope at the latest rows, in standard deviations of each.
    pub slope: f64,
}

impl<M> FittedForecaster<M> {
    /// The fitted model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The same around another form of its model. [Check](FittedForecaster::check) one that was loaded.
    pub fn with_model<N>(&self, model: N) -> FittedForecaster<N> {
        FittedForecaster {
            model,
            recent: self.recent.clone(),
            errors: self.errors.clone(),
            validation: self.validation.clone(),
            deviations: self.deviations.clone(),
            jumps: self.jumps.clone(),
        }
    }
}

impl FittedForecaster {
    /// Chooses by rolling validation on the last 40% of the rows, and then fits to all.
    ///
    /// # Errors
    /// If the series has fewer than [`Plan::least_rows`], or no candidate can be fitted.
    pub fn fit(series: &Samples, plan: &Plan) -> Result<Self> {
        Self::fit_watched(series, plan, unwatched())
    }

    /// As [`fit`](Self::fit), with an observer.
    ///
    /// # Errors
    /// Also if it is cancelled.
    pub fn fit_watched(series: &Samples, plan: &Plan, watch: Watch<'_>) -> Result<Self> {
        let choice = plan.choose(series, watch)?;
        let settled = series.len() - choice.winner.look_back().max(3).min(series.len() / 4);
        let earlier = Past::of(series).window(settled, settled);
        let mut jumps: Vec<_> =
            (0..series.width()).map(|column| JumpFilter::after(earlier, column)).collect();
        let series = &without_jumps(series.clone(), settled, &mut jumps);
        let model = choice.winner.fit(series, series.len(), plan.horizon)?;
        let rmse = choice.residuals.rmse().into_iter().zip(choice.naive.rmse());
        Ok(Self {
            recent: Past::of(series).tail(kept_rows(&model)).to_samples(),
            errors: choice.residuals.distribution(),
            validation: rmse
                .map(|(model, last_value)| ValidationRmse { model, last_value })
                .collect(),
            deviations: Past::of(series).standards().map(|column| column.deviation).collect(),
            model,
            jumps,
        })
    }

    /// Call it on one that was loaded.
    ///
    /// # Errors
    /// [`Error::Damaged`] if its parts do not fit each other.
    pub fn check(&self) -> Result<()> {
        let ForecastShape { columns, look_back, horizon } = self.model.shape;
        let widths =
            [self.recent.width(), self.validation.len(), self.deviations.len(), self.jumps.len()];
        let is_consistent = widths == [columns; 4]
            && self.recent.len() >= look_back
            && (1..=horizon).contains(&self.horizon())
            && self.errors.has_columns(columns);
        is_consistent.then_some(()).ok_or(Error::Damaged)
    }

    /// The name and settings that were chosen.
    pub fn chosen(&self) -> &AnyForecaster {
        self.model.forecaster()
    }

    /// How many rows it forecasts.
    pub fn horizon(&self) -> usize {
        self.errors.horizon()
    }

    /// The latest rows that it knows, less any jump without precedent.
    pub fn recent(&self) -> &Samples {
        &self.recent
    }

    /// For each column.
    pub fn validation(&self) -> &[ValidationRmse] {
        &self.validation
    }

    /// The next rows.
    ///
    /// # Errors
    /// If the model does not fit the recent rows, or its forecast is not finite.
    pub fn forecast(&self) -> Result<Samples> {
        let forecast = self.model.forecast(&self.recent, &[self.recent.len()], self.horizon())?;
        let rows = Samples::new(self.recent.width(), forecast.values().to_vec())?;
        Ok(self.plus(rows, JumpFilter::shift))
    }

    /// For each step and column, half the width of the interval that should hold this share of the values.
    ///
    /// # Errors
    /// If the share is not from 0.5 to 0.995.
    pub fn half_widths(&self, share: f64) -> Result<Samples> {
        Ok(self.plus(self.errors.half_widths(share)?, JumpFilter::widening))
    }

    /// The columns that have just jumped as never before. Their intervals are wider by that jump.
    pub fn jumped_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.jumps.len()).filter(|&column| self.jumps[column].widening() > 0.0)
    }

    /// Learns from the rows that follow those it knows. Its settings and intervals stay.
    ///
    /// # Errors
    /// If the rows have other columns, or the model cannot be fitted to them.
    pub fn update(&mut self, rows: &Samples) -> Result<()> {
        self.model.shape.check_columns(rows.width())?;
        if rows.values().iter().any(|value| value.abs() >= MAX_VALUE) {
            return Err(Error::Numerical);
        }
        let rows = without_jumps(rows.clone(), 0, &mut self.jumps);
        let series = Samples::new(rows.width(), [self.recent.values(), rows.values()].concat())?;
        let kept = if self.model.model.overlap().is_some() {
            series.len().saturating_sub(self.model.model.learn(Past::of(&series))?)
        } else {
            self.model = self.chosen().fit(&series, series.len(), self.horizon())?;
            kept_rows(&self.model)
        };
        self.recent = Past::of(&series).tail(kept).to_samples();
        Ok(())
    }

    /// Which column and lag drives which, strongest first. Those without effect are left out.
    ///
    /// # Errors
    /// If the model does not fit the recent rows.
    pub fn influences(&self) -> Result<Vec<LagInfluence>> {
        self.check()?;
        let ForecastShape { columns, look_back, .. } = self.model.shape;
        let (window, mut influences) =
            (Past::of(&self.recent).tail(look_back).to_samples(), Vec::new());
        for (lag, cause) in
            (1..=look_back).flat_map(|lag| (0..columns).map(move |cause| (lag, cause)))
        {
            let [below, above] = [-NUDGE, NUDGE].map(|nudge| {
                let mut nudged = window.clone();
                nudged.values_mut()[(look_back - lag) * columns + cause] +=
                    nudge * self.deviations[cause];
                self.model.forecast(&nudged, &[look_back], 1)
            });
            for (effect, (below, above)) in below?.row(0).iter().zip(above?.row(0)).enumerate() {
                let slope = (above - below) / (2.0 * NUDGE) / self.deviations[effect];
                let influence = LagInfluence { cause, lag, effect, slope };
                influences.extend((slope.abs() > 1e-6).then_some(influence));
            }
        }
        influences.sort_by(|a, b| b.slope.abs().total_cmp(&a.slope.abs()));
        Ok(influences)
    }

    fn plus(&self, mut rows: Samples, term: fn(&JumpFilter) -> f64) -> Samples {
        let pairs = rows.values_mut().iter_mut().zip(self.jumps.iter().cycle());
        pairs.for_each(|(value, filter)| *value += term(filter));
        rows
    }
}

fn without_jumps(mut rows: Samples, first: usize, filters: &mut [JumpFilter]) -> Samples {
    for row in rows.rows_mut().skip(first) {
        row.iter_mut().zip(&mut *filters).for_each(|(value, filter)| *value = filter.pass(*value));
    }
    rows
}

fn kept_rows(fitted: &AnyForecastModel) -> usize {
    let look_back = fitted.forecaster.look_back();
    match fitted.model.overlap() {
        Some(rows) => rows,
        None if fitted.forecaster.learns_nothing => look_back,
        None => (KEPT_VALUES / fitted.shape.columns).max(10 * look_back),
    }
}
