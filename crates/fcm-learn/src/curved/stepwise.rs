//! Chooses for each cause whether it acts not at all, along a line or along a curve.
//!
//! The sweep operator takes a column into a regression or out of it, and leaves the loss in the corner of the
//! matrix. So a move is judged on its own few columns, however many the regression has.

use std::ops::Range;

use faer::Mat;
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// The chance that noise alone gives a concept an edge, and the same for a bend.
const FALSE_MOVE: f64 = 0.01;
/// A loss below this share of the variance is rounding and penalty, and no evidence of anything.
const LEAST_LOSS: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Absent,
    Straight,
    Bent,
}

/// A regression on `width` columns for each cause: the cause itself, and then those that bend it.
pub(super) struct Stepwise {
    /// The moments of the columns and, last, of the target, swept on the columns that are in.
    moments: Mat<f64>,
    width: usize,
    steps: usize,
    pub(super) forms: Vec<Form>,
    /// The evidence that each form needs, in the units of a chi-squared statistic.
    costs: [f64; 3],
}

impl Form {
    /// How many of a cause's columns it uses.
    pub(super) fn columns(self, width: usize) -> usize {
        [0, 1, width][self as usize]
    }

    /// The bends' columns also span the constant and the line.
    fn freedom(self, width: usize) -> usize {
        [0, 1, width - 2][self as usize]
    }
}

impl Stepwise {
    /// With no cause in. The moments hold any penalty on their diagonal.
    pub(super) fn new(moments: Mat<f64>, width: usize, steps: usize) -> Self {
        let causes = moments.nrows() / width;
        let critical = |freedom: usize| {
            let level = 1.0 - FALSE_MOVE / causes as f64;
            ChiSquared::new(freedom as f64).map_or(f64::INFINITY, |law| law.inverse_cdf(level))
        };
        let costs = [0.0, critical(1), critical(1) + critical(Form::Bent.freedom(width) - 1)];
        Self { moments, width, steps, forms: vec![Form::Absent; causes], costs }
    }

    pub(super) fn set(&mut self, cause: usize, form: Form) {
        self.changed_columns(cause, form).for_each(|column| sweep(&mut self.moments, column));
        self.forms[cause] = form;
    }

    /// Makes the best move among each cause's `allowed` forms, until none is worth its cost.
    pub(super) fn search(&mut self, allowed: &[&[Form]]) {
        // Each move lowers the criterion, so only rounding could lead back to an earlier choice.
        for _ in 0..10 * self.forms.len() {
            let each = allowed.iter().enumerate();
            let moves = each.flat_map(|(cause, forms)| forms.iter().map(move |&to| (cause, to)));
            let judged = moves.map(|(cause, form)| (self.criterion(cause, form), cause, form));
            match judged.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((best, cause, form)) if best < self.criterion(0, self.forms[0]) => {
                    self.set(cause, form);
                }
                _ => return,
            }
        }
    }

    /// The share of the target's variance that is noise.
    pub(super) fn noise(&self) -> f64 {
        let used: usize = self.forms.iter().map(|form| form.freedom(self.width)).sum();
        let left = self.steps.saturating_sub(used + 1).max(1);
        (self.loss_after(0..0) * self.steps as f64 / left as f64).min(1.0)
    }

    /// Twice the negative log-likelihood after a move, plus the costs. These rise as the steps run out.
    fn criterion(&self, moved: usize, to: Form) -> f64 {
        let forms = self.forms.iter().enumerate();
        let forms = forms.map(|(cause, &form)| if cause == moved { to } else { form });
        let used: usize = forms.clone().map(|form| form.freedom(self.width)).sum();
        let cost: f64 = forms.map(|form| self.costs[form as usize]).sum();
        let (steps, left) = (self.steps as f64, self.steps.saturating_sub(used + 2));
        if left == 0 {
            return f64::INFINITY;
        }
        steps * (self.loss_after(self.changed_columns(moved, to)).ln() + cost / left as f64)
    }

    fn changed_columns(&self, cause: usize, to: Form) -> Range<usize> {
        let end = |form: Form| cause * self.width + form.columns(self.width);
        end(self.forms[cause].min(to))..end(self.forms[cause].max(to))
    }

    fn loss_after(&self, changed: Range<usize>) -> f64 {
        let (count, target) = (changed.len(), self.moments.nrows() - 1);
        let place = |at: usize| if at < count { changed.start + at } else { target };
        let mut part =
            Mat::from_fn(count + 1, count + 1, |i, j| self.moments[(place(i), place(j))]);
        (0..count).for_each(|column| sweep(&mut part, column));
        part[(count, count)].max(0.0) + LEAST_LOSS
    }
}

/// Takes a column in or, if it is in, out. The sign of its pivot tells which.
fn sweep(matrix: &mut Mat<f64>, at: usize) {
    let (pivot, column) = (matrix[(at, at)], matrix.col_as_slice(at).to_vec());
    for (other, &entry) in column.iter().enumerate() {
        let (factor, values) = (entry / pivot, matrix.col_as_slice_mut(other));
        values.iter_mut().zip(&column).for_each(|(value, own)| *value -= factor * own);
    }
    for (other, entry) in column.into_iter().enumerate() {
        (matrix[(at, other)], matrix[(other, at)]) = (entry / pivot.abs(), entry / pivot.abs());
    }
    matrix[(at, at)] = -pivot.recip();
}
