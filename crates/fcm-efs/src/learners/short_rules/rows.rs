//! The stored rows, as a review sees them.

use faer::{Mat, MatRef};
use fcm_data::numeric::Standard;

use super::fit::product;
use super::loss::{Loss, OUTLIER};
use super::premise::ShortRule;
use super::{Memory, columns};
use crate::Dimensions;

/// Values that differ by less than this are the same but for rounding.
const TIE: f64 = 1e-9;
/// The standard error is estimated so often, each time with the squares capped by the last estimate.
const CAPPINGS: usize = 4;

pub(super) struct Rows {
    /// A column for each input.
    inputs: Mat<f64>,
    /// A column for each row.
    pub(super) targets: Mat<f64>,
    pub(super) loss: Loss,
    /// For each input.
    pub(super) spreads: Vec<Spread>,
}

/// How an input varies among the stored rows.
#[derive(Clone, Copy)]
pub(super) enum Spread {
    Constant,
    /// These are its only values, the lower first.
    Two([f64; 2]),
    /// With this standard deviation.
    Many(f64),
}

impl Spread {
    fn of(values: &[f64]) -> Self {
        let Some(&second) = values.iter().find(|&value| (value - values[0]).abs() > TIE) else {
            return Self::Constant;
        };
        let is_either = |value: &f64| (value - values[0]).abs().min((value - second).abs()) <= TIE;
        match values.iter().all(is_either) {
            true => Self::Two([values[0].min(second), values[0].max(second)]),
            false => Self::Many(Standard::of(values.iter().copied()).deviation),
        }
    }
}

impl Rows {
    pub(super) fn new(memory: &Memory, dimensions: Dimensions, loss: Loss) -> Self {
        let rows: Vec<_> = memory.rows().collect();
        let inputs = Mat::from_fn(rows.len(), dimensions.inputs, |row, at| rows[row][at]);
        Self {
            spreads: (0..dimensions.inputs)
                .map(|input| Spread::of(inputs.col_as_slice(input)))
                .collect(),
            targets: Mat::from_fn(dimensions.outputs, rows.len(), |at, row| {
                rows[row][dimensions.inputs + at]
            }),
            inputs,
            loss,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.inputs.nrows()
    }

    /// One input in each row.
    pub(super) fn values(&self, input: usize) -> &[f64] {
        self.inputs.col_as_slice(input)
    }

    /// The directions in which the scores matter. Classes lose one, since only their differences do.
    pub(super) fn free_outputs(&self) -> f64 {
        (self.targets.nrows() - usize::from(self.loss == Loss::CrossEntropy)) as f64
    }

    pub(super) fn strengths(&self, rule: &ShortRule) -> Vec<f64> {
        let mut strengths = vec![1.0; self.len()];
        rule.conditions
            .iter()
            .for_each(|own| columns::apply(own, self.values(own.input), &mut strengths));
        strengths
    }

    /// The terms of these rules side by side, after `first` columns of zeros.
    pub(super) fn rule_terms(&self, first: usize, rules: &[ShortRule]) -> Mat<f64> {
        let size: usize = rules.iter().map(ShortRule::size).sum();
        let (mut terms, mut column) = (Mat::zeros(self.len(), first + size), first);
        for rule in rules {
            let strengths = self.strengths(rule);
            terms.col_as_slice_mut(column).copy_from_slice(&strengths);
            for (at, (condition, unit)) in (column + 1..).zip(rule.sloped()) {
                let (each, gain) =
                    (terms.col_as_slice_mut(at).iter_mut().zip(&strengths), unit.recip());
                for ((term, strength), value) in each.zip(self.values(condition.input)) {
                    *term = strength * (value - condition.centre) * gain;
                }
            }
            column += rule.size();
        }
        terms
    }

    /// 1, the inputs, and the rules' terms.
    pub(super) fn terms(&self, rules: &[ShortRule]) -> Mat<f64> {
        let mut terms = self.rule_terms(1 + self.spreads.len(), rules);
        terms.col_as_slice_mut(0).fill(1.0);
        (0..self.spreads.len())
            .for_each(|at| terms.col_as_slice_mut(1 + at).copy_from_slice(self.values(at)));
        terms
    }

    /// Moves each number to within three standard errors of what these coefficients make of its row.
    pub(super) fn tame(&mut self, terms: MatRef<'_, f64>, coefficients: MatRef<'_, f64>) {
        let scores = product(coefficients.transpose(), terms.transpose());
        for (targets, scores) in self.targets.row_iter_mut().zip(scores.row_iter()) {
            let squares: Vec<_> =
                targets.as_ref().iter().zip(scores.iter()).map(|(a, b)| (a - b).powi(2)).collect();
            let mean = |most: f64| {
                squares.iter().map(|square| square.min(most)).sum::<f64>() / squares.len() as f64
            };
            let reach = (0..CAPPINGS).fold(f64::INFINITY, |most, _| OUTLIER * mean(most)).sqrt();
            for (target, score) in targets.iter_mut().zip(scores.iter()) {
                *target = target.max(score - reach).min(score + reach);
            }
        }
    }
}
