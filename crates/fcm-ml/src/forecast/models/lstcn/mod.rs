//! The long short-term cognitive network, after the FCM survey's Eqs. 27 to 29.

mod model;
mod moments;
mod shared;
mod windows;

use fcm_core::{Map, Named, activation};
use fcm_data::numeric::Standard;
use fcm_data::{Error, Result, Samples, params};
pub use model::LstcnModel;
use moments::Moments;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use shared::SharedLstcn;
use windows::{ColumnScaling, Windows};

use super::hfcm::from_last_value;
use crate::forecast::{Forecaster, Past, SearchSpace};
use crate::support::{check_size, refused};

/// A standard deviation is this much of an activation, where tanh is all but linear. The network then
/// follows a series far outside the range that it has seen.
const SPREAD: f64 = 0.05;
const MAX_WIDTH: usize = 4000;

/// The settings of an LSTCN. A block takes a window of past rows through fixed prior weights, and then
/// through weights that ridge regression fits to the next rows.
///
/// | Setting | [`new`](Self::new) | [`package`](Self::package) |
/// |---|---|---|
/// | `level` | the window's mean | none |
/// | `shares_weights` | yes | no |
/// | `standardises` | yes | no |
/// | `prior` | identity | random |
/// | `transfer` | moments | five blocks |
/// | `penalty` | validated | 0.01 |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lstcn {
    /// The rows in a window. Validation chooses them, unless they are given.
    #[schemars(range(min = 1, max = 10_000))]
    pub look_back: usize,
    /// What is taken off each window and the rows after it, and added back to the forecast.
    /// Validation chooses it, unless it is given.
    pub level: Level,
    /// Whether one small network serves each column alone. If not, all columns predict each other.
    /// Validation chooses it, unless it is given.
    pub shares_weights: bool,
    /// Whether columns are standardised. If not, values must lie inside the activation's range.
    pub standardises: bool,
    /// tanh, or any other with an inverse.
    #[serde(with = "crate::activation_name")]
    #[schemars(with = "String")]
    pub activation: Named,
    /// The first block's prior weights.
    pub prior: PriorWeights,
    /// How knowledge passes from one patch of rows to the next.
    pub transfer: Transfer,
    /// The factor on the squared weights, beside the sum of squared errors. By default it is the best
    /// on the last fifth of the windows.
    #[schemars(range(min = 1e-12, max = 1e12))]
    #[serde(serialize_with = "params::optional_number")]
    pub penalty: Option<f64>,
}

/// What is taken off a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// Nothing.
    None,
    /// Each column's mean in it.
    Mean,
    /// Each column's last value, which suits a series that wanders.
    Last,
}

/// The first block's prior weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PriorWeights {
    /// Each hidden concept hears one input.
    Identity,
    /// Uniform in ±0.5, from NumPy's legacy generator with this seed.
    Random(u32),
    /// Weights between the columns, with a row for each cause. They act within each row of the window,
    /// and each column also hears itself. The weights cannot then be shared.
    Expert(#[schemars(with = "serde_json::Value")] Samples),
}

/// How an LSTCN learns from patch after patch, in constant memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Transfer {
    /// Ours: the prior stays, and the sums that the regression needs grow, so no patch is forgotten.
    Moments,
    /// As published: the rows are cut into so many patches, and each block's weights, through tanh, are
    /// the next one's prior. If the horizon is shorter than the look-back, the prior is the window
    /// moved on by the horizon.
    Blocks(usize),
}

impl PriorWeights {
    /// An expert's map of columns with these names.
    ///
    /// # Errors
    /// If a concept is no column, or the map has several lags or uncertain weights.
    pub fn from_map(map: &Map, names: &[String]) -> Result<Self> {
        Ok(Self::Expert(Samples::from_view(crate::inner::expert(map, names)?.as_ref())))
    }
}

impl Lstcn {
    /// Our defaults.
    pub fn new(look_back: usize) -> Self {
        Self {
            look_back,
            level: Level::Mean,
            shares_weights: true,
            standardises: true,
            activation: Named::new("tanh"),
            prior: PriorWeights::Identity,
            transfer: Transfer::Moments,
            penalty: None,
        }
    }

    /// The model of the Python package `lstcn` 0.1.0, whose look-back is its horizon.
    pub fn package(look_back: usize) -> Self {
        let (prior, transfer, penalty) =
            (PriorWeights::Random(42), Transfer::Blocks(5), Some(0.01));
        Self {
            level: Level::None,
            shares_weights: false,
            standardises: false,
            prior,
            transfer,
            penalty,
            ..Self::new(look_back)
        }
    }

