//! A forecaster and its model, whatever their types.

use std::any::Any;
use std::fmt::{self, Debug};
use std::sync::Arc;

use fcm_data::{Error, Result, Samples, params};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{
    ForecastModel, ForecastShape, Forecaster, MAX_STEPS, MAX_VALUE, Past, SearchSpace, check_steps,
};
use crate::support::{check_range, check_size, refused};

/// Any [`Forecaster`], under a name. It displays as that name with its main settings.
#[derive(Clone, Debug)]
pub struct AnyForecaster {
    name: &'static str,
    look_back: usize,
    details: String,
    pub(super) learns_nothing: bool,
    settings: Arc<dyn ErasedForecaster>,
    /// The settings that validation leaves alone. `None` stands for all.
    fixed: Option<Vec<String>>,
}

/// An [`AnyForecaster`] with its model, whose parts fit each other.
#[derive(Debug)]
pub struct AnyForecastModel {
    pub(super) forecaster: AnyForecaster,
    pub(super) model: Box<dyn ForecastModel>,
    pub(super) shape: ForecastShape,
}

impl AnyForecaster {
    /// In a [`Plan`](super::Plan), it stands for all the forecaster's [candidates](Forecaster::candidates).
    pub fn new(name: &'static str, settings: impl Forecaster) -> Self {
        let (look_back, details) = (settings.look_back(), settings.details());
        let (learns_nothing, fixed) = (settings.learns_nothing(), Some(Vec::new()));
        Self { name, look_back, details, learns_nothing, settings: Arc::new(settings), fixed }
    }

    /// Keeps validation from varying the settings with these names.
    #[must_use]
    pub fn fixing(self, names: Vec<String>) -> Self {
        Self { fixed: Some(names), ..self }
    }

    /// Keeps validation from varying any setting.
    #[must_use]
    pub fn fixing_all(self) -> Self {
        Self { fixed: None, ..self }
    }

    /// What files and results call it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its settings, as serde writes them.
    pub fn settings(&self) -> Value {
        serde_json::to_value(&*self.settings as &dyn erased_serde::Serialize).unwrap_or_default()
    }

    /// How many rows a forecast reads.
    pub fn look_back(&self) -> usize {
        self.look_back
    }

    /// The fewest rows that it can be fitted to.
    pub fn least_rows(&self, horizon: usize) -> usize {
        self.settings.rows_needed(horizon).max(self.look_back())
    }

    /// Fits to the first `rows` rows of a series.
    ///
    /// # Errors
    /// If a setting or the horizon is out of range, the rows are too few, or their values too large.
    pub fn fit(&self, series: &Samples, rows: usize, horizon: usize) -> Result<AnyForecastModel> {
        if rows > series.len() {
            return Err(Error::Shape { what: "rows", expected: rows, found: series.len() });
        }
        self.fit_to(Past::of(series).head(rows), horizon)
    }

    pub(super) fn fit_to(&self, past: Past<'_>, horizon: usize) -> Result<AnyForecastModel> {
        check_steps("the horizon", horizon)?;
        check_steps("the look-back", self.look_back())?;
        let (needed, rows) = (self.least_rows(horizon), past.rows());
        if rows < needed {
            return Err(Error::Unsupported(format!(
                "{self} needs {needed} rows to learn from, and has {rows}"
            )));
        } else if !past.values.iter().all(|value| value.abs() < MAX_VALUE) {
            return Err(Error::Numerical);
        }
        self.with_model(self.settings.check_and_fit(past, horizon)?)
    }

    /// Reads what [`AnyForecastModel::model`] was serialised to.
    ///
    /// # Errors
    /// If it is not this forecaster's model, or is damaged.
    pub fn load(&self, state: &RawValue) -> Result<AnyForecastModel> {
        let unreadable =
            |error| Error::Unsupported(format!("the saved {} cannot be read: {error}", self.name));
        self.with_model(self.settings.read_model(state).map_err(unreadable)?)
    }

    pub(super) fn variants(&self, space: &SearchSpace) -> Result<Vec<Self>> {
        let Some(fixed) = &self.fixed else { return Ok(vec![self.clone()]) };
        self.settings.variants(self.name, space, fixed).map_err(refused)
    }

    pub(super) fn is<S: Forecaster>(&self) -> bool {
        (&*self.settings as &dyn Any).is::<S>()
    }

