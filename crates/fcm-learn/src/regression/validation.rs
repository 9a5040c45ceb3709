//! Chooses penalties by the error on blocks of rows that a fit did not see.

use std::ops::Range;
use std::rc::Rc;

use faer::Mat;
use fcm_data::numeric::{Moments, PenaltySearch, Trial, product, validation_blocks};
use rayon::prelude::*;

use super::design::Design;
use super::solvers;
use crate::{Error, Fit, Progress, Remark, Result, Watch};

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
    pub(super) rows: Range<usize>,
    /// Their own moments, where those stand in for them.
    pub(super) own: Option<Moments>,
    pub(super) training: Moments,
}

/// How some coefficients fare on a fold.
pub(super) enum FoldErrors {
    /// Each row's mean squared error, in standardised units.
    EachRow(Vec<f64>),
    /// Where the rows are not at hand: the sum of those, and the coefficients, to ask for more.
    Summed { sum: f64, rows: usize, coefficients: Mat<f64> },
}

impl<'a> Validator<'a> {
    pub(super) fn new(design: &'a Design<'a>, is_needed: bool, watch: Watch<'a>) -> Self {
        let folds = if is_needed { folds(design).into() } else { Rc::default() };
        let search = PenaltySearch::default();
        Self { design, folds, watch, trials: 0.0, is_cancelled: false, search }
    }

    pub(super) fn ridge_penalty(&mut self) -> Result<f64> {
        let design = self.design;
        if self.folds.is_empty() && design.is_summarised() {
            return Ok(design.light_penalty());
        }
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
        if self.folds.is_empty() && design.is_summarised() {
            return Err(Error::NeedsSetting {
                what: "method, on sums without folds,",
                name: "penalty",
            });
        }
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
        let is_blind = is_chosen && self.folds.is_empty() && !self.design.is_summarised();
        fit.remarks.extend(is_blind.then_some(Remark::NotValidated));
        let Self { search, is_cancelled, .. } = self;
        Fit { penalty: Some(penalty), validation: search.trials, is_cancelled, ..fit }
    }

    /// Tries falling penalties until `patience` in a row are clearly worse than the best.
    fn descend(
        &mut self,
        penalties: impl Iterator<Item = f64>,
        patience: usize,
        mut errors: impl FnMut(usize, &Fold, f64) -> Result<FoldErrors>,
    ) -> Result<f64> {
        let folds = self.folds.clone();
        for penalty in penalties.filter(|_| !folds.is_empty()) {
            let each = folds.iter().enumerate().map(|(at, fold)| errors(at, fold, penalty));
            let error = mean_error(&each.collect::<Result<Vec<_>>>()?);
            self.search.trials.push(Trial { penalty, error });
            if !self.goes_on() || self.search.worse_in_a_row() >= patience {
                break;
            }
        }
        Ok(self.search.best().map_or(1.0, |best| self.search.trials[best].penalty))
    }
}

impl Fold {
    pub(super) fn errors(&self, design: &Design<'_>, coefficients: &Mat<f64>) -> FoldErrors {
        let Some(own) = &self.own else {
            return FoldErrors::EachRow(self.row_errors(design, coefficients));
        };
        let (rows, errors) = (self.rows.len(), mean_squared_errors(own, coefficients));
        let sum = rows as f64 * errors.iter().sum::<f64>().max(0.0) / errors.len() as f64;
        FoldErrors::Summed { sum, rows, coefficients: coefficients.clone() }
    }

    fn row_errors(&self, design: &Design<'_>, coefficients: &Mat<f64>) -> Vec<f64> {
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

impl FoldErrors {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::EachRow(errors) => errors.len(),
            Self::Summed { rows, .. } => *rows,
        }
    }

    pub(super) fn coefficients(&self) -> Option<&Mat<f64>> {
        if let Self::Summed { coefficients, .. } = self { Some(coefficients) } else { None }
    }

    /// What adds up to the sum of the rows' errors.
    pub(super) fn terms(&self) -> &[f64] {
        match self {
            Self::EachRow(errors) => errors,
            Self::Summed { sum, .. } => std::slice::from_ref(sum),
        }
    }
}

pub(super) fn mean_error(folds: &[FoldErrors]) -> f64 {
    folds.iter().flat_map(FoldErrors::terms).sum::<f64>()
        / folds.iter().map(FoldErrors::rows).sum::<usize>() as f64
}

/// For each target, on the rows that have these moments.
pub(super) fn mean_squared_errors(moments: &Moments, coefficients: &Mat<f64>) -> Vec<f64> {
    let fitted = product(moments.gram.as_ref(), coefficients.as_ref());
    let error = |(effect, square): (usize, &f64)| {
        let column = coefficients.col(effect).transpose();
        square - 2.0 * (column * moments.cross.col(effect)) + column * fitted.col(effect)
    };
    moments.squares.iter().enumerate().map(error).collect()
}

pub(super) fn blocks(run_ends: &[usize]) -> Vec<Range<usize>> {
    let rows = run_ends.last().copied().unwrap_or(0);
    validation_blocks(rows, if rows < 4 { 0 } else { FOLDS.min(rows) }, run_ends)
}

/// The last block of rows comes first.
fn folds(design: &Design<'_>) -> Vec<Fold> {
    let is_needed =
        |block: &Range<usize>| (design.rows() - block.end) * design.problem.size() < ENOUGH_VALUES;
    let fold = |rows: Range<usize>| {
        let own = design.moments_of(&rows);
        let training = design.all().without(&own);
        Fold { rows, own: design.problem.summed.is_some().then_some(own), training }
    };
    let blocks = match design.is_summarised() {
        true => design.summarised_blocks(2, FOLDS),
        false => blocks(&design.run_ends),
    };
    blocks.into_iter().rev().take_while(is_needed).map(fold).collect()
}
