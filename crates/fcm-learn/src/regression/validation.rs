//! Chooses penalties by the error on blocks of rows that a fit did not see.

use std::ops::Range;
use std::rc::Rc;

use faer::Mat;
use fcm_data::numeric::{Moments, PenaltySearch, Trial, product, validation_blocks};
use rayon::prelude::*;

use super::design::Design;
use super::solvers;
use crate::{Fit, Progress, Remark, Result, Watch};

const FOLDS: usize = 5;
/// All concepts share one penalty, so further folds add little once this many values are predicted.
const ENOUGH_VALUES: usize = 200_000;
/// Up to this many inputs every ridge penalty is tried, since the error can have two dips.
const FEW_INPUTS: usize = 200;

pub(super) struct Validator<'a> {
    pub(super) design: &'a Design<'a>,
    /// None if there are too few rows, or nothing is to be validated.
    pub(super) folds: Rc<[Fold]>,
    watch: Watch<'a>,
    trials: f64,
    is_cancelled: bool,
    search: PenaltySearch,
}

/// Rows to predict, and the moments of all the others.
pub(super) struct Fold {
    rows: Range<usize>,
    pub(super) training: Moments,
}

impl<'a> Validator<'a> {
    pub(super) fn new(design: &'a Design<'a>, is_needed: bool, watch: Watch<'a>) -> Self {
        let folds = if is_needed { folds(design).into() } else { Rc::default() };
        let search = PenaltySearch::default();
        Self { design, folds, watch, trials: 0.0, is_cancelled: false, search }
    }

    pub(super) fn ridge_penalty(&mut self) -> Result<f64> {
        let design = self.design;
        let patience = if design.problem.inputs() <= FEW_INPUTS { usize::MAX } else { 2 };
        let penalties = (0..=20).map(|step| 10_f64.powf(2.0 - f64::from(step) / 2.0)).chain([0.0]);
        self.descend(penalties, patience, |_, fold, penalty| {
            let fit = solvers::ridge(&fold.training, &design.bounds, penalty)?;
            Ok(fold.errors(design, &fit.coefficients))
        })
    }

    /// The best of the [`falling_penalties`], and coefficients near its solution. `improve` starts from those
    /// of the penalty before.
    pub(super) fn along_path(
        &mut self,
        l1_share: f64,
        patience: usize,
        improve: impl Fn(&Moments, f64, &mut Mat<f64>) -> Result<()>,
    ) -> Result<(f64, Mat<f64>)> {
        let design = self.design;
        let mut each = vec![design.zeros(); self.folds.len().max(1)];
        let best = self.descend(falling_penalties(l1_share), patience, |at, fold, penalty| {
            improve(&fold.training, penalty, &mut each[at])?;
            Ok(fold.errors(design, &each[at]))
        })?;
        Ok((best, each.swap_remove(0)))
    }

    /// Reports one more trial. Returns whether to go on.
    pub(super) fn goes_on(&mut self) -> bool {
        self.trials += 1.0;
        let loss = self.search.best().map(|best| self.search.trials[best].error);
        let progress = Progress { done: (self.trials / 40.0).min(1.0), loss };
        self.is_cancelled = self.is_cancelled || (self.watch)(progress).is_break();
        !self.is_cancelled
    }

    pub(super) fn describe(self, mut fit: Fit, penalty: f64, is_chosen: bool) -> Fit {
        fit.remarks.extend((is_chosen && self.folds.is_empty()).then_some(Remark::NotValidated));
        let Self { search, is_cancelled, .. } = self;
        Fit { penalty: Some(penalty), validation: search.trials, is_cancelled, ..fit }
    }

    /// Tries falling penalties until `patience` in a row are clearly worse than the best.
    fn descend(
        &mut self,
        penalties: impl Iterator<Item = f64>,
        patience: usize,
        mut errors: impl FnMut(usize, &Fold, f64) -> Result<Vec<f64>>,
    ) -> Result<f64> {
        let folds = self.folds.clone();
        for penalty in penalties.filter(|_| !folds.is_empty()) {
            let each = folds.iter().enumerate().map(|(at, fold)| errors(at, fold, penalty));
            let error = mean(&each.collect::<Result<Vec<_>>>()?.concat());
            self.search.trials.push(Trial { penalty, error });
            if !self.goes_on() || self.search.worse_in_a_row() >= patience {
                break;
            }
        }
        Ok(self.search.best().map_or(1.0, |best| self.search.trials[best].penalty))
    }
}

impl Fold {
    /// Each row's mean squared error, in standardised units.
    pub(super) fn errors(&self, design: &Design<'_>, coefficients: &Mat<f64>) -> Vec<f64> {
        let (first, rows) = (self.rows.start, self.rows.len());
        let (inputs, targets) =
            (design.inputs().subrows(first, rows), design.targets().subrows(first, rows));
        let columns = || (0..targets.ncols()).map(|effect| coefficients.col_as_slice(effect));
        let used = columns().flatten().filter(|&&factor| factor != 0.0).count();
        let predicted = if 20 * used < inputs.ncols() * targets.ncols() {
            let mut predicted = Mat::zeros(rows, targets.ncols());
            let each: Vec<_> = predicted.col_iter_mut().zip(columns()).collect();
            each.into_par_iter().for_each(|(mut sums, factors)| {
                for (input, &factor) in factors.iter().enumerate().filter(|(_, f)| **f != 0.0) {
                    faer::zip!(&mut sums, inputs.col(input))
                        .for_each(|faer::unzip!(sum, x)| *sum += factor * x);
                }
            });
            predicted
        } else {
            product(inputs, coefficients.as_ref())
        };
        let (mut errors, share) = (vec![0.0; rows], (targets.ncols() as f64).recip());
        for (predicted, targets) in predicted.col_iter().zip(targets.col_iter()) {
            for (sum, (a, b)) in errors.iter_mut().zip(predicted.iter().zip(targets.iter())) {
                *sum += (a - b) * (a - b) * share;
            }
        }
        errors
    }
}

/// From one whose share on magnitudes sets every standardised weight to 0.
pub(super) fn falling_penalties(l1_share: f64) -> impl Iterator<Item = f64> {
    (0..=24).map(move |step| 10_f64.powf(-f64::from(step) / 4.0) / l1_share)
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The last block of rows comes first.
fn folds(design: &Design<'_>) -> Vec<Fold> {
    let rows = design.runs.len();
    let count = if rows < 4 { 0 } else { FOLDS.min(rows) };
    let is_needed =
        |block: &Range<usize>| (rows - block.end) * design.problem.size() < ENOUGH_VALUES;
    let fold = |rows: Range<usize>| {
        let [inputs, targets] =
            [design.inputs(), design.targets()].map(|all| all.subrows(rows.start, rows.len()));
        Fold { rows, training: design.all().without(&Moments::of(inputs, targets)) }
    };
    let blocks = validation_blocks(rows, count, Some(&design.runs));
    blocks.into_iter().rev().take_while(is_needed).map(fold).collect()
}
