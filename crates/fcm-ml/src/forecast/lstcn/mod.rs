//! The long short-term cognitive network, after the FCM survey's Eqs. 27 to 29.

mod moments;
mod windows;

use std::ops::Range;

use faer::Mat;
use fcm_core::{Map, Named, activation};
use fcm_data::numeric::product;
use fcm_data::{Result, Samples};
use moments::Moments;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use windows::Windows;

use super::Past;
use crate::support::{BLOCK, add_to_columns, check_range, check_size, refused};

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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lstcn {
    /// The rows in a window. It need not equal the horizon.
    pub look_back: usize,
    /// What is taken off each window and the rows after it, and added back to the forecast.
    pub level: Level,
    /// Whether one small network serves each column alone. If not, all columns predict each other.
    pub shares_weights: bool,
    /// Whether columns are standardised. If not, values must lie inside the activation's range.
    pub standardises: bool,
    /// tanh, or any other with an inverse.
    pub activation: Named,
    /// The first block's prior weights.
    pub prior: Prior,
    /// How knowledge passes from one patch of rows to the next.
    pub transfer: Transfer,
    /// The factor on the squared weights, beside the sum of squared errors. By default it is the best
    /// on the last fifth of the windows.
    pub penalty: Option<f64>,
}

/// What is taken off a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prior {
    /// Each hidden concept hears one input.
    Identity,
    /// Uniform in ±0.5, from NumPy's legacy generator with this seed.
    Random(u32),
    /// Weights between the columns, with a row for each cause. They act within each row of the window,
    /// and each column also hears itself. The weights cannot then be shared.
    Expert(Samples),
}

/// How an LSTCN learns from patch after patch, in constant memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transfer {
    /// Ours: the prior stays, and the sums that the regression needs grow, so no patch is forgotten.
    Moments,
    /// As published: the rows are cut into so many patches, and each block's weights, through tanh, are
    /// the next one's prior. If the horizon is shorter than the look-back, the prior is the window
    /// moved on by the horizon.
    Blocks(usize),
}

/// A fitted [`Lstcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LstcnModel {
    windows: Windows,
    /// Each of these has its biases in a last row. No prior stands for the identity.
    prior: Option<Samples>,
    weights: Samples,
    penalty: f64,
    /// What the next patch needs.
    memory: Memory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Memory {
    Moments(Moments),
    /// The windows in a patch.
    Patch(usize),
}

