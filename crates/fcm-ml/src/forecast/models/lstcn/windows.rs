//! Cuts a series into an LSTCN's inputs and targets.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;
use fcm_core::{Activation, Named, activation};
use serde::{Deserialize, Serialize};

use super::Level;
use crate::forecast::Past;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Windows {
    pub(super) look_back: usize,
    pub(super) horizon: usize,
    pub(super) level: Level,
    pub(super) shares_weights: bool,
    pub(super) scalings: Vec<ColumnScaling>,
    /// The activation that a target at its level has.
    pub(super) middle: f64,
    pub(super) activation: Named,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ColumnScaling {
    /// Its level, if windows have none.
    pub(super) level: f64,
    /// Its units for one of activation.
    pub(super) factor: f64,
}

impl Windows {
    /// The numbers of inputs and of outputs. `None` if the activation will not do.
    pub(super) fn widths(&self) -> Option<(usize, usize)> {
        let function = activation::built_in(&self.activation).ok()?;
        function.inverse(&mut [0.5]).filter(|_| !function.couples_concepts())?;
        let columns = self.groups().next()?.len();
        let inputs = self.look_back.checked_mul(columns).filter(|&inputs| inputs < usize::MAX)?;
        Some((inputs, self.horizon.checked_mul(columns)?))
    }

    pub(super) fn function(&self) -> Arc<dyn Activation> {
        activation::built_in(&self.activation).expect("the activation was checked with the shape")
    }

    /// The origins that have a whole window before them, and a whole horizon after.
    pub(super) fn origins(&self, past: Past<'_>) -> Range<usize> {
        self.look_back..(past.rows() + 1).saturating_sub(self.horizon).max(self.look_back)
    }

    /// The columns that go through the network together.
    pub(super) fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        let size = if self.shares_weights { 1 } else { self.scalings.len().max(1) };
        (0..self.scalings.len()).step_by(size).map(move |first| first..first + size)
    }

    /// For each window, the level of each column of a group.
    pub(super) fn levels(&self, windows: &[Past<'_>], group: &Range<usize>) -> Mat<f64> {
        Mat::from_fn(windows.len(), group.len(), |row, member| {
            let (window, column) = (windows[row], group.start + member);
            match self.level {
                Level::None => self.scalings[column].level,
                Level::Mean => window.column(column).sum::<f64>() / self.look_back as f64,
                Level::Last => window.last(column),
            }
        })
    }

    /// A row for each window, with a group's values less their levels, and scaled.
    pub(super) fn scaled(
        &self,
        windows: &[Past<'_>],
        group: &Range<usize>,
        levels: &Mat<f64>,
    ) -> Mat<f64> {
        let mut scaled = Mat::zeros(windows.len(), windows[0].rows() * group.len());
        for at in 0..scaled.ncols() {
            let (step, member) = (at / group.len(), at % group.len());
            let column = group.start + member;
            let factor = self.scalings[column].factor.recip();
            let cells = scaled.col_as_slice_mut(at).iter_mut().zip(windows);
            for ((cell, window), level) in cells.zip(levels.col_as_slice(member)) {
                *cell = (window.at(step, column) - level) * factor;
            }
        }
        scaled
    }

    /// The raw inputs that would give these scaled targets.
    pub(super) fn inverted(&self, mut targets: Mat<f64>) -> Mat<f64> {
        let function = self.function();
        let (low, high) = function.range();
        let margin = 1e-4 * (high - low);
        for at in 0..targets.ncols() {
            let column = targets.col_as_slice_mut(at);
            for target in &mut *column {
                *target = (*target + self.middle).clamp(low + margin, high - margin);
            }
            function.inverse(column);
        }
        targets
    }

    /// An output in its column's units.
    pub(super) fn restore(&self, output: f64, level: f64, column: usize) -> f64 {
        level + (output - self.middle) * self.scalings[column].factor
    }
}
