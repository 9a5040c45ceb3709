//! An LSTCN's weights, and how it learns them patch by patch.

use std::ops::Range;

use faer::Mat;
use fcm_data::numeric::product;
use fcm_data::{Error, Result, Samples};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Lstcn, Moments, Transfer, Windows};
use crate::forecast::{ForecastModel, ForecastShape, Past};
use crate::support::{BLOCK, add_to_columns};

/// A fitted [`Lstcn`]. Its matrices have their biases in a last row, and windows are flattened row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LstcnModel {
    windows: Windows,
    prior: Option<Samples>,
    weights: Samples,
    penalty: f64,
    memory: Memory,
}

/// What the next patch needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Memory {
    Moments(Moments),
    /// The windows in a patch.
    Patch(usize),
}

impl LstcnModel {
    /// The last block's prior weights, unless they are the identity.
    pub fn prior(&self) -> Option<&Samples> {
        self.prior.as_ref()
    }

    /// The last block's learned weights.
    pub fn weights(&self) -> &Samples {
        &self.weights
    }

    pub(super) fn untrained(windows: Windows, prior: Option<Samples>, weights: Samples) -> Self {
        Self { windows, prior, weights, penalty: 0.0, memory: Memory::Patch(0) }
    }

    /// One that has learned these moments.
    pub(super) fn from_moments(windows: Windows, moments: Moments, penalty: f64) -> Result<Self> {
        let weights = moments.solve(penalty)?;
        Ok(Self { windows, prior: None, weights, penalty, memory: Memory::Moments(moments) })
    }

    /// The same network for a series of other units.
    pub(super) fn with_windows(&self, windows: Windows) -> Self {
        Self { windows, ..self.clone() }
    }

    /// Chooses the penalty on the first patch, and then learns all.
    pub(super) fn trained(mut self, settings: &Lstcn, past: Past<'_>) -> Result<Self> {
        let origins = self.windows.origins(past);
        let patch = match settings.transfer {
            Transfer::Blocks(count) => origins.len() / count.max(1),
            Transfer::Moments => origins.len(),
        };
        // The oldest windows that fill no patch are left out.
        let first = origins.start + origins.len() % patch;
        let split = first + patch * 4 / 5;
        let filled = Past { unseen: &[], ..past };
        let (early, late) =
            (self.moments(filled, first..split), self.moments(filled, split..first + patch));
        self.penalty = settings.penalty.map_or_else(|| early.best_penalty(&late), Ok)?;
        let moments = early.plus(&late);
        self.weights = moments.solve(self.penalty)?;
        let moments = self.without_unseen(past, first..first + patch, moments)?;
        self.memory = match settings.transfer {
            Transfer::Blocks(_) => Memory::Patch(patch),
            Transfer::Moments => Memory::Moments(moments),
        };
        self.learn_windows(past, first + patch..origins.end)?;
        Ok(self)
    }

    /// Replaces the targets that were not seen by the network's own outputs, and solves again. That tends
    /// to the fit which leaves them out, while all outputs keep one matrix of moments.
    fn without_unseen(
        &mut self,
        past: Past<'_>,
        origins: Range<usize>,
        mut moments: Moments,
    ) -> Result<Moments> {
        let unseen = past.unseen.iter().filter(|&&is_unseen| is_unseen).count();
        let share = unseen as f64 / past.values.len() as f64;
        // Each round leaves about this share of what the stand-ins had taught.
        for _ in (1..6).take_while(|&round| share.powi(round) > 0.002) {
            moments = self.moments(past, origins.clone());
            self.weights = moments.solve(self.penalty)?;
        }
        Ok(moments)
    }