    fn untrained(&self, past: Past<'_>, horizon: usize) -> Result<LstcnModel> {
        let windows = self.windows(past, horizon)?;
        let no_inverse =
            || Error::Unsupported("an LSTCN needs an activation with an inverse".into());
        let (inputs, outputs) = windows.widths().ok_or_else(no_inverse)?;
        check_size("values in a window or its forecast", inputs.max(outputs), MAX_WIDTH)?;
        let prior = self.first_prior(inputs, past.width())?;
        Ok(LstcnModel::untrained(windows, prior, Samples::zeros(inputs + 1, outputs)))
    }

    fn windows(&self, past: Past<'_>, horizon: usize) -> Result<Windows> {
        let function = activation::built_in(&self.activation).map_err(refused)?;
        let (low, high) = function.range();
        let is_outside = |value: &&f64| !self.standardises && !(low..=high).contains(value);
        if let Some(value) = past.values.iter().find(is_outside) {
            return Err(Error::Unsupported(format!(
                "without scaling, values must lie from {low} to {high}, and {value} does not"
            )));
        }
        let scaling = |Standard { mean, deviation }| ColumnScaling {
            level: mean,
            factor: 2.0 * deviation / SPREAD / (high - low),
        };
        Ok(Windows {
            scalings: match self.standardises {
                true => past.standards().map(scaling).collect(),
                false => vec![ColumnScaling { level: 0.0, factor: 1.0 }; past.width()],
            },
            middle: if self.standardises { low.midpoint(high) } else { 0.0 },
            shares_weights: self.shares_weights && !matches!(self.prior, PriorWeights::Expert(_)),
            activation: function.named(),
            look_back: self.look_back,
            level: self.level,
            horizon,
        })
    }

    fn first_prior(&self, inputs: usize, columns: usize) -> Result<Option<Samples>> {
        Ok(match &self.prior {
            PriorWeights::Identity => None,
            PriorWeights::Random(seed) => {
                let mut random = rand_mt::Mt::new(*seed);
                let mut draw = |shift: u32| f64::from(random.next_u32() >> shift);
                Some(Samples::from_fn(inputs + 1, inputs, |_, _| {
                    (draw(5) * 2_f64.powi(26) + draw(6)) / 2_f64.powi(53) - 0.5
                }))
            }
            PriorWeights::Expert(weights) if weights.shape() == [columns; 2] => {
                let within = |from: usize, to: usize| {
                    f64::from(from == to) + weights.row(from % columns)[to % columns]
                };
                Some(Samples::from_fn(inputs + 1, inputs, |from, to| {
                    if from / columns == to / columns { within(from, to) } else { 0.0 }
                }))
            }
            PriorWeights::Expert(_) => {
                let problem = "the expert's weights need a row and a column for each column";
                return Err(Error::Unsupported(problem.into()));
            }
        })
    }
}

impl Default for Lstcn {
    fn default() -> Self {
        Self::new(16)
    }
}

impl Forecaster for Lstcn {
    type Model = LstcnModel;

    fn look_back(&self) -> usize {
        self.look_back
    }

    fn least_rows(&self, horizon: usize) -> usize {
        let windows = match self.transfer {
            Transfer::Blocks(count) => count.clamp(1, 100_000) * 2,
            Transfer::Moments => 5,
        };
        self.look_back.saturating_add(horizon).saturating_add(windows - 1)
    }

    fn fit(&self, past: Past<'_>, horizon: usize) -> Result<LstcnModel> {
        self.untrained(past, horizon)?.trained(self, past)
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let SearchSpace { horizon, columns, rows, .. } = *space;
        // Alone, it competes even where the horizon is past the longest look-back.
        let whole = if space.is_alone { horizon.min(720) } else { horizon };
        let seasonal = |season| vec![season + 1, 2 * season, 4 * season, 14 * season];
        let mut sizes = space.sizes(&[4, 8, 16, 32, whole, 3 * horizon], seasonal, 720);
        sizes.retain(|&size| {
            space.look_back.is_some() || size * 8 > horizon.min(rows / 2) && size > 1
        });
        let (can_share, mut candidates) = (self.prior == PriorWeights::Identity, Vec::new());
        for look_back in sizes {
            let variant =
                |level, shares_weights| Self { look_back, level, shares_weights, ..self.clone() };
            candidates.extend([Level::Last, Level::Mean].map(|level| variant(level, can_share)));
            if can_share && columns > 1 && columns.saturating_mul(look_back.max(horizon)) <= 200 {
                candidates.extend([Level::Mean, Level::None].map(|level| variant(level, false)));
            }
        }
        candidates
    }

    fn details(&self) -> String {
        let joint = if self.shares_weights { "" } else { ", columns together" };
        format!("look-back {}{}{joint}", self.look_back, from_last_value(self.level == Level::Last))
    }
}
