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
    /// Each column's level, if windows have none of their own, and its units for one of activation.
    pub(super) scalings: Vec<[f64; 2]>,
    /// The activation that a target at its level has.
    pub(super) middle: f64,
    pub(super) activation: Named,
}

impl Windows {
    /// The numbers of inputs and of outputs. `None` if the activation will not do.
    pub(super) fn widths(&self) -> Option<[usize; 2]> {
        let function =
            activation::built_in(&self.activation).ok().filter(|own| !own.couples_concepts())?;
        function.inverse(&mut [0.5])?;
        let columns = self.groups().next()?.len();
        Some([self.look_back.checked_mul(columns)?, self.horizon.checked_mul(columns)?])
            .filter(|own| own[0] < usize::MAX)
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

    /// A row of inputs for each origin, and each column's level there.
    pub(super) fn inputs(
        &self,
        past: Past<'_>,
        origins: &[usize],
        group: Range<usize>,
    ) -> (Mat<f64>, Mat<f64>) {
        let levels = Mat::from_fn(origins.len(), group.len(), |row, at| {
            let (window, column) = (past.window(origins[row], self.look_back), group.start + at);
            match self.level {
                Level::None => self.scalings[column][0],
                Level::Mean => window.column(column).sum::<f64>() / self.look_back as f64,
                Level::Last => window.last(column),
            }
        });
        (self.deviations(past, origins, group, &levels, [self.look_back; 2]), levels)
    }

    /// The raw inputs that would give the next rows.
    pub(super) fn raw_targets(
        &self,
        past: Past<'_>,
        origins: &[usize],
        group: Range<usize>,
        levels: &Mat<f64>,
    ) -> Mat<f64> {
        let (mut targets, function) =
            (self.deviations(past, origins, group, levels, [0, self.horizon]), self.function());
        let (low, high) = function.range();
        let margin = 1e-4 * (high - low);
        for at in 0..targets.ncols() {
            let column = targets.col_as_slice_mut(at);
            column
                .iter_mut()
                .for_each(|own| *own = (*own + self.middle).clamp(low + margin, high - margin));
            function.inverse(column);
        }
        targets
    }

    /// An output in its column's units.
    pub(super) fn restore(&self, output: f64, level: f64, column: usize) -> f64 {
        level + (output - self.middle) * self.scalings[column][1]
    }

    /// So many `rows` from `back` rows before each origin, less their level and scaled.
    fn deviations(
        &self,
        past: Past<'_>,
        origins: &[usize],
        group: Range<usize>,
        levels: &Mat<f64>,
        [back, rows]: [usize; 2],
    ) -> Mat<f64> {
        let mut all = Mat::zeros(origins.len(), rows * group.len());
        for at in 0..all.ncols() {
            let (step, member) = (at / group.len(), at % group.len());
            let (column, factor) =
                (group.start + member, self.scalings[group.start + member][1].recip());
            let each =
                all.col_as_slice_mut(at).iter_mut().zip(origins).zip(levels.col_as_slice(member));
            each.for_each(|((own, origin), level)| {
                *own = (past.at(origin - back + step, column) - level) * factor
            });
        }
        all
    }
}