    /// Returns how many windows it took.
    fn learn_windows(&mut self, past: Past<'_>, origins: Range<usize>) -> Result<usize> {
        match &self.memory {
            _ if origins.is_empty() => Ok(0),
            Memory::Moments(known) => {
                let all = self.moments(past, origins.clone()).plus(known);
                (self.weights, self.memory) = (all.solve(self.penalty)?, Memory::Moments(all));
                Ok(origins.len())
            }
            &Memory::Patch(windows) => {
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
        Samples::from_fn(inputs + 1, inputs, |from, to| match to.checked_sub(kept) {
            Some(output) => self.weights.row(from)[output].tanh(),
            None => f64::from(from == to + outputs).tanh(),
        })
    }

    fn hidden(&self, inputs: Mat<f64>) -> Mat<f64> {
        let mut hidden =
            self.prior().map(|prior| affine(&inputs, prior, prior.width())).unwrap_or(inputs);
        let function = self.windows.function();
        (0..hidden.ncols()).for_each(|at| function.apply(hidden.col_as_slice_mut(at)));
        hidden
    }

    pub(super) fn moments(&self, past: Past<'_>, origins: Range<usize>) -> Moments {
        let (layout, Windows { look_back, horizon, .. }) = (&self.windows, &self.windows);
        let sums_over = |origins: Range<usize>| {
            let mut sums = Moments::zeros(self.weights.len() - 1, self.weights.width());
            for first in origins.clone().step_by(BLOCK) {
                let around =
                    |at| (past.window(at, *look_back), past.window(at + horizon, *horizon));
                let (before, after): (Vec<_>, Vec<_>) =
                    (first..origins.end.min(first + BLOCK)).map(around).unzip();
                for group in layout.groups() {
                    let levels = layout.levels(&before, &group);
                    // First, since it does what `leave_vectors` does, and the inverse is scalar.
                    let hidden = self.hidden(layout.scaled(&before, &group, &levels));
                    let mut targets = layout.inverted(layout.scaled(&after, &group, &levels));
                    if !after.iter().all(|rows| rows.is_all_seen()) {
                        let outputs = affine(&hidden, &self.weights, targets.ncols());
                        targets = Mat::from_fn(targets.nrows(), targets.ncols(), |row, at| {
                            let (step, column) = (at / group.len(), group.start + at % group.len());
                            if after[row].is_seen(step, column) {
                                targets[(row, at)]
                            } else {
                                outputs[(row, at)]
                            }
                        });
                    }
                    sums.add(hidden, &targets);
                }
            }
            sums
        };
        let middle = origins.start.midpoint(origins.end);
        let (early, late) =
            rayon::join(|| sums_over(origins.start..middle), || sums_over(middle..origins.end));
        early.plus(&late)
    }

    /// Writes the same number of rows for each window, end to end.
    fn forecast_block(&self, windows: &[Past<'_>], forecasts: &mut [f64]) {
        let (columns, function) = (self.windows.scalings.len(), self.windows.function());
        let steps = forecasts.len() / windows.len() / columns;
        for group in self.windows.groups() {
            let levels = self.windows.levels(windows, &group);
            let hidden = self.hidden(self.windows.scaled(windows, &group, &levels));
            let mut outputs = affine(&hidden, &self.weights, steps * group.len());
            for at in 0..outputs.ncols() {
                let (step, member) = (at / group.len(), at % group.len());
                let column = group.start + member;
                function.apply(outputs.col_as_slice_mut(at));
                for (row, &output) in outputs.col_as_slice(at).iter().enumerate() {
                    forecasts[(row * steps + step) * columns + column] =
                        self.windows.restore(output, levels[(row, member)], column);
                }
            }
        }
    }
}

impl ForecastModel for LstcnModel {
    fn shape(&self) -> Option<ForecastShape> {
        let (inputs, outputs) = self.windows.widths()?;
        let is_consistent = self.weights.shape() == [inputs + 1, outputs]
            && self.prior().is_none_or(|prior| prior.shape() == [inputs + 1, inputs])
            && match &self.memory {
                Memory::Moments(moments) => moments.fits(inputs, outputs),
                Memory::Patch(windows) => *windows > 0,
            };
        let Windows { look_back, horizon, ref scalings, .. } = self.windows;
        is_consistent.then_some(ForecastShape { columns: scalings.len(), look_back, horizon })
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        self.forecast_block(&[window], next);
    }

    fn forecast(&self, windows: &[Past<'_>], steps: usize) -> Samples {
        let width = steps * self.windows.scalings.len();
        let mut forecasts = Samples::from_fn(windows.len(), width, |_, _| 0.0);
        let blocks =
            windows.par_chunks(BLOCK).zip(forecasts.values_mut().par_chunks_mut(BLOCK * width));
        blocks.for_each(|(windows, forecasts)| self.forecast_block(windows, forecasts));
        forecasts
    }

    fn overlap(&self) -> Option<usize> {
        Some(self.windows.look_back + self.windows.horizon - 1)
    }

    fn learn(&mut self, patch: Past<'_>) -> Result<usize> {
        self.shape().ok_or(Error::Damaged)?.check_columns(patch.width())?;
        self.learn_windows(patch, self.windows.origins(patch))
    }
}

/// The first `columns` of `[inputs | 1] * weights`.
fn affine(inputs: &Mat<f64>, weights: &Samples, columns: usize) -> Mat<f64> {
    let mut result =
        product(inputs.as_ref(), weights.view().submatrix(0, 0, inputs.ncols(), columns));
    add_to_columns(&mut result, &weights.row(inputs.ncols())[..columns]);
    result
}