impl Prior {
    /// An expert's map of columns with these names.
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
            prior: Prior::Identity,
            transfer: Transfer::Moments,
            penalty: None,
        }
    }

    /// The model of the Python package `lstcn` 0.1.0, whose look-back is its horizon.
    pub fn package(look_back: usize) -> Self {
        let (prior, transfer, penalty) = (Prior::Random(42), Transfer::Blocks(5), Some(0.01));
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

    pub(super) fn least_windows(&self) -> usize {
        if let Transfer::Blocks(count) = self.transfer { count.clamp(1, 100_000) * 2 } else { 5 }
    }

    pub(super) fn fit(&self, past: Past<'_>, horizon: usize) -> Result<LstcnModel> {
        let function = activation::built_in(&self.activation).map_err(refused)?;
        let (low, high) = function.range();
        let factor = |&[mean, spread]: &[f64; 2]| [mean, 2.0 * spread / SPREAD / (high - low)];
        let windows = Windows {
            scalings: if self.standardises {
                past.moments().iter().map(factor).collect()
            } else {
                vec![[0.0, 1.0]; past.width]
            },
            middle: if self.standardises { low.midpoint(high) } else { 0.0 },
            shares_weights: self.shares_weights && !matches!(self.prior, Prior::Expert(_)),
            activation: function.named(),
            look_back: self.look_back,
            level: self.level,
            horizon,
        };
        let [inputs, outputs] = windows
            .widths()
            .ok_or_else(|| refused("an LSTCN needs an activation with an inverse"))?;
        check_size("values in a window or its forecast", inputs.max(outputs), MAX_WIDTH)?;
        check_range("the penalty", self.penalty.unwrap_or(1.0), [1e-12, 1e12])?;
        if let Some(value) =
            past.values.iter().find(|own| !self.standardises && !(low..=high).contains(own))
        {
            return Err(refused(format!(
                "without scaling, values must lie from {low} to {high}, and {value} does not"
            )));
        }
        let (prior, origins) = (self.first_prior(inputs, past.width)?, windows.origins(past));
        let (weights, memory) =
            (Samples::from_fn(inputs + 1, outputs, |_, _| 0.0), Memory::Patch(0));
        let mut model = LstcnModel { windows, prior, weights, penalty: 0.0, memory };
        let patch = if let Transfer::Blocks(count) = self.transfer {
            origins.len() / count.max(1)
        } else {
            origins.len()
        };
        // The oldest windows that fill no patch are left out.
        let first = origins.start + origins.len() % patch;
        let split = first + patch * 4 / 5;
        let (early, late) =
            (model.moments(past, first..split), model.moments(past, split..first + patch));
        model.penalty = self.penalty.map_or_else(|| early.best_penalty(&late), Ok)?;
        let all = early.plus(&late);
        model.weights = all.solve(model.penalty)?;
        model.memory = if self.transfer == Transfer::Moments {
            Memory::Moments(all)
        } else {
            Memory::Patch(patch)
        };
        model.learn_windows(past, first + patch..origins.end)?;
        Ok(model)
    }

    fn first_prior(&self, inputs: usize, columns: usize) -> Result<Option<Samples>> {
        Ok(match &self.prior {
            Prior::Identity => None,
            Prior::Random(seed) => {
                let mut random = rand_mt::Mt::new(*seed);
                let mut draw = |shift: u32| f64::from(random.next_u32() >> shift);
                Some(Samples::from_fn(inputs + 1, inputs, |_, _| {
                    (draw(5) * 2_f64.powi(26) + draw(6)) / 2_f64.powi(53) - 0.5
                }))
            }
            Prior::Expert(weights) if weights.shape() == [columns; 2] => {
                let within = |from: usize, to: usize| {
                    f64::from(from == to) + weights.row(from % columns)[to % columns]
                };
                Some(Samples::from_fn(inputs + 1, inputs, |from, to| {
                    if from / columns == to / columns { within(from, to) } else { 0.0 }
                }))
            }
            Prior::Expert(_) => {
                return Err(refused(
                    "the expert's weights need a row and a column for each column",
                ));
            }
        })
    }
}

impl LstcnModel {
    /// The last block's prior weights, unless they are the identity, and its learned ones. Each has its
    /// biases in a last row. Windows are flattened row by row.
    pub fn weights(&self) -> (Option<&Samples>, &Samples) {
        (self.prior.as_ref(), &self.weights)
    }

    /// Learns from the windows of a new patch, in memory that does not grow. Returns how many of its
    /// first rows it is done with; put the others before the next patch.
    pub fn learn(&mut self, patch: &Samples) -> Result<usize> {
        let [columns, ..] = self.shape().ok_or(fcm_data::Error::Damaged)?;
        if patch.width() != columns {
            return Err(fcm_data::Error::Shape {
                what: "columns",
                expected: columns,
                found: patch.width(),
            });
        }
        let past = Past { values: patch.values(), width: columns };
        self.learn_windows(past, self.windows.origins(past))
    }

    /// The rows that the first window of the next patch shares with those that it has learned.
    pub(super) fn overlap(&self) -> usize {
        self.windows.look_back + self.windows.horizon - 1
    }

    pub(super) fn shape(&self) -> Option<[usize; 3]> {
        let [inputs, outputs] = self.windows.widths()?;
        let is_whole = self.weights.shape() == [inputs + 1, outputs]
            && self.prior.as_ref().is_none_or(|own| own.shape() == [inputs + 1, inputs])
            && match &self.memory {
                Memory::Moments(own) => own.fits([inputs, outputs]),
                Memory::Patch(windows) => *windows > 0,
            };
        is_whole.then_some([
            self.windows.scalings.len(),
            self.windows.look_back,
            self.windows.horizon,
        ])
    }

