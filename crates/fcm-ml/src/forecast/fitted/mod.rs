//! A blend of fitted forecasters, with all that its next forecast needs.

mod influences;
mod learning;
mod prediction;
mod version_1;

use fcm_data::{Error, Result, Samples};
pub use influences::LagInfluence;
use prediction::Doubt;
pub use prediction::Prediction;
use serde::{Deserialize, Serialize};
use version_1::HiddenJump;

use super::bounds::Bounds;
use super::intervals::ErrorDistribution;
use super::known::KnownEffects;
use super::screen::Screen;
use super::{AnyForecastModel, AnyForecaster, ForecastShape, Oddity};

/// One or more fitted forecasters with their shares, the series' recent rows, and their past errors. It is
/// saved [with its models in another form](Self::with_models), as `fcm-tasks` does.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "M: Deserialize<'de>"))]
pub struct FittedForecaster<M = AnyForecastModel> {
    /// The one with the largest share.
    model: M,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    partners: Vec<M>,
    #[serde(flatten)]
    state: State,
}

/// All but the models. What has a default is absent from files of format version 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    /// A row for each model, with its share in each column.
    #[serde(default)]
    shares: Option<Samples>,
    /// As the models are fed them.
    recent: Samples,
    /// How many recent rows it has forgotten. In their place it then has one row of their means.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    forgotten: Option<usize>,
    /// Which of those values were not seen.
    #[serde(default)]
    unseen: Vec<usize>,
    /// The last few rows as they were observed, end to end, to be judged again with the next ones.
    #[serde(default)]
    unsettled: Vec<Option<f64>>,
    /// For each model that learns incrementally, how many of the recent rows it still needs.
    #[serde(default)]
    pending: Vec<usize>,
    #[serde(default)]
    screen: Screen,
    #[serde(default)]
    bounds: Vec<Bounds>,
    #[serde(default)]
    doubts: Vec<Doubt>,
    #[serde(default)]
    effects: Option<KnownEffects>,
    #[serde(rename = "spread")]
    errors: ErrorDistribution,
    validation: Vec<ValidationRmse>,
    #[serde(rename = "units")]
    deviations: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    jumps: Vec<HiddenJump>,
    /// Of the latest fit or update, with rows counted back from the last, which is 0.
    #[serde(skip)]
    oddities: Vec<Oddity>,
}

/// A column's RMSE in the validation that chose the blend. A [`backtest`](super::backtest()) is fairer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValidationRmse {
    /// The blend's.
    pub model: f64,
    /// That of repeating the last value.
    pub last_value: f64,
}

impl<M> FittedForecaster<M> {
    /// The fitted models, by falling share.
    pub fn models(&self) -> impl Iterator<Item = &M> + Clone {
        [&self.model].into_iter().chain(&self.partners)
    }

    /// Drops its recent rows. It must then [recall](FittedForecaster::recall) some before it forecasts.
    pub fn forget_rows(&mut self) {
        let (means, state) = (self.state.recent.means(), &mut self.state);
        state.forgotten.get_or_insert(state.recent.len());
        // Of a few rows, the mean would tell too much.
        let is_telling = state.forgotten < Some(3);
        state.recent =
            Samples::from_fn(
                1,
                means.len(),
                |_, column| if is_telling { 0.0 } else { means[column] },
            );
        (state.unseen, state.unsettled, state.doubts, state.jumps) = Default::default();
        state.bounds.iter_mut().for_each(Bounds::blur);
    }

    /// Whether it has forgotten its rows.
    pub fn lacks_rows(&self) -> bool {
        self.state.forgotten.is_some()
    }

    /// The same around another form of each model. [Check](FittedForecaster::check) one that was loaded.
    ///
    /// # Errors
    /// The first that `convert` gives.
    pub fn with_models<'a, N, E>(
        &'a self,
        mut convert: impl FnMut(&'a M) -> Result<N, E>,
    ) -> Result<FittedForecaster<N>, E> {
        let model = convert(&self.model)?;
        let partners = self.partners.iter().map(convert).collect::<Result<_, _>>()?;
        Ok(FittedForecaster { model, partners, state: self.state.clone() })
    }
}

impl FittedForecaster {
    /// Call it on one that was loaded.
    ///
    /// # Errors
    /// [`Error::Damaged`] if its parts do not fit each other.
    pub fn check(&self) -> Result<()> {
        let (state, columns, models) = (&self.state, self.columns(), self.models().count());
        let fits = |model: &AnyForecastModel| {
            let ForecastShape { columns: width, look_back, horizon } = model.shape;
            width == columns
                && look_back <= state.forgotten.unwrap_or(state.recent.len())
                && (1..=horizon).contains(&self.horizon())
        };
        let is_consistent = self.models().all(fits)
            && [state.validation.len(), state.deviations.len()] == [columns; 2]
            && [state.bounds.len(), state.doubts.len(), state.jumps.len()]
                .iter()
                .all(|count| [0, columns].contains(count))
            && state
                .shares
                .as_ref()
                .map_or(models == 1, |shares| shares.shape() == [models, columns])
            && !state.recent.is_empty()
            && state.unseen.iter().all(|&at| at < state.recent.values().len())
            && state.unsettled.len() % columns == 0
            && state.unsettled.len() <= state.recent.values().len()
            && [state.screen.season, state.screen.long_season]
                .iter()
                .flatten()
                .all(|rows| (1..=super::MAX_STEPS).contains(rows))
            && state.effects.as_ref().is_none_or(|effects| effects.fits(columns))
            && state.errors.has_columns(columns);
        is_consistent.then_some(()).ok_or(Error::Damaged)
    }

    fn check_rows(&self) -> Result<()> {
        let problem = "the forecaster has forgotten its rows, and must recall some";
        if self.lacks_rows() { Err(Error::Unsupported(problem.into())) } else { Ok(()) }
    }

    /// The name and settings of the model with the largest share.
    pub fn chosen(&self) -> &AnyForecaster {
        self.model.forecaster()
    }

    /// The forecasters that have a share in a column, each with that share, the largest first.
    pub fn shares(&self, column: usize) -> Vec<(&AnyForecaster, f64)> {
        let share = |(at, model)| {
            (
                AnyForecastModel::forecaster(model),
                self.state.shares.as_ref().map_or(1.0, |shares| shares.row(at)[column]),
            )
        };
        let mut shares: Vec<_> =
            self.models().enumerate().map(share).filter(|(_, share)| *share > 0.0).collect();
        shares.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        shares
    }

    /// How many columns it forecasts.
    pub fn columns(&self) -> usize {
        self.state.recent.width()
    }

    /// How many rows ahead it was validated.
    pub fn horizon(&self) -> usize {
        self.state.errors.horizon()
    }

    /// The latest rows, as the models are fed them.
    pub fn recent(&self) -> &Samples {
        &self.state.recent
    }

    /// For each column.
    pub fn validation(&self) -> &[ValidationRmse] {
        &self.state.validation
    }

    /// What the latest fit or update found. Rows count back from the last, which is 0.
    pub fn oddities(&self) -> &[Oddity] {
        &self.state.oddities
    }
}