    pub(super) fn with_model(&self, model: Box<dyn ForecastModel>) -> Result<AnyForecastModel> {
        let is_valid = |shape: &ForecastShape| {
            let steps = 1..=MAX_STEPS;
            shape.columns > 0 && steps.contains(&shape.look_back) && steps.contains(&shape.horizon)
        };
        let shape = model.shape().filter(is_valid).ok_or(Error::Damaged)?;
        Ok(AnyForecastModel { forecaster: self.clone(), model, shape })
    }
}

impl fmt::Display for AnyForecaster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.details.as_str() {
            "" => f.write_str(self.name),
            details => write!(f, "{} ({details})", self.name),
        }
    }
}

impl AnyForecastModel {
    /// Its name and settings.
    pub fn forecaster(&self) -> &AnyForecaster {
        &self.forecaster
    }

    /// What it has learned. It serialises, and as a `dyn Any` it gives its own type.
    pub fn model(&self) -> &dyn ForecastModel {
        &*self.model
    }

    /// For each origin, a row with the next `steps` rows end to end.
    ///
    /// # Errors
    /// If the series has other columns, an origin has too few rows before it, the steps are too many,
    /// or the model does not give a number for each.
    pub fn forecast(&self, series: &Samples, origins: &[usize], steps: usize) -> Result<Samples> {
        self.forecast_from(Past::of(series), origins, steps)
    }

    /// The most rows that a forecast reads.
    pub(super) fn reach(&self) -> usize {
        self.model.reach().max(self.shape.look_back)
    }

    pub(super) fn forecast_from(
        &self,
        series: Past<'_>,
        origins: &[usize],
        steps: usize,
    ) -> Result<Samples> {
        let ForecastShape { columns, look_back, horizon } = self.shape;
        check_range("the horizon", steps as f64, [1.0, horizon as f64])?;
        check_size("forecast values", origins.len().saturating_mul(steps * columns), 200_000_000)?;
        self.shape.check_columns(series.width())?;
        let window = |&origin: &usize| match series.rows().min(origin) {
            rows if rows < look_back.max(origin) => Err(Error::Unsupported(format!(
                "the model reads the last {look_back} rows, and has {rows}"
            ))),
            _ => Ok(series.window(origin, self.reach().min(origin))),
        };
        let windows = origins.iter().map(window).collect::<Result<Vec<_>>>()?;
        let forecasts = self.model.forecast(&windows, steps);
        // Validation would take a missing forecast for one without error.
        let numbers = forecasts.values().iter().filter(|value| !value.is_nan()).count();
        (numbers == origins.len() * steps * columns).then_some(forecasts).ok_or(Error::Numerical)
    }
}

type Variants = serde_json::Result<Vec<AnyForecaster>>;

trait ErasedForecaster: erased_serde::Serialize + Any + Debug + Send + Sync {
    fn rows_needed(&self, horizon: usize) -> usize;
    fn check_and_fit(&self, past: Past<'_>, horizon: usize) -> Result<Box<dyn ForecastModel>>;
    fn read_model(&self, state: &RawValue) -> serde_json::Result<Box<dyn ForecastModel>>;
    fn variants(&self, name: &'static str, space: &SearchSpace, fixed: &[String]) -> Variants;
}

impl<S: Forecaster> ErasedForecaster for S {
    fn rows_needed(&self, horizon: usize) -> usize {
        self.least_rows(horizon)
    }

    fn check_and_fit(&self, past: Past<'_>, horizon: usize) -> Result<Box<dyn ForecastModel>> {
        params::check(self)?;
        Ok(Box::new(self.fit(past, horizon)?))
    }

    fn read_model(&self, state: &RawValue) -> serde_json::Result<Box<dyn ForecastModel>> {
        Ok(Box::new(serde_json::from_str::<S::Model>(state.get())?))
    }

    fn variants(&self, name: &'static str, space: &SearchSpace, fixed: &[String]) -> Variants {
        let kept = params::describe::<S>().iter().filter(|param| fixed.contains(&param.name));
        let (given, mut distinct) = (serde_json::to_value(self)?, Vec::new());
        for candidate in self.candidates(space) {
            let mut variant = serde_json::to_value(candidate)?;
            for param in kept.clone() {
                *param.path.iter().fold(&mut variant, |parent, field| &mut parent[field]) =
                    param.value_in(&given).clone();
            }
            if !distinct.contains(&variant) {
                distinct.push(variant);
            }
        }
        let erased = |variant| Ok(AnyForecaster::new(name, S::deserialize(variant)?).fixing_all());
        distinct.iter().map(erased).collect()
    }
}