    pub(super) fn forecast(&self, past: Past<'_>, origins: &[usize], steps: usize) -> Samples {
        let (width, function) = (steps * past.width, self.windows.function());
        let mut all = Samples::from_fn(origins.len(), width, |_, _| 0.0);
        all.values_mut().par_chunks_mut(BLOCK * width).zip(origins.par_chunks(BLOCK)).for_each(
            |(forecasts, origins)| {
                for group in self.windows.groups() {
                    let (inputs, levels) = self.windows.inputs(past, origins, group.clone());
                    let mut outputs =
                        affine(&self.hidden(inputs), &self.weights, steps * group.len());
                    for at in 0..outputs.ncols() {
                        let (own, column) =
                            (outputs.col_as_slice_mut(at), group.start + at % group.len());
                        function.apply(own);
                        for (row, own) in own.iter().enumerate() {
                            let value = self.windows.restore(
                                *own,
                                levels[(row, column - group.start)],
                                column,
                            );
                            forecasts[row * width + at / group.len() * past.width + column] = value;
                        }
                    }
                }
            },
        );
        all
    }

    /// Returns how many windows it took.
    fn learn_windows(&mut self, past: Past<'_>, origins: Range<usize>) -> Result<usize> {
        match self.memory.clone() {
            _ if origins.is_empty() => Ok(0),
            Memory::Moments(known) => {
                let all = known.plus(&self.moments(past, origins.clone()));
                (self.weights, self.memory) = (all.solve(self.penalty)?, Memory::Moments(all));
                Ok(origins.len())
            }
            Memory::Patch(windows) => {
                for first in origins.clone().step_by(windows).take(origins.len() / windows) {
                    self.prior = Some(self.next_prior());
                    self.weights =
                        self.moments(past, first..first + windows).solve(self.penalty)?;
                }
                Ok(origins.len() - origins.len() % windows)
            }
        }
    }

    fn next_prior(&self) -> Samples {
        let (inputs, outputs) = (self.weights.len() - 1, self.weights.width());
        let kept = inputs.saturating_sub(outputs);
        let weight = |from: usize, to: usize| {
            if to < kept {
                f64::from(from == to + outputs)
            } else {
                self.weights.row(from)[to - kept]
            }
        };
        Samples::from_fn(inputs + 1, inputs, |from, to| weight(from, to).tanh())
    }

    fn hidden(&self, inputs: Mat<f64>) -> Mat<f64> {
        let mut hidden =
            self.prior.as_ref().map(|own| affine(&inputs, own, own.width())).unwrap_or(inputs);
        let function = self.windows.function();
        (0..hidden.ncols()).for_each(|at| function.apply(hidden.col_as_slice_mut(at)));
        hidden
    }

    fn moments(&self, past: Past<'_>, origins: Range<usize>) -> Moments {
        let shape = [self.weights.len() - 1, self.weights.width()];
        let part = |origins: Range<usize>| {
            let mut sums = Moments::zeros(shape);
            for first in origins.clone().step_by(BLOCK) {
                let origins: Vec<_> = (first..origins.end.min(first + BLOCK)).collect();
                for group in self.windows.groups() {
                    let (inputs, levels) = self.windows.inputs(past, &origins, group.clone());
                    sums.add(
                        self.hidden(inputs),
                        &self.windows.raw_targets(past, &origins, group, &levels),
                    );
                }
            }
            sums
        };
        let middle = origins.start.midpoint(origins.end);
        let (early, late) =
            rayon::join(|| part(origins.start..middle), || part(middle..origins.end));
        early.plus(&late)
    }
}

/// The first `columns` of `[inputs | 1] * weights`.
fn affine(inputs: &Mat<f64>, weights: &Samples, columns: usize) -> Mat<f64> {
    let mut result =
        product(inputs.as_ref(), weights.view().submatrix(0, 0, inputs.ncols(), columns));
    add_to_columns(&mut result, &weights.row(inputs.ncols())[..columns]);
    result
}
