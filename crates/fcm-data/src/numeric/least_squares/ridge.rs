use faer::{Mat, MatRef};

use super::{LEAST_PENALTY, Quadratic};
use crate::Result;
use crate::numeric::{Cholesky, product};

/// Solves `(gram + penalty * I) * coefficients = cross`, from the lower half of `gram`. Only the first
/// `penalised` inputs take the penalty, so an intercept can stand last.
///
/// # Errors
/// [`Error::Numerical`](crate::Error::Numerical) if the penalty is too small for inputs that repeat each other.
pub fn solve_ridge(
    gram: MatRef<'_, f64>,
    cross: MatRef<'_, f64>,
    penalty: f64,
    penalised: usize,
) -> Result<Mat<f64>> {
    let mut coefficients = cross.to_owned();
    factorise(gram, penalty, penalised)?.solve(coefficients.as_mut());
    Ok(coefficients)
}

fn factorise(gram: MatRef<'_, f64>, penalty: f64, penalised: usize) -> Result<Cholesky> {
    let mut matrix = gram.to_owned();
    (0..penalised).for_each(|input| matrix[(input, input)] += penalty);
    Cholesky::new(matrix.as_ref())
}

/// Minimises `mean squared error + penalty * |coefficients|²`. One inverse serves every target, even
/// where each spares another input from the penalty, or has bounds of its own.
#[derive(Clone, Debug)]
pub struct RidgeSolver<'a> {
    gram: MatRef<'a, f64>,
    penalty: f64,
    inverse: Mat<f64>,
}

impl<'a> RidgeSolver<'a> {
    /// Prepares for the inputs of this Gram matrix.
    ///
    /// # Errors
    /// As [`solve_ridge`].
    pub fn new(gram: MatRef<'a, f64>, penalty: f64) -> Result<Self> {
        let penalty = penalty.max(LEAST_PENALTY);
        let inverse = factorise(gram, penalty, gram.nrows())?.inverse();
        Ok(Self { gram, penalty, inverse })
    }

    /// The coefficients, with every input penalised.
    pub fn solve(&self, cross: MatRef<'_, f64>) -> Mat<f64> {
        product(self.inverse.as_ref(), cross)
    }

    /// Turns one target's coefficients from [`solve`](Self::solve) into those where `input` is not
    /// penalised.
    pub fn spare(&self, input: usize, coefficients: &mut [f64]) {
        let step = self.sparing(input) * coefficients[input];
        let direction = self.inverse.col_as_slice(input);
        coefficients.iter_mut().zip(direction).for_each(|(value, toward)| *value += step * toward);
    }

    /// One target's problem, to solve within bounds.
    pub fn quadratic(&'a self, cross: &'a [f64], spared: Option<usize>) -> Quadratic<'a> {
        Quadratic { shared: Some(self), ..Quadratic::new(self.gram, cross, self.penalty, spared) }
    }

    /// `(gram + penalty * I)⁻¹`.
    pub fn inverse(&self) -> MatRef<'_, f64> {
        self.inverse.as_ref()
    }

    /// The variance of each input's coefficient, for noise whose variance is the number of rows.
    pub fn variances(&self) -> Vec<f64> {
        let variance = |input: usize| {
            let diagonal = self.inverse[(input, input)];
            (diagonal - self.penalty * self.inverse.col(input).squared_norm_l2())
                .max(1e-6 * diagonal)
        };
        (0..self.gram.nrows()).map(variance).collect()
    }

    /// How many coefficients the fit is worth, which is fewer as the penalty grows.
    pub fn degrees_of_freedom(&self) -> f64 {
        (0..self.gram.nrows()).map(|input| 1.0 - self.penalty * self.inverse[(input, input)]).sum()
    }

    /// An entry of the inverse where `spared` is not penalised.
    pub(super) fn inverse_entry(&self, row: usize, column: usize, spared: Option<usize>) -> f64 {
        let change = |input| {
            self.sparing(input) * self.inverse[(row, input)] * self.inverse[(column, input)]
        };
        self.inverse[(row, column)] + spared.map_or(0.0, change)
    }

    /// Sherman and Morrison's factor for taking the penalty off one diagonal entry.
    fn sparing(&self, input: usize) -> f64 {
        let lifted = self.penalty - LEAST_PENALTY;
        lifted / (1.0 - lifted * self.inverse[(input, input)]).max(LEAST_PENALTY / self.penalty)
    }
}
