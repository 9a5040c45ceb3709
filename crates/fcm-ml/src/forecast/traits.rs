//! What a forecaster's author writes.

use std::any::Any;
use std::fmt::Debug;

use fcm_data::{Error, Result, Samples};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{MAX_STEPS, MAX_VALUE, Past};

/// The settings of a forecaster. As an [`AnyForecaster`](super::AnyForecaster), any is validated, backtested,
/// given intervals and saved.
///
/// ```
/// use fcm_ml::forecast::{ForecastModel, ForecastShape, Forecaster, Past};
///
/// /// The mean of the latest rows.
/// #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
/// struct Mean {
///     /// How many rows.
///     #[schemars(range(min = 1))]
///     rows: usize,
/// }
///
/// #[derive(Debug, serde::Serialize, serde::Deserialize)]
/// struct Means(Vec<f64>);
///
/// impl Forecaster for Mean {
///     type Model = Means;
///     fn look_back(&self) -> usize { self.rows }
///     fn fit(&self, past: Past<'_>, _horizon: usize) -> fcm_ml::Result<Means> {
///         let mean = |column| past.tail(self.rows).column(column).sum::<f64>() / self.rows as f64;
///         Ok(Means((0..past.width()).map(mean).collect()))
///     }
/// }
///
/// impl ForecastModel for Means {
///     fn shape(&self) -> Option<ForecastShape> { Some(ForecastShape::new(self.0.len(), 1)) }
///     fn next(&self, _window: Past<'_>, next: &mut [f64]) { next.copy_from_slice(&self.0) }
/// }
/// ```
pub trait Forecaster:
    Clone + Debug + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
    /// What it learns.
    type Model: ForecastModel + DeserializeOwned;

    /// How many rows a forecast reads.
    fn look_back(&self) -> usize;

    /// Fits to at least [`least_rows`](Self::least_rows) finite rows, of which a few may not have been
    /// [seen](Past::is_seen). The settings are within their ranges.
    ///
    /// # Errors
    /// If these rows do not suit it. In validation, another candidate then wins.
    fn fit(&self, past: Past<'_>, horizon: usize) -> Result<Self::Model>;

    /// Whether it learns from no row before its window, as a naive forecast. Then no others are kept to refit it.
    fn learns_nothing(&self) -> bool {
        false
    }

    /// The fewest rows that it can be fitted to.
    fn least_rows(&self, _horizon: usize) -> usize {
        self.look_back().saturating_add(2)
    }

    /// The settings that validation chooses among, simplest first.
    fn candidates(&self, _space: &SearchSpace) -> Vec<Self> {
        vec![self.clone()]
    }

    /// Its main settings, as in `order 3`, which follow its name in results.
    fn details(&self) -> String {
        String::new()
    }
}

/// What a [`Forecaster`] has learned. It must implement `serde::Serialize`.
pub trait ForecastModel: erased_serde::Serialize + Any + Debug + Send + Sync {
    /// `None` if its parts do not fit each other, as in a damaged file. Nothing else is then called.
    fn shape(&self) -> Option<ForecastShape>;

    /// For a model that carries a state along the series: how many rows its window may have, if there
    /// are more than its look-back.
    fn reach(&self) -> usize {
        0
    }

    /// Writes the row that follows a window of its look-back.
    fn next(&self, window: Past<'_>, next: &mut [f64]);

    /// For each window, a row with the next `steps` rows end to end. By default each forecast row is read
    /// back as if it had been observed.
    fn forecast(&self, windows: &[Past<'_>], steps: usize) -> Samples {
        let width = windows.first().map_or(1, |window| window.width);
        let mut forecasts = Samples::from_fn(windows.len(), steps * width, |_, _| 0.0);
        let each = forecasts.values_mut().par_chunks_mut(steps * width).zip(windows);
        each.with_min_len(8).for_each(|(forecast, window)| {
            let mut known = window.values.to_vec();
            for (step, row) in forecast.chunks_mut(width).enumerate() {
                self.next(Past { values: &known[step * width..], width, unseen: &[] }, row);
                // An unstable recursion must lose in validation, and not overflow.
                for value in &mut *row {
                    *value = if value.abs() < MAX_VALUE { *value } else { MAX_VALUE };
                }
                known.extend_from_slice(row);
            }
        });
        forecasts
    }

    /// If it learns incrementally: how many of the rows that it has learned must precede new ones.
    fn overlap(&self) -> Option<usize> {
        None
    }

    /// Learns incrementally, and returns how many of the first rows it is done with. A model without an
    /// [`overlap`](Self::overlap) is refitted instead.
    ///
    /// # Errors
    /// If these rows do not suit it.
    fn learn(&mut self, _patch: Past<'_>) -> Result<usize> {
        Ok(0)
    }
}

erased_serde::serialize_trait_object!(ForecastModel);

/// What a model reads and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForecastShape {
    /// The series' columns.
    pub columns: usize,
    /// The rows in a window.
    pub look_back: usize,
    /// The most rows that it forecasts.
    pub horizon: usize,
}

/// What a forecaster's candidates must suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchSpace {
    /// How many rows ahead.
    pub horizon: usize,
    /// The series' columns.
    pub columns: usize,
    /// The fewest rows that a candidate will be fitted to.
    pub rows: usize,
    /// The rows in a season.
    pub season: Option<usize>,
    /// The rows in a longer one, such as the week of an hourly series.
    pub long_season: Option<usize>,
    /// Whether some column is 0 in many of its rows.
    pub is_intermittent: bool,
    /// The look-back or order, if one was asked for.
    pub look_back: Option<usize>,
    /// Whether no other forecaster competes, so that there is time for more candidates.
    pub is_alone: bool,
}

impl ForecastShape {
    /// Of a model that forecasts any number of rows.
    pub fn new(columns: usize, look_back: usize) -> Self {
        Self { columns, look_back, horizon: MAX_STEPS }
    }

    pub(super) fn check_columns(self, found: usize) -> Result<()> {
        let expected = self.columns;
        (expected == found).then_some(()).ok_or(Error::Shape { what: "columns", expected, found })
    }
}

impl SearchSpace {
    /// The season, or 1 if there is none, and the long one if the rows hold it twice.
    pub fn seasons(&self) -> impl Iterator<Item = usize> + use<> {
        let long = self.long_season.filter(|&season| 2 * season <= self.rows);
        [self.season.unwrap_or(1)].into_iter().chain(long)
    }

    /// The look-back that was asked for, or else the usual and the seasonal ones up to `most`, rising.
    pub fn sizes(
        &self,
        usual: &[usize],
        seasonal: fn(usize) -> Vec<usize>,
        most: usize,
    ) -> Vec<usize> {
        let mut sizes = [usual, &self.season.map(seasonal).unwrap_or_default()].concat();
        sizes.retain(|&size| size <= most);
        sizes.sort_unstable();
        sizes.dedup();
        self.look_back.map_or(sizes, |size| vec![size])
    }
}
